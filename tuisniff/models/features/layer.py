"""One layer, as a rule is given it."""

from typing import Any, NamedTuple

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.models.features.parameters import Plan
from tuisniff.models.features.wiring import places_across, squares, wire
from tuisniff.models.learner import kernels
from tuisniff.models.primitives.features.arguments import BOOL, FLOAT, as_table
from tuisniff.models.primitives.features.shared import SharedSynapses


class Answers(NamedTuple):
    """What the layers make of a batch of frames. Each array has a row for each frame."""

    drives: np.ndarray  # this and the next are as in `Peaks`
    pixels: np.ndarray
    spikes: np.ndarray  # (frames, pixels, features), or empty if they are not wanted


class FeatureLayer(SharedSynapses):
    """Its synapses, and the constants of its `Plan`."""

    def __init__(
        self, plan: Plan, size: int, store: np.ndarray, span: slice, inputs: int, features: slice
    ) -> None:
        """Its weights are a `span` of the network's `store`, and `features` are its own among all."""
        super().__init__(store[span].reshape(inputs, -1, plan.features), wire(plan, size), size)
        self._arguments = (plan, size, store, span, inputs, features)
        self._blocks = squares(plan, size, plan.stride)
        self._first = features.start
        self._is_top = span.stop == len(store)
        self.features = features
        self.side = places_across(plan, size)
        self.rate = np.float32(plan.rate)
        self.vigilance = np.float32(plan.vigilance)
        self.fatigue = np.float32(plan.fatigue)
        self.false_alarm = np.float32(plan.false_alarm)
        self.rivalry = np.float32(plan.rivalry)
        self.once = plan.once

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickled view would no longer be part of the store."""
        return type(self), self._arguments

    def lay_out(self, response: Any, answers: Answers, frame: int) -> np.ndarray:
        """Put what a rule's `respond` returned into `answers`, and return the next layer's `below`."""
        if not isinstance(response, tuple) or len(response) != 3:
            raise UserError("respond must return three arrays: drive, fired and relayed")
        drive, fired, relayed = response
        above = np.zeros((0, 0) if self._is_top else self._frame_shape, np.uint64)
        is_finite = kernels("features.kernel").lay_out(
            as_table("the drive", drive, FLOAT, self._shape),
            as_table("fired", fired, BOOL, self._shape),
            as_table("relayed", relayed, BOOL, self._shape),
            self._places,
            self._blocks,
            self._first,
            frame,
            above,
            *answers,
        )
        if not is_finite:
            raise UserError("the drive has become NaN or infinite")
        return above


class Layers(tuple[FeatureLayer, ...]):
    def read_only(self) -> "Layers":
        return Layers(layer.read_only() for layer in self)
