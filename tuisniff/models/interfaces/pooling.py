"""The base class of a pooling rule: the numpy class, perhaps a user's, that runs one upper layer of a stack.

The stack is an HTM (hierarchical temporal memory), whose layers are columns of cells. The lowest layer learns
sequences. An upper one pools: it tries to keep the same columns on for as long as a known sequence lasts.
`RuleMeta` collects the parameters that a subclass declares.
"""

from typing import ClassVar

import numpy as np

from tuisniff.models.custom import kinds
from tuisniff.models.custom.parameters import RuleMeta
from tuisniff.models.primitives.pooling.layer import PoolingLayer
from tuisniff.models.primitives.pooling.values import Below, Response

# The optional parts of a layer. "field" is the input synapses that a column is born with, and "proximal"
# those that it grows. "distal" is synapses between the layer's cells, which predict its next step. "votes" is
# weights from each input bit to a few columns. "endings" has the lowest layer learn where sequences end.
# "guesses" fills in `below.symbol`, `below.doubt` and `below.surprise`.
ALL_NEEDS = ("field", "proximal", "distal", "votes", "endings", "guesses")


class PoolingRule(metaclass=RuleMeta):
    """How one layer pools the activity of the layer below. Each upper layer has an instance of its own.

    `before` is what `respond` returned at the last step, and `now` is what it returned at this one.
    `rng` depends on the seed, the layer and the step alone.
    """

    KIND: ClassVar = kinds.POOLING  # the kind of network that it is for
    REQUIRED: ClassVar = ("respond", "learn")  # the methods that a subclass must write
    TAKE_RNG: ClassVar = ("respond", "learn")  # the methods whose last argument is `rng`

    # What the layer is built with, from `ALL_NEEDS`. Without "distal" a column has one cell.
    NEEDS: ClassVar[tuple[str, ...]] = ("field", "proximal", "distal")

    layer: PoolingLayer  # the synapses, and the operations on them
    height: int  # 1 for the first layer that pools
    is_top: bool
    inputs: int  # cells in the layer below
    columns: int
    cells: int  # in each column
    active_columns: int  # how many columns win a competition. This and the next two are the user's settings
    new_synapses: int  # how many are drawn for a new segment, which is a group of synapses
    engage: float  # the input counts as known if more than this share of it was predicted

    def reset(self, rng: np.random.Generator) -> None:
        """Make whatever the rule learns, besides the layer's synapses. Only `learn` may change it."""

    def rest(self) -> None:
        """Make whatever `respond` keeps from step to step, as it is before any input.

        It is also called before a rehearsal: a run on a copy, without learning, that measures the layer.
        """

    def is_engaged(self, below: Below) -> bool:
        """Whether the input counts as known. The answer is in `layer.engaged` by the time of `respond`."""
        # `below.active` is a mask of the cells that are on below, and `below.stable` of those of them that
        # were predicted.
        return bool(np.count_nonzero(below.stable) > self.engage * np.count_nonzero(below.active))

    def respond(self, below: Below, before: Response, rng: np.random.Generator) -> Response:
        """Choose this step's columns and cells, and return `self.layer.response(...)`."""
        raise NotImplementedError

    def learn(self, below: Below, before: Response, now: Response, rng: np.random.Generator) -> None:
        """Change the synapses. It follows `respond`, unless learning is off."""
