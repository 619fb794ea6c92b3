"""Reading the table of luck."""

import numpy as np

from tuisniff.models.jit import jit


@jit()
def offset(moment: int, dendrite: int) -> np.int64:
    """Where this dendrite reads the table of 4096 numbers at this moment: a splitmix64 hash."""
    z = np.uint64(moment) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30)) ^ np.uint64(dendrite)) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(z >> np.uint64(52))


@jit()
def read(table: np.ndarray, moment: int, inputs: int, neurons: int) -> np.ndarray:
    """Every dendrite's number at this moment, (inputs, neurons)."""
    luck = np.empty((inputs, neurons), np.float32)
    for j in range(inputs):
        numbers = table[offset(moment, j) :]
        for i in range(neurons):
            luck[j, i] = numbers[i]
    return luck
