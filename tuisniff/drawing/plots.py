"""Lines over time, between a scale and an axis."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tuisniff.drawing import braille
from tuisniff.drawing.canvas import GLYPH, INK, SPACE, Canvas, Span, length
from tuisniff.drawing.colours import BORDER, DIM, TEAL
from tuisniff.drawing.scales import Scale, figures

DASH = "╌"
ROOMY = 7  # rows, from which a plot has ticks between the ends of its scale


class Line(NamedTuple):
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
    """The last row is the axis, and is written over what is there: a rule, or the edge of a frame."""
    rows = canvas.height - 1
    if rows < 1:
        return
    up, labels = _fitted(up, rows, percent)
    left = max(len("log") if across.logarithmic else 0, *map(len, labels.values())) + 1
    area = canvas.window(left, 0, height=rows)
    axis = canvas.window(left, rows)
    if area.width < 2:
        return
    canvas.window(left - 1, 0, 1, rows).fill(glyph="│", ink=BORDER)
    for y, label in labels.items():
        canvas.text(left - 1 - len(label), y, [(label, DIM), ("┤", BORDER)])
    if across.logarithmic:
        canvas.text(left - 4, rows, "log", DIM)

    if marks := [mark for mark in marks if across.low <= mark <= across.high]:
        marked = _cells(across.share(marks), area.width)
        area.cells[GLYPH][:, marked] = ord("┊")
        area.cells[INK][:, marked] = BORDER
        axis.cells[GLYPH][:, marked] = ord("◆")
        axis.cells[INK][:, marked] = TEAL
    for x, label in _axis_labels(across, area.width):
        axis.text(x, 0, label, DIM)

    ruled = [(_row_at(area, up, level.value), level.labels) for level in levels]
    for rule, _ in ruled:
        rule.fill(glyph=DASH, ink=BORDER)
    for behind in True, False:
        strokes = [
            (braille.stroke(area, across.share(line.steps), up.share(line.values), line.dashed), line.colour)
            for line in lines
            if line.behind == behind and len(line.steps)
        ]
        if strokes:
            braille.paint(area, strokes)
    for rule, texts in ruled:
        _write_on_rule(rule, texts)
    _legend(area, [line for line in lines if line.name])


def _row_at(area: Canvas, up: Scale, value: float) -> Canvas:
    """The row in which a line at `value` would be drawn."""
    dot = round((1 - float(up.share([value])[0])) * (4 * area.height - 1))
    return area.window(0, dot // 4, height=1)


def _write_on_rule(rule: Canvas, labels: Sequence[str]) -> None:
    """As far to the right as there is room."""
    glyphs = "".join(rule.lines())
    for label in labels:
        if (x := glyphs.rfind(DASH * len(label))) >= 0:
            rule.text(x, 0, label, DIM)
            return


def _cells(shares: np.ndarray, width: int) -> np.ndarray:
    return np.rint(shares * (2 * width - 1)).astype(int) // 2


@lru_cache(256)
def _fitted(scale: Scale, rows: int, percent: bool) -> tuple[Scale, dict[int, str]]:
    """The scale as it is drawn, and its labels by row. Where there is room, they lie evenly, mid-row."""
    ticks = [scale.low, scale.high]
    pitch = rows - 1
    if rows >= ROOMY:
        dividing = (t for t in scale.ticks(rows // 2) if t and np.allclose(scale.share(t)[[0, -1]], (0, 1)))
        ticks = next((t for t in dividing if (rows - 1) % (len(t) - 1) <= rows // 6), ticks)
        pitch = (rows - 1) // (len(ticks) - 1)
        dot = (ticks[1] - ticks[0]) / (4 * pitch)
        # An end lies between two rows of dots. A level line there must not flicker between them.
        scale = Scale(scale.low - 1.49 * dot, scale.low + (4 * rows - 2.49) * dot)
    texts = [f"{text}%" for text in figures([100 * tick for tick in ticks])] if percent else figures(ticks)
    return scale, {rows - 1 - index * pitch: text for index, text in enumerate(texts)}


@lru_cache(256)
def _axis_labels(scale: Scale, width: int) -> list[tuple[int, str]]:
    """As many as fit, each centred on its step."""
    for ticks in scale.ticks(min(width // 5, 4 + width // 30, int(scale.high - scale.low))):
        places = _cells(scale.share(ticks), width).tolist()
        labels = [
            (min(max(x - len(text) // 2, 0), width - len(text)), text)
            for x, text in zip(places, figures(ticks), strict=True)
        ]
        if all(x >= 0 for x, _ in labels) and all(x + len(a) + 1 < y for (x, a), (y, _) in pairwise(labels)):
            return labels
    return []


def _legend(area: Canvas, lines: list[Line]) -> None:
    """In the corner where it hides the least."""
    if not lines:
        return
    spans: list[Span] = []
    roomy = sum(len(line.name) + 5 for line in lines) <= area.width
    for line in lines:
        swatch = "⠒ ⠒" if line.dashed else "⠒⠒⠒"
        spans += [" ", (f"{swatch} {line.name}" if roomy else line.name, line.colour)]
    spans = spans[1:]
    width = length(spans)
    if width > area.width:
        return
    rows = [area.height - 1, 0, *range(area.height - 2, 0, -1)]
    places = [area.window(x, y, width, 1) for y in rows for x in (area.width - width, 0)]
    drawn = [((p.cells[GLYPH] != SPACE) & (p.cells[GLYPH] != ord("┊"))).sum() for p in places]
    places[int(np.argmin(drawn))].text(0, 0, spans)
