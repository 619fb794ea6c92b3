"""What every learner has in common."""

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
kernels = cache(lambda name: import_module(f"tuisniff.models.{name}"))  # a module that imports numba


def _locked(method: Callable[..., Any]) -> Any:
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
        for name, member in vars(cls).items():
            if isfunction(member) and not name.startswith("_"):
                setattr(cls, name, _locked(member))
            elif isinstance(member, property) and member.fget and not name.startswith("_"):
                setattr(cls, name, member.getter(_locked(member.fget)))

    def __init__(self, seed: int, **settings: Any) -> None:
        self.seed = as_seed(seed)
        self._lock = RLock()
        self.settings = self.PARAMETERS.settle(settings)
        self._prepare()

    def __repr__(self) -> str:
        """The call that makes a naive twin: its named arguments, and each setting that is not the default."""
        known = vars(self) | self.settings
        arguments = [a for a in signature(type(self)).parameters.values() if a.name in known]
        usual = [a.name for a in arguments if a.kind == a.KEYWORD_ONLY and known[a.name] == a.default]
        names = [a.name for a in arguments if a.name not in ("settings", *usual)]
        names += [p.name for p in self.PARAMETERS if known[p.name] != p.default and p.name not in names]
        return f"{type(self).__name__}({', '.join(f'{name}={known[name]!r}' for name in names)})"

    @_locked
    def _repr_png_(self) -> bytes | None:
        """A notebook shows this."""
        from tuisniff.models.portrait import png

        return None if (tiles := self._portrait()) is None else png(tiles)

    def _portrait(self) -> np.ndarray | None:
        """What it has learned, as (tiles, height, width)."""
        return None

    def __reduce__(self) -> tuple[Any, ...]:
        return _blank, (type(self), _release()), self.__getstate__()

    @_locked
    def __getstate__(self) -> dict[str, Any]:
        """Copied under the lock, or another thread could take a step halfway through the pickling."""
        return deepcopy(vars(self) | {"_lock": None})

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "_lock" not in vars(self):  # `_blank` did not make it, so the pickle names no release
            raise _from_another_release("0.3.0 or earlier")
        vars(self).update(state, _lock=self._lock)

    def __copy__(self) -> Self:
        """A shallow copy shares the arrays, and so the lock."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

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
        """The live arrays and numbers, not copies of them."""
        return attributes(self, self.STATE)

    @_locked
    def restore(self, state: State) -> None:
        restore_attributes(self, self.STATE, state)

    @_locked
    def check(self) -> None:
        """Refuse a state that no learning leads to. Call it after restoring one that came from a file."""
        for name, value in self._checked_state().items():
            usual = (0, 2**62) if isinstance(value, int) else (-np.inf, np.inf)  # a whole number is a count
            low, high = self._ranges().get(name.rpartition(".")[2], usual)
            if not (np.all((low <= value) & (value <= high)) and np.isfinite(value).all()):
                raise UserError(f"the saved {name} has a value that is out of range")

    def _checked_state(self) -> State:
        """The part of the state that `check` looks at."""
        return self.state()

    def _ranges(self) -> Ranges:
        """By the last part of a name in the state."""
        return {}

    def _require(self, size: float, cure: str) -> None:
        """Refuse to go on unless `size` bytes, the most that building takes at one time, can be had."""
        memory.require(size, repr(self), cure)

    def _constants(self) -> np.ndarray:
        return as_record(self.settings)


def _blank(kind: type[Learner], release: str) -> Learner:
    """The start of unpickling, which comes before anything inside the learner is looked for.

    Pickles name this function, so it keeps its name and its arguments.
    """
    if release != _release():
        raise _from_another_release(release)
    learner = object.__new__(kind)
    learner._lock = RLock()
    return learner


@cache
def _release() -> str:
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
    if not isinstance(seed, int | np.integer) or not 0 <= seed < 2**63:
        raise UserError(f"the seed must be a whole number from 0 to 2**63 - 1, not {seed!r}")
    return int(seed)


def as_record(settings: Settings) -> np.ndarray:
    """The numeric settings as an array of one float32 record, which a kernel reads by name."""
    numbers = {name: value for name, value in settings.items() if not isinstance(value, str)}
    return np.array([tuple(numbers.values())], [(name, np.float32) for name in numbers])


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
    if array.shape == (0,):
        return array.reshape(0, *shape), False
    raise UserError(f"the input must have shape {shape}, or be a batch of such; it has shape {array.shape}")
