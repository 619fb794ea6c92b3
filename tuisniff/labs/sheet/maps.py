"""Paints the sheet's map in each of its views. Each painter returns its legend.

The sheet is a grid of *nodes*, one for each pixel of the input frame. A node's *vector* is a complex number:
its angle is twice that of the line that the node prefers, and its length is the node's *selectivity*, from 0
(no favourite) to 1. A *pinwheel* is a point at which all the angles meet. A node that fires for its own lit
pixel is a *success*, and slows the learning of others, which is *suppression*. `picture.sample` scales an
array with a value for each node to the screen's pixels, of which a terminal cell has two.
"""

import numpy as np

from tuisniff.drawing.canvas import GLYPH, INK, PAPER, Span, Text
from tuisniff.drawing.colours import BRIGHT, DIM, GOLD, shade
from tuisniff.drawing.pictures import Picture
from tuisniff.drawing.wheel import DIM_SELECTIVITY, HUES, WHEEL, angle_colours, nearest_angle
from tuisniff.labs.sheet.colours import BACKDROP, BLACK, LINE_GLYPHS, SUPPRESSION, UNANSWERED, angle_glyph
from tuisniff.labs.sheet.measures import OrientationMap
from tuisniff.models.sheet import SheetActivity

FIRING_LEVELS = (0.1, 0.3, 0.55)  # the outputs from which a node is drawn dim, middling and bright
BACKDROP_RANGE = 0.6  # of the vectors' real parts, each side of 0
MOST_PINWHEELS = 300  # in view; more would hide the map
CELLS_PER_PINWHEEL = 4  # and so would fewer cells than this to each


def paint_angles(picture: Picture, vectors: np.ndarray) -> Text:
    """Paint each node in the hue of its preferred angle."""
    picture.paint(angle_colours(picture.sample(vectors)))
    legend: list[Span] = []
    for index in range(len(LINE_GLYPHS)):
        legend += [angle_glyph(index * np.pi / len(LINE_GLYPHS)), " "]
    return [*legend, "· dim: no favourite"]


def paint_ring(picture: Picture, vectors: np.ndarray, inner: int, outer: int) -> Text:
    """Paint the angles, and outline the ring of nodes that the middle one slows when it is right."""
    distances = np.hypot(*(np.indices(vectors.shape) - len(vectors) // 2))
    in_ring = picture.sample((inner <= distances) & (distances <= outer), np.max)
    padded = np.pad(in_ring, 1, mode="edge")
    is_surrounded = padded[:-2, 1:-1] & padded[2:, 1:-1] & padded[1:-1, :-2] & padded[1:-1, 2:]
    picture.paint(np.where(in_ring & ~is_surrounded, BRIGHT, angle_colours(picture.sample(vectors))))
    return [("◎", BRIGHT), f" a node slows those {inner} to {outer} away"]


def paint_lines(picture: Picture, vectors: np.ndarray) -> Text:
    """Paint a small line in each cell, at the angle that the nodes under it prefer."""
    pixels = picture.sample(vectors)
    upper = pixels[::2]
    lower = np.concatenate([pixels, pixels[-1:]])[1::2]  # an odd last row stands for its whole cell
    by_cell = (upper + lower) / 2
    glyphs = np.array([ord(glyph) for glyph in LINE_GLYPHS])[nearest_angle(by_cell, len(LINE_GLYPHS))]
    cells = picture.canvas.cells
    cells[GLYPH] = np.where(np.abs(by_cell) < DIM_SELECTIVITY, ord("·"), glyphs)
    cells[INK] = angle_colours(by_cell)
    cells[PAPER] = BLACK
    return "each line: a favourite angle"


def mark_pinwheels(picture: Picture, found: OrientationMap) -> Text:
    """Put a dot on each pinwheel in view, unless they are too many."""
    if not found.has_columns:  # no patches of like angle have formed
        return "no map yet, so no pinwheels"
    canvas = picture.canvas
    top_left = picture.under(0, 0)
    bottom_right = picture.under(canvas.width, canvas.height)
    places = np.argwhere(found.pinwheels)  # each entry is 1 or -1 at a pinwheel, by its sense, and else 0
    in_view = places[((places >= top_left) & (places <= bottom_right)).all(axis=1)]
    if len(in_view) > min(MOST_PINWHEELS, canvas.width * canvas.height // CELLS_PER_PINWHEEL):
        return "too many to mark: a zooms in"
    for row, column in in_view.tolist():
        picture.mark(row, column, "●", BRIGHT if found.pinwheels[row, column] > 0 else BLACK)
    return [("●", BRIGHT), " anticlockwise ", ("●", BLACK, DIM), " clockwise"]


def paint_firing(picture: Picture, found: OrientationMap, frame: np.ndarray, outputs: np.ndarray) -> Text:
    """Light the nodes that fire in the hues of their angles, over the frame and a dark copy of the map."""
    levels = np.digitize(picture.sample(outputs), FIRING_LEVELS)
    is_firing = levels > 0
    vectors = picture.sample(found.vectors)
    backdrop = shade(vectors.real, BACKDROP, -BACKDROP_RANGE, BACKDROP_RANGE)
    backdrop = np.where(picture.sample(frame) >= 0.5, UNANSWERED, backdrop)
    colours = WHEEL[levels, nearest_angle(vectors, len(HUES))]  # `WHEEL` is (brightness, hue)
    picture.paint(np.where(is_firing, colours, backdrop))
    if not is_firing.any():
        return [("■", UNANSWERED), " lit, but silent"]
    used, counts = np.unique(colours[is_firing], return_counts=True)
    commonest = used[np.argsort(-counts, kind="stable")[:3]]
    swatches = [("■", colour) for colour in commonest.tolist()]
    return [("■", UNANSWERED), " silent · ", *swatches, " firing"]


def paint_suppression(picture: Picture, frame: np.ndarray, activity: SheetActivity) -> Text:
    """Paint the nodes that were right, over the frame and how far each node's learning is slowed."""
    colours = shade(picture.sample(activity.suppression), SUPPRESSION, 0, 1)
    colours = np.where(picture.sample(frame) >= 0.5, UNANSWERED, colours)
    picture.paint(np.where(picture.sample(activity.successes, np.max), GOLD, colours))
    if not activity.is_reported:  # the rule does not say whose learning it slows
        return "learn returns no plasticity"
    return [("■", GOLD), " guessed right ", ("■", int(SUPPRESSION[-2])), " learning slowed"]
