"""The labelled patterns on which the model lab tests a classifier, or reads out a model's code.

A held-out pattern is one that is never taught. A probe is a pattern with the lab's present noise, which the
learner answers but does not learn. A readout is a linear map from a code to the classes.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from tuisniff.labkit.banks.measures import fixed_sample
from tuisniff.labkit.sources.patterns import PatternSource
from tuisniff.labs.model.source import Labels
from tuisniff.stimuli.randomness import uniforms

MOST_HELD_OUT = 1000  # that are tested
MOST_TAUGHT = 250  # that are tested
MOST_FITTED = 1000  # that a readout is fitted to
NOISE_CHANNEL = 1  # a stream of random numbers apart from the inputs', so that testing changes nothing
RIDGE = 1.0  # the penalty on a readout's squared weights


class Probes(NamedTuple):
    """Some of the set's patterns, with noise."""

    indices: np.ndarray  # in the set
    inputs: np.ndarray  # a row each
    labels: np.ndarray

    def share_right(self, answers: np.ndarray | np.integer) -> float:
        return float(np.mean(answers == self.labels)) if len(self.labels) else 0.0


class Tests:
    """The probes for the source's present data and settings. `taught` are the patterns that it deals."""

    def __init__(self, source: PatternSource, labels: Labels, taught: np.ndarray) -> None:
        self._source = source
        self._labels = labels
        self._taught = taught

    def _probes(self, indices: np.ndarray, most: int) -> Probes:
        source = self._source
        indices = indices[fixed_sample(len(indices), most)]
        size = source.clean.size
        inputs = source.patterns.values[indices].reshape(len(indices), size)
        if source.settings["noise"] and len(indices):
            # The first pattern's number keeps the noise of one set of probes apart from another's.
            first = int(indices[0]) * MOST_HELD_OUT
            inputs = source.noisy(inputs, uniforms(source.seed, first, len(indices), size, NOISE_CHANNEL))
        return Probes(indices, inputs, self._labels.of_pattern[indices])

    def inputs_now(self, probes: Probes) -> np.ndarray:
        """Return the probes' inputs as they would be shown now, which differs only if the set drifts."""
        return self._source.now(probes.inputs)

    @cached_property
    def held_out(self) -> Probes:
        """The patterns that are never taught, whether or not they are among those in use."""
        return self._probes(np.flatnonzero(self._labels.is_held_out), MOST_HELD_OUT)

    @cached_property
    def taught(self) -> Probes:
        return self._probes(self._taught, MOST_TAUGHT)

    @cached_property
    def fitted(self) -> Probes:
        """The patterns that a readout is fitted to. None of them is held out."""
        return self._probes(np.flatnonzero(self._labels.is_teachable), MOST_FITTED)

    @cached_property
    def commonest(self) -> float:
        """The accuracy of always naming the class that is taught most often."""
        return self.held_out.share_right(np.bincount(self._labels.of_pattern[self._taught]).argmax())

    @cached_property
    def input_readout(self) -> float:
        """The accuracy of a readout from the inputs themselves."""
        return self.readout(self.fitted.inputs.astype(float), self.held_out.inputs.astype(float))

    def readout(self, fitted_codes: np.ndarray, held_out_codes: np.ndarray) -> float:
        """Fit a ridge regression from codes to classes, and return its accuracy on the held-out codes."""
        mean = fitted_codes.mean(axis=0)
        spread = fitted_codes.std(axis=0).max() or 1  # so that the code's scale does not matter
        codes = (fitted_codes - mean) / spread
        classes, labels = np.unique(self.fitted.labels, return_inverse=True)
        targets = np.eye(len(classes))[labels]
        prior = targets.mean(axis=0)
        count, size = codes.shape
        if size <= count:
            weights = np.linalg.solve(codes.T @ codes + RIDGE * np.eye(size), codes.T @ (targets - prior))
        else:  # the same weights, from a smaller system
            weights = codes.T @ np.linalg.solve(codes @ codes.T + RIDGE * np.eye(count), targets - prior)
        scores = (held_out_codes - mean) / spread @ weights + prior
        return self.held_out.share_right(classes[scores.argmax(axis=1)])
