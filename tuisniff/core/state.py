"""State is named arrays and numbers, so one piece of code snapshots, digests and saves every lab.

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

_fingerprints: dict[int, str] = {}


def frozen(array: np.ndarray) -> np.ndarray:
    """`array`, made read-only. The caller keeps no writable view of it."""
    array.flags.writeable = False
    return array


def freeze(state: State, earlier: State) -> State:
    """A copy of `state` that will not change, sharing with `earlier` each array that is still the same."""

    def keep(value: Any, old: Any) -> Any:
        if not isinstance(value, np.ndarray) or not value.flags.writeable:
            return value
        same = isinstance(old, np.ndarray) and old.dtype == value.dtype and np.array_equal(old, value)
        return old if same else frozen(value.copy())

    return {name: keep(value, earlier.get(name)) for name, value in state.items()}


def fingerprint(array: np.ndarray) -> str:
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
    """A short hash that differs when anything in `state` does."""
    parts = {k: fingerprint(v) if isinstance(v, np.ndarray) else v for k, v in sorted(state.items())}
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def shifted(history: np.ndarray, latest: np.ndarray | Sequence[int]) -> np.ndarray:
    """`history` with `latest` at its end and as many of the oldest gone, so that its shape never changes."""
    return np.concatenate([history[len(latest) :], np.asarray(latest[-len(history) :], history.dtype)])


def pack_names(names: Iterable[str]) -> np.ndarray:
    """Names, none of which holds a line break, as one array."""
    return np.frombuffer("\n".join(names).encode(), np.uint8)


def unpack_names(packed: np.ndarray) -> list[str]:
    return packed.tobytes().decode().split("\n")


def nest(prefix: str, state: Mapping[str, Any]) -> State:
    return {f"{prefix}.{name}": value for name, value in state.items()}


def unnest(prefix: str, state: State) -> State:
    start = f"{prefix}."
    return {name.removeprefix(start): value for name, value in state.items() if name.startswith(start)}


def attributes(owner: object, names: tuple[str, ...]) -> State:
    return {name: getattr(owner, name) for name in names}


def restore_attributes(owner: object, names: tuple[str, ...], state: State) -> None:
    """Set attributes from `state`, refusing another shape or type: kernels do not check their bounds."""
    for name in names:
        old = getattr(owner, name)
        new = state[name]
        is_array = isinstance(old, np.ndarray)
        if type(old) is not type(new) or (is_array and (old.shape, old.dtype) != (new.shape, new.dtype)):
            raise UserError(f"the saved {name} does not fit the saved parameters")
        setattr(owner, name, new.copy() if is_array and old.flags.writeable else new)
