"""Classifies a cell of a table as a number, a number with a unit, a time, a word or empty."""

import re

from tuisniff.stimuli.tables.numbers import MISSING, digits_and_unit
from tuisniff.stimuli.tables.times import LOOKS_LIKE_TIME

NUMBER = "number"
AMOUNT = "number with a unit"
TIME = "time"
WORD = "word"
EMPTY = "empty"  # or a sign of a missing value, such as NA
_PLAIN_NUMBER = re.compile(r"-?[0-9]+([.,][0-9]+)?")


def kind(cell: str) -> str:
    """Return NUMBER, AMOUNT, TIME, WORD or EMPTY."""
    if _PLAIN_NUMBER.fullmatch(cell):  # the usual case, quickly
        return NUMBER
    digits, unit = digits_and_unit(cell)  # `5 kg` gives `5` and `kg`; both are empty for a non-number
    if digits:
        return AMOUNT if unit else NUMBER
    if MISSING.fullmatch(cell):
        return EMPTY
    return TIME if LOOKS_LIKE_TIME.fullmatch(cell) else WORD


def usual_kind(kinds: list[str]) -> str:
    """Return the commonest kind among a column's cells. It is EMPTY only if they all are."""
    if set(kinds) == {EMPTY}:
        return EMPTY
    return max((NUMBER, TIME, AMOUNT, WORD), key=kinds.count)
