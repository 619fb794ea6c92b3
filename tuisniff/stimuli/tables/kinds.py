"""What a cell holds."""

import re

from tuisniff.stimuli.tables.numbers import MISSING, undress
from tuisniff.stimuli.tables.times import LOOKS_LIKE_TIME

NUMBER = "number"
AMOUNT = "number with a unit"
TIME = "time"
WORD = "word"
EMPTY = "empty"
_PLAIN_NUMBER = re.compile(r"-?[0-9]+([.,][0-9]+)?")


def kind(cell: str) -> str:
    if _PLAIN_NUMBER.fullmatch(cell):  # the usual case, quickly
        return NUMBER
    digits, unit = undress(cell)
    if digits:
        return AMOUNT if unit else NUMBER
    if MISSING.fullmatch(cell):
        return EMPTY
    return TIME if LOOKS_LIKE_TIME.fullmatch(cell) else WORD


def usual_kind(kinds: list[str]) -> str:
    return EMPTY if set(kinds) == {EMPTY} else max((NUMBER, TIME, AMOUNT, WORD), key=kinds.count)
