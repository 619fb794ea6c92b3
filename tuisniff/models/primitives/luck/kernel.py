"""Reads the random numbers of `Luck` from its table. This is apart from `Luck` because it imports numba."""

import numpy as np

from tuisniff.models.jit import jit

TABLE_BITS = 12  # the table has 4096 numbers


@jit()
def offset(moment: int, dendrite: int) -> np.int64:
    """Return where the numbers of this dendrite of all neurons start in the table: a splitmix64 hash."""
    z = np.uint64(moment) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30)) ^ np.uint64(dendrite)) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(z >> np.uint64(64 - TABLE_BITS))


@jit()
def read(table: np.ndarray, moment: int, inputs: int, neurons: int) -> np.ndarray:
    """Return every dendrite's number at this moment, as (inputs, neurons)."""
    luck = np.empty((inputs, neurons), np.float32)
    for dendrite in range(inputs):
        numbers = table[offset(moment, dendrite) :]
        for neuron in range(neurons):
            luck[dendrite, neuron] = numbers[neuron]
    return luck
