"""The compiled loop of `Tally`, which counts every spike of a batch of steps. It does not check bounds."""

import numpy as np

from tuisniff.models.jit import jit
from tuisniff.models.primitives.intrinsics import trailing_zeros

FIRED, WANTED, HITS, FLUKES = range(4)  # the counts that are kept for each step and layer


@jit()
def count(
    bits: np.ndarray,
    first_step: int,
    directions: np.ndarray,
    wiring: tuple[np.ndarray, np.ndarray, np.ndarray],
    counts: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray],
    end_of_step: int,
) -> None:
    """Fill in `totals` and `log` for the batch, and bring each neuron's own counts up to date.

    `bits` has a row of packed spikes for each of some earlier steps, and then for each of the batch, which
    has one of `directions` for each. The other arrays are as `Tally` describes them.
    """
    targets, layer_of, times_targeted = wiring
    totals, log, last_fired, fired, hits = counts
    shift = len(bits) - len(directions)
    logged = 0
    for step in range(len(directions)):
        now = bits[shift + step]
        for byte in range(len(now)):
            remaining = np.int64(now[byte])
            while remaining:
                neuron = 8 * byte + trailing_zeros(remaining)
                remaining &= remaining - 1
                log[logged] = neuron
                logged += 1
                last_fired[neuron] = first_step + step
                fired[directions[step], neuron] += 1
                is_hit = _bit(now, targets[neuron])
                hits[neuron] += is_hit
                for layer in range(times_targeted.shape[1]):
                    totals[step, layer, WANTED] += times_targeted[neuron, layer]
                layer = layer_of[neuron] - 1
                if layer >= 0:  # it is not a pixel
                    totals[step, layer, FIRED] += 1
                    totals[step, layer, HITS] += is_hit
                    totals[step, layer, FLUKES] += _bit(bits[step], targets[neuron])
        log[logged] = end_of_step
        logged += 1


@jit(inline="always")
def _bit(packed: np.ndarray, index: int) -> int:
    return (packed[index >> 3] >> (index & 7)) & 1
