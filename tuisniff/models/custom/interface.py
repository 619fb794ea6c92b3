"""What a user's file imports."""

import copyreg
from collections.abc import Mapping
from dataclasses import replace
from math import floor, log10
from typing import Any, ClassVar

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
        cls.NAME, cls.PARAMETERS, cls.script = cls.__name__.lower(), tuple(declared.values()), None


# No module holds a class that came from a file's text, so it is pickled as that text.
copyreg.pickle(
    Declaring, lambda kind: (type(kind.script).load, (kind.script,)) if kind.script else kind.__qualname__
)


class Rule(metaclass=Declaring):
    """How the neurons of a bank compete and learn. Its state is its attributes: arrays and numbers only.

    `x` is a flat vector from -1 to 1, and `rng` depends on the seed and the step alone.
    """

    KIND: ClassVar = kinds.BANK
    REQUIRED: ClassVar = ("reset", "shout", "learn")

    expectations: np.ndarray  # (neurons, inputs)
    confidence: np.ndarray | None = None  # for each neuron, from 0 to 1
    columns: int | None = None  # if the neurons lie on a grid, how many to a row

    def reset(self, neurons: int, inputs: int, rng: np.random.Generator) -> None:
        """Make `expectations`, and any other state."""

    def shout(self, x: np.ndarray) -> np.ndarray:
        """A score for each neuron. The loudest wins."""
        raise NotImplementedError

    def learn(self, x: np.ndarray, winner: int, rng: np.random.Generator) -> None: ...


class Model(metaclass=Declaring):
    """Any other learner of patterns. It gets a lab of its own. Its state is as a `Rule`'s."""

    KIND: ClassVar = kinds.MODEL
    REQUIRED: ClassVar = ("reset", "learn", "pictures")

    def reset(self, inputs: int, rng: np.random.Generator) -> None: ...

    def learn(self, x: np.ndarray, rng: np.random.Generator) -> None: ...

    def pictures(self, x: np.ndarray) -> Mapping[str, np.ndarray]:
        """A pane each: an input-sized vector, a stack of them, or any matrix."""
        raise NotImplementedError

    def measures(self, patterns: np.ndarray) -> Mapping[str, float]:
        """A curve each. `patterns` holds those in use, a row each."""
        return {}
