"""The good images of a lab, built in or a user's own, and the faults that can be put on those not learned."""

from functools import cached_property

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.state import State, unpack_names
from tuisniff.labs.anomaly.detector import grey
from tuisniff.labs.anomaly.verdict import hold_out
from tuisniff.stimuli.blemishes import BLEMISHES, blemish, marked
from tuisniff.stimuli.chance import uniforms
from tuisniff.stimuli.depth import as_floats
from tuisniff.stimuli.engines import DECIBELS, FAULTS, SHAPE, fault, run_ups

ENGINES = 224  # of which 200 may be learned
FAULTY = 12  # probes with a known fault, in each exam
PAD = (16, 23)  # the largest drawing grid that 80x24 shows whole
INK = 12.0  # dB that a drawing's full ink adds
PER_DECIBEL = 0.04  # of brightness, when a fault made for sound is put on a picture
ON_PICTURES = {"extra line": "scratch", "blob": "stain"}


def good_count(data: State) -> int:
    return len(data["images"]) if data else ENGINES


class Specimens:
    """`data` is empty for the built-in engines.

    `originals` are the good files as they were read, and `images` are what the error map sees of them.
    They differ only where the files are `textured`: pictures, read in colour for the texture layer.
    """

    def __init__(self, data: State, seed: int) -> None:
        self.seed = seed
        self.built_in = not data
        self.originals: np.ndarray = data["images"] if data else run_ups(seed, 0, ENGINES)
        self.textured = self.originals.shape[3:] in ((1,), (3,))
        if self.originals.ndim != 3 and not self.textured:
            raise UserError("the images have an impossible shape")
        self.images = np.stack([*map(grey, self.originals)]) if self.textured else self.originals
        self.shape: tuple[int, int] = self.images.shape[1], self.images.shape[2]
        self.top_pitch: float = data.get("top_pitch", 0.0)
        self.is_sound = self.built_in or bool(self.top_pitch)
        self.noun = "engine" if self.built_in else "recording" if self.is_sound else "image"
        self.learnable, self.held_out = hold_out(len(self.images))
        # Only a built-in engine's lines are known, so only there can one be taken away.
        self.faults = [kind for kind in FAULTS if self.built_in or kind != "missing line"]
        if self.textured:
            self.faults = list(BLEMISHES)
        self.range = DECIBELS[1] - DECIBELS[0]  # from dark to bright, which noise is measured by
        if data:
            self._names = unpack_names(data["labels"])
            if len(self._names) != len(self.images):
                raise UserError("the images and their names do not fit together")
            self.range = float(np.ptp(np.percentile(self.images[0], (1, 99)))) or 1.0
        scale = min(PAD[0] / self.shape[0], PAD[1] / self.shape[1], 1)
        self.pad_shape = max(round(self.shape[0] * scale), 1), max(round(self.shape[1] * scale), 1)

    def name(self, index: int) -> str:
        """What a sentence calls one of those that may be learned."""
        return f"engine {index + 1}" if self.built_in else self._names[self.learnable[index]]

    def probe(self, number: int) -> np.ndarray:
        """A good image that is never learned: a new engine for each number, or each held-out file in turn."""
        if self.built_in:
            return run_ups(self.seed, ENGINES + number, 1)[0]
        return as_floats(self.originals[self.held_out[number % len(self.held_out)]])

    def probe_name(self, number: int) -> str:
        return "a new engine" if self.built_in else self._names[self.held_out[number % len(self.held_out)]]

    def faulty(self, kind: str, number: int) -> tuple[np.ndarray, np.ndarray]:
        """That probe with a fault, and the mask of where the fault is."""
        if self.textured and (kind in BLEMISHES or kind in ON_PICTURES):
            ink = blemish(ON_PICTURES.get(kind, kind), self.originals.shape[1:], self.seed, number)
            coarse = _resized(ink, self.shape)
            return marked(self.probe(number), ink), coarse >= coarse.max() / 2
        change, mask = fault(kind, self.seed, ENGINES + number)
        if kind not in self.faults:
            raise UserError("only a built-in engine has known lines to take away; add a fault, or draw one")
        if self.shape != SHAPE:
            change = _resized(change, self.shape)
            mask = change >= change.max() / 2
        return self._changed(self.probe(number), change), mask

    @cached_property
    def test_faults(self) -> tuple[np.ndarray, np.ndarray]:
        """The faulty probes of every exam, and their masks."""
        probes, masks = zip(
            *(self.faulty(self.faults[n % len(self.faults)], n) for n in range(FAULTY)), strict=True
        )
        return np.array(probes), np.array(masks)

    def noisy(self, images: np.ndarray, noise: float, first: int, channel: int) -> np.ndarray:
        """At 100%, each pixel is pushed either way by up to the whole range from dark to bright."""
        if not (reach := noise / 100 * self.range):
            return images
        chance = uniforms(self.seed, first, len(images), images[0].size, channel)
        return images + 2 * reach * (chance.reshape(images.shape) - 0.5)

    def drawn_on(self, number: int, drawing: np.ndarray) -> np.ndarray:
        if self.textured:
            return marked(self.probe(number), _resized((drawing + 1) / 2, self.originals.shape[1:3]))
        return self._changed(self.probe(number), INK * _resized((drawing + 1) / 2, self.shape))

    def as_drawing(self, number: int, image: np.ndarray) -> np.ndarray:
        """How an image differs from that probe, as ink."""
        decibels = np.abs(grey(image - self.probe(number))) / (1 if self.is_sound else PER_DECIBEL)
        coarse = _resized(decibels, self.pad_shape)
        return np.where(coarse > coarse.max() / 2, np.float32(1), np.float32(-1))

    def _changed(self, image: np.ndarray, decibels: np.ndarray) -> np.ndarray:
        if not self.is_sound:  # a mark is dark on what is light, and light on what is dark
            decibels = decibels * np.where(image > 0.5, -PER_DECIBEL, PER_DECIBEL)
        return (image + decibels).astype(np.float32)


def _resized(values: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    from tuisniff.stimuli.images import resize  # Pillow is slow to import

    return resize(values, shape)
