"""Paints the panes of the pooler's layers, with their legends: the rasters under the tape, and the maps.

A layer is made of *columns* (groups of cells), and its *height* counts from 0 at the lowest. The *tape* is
the strip of the latest symbols, a *raster* plots a layer's columns against time, and a *map* shows them all
as they are now. A column's *charge* is the excitation that it keeps from earlier steps, which can *hold* it
on. An upper layer is *engaged* while it takes its input for a known word.
"""

from math import ceil

from tuisniff.drawing.canvas import Canvas, Span, Text, length
from tuisniff.drawing.colours import BLUE, BRIGHT, DIM, GOLD, HEAT, TEAL
from tuisniff.drawing.layout import key
from tuisniff.labkit.view import Look
from tuisniff.labs.pooling import maps
from tuisniff.labs.pooling.base import PoolerLab
from tuisniff.labs.pooling.lab import PoolingLab
from tuisniff.labs.pooling.word_panes import paint_tape
from tuisniff.models.pooler import Engagement

MOST_ZOOM = 3
ENGAGEMENT_LABELS: dict[int, tuple[str, int]] = {
    Engagement.NOT: ("○ lost", DIM),
    Engagement.NEWLY: ("◐ starting a word", BRIGHT),
    Engagement.STILL: ("● in a word", TEAL),
}


def paint_history(canvas: Canvas, lab: PoolingLab, look: Look) -> Text:
    """Paint the tape of recent symbols and, under it, a raster of each layer from the top down.

    Return the legend.
    """
    layers = lab.settings["layers"]
    viewport = look.viewports["Tape"]
    viewport.zoom = min(max(viewport.zoom, 0), MOST_ZOOM)
    pitch = viewport.zoom + 1 + canvas.width // len(lab.activity)  # cells to a step
    steps = canvas.width // pitch
    y = 0
    if steps:
        y = paint_tape(canvas.window(canvas.width - steps * pitch), lab, steps, pitch)
    for height in reversed(range(layers)):
        layers_left = height + 1
        rows = ceil((canvas.height - y) / layers_left)
        maps.paint_raster(canvas.window(0, y, height=rows), lab, height, look, pitch, titled=layers > 1)
        y += rows

    predicted: list[Span] = [("■", BLUE), " predicted"]
    others: list[Span] = [(" ■", maps.BURST), " surprise"]
    if layers > 1:
        others += [(" ■", GOLD), " held"]
    return first_that_fits(canvas, ["time → · ", *predicted, *others], [*predicted, *others], others)


def paint_layer(canvas: Canvas, lab: PoolerLab, height: int, look: Look, by_excitation: bool) -> Text:
    """Paint the map of one layer, and return its legend.

    Columns are coloured by why they are on or, if `by_excitation`, by their input or their charge.
    """
    maps.paint_map(canvas, lab, height, look, by_excitation)
    if height == 0:
        if by_excitation:
            # `key` makes a legend from a colour map, the labels of its two ends and a number of swatches.
            return key(HEAT, "input", "most", 3)
        if not lab.learner.lowest.is_htm:
            return first_that_fits(canvas, ["its cells, hashed onto columns"], ["hashed cells"])
        swatch = ("■", maps.EXPECTED)
        return first_that_fits(canvas, [swatch, " expected next"], [swatch, " next"])

    words, ink = ENGAGEMENT_LABELS[lab.learner.layers[height].now.engagement]
    label = (words, ink)
    short_label = (words.replace("starting a word", "starting"), ink)
    if by_excitation:
        charge = key(HEAT, "charge", "most", 4)
        return first_that_fits(canvas, [*charge, " · ", label], charge, [short_label])
    charge = key([*maps.CHARGED_SHADES, *maps.HELD_SHADES], "charge", "most", 4)
    return first_that_fits(canvas, [*charge, " · ", label], [label], [short_label])


def first_that_fits(canvas: Canvas, *legends: list[Span]) -> list[Span]:
    """Return the first legend that fits under a pane with a space each side, or else the last."""
    for legend in legends:
        if length(legend) + 2 <= canvas.width:
            return legend
    return legends[-1]
