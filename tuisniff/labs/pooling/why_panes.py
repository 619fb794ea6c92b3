"""Paints the panes of the pages on which the `/` key explains the pooler's last step.

A layer of the pooler is made of *columns*, groups of cells, which compete to be on. A column is excited by
its input, and by *pooling*: a charge that it keeps from earlier steps. The layer's *rule* says how the two
combine. Each painter returns the legend for its pane's bottom edge.
"""

from math import ceil

import numpy as np

from tuisniff.drawing.canvas import Canvas, Span, Text, length
from tuisniff.drawing.colours import BORDER, DARK, DIM, GOLD, PINK, TEAL, TEXT, TRACK
from tuisniff.drawing.lists import ScrollingList
from tuisniff.drawing.pictures import Viewport
from tuisniff.models.pooler import HtmLayer

LABEL_WIDTH = 9  # for the words to the left of the stacks of cells
WIDEST_STACK = 6
MOST_ROWS_PER_CELL = 3
LOSERS = 4  # columns that are listed after those that are on
NARROWEST_LIST = 18
FIGURES_WIDTH = 15  # of a line of excitation, without its bar
SUMMING_RULES = ("none", "segments", "union")  # others may combine input and pooling in any way


def paint_cells(
    columns: np.ndarray, followed: int, glyphs: np.ndarray, inks: np.ndarray, legend: Text, canvas: Canvas
) -> Text:
    """Paint each column as a stack of cells over its number. `glyphs` and `inks` are (columns, cells).

    `inks` are the glyphs' colours. The number of the `followed` column is highlighted.
    """
    cells = glyphs.shape[1]
    digits = len(str(columns.max(initial=0)))
    room_across = canvas.width - LABEL_WIDTH
    room_down = canvas.height - digits - 1
    pitch = min(max(room_across // max(len(columns), 1), 1), WIDEST_STACK)
    rows_per_cell = min(max(room_down // cells, 1), MOST_ROWS_PER_CELL)
    stack_width = max(pitch - 1, 1)
    left = max((room_across - pitch * len(columns)) // 2, 0)
    top = max((room_down - cells * rows_per_cell) // 2, 0)
    bottom = top + cells * rows_per_cell

    for cell in range(cells):
        canvas.text(left, top + cell * rows_per_cell, f"cell {cell}", DIM)
    canvas.text(left, bottom + 1, "column", DIM)
    for place, number in enumerate(columns.tolist()):
        x = left + LABEL_WIDTH + place * pitch
        stack = canvas.window(x, top, stack_width, (cells - 1) * rows_per_cell + 1)
        stack.fill(DARK)
        for cell in range(cells):
            stack.centre(cell * rows_per_cell, str(glyphs[place, cell]), int(inks[place, cell]))
        ink = PINK if number == followed else DIM
        label = canvas.window(x, bottom, stack_width)
        if pitch > digits:
            label.centre(1, str(number), ink)
        else:  # it is too wide, so it is written downwards
            for y, digit in enumerate(str(number)):
                label.centre(y, digit, ink)
    return legend


def paint_excitation(
    layer: HtmLayer, rule: str, inspected: int | None, viewport: Viewport, canvas: Canvas
) -> Text:
    """List what the input and pooling gave each column that is on, and the best of those that lost."""
    now = layer.now
    is_on = now.winners >= 0  # a column that is off has no winning cell
    totals = np.maximum(now.from_input, 0) + np.maximum(now.from_pooling, 0).astype(float)
    listed = np.lexsort((-totals, ~is_on))[: len(now.columns) + LOSERS]
    listed = listed[(totals[listed] > 0) | is_on[listed]]

    # The list is cut into parts that stand side by side.
    parts_needed = ceil(len(listed) / max(canvas.height, 1))
    parts = max(min(parts_needed, canvas.width // NARROWEST_LIST), 1)
    rows = ceil(len(listed) / parts)
    part_width = canvas.width // parts
    bar_width = max(part_width - FIGURES_WIDTH, 0)
    sign = "+" if rule in SUMMING_RULES else " "

    def bar_length(amount: float) -> int:
        return round(bar_width * float(max(amount, 0) / max(totals.max(), 1)))

    def line(column: int) -> list[Span]:
        """Return a column's name, a bar of its input and then its charge, and the two figures."""
        on = is_on[column]
        name_ink = TEXT if on else BORDER
        input_ink = TEAL if on else DIM
        input_length = bar_length(now.from_input[column])
        total_length = bar_length(totals[column])
        return [
            (f"c{column:<4}", PINK if column == inspected else name_ink),
            ("━" * input_length, input_ink),
            ("━" * (total_length - input_length), GOLD if on else BORDER),
            ("━" * (bar_width - total_length), TRACK),
            (f" {now.from_input[column]:>2.0f}", input_ink),
            (f"{sign}{now.from_pooling[column]:<3.0f}", GOLD if on else DIM),
        ]

    for part in range(parts):
        lines = [line(column) for column in listed[part * rows : (part + 1) * rows].tolist()]
        lines += [[]] * (rows - len(lines))  # so that the parts line up
        paint_lines(lines, "", viewport, canvas.window(part * part_width, 0, part_width))
    if not len(listed):
        canvas.centre(canvas.height // 2, "all is quiet", DIM)
    ending = "the greater counts" if rule == "hold" else "grey ones lost"
    return [("━", TEAL), " from the input  ", ("━", GOLD), f" from pooling · {ending}"]


def paint_lines(lines: list[list[Span]], legend: Text, viewport: Viewport, canvas: Canvas) -> Text:
    """Paint lines as one block in the middle of a pane. It scrolls if it must."""
    pitch = 2 if 3 * len(lines) <= canvas.height else 1
    listed = ScrollingList(canvas, len(lines), viewport, pitch=pitch, centred=True)
    widest = max((length(line) for line in lines), default=0)
    left = max((canvas.width - widest) // 2, 0)
    for index, row in listed.rows():
        row.text(left, 0, lines[index])
    if listed.overflows and legend:
        return ["↕ more  ", *legend]
    return legend
