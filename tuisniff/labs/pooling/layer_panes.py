"""Paints the panes of the pooler's layers, with their legends: the rasters under the tape, and the maps.

A layer is made of *columns* (groups of cells), and its *height* counts from 0 at the lowest. The *tape* is
the strip of the latest symbols, a *raster* plots a layer's columns against time, and a *map* shows them all
as they are now. A column's *charge* is the excitation that it keeps from earlier steps, which can *hold* it
on. An upper layer is *engaged* while it takes its input for a known word.
"""

from functools import partial
from math import ceil

from tuisniff.drawing.canvas import Canvas, Span, Text, length
from tuisniff.drawing.colours import BLUE, BRIGHT, DIM, GOLD, TEXT
from tuisniff.drawing.layout import key
from tuisniff.labkit.view import Look
from tuisniff.labs.pooling import maps
from tuisniff.labs.pooling.base import PoolerLab
from tuisniff.labs.pooling.lab import PoolingLab
from tuisniff.labs.pooling.word_panes import NAMED, paint_tape
from tuisniff.models.pooler import Engagement

MOST_ZOOM = 3
LARGE_TAPE = (100, 30)  # cells, from which a calm tape is drawn at twice the size
ENGAGEMENT_LABELS: dict[int, tuple[str, int]] = {
    Engagement.NOT: ("○ lost", DIM),
    Engagement.NEWLY: ("◐ starting a word", BRIGHT),
    Engagement.STILL: ("● in a word", TEXT),
}


def paint_history(canvas: Canvas, lab: PoolingLab, look: Look, beside_maps: bool) -> Text:
    """Paint the tape of recent symbols and, under it, a raster of each layer from the top down.

    Return the legend. If it is `beside_maps`, the arrow keys are left to those.
    """
    layers = lab.settings["layers"]
    viewport = look.viewports["Tape"]
    viewport.zoom = min(max(viewport.zoom, 0), MOST_ZOOM)
    least_width, least_height = LARGE_TAPE
    scale = 2 if look.calm and canvas.width >= least_width and canvas.height >= least_height else 1
    pitch = viewport.zoom + max(scale, 1 + canvas.width // len(lab.activity))  # cells to a step
    steps = canvas.width // pitch
    if steps:
        paint_tape(canvas.window(canvas.width - steps * pitch), lab, steps, pitch)
    y = 1
    units = []
    for height in reversed(range(layers)):
        layers_left = height + 1
        rows = ceil((canvas.height - y) / layers_left)
        units += maps.paint_raster(canvas.window(0, y, height=rows), lab, height, look, pitch, scale)
        y += rows
    if not beside_maps and look.selected in units:
        canvas.on("arrows", partial(_move_by_rows, list(dict.fromkeys(units)), look.selected))

    predicted: list[Span] = [("■", BLUE), " predicted"]
    others: list[Span] = [(" ■", maps.BURST), " surprise"]
    if layers > 1:
        others += [(" ■", GOLD), " kept on"]
    colours = [*predicted, *others]
    named: list[Span] = [*colours, (" ■", NAMED), " named"]
    return first_that_fits(canvas, ["time → · ", *named], named, colours, others)


def _move_by_rows(units: list[int], selected: int, columns: int, rows: int) -> int:
    """Return how many units on the arrows lead: up and down go by the rasters' rows, which have `units`."""
    row = min(max(units.index(selected) + rows, 0), len(units) - 1)
    return units[row] - selected + columns


def paint_layer(canvas: Canvas, lab: PoolerLab, height: int, look: Look, by_excitation: bool) -> Text:
    """Paint the map of one layer, and return its legend.

    Columns are coloured by why they are on or, if `by_excitation`, by their input or their charge.
    """
    maps.paint_map(canvas, lab, height, look, by_excitation)
    if height == 0:
        if by_excitation:
            # `key` makes a legend from a colour map, the labels of its two ends and a number of swatches.
            return key(maps.INPUT_SHADES, "input", "most", 3)
        if not lab.learner.lowest.is_htm:
            return first_that_fits(canvas, ["its cells, hashed onto columns"], ["hashed cells"])
        swatch = ("■", maps.EXPECTED)
        return first_that_fits(canvas, [swatch, " predicted next"], [swatch, " next"])

    words, ink = ENGAGEMENT_LABELS[lab.learner.layers[height].now.engagement]
    label = (words, ink)
    short_label = (words.replace("starting a word", "starting"), ink)
    if by_excitation:
        charge = key(maps.CHARGE_SHADES, "pooling", "most", 4)
        return first_that_fits(canvas, [*charge, " · ", label], charge, [short_label])
    charge = key([*maps.CHARGED_SHADES, *maps.HELD_SHADES], "pooling", "most", 4)
    return first_that_fits(canvas, [*charge, " · ", label], [label], [short_label])


def first_that_fits(canvas: Canvas, *legends: list[Span]) -> list[Span]:
    """Return the first legend that fits under a pane with a space each side, or else the last."""
    for legend in legends:
        if length(legend) + 2 <= canvas.width:
            return legend
    return legends[-1]
