"""The neuron bank as a scikit-learn clusterer. It needs `pip install "tuisniff[sklearn]"`.

A bank is a group of neurons that compete for each input. Each neuron scores the input against its
`expectations`, which serve as a cluster's centre, and the one with the highest score (the loudest) wins.
`bank_.ponder` learns from rows, and `bank_.respond` returns each row's winner without learning. A naive
neuron or bank has learned nothing yet.
"""

from copy import deepcopy
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from tuisniff.core.errors import UserError
from tuisniff.models.bank import NeuronBank
from tuisniff.models.interfaces.bank import Rule

try:
    from sklearn.base import BaseEstimator, ClusterMixin
    from sklearn.metrics import pairwise_distances_argmin
    from sklearn.utils import gen_batches
    from sklearn.utils.validation import check_is_fitted, check_random_state, validate_data
except ImportError as error:
    raise ImportError('this needs scikit-learn 1.6 or later: pip install "tuisniff[sklearn]"') from error

FLOATS = (np.float64, np.float32)  # rows of either are not copied, and any others become the first
CHUNK_SIZE = 2**15  # numbers that are scaled at a time, so that they stay in the cache
NO_LABEL = -1


class BankClusterer(ClusterMixin, BaseEstimator):
    """Up to `n_clusters` neurons compete for the rows. Each column is scaled by its own range.

    `rule` is the bank's learning rule, given as a name, a file or a subclass of `Rule`, and `settings` is a
    dictionary of the rule's parameters. Once fitted it has `labels_`, `cluster_centers_` (in the data's
    units) and `bank_`.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        rule: str | type[Rule] = "lasting",
        settings: dict[str, Any] | None = None,
        passes: int = 5,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.rule = rule
        self.settings = settings
        self.passes = passes
        self.random_state = random_state

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Unpickle from a copy, since joblib may map the arrays read-only and compiled code refuses those."""
        super().__setstate__(deepcopy(state))

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Start afresh, and go through the rows `passes` times, in random order."""
        if not isinstance(self.passes, int | np.integer) or self.passes < 1:
            raise UserError(f"passes must be a whole number of at least 1, not {self.passes!r}")
        rows = validate_data(self, X, dtype=FLOATS)
        rng = check_random_state(self.random_state)
        self._start_afresh(rows, rng)
        inputs = self._scaled(rows)
        for _ in range(self.passes):
            self.bank_.ponder(rng.permutation(inputs))
        self._assign_labels(inputs)
        return self

    def partial_fit(self, X: ArrayLike, y: object = None) -> Self:
        """Learn from the rows once, in order. A neuron keeps its label, and `labels_` is of these rows."""
        is_first_call = not hasattr(self, "bank_")
        rows = validate_data(self, X, dtype=FLOATS, reset=is_first_call)
        if is_first_call:
            self._start_afresh(rows, check_random_state(self.random_state))
        else:
            self._widen_ranges(rows)
        inputs = self._scaled(rows)
        self.bank_.ponder(inputs)
        self._assign_labels(inputs)
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Label each row by its winning neuron or, if that has no label, by the nearest neuron that has."""
        check_is_fitted(self)
        inputs = self._scaled(validate_data(self, X, dtype=FLOATS, reset=False))
        labels = self._labels_of(self.bank_.respond(inputs))
        unlabelled = labels == NO_LABEL
        if unlabelled.any():
            centres = self.bank_.expectations[self.neurons_]  # (labels, columns)
            labels[unlabelled] = pairwise_distances_argmin(inputs[unlabelled], centres)
        return labels

    def _start_afresh(self, rows: np.ndarray, rng: np.random.RandomState) -> None:
        """Make a naive bank, and take each column's range from these rows."""
        seed = rng.randint(2**31 - 1)
        self.bank_ = NeuronBank(rows.shape[1], self.n_clusters, self.rule, seed, **(self.settings or {}))
        self.data_min_ = rows.min(axis=0).astype(float)
        self.data_max_ = rows.max(axis=0).astype(float)
        self.neurons_ = np.empty(0, np.int64)  # the neuron that has each label

    def _widen_ranges(self, rows: np.ndarray) -> None:
        """Widen the columns' ranges to cover these rows, without moving the centres in the data's units."""
        low = np.minimum(self.data_min_, rows.min(axis=0))
        high = np.maximum(self.data_max_, rows.max(axis=0))
        if (low < self.data_min_).any() or (high > self.data_max_).any():
            has_learned = ~self.bank_.naive
            centres = self._unscaled(self.bank_.expectations[has_learned])
            self.data_min_ = low
            self.data_max_ = high
            self.bank_.expectations[has_learned] = self._scaled(centres)

    def _assign_labels(self, inputs: np.ndarray) -> None:
        """Give the next labels to the neurons that win for the first time, and set the fitted attributes."""
        winners = self.bank_.respond(inputs)
        self.neurons_ = np.concatenate([self.neurons_, np.setdiff1d(winners, self.neurons_)])
        self.labels_ = self._labels_of(winners)
        self.cluster_centers_ = self._unscaled(self.bank_.expectations[self.neurons_])

    def _labels_of(self, winners: np.ndarray) -> np.ndarray:
        """Return the label of each of these neurons, or `NO_LABEL`."""
        labels = np.full(self.bank_.neurons, NO_LABEL, np.int64)
        labels[self.neurons_] = np.arange(len(self.neurons_))
        return labels[winners]

    def _middles_and_half_ranges(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the middle of each column, and half of its range. Halving first avoids an overflow."""
        half_max = self.data_max_ / 2
        half_min = self.data_min_ / 2
        return half_max + half_min, half_max - half_min

    def _scaled(self, rows: np.ndarray) -> np.ndarray:
        """Map rows from the data's units to the bank's, which are float32 from -1 to 1."""
        middle, half = self._middles_and_half_ranges()
        inputs = np.empty(rows.shape, np.float32)
        half = np.where(half > 0, half, 1)  # a constant column becomes 0
        rows_at_once = max(CHUNK_SIZE // len(half), 1)
        for part in gen_batches(len(rows), rows_at_once):
            inside = np.clip(rows[part], self.data_min_, self.data_max_)
            inside -= middle
            inside /= half
            inputs[part] = np.clip(inside, -1, 1, out=inside)
        return inputs

    def _unscaled(self, inputs: np.ndarray) -> np.ndarray:
        """Map rows from the bank's units back to the data's."""
        middle, half = self._middles_and_half_ranges()
        return middle + half * inputs
