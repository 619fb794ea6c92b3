"""Actions for finding your way: switching labs, help, the command palette and quitting.

A lab is a learner with its inputs, and a tab is an open lab with its history. The keymap knows every action
and its keys. A mission is a challenge that bars some actions. `app.ask` shows a dialog and returns its
answer.
"""

from functools import partial
from pathlib import Path

from tuisniff.core.errors import FAILURES, explain
from tuisniff.core.files import numbered_paths, overwrite, shorten
from tuisniff.labs import LABS
from tuisniff.sessions import savefile, slots
from tuisniff.ui.action import Action
from tuisniff.ui.actions.group import Group
from tuisniff.ui.app import Tuisniff
from tuisniff.ui.tab import Tab

group = Group("Labs and help")


def switch(name: str, app: Tuisniff) -> None:
    """Bring the lab with this name into view."""
    if name != app.tab.name:
        app.workspace.switch(name)


def lab_keys() -> Group:
    """Return an action for each registered lab, which switches to it."""
    keys = Group(group.title)
    for name, entry in LABS.items():
        keys.add(f"lab_{name}", entry.key, f"{name.title()} lab", partial(switch, name), waits=False)
    return keys


def _help_for_focus(app: Tuisniff) -> str:
    """Return the help of the pane in focus: its own, as a chart has, or else the lab's text for it."""
    app.main.catch_up()  # paint the screen if it is behind, so that `panes` is up to date
    focus = app.tab.look.focus
    for pane in app.main.panes:
        if pane.name == focus and pane.help:
            return pane.help
    return app.tab.view_class.PANES.get(focus, "")


def _listed(app: Tuisniff, actions: list[Action]) -> list[Action]:
    """Return those actions that have a label, and that no mission bars."""
    return [action for action in actions if action.label and app.keymap.offers(action, app.tab)]


@group.action("?", "Help", waits=False, while_busy=True)
async def help_(app: Tuisniff) -> None:
    """Show the help screen: the lab's guide, its keys, and any help for the pane in focus."""
    from tuisniff.ui.dialogs import Help

    tab = app.tab
    keymap = app.keymap
    actions = _listed(app, keymap.everything(tab))
    spell = partial(keymap.spell, tab=tab)
    await app.ask(Help(tab.session.entry, actions, tab.tool, tab.look.focus, _help_for_focus(app), spell))


@group.action("ctrl+p :", "Command palette", shown=": ^p", waits=False)
async def palette(app: Tuisniff) -> None:
    """Let the user search the actions that work now, and perform the chosen one."""
    from tuisniff.ui.dialogs import CommandSearch

    actions = _listed(app, app.keymap.available(app.tab))
    if action := await app.ask(CommandSearch(actions)):
        await app.perform(action)


@group.action("q", "Quit; your work is autosaved", waits=False)
async def quit_(app: Tuisniff) -> None:
    """Write the autosaves and quit. If one fails, first ask what to do with that session."""
    app.tab.pace.pause()
    for tab, failure in app.workspace.flush().items():
        if not await _rescue(app, tab, failure):
            return
    app.ending.leave()


async def _rescue(app: Tuisniff, tab: Tab, failure: Exception) -> bool:
    """Offer to save a session that cannot be autosaved. Return whether quitting may go on."""
    from tuisniff.ui.dialogs import Menu

    choices = [("Save it elsewhere, and quit", "save"), ("Stay", "stay"), ("Quit, and lose it", "lose")]
    problem = f"Autosave failed: {explain(failure)}"
    while True:
        choice = await app.ask(Menu(f"Your {tab.name} session is not saved", choices, problem))
        if choice in ("stay", None):
            return False
        try:
            if choice == "lose" or await _save_elsewhere(app, tab):
                break
        except FAILURES as error:
            problem = explain(error)
    tab.autosave.release()  # it is saved or given up, so a failed autosave no longer matters
    return True


async def _save_elsewhere(app: Tuisniff, tab: Tab) -> bool:
    """Ask for a file, and save the tab's session to it. Return False if the user cancels."""
    from tuisniff.ui.dialogs import Prompt

    names = numbered_paths(Path(f"{tab.name}-{tab.lab.step}.sniff"))
    suggestion = next(name for name in names if not name.exists())
    typed = await app.ask(Prompt("Save as", "A file on a disk that has room", f"./{suggestion}"))
    if not typed:
        return False
    path = slots.path_for(typed if slots.is_path(typed) else f"./{typed}")
    kept = overwrite(path, partial(savefile.save, tab.session.as_saved()))
    replaced = f"; the file that it replaced is kept as {shorten(kept)}" if kept else ""
    app.workspace.exit_messages.append(f"saved {shorten(path)}{replaced}")
    return True
