"""Suiting the terminal and the link."""

import os
import sys
from functools import partial
from math import inf
from typing import Literal

from tuisniff.core.errors import UserError, explain
from tuisniff.ui.actions.group import Group
from tuisniff.ui.app import Tuisniff
from tuisniff.ui.preferences import COLOURS, GLYPHS, THEMES, remember
from tuisniff.ui.terminal.link import FALLBACK_RATE, describe

group = Group("Terminal")
BANDWIDTHS = (None, 60e3, 200e3, 1e6, inf, 5e3, 10e3, 20e3, None)  # None is auto


@group("w", "Next bandwidth", waits=False)
def bandwidth(app: Tuisniff) -> None:
    link = app.output.link
    link.bandwidth = (
        BANDWIDTHS[BANDWIDTHS.index(link.bandwidth) + 1] if link.bandwidth in BANDWIDTHS else None
    )
    automatic = (
        "auto, measured"
        if link.rate is None
        else f"auto, {describe(FALLBACK_RATE)} since it cannot be measured"
    )
    app.say(f"Bandwidth: {describe(link.bandwidth) if link.bandwidth else automatic}")


def _next(name: Literal["theme", "colours", "glyphs"], choices: tuple[str, ...], app: Tuisniff) -> None:
    """On from what is in force, so that each press shows. Coming round to what was detected sets `auto`."""
    value = choices[(choices.index(getattr(app.output, name)) + 1) % len(choices)]
    detected = name != "theme" and value == app.output.detected[name]
    setattr(app.preferences, name, "auto" if detected else value)
    app.say(f"{name.capitalize()}: {value}{', as detected' if detected else ''}")
    remember(name, getattr(app.preferences, name))


def _redraw(app: Tuisniff) -> None:
    app.output.forget()


async def _suspend(app: Tuisniff) -> None:
    from tuisniff.ui.terminal.driver import has_job_control, stop_job

    if app.is_headless or not has_job_control():
        raise UserError("there is no shell here that could bring tuisniff back, so it stays")
    await app.output.drain()
    if not app.output.closing:
        failures = app.workspace.close()
        with app.suspend():
            for failure in failures:
                print(f"tuisniff: the autosave failed: {explain(failure)}", file=sys.stderr, flush=True)
            stop_job()
        app.output.forget()


group.add("theme", "T", "Dark or light theme", partial(_next, "theme", THEMES), waits=False)
group.add("colours", "C", "Next colour mode", partial(_next, "colours", COLOURS[1:]), waits=False)
group.add("glyphs", "G", "Blocks or ASCII", partial(_next, "glyphs", GLYPHS[1:]), waits=False)
group.add("redraw", "ctrl+l", "Redraw the screen", _redraw, shown="^l", waits=False)
group.add(
    "suspend",
    "ctrl+z",
    "Suspend; fg resumes",
    _suspend,
    shown="^z",
    waits=False,
    in_dialogs=True,
    applies=lambda tab: os.name == "posix",
)
