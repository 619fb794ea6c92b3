"""Reads and writes patterns, which are small grey pictures, as text.

Each has an optional name and then rows with a character for each pixel, such as `#` for black and `.` for
white. Blank lines separate them. `Patterns` holds their `names`, and their `values` as (count, height, width)
from -1 (white) to 1 (black). A `size` is (width, height).
"""

from collections.abc import Iterable, Iterator
from itertools import groupby, islice

import numpy as np

from tuisniff.core.errors import UserError, printable
from tuisniff.core.parameters import Size
from tuisniff.stimuli.patterns.sets import MAX_SIDE, Patterns, check_extent, numbered

GREYS = ".`',-~:;+=!?*&%@#"  # from white to black in eighths: - is -0.5, + is 0 and * is 0.5
_ASCII_OF_LEVEL = np.frombuffer(GREYS.encode(), np.uint8)
_VALUE_OF_ASCII = np.zeros(128, np.float32)
_VALUE_OF_ASCII[_ASCII_OF_LEVEL] = np.linspace(-1, 1, len(GREYS))


def read_text(lines: Iterable[str], size: Size | None = None) -> Patterns:
    """Read patterns that are all of `size`, or else all of the size of the first."""
    names: list[str | None] = []
    pixels = bytearray()
    width, height = size or (0, 0)
    for first_line, block in _blocks(lines):
        name = _name_of(block, first_line)
        name_lines = 0 if name is None else 1
        rows = _checked_rows(block[name_lines:], first_line + name_lines)
        found_width = len(rows[0])
        found_height = len(rows)
        if not size and not names:
            width, height = found_width, found_height
        if (found_width, found_height) != (width, height):
            expected = "those before it are" if names else "the size given is"
            raise UserError(
                f"line {first_line}: this pattern is {found_width}x{found_height}, "
                f"but {expected} {width}x{height}"
            )
        names.append(name)
        check_extent(len(names), height, width)  # refuses none, too many or too large
        pixels += "".join(rows).encode()
    check_extent(len(names), height, width)

    values = _VALUE_OF_ASCII[np.frombuffer(pixels, np.uint8)].reshape(-1, height, width)
    defaults = numbered(len(names))
    return Patterns(values, [defaults[index] if name is None else name for index, name in enumerate(names)])


def write_text(patterns: Patterns) -> str:
    """Return the text of a file of patterns, with each pixel rounded to the nearest of `GREYS`."""
    levels = np.rint((np.clip(patterns.values, -1, 1) + 1) * (len(GREYS) // 2)).astype(np.uint8)
    with_line_ends = np.pad(_ASCII_OF_LEVEL[levels], [(0, 0), (0, 0), (0, 1)], constant_values=ord("\n"))
    return "\n".join(
        f"{_name_line(printable(name))}\n{pattern.tobytes().decode()}"
        for name, pattern in zip(patterns.names, with_line_ends, strict=True)
    )


def _name_line(name: str) -> str:
    """Put a name in quotes if it might not be read back as it is."""
    plain = name[:1].isalnum() and name == name.strip() and not _resembles_row(name)
    return name if plain else f'"{name}"'


def _resembles_row(text: str) -> bool:
    """Whether the text is mostly `#` and `.`, as a row of pixels is."""
    return text.count("#") + text.count(".") > len(text) / 2


def _blocks(lines: Iterable[str]) -> Iterator[tuple[int, list[str]]]:
    """Yield each run of lines that are not blank, as the number of its first line and the lines."""
    numbered_lines = enumerate(map(str.rstrip, lines), 1)
    for is_blank, run in groupby(numbered_lines, lambda numbered_line: numbered_line[1] == ""):
        if not is_blank:
            numbers, block = zip(*islice(run, MAX_SIDE + 2), strict=True)  # enough to show it is too tall
            yield numbers[0], list(block)


def _name_of(block: list[str], first_line: int) -> str | None:
    """Return the name on a block's first line, or None if that line is a row of pixels."""
    text = block[0].lstrip()
    next_text = block[1].lstrip() if len(block) > 1 else ""
    is_quoted = len(text) > 1 and text.startswith('"') and text.endswith('"')
    is_symbol = len(text) == 1 and len(next_text) > 2  # such as + above a plus sign
    is_words = bool(text.strip(GREYS)) and not _resembles_row(text)  # a mistyped row must not pass for a name
    if is_quoted:
        name = text[1:-1]
    elif is_symbol or is_words:
        name = text
    else:
        return None
    if not next_text:
        raise UserError(f"line {first_line}: {name[:40]!r} has no rows of # and . directly under it")
    return printable(name)


def _checked_rows(lines: list[str], first_line: int) -> list[str]:
    """Return a pattern's rows without their indent. Refuse stray characters and uneven or too many rows."""
    _check_indents(lines, first_line)
    rows = [line.lstrip() for line in lines]
    width = len(rows[0])
    for number, row in enumerate(rows, first_line):
        if stray := row.strip(GREYS):
            raise UserError(
                f"line {number}: {stray[0]!r} is not a pixel; use # for black and . for white, "
                "and put a blank line before each name"
            )
        if len(row) != width:
            raise UserError(f"line {number}: this row has {len(row)} pixels, but the one above has {width}")
    if max(width, len(rows)) > MAX_SIDE:
        raise UserError(f"line {first_line}: a pattern may be at most {MAX_SIDE}x{MAX_SIDE}")
    return rows


def _check_indents(lines: list[str], first_line: int) -> None:
    """Refuse uneven indents, which mean that spaces were typed for pixels. Rows may be indented together."""
    indents = [len(line) - len(line.lstrip()) for line in lines]
    for number, indent in enumerate(indents, first_line):
        if indent != indents[0]:
            raise UserError(f"line {number}: a space is not a pixel; use . for white, and line the rows up")
