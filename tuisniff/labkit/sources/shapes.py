"""A set of patterns, thinned to strokes and shown anywhere in a larger frame."""

from pathlib import Path

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.files import bundled
from tuisniff.core.parameters import Parameter, Parameters, Settings, Size
from tuisniff.core.state import Ranges, State, shifted
from tuisniff.labkit.commands import verb
from tuisniff.labkit.source import NOISE, square
from tuisniff.labkit.sources.pattern_set import open_patterns, pack, pattern_files, title_of
from tuisniff.labkit.sources.patterns import UNLISTED, PatternSource
from tuisniff.stimuli import shapes
from tuisniff.stimuli.patterns import Patterns
from tuisniff.stimuli.thinning import BOX, thin, to_strokes

RECENT = 600  # steps whose shapes are remembered, for measures
MOST_SHAPES = 1000  # a larger set is sampled, since thinning takes a millisecond a pattern


class ShapeSource(PatternSource):
    """An input is a square torus of booleans. The set holds each shape's strokes, in black on white."""

    PARAMETERS = Parameters(
        NOISE,
        Parameter("use_first", 8, "How many shapes are shown", 1),
        Parameter("mixed_sizes", False, "Whether each shape is 9, 11 or 13 pixels high, and likewise wide"),
        Parameter("wobble", False, "Whether each shape is drawn as by a shaky hand"),
    )
    STATE = ("current", "clean", "seen", "place", "beside", "hole")
    DISPLAY_STATE = ("dealt", "added")
    LEARNER_PARAMETERS = ("size",)

    def __init__(self, seed: int, settings: Settings, data: State) -> None:
        super().__init__(seed, settings | {"width": BOX, "height": BOX}, data)
        self.settings = settings
        self.size = settings["size"]
        self.shapes = shapes.Shapes(self.patterns.values > 0)
        self.dealt = np.full(RECENT, UNLISTED, np.int32)
        self.added = UNLISTED  # the drawing that was kept last
        self.largest_batch = 256
        self.pick(number=1)

    @classmethod
    def read(cls, path: Path | None, size: Size | None) -> tuple[State, Settings]:
        source = path or bundled("patterns") / "shapes.txt"
        patterns = open_patterns(source, size if path else None)
        title = title_of(source)
        chosen = np.sort(np.random.default_rng(0).permutation(len(patterns))[:MOST_SHAPES])
        strokes = np.array([to_strokes(values) for values in patterns.values[chosen]])
        inked = strokes.any(axis=(1, 2))
        if not inked.any():
            raise UserError(f"{source.name} has no dark strokes to learn from")
        names = [patterns.names[index] for index in chosen[inked]]
        if len(chosen) < len(patterns):
            title += f", a sample of {len(patterns):,}"
        own = source.resolve().parent != bundled("patterns").resolve()
        settings = {"use_first": len(names)} if own else {}
        settings |= {} if path else square(size, "frame")
        return pack(Patterns(_as_pattern(strokes[inked]), names), title), settings

    @classmethod
    def library(cls) -> list[Path]:
        return sorted(pattern_files(), key=lambda path: path != bundled("patterns") / "shapes.txt")

    def framed(self, picture: np.ndarray) -> np.ndarray:
        """A drawing, thinned, in the middle of a frame."""
        before = self.size // 2 - BOX // 2
        return np.pad(thin(picture > -1), (before, self.size - BOX - before))

    def stream(self, step: int, count: int) -> np.ndarray:
        return self._deal(step, shapes.choose(self.seed, step, count, self.settings["use_first"]))

    def linger(self, step: int) -> np.ndarray:
        if self.current == UNLISTED:
            return self.show(step, self.clean)
        return self._deal(step, np.array([self.current]))

    def show(self, step: int, picture: np.ndarray) -> np.ndarray:
        self._settle(UNLISTED, picture)
        return self._pass_on(step, self.seen[None], np.array([UNLISTED]))

    def two(self, step: int) -> np.ndarray:
        """The present shape, and another to its right."""
        in_use = self.settings["use_first"]
        other = (self.current + 1 + shapes.choose(self.seed, step, 1, in_use - 1)[0]) % in_use
        self._settle(self.current, self.clean)
        self.beside = int(other)
        pair = (self.seen, -(self.size // 4)), (self.framed(self.patterns.values[other]), self.size // 4)
        frame = np.logical_or(*(np.roll(shape, by, axis=1) for shape, by in pair))
        return self._pass_on(step, frame[None], np.array([UNLISTED]))

    def rubbed(self, step: int) -> np.ndarray:
        """The present shape, with a square of it rubbed out."""
        self._settle(self.current, self.clean)
        self.hole = shapes.holes(self.seen[None], self.seed, step)[0]
        return self._pass_on(step, (self.seen & ~self.hole)[None], np.array([UNLISTED]))

    def _deal(self, step: int, indices: np.ndarray) -> np.ndarray:
        varied = self.settings["mixed_sizes"], self.settings["wobble"]
        frames, places = self.shapes.frames(indices, self.seed, step, self.size, *varied)
        self.current, self.clean = int(indices[-1]), self.patterns.values[indices[-1]].copy()
        self.place = places[-1].copy()
        self.beside = UNLISTED
        self.hole = np.zeros_like(self.hole)
        return self._pass_on(step, frames, indices)

    def _settle(self, index: int, picture: np.ndarray) -> None:
        """Put one shape in the middle, whole and alone."""
        self.current, self.clean, self.seen = index, picture.copy(), self.framed(picture)
        self.place = np.full(2, self.size // 2)
        self.beside, self.hole = UNLISTED, np.zeros_like(self.seen)

    def _pass_on(self, step: int, frames: np.ndarray, indices: np.ndarray) -> np.ndarray:
        noisy = shapes.speckle(frames, self.settings["noise"] / 100, self.seed, step)
        self.seen = noisy[-1].copy()
        self.dealt = shifted(self.dealt, indices)
        return noisy

    def ranges(self) -> Ranges:
        indices = dict.fromkeys(("stimuli.beside", "notes.added"), (UNLISTED, self.stimulus_count - 1))
        frames = dict.fromkeys(("stimuli.seen", "stimuli.hole"), (0, 1))
        return super().ranges() | indices | frames | {"stimuli.place": (0, self.size - 1)}

    @verb
    def pick(self, by: int = 0, number: int | None = None) -> str:
        super().pick(by, number)
        self._settle(self.current, self.clean)
        return f"Shape {self.current + 1} is {self.name(self.current)}"

    @verb
    def keep(self, picture: np.ndarray, name: str) -> str:
        """Add a drawing right after the shapes in use, and use it too."""
        strokes = thin(self.checked(picture) > -1)
        if not strokes.any():
            raise UserError("draw some strokes first")
        super().keep(_as_pattern(strokes), name)
        self.shapes = shapes.Shapes(self.patterns.values > 0)
        self.added = self.current
        return f"Added {self.name(self.current)}; keep going, and it will recruit features"


def _as_pattern(strokes: np.ndarray) -> np.ndarray:
    return np.where(strokes, np.float32(1), np.float32(-1))
