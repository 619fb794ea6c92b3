"""Ready-made panes for the stages of Why?: pictures, rankings and tables.

Why? is the screen that explains one learning step, and a stage is one of its pages. A pane is a titled box.
Its `paint` function fills it and returns a legend for its bottom edge, and its `detail` follows its title. An
ink is the colour of some text.
"""

from collections.abc import Callable, Sequence
from math import ceil

import numpy as np

from tuisniff.drawing.canvas import GLYPH, PAPER, Canvas, Span, Text, length
from tuisniff.drawing.charts import meter
from tuisniff.drawing.colours import BORDER, DARK, DIM, DIVERGING, GREYS, PANEL, TEXT, shade
from tuisniff.drawing.layout import Layout, Pane, key, row
from tuisniff.drawing.lists import ScrollingList
from tuisniff.drawing.pictures import Picture, Reducer, Viewport

Colouring = Callable[[np.ndarray], np.ndarray]
Mark = tuple[tuple[int, int], str, int]  # a row and column of a picture, a glyph and its ink
SMALL = 28  # pixels across, up to which a picture's are kept all of one size if that wastes little room
RANKING_GAPS = 4  # blank cells in each row of a ranking: around its bar, and between its columns
SHORTEST_BAR = 3
WIDEST_GAP = 3  # between the columns of a table


def tint(colour_map: np.ndarray, low: float = -1, high: float = 1) -> Colouring:
    """Return a function that colours values from `low` to `high`, and leaves NaN blank."""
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
    """Return a pane that shows a whole array as large as fits, in greys unless it has a `colour`.

    Where the array must shrink, `reduce` joins the values that share a pixel. `marks` are drawn over it.
    """
    colouring = colour or tint(GREYS)

    def paint(canvas: Canvas) -> Text:
        height, width = values.shape
        exact_scale = min(canvas.width / width, 2 * canvas.height / height)
        whole_scale_wastes_room = 1.5 < exact_scale < 2
        stretched = max(height, width) > SMALL or whole_scale_wastes_room
        shown = Picture(canvas, values.shape, fill=stretched, fine=True)
        shown.paint(colouring(shown.sample(values, reduce)))
        for mark in marks:
            mark_on_dark(shown, mark)
        return legend

    return Pane(title, paint, detail)


def mark_on_dark(shown: Picture, mark: Mark) -> None:
    """Put a mark on a picture, on a dark ground so that it shows against any colour."""
    (y, x), glyph, ink = mark
    shown.mark(y, x, glyph, ink)
    cells = shown.canvas.cells
    cells[PAPER][cells[GLYPH] == ord(glyph)] = DARK


def signed(title: str, values: np.ndarray, most: float = 0, marks: Sequence[Mark] = ()) -> Pane:
    """Return a picture that is blue above 0 and orange below, scaled to `most` or else its largest value."""
    most = most or float(np.nanmax(np.abs(values), initial=0))
    legend = key(DIVERGING, f"{-most:.2g}", f"+{most:.2g}", 3) if most else "all 0"
    return picture(title, values / (most or 1), tint(DIVERGING), legend, reduce=extreme, marks=marks)


def relearned(old: np.ndarray, new: np.ndarray, marks: Sequence[Mark] = ()) -> Layout:
    """Return three pictures side by side: some weights before a step, their change, and after it."""
    most = float(np.nanmax(np.abs([old, new]), initial=0))
    before = signed("Weights before", old, most, marks)
    after = signed("Weights after", new, most, marks)
    return row(before, signed("Change", new - old, marks=marks), after)


def extreme(values: np.ndarray, axis: tuple[int, ...]) -> np.ndarray:
    """Reduce to the value furthest from 0, so that a change in one of a pixel's many numbers still shows."""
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
    """Return a pane with a bar for each score, the highest first, in as many columns as are needed and fit.

    A score that is not finite is called silent, and comes last. `inks` colours some entries, by index.

    `name` gives the label of an index, `viewport` holds the scroll position, and `form` formats a score.
    """
    order = ranked(scores)
    finite = np.isfinite(scores)
    low = scores[finite].min(initial=0)
    high = scores[finite].max(initial=0)
    # Bars start from 0 if any score is above it, or a few far below 0 would make all the rest look level.
    baseline = 0 if high > 0 else low
    name_width = max(len(name(len(scores) - 1)), len(name(0)))
    figure_width = max(len(form.format(low)), len(form.format(high)))
    width_without_bar = name_width + figure_width + RANKING_GAPS

    def paint_entry(canvas: Canvas, x: int, y: int, index: int, bar_width: int) -> None:
        label = f"{name(index):<{name_width}} "
        if not finite[index]:
            canvas.text(x, y, [label, ("silent", BORDER)], inks.get(index, DIM))
            return
        share = (scores[index] - baseline) / (high - baseline) if high > baseline else 1
        bar = meter(share, bar_width, inks.get(index, DIM))
        figure = f" {form.format(scores[index]):>{figure_width}}"
        canvas.text(x, y, [label, *bar, figure], inks.get(index, TEXT))

    def paint(canvas: Canvas) -> Text:
        """Paint the entries in view, down each column in turn. Return their range if some are hidden."""
        height = max(canvas.height, 1)
        columns_needed = ceil(len(order) / height)
        columns_that_fit = canvas.width // (width_without_bar + SHORTEST_BAR)
        columns = max(min(columns_needed, columns_that_fit), 1)
        column_width = canvas.width // columns
        all_rows = ceil(len(order) / columns)
        rows = min(all_rows, height)
        top = (height - rows) // 2

        first = ScrollingList(canvas, all_rows, viewport).visible.start * columns
        shown = order[first : first + rows * columns].tolist()
        for place, index in enumerate(shown):
            column, y = divmod(place, rows)
            paint_entry(canvas, 1 + column * column_width, top + y, index, column_width - width_without_bar)
        if len(shown) == len(order):
            return ""
        return f"↕ {first + 1:,}–{first + len(shown):,} of {len(order):,}"

    return Pane(title, paint)


def ranked(scores: np.ndarray) -> np.ndarray:
    """Return the indices from the highest score down. Of equals, the first comes first."""
    return np.argsort(-scores, kind="stable")


def table(title: str, rows: Sequence[Sequence[Span]], legend: Text = "") -> Pane:
    """Return a pane with a centred table. Its first column is aligned left, and the others right.

    Each cell of `rows` is a string, or a tuple of a string and its colour.
    """
    widths = [max(length([cell]) for cell in cells) for cells in zip(*rows, strict=True)]

    def paint(canvas: Canvas) -> Text:
        """Paint the table, as widely spaced as the canvas allows, and return the legend."""
        line_spacing = 2 if canvas.height >= 3 * len(rows) else 1
        spare = canvas.width - sum(widths)
        gap = min(max(spare // len(widths), 1), WIDEST_GAP)
        left = max((spare - gap * (len(widths) - 1)) // 2, 0)
        top = max((canvas.height - line_spacing * (len(rows) - 1)) // 2, 0)
        for number, cells in enumerate(rows):
            x = left
            y = top + line_spacing * number
            for index, (cell, width) in enumerate(zip(cells, widths, strict=True)):
                indent = 0 if index == 0 else width - length([cell])
                canvas.text(x + indent, y, [cell])
                x += width + gap
        return legend

    return Pane(title, paint)
