"""How a user's file declares its parameters."""

import copyreg
from dataclasses import replace
from math import floor, log10
from typing import Any

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Parameter
from tuisniff.models.custom import kinds

TAKEN = ("noise", "use_first", "width", "height", "neurons", "inputs", "seed", "rule", "model")


def param(default: Any, help: str = "", low: float = 0, high: float | None = None, step: float = 0) -> Any:
    """Declare a number from `low` to `high`, or a switch, that can be tuned, compared and swept.

    A whole number as the default makes it a whole number. `step` is what one key press adds.
    """
    if not isinstance(default, int | float):
        raise UserError(f"a parameter's default is a number, True or False, not {default!r}")
    if not isinstance(help, str):
        raise UserError('its description comes second, as in param(0.1, "How far it moves", 0, 1)')
    if isinstance(default, bool):
        return Parameter("", default, help)
    high = max(1, 10 * default) if high is None else high
    if not low <= default <= high or low == high:
        raise UserError(f"the default of {default:g} must lie between {low:g} and {high:g}")
    if not step:
        scale = min((high - low) / 20, abs(default) / 2 or np.inf)
        step = max(round(scale / 2), 1) if isinstance(default, int) else 10.0 ** floor(log10(scale))
    return Parameter("", default, help, low, high, step)


class Declaring(type):
    """Gathers a class's parameters, and leaves their defaults in their place."""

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
                if name in TAKEN or name != name.lower():
                    raise UserError(
                        f"a parameter cannot be called {name}; choose another name, in lower case"
                    )
                declared[name] = replace(value, name=name)
                setattr(cls, name, value.default)
            elif name in declared:  # a subclass gives another default
                declared[name] = replace(declared[name], default=declared[name].parse(value))
        cls.NAME = cls.__name__.lower()
        cls.PARAMETERS = tuple(declared.values())
        cls.script = None


# No module holds a class that came from a file's text, so it is pickled as that text.
copyreg.pickle(
    Declaring, lambda kind: (type(kind.script).load, (kind.script,)) if kind.script else kind.__qualname__
)
