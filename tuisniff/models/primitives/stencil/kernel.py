"""Compiled loops for a stencil: weights that every place of a frame shares. Nothing here checks bounds.

`inputs` is (channels, size, size), and a `drive` or an `error` is (neurons, size, size). Most inputs are 0,
and only the others take any time. A *tap* is one offset from a neuron to an input, and `reached` is (places,
taps): the place whose neurons hear an input through each tap. `weights` has a row for each channel and tap,
with a number for each neuron and then zeros up to a multiple of `LANES`, which are worked on at once.
"""

import numpy as np

from tuisniff.models.jit import jit
from tuisniff.models.primitives.fanout.kernel import is_finite, nonzero
from tuisniff.models.primitives.features.lanes import filled, load, multiply, store, zeros
from tuisniff.models.primitives.stencil import LANES


@jit()
def spread(inputs: np.ndarray, weights: np.ndarray, reached: np.ndarray, drive: np.ndarray) -> bool:
    """Set `drive` to each neuron's weighted sum of its inputs. Return whether all are finite."""
    places, taps = reached.shape
    values = inputs.reshape(-1)
    active = nonzero(values)
    like = zeros(LANES)
    for first in range(0, len(drive), LANES):
        sums = np.zeros((1, places * LANES), np.float32)  # one row, so that its strides are constants
        for index in active:
            channel, source = divmod(index, places)
            value = filled(values[index], like)
            listeners = reached[source]
            for tap in range(taps):
                column = LANES * np.int64(listeners[tap])
                added = multiply(value, load(weights, channel * taps + tap, first, like))
                store(sums, 0, column, load(sums, 0, column, like) + added)
        for lane in range(min(LANES, len(drive) - first)):
            row = drive[first + lane].reshape(-1)
            for place in range(places):
                row[place] = sums[0, LANES * place + lane]
    return is_finite(drive.reshape(-1))


@jit()
def adjust(
    inputs: np.ndarray, weights: np.ndarray, reached: np.ndarray, error: np.ndarray, rate: float
) -> bool:
    """Add to each weight, for every place, `rate` times its input there times its neuron's error there.

    Return False, and change nothing, unless the inputs and the error are finite.
    """
    places, taps = reached.shape
    values = inputs.reshape(-1)
    if not (is_finite(values) and is_finite(error.reshape(-1))):
        return False
    active = nonzero(values)
    like = zeros(LANES)
    for first in range(0, len(error), LANES):
        by_place = np.zeros((1, places * LANES), np.float32)
        for lane in range(min(LANES, len(error) - first)):
            row = error[first + lane].reshape(-1)
            for place in range(places):
                by_place[0, LANES * place + lane] = row[place]
        for index in active:
            channel, source = divmod(index, places)
            value = filled(values[index] * np.float32(rate), like)
            listeners = reached[source]
            for tap in range(taps):
                synapse = channel * taps + tap
                change = multiply(value, load(by_place, 0, LANES * np.int64(listeners[tap]), like))
                store(weights, synapse, first, load(weights, synapse, first, like) + change)
    return True
