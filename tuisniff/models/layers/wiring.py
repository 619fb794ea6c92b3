"""Builds the scattered circuit: where its neurons lie, which each imitates, and which feed each.

Layers lie over a square frame whose edges join up. All follows from the seed, so none of it is saved.

A layer is a grid of columns, each of a few neurons. A neuron's target is the neuron that it learns to
imitate. A synapse carries one signal of one neuron, its source, to another neuron, its listener.

The parameter `targets` says where a target lies:

- `earlier`: in the layer before.
- `anchored`: for half of the neurons, the anchors, it is a pixel or an anchor in the layer before. For the
  rest it is an anchor in the same or the next layer.
- `free`: in the earlier, the same or the next layer, as the paper allows.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tuisniff.models.layers.circuit import BLIND_SPOT, FAST, RECURRENT, SLOW, SPIKE, LayerGeometry
from tuisniff.models.primitives.fanout import Fanout

# Where another layer lies, relative to a neuron's own.
EARLIER = -1
SAME = 0
LATER = 1

TARGET_NEAREST = 4.5  # pixels from a neuron to its target
TARGET_FARTHEST = 5.5
# For each value of `targets`, the share of neurons whose target must be in the earlier layer.
ANCHOR_SHARES = {"earlier": 1, "anchored": 0.5, "free": 0}
NEURON_BITS = 16  # enough for the 30,720 neurons of the largest network


class LayerPlan(NamedTuple):
    """The part of a `LayerGeometry` that does not depend on the size of the frame."""

    stride: int
    depth: int
    reach: int


class InputGroup(NamedTuple):
    """Some of the inputs that each neuron has."""

    direction: int  # the layer that they come from: EARLIER, SAME or LATER
    signals: tuple[int, ...]  # those that they may carry
    most: int  # how many a neuron of the first layer has at most. Deeper layers have twice as many


LAYER_PLANS = (
    LayerPlan(stride=1, depth=1, reach=0),  # the pixels
    LayerPlan(stride=1, depth=4, reach=3),
    LayerPlan(stride=2, depth=8, reach=5),
    LayerPlan(stride=4, depth=8, reach=7),
)
INPUT_GROUPS = (
    InputGroup(EARLIER, (SPIKE,), most=48),
    InputGroup(EARLIER, (FAST, SLOW), most=48),
    InputGroup(SAME, (RECURRENT,), most=12),
    InputGroup(LATER, (RECURRENT,), most=6),
)


class NetworkWiring(NamedTuple):
    """The whole network, less its weights. Neurons are numbered through all layers, pixels first."""

    layers: tuple[LayerGeometry, ...]
    places: np.ndarray  # (neurons, 2): the row and column of the frame that each lies over
    targets: np.ndarray  # (neurons,): the neuron that each learns to imitate
    # Synapses are sorted by source. A source is signal * neurons + neuron.
    first_synapse: np.ndarray  # of each source, and then their total
    listeners: np.ndarray  # the neuron that each synapse feeds


def layer_geometry(size: int) -> tuple[LayerGeometry, ...]:
    """Return the layers for a frame of (size, size), pixels first."""
    layers = []
    start = 0
    for plan in LAYER_PLANS:
        layer = LayerGeometry(start, size // plan.stride, plan.depth, plan.stride, plan.reach)
        layers.append(layer)
        start = layer.stop
    return tuple(layers)


@lru_cache(maxsize=2)
def wire(size: int, targeting: str, seed: int) -> NetworkWiring:
    """Choose every neuron's target and inputs.

    `targeting` is the value of the parameter `targets`, a key of ANCHOR_SHARES. It says in which layers the
    targets may lie.
    """
    rng = np.random.default_rng([seed, 0])
    layers = layer_geometry(size)
    places = np.concatenate([layer.places for layer in layers])
    targets = _choose_targets(layers, places, targeting, rng)
    sources, listeners = _choose_inputs(layers, places, targets, rng)

    # Sort the synapses by source and then by listener. The cast keeps only the listener's bits.
    sorted_listeners = np.sort(sources << NEURON_BITS | listeners).astype(np.uint16)
    counts = np.bincount(sources, minlength=(RECURRENT + 1) * len(places))
    first_synapse = np.append(0, counts.cumsum()).astype(np.uint32)
    return NetworkWiring(layers, places, targets, first_synapse, sorted_listeners)


def targets_of(size: int, targeting: str, seed: int) -> np.ndarray:
    """Return the neuron that each neuron imitates."""
    return wire(size, targeting, seed).targets


def naive_synapses(size: int, targeting: str, seed: int, brainwashes: int, naive_weight: float) -> Fanout:
    """Return the wiring's synapses, untrained, with random weights from 0 to `naive_weight`.

    `brainwashes` counts the times that the network was made to forget, so that the weights differ each time.
    """
    wiring = wire(size, targeting, seed)
    rng = np.random.default_rng([seed, brainwashes])
    weights = rng.random(len(wiring.listeners), np.float32) * naive_weight
    return Fanout(wiring.first_synapse, wiring.listeners, weights)


def _choose_targets(
    layers: tuple[LayerGeometry, ...], places: np.ndarray, targeting: str, rng: np.random.Generator
) -> np.ndarray:
    """Return a target for every neuron, about five pixels away. A pixel's is itself.

    Neurons that imitate one another in a loop are not tied to the input. So under "anchored" every
    target is an anchor: a pixel, or a neuron that imitates an anchor in the layer before its own.
    """
    targets = np.arange(len(places))
    is_anchor = rng.random(len(places)) < ANCHOR_SHARES[targeting]
    is_anchor[layers[0].neurons] = True
    is_barred = ~is_anchor & (targeting == "anchored")
    for number, layer in enumerate(layers[1:], 1):
        # Anchors look to the earlier layer. The others look to their own or the next, or if free to any.
        first = EARLIER if targeting == "free" else SAME
        last = SAME if layer == layers[-1] else LATER
        directions = rng.integers(first, last + 1, layer.stop - layer.start)
        directions[is_anchor[layer.neurons]] = EARLIER
        for direction in np.unique(directions):
            source = layers[number + direction]
            near, distance = _nearby(layer, source, places[layer.neurons], TARGET_FARTHEST + 1)
            # The candidate with the least cost is chosen. A coarse layer may have none at the right distance,
            # so a wrong distance is allowed. It costs far more than the random part, but far less than
            # being barred.
            cost = np.maximum(TARGET_NEAREST - distance, distance - TARGET_FARTHEST).clip(0) * 100
            cost += 1e4 * is_barred[near] + rng.random(near.shape)
            best = near[np.arange(len(near)), cost.argmin(axis=1)]
            choosing = directions == direction
            targets[layer.neurons][choosing] = best[choosing]
    return targets


def _choose_inputs(
    layers: tuple[LayerGeometry, ...], places: np.ndarray, targets: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return the source and the listener of every synapse.

    A neuron's inputs are drawn from those within its reach, less itself and those near its target.
    """
    sources = []
    listeners = []
    for number, layer in enumerate(layers[1:], 1):
        neurons = np.arange(layer.start, layer.stop)[:, None]
        target_places = places[targets[layer.neurons]]
        for group in INPUT_GROUPS:
            if number + group.direction == len(layers):
                continue
            source = layers[number + group.direction]
            near, distance = _nearby(layer, source, places[layer.neurons], layer.reach)
            in_blind_spot = _distances(layer, source, target_places, layer.reach) < BLIND_SPOT
            allowed = (distance <= layer.reach) & ~in_blind_spot & (near != neurons)
            candidates = np.hstack([signal * len(places) + near for signal in group.signals])
            most = group.most if number == 1 else 2 * group.most
            chosen = _choose(np.tile(allowed, len(group.signals)), most, rng)
            sources.append(candidates[chosen])
            listeners.append(np.broadcast_to(neurons, chosen.shape)[chosen])
    return np.concatenate(sources), np.concatenate(listeners)


def _window(layer: LayerGeometry, source: LayerGeometry, reach: float) -> tuple[np.ndarray, np.ndarray]:
    """Return, for each neuron of `layer`, the rows and the columns of `source` that may be within `reach`.

    They are (neurons, width, 1) and (neurons, 1, width), so together they index a square: its window.
    """
    gaps = _wrapped_gap(layer.centres[:, None], source.centres, layer.side * layer.stride)
    width = (gaps <= reach).sum(axis=1).max()
    nearest = gaps.argsort(axis=1, kind="stable")[:, :width]
    rows, columns, _ = np.indices(layer.shape).reshape(3, -1)
    return nearest[rows][:, :, None], nearest[columns][:, None, :]


def _distances(layer: LayerGeometry, source: LayerGeometry, origins: np.ndarray, reach: float) -> np.ndarray:
    """Return the distances from an origin for each neuron of `layer` to those of `source` in its window.

    `origins` is (neurons, 2), and the result is (neurons, neurons in a window).
    """
    rows, columns = _window(layer, source, reach)
    size = layer.side * layer.stride
    down = _wrapped_gap(source.centres[rows], origins[:, 0, None, None], size)
    right = _wrapped_gap(source.centres[columns], origins[:, 1, None, None], size)
    return np.sqrt(down**2 + right**2).reshape(len(origins), -1).repeat(source.depth, axis=1)


def _nearby(
    layer: LayerGeometry, source: LayerGeometry, places: np.ndarray, reach: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return, for each neuron of `layer`, the neurons of `source` in its window and how far away they are."""
    rows, columns = _window(layer, source, reach)
    first_in_column = source.start + (rows * source.side + columns) * source.depth
    near = first_in_column[..., None] + np.arange(source.depth)
    return near.reshape(len(places), -1), _distances(layer, source, places, reach)


def _wrapped_gap(here: np.ndarray, there: np.ndarray, size: int) -> np.ndarray:
    """Return the distance along one axis of a frame of `size` pixels, by the shorter way round."""
    gap = np.abs(here - there)
    return np.minimum(gap, size - gap)


def _choose(allowed: np.ndarray, most: int, rng: np.random.Generator) -> np.ndarray:
    """Return a mask of `most` of the allowed entries in each row, at random, or of all if there are fewer."""
    if most >= allowed.shape[1]:
        return allowed
    keys = rng.random(allowed.shape) + ~allowed  # those that are not allowed sort last
    cutoffs = np.partition(keys, most, axis=1)[:, most, None]
    return allowed & (keys < cutoffs)
