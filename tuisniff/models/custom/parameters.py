"""How a rule's file declares its parameters: `param`, and the metaclass that gathers them.

A rule is a class that says how a learner learns. In its body, `rate = param(0.1, "How far it moves")`
declares a parameter that the user can tune. A script is the text of such a file, and its `load` returns the
class.
"""

import copyreg
from dataclasses import replace
from math import floor, log10
from typing import Any

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Parameter
from tuisniff.models.custom import kinds

# The labs, which are the experiments that run rules, have parameters with these names.
RESERVED_NAMES = ("noise", "use_first", "width", "height", "neurons", "inputs", "seed", "rule", "model")


def param(default: Any, help: str = "", low: float = 0, high: float | None = None, step: float = 0) -> Any:
    """Declare a number from `low` to `high`, or a switch, that can be tuned, compared and swept.

    A whole number as the default makes it a whole number. `step` is what one key press adds.
    """
    if not isinstance(default, int | float):
        raise UserError(f"a parameter's default is a number, True or False, not {default!r}")
    if not isinstance(help, str):
        raise UserError('its description comes second, as in param(0.1, "How far it moves", 0, 1)')
    if isinstance(default, bool):
        return Parameter("", default, help)  # `RuleMeta` fills in the name
    if high is None:
        high = max(1, 10 * default)
    if not low <= default <= high or low == high:
        raise UserError(f"the default of {default:g} must lie between {low:g} and {high:g}")
    return Parameter("", default, help, low, high, step or _round_step(default, low, high))


def _round_step(default: float, low: float, high: float) -> float:
    """Return a round step that is small beside both the range and the default."""
    largest = (high - low) / 20
    if default:
        largest = min(largest, abs(default) / 2)
    if isinstance(default, int):
        return max(round(largest / 2), 1)
    return 10.0 ** floor(log10(largest))


class RuleMeta(type):
    """The metaclass of rules and models. It moves each `param` to `PARAMETERS`, and leaves its default."""

    KIND: kinds.Kind  # this and the next two are set by each base class
    REQUIRED: tuple[str, ...]  # the methods that a file must define
    TAKE_RNG: tuple[str, ...] = ("learn",)  # those whose last argument is the step's random numbers
    NAME: str
    PARAMETERS: tuple[Parameter, ...] = ()
    script: Any = None  # the `Script` that it came from, if any
    namespace: dict[str, Any]  # and that script's globals

    def __init__(cls, *arguments: Any) -> None:
        super().__init__(*arguments)
        declared = {parameter.name: parameter for parameter in cls.PARAMETERS}
        for name, value in list(vars(cls).items()):
            if isinstance(value, Parameter):
                if name in RESERVED_NAMES:
                    raise UserError(
                        f"a parameter cannot be called {name}, which is the lab's; choose another name"
                    )
                if name != name.lower():
                    raise UserError(f"a parameter cannot be called {name}; write its name in lower case")
                declared[name] = replace(value, name=name)
                setattr(cls, name, value.default)
            elif name in declared:  # a subclass gives another default
                declared[name] = replace(declared[name], default=declared[name].parse(value))
        cls.NAME = cls.__name__.lower()
        cls.PARAMETERS = tuple(declared.values())
        cls.script = None


def _reduce_class(rule: RuleMeta) -> Any:
    """Pickle a class that came from a script as that script, since no module holds it. Others go by name."""
    if rule.script:
        return type(rule.script).load, (rule.script,)
    return rule.__qualname__


copyreg.pickle(RuleMeta, _reduce_class)
