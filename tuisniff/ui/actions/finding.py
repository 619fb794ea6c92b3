"""Finding your way: labs, help, the command palette and the way out."""

from functools import partial
from pathlib import Path

from tuisniff.core.errors import FAILURES, explain
from tuisniff.core.files import numbered_paths, overwrite, shorten
from tuisniff.labs import LABS
from tuisniff.sessions import savefile, slots
from tuisniff.ui.actions.group import Group
from tuisniff.ui.app import Tuisniff
from tuisniff.ui.tab import Tab

group = Group("Labs and help")


def switch(name: str, app: Tuisniff) -> None:
    if name != app.tab.name:
        app.workspace.switch(name)


def lab_keys() -> Group:
    keys = Group(group.title)
    for name, entry in LABS.items():
        keys.add(f"lab_{name}", entry.key, f"{name.title()} lab", partial(switch, name), waits=False)
    return keys


def _help_for_focus(app: Tuisniff) -> str:
    """Return the help of the pane in focus. A chart has its measure's, and the view has the rest."""
    app.main.catch_up()
    focus = app.tab.look.focus
    for pane in app.main.panes:
        if pane.name == focus and pane.help:
            return pane.help
    return app.tab.view_class.PANES.get(focus, "")


@group("?", "Help", waits=False)
async def help_(app: Tuisniff) -> None:
    from tuisniff.ui.dialogs import Help

    tab = app.tab
    keymap = app.keymap
    actions = [action for action in keymap.everything(tab) if action.label and keymap.offers(action, tab)]
    spell = partial(keymap.spell, tab=tab)
    await app.ask(Help(tab.session.entry, actions, tab.tool, tab.look.focus, _help_for_focus(app), spell))


@group("ctrl+p :", "Command palette", shown=": ^p", waits=False)
async def palette(app: Tuisniff) -> None:
    from tuisniff.ui.dialogs import Palette

    if action := await app.ask(
        Palette(
            [
                action
                for action in app.keymap.available(app.tab)
                if action.label and app.keymap.offers(action, app.tab)
            ]
        )
    ):
        await app.perform(action)


@group("q", "Quit; your work is autosaved", waits=False)
async def quit_(app: Tuisniff) -> None:
    app.tab.pause()
    for tab, failure in app.workspace.flush().items():
        if not await _rescue(app, tab, failure):
            return
    app.ending.leave()


async def _rescue(app: Tuisniff, tab: Tab, failure: Exception) -> bool:
    """Offer to save a session that cannot be autosaved. Return whether quitting may go on."""
    from tuisniff.ui.dialogs import Menu, Prompt

    choices = [("Save it elsewhere, and quit", "save"), ("Stay", "stay"), ("Quit, and lose it", "lose")]
    problem = f"Autosave failed: {explain(failure)}"
    while (
        choice := await app.ask(Menu(f"Your {tab.name} session is not saved", choices, problem))
    ) == "save":
        suggestion = next(
            p for p in numbered_paths(Path(f"{tab.name}-{tab.lab.step}.sniff")) if not p.exists()
        )
        if typed := await app.ask(Prompt("Save as", "A file on a disk that has room", f"./{suggestion}")):
            try:
                path = slots.path_for(typed if slots.is_path(typed) else f"./{typed}")
                kept = overwrite(path, partial(savefile.save, tab.session.as_saved()))
            except FAILURES as error:
                problem = explain(error)
                continue
            replaced = f"; the file that it replaced is kept as {shorten(kept)}" if kept else ""
            app.workspace.farewells.append(f"saved {shorten(path)}{replaced}")
            break
    if choice in ("save", "lose"):
        tab.autosave.release()
    return choice in ("save", "lose")
