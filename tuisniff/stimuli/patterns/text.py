"""The text format: an optional name, then a character a pixel, with blank lines between patterns."""

from collections.abc import Iterable, Iterator
from itertools import groupby, islice

import numpy as np

from tuisniff.core.errors import UserError, printable
from tuisniff.core.parameters import Size
from tuisniff.stimuli.patterns.sets import MAX_SIDE, Patterns, check_extent, numbered

GREYS = ".`',-~:;+=!?*&%@#"  # from white to black in eighths: - is -0.5, + is 0 and * is 0.5
_CODES = np.frombuffer(GREYS.encode(), np.uint8)
_VALUES = np.zeros(128, np.float32)
_VALUES[_CODES] = np.linspace(-1, 1, len(GREYS))

Line = tuple[int, str]  # its number and its text


def read_text(lines: Iterable[str], size: Size | None = None) -> Patterns:
    names: list[str | None] = []
    pixels = bytearray()
    for block in _blocks(lines):
        name, rows = _split_name([(number, text.lstrip()) for number, text in block])
        _check_margin(block[-len(rows) :])
        found = _measure(rows)
        size = size or found
        if found != size:
            raise UserError(
                f"line {block[0][0]}: this pattern is {found[0]}x{found[1]}, "
                f"but {'those before it are' if names else 'the size given is'} {size[0]}x{size[1]}"
            )
        names.append(name)
        check_extent(len(names), size[1], size[0])
        pixels += "".join(row for _, row in rows).encode()
    width, height = size or (0, 0)
    check_extent(len(names), height, width)
    return Patterns(
        _VALUES[np.frombuffer(pixels, np.uint8)].reshape(-1, height, width),
        [spare if name is None else name for name, spare in zip(names, numbered(len(names)), strict=True)],
    )


def write_text(patterns: Patterns) -> str:
    levels = np.rint((np.clip(patterns.values, -1, 1) + 1) * (len(GREYS) // 2)).astype(np.uint8)
    rows = np.pad(_CODES[levels], [(0, 0), (0, 0), (0, 1)], constant_values=ord("\n"))
    return "\n".join(
        f"{_name_line(printable(name))}\n{pattern.tobytes().decode()}"
        for name, pattern in zip(patterns.names, rows, strict=True)
    )


def _name_line(name: str) -> str:
    plain = name[:1].isalnum() and name == name.strip() and not _resembles_row(name)
    return name if plain else f'"{name}"'


def _resembles_row(text: str) -> bool:
    return 2 * (text.count("#") + text.count(".")) > len(text)


def _blocks(lines: Iterable[str]) -> Iterator[list[Line]]:
    for filled, block in groupby(enumerate(map(str.rstrip, lines), 1), lambda line: bool(line[1])):
        if filled:
            yield list(islice(block, MAX_SIDE + 2))  # enough to tell that it is too tall


def _split_name(block: list[Line]) -> tuple[str | None, list[Line]]:
    (number, first), *rest = block
    symbol = len(first) == 1 and rest and len(rest[0][1]) > 2  # such as + above a plus sign
    words = first.strip(GREYS) and not _resembles_row(first)  # a mistyped row must not pass for a name
    if len(first) > 1 and first[0] == first[-1] == '"':
        name = first[1:-1]
    elif symbol or words:
        name = first
    else:
        return None, block
    if not rest:
        raise UserError(f"line {number}: {name[:40]!r} has no rows of # and . directly under it")
    return printable(name), rest


def _check_margin(rows: list[Line]) -> None:
    """Rows may be indented together. Uneven indents mean that spaces were typed for pixels."""
    margins = [len(row) - len(row.lstrip()) for _, row in rows]
    for (number, _), margin in zip(rows, margins, strict=True):
        if margin != margins[0]:
            raise UserError(f"line {number}: a space is not a pixel; use . for white, and line the rows up")


def _measure(rows: list[Line]) -> Size:
    """The size of a pattern whose rows are sound."""
    width = len(rows[0][1])
    for number, row in rows:
        if stray := row.strip(GREYS):
            raise UserError(
                f"line {number}: {stray[0]!r} is not a pixel; use # for black and . for white, "
                "and put a blank line before each name"
            )
        if len(row) != width:
            raise UserError(f"line {number}: this row has {len(row)} pixels, but the one above has {width}")
    if max(width, len(rows)) > MAX_SIDE:
        raise UserError(f"line {rows[0][0]}: a pattern may be at most {MAX_SIDE}x{MAX_SIDE}")
    return width, len(rows)
