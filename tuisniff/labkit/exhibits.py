"""The panes that the stages of Why? are made from."""

from collections.abc import Callable, Sequence
from math import ceil

import numpy as np

from tuisniff.drawing.canvas import GLYPH, PAPER, Canvas, Span, Text, length
from tuisniff.drawing.charts import meter
from tuisniff.drawing.colours import (
    BORDER,
    DARK,
    DIM,
    DIVERGING,
    GREYS,
    PANEL,
    TEXT,
    shade,
)
from tuisniff.drawing.layout import Layout, Pane, key, row
from tuisniff.drawing.lists import ScrollingList
from tuisniff.drawing.pictures import Picture, Reducer, Viewport

Colouring = Callable[[np.ndarray], np.ndarray]
Mark = tuple[tuple[int, int], str, int]  # a row and column of a picture, a glyph and its ink
SMALL = 28  # pixels across, up to which a picture's are kept all of one size if that wastes little room


def tint(colour_map: np.ndarray, low: float = -1, high: float = 1) -> Colouring:
    """Values as colours. NaN is no part of a picture."""
    return lambda values: np.where(np.isnan(values), PANEL, shade(values, colour_map, low, high))


def picture(
    title: str,
    values: np.ndarray,
    colour: Colouring | None = None,
    legend: Text = "",
    detail: Text = "",
    reduce: Reducer = np.mean,
    marks: Sequence[Mark] = (),
) -> Pane:
    """A whole array, as large as fits, and in greys unless it has a `colour`."""

    def paint(canvas: Canvas) -> Text:
        room = min(canvas.width / values.shape[1], 2 * canvas.height / values.shape[0])
        shown = Picture(canvas, values.shape, fill=max(values.shape) > SMALL or 1.5 < room < 2, fine=True)
        shown.paint((colour or tint(GREYS))(shown.sample(values, reduce)))
        for (y, x), glyph, ink in marks:
            shown.mark(y, x, glyph, ink)
            cells = shown.canvas.cells
            cells[PAPER][cells[GLYPH] == ord(glyph)] = DARK
        return legend

    return Pane(title, paint, detail)


def signed(title: str, values: np.ndarray, most: float = 0, marks: Sequence[Mark] = ()) -> Pane:
    """Blue above 0 and orange below, on a scale that reaches `most`, or else the largest."""
    most = most or float(np.nanmax(np.abs(values), initial=0))
    legend = key(DIVERGING, f"{-most:.2g}", f"+{most:.2g}", 3) if most else "all 0"
    return picture(title, values / (most or 1), tint(DIVERGING), legend, "", extreme, marks)


def relearned(old: np.ndarray, new: np.ndarray, marks: Sequence[Mark] = ()) -> Layout:
    """Weights before, their change, and after."""
    most = float(np.nanmax(np.abs([old, new]), initial=0))
    before = signed("Weights before", old, most, marks)
    after = signed("Weights after", new, most, marks)
    return row(before, signed("Change", new - old, 0, marks), after)


def extreme(values: np.ndarray, axis: tuple[int, ...]) -> np.ndarray:
    """Where a pixel stands for many numbers, a change in one of them must still show."""
    low = values.min(axis)
    high = values.max(axis)
    return np.where(high > -low, high, low)


def ranking(
    title: str,
    scores: np.ndarray,
    name: Callable[[int], str],
    inks: dict[int, int],
    viewport: Viewport,
    form: str = "{:.3f}",
) -> Pane:
    """A bar for each score, the highest first. One that is not finite is silent, and comes last."""
    order = ranked(scores)
    heard = np.isfinite(scores)
    low = scores[heard].min(initial=0)
    high = scores[heard].max(initial=0)
    named = max(len(name(len(scores) - 1)), len(name(0)))
    figures = max(len(form.format(low)), len(form.format(high)))

    floor = 0 if high > 0 else low  # or a few far below 0 would make all the rest look level

    def paint(canvas: Canvas) -> Text:
        height = max(canvas.height, 1)
        across = max(min(-(-len(order) // height), canvas.width // (named + figures + 7)), 1)
        rows = min(-(-len(order) // across), height)
        pitch = canvas.width // across
        listed = ScrollingList(canvas, ceil(len(order) / across), viewport)
        first = listed.visible.start * across
        shown = order[first : first + rows * across].tolist()
        bar = pitch - named - figures - 4
        for rank, index in enumerate(shown):
            ink = inks.get(index, TEXT if heard[index] else DIM)
            spans: list[Span] = [("silent", BORDER)]
            if heard[index]:
                share = (scores[index] - floor) / (high - floor) if high > floor else 1
                spans = [
                    *meter(share, bar, inks.get(index, DIM)),
                    f" {form.format(scores[index]):>{figures}}",
                ]
            y = (height - rows) // 2 + rank % rows
            canvas.text(1 + rank // rows * pitch, y, [f"{name(index):<{named}} ", *spans], ink)
        return f"↕ {first + 1:,}–{first + len(shown):,} of {len(order):,}" if len(shown) < len(order) else ""

    return Pane(title, paint)


def ranked(scores: np.ndarray) -> np.ndarray:
    """Indexes from the highest score down. Of equals, the first comes first."""
    return np.argsort(-scores, kind="stable")


def table(title: str, rows: Sequence[Sequence[Span]], legend: Text = "") -> Pane:
    """Rows of cells. The first cell of each is set to the left, and the others to the right."""
    widths = [max(length([cell]) for cell in cells) for cells in zip(*rows, strict=True)]

    def paint(canvas: Canvas) -> Text:
        pitch = 2 if canvas.height >= 3 * len(rows) else 1
        gap = min(max((canvas.width - sum(widths)) // len(widths), 1), 3)
        left = max((canvas.width - sum(widths) - gap * (len(widths) - 1)) // 2, 0)
        top = max((canvas.height - pitch * (len(rows) - 1)) // 2, 0)
        for y, cells in enumerate(rows):
            x = left
            for index, (cell, width) in enumerate(zip(cells, widths, strict=True)):
                canvas.text(x + (width - length([cell]) if index else 0), top + pitch * y, [cell])
                x += width + gap
        return legend

    return Pane(title, paint)
