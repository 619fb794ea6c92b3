"""Random numbers for every dendrite of a bank, read from a table, which is far quicker than drawing them.

A bank is a group of neurons that compete for each input, and a dendrite is one input of one neuron. The
bank's rule is the class that says how they learn: its `reset` makes the first state, and its `learn` takes a
step. A brainwash makes the bank forget everything, and calls `reset` again.
"""

from functools import cached_property

import numpy as np

from tuisniff.models.learner import kernels

TABLE_LENGTH = 4096  # numbers, evenly spread from -1 to 1


class Luck:
    """A source of random numbers. A bank's rule that declares `luck = Luck()` is given one that fits.

    Each method returns a float32 from -1 to 1 for each dendrite, (neurons, inputs). The bank keeps `moment`
    and `brainwashes` up to date.
    """

    def __init__(self, neurons: int = 0, inputs: int = 0, seed: int = 0) -> None:
        self.neurons = neurons
        self.inputs = inputs
        self.seed = seed
        self.moment = 0  # steps taken so far
        self.brainwashes = 0

    def at_birth(self) -> np.ndarray:
        """Return the numbers for a rule's `reset`. They differ after each brainwash."""
        rng = np.random.default_rng([self.seed, self.brainwashes])
        return rng.random((self.inputs, self.neurons), np.float32).T * 2 - 1

    def now(self) -> np.ndarray:
        """Return the numbers for a rule's `learn`. They depend on the seed and the step alone."""
        # For each input, this copies `neurons` numbers from a place in the table that a hash chooses.
        numbers = kernels("primitives.luck.kernel").read(self.table, self.moment, self.inputs, self.neurons)
        return numbers.T

    @cached_property
    def table(self) -> np.ndarray:
        """The shuffled numbers. The first are repeated at the end, so a read may start anywhere."""
        numbers = np.linspace(-1, 1, TABLE_LENGTH, dtype=np.float32)
        shuffled = np.random.default_rng(self.seed).permutation(numbers)
        return np.resize(shuffled, TABLE_LENGTH + self.neurons)
