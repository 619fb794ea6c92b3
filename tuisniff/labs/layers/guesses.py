"""What a layer's spikes say, drawn where their targets are. It can then be read against the movie."""

import numpy as np

from tuisniff.drawing.canvas import Span
from tuisniff.labs.layers.maps import NIGHT, OUTCOMES
from tuisniff.labs.layers.measures import FALSE_ALARM, HIT, MISS
from tuisniff.models.layers import IntraLearningNetwork

MISSED = 0x585858
# Where a pixel stands for several places it shows the last of these. A guess is brighter if neurons agree.
COLOURS = np.array([NIGHT, MISSED, 0x870000, OUTCOMES[FALSE_ALARM][1], 0xD7D75F, OUTCOMES[HIT][1]], np.uint32)
KEY: list[Span] = [
    *(span for kind in (HIT, FALSE_ALARM) for span in (("■", OUTCOMES[kind][1]), f" {OUTCOMES[kind][0]} ")),
    ("■", MISSED),
    f" {OUTCOMES[MISS][0]}",
]


def aims(network: IntraLearningNetwork, number: int) -> tuple[np.ndarray, int]:
    """Where each target of a layer lies on a flat grid like the earlier layer's, and that grid's side."""
    grid = network.layers[number - 1]
    targets = network.targets[network.layers[number].neurons]
    rows, columns = (network.places[targets] // grid.stride).astype(int).T
    return rows * grid.side + columns, grid.side


def guessed(network: IntraLearningNetwork, spikes: np.ndarray, number: int) -> np.ndarray:
    """An index into `COLOURS` for each place that a layer's neurons guess at."""
    neurons = network.layers[number].neurons
    (places, side) = aims(network, number)
    fired = spikes[neurons]
    wanted = spikes[network.targets[neurons]]
    right, wrong, due = (
        np.bincount(places[some], minlength=side**2) for some in (fired & wanted, fired & ~wanted, wanted)
    )
    if number == 1:
        due += spikes[: side**2]  # a few pixels are nobody's target
    return np.select([right > 1, right > 0, wrong > 1, wrong > 0, due > 0], [5, 4, 3, 2, 1]).reshape(
        side, side
    )


def counts(levels: np.ndarray) -> tuple[int, int, int]:
    """How many places were guessed rightly, guessed wrongly, and missed."""
    _, missed, *guesses = np.bincount(levels.ravel(), minlength=len(COLOURS)).tolist()
    return sum(guesses[2:]), sum(guesses[:2]), missed


def guesser(network: IntraLearningNetwork, spikes: np.ndarray, number: int, place: tuple[int, int]) -> int:
    """The neuron whose target is nearest to a place on that grid, and of several, one that fired."""
    layer = network.layers[number]
    (places, side) = aims(network, number)
    distance = abs(places // side - place[0]) + abs(places % side - place[1])
    return layer.start + int((2 * distance - spikes[layer.neurons]).argmin())
