"""Painters for the map, its key and one node."""

from functools import lru_cache

import numpy as np

from tuisniff.drawing.canvas import GLYPH, INK, PAPER, Canvas, Text
from tuisniff.drawing.charts import bars
from tuisniff.drawing.colours import BRIGHT, DIM, DIVERGING, GOLD, PANEL, PINK, shade
from tuisniff.drawing.layout import key
from tuisniff.drawing.pictures import Picture, show
from tuisniff.labs.sheet.colours import (
    GHOST,
    GLYPHS,
    HUES,
    LEVELS,
    LIGHT,
    SUPPRESSION,
    WHEEL,
    angle_colours,
    nearest,
)
from tuisniff.labs.sheet.measures import OrientationMap
from tuisniff.stimuli.lines import WIDTH

BLACK = 0x000000
UNANSWERED = 0x808080
OUTPUTS = (0.1, 0.3, 0.55)  # at which a firing node is drawn brighter
MOST_PINWHEELS = 300  # in view; more would hide the map


def paint_frame(canvas: Canvas, frame: np.ndarray) -> None:
    """Each pixel is lit by the share of it that is inked, which keeps lines straight at any scale."""
    picture = Picture(canvas, frame.shape, fill=True)
    rows, columns = (_overlaps(max(round(side * picture.scale), 1), side) for side in frame.shape)
    picture.paint(
        shade(rows @ frame.astype(np.float32) @ columns.T, LIGHT, 0, 0.9 * min(WIDTH * picture.scale, 1))
    )


@lru_cache(4)
def _overlaps(pixels: int, values: int) -> np.ndarray:
    """The share of each pixel that each value covers, along one side."""
    edges = np.arange(values + 1, dtype=np.float32) * (pixels / values)
    return np.diff(np.clip(edges - np.arange(pixels, dtype=np.float32)[:, None], 0, 1))


def paint_angles(picture: Picture, vectors: np.ndarray) -> Text:
    picture.paint(angle_colours(picture.sample(vectors)))
    swatches = [span for quarter in range(4) for span in (angle_glyph(quarter * np.pi / 4), " ")]
    return [*swatches, "· dim: no favourite"]


def paint_lines(picture: Picture, vectors: np.ndarray) -> Text:
    """A small line in each cell, at the angle that the nodes under it prefer."""
    pixels = picture.sample(vectors)
    cells = picture.canvas.cells
    vectors = (pixels[::2] + np.concatenate([pixels, pixels[-1:]])[1::2]) / 2
    glyphs = np.array([ord(glyph) for glyph in GLYPHS])[nearest(vectors, len(GLYPHS))]
    cells[GLYPH] = np.where(np.abs(vectors) < LEVELS[0], ord("·"), glyphs)
    cells[INK] = angle_colours(vectors)
    cells[PAPER] = BLACK
    return "each line: a favourite angle"


def mark_pinwheels(picture: Picture, found: OrientationMap) -> Text:
    if not found.has_columns:
        return "no map yet, so no pinwheels"
    places = np.argwhere(found.pinwheels)
    canvas = picture.canvas
    first = picture.under(0, 0)
    last = picture.under(canvas.width, canvas.height)
    places = places[((places >= first) & (places <= last)).all(axis=1)]
    if len(places) > min(MOST_PINWHEELS, canvas.width * canvas.height // 4):
        return "too many to mark: a zooms in"
    for row, column in places.tolist():
        picture.mark(row, column, "●", BRIGHT if found.pinwheels[row, column] > 0 else BLACK)
    return [("●", BRIGHT), " anticlockwise ", ("●", BLACK, DIM), " clockwise"]


def paint_firing(picture: Picture, found: OrientationMap, frame: np.ndarray, outputs: np.ndarray) -> Text:
    """Nodes that fire light up in the hue of their angle, over a ghost of the map."""
    level = np.digitize(picture.sample(outputs), OUTPUTS)
    vectors = picture.sample(found.vectors)
    behind = np.where(picture.sample(frame) >= 0.5, UNANSWERED, shade(vectors.real, GHOST, -0.6, 0.6))
    colours = WHEEL[level, nearest(vectors, len(HUES))]
    picture.paint(np.where(level, colours, behind))
    if not level.any():
        return [("■", UNANSWERED), " lit, but silent"]
    seen, counts = np.unique(colours[level > 0], return_counts=True)
    swatches = [("■", colour) for colour in seen[np.argsort(-counts, kind="stable")[:3]].tolist()]
    return [("■", UNANSWERED), " silent · ", *swatches, " firing"]


def paint_suppression(picture: Picture, frame: np.ndarray, successes: np.ndarray, field: np.ndarray) -> Text:
    colours = shade(picture.sample(field), SUPPRESSION, 0, 1)
    colours = np.where(picture.sample(frame) >= 0.5, UNANSWERED, colours)
    picture.paint(np.where(picture.sample(successes, np.max), GOLD, colours))
    return [("■", GOLD), " right · ", *key(SUPPRESSION[1:], "slowed", "halted", 3)]


def paint_key(canvas: Canvas) -> Text:
    """A protractor: a line from its centre has the colour of the nodes that prefer that line."""
    labelled = canvas.height >= 8
    radius = min(canvas.width // 2, 2 * (canvas.height - labelled))
    if radius < 2:
        return ""
    rows = (radius + 1) // 2
    x = canvas.width // 2 - radius
    y = (canvas.height - rows - labelled) // 2
    canvas.pixels(x, y, _protractor(radius, rows))
    if labelled:
        labels = canvas.window(x, y + rows, 2 * radius)
        labels.text(0, 0, "180°", DIM)
        labels.centre(0, "no favourite", DIM)
        labels.text(labels.width - 2, 0, "0°", DIM)
    return "colour = angle"


@lru_cache(4)
def _protractor(radius: int, rows: int) -> np.ndarray:
    up, right = np.ogrid[2 * rows - 0.5 : 0 : -1, 0.5 - radius : radius]
    places = (right + 1j * up) / radius
    return np.where(np.abs(places) <= 1, angle_colours(0.9 * places**2 / np.abs(places)), PANEL)


def paint_bars(canvas: Canvas, values: np.ndarray, high: float) -> None:
    """A bar in the colour of each angle, from horizontal round to horizontal, above a row of small lines."""
    plot = canvas.window(height=canvas.height - 1)
    if not plot.cells.size:
        return
    which = np.arange(canvas.width) * len(values) // canvas.width
    bars(plot, values[which], HUES[which * len(HUES) // len(values)], high)
    for index in range(len(GLYPHS)):
        glyph, colour = angle_glyph(index / 4 * np.pi)
        degrees = f" {45 * index}°" if canvas.width >= 28 else ""
        canvas.text(-(-index * canvas.width // 4), plot.height, [(glyph, colour), (degrees, DIM)])


def paint_node(canvas: Canvas, field: np.ndarray, annulus: np.ndarray, tuning: np.ndarray) -> Text:
    """A node's weights, as they lie round its own pixel, above its tuning curve."""
    side = len(field)
    limit = max(float(np.abs(field).max()), 0.1)
    scale = max(min(canvas.width // side, 2 * (canvas.height - 6) // side), 1)
    rows = (side * scale + 1) // 2
    roomy = int(canvas.height - rows >= 12)
    colours = np.where(annulus, shade(field, DIVERGING, -limit, limit), PANEL)
    colours[side // 2, side // 2] = PINK
    if roomy:
        canvas.centre(1, "weights round its own pixel", DIM)
    show(canvas.window(0, 3 * roomy, height=rows), colours, lambda sampled: sampled, np.max)
    y = rows + 4 * roomy
    canvas.centre(y, "its answer to each angle" if canvas.width > 26 else "answer by angle", DIM)
    paint_bars(canvas.window(0, y + 1), tuning, max(float(tuning.max()), 0.5))
    return key(DIVERGING, f"{-limit:.2f}", f"{limit:+.2f}")


def mark_node(picture: Picture, row: int, column: int) -> None:
    """The cursor has a black cell to itself, so that it shows on any hue."""
    cells = picture.canvas.cells
    picture.mark(row, column, "◆", PINK)
    cells[PAPER][cells[GLYPH] == ord("◆")] = BLACK


@lru_cache(16)
def angle_glyph(angle: float) -> tuple[str, int]:
    vector = np.exp(2j * angle)
    return GLYPHS[int(nearest(vector, len(GLYPHS)))], int(HUES[nearest(vector, len(HUES))])
