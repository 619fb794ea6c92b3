"""What missions can ask about the model lab, beyond its measures.

A mission is a guided exercise, whose goals can test these functions by name. They are about points of two
classes in a plane, whether taught or held out, and take no notice of the model. The drawing pad divides the
plane into cells. A *spot* is the points of one class in one cell, which is what a dab of paint leaves.
"""

from typing import NamedTuple

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.labkit.sources.cloud import NO_CLASS, PAD, CloudSource
from tuisniff.labs.model.lab import ModelLab
from tuisniff.stimuli.patterns.plane import cells_of

ANGLES = np.radians(np.arange(0, 360, 0.5))  # in which a line may face
NORMALS = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])


class Spots(NamedTuple):
    """The points that have a class, grouped into spots."""

    places: np.ndarray  # of the points, as (points, 2), with those of each spot together
    firsts: np.ndarray  # the index of each spot's first point
    cells: np.ndarray  # the number of each spot's cell
    classes: np.ndarray  # each spot's class, 0 or 1


def spots(lab: ModelLab) -> int:
    """How many *spots* there are in a plane of two classes: one for each class in each cell of the pad."""
    return len(_spots_in(lab).cells)


def mixed_cells(lab: ModelLab) -> int:
    """How many cells of the pad hold points of both classes."""
    cells = _spots_in(lab).cells
    return len(cells) - len(np.unique(cells))


def line_mistakes(lab: ModelLab) -> int:
    """How many spots the best straight border gets wrong, even in part. It tries each half of a degree."""
    found = _spots_in(lab)
    heights = NORMALS @ found.places.T
    tops = np.maximum.reduceat(heights, found.firsts, axis=1)
    bottoms = np.minimum.reduceat(heights, found.firsts, axis=1)
    # A line rises from below all the points, with class 0 beneath it. A spot of that class comes right as the
    # line passes its top, and one of class 1 goes wrong as the line reaches its bottom.
    crossings = np.where(found.classes == 0, tops, bottoms)
    changes = np.where(found.classes == 0, -1, 1)
    # Where two crossings are level, the one that goes wrong must count first.
    order = np.lexsort([np.broadcast_to(-changes, crossings.shape), crossings])
    at_first = np.count_nonzero(found.classes == 0)
    return int(at_first + changes[order].cumsum(axis=1).min(initial=0))


def _spots_in(lab: ModelLab) -> Spots:
    """Group the points in use into spots, or refuse data that is not of two classes in a plane."""
    source = lab.source
    if not isinstance(source, CloudSource) or source.clean.size != 2 or len(source.cloud.class_names) != 2:
        raise UserError("spots are counted only on points of two columns and two classes, such as moons")
    points = np.flatnonzero(source.cloud.classes[: lab.settings["use_first"]] != NO_CLASS)
    places = source.places(points)
    rows, columns = cells_of(places, PAD)
    keys = 2 * (rows * PAD + columns) + source.cloud.classes[points]
    order = np.argsort(keys)
    different, firsts = np.unique(keys[order], return_index=True)
    return Spots(places[order], firsts, cells=different // 2, classes=different % 2)


FACTS = (spots, mixed_cells, line_mistakes)
