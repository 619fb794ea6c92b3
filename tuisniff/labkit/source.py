"""The half of a lab that decides what is shown."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Parameter, Parameters, Settings, Size
from tuisniff.core.state import Ranges, State

NOISE = Parameter("noise", 0.0, "How much each input is degraded", 0, 100, 5, unit="%")


def square(size: Size | None, noun: str) -> Settings:
    """The setting that `--size` stands for, where the frame has one side."""
    if size and size[0] != size[1]:
        raise UserError(f"the {noun} is square; give one side, such as --size {max(size)}")
    return {"size": size[0]} if size else {}


class Source(ABC):
    """What is shown now, and what comes next. Its random numbers depend on the seed and the step alone.

    `stream`, `linger`, `random` and `show` each move on, and return a batch of inputs, noise and all.
    Its methods that are marked `@verb` are verbs of any lab that has it.
    """

    PARAMETERS: ClassVar[Parameters]  # they include `noise` and `use_first`
    STATE: ClassVar[tuple[str, ...]]
    DISPLAY_STATE: ClassVar[
        tuple[str, ...]
    ] = ()  # attributes only for display and measures, saved as "notes"
    LEARNER_PARAMETERS: ClassVar[tuple[str, ...]] = ()  # the learner's parameters that shape the inputs too

    largest_batch = 4096

    def __init__(self, seed: int, settings: Settings, data: State) -> None:
        """`settings` is the lab's own dictionary, and `data` is what `read` returned."""
        self.seed = seed
        self.settings = settings
        self.data = data

    def prepare(self) -> None:  # noqa: B027
        """The settings have changed."""

    @classmethod
    @abstractmethod
    def read(cls, path: Path | None, size: Size | None) -> tuple[State, Settings]:
        """A user's file, or else the built-in data, as read-only arrays, with the settings that suit it.

        Entries whose names start with `label` are only for display, and do not count in the digest.
        """

    @classmethod
    @abstractmethod
    def count(cls, data: State) -> int:
        """How many patterns, angles or sequences there are: the upper limit of `use_first`."""

    @abstractmethod
    def stream(self, step: int, count: int) -> np.ndarray: ...

    @abstractmethod
    def linger(self, step: int) -> np.ndarray: ...

    def random(self, step: int) -> np.ndarray:
        return self.stream(step, 1)

    @abstractmethod
    def show(self, step: int, picture: np.ndarray) -> np.ndarray:
        """`picture` is a drawing of `pad`'s shape, from -1 (blank) to 1 (full ink)."""

    @abstractmethod
    def pick(self, by: int = 0, number: int | None = None) -> str:
        """The verb that chooses what to linger on: the stimulus of that `number`, from 1, or `by` on."""

    @property
    @abstractmethod
    def pad(self) -> np.ndarray:
        """The present stimulus as a drawing."""

    @property
    def pad_shape(self) -> tuple[int, ...]:
        return self.pad.shape

    @property
    def stimulus_count(self) -> int:
        return self.count(self.data)

    @property
    def chosen_part(self) -> str:
        """Which part of a file it shows, where there was a choice: results must say so."""
        return ""

    @property
    def steps_left(self) -> float:
        """The steps until it ends and starts over. The screen pauses there."""
        return np.inf

    @classmethod
    def parameters_for(cls, data: State) -> Parameters:
        first = cls.PARAMETERS["use_first"]
        count = cls.count(data)
        return Parameters(*cls.PARAMETERS, replace(first, high=count, default=min(first.default, count)))

    def checked(self, picture: np.ndarray) -> np.ndarray:
        if picture.shape != self.pad_shape or not (np.abs(picture) <= 1).all():
            raise UserError(f"a drawing must have shape {self.pad_shape} and values from -1 to 1")
        return np.array(picture, np.float32)

    def ranges(self) -> Ranges:
        """The ranges that an opened save must keep to, by the names in a lab's state."""
        return {}

    @classmethod
    def library(cls) -> list[Path]:
        """The files to offer first when the user picks data."""
        return []

    def writers(self) -> dict[str, Callable[[Path], None]]:
        """Ways to export the data, by the ending of the file's name."""
        return {}

    def save_drawing(self, picture: np.ndarray, name: str) -> Path | None:
        """Add a kept drawing to a file of the user's own, if there is one for such, and return that."""
        return None
