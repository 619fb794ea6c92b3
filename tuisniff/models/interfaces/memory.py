"""The base class of a memory: the numpy class, perhaps a user's, at the bottom of the pooling lab.

A memory takes a symbol at each step, and predicts the next. A pooling rule, in the layer above, pools over
its active cells. `RuleMeta` collects the parameters that a subclass declares.
"""

from typing import Any, ClassVar

import numpy as np

from tuisniff.models.custom import kinds
from tuisniff.models.custom.parameters import RuleMeta
from tuisniff.models.primitives.pooling.sensing import SensingLayer
from tuisniff.models.primitives.pooling.symbols import SymbolSynapses

# The optional parts of a memory: `self.synapses`, and `self.layer`.
ALL_NEEDS = ("synapses", "layer")


class Memory(metaclass=RuleMeta):
    """Any learner of sequences. A symbol is a number below `symbols`, and 0 is the space between words.

    A list's symbols are numbered as they come, and past 254 they share one number. With the parameter
    `feedback` on, `self.held` is the steps for which the layer above has held still. That layer sees the
    active cells hashed onto the lowest layer's columns, and they are stable if the symbol had been given a
    chance of 20% or more. `tuisniff.lengthen` hashes each length of context to a cell.

    With `NEEDS = ("synapses",)`, `self.synapses` has `CELLS` cells of `SYNAPSES` synapses, and the class may
    set both numbers. Each synapse votes for one symbol, as its `targets` and `weights` say.

    - `votes(cells, gains=1)`: sums those cells' weights for each symbol.
    - `adjust(cells, rates, changes)`: adds to each synapse its cell's rate, times its symbol's change.
    - `grow(cells, symbol, weights)`: gives each cell that lacks one a synapse to the symbol, in place of its
      weakest.

    With `NEEDS = ("layer",)`, `self.layer` is an HTM layer, whose own cells the layer above sees. It has a
    `PoolingRule`'s `overlap`, `inhibit`, `fire` and `learn_distal`, and rules/htm.py shows the rest.
    """

    KIND: ClassVar = kinds.MEMORY
    REQUIRED: ClassVar = ("step",)  # the methods that a subclass must write
    TAKE_RNG: ClassVar = ("step",)  # the methods whose last argument is `rng`

    NEEDS: ClassVar[tuple[str, ...]] = ()  # what is built for it, from `ALL_NEEDS`
    CELLS: ClassVar[int] = 2**18  # that `synapses` has
    SYNAPSES: ClassVar[int] = 6  # on each of those cells

    synapses: SymbolSynapses  # from cells to the symbols that they vote for
    layer: SensingLayer  # the columns and cells of an HTM (hierarchical temporal memory) layer
    symbols: int  # how many different ones there are
    held: int  # with the parameter `feedback` on, the steps for which the layer above has held still; else 0

    def reset(self, rng: np.random.Generator) -> None:
        """Make whatever the memory learns. `step` may change it only while `learning`."""

    def rest(self) -> None:
        """Make whatever `step` keeps of the latest symbols, as it is before any.

        It is also called after each gap in a list of words, and before a rehearsal: a run on a copy, without
        learning.
        """

    def step(self, symbol: int, learning: bool, rng: np.random.Generator) -> tuple[Any, np.ndarray]:
        """Take a symbol, and learn from it if `learning`. Return the active cells, and the next's chances.

        The cells are a mask, or any whole numbers that name them. The chances have a number for each symbol,
        and are scaled to add up to 1. `rng` depends on the seed and the step alone.
        """
        raise NotImplementedError
