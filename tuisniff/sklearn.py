"""The neuron bank as a scikit-learn clusterer. It needs `pip install "tuisniff[sklearn]"`.

A bank is a group of neurons that compete for each input. Each neuron scores the input against its
`expectations`, which serve as a cluster's centre, and the one with the highest score (the loudest) wins.
`bank_.ponder` learns from rows, and `bank_.respond` returns each row's winner without learning. A naive
neuron or bank has learned nothing yet.
"""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from tuisniff.core.errors import UserError
from tuisniff.models.bank import NeuronBank
from tuisniff.models.interfaces.bank import Rule
from tuisniff.stimuli.patterns.ranges import usual_ranges

try:
    from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
    from sklearn.cluster import kmeans_plusplus
    from sklearn.metrics import pairwise_distances_argmin
    from sklearn.utils import Tags, check_array, gen_batches
    from sklearn.utils.validation import check_is_fitted, check_random_state, validate_data
except ImportError as error:
    raise ImportError('this needs scikit-learn 1.6 or later: pip install "tuisniff[sklearn]"') from error

FLOATS = (np.float64, np.float32)  # rows of either are not copied, and any others become the first
CHUNK_SIZE = 2**15  # numbers that are scaled at a time, so that they stay in the cache
NO_LABEL = -1
RECENT = 200  # rows that `partial_fit` remembers, to tell an outlier in a small batch
MOST_REPEATS = 100_000  # rows that large weights may add to a pass
MOST_SEEDED_FROM = 5000  # rows among which k-means++ chooses
SEED_TRIALS = 16  # for each centre; with its usual three or so, it often spends one on an outlier


class BankClusterer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator):
    """Up to `n_clusters` neurons compete for the rows. Each column is scaled by its range, outliers aside.

    `rule` is the bank's learning rule, given as a name, a file or a subclass of `Rule`, and `settings` is a
    dictionary of the rule's parameters. Once fitted it has `labels_`, `cluster_centers_`, `inertia_` and
    `bank_`. Centres and distances are in the data's units. A row of `sample_weight` 2 counts as two rows.

    A row's cluster need not have the nearest centre, since the bank sees scaled columns. Under
    `rule="kmeans"` the centres start by k-means++. Other rules may merge clusters that are a hundred times
    closer to each other than to a further one. Weights that average under 1 count by their proportions.
    `partial_fit` does poorly on rows that are sorted by class, unless there are neurons to spare.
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

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def fit(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Start afresh, and go through the rows `passes` times, in random order."""
        if not isinstance(self.passes, int | np.integer) or self.passes < 1:
            raise UserError(f"passes must be a whole number of at least 1, not {self.passes!r}")
        rows = validate_data(self, X, dtype=FLOATS)
        weights = _checked_weights(sample_weight, len(rows))
        order = _fixed_order(rows, weights)
        shown = rows[order[_repeats(weights[order])]]
        rng = check_random_state(self.random_state)
        inputs = self._start_afresh(shown, rng)
        for _ in range(self.passes):
            self.bank_.ponder(rng.permutation(inputs))
        self._describe(rows, weights)
        return self

    def partial_fit(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Learn from the rows once, in order. A neuron keeps its label, and `labels_` is of these rows."""
        is_first_call = not hasattr(self, "bank_")
        rows = validate_data(self, X, dtype=FLOATS, reset=is_first_call)
        weights = _checked_weights(sample_weight, len(rows))
        shown = rows[_repeats(weights)]
        if is_first_call:
            inputs = self._start_afresh(shown, check_random_state(self.random_state))
        else:
            self._widen_ranges(shown)
            inputs = self._scaled(shown)
        self.bank_.ponder(inputs)
        self._describe(rows, weights)
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Label each row by its winning neuron or, if that has no label, by the nearest neuron that has."""
        inputs = self._scaled(self._checked_rows(X))
        return self._labels_for(inputs, self.bank_.respond(inputs))

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Return the distance from each row to each centre, (rows, clusters)."""
        rows = self._checked_rows(X)
        return cdist(rows, self.cluster_centers_).astype(rows.dtype, copy=False)

    def score(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> float:
        """Return minus the sum of the squared distances from the rows to their clusters' centres."""
        rows = self._checked_rows(X)
        return -self._inertia(rows, self.predict(X), _checked_weights(sample_weight, len(rows)))

    @property
    def _n_features_out(self) -> int:
        """How many names `get_feature_names_out` gives."""
        return len(self.cluster_centers_)

    def _checked_rows(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return validate_data(self, X, dtype=FLOATS, reset=False)

    def _start_afresh(self, rows: np.ndarray, rng: np.random.RandomState) -> np.ndarray:
        """Make a new bank, and take each column's range from these rows. Return them, scaled."""
        seed = rng.randint(2**31 - 1)
        self.bank_ = NeuronBank(rows.shape[1], self.n_clusters, self.rule, seed, **(self.settings or {}))
        self.data_min_, self.data_max_ = usual_ranges(rows)
        self.neurons_ = np.empty(0, np.int64)  # the neuron that has each label
        self._overhangs = np.zeros((self.bank_.neurons, rows.shape[1]))
        self._recent = rows[-RECENT:].copy()
        inputs = self._scaled(rows)
        if self.bank_.settings["rule"] == "kmeans" and len(inputs) >= self.bank_.neurons:
            self._seed_centres(inputs, rng)
        return inputs

    def _seed_centres(self, inputs: np.ndarray, rng: np.random.RandomState) -> None:
        """Start each centre on a row, by k-means++.

        On its own the rule starts one only at a fixed distance from the others, so rows that lie closer
        together than that would all share a centre.
        """
        if len(inputs) > MOST_SEEDED_FROM:
            inputs = inputs[rng.randint(len(inputs), size=MOST_SEEDED_FROM)]
        seeds, _ = kmeans_plusplus(
            inputs.astype(float), self.bank_.neurons, random_state=rng, n_local_trials=SEED_TRIALS
        )
        self.bank_.expectations[:] = seeds
        self.bank_.ponder(seeds)

    def _widen_ranges(self, rows: np.ndarray) -> None:
        """Widen the columns' ranges to cover these rows, without moving the centres in the data's units."""
        known = np.concatenate([self._recent, rows])
        self._recent = known[-RECENT:].copy()
        low, high = usual_ranges(known)
        if (low < self.data_min_).any() or (high > self.data_max_).any():
            has_learned = ~self.bank_.naive
            centres = self._unscaled(self.bank_.expectations[has_learned]) + self._overhangs[has_learned]
            self.data_min_ = np.minimum(self.data_min_, low)
            self.data_max_ = np.maximum(self.data_max_, high)
            self.bank_.expectations[has_learned] = self._scaled(centres)
            self._overhangs[has_learned] = self._overhang_of(centres)

    def _describe(self, rows: np.ndarray, weights: np.ndarray) -> None:
        """Give the next labels to the neurons that win for the first time, and set the fitted attributes."""
        inputs = self._scaled(rows)
        winners = self.bank_.respond(inputs)
        counts = weights > 0
        winning = np.unique(winners[counts])
        self.neurons_ = np.concatenate([self.neurons_, np.setdiff1d(winning, self.neurons_)])
        self.labels_ = self._labels_for(inputs, winners)

        # The bank sees outliers clipped. A cluster that is mostly of them lies beyond its neuron's place.
        is_clipped = np.asarray(((rows < self.data_min_) | (rows > self.data_max_)).any(axis=1))
        self._overhangs[winning] = 0
        for neuron in np.unique(winners[counts & is_clipped]):
            members = counts & (winners == neuron)
            if is_clipped[members].mean() > 0.5:
                self._overhangs[neuron] = np.median(self._overhang_of(rows[members]), axis=0)
        places = self._unscaled(self.bank_.expectations[self.neurons_])
        self.cluster_centers_ = places + self._overhangs[self.neurons_]
        self.inertia_ = self._inertia(rows, self.labels_, weights)

    def _overhang_of(self, rows: np.ndarray) -> np.ndarray:
        """Return how far each value lies beyond its column's range."""
        return rows - np.clip(rows, self.data_min_, self.data_max_)

    @np.errstate(over="ignore")
    def _inertia(self, rows: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> float:
        """Return the weighted sum of the squared distances from the rows to their clusters' centres."""
        total = 0.0
        for part in _chunks(rows):
            misses = rows[part] - self.cluster_centers_[labels[part]]
            total += np.einsum("ij,ij->i", misses, misses) @ weights[part]
        return float(total)

    def _labels_for(self, inputs: np.ndarray, winners: np.ndarray) -> np.ndarray:
        """Return the label of each input's winner or, if that has none, of the nearest neuron that has."""
        label_of_neuron = np.full(self.bank_.neurons, NO_LABEL, np.int64)
        label_of_neuron[self.neurons_] = np.arange(len(self.neurons_))
        labels = label_of_neuron[winners]
        unlabelled = labels == NO_LABEL
        if unlabelled.any():
            centres = self.bank_.expectations[self.neurons_]  # (labels, columns)
            labels[unlabelled] = pairwise_distances_argmin(inputs[unlabelled], centres)
        return labels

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
        for part in _chunks(rows):
            inside = np.clip(rows[part], self.data_min_, self.data_max_)
            inside -= middle
            inside /= half
            inputs[part] = np.clip(inside, -1, 1, out=inside)
        return inputs

    def _unscaled(self, inputs: np.ndarray) -> np.ndarray:
        """Map rows from the bank's units back to the data's."""
        middle, half = self._middles_and_half_ranges()
        return middle + half * inputs


def _chunks(rows: np.ndarray) -> Iterator[slice]:
    return gen_batches(len(rows), max(CHUNK_SIZE // rows.shape[1], 1))


def _checked_weights(sample_weight: ArrayLike | None, count: int) -> np.ndarray:
    """Return a weight for each of `count` rows, given those, one number for all, or None."""
    if sample_weight is None:
        return np.ones(count)
    if isinstance(sample_weight, int | float):
        sample_weight = np.full(count, sample_weight)
    weights = check_array(sample_weight, ensure_2d=False, dtype=float, input_name="sample_weight")
    if weights.shape != (count,):
        raise UserError(f"sample_weight must hold a number for each of the {count:,} rows")
    if weights.min() < 0 or weights.max() == 0:
        raise UserError("sample_weight must not be negative, and must not be all zero")
    return weights


def _fixed_order(rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return the rows that have weight, in an order that depends on their values alone, and not on units.

    Equal rows come together, so that repeating a row gives the very fit that weighting it does.
    """
    kept = np.flatnonzero(weights)
    if len(kept) < len(rows):
        rows = rows[kept]
    half_ranges = rows.max(axis=0) / 2 - rows.min(axis=0) / 2
    direction = np.random.default_rng(0).random(rows.shape[1]) / np.where(half_ranges > 0, half_ranges, 1)
    return kept[np.einsum("ij,j->i", rows, direction).argsort()]


def _repeats(weights: np.ndarray) -> np.ndarray:
    """Return the index of each row, in order, as often as its weight says.

    Weights that are small, or very large, count only by their proportions.
    """
    ends = weights.cumsum()
    rows = np.count_nonzero(weights)
    count = round(np.clip(ends[-1], rows, rows + MOST_REPEATS))
    # One place falls in each equal share of the total. At even steps, they could miss every other row.
    places = np.arange(count) + np.random.default_rng(0).uniform(0.001, 0.999, count)
    return ends.searchsorted(places * (ends[-1] / count))
