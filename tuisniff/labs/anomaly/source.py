"""Good images to learn from, and probes, which come into view and are never learned."""

from pathlib import Path

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Parameter, Parameters, Settings, Size
from tuisniff.core.state import Ranges, State
from tuisniff.labkit.commands import picked, verb
from tuisniff.labkit.source import NOISE, Source
from tuisniff.labs.anomaly.specimens import Specimens, good_count
from tuisniff.labs.anomaly.verdict import hold_out
from tuisniff.stimuli.chance import uniforms
from tuisniff.stimuli.depth import as_floats

PROBE_STAYS = 100  # steps for which a probe stays in view while learning goes on behind it
CHOICE, INPUT_NOISE, EXAM_NOISE = range(3)  # channels of chance


class ExampleSource(Source):
    """A step on a probe gives the learner an empty batch."""

    PARAMETERS = Parameters(NOISE, Parameter("use_first", 2000, "How many good images are learned from", 1))
    STATE = ("current", "clean", "probe_name", "probe_number", "probe_until")

    largest_batch = 64

    def __init__(self, seed: int, settings: Settings, data: State) -> None:
        super().__init__(seed, settings, data)
        self.good = Specimens(data, seed)
        self.probe_number = self.probe_until = 0
        self.latest = np.empty(0, int)  # which of the learnable images made the last batch
        self._turn_to(0)

    @classmethod
    def read(cls, path: Path | None, size: Size | None) -> tuple[State, Settings]:
        if size:
            raise UserError("the anomaly lab takes its size from its images; leave the size out")
        if path is None:
            return {}, {}
        from tuisniff.stimuli.recordings import load_recordings

        data = load_recordings(path, colour=True).state()
        return data, {"use_first": cls.count(data)}

    @classmethod
    def count(cls, data: State) -> int:
        return len(hold_out(good_count(data))[0])

    @property
    def pad(self) -> np.ndarray:
        if not self.probe_name:
            return np.full(self.pad_shape, -1, np.float32)
        return self.good.as_drawing(self.probe_number, self.clean)

    @property
    def pad_shape(self) -> tuple[int, ...]:
        return self.good.pad_shape

    def noisy(self, images: np.ndarray, first: int) -> np.ndarray:
        return self.good.noisy(images, self.settings["noise"], first, INPUT_NOISE)

    def choices(self, step: int, count: int) -> np.ndarray:
        """Which of the learnable images so many steps show."""
        return (uniforms(self.seed, step, count, 1, CHOICE)[:, 0] * self.settings["use_first"]).astype(int)

    def stream(self, step: int, count: int) -> np.ndarray:
        indices = self.choices(step, count)
        if self.probe_name and step + count <= self.probe_until:
            self.current = int(indices[-1])
        else:
            self._turn_to(int(indices[-1]))
        return self._lessons(step, indices)

    def random(self, step: int) -> np.ndarray:
        self.probe_name = ""
        return self.stream(step, 1)

    def linger(self, step: int) -> np.ndarray:
        if self.probe_name:
            return self.probe(step, self.clean, self.probe_name)
        return self._lessons(step, np.array([self.current]))

    def show(self, step: int, picture: np.ndarray) -> np.ndarray:
        name = f"your drawing on {self.good.probe_name(self.probe_number)}"  # it is state, so saves hold it
        return self.probe(step, self.good.drawn_on(self.probe_number, picture), name)

    def probe(self, step: int, image: np.ndarray, name: str) -> np.ndarray:
        self.clean = np.array(image, np.float32)
        self.probe_name = name
        self.probe_until = step + 1 + PROBE_STAYS
        self.latest = self.latest[:0]
        return self.good.images[:0]

    def _lessons(self, step: int, indices: np.ndarray) -> np.ndarray:
        self.latest = indices
        return self.noisy(self.good.images[self.good.learnable[indices]], step + 1)

    def _turn_to(self, index: int) -> None:
        self.current = index
        self.probe_name = ""
        self.clean = as_floats(self.good.originals[self.good.learnable[index]]).copy()

    @verb
    def pick(self, by: int = 0, number: int | None = None) -> str:
        self._turn_to(
            picked(self.current, by, number, among=self.stimulus_count, noun=f"good {self.good.noun}")
        )
        return f"Turned to {self.good.name(self.current)}; ‹l› learns from it"

    def ranges(self) -> Ranges:
        return {
            "stimuli.current": (0, self.stimulus_count - 1),
            "stimuli.probe_number": (0, 2**40),
            **dict.fromkeys(("data.images", "stimuli.clean"), (-1e30, 1e30)),
        }
