"""Reads the edges that an orientation sheet is shown, from a photograph or a folder of them."""

from contextlib import suppress
from math import ceil, sqrt
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.state import frozen
from tuisniff.stimuli.depth import BrightnessScale
from tuisniff.stimuli.images import fit_within, resize
from tuisniff.stimuli.lines import CANVAS, NoLongEdges, find_edges
from tuisniff.stimuli.patterns.photographs import without_icons
from tuisniff.stimuli.stills import evenly_spread, read_stills, stills_in

MOST_USED = 16  # photographs; they cannot be shrunk to make room for more, since edges would become texture
GAP = 128  # pixels between two of them: half the side of the largest sheet


class Edges(NamedTuple):
    """The edges of the photographs that were `used`, from `among` so many."""

    canvas: np.ndarray
    used: int
    among: int


def read_edges(path: Path) -> Edges:
    """Find the edges of photographs from all through a folder. One that has none makes way for another."""
    every_still = stills_in(path)
    stills = without_icons(every_still) or every_still
    in_turn = dict.fromkeys([*evenly_spread(stills, MOST_USED), *stills])
    found: list[np.ndarray] = []
    for picture in read_stills(in_turn, CANVAS**2):
        image = BrightnessScale.of([picture]).brightness(picture).clip(0, 1)
        with suppress(NoLongEdges):
            found.append(find_edges(resize(image, fit_within(image.shape, CANVAS))))
        if len(found) == MOST_USED:
            break
    if not found:
        raise UserError("it shows no long edges; choose a photograph with clear outlines")
    return Edges(_side_by_side(found), len(found), len(stills))


def _side_by_side(edges: list[np.ndarray]) -> np.ndarray:
    """Lay photographs' edges out on one canvas, so far apart that no view of it takes in two."""
    columns = ceil(sqrt(len(edges)))
    rows = ceil(len(edges) / columns)
    pitch_down, pitch_across = np.max([each.shape for each in edges], axis=0) + GAP
    canvas = np.zeros((rows * pitch_down - GAP, columns * pitch_across - GAP), bool)
    for index, each in enumerate(edges):
        row, column = divmod(index, columns)
        height, width = each.shape
        canvas[row * pitch_down :, column * pitch_across :][:height, :width] = each
    return frozen(canvas)
