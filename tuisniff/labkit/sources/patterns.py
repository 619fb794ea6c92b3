"""A source that shows a set of patterns in random order, or patches of photographs.

A source chooses the inputs that a learner is shown. Only the first `use_first` patterns, or photographs, are
in use. `stream`, `linger` and `show` each return a batch of noisy inputs, (count, pixels). `data` is the
dictionary of arrays that is saved with the lab (the experiment). A verb is a method that a user's command may
call, and it returns a message to show.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import ClassVar

import numpy as np

from tuisniff.core.errors import UserError, printable
from tuisniff.core.files import bundled
from tuisniff.core.parameters import Parameter, Parameters, Settings, Size
from tuisniff.core.state import Ranges, State, shifted
from tuisniff.labkit.commands import picked, verb
from tuisniff.labkit.source import NOISE, Source
from tuisniff.labkit.sources.pattern_set import (
    WHOLE,
    PatternSet,
    add_to_own,
    open_patterns,
    pack,
    pattern_files,
    title_of,
)
from tuisniff.stimuli.patterns import MAX_SIDE, Patterns, write_text
from tuisniff.stimuli.patterns.loading import write_patterns
from tuisniff.stimuli.patterns.patches import EDGE, KINDS
from tuisniff.stimuli.randomness import degrade, uniforms

UNLISTED = -1  # in place of a pattern's index: a drawing, or a patch of a photograph
IN_ORDER = "in_order"  # a key in the data, if the stream is to show the patterns in turn and not at random
RECENT = 128  # steps that are remembered for display
MOST_MET_IN_TURN = 100  # a bundled set of so few patterns, with no classes, starts with only some in use
BATCH_PIXELS = 2**17  # about the most in one batch of inputs
PATCHES = Parameter(
    "patches", EDGE, "What kind of input is made from photographs", choices=(*KINDS, WHOLE), rebuilds=True
)


class PatternSource(Source):
    """An input is a flat pattern, from -1 (white) to 1 (black)."""

    PARAMETERS = Parameters(
        NOISE,
        Parameter("use_first", 6, "How many patterns random patches are drawn from", 1),
        Parameter("width", 5, "The grid's width; patterns are stretched to it", 1, MAX_SIDE, rebuilds=True),
        Parameter("height", 5, "The grid's height", 1, MAX_SIDE, rebuilds=True),
    )
    STATE: ClassVar[tuple[str, ...]] = ("current", "clean", "seen")  # the attributes that are saved
    DISPLAY_STATE: ClassVar[tuple[str, ...]] = ("dealt",)  # also saved, but it does not affect learning
    PREFERS_PATCHES: ClassVar[bool] = True  # to each photograph of a folder scaled to the size

    def __init__(self, seed: int, settings: Settings, data: State) -> None:
        super().__init__(seed, settings, data)
        self.patterns = self._pattern_set()
        self.current = 0  # the index of the present pattern
        self.clean = self.patterns.values[0].copy()  # that pattern, without noise
        self.seen = np.zeros_like(self.clean)  # the last input, noise and all
        self.dealt = np.full(RECENT, UNLISTED, np.int32)  # the pattern of each recent step, the latest last
        self.latest = self.dealt[:0]  # the pattern of each input in the latest batch
        self.largest_batch = max(BATCH_PIXELS // self.clean.size, 1)

    def _pattern_set(self) -> PatternSet:
        settings = self.settings
        shape = settings["height"], settings["width"]
        patches = settings["patches"] if "photograph_shapes" in self.data else EDGE
        return PatternSet(self.data, shape, patches, settings["use_first"])

    def prepare(self) -> None:
        """Cut the sample of patches again, since other photographs may be in use."""
        if self.patterns.are_patches:
            self.patterns = self._pattern_set()

    @classmethod
    def read(cls, path: Path | None, size: Size | None) -> tuple[State, Settings]:
        """Return a file's patterns, or else the classic set, as data, with the settings that suit them."""
        return cls.read_by_column(path, size, None)

    @classmethod
    def read_by_column(
        cls, path: Path | None, size: Size | None, column: str | None
    ) -> tuple[State, Settings]:
        """The same, but with a table's classes from the `column` of that name or number."""
        source = path or bundled("patterns") / "classic.txt"
        patterns = open_patterns(source, size if path else None, cls.PREFERS_PATCHES, column)
        data, settings = cls.packed(patterns, source)
        _, height, width = data["patterns"].shape
        if size:
            width, height = size
        return data, {"width": width, "height": height} | settings

    @classmethod
    def packed(cls, patterns: Patterns, path: Path) -> tuple[State, Settings]:
        """Return patterns that were read from `path` as a lab's data, with the settings that suit them."""
        is_bundled = path.resolve().parent == bundled("patterns").resolve()
        has_classes = len(set(patterns.names)) < len(patterns)
        data = pack(patterns, title_of(path))
        settings = {}
        if has_classes or not is_bundled or len(patterns) > MOST_MET_IN_TURN:
            settings["use_first"] = cls.count(data)
        return data, settings

    @classmethod
    def library(cls) -> list[Path]:
        """Return the files of patterns to offer when the user picks data."""
        return pattern_files()

    @classmethod
    def count(cls, data: State) -> int:
        """Return how many photographs there are, or else how many patterns."""
        return len(data["photograph_shapes" if "photograph_shapes" in data else "patterns"])

    @classmethod
    def parameters_for(cls, data: State) -> Parameters:
        """Add `patches`, if the data is photographs."""
        parameters = super().parameters_for(data)
        return Parameters(*parameters, PATCHES) if "photograph_shapes" in data else parameters

    @property
    def in_use(self) -> int:
        """How many of `patterns`, from the first, stand for the inputs. All of a sample of patches do."""
        return len(self.patterns) if self.patterns.are_patches else self.settings["use_first"]

    @property
    def chosen_part(self) -> str:
        """The table's column that holds the classes, if another might have."""
        return str(self.data.get("label_column", ""))

    def scaled(self, rows: np.ndarray) -> np.ndarray:
        """Put rows of numbers on the scale that the set's own were put on, from -1 to 1."""
        ends = self.data.get("label_ends", self.data.get("label_pixel_ends"))
        if ends is None:
            raise UserError("this data was not read from numbers; give inputs from -1 (white) to 1 (black)")
        low, high = ends
        return np.clip((rows - low) / np.where(high > low, high - low, 1) * 2 - 1, -1, 1)

    @property
    def pad(self) -> np.ndarray:
        """The present pattern, as a drawing for the user to start from."""
        return self.clean

    @property
    def scored(self) -> tuple[str, ...]:
        """The names of the scores that apply to these patterns. Neither does to patches.

        `held` counts the patterns that have been learned, and `accuracy` is how often a noisy one is
        recognised.
        """
        return () if self.patterns.are_patches else ("held", "accuracy")

    def now(self, values: np.ndarray) -> np.ndarray:
        """Return some of the set's values as they would be shown now. Only a drifting set changes them."""
        return values

    def name(self, index: int) -> str:
        """Return what a sentence calls a pattern."""
        if index != UNLISTED:
            return f"“{self.patterns.names[index]}”"
        return "the patch" if self.patterns.are_patches else "a drawing"

    def stream(self, step: int, count: int) -> np.ndarray:
        """Return the inputs of `count` steps from `step` on: random patterns in use, or random patches."""
        draws = self._random_numbers(step, count)
        indices = self._random_indices(draws)
        if self.patterns.are_patches:
            indices[:] = UNLISTED
        elif IN_ORDER in self.data:
            indices[:] = (step + np.arange(count)) % self.settings["use_first"]
        return self._present(indices, self.cut(indices, draws), draws)

    def linger(self, step: int) -> np.ndarray:
        """Return the present pattern again, with new noise."""
        return self._present(
            np.array([self.current], np.int32), self.clean[None], self._random_numbers(step, 1)
        )

    def show(self, step: int, picture: np.ndarray) -> np.ndarray:
        """Return the user's drawing as an input."""
        return self._present(np.array([UNLISTED], np.int32), picture[None], self._random_numbers(step, 1))

    def cut(self, indices: np.ndarray, draws: np.ndarray) -> np.ndarray:
        """Return the patterns at `indices` or, of photographs, patches at the places that `draws` choose."""
        if self.patterns.cutter is None:
            return self.patterns.values.take(indices, axis=0)
        return self.patterns.cutter.cut(draws[:, :2])

    def noisy(self, clean: np.ndarray, draws: np.ndarray) -> np.ndarray:
        """Return flat, noisy inputs for some patterns, given a number in [0, 1) for each of their pixels."""
        return degrade(clean.reshape(len(clean), -1), self.settings["noise"] / 100, draws)

    def _random_numbers(self, step: int, count: int) -> np.ndarray:
        """Return, for each step, two numbers to choose a pattern or patch, and one for each pixel's noise."""
        return uniforms(self.seed, step, count, width=2 + self.clean.size)

    def _random_indices(self, draws: np.ndarray) -> np.ndarray:
        """Choose one of the patterns in use for each step's row of `_random_numbers`."""
        if self.only is not None:
            return self.only[(draws[:, 0] * len(self.only)).astype(int)].astype(np.int32)
        return (draws[:, 0] * self.settings["use_first"]).astype(np.int32)

    def _present(self, indices: np.ndarray, clean: np.ndarray, draws: np.ndarray) -> np.ndarray:
        """Return noisy inputs for a batch of patterns, and make the last of them the present one."""
        inputs = self.noisy(clean, draws[:, 2:])
        self.latest = indices
        self.current = int(indices[-1])
        self.dealt = shifted(self.dealt, indices)
        self.clean = clean[-1].copy()
        self.seen = inputs[-1].reshape(self.patterns.shape).copy()
        return inputs

    def ranges(self) -> Ranges:
        """Return the least and the most that each value in an opened save may be."""
        pictures = "stimuli.clean", "stimuli.seen", "data.patterns", "data.photograph"
        indices = dict.fromkeys(("stimuli.current", "notes.dealt"), (UNLISTED, len(self.patterns) - 1))
        return indices | dict.fromkeys(pictures, (-1, 1))

    @property
    def chosen_number(self) -> int | None:
        return self.current + 1 if 0 <= self.current < len(self.patterns) else None

    @verb
    def pick(self, by: int = 0, number: int | None = None) -> str:
        """Make pattern `number`, from 1, the present one, or else the pattern `by` places further on."""
        self.current = picked(self.current, by, number, among=len(self.patterns), noun="pattern")
        self.clean = self.now(self.patterns.values[self.current]).copy()
        return f"Pattern {self.current + 1} is {self.name(self.current)}"

    @verb
    def keep(self, picture: np.ndarray, name: str) -> str:
        """Add a drawing right after the patterns in use, and use it too."""
        return self._add(self.checked(picture)[None], name)

    def _add(self, pictures: np.ndarray, name: str) -> str:
        """Put patterns right after those in use, use them too, and pick the first."""
        index = self.settings["use_first"]
        count = len(pictures)
        self.data = self.data | self.patterns.inserted(index, pictures, name)
        self.patterns = PatternSet(self.data)
        self.settings["use_first"] = index + count
        self.dealt = np.where(self.dealt >= index, self.dealt + count, self.dealt)
        self.pick(number=index + 1)
        return f"Added {self.name(index)} as pattern {index + 1}"

    def save_drawing(self, picture: np.ndarray, name: str) -> Path:
        """Append a drawing to the user's own file of drawings of that size, and return its path."""
        text = write_text(Patterns(picture[None], [printable(name)]))
        height, width = picture.shape
        return add_to_own(f"drawings-{width}x{height}.txt", text, gap="\n\n")

    def writers(self) -> dict[str, Callable[[Path], None]]:
        """Return a function that exports the set to a path, for each file ending that it can write."""
        write = partial(write_patterns, Patterns(self.patterns.values, self.patterns.names))
        return dict.fromkeys((".txt", ".bmp", ".patterns.png"), write)
