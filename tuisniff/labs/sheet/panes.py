"""Paints the panes beside the sheet's map: the input, the key, bars by angle, and the inspector.

The sheet is a grid of *nodes*, each with weights on a ring of pixels round its own (its *annulus*). A node's
*tuning curve* is its mean output for lines at each angle. It *prefers* one angle, which is drawn as a hue,
and its *selectivity* goes from 0 (no favourite) to 1. `lab.map()` has all three for every node. A painter
that returns `Text` returns the legend for its pane's bottom edge.
"""

from functools import lru_cache
from math import ceil

import numpy as np

from tuisniff.drawing.canvas import Canvas, Span, Text
from tuisniff.drawing.charts import bars
from tuisniff.drawing.colours import DIM, DIVERGING, PANEL, PINK, shade
from tuisniff.drawing.layout import key
from tuisniff.drawing.pictures import Picture, show
from tuisniff.drawing.wheel import HUES, angle_colours
from tuisniff.labs.sheet.colours import LIGHT, LINE_GLYPHS, angle_glyph
from tuisniff.labs.sheet.lab import SheetLab
from tuisniff.stimuli.lines import WIDTH

LABELLED_KEY_HEIGHT = 8  # rows from which the key has labels
MIDDLE_LABEL_WIDTH = 22  # columns from which one of those is under its centre
RIM_SELECTIVITY = 0.9  # at the edge of the key
DEGREES_WIDTH = 28  # columns from which bars are labelled in degrees
# The inspector.
LEAST_WEIGHT_SCALE = 0.1
LEAST_TUNING_SCALE = 0.5
TUNING_ROWS = 6  # that enlarging the weights must leave
CAPTIONED_ROWS = 12  # left by the weights, from which they have a caption and space round them
LONG_HEADING_WIDTH = 34
LONG_CAPTION_WIDTH = 27


def paint_frame(canvas: Canvas, frame: np.ndarray) -> None:
    """Paint a frame, lighting each screen pixel by the share of it that is inked, to keep lines straight."""
    picture = Picture(canvas, frame.shape, fill=True)
    rows, columns = (_overlaps(max(round(side * picture.scale), 1), side) for side in frame.shape)
    inked = rows @ frame.astype(np.float32) @ columns.T
    line_cover = min(WIDTH * picture.scale, 1)  # the share of a pixel that a line through it inks
    picture.paint(shade(inked, LIGHT, 0, 0.9 * line_cover))


@lru_cache(4)
def _overlaps(pixels: int, values: int) -> np.ndarray:
    """Return (pixels, values): the share of each pixel that each value covers, along one side."""
    edges = np.arange(values + 1, dtype=np.float32) * (pixels / values)
    pixel_starts = np.arange(pixels, dtype=np.float32)[:, None]
    return np.diff(np.clip(edges - pixel_starts, 0, 1))


def paint_key(canvas: Canvas) -> Text:
    """Paint a protractor, in which a line from the centre has the colour of the nodes that prefer it."""
    label_rows = 1 if canvas.height >= LABELLED_KEY_HEIGHT else 0
    radius = min(canvas.width // 2, 2 * (canvas.height - label_rows))
    if radius < 2:
        return ""
    rows = (radius + 1) // 2
    x = canvas.width // 2 - radius
    y = (canvas.height - rows - label_rows) // 2
    canvas.pixels(x, y, _protractor(radius, rows))
    if label_rows:
        labels = canvas.window(x, y + rows, 2 * radius)
        labels.text(0, 0, "180°", DIM)
        if labels.width >= MIDDLE_LABEL_WIDTH:
            labels.centre(0, "no favourite", DIM)
        labels.text(labels.width - 2, 0, "0°", DIM)
    return "colour = angle"


@lru_cache(4)
def _protractor(radius: int, rows: int) -> np.ndarray:
    """Return the colours of a half disc, `rows` cells high, with selectivity growing outwards."""
    up, right = np.ogrid[2 * rows - 0.5 : 0 : -1, 0.5 - radius : radius]
    places = (right + 1j * up) / radius
    vectors = RIM_SELECTIVITY * places**2 / np.abs(places)  # squaring doubles the angle
    return np.where(np.abs(places) <= 1, angle_colours(vectors), PANEL)


def paint_histogram(canvas: Canvas, lab: SheetLab) -> None:
    """Paint the share of nodes that prefer each angle. Even shares reach halfway up."""
    shares = lab.map().histogram(len(HUES))
    _paint_bars(canvas, shares, max(shares.max(), 2 / len(HUES)))


def _paint_bars(canvas: Canvas, values: np.ndarray, high: float) -> None:
    """Paint a bar in the hue of each angle, from horizontal round to horizontal, over small lines.

    A value of `high` fills the height.
    """
    plot = canvas.window(height=canvas.height - 1)
    if not plot.cells.size:
        return
    angles = np.arange(canvas.width) * len(values) // canvas.width  # the one at each x
    bars(plot, values[angles], HUES[angles * len(HUES) // len(values)], high)
    for index in range(len(LINE_GLYPHS)):
        share = index / len(LINE_GLYPHS)  # of a half turn
        degrees = f" {180 * share:.0f}°" if canvas.width >= DEGREES_WIDTH else ""
        canvas.text(ceil(share * canvas.width), plot.height, [angle_glyph(share * np.pi), (degrees, DIM)])


def paint_node(canvas: Canvas, lab: SheetLab, node: tuple[int, int]) -> Text:
    """Paint a node's preference, its weights as they lie round its own pixel, and its tuning curve."""
    found = lab.map()
    _paint_preference(canvas, float(found.preferences[node]), float(found.selectivities[node]))
    canvas = canvas.window(0, 1)

    weights = lab.learner.receptive_field(*node)
    side = len(weights)
    limit = max(float(np.abs(weights).max()), LEAST_WEIGHT_SCALE)
    colours = np.where(lab.learner.annulus, shade(weights, DIVERGING, -limit, limit), PANEL)
    colours[side // 2, side // 2] = PINK
    scale = max(min(canvas.width // side, 2 * (canvas.height - TUNING_ROWS) // side), 1)
    rows = (side * scale + 1) // 2
    weights_top = 0
    tuning_top = rows
    if canvas.height - rows >= CAPTIONED_ROWS:
        canvas.centre(1, "weights round its own pixel", DIM)
        weights_top = 3
        tuning_top = weights_top + rows + 1
    show(canvas.window(0, weights_top, height=rows), colours, lambda sampled: sampled, np.max)

    tuning = found.tuning[node]
    caption = "its answer to each angle" if canvas.width >= LONG_CAPTION_WIDTH else "answer by angle"
    canvas.centre(tuning_top, caption, DIM)
    _paint_bars(canvas.window(0, tuning_top + 1), tuning, max(float(tuning.max()), LEAST_TUNING_SCALE))
    return key(DIVERGING, f"{-limit:.2f}", f"{limit:+.2f}")


def _paint_preference(canvas: Canvas, angle: float, selectivity: float) -> None:
    """Paint a line that gives a node's preferred `angle` (in radians, shown in degrees) and selectivity."""
    if not selectivity:
        canvas.centre(0, "silent at every angle")
        return
    degrees = round(np.degrees(angle)) % 180
    label = " · selectivity " if canvas.width >= LONG_HEADING_WIDTH else " · "
    spans: list[Span] = [
        ("likes ", DIM),
        angle_glyph(angle),
        f" {degrees}°",
        (label, DIM),
        f"{selectivity:.2f}",
    ]
    canvas.centre(0, spans)
