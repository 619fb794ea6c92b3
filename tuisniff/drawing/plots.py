"""Plots lines over time, with a scale of values on the left and an axis of steps below.

A canvas is a grid of terminal cells, and its `cells` has a plane of glyphs and one of inks (their colours).
Lines are drawn in braille dots, 2 x 4 to a cell. A `Scale` is the range of an axis, and its `share` says how
far along it a value lies, from 0 to 1. A rule is a straight line of characters. A mark is a step to point
out, such as one at which the user acted.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tuisniff.drawing import braille
from tuisniff.drawing.braille import DOTS_ACROSS, DOTS_DOWN
from tuisniff.drawing.canvas import GLYPH, INK, SPACE, Canvas, Span, length
from tuisniff.drawing.colours import BORDER, DIM, TEAL
from tuisniff.drawing.scales import Scale, figures

DASH = "╌"
MARK_RULE = "┊"  # up the plot, at a marked step
LOG_LABEL = "log"
ROOMY = 7  # rows, from which a plot has ticks between the ends of its scale
CELLS_PER_TICK = 5  # the fewest, along the axis of steps
SOLID_SWATCH = "⠒⠒⠒"
DASHED_SWATCH = "⠒ ⠒"


class Line(NamedTuple):
    """A value at each of some steps, and how to draw them."""

    steps: np.ndarray
    values: np.ndarray
    colour: int
    dashed: bool = False
    name: str = ""  # for the legend
    behind: bool = False  # it gives way wherever another line passes


class Level(NamedTuple):
    """A value to compare the lines with, drawn as a dashed rule behind them."""

    value: float
    labels: Sequence[str] = ()  # the first that hides no line is written on it


def plot(
    canvas: Canvas,
    lines: Sequence[Line],
    across: Scale,
    up: Scale,
    marks: Sequence[int] = (),
    percent: bool = False,
    levels: Sequence[Level] = (),
) -> None:
    """Plot lines, with steps on the scale `across` and values on the scale `up`. `marks` are steps.

    The last row is the axis, and is written over what is there: a rule, or the edge of a frame.
    """
    rows = canvas.height - 1
    if rows < 1:
        return
    up, labels = _labelled_scale(up, rows, percent)
    label_width = max(map(len, labels.values()))
    if across.logarithmic:
        label_width = max(label_width, len(LOG_LABEL))
    area = canvas.window(label_width + 1, 0, height=rows)
    axis = canvas.window(label_width + 1, rows)
    if area.width < 2:
        return

    _paint_value_scale(canvas.window(0, 0, label_width + 1, rows), labels)
    if across.logarithmic:
        canvas.text(label_width - len(LOG_LABEL), rows, LOG_LABEL, DIM)
    _paint_marks(area, axis, across, marks)
    for x, label in _axis_labels(across, area.width):
        axis.text(x, 0, label, DIM)

    rules = _labels_by_row(levels, up, area.height)
    for y in rules:
        area.window(0, y, height=1).fill(glyph=DASH, ink=BORDER)
    _paint_lines(area, [line for line in lines if line.behind], across, up)
    _paint_lines(area, [line for line in lines if not line.behind], across, up)
    for y, choices in rules.items():
        _write_on_rule(area.window(0, y, height=1), choices)
    _paint_legend(area, [line for line in lines if line.name])


def _paint_value_scale(margin: Canvas, labels: dict[int, str]) -> None:
    """Draw a rule down the margin's right edge, with a tick and a label on each row that has one."""
    edge = margin.width - 1
    margin.window(edge).fill(glyph="│", ink=BORDER)
    for y, label in labels.items():
        margin.text(edge - len(label), y, [(label, DIM), ("┤", BORDER)])


def _paint_marks(area: Canvas, axis: Canvas, across: Scale, marks: Sequence[int]) -> None:
    """Put a diamond on the axis, and a dotted rule above it, at each marked step that is in range."""
    in_range = [mark for mark in marks if across.low <= mark <= across.high]
    if not in_range:
        return
    columns = _columns_at(across.share(in_range), area.width)
    area.cells[GLYPH][:, columns] = ord(MARK_RULE)
    area.cells[INK][:, columns] = BORDER
    axis.cells[GLYPH][:, columns] = ord("◆")
    axis.cells[INK][:, columns] = TEAL


def _paint_lines(area: Canvas, lines: list[Line], across: Scale, up: Scale) -> None:
    """Draw the lines that have any points, in braille dots."""
    strokes = [
        (braille.stroke(area, across.share(line.steps), up.share(line.values), line.dashed), line.colour)
        for line in lines
        if len(line.steps)
    ]
    if strokes:
        braille.paint(area, strokes)


def _labels_by_row(levels: Sequence[Level], up: Scale, rows: int) -> dict[int, list[str]]:
    """Return the labels to try on each row that has a level, so that two cannot be read as one.

    Levels in one row share a label. A level in the row next to an earlier one has its full label, or none.
    """
    labels: dict[int, list[str]] = {}
    for level in levels:
        y = _row_at(up, level.value, rows)
        full_label = level.labels[:1]
        if y in labels:
            joined = [f"{own},{earlier}" for own in full_label for earlier in labels[y][:1]]
            labels[y] = joined + labels[y]
        elif y - 1 in labels or y + 1 in labels:
            labels[y] = list(full_label)
        else:
            labels[y] = list(level.labels)
    return labels


def _row_at(up: Scale, value: float, rows: int) -> int:
    """Return the row in which a line at `value` would be drawn."""
    share = float(up.share(value))
    dot = round((1 - share) * (DOTS_DOWN * rows - 1))
    return dot // DOTS_DOWN


def _write_on_rule(rule: Canvas, labels: Sequence[str]) -> None:
    """Write the first label that fits on the rule's bare dashes, as far to the right as it can go."""
    glyphs = "".join(rule.lines())
    for label in labels:
        if (x := glyphs.rfind(DASH * len(label))) >= 0:
            rule.text(x, 0, label, DIM)
            return


def _columns_at(shares: np.ndarray, width: int) -> np.ndarray:
    """Return the column of cells in which a line is drawn at each share of the width."""
    return np.rint(shares * (DOTS_ACROSS * width - 1)).astype(int) // DOTS_ACROSS


@lru_cache(256)
def _labelled_scale(scale: Scale, rows: int, percent: bool) -> tuple[Scale, dict[int, str]]:
    """Return the scale as it is drawn, and its labels by row.

    Where there is room, it is stretched so that the labels lie evenly, each in the middle of a row.
    """
    ticks = [scale.low, scale.high]
    pitch = rows - 1  # rows from one tick to the next
    if rows >= ROOMY:
        ticks = _even_ticks(scale, rows)
        pitch = (rows - 1) // (len(ticks) - 1)
        per_dot = (ticks[1] - ticks[0]) / (DOTS_DOWN * pitch)
        # The middle of a row lies between two rows of dots, 1.5 from its lowest. A level line at a tick
        # must not flicker between them, so the ticks are set a little off the middle.
        scale = Scale(scale.low - 1.49 * per_dot, scale.low + (DOTS_DOWN * rows - 2.49) * per_dot)
    texts = _percentages(ticks) if percent else figures(ticks)
    return scale, {rows - 1 - index * pitch: text for index, text in enumerate(texts)}


def _even_ticks(scale: Scale, rows: int) -> list[float]:
    """Return the densest ticks that include both ends of the scale, and leave few rows over when spaced."""
    for ticks in scale.ticks(rows // 2):  # sets of round values, from the densest to the sparsest
        includes_ends = ticks and np.allclose(scale.share([ticks[0], ticks[-1]]), (0, 1))
        if includes_ends and (rows - 1) % (len(ticks) - 1) <= rows // 6:
            return ticks
    return [scale.low, scale.high]


def _percentages(shares: list[float]) -> list[str]:
    """Return labels such as "50%" for shares such as 0.5."""
    return [f"{text}%" for text in figures([100 * share for share in shares])]


@lru_cache(256)
def _axis_labels(scale: Scale, width: int) -> list[tuple[int, str]]:
    """Return the column and text of as many labels as fit, each centred on its step."""
    uncrowded = 4 + width // 30
    whole_steps = int(scale.high - scale.low)
    for ticks in scale.ticks(min(width // CELLS_PER_TICK, uncrowded, whole_steps)):
        columns = _columns_at(scale.share(ticks), width).tolist()
        labels = []
        for column, text in zip(columns, figures(ticks), strict=True):
            start = max(column - len(text) // 2, 0)
            labels.append((min(start, width - len(text)), text))
        all_fit = all(x >= 0 for x, _ in labels)
        all_apart = all(x + len(text) + 1 < next_x for (x, text), (next_x, _) in pairwise(labels))
        if all_fit and all_apart:
            return labels
    return []


def _paint_legend(area: Canvas, lines: list[Line]) -> None:
    """Name the lines at the left or right edge, wherever that hides the least. Corners are tried first."""
    if not lines:
        return
    spans = _legend_spans(lines, area.width)
    width = length(spans)
    if width > area.width:
        return
    rows = [area.height - 1, 0, *range(area.height - 2, 0, -1)]
    places = [area.window(x, y, width, 1) for y in rows for x in (area.width - width, 0)]
    min(places, key=_cells_drawn).text(0, 0, spans)


def _legend_spans(lines: list[Line], width: int) -> list[Span]:
    """Return each line's name in its colour, after a swatch if `width` has room for those."""
    has_room = sum(len(f" {SOLID_SWATCH} {line.name}") for line in lines) <= width
    spans: list[Span] = []
    for line in lines:
        swatch = DASHED_SWATCH if line.dashed else SOLID_SWATCH
        label = f"{swatch} {line.name}" if has_room else line.name
        spans += [" ", (label, line.colour)]
    return spans[1:]


def _cells_drawn(area: Canvas) -> int:
    """Count the cells that hold anything but the rule of a mark."""
    glyphs = area.cells[GLYPH]
    return int(np.count_nonzero((glyphs != SPACE) & (glyphs != ord(MARK_RULE))))
