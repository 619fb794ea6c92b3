"""A source that plays a movie, of drifting shapes or from a user's file, with a patch over a part of it.

A source chooses the inputs that a learner is shown, and a position counts frames from the movie's start.
Shapes drift in an endless run of clips, each `CLIP` frames long: `plan` chooses each frame's clip origin
(row, column) and direction (an index in `DIRECTIONS`), and `film` draws the frames. Footage, a real movie,
plays in a loop as edges. `stream`, `linger`, `random` and `show` each return a batch of noisy frames, (count,
size, size), which are whole: the learner is told what the patch hides. A verb is a method that a user's
command may call.

The data has "shapes" or "footage", and "patched". Saves from before 0.5.0 lack that mark, and so keep their
movie as it was: of bars unless they have shapes, with blank frames between the clips, and with no patch.
"""

from pathlib import Path

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.files import bundled
from tuisniff.core.parameters import Parameter, Parameters, Settings, Size
from tuisniff.core.state import Ranges, State, frozen
from tuisniff.labkit.commands import picked, verb
from tuisniff.labkit.source import NOISE, Source, square
from tuisniff.labkit.sources.pattern_set import PatternSet, open_patterns, pack, pattern_files, title_of
from tuisniff.stimuli import movies
from tuisniff.stimuli.edge_movies import EdgeMovie, edge_movie
from tuisniff.stimuli.lines import scatter
from tuisniff.stimuli.movies import BAR_LENGTH, CLIP, DIRECTION_NAMES, DIRECTIONS, next_clip
from tuisniff.stimuli.randomness import uniforms

USUAL_SHAPES = "outlines.txt"
FARTHEST = 32  # pixels from the middle of the largest frame to its side
PATCH = Parameters(
    Parameter("patch_width", 7, "Pixels across the patch that hides a part of the movie; 0 is none", 0, 25),
    Parameter("patch_x", 0, "Pixels from the middle to the patch, rightwards", -FARTHEST, FARTHEST),
    Parameter("patch_y", 0, "Pixels from the middle to the patch, downwards", -FARTHEST, FARTHEST),
)
BARS = Parameter("bars", False, "Whether plain bars, with gaps between clips, replace the shapes")


class MovieSource(Source):
    """An input is a square frame of booleans."""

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
        self._footage = edge_movie(data["footage"], self.size) if "footage" in data else None
        if self._footage:
            self.position = -1  # so that the first step shows the first frame
        elif self._parades:
            self.position = CLIP // 2 - 1  # so that it opens on a shape behind the patch
            self.origin = self._through_middle(self.origin, np.array(0))

    @classmethod
    def read(cls, path: Path | None, size: Size | None) -> tuple[State, Settings]:
        """Read a movie or else patterns to move. Return the data, and the setting for `size`."""
        data = _read_shapes(bundled("patterns") / USUAL_SHAPES) if path is None else _read_file(path)
        return data | {"patched": True}, square(size, "frame")

    @classmethod
    def library(cls) -> list[Path]:
        """Return the files of patterns to offer when the user picks data."""
        return sorted(pattern_files(), key=lambda path: path != bundled("patterns") / USUAL_SHAPES)

    @classmethod
    def count(cls, data: State) -> int:
        """Return the number of directions, which is the upper limit of the setting `use_first`."""
        return len(DIRECTIONS)

    @classmethod
    def parameters_for(cls, data: State) -> Parameters:
        """Add the patch's parameters and, for shapes, `bars`."""
        parameters = super().parameters_for(data)
        if "patched" not in data:
            return parameters
        return Parameters(*parameters, *PATCH, *([] if "footage" in data else [BARS]))

    # What is playing.

    @property
    def footage(self) -> EdgeMovie | None:
        """The user's movie, unless there is none or a drawing has taken its place."""
        return None if self.drawn.any() else self._footage

    @property
    def shapes(self) -> np.ndarray | None:
        """What moves in the clips: the user's drawing, or else the data's shapes, or else None for bars."""
        if self.drawn.any():
            return self.drawn
        return None if self.settings.get("bars") else self.data.get("shapes")

    @property
    def has_patch(self) -> bool:
        """Whether there can be a patch, though it may have no width just now."""
        return "patched" in self.data

    @property
    def _parades(self) -> bool:
        """Whether each shape crosses the middle of the frame, with no blank frames after it."""
        return self.has_patch and self.shapes is not None

    @property
    def hidden(self) -> np.ndarray:
        """The mask of the pixels behind the patch."""
        return movies.disc(self.size, *self.patch_centre, self.settings.get("patch_width", 0) / 2)

    @property
    def patch_centre(self) -> tuple[int, int]:
        """The row and the column of the middle of the patch."""
        row = self.size // 2 + self.settings.get("patch_y", 0)
        column = self.size // 2 + self.settings.get("patch_x", 0)
        return row % self.size, column % self.size

    def is_held_out(self, positions: np.ndarray) -> np.ndarray:
        """Tell which frames must not be learned from. Clips of shapes are always new, so none of those is."""
        return self.footage.is_held_out(positions) if self.footage else np.zeros(np.shape(positions), bool)

    def frames(self, position: int, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Return `count` frames from `position` on, without noise, and the direction of each."""
        origins, ways = self._plan(position, count)
        return self._film(position, origins, ways), ways

    def frame(self) -> np.ndarray:
        """Return the frame in view, without noise."""
        return self.frames(max(self.position, 0), 1)[0][0]

    def noisy(self, frames: np.ndarray, step: int) -> np.ndarray:
        """Add the noise of the steps from `step` on."""
        return scatter(frames, self.settings["noise"] / 100, self.seed, step)

    def _plan(self, position: int, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the origin and the direction of each frame's clip. The clip in view keeps its course."""
        origins, ways = movies.plan(self.seed, position, count, self.size, self.settings["use_first"])
        if self.footage:
            return np.zeros_like(origins), np.zeros_like(ways)
        if self._parades:
            origins = self._through_middle(origins, ways)
        is_in_view = (position + np.arange(count)) // CLIP == self.position // CLIP
        origins[is_in_view] = self.origin
        ways[is_in_view] = self.direction
        return origins, ways

    def _through_middle(self, origins: np.ndarray, ways: np.ndarray) -> np.ndarray:
        assert self.shapes is not None
        return movies.through_middle(origins, ways, self.size, self.shapes.shape[-2:])

    def _film(self, position: int, origins: np.ndarray, ways: np.ndarray) -> np.ndarray:
        if self.footage:
            return self.footage.at(position + np.arange(len(ways)))
        moving = CLIP if self._parades else movies.MOVING
        return movies.film(position, origins, ways, self.size, self.shapes, moving)

    def _blank_frame(self) -> np.ndarray:
        return np.zeros((self.size, self.size), bool)

    @property
    def pad(self) -> np.ndarray:
        """The frame in view, as a drawing for the user to start from: 1 for ink, and -1 for blank."""
        return np.where(self.frame(), 1, -1).astype(np.float32)

    # Moving on.

    def stream(self, step: int, count: int) -> np.ndarray:
        """Return the next `count` frames."""
        return self._play(step, self.position + 1, count)

    def linger(self, step: int) -> np.ndarray:
        """Return the frame in view again, with new noise."""
        return self._play(step, max(self.position, 0), 1)

    def random(self, step: int) -> np.ndarray:
        """Skip to the start of the next clip, or to any frame of footage."""
        if self.footage:
            draw = uniforms(self.seed, step, count=1, width=1).item()
            return self._play(step, int(draw * len(self.footage.edges)), 1)
        return self._play(step, next_clip(self.position + 1), 1)

    def show(self, step: int, picture: np.ndarray) -> np.ndarray:
        """Start a clip of the drawing, from where it was drawn. It is the shape of later clips too."""
        self.drawn = picture > 0
        self.position = next_clip(self.position + 1)
        self.origin = np.zeros(2)
        return self.linger(step)

    def _play(self, step: int, position: int, count: int) -> np.ndarray:
        """Return `count` noisy frames of the movie from `position` on, and keep the last in view."""
        origins, ways = self._plan(position, count)
        frames = self.noisy(self._film(position, origins, ways), step)
        self.position = position + count - 1
        self.origin = origins[-1].copy()
        self.direction = int(ways[-1])
        self.seen = frames[-1].copy()
        self.ways = ways
        return frames

    @verb
    def pick(self, by: int = 0, number: int | None = None) -> str:
        """Start the clip in view again, in another direction, or turn to another frame of footage."""
        if self.footage:
            count = len(self.footage.edges)
            self.position = picked(max(self.position, 0), by, number, among=count, noun="frame")
            message = f"Frame {self.position + 1:,} of {count:,}"
        else:
            self.direction = picked(self.direction, by, number, among=self.stimulus_count, noun="direction")
            self.position -= self.position % CLIP
            if self._parades and not self.drawn.any():
                self.origin = self._through_middle(np.full(2, self.size / 2), np.array(self.direction))
            message = f"Direction {self.direction + 1} is {DIRECTION_NAMES[self.direction]}"
        self.seen = self._blank_frame()
        return message

    @verb
    def put_away(self) -> str:
        """Stop moving the user's drawing."""
        self.drawn = self._blank_frame()
        self.seen = self._blank_frame()
        return "Put your drawing away"

    def ranges(self) -> Ranges:
        """Return the least and the most that each value in an opened save may be."""
        return {
            "stimuli.position": (-1 if self._footage else 0, 2**58),
            "stimuli.origin": (-2 * self.size, 2 * self.size),
            "stimuli.direction": (0, self.stimulus_count - 1),
        }


def _read_file(path: Path) -> State:
    """Read a user's file or folder as a movie, if it is one, and otherwise as shapes."""
    from tuisniff.stimuli.footage import read_footage  # Pillow is slow to import

    footage = read_footage(path)
    data = _read_shapes(path) if footage is None else {"footage": footage}
    return data | {"label": title_of(path)}


def _read_shapes(path: Path) -> State:
    """Read patterns, and scale their dark parts to about the length of a bar."""
    patterns = open_patterns(path, (BAR_LENGTH, BAR_LENGTH) if path.is_dir() else None)
    if patterns.photographs is not None:
        raise UserError(f"{path.name} is a still photograph; give a movie, or patterns to move")
    shape = patterns.values.shape[1:]
    scale = BAR_LENGTH / max(shape)
    if scale >= 1:
        scale = int(scale)  # enlarged by whole steps, so that strokes stay even
    scaled = PatternSet(pack(patterns, ""), tuple(max(round(side * scale), 1) for side in shape))
    shapes = scaled.values > 0
    inked = shapes.any(axis=(1, 2))
    if not inked.any():
        raise UserError(f"{path.name} has no shape to move: a shape is what is darker than mid grey")
    return {"shapes": frozen(shapes[inked])}
