"""The anomaly lab's source: good images to learn from, and probes, which are shown but never learned.

A source decides what each step shows, and returns it as a batch, (images, height, width), for the learner.
Some good images are held out to set the threshold. The rest are learnable, and the first `use_first` of those
are in use. A probe is a good image that is never learned, with or without a fault, or a user's suspect file.
The pad is the grid on which the user draws a fault, from -1 (blank) to 1 (full ink).
"""

from pathlib import Path

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Parameter, Parameters, Settings, Size
from tuisniff.core.state import Ranges, State
from tuisniff.labkit.commands import picked, verb
from tuisniff.labkit.source import NOISE, Source
from tuisniff.labs.anomaly.good_images import CHOICE_CHANNEL, INPUT_NOISE_CHANNEL, GoodImages, good_count
from tuisniff.labs.anomaly.verdict import hold_out
from tuisniff.stimuli.depth import as_floats
from tuisniff.stimuli.randomness import uniforms

PROBE_STAYS = 100  # steps for which a probe stays in view while learning goes on behind it
LARGEST_VALUE = 1e30  # of a pixel in a suspect or a save


class ExampleSource(Source):
    """Shows good images at random. A step on a probe gives the learner an empty batch.

    `clean` is the image in view, before noise: a probe if there is a `probe_name`, or else the learnable
    image whose index is `current`.
    """

    PARAMETERS = Parameters(NOISE, Parameter("use_first", 2000, "How many good images are learned from", 1))
    STATE = ("current", "clean", "probe_name", "probe_number", "probe_until")  # the saved attributes

    largest_batch = 64  # the most steps that `stream` is asked for at once

    def __init__(self, seed: int, settings: Settings, data: State) -> None:
        super().__init__(seed, settings, data)
        self.good = GoodImages(data, seed)
        self.probe_number = 0  # of the good image that probes are made on
        self.probe_until = 0  # the step after which the probe leaves the view
        self.latest = np.empty(0, int)  # which of the learnable images made the last batch
        self._turn_to(0)

    @classmethod
    def read(cls, path: Path | None, size: Size | None) -> tuple[State, Settings]:
        """Read a folder of good files, and return the data with settings that put all of it in use.

        Without a path both are empty, which stands for the built-in images.
        """
        if size:
            raise UserError("the anomaly lab takes its size from its images; leave the size out")
        if path is None:
            return {}, {}
        from tuisniff.stimuli.recordings import load_recordings

        data = load_recordings(path, colour=True).state()
        return data, {"use_first": cls.count(data)}

    @classmethod
    def count(cls, data: State) -> int:
        """Return how many of the images are learnable."""
        learnable, _ = hold_out(good_count(data))
        return len(learnable)

    @property
    def shows_own_probe(self) -> bool:
        """Whether the image in view was made on good image `probe_number`, as a suspect file was not."""
        return self.probe_name.endswith(self.name_probe("", self.probe_number))

    def name_probe(self, fault: str, number: int) -> str:
        """Return the name of probe `number` with that fault on it. The name goes into saves."""
        return f"{fault} on {self.good.probe_name(number)}"

    @property
    def pad(self) -> np.ndarray:
        """The fault that was put on the probe in view, as a drawing. If none was, it is blank."""
        if not self.shows_own_probe:
            return np.full(self.pad_shape, -1, np.float32)
        return self.good.as_drawing(self.probe_number, self.clean)

    @property
    def pad_shape(self) -> tuple[int, ...]:
        return self.good.pad_shape

    def noisy(self, images: np.ndarray, first_step: int) -> np.ndarray:
        """Add the lab's noise to a batch, using the random numbers of the steps from `first_step` on."""
        return self.good.noisy(images, self.settings["noise"], first_step, INPUT_NOISE_CHANNEL)

    def choices(self, step: int, count: int) -> np.ndarray:
        """Return the index of the learnable image that each of `count` steps shows, from `step` on."""
        draws = uniforms(self.seed, step, count, width=1, channel=CHOICE_CHANNEL)[:, 0]
        return (draws * self.settings["use_first"]).astype(int)

    def stream(self, step: int, count: int) -> np.ndarray:
        """Return random good images for `count` steps. The last comes into view, unless a probe stays."""
        indices = self.choices(step, count)
        probe_stays = self.probe_name and step + count <= self.probe_until
        if probe_stays:
            self.current = int(indices[-1])
        else:
            self._turn_to(int(indices[-1]))
        return self._batch(step, indices)

    def random(self, step: int) -> np.ndarray:
        """Put away any probe, and return a batch of one random good image."""
        self.probe_name = ""
        return self.stream(step, 1)

    def linger(self, step: int) -> np.ndarray:
        """Return the image in view again, as a batch of one. For a probe, the batch is empty."""
        if self.probe_name:
            return self.probe(step, self.clean, self.probe_name)
        return self._batch(step, np.array([self.current]))

    def show(self, step: int, picture: np.ndarray) -> np.ndarray:
        """Bring into view a probe with the drawing `picture` on it, and return an empty batch."""
        name = self.name_probe("your drawing", self.probe_number)
        return self.probe(step, self.good.drawn_on(self.probe_number, picture), name)

    def probe(self, step: int, image: np.ndarray, name: str) -> np.ndarray:
        """Bring an image into view, and return an empty batch, so that it is not learned."""
        self.clean = np.array(image, np.float32)
        self.probe_name = name
        self.probe_until = step + 1 + PROBE_STAYS
        self.latest = self.latest[:0]
        return self.good.images[:0]

    def _batch(self, step: int, indices: np.ndarray) -> np.ndarray:
        """Return the learnable images at `indices`, with noise, and note the indices in `latest`."""
        self.latest = indices
        return self.noisy(self.good.images[self.good.learnable[indices]], step + 1)

    def _turn_to(self, index: int) -> None:
        """Bring a learnable image into view, in place of any probe."""
        self.current = index
        self.probe_name = ""
        self.clean = as_floats(self.good.originals[self.good.learnable[index]]).copy()

    @property
    def chosen_number(self) -> int | None:
        return self.current + 1

    @verb
    def pick(self, by: int = 0, number: int | None = None) -> str:
        """Turn to learnable image `number`, from 1, or else move on `by` so many. Return a message."""
        index = picked(self.current, by, number, among=self.stimulus_count, noun=f"good {self.good.noun}")
        self._turn_to(index)
        return f"Turned to {self.good.name(self.current)}; ‹l› learns from it"

    def ranges(self) -> Ranges:
        """Return the lowest and highest value that each entry of a save may have when it is opened."""
        return {
            "stimuli.current": (0, self.stimulus_count - 1),
            "stimuli.probe_number": (0, 2**40),
            "data.images": (-LARGEST_VALUE, LARGEST_VALUE),
            "stimuli.clean": (-LARGEST_VALUE, LARGEST_VALUE),
        }
