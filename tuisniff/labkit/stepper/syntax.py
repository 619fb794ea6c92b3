"""A file's lines, with a colour for each character."""

import keyword
import tokenize
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from typing import NamedTuple

from tuisniff.drawing.canvas import Span
from tuisniff.drawing.colours import BLUE, DIM, TEAL, TEXT
from tuisniff.models.custom.listing import LINE_BREAK

NUMBER = 0xD7AF87
STRING = 0xAFD787
INKS = {tokenize.NUMBER: NUMBER, tokenize.STRING: STRING, tokenize.COMMENT: DIM}
HANG = 2  # cells by which the rest of a long line is set in


class Coloured(NamedTuple):
    text: str
    inks: list[int]

    def spans(self) -> list[Span]:
        runs = groupby(zip(self.text, self.inks, strict=True), lambda pair: pair[1])
        return [("".join(character for character, _ in run), ink) for ink, run in runs]

    def cut(self, start: int, stop: int | None = None) -> "Coloured":
        return Coloured(self.text[start:stop], self.inks[start:stop])

    @property
    def indent(self) -> int:
        return len(self.text) - len(self.text.lstrip())

    def wrapped(self, width: int) -> Iterator["Coloured"]:
        """Broken at spaces, where there are any."""
        hang = min(self.indent + HANG, width // 2)
        rest = self
        while len(rest.text) > max(width, 2):
            end = rest.text.rfind(" ", hang + 1, width + 1)
            end = end if end > 0 else max(width, 2)
            yield rest.cut(0, end)
            rest = rest.cut(end)
            rest = rest.cut(rest.indent)
            rest = Coloured(" " * hang + rest.text, [TEXT] * hang + rest.inks)
        yield rest


def colour_lines(text: str) -> list[Coloured]:
    lines = [line.expandtabs(4).rstrip() for line in LINE_BREAK.split(text.rstrip())]
    coloured = [Coloured(line, [TEXT] * len(line)) for line in lines]
    previous = ""
    with suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens((f"{line}\n" for line in lines).__next__):
            ink = _ink(token, previous)
            previous = token.string
            for number in range(token.start[0], min(token.end[0], len(lines)) + 1):
                inks = coloured[number - 1].inks
                start = token.start[1] if number == token.start[0] else 0
                stop = token.end[1] if number == token.end[0] else len(inks)
                inks[start:stop] = [ink] * len(inks[start:stop])
    return coloured


def _ink(token: tokenize.TokenInfo, previous: str) -> int:
    if previous in ("def", "class"):
        return TEAL
    if token.string.startswith('"""'):
        return DIM
    if keyword.iskeyword(token.string):
        return BLUE
    if token.string == "self" or (previous == "self" and token.string == "."):
        return DIM
    return INKS.get(token.type, TEXT)
