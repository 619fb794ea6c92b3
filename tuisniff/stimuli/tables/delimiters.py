"""Finds the character that separates the cells of a table.

A cell's `kind` is a number, a number with a unit, a time, a word or empty. `is_number` accepts any usual way
to write one number, such as `21,5`, `1,234.5` or `5 kg`. `QUOTED` matches a whole cell in quotes.
"""

import re
from collections.abc import Sequence
from functools import partial

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.stimuli.tables.kinds import EMPTY, NUMBER, WORD, kind
from tuisniff.stimuli.tables.numbers import is_number
from tuisniff.stimuli.tables.rows import COMMENT, QUOTED

SPACES = " "  # as a delimiter, it stands for any run of spaces and tabs
_DELIMITERS = "\t;|,"  # of two that fit equally well, the earlier is chosen
_LINES_TRIED = 5
_MAX_COMMAS_IN_NUMBER = 2  # as in 1,234,567
_SPACED_THOUSANDS = re.compile(r"-?\d+( \d{3})+")  # 1 234 567
_DECIMAL_COMMA = re.compile(r"-?\d+,\d+")  # 21,5
_INTEGER_BEFORE_COMMA = re.compile(r"\d{1,18},")
_ZERO_AFTER_COMMA = re.compile(r",0\d")  # 21,05: a cell of its own would not be written 05


def find_delimiter(top: Sequence[str]) -> str:
    """Return the delimiter that splits the last of these lines into the most numbers and times.

    `top` is the first lines of the table.
    """
    lines = [line.strip() for line in top if not COMMENT.match(line)] or top
    lower_half = lines[len(lines) // 2 :]  # below any titles
    body = [line for line in lower_half if re.search(r"\d", line)] or lines
    if all(line.count(",") <= _MAX_COMMAS_IN_NUMBER and is_number(line) for line in body):
        return _delimiter_for_single_numbers(lines)

    sample = body[-_LINES_TRIED:]
    unquoted = [QUOTED.sub("0", line) for line in sample]
    present = [delimiter for delimiter in _DELIMITERS if delimiter in "".join(unquoted)]
    if not present:
        spaced_lines = sum(map(_has_number_between_spaces, sample))
        return SPACES if spaced_lines > len(sample) / 2 else ","

    best = max(present, key=partial(_count_numbers_and_times, unquoted))
    if best in "\t,":
        spaced_lines = sum(_leaves_numbers_together(best, line) for line in unquoted)
        if spaced_lines > len(sample) / 2:
            return SPACES
    return best


def count_cells(line: str, delimiter: str) -> int:
    """Count the cells of a line. A delimiter inside quotes separates nothing."""
    if '"' in line:
        line = QUOTED.sub("x", line)
    return len(line.split()) if delimiter == SPACES else line.count(delimiter) + 1


def _delimiter_for_single_numbers(lines: Sequence[str]) -> str:
    """Decide whether lines such as 21,5 are one number or two cells.

    For one number it returns a semicolon, which no line holds, so that each line stays whole.
    """
    numbers = [line for line in lines if is_number(line)]
    if numbers and all(map(_SPACED_THOUSANDS.fullmatch, numbers)):
        raise UserError(
            f"{numbers[0]!r} may be one number or several; remove the spaces, or put semicolons for them"
        )
    with_comma = [line for line in numbers if "," in line]
    if not with_comma or _start_with_a_counter(with_comma):
        return ","
    some_lack_comma = any("," not in line for line in lines)
    if some_lack_comma or any(map(_ZERO_AFTER_COMMA.search, with_comma)):
        return ";"
    return ","


def _start_with_a_counter(lines: Sequence[str]) -> bool:
    """Whether the integers before the first comma rise in equal steps, as in 1,7 2,4 3,9."""
    integers = [int(line.split(",")[0]) for line in lines if _INTEGER_BEFORE_COMMA.match(line)]
    steps = set(np.diff(integers).tolist())
    return len(steps) == 1 and min(steps) > 0


def _count_numbers_and_times(lines: Sequence[str], delimiter: str) -> int:
    """Count the cells that are numbers or times when the lines are split at this delimiter."""
    cells = delimiter.join(lines).split(delimiter)
    return sum(kind(cell.strip()) not in (WORD, EMPTY) for cell in cells)


def _has_number_between_spaces(line: str) -> bool:
    """Whether spaces split the line into several cells, one of them a number. `5 kg` is one cell."""
    cells = [cell.strip('"') for cell in line.split()]
    return len(cells) > 1 and not is_number(line) and NUMBER in map(kind, cells)


def _leaves_numbers_together(delimiter: str, line: str) -> bool:
    """Whether the delimiter leaves several numbers in one cell, which shows that spaces are the real one.

    So it is with the decimal commas of `1,5 2,5`, and with a tab among spaces.
    """
    if not all(_DECIMAL_COMMA.fullmatch(cell) for cell in line.split() if "," in cell):
        return False
    unread_cells = [cell for cell in line.split(delimiter) if kind(cell.strip()) == WORD]
    return any(map(_is_several_numbers, unread_cells))


def _is_several_numbers(cell: str) -> bool:
    parts = cell.split()
    return len(parts) > 1 and all(kind(part) == NUMBER for part in parts)
