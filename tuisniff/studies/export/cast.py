"""A film as an asciicast of version 2, which asciinema plays."""

import json
from collections.abc import Iterable
from typing import IO

import numpy as np

from tuisniff.core.errors import printable
from tuisniff.drawing import ansi
from tuisniff.studies.export.figure import Grid
from tuisniff.studies.export.film import Frame


def write(file: IO[bytes], frames: Iterable[Frame], grid: Grid, title: str) -> None:
    def line(value: object) -> None:
        file.write(f"{json.dumps(value, ensure_ascii=False)}\n".encode())

    line({"version": 2, "width": grid.columns, "height": grid.rows, "title": printable(title)})
    line([0.0, "o", "\x1b[?25l\x1b[2J"])
    seconds = 0.0
    shown = np.full((3, grid.rows, grid.columns), ansi.UNKNOWN)
    for frame in frames:
        cells = frame.canvas.cells
        line([seconds, "o", ansi.encode(cells, ansi.differences(shown, cells))])
        if frame.note:  # after its frame, since a player that pauses at a marker plays nothing beyond it
            line([seconds, "m", printable(frame.note.text)])
        seconds = round(seconds + frame.seconds, 2)
        shown = cells
    line([seconds, "o", f"\x1b[{grid.rows};1H\x1b[?25h"])
