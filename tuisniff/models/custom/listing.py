"""Someone else's code, laid out for reading before it is run, so that none of it can pass for a comment.

A save can hold Python code, and the user is shown it before agreeing to run it. A cell is one character's
width on the terminal.
"""

import re
import tokenize
from contextlib import suppress

from rich.cells import chop_cells

LINE_BREAK = re.compile(r"\r\n|\r|\n")  # Python's own; `str.splitlines` also breaks at form feeds and more
MARGIN = 8  # cells for a line's number and its mark
LEGEND = 'A line marked " begins inside a string, and one marked + goes on from the line above.'


def listing(text: str, width: int) -> list[str]:
    """Return the text as numbered rows of at most `width` cells, with the marks that `LEGEND` explains.

    Long lines are split here. If the terminal wrapped one, its second half could pose as a numbered line.
    """
    lines = LINE_BREAK.split(text.rstrip("\r\n"))
    inside_strings = _lines_inside_strings(lines)
    rows = []
    for number, line in enumerate(lines, 1):
        first, *rest = chop_cells(_escaped(line), max(width - MARGIN, 2)) or [""]
        mark = '"' if number in inside_strings else "|"
        rows.append(f"{number:>5} {mark} {first}")
        rows += [f"{'':>5} + {part}" for part in rest]
    return rows


def _escaped(line: str) -> str:
    """Spell each character that is invisible, or that a terminal would act on, as its escape."""
    return "".join(
        character if character.isprintable() else character.encode("unicode_escape").decode()
        for character in line.expandtabs(4)
    )


def _lines_inside_strings(lines: list[str]) -> set[int]:
    """The numbers of the lines that begin inside a string, where `#` starts no comment."""
    unread = (f"{line}\n" for line in lines)
    numbers: set[int] = set()
    with suppress(tokenize.TokenError, SyntaxError, ValueError):  # such a text cannot be run at all
        for token in tokenize.generate_tokens(lambda: next(unread)):
            first_line, _ = token.start
            last_line, _ = token.end
            numbers.update(range(first_line + 1, last_line + 1))
    return numbers
