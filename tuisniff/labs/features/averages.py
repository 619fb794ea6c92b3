"""What each feature has fired for: the running mean of the frames round its strongest spike in each.

A *feature* is a detector that is tried at every place of a frame, and a *spike* is a place where it fires.
The features lab draws these means as the features' tiles. Each of `network.plans` describes a layer: how many
`features` it has, and the `outer` radius of their inputs.
"""

from importlib import import_module
from types import ModuleType

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tuisniff.models.features import FeatureHierarchy

REACH = 12  # pixels each way from a spike
SIDE = 2 * REACH + 1
SAMPLE_EVERY = 3  # steps
# By layer:
RATES = (1 / 40, 1 / 24, 1 / 12)  # deeper features fire more rarely, so each sample counts for more
# The pixels by which a frame may be shifted to line it up with a mean. A deeper feature's inputs are each an
# OR over a patch, so it cannot tell such small shifts apart.
SLACK = (0, 1, 2)


def _kernels() -> ModuleType:
    """Import the kernels when they are first needed, so that the first frame does not wait for numba."""
    return import_module(f"{__package__}.average_kernels")


class SpikeTriggeredAverages:
    """A mean picture for each feature. They are only for display, and affect no learning."""

    STATE = ("means", "exposure")

    def __init__(self, network: FeatureHierarchy) -> None:
        self.means = np.zeros((network.features, SIDE, SIDE), np.float32)
        self.exposure = np.zeros(network.features, np.float32)  # from 0, never fired, towards 1
        counts = [plan.features for plan in network.plans]
        self._rates = np.repeat(np.array(RATES, np.float32), counts)
        self._slack = np.repeat(SLACK, counts)
        self._reach = np.repeat([min(int(plan.outer), REACH) for plan in network.plans], counts)

    def add(self, step: int, frames: np.ndarray, spikes: np.ndarray) -> None:
        """Take in the frames whose steps are multiples of `SAMPLE_EVERY`. The first frame is at `step`.

        `spikes` is (frames, features): the flat index of the pixel at which each fired most strongly, or -1.
        """
        sampled = slice(-step % SAMPLE_EVERY, None, SAMPLE_EVERY)
        frames = frames[sampled].copy()
        spikes = spikes[sampled].copy()
        _kernels().update_means(
            frames, spikes, self.means, self.exposure, self._rates, self._reach, self._slack
        )

    def crop(self, features: slice, side: int, centred: bool) -> np.ndarray:
        """Cut a square from each mean: round the spike if `centred`, and else round the brightest strokes."""
        means = self.means[features]
        if centred:
            margin = REACH - side // 2
            return means[:, margin : margin + side, margin : margin + side]
        padded = np.pad(means, ((0, 0), (1, 1), (1, 1)))
        tops = _brightest_window(padded.max(axis=2), side)
        lefts = _brightest_window(padded.max(axis=1), side)
        squares = sliding_window_view(padded, (side, side), (1, 2))
        return squares[np.arange(len(means)), tops, lefts]

    def reconstruct(self, frame: np.ndarray, features: np.ndarray, pixels: np.ndarray) -> np.ndarray:
        """Blend the means of `features`, laid at the `pixels` where they fired, into a frame from 0 to 1."""
        if not len(features):
            return np.zeros(frame.shape, np.float32)
        return _kernels().reconstruct(
            frame.copy(), features.astype(np.int64), pixels.astype(np.int64), self.means, self._slack
        )


def _brightest_window(profiles: np.ndarray, length: int) -> np.ndarray:
    """Return where each row's brightest run of `length` values starts. Its middle counts a little more."""
    weights = 1 - 0.2 * np.linspace(-1, 1, length, dtype=np.float32) ** 2
    return (sliding_window_view(profiles**2, length, axis=1) @ weights).argmax(axis=1)
