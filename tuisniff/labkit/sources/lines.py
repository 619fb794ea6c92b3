"""A source of lines at random angles, or of views of photographs' edges.

A source chooses the inputs that a learner is shown. Here the learner is a sheet of nodes that learn
orientations, and a view is a square cut from the edges that were found in a photograph. `stream`, `linger`
and `show` each return a batch of noisy frames, (count, size, size). A verb is a method that a user's command
may call.
"""

from pathlib import Path

import numpy as np

from tuisniff.core.errors import UserError, printable
from tuisniff.core.parameters import Parameter, Parameters, Settings, Size
from tuisniff.core.state import Ranges, State
from tuisniff.labkit.commands import verb
from tuisniff.labkit.source import NOISE, Source, square
from tuisniff.stimuli import lines, strokes
from tuisniff.stimuli.reading import naming_in_errors

NO_ANGLE = -1.0  # of a drawing, or a view of a photograph
TURN = np.pi / len(lines.ANGLES)  # from one picked line to the next
BATCH_PIXELS = 2**19  # about the most in one batch of frames


class LineSource(Source):
    """Shows square frames of booleans: lines if its `data` is empty, or else views of `data["edges"]`."""

    PARAMETERS = Parameters(
        NOISE,
        Parameter("use_first", lines.ANY_ANGLE, "How many angles lines may have; 9 allows any", 1),
    )
    # The attributes that are saved. `clean` is the present frame, and `seen` is that frame with its noise.
    STATE = ("angle", "picked", "clean", "seen")
    LEARNER_PARAMETERS = ("size",)  # the learner's setting that is also the frame's side

    def __init__(self, seed: int, settings: Settings, data: State) -> None:
        super().__init__(seed, settings, data)
        self.size: int = settings["size"]
        self.photograph = lines.Views(data["edges"], self.size) if data else None
        self.largest_batch = max(BATCH_PIXELS // self.size**2, 32)
        self.angle = NO_ANGLE  # of the line
        self.picked = 0  # the last view picked from a photograph
        self.pick(number=1)

    @classmethod
    def read(cls, path: Path | None, size: Size | None) -> tuple[State, Settings]:
        """Return the data, which is photographs' edges or else empty, and the setting for `size`."""
        settings = square(size, "sheet")
        if path is None:
            return {}, settings
        from tuisniff.stimuli.edges import read_edges  # Pillow is slow to import

        with naming_in_errors(path):
            edges, used, among = read_edges(path)
        label = printable(path.resolve().stem)
        if among > 1:
            label += f", {used} of {among:,}"
        return {"edges": edges, "label": label}, settings

    @classmethod
    def count(cls, data: State) -> int:
        """Return the upper limit of the setting `use_first`, which is 1 for a photograph."""
        return 1 if data else lines.ANY_ANGLE

    @property
    def pad(self) -> np.ndarray:
        """The present frame, shrunk to the grid that the user draws on, from -1 (blank) to 1."""
        return strokes.to_pad(self.clean)

    @property
    def shown(self) -> str:
        """What a sentence calls the present input."""
        if self.angle != NO_ANGLE:
            return f"a line at {round(np.degrees(self.angle)) % 180}°"
        return "a view of edges" if self.photograph else "your drawing"

    def stream(self, step: int, count: int) -> np.ndarray:
        """Return the frames of `count` steps from `step` on: random lines, or random views."""
        if self.photograph:
            return self._present(step, self.photograph.frames(self.seed, step, count), NO_ANGLE)
        use_first = self.settings["use_first"]
        frames = lines.random_lines(self.seed, step, count, self.size, use_first)
        last_angle = lines.line_angles(self.seed, step + count - 1, 1, use_first)[0]
        return self._present(step, frames, last_angle)

    def linger(self, step: int) -> np.ndarray:
        """Return the present frame again, with new noise."""
        return self._present(step, self.clean[None], self.angle)

    def show(self, step: int, picture: np.ndarray) -> np.ndarray:
        """Return the user's drawing, enlarged to a frame."""
        return self._present(step, strokes.to_frame(picture, self.size)[None], NO_ANGLE)

    def _present(self, step: int, frames: np.ndarray, angle: float) -> np.ndarray:
        """Add noise to some frames and return them. Remember the last, and its `angle`."""
        noisy = lines.scatter(frames, self.settings["noise"] / 100, self.seed, step)
        self.angle = float(angle)
        self.clean = frames[-1].copy()
        self.seen = noisy[-1].copy()
        return noisy

    @verb
    def pick(self, by: int = 0, number: int | None = None) -> str:
        """Turn a line through the middle, or move to another part of the photograph."""
        if self.photograph:
            self._pick_view(self.photograph, by, number)
        else:
            self._pick_line(by, number)
        self.seen = self.clean.copy()
        return f"Picked {self.shown}"

    def _pick_view(self, photograph: lines.Views, by: int, number: int | None) -> None:
        """Make the view `by` places on the present one, or the first view if `number` is 1."""
        if number not in (None, 1):
            raise UserError("press ‹]› for another view")
        self.angle = NO_ANGLE
        self.picked = 0 if number else (self.picked + by) % 2**32
        self.clean = photograph.frames(self.seed, self.picked, 1)[0].copy()

    def _pick_line(self, by: int, number: int | None) -> None:
        """Make the present frame a central line: at angle `number`, from 1, or else turned `by` notches."""
        count = len(lines.ANGLES)
        if number is None:
            turns = round(max(self.angle, 0) / TURN) + by
            self.angle = float(turns % count * TURN)
        elif 1 <= number <= count:
            self.angle = float(lines.ANGLES[number - 1])
        else:
            raise UserError(f"choose an angle from 1 to {count}")
        self.clean = lines.central_line(self.size, self.angle)

    def ranges(self) -> Ranges:
        """Return the least and the most that each value in an opened save may be."""
        frames = dict.fromkeys(("stimuli.clean", "stimuli.seen", "data.edges"), (0, 1))
        return {"stimuli.angle": (NO_ANGLE, np.pi), "stimuli.picked": (0, 2**32), **frames}
