"""Saves and restores the lists, tuples and dictionaries that a user's class keeps, such as its layers.

A state is flat: named arrays and numbers. So each array inside a container gets an entry of its own, such as
`item.layers[0]`, and one more entry, the layout, says in JSON how they and any plain values fit together.
"""

import json
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.state import State

CONTAINERS = (list, tuple, dict)
PLAIN = (bool, int, float, str, type(None))  # what JSON holds exactly
NUMBERS = (int, float, np.number, np.bool_)
MAX_ITEMS = 1_000_000  # in one container
LONG = 64  # items, beyond which a container is taken for a growing record, such as of losses
MAX_DEPTH = 20
LAYOUT = "layout.containers"
ITEM = "item."


def is_container(value: object) -> bool:
    """Whether it is a list, a tuple or a dictionary. A subclass is not, since it could not be made again."""
    return type(value) in CONTAINERS


def is_record_of_numbers(value: Any) -> bool:
    """Whether it is a long list whose first and last items are numbers."""
    return (
        type(value) is list and len(value) > LONG and all(isinstance(value[end], NUMBERS) for end in (0, -1))
    )


def newest_contents(
    name: str, value: Any, lengths: dict[str, int], depth: int = 0
) -> Iterator[tuple[str, Any]]:
    """Yield what is inside a container, keys too, with its name. One too deep or too long is not opened.

    Of a long one, only the last items are given, and all that are new since the call that left `lengths`.
    Going through all of a growing record after each batch would take ever longer.
    """
    if not is_container(value) or depth == MAX_DEPTH or len(value) > MAX_ITEMS:
        yield name, value
        return
    count = len(value)
    if count > LONG:
        count = max(count - lengths.get(name, 0), LONG)
        lengths[name] = len(value)
    if isinstance(value, dict):
        for key, item in islice(reversed(value.items()), count):
            yield from newest_contents(f"{name}'s key", key, lengths, depth + 1)
            yield from newest_contents(f"{name}[{key!r}]", item, lengths, depth + 1)
        return
    for index in range(len(value) - count, len(value)):
        item = value[index]
        if not (type(item) in (float, np.float64) and item == item):  # the usual item is quickly passed
            yield from newest_contents(f"{name}[{index}]", item, lengths, depth + 1)


def mapped(value: Any, change: Callable[[Any], Any]) -> Any:
    """Return a copy of a container, with `change` applied to the arrays and objects that it holds."""
    if not is_container(value):
        return change(value)
    if is_record_of_numbers(value):
        return value.copy()
    if isinstance(value, dict):
        return {key: mapped(item, change) for key, item in value.items()}
    return type(value)(mapped(item, change) for item in value)


def flatten(attributes: dict[str, Any]) -> State:
    """Return the entries of a state for those attributes that are containers."""
    state: State = {}
    # An array that is in two places is saved once, so that it is still one array after a rewind.
    known: dict[int, Any] = {id(value): {"attribute": name} for name, value in attributes.items()}

    def describe(name: str, value: Any) -> Any:
        if type(value) in PLAIN:
            return value
        if isinstance(value, dict):
            pairs = [[describe(name, key), describe(f"{name}[{key!r}]", item)] for key, item in value.items()]
            return {"dict": pairs}
        if (joined := _joined(value, known)) is not None:
            state[ITEM + name] = joined
            if joined.ndim > 1:
                known.update({id(row): {"row": [name, index]} for index, row in enumerate(value)})
            return {"numbers" if type(value[0]) in PLAIN else "rows": name}
        if is_container(value):
            items = [describe(f"{name}[{index}]", item) for index, item in enumerate(value)]
            return {type(value).__name__: items}
        if isinstance(value, np.ndarray):
            if id(value) not in known:
                state[ITEM + name] = value
                known[id(value)] = {"item": name}
            return known[id(value)]
        if isinstance(value, bytes):
            return {"bytes": value.hex()}
        number = np.asarray(value)
        if number.dtype.kind not in "biufc" or number.ndim:
            raise UserError(f"self.{name[:60]} is a {type(value).__name__}, which cannot be saved")
        return {"scalar": [number.dtype.str, number.tobytes().hex()]}

    layout = {name: describe(name, value) for name, value in attributes.items() if is_container(value)}
    if layout:
        state[LAYOUT] = np.frombuffer(json.dumps(layout).encode(), np.uint8)
    return state


def _joined(value: Any, known: dict[int, Any]) -> np.ndarray | None:
    """Return a long list of like numbers or like arrays as one array, which is far quicker to save."""
    if type(value) is not list or len(value) <= LONG or len(set(map(type, value))) > 1:
        return None
    if type(value[0]) is np.ndarray:
        ids = set(map(id, value))
        are_alike = len({(array.shape, array.dtype) for array in value}) == 1 and value[0].ndim > 0
        if not are_alike or len(ids) < len(value) or not ids.isdisjoint(known):
            return None
        return np.array(value)
    if not isinstance(value[0], NUMBERS):
        return None
    joined = np.array(value)
    return joined if joined.dtype == np.asarray(value[0]).dtype != object else None


def is_entry(key: str) -> bool:
    """Whether a state's entry is one that `flatten` made."""
    return key == LAYOUT or key.startswith(ITEM)


def rebuild(state: State, others: dict[str, Any]) -> dict[str, Any]:
    """Return the containers that `flatten` saved, by name. `others` are the restored plain attributes."""
    if LAYOUT not in state:
        return {}
    items = {key.removeprefix(ITEM): np.array(value) for key, value in state.items() if key.startswith(ITEM)}
    rows: dict[str, list[Any]] = {}  # of each long list that was saved as one array

    def build(described: Any) -> Any:
        match described:
            case {"list": parts}:
                return [build(part) for part in parts]
            case {"tuple": parts}:
                return tuple(build(part) for part in parts)
            case {"dict": pairs}:
                return {build(key): build(item) for key, item in pairs}
            case {"attribute": name}:
                return others[name]
            case {"item": name}:
                return items[name]
            case {"numbers": name}:
                return items[name].tolist()
            case {"rows": name}:
                rows[name] = list(items[name])
                return rows[name].copy()
            case {"row": [name, index]}:
                return rows[name][index]
            case {"bytes": digits}:
                return bytes.fromhex(digits)
            case {"scalar": [dtype, digits]}:
                return np.frombuffer(bytes.fromhex(digits), dtype)[0]
        return described

    try:
        return {name: build(described) for name, described in json.loads(state[LAYOUT].tobytes()).items()}
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
        raise UserError("the saved lists and dictionaries are damaged") from None
