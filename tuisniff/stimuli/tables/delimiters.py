"""What parts the cells of a table."""

import re
from collections.abc import Sequence
from functools import partial

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.stimuli.tables.kinds import EMPTY, NUMBER, WORD, kind
from tuisniff.stimuli.tables.numbers import undress
from tuisniff.stimuli.tables.rows import COMMENT, QUOTED

SPACES = " "  # stands for any run of spaces and tabs


def find_delimiter(top: Sequence[str]) -> str:
    """The mark that parts the last lines into the most numbers and times."""
    lines = [line.strip() for line in top if not COMMENT.match(line)] or top
    body = [line for line in lines[len(lines) // 2 :] if re.search(r"\d", line)] or lines
    if all(line.count(",") < 3 and undress(line)[0] for line in body):
        return _for_single_numbers(lines)
    bare = [QUOTED.sub("0", line) for line in body[-5:]]
    marks = [mark for mark in "\t;|," if mark in "".join(bare)]
    if not marks:
        spaced = [line for line in body[-5:] if _has_spaced_number(line)]
        return SPACES if 2 * len(spaced) > len(bare) else ","
    mark = max(marks, key=partial(_typed_cells, bare))
    if mark in "\t," and 2 * sum(_is_spaced_despite(mark, line) for line in bare) > len(bare):
        return SPACES
    return mark


def count_cells(line: str, delimiter: str) -> int:
    if '"' in line:
        line = QUOTED.sub("x", line)
    return len(line.split()) if delimiter == SPACES else line.count(delimiter) + 1


def _for_single_numbers(lines: Sequence[str]) -> str:
    """Each line could be one number, such as 21,5. A semicolon, which none of them holds, keeps it whole."""
    numbers = [line for line in lines if undress(line)[0]]
    if numbers and all(re.fullmatch(r"-?\d+( \d{3})+", line) for line in numbers):
        raise UserError(
            f"{numbers[0]!r} may be one number or several; remove the spaces, or put semicolons for them"
        )
    cut = [line for line in numbers if "," in line]
    steps = set(np.diff([int(line.split(",")[0]) for line in cut if re.match(r"\d{1,18},", line)]))
    counts_up = len(steps) == 1 and min(steps) > 0
    uncut = any("," not in line for line in lines) or any(re.search(r",0\d", line) for line in cut)
    return ";" if cut and uncut and not counts_up else ","


def _typed_cells(lines: Sequence[str], mark: str) -> int:
    return sum(kind(cell.strip()) not in (WORD, EMPTY) for cell in mark.join(lines).split(mark))


def _has_spaced_number(line: str) -> bool:
    cells = [cell.strip('"') for cell in line.split()]
    return len(cells) > 1 and not undress(line)[0] and NUMBER in map(kind, cells)


def _is_spaced_despite(mark: str, line: str) -> bool:
    """Whether the mark leaves numbers run together, as a decimal comma or a tab among spaces does."""
    if not all(re.fullmatch(r"-?\d+,\d+", cell) for cell in line.split() if "," in cell):
        return False
    words = [cell.split() for cell in line.split(mark) if kind(cell.strip()) == WORD]
    return any(len(parts) > 1 and set(map(kind, parts)) == {NUMBER} for parts in words)
