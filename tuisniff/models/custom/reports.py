"""Asks a user's class, of any kind, for its `pictures` and its `measures`, and checks them.

Both methods are optional, and return a dictionary: arrays to draw, or numbers to chart. They are called on a
read-only copy. `runner.mistake(cause, *texts)` makes an error at a line that holds one of the texts.
"""

from collections.abc import Callable, Mapping, Sequence
from inspect import signature
from typing import Any

import numpy as np

from tuisniff.core.errors import printable
from tuisniff.models.custom.mistakes import Guard
from tuisniff.models.custom.pictures import Figure
from tuisniff.models.custom.runner import Runner

MAX_ANSWERS = 12  # pictures, or measures
MAX_NAME = 40  # characters
MAX_MAGNITUDE = 1e38  # about the most that float32 holds
RESERVED_COLUMNS = ("step", "steps", "seed", "lab", "run")  # tables of measures have these already

Arguments = Callable[[], Sequence[Any]]  # works out what a method is given, only if the class has it


def offers(runner: Runner, method: str) -> bool:
    """Whether the class has written this optional method."""
    written = getattr(runner.rule_class, method, None)
    return callable(written) and written is not getattr(runner.base, method, None)


def pictures_of(runner: Runner, arguments: Arguments) -> dict[str, Figure]:
    """Return the class's pictures, by name."""
    answer, guard = _ask(runner, "pictures", arguments)
    figures = {}
    for name, value in answer.items():
        if isinstance(value, Figure):
            _require_finite(runner, guard, "pictures", name, value.values)
        else:
            wanted = "a vector, a stack of them or a matrix"
            value = Figure(_numbers(runner, guard, "pictures", name, value, (1, 2, 3), wanted))
        figures[_shown(name)] = value
    return figures


def measures_of(runner: Runner, arguments: Arguments) -> dict[str, float]:
    """Return the class's measures, under names that suit a table."""
    answer, guard = _ask(runner, "measures", arguments)
    return {
        _column_name(_shown(name)): float(
            _numbers(runner, guard, "measures", name, value, (0,), "one number")
        )
        for name, value in answer.items()
    }


def _ask(runner: Runner, method: str, arguments: Arguments) -> tuple[Mapping[Any, Any], Guard]:
    """Call a method, with as many arguments as it takes. Return its dictionary, and the call's guard."""
    if not offers(runner, method):
        return {}, runner.guard()
    bound = getattr(runner.read_only_copy(), method)
    given = arguments()[: _most_arguments(bound)]
    with runner.guard() as guard:
        answer = bound(*given)
    if not isinstance(answer, Mapping) or len(answer) > MAX_ANSWERS:
        cause = f'{method} must return a dictionary of up to {MAX_ANSWERS}, like {{"name": ...}}'
        raise runner.mistake(cause, f"def {method}(")
    return answer, guard


def _most_arguments(method: Callable[..., Any]) -> int:
    """Return how many arguments a method takes. Past the first, those with a default do not count."""
    parameters = list(signature(method).parameters.values())
    return len(parameters[:1]) + sum(parameter.default is parameter.empty for parameter in parameters[1:])


def _numbers(
    runner: Runner, guard: Guard, method: str, name: object, value: Any, ndims: tuple[int, ...], wanted: str
) -> np.ndarray:
    """Return one answer as an array with one of `ndims` axes. `wanted` says that in words."""
    heading = f"def {method}("
    try:
        array = np.array(value, float)
    except (TypeError, ValueError):
        raise runner.mistake(f"{name} must be {wanted}, not a {type(value).__name__}", heading) from None
    if array.ndim not in ndims or not array.size:
        raise runner.mistake(f"{name} must be {wanted}, but has shape {array.shape}", f'"{name}"', heading)
    _require_finite(runner, guard, method, name, array)
    return array


def _require_finite(runner: Runner, guard: Guard, method: str, name: object, array: np.ndarray) -> None:
    if not (np.abs(array) < MAX_MAGNITUDE).all():
        raise runner.mistake(f"{name} is NaN or infinite", f'"{name}"', f"def {method}(", line=guard.nan_line)


def _shown(name: object) -> str:
    return printable(str(name))[:MAX_NAME]


def _column_name(name: str) -> str:
    """Return `name` as one word that no other column of a table has."""
    word = "_".join(name.split()) or "_"
    return f"{word}_" if word in RESERVED_COLUMNS else word
