"""Scores a network's guess at a movie, on frames that it has never learned from, beside trivial methods.

A *guess* is the pixels that the network says are lit. F1 is twice the right guesses, divided by all guesses
plus all lit pixels. An exam is a few *clips* of `CLIP` frames. It is sat twice with learning off: once as it
is, and once with a round *patch* over each clip, which hides the pixels behind it.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from tuisniff.core.state import digest
from tuisniff.labkit.measure import f1_of_masks
from tuisniff.labkit.sources.movie import MovieSource
from tuisniff.models.custom.files import muted
from tuisniff.models.layers import IntraLearningNetwork
from tuisniff.stimuli.movies import CLIP, disc

RADIUS = 3  # of the patch behind which `filled_in` is measured
CLIPS = 18
UNSEEN = CLIP * 10**12  # a position in the movie of shapes that no run will reach
LEAD_IN = 6  # frames at the start of a clip of footage, which are shown but not scored
BLUR = 2.0  # the width of the control's Gaussian, in pixels
BLUR_LEVELS = np.linspace(0.05, 0.6, 12)  # the control lights a pixel above whichever of these suits it best


class Marks(NamedTuple):
    """The F1 of some guesses."""

    guessed: float  # of all pixels, with no patch
    filled_in: float  # of those behind a patch


class Exam:
    """Clips to guess at. `frames` is (clips * CLIP, size, size), and `shown` is the same with any noise.

    Only the frames that `scored` marks count. Each clip's patch is centred on one of their lit pixels.
    """

    def __init__(
        self,
        frames: np.ndarray,
        shown: np.ndarray | None = None,
        scored: np.ndarray | None = None,
        radius: float = RADIUS,
    ) -> None:
        self.shown = frames if shown is None else shown
        self._scored = np.ones(len(frames), bool) if scored is None else scored
        self._truth = frames & self._scored[:, None, None]
        size = frames.shape[1]
        rng = np.random.default_rng(0)
        patches = []
        for clip in self._truth.reshape(-1, CLIP, size, size):
            lit = np.argwhere(clip)
            _, row, column = rng.choice(lit) if len(lit) else (0, 0, 0)
            patches.append(disc(size, row, column, radius))
        self.hidden = np.repeat(patches, CLIP, axis=0)

    @classmethod
    def on(cls, source: MovieSource, radius: float = RADIUS) -> "Exam":
        """Set an exam on new clips of a source's shapes, or on the held-out part of its footage."""
        if not source.footage:
            frames, _ = source.frames(UNSEEN, CLIPS * CLIP)
            return cls(frames, source.noisy(frames, UNSEEN), radius=radius)
        held_out = source.footage.held_out
        ends = np.linspace(held_out[: CLIP - LEAD_IN][-1], held_out[-1], CLIPS).astype(int)
        positions = ends[:, None] + np.arange(1 - CLIP, 1)
        scored = (positions >= held_out[0]) & (np.arange(CLIP) >= LEAD_IN)
        frames = source.footage.at(positions.ravel())
        return cls(frames, source.noisy(frames, UNSEEN), scored.ravel(), radius)

    def sit(self, network: IntraLearningNetwork) -> Marks:
        """Mark a network. It does not change."""
        guess = network.guess(network.rehearse(self.shown))
        patched_guess = network.guess(network.rehearse(self.shown, self.hidden), self.hidden)
        return Marks(self.mark(guess), self.mark(patched_guess, behind_patch=True))

    @cached_property
    def repeating(self) -> Marks:
        """The marks for guessing that nothing has moved. This control is shown what the patch hid, too."""
        last = np.roll(self.shown, 1, axis=0)
        return Marks(self.mark(last), self.mark(last, behind_patch=True))

    def blurring(self, blind_spot: float) -> float:
        """Return `guessed` for a blur of the pixels that are at least `blind_spot` away."""
        kernel = np.where(self._distances < blind_spot, 0, self._gaussian)
        blurred = _convolved(self.shown, kernel) / kernel.sum()
        return max(self.mark(blurred > level) for level in BLUR_LEVELS)

    @cached_property
    def blurring_in(self) -> float:
        """`filled_in` for a blur of what lies round the patch."""
        ink = _convolved(self.shown & ~self.hidden, self._gaussian)
        weight = _convolved(~self.hidden[::CLIP], self._gaussian).repeat(CLIP, axis=0)
        return max(self.mark(ink > level * weight, behind_patch=True) for level in BLUR_LEVELS)

    @property
    def _distances(self) -> np.ndarray:
        """Each pixel's distance from the first, by the shorter way round the frame."""
        size = self.shown.shape[1]
        gaps = np.minimum(np.arange(size), size - np.arange(size))
        return np.hypot(gaps[:, None], gaps)

    @property
    def _gaussian(self) -> np.ndarray:
        return np.exp(-0.5 * (self._distances / BLUR) ** 2)

    def mark(self, guess: np.ndarray, behind_patch: bool = False) -> float:
        """Return the F1 of a guess at each frame: of all its pixels, or of those behind the patch."""
        counts = self._scored[:, None, None]
        if behind_patch:
            counts = counts & self.hidden
        return f1_of_masks(guess & counts, self._truth & counts)


class Examiner:
    """Holds the exam that suits some settings, and remembers marks so that none is worked out twice."""

    def __init__(self, conditions: str, exam: Exam) -> None:
        self.conditions = conditions  # a hash of all that the marks depend on, other than what was learned
        self.exam = exam
        self.untrained: dict[str, float] | None = None  # the measures of a new network
        self._latest: dict[str, Marks] = {}  # by a hash of the network

    def sit(self, network: IntraLearningNetwork) -> Marks:
        state = digest(network.state())
        marks = self._latest.get(state)
        if marks is None:
            with muted():  # whatever a user's rule prints is dropped
                marks = self.exam.sit(network)
            self._latest = {state: marks}
        return marks


def _convolved(frames: np.ndarray, kernel: np.ndarray) -> np.ndarray:
    """Convolve each frame, whose edges join up, with a kernel of the same size."""
    return np.fft.irfft2(np.fft.rfft2(frames) * np.fft.rfft2(kernel))
