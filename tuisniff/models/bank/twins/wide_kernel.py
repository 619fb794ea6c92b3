"""The inner loop of `lasting` for a wide bank. It learns as any other does, and only shouts more quickly.

Bounds rule out the neurons that cannot be among the loudest, and only the rest have their misses summed.
"""

import numpy as np

from tuisniff.models.bank.twins.arithmetic import NEVER, ONE, ZERO, kernel
from tuisniff.models.bank.twins.lasting_kernel import (
    NOBODY,
    PRESUMED,
    Memory,
    fill_margins,
    is_familiar,
    learn,
    loudest,
    scale_of,
    span,
    within,
)
from tuisniff.models.bank.twins.wide_bounds import blank_sketch, bound
from tuisniff.models.bank.twins.wide_contenders import EVERY_PLACE, hear_contenders

SKETCHED = 8  # inputs in a batch, from which a sketch of the bank pays for itself


@kernel
def run(
    batch: np.ndarray,
    expectations: np.ndarray,
    variance: np.ndarray,
    records: np.ndarray,
    world: np.ndarray,
    grain: np.ndarray,
    lag: np.ndarray,
    structure: np.ndarray,
    constants: np.ndarray,
    learning: bool,
    winners: np.ndarray,
    heard: np.ndarray,
) -> bool:
    """As `lasting_kernel.run`."""
    familiar = is_familiar(batch, world)
    if not (familiar or within(batch.reshape(-1), -ONE, ONE)):
        return False

    rule = constants[0]
    memory = Memory(expectations, variance, records[0], records[1], records[2], world, grain, lag, structure)
    neurons, inputs = grain.shape
    caution = rule.care_caution if rule.care else ZERO
    if len(heard):
        places = EVERY_PLACE
    elif learning:
        places = 2  # it asks for the lead over the runner-up
    else:
        places = 1

    scores = np.empty((5, neurons), np.float32)
    shouts = scores[0]
    mismatch = scores[1]
    margins = scores[2]
    least = scores[3]
    most = scores[4]
    contenders = np.empty(neurons, np.uint32)
    terms = np.empty((2, inputs), np.float32)
    sketched = len(batch) >= SKETCHED and not rule.care
    sketch = blank_sketch(neurons if sketched else 0, inputs)
    stale = np.empty(2, np.int32)  # the neurons that the last step moved
    moved = 0

    for t in range(len(batch)):
        x = batch[t]
        low, high = span(x, world, familiar)
        scale = scale_of(low, high, world[PRESUMED])
        fill_margins(memory, rule, margins)
        if sketched:
            bound(sketch, batch, t, expectations.T, memory.evidence, stale[:moved], least, most)
        else:
            for i in range(neurons):
                least[i] = ZERO
                most[i] = NEVER
        hear_contenders(x, memory, scale, caution, scores, places, contenders, terms)
        winner, lead = loudest(shouts, margins, inputs)
        if learning:
            winner, understudy = learn(x, winner, mismatch[winner], lead, low, high, scale, memory, rule)
            stale[0] = winner
            stale[1] = understudy
            moved = 1 if understudy == NOBODY else 2
        winners[t] = winner
    for i in range(len(heard)):
        heard[i] = shouts[i]
    return True
