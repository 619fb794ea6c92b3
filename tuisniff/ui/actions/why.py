"""The action that explains why the last step went as it did.

The explanation is a dialog called "Why?". It takes the step apart into stages, each a picture with a sentence
or two. `LastStep` gets the lab as it was before and after the step, by replaying the history on a copy of the
session. Two learners can be compared, as sides A and B; the one in focus is explained.
"""

import asyncio
from functools import partial
from typing import TYPE_CHECKING

from textual import events

from tuisniff.core.errors import UserError
from tuisniff.labkit.charts import SIDES
from tuisniff.ui.actions.exporting import ask_where, write_export
from tuisniff.ui.actions.group import Group
from tuisniff.ui.app import Tuisniff
from tuisniff.ui.player import SHORTEST_SLEEP, SLICE_SECONDS

if TYPE_CHECKING:
    from tuisniff.labkit.why import AnyStage
    from tuisniff.sessions.last_step import LastStep

group = Group("Look")
LONG_REPLAY = 1000  # steps still to go, above which the progress is shown


@group.action("/", "Why? Step through the last step", hint="why?")
async def why(app: Tuisniff) -> None:
    """Pause, take the last step again on a copy, and show its stages."""
    from tuisniff.sessions.last_step import LastStep

    tab = app.tab
    session = tab.session
    if not session.now.step:
        raise UserError(
            f"there is no step to explain yet. {_how_to_step(app)}, and then {app.keymap['why'].shown_key}"
        )
    tab.pace.pause()
    last = LastStep(session, tab.side)
    arrived = await _replay_up_to(last, app)
    app.say("")
    if not arrived:
        return
    # Take the step in a thread. The stages will follow the inspected neuron, if there is one.
    step = await app.work("", last.take, tab.current_look().selected, tab.slot)
    title = f"Why? Step {session.now.step:,}"
    if len(session.sides.labs) > 1:
        title += f", side {SIDES[tab.side]}"
    if last.since:  # the commands that came after the step
        title += f" · since then: {last.since[-1].label}"
    await _show_stages(app, title, session.entry.all_stages(step))


def _how_to_step(app: Tuisniff) -> str:
    """Return advice on how to take a first step, with a key that the session allows."""
    session = app.tab.session
    if session.timeline.end.step:
        return f"Press {app.keymap['forward'].shown_key}"
    for name in "linger", "random", "go":
        action = app.keymap[name]
        if session.allows(action.control):
            return f"Press {action.shown_key}"
    return "Take one"


async def _replay_up_to(last: "LastStep", app: Tuisniff) -> bool:
    """Bring a copy of the session to just before the last step. Return False if Escape cancels that."""
    while not last.pursue(SLICE_SECONDS):  # it replays for that long, and says if it has arrived
        if last.before.step - last.copy.now.step > LONG_REPLAY:
            app.say(f"Replaying to the last step: {last.copy.now.step / last.before.step:.0%}. esc cancels")
            app.player.draw_soon()
        await asyncio.sleep(SHORTEST_SLEEP)
        if any(isinstance(item, events.Key) and item.key == "escape" for item in app.keyboard.waiting):
            return False
    return True


async def _show_stages(app: Tuisniff, title: str, stages: "list[AnyStage]") -> None:
    """Show the dialog, and open it again at the same stage after each export."""
    from tuisniff.ui.dialogs.why import Why

    index = 0
    heading = title
    while True:
        dialog = Why(heading, stages, index, app.keymap["why"].keys, app.keymap["export"].keys)
        await app.ask(dialog)
        if not dialog.wants_export:
            return
        index = dialog.index
        app.say("")
        await _export(app, stages, index)
        heading = app.keymap.spell(app.notices.text, app.tab) or title  # the dialog covers the notices' line


async def _export(app: Tuisniff, stages: "list[AnyStage]", index: int) -> None:
    """Ask for a file, and export the stage at `index` to it."""
    from tuisniff.studies.export.stage import KINDS, export_stage

    title = stages[index].title.lower().replace(" ", "-")
    path = await ask_where(app, f"{app.tab.name}-{app.tab.lab.step}-{title}.png", KINDS)
    if path:
        write = partial(export_stage, stages, index, light=app.output.theme == "light")
        await write_export(app, app.tab.session, path, write)
