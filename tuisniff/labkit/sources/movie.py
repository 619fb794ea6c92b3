"""A movie of drifting bars, or of a user's shapes."""

from pathlib import Path

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Parameter, Parameters, Settings, Size
from tuisniff.core.state import Ranges, State, frozen
from tuisniff.labkit.commands import picked, verb
from tuisniff.labkit.source import NOISE, Source, square
from tuisniff.labkit.sources.pattern_set import PatternSet, open_patterns, pack, pattern_files, title_of
from tuisniff.stimuli.lines import scatter
from tuisniff.stimuli.movies import BAR_LENGTH, CLIP, DIRECTION_NAMES, DIRECTIONS, film, next_clip, plan


class MovieSource(Source):
    PARAMETERS = Parameters(
        NOISE,
        Parameter("use_first", len(DIRECTIONS), "How many directions shapes move in", 1, len(DIRECTIONS)),
    )
    STATE = ("position", "origin", "direction", "drawn", "seen")
    LEARNER_PARAMETERS = ("size",)

    largest_batch = 200
    ways: np.ndarray  # the direction of each frame in the latest batch

    def __init__(self, seed: int, settings: Settings, data: State) -> None:
        super().__init__(seed, settings, data)
        self.size: int = settings["size"]
        self.drawn, self.seen = np.zeros((2, self.size, self.size), bool)  # a blank drawing is none
        # The frame in view: its place in the movie, and where its clip began and is heading.
        self.position = 0
        self.origin = np.full(2, self.size / 2 + 0.25)
        self.direction = 0

    @classmethod
    def read(cls, path: Path | None, size: Size | None) -> tuple[State, Settings]:
        """Patterns take the bar's place, at about its length."""
        settings = square(size, "frame")
        if path is None:
            return {}, settings
        patterns = open_patterns(path, (BAR_LENGTH, BAR_LENGTH) if path.is_dir() else None)
        if patterns.photograph is not None:
            raise UserError(f"{path.name} is a photograph; the movie moves shapes, so give it patterns")
        shape = patterns.values.shape[1:]
        scale = BAR_LENGTH // max(shape) or BAR_LENGTH / max(shape)
        scaled = PatternSet(pack(patterns, ""), tuple(max(round(side * scale), 1) for side in shape))
        shapes = scaled.values > 0
        inked = shapes.any(axis=(1, 2))
        if not inked.any():
            raise UserError(f"{path.name} has no shape to move: a shape is what is darker than mid grey")
        return {"shapes": frozen(shapes[inked]), "label": title_of(path)}, settings

    @classmethod
    def library(cls) -> list[Path]:
        return pattern_files()

    @classmethod
    def count(cls, data: State) -> int:
        return len(DIRECTIONS)

    @property
    def shapes(self) -> np.ndarray | None:
        """What moves, if not bars."""
        return self.drawn if self.drawn.any() else self.data.get("shapes")

    def frame(self) -> np.ndarray:
        """The frame in view, without noise."""
        return film(self.position, self.origin[None], np.array([self.direction]), self.size, self.shapes)[0]

    @property
    def pad(self) -> np.ndarray:
        return np.where(self.frame(), 1, -1).astype(np.float32)

    def stream(self, step: int, count: int) -> np.ndarray:
        return self._play(step, self.position + 1, count)

    def linger(self, step: int) -> np.ndarray:
        return self._play(step, self.position, 1)

    def random(self, step: int) -> np.ndarray:
        return self._play(step, next_clip(self.position + 1), 1)

    def show(self, step: int, picture: np.ndarray) -> np.ndarray:
        """The drawing sets off from where it was drawn, and is the shape of later clips too."""
        self.drawn = picture > 0
        self.position = next_clip(self.position + 1)
        self.origin = np.zeros(2)
        return self.linger(step)

    def _play(self, step: int, position: int, count: int) -> np.ndarray:
        origins, ways = plan(self.seed, position, count, self.size, self.settings["use_first"])
        begun = max(next_clip(self.position + 1) - position, 0)  # the clip in view keeps its course
        origins[:begun] = self.origin
        ways[:begun] = self.direction
        frames = film(position, origins, ways, self.size, self.shapes)
        frames = scatter(frames, self.settings["noise"] / 100, self.seed, step)
        self.position = position + count - 1
        self.origin = origins[-1].copy()
        self.direction = int(ways[-1])
        self.seen = frames[-1].copy()
        self.ways = ways
        return frames

    @verb
    def pick(self, by: int = 0, number: int | None = None) -> str:
        """Start the clip in view again, in another direction."""
        self.direction = picked(self.direction, by, number, among=self.stimulus_count, noun="direction")
        self.position -= self.position % CLIP
        self.seen = np.zeros_like(self.seen)
        return f"Direction {self.direction + 1} is {DIRECTION_NAMES[self.direction]}"

    @verb
    def put_away(self) -> str:
        self.drawn, self.seen = np.zeros((2, self.size, self.size), bool)
        return f"The movie shows {'its own shapes' if self.data else 'bars'}"

    def ranges(self) -> Ranges:
        return {
            "stimuli.position": (0, 2**58),
            "stimuli.origin": (-self.size, 2 * self.size),
            "stimuli.direction": (0, self.stimulus_count - 1),
        }
