"""The dialog for picking a file or a folder, with a preview of what a lab would make of it.

A lab is a learner with its inputs, and a `LabEntry` gives its classes. The tile size is the width and height
of the patterns that a lab makes from a file. The base class, `Browser`, has the list and the preview. Its
`attempt` calls a function and shows any error, `offer` sets the rows, and `type_in` asks for a line of text.
"""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from textual.content import Content

from tuisniff.core.errors import FAILURES, UserError, explain
from tuisniff.core.files import expand, shorten
from tuisniff.core.parameters import Size, parse_size
from tuisniff.core.state import State
from tuisniff.drawing.canvas import Canvas
from tuisniff.drawing.colours import DIM
from tuisniff.labkit.registry import LabEntry
from tuisniff.sessions.setup import lab_for
from tuisniff.ui.dialogs.basic import Browser, plain

MOST_ENTRIES = 2000
LARGEST_PREVIEW = 20 * 2**20  # bytes


class Picked(NamedTuple):
    """The picker's answer: a path, and the size of a tile if one was given."""

    path: Path | None  # None is the lab's built-in data
    size: Size | None = None


class PickerRow(NamedTuple):
    """What a row of the list stands for."""

    path: Path | None  # None is the lab's built-in data
    opens: bool = False  # whether choosing it lists the folder, rather than picks it


class FilePicker(Browser[Picked]):
    """Browses the disk. Given a `lab`, it also offers that lab's bundled data, and previews each row."""

    def __init__(self, title: str, lab: LabEntry | None = None) -> None:
        super().__init__(title, f"enter picks · / type a path{' · s tile size' if lab else ''} · esc")
        self._lab = lab
        self.folder = Path.cwd()
        self._tile: Size | None = None
        self._previewed: tuple[LabEntry, State] | str = ""  # a lab and its data, or why there is none

    def on_mount(self) -> None:
        self.show_any_error(self._list, Path.cwd(), self._bundled_rows())

    def _bundled_rows(self) -> list[tuple[Content, PickerRow]]:
        """Return a row for each data file that the lab offers first, or else one for its built-in data."""
        if not self._lab:
            return []
        library = self._lab.lab_class.SOURCE.library()
        if not library:
            return [(plain("  built in"), PickerRow(None))]
        return [(plain(f"  {path.stem}"), PickerRow(path)) for path in library]

    def _list(self, folder: Path, first_rows: Sequence[tuple[Content, PickerRow]] = ()) -> None:
        """List what a folder holds, folders first and without hidden files."""
        paths = [path for path in folder.iterdir() if not path.name.startswith(".")]
        paths.sort(key=lambda path: (not path.is_dir(), path.name.lower()))
        rows: list[tuple[Content, PickerRow | None]] = [*first_rows]
        rows.append((plain(str(folder)), None))
        rows.append((plain("  ../"), PickerRow(folder.parent, opens=True)))
        if self._lab:
            rows.append((plain("  (this whole folder)"), PickerRow(folder)))
        for path in paths[:MOST_ENTRIES]:
            slash = "/" if path.is_dir() else ""
            rows.append((plain(f"  {path.name}{slash}"), PickerRow(path, opens=path.is_dir())))
        if len(paths) > MOST_ENTRIES:
            rows.append((plain("  and more: / types a path"), None))
        self.folder = folder
        self.offer(rows)

    def on_option_list_option_highlighted(self) -> None:
        """Start loading the highlighted row's preview, and cancel any earlier load."""
        self.run_worker(self._load_preview(self.chosen), exclusive=True)

    async def _load_preview(self, row: PickerRow | None) -> None:
        """Read a row's data in a thread, and show it, or why it cannot be read, in the preview."""
        self._previewed = ""
        await asyncio.sleep(0.05)  # a row that is only passed over is not read
        if row and self._lab and not row.opens:
            try:
                if _bytes_in(row.path) > LARGEST_PREVIEW:
                    raise UserError("too large to preview; enter loads it")
                # This lab, or another if the file is of that one's kind.
                lab = lab_for(self._lab.name, row.path)
                data, _ = await asyncio.to_thread(lab.lab_class.read, row.path, self._tile)
                self._previewed = lab, data
            except FAILURES as error:
                self._previewed = explain(error).removeprefix(f"{row.path}: ")
        self.preview.redraw()

    def paint_preview(self, canvas: Canvas) -> None:
        """Paint the loaded data with a summary under it, or else why there is none."""
        if isinstance(self._previewed, str):
            canvas.paragraph(1, self._previewed, DIM)
        else:
            lab, data = self._previewed
            summary = lab.view_class.preview(canvas.window(height=canvas.height - 1), data)
            canvas.centre(canvas.height - 1, summary, DIM)

    def choose(self, row: PickerRow) -> None:
        """List the row's folder if it opens, or else close with its path."""
        if row.opens and row.path:
            self.show_any_error(self._list, row.path)
        else:
            self.dismiss(Picked(row.path, self._tile))

    def press(self, key: str) -> None:
        """Ask for a tile size on `s`, and for a path on `/` or the first character of a name."""
        if key == "s" and self._lab:
            self.type_in("The size of a tile, such as 5x5, or auto:", self._set_tile_size)
        elif key == "/" or (len(key) == 1 and key not in "q "):  # a name may be typed straight away
            self.type_in("The path of a file or folder:", self._choose_path, begun=key.strip("/"))

    def _choose_path(self, typed: str) -> None:
        """Pick a typed path, which is taken as relative to the folder that is listed."""
        self.choose(PickerRow(Path(shorten(self.folder / expand(typed)))))

    def _set_tile_size(self, typed: str) -> None:
        self._tile = None if typed.lower() == "auto" else parse_size(typed)
        self.tell(f"Tile size: {typed}")
        self.on_option_list_option_highlighted()


def _bytes_in(path: Path | None) -> int:
    """Return the size of a file, or of the files directly in a folder."""
    if path is None:
        return 0
    files = path.iterdir() if path.is_dir() else [path]
    return sum(file.stat().st_size for file in files if file.is_file())
