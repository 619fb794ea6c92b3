"""The feature hierarchy: the thesis of Reiss's Intra-Learning Networks, with weights shared by all places.

It is a stack of convolutional layers. A feature is one of a layer's filters, a place is a position at which
they are applied, and a drive is a feature's weighted input there. A place's inputs lie in a ring round it,
and leave out the middle, its blind spot. A `Plan` has one layer's sizes and constants, and `ring(plan)` lists
the (row, column) offsets of its inputs.

A rule is the numpy class, perhaps a user's, that says how a layer fires and learns. The base class's `runner`
holds it as `instance`, and `runner.mistake(cause, *texts)` makes an error that points at one of its lines.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Parameter, Parameters
from tuisniff.core.state import Ranges, State
from tuisniff.models.custom import kinds
from tuisniff.models.custom.hosted import HostedLearner, built_in_parameters
from tuisniff.models.features.layer import BatchResults, FeatureLayer, FeatureLayers
from tuisniff.models.features.wiring import NAIVE_WEIGHT, PLANS, Plan, ring
from tuisniff.models.learner import VAST, as_batch
from tuisniff.models.primitives.features.contests import MAX_FEATURES
from tuisniff.models.primitives.features.shared import aligned_floats

MAX_RELAYED = 64  # features that a layer can pass on, as the bits of one number

# The parameters that are the hierarchy's, and not a rule's.
SHARED = Parameters(
    Parameter("size", 32, "Pixels along each side of a frame", 24, 64, 8, rebuilds=True),
)


class Peaks(NamedTuple):
    """The strongest firing of each feature in each frame. Both arrays are (frames, features)."""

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

    For example:

        network = FeatureHierarchy(size=32, seed=0)
        frame = np.zeros((32, 32), bool)
        frame[10, 10:21] = frame[10:21, 15] = True
        network.ponder(np.array([frame] * 300))
        fired = network.respond(frame)
        strokes, corners, shapes = (fired[..., layer] for layer in network.layers)
        network.peaks(frame, learn=True).fired
    """

    KIND = kinds.FEATURES
    SHARED = SHARED
    PARAMETERS = built_in_parameters(KIND, SHARED)
    STATE = ("weights", "wipes")  # the attributes that are saved, besides the rule's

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
        _check_plans(self.plans)
        super().__init__(rule, seed, size=size, **settings)
        self.size: int = self.settings["size"]
        counts = [plan.features for plan in self.plans]
        self.layers = _slices(counts)  # of the last axis of a response
        self.features = sum(counts)
        self._inputs = [1, *counts[:-1]]  # features below each layer; the frame counts as one
        weight_counts = [
            inputs * len(ring(plan)) * plan.features
            for inputs, plan in zip(self._inputs, self.plans, strict=True)
        ]
        self._spans = _slices(weight_counts)  # each layer's part of `weights`
        self._require_memory(sum(weight_counts) * 8, "use fewer features")
        self.weights = aligned_floats(sum(weight_counts))
        self.wipes = 0  # calls of `brainwash` so far. It seeds the untrained weights, so that they differ
        self.brainwash()

    def ponder(self, x: ArrayLike) -> np.ndarray:
        """Learn from `x`, and return the response that it gave beforehand."""
        return self._respond(x, learning=True)

    def respond(self, x: ArrayLike) -> np.ndarray:
        """Return which features fire where: (size, size, features) booleans a frame. Nothing is learned."""
        return self._respond(x, learning=False)

    def peaks(self, frames: ArrayLike, learn: bool = False) -> Peaks:
        """Return each feature's strongest firing in each frame, and learn from the frames if `learn`.

        This takes far less memory than `respond` or `ponder`.
        """
        batch, _ = self._frames(frames)
        return self._run(batch, learn, spikes=np.zeros((0, 0, 0), bool))

    def brainwash(self) -> None:
        """Forget everything that was learned: draw small random weights, and make the rule afresh."""
        self.wipes += 1
        draws = np.random.default_rng([self.seed, self.wipes]).random(self._spans[-1].stop, np.float32)
        self.weights[:] = draws * np.float32(NAIVE_WEIGHT)
        parts = zip(self.plans, self._spans, self._inputs, self.layers, strict=True)
        self._layers = FeatureLayers(
            FeatureLayer(plan, self.size, self.weights, span, inputs, features)
            for plan, span, inputs, features in parts
        )
        self.runner.reset(self.features, layers=self._layers)
        self._check_weights("reset")

    def restore(self, state: State) -> None:
        """Take on a saved state, copying its weights into the present array."""
        original = self.weights  # the layers hold views of it, so it must stay and be filled
        try:
            super().restore(state)
            original[:] = self.weights
        finally:
            self.weights = original

    def synapses(self, layer: int) -> np.ndarray:
        """Return one layer's live weights, as (features below, offsets of its `ring`, features)."""
        return self.weights[self._spans[layer]].reshape(self._inputs[layer], -1, self.plans[layer].features)

    def layer_of(self, feature: int) -> int:
        """Return the number of the layer that a feature belongs to."""
        return next(index for index, layer in enumerate(self.layers) if feature < layer.stop)

    def _ranges(self) -> Ranges:
        """Return the least and the most that each saved value may hold. A user's rule has no limits.

        `busy` is the built-in rule's count of each feature's recent wins.
        """
        return {"weights": (-VAST, VAST), "busy": (0, VAST)} if self.runner.is_built_in else {}

    def _portrait(self) -> np.ndarray:
        """Return a notebook's picture: a tile of weights for each feature of the first layer."""
        offsets = ring(self.plans[0])
        reach = np.abs(offsets).max()
        tiles = np.zeros((self.plans[0].features, 2 * reach + 1, 2 * reach + 1))
        rows, columns = (offsets + reach).T
        (weights,) = self.synapses(0)  # the first layer has one input, the frame
        tiles[:, rows, columns] = weights.T
        return tiles

    def _frames(self, x: ArrayLike) -> tuple[np.ndarray, bool]:
        """Return `x` as a batch of frames of 0 and 1, and whether it was a single frame."""
        is_boolean = isinstance(x, np.ndarray) and x.dtype == bool
        batch, single = as_batch(x, (self.size, self.size), bool if is_boolean else np.float32)
        if not is_boolean and not ((batch == 0) | (batch == 1)).all():
            raise UserError("every pixel must be 0 or 1")
        return batch, single

    def _respond(self, x: ArrayLike, learning: bool) -> np.ndarray:
        """Return which features fire where, as (size, size, features) booleans for each frame."""
        frames, single = self._frames(x)
        fired = np.zeros((len(frames), self.size, self.size, self.features), bool)
        self._run(frames, learning, fired.reshape(len(frames), self.size**2, self.features))
        return fired[0] if single else fired

    def _run(self, frames: np.ndarray, learning: bool, spikes: np.ndarray) -> Peaks:
        """Run each frame up the layers. Fill `spikes`, (frames, pixels, features), unless it is empty."""
        shape = (len(frames), self.features)
        # These are the `drives` and the `pixels` of `Peaks`, as if nothing had fired.
        results = BatchResults(np.ones(shape, np.float32), np.full(shape, -1, np.int16), spikes)
        if learning:
            with self.runner.steps(len(frames)) as rngs:  # a random generator for each step
                for index, rng in enumerate(rngs):
                    self._pass_up(self.runner.instance, frames, index, results, rng)
            self._check_weights("learn")
        else:
            rule = self.runner.read_only_copy()
            with self.runner.guard() as guard:
                for index in range(len(frames)):
                    guard.progress = index  # shows that the rule is not stuck
                    self._pass_up(rule, frames, index, results, rng=None)
        return Peaks(results.drives, results.pixels)

    def _pass_up(
        self,
        rule: Any,
        frames: np.ndarray,
        index: int,
        results: BatchResults,
        rng: np.random.Generator | None,
    ) -> None:
        """Take `frames[index]` up through the layers, and fill its row of `results`. With an `rng`, learn."""
        below = frames[index].astype(np.uint64)  # at each pixel, a bit for each feature below
        for layer in rule.layers:
            response = rule.respond(layer, below)  # the drives, which fired, and which are passed up
            try:
                below = layer.record_response(response, results, index)
            except UserError as error:
                raise self.runner.mistake(str(error), "def respond(") from None
            if rng is not None:
                rule.learn(layer, *response, rng)

    def _check_weights(self, method: str) -> None:
        """Refuse weights that are not finite, and blame the rule's `method`."""
        if not all(layer.has_finite_weights() for layer in self._layers):
            raise self.runner.mistake("the weights have become NaN or infinite", ".weights", f"def {method}(")


def _check_plans(plans: Sequence[Plan]) -> None:
    """Refuse layers that cannot be wired."""
    counts = [plan.features for plan in plans]
    if not counts or max(counts) > MAX_FEATURES or max(counts[:-1], default=0) > MAX_RELAYED:
        raise UserError(f"give a top layer of at most {MAX_FEATURES} features, and others of {MAX_RELAYED}")
    # A patch is the square of pixels that one input pools, and the stride is the step between places.
    if any(plan.patch < plan.stride for plan in plans):
        raise UserError("a layer's patch must be at least as wide as its stride")


def _slices(lengths: list[int]) -> list[slice]:
    """Return consecutive slices of these lengths, starting at 0."""
    return [slice(*ends) for ends in pairwise(accumulate(lengths, initial=0))]
