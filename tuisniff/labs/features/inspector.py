"""Paints one feature close up, above the features that it listens to in the layers below.

A *feature* is a learned detector, and it *listens to* the features of the layer below on which it has strong
weights. Its *tile* is a picture of what it has fired for. A `LayerTiles` has one layer's tiles, each `side`
pixels across; its tile 0 is feature number `first`. The layers are strokes, corners and whole shapes, from 0
up. A feature *signals* a shape if its firing detects that shape with a high F1.
"""

from collections.abc import Sequence

import numpy as np

from tuisniff.drawing.canvas import Canvas, Text
from tuisniff.drawing.colours import DIM, TEXT
from tuisniff.drawing.pictures import enlarge
from tuisniff.labkit.view import Inspect
from tuisniff.labs.features.lab import FeaturesLab
from tuisniff.labs.features.tiles import SIGNAL_F1, LayerTiles

TALL_HEIGHT = 36  # rows from which tiles are larger, and the facts go under the first
SPACED_HEIGHT = 18  # rows from which a blank line parts the layers
SMALL_TILE_WIDTH = 14  # for the inspected feature, when its facts are beside it
LARGEST_SCALE = 4
MOST_IN_FIRST_ROW = 4


def paint_inspector(canvas: Canvas, layers: Sequence[LayerTiles], feature: int) -> Text:
    """Paint a feature, then those that it listens to most, then those that the first of these listens to.

    Return the legend for the pane's bottom edge.
    """
    lab = layers[0].lab
    layer = lab.learner.layer_of(feature)
    y = _paint_feature(canvas, layers[layer], feature)
    heading = "↓ it listens to"
    for lower in reversed(layers[:layer]):
        if canvas.height >= SPACED_HEIGHT:
            y += 1
        canvas.text(0, y, heading, DIM)
        inputs = _strongest_inputs(lab, feature)
        y = _paint_inputs(canvas, y + 1, lower, inputs)
        feature = int(inputs[0])
        heading = "↓ the first listens to"
    return "click to follow" if layer else "it listens to pixels"


def _paint_feature(canvas: Canvas, tiles: LayerTiles, feature: int) -> int:
    """Paint a feature's tile, how often it fires and what it signals. Return the row after them."""
    lab = tiles.lab
    is_tall = canvas.height >= TALL_HEIGHT
    room = canvas.width if is_tall else SMALL_TILE_WIDTH
    scale = max(room // tiles.side, 1)
    y = _paint_row(canvas, 0, tiles, np.array([feature]), min(scale, LARGEST_SCALE))

    share = lab.fired[-max(lab.step, 1) :, feature].mean()  # `fired` is (recent steps, features)
    firing = [("fires in", DIM), (f"{share:.0%}", TEXT)]
    shapes, f1s = tiles.best_shapes  # for each tile, the shape that it signals best, and its F1
    shape = shapes[feature - tiles.first]
    f1 = f1s[feature - tiles.first]
    signal = []
    if f1 >= SIGNAL_F1:
        signal = [
            ("signals", DIM),
            (lab.source.patterns.names[shape], TEXT),
            (f"score {f1:.2f}" if is_tall else f"{f1:.2f}", TEXT),
        ]

    if is_tall:
        canvas.text(0, y, [(f"{words} ", ink) for words, ink in firing] + [("of frames", DIM)])
        canvas.text(0, y + 1, [(f"{words} ", ink) for words, ink in signal])
        return y + 2
    for line, (words, ink) in enumerate(firing + signal):
        canvas.text(tiles.side * scale + 1, line, words, ink)
    return y


def _paint_inputs(canvas: Canvas, y: int, tiles: LayerTiles, inputs: np.ndarray) -> int:
    """Paint the first of `inputs` from row `y`, and return the row after them.

    A tall canvas has room to enlarge strokes, and for a second row of corners.
    """
    is_tall = canvas.height >= TALL_HEIGHT
    scale = 2 if is_tall and tiles.layer == 0 else 1
    across = (canvas.width + 1) // (tiles.side * scale + 1)
    y = _paint_row(canvas, y, tiles, inputs[: min(across, MOST_IN_FIRST_ROW)], scale)
    if is_tall and tiles.layer > 0:
        y = _paint_row(canvas, y, tiles, inputs[across : 2 * across], scale)
    return y


def _paint_row(canvas: Canvas, y: int, tiles: LayerTiles, features: np.ndarray, scale: int) -> int:
    """Paint a row of tiles that a click inspects, and return the row after them."""
    width = tiles.side * scale
    height = (width + 1) // 2
    for place, colours in enumerate(tiles.colours(features - tiles.first)):
        tile = canvas.window(place * (width + 1), y, width, height)
        tile.pixels(0, 0, enlarge(colours, scale))
        tile.make_button(Inspect(int(features[place])))
    return y + height


def _strongest_inputs(lab: FeaturesLab, feature: int) -> np.ndarray:
    """Return the features of the layer below, best first by their weight to `feature` and firing with it."""
    network = lab.learner
    layer = network.layer_of(feature)
    below = network.layers[layer - 1]
    weights = network.synapses(layer)[..., feature - network.layers[layer].start]  # (inputs, offsets)
    strongest = np.maximum(weights, 0).max(axis=1)
    fired_together = lab.fired[lab.fired[:, feature], below].sum(axis=0)
    return below.start + np.argsort(-strongest * (fired_together + 1) ** 2, kind="stable")
