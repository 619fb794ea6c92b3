"""Actions that suit the picture to the terminal and the link, and that suspend the program.

The link is the connection to the terminal, which may be slow. Its bandwidth is a limit in bytes a second, or
None to have the speed measured. `app.output` sends the frames, and knows the theme, colours and glyphs in
force, and which were `detected` from the environment.
"""

import os
import sys
from collections.abc import Sequence
from functools import partial
from math import inf
from typing import Literal, TypeVar

from tuisniff.core.errors import UserError, explain
from tuisniff.ui.actions.group import Group
from tuisniff.ui.app import Tuisniff
from tuisniff.ui.preferences import COLOURS, GLYPHS, THEMES, remember
from tuisniff.ui.terminal.link import FALLBACK_RATE, describe

group = Group("Terminal")
BANDWIDTHS = (None, 60e3, 200e3, 1e6, inf, 5e3, 10e3, 20e3)  # in the order that `w` gives them; None is auto
Option = TypeVar("Option")


def _after(option: Option, options: Sequence[Option]) -> Option:
    """Return the next option, or the first after the last."""
    return options[(options.index(option) + 1) % len(options)]


@group.action("w", "Next bandwidth", waits=False)
def bandwidth(app: Tuisniff) -> None:
    """Go to the next of `BANDWIDTHS`, or to auto from any other value, and say which it is."""
    link = app.output.link
    link.bandwidth = _after(link.bandwidth, BANDWIDTHS) if link.bandwidth in BANDWIDTHS else None
    if link.bandwidth:
        app.say(f"Bandwidth: {describe(link.bandwidth)}")
    elif link.rate is None:
        app.say("Bandwidth: auto, measured")
    else:
        app.say(f"Bandwidth: auto, {describe(FALLBACK_RATE)} since it cannot be measured")


def _cycle(name: Literal["theme", "colours", "glyphs"], choices: tuple[str, ...], app: Tuisniff) -> None:
    """Set a preference to the choice after the one in force, and write that to the config file.

    The choices leave out `auto`, so that each press makes a visible change. Choosing the detected value
    stores `auto`.
    """
    value = _after(getattr(app.output, name), choices)
    is_detected = value == app.output.detected.get(name)
    preference = "auto" if is_detected else value
    setattr(app.preferences, name, preference)
    app.say(f"{name.capitalize()}: {value}{', as detected' if is_detected else ''}")
    remember(name, preference)


def _redraw(app: Tuisniff) -> None:
    """Have every cell sent to the terminal again."""
    app.output.forget()


async def _suspend(app: Tuisniff) -> None:
    """Save, give the terminal back to the shell, and stop until `fg`."""
    from tuisniff.ui.terminal.driver import has_job_control, stop_job

    if app.is_headless or not has_job_control():
        raise UserError("there is no shell here that could bring tuisniff back, so it stays")
    await app.output.drain()  # wait until the terminal has answered our last query
    if not app.output.closing:
        failures = app.workspace.close()  # it writes the autosaves
        with app.suspend():
            for failure in failures:
                print(f"tuisniff: the autosave failed: {explain(failure)}", file=sys.stderr, flush=True)
            stop_job()
        app.output.forget()


group.add("theme", "T", "Dark or light theme", partial(_cycle, "theme", THEMES), waits=False)
group.add("colours", "C", "Next colour mode", partial(_cycle, "colours", COLOURS[1:]), waits=False)
group.add("glyphs", "G", "Blocks or ASCII", partial(_cycle, "glyphs", GLYPHS[1:]), waits=False)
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
