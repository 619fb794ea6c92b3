"""Copies, hashes and restores a state, which is a dictionary of named arrays and numbers.

Every learner and lab (an experiment that shows inputs to a learner) gives its state in this form, so the same
code takes snapshots of them all, compares them and saves them.

A read-only array never changes. It is shared instead of copied, and is hashed only once.
"""

import hashlib
import weakref
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from tuisniff.core.errors import UserError

State = dict[str, Any]  # each value is an array, a number, a switch or text
Ranges = dict[str, tuple[Any, Any]]  # the least and the most that each named value may hold

_fingerprints: dict[int, str] = {}  # of the read-only arrays that still exist, by their `id`


def frozen(array: np.ndarray) -> np.ndarray:
    """Make `array` read-only, and return it. The caller must keep no writable view of it."""
    array.flags.writeable = False
    return array


def freeze(state: State, earlier: State) -> State:
    """Return a copy of `state` that will not change. It shares each unchanged array with `earlier`."""

    def keep(value: Any, old: Any) -> Any:
        if not isinstance(value, np.ndarray) or not value.flags.writeable:
            return value
        same = isinstance(old, np.ndarray) and old.dtype == value.dtype and np.array_equal(old, value)
        return old if same else frozen(value.copy())

    return {name: keep(value, earlier.get(name)) for name, value in state.items()}


def fingerprint(array: np.ndarray) -> str:
    """Return a hash of an array's type, shape and contents."""
    if id(array) in _fingerprints:
        return _fingerprints[id(array)]
    hashed = hashlib.sha256(f"{array.dtype.str}{array.shape}".encode())
    hashed.update(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
    result = hashed.hexdigest()[:32]
    if not array.flags.writeable:
        _fingerprints[id(array)] = result
        weakref.finalize(array, _fingerprints.pop, id(array))
    return result


def digest(state: State) -> str:
    """Return a short hash that differs when anything in `state` does."""
    parts = {}
    for name, value in sorted(state.items()):
        parts[name] = fingerprint(value) if isinstance(value, np.ndarray) else value
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def shifted(history: np.ndarray, latest: np.ndarray | Sequence[int]) -> np.ndarray:
    """Return `history` with `latest` added and as many of the oldest dropped, so that it keeps its shape."""
    kept = history[len(latest) :]
    added = np.asarray(latest[-len(history) :], history.dtype)
    return np.concatenate([kept, added])


def pack_names(names: Iterable[str]) -> np.ndarray:
    """Join names, none of which holds a line break, into one array of bytes that can be part of a state."""
    return np.frombuffer("\n".join(names).encode(), np.uint8)


def unpack_names(packed: np.ndarray) -> list[str]:
    """Return the names that `pack_names` joined."""
    return packed.tobytes().decode().split("\n")


def nest(prefix: str, state: Mapping[str, Any]) -> State:
    """Rename each value to `prefix.name`, so that several states can be merged into one."""
    return {f"{prefix}.{name}": value for name, value in state.items()}


def unnest(prefix: str, state: State) -> State:
    """Return the values that `nest` put under `prefix`, with their own names again."""
    start = f"{prefix}."
    return {name.removeprefix(start): value for name, value in state.items() if name.startswith(start)}


def attributes(owner: object, names: tuple[str, ...]) -> State:
    """Return the named attributes as a state, without copying them."""
    return {name: getattr(owner, name) for name in names}


def restore_attributes(owner: object, names: tuple[str, ...], state: State) -> None:
    """Set the named attributes of `owner` from `state`, and refuse a value of another shape or type.

    The check matters because the learners' compiled loops do not check the bounds of arrays.
    """
    for name in names:
        old = getattr(owner, name)
        new = state[name]
        if not _has_same_form(old, new):
            raise UserError(f"the saved {name} does not fit the saved parameters")
        if isinstance(old, np.ndarray) and old.flags.writeable:
            new = new.copy()  # its owner will change it, and the state must stay as it is
        setattr(owner, name, new)


def _has_same_form(old: Any, new: Any) -> bool:
    """Whether two values have the same type and, if they are arrays, the same shape and dtype."""
    if type(old) is not type(new):
        return False
    return not isinstance(old, np.ndarray) or (old.shape == new.shape and old.dtype == new.dtype)
