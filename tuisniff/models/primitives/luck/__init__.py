"""Random numbers for every dendrite of a bank, read from a table, which is far quicker than drawing them."""

from functools import cached_property

import numpy as np

from tuisniff.models.learner import kernels

TABLE = 4096  # numbers, evenly spread from -1 to 1


class Luck:
    """A rule of the bank that declares `luck = Luck()` is given one that fits its bank.

    Each method gives a float32 from -1 to 1 for each dendrite, (neurons, inputs). The bank keeps the counts.
    """

    def __init__(self, neurons: int = 0, inputs: int = 0, seed: int = 0) -> None:
        self.neurons = neurons
        self.inputs = inputs
        self.seed = seed
        self.moment = 0  # steps taken so far
        self.brainwashes = 0

    def at_birth(self) -> np.ndarray:
        """For `reset`. They differ after each brainwash."""
        rng = np.random.default_rng([self.seed, self.brainwashes])
        return rng.random((self.inputs, self.neurons), np.float32).T * 2 - 1

    def now(self) -> np.ndarray:
        """For `learn`. They depend on the seed and the step alone."""
        return kernels("primitives.luck.kernel").read(self.table, self.moment, self.inputs, self.neurons).T

    @cached_property
    def table(self) -> np.ndarray:
        """It wraps around, so that a number for each neuron can be read from any place in it."""
        numbers = np.linspace(-1, 1, TABLE, dtype=np.float32)
        return np.resize(np.random.default_rng(self.seed).permutation(numbers), TABLE + self.neurons)
