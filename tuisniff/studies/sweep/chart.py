"""A sweep's results as bars: a row for each point of the grid, and a panel for each measure."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tuisniff.drawing.canvas import Canvas
from tuisniff.drawing.charts import meter
from tuisniff.drawing.colours import CATEGORIES, DIM
from tuisniff.studies.sweep import Measures, Run, Sweep

MARGIN = 2
SHORTEST_BAR = 8
LONGEST_BAR = 30


def paint_sweep(
    sweep: Sweep, done: Mapping[Run, Measures], measures: Sequence[str], width: int
) -> list[Canvas]:
    """A canvas for each row of panels. A bar is the size of the mean, as a share of its panel's largest.

    Runs that are not `done` have failed. They are left out, and the label of their point says so.
    """
    finished: dict[tuple[Any, ...], list[Measures]] = {point: [] for point in sweep.points}
    for run in sweep.runs:
        if run in done:
            finished[run.point].append(done[run])
    values = [
        [np.array([run[name] for run in runs if name in run]) for runs in finished.values()]
        for name in measures
    ]
    figures = [[_figure(seeds) for seeds in panel] for panel in values]
    labels = _labels(sweep, [sweep.seeds - len(runs) for runs in finished.values()])
    left = len(labels[0])
    figure_width = max(len(figure) for panel in figures for figure in panel)
    least = MARGIN + max(figure_width + 1 + SHORTEST_BAR, *map(len, measures))
    across = min(max((width - left) // least, 1), len(measures))
    stride = max(min((width - left) // across, MARGIN + figure_width + 1 + LONGEST_BAR), least)

    canvases = [Canvas(left + across * stride, len(labels)) for _ in range(0, len(measures), across)]
    for canvas in canvases:
        for y, label in enumerate(labels):
            canvas.text(0, y, label if y else [(label, DIM)])
    for index, name in enumerate(measures):
        means = [seeds.mean() if len(seeds) else 0.0 for seeds in values[index]]
        panel = canvases[index // across].window(left + index % across * stride + MARGIN, 0, stride - MARGIN)
        colour = int(CATEGORIES[index % len(CATEGORIES)])
        panel.text(0, 0, name, colour)
        for y, (mean, figure) in enumerate(zip(means, figures[index], strict=True), 1):
            bar, _ = meter(abs(mean) / (np.abs(means).max() or 1), panel.width - figure_width - 1, colour)
            panel.text(0, y, [figure.ljust(figure_width + 1), bar])
    return canvases


def _labels(sweep: Sweep, failures: Sequence[int]) -> list[str]:
    """The varied names, and then each point's values and how many of its runs failed, in columns."""
    parameters = [sweep.parameters[name] for name in sweep.varied]
    rows = [[*sweep.varied]]
    rows += [[p.show(value) for p, value in zip(parameters, point, strict=True)] for point in sweep.points]
    if any(failures):
        rows[0].append("failed")
        for row, count in zip(rows[1:], failures, strict=True):
            row.append(f"{count} of {sweep.seeds}" if count else "")
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [" ".join(map(str.ljust, row, widths)) for row in rows]


def _figure(seeds: np.ndarray) -> str:
    """The mean, and the standard deviation if there is one."""
    if not len(seeds):
        return "-"
    size = abs(seeds.mean())
    digits = 0 if size >= 100 else 1 if size >= 10 else 3 if 0 < size < 0.01 else 2
    return f"{seeds.mean():.{digits}f}" + (f"±{seeds.std(ddof=1):.{digits}f}" if len(seeds) > 1 else "")
