"""Lays a layer's neurons out as a map over the frame, and has the ways to colour that map.

Each neuron learns to fire when its *target*, a pixel or another neuron, does. Its *outcome* at a
step is a hit, a false alarm, a miss or silence. A layer is a square of `side` by `side` *columns*, `stride`
pixels apart, each of `depth` neurons. The frame's pixels
count as the first neurons, and `network.places` has the row and column of the frame that each neuron lies
over.
"""

from collections.abc import Callable
from functools import cache
from math import ceil, sqrt
from typing import NamedTuple

import numpy as np

from tuisniff.drawing.canvas import Span
from tuisniff.drawing.colours import DARK, TRACK, shade
from tuisniff.drawing.layout import key
from tuisniff.drawing.pictures import Picture, enlarge
from tuisniff.labs.layers.guesses import PALETTE
from tuisniff.labs.layers.measures import FALSE_ALARM, HIT, MISS
from tuisniff.models.layers import IntraLearningNetwork
from tuisniff.models.layers.circuit import LayerGeometry
from tuisniff.stimuli.movies import DIRECTIONS

OUTCOME_NAMES = {HIT: "right", FALSE_ALARM: "wrong", MISS: "missed"}
OUTCOME_COLOURS = {outcome: PALETTE[name] for outcome, name in OUTCOME_NAMES.items()}  # as in the guess
CHARGE_SHADES = np.array([DARK, 0x005F87, 0x0087AF, 0x00AFD7, 0x5FD7FF, 0xAFFFFF], np.uint32)
SKILL_SHADES = np.array(
    [DARK, 0x303030, 0x005F5F, 0x008787, 0x00AF87, 0x5FD7AF, 0xAFFFD7, 0xFFFFFF], np.uint32
)
BRIGHTEST_CHARGE = 0.8
BRIGHTEST_SKILL = 0.7

ARROWS = "→←↑↓↗↙↖↘"  # in the order of DIRECTIONS
EIGHTHS = np.rint(DIRECTIONS / (np.pi / 4)).astype(int)  # of a turn, anticlockwise from rightwards
# By eighth of a turn:
HUES = np.array([0xFF875F, 0xFFD75F, 0xAFD75F, 0x5FD7AF, 0x5FD7FF, 0x8787FF, 0xD787FF, 0xFF87AF], np.uint32)
FAINT_HUES = np.array(
    [0x875F00, 0x87875F, 0x5F875F, 0x005F5F, 0x5F8787, 0x5F5F87, 0x875F87, 0x875F5F], np.uint32
)
WEAK_PREFERENCE = 0.25  # for a direction, above which a neuron has a faint hue
STRONG_PREFERENCE = 0.45  # and a bright one
PRIOR_SPIKES = 4  # with no direction, added to each neuron's, since a few spikes say little
SURROUNDINGS = 6  # pixels round a neuron, within which a passing shape gives it the chance to fire

# Takes a value for each neuron and a way to reduce several to one, and returns a value for each pixel.
Sampler = Callable[..., np.ndarray]


class MapColouring(NamedTuple):
    """A way to colour any layer's map. `paint` returns the colour of each pixel."""

    paint: Callable[[Sampler], np.ndarray]
    legend: list[Span]


@cache
def neuron_grid(layer: LayerGeometry) -> np.ndarray:
    """Return the neuron at each pixel of a layer's map. A column's neurons share a square of it."""
    across = ceil(sqrt(layer.depth))
    square = np.arange(across**2).reshape(across, across) % layer.depth
    return layer.numbers[:, :, square].swapaxes(1, 2).reshape(layer.side * across, -1)


def grid_position(layer: LayerGeometry, neuron: int) -> tuple[int, int]:
    """Return a neuron's row and column in its layer's map."""
    row, column = np.argwhere(neuron_grid(layer) == neuron)[0].tolist()
    return row, column


def sampler(picture: Picture, layer: LayerGeometry) -> Sampler:
    """Return the sampler that fits a layer's map to a picture."""
    return lambda values, reduce=np.mean: picture.sample(values[neuron_grid(layer)], reduce)


def top_left(blocks: np.ndarray, axis: tuple[int, int]) -> np.ndarray:
    """Reduce each block to its first value, where a mean would wash out how neurons differ.

    `blocks` is (..., rows, block height, columns, block width). `axis` is there only to match `np.mean`.
    """
    return blocks[..., 0, :, 0]


def sum_by_place(network: IntraLearningNetwork, neurons: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Return a frame in which each neuron's value is added to all the pixels that the neuron lies over."""
    summed = np.zeros((network.size, network.size))
    for layer in network.layers:
        is_in_layer = (layer.start <= neurons) & (neurons < layer.stop)
        rows, columns = (network.places[neurons[is_in_layer]] // layer.stride).astype(int).T
        coarse = np.bincount(rows * layer.side + columns, values[is_in_layer], layer.side**2)
        summed += enlarge(coarse.reshape(layer.side, layer.side), layer.stride)
    return summed


def by_outcome(outcomes: np.ndarray, is_under_shape: np.ndarray) -> MapColouring:
    """Colour neurons by their outcomes at one step. Silent ones are grey where the shape lies over them."""
    colours = np.array(list(OUTCOME_COLOURS.values()), np.uint32)

    def paint(sample: Sampler) -> np.ndarray:
        # One neuron is enough to guess a target, so a pixel that covers several is missed only if none fired.
        shares = np.array([sample(outcomes == outcome) for outcome in OUTCOME_COLOURS])
        shares[-1] *= ~shares[:-1].any(axis=0)
        background = np.where(sample(is_under_shape) >= 0.5, TRACK, DARK)
        return np.where(shares.any(axis=0), colours[shares.argmax(axis=0)], background)

    legend: list[Span] = []
    for outcome, name in OUTCOME_NAMES.items():
        legend += [" ", ("■", OUTCOME_COLOURS[outcome]), f" {name}"]
    return MapColouring(paint, legend[1:])


def by_skill(skill: np.ndarray) -> MapColouring:
    """Colour neurons by their own F1."""
    colours = shade(skill, SKILL_SHADES, 0, BRIGHTEST_SKILL)
    legend = key(SKILL_SHADES, "own score 0", str(BRIGHTEST_SKILL), len(SKILL_SHADES))
    return MapColouring(lambda sample: sample(colours, top_left), legend)


def direction_tuning(network: IntraLearningNetwork, fired: np.ndarray) -> np.ndarray:
    """Rescale (directions, neurons) spike counts, as if shapes had passed each neuron equally every way."""
    size = network.size
    distances = np.abs(np.subtract.outer(range(size), range(size)))
    is_near = (np.minimum(distances, size - distances) <= SURROUNDINGS).astype(np.float32)  # on a torus
    lit = fired[:, : size**2].reshape(-1, size, size).astype(np.float32)
    lit_nearby = is_near @ lit @ is_near + 1  # (directions, size, size)
    corrections = (lit_nearby.mean(axis=0) / lit_nearby).reshape(len(fired), -1)
    rows, columns = network.places.astype(int).T
    return fired * corrections.take(rows * size + columns, axis=1)


def by_direction(tuning: np.ndarray) -> MapColouring:
    """Colour neurons by the direction of motion that each favours: brightly, if it does so strongly.

    `tuning` is (directions, neurons), from `direction_tuning`.
    """
    mean_vectors = np.exp(1j * DIRECTIONS) @ tuning / (tuning.sum(axis=0) + PRIOR_SPIKES)
    eighths = np.rint(np.angle(mean_vectors) / (np.pi / 4)).astype(int) % 8
    preference = np.abs(mean_vectors)
    colours = np.where(preference > WEAK_PREFERENCE, FAINT_HUES[eighths], DARK)
    colours = np.where(preference > STRONG_PREFERENCE, HUES[eighths], colours)
    arrows = [(ARROWS[direction], int(HUES[EIGHTHS[direction]])) for direction in EIGHTHS.argsort()]
    return MapColouring(lambda sample: sample(colours, top_left), ["favours ", *arrows, " dark: none"])


def by_integrator(charge: np.ndarray) -> MapColouring:
    """Colour neurons by the charge that their recent spikes have left."""
    return MapColouring(
        lambda sample: shade(sample(charge, np.max), CHARGE_SHADES, 0, BRIGHTEST_CHARGE),
        key(CHARGE_SHADES, "quiet", "just fired", 3),
    )
