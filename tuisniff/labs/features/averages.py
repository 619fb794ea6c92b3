"""What each feature has fired for: the running mean of the frames round its hardest spike in each."""

from importlib import import_module

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tuisniff.models.features import FeatureHierarchy, Peaks

REACH = 12  # pixels each way from a spike
SIDE = 2 * REACH + 1
EVERY = 3  # steps from one sitting to the next
RATES = (1 / 40, 1 / 24, 1 / 12)  # deeper features fire more rarely, so each sitting counts for more
SLACK = (0, 1, 2)  # how far a frame may be slid to line it up, since the OR hides that much from a feature


class Portraits:
    """Display alone reads these. They affect no learning."""

    STATE = ("means", "exposure")

    def __init__(self, network: FeatureHierarchy) -> None:
        self.means = np.zeros((network.features, SIDE, SIDE), np.float32)
        self.exposure = np.zeros(network.features, np.float32)  # from 0, never fired, towards 1
        counts = [plan.features for plan in network.plans]
        self._rates = np.repeat(np.array(RATES, np.float32), counts)
        self._slack = np.repeat(SLACK, counts)
        self._reach = np.repeat([min(int(plan.outer), REACH) for plan in network.plans], counts)

    def add(self, step: int, frames: np.ndarray, peaks: Peaks) -> None:
        """Take in those of the frames, from `step` on, that fall on a sitting."""
        due = slice(-step % EVERY, None, EVERY)
        fixed = self._rates, self._reach, self._slack
        import_module(f"{__package__}.exposing").expose(
            frames[due].copy(), peaks.pixels[due].copy(), self.means, self.exposure, *fixed
        )

    def tiles(self, features: slice, side: int, centred: bool) -> np.ndarray:
        """Squares cut from portraits: round the spike if `centred`, and else round the brightest strokes."""
        means = self.means[features]
        margin = REACH - side // 2
        if centred:
            return means[:, margin : margin + side, margin : margin + side]
        # A row counts by its brightest pixel, and a window by its rows, those in its middle a little more.
        window = 1 - 0.2 * np.linspace(-1, 1, side, dtype=np.float32) ** 2
        padded = np.pad(means, ((0, 0), (1, 1), (1, 1)))
        top, left = (
            (sliding_window_view(padded.max(axis=axis) ** 2, side, axis=1) @ window).argmax(axis=1)
            for axis in (2, 1)
        )
        return sliding_window_view(padded, (side, side), (1, 2))[np.arange(len(means)), top, left]

    def imagined(self, frame: np.ndarray, features: np.ndarray, pixels: np.ndarray) -> np.ndarray:
        """The portraits of `features`, each laid on the frame where it fired. From 0 to 1."""
        if not len(features):
            return np.zeros(frame.shape, np.float32)
        lay = import_module(f"{__package__}.exposing").lay
        return lay(frame.copy(), features.astype(np.int64), pixels.astype(np.int64), self.means, self._slack)


def sureness(tiles: np.ndarray) -> np.ndarray:
    """How often a tile's typical inked pixel is on: 1 if its feature always fires for the same strokes."""
    return (tiles**2).sum(axis=(1, 2)) / np.maximum(tiles.sum(axis=(1, 2)), 1e-6)
