"""Asking why the last step went as it did."""

import asyncio
from functools import partial
from typing import TYPE_CHECKING

from textual import events

from tuisniff.core.errors import UserError
from tuisniff.labkit.board import SIDES
from tuisniff.ui.actions.exporting import ask_where, write_export
from tuisniff.ui.actions.group import Group
from tuisniff.ui.app import Tuisniff
from tuisniff.ui.player import BREATH, SLICE

if TYPE_CHECKING:
    from tuisniff.labkit.why import AnyStage

group = Group("Look")


@group("/", "Why? Step through the last step", "why?")
async def why(app: Tuisniff) -> None:
    from tuisniff.sessions.last_step import LastStep
    from tuisniff.ui.dialogs.why import Why

    tab = app.tab
    session = app.tab.session
    own = app.keymap["why"]
    if not session.now.step:
        steps = [app.keymap[name] for name in ("linger", "random", "go")]
        first = next((action for action in steps if session.allows(action.control)), None)
        first = app.keymap["forward"] if session.timeline.end.step else first
        how = f"Press {first.shown_key}" if first else "Take one"
        raise UserError(f"there is no step to explain yet. {how}, and then {own.shown_key}")
    tab.pause()
    last = LastStep(session, tab.side)
    while not last.pursue(SLICE):
        if last.before.step - last.copy.now.step > 1000:
            app.say(f"Replaying to the last step: {last.copy.now.step / last.before.step:.0%}. esc cancels")
            app.player.touch()
        await asyncio.sleep(BREATH)
        if any(isinstance(item, events.Key) and item.key == "escape" for item in app.keyboard.waiting):
            return app.say("")
    app.say("")
    step = await app.work("", last.take, tab.current_look().selected)
    stages = session.entry.all_stages(step)
    side = f", side {SIDES[tab.side]}" if len(session.sides.labs) > 1 else ""
    since = f" · since then: {last.since[-1].label}" if last.since else ""
    title = f"Why? Step {session.now.step:,}{side}{since}"

    index = 0
    heading = title
    while True:
        dialog = Why(heading, stages, index, own.keys, app.keymap["export"].keys)
        await app.ask(dialog)
        if not dialog.wants_export:
            return None
        index = dialog.index
        app.say("")
        await _export(app, stages, index)
        heading = app.keymap.spell(app.notices.text, tab) or title  # the dialog covers the line for notices


async def _export(app: Tuisniff, stages: "list[AnyStage]", index: int) -> None:
    from tuisniff.studies.export.stage import KINDS, export_stage

    title = stages[index].title.lower().replace(" ", "-")
    path = await ask_where(app, f"{app.tab.name}-{app.tab.lab.step}-{title}.png", KINDS)
    if path:
        write = partial(export_stage, stages, index, light=app.output.theme == "light")
        await write_export(app, app.tab.session, path, write)
