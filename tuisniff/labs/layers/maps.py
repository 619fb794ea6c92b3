"""A layer as a map over the frame, and the ways to colour it."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from tuisniff.drawing.canvas import Span
from tuisniff.drawing.colours import DARK, TRACK, shade
from tuisniff.drawing.layout import key
from tuisniff.drawing.pictures import Picture
from tuisniff.labs.layers.measures import FALSE_ALARM, HIT, MISS
from tuisniff.models.layers import IntraLearningNetwork
from tuisniff.models.layers.wiring import LayerGeometry
from tuisniff.stimuli.movies import DIRECTIONS

NIGHT = DARK  # a silent neuron
SHADOW = TRACK  # one that the shape lies over
OUTCOMES = {HIT: ("right", 0xFFFF87), FALSE_ALARM: ("wrong", 0xFF5F5F), MISS: ("missed", 0x0087D7)}
ARROWS = "→←↑↓↗↙↖↘"  # in the order of DIRECTIONS
# A hue for each eighth of a turn, anticlockwise from rightwards.
HUES = np.array([0xFF875F, 0xFFD75F, 0xAFD75F, 0x5FD7AF, 0x5FD7FF, 0x8787FF, 0xD787FF, 0xFF87AF], np.uint32)
EIGHTHS = np.rint(DIRECTIONS / (np.pi / 4)).astype(int)
FAINT = np.array([0x875F00, 0x87875F, 0x5F875F, 0x005F5F, 0x5F8787, 0x5F5F87, 0x875F87, 0x875F5F], np.uint32)
CHARGE = np.array([NIGHT, 0x005F87, 0x0087AF, 0x00AFD7, 0x5FD7FF, 0xAFFFFF], np.uint32)
SKILL = np.array([NIGHT, 0x303030, 0x005F5F, 0x008787, 0x00AF87, 0x5FD7AF, 0xAFFFD7, 0xFFFFFF], np.uint32)
SURROUNDINGS = 6  # pixels round a neuron, within which a passing shape gives it the chance to fire

Sampler = Callable[..., np.ndarray]  # a value for each neuron, and a reducer, to a value for each pixel


class Colouring(NamedTuple):
    paint: Callable[[Sampler], np.ndarray]
    legend: list[Span]


@cache
def seating(layer: LayerGeometry) -> np.ndarray:
    """The neuron at each pixel of a layer's map. Those of a column share a square."""
    seats = {1: [[0]], 4: [[0, 1], [2, 3]], 8: [[0, 1, 2, 3]] * 2 + [[4, 5, 6, 7]] * 2}[layer.depth]
    columns = np.arange(layer.start, layer.stop, layer.depth).reshape(layer.side, layer.side)
    return np.kron(columns, np.ones_like(seats)) + np.tile(seats, columns.shape)


def seat(layer: LayerGeometry, neuron: int) -> tuple[int, int]:
    row, column = np.argwhere(seating(layer) == neuron)[0].tolist()
    return row, column


def sampler(picture: Picture, layer: LayerGeometry) -> Sampler:
    return lambda values, reduce=np.mean: picture.sample(values[seating(layer)], reduce)


def corner(blocks: np.ndarray, axis: tuple[int, int]) -> np.ndarray:
    """A reducer that keeps one of each block, where a mean would wash out how neurons differ."""
    return blocks[..., 0, :, 0]


def by_outcome(outcomes: np.ndarray, covered: np.ndarray) -> Colouring:
    """One step's outcomes, over the shadow of the shape."""
    colours = np.array([colour for _, colour in OUTCOMES.values()], np.uint32)

    def paint(sample: Sampler) -> np.ndarray:
        # A pixel that covers several neurons takes the commonest outcome of those that are not silent.
        shares = np.array([sample(outcomes == outcome) for outcome in OUTCOMES])
        ground = np.where(sample(covered) >= 0.5, SHADOW, NIGHT)
        return np.where(shares.any(axis=0), colours[shares.argmax(axis=0)], ground)

    legend: list[Span] = []
    for name, ink in OUTCOMES.values():
        legend += [" ", ("■", ink), f" {name}"]
    return Colouring(paint, legend[1:])


def by_skill(skill: np.ndarray) -> Colouring:
    colours = shade(skill, SKILL, 0, 0.7)
    return Colouring(lambda sample: sample(colours, corner), key(SKILL, "own score 0", "0.7", len(SKILL)))


def direction_tuning(network: IntraLearningNetwork, fired: np.ndarray) -> np.ndarray:
    """Spikes by direction, (directions, neurons), as if shapes had passed each neuron equally every way."""
    size = network.size
    gaps = np.abs(np.subtract.outer(range(size), range(size)))
    near = (np.minimum(gaps, size - gaps) <= SURROUNDINGS).astype(np.float32)
    passed = near @ fired[:, : size**2].reshape(-1, size, size).astype(np.float32) @ near + 1
    rows, columns = network.places.astype(int).T
    return fired * (passed.mean(axis=0) / passed).reshape(len(fired), -1).take(rows * size + columns, axis=1)


def by_direction(tuning: np.ndarray) -> Colouring:
    """The direction of motion that each neuron favours: bright if it does so strongly."""
    pull = np.exp(1j * DIRECTIONS) @ tuning / (tuning.sum(axis=0) + 4)  # a few spikes say little
    eighth = np.rint(np.angle(pull) / (np.pi / 4)).astype(int) % 8
    strength = np.abs(pull)
    colours = np.where(strength > 0.45, HUES[eighth], np.where(strength > 0.25, FAINT[eighth], NIGHT))
    arrows = [(ARROWS[way], int(HUES[EIGHTHS[way]])) for way in EIGHTHS.argsort()]
    return Colouring(lambda sample: sample(colours, corner), ["favours ", *arrows, " dark: none"])


def by_integrator(charge: np.ndarray) -> Colouring:
    return Colouring(
        lambda sample: shade(sample(charge, np.max), CHARGE, 0, 0.8),
        key(CHARGE, "quiet", "just fired", 3),
    )
