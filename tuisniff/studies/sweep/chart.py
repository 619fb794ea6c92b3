"""Paints a sweep's results as bars: a row for each point of the grid, and a panel for each measure.

A sweep trains a learner at each point, which is one combination of the varied parameters' values, with
several seeds. A run is one point with one seed, and its measures are the named numbers that it ended with. A
`Canvas` is a grid of coloured characters, whose `text` takes x and then y.
"""

from collections.abc import Mapping, Sequence
from math import ceil
from typing import NamedTuple

import numpy as np

from tuisniff.drawing.canvas import Canvas
from tuisniff.drawing.charts import meter
from tuisniff.drawing.colours import CATEGORIES, DIM
from tuisniff.studies.sweep import Measures, Point, Run, Sweep

# Widths, in columns.
MARGIN = 2  # before each panel
SHORTEST_BAR = 8
LONGEST_BAR = 30


class MeasureSummary(NamedTuple):
    """What one panel shows: for each point of the grid, a measure's mean over the seeds."""

    name: str
    means: list[float]
    texts: list[str]  # the means as they are printed


def paint_sweep(
    sweep: Sweep, done: Mapping[Run, Measures], measures: Sequence[str], width: int
) -> list[Canvas]:
    """Return a canvas for each row of panels, with as many panels across as fit in `width`.

    Runs that are not `done` have failed. They are left out, and the label of their point says so.
    """
    results = _results_by_point(sweep, done)
    summaries = [_summarise(name, results) for name in measures]
    labels = _labels(sweep, failures=[sweep.seeds - len(runs) for runs in results])
    label_width = len(labels[0])
    text_width = 1 + max(len(text) for summary in summaries for text in summary.texts)  # with a space
    across, panel_width = _arrange_panels(measures, text_width, width - label_width)

    canvases = []
    for _ in range(ceil(len(measures) / across)):
        canvas = Canvas(label_width + across * panel_width, len(labels))
        _paint_labels(canvas, labels)
        canvases.append(canvas)
    for index, summary in enumerate(summaries):
        row, column = divmod(index, across)
        left = label_width + column * panel_width + MARGIN
        colour = int(CATEGORIES[index % len(CATEGORIES)])
        _paint_panel(canvases[row].window(left, 0, panel_width - MARGIN), summary, text_width, colour)
    return canvases


def _results_by_point(sweep: Sweep, done: Mapping[Run, Measures]) -> list[list[Measures]]:
    """Return, for each point in turn, the measures of its finished runs."""
    results: dict[Point, list[Measures]] = {point: [] for point in sweep.points}
    for run in sweep.runs:
        if run in done:
            results[run.point].append(done[run])
    return list(results.values())


def _summarise(name: str, results: list[list[Measures]]) -> MeasureSummary:
    """Return the mean of the measure `name` at each point, which is 0 where no run has it."""
    means = []
    texts = []
    for runs in results:
        values = np.array([measures[name] for measures in runs if name in measures])
        means.append(values.mean() if len(values) else 0.0)
        texts.append(_format_mean(values))
    return MeasureSummary(name, means, texts)


def _format_mean(values: np.ndarray) -> str:
    """Return the mean, with the standard deviation if there are several values, or "-" if there are none."""
    if not len(values):
        return "-"
    mean = values.mean()
    decimals = _decimals_for(abs(mean))
    text = f"{mean:.{decimals}f}"
    if len(values) > 1:
        text += f"±{values.std(ddof=1):.{decimals}f}"
    return text


def _decimals_for(size: float) -> int:
    """Return how many decimal places to print for a number of this magnitude."""
    if size >= 100:
        return 0
    if size >= 10:
        return 1
    if 0 < size < 0.01:
        return 3
    return 2


def _labels(sweep: Sweep, failures: Sequence[int]) -> list[str]:
    """Return aligned lines: the varied names, and then each point's values and how many runs failed."""
    parameters = [sweep.parameters[name] for name in sweep.varied]
    heading = list(sweep.varied)
    if any(failures):
        heading.append("failed")
    rows = [heading]
    for point, failed in zip(sweep.points, failures, strict=True):
        row = [parameter.show(value) for parameter, value in zip(parameters, point, strict=True)]
        if any(failures):
            row.append(f"{failed} of {sweep.seeds}" if failed else "")
        rows.append(row)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [" ".join(map(str.ljust, row, widths)) for row in rows]


def _arrange_panels(names: Sequence[str], text_width: int, room: int) -> tuple[int, int]:
    """Return how many panels go side by side in `room` columns, and the width of each with its margin."""
    longest_name = max(len(name) for name in names)
    narrowest = MARGIN + max(text_width + SHORTEST_BAR, longest_name)
    widest = MARGIN + text_width + LONGEST_BAR
    across = min(max(room // narrowest, 1), len(names))
    return across, max(min(room // across, widest), narrowest)


def _paint_labels(canvas: Canvas, labels: list[str]) -> None:
    """Paint the lines of `_labels` down the left edge, with the heading dimmed."""
    heading, *points = labels
    canvas.text(0, 0, [(heading, DIM)])
    for y, label in enumerate(points, start=1):
        canvas.text(0, y, label)


def _paint_panel(panel: Canvas, summary: MeasureSummary, text_width: int, colour: int) -> None:
    """Paint a measure's name and a bar for each point: the size of its mean, as a share of the largest."""
    panel.text(0, 0, summary.name, colour)
    largest = np.abs(summary.means).max() or 1
    for y, (mean, text) in enumerate(zip(summary.means, summary.texts, strict=True), start=1):
        # `meter` returns the bar's filled part and its empty part, each as (text, colour).
        bar, _ = meter(abs(mean) / largest, panel.width - text_width, colour)
        panel.text(0, y, [text.ljust(text_width), bar])
