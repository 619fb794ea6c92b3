"""Holds one instance of a user's class: its parameters, its random numbers and its state.

The class is a rule, which says how one of tuisniff's learners learns, or a model, which is a whole learner.
Its `script` is the file that it was loaded from, or None if a program defined it. A `Mistake` is an error
that names a line of its code, and a `Guard` is a context that turns any error into one.
"""

import dis
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from copy import copy
from inspect import signature
from typing import Any

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Settings
from tuisniff.core.state import State
from tuisniff.models.custom import containers
from tuisniff.models.custom.mistakes import PATIENCE, Guard, Mistake, code_of

STRIDE = 0x9E3779B97F4A7C15F39CC0605CEDC835  # odd, and a golden share of 2**128, so steps land far apart
LOW_128_BITS = 2**128 - 1
SAVABLE_TYPES = (np.ndarray, np.generic, bool, int, float, complex)
LABEL_NAMES = {"label", "y", "target"}
NUMERIC_KINDS = "biufc"  # of a dtype


class Runner:
    """Makes the instance of a rule's or a model's class, and saves, restores and checks its attributes."""

    def __init__(self, rule_class: Any, seed: int) -> None:
        self.rule_class = rule_class
        self.seed = seed
        self.step = 0
        self.code = rule_class.script.code if rule_class.script else code_of(rule_class)
        self.is_built_in: bool = bool(rule_class.script and rule_class.script.is_built_in)
        # The base class, such as `Rule`, lists in `REQUIRED` the methods that a subclass must define.
        self.base = next(parent for parent in rule_class.__mro__ if "REQUIRED" in vars(parent))
        for name in self.base.REQUIRED:
            if getattr(rule_class, name) is getattr(self.base, name):
                raise self.mistake(
                    f"{rule_class.__name__} needs a method called {name}", f"class {rule_class.__name__}"
                )
        self._refuse_labels()
        # Whether the rule may draw random numbers. `TAKE_RNG` names the methods that are given `rng`.
        self.draws = any(_uses_last_argument(getattr(rule_class, name)) for name in rule_class.TAKE_RNG)
        self.input_shape: tuple[int, ...] | None = None  # for the instance to read, if its inputs are flat
        self.settings: Settings = {}
        self.instance: Any = None  # the instance, once `reset` has made it
        self.given: dict[str, Any] = {}  # the attributes that the learner provides, such as its synapses
        self.reserved: tuple[str, ...] = ()  # the names that the learner saves its own state under
        self.read_by_reset: set[str] = set()  # the parameters that the first state was made from
        self._checked_lengths: dict[str, int] = {}  # of its long lists and dictionaries, by name
        self._rng = np.random.default_rng([seed, 1])
        self._rng_state: Any = self._rng.bit_generator.state
        self._rng_origin: int = self._rng_state["state"]["state"]  # its 128 bits at step 0

    def _refuse_labels(self) -> None:
        """Explain a `learn` that waits for a label which its base class is never given."""
        if not hasattr(self.base, "learn"):
            return
        own = signature(self.rule_class.learn).parameters.values()
        needed = [parameter.name for parameter in own if parameter.default is parameter.empty]
        given = signature(self.base.learn).parameters
        if len(needed) > len(given) and "label" not in given and LABEL_NAMES.intersection(needed):
            raise self.mistake("only a Classifier is shown labels; extend that instead", "def learn(")

    def guard(self) -> Guard:
        """Return a context for calls of the rule. Only a user's file is interrupted if it takes too long.

        A class that a program hands over is that program's to debug.
        """
        is_users_file = self.rule_class.script and not self.is_built_in
        return Guard(self.code, PATIENCE if is_users_file else None)

    def mistake(self, cause: str, *near: str, line: int = 0) -> Mistake:
        """Return a mistake at `line` or, if that is 0, at a line that holds one of the texts `near`."""
        return self.code.mistake(line or self.code.line_of(*near), cause)

    def refuse_parameters(self, taken: Iterable[str]) -> None:
        """Raise a mistake if the rule declares a parameter with one of the `taken` names."""
        clashes = {parameter.name for parameter in self.rule_class.PARAMETERS} & set(taken)
        if clashes:
            name = min(clashes)
            cause = f"the lab has a parameter called {name}; choose another name"
            raise self.mistake(cause, f"{name} = param")

    def tune(self, settings: Settings) -> None:
        """Set the parameters, which the instance reads as its attributes."""
        self.settings = dict(settings)
        if self.instance is not None:
            vars(self.instance).update(settings)

    def reset(self, *sizes: int, **given: Any) -> None:
        """Make a new instance, and call its `reset` with `sizes` and a random generator.

        Each of `given` becomes an attribute that the instance may use, but that the learner owns and saves.
        """
        self.given = given
        self.read_by_reset = set()
        self.instance = object.__new__(self.rule_class)
        with self.making_state("reset"):
            self.replace_attributes({})
            self.instance.__init__()
            self.instance.reset(*sizes, np.random.default_rng([self.seed, 0]))

    @contextmanager
    def making_state(self, method: str) -> Iterator[None]:
        """Guard a call of a method that makes the first state, and note the parameters that it reads."""
        read: set[str] = set()
        with self.guard() as guard:
            self.instance.__class__ = _recording_reads(self.rule_class, read)
            try:
                yield
            finally:
                self.instance.__class__ = self.rule_class
        self.read_by_reset |= read & self.settings.keys()
        self.check_state(guard, method)

    def with_generators(
        self, batch: Iterable[Any], guard: Guard
    ) -> Iterator[tuple[Any, np.random.Generator]]:
        """Yield each input with the generator of its step's random numbers, and count the steps.

        Moving one generator is far quicker than making one for each step.
        """
        bit_generator = self._rng.bit_generator
        rng_state = self._rng_state
        position = rng_state["state"]
        draws = self.draws
        for x in batch:
            if draws:
                position["state"] = (self._rng_origin + self.step * STRIDE) & LOW_128_BITS
                bit_generator.state = rng_state
            self.step += 1
            guard.progress = self.step  # shows the guard that the rule is not stuck in a loop
            yield x, self._rng

    def read_only_copy(self) -> Any:
        """Return a shallow copy of the instance that cannot change the state, for looking at it."""
        duplicate = copy(self.instance)
        for name, value in vars(self.instance).items():
            vars(duplicate)[name] = containers.mapped(value, _read_only)
        return duplicate

    def check_state(self, guard: Guard, method: str) -> None:
        """Refuse a state that could not be saved, or that holds a NaN. `method` has just run."""
        for name, value in vars(self.instance).items():
            if cause := self._fault_of(name, value):
                line = guard.nan_line if "NaN" in cause else 0  # the line at which numpy first met a NaN
                raise self.mistake(cause, line=line or self.line_setting(name, method))

    def _fault_of(self, name: str, value: Any) -> str | None:
        """Return what is wrong with one attribute, or None if nothing is."""
        if name in self.given:
            is_kept = value is self.given[name]
            return None if is_kept else f"self.{name} belongs to the lab; change it through its methods"
        if name in self.reserved:
            return f"self.{name} is a name that the lab uses; choose another"
        if name in self.settings:
            is_kept = value is self.settings[name] or np.array_equal(value, self.settings[name])
            return None if is_kept else f"self.{name} is a parameter, which only the user sets; keep a copy"
        if containers.is_container(value):
            return _fault_inside(name, value, self._checked_lengths)
        cause = _fault_of_value(value)
        return f"self.{name} {cause}" if cause else None

    def line_setting(self, name: str, method: str) -> int:
        """Return the line that most likely set an attribute: the first to assign it from `method` on."""
        start = self.code.line_of(f"def {method}(")
        assignments = []
        for number, line in enumerate(self.code.text.split("\n"), 1):
            target, equals, _ = line.partition("=")
            if equals and f"self.{name}" in target:
                assignments.append(number)
        for number in assignments:
            if number >= start:
                return number
        return assignments[0] if assignments else start

    def state(self) -> State:
        """Return the step and the attributes, for saving.

        Each attribute is named `form.name`, with the form that `form_of` gives. It is saved as an array,
        which keeps infinities.
        """
        state: State = {"step": self.step}
        attributes = self.attributes()
        for name, value in attributes.items():
            if not containers.is_container(value):
                state[f"{form_of(value)}.{name}"] = np.asarray(value)
        return state | containers.flatten(attributes)

    def restore(self, state: State) -> None:
        """Take on the step and the attributes of a state that `state` gave."""
        self.step = state["step"]
        attributes = {}
        for key, value in state.items():
            form, _, name = key.partition(".")
            if not name or containers.is_entry(key):  # the step and other counts have no form
                continue
            if value.dtype.kind not in NUMERIC_KINDS:
                raise UserError(f"the saved {name} is not numbers")
            attributes[name] = in_form(form, value)
        self.replace_attributes(attributes | containers.rebuild(state, attributes))

    def attributes(self) -> dict[str, Any]:
        """Return the attributes that the rule has made for itself."""
        provided = self.settings.keys() | self.given.keys()
        attributes = {name: value for name, value in vars(self.instance).items() if name not in provided}
        if self.input_shape and attributes.get("input_shape") is self.input_shape:
            del attributes["input_shape"]
        return attributes

    def replace_attributes(self, attributes: dict[str, Any]) -> None:
        """Give the instance these in place of those that it has made for itself."""
        self._checked_lengths = {}
        vars(self.instance).clear()
        if self.input_shape and not hasattr(self.rule_class, "input_shape"):
            self.instance.input_shape = self.input_shape
        vars(self.instance).update(attributes | self.settings | self.given)

    def check(self) -> None:
        """Refuse a restored state that no rule could have left."""
        if type(self.step) is not int or self.step < 0:
            raise UserError("the saved count of steps is not one")
        self.check_state(self.guard(), "reset")


def _uses_last_argument(method: Any) -> bool:
    """Whether a method may read its last argument, which is `rng`. When in doubt, it may.

    Moving the generator takes as long as a line of numpy, so a rule that never draws is spared it.
    """
    code = getattr(method, "__code__", None)
    if code is None or code.co_argcount < 2 or hasattr(method, "__wrapped__"):
        return True
    last = code.co_varnames[code.co_argcount - 1]
    for instruction in dis.get_instructions(code):
        names = instruction.argval if isinstance(instruction.argval, tuple) else [instruction.argval]
        if last in names:
            return True
    return False


def _fault_of_value(value: Any) -> str | None:
    """Return why a value is no array or number that can be saved, as the rest of a sentence, or None."""
    if not isinstance(value, SAVABLE_TYPES) or np.asarray(value).dtype.kind not in NUMERIC_KINDS:
        what = "too large for 64 bits" if isinstance(value, int) else f"a {type(value).__name__}"
        return f"is {what}, but only arrays, numbers, and lists and dicts of them can be saved and rewound"
    if np.isnan(value).any():
        return "has become NaN"
    return None


def _fault_inside(name: str, container: Any, lengths: dict[str, int]) -> str | None:
    """Return what is wrong inside a list, a tuple or a dictionary, as a sentence, or None if nothing is."""
    for part, value in containers.newest_contents(name, container, lengths):
        if containers.is_container(value) and len(value) > containers.MAX_ITEMS:
            return f"self.{part[:60]} holds over {containers.MAX_ITEMS:,} things; keep only the latest"
        if containers.is_container(value):
            return f"self.{name} holds itself, or is nested too deeply"
        if type(value) not in (str, bytes, type(None)) and (cause := _fault_of_value(value)):
            return f"self.{part[:60]} {cause}"
    return None


def _read_only(value: Any) -> Any:
    """Return a view through which an array, or one of the learner's synapses, cannot be changed."""
    if isinstance(value, np.ndarray):
        view = value.view()
        view.flags.writeable = False
        return view
    return value.read_only() if hasattr(value, "read_only") else value


def _recording_reads(rule_class: Any, read: set[str]) -> type:
    """A subclass of `rule_class` that adds to `read` the name of each attribute that is looked up."""

    def look_up(instance: object, name: str) -> Any:
        read.add(name)
        return rule_class.__getattribute__(instance, name)

    return type(rule_class)(rule_class.__name__, (rule_class,), {"__getattribute__": look_up})


def form_of(value: object) -> str:
    """Return "array", "scalar" for one of numpy's numbers, or "number" for one of Python's."""
    if isinstance(value, np.ndarray):
        return "array"
    if isinstance(value, np.generic):
        return "scalar"
    return "number"


def in_form(form: str, saved: np.ndarray) -> Any:
    """Turn a saved array back into a value of the form that `form_of` gave."""
    if form == "array":
        return saved.copy()
    if form == "scalar":
        return saved[()]
    return saved.item()
