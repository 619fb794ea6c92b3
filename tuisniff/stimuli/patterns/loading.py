"""Open and save a user's patterns. A file's extension says what it is, though a text may be a table.

A pattern is a small grey picture, and `Patterns` is a set of them with a name each. As text, a pattern is
rows of characters such as `#` and `.`. A strip is one image with the patterns one under another.
"""

from pathlib import Path

import numpy as np

from tuisniff.core.errors import UserError, printable
from tuisniff.core.files import atomic_write, overwrite
from tuisniff.core.parameters import Size
from tuisniff.stimuli.patterns.arrays import read_array
from tuisniff.stimuli.patterns.sets import MAX_SIDE, Patterns
from tuisniff.stimuli.patterns.text import read_text, write_text
from tuisniff.stimuli.reading import DATA, TEXT, is_table, lines_of, naming_in_errors, table_lines


def load_patterns(
    path: str | Path, size: Size | None = None, *, column: str | None = None, prefer_patches: bool = False
) -> Patterns:
    """Read text, a table, a NumPy array, an image or a folder of images. `size` is (width, height).

    `column` is the name or the number of a table's column of classes, if that is not to be guessed.
    With a size, each image of a folder is scaled to it. With `prefer_patches`, photographs give patches.
    """
    path = Path(path).expanduser()
    if size is not None:
        if np.shape(size) != (2,) or not all(side in range(1, MAX_SIDE + 1) for side in size):
            raise UserError(f"a size is a width and a height from 1 to {MAX_SIDE}, not {size!r}")
        size = int(size[0]), int(size[1])
    with naming_in_errors(path):
        return _read(path, size, column, prefer_patches)


def save_patterns(patterns: Patterns, path: str | Path) -> Path | None:
    """Write a file of patterns. If it replaces one, return the path of the old one's copy in the trash."""
    return overwrite(Path(path).expanduser(), lambda path: write_patterns(patterns, path))


def write_patterns(patterns: Patterns, path: Path) -> None:
    """Write text, which keeps the names, or an image strip, which keeps finer greys."""
    if path.suffix.lower() in TEXT:
        with atomic_write(path) as file:
            file.write(write_text(patterns).encode())
        return
    from tuisniff.stimuli.patterns.pictures import STRIP_SUFFIXES, write_strip

    if path.suffix.lower() not in STRIP_SUFFIXES:
        raise UserError(printable(f"{path}: patterns are saved as .txt, {', '.join(STRIP_SUFFIXES)}"))
    write_strip(patterns, path)


def _read(path: Path, size: Size | None, column: str | None, prefer_patches: bool) -> Patterns:
    """Read a path with the reader that its extension, or for a text its content, calls for."""
    suffix = path.suffix.lower()
    if not path.is_dir() and (suffix in DATA or is_table(path)):  # `DATA` is .data and .dat
        from tuisniff.stimuli.patterns.tables import read_table  # pandas is slow to import

        with table_lines(path) as lines:
            return read_table(lines, size, column)
    if column is not None:
        raise UserError("it is not a table, so it has no column to choose")
    if not path.is_dir():
        if suffix in TEXT:  # .txt, .text or no extension
            with path.open(encoding="utf-8-sig") as file:
                return read_text(lines_of(file), size)
        if suffix == ".npy":
            return read_array(path, size)
    from tuisniff.stimuli.patterns.pictures import read_pictures  # Pillow is slow to import

    return read_pictures(path, size, prefer_patches)
