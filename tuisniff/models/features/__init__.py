"""The feature hierarchy: the thesis of Reiss's Intra-Learning Networks, with weights shared by all places."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tuisniff.core.errors import UserError
from tuisniff.core.state import Ranges, State
from tuisniff.models.custom import kinds
from tuisniff.models.custom.hosted import HostedLearner, built_in_parameters
from tuisniff.models.features.layer import Answers, FeatureLayer, Layers
from tuisniff.models.features.parameters import NAIVE_WEIGHT, PLANS, SHARED, Plan
from tuisniff.models.features.wiring import ring
from tuisniff.models.learner import VAST, as_batch
from tuisniff.models.primitives.features.contests import MOST_FEATURES
from tuisniff.models.primitives.features.shared import aligned

MOST_INPUTS = 64  # that a layer can pass on, as the bits of one number


class Peaks(NamedTuple):
    """Each feature's hardest spike in each frame. Both arrays are (frames, features)."""

    drives: np.ndarray  # 1 where it did not fire
    pixels: np.ndarray  # where it was, in reading order, or -1

    @property
    def fired(self) -> np.ndarray:
        """Whether the feature fired anywhere in the frame."""
        return self.pixels >= 0


class FeatureHierarchy(HostedLearner):
    """Layers of rival features, each learning to predict the layer below from a ring round a blind spot.

    A frame is a (size, size) torus of 0 and 1. `plans` wires other layers than the usual three.
    `rule` is the name, file or class of a `FeatureRule`. Other parameters are keyword arguments.
    """

    KIND = kinds.FEATURES
    SHARED = SHARED
    PARAMETERS = built_in_parameters(KIND, SHARED)
    STATE = ("weights", "wipes")

    def __init__(
        self,
        size: int = SHARED["size"].default,
        seed: int = 0,
        *,
        plans: Sequence[Plan] = PLANS,
        rule: Any = KIND.default,
        **settings: Any,
    ) -> None:
        self.plans = tuple(plans)
        _check(self.plans)
        super().__init__(rule, seed, size=size, **settings)
        self.size: int = self.settings["size"]
        counts = [plan.features for plan in self.plans]
        self.layers = _slices(counts)  # of the last axis of a response
        self.features = sum(counts)
        self._inputs = [1, *counts[:-1]]
        self._spans = _slices(
            [n * len(ring(p)) * p.features for n, p in zip(self._inputs, plans, strict=True)]
        )
        self._require(self._spans[-1].stop * 8, "use fewer features")
        self.weights = aligned(self._spans[-1].stop)
        self.wipes = 0
        self.brainwash()

    def ponder(self, x: ArrayLike) -> np.ndarray:
        """Learn from `x`, and return the response that it gave beforehand."""
        return self._respond(x, True)

    def respond(self, x: ArrayLike) -> np.ndarray:
        """Which features fire where, as (size, size, features) booleans a frame. Nothing is learned."""
        return self._respond(x, False)

    def peaks(self, frames: ArrayLike, learn: bool = False) -> Peaks:
        """As `respond`, or as `ponder` if `learn`, in far less memory."""
        return self._run(self._frames(frames)[0], learn, np.zeros((0, 0, 0), bool))

    def brainwash(self) -> None:
        self.wipes += 1
        chance = np.random.default_rng([self.seed, self.wipes]).random(self._spans[-1].stop, np.float32)
        self.weights[:] = chance * np.float32(NAIVE_WEIGHT)
        parts = zip(self.plans, self._spans, self._inputs, self.layers, strict=True)
        self._layers = Layers(
            FeatureLayer(plan, self.size, self.weights, span, inputs, features)
            for plan, span, inputs, features in parts
        )
        self.runner.reset(self.features, layers=self._layers)
        self._vet_weights("reset")

    def restore(self, state: State) -> None:
        store = self.weights  # the layers hold views of it
        try:
            super().restore(state)
            store[:] = self.weights
        finally:
            self.weights = store

    def synapses(self, layer: int) -> np.ndarray:
        """One layer's live weights, (features below, offsets of its `ring`, features)."""
        return self.weights[self._spans[layer]].reshape(self._inputs[layer], -1, self.plans[layer].features)

    def layer_of(self, feature: int) -> int:
        return next(index for index, layer in enumerate(self.layers) if feature < layer.stop)

    def _ranges(self) -> Ranges:
        return {"weights": (-VAST, VAST), "busy": (0, VAST)} if self.runner.is_built_in else {}

    def _portrait(self) -> np.ndarray:
        """The weights of the first layer's features, each round its blind spot."""
        offsets = ring(self.plans[0])
        reach = np.abs(offsets).max()
        tiles = np.zeros((self.plans[0].features, 2 * reach + 1, 2 * reach + 1))
        tiles[:, *(offsets + reach).T] = self.synapses(0)[0].T
        return tiles

    def _frames(self, x: ArrayLike) -> tuple[np.ndarray, bool]:
        binary = isinstance(x, np.ndarray) and x.dtype == bool
        batch, single = as_batch(x, (self.size, self.size), bool if binary else np.float32)
        if not binary and not ((batch == 0) | (batch == 1)).all():
            raise UserError("every pixel must be 0 or 1")
        return batch, single

    def _respond(self, x: ArrayLike, learning: bool) -> np.ndarray:
        frames, single = self._frames(x)
        fired = np.zeros((len(frames), self.size, self.size, self.features), bool)
        self._run(frames, learning, fired.reshape(len(frames), self.size**2, self.features))
        return fired[0] if single else fired

    def _run(self, frames: np.ndarray, learning: bool, spikes: np.ndarray) -> Peaks:
        shape = (len(frames), self.features)
        answers = Answers(np.ones(shape, np.float32), np.full(shape, -1, np.int16), spikes)
        if learning:
            with self.runner.steps(len(frames)) as rngs:
                for index, rng in enumerate(rngs):
                    self._climb(self.runner.own, frames, index, answers, rng)
            self._vet_weights("learn")
        else:
            rule = self.runner.onlooker()
            with self.runner.guard() as guard:
                for index in range(len(frames)):
                    guard.beats = index
                    self._climb(rule, frames, index, answers, None)
        return Peaks(answers.drives, answers.pixels)

    def _climb(
        self, rule: Any, frames: np.ndarray, index: int, answers: Answers, rng: np.random.Generator | None
    ) -> None:
        """Take one frame up through the layers. They learn if there is an `rng`."""
        below = frames[index].astype(np.uint64)
        for layer in rule.layers:
            response = rule.respond(layer, below)
            try:
                below = layer.lay_out(response, answers, index)
            except UserError as error:
                raise self.runner.mistake(str(error), "def respond(") from None
            if rng is not None:
                rule.learn(layer, *response, rng)

    def _vet_weights(self, method: str) -> None:
        if not all(layer.has_finite_weights() for layer in self._layers):
            raise self.runner.mistake("the weights have become NaN or infinite", ".weights", f"def {method}(")


def _check(plans: Sequence[Plan]) -> None:
    counts = [plan.features for plan in plans]
    if not counts or max(counts) > MOST_FEATURES or max(counts[:-1], default=0) > MOST_INPUTS:
        raise UserError(f"give a top layer of at most {MOST_FEATURES} features, and others of {MOST_INPUTS}")
    if any(plan.patch < plan.stride for plan in plans):
        raise UserError("a layer's patch must be at least as wide as its stride")


def _slices(lengths: list[int]) -> list[slice]:
    return [slice(*ends) for ends in pairwise(accumulate(lengths, initial=0))]
