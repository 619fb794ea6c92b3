"""Where neurons lie, whom they emulate and whom they hear. It follows from the seed, so is never saved."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tuisniff.models.primitives.fanout import Fanout

# A neuron's signals, in the order of `Signals`.
SPIKE, FAST, SLOW, RECURRENT = range(4)
PLAN = ((1, 1, 0), (1, 4, 3), (2, 8, 5), (4, 8, 7))  # each layer's stride, depth and reach; pixels first
TARGET_DISTANCE = (4.5, 5.5)  # pixels
BLIND_SPOT = 2.5  # no input lies this near to the target, or a neuron could simply copy it
# Which layer inputs come from, which signals, and how many at most. Deeper layers have twice as many.
INPUTS = ((-1, (SPIKE,), 48), (-1, (FAST, SLOW), 48), (0, (RECURRENT,), 12), (1, (RECURRENT,), 6))
ANCHORS = 0.5  # the share of neurons that keep to the earlier layer under `targets="anchored"`


class LayerGeometry(NamedTuple):
    """A square of columns. Neurons are numbered by row, then column, then depth."""

    start: int
    side: int
    depth: int  # neurons in a column
    stride: int  # pixels between columns
    reach: int  # pixels within which its neurons' inputs lie

    @property
    def shape(self) -> tuple[int, int, int]:
        return self.side, self.side, self.depth

    @property
    def stop(self) -> int:
        return self.start + self.side**2 * self.depth

    @property
    def neurons(self) -> slice:
        return slice(self.start, self.stop)

    @property
    def centres(self) -> np.ndarray:
        """Where its rows, or its columns, lie over the frame."""
        return np.arange(self.side, dtype=np.float32) * self.stride + (self.stride - 1) / 2


class NetworkWiring(NamedTuple):
    layers: tuple[LayerGeometry, ...]
    places: np.ndarray  # (neurons, 2): the row and column of the frame that each lies over
    targets: np.ndarray
    # Synapses are sorted by source. A source is signal * neurons + neuron.
    first_synapse: np.ndarray  # of each source, and then their total
    listeners: np.ndarray  # the neuron that each synapse feeds


def lay_out(size: int) -> tuple[LayerGeometry, ...]:
    layers: list[LayerGeometry] = []
    for stride, depth, reach in PLAN:
        layers.append(LayerGeometry(layers[-1].stop if layers else 0, size // stride, depth, stride, reach))
    return tuple(layers)


@lru_cache(maxsize=2)
def wire(size: int, targeting: str, seed: int) -> NetworkWiring:
    chance = np.random.default_rng([seed, 0])
    layers = lay_out(size)
    places = np.concatenate([each.centres[np.indices(each.shape)[:2].reshape(2, -1).T] for each in layers])
    targets = _choose_targets(layers, places, targeting, chance)

    sources = []
    listeners = []
    for number, layer in enumerate(layers[1:], 1):
        neurons = np.arange(layer.start, layer.stop)[:, None]
        for direction, signals, most in INPUTS:
            if number + direction == len(layers):
                continue
            source = layers[number + direction]
            near, distance = _around(layer, source, places[layer.neurons], layer.reach)
            blind = _distances(layer, source, places[targets[layer.neurons]], layer.reach) < BLIND_SPOT
            allowed = (distance <= layer.reach) & ~blind & (near != neurons)
            offered = np.hstack([signal * len(places) + near for signal in signals])
            chosen = _choose(np.tile(allowed, len(signals)), most * min(number, 2), chance)
            sources.append(offered[chosen])
            listeners.append(np.broadcast_to(neurons, chosen.shape)[chosen])
    source_of = np.concatenate(sources)
    listener_of = np.concatenate(listeners)
    # The largest network has 30,720 neurons, so 16 bits number them.
    in_order = np.sort(source_of << 16 | listener_of).astype(np.uint16)
    counts = np.bincount(source_of, minlength=(RECURRENT + 1) * len(places))
    return NetworkWiring(layers, places, targets, np.append(0, counts.cumsum()).astype(np.uint32), in_order)


def targets_of(size: int, targeting: str, seed: int) -> np.ndarray:
    return wire(size, targeting, seed).targets


def naive_synapses(size: int, targeting: str, seed: int, brainwashes: int, naive_weight: float) -> Fanout:
    """The wiring's synapses, with random weights that differ after each brainwash."""
    wiring = wire(size, targeting, seed)
    chance = np.random.default_rng([seed, brainwashes])
    weights = chance.random(len(wiring.listeners), np.float32) * naive_weight
    return Fanout(wiring.first_synapse, wiring.listeners, weights)


def _choose_targets(
    layers: tuple[LayerGeometry, ...], places: np.ndarray, targeting: str, chance: np.random.Generator
) -> np.ndarray:
    """A target for every neuron.

    Neurons that emulate one another in a loop answer to nothing outside it. So under "anchored" every
    target is an anchor: a pixel, or a neuron that emulates an anchor in the layer before its own.
    """
    targets = np.arange(len(places))
    anchor = chance.random(len(places)) < {"earlier": 1, "anchored": ANCHORS, "free": 0}[targeting]
    anchor[layers[0].neurons] = True
    nearest, farthest = TARGET_DISTANCE
    for number, layer in enumerate(layers[1:], 1):
        # Anchors look to the earlier layer. The others look to their own or the next, or if free to any.
        first = -1 if targeting == "free" else 0
        last = 0 if layer == layers[-1] else 1
        ways = chance.integers(first, last + 1, layer.stop - layer.start)
        ways[anchor[layer.neurons]] = -1
        for way in np.unique(ways):
            near, distance = _around(layer, layers[number + way], places[layer.neurons], farthest + 1)
            # A coarse layer may have nobody at the right distance, and then the next best will do.
            unfit = np.maximum(nearest - distance, distance - farthest).clip(0) * 100
            unfit += 1e4 * (~anchor[near] & (targeting == "anchored")) + chance.random(near.shape)
            best = near[np.arange(len(near)), unfit.argmin(axis=1)]
            targets[layer.neurons][ways == way] = best[ways == way]
    return targets


def _window(layer: LayerGeometry, source: LayerGeometry, reach: float) -> tuple[np.ndarray, np.ndarray]:
    """For each neuron of `layer`, the rows and the columns of `source` that may be within `reach`."""
    gaps = _gap(layer.centres[:, None], source.centres, layer.side * layer.stride)
    nearest = gaps.argsort(axis=1, kind="stable")[:, : (gaps <= reach).sum(axis=1).max()]
    rows, columns, _ = np.indices(layer.shape).reshape(3, -1)
    return nearest[rows][:, :, None], nearest[columns][:, None, :]


def _distances(layer: LayerGeometry, source: LayerGeometry, origins: np.ndarray, reach: float) -> np.ndarray:
    """From an origin for each neuron of `layer` to each neuron of `source` in its window."""
    down, right = (
        _gap(source.centres[lines], origin[:, None, None], layer.side * layer.stride)
        for lines, origin in zip(_window(layer, source, reach), origins.T, strict=True)
    )
    return np.sqrt(down**2 + right**2).reshape(len(origins), -1).repeat(source.depth, axis=1)


def _around(
    layer: LayerGeometry, source: LayerGeometry, places: np.ndarray, reach: float
) -> tuple[np.ndarray, np.ndarray]:
    """For each neuron of `layer`, the neurons of `source` in its window, and how far away they are."""
    rows, columns = _window(layer, source, reach)
    near = source.start + (rows * source.side + columns)[..., None] * source.depth + np.arange(source.depth)
    return near.reshape(len(places), -1), _distances(layer, source, places, reach)


def _gap(here: np.ndarray, there: np.ndarray, size: int) -> np.ndarray:
    gap = np.abs(here - there)
    return np.minimum(gap, size - gap)


def _choose(allowed: np.ndarray, most: int, chance: np.random.Generator) -> np.ndarray:
    """A mask of `most` of the allowed cells in each row, or of all where there are fewer."""
    if most >= allowed.shape[1]:
        return allowed
    lots = chance.random(allowed.shape) + ~allowed
    return allowed & (lots < np.partition(lots, most, axis=1)[:, most, None])
