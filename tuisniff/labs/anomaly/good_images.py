"""The anomaly lab's good images, built in or a user's own, and the test images that are made from them.

The built-in ones are spectrograms of synthetic engines, in decibels. A user's are recordings, also as
spectrograms, or pictures. Some are held out, and never learned. A probe is a good image that is never
learned, shown as it is or with a fault added. The pad is the coarse grid on which the user draws a fault. The
lab has two detectors: the error map, which sees grey images, and the texture layer, which sees the colours
and edges of pictures. `data` is the dictionary that the user's folder was read into.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.state import State, unpack_names
from tuisniff.labs.anomaly.detector import grey, texture_features
from tuisniff.labs.anomaly.verdict import hold_out
from tuisniff.stimuli.blemishes import BLEMISHES, blemish, marked
from tuisniff.stimuli.depth import as_floats
from tuisniff.stimuli.engines import DECIBELS, FAULTS, SHAPE, fault, run_ups
from tuisniff.stimuli.randomness import uniforms

ENGINES = 224  # built-in spectrograms, of which 200 may be learned
TEST_FAULTS = 12  # probes with a known fault, in each evaluation
LARGEST_PAD = (16, 23)  # the largest drawing grid that 80x24 shows whole
INK_DECIBELS = 12.0  # what a drawing's full ink adds
BRIGHTNESS_PER_DECIBEL = 0.04  # when a fault made for sound is put on a picture
BLEMISH_FOR_FAULT = {"extra line": "scratch", "blob": "stain"}  # what a sound's fault is on a picture

# Independent streams of random numbers.
CHOICE_CHANNEL = 0
INPUT_NOISE_CHANNEL = 1
EVALUATION_NOISE_CHANNEL = 2


def good_count(data: State) -> int:
    """Return how many good images there are, including those that are held out."""
    return len(data["images"]) if data else ENGINES


class GoodImages:
    """The good images, split into the `learnable` and the `held_out`. Without `data`, they are built in.

    `originals` are the good files as they were read, and `images` are what the error map sees of them.
    They differ only where the files are `textured`: pictures, read in colour for the texture layer.
    """

    def __init__(self, data: State, seed: int) -> None:
        self.seed = seed
        self.built_in = not data
        self.top_pitch: float = data.get("top_pitch", 0.0)  # in Hz, if the files are recordings
        self.is_sound = self.built_in or bool(self.top_pitch)

        self.originals: np.ndarray = data["images"] if data else run_ups(seed, 0, ENGINES)
        self.textured = self.originals.shape[3:] in ((1,), (3,))  # they have an axis of colours
        if self.textured:
            self.images = np.stack([grey(picture) for picture in self.originals])
        elif self.originals.ndim == 3:
            self.images = self.originals
        else:
            raise UserError("the images have an impossible shape")
        self.shape: tuple[int, int] = self.images.shape[1], self.images.shape[2]
        self.pad_shape = _pad_shape(*self.shape)
        self.learnable, self.held_out = hold_out(len(self.images))  # two arrays of indices

        if self.built_in:
            self._value_range = DECIBELS[1] - DECIBELS[0]
        else:
            self._names = unpack_names(data["labels"])
            if len(self._names) != len(self.images):
                raise UserError("the images and their names do not fit together")
            self._value_range = float(np.ptp(np.percentile(self.images[0], (1, 99)))) or 1.0

    @property
    def noun(self) -> str:
        """What a sentence calls one of them."""
        if self.built_in:
            return "engine"
        return "recording" if self.is_sound else "image"

    @property
    def faults(self) -> list[str]:
        """The kinds of fault that can be put on them."""
        if self.textured:
            return list(BLEMISHES)
        # Only a built-in engine's lines are known, so only there can one be taken away.
        return [kind for kind in FAULTS if self.built_in or kind != "missing line"]

    def name(self, index: int) -> str:
        """Return the name of the learnable image with that index."""
        return f"engine {index + 1}" if self.built_in else self._names[self.learnable[index]]

    def probe(self, number: int) -> np.ndarray:
        """Return a good image that is never learned: a new engine, or each held-out file in turn."""
        if self.built_in:
            return run_ups(self.seed, ENGINES + number, 1)[0]
        return as_floats(self.originals[self._file_of_probe(number)])

    def probe_name(self, number: int) -> str:
        return "a new engine" if self.built_in else self._names[self._file_of_probe(number)]

    def _file_of_probe(self, number: int) -> int:
        """Return the index of the held-out image that a probe is made from. They are used in turn."""
        return self.held_out[number % len(self.held_out)]

    def faulty(self, kind: str, number: int) -> tuple[np.ndarray, np.ndarray]:
        """Return that probe with a fault, and the mask of where the fault is."""
        blemish_kind = BLEMISH_FOR_FAULT.get(kind, kind)
        if self.textured and blemish_kind in BLEMISHES:
            # The blemish is an ellipse of ink, from 0 to 1 at each pixel.
            ink = blemish(blemish_kind, self.originals.shape[1:], self.seed, number)
            coarse = _resized(ink, self.shape)
            return marked(self.probe(number), ink), coarse >= coarse.max() / 2
        change, mask = fault(kind, self.seed, ENGINES + number)  # in decibels, at the built-in `SHAPE`
        if kind not in self.faults:
            raise UserError("only a built-in engine has known lines to take away; add a fault, or draw one")
        if self.shape != SHAPE:
            change = _resized(change, self.shape)
            mask = change >= change.max() / 2
        return self._add_decibels(self.probe(number), change), mask

    @cached_property
    def test_faults(self) -> tuple[np.ndarray, np.ndarray]:
        """The faulty probes that every evaluation uses, and their masks. The kinds of fault take turns."""
        kinds = self.faults
        faulty = [self.faulty(kinds[number % len(kinds)], number) for number in range(TEST_FAULTS)]
        probes, masks = zip(*faulty, strict=True)
        return np.array(probes), np.array(masks)

    def noisy(self, images: np.ndarray, noise: float, first: int, channel: int) -> np.ndarray:
        """Return the images with uniform noise added. `noise` is a percentage.

        At 100%, a pixel moves either way by up to the range from dark to bright. `channel` chooses a stream
        of random numbers, and the images take theirs from its successive steps, starting at `first`.
        """
        amplitude = noise / 100 * self._value_range
        if not amplitude:
            return images
        draws = uniforms(self.seed, first, len(images), width=images[0].size, channel=channel)
        return images + 2 * amplitude * (draws.reshape(images.shape) - 0.5)

    def drawn_on(self, number: int, drawing: np.ndarray) -> np.ndarray:
        """Return that probe with a drawing on it, whose values run from -1 for blank to 1 for full ink."""
        ink = (drawing + 1) / 2
        if self.textured:
            return marked(self.probe(number), _resized(ink, self.originals.shape[1:3]))
        return self._add_decibels(self.probe(number), INK_DECIBELS * _resized(ink, self.shape))

    def as_drawing(self, number: int, image: np.ndarray) -> np.ndarray:
        """Return a drawing that has full ink where an image differs most from that probe."""
        decibels = np.abs(grey(image - self.probe(number)))
        if not self.is_sound:
            decibels = decibels / BRIGHTNESS_PER_DECIBEL
        coarse = _resized(decibels, self.pad_shape)
        return np.where(coarse > coarse.max() / 2, np.float32(1), np.float32(-1))

    def _add_decibels(self, image: np.ndarray, decibels: np.ndarray) -> np.ndarray:
        """Return the image with a fault added. Unless it is a sound, decibels are turned into brightness."""
        change = decibels
        if not self.is_sound:  # a mark is dark on what is light, and light on what is dark
            change = decibels * np.where(image > 0.5, -BRIGHTNESS_PER_DECIBEL, BRIGHTNESS_PER_DECIBEL)
        return (image + change).astype(np.float32)


class GoodAndFaulty(NamedTuple):
    """Two batches: the held-out images, and probes with known faults."""

    good: np.ndarray
    faulty: np.ndarray


class EvaluationSet:
    """The images that a learner is evaluated on, at one level of noise. Each form is made when first used."""

    def __init__(self, good: GoodImages, noise: float) -> None:
        self._good = good
        self.noise = noise

    def _images(self) -> GoodAndFaulty:
        """Return the held-out images and the test faults, with noise added."""
        good = self._good
        held_out = as_floats(good.originals[good.held_out])
        faulty, _ = good.test_faults
        return GoodAndFaulty(
            good.noisy(held_out, self.noise, 0, EVALUATION_NOISE_CHANNEL),
            good.noisy(faulty, self.noise, len(held_out), EVALUATION_NOISE_CHANNEL),
        )

    @property
    def fault_masks(self) -> np.ndarray:
        """Which pixels of each test fault are faulty, as (faults, height, width)."""
        _, masks = self._good.test_faults
        return masks

    @cached_property
    def greys(self) -> GoodAndFaulty:
        """The images as the error map sees them."""
        images = self._images()
        return GoodAndFaulty(
            np.stack([grey(image) for image in images.good]),
            np.stack([grey(image) for image in images.faulty]),
        )

    @cached_property
    def features(self) -> GoodAndFaulty:
        """The images as the texture layer sees them."""
        images = self._images()
        return GoodAndFaulty(texture_features(images.good), texture_features(images.faulty))


def _pad_shape(height: int, width: int) -> tuple[int, int]:
    """Shrink an image's shape, in proportion, until it fits the largest drawing pad."""
    most_rows, most_columns = LARGEST_PAD
    scale = min(most_rows / height, most_columns / width, 1)
    return max(round(height * scale), 1), max(round(width * scale), 1)


def _resized(values: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    from tuisniff.stimuli.images import resize  # Pillow is slow to import

    return resize(values, shape)
