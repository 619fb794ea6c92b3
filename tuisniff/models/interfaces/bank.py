"""The base class of a bank's rule: the numpy class, perhaps a user's, that says how the bank learns.

A bank is a group of neurons that compete for each input. A dendrite is one input of a neuron, and its
expectation is the value that the neuron expects there. A neuron's shout is its score for an input, and its
confidence is how sure it is. It is naive if it has learned nothing. `RuleMeta` collects the parameters that a
subclass declares.
"""

from typing import Any, ClassVar

import numpy as np

from tuisniff.models.custom import kinds
from tuisniff.models.custom.parameters import RuleMeta


class Rule(metaclass=RuleMeta):
    """How the neurons of a bank compete and learn. Its state is its attributes.

    `x` is a flat vector from -1 (white) to 1 (black), whose height and width are `self.input_shape`. `rng`
    depends on the seed and the step alone. Only `reset`, `shout` and `learn` need be written, and `shout`
    changes no state. The lab reads these attributes:

    - `expectations`, (neurons, inputs), which the tiles show. A neuron is naive until its row changes.
    - `confidence`, optional, from 0 to 1 for each neuron. Without it, all but naive neurons are sure.
    - `columns`, optional. The neurons lie on a grid with so many to a row.
    - `edges`, optional, which the plane draws: pairs of neurons as a list or a (k, 2) array, a dictionary
      keyed by pairs, or a (neurons, neurons) matrix. A pair that holds -1 is spare. In a matrix 0 means no
      edge, unless any entry is negative or infinite: then those do, and 0 is an edge.

    `confidence` and `edges` may be properties. The class may also set:

    - `DTYPE = np.float32`, to be given `x` and its real parameters as float32.
    - `LIVE = ("name",)`, so that tuning that parameter keeps what was learned, although `reset` reads it.
    - `luck = Luck()`, for a random number from -1 to 1 for each dendrite: `self.luck.now()` in `learn`, and
      `self.luck.at_birth()` in `reset`. Unlike those of `reset`'s `rng`, they differ after a brainwash.

    A rule that grows, as rules/growing.py does, keeps a row for every neuron, and has those that are not yet
    born shout `-np.inf`. The plane leaves out a naive neuron that does so. If the rule has `edges`, it leaves
    out any neuron with none that is naive or shouts so.

    The stack keeps what it passes up within -1 to 1, and calls `take_reward`. A rule cannot run there if one
    of its parameters has the name of one of the stack's.
    """

    KIND: ClassVar = kinds.BANK  # the kind of network that it is for
    REQUIRED: ClassVar = ("reset", "shout", "learn")  # the methods that a subclass must write
    DTYPE: ClassVar[type] = float  # of `x` and of real parameters; `np.float32` is the other choice
    LIVE: ClassVar[tuple[str, ...]] = ()  # parameters that `reset` reads, but that need no fresh start

    expectations: np.ndarray  # (neurons, inputs)
    confidence: np.ndarray | None = None  # for each neuron, from 0 to 1; it may be a property
    columns: int | None = None  # if the neurons lie on a grid, how many to a row
    edges: Any = None  # pairs of neurons, a dictionary keyed by pairs, or a matrix; it may be a property

    def reset(self, neurons: int, inputs: int, rng: np.random.Generator) -> None:
        """Make `expectations`, and any other state."""

    def shout(self, x: np.ndarray) -> np.ndarray:
        """Return a score for each neuron. The one with the highest, the loudest, wins."""
        raise NotImplementedError

    def learn(self, x: np.ndarray, winner: int, rng: np.random.Generator) -> int | None:
        """Learn from `x`. If another neuron learns it in place of the `winner`, return that one's index.

        Written as `learn(self, x, winner, shouts, rng)`, it is also given what `shout` has just returned.
        """
        return None

    def is_naive(self) -> np.ndarray | None:
        """Return whether each neuron is naive. With None, a neuron is until its expectations change."""
        return None

    def dendrite_matches(self, x: np.ndarray, neuron: int) -> np.ndarray:
        """How well each of one neuron's dendrites matches `x`: 1 is perfect, and below 0 is disagreement."""
        return 1 - np.abs(x - self.expectations[neuron])

    def dendrite_weights(self) -> np.ndarray | None:
        """How much each dendrite counts in its neuron's shout, (neurons, inputs). With None, all count 1."""
        return None

    def take_reward(self, neurons: np.ndarray, amount: float) -> None:
        """Add `amount` to the confidence of the neurons with these indexes. By default nothing happens."""
