"""Reads random numbers from the shuffled table of a `Luck`. This is apart from `Luck` as it imports numba.

A group of neurons needs a number for each input of each neuron at every step. Here `dendrite` is the index of
an input, and `moment` is the number of the step. `table` has its 4096 numbers and then repeats the first
`neurons` of them, so a read may start at any of the 4096.
"""

import numpy as np

from tuisniff.models.jit import jit

TABLE_BITS = 12  # the table has 4096 numbers


@jit()
def offset(moment: int, dendrite: int) -> np.int64:
    """Return where in the table the numbers for one input start, at one step. It is a splitmix64 hash."""
    z = np.uint64(moment) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30)) ^ np.uint64(dendrite)) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(z >> np.uint64(64 - TABLE_BITS))


@jit()
def read(table: np.ndarray, moment: int, inputs: int, neurons: int) -> np.ndarray:
    """Return a random number for each input of each neuron at this step, as (inputs, neurons)."""
    luck = np.empty((inputs, neurons), np.float32)
    for dendrite in range(inputs):
        numbers = table[offset(moment, dendrite) :]
        for neuron in range(neurons):
            luck[dendrite, neuron] = numbers[neuron]
    return luck
