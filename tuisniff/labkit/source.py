"""The base class of sources. A source chooses the inputs that the learner of a lab (an experiment) is shown.

A stimulus is one thing that can be shown, such as a pattern, and an input is a stimulus with its noise. The
setting `use_first` is how many stimuli are in use, counted from the first. To linger is to show the present
one again. The pad is the grid that the user draws on. A verb is a method that a user's command may call.
"""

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
    """Return the `size` setting for the option `--size`, if it was given, where the frame must be square.

    `noun` is what the error calls the frame.
    """
    if not size:
        return {}
    width, height = size
    if width != height:
        raise UserError(f"the {noun} is square; give one side, such as --size {max(size)}")
    return {"size": width}


class Source(ABC):
    """Decides what is shown now, and what comes next. Its random numbers depend only on seed and step.

    `stream`, `linger`, `random` and `show` each move on, and return a batch of inputs, noise and all.
    Its methods that are marked `@verb` are verbs of any lab that has it.
    """

    PARAMETERS: ClassVar[Parameters]  # they include `noise` and `use_first`
    STATE: ClassVar[tuple[str, ...]]  # the attributes that are saved
    DISPLAY_STATE: ClassVar[tuple[str, ...]] = ()  # attributes for display and measures, saved as "notes"
    LEARNER_PARAMETERS: ClassVar[tuple[str, ...]] = ()  # the learner's parameters that shape the inputs too

    largest_batch = 4096  # the most steps that `stream` is asked for at once
    only: np.ndarray | None = None  # the indices of the stimuli to stream, if the lab holds the others out

    def __init__(self, seed: int, settings: Settings, data: State) -> None:
        """`settings` is the lab's own dictionary, and `data` is what `read` returned."""
        self.seed = seed
        self.settings = settings
        self.data = data

    def prepare(self) -> None:  # noqa: B027
        """Derive again whatever follows from the settings, which have changed."""

    @classmethod
    @abstractmethod
    def read(cls, path: Path | None, size: Size | None) -> tuple[State, Settings]:
        """Return a user's file, or else the built-in data, as read-only arrays, with settings that suit it.

        Entries whose names start with `label` are only for display, and do not count in a run's hash.
        """

    @classmethod
    @abstractmethod
    def count(cls, data: State) -> int:
        """Return how many patterns, angles or sequences there are: the upper limit of `use_first`."""

    @abstractmethod
    def stream(self, step: int, count: int) -> np.ndarray:
        """Return the next `count` inputs, from `step` on."""

    @abstractmethod
    def linger(self, step: int) -> np.ndarray:
        """Return the present stimulus again."""

    def random(self, step: int) -> np.ndarray:
        """Return one stimulus, chosen at random."""
        return self.stream(step, 1)

    @abstractmethod
    def show(self, step: int, picture: np.ndarray) -> np.ndarray:
        """Return a drawing as an input. It has the shape of `pad`, and goes from -1 (blank) to 1 (ink)."""

    @abstractmethod
    def pick(self, by: int = 0, number: int | None = None) -> str:
        """Make a stimulus the present one, and return a message. It is a verb.

        The stimulus is that of `number`, counted from 1, or else the one `by` places after the present one.
        """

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
    def chosen_number(self) -> int | None:
        """The number by which `pick` would choose the present stimulus, if it can."""
        return None

    @property
    def chosen_part(self) -> str:
        """The part of a file that is shown, such as a table's column, for results to name, or else ""."""
        return ""

    @property
    def steps_left(self) -> float:
        """The steps until it ends and starts over. The screen pauses there."""
        return np.inf

    @classmethod
    def parameters_for(cls, data: State) -> Parameters:
        """Return `PARAMETERS`, with `use_first` limited to the number of stimuli in the data."""
        use_first = cls.PARAMETERS["use_first"]
        count = cls.count(data)
        limited = replace(use_first, high=count, default=min(use_first.default, count))
        return Parameters(*cls.PARAMETERS, limited)

    def checked(self, picture: np.ndarray) -> np.ndarray:
        """Return a copy of a drawing, or raise `UserError` if its shape or its values are wrong."""
        if picture.shape != self.pad_shape or not (np.abs(picture) <= 1).all():
            raise UserError(f"a drawing must have shape {self.pad_shape} and values from -1 to 1")
        return np.array(picture, np.float32)

    def ranges(self) -> Ranges:
        """Return the least and the most that values in an opened save may be, by their names in its state."""
        return {}

    @classmethod
    def library(cls) -> list[Path]:
        """Return the files to offer first when the user picks data."""
        return []

    def writers(self) -> dict[str, Callable[[Path], None]]:
        """Return the functions that export the data, by the ending of the file's name."""
        return {}

    def save_drawing(self, picture: np.ndarray, name: str) -> Path | None:
        """Append a drawing to the user's own file and return its path, or None if no file is kept."""
        return None
