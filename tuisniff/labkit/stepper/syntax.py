"""Colours the lines of a Python file by their syntax, and wraps them, for the listing of a learning rule.

An ink is a text colour, as 0xRRGGBB, and a span is a tuple of some text and its ink.
"""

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
    """A line of text, with an ink for each character."""

    text: str
    inks: list[int]

    def spans(self) -> list[Span]:
        """Return a span for each run of characters that share an ink."""
        spans: list[Span] = []
        start = 0
        for ink, run in groupby(self.inks):
            stop = start + len(list(run))
            spans.append((self.text[start:stop], ink))
            start = stop
        return spans

    def cut(self, start: int, stop: int | None = None) -> "Coloured":
        """Return the characters from `start` to `stop`, with their inks."""
        return Coloured(self.text[start:stop], self.inks[start:stop])

    @property
    def indent(self) -> int:
        return len(self.text) - len(self.text.lstrip())

    def wrapped(self, width: int) -> Iterator["Coloured"]:
        """Yield rows of at most `width` characters, broken at spaces where there are any."""
        hang = min(self.indent + HANG, width // 2)
        longest = max(width, 2)
        rest = self
        while len(rest.text) > longest:
            last_space = rest.text.rfind(" ", hang + 1, width + 1)
            end = last_space if last_space > 0 else longest
            yield rest.cut(0, end)
            rest = rest.cut(end)
            rest = rest.cut(rest.indent)
            rest = Coloured(" " * hang + rest.text, [TEXT] * hang + rest.inks)
        yield rest


def colour_lines(text: str) -> list[Coloured]:
    """Return each line of some Python, coloured as far as it can be tokenised."""
    lines = [line.expandtabs(4).rstrip() for line in LINE_BREAK.split(text.rstrip())]
    coloured = [Coloured(line, [TEXT] * len(line)) for line in lines]
    read_line = (f"{line}\n" for line in lines).__next__
    previous = ""
    with suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(read_line):
            _colour_token(coloured, token, _ink(token, previous))
            previous = token.string
    return coloured


def _colour_token(lines: list[Coloured], token: tokenize.TokenInfo, ink: int) -> None:
    """Set the ink of a token's characters, which may run over several lines."""
    first_line, first_column = token.start
    last_line, end_column = token.end
    for number in range(first_line, min(last_line, len(lines)) + 1):
        inks = lines[number - 1].inks
        start = first_column if number == first_line else 0
        stop = end_column if number == last_line else len(inks)
        inks[start:stop] = [ink] * len(inks[start:stop])


def _ink(token: tokenize.TokenInfo, previous: str) -> int:
    """Return a token's colour, given the text of the token before it."""
    if previous in ("def", "class"):
        return TEAL
    if token.string.startswith('"""'):
        return DIM
    if keyword.iskeyword(token.string):
        return BLUE
    if token.string == "self" or (previous == "self" and token.string == "."):
        return DIM
    return INKS.get(token.type, TEXT)
