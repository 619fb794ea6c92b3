"""Each layer's features as tiles: a crop of each one's spike-triggered average, its colours and its order.

A *feature* is a learned detector, and its *spike-triggered average* is the mean picture round the places
where it fired. Its *exposure* goes from 0, if it has never fired, towards 1. It *signals* a shape if its
firing detects that shape with a high F1. A shape is known by the index of its first *pattern*, or picture in
the data.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from tuisniff.drawing.colours import BLUE, BRIGHT, TEAL, TEXT, darker, ramp, shade
from tuisniff.labs.features.lab import FeaturesLab
from tuisniff.models.features.wiring import NAIVE_WEIGHT
from tuisniff.stimuli.thinning import BOX

BLACK = 0x000000
MAGENTA = 0xD787FF
SIGNAL_F1 = 0.6  # from which a feature counts as signalling a shape, and a top one is no longer grey
TILE_SIDES = (5, 9, BOX + 2)  # in pixels, by layer


class LayerStyle(NamedTuple):
    name: str
    colour: int


LAYER_STYLES = (LayerStyle("Strokes", BLUE), LayerStyle("Corners", TEAL), LayerStyle("Shapes", MAGENTA))
NOISE_GREYS = ramp(BLACK, 0x585858, levels=6)  # for the weights of a feature that has not fired
GAIN = 1.25  # by which tiles are brightened
TOP_LEVEL = 16  # of a pixel's brightness
_HUES = (*(style.colour for style in LAYER_STYLES), TEXT)  # the layers', and then grey
_GAMMA = np.arange(TOP_LEVEL + 1) ** 2 // TOP_LEVEL  # faint pixels stay dark, so specks do not grey a tile
# By hue and level. A tile that fires is white on its hue, and any other its hue on black.
_QUIET_COLOURS = np.array([ramp(BLACK, hue)[_GAMMA] for hue in _HUES])
_FIRING_COLOURS = np.array([ramp(darker(darker(hue)), BRIGHT)[_GAMMA] for hue in _HUES])


class LayerTiles:
    """One layer's tiles, numbered from 0; adding `first` gives the network's number for a feature."""

    def __init__(self, lab: FeaturesLab, layer: int, side: int) -> None:
        self.lab = lab
        self.layer = layer
        self.side = side
        self.style = LAYER_STYLES[layer]
        self.features = lab.learner.layers[layer]  # a slice of the network's features
        self.first = self.features.start
        self.is_top = layer == len(LAYER_STYLES) - 1
        self.images = lab.averages.crop(self.features, side, centred=not self.is_top)
        has_fired_lately = lab.fired[:, self.features].any(axis=0)  # `fired` is (recent steps, features)
        self.sharpness = _sharpness(self.images) * has_fired_lately

    def __len__(self) -> int:
        return len(self.images)

    @cached_property
    def best_shapes(self) -> tuple[np.ndarray, np.ndarray]:
        """For each feature, the pattern that it signals best, and its F1 for that."""
        shapes, f1 = self.lab.shape_scores()  # `f1` is (shapes, features)
        if not len(shapes):
            return np.zeros(len(self), int), np.zeros(len(self))
        layer_f1 = f1[:, self.features]
        return shapes[layer_f1.argmax(axis=0)], layer_f1.max(axis=0)

    @cached_property
    def order(self) -> np.ndarray:
        """The tiles' numbers, in the order in which they are shown."""
        return self._order_by_shape() if self.is_top else self._order_by_sharpness()

    def _order_by_sharpness(self) -> np.ndarray:
        """Sort by sharpness and then by ink, most first. Both are rounded, so that tiles keep still."""
        ink = (self.images**2).sum(axis=(1, 2))
        return np.lexsort((-np.round(ink / 3), -np.round(self.sharpness * 3)))

    def _order_by_shape(self) -> np.ndarray:
        """Put each shape's best tile first, then each one's second best, and so on, and last the rest.

        The user's latest drawing leads each round.
        """
        shapes, f1 = self.best_shapes
        ranked = np.argsort(-self.sharpness * f1, kind="stable")
        shapes = shapes[ranked]
        is_earlier = np.tri(len(self), k=-1, dtype=bool)
        rank_in_shape = ((shapes == shapes[:, None]) & is_earlier).sum(axis=1)
        after_all_rounds = len(self) + np.arange(len(self))
        rounds = np.where(f1[ranked] >= SIGNAL_F1, rank_in_shape, after_all_rounds)
        return ranked[np.lexsort((shapes, shapes != self.lab.source.added, rounds))]

    def colours(self, tiles: np.ndarray, fired: np.ndarray | None = None) -> np.ndarray:
        """Return (tiles, side, side) colours, drawn over noise that fades the more a feature has fired.

        `fired` has a flag for each of the network's features, whose tile then lights up.
        """
        features = self.first + tiles[:, None, None]
        is_firing = np.zeros(features.shape, bool) if fired is None else fired[features]
        exposure = self.lab.averages.exposure[features]
        brightness = np.minimum(self.images[tiles] * GAIN / np.sqrt(np.maximum(exposure, 0.01)), 1)
        levels = np.rint(brightness * TOP_LEVEL).astype(int)
        hues = self._hues(tiles)[:, None, None]
        inked = np.where(is_firing, _FIRING_COLOURS[hues, levels], _QUIET_COLOURS[hues, levels])
        noise = self._noise(tiles) * (1 - exposure) * np.where(is_firing, 0, 1)
        return np.where(brightness >= noise / 2, inked, shade(noise, NOISE_GREYS, 0, 1))

    def _hues(self, tiles: np.ndarray) -> np.ndarray:
        """Return indices into `_HUES`: the layer's, or grey for a top feature that signals no shape."""
        if not self.is_top:
            return np.full(len(tiles), self.layer)
        _, f1 = self.best_shapes
        return np.where(f1[tiles] >= SIGNAL_F1, self.layer, len(LAYER_STYLES))

    def _noise(self, tiles: np.ndarray) -> np.ndarray:
        """Fill each tile with its feature's first few weights. 1 is the most that an untrained one can be."""
        weights = self.lab.learner.synapses(self.layer).reshape(-1, len(self))
        filling = weights[np.arange(self.side**2) % len(weights)][:, tiles].T
        return np.clip(filling / NAIVE_WEIGHT, 0, 1).reshape(-1, self.side, self.side)


def _sharpness(images: np.ndarray) -> np.ndarray:
    """Return how often each image's typical inked pixel is on: 1 if it is always of the same strokes."""
    return (images**2).sum(axis=(1, 2)) / np.maximum(images.sum(axis=(1, 2)), 1e-6)
