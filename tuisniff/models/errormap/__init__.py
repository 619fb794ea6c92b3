"""The error map: the first simulation in Michael Reiss's "Intra-Learning Networks"."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tuisniff.core.errors import UserError
from tuisniff.core.state import Ranges
from tuisniff.models.errormap.parameters import PARAMETERS
from tuisniff.models.learner import VAST, Learner, as_batch, kernels
from tuisniff.models.rings import ring_mask

MAX_WEIGHTS = 2**27  # half a gigabyte
QUARTER = 0.25  # images are scaled by this, so that the difference of any two finite numbers is finite


class ErrorMap(Learner):
    """A node for each pixel learns to predict it from the annulus around it. Faults are where nodes fail.

    An image is any finite numbers of `shape`, (height, width). Its map of scores is near 1 where the errors
    are those usual in good images. Other parameters are keyword arguments.
    """

    PARAMETERS = PARAMETERS
    STATE = ("weights", "mean", "spread", "usual", "showings")

    def __init__(self, shape: tuple[int, int] = (64, 96), seed: int = 0, **settings: Any) -> None:
        if np.shape(shape) != (2,) or not all(isinstance(n, int | np.integer) and n > 0 for n in shape):
            raise UserError(f"the shape must be a height and a width of at least 1, not {shape!r}")
        super().__init__(seed, **settings)
        self.shape = int(shape[0]), int(shape[1])
        if self.shape[0] * self.shape[1] * len(self._taps) > MAX_WEIGHTS:
            raise UserError(f"pixels x annulus may be at most {MAX_WEIGHTS:,}; use smaller images")
        self._require(4 * self.shape[0] * self.shape[1] * (len(self._taps) + 16), "use smaller images")
        # The weight that makes a node's prediction the plain average of its inputs, fewer near an edge.
        inside = np.pad(np.ones(self.shape, np.float32), self.settings["outer_radius"])
        inputs = sum(inside[y : y + self.shape[0], x : x + self.shape[1]] for y, x in self._taps)
        self._even = 1 / np.maximum(inputs, np.float32(1))
        self.brainwash()

    def ponder(self, x: ArrayLike) -> np.ndarray:
        """Learn from a good image, and return its scores."""
        return self._run(x, learning=True)

    def respond(self, x: ArrayLike) -> np.ndarray:
        """The anomaly score of each pixel. Nothing is learned."""
        return self._run(x, learning=False)

    def predict(self, x: ArrayLike) -> np.ndarray:
        """What each node expects of its pixel, in the image's own units. Nothing is learned."""
        return self._run(x, learning=False, predicting=True)

    def annulus(self, row: int, column: int) -> np.ndarray:
        """One node's weights in a square around its pixel, with NaN where it has no input."""
        if not (0 <= row < self.shape[0] and 0 <= column < self.shape[1]):
            raise UserError(f"there is no pixel at row {row}, column {column}")
        reach = self.settings["outer_radius"]
        square = np.full((2 * reach + 1, 2 * reach + 1), np.nan, np.float32)
        sources = self._taps - reach + (row, column)
        inside = ((sources >= 0) & (sources < self.shape)).all(1)
        square[*self._taps[inside].T] = self.weights[row, inside, column]
        return square

    @property
    def mean_image(self) -> np.ndarray:
        """The mean of the images learned lately, in their own units."""
        return self.mean / QUARTER

    def departure(self) -> np.ndarray:
        """How far each node's weights are from the plain average that they start as, relative to it."""
        return np.abs(self.weights - self._even[:, None]).mean(1) / self._even

    def brainwash(self) -> None:
        self.weights = np.repeat(self._even[:, None], len(self._taps), axis=1)
        self.mean = np.zeros(self.shape)
        self.spread = 0.0
        self.usual = np.zeros(self.shape, np.float32)
        self.showings = 0

    def _ranges(self) -> Ranges:
        return {"weights": (-VAST, VAST), "mean": (-1e31, 1e31), "spread": (0, np.inf), "usual": (0, np.inf)}

    def _portrait(self) -> np.ndarray:
        return self.mean_image[None]

    def _prepare(self) -> None:
        inner, outer, blur = (self.settings[name] for name in ("inner_radius", "outer_radius", "blur"))
        if inner > outer:
            raise UserError("inner_radius must not be above outer_radius")
        self._taps = np.ascontiguousarray(np.argwhere(ring_mask(inner, outer)))
        reach = round(3 * blur)
        bell = np.exp(-0.5 * (np.arange(-reach, reach + 1) / (blur or 1)) ** 2)
        self._bell = (bell / bell.sum()).astype(np.float32)
        self._rule = self._constants()

    def _run(self, x: ArrayLike, learning: bool, predicting: bool = False) -> np.ndarray:
        batch, single = as_batch(x, self.shape, np.float64)
        if not np.isfinite(batch).all():
            raise UserError("every pixel must be a finite number")
        scores = np.empty(batch.shape, np.float32)
        predictions = np.empty((len(batch) * predicting, *self.shape))
        learned = self.mean, self.spread, self.weights, self.usual, self.showings
        fixed = self._taps, self._even, self._bell, self._rule
        run = kernels("errormap.kernel").run
        self.spread = run(batch * QUARTER, *learned, *fixed, learning, scores, predictions)
        self.showings += len(batch) * learning
        result = predictions / QUARTER if predicting else scores
        return result[0] if single else result
