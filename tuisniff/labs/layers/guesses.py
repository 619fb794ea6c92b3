"""A layer's guess: its spikes, drawn where their targets are, so that they can be read against the movie.

Each neuron learns to fire when its *target*, a pixel or another neuron some way off, does. So its spike is a
guess that the target is on. The frame's pixels count as the neurons of layer 0, and `spikes` has a flag for
every neuron. A *place* is a square of the grid of the layer before, and its *level* says how the guesses
there turned out.
"""

import numpy as np

from tuisniff.drawing.canvas import Span
from tuisniff.drawing.colours import DARK
from tuisniff.labs.layers.maps import OUTCOME_COLOURS, OUTCOME_NAMES
from tuisniff.labs.layers.measures import FALSE_ALARM, HIT, MISS
from tuisniff.models.layers import IntraLearningNetwork

# The levels of a place. Where a pixel stands for several places it shows the highest.
NOTHING, MISSED, ONE_WRONG, SEVERAL_WRONG, ONE_RIGHT, SEVERAL_RIGHT = range(6)
COLOURS = np.array(  # by level: a guess is brighter if neurons agree
    [DARK, 0x585858, 0x870000, OUTCOME_COLOURS[FALSE_ALARM], 0xD7D75F, OUTCOME_COLOURS[HIT]], np.uint32
)
KEY: list[Span] = [
    ("■", int(COLOURS[SEVERAL_RIGHT])),
    f" {OUTCOME_NAMES[HIT]} ",
    ("■", int(COLOURS[SEVERAL_WRONG])),
    f" {OUTCOME_NAMES[FALSE_ALARM]} ",
    ("■", int(COLOURS[MISSED])),
    f" {OUTCOME_NAMES[MISS]}",
]


def guess_levels(network: IntraLearningNetwork, spikes: np.ndarray, number: int) -> np.ndarray:
    """Return a grid like that of the layer before layer `number`, with the level of each place."""
    neurons = network.layers[number].neurons
    places, side = _target_places(network, number)
    fired = spikes[neurons]
    target_fired = spikes[network.targets[neurons]]
    right = np.bincount(places[fired & target_fired], minlength=side**2)
    wrong = np.bincount(places[fired & ~target_fired], minlength=side**2)
    lit = np.bincount(places[target_fired], minlength=side**2)
    if number == 1:
        lit += spikes[: side**2]  # a few pixels are nobody's target
    levels = np.select(
        [right > 1, right > 0, wrong > 1, wrong > 0, lit > 0],
        [SEVERAL_RIGHT, ONE_RIGHT, SEVERAL_WRONG, ONE_WRONG, MISSED],
        NOTHING,
    )
    return levels.reshape(side, side)


def count_places(levels: np.ndarray) -> tuple[int, int, int]:
    """Return how many places were guessed rightly, guessed wrongly, and missed."""
    counts = np.bincount(levels.ravel(), minlength=len(COLOURS)).tolist()
    right = counts[ONE_RIGHT] + counts[SEVERAL_RIGHT]
    wrong = counts[ONE_WRONG] + counts[SEVERAL_WRONG]
    return right, wrong, counts[MISSED]


def guesser(network: IntraLearningNetwork, spikes: np.ndarray, number: int, row: int, column: int) -> int:
    """Return the neuron of a layer whose target is nearest to a place in its guess."""
    layer = network.layers[number]
    places, side = _target_places(network, number)
    distances = abs(places // side - row) + abs(places % side - column)
    tie_break = np.where(spikes[layer.neurons], 0.5, 0)  # of equals, one that fired
    return layer.start + int((distances - tie_break).argmin())


def _target_places(network: IntraLearningNetwork, number: int) -> tuple[np.ndarray, int]:
    """Return the flat index of each of a layer's targets in a grid like the earlier layer's, and its side."""
    earlier = network.layers[number - 1]
    targets = network.targets[network.layers[number].neurons]
    # `network.places` has each neuron's row and column in the frame, and `stride` is the pixels to a square.
    rows, columns = (network.places[targets] // earlier.stride).astype(int).T
    return rows * earlier.side + columns, earlier.side
