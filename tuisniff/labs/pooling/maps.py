"""Paints a pooler layer's columns: a map of all of them now, and a raster of some of them over time.

A *column* is a group of cells. Its state, a `Column`, is off, predicted, *bursting* (on, but not predicted)
or *held* (on with the help of its *charge*, the pooling excitation that earlier steps left). A layer's
*height* counts from 0 at the lowest. A *unit* is a column's number among those of all layers, and
`look.selected` is the unit that the user is inspecting. A terminal cell is two pixels high.

Throughout the lab, blue is a prediction, red is a surprise, and gold is pooling.
"""

from math import ceil, sqrt

import numpy as np

from tuisniff.drawing.canvas import Canvas, Span
from tuisniff.drawing.colours import BLUE, BORDER, BRIGHT, DARK, DIM, GOLD, PANEL, TEXT, ramp, shade
from tuisniff.drawing.cursor import paint_cursor
from tuisniff.drawing.pictures import Picture, shrink
from tuisniff.labkit.inspecting import inspect_picture, inspect_rows, move_by_rows
from tuisniff.labkit.view import Look
from tuisniff.labs.pooling.base import PoolerLab
from tuisniff.labs.pooling.lab import PoolingLab
from tuisniff.labs.pooling.raster_order import pick_columns
from tuisniff.models.pooler import Column, HtmLayer
from tuisniff.models.pooler.upper import UpperLayer

BURST = 0xFF5F87
EXPECTED = 0x005F87
INSPECTED_ROW = 0x444444
COLUMN_COLOURS = np.array([DARK, BLUE, BURST, GOLD], np.uint32)  # by `Column`
CHARGED_SHADES = ramp(0x5F5F00, 0x875F00, levels=2)  # columns that lost, but still have pooling excitation
HELD_SHADES = ramp(0xD78700, GOLD, 0xFFD75F, levels=5)
INPUT_SHADES = ramp(DARK, 0x444444, BRIGHT, levels=13)
CHARGE_SHADES = ramp(DARK, 0x875F00, GOLD, 0xFFD75F, levels=13)

# A map's colours. Where a pixel stands for several columns, it shows the last of these.
PALETTE = np.concatenate([[DARK, EXPECTED], CHARGED_SHADES, [BLUE], HELD_SHADES, [BURST]]).astype(np.uint32)
OFF_LEVEL = 0
EXPECTED_LEVEL = 1
CHARGED_LEVELS = 2 + np.arange(len(CHARGED_SHADES))
PREDICTED_LEVEL = 2 + len(CHARGED_SHADES)
HELD_LEVELS = PREDICTED_LEVEL + 1 + np.arange(len(HELD_SHADES))
BURST_LEVEL = len(PALETTE) - 1

NO_COLUMN = -1  # the level at the places left over in the last row of a map
FEW_COLUMNS = 20  # a raster that has room for fewer shows the busiest
LONG_TITLE_WIDTH = 53
SHORT_TITLE_WIDTH = 19


def layer_name(height: int, layers: int) -> str:
    if height == 0:
        return "Lower"
    if height == layers - 1:
        return "Upper"
    return "Middle"


def unit_of(lab: PoolerLab, height: int, column: int) -> int:
    """Return a column's unit. Units count from the top layer down, as they lie on the screen."""
    depth = lab.settings["layers"] - 1 - height
    return depth * lab.settings["columns"] + column


def locate(lab: PoolerLab, unit: int) -> tuple[int, int]:
    """Return the height of a unit's layer, and its column."""
    depth, column = divmod(unit, lab.settings["columns"])
    return lab.settings["layers"] - 1 - depth, column


def inspected_column(lab: PoolerLab, unit: int | None, height: int) -> int | None:
    """Return the column of the inspected unit, or None if no unit of the layer at `height` is inspected."""
    if unit is None:
        return None
    unit_height, column = locate(lab, unit)
    return column if unit_height == height else None


# The map.


def paint_map(canvas: Canvas, lab: PoolerLab, height: int, look: Look, by_excitation: bool) -> None:
    """Paint every column of a layer, coloured by why it is active or by how excited it is."""
    layer = lab.learner.layers[height]
    if by_excitation:
        palette = CHARGE_SHADES if height else INPUT_SHADES
        levels = _excitation_levels(layer, len(palette))
    else:
        palette = PALETTE
        levels = _state_levels(layer)
    viewport = look.viewports[layer_name(height, len(lab.learner.layers))]
    merged, across = _fold(len(levels), canvas)
    places = shrink(levels[None], merged, np.max)[0]  # the greatest level among the columns at each place
    grid = np.pad(places, (0, -len(places) % across), constant_values=NO_COLUMN).reshape(-1, across)

    inspected = None  # its row and place
    column = inspected_column(lab, look.selected, height)
    if column is not None:
        inspected = divmod(column // merged, across)
        move_by_rows(canvas, merged * across)  # for the up and down keys
    picture = Picture(canvas, grid.shape, viewport, fill=True, reveal=inspected)
    shown = picture.sample(grid, np.max)
    picture.paint(np.where(shown == NO_COLUMN, PANEL, palette[shown]))
    if inspected:
        picture.cursor(*inspected)

    def nearest_unit(row: int, place: int) -> int:
        """Return the unit that a click at this row and place of the grid is meant for."""
        # A cell may cover a few columns, and an active one is the likeliest to be meant.
        rows, row_places = np.divmod(np.arange(len(levels)) // merged, across)
        middle_of_cell = 0.5 if picture.scale < 2 else 0
        distance = abs(rows - row - middle_of_cell) + abs(row_places - place)
        bonus = 0.5 * levels / len(palette)
        return unit_of(lab, height, int((distance - bonus).argmin()))

    inspect_picture(picture, nearest_unit)


def _full_charge(layer: HtmLayer) -> float:
    """Return the pooling excitation that is drawn brightest."""
    limit = layer.runner.settings.get("max_pooling", 0) if isinstance(layer, UpperLayer) else 0
    return max(limit, float(layer.now.pooling.max()), 1)


def _state_levels(layer: HtmLayer) -> np.ndarray:
    """Return an index into `PALETTE` for each column."""
    charge = layer.now.pooling.max(axis=1) / _full_charge(layer)  # `pooling` is (columns, cells)
    inactive = np.where(charge > 0, shade(charge, CHARGED_LEVELS, 0, 1), OFF_LEVEL)
    if layer.height == 0:
        inactive[layer.predicted] = EXPECTED_LEVEL
    held = shade(charge, HELD_LEVELS, 0, 1)
    # `kinds` has each column's `Column`.
    return np.choose(layer.now.kinds, [inactive, PREDICTED_LEVEL, BURST_LEVEL, held])


def _excitation_levels(layer: HtmLayer, shades: int) -> np.ndarray:
    """Return one of so many shades for each column, by its input in the lowest layer and its charge above."""
    if layer.height == 0:
        excitation = layer.now.from_input
        most = max(excitation.max(), 1)
    else:
        excitation = layer.now.pooling.max(axis=1)
        most = _full_charge(layer)
    return shade(excitation, np.arange(shades), 0, most)


def _fold(columns: int, canvas: Canvas) -> tuple[int, int]:
    """Return how many columns share each place of a map, and how many places make a row of it.

    Every place has as many columns as any other. Places with fewer, or none, would show as dark stripes.
    """
    width = max(canvas.width, 1)
    height = max(2 * canvas.height, 1)
    merged = ceil(columns / (width * height))
    places = ceil(columns / merged)
    return merged, min(ceil(sqrt(places * width / height)), width)


# The raster.


def paint_raster(
    canvas: Canvas, lab: PoolingLab, height: int, look: Look, pitch: int, thickness: int
) -> list[int]:
    """Paint some columns against time, with `pitch` cells to a step and the latest last. Return their units.

    Each column has `thickness` rows of pixels, which is 1 or 2.
    """
    steps = min(canvas.width // pitch, len(lab.activity))
    recent = lab.activity[len(lab.activity) - steps :, height]  # (steps, columns) of `Column`s
    if lab.settings["layers"] > 1:
        paint_raster_title(canvas, layer_name(height, lab.settings["layers"]), kept_share(recent))
        canvas = canvas.window(0, 1)
    canvas = canvas.window(canvas.width - steps * pitch)
    if not canvas.cells.size:
        return []

    shown = _columns_to_show(lab, height, recent, 2 * canvas.height // thickness)
    inspected = inspected_column(lab, look.selected, height)
    if inspected is not None and inspected not in shown:  # it takes the row nearest to its own rank
        ranks = lab.ranks[height]
        shown[np.abs(ranks[shown] - ranks[inspected]).argmin()] = inspected
    shown = shown.repeat(thickness)
    image = COLUMN_COLOURS[recent[:, shown].T].repeat(pitch, axis=1)
    is_inspected = shown == inspected
    image[is_inspected[:, None] & (image == DARK)] = INSPECTED_ROW
    canvas.pixels(0, 0, image)
    if is_inspected.any():
        paint_cursor(canvas, 0, int(is_inspected.argmax()) // 2)

    units = (unit_of(lab, height, 0) + shown).tolist()
    inspect_rows(canvas, units[::2])  # a cell is two pixels high
    return units


def _columns_to_show(lab: PoolingLab, height: int, recent: np.ndarray, count: int) -> np.ndarray:
    """Return so many of a layer's columns for its raster, from the top row down."""
    # `merits` favours the columns that keep to one symbol or word. With few rows those would leave most
    # steps blank, so `usage`, which favours the busiest, is taken. `ranks` gives their order.
    merits = lab.usage if count < FEW_COLUMNS else lab.merits
    shown = pick_columns(lab.ranks[height], merits[height], count)
    if recent.any() and not recent[:, shown].any():  # as in a long hold, on columns that no word uses
        on = np.flatnonzero(recent.any(axis=0))[: count // 2]
        shown[: 2 * len(on) : 2] = on
    return shown


def paint_raster_title(canvas: Canvas, name: str, kept: float | None) -> None:
    """Paint a layer's name and `kept`, the share of its columns that stay on from step to step."""
    title: list[Span] = [(name, BRIGHT)]
    if kept is not None:
        title.append((f" {kept:.0%}", TEXT))
        if canvas.width >= LONG_TITLE_WIDTH:
            title.append((" of its columns stay on from step to step", DIM))
        elif canvas.width >= SHORT_TITLE_WIDTH:
            title.append((" stay on", DIM))
    end = canvas.text(0, 0, title)
    rule = " " + "─" * canvas.width
    canvas.text(end, 0, rule[: canvas.width - end], BORDER)


def kept_share(activity: np.ndarray) -> float | None:
    """Return the share of active columns that were active at the next step too, gaps aside, if any were.

    `activity` is (steps, columns) of `Column`s. A gap is a step with none on.
    """
    on = activity != Column.OFF
    next_is_not_gap = on[1:].any(axis=1, keepdims=True)
    before = on[:-1] & next_is_not_gap
    total = np.count_nonzero(before)
    if not total:
        return None
    return np.count_nonzero(before & on[1:]) / total
