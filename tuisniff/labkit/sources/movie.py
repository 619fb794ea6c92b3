"""A source that plays a movie of drifting bars, or of a user's shapes.

A source chooses the inputs that a learner is shown. The movie is an endless run of clips, each `CLIP` frames
long, and a position counts frames from its start. `plan` chooses each frame's clip origin (row, column) and
direction (an index in `DIRECTIONS`), and `film` draws the frames. `stream`, `linger`, `random` and `show`
each return a batch of noisy frames, (count, size, size). A verb is a method that a user's command may call.
"""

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
    """An input is a square frame of booleans. In each clip of the movie, a shape moves one way."""

    PARAMETERS = Parameters(
        NOISE,
        Parameter("use_first", len(DIRECTIONS), "How many directions shapes move in", 1, len(DIRECTIONS)),
    )
    STATE = ("position", "origin", "direction", "drawn", "seen")  # the attributes that are saved
    LEARNER_PARAMETERS = ("size",)  # the learner's setting that is also the frame's side

    largest_batch = 200
    ways: np.ndarray  # the direction of each frame in the latest batch

    def __init__(self, seed: int, settings: Settings, data: State) -> None:
        super().__init__(seed, settings, data)
        self.size: int = settings["size"]
        self.drawn = self._blank_frame()  # the user's drawing, which is blank if there is none
        self.seen = self._blank_frame()  # the last input, noise and all
        # The frame in view: its place in the movie, and where its clip began and is heading.
        self.position = 0
        self.origin = np.full(2, self.size / 2 + 0.25)
        self.direction = 0

    @classmethod
    def read(cls, path: Path | None, size: Size | None) -> tuple[State, Settings]:
        """Read patterns to take the bar's place, scaled to about its length.

        Return the data, which is empty for bars, and the setting for `size`.
        """
        settings = square(size, "frame")
        if path is None:
            return {}, settings
        patterns = open_patterns(path, (BAR_LENGTH, BAR_LENGTH) if path.is_dir() else None)
        if patterns.photograph is not None:
            raise UserError(f"{path.name} is a photograph; the movie moves shapes, so give it patterns")
        shape = patterns.values.shape[1:]
        scale = BAR_LENGTH / max(shape)
        if scale >= 1:
            scale = int(scale)  # enlarged by whole steps, so that strokes stay even
        scaled = PatternSet(pack(patterns, ""), tuple(max(round(side * scale), 1) for side in shape))
        shapes = scaled.values > 0
        inked = shapes.any(axis=(1, 2))
        if not inked.any():
            raise UserError(f"{path.name} has no shape to move: a shape is what is darker than mid grey")
        return {"shapes": frozen(shapes[inked]), "label": title_of(path)}, settings

    @classmethod
    def library(cls) -> list[Path]:
        """Return the files of patterns to offer when the user picks data."""
        return pattern_files()

    @classmethod
    def count(cls, data: State) -> int:
        """Return the number of directions, which is the upper limit of the setting `use_first`."""
        return len(DIRECTIONS)

    @property
    def shapes(self) -> np.ndarray | None:
        """What moves: the user's drawing, or else the loaded shapes, or else None for bars."""
        return self.drawn if self.drawn.any() else self.data.get("shapes")

    def frame(self) -> np.ndarray:
        """Return the frame in view, without noise."""
        return film(self.position, self.origin[None], np.array([self.direction]), self.size, self.shapes)[0]

    def _blank_frame(self) -> np.ndarray:
        return np.zeros((self.size, self.size), bool)

    @property
    def pad(self) -> np.ndarray:
        """The frame in view, as a drawing for the user to start from: 1 for ink, and -1 for blank."""
        return np.where(self.frame(), 1, -1).astype(np.float32)

    def stream(self, step: int, count: int) -> np.ndarray:
        """Return the next `count` frames."""
        return self._play(step, self.position + 1, count)

    def linger(self, step: int) -> np.ndarray:
        """Return the frame in view again, with new noise."""
        return self._play(step, self.position, 1)

    def random(self, step: int) -> np.ndarray:
        """Skip to the start of the next clip."""
        return self._play(step, next_clip(self.position + 1), 1)

    def show(self, step: int, picture: np.ndarray) -> np.ndarray:
        """Start a clip of the drawing, from where it was drawn. It is the shape of later clips too."""
        self.drawn = picture > 0
        self.position = next_clip(self.position + 1)
        self.origin = np.zeros(2)
        return self.linger(step)

    def _play(self, step: int, position: int, count: int) -> np.ndarray:
        """Return `count` noisy frames of the movie from `position` on, and keep the last in view."""
        origins, ways = plan(self.seed, position, count, self.size, self.settings["use_first"])
        left_in_clip = max(next_clip(self.position + 1) - position, 0)  # the clip in view keeps its course
        origins[:left_in_clip] = self.origin
        ways[:left_in_clip] = self.direction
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
        """Stop moving the user's drawing."""
        self.drawn = self._blank_frame()
        self.seen = self._blank_frame()
        return f"The movie shows {'its own shapes' if self.data else 'bars'}"

    def ranges(self) -> Ranges:
        """Return the least and the most that each value in an opened save may be."""
        return {
            "stimuli.position": (0, 2**58),
            "stimuli.origin": (-self.size, 2 * self.size),
            "stimuli.direction": (0, self.stimulus_count - 1),
        }
