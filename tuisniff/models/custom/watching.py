"""Copies of the arrays and numbers that a running function can see, by the names that it knows them by."""

from collections.abc import Iterator, Mapping
from numbers import Number
from types import FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

import numpy as np

LARGEST = 2**27  # bytes in an array that is copied
BUDGET = 2**29  # bytes in all the copies of one step
DEPTH = 2  # of attributes, as in `self.synapses.weights`
LONGEST_LIST = 10_000


class TooLarge(NamedTuple):
    """Stands for an array that was not copied."""

    shape: tuple[int, ...]


Seen = np.ndarray | TooLarge  # a number is an array with no axes


class Watcher:
    """An array that has not changed since the last look has the very same copy."""

    def __init__(self) -> None:
        self._copies: dict[int, tuple[np.ndarray, np.ndarray]] = {}  # by id: the original, and its copy
        self._spent = 0

    def look(self, variables: Mapping[str, Any]) -> dict[str, Seen]:
        return {
            name: self._copy(value)
            for variable, held in variables.items()
            for name, value in _arrays_in(variable, held, DEPTH)
        }

    def _copy(self, array: np.ndarray) -> Seen:
        _, copy = self._copies.get(id(array), (None, None))
        if copy is not None and is_same(array, copy):
            return copy
        if array.nbytes > LARGEST or (self._spent + array.nbytes > BUDGET and array.ndim):
            return TooLarge(array.shape)
        self._spent += array.nbytes
        copy = array.copy()
        self._copies[id(array)] = (array, copy)
        return copy


def is_same(one: Seen, other: Seen) -> bool:
    if isinstance(one, TooLarge) or isinstance(other, TooLarge):
        return one.shape == other.shape
    return one is other or np.array_equal(one, other) or np.array_equal(one, other, equal_nan=True)


def _arrays_in(name: str, value: Any, depth: int) -> Iterator[tuple[str, np.ndarray]]:
    if isinstance(value, np.ndarray | np.generic | Number) or _is_list_of_numbers(value):
        array = np.asarray(value)
        if array.dtype.kind in "biuf":
            yield name, array
    elif depth:
        for part, inner in _parts(value).items():
            yield from _arrays_in(name + part, inner, depth - 1)


def _is_list_of_numbers(value: Any) -> bool:
    if type(value) not in (list, tuple) or len(value) > LONGEST_LIST:
        return False
    return all(isinstance(item, np.generic | Number) for item in value)


def _parts(value: Any) -> dict[str, Any]:
    """Its public attributes, or the items of a short list, by what follows its name."""
    if isinstance(value, type | ModuleType | FunctionType | MethodType):
        return {}
    if type(value) in (list, tuple):
        return {f"[{index}]": item for index, item in enumerate(value[:8])}
    attributes = value._asdict() if hasattr(value, "_asdict") else getattr(value, "__dict__", {})
    return {f".{name}": inner for name, inner in attributes.items() if not name.startswith("_")}
