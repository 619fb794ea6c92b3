"""Painters for the stages of one step."""

import numpy as np

from tuisniff.drawing.canvas import Canvas, Span, Text, length
from tuisniff.drawing.colours import BLUE, BORDER, DARK, DIM, GOLD, PINK, TEXT, TRACK
from tuisniff.drawing.lists import ScrollingList
from tuisniff.drawing.pictures import Viewport
from tuisniff.models.pooler import PoolerLayer

MARGIN = 9  # cells for the words to the left of the columns
LOSERS = 4  # shown after the columns that are on


def paint_cells(
    columns: np.ndarray, followed: int, glyphs: np.ndarray, inks: np.ndarray, legend: Text, canvas: Canvas
) -> Text:
    """Each column as a stack of its cells, above its number, which is written downwards if it must be."""
    digits = len(str(columns.max(initial=0)))
    cells = glyphs.shape[1]
    pitch = min(max((canvas.width - MARGIN) // max(len(columns), 1), 1), 6)
    tall = min(max((canvas.height - digits - 1) // cells, 1), 3)
    left = max((canvas.width - MARGIN - pitch * len(columns)) // 2, 0)
    top = max((canvas.height - cells * tall - digits - 1) // 2, 0)
    for cell in range(cells):
        canvas.text(left, top + cell * tall, f"cell {cell}", DIM)
    canvas.text(left, top + cells * tall + 1, "column", DIM)
    for place, number in enumerate(columns.tolist()):
        x = left + MARGIN + place * pitch
        ink = PINK if number == followed else DIM
        stack = canvas.window(x, top, max(pitch - 1, 1), (cells - 1) * tall + 1)
        stack.fill(DARK)
        for cell in range(cells):
            stack.centre(cell * tall, str(glyphs[place, cell]), int(inks[place, cell]))
        for y, part in enumerate(["", str(number)] if pitch > digits else str(number)):
            canvas.window(x, top + cells * tall + y, max(pitch - 1, 1)).centre(0, part, ink)
    return legend


def paint_excitation(
    layer: PoolerLayer, rule: str, inspected: int | None, viewport: Viewport, canvas: Canvas
) -> Text:
    """What the input and pooling brought to each column that is on, and to the best of those that lost."""
    now = layer.now
    summed = rule in ("none", "segments", "union")  # other rules may combine the two in any way
    total = np.maximum(now.from_input, 0) + np.maximum(now.from_pooling, 0).astype(float)
    order = np.lexsort((-total, now.winners < 0))[: len(now.columns) + LOSERS]
    order = order[(total[order] > 0) | (now.winners[order] >= 0)]
    across = max(min(-(-len(order) // max(canvas.height, 1)), canvas.width // 18), 1)
    rows = -(-len(order) // across)
    pitch = canvas.width // across

    def line(number: int) -> list[Span]:
        on = now.winners[number] >= 0
        given = now.from_input[number]
        width = max(pitch - 15, 0)
        first, both = (
            round(width * float(max(part, 0) / max(total.max(), 1))) for part in (given, total[number])
        )
        return [
            (f"c{number:<4}", PINK if number == inspected else TEXT if on else BORDER),
            ("━" * first, BLUE if on else DIM),
            ("━" * (both - first), GOLD if on else BORDER),
            ("━" * (width - both), TRACK),
            (f" {given:>2.0f}", BLUE if on else DIM),
            (f"{'+' if summed else ' '}{now.from_pooling[number]:<3.0f}", GOLD if on else DIM),
        ]

    for part in range(across):
        lines = [line(number) for number in order[part * rows : (part + 1) * rows].tolist()]
        paint_lines(lines + [[]] * (rows - len(lines)), "", viewport, canvas.window(part * pitch, 0, pitch))
    if not len(order):
        canvas.centre(canvas.height // 2, "all is quiet", DIM)
    ending = "the greater counts" if rule == "hold" else "grey ones lost"
    return [("━", BLUE), " from the input  ", ("━", GOLD), f" charge · {ending}"]


def paint_lines(lines: list[list[Span]], legend: Text, viewport: Viewport, canvas: Canvas) -> Text:
    """Lines as one block in the middle of a pane. It scrolls if it must."""
    pitch = 2 if 3 * len(lines) <= canvas.height else 1
    listed = ScrollingList(canvas, len(lines), viewport, pitch=pitch, centred=True)
    left = max((canvas.width - max(map(length, lines), default=0)) // 2, 0)
    for index, row in listed.rows():
        row.text(left, 0, lines[index])
    return ["↕ more  ", *legend] if listed.overflows and legend else legend
