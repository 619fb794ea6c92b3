"""Colours the movie, and the network's guesses at it, so that they can be read side by side.

Each neuron learns to fire when its *target*, a pixel or another neuron, does. So its spike is a guess that
the target is on, and is drawn where the target is. The frame's pixels count as the neurons of layer 0. The
*patch* hides some of them from the network, and a `Scene` is a frame with the network's answer to it.

Each picture is made of *levels*, which index `COLOURS`. Where a pixel on the screen stands for several, it
shows the highest.
"""

from typing import Any

import numpy as np

from tuisniff.drawing.canvas import Span
from tuisniff.drawing.colours import BRIGHT, DARK
from tuisniff.labs.layers.scenes import Scene
from tuisniff.models.layers import IntraLearningNetwork

PALETTE = {
    "nothing": DARK,
    **{f"footage {step}": 0x1C1C1C + 0x0A0A0A * step for step in range(5)},  # the picture behind its edges
    "old trail": 0x262626,
    "trail": 0x3A3A3A,
    "patch": 0x00005F,
    "hidden": 0x5F5FAF,  # a lit pixel behind the patch, which the user sees and the network does not
    "missed": 0x6C6C6C,
    "wrong": 0xFF5F5F,
    "right": 0x5FD7AF,
    "filled deeper": 0xFF87FF,
    "filled": 0xFFD700,
    "lit": BRIGHT,
}
COLOURS = np.array(list(PALETTE.values()), np.uint32)
LEVELS = {name: level for level, name in enumerate(PALETTE)}
FOOTAGE_SHADES = 5


def key(**labels: str) -> list[Span]:
    """Return a legend, given a label for each of some levels."""
    spans: list[Span] = []
    for name, label in labels.items():
        spans += [" ", ("■", PALETTE[name.replace("_", " ")]), f" {label}"]
    return spans[1:]


def _levels(**masks: Any) -> np.ndarray:
    """Return, at each pixel, the level of the first mask that has it."""
    return np.select(list(masks.values()), [LEVELS[name.replace("_", " ")] for name in masks])


def movie_levels(scene: Scene, greys: np.ndarray | None = None, trails: bool = True) -> np.ndarray:
    """Return the frame under its patch, over the `greys` that its edges come from or else a fading trail."""
    frame = scene.frames[-1]
    levels = _levels(hidden=frame & scene.hidden, patch=scene.hidden, lit=frame, missed=scene.clean)
    if greys is not None:
        return np.maximum(levels, LEVELS["footage 0"] + greys.astype(int) * FOOTAGE_SHADES // 256)
    if trails:
        past = _levels(trail=scene.frames[-3:-1].any(axis=0), old_trail=scene.frames[-5:-3].any(axis=0))
        return np.maximum(levels, past)
    return levels


def guess_levels(network: IntraLearningNetwork, scene: Scene) -> np.ndarray:
    """Return the guess at the movie. Behind the patch nothing is drawn but what the network fills in."""
    right = scene.guess & scene.clean
    filled = right & scene.hidden
    return _levels(
        filled=filled & network.guess(scene.spikes),
        filled_deeper=filled,
        right=right,
        wrong=scene.guess,
        patch=scene.hidden,
        missed=scene.clean,
    )


def layer_levels(network: IntraLearningNetwork, scene: Scene, number: int) -> np.ndarray:
    """Return what one layer says of its targets, on a grid like that of the layer before it."""
    neurons = network.layers[number].neurons
    places, side = _target_places(network, number)
    fired = scene.spikes[neurons]
    target_fired = true_spikes(scene)[network.targets[neurons]]

    def anywhere(mask: np.ndarray) -> np.ndarray:
        return np.bincount(places[mask], minlength=side**2).reshape(side, side) > 0

    stride = network.size // side
    hidden = scene.hidden[::stride, ::stride]
    right = anywhere(fired & target_fired)
    return _levels(
        filled=right & hidden & (number == 1),
        filled_deeper=right & hidden,
        right=right,
        wrong=anywhere(fired),
        patch=hidden,
        missed=anywhere(target_fired),
    )


def true_spikes(scene: Scene) -> np.ndarray:
    """Return a scene's spikes, with the pixels as they really were behind the patch."""
    frame = scene.frames[-1].ravel()
    return np.concatenate([frame, scene.spikes[len(frame) :]])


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
