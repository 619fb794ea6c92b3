"""The base class of a pooling rule."""

from typing import ClassVar

import numpy as np

from tuisniff.models.custom import kinds
from tuisniff.models.custom.parameters import RuleMeta
from tuisniff.models.primitives.pooling.layer import PoolingLayer
from tuisniff.models.primitives.pooling.values import Below, Response

ALL_NEEDS = ("field", "proximal", "distal", "votes", "endings")


class PoolingRule(metaclass=RuleMeta):
    """How one layer pools the activity of the layer below. Each upper layer has an instance of its own.

    `before` is what `respond` returned at the last step, and `now` is what it returned at this one.
    `rng` depends on the seed, the layer and the step alone.
    """

    KIND: ClassVar = kinds.POOLING
    REQUIRED: ClassVar = ("respond", "learn")
    TAKE_RNG: ClassVar = ("respond", "learn")

    # What the layer is built with, from `ALL_NEEDS`. Without "distal" a column has one cell.
    NEEDS: ClassVar[tuple[str, ...]] = ("field", "proximal", "distal")

    layer: PoolingLayer
    height: int  # 1 for the first layer that pools
    is_top: bool
    inputs: int  # cells in the layer below
    columns: int
    cells: int  # in each column
    active_columns: int  # this and the next two are parameters of the lab
    new_synapses: int
    engage: float

    def reset(self, rng: np.random.Generator) -> None:
        """Make whatever the rule learns, besides the layer's synapses. Only `learn` may change it."""

    def rest(self) -> None:
        """Make whatever `respond` keeps from step to step, as it is before any input.

        A rehearsal, such as the measures use, begins with this.
        """

    def is_engaged(self, below: Below) -> bool:
        """Whether the input counts as known. The answer is in `layer.engaged` by the time of `respond`."""
        return bool(np.count_nonzero(below.stable) > self.engage * np.count_nonzero(below.active))

    def respond(self, below: Below, before: Response, rng: np.random.Generator) -> Response:
        """Choose this step's columns and cells, and return `self.layer.response(...)`."""
        raise NotImplementedError

    def learn(self, below: Below, before: Response, now: Response, rng: np.random.Generator) -> None:
        """Change the synapses. It follows `respond`, unless learning is off."""
