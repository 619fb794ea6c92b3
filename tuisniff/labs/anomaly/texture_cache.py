"""Trains the anomaly lab's texture layer as good pictures arrive, and caches the slow results.

The texture layer rebuilds a picture's features (maps of its colours and edges) as a blend of good pictures',
and scores what is left over. It cannot learn one picture at a time. So it is trained anew, on all those
shown, now and then.

The good pictures are split into the learnable and the held-out; `good.learnable` holds the indices of the
former. The evaluation set is the held-out ones, with and without added faults. A calibration is the threshold
for the layer's scores. A suspect file is one that the user opens to have it judged, and `check` is the
command that judges such files without the screen.

A session that was saved with no texture layer goes on without one, until its folder is read again.
"""

from collections import deque
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from tuisniff.labkit.lab import Job
from tuisniff.labs.anomaly.detector import TextureCalibration, texture_features, texture_scores
from tuisniff.labs.anomaly.folds import folds_by_likeness
from tuisniff.labs.anomaly.good_images import EvaluationSet, GoodImages
from tuisniff.models.texture import TextureLayer, remembered
from tuisniff.stimuli.depth import as_floats

RETRAIN_GROWTH = 1.25  # the factor by which the pictures shown must grow before the layer is trained again

TrainingSet = tuple[int, ...]  # indices among all the good pictures


class TextureResults(NamedTuple):
    """A texture layer's threshold, and its maps of scores for the good and faulty evaluation pictures."""

    calibration: TextureCalibration
    good_maps: np.ndarray
    faulty_maps: np.ndarray


class TextureCache:
    """The texture layer of a lab. It is derived, on demand, from two masks over the learnable pictures.

    `shown` marks those that the lab has been shown, and `studied` those that the layer is trained on.
    Once it is trained on them all, and there is no noise, it is `complete`: its calibration is then the very
    one that `check` makes, and a suspect file is judged as `check` judges it, by a layer that has the
    held-out pictures too.
    """

    STATE = ("shown", "studied", "suspect")  # the attributes that are saved

    def __init__(self, good: GoodImages, evaluation_set: EvaluationSet) -> None:
        self.evaluation_set = evaluation_set
        self._good = good
        self._all_pictures = tuple(range(len(good.originals)))
        self._features_by_index: dict[int, np.ndarray] = {}
        # Each cache is keyed by the training set, so that a rewind finds the right entry.
        self._cached_layer = lru_cache(3)(self._train)
        self._cached_results = lru_cache(8)(self._evaluate)
        self._cached_half_size = lru_cache(2)(self._half_size_pictures)
        self._ready: deque[tuple[EvaluationSet, TrainingSet]] = deque(maxlen=3)  # these need no job
        self.suspect = ""  # the name of the last suspect file
        self.brainwash()

    def brainwash(self) -> None:
        """Forget which pictures have been shown and trained on."""
        self.shown = np.zeros(len(self._good.learnable), bool)
        self.studied = np.zeros(len(self._good.learnable), bool)

    def add(self, indices: np.ndarray) -> None:
        """Note that these learnable pictures have been shown."""
        for index in self._good.learnable[indices].tolist():
            self._features(index)  # computed now, which spreads the work over the steps
        self.shown[indices] = True

    def retrain_if_due(self, in_use: int) -> None:
        """Train on all the pictures shown, if they have grown enough or include all the first `in_use`."""
        self.studied = self._next_studied(self.shown, in_use).copy()

    def _next_studied(self, shown: np.ndarray, in_use: int) -> np.ndarray:
        """Return the mask to train on: `shown` if retraining is due, or else the present `studied`."""
        has_grown = shown.sum() >= RETRAIN_GROWTH * self.studied.sum()
        return shown if has_grown or shown[:in_use].all() else self.studied

    def background_job(self, coming: np.ndarray | None = None, in_use: int = 0) -> Job | None:
        """Return a job that fills the caches, or None if they are filled.

        It is for the layer as it stands or, given the `coming` pictures, as it will be retrained after them.
        """
        studied = self.studied
        if coming is not None:
            shown = self.shown.copy()
            shown[coming] = True
            studied = self._next_studied(shown, in_use)
        evaluation_set = self.evaluation_set
        training_set = self._training_set(studied)
        if not training_set or (evaluation_set, training_set) in self._ready:
            return None

        def fill_caches() -> None:
            try:
                self._cached_results(evaluation_set, training_set)
                self._cached_half_size(training_set)
                _ = evaluation_set.greys  # reading it fills its cache
            finally:
                self._ready.append((evaluation_set, training_set))

        return fill_caches

    @property
    def complete(self) -> bool:
        """Whether the layer is trained on every learnable picture, and the evaluation set has no noise."""
        return self._is_complete(self.evaluation_set, self._training_set(self.studied))

    def _is_complete(self, evaluation_set: EvaluationSet, training_set: TrainingSet) -> bool:
        return len(training_set) == len(self._good.learnable) and not evaluation_set.noise

    def layer(self, is_suspect: bool = False) -> TextureLayer:
        """Return the layer that judges a suspect file, or the one that judges any other picture."""
        return self._cached_layer(self._training_set_for(is_suspect))

    def results(self) -> TextureResults:
        """Return the present layer's results on the evaluation set."""
        key = (self.evaluation_set, self._training_set(self.studied))
        if key not in self._ready:
            self._ready.append(key)
        return self._cached_results(*key)

    def recalled(self, picture: np.ndarray, is_suspect: bool) -> np.ndarray:
        """Blend the good pictures, at half size, as the layer blends their features to match this one's."""
        weights, _ = self.layer(is_suspect).recall(texture_features(picture[None]))  # (1, pictures kept)
        return np.tensordot(weights[0], self._cached_half_size(self._training_set_for(is_suspect)), 1)

    def _training_set_for(self, is_suspect: bool) -> TrainingSet:
        """Return the pictures to train on: those studied or, for a suspect file once `complete`, all."""
        if is_suspect and self.complete:
            return self._all_pictures
        return self._training_set(self.studied)

    def _training_set(self, studied: np.ndarray) -> TrainingSet:
        """Turn a mask over the learnable pictures into indices among all the good ones."""
        return tuple(self._good.learnable[studied].tolist())

    def _features(self, index: int) -> np.ndarray:
        """Return the cached features of one good picture, as (channels, height, width)."""
        if index not in self._features_by_index:
            self._features_by_index[index] = texture_features(self._good.originals[index][None])[0]
        return self._features_by_index[index]

    def _train(self, training_set: TrainingSet) -> TextureLayer:
        """Train a layer on a training set. `remembered` thins a large set evenly to what a layer can keep."""
        kept = np.take(training_set, remembered(len(training_set)))
        return TextureLayer.learn(np.stack([self._features(index) for index in kept.tolist()]))

    def _half_size_pictures(self, training_set: TrainingSet) -> np.ndarray:
        """Return the pictures that `_train` keeps of a training set, at half their height and width."""
        kept = np.take(training_set, remembered(len(training_set)))
        return as_floats(self._good.originals[kept, ::2, ::2])

    def _evaluate(self, evaluation_set: EvaluationSet, training_set: TrainingSet) -> TextureResults:
        """Score the evaluation set with the layer for a training set, and set that layer's threshold."""
        layer = self._cached_layer(training_set)
        good_maps = layer.respond(evaluation_set.features.good)
        faulty_maps = layer.respond(evaluation_set.features.faulty)
        if self._is_complete(evaluation_set, training_set):
            calibration = self._cross_validated_calibration
        else:
            calibration = TextureCalibration.from_scores(
                texture_scores(good_maps), texture_scores(faulty_maps), len(training_set)
            )
        return TextureResults(calibration, good_maps, faulty_maps)

    @cached_property
    def _cross_validated_calibration(self) -> TextureCalibration:
        """The threshold from all the good pictures, each scored by a layer that was trained without it."""
        features = np.stack([self._features(index) for index in self._all_pictures])
        fold = folds_by_likeness(self._cached_layer(self._all_pictures), features)
        return TextureCalibration.cross_validated(self._good.originals, features, fold)
