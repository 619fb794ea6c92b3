"""Holds one instance of a user's class: its parameters, its random numbers and its state."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from copy import copy
from typing import Any

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Settings
from tuisniff.core.state import State
from tuisniff.models.custom.mistakes import PATIENCE, Guard, Mistake, code_of

STRIDE = 0x9E3779B97F4A7C15F39CC0605CEDC835  # odd, and a golden share of 2**128, so steps land far apart
NUMBERS = (bool, int, float, complex)


class Runner:
    def __init__(self, kind: Any, seed: int) -> None:
        self.kind = kind
        self.seed = seed
        self.step = 0
        self.code = kind.script.code if kind.script else code_of(kind)
        self.is_built_in: bool = bool(kind.script and kind.script.is_built_in)
        base = next(parent for parent in kind.__mro__ if "REQUIRED" in vars(parent))
        for name in base.REQUIRED:
            if getattr(kind, name) is getattr(base, name):
                raise self.mistake(f"{kind.__name__} needs a method called {name}", f"class {kind.__name__}")
        self.settings: Settings = {}
        self.own: Any = None
        self.given: dict[str, Any] = {}  # the attributes that the learner provides, such as its synapses
        self.reserved: tuple[str, ...] = ()  # the names that the learner saves its own state under
        self.read_by_reset: set[str] = set()  # the parameters that the first state was made from
        self._rng = np.random.default_rng([seed, 1])
        self._bits: Any = self._rng.bit_generator.state
        self._first: int = self._bits["state"]["state"]

    def guard(self) -> Guard:
        """A class that a program hands over is that program's to debug, and is never interrupted."""
        return Guard(self.code, PATIENCE if self.kind.script and not self.is_built_in else None)

    def mistake(self, cause: str, *near: str, line: int = 0) -> Mistake:
        return self.code.mistake(line or self.code.line_of(*near), cause)

    def refuse_parameters(self, taken: Iterable[str]) -> None:
        for name in {parameter.name for parameter in self.kind.PARAMETERS} & set(taken):
            raise self.mistake(
                f"the lab has a parameter called {name}; choose another name", f"{name} = param"
            )

    def tune(self, settings: Settings) -> None:
        self.settings = dict(settings)
        if self.own is not None:
            vars(self.own).update(settings)

    def reset(self, *sizes: int, **given: Any) -> None:
        """Make a new instance. What is `given` is its to use, and the learner's to keep."""
        self.given = given
        self.read_by_reset = set()
        self.own = object.__new__(self.kind)
        with self.making_state("reset"):
            vars(self.own).update(self.settings | given)
            self.own.__init__()
            self.own.reset(*sizes, np.random.default_rng([self.seed, 0]))

    @contextmanager
    def making_state(self, method: str) -> Iterator[None]:
        """Guard a call of a method that makes the first state, and note the parameters that it reads."""
        read: set[str] = set()
        with self.guard() as guard:
            self.own.__class__ = _recording_reads(self.kind, read)
            try:
                yield
            finally:
                self.own.__class__ = self.kind
        self.read_by_reset |= read & self.settings.keys()
        self.vet(guard, method)

    def lessons(self, batch: Iterable[Any], guard: Guard) -> Iterator[tuple[Any, np.random.Generator]]:
        """Each input, with its step's random numbers. Moving one generator is far quicker than making one."""
        bits = self._rng.bit_generator
        state = self._bits
        inner = state["state"]
        first = self._first
        for x in batch:
            inner["state"] = (first + self.step * STRIDE) & (2**128 - 1)
            bits.state = state
            guard.beats = self.step = self.step + 1
            yield x, self._rng

    def onlooker(self) -> Any:
        """A twin that cannot change the state, so that looking never changes what is learned."""
        twin = copy(self.own)
        for name, value in vars(self.own).items():
            if isinstance(value, np.ndarray):
                setattr(twin, name, view := value.view())
                view.flags.writeable = False
            elif hasattr(value, "read_only"):
                setattr(twin, name, value.read_only())
        return twin

    def vet(self, guard: Guard, method: str) -> None:
        """Refuse a state that could not be saved, or that holds a NaN."""
        for name, value in vars(self.own).items():
            if cause := self._fault(name, value):
                line = guard.suspect if "NaN" in cause else 0
                raise self.mistake(f"self.{name} {cause}", line=line or self.line_setting(name, method))

    def _fault(self, name: str, value: Any) -> str:
        if name in self.given:
            return "" if value is self.given[name] else "belongs to the lab; change it through its methods"
        if name in self.reserved:
            return "is a name that the lab uses; choose another"
        if name in self.settings:
            kept = value is self.settings[name] or np.array_equal(value, self.settings[name])
            return "" if kept else "is a parameter, which only the user sets; keep a copy"
        if (
            not isinstance(value, (np.ndarray, np.generic, *NUMBERS))
            or np.asarray(value).dtype.kind not in "biufc"
        ):
            what = "too large for 64 bits" if isinstance(value, int) else f"a {type(value).__name__}"
            return f"is {what}, but only arrays and numbers can be saved and rewound"
        return "has become NaN" if np.isnan(value).any() else ""

    def line_setting(self, name: str, method: str) -> int:
        """The line that most likely set an attribute: the first to assign it from where a method begins."""
        start = self.code.line_of(f"def {method}(")
        lines = self.code.text.split("\n")
        setting = [
            n for n, line in enumerate(lines, 1) if "=" in line and f"self.{name}" in line.partition("=")[0]
        ]
        return next((number for number in setting if number >= start), setting[0] if setting else start)

    def state(self) -> State:
        """Numbers go as arrays too, which keep infinities, under names that keep their types."""
        state: State = {"step": self.step}
        for name, value in self.attributes().items():
            state[f"{_form(value)}.{name}"] = np.asarray(value)
        return state

    def restore(self, state: State) -> None:
        self.step = state["step"]
        attributes = {}
        for key, value in state.items():
            form, _, name = key.partition(".")
            if name and value.dtype.kind not in "biufc":
                raise UserError(f"the saved {name} is not numbers")
            if name:
                attributes[name] = (
                    value.copy() if form == "array" else value[()] if form == "scalar" else value.item()
                )
        self.replace_attributes(attributes)

    def attributes(self) -> dict[str, Any]:
        """Those that the rule has made for itself."""
        lent = self.settings.keys() | self.given.keys()
        return {name: value for name, value in vars(self.own).items() if name not in lent}

    def replace_attributes(self, attributes: dict[str, Any]) -> None:
        vars(self.own).clear()
        vars(self.own).update(attributes | self.settings | self.given)

    def check(self) -> None:
        if type(self.step) is not int or self.step < 0:
            raise UserError("the saved count of steps is not one")
        self.vet(self.guard(), "reset")


def _recording_reads(kind: Any, read: set[str]) -> type:
    """A subclass of `kind` that adds to `read` the name of each attribute that is looked up."""

    def look_up(own: object, name: str) -> Any:
        read.add(name)
        return kind.__getattribute__(own, name)

    return type(kind)(kind.__name__, (kind,), {"__getattribute__": look_up})


def _form(value: object) -> str:
    if isinstance(value, np.ndarray):
        return "array"
    return "scalar" if isinstance(value, np.generic) else "number"
