"""A source of patterns that are thinned to strokes, and shown anywhere in a larger frame.

A source chooses the inputs that a learner is shown. A shape is `BOX` pixels square, and a frame is `size`
pixels square and wraps round at its edges. The first `use_first` shapes are in use. The methods that take a
`step` return a batch of noisy frames, (count, size, size). A verb is a method that a user's command may call.

`current` is the present shape's index (`UNLISTED` for a drawing), `clean` is its pattern, and `seen` is the
last frame. `dealt` has the shape's index for each recent step, the latest last.

If the data has "footage", that real movie plays in a loop instead, as thin edges, and `position` is the
number of its frame in view. It has no shapes, so its set of patterns is one blank that is never shown.
"""

from pathlib import Path
from typing import ClassVar

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.files import bundled
from tuisniff.core.parameters import Parameter, Parameters, Settings, Size
from tuisniff.core.state import Ranges, State, shifted
from tuisniff.labkit.commands import picked, verb
from tuisniff.labkit.source import NOISE, square
from tuisniff.labkit.sources.pattern_set import open_patterns, pack, pattern_files, title_of
from tuisniff.labkit.sources.patterns import UNLISTED, PatternSource
from tuisniff.stimuli import shapes
from tuisniff.stimuli.edge_movies import edge_movie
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
    # The attributes that are saved. The last three are where the present shape is, the shape beside it if
    # any, and what is rubbed out of it.
    STATE: ClassVar[tuple[str, ...]] = ("current", "clean", "seen", "place", "beside", "hole")
    DISPLAY_STATE = ("dealt", "added")  # also saved, but they do not affect learning
    LEARNER_PARAMETERS = ("size",)  # the learner's setting that is also the frame's side

    def __init__(self, seed: int, settings: Settings, data: State) -> None:
        super().__init__(seed, settings | {"width": BOX, "height": BOX}, data)
        self.settings = settings
        self.size = settings["size"]
        self.shapes = shapes.Shapes(self.patterns.values > 0)
        self.dealt = np.full(RECENT, UNLISTED, np.int32)
        self.added = UNLISTED  # the drawing that was kept last
        self.largest_batch = 256
        self.footage = edge_movie(data["footage"], self.size, thin=True) if "footage" in data else None
        self.position = 0
        self.held_out = np.zeros(0, bool)  # which frames of the latest batch must not be learned from
        self.pick(number=1)
        if self.footage:
            self.STATE = (*self.STATE, "position")  # type: ignore[misc]  # saves of shapes have none
            self.position = -1  # so that the first step shows the first frame

    @classmethod
    def read(cls, path: Path | None, size: Size | None) -> tuple[State, Settings]:
        """Return a file's patterns, or else the bundled shapes, as data, with the settings that suit them.

        Each is thinned to strokes, and any that is then blank is dropped. A movie is kept as it is.
        """
        if path:
            from tuisniff.stimuli.footage import read_footage  # Pillow is slow to import

            if (footage := read_footage(path)) is not None:
                blank = Patterns(_as_pattern(np.zeros((1, BOX, BOX), bool)), [title_of(path)])
                return pack(blank, title_of(path)) | {"footage": footage}, square(size, "frame")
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
        is_bundled = source.resolve().parent == bundled("patterns").resolve()
        settings = {} if is_bundled else {"use_first": len(names)}
        if not path:  # with a file, `size` is that of its patterns
            settings |= square(size, "frame")
        return pack(Patterns(_as_pattern(strokes[inked]), names), title), settings

    @classmethod
    def library(cls) -> list[Path]:
        """Return the pattern sets, with the bundled shapes first."""
        return sorted(pattern_files(), key=lambda path: path != bundled("patterns") / "shapes.txt")

    def framed(self, picture: np.ndarray) -> np.ndarray:
        """Return a drawing, thinned, in the middle of a frame."""
        before = self.size // 2 - BOX // 2
        return np.pad(thin(picture > -1), (before, self.size - BOX - before))

    def name(self, index: int) -> str:
        """Return what a sentence calls a shape, or the movie's frame in view."""
        if self.footage and index != UNLISTED:
            return f"frame {max(self.position, 0) + 1:,}"
        return super().name(index)

    def stream(self, step: int, count: int) -> np.ndarray:
        """Show `count` random shapes from those in use, each at a random place, or a movie's next frames."""
        if self.footage:
            return self._play(step, self.position + 1 + np.arange(count))
        return self._show_anywhere(step, shapes.choose(self.seed, step, count, self.settings["use_first"]))

    def linger(self, step: int) -> np.ndarray:
        """Show the present shape again, at a new place. A drawing stays in the middle."""
        if self.current == UNLISTED:
            return self.show(step, self.clean)
        if self.footage:
            return self._play(step, np.array([max(self.position, 0)]))
        return self._show_anywhere(step, np.array([self.current]))

    def random(self, step: int) -> np.ndarray:
        """Show a random shape, or skip to a random frame of a movie."""
        if self.footage:
            return self._play(step, shapes.choose(self.seed, step, 1, len(self.footage.edges)))
        return super().random(step)

    def show(self, step: int, picture: np.ndarray) -> np.ndarray:
        """Show the user's drawing, thinned, in the middle of the frame."""
        self._put_in_middle(UNLISTED, picture)
        return self._add_noise(step, self.seen[None], np.array([UNLISTED]))

    def two(self, step: int) -> np.ndarray:
        """Show the present shape, and another to its right."""
        in_use = self.settings["use_first"]
        skipped = shapes.choose(self.seed, step, 1, in_use - 1)[0]
        other = (self.current + 1 + skipped) % in_use
        self._put_in_middle(self.current, self.clean)
        self.beside = int(other)
        quarter = self.size // 4
        left = np.roll(self.seen, -quarter, axis=1)
        right = np.roll(self.framed(self.patterns.values[other]), quarter, axis=1)
        return self._add_noise(step, np.logical_or(left, right)[None], np.array([UNLISTED]))

    def rubbed(self, step: int) -> np.ndarray:
        """Show the present shape, with a square of it rubbed out."""
        self._put_in_middle(self.current, self.clean)
        self.hole = shapes.holes(self.seen[None], self.seed, step)[0]
        return self._add_noise(step, (self.seen & ~self.hole)[None], np.array([UNLISTED]))

    def _show_anywhere(self, step: int, indices: np.ndarray) -> np.ndarray:
        """Show some shapes, each at a random place, and make the last the present one."""
        mixed_sizes = self.settings["mixed_sizes"]
        wobble = self.settings["wobble"]
        frames, places = self.shapes.frames(indices, self.seed, step, self.size, mixed_sizes, wobble)
        self.current = int(indices[-1])
        self.clean = self.patterns.values[indices[-1]].copy()
        self.place = places[-1].copy()
        self.beside = UNLISTED
        self.hole = np.zeros_like(self.hole)
        return self._add_noise(step, frames, indices)

    def _play(self, step: int, positions: np.ndarray) -> np.ndarray:
        """Show some frames of the movie, and keep the last in view."""
        assert self.footage
        self._turn_to(int(positions[-1]) % len(self.footage.edges))
        noisy = self._add_noise(step, self.footage.at(positions), np.full(len(positions), UNLISTED))
        self.held_out = self.footage.is_held_out(positions)
        return noisy

    def _turn_to(self, position: int) -> None:
        """Put a frame of the movie in view. Its middle is what a drawing can be traced from."""
        assert self.footage
        frame = self.footage.edges[position]
        start = self.size // 2 - BOX // 2
        self.position = position
        self.current = 0
        self.clean = _as_pattern(frame[start : start + BOX, start : start + BOX])
        self.seen = frame.copy()
        self.place = np.full(2, self.size // 2)
        self.beside = UNLISTED
        self.hole = np.zeros_like(frame)

    def _put_in_middle(self, index: int, picture: np.ndarray) -> None:
        """Put one shape in the middle, whole and alone."""
        self.current = index
        self.clean = picture.copy()
        self.seen = self.framed(picture)
        self.place = np.full(2, self.size // 2)
        self.beside = UNLISTED
        self.hole = np.zeros_like(self.seen)

    def _add_noise(self, step: int, frames: np.ndarray, indices: np.ndarray) -> np.ndarray:
        """Return frames with noise, and record them as shown. `indices` says which shapes they hold."""
        noisy = shapes.speckle(frames, self.settings["noise"] / 100, self.seed, step)
        self.seen = noisy[-1].copy()
        self.dealt = shifted(self.dealt, indices)
        self.held_out = np.zeros(len(frames), bool)
        return noisy

    def ranges(self) -> Ranges:
        """Return the least and the most that each value in an opened save may be."""
        indices = dict.fromkeys(("stimuli.beside", "notes.added"), (UNLISTED, self.stimulus_count - 1))
        frames = dict.fromkeys(("stimuli.seen", "stimuli.hole"), (0, 1))
        last_frame = len(self.footage.edges) - 1 if self.footage else 0
        places = {"stimuli.place": (0, self.size - 1), "stimuli.position": (-1, last_frame)}
        return super().ranges() | indices | frames | places

    def require_shapes(self) -> None:
        """Refuse what makes no sense while a movie is playing."""
        if self.footage:
            raise UserError("a movie has no separate shapes; press ‹p› to pick a set of them")

    @property
    def chosen_number(self) -> int | None:
        return None if self.footage else super().chosen_number

    @verb
    def pick(self, by: int = 0, number: int | None = None) -> str:
        """Put shape `number`, from 1, or else the one `by` places on, in the middle. Return a message."""
        if self.footage:
            count = len(self.footage.edges)
            self._turn_to(picked(max(self.position, 0), by, number, among=count, noun="frame"))
            return f"Frame {self.position + 1:,} of {count:,}"
        super().pick(by, number)
        self._put_in_middle(self.current, self.clean)
        return f"Shape {self.current + 1} is {self.name(self.current)}"

    @verb
    def keep(self, picture: np.ndarray, name: str) -> str:
        """Add a drawing right after the shapes in use, and use it too."""
        self.require_shapes()
        strokes = thin(self.checked(picture) > -1)
        if not strokes.any():
            raise UserError("draw some strokes first")
        super().keep(_as_pattern(strokes), name)
        self.shapes = shapes.Shapes(self.patterns.values > 0)
        self.added = self.current
        return f"Added {self.name(self.current)}; keep going, and it will recruit features"


def _as_pattern(strokes: np.ndarray) -> np.ndarray:
    """Turn booleans into a pattern's values: black strokes on white."""
    return np.where(strokes, np.float32(1), np.float32(-1))
