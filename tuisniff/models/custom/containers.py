"""Saves and restores the lists, tuples and dictionaries that a user's class keeps, such as its layers.

A state is flat: named arrays and numbers. So each array inside a container gets an entry of its own, such as
`item.layers[0]`, and one more entry, the layout, says in JSON how they and any plain values fit together.
"""

import json
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.state import State

CONTAINERS = (list, tuple, dict)
PLAIN = (bool, int, float, str, type(None))  # what JSON holds exactly
MAX_ITEMS = 100_000  # in one attribute
MAX_DEPTH = 20
LAYOUT = "layout.containers"
ITEM = "item."


def is_container(value: object) -> bool:
    """Whether it is a list, a tuple or a dictionary. A subclass is not, since it could not be made again."""
    return type(value) in CONTAINERS


def contents(name: str, value: Any, depth: int = 0) -> Iterator[tuple[str, Any]]:
    """Yield all that is inside a container, keys too, with its name. One that is too deep is not opened."""
    if not is_container(value) or depth == MAX_DEPTH:
        yield name, value
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from contents(f"{name}'s key", key, depth + 1)
            yield from contents(f"{name}[{key!r}]", item, depth + 1)
    else:
        for index, item in enumerate(value):
            yield from contents(f"{name}[{index}]", item, depth + 1)


def mapped(value: Any, change: Callable[[Any], Any]) -> Any:
    """Return a copy of a container, with `change` applied to all that it holds."""
    if not is_container(value):
        return change(value)
    if isinstance(value, dict):
        return {key: mapped(item, change) for key, item in value.items()}
    return type(value)(mapped(item, change) for item in value)


def flatten(attributes: dict[str, Any]) -> State:
    """Return the entries of a state for those attributes that are containers."""
    state: State = {}
    # An array that is in two places is saved once, so that it is still one array after a rewind.
    known = {id(value): {"attribute": name} for name, value in attributes.items()}

    def describe(name: str, value: Any) -> Any:
        if type(value) in PLAIN:
            return value
        if isinstance(value, dict):
            pairs = [[describe(name, key), describe(f"{name}[{key!r}]", item)] for key, item in value.items()]
            return {"dict": pairs}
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
        return {"scalar": [number.dtype.str, number.tobytes().hex()]}

    layout = {name: describe(name, value) for name, value in attributes.items() if is_container(value)}
    if layout:
        state[LAYOUT] = np.frombuffer(json.dumps(layout).encode(), np.uint8)
    return state


def is_entry(key: str) -> bool:
    """Whether a state's entry is one that `flatten` made."""
    return key == LAYOUT or key.startswith(ITEM)


def rebuild(state: State, others: dict[str, Any]) -> dict[str, Any]:
    """Return the containers that `flatten` saved, by name. `others` are the restored plain attributes."""
    if LAYOUT not in state:
        return {}
    items = {key.removeprefix(ITEM): np.array(value) for key, value in state.items() if key.startswith(ITEM)}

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
            case {"bytes": digits}:
                return bytes.fromhex(digits)
            case {"scalar": [dtype, digits]}:
                return np.frombuffer(bytes.fromhex(digits), dtype)[0]
        return described

    try:
        return {name: build(described) for name, described in json.loads(state[LAYOUT].tobytes()).items()}
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
        raise UserError("the saved lists and dictionaries are damaged") from None
