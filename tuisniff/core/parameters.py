"""A parameter is declared once: validation, `--set`, the tuning pane and the docs all read this."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from tuisniff.core.errors import UserError

Settings = dict[str, Any]
Size = tuple[int, int]  # width and height, as users write them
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
    initial: bool = False  # a naive learner is made from it, so a lab starts afresh when it changes
    rules: tuple[str, ...] = ()  # the rules that read it, if it belongs to rules; `of_rules` sets it
    formerly: Any = None  # if it came after a release: the value that does what that release did

    @property
    def allowed(self) -> str:
        if isinstance(self.default, bool):
            return "on or off"
        if self.choices:
            return " or ".join(self.choices)
        kind = "a whole number" if isinstance(self.default, int) else "a number"
        return f"{kind} from {self.low:g} to {self.high:g}"

    def parse(self, value: object) -> Any:
        """`value`, which may be text that a user typed, as this parameter's type."""
        text = str(value).strip().lower()
        if isinstance(self.default, bool):
            if text in _SWITCH:
                return _SWITCH[text]
        elif self.choices:
            if text in self.choices:
                return text
        else:
            number = _number(text.removesuffix(self.unit))
            if self.low <= number <= self.high and (isinstance(self.default, float) or number % 1 == 0):
                return type(self.default)(number)
        raise UserError(f"{self.name} must be {self.allowed}, not {str(value)!r}")

    def nudge(self, value: Any, by: int) -> Any:
        """The value `by` key presses away from `value`."""
        if isinstance(self.default, bool):
            return not value
        if self.choices:
            return self.choices[(self.choices.index(value) + by) % len(self.choices)]
        return self.parse(min(max(round(value + by * self.step, 10), self.low), self.high))

    def show(self, value: Any) -> str:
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
        try:
            return self._named[name.strip().lower().replace("-", "_").replace(" ", "_")]
        except KeyError:
            raise UserError(f"there is no parameter {name!r}; choose from {', '.join(self._named)}") from None

    def parse(self, given: Mapping[str, object]) -> Settings:
        return {self[name].name: self[name].parse(value) for name, value in given.items()}

    def settle(self, given: Mapping[str, object]) -> Settings:
        """A value for every parameter: the given one, or else its default."""
        return {parameter.name: parameter.default for parameter in self} | self.parse(given)

    def former(self, saved: Mapping[str, object]) -> Settings:
        """The later parameters that saved settings lack, or have as they formerly were, with that value.

        Settings that lack any other parameter are no record of these, and get none.
        """
        if any(p.formerly is None and p.name not in saved for p in self):
            return {}
        later = (parameter for parameter in self if parameter.formerly is not None)
        return {p.name: p.formerly for p in later if saved.get(p.name, p.formerly) == p.formerly}


def of_rules(declared: Mapping[str, Iterable[Parameter]]) -> list[Parameter]:
    """The parameters that each rule declares, marked with their rules. Those that rules share come last."""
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
    """A width and a height, from `8x6`, or from `8` for a square."""
    match = re.fullmatch(r"\s*(\d{1,9})\s*(?:[x×*,]\s*(\d{1,9})\s*)?", text, re.IGNORECASE)
    if not match:
        raise UserError(f"a size is a width and a height, such as 8x8, not {text!r}")
    return int(match[1]), int(match[2] or match[1])


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return float("nan")  # outside every range
