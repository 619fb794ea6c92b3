"""One layer of the feature hierarchy, in the form that a rule is given it.

The layer is convolutional. A feature is one of its filters, a place is a position at which they are applied,
and a drive is a feature's weighted input there. A rule is the numpy class, perhaps a user's, that says how
the layer fires and learns. It calls the base class's `drive`, which also chooses the places that matter in a
frame, and then its `learn`. A target is a place at which the layer below is on, which features learn to
predict.
"""

from typing import Any, NamedTuple

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.models.features.wiring import Plan, places_across, squares, wire
from tuisniff.models.learner import kernels
from tuisniff.models.primitives.arguments import BOOL, FLOAT32, as_table
from tuisniff.models.primitives.features.shared import SharedSynapses


class BatchResults(NamedTuple):
    """The arrays that the layers fill as they respond to a batch of frames."""

    drives: np.ndarray  # (frames, features): the greatest drive with which each fired, or 1
    pixels: np.ndarray  # (frames, features): where that was, in reading order, or -1
    spikes: np.ndarray  # (frames, pixels, features): which fired where. Empty if that is not wanted


class FeatureLayer(SharedSynapses):
    """A layer's synapses, with the constants of its `Plan` as attributes."""

    def __init__(
        self, plan: Plan, size: int, all_weights: np.ndarray, span: slice, inputs: int, features: slice
    ) -> None:
        """Its weights are `all_weights[span]`, and `features` is its slice of the network's features.

        `size` is the side of a frame, and `inputs` the number of features in the layer below.
        """
        super().__init__(all_weights[span].reshape(inputs, -1, plan.features), wire(plan, size), size)
        self._arguments = (plan, size, all_weights, span, inputs, features)
        # (places, stride²): the pixels that each stands for.
        self._own_pixels = squares(plan, size, plan.stride)
        self._first_feature = features.start
        self._is_top = span.stop == len(all_weights)
        self.features = features
        self.side = places_across(plan, size)  # places along each side of the frame
        self.rate = np.float32(plan.rate)  # of learning
        self.vigilance = np.float32(plan.vigilance)  # a target that drives no feature this hard is new
        self.fatigue = np.float32(plan.fatigue)  # the handicap of a feature that often wins
        self.false_alarm = np.float32(plan.false_alarm)  # the cost of firing with no target near
        self.rivalry = np.float32(plan.rivalry)  # the cost of firing for a target that another feature won
        self.once = plan.once  # whether a feature learns only the target that it fits best in a frame

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the arguments, since a pickled view would no longer be part of the network's weights."""
        return type(self), self._arguments

    def record_response(self, response: Any, results: BatchResults, frame: int) -> np.ndarray:
        """Check what a rule's `respond` returned, put it in `results`, and return the next layer's input.

        `response` is three arrays of (chosen places, features): the drives, which features fired, and which
        are relayed to the next layer. `frame` is the row of `results` to fill. The input that is returned is
        (size, size), with a bit for each relayed feature at each pixel, or is empty for the top layer.
        """
        if not isinstance(response, tuple) or len(response) != 3:
            raise UserError("respond must return three arrays: drive, fired and relayed")
        drive, fired, relayed = response
        above = np.zeros((0, 0) if self._is_top else self._frame_shape, np.uint64)
        is_finite = kernels("features.kernel").record_response(
            as_table(drive, "the drive", FLOAT32, self._shape),
            as_table(fired, "fired", BOOL, self._shape),
            as_table(relayed, "relayed", BOOL, self._shape),
            self._places,  # the number of the place that each row is for
            self._own_pixels,
            self._first_feature,
            frame,
            above,
            results.drives,
            results.pixels,
            results.spikes,
        )
        if not is_finite:
            raise UserError("the drive has become NaN or infinite")
        return above


class FeatureLayers(tuple[FeatureLayer, ...]):
    """All the layers, lowest first. A rule is given them as `self.layers`."""

    def read_only(self) -> "FeatureLayers":
        """Return copies that share the weights and cannot change them, for a rule that must not learn."""
        return FeatureLayers(layer.read_only() for layer in self)
