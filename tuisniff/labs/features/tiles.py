"""Each layer's features as tiles, in the order that they hang."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from tuisniff.drawing.colours import BLUE, BRIGHT, CATEGORIES, TEAL, TEXT, darker, ramp, shade
from tuisniff.labs.features.lab import FeaturesLab
from tuisniff.labs.features.portraits import sureness
from tuisniff.models.features.parameters import NAIVE_WEIGHT

BLACK = 0x000000
MAGENTA = 0xD787FF
SIGNAL = 0.6  # the F1 from which a top feature takes the colour of its shape


class Room(NamedTuple):
    name: str
    colour: int


ROOMS = (Room("Strokes", BLUE), Room("Corners", TEAL), Room("Shapes", MAGENTA))
STATIC = ramp(BLACK, 0x585858, levels=6)  # the weights of a feature that has not fired
_COLOURS = (*CATEGORIES.tolist(), BLUE, TEAL, TEXT)
_DIMMED = np.arange(17) ** 2 // 16  # faint pixels stay dark, so that specks of noise do not grey a tile
# By firing, colour and level: a tile that fires is white on its colour, and any other its colour on black.
_HUES = np.array(
    [
        [ramp(BLACK, hue)[_DIMMED] for hue in _COLOURS],
        [ramp(darker(darker(hue)), BRIGHT)[_DIMMED] for hue in _COLOURS],
    ]
)


class Gallery:
    """One layer. Its tiles are numbered from 0, and `first` more gives the network's number for a feature."""

    def __init__(self, lab: FeaturesLab, layer: int, side: int) -> None:
        self.lab = lab
        self.layer = layer
        self.side = side
        self.room = ROOMS[layer]
        self.features = lab.learner.layers[layer]
        self.first = self.features.start
        self.top = layer == len(ROOMS) - 1
        self.tiles = lab.portraits.tiles(self.features, side, centred=not self.top)
        self.sure = sureness(self.tiles) * lab.fired[:, self.features].any(axis=0)

    def __len__(self) -> int:
        return len(self.tiles)

    @cached_property
    def signs(self) -> tuple[np.ndarray, np.ndarray]:
        """For each feature, the pattern that it signals best, and its F1 for that."""
        shapes, f1 = self.lab.signs()
        if not len(shapes):
            return np.zeros(len(self), int), np.zeros(len(self))
        return shapes[f1[:, self.features].argmax(axis=0)], f1[:, self.features].max(axis=0)

    @cached_property
    def order(self) -> np.ndarray:
        """Sure ones first. At the top, the shapes take turns, from the user's latest drawing on."""
        if not self.top:  # in bands, so that tiles keep still; of equals, those with more sure ink lead
            ink = (self.tiles**2).sum(axis=(1, 2))
            return np.lexsort((-np.round(ink / 3), -np.round(self.sure * 3)))
        shapes, f1 = self.signs
        ranked = np.argsort(-self.sure * f1, kind="stable")
        same = (shapes[ranked] == shapes[ranked, None]) & np.tri(len(self), k=-1, dtype=bool)
        turns = np.where(f1[ranked] >= SIGNAL, same.sum(axis=1), len(self) + np.arange(len(self)))
        return ranked[np.lexsort((shapes[ranked], shapes[ranked] != self.lab.source.added, turns))]

    def colours(self, which: np.ndarray, fired: np.ndarray | None = None) -> np.ndarray:
        """Tiles in their layer's colour or their shape's, over static that fades as a feature fires."""
        hues = np.full(len(which), len(CATEGORIES) + self.layer)
        if self.top:
            shapes, f1 = (values[which] for values in self.signs)
            hues = np.where(f1 >= SIGNAL, self.lab.source.patterns.classes[shapes] % len(CATEGORIES), hues)
        features = self.first + which[:, None, None]
        lit = np.zeros_like(features) if fired is None else fired[features].astype(int)
        exposure = self.lab.portraits.exposure[features]
        tiles = np.minimum(self.tiles[which] * 1.25 / np.sqrt(np.maximum(exposure, 0.01)), 1)
        static = self._static(which) * (1 - exposure) * (1 - lit)
        inked = _HUES[lit, hues[:, None, None], np.rint(tiles * 16).astype(int)]
        return np.where(tiles >= static / 2, inked, shade(static, STATIC, 0, 1))

    def _static(self, which: np.ndarray) -> np.ndarray:
        """Each feature's first weights, as many as fill a tile. 1 is the most that a naive one can be."""
        weights = self.lab.learner.synapses(self.layer).reshape(-1, len(self))
        first = weights[np.arange(self.side**2) % len(weights)][:, which].T
        return np.clip(first / NAIVE_WEIGHT, 0, 1).reshape(-1, self.side, self.side)


def heard_by(lab: FeaturesLab, feature: int) -> np.ndarray:
    """The features below that one listens to, most first: by its weights, and by firing together."""
    layer = lab.learner.layer_of(feature)
    if layer == 0:
        return np.empty(0, int)
    below = lab.learner.layers[layer - 1]
    weights = lab.learner.synapses(layer)[..., feature - lab.learner.layers[layer].start]
    together = (lab.fired[lab.fired[:, feature], below].sum(axis=0) + 1) ** 2
    return below.start + np.argsort(-np.maximum(weights, 0).max(axis=1) * together, kind="stable")
