"""Lines at random angles, or views of a photograph's edges."""

from pathlib import Path

import numpy as np

from tuisniff.core.errors import UserError, printable
from tuisniff.core.parameters import Parameter, Parameters, Settings, Size
from tuisniff.core.state import Ranges, State
from tuisniff.labkit.commands import verb
from tuisniff.labkit.source import NOISE, Source, square
from tuisniff.stimuli import lines, strokes

NO_ANGLE = -1.0  # of a drawing, or a view of a photograph
TURN = np.pi / len(lines.ANGLES)  # from one picked line to the next


class LineSource(Source):
    PARAMETERS = Parameters(
        NOISE,
        Parameter("use_first", lines.ANY_ANGLE, "How many angles lines may have; 9 allows any", 1),
    )
    STATE = ("angle", "picked", "clean", "seen")
    LEARNER_PARAMETERS = ("size",)

    def __init__(self, seed: int, settings: Settings, data: State) -> None:
        super().__init__(seed, settings, data)
        self.size: int = settings["size"]
        self.photograph = lines.Views(data["edges"], self.size) if data else None
        self.largest_batch = max(2**19 // self.size**2, 32)
        self.angle = NO_ANGLE  # of the line
        self.picked = 0  # the last view picked from a photograph
        self.pick(number=1)

    @classmethod
    def read(cls, path: Path | None, size: Size | None) -> tuple[State, Settings]:
        settings = square(size, "sheet")
        if path is None:
            return {}, settings
        from tuisniff.stimuli.images import fit_within, read_brightness, resize  # Pillow is slow to import

        try:
            if path.is_dir():
                raise UserError("the sheet takes one photograph, not a folder")
            image = read_brightness(path)
            edges = lines.find_edges(resize(image, fit_within(image.shape, lines.CANVAS)))
        except UserError as error:
            raise UserError(f"{path}: {error}") from None
        return {"edges": edges, "label": printable(path.stem)}, settings

    @classmethod
    def count(cls, data: State) -> int:
        return 1 if data else lines.ANY_ANGLE

    @property
    def pad(self) -> np.ndarray:
        return strokes.to_pad(self.clean)

    @property
    def shown(self) -> str:
        """What a sentence calls the present input."""
        if self.angle != NO_ANGLE:
            return f"a line at {round(np.degrees(self.angle)) % 180}°"
        return "a view of edges" if self.photograph else "your drawing"

    def stream(self, step: int, count: int) -> np.ndarray:
        if self.photograph:
            return self._present(step, self.photograph.frames(self.seed, step, count), NO_ANGLE)
        use_first = self.settings["use_first"]
        angle = lines.line_angles(self.seed, step + count - 1, 1, use_first)[0]
        return self._present(step, lines.random_lines(self.seed, step, count, self.size, use_first), angle)

    def linger(self, step: int) -> np.ndarray:
        return self._present(step, self.clean[None], self.angle)

    def show(self, step: int, picture: np.ndarray) -> np.ndarray:
        return self._present(step, strokes.to_frame(picture, self.size)[None], NO_ANGLE)

    def _present(self, step: int, frames: np.ndarray, angle: float) -> np.ndarray:
        noisy = lines.scatter(frames, self.settings["noise"] / 100, self.seed, step)
        self.angle = float(angle)
        self.clean = frames[-1].copy()
        self.seen = noisy[-1].copy()
        return noisy

    @verb
    def pick(self, by: int = 0, number: int | None = None) -> str:
        """Turn a line through the middle, or move to another part of the photograph."""
        most = 1 if self.photograph else len(lines.ANGLES)
        if number is not None and not 1 <= number <= most:
            raise UserError(
                "press ‹]› for another view" if self.photograph else f"choose an angle from 1 to {most}"
            )
        if self.photograph:
            self.angle = NO_ANGLE
            self.picked = 0 if number else (self.picked + by) % 2**32
            self.clean = self.photograph.frames(self.seed, self.picked, 1)[0].copy()
        else:
            turned = (round(max(self.angle, 0) / TURN) + by) % most * TURN
            self.angle = float(lines.ANGLES[number - 1] if number else turned)
            self.clean = lines.central_line(self.size, self.angle)
        self.seen = self.clean.copy()
        return f"Picked {self.shown}"

    def ranges(self) -> Ranges:
        frames = dict.fromkeys(("stimuli.clean", "stimuli.seen", "data.edges"), (0, 1))
        return {"stimuli.angle": (NO_ANGLE, np.pi), "stimuli.picked": (0, 2**32), **frames}
