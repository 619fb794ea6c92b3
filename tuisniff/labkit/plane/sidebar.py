"""Painters for the sidebar of a lab whose patterns are points: one point's values, and the classes.

A `Cloud` describes the points: their columns' `headings` and units, each point's class, and how many blank
cells of their table were `filled` in. Each painter returns the legend for its pane's bottom edge, and a
`Viewport` holds how far the pane is scrolled.
"""

import numpy as np

from tuisniff.drawing.canvas import Canvas, Span, Text
from tuisniff.drawing.charts import brief, counted, meter
from tuisniff.drawing.colours import DIM
from tuisniff.drawing.lists import ScrollingList
from tuisniff.drawing.pictures import Viewport
from tuisniff.labkit.plane.cloud import class_colours, dot_colours
from tuisniff.labkit.sources.cloud import Cloud

SymbolKey = list[tuple[Span, str]]  # each symbol of the plane, with its meaning


def paint_point(canvas: Canvas, cloud: Cloud, point: np.ndarray, viewport: Viewport, ink: int) -> Text:
    """List a point's values in their columns' own units, each above a bar of its range if there is room.

    `point` has a value from -1 to 1 for each column, and `ink` is the colour of the bars.
    """
    has_bars = 2 * len(point) <= canvas.height
    in_units = cloud.in_units(point).tolist()
    listed = ScrollingList(canvas, len(point), viewport, pitch=2 if has_bars else 1)
    for index, rows in listed.rows():
        value = in_units[index]
        figure = f"{value:,.0f}" if 100 <= abs(value) < 1e7 else f"{value:.3g}"
        rows.window(width=rows.width - len(figure) - 1).text(0, 0, cloud.headings[index], DIM)
        rows.text(rows.width - len(figure), 0, figure)
        if has_bars:
            rows.text(0, 1, meter((float(point[index]) + 1) / 2, rows.width, ink))
    return f"↕ {len(point)} columns" if listed.overflows else ""


def paint_classes(canvas: Canvas, cloud: Cloud, in_use: int, viewport: Viewport, key: SymbolKey) -> Text:
    """List each class with its colour and its count of points in use, above the plane's key if that fits.

    The points in use are the first `in_use` of the cloud.
    """
    classes = cloud.classes[:in_use]  # -1 is for a point of no class
    unclassed, *counts = np.bincount(classes + 1, minlength=len(cloud.class_names) + 1).tolist()
    colours = class_colours(np.arange(len(counts))).tolist()
    entries = list(zip(cloud.class_names, counts, colours, strict=True))
    if unclassed:
        an_unclassed_point = classes.argmin()
        entries.append(("no class", unclassed, int(dot_colours(cloud, an_unclassed_point))))

    listed = ScrollingList(canvas, len(entries), viewport)
    for index, line in listed.rows():
        name, count, colour = entries[index]
        figure = brief(count)
        line.window(width=line.width - len(figure) - 1).text(0, 0, [("⠶ ", colour), name])
        line.text(line.width - len(figure), 0, figure, DIM)
    if len(entries) + len(key) <= canvas.height:
        for y, (symbol, meaning) in enumerate(key, canvas.height - len(key)):
            canvas.text(0, y, [symbol, (meaning, DIM)])

    if listed.overflows:
        return f"↕ {len(counts):,} classes"
    return f"{counted(cloud.filled, 'gap')} filled" if cloud.filled else ""
