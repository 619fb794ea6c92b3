"""Reads and writes patterns as text.

Each has an optional name and then rows with a character for each pixel. Blank lines separate them.
"""

from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from typing import NamedTuple

import numpy as np

from tuisniff.core.errors import UserError, printable
from tuisniff.core.parameters import Size
from tuisniff.stimuli.patterns.sets import MAX_SIDE, Patterns, check_extent, numbered

GREYS = ".`',-~:;+=!?*&%@#"  # from white to black in eighths: - is -0.5, + is 0 and * is 0.5
_ASCII_OF_LEVEL = np.frombuffer(GREYS.encode(), np.uint8)
_VALUE_OF_ASCII = np.zeros(128, np.float32)
_VALUE_OF_ASCII[_ASCII_OF_LEVEL] = np.linspace(-1, 1, len(GREYS))


class _TextLine(NamedTuple):
    number: int
    indent: int
    text: str  # without spaces at either end


def read_text(lines: Iterable[str], size: Size | None = None) -> Patterns:
    """Read patterns that are all of `size`, or else all of the size of the first."""
    names: list[str | None] = []
    pixels = bytearray()
    width, height = size or (0, 0)
    for block in _blocks(lines):
        name, rows = _split_name(block)
        _check_indents(rows)
        found_width, found_height = _checked_size(rows)
        if not size and not names:
            width, height = found_width, found_height
        if (found_width, found_height) != (width, height):
            expected = "those before it are" if names else "the size given is"
            raise UserError(
                f"line {block[0].number}: this pattern is {found_width}x{found_height}, "
                f"but {expected} {width}x{height}"
            )
        names.append(name)
        check_extent(len(names), height, width)
        pixels += "".join(row.text for row in rows).encode()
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
    return text.count("#") + text.count(".") > len(text) / 2


def _blocks(lines: Iterable[str]) -> Iterator[list[_TextLine]]:
    """Yield each run of lines that are not blank."""
    for is_blank, block in groupby(_numbered_lines(lines), lambda line: not line.text):
        if not is_blank:
            yield list(islice(block, MAX_SIDE + 2))  # enough to tell that it is too tall


def _numbered_lines(lines: Iterable[str]) -> Iterator[_TextLine]:
    for number, line in enumerate(map(str.rstrip, lines), 1):
        text = line.lstrip()
        yield _TextLine(number, len(line) - len(text), text)


def _split_name(block: list[_TextLine]) -> tuple[str | None, list[_TextLine]]:
    """Return a block's name, or None if it starts with pixels, and its rows of pixels."""
    first, *rest = block
    text = first.text
    is_quoted = len(text) > 1 and text.startswith('"') and text.endswith('"')
    is_symbol = len(text) == 1 and bool(rest) and len(rest[0].text) > 2  # such as + above a plus sign
    is_words = bool(text.strip(GREYS)) and not _resembles_row(text)  # a mistyped row must not pass for a name
    if is_quoted:
        name = text[1:-1]
    elif is_symbol or is_words:
        name = text
    else:
        return None, block
    if not rest:
        raise UserError(f"line {first.number}: {name[:40]!r} has no rows of # and . directly under it")
    return printable(name), rest


def _check_indents(rows: list[_TextLine]) -> None:
    """Refuse uneven indents, which mean that spaces were typed for pixels. Rows may be indented together."""
    for row in rows:
        if row.indent != rows[0].indent:
            raise UserError(
                f"line {row.number}: a space is not a pixel; use . for white, and line the rows up"
            )


def _checked_size(rows: list[_TextLine]) -> Size:
    """Return a pattern's width and height, after refusing stray characters and uneven rows."""
    width = len(rows[0].text)
    for number, _, text in rows:
        if stray := text.strip(GREYS):
            raise UserError(
                f"line {number}: {stray[0]!r} is not a pixel; use # for black and . for white, "
                "and put a blank line before each name"
            )
        if len(text) != width:
            raise UserError(f"line {number}: this row has {len(text)} pixels, but the one above has {width}")
    if max(width, len(rows)) > MAX_SIDE:
        raise UserError(f"line {rows[0].number}: a pattern may be at most {MAX_SIDE}x{MAX_SIDE}")
    return width, len(rows)
