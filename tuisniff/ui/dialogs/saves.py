"""The browser of slots, named saves, autosaves and examples."""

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
class Place:
    path: Path
    title: str
    name: str = ""  # the name inside the file
    about: savefile.About | None = None
    thumbnail: np.ndarray | None = None
    problem: str = ""

    def looked_at(self) -> "Place":
        try:
            about, thumbnail = savefile.describe(self.path)
        except FileNotFoundError:
            return self
        except FAILURES as error:
            return replace(self, problem=explain(error))
        return replace(self, about=about, thumbnail=thumbnail)

    def row(self, digit: str) -> Content:
        if self.about is None:
            return plain(f"{digit} {'damaged' if self.problem else 'empty'}").stylize("$secondary")
        about = self.about
        step = f"{about.step:,}" if about.step or not about.length else f"0/{brief(about.length)}"
        name = plain(about.name or self.title.removeprefix("an ")).truncate(14, ellipsis=True, pad=True)
        return (
            plain(f"{digit} ")
            + name
            + plain(f" {about.lab:<8}{step:>9} {about.saved.astimezone():%d %b %H:%M}")
        )


def _slot(number: int) -> Place:
    return Place(slots.slot(number), f"slot {number}")


class SaveBrowser(Browser[Place]):
    def __init__(self, changes: UndoStack, saving: bool) -> None:
        keys = f"1-9 slot · n {'new name' if saving else 'path'} · r rename · x delete · z undo · esc"
        super().__init__("Save to" if saving else "Open", keys)
        self._changes = changes
        self._saving = saving
        self._undoable = 0  # how many of the latest changes were made here

    def on_mount(self) -> None:
        self._list()

    def _list(self) -> None:
        rows: list[tuple[Content, Place | None]] = []
        for number in slots.SLOTS:
            place = _slot(number).looked_at()
            rows.append((place.row(str(number)), place))
        sections = {"Named": [Place(path, name, name) for path, name in slots.named().items()]}
        if not self._saving:
            sections["Examples"] = [Place(path, f"the {path.stem} example") for path in slots.examples()]
            sections["Autosaves"] = [Place(path, "an autosave") for path in autosaves()[:MOST_AUTOSAVES]]
        for heading, places in sections.items():
            rows += [(plain(heading), None)] if places else []
            rows += [(place.row(" "), place) for place in map(Place.looked_at, places)]
        # Enter on the first highlight is harmless: it saves to an empty slot, or opens a full one.
        fitting = [i for i, (_, place) in enumerate(rows) if place and place.path.exists() != self._saving]
        self.offer(rows, next(iter(fitting), 0) if self.list.highlighted is None else self.list.highlighted)
        self.preview.redraw()

    def on_option_list_option_highlighted(self) -> None:
        self.preview.redraw()

    def paint_preview(self, canvas: Canvas) -> None:
        place = self.chosen
        if place and place.about:
            show(
                canvas.window(1, 1, canvas.width - 2, canvas.height - 5),
                place.thumbnail,
                np.asarray,
                reduce=np.max,
            )
            canvas.centre(canvas.height - 3, place.about.name or place.title)
            canvas.centre(canvas.height - 2, f"{place.about.lab} · step {place.about.step:,}", DIM)
            canvas.centre(canvas.height - 1, f"{place.about.saved.astimezone():%Y-%m-%d %H:%M}", DIM)
        elif place:
            canvas.paragraph(
                1 if place.problem else canvas.height // 2,
                place.problem or "empty",
                ORANGE if place.problem else DIM,
            )

    def choose(self, place: Place) -> None:
        if self._saving or place.path.exists():
            self.dismiss(place)
        else:
            self.tell(f"{place.title.capitalize()} is empty")

    def press(self, key: str) -> None:
        place = self.chosen
        if key in map(str, slots.SLOTS):
            self.choose(_slot(int(key)))
        elif key == "n":
            self.type_in("A name, or a path such as ./run.sniff:", self._by_name)
        elif key in ("r", "x", "delete") and place and place.path.exists():
            if place.path in slots.examples():
                raise UserError("the examples are part of tuisniff; open one and save it as your own")
            if key == "r":
                self.type_in(
                    "A new name:", partial(self._rename, place), place.about.name if place.about else ""
                )
            else:
                self._alter(place, f"Delete {place.title}", Path.unlink)
        elif key == "z":
            if not self._undoable:
                raise UserError("nothing was changed here; close this to undo what came before")
            self.tell(f"Undone: {self._changes.undo()}")
            self._undoable -= 1
            self._list()

    def _by_name(self, typed: str) -> None:
        name = typed[: slots.LONGEST_NAME]
        path = slots.path_for(typed) if self._saving else slots.find(typed)
        self.choose(
            Place(path, shorten(path), path.stem) if slots.is_path(typed) else Place(path, f"“{name}”", name)
        )

    def _rename(self, place: Place, name: str) -> None:
        if place.name and slots.by_name(name) not in (None, place.path):
            raise UserError(f"there is a save named {name!r} already")
        self._alter(place, f"Rename {place.title}", partial(savefile.rename, name=name[: slots.LONGEST_NAME]))

    def _alter(self, place: Place, label: str, change: Callable[[Path], object]) -> None:
        if made := trash.alter(place.path, label, change):
            self._changes.push(made)
            self._undoable += 1
        self.tell(f"{label}: done; z undoes it")
        self._list()
