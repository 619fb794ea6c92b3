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

    `rng` depends on the seed, the layer and the step alone. A mask is an array of booleans. An array with a
    value for each cell is (cells, columns), so one with a value for each column combines with it directly.
    Nothing that a rule is given can be changed in place.

    `below` is the layer below:

    - `active` and `stable`: masks of its cells that are on, and of those that it had predicted. In a gap both
      are empty.
    - `active_columns`, `stable_columns` and `wrong_columns`: how many are on, are on as predicted, and were
      predicted in vain.
    - `expected_gap`: whether it expected that the sequence might end here.
    - `symbol`, `doubt` and `surprise`: the memory's symbol, the entropy of its guess at it, and -log2 of the
      chance that it had given it.

    `before` is what `respond` returned at the last step, and `now` is what it returned at this one:

    - `columns` and `bursting`: masks of the columns that were on, and of those that were a surprise.
    - `active` and `winners`: masks of the cells that fired, and of the one that stands for each column.
    - `from_input`, `from_pooling` and `charge`, as they were given to `response`, and `engaged`.

    `respond` calls these methods of `self.layer`:

    - `overlap(mask)`: each column's connected synapses from that input, on its best proximal segment.
    - `support(mask)`: each column's sum of that input's votes for it.
    - `inhibit(excitation, count)`: a mask of the `count` most excited columns. One with none never wins.
    - `fire(columns, charge=None, loyal=False, keep=None)`: the predicted cells of those columns, or else all,
      as `columns`, `active`, `winners` and `bursting`. `charge` adds to a cell's prediction. If `loyal`, a
      column prefers its last winner. One of the mask `keep` that was already on stays on that winner.
    - `response(cells, from_input, from_pooling, charge)`: what `respond` returns. `cells` is what `fire`
      gave, or a mask of cells or of columns. Add `bursting=mask` to decide which columns burst.

    And `learn` calls these:

    - `learn_distal(cells)`: they learn to be predicted by the last winners. Wrong predictions are weakened.
    - `learn_proximal(columns, active, stable)`: they learn the input on the segment that fits it best, or
      grow one from its stable part.
    - `adapt_field(columns, active, stable)`: the same, on the one segment that a column is born with.
    - `vote(mask, columns, gain, decay)`: the input's votes for them move towards 1, and its others decay.

    `self.layer` also says whether it is `engaged` and `learning`. Its `field_permanences`,
    `proximal_permanences`, `distal_permanences` and `vote_strengths` run from 0 to 200, or are None. The rule
    itself has `inputs` (the cells below), `columns`, `cells` (in each), `height` (1 for the first layer that
    pools), `is_top`, and the lab's parameters `active_columns`, `new_synapses` and `engage`.

    `NEEDS` says what the layer is built with. The default is "field", "proximal" and "distal": the segment
    that a column is born with, those that it grows, and cells with segments of their own. "votes" is for
    `support` and `vote`, "endings" is for `expected_gap`, and "guesses" is for `symbol`, `doubt` and
    `surprise`.

    The lab reads only the response. The measures read which columns are on, and in running text a word begins
    wherever most of them are new. A column is drawn as held if its `from_pooling` is above 0, and `charge` is
    the heat on the map. The layer above gets the active cells, which are stable unless they burst.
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
