"""Actions that edit a rule, and play the same history again under each new version.

A rule is the learner's Python code, and a `Script` is its text, with a `path` if the file is the user's own.
A `Mistake` is an error in that code. A tab is one open lab, and its session holds the history. A `Revision`
records the moment (`goal`), the curves and the measures from before an edit. Two learners can be compared, as
two sides. In messages, ‹x› stands for the key x.
"""

import asyncio
from dataclasses import replace
from pathlib import Path

from tuisniff.core.errors import UserError
from tuisniff.core.files import atomic_write, home, locked, numbered_paths, shorten
from tuisniff.core.parameters import Settings
from tuisniff.drawing.colours import TEAL
from tuisniff.labkit.scripted import ScriptedLab
from tuisniff.models.custom.classes import LiveScript
from tuisniff.models.custom.files import Script, name_for, on_disk, textbook
from tuisniff.models.custom.kinds import BUILT_IN
from tuisniff.models.custom.mistakes import Mistake
from tuisniff.sessions.revisions import dormant_settings, revised
from tuisniff.ui.actions.editor import open_editor
from tuisniff.ui.actions.group import Group
from tuisniff.ui.app import Tuisniff
from tuisniff.ui.tab import Tab
from tuisniff.ui.tab.editing import Revision

group = Group("Experiment")


@group.action("E", "Edit the rule; saving replays", control="edit")
async def edit(app: Tuisniff) -> None:
    """Open the rule in the user's editor, at the line of any mistake. Copy it first if it is not theirs."""
    app.tab.session.require("edit")
    lab = app.tab.lab
    if not isinstance(lab, ScriptedLab):
        raise UserError(lab.NO_RULE_FILE)
    app.tab.pace.pause()
    _turn_to_mistake(app.tab, lab)
    script = lab.file_in(app.tab.slot)
    if isinstance(script, LiveScript):
        raise UserError(f"there is no text to edit, since {script.obstacle}")
    path = script.path
    if not (path and path.is_file()):
        path = await _move_to_own_copy(app, script)
    mistake = app.tab.editing.mistake
    await open_editor(app, path, mistake.line if mistake else 0)
    notice = f"Whenever you save {shorten(path)}, the lab plays again under it. {lab.editing_caveat}"
    app.say(notice.rstrip(". "))
    if script.outdated:  # its file had changed by the time that this saved session was opened
        await reload(app)


def _turn_to_mistake(tab: Tab, lab: ScriptedLab) -> None:
    """If a mistake is being shown, choose the slot whose file has it."""
    if mistake := tab.editing.mistake:
        for slot in tab.slots:
            if lab.file_in(slot).code.filename == mistake.code.filename:
                tab.look.slot = slot


async def _move_to_own_copy(app: Tuisniff, script: Script) -> Path:
    """Copy a script to the user's folder, move the lab onto the copy, and return its path.

    A bundled rule, or one out of a save, is not theirs to change.
    """
    in_use = set(app.tab.lab.scripts) - {script.name}
    taken = set(on_disk()) - {script.name}

    def is_usable(path: Path) -> bool:
        """Return whether a name is free, or has a copy that was never changed."""
        if path.stem in in_use:
            return False
        if path.is_file():
            return path.read_bytes() == script.text.encode()
        return not path.exists() and path.stem not in taken

    folder = home() / "rules"
    with locked(folder / "copies"):
        candidates = numbered_paths(folder / f"{name_for(Path(script.name))}.py")
        path = next(filter(is_usable, candidates))
        if not path.exists():
            with atomic_write(path) as file:
                file.write(script.text.encode())
    copy = Script.read(path, trusted=True)
    if script.name not in (*textbook(), *BUILT_IN):  # keep its name, by which a mission knows it
        copy.name = script.name
    await _revise(app, script, copy, quietly=True)
    return path


@group.internal(waits=False)
async def reload(app: Tuisniff) -> None:
    """Take up each file of the lab in view that has changed. The app queues this when one is saved."""
    for old in list(app.tab.lab.scripts.values()):
        if old.path and old.path.is_file():
            app.watcher.note_read(app.tab, old.path)
            new = replace(Script.read(old.path, trusted=True), name=old.name)
            if new.text != old.text:
                await _revise(app, old, new)
            elif app.tab.editing.refused:  # an edit with a mistake has been taken back
                app.tab.editing.refused = None
                app.say(f"{new.code.filename} is back as it was")


async def _revise(app: Tuisniff, old: Script, new: Script, quietly: bool = False) -> None:
    """Replace the tab with one that replays its history under the `new` script, if that can be loaded.

    Unless `quietly`, chart the earlier curves behind the new ones, and say what has changed.
    """
    tab = app.tab
    tab.pace.stop()
    try:
        session = await app.work(f"Reading {new.code.filename}…", revised, tab.session, old, new)
    except Mistake as mistake:
        tab.editing.refused = mistake
        app.say(f"{new.code.filename} has a mistake, so it was not taken up. Nothing is lost")
        return
    tab.editing.refused = None
    _focus_on_rule(tab, old)
    revision = _revision(tab)
    already_dropped = dormant_settings(tab.session)  # the user's settings that the code cannot take
    dropped = {
        name: value for name, value in dormant_settings(session).items() if name not in already_dropped
    }
    edited = tab.after_edit(session, revision, chart_earlier=not quietly)
    app.workspace.replace_tab(edited, f"Edit {new.code.filename}")
    session.aim(revision.goal)  # start the replay
    if not quietly:
        app.run_worker(_report(app, edited, revision, dropped))


def _focus_on_rule(tab: Tab, script: Script) -> None:
    """Put the focus on a side that uses a rule, since it is that side which an edit changes."""
    slot = script.kind.parameter
    using = [side for side, lab in enumerate(tab.session.sides.labs) if lab.settings[slot] == script.name]
    tab.look.slot = slot
    tab.look.side = tab.side if tab.side in using else min(using, default=0)


def _revision(tab: Tab) -> Revision:
    """Return where to replay to, and what to compare the result with."""
    session = tab.session
    last = tab.editing.revision
    if last and not last.arrived and (tab.editing.mistake or session.goal):
        # A version that never got as far as the user was is nothing to compare with.
        return replace(last, goal=session.timeline.nearest(last.goal))
    if not last and session.in_past and not session.timeline.snapshot_after(session.now):
        return Revision(session.timeline.end, tab.lab.curves, {})  # it was saved before its replay had ended
    return Revision(session.now, tab.lab.curves, _measures(tab))


def _measures(tab: Tab) -> dict[str, float]:
    """Return the lab's measures, or none if the user's code fails."""
    try:
        return {} if tab.editing.painting_fails else tab.lab.all_measures()
    except Mistake:
        return {}


async def _report(app: Tuisniff, tab: Tab, revision: Revision, dropped: Settings) -> None:
    """Wait for the replay, and say which settings the edit has `dropped`, or else how the measures moved."""
    while tab.session.goal is not None and tab is app.tab:
        await asyncio.sleep(0.01)
    await tab.labour.rest()
    revision.arrived = tab.session.now == revision.goal
    if not revision.arrived or tab is not app.tab or tab.editing.mistake:
        return
    replayed = f"Replayed {revision.goal.step:,} steps" if revision.goal.step else "Your edit is in"
    if dropped:
        values = ", ".join(f"{name}={value}" for name, value in dropped.items())
        app.say(f"{replayed}, without your {values}, which the file no longer takes. ‹z› goes back")
    else:
        most = 1 if app.size.width < 100 else 2
        if changes := tab.view.changes(revision.measures, _measures(tab)):
            replayed += ": " + ", ".join(changes[:most])
        app.say(f"{replayed}. ‹z› goes back", colour=TEAL)
    app.player.draw_soon()
