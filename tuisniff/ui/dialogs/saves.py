"""The browser of slots, named saves, autosaves and examples.

A slot is one of nine numbered save files, and the examples are saves that come with the program. A save's
`About` is its summary: its `name`, its `lab`, the `step` that it was saved at, the `length` of its history,
and when it was `saved`. The base class, `Browser`, has the list and the preview. Its `offer` sets the rows,
`tell` shows a message, and `type_in` asks for a line of text.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from textual.content import Content

from tuisniff.core.errors import FAILURES, UserError, explain
from tuisniff.core.files import shorten
from tuisniff.drawing.canvas import Canvas
from tuisniff.drawing.charts import brief
from tuisniff.drawing.colours import DIM, ORANGE
from tuisniff.drawing.pictures import show
from tuisniff.sessions import savefile, slots, trash
from tuisniff.sessions.autosave import autosaves
from tuisniff.sessions.undo import UndoStack
from tuisniff.ui.dialogs.basic import Browser, plain

MOST_AUTOSAVES = 50


@dataclass(frozen=True)
class SaveLocation:
    """Where a save is or could go, and what is there once `described` has read it."""

    path: Path
    title: str  # what messages call it
    name: str = ""  # the name inside the file
    about: savefile.About | None = None
    thumbnail: np.ndarray | None = None
    problem: str = ""  # why it cannot be read

    def described(self) -> "SaveLocation":
        """Return a copy with the file's summary and thumbnail, or with why they cannot be read."""
        try:
            about, thumbnail = savefile.describe(self.path)
        except FileNotFoundError:
            return self
        except FAILURES as error:
            return replace(self, problem=explain(error))
        return replace(self, about=about, thumbnail=thumbnail)

    def row(self, digit: str) -> Content:
        """Return its line in the list: name, lab, step and time."""
        about = self.about
        if about is None:
            return plain(f"{digit} {'damaged' if self.problem else 'empty'}").stylize("$secondary")
        saved_at_start = about.length and not about.step
        step = f"0/{brief(about.length)}" if saved_at_start else f"{about.step:,}"
        name = plain(about.name or self.title.removeprefix("an ")).truncate(14, ellipsis=True, pad=True)
        details = f" {about.lab:<8}{step:>9} {about.saved.astimezone():%d %b %H:%M}"
        return plain(f"{digit} ") + name + plain(details)


def _slot(number: int) -> SaveLocation:
    return SaveLocation(slots.slot(number), f"slot {number}")


class SaveBrowser(Browser[SaveLocation]):
    """Asks where to save, or what to open. Saves can be renamed and deleted in it, with undo."""

    def __init__(self, changes: UndoStack, saving: bool) -> None:
        """`changes` is the session's undo stack, to which renames and deletions are added."""
        keys = f"1-9 slot · n {'new name' if saving else 'path'} · r rename · x delete · z undo · esc"
        super().__init__("Save to" if saving else "Open", keys)
        self._changes = changes
        self._saving = saving
        self._undoable = 0  # how many of the latest changes were made here

    def on_mount(self) -> None:
        self._list()

    def _list(self) -> None:
        """Read the saves afresh and list them, with the highlight where it was."""
        rows: list[tuple[Content, SaveLocation | None]] = []
        for number in slots.SLOTS:
            save = _slot(number).described()
            rows.append((save.row(str(number)), save))
        for heading, saves in self._sections().items():
            if saves:
                rows.append((plain(heading), None))
            rows += [(save.row(" "), save) for save in map(SaveLocation.described, saves)]

        highlighted = self.list.highlighted
        if highlighted is None:
            harmless = (index for index, (_, save) in enumerate(rows) if save and self._is_harmless(save))
            highlighted = next(harmless, 0)
        self.offer(rows, highlighted)
        self.preview.redraw()

    def _sections(self) -> dict[str, list[SaveLocation]]:
        """Return the saves that come after the slots, by heading."""
        sections = {"Named": [SaveLocation(path, name, name) for path, name in slots.named().items()]}
        if not self._saving:
            sections["Examples"] = [
                SaveLocation(path, f"the {path.stem} example") for path in slots.examples()
            ]
            sections["Autosaves"] = [
                SaveLocation(path, "an autosave") for path in autosaves()[:MOST_AUTOSAVES]
            ]
        return sections

    def _is_harmless(self, save: SaveLocation) -> bool:
        """Return whether Enter on it would save to an empty place, or open a full one."""
        return not save.path.exists() if self._saving else save.path.exists()

    def on_option_list_option_highlighted(self) -> None:
        self.preview.redraw()

    def paint_preview(self, canvas: Canvas) -> None:
        """Paint the highlighted save's thumbnail and details, or say that it is unreadable or empty."""
        save = self.chosen
        if not save:
            return
        if about := save.about:
            picture = canvas.window(1, 1, canvas.width - 2, canvas.height - 5)
            # The thumbnail already holds colours, so `np.asarray` leaves them as they are.
            show(picture, save.thumbnail, np.asarray, reduce=np.max)
            canvas.centre(canvas.height - 3, about.name or save.title)
            canvas.centre(canvas.height - 2, f"{about.lab} · step {about.step:,}", DIM)
            canvas.centre(canvas.height - 1, f"{about.saved.astimezone():%Y-%m-%d %H:%M}", DIM)
        elif save.problem:
            canvas.paragraph(1, save.problem, ORANGE)
        else:
            canvas.paragraph(canvas.height // 2, "empty", DIM)

    def choose(self, save: SaveLocation) -> None:
        """Close with a save's location, unless it is to be opened and has no file."""
        if self._saving or save.path.exists():
            self.dismiss(save)
        else:
            self.tell(f"{save.title.capitalize()} is empty")

    def press(self, key: str) -> None:
        """Pick a slot on a digit, ask for a name on `n`, rename on `r`, delete on `x`, and undo on `z`."""
        if key in map(str, slots.SLOTS):
            self.choose(_slot(int(key)))
        elif key == "n":
            self.type_in("A name, or a path such as ./run.sniff:", self._choose_name)
        elif key == "r" and (save := self._save_to_alter()):
            self.type_in("A new name:", partial(self._rename, save), save.about.name if save.about else "")
        elif key in ("x", "delete") and (save := self._save_to_alter()):
            self._alter(save, f"Delete {save.title}", Path.unlink)
        elif key == "z":
            self._undo()

    def _save_to_alter(self) -> SaveLocation | None:
        """Return the highlighted save, if its file exists. Refuse an example."""
        save = self.chosen
        if not (save and save.path.exists()):
            return None
        if save.path in slots.examples():
            raise UserError("the examples are part of tuisniff; open one and save it as your own")
        return save

    def _undo(self) -> None:
        """Undo the latest rename or deletion, if it was made in this dialog."""
        if not self._undoable:
            raise UserError("nothing was changed here; close this to undo what came before")
        self.tell(f"Undone: {self._changes.undo()}")
        self._undoable -= 1
        self._list()

    def _choose_name(self, typed: str) -> None:
        """Choose the save whose name or path was typed."""
        path = slots.path_for(typed) if self._saving else slots.find(typed)
        if slots.is_path(typed):
            self.choose(SaveLocation(path, shorten(path), path.stem))
        else:
            name = typed[: slots.LONGEST_NAME]
            self.choose(SaveLocation(path, f"“{name}”", name))

    def _rename(self, save: SaveLocation, name: str) -> None:
        """Change the name inside a save. A named save may not take the name of another."""
        if save.name and slots.by_name(name) not in (None, save.path):
            raise UserError(f"there is a save named {name!r} already")
        self._alter(save, f"Rename {save.title}", partial(savefile.rename, name=name[: slots.LONGEST_NAME]))

    def _alter(self, save: SaveLocation, label: str, change: Callable[[Path], object]) -> None:
        """Apply `change` to a save's file, in a way that can be undone."""
        if made := trash.alter(save.path, label, change):  # it returns how to get the old file back
            self._changes.push(made)
            self._undoable += 1
        self.tell(f"{label}: done; z undoes it")
        self._list()
