"""Painters for the bank lab's sidebar when its patterns are points: a point, the classes and the shares.

A `Cloud` describes the points: their columns' `headings` and units, each point's class, and how many blank
cells of their table were `filled` in. Neurons compete for each point, and the winner answers it. A naive
neuron has learned nothing. Each painter returns the legend for its pane's bottom edge, and a `Viewport` holds
how far the pane is scrolled.
"""

import numpy as np

from tuisniff.drawing.canvas import Canvas, Span, Text
from tuisniff.drawing.charts import brief, counted, meter
from tuisniff.drawing.colours import BRIGHT, DIM, GOLD
from tuisniff.drawing.lists import ScrollingList
from tuisniff.drawing.pictures import Viewport
from tuisniff.labkit.inspecting import inspect_rows
from tuisniff.labkit.pattern_view import category
from tuisniff.labkit.sources.cloud import Cloud
from tuisniff.labs.bank.plane import PlanePicture, class_colours, dot_colours

SYMBOL_KEY: list[tuple[Span, str]] = [
    (("╋ ", GOLD), "the input"),
    (("◆ ", GOLD), "the winner"),
    (("● ", BRIGHT), "a neuron"),
    (("○ ", DIM), "a naive one"),
    (("▒ ", DIM), "its territory"),
]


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


def paint_classes(canvas: Canvas, cloud: Cloud, in_use: int, viewport: Viewport, with_key: bool) -> Text:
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
    if with_key and len(entries) + len(SYMBOL_KEY) <= canvas.height:
        for y, (symbol, meaning) in enumerate(SYMBOL_KEY, canvas.height - len(SYMBOL_KEY)):
            canvas.text(0, y, [symbol, (meaning, DIM)])

    if listed.overflows:
        return f"↕ {len(counts):,} classes"
    return f"{counted(cloud.filled, 'gap')} filled" if cloud.filled else ""


def paint_shares(canvas: Canvas, picture: PlanePicture) -> Text:
    """Chart how much of the cloud each neuron answers for, the busiest first."""
    neuron_count = picture.bank.neurons
    answers = picture.watch.answers()  # the neuron that answers each of some noisy test points
    shares = np.bincount(answers, minlength=neuron_count) / len(answers)
    busy = np.count_nonzero(shares)
    listed = np.argsort(-shares, kind="stable")[: min(canvas.height, busy)]
    inks = category(picture.nearby_classes(listed)).tolist()  # the colour of the class around each
    digits = len(str(neuron_count - 1))
    bar_width = canvas.width - digits - len("n  100%")
    for y, (neuron, ink) in enumerate(zip(listed.tolist(), inks, strict=True)):
        bar = meter(shares[neuron] / shares.max(), bar_width, ink)
        canvas.text(0, y, [f"n{neuron:<{digits}} ", *bar, (f" {shares[neuron]:4.0%}", DIM)])
    inspect_rows(canvas, listed.tolist())
    more = f"{busy - len(listed):,} more · " if busy > len(listed) else ""
    return f"{more}{neuron_count - busy:,} idle"
