"""The base class of every learner, and the checks and conversions of their inputs.

A kernel is an inner loop that numba compiles. A learner is naive while it has learned nothing. Its settings
are the values of its `PARAMETERS`, and its state is a dictionary of the arrays and numbers that it has
learned. A `UserError` has a message that is meant for the user.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from copy import deepcopy
from functools import cache, wraps
from importlib import import_module
from inspect import isfunction, signature
from threading import RLock
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from tuisniff.core import memory
from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Parameters, Settings
from tuisniff.core.state import Ranges, State, attributes, restore_attributes

VAST = 1e9  # beyond anything that is learned, and far from overflowing
MAX_COUNT = 2**62


@cache
def kernels(name: str) -> Any:
    """Return a module of kernels by its name within `models`. The first call imports it, and so numba."""
    return import_module(f"tuisniff.models.{name}")


def _locked(method: Callable[..., Any]) -> Any:
    """Wrap a method so that it holds its learner's lock."""

    @wraps(method)
    def call(*arguments: Any, **named: Any) -> Any:  # naming `self` would cost a new tuple for each call
        with arguments[0]._lock:
            return method(*arguments, **named)

    return call


class Learner(ABC):
    """A model that learns from each input as it answers it.

    Building one never imports numba: a learner reaches for its kernels when it first needs them.
    Kernels release the GIL, so every public method and property, a subclass's too, holds the learner's lock.
    """

    PARAMETERS: Parameters
    STATE: ClassVar[tuple[str, ...]]  # the attributes that, with the seed and settings, are the whole learner

    def __init_subclass__(cls) -> None:
        """Make each public method and property of the subclass hold the lock."""
        for name, member in vars(cls).items():
            if name.startswith("_"):
                continue
            if isfunction(member):
                setattr(cls, name, _locked(member))
            elif isinstance(member, property) and member.fget:
                setattr(cls, name, member.getter(_locked(member.fget)))

    def __init__(self, seed: int, **settings: Any) -> None:
        self.seed = as_seed(seed)
        self._lock = RLock()
        self.settings = self.PARAMETERS.settle(settings)  # checks them, and fills in the defaults
        self._prepare()

    def __repr__(self) -> str:
        """The call that makes a naive copy: its named arguments, and each setting that is not the default."""
        values = vars(self) | self.settings
        names = []
        for name, argument in signature(type(self)).parameters.items():
            if name == "settings" or name not in values:
                continue
            if argument.kind != argument.KEYWORD_ONLY or values[name] != argument.default:
                names.append(name)
        for parameter in self.PARAMETERS:
            if values[parameter.name] != parameter.default and parameter.name not in names:
                names.append(parameter.name)
        arguments = ", ".join(f"{name}={values[name]!r}" for name in names)
        return f"{type(self).__name__}({arguments})"

    @_locked
    def _repr_png_(self) -> bytes | None:
        """Return the picture that a notebook shows, if the learner has one."""
        from tuisniff.models.portrait import png

        tiles = self._portrait()
        return None if tiles is None else png(tiles)

    def _portrait(self) -> np.ndarray | None:
        """Return what it has learned as (tiles, height, width), or None if it has no picture."""
        return None

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the learner with tuisniff's version, which `_blank` checks when it is loaded."""
        return _blank, (type(self), _release()), self.__getstate__()

    @_locked
    def __getstate__(self) -> dict[str, Any]:
        """Copy the attributes under the lock, or another thread could step halfway through the pickling."""
        return deepcopy(vars(self) | {"_lock": None})

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "_lock" not in vars(self):  # `_blank` did not make it, so the pickle names no release
            raise _from_another_release("0.3.0 or earlier")
        vars(self).update(state, _lock=self._lock)

    def __copy__(self) -> Self:
        """A shallow copy shares the arrays, and so the lock."""
        duplicate = object.__new__(type(self))
        vars(duplicate).update(vars(self))
        return duplicate

    @abstractmethod
    def ponder(self, x: ArrayLike) -> Any:
        """Respond to one input, or to each of a batch in turn, and learn from it."""

    @abstractmethod
    def respond(self, x: ArrayLike) -> Any:
        """Respond to one input or a batch without learning."""

    @abstractmethod
    def brainwash(self) -> None:
        """Forget everything that was learned."""

    def _prepare(self) -> None:  # noqa: B027
        """Check that the settings agree, and derive from them whatever the kernels need."""

    @_locked
    def tune(self, **changes: Any) -> None:
        """Change parameters and keep what was learned. If one is refused, nothing changes."""
        before = self.settings
        changes = self.PARAMETERS.parse(changes)
        for name, value in changes.items():
            # A parameter that `rebuilds` changes the shape or the meaning of the state.
            if self.PARAMETERS[name].rebuilds and value != before[name]:
                raise UserError(f"{name} cannot change in a living learner; make a new one")
        self.settings = before | changes
        try:
            self._prepare()
        except UserError:
            self.settings = before
            raise

    @_locked
    def state(self) -> State:
        """Return the attributes that `STATE` names. They are the live arrays and numbers, not copies."""
        return attributes(self, self.STATE)

    @_locked
    def restore(self, state: State) -> None:
        """Take on a state that `state` gave."""
        restore_attributes(self, self.STATE, state)

    @_locked
    def check(self) -> None:
        """Refuse a state that no learning leads to. Call it after restoring one that came from a file."""
        for name, value in self._checked_state().items():
            is_count = isinstance(value, int)
            default_range = (0, MAX_COUNT) if is_count else (-np.inf, np.inf)
            low, high = self._ranges().get(name.split(".")[-1], default_range)
            if not (np.all((low <= value) & (value <= high)) and np.isfinite(value).all()):
                raise UserError(f"the saved {name} has a value that is out of range")

    def _checked_state(self) -> State:
        """The part of the state that `check` looks at."""
        return self.state()

    def _ranges(self) -> Ranges:
        """Return the range that `check` allows, by the last part of a name in the state."""
        return {}

    def _require_memory(self, size: float, cure: str) -> None:
        """Refuse to go on unless `size` bytes, the most that building takes at one time, can be had."""
        memory.require(size, repr(self), cure)

    def _constants(self) -> np.ndarray:
        """Return the numeric settings in the form that kernels read."""
        return as_record(self.settings)


def _blank(kind: type[Learner], release: str) -> Learner:
    """Make an empty learner to unpickle into, or refuse another release's before its contents are read.

    Pickles name this function, so it keeps its name and its arguments.
    """
    if release != _release():
        raise _from_another_release(release)
    learner = object.__new__(kind)
    learner._lock = RLock()
    return learner


@cache
def _release() -> str:
    """Return the installed version of tuisniff."""
    from importlib.metadata import PackageNotFoundError, version  # slow to import

    try:
        return version("tuisniff")
    except PackageNotFoundError:
        return "unknown"


def _from_another_release(release: str) -> UserError:
    return UserError(
        f"this learner was pickled by tuisniff {release}, and a pickle is for one release. Load it there, "
        "keep its repr and its state(), and restore that state into a new learner here"
    )


def as_seed(seed: object) -> int:
    """Return `seed` as an int, or refuse it if it cannot be one."""
    if not isinstance(seed, int | np.integer) or not 0 <= seed < 2**63:
        raise UserError(f"the seed must be a whole number from 0 to 2**63 - 1, not {seed!r}")
    return int(seed)


def as_input_shape(inputs: object) -> tuple[int, int]:
    """Return the (height, width) of a flat input. A bare count of numbers is one row."""
    sides = inputs if isinstance(inputs, tuple) else (1, inputs)
    if len(sides) != 2 or not all(isinstance(side, int | np.integer) and side >= 1 for side in sides):
        raise UserError(f"inputs must be a whole number of at least 1, or (height, width), not {inputs!r}")
    height, width = sides
    return int(height), int(width)


def as_record(settings: Settings) -> np.ndarray:
    """The numeric settings as an array of one float32 record, which a kernel reads by name."""
    numbers = {name: value for name, value in settings.items() if not isinstance(value, str)}
    fields = [(name, np.float32) for name in numbers]
    return np.array([tuple(numbers.values())], fields)


def as_batch(x: ArrayLike, shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> tuple[np.ndarray, bool]:
    """`x` as a contiguous batch of inputs of `shape`, and whether it was a single input."""
    if isinstance(x, np.ndarray) and x.dtype.kind == "c":
        raise UserError("the input must be real numbers")
    try:
        array = np.ascontiguousarray(x, dtype)
    except (TypeError, ValueError) as error:
        raise UserError(f"the input must be an array of numbers: {error}") from None
    if array.shape == shape:
        return array[None], True
    if array.shape[1:] == shape:
        return array, False
    if array.shape == (0,):  # an empty list
        return array.reshape(0, *shape), False
    raise UserError(f"the input must have shape {shape}, or be a batch of such; it has shape {array.shape}")
