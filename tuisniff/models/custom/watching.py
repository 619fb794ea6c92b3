"""Copies of the arrays and numbers that a running function can see, by the names that it knows them by.

They are taken at each line of a learning rule, so that the user can see what that line changed.
"""

from collections.abc import Iterator, Mapping
from itertools import islice
from numbers import Number
from types import FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from tuisniff.models.custom.containers import is_container

LARGEST = 2**27  # bytes in an array that is copied
MAX_TOTAL_BYTES = 2**29  # bytes in all the copies of one step
MAX_DEPTH = 2  # of attributes, as in `self.synapses.weights`
MAX_NESTING = 3  # of lists and dictionaries, as in `self.layers[0]["weights"]`
LONGEST_LIST = 10_000  # of numbers, which is shown as an array
ITEMS_SHOWN = 8  # of any other list


class TooLarge(NamedTuple):
    """Stands for an array that was not copied."""

    shape: tuple[int, ...]


Seen = np.ndarray | TooLarge  # a number is an array with no axes


class Watcher:
    """Copies variables at each line. An array that has not changed since the last look keeps its copy."""

    def __init__(self) -> None:
        self._copies: dict[int, tuple[np.ndarray, np.ndarray]] = {}  # by id: the original, and its copy
        self._bytes_copied = 0

    def look(self, variables: Mapping[str, Any]) -> dict[str, Seen]:
        """Return a copy of each array and number that is among the variables, or inside one."""
        seen = {}
        for variable, value in variables.items():
            for name, array in _arrays_in(variable, value, MAX_DEPTH):
                seen[name] = self._copy(array)
        return seen

    def _copy(self, array: np.ndarray) -> Seen:
        """Return a copy of `array`, the earlier copy if it has not changed, or `TooLarge` if over a limit."""
        _, copy = self._copies.get(id(array), (None, None))
        if copy is not None and is_same(array, copy):
            return copy
        is_over_budget = array.ndim > 0 and self._bytes_copied + array.nbytes > MAX_TOTAL_BYTES
        if array.nbytes > LARGEST or is_over_budget:
            return TooLarge(array.shape)
        self._bytes_copied += array.nbytes
        copy = array.copy()
        self._copies[id(array)] = (array, copy)
        return copy


def is_same(one: Seen, other: Seen) -> bool:
    """Whether two values are equal, with NaN equal to NaN. Only the shape of one that is too large counts."""
    if isinstance(one, TooLarge) or isinstance(other, TooLarge):
        return one.shape == other.shape
    # The plain comparison comes first because it is far quicker.
    return one is other or np.array_equal(one, other) or np.array_equal(one, other, equal_nan=True)


def _arrays_in(
    name: str, value: Any, depth: int, nesting: int = MAX_NESTING
) -> Iterator[tuple[str, np.ndarray]]:
    """Yield `value` if it is real numbers, or else those up to `depth` levels inside it, with their names."""
    if isinstance(value, np.ndarray | np.generic | Number) or _is_list_of_numbers(value):
        array = np.asarray(value)
        if array.dtype.kind in "biuf":
            yield name, array
    elif is_container(value) and depth and nesting:
        for part, inner in _parts(value).items():
            yield from _arrays_in(name + part, inner, depth, nesting - 1)
    elif depth:
        for part, inner in _parts(value).items():
            yield from _arrays_in(name + part, inner, depth - 1, nesting)


def _is_list_of_numbers(value: Any) -> bool:
    if type(value) not in (list, tuple) or len(value) > LONGEST_LIST:
        return False
    return all(isinstance(item, np.generic | Number) for item in value)


def _parts(value: Any) -> dict[str, Any]:
    """Return a value's public attributes, or a container's first items, by their suffix: `.x` or `[0]`."""
    if isinstance(value, type | ModuleType | FunctionType | MethodType):
        return {}
    if type(value) in (list, tuple):
        return {f"[{index}]": item for index, item in enumerate(value[:ITEMS_SHOWN])}
    if type(value) is dict:
        return {f"[{key!r}]": item for key, item in islice(value.items(), ITEMS_SHOWN)}
    attributes = value._asdict() if hasattr(value, "_asdict") else getattr(value, "__dict__", {})
    return {f".{name}": inner for name, inner in attributes.items() if not name.startswith("_")}
