"""Painters for a layer's columns: all of them now, and some of them over time."""

from math import sqrt

import numpy as np

from tuisniff.drawing.canvas import Canvas, Span
from tuisniff.drawing.colours import BLUE, BORDER, BRIGHT, DARK, DIM, GOLD, HEAT, PINK, TEAL, ramp, shade
from tuisniff.drawing.pictures import Picture
from tuisniff.labkit.inspecting import (
    inspect_picture,
    inspect_rows,
    move_by_rows,
)
from tuisniff.labkit.view import Look
from tuisniff.labs.pooling.lab import PoolingLab
from tuisniff.labs.pooling.lanes import lanes
from tuisniff.models.pooler import Column, Engagement, PoolerLayer
from tuisniff.models.pooler.upper import UpperLayer

BURST = 0xFF5F87
EXPECTED = 0x005F87
KINDS = np.array([DARK, BLUE, BURST, GOLD], np.uint32)  # by `Column`
EMBERS = ramp(0x5F5F00, 0x875F00, levels=2)  # beaten columns that still have pooling excitation
FLAMES = ramp(0xD78700, GOLD, 0xFFD75F, levels=5)  # held ones
# Where a pixel stands for several columns, it shows the last of these.
PALETTE = np.concatenate([[DARK, EXPECTED], EMBERS, [BLUE], FLAMES, [BURST]]).astype(np.uint32)
_EMBER = 2
_PREDICTED = 2 + len(EMBERS)
_FLAME = 3 + len(EMBERS)
LAMPS: dict[int, tuple[str, int]] = {
    Engagement.NOT: ("○ lost", DIM),
    Engagement.NEWLY: ("◐ starting a word", BRIGHT),
    Engagement.STILL: ("● in a word", TEAL),
}
KEY: list[Span] = [("■", BLUE), " predicted", (" ■", BURST), " surprise", (" ■", GOLD), " held"]


def layer_name(height: int, layers: int) -> str:
    return "Lower" if height == 0 else "Upper" if height == layers - 1 else "Middle"


def unit_of(lab: PoolingLab, height: int, column: int) -> int:
    """Units count from the top layer down, as they lie on the screen."""
    return (lab.settings["layers"] - 1 - height) * lab.settings["columns"] + column


def locate(lab: PoolingLab, unit: int) -> tuple[int, int]:
    """The height of a unit's layer, and its column."""
    depth, column = divmod(unit, lab.settings["columns"])
    return lab.settings["layers"] - 1 - depth, column


def hottest(layer: PoolerLayer) -> float:
    """The pooling excitation that is drawn brightest."""
    limit = layer.runner.settings.get("max_pooling", 0) if isinstance(layer, UpperLayer) else 0
    return max(limit, float(layer.now.pooling.max()), 1)


def _levels(layer: PoolerLayer) -> np.ndarray:
    """An index into `PALETTE` for each column."""
    heat = layer.now.pooling.max(axis=1) / hottest(layer)
    kinds = layer.now.kinds
    levels = np.where(heat > 0, shade(heat, _EMBER + np.arange(len(EMBERS)), 0, 1), 0)
    if not layer.height:
        levels[layer.predicted] = 1
    flames = shade(heat, _FLAME + np.arange(len(FLAMES)), 0, 1)
    return np.choose(kinds, [levels, _PREDICTED, len(PALETTE) - 1, flames])


def _spread(canvas: Canvas, values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A value for each column as a grid that fills the canvas, with the row and the place in it of each.

    In a small pane some columns share a pixel, which takes their greatest value.
    """
    side = max(int(sqrt(canvas.width * 2 * canvas.height / len(values))), 1)
    grid = np.zeros((max(2 * canvas.height // side, 1), max(canvas.width // side, 1)), values.dtype)
    across = -(-len(values) // len(grid))
    rows, along = np.divmod(np.arange(len(values)), across)
    along = along * grid.shape[1] // across
    np.maximum.at(grid, (rows, along), values)
    return grid, rows, along


def paint_map(canvas: Canvas, lab: PoolingLab, height: int, look: Look, excitation: bool) -> None:
    """Every column of a layer, by why it is active or, with `excitation`, by how excited it is."""
    layer = lab.learner.layers[height]
    name = layer_name(height, len(lab.learner.layers))
    if excitation:
        heat = layer.now.pooling.max(axis=1) if layer.height else layer.now.from_input
        top = hottest(layer) if layer.height else max(heat.max(), 1)
        palette = HEAT
        levels = shade(heat, np.arange(len(HEAT)), 0, top)
    else:
        palette = PALETTE
        levels = _levels(layer)

    grid, rows, along = _spread(canvas, levels)
    chosen = None
    if look.selected is not None and (found := locate(lab, look.selected))[0] == height:
        chosen = (int(rows[found[1]]), int(along[found[1]]))
        move_by_rows(canvas, int((rows == 0).sum()))
    picture = Picture(canvas, grid.shape, look.viewports[name], reveal=chosen)
    picture.paint(palette[picture.sample(grid)])
    if chosen:
        picture.mark(*chosen, "◆", PINK)

    def nearest_unit(row: int, column: int) -> int:
        """A cell may cover a few columns, and an active one is the likeliest to be meant."""
        distance = abs(rows - row - 0.5 * (picture.scale < 2)) + abs(along - column)
        return unit_of(lab, height, int((distance - 0.5 * levels / len(palette)).argmin()))

    inspect_picture(picture, nearest_unit)


def kept_share(activity: np.ndarray) -> float | None:
    """The share of a layer's active columns that were active at the next step too, gaps aside."""
    on = activity != Column.OFF
    before = on[:-1] & on[1:].any(axis=1, keepdims=True)
    return np.count_nonzero(before & on[1:]) / total if (total := np.count_nonzero(before)) else None


def paint_raster(canvas: Canvas, lab: PoolingLab, height: int, look: Look, pitch: int, titled: bool) -> None:
    """A row of pixels for each of some columns, and `pitch` cells for each recent step, the latest last."""
    steps = min(canvas.width // pitch, len(lab.activity))
    recent = lab.activity[len(lab.activity) - steps :, height]
    if titled:
        kept = kept_share(recent)
        title: list[Span] = [(layer_name(height, lab.settings["layers"]), BRIGHT)]
        if kept is not None:
            ending = " stay on" if canvas.width > 18 else ""
            ending = " of its columns stay on from step to step" if canvas.width > 52 else ending
            title += [(f" {kept:.0%}", GOLD if kept > 0.4 else BLUE), (ending, DIM)]
        end = canvas.text(0, 0, title)
        canvas.text(end, 0, (" " + "─" * canvas.width)[: canvas.width - end], BORDER)
        canvas = canvas.window(0, 1)
    canvas = canvas.window(canvas.width - steps * pitch)
    if not canvas.cells.size:
        return
    # With few lanes the clearest columns would leave most steps blank, so the busiest are shown.
    merits = lab.usage if canvas.height < 10 else lab.merits
    shown = lanes(lab.ranks[height], merits[height], 2 * canvas.height)
    image = KINDS[recent[:, shown].T].repeat(pitch, axis=1)
    if look.selected is not None:
        image[(unit_of(lab, height, 0) + shown == look.selected)[:, None] & (image == DARK)] = 0x5F005F
    canvas.pixels(0, 0, image)
    inspect_rows(canvas, (unit_of(lab, height, 0) + shown[::2]).tolist())  # a cell is two lanes high
