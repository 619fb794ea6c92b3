"""The model lab's patterns: their labels, and which of them are held out, to be tested on and never taught.

Patterns that share a name are one class. `data` is the dictionary of arrays that is saved with the lab. If
the patterns have labels, its entry `HELD_OUT` has a switch for each. That is saved, rather than worked out
again, so that adding a pattern never turns one that was taught into a test.
"""

import re
from collections import Counter
from hashlib import blake2b
from pathlib import Path
from typing import Any

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Settings
from tuisniff.core.state import State, frozen
from tuisniff.labkit.sources.cloud import PatternsOrPoints
from tuisniff.labkit.sources.pattern_set import PatternSet
from tuisniff.stimuli.patterns import Patterns

HELD_OUT = "label_held_out"
NO_LABEL = -1
EVERY = 5  # one in so many of a class is held out
SMALLEST_TESTED_CLASS = 3  # different patterns
LEAST_SHARED = 0.8  # of the named patterns; with fewer sharing a name, the names are not classes
FEW_CLASSES = 20  # more numbers than this, each too rare to be tested, are not classes
NUMBER = re.compile(r"-?\d+(\.\d+)?")
NUMBERED = re.compile(r"pattern \d+")  # the name of a pattern that was given none


class ModelSource(PatternsOrPoints):
    """The same source as the bank's, but its data says which patterns are held out."""

    def __new__(cls, seed: int, settings: Settings, data: State) -> Any:
        return PatternsOrPoints(seed, settings, data)

    @classmethod
    def packed(cls, patterns: Patterns, path: Path) -> tuple[State, Settings]:
        data, settings = super().packed(patterns, path)
        return with_held_out(data), settings


def with_held_out(data: State) -> State:
    """Return the data with its `HELD_OUT` entry, if it has labels and lacks that."""
    if HELD_OUT in data or "photograph" in data:
        return data
    patterns = PatternSet(data)
    if why_unlabelled(patterns):
        return data
    return data | {HELD_OUT: frozen(_choose_held_out(patterns.values, patterns.names, {}))}


def why_unlabelled(patterns: PatternSet) -> str:
    """Say why a set's names are not labels, or return "" if they are. Some patterns may have no name."""
    sizes = [size for name, size in Counter(patterns.names).items() if not NUMBERED.fullmatch(name)]
    shared = [size for size in sizes if size > 1]
    if not sizes or patterns.are_patches:
        return "has no labels"
    if len(sizes) == 1:
        return "has only one class"
    if len(shared) < 2 or sum(shared) <= LEAST_SHARED * sum(sizes):
        single = len(sizes) - len(shared)
        return f"has no labels: {single:,} of its {sum(sizes):,} names or values occur only once"
    are_numbers = all(NUMBER.fullmatch(name) or NUMBERED.fullmatch(name) for name in set(patterns.names))
    if are_numbers and len(sizes) > max(FEW_CLASSES, sum(sizes) / EVERY):
        return f"has no labels: its {len(sizes):,} values in {sum(sizes):,} rows are a quantity"
    return ""


def after_insertion(before: np.ndarray, patterns: PatternSet, first: int) -> np.ndarray:
    """Return which patterns are held out, now that some have been put in at the index `first`."""
    new = slice(first, first + len(patterns) - len(before))
    older = np.delete(patterns.values, new, axis=0)
    known = dict(zip(map(_identity, older), before.tolist(), strict=True))
    return frozen(
        np.insert(before, first, _choose_held_out(patterns.values[new], patterns.names[new], known))
    )


def _choose_held_out(values: np.ndarray, names: list[str], known: dict[bytes, bool]) -> np.ndarray:
    """Hold out every fifth pattern of each class, or the last of three or four.

    Copies of a pattern count once, and share its fate, or it would be taught under another number. `known`
    has the fate of those that are in the set already.
    """
    identities = [_identity(pattern) for pattern in values]
    class_of: dict[bytes, str] = {}
    for identity, name in zip(identities, names, strict=True):
        if identity not in known:
            class_of.setdefault(identity, name)
    sizes = Counter(class_of.values())
    counts: Counter[str] = Counter()
    is_held_out = dict(known)
    for identity, name in class_of.items():
        counts[name] += 1
        is_last_of_few = SMALLEST_TESTED_CLASS <= counts[name] == sizes[name] < EVERY
        is_held_out[identity] = is_last_of_few or counts[name] % EVERY == 0
    return np.array([is_held_out[identity] for identity in identities], bool)


def count_different(values: np.ndarray) -> int:
    return len(set(map(_identity, values)))


def _identity(pattern: np.ndarray) -> bytes:
    return blake2b(pattern.tobytes(), digest_size=12).digest()


class Labels:
    """The classes of a labelled set, in the order of their names, and the part that each pattern plays."""

    def __init__(self, patterns: PatternSet, held_out: np.ndarray) -> None:
        if np.shape(held_out) != (len(patterns),) or held_out.dtype != bool:
            raise UserError("the patterns and their tests do not fit together")
        self.names = sorted(
            {name for name in set(patterns.names) if not NUMBERED.fullmatch(name)}, key=_order
        )
        label_of = {name: label for label, name in enumerate(self.names)}
        self.of_pattern = np.array([label_of.get(name, NO_LABEL) for name in patterns.names])
        self.is_held_out = held_out & (self.of_pattern != NO_LABEL)
        self.is_teachable = ~held_out & (self.of_pattern != NO_LABEL)
        if len(self.names) < 2 or not self.is_teachable.any():
            raise UserError("the patterns have too few classes to teach")


def _order(name: str) -> tuple[bool, float, str, str]:
    """Sort numbers by value and before words, so that a digit's label is that digit."""
    is_number = bool(NUMBER.fullmatch(name))
    return not is_number, float(name) if is_number else 0, name.casefold(), name
