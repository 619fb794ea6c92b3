"""Pick a file or a folder, with a preview of what a lab would make of it."""

import asyncio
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
LARGEST_PREVIEW = 20 * 2**20


class Picked(NamedTuple):
    path: Path | None  # None is the lab's built-in data
    size: Size | None = None


class Entry(NamedTuple):
    path: Path | None
    enter: bool = False  # whether choosing it lists it, rather than picks it


class FilePicker(Browser[Picked]):
    def __init__(self, title: str, lab: LabEntry | None = None) -> None:
        super().__init__(title, f"enter picks · / type a path{' · s tile size' if lab else ''} · esc")
        self._lab = lab
        self.folder = Path.cwd()
        self._tile: Size | None = None
        self._previewed: tuple[LabEntry, State] | str = ""

    def on_mount(self) -> None:
        self.attempt(self._list, Path.cwd(), True)

    def _list(self, folder: Path, first: bool = False) -> None:
        paths = sorted(folder.iterdir(), key=lambda path: (not path.is_dir(), path.name.lower()))
        paths = [path for path in paths if not path.name.startswith(".")]
        rows: list[tuple[Content, Entry | None]] = []
        if self._lab and first:
            library = self._lab.lab_class.SOURCE.library()
            rows += [(plain(f"  {path.stem}"), Entry(path)) for path in library] or [
                (plain("  built in"), Entry(None))
            ]
        rows += [(plain(str(folder)), None), (plain("  ../"), Entry(folder.parent, True))]
        rows += [(plain("  (this whole folder)"), Entry(folder))] if self._lab else []
        rows += [
            (plain(f"  {p.name}{'/' if p.is_dir() else ''}"), Entry(p, p.is_dir()))
            for p in paths[:MOST_ENTRIES]
        ]
        rows += [(plain("  and more: / types a path"), None)] if len(paths) > MOST_ENTRIES else []
        self.folder = folder
        self.offer(rows)

    def on_option_list_option_highlighted(self) -> None:
        self.run_worker(self._read(self.chosen), exclusive=True)

    async def _read(self, entry: Entry | None) -> None:
        self._previewed = ""
        await asyncio.sleep(0.05)  # a row that is only passed over is not read
        try:
            if entry and self._lab and not entry.enter:
                if _bytes_in(entry.path) > LARGEST_PREVIEW:
                    raise UserError("too large to preview; enter loads it")
                lab = lab_for(self._lab.name, entry.path)
                self._previewed = (
                    lab,
                    (await asyncio.to_thread(lab.lab_class.read, entry.path, self._tile))[0],
                )
        except FAILURES as error:
            self._previewed = explain(error).removeprefix(f"{entry and entry.path}: ")
        self.preview.redraw()

    def paint_preview(self, canvas: Canvas) -> None:
        if isinstance(self._previewed, str):
            canvas.paragraph(1, self._previewed, DIM)
        else:
            lab, data = self._previewed
            summary = lab.view_class.preview(canvas.window(height=canvas.height - 1), data)
            canvas.centre(canvas.height - 1, summary, DIM)

    def choose(self, entry: Entry) -> None:
        if entry.enter and entry.path:
            self.attempt(self._list, entry.path)
        else:
            self.dismiss(Picked(entry.path, self._tile))

    def press(self, key: str) -> None:
        if key == "s" and self._lab:
            self.type_in("The size of a tile, such as 5x5, or auto:", self._resize)
        elif key == "/" or (len(key) == 1 and key not in "q "):  # a name may be typed straight away
            self.type_in("The path of a file or folder:", self._by_path, begun=key.strip("/"))

    def _by_path(self, typed: str) -> None:
        self.choose(Entry(Path(shorten(self.folder / expand(typed)))))

    def _resize(self, typed: str) -> None:
        self._tile = None if typed.lower() == "auto" else parse_size(typed)
        self.tell(f"Tile size: {typed}")
        self.on_option_list_option_highlighted()


def _bytes_in(path: Path | None) -> int:
    files = [] if path is None else path.iterdir() if path.is_dir() else [path]
    return sum(file.stat().st_size for file in files if file.is_file())
