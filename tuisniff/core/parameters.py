"""Declares the settings that a user can change, with their defaults and allowed values.

A parameter is declared once: validation, `--set`, the docs and the tuning pane (where settings are changed
with keys) all read the declaration. Parameters belong to a learner, which is a network, or to a lab, which is
an experiment that shows inputs to a learner. A rule is one of a learner's learning algorithms.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from tuisniff.core.errors import UserError

Settings = dict[str, Any]
Size = tuple[int, int]  # width and height, as users write them
MAX_STEPS = 10**15
_SWITCH = {"on": True, "true": True, "yes": True, "1": True}
_SWITCH |= {"off": False, "false": False, "no": False, "0": False}


@dataclass(frozen=True)
class Parameter:
    """A switch, a whole number, a real number or one of `choices`, by the type of its default."""

    name: str
    default: Any
    help: str
    low: float = 0
    high: float = 1
    step: float = 1  # what one key press adds in the tuning pane
    choices: tuple[str, ...] = ()
    unit: str = ""
    rebuilds: bool = False  # it changes the shape or meaning of the state, so learning starts afresh
    initial: bool = False  # an untrained learner is made from it, so a change restarts the lab
    rules: tuple[str, ...] = ()  # the rules that read it, if it belongs to rules; `of_rules` sets it
    formerly: Any = None  # if it was added after a release: the value that behaves as that release did

    @property
    def allowed(self) -> str:
        """The values that it may take, in words."""
        if isinstance(self.default, bool):
            return "on or off"
        if self.choices:
            return " or ".join(self.choices)
        kind = "a whole number" if isinstance(self.default, int) else "a number"
        return f"{kind} from {self.low:g} to {self.high:g}"

    def parse(self, value: object) -> Any:
        """Convert `value`, which may be text that a user typed, to this parameter's type, or refuse it."""
        text = str(value).strip().lower()
        if isinstance(self.default, bool):
            if text in _SWITCH:
                return _SWITCH[text]
        elif self.choices:
            if text in self.choices:
                return text
        else:
            number = _number(text.removesuffix(self.unit))
            fits_type = isinstance(self.default, float) or number.is_integer()
            if fits_type and self.low <= number <= self.high:
                return type(self.default)(number)
        raise UserError(f"{self.name} must be {self.allowed}, not {str(value)!r}")

    def nudge(self, value: Any, by: int) -> Any:
        """Return the value `by` key presses away from `value`."""
        if isinstance(self.default, bool):
            return not value
        if self.choices:
            return self.choices[(self.choices.index(value) + by) % len(self.choices)]
        moved = round(value + by * self.step, 10)  # or 0.1 + 0.2 would be 0.30000000000000004
        return self.parse(min(max(moved, self.low), self.high))

    def show(self, value: Any) -> str:
        """Format a value with its unit, in a form that `parse` reads back."""
        if isinstance(value, bool):
            return "on" if value else "off"
        return f"{value:g}{self.unit}" if isinstance(value, float) else f"{value}{self.unit}"


class Parameters:
    """The parameters of one learner or lab, in the order that users see them."""

    def __init__(self, *parameters: Parameter) -> None:
        self._named = {parameter.name: parameter for parameter in parameters}

    def __iter__(self) -> Iterator[Parameter]:
        return iter(self._named.values())

    def __contains__(self, name: str) -> bool:
        return name in self._named

    def __getitem__(self, name: str) -> Parameter:
        """Look a parameter up, in any case and with hyphens or spaces for its underscores."""
        try:
            return self._named[name.strip().lower().replace("-", "_").replace(" ", "_")]
        except KeyError:
            raise UserError(f"there is no parameter {name!r}; choose from {', '.join(self._named)}") from None

    def parse(self, given: Mapping[str, object]) -> Settings:
        """Check and convert the given values, and return them under their parameters' own names."""
        return {self[name].name: self[name].parse(value) for name, value in given.items()}

    def settle(self, given: Mapping[str, object]) -> Settings:
        """Return a value for every parameter: the given one, or else its default."""
        return {parameter.name: parameter.default for parameter in self} | self.parse(given)

    def former(self, saved: Mapping[str, object]) -> Settings:
        """Return the values that make the newer parameters behave as they did when `saved` was written.

        That is the `formerly` value of each newer parameter that `saved` lacks or has at that value. Settings
        that lack an original parameter too are incomplete, and say nothing about the newer ones.
        """
        original = [parameter for parameter in self if parameter.formerly is None]
        newer = [parameter for parameter in self if parameter.formerly is not None]
        if any(parameter.name not in saved for parameter in original):
            return {}
        if "rule" in self and "rule" in saved and saved["rule"] not in self["rule"].choices:
            newer = [parameter for parameter in newer if not parameter.rules]  # it is a user's rule
        return {
            parameter.name: parameter.formerly
            for parameter in newer
            if parameter.name not in saved or saved[parameter.name] == parameter.formerly
        }

    def completed(self, saved: Mapping[str, object]) -> Settings:
        """Return `saved`, with the former value of each newer parameter whose default would not do."""
        former = self.former(saved)
        return {name: value for name, value in former.items() if value != self[name].default} | dict(saved)


def of_rules(declared: Mapping[str, Iterable[Parameter]]) -> list[Parameter]:
    """Merge the parameters that each rule declares, and mark each with its rules. Shared ones come last.

    `declared` gives the parameters by the name of the rule.
    """
    readers: dict[Parameter, list[str]] = {}
    for rule, parameters in declared.items():
        for parameter in parameters:
            readers.setdefault(parameter, []).append(rule)
    names = [parameter.name for parameter in readers]
    if clashes := sorted({name for name in names if names.count(name) > 1}):
        raise UserError(f"two rules give different meanings to {', '.join(clashes)}")
    marked = [replace(parameter, rules=tuple(rules)) for parameter, rules in readers.items()]
    return sorted(marked, key=lambda parameter: len(parameter.rules))


def parse_size(text: str) -> Size:
    """Read a width and a height from `8x6`, or from `8` for a square."""
    match = re.fullmatch(r"\s*(\d{1,9})\s*(?:[x×*,]\s*(\d{1,9})\s*)?", text, re.IGNORECASE)
    if not match:
        raise UserError(f"a size is a width and a height, such as 8x8, not {text!r}")
    width, height = match.groups()
    return int(width), int(height or width)


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return float("nan")  # outside every range
