"""Editing a rule, and playing the same history again under each new version."""

import asyncio
from dataclasses import replace
from pathlib import Path

from tuisniff.core.errors import UserError
from tuisniff.core.files import atomic_write, home, locked, numbered_paths, shorten
from tuisniff.core.parameters import Settings
from tuisniff.drawing.colours import TEAL
from tuisniff.labkit.scripted import ScriptedLab
from tuisniff.models.custom.files import Script, name_for, on_disk, textbook
from tuisniff.models.custom.kinds import BUILT_IN
from tuisniff.models.custom.mistakes import Mistake
from tuisniff.sessions.revisions import revised, set_aside
from tuisniff.ui.actions.editor import open_editor
from tuisniff.ui.actions.group import Group
from tuisniff.ui.app import Tuisniff
from tuisniff.ui.tab import Revision, Tab

group = Group("Experiment")


@group("E", "Edit the rule; saving replays", control="edit")
async def edit(app: Tuisniff) -> None:
    app.tab.session.require("edit")
    lab = app.tab.lab
    if not isinstance(lab, ScriptedLab):
        raise UserError(lab.NO_RULE_FILE)
    app.tab.pause()
    script = lab.rule_script
    path = script.path if script.path and script.path.is_file() else await _own_copy(app, script)
    mistake = app.tab.mistake
    await open_editor(app, path, mistake.line if mistake else 0)
    app.say(
        f"Whenever you save {shorten(path)}, the lab plays again under it. {lab.editing_caveat}".rstrip(". ")
    )
    if script.outdated:
        await reload(app)


async def _own_copy(app: Tuisniff, script: Script) -> Path:
    """Move the lab to a file of the user's, since ours, or one out of a save, is not theirs to change."""
    in_use = set(app.tab.lab.scripts) - {script.name}
    taken = set(on_disk()) - {script.name}

    def will_do(path: Path) -> bool:
        """A copy that was never changed serves again."""
        if path.stem in in_use:
            return False
        if path.is_file():
            return path.read_bytes() == script.text.encode()
        return not path.exists() and path.stem not in taken

    with locked(home() / "rules" / "copies"):
        path = next(filter(will_do, numbered_paths(home() / "rules" / f"{name_for(Path(script.name))}.py")))
        if not path.exists():
            with atomic_write(path) as file:
                file.write(script.text.encode())
    copy = Script.read(path, trusted=True)
    if script.name not in (*textbook(), *BUILT_IN):  # a mission knows its rule by name
        copy.name = script.name
    await _revise(app, script, copy, quietly=True)
    return path


@group("", "", waits=False)
async def reload(app: Tuisniff) -> None:
    """The app posts this when a file that the lab in view uses has been saved."""
    for old in list(app.tab.lab.scripts.values()):
        if old.path and old.path.is_file():
            new = replace(Script.read(old.path, trusted=True), name=old.name)
            if new.text != old.text:
                await _revise(app, old, new)
            elif app.tab.refused:
                app.tab.refused = None
                app.say(f"{new.code.filename} is back as it was")


async def _revise(app: Tuisniff, old: Script, new: Script, quietly: bool = False) -> None:
    tab = app.tab
    tab.stop()
    try:
        session = await app.work(f"Reading {new.code.filename}…", revised, tab.session, old, new)
    except Mistake as mistake:
        tab.refused = mistake
        return app.say(f"{new.code.filename} has a mistake, so it was not taken up. Nothing is lost")
    tab.refused = None
    using = [side for side, lab in enumerate(tab.session.sides.labs) if lab.settings[lab.RULE] == old.name]
    tab.look.side = tab.side if tab.side in using else next(iter(using), 0)  # it is that side which changes
    revision = _revision(tab)
    aside = {name: value for name, value in set_aside(session).items() if name not in set_aside(tab.session)}
    app.workspace.adopt_edit(session, f"Edit {new.code.filename}")
    app.tab.take_over(tab, revision, ghosts=not quietly)
    session.aim(revision.goal)
    if not quietly:
        app.run_worker(_report(app, app.tab, revision, aside))


def _revision(tab: Tab) -> Revision:
    """Where to replay to, and what to compare the result with."""
    session = tab.session
    if tab.revision and not tab.revision.arrived and (tab.mistake or session.goal):
        return replace(tab.revision)  # a version that never got as far as the user was is no yardstick
    if not tab.revision and session.in_past and not session.timeline.snapshot_after(session.now):
        return Revision(session.timeline.end, tab.lab.curves, {})  # it was saved before its replay had ended
    return Revision(session.now, tab.lab.curves, _measures(tab))


def _measures(tab: Tab) -> dict[str, float]:
    try:
        return {} if tab.blind else tab.lab.measures()
    except Mistake:
        return {}


async def _report(app: Tuisniff, tab: Tab, revision: Revision, aside: Settings) -> None:
    while tab.session.goal is not None and tab is app.tab:
        await asyncio.sleep(0.01)
    revision.arrived, before = tab.session.now == revision.goal, revision.measures
    now = _measures(tab) if revision.arrived and tab is app.tab else None
    if now is not None and not tab.mistake:
        changes = tab.view.changes(before, now)
        replayed = f"Replayed {revision.goal.step:,} steps" if revision.goal.step else "Your edit is in"
        if aside:
            values = ", ".join(f"{name}={value}" for name, value in aside.items())
            app.say(f"{replayed}, without your {values}, which the file no longer takes. ‹z› goes back")
        else:
            shown = changes[: 1 if app.size.width < 100 else 2]
            app.say(f"{replayed}{': ' if shown else ''}{', '.join(shown)}. ‹z› goes back", colour=TEAL)
        app.player.touch()
