"""Explains the series lab's last step, one row of a table, for the screen that the `/` key opens.

That screen is a series of stages, each a title, a sentence or two and a picture. A `Step` holds copies of the
lab from `before` and `after` the step. `lab.learner[lab.column]` is the detector for the table's column in
view. Each of its layers watches one measurement of the series, and bursts when that is unfamiliar. Bursts add
to a fading level, which raises an alarm at a threshold.

A layer's columns are its units, each of which answers to a range of measurements. They are not the table's. A
detector's `stretches(layer)` returns those ranges, a (low, high) row for each.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tuisniff.drawing.canvas import Span
from tuisniff.drawing.charts import counted
from tuisniff.drawing.colours import DIM, TEAL, TEXT
from tuisniff.labkit.exhibits import table
from tuisniff.labkit.view import Look
from tuisniff.labkit.why import Stage, Step
from tuisniff.labs.series.chart import LEVEL
from tuisniff.labs.series.lab import SeriesLab
from tuisniff.labs.series.record import RecordedRows
from tuisniff.labs.series.view import SeriesView
from tuisniff.models.series import LAYERS, Spike
from tuisniff.stimuli.series.wording import format_value

Range = tuple[float, float]  # the lowest and highest measurement that one of a layer's columns answers to


class LayerStep(NamedTuple):
    """What one layer made of the row."""

    name: str
    measurement: float
    burst: float  # from 0 to 1
    nearest_before: Range | None  # its column nearest to the measurement, if it had any
    nearest_after: Range | None


def stages(step: Step[SeriesLab]) -> Iterator[Stage]:
    """Yield the row, the layers' bursts, any spike, the level, and what the layers learned."""
    lab = step.after
    row = max(lab.source.turn - 1, 0)  # `turn` counts the rows that have been played
    lab.cursor = row  # so that the chart highlights it
    found = lab.record.read(row, row + 1)  # its arrays are (1, the table's columns)
    series_pane = SeriesView(lab, Look()).series()
    if lab.source.turn == step.before.source.turn or not len(found.value):
        yield Stage("Row", "This step played no row.", series_pane)
        return
    yield Stage("Row", _row_words(lab, row), series_pane)

    detector = lab.learner[lab.column]
    layers = _layer_steps(step, found.surprise[0, lab.column])
    were_idle = detector.stretches("value").size == 0 or np.isnan(found.value[0, lab.column])
    yield _layers_stage(layers, were_idle)
    if spike := detector.spike:
        yield Stage("Schedule", _spike_words(spike, timed=lab.source.times is not None), series_pane)
    yield Stage("Level", _level_words(lab, found), series_pane)
    yield _learning_stage(layers)


def _row_words(lab: SeriesLab, row: int) -> str:
    """Describe the row, and say what its forecast is based on."""
    period = lab.learner[lab.column].period
    basis = "by the clock"
    if period:
        basis += f" or by its period of {period:,} rows, whichever has done better"
    return f"{lab.describe(row, lab.column)}. The forecast goes {basis}."


def _layer_steps(step: Step[SeriesLab], bursts: np.ndarray) -> list[LayerStep]:
    """Return what each layer made of the row, given how hard each one burst."""
    column = step.after.column
    measurements = step.after.measured[column]
    layers = []
    for name, measurement, burst in zip(LAYERS, measurements.tolist(), bursts.tolist(), strict=True):
        before = _nearest_range(step.before.learner[column].stretches(name), measurement)
        after = _nearest_range(step.after.learner[column].stretches(name), measurement)
        layers.append(LayerStep(name, measurement, burst, before, after))
    return layers


def _nearest_range(ranges: np.ndarray, measurement: float) -> Range | None:
    """Return the range that holds a measurement or is nearest to it, or None if there are no ranges."""
    if not len(ranges):
        return None
    lows, highs = ranges.T / 2  # halved, so that no difference overflows
    distances = np.maximum(lows - measurement / 2, measurement / 2 - highs)
    low, high = ranges[distances.argmin()].tolist()
    return low, high


def _layers_stage(layers: list[LayerStep], were_idle: bool) -> Stage:
    """Tabulate each layer's measurement, nearest column and burst. Idle layers did not see the row."""
    rows = [_headings("layer", "measured", "nearest column", "burst")]
    for layer in layers:
        measured = "" if were_idle else format_value(layer.measurement, 4)
        # A faint burst must not read as 0%.
        burst = (f"{max(layer.burst, 0.01):.0%}", LEVEL) if layer.burst else ("0%", DIM)
        rows.append([layer.name, measured, _range_words(layer.nearest_before), burst])
    if were_idle:
        words = "The layers see nothing of a gap, or of the first twelve rows, which only set the scale."
    else:
        bursting = [layer for layer in layers if layer.burst > 0]
        words = (
            "Each layer takes one measurement of the row, and has a column for each range that it has met. "
            "The further the measurement is from them all, the harder the layer bursts. "
            f"{counted(len(bursting), 'layer')} did."
        )
    return Stage("Layers", words, table("Layers", rows))


def _spike_words(spike: Spike, timed: bool) -> str:
    """Say whether a spike, a very large jump, keeps a schedule. A `timed` table has a time for each row."""
    kind = "dip" if spike.size < 0 else "spike"
    schedule = "at the same time of day or week" if timed else "at even intervals"
    if spike.routine:
        return f"This row is part of a {kind} that comes {schedule}. That is routine, so no layer bursts."
    size = format_value(abs(spike.size), 4)
    return (
        f"This {kind} of {size} is far beyond the series' ordinary jumps, and has not been coming "
        f"{schedule}. So it raises the level, even if the layers have columns for it."
    )


def _level_words(lab: SeriesLab, found: RecordedRows) -> str:
    """Say what the level is after the row, and whether it raised an alarm."""
    level = found.level[0, lab.column]
    threshold = found.threshold[0, lab.column]
    relation = "is under" if level < threshold else "reaches"
    outcome = f"That {relation} the threshold of {threshold:.2g}"
    if found.alarm[0, lab.column]:
        outcome += ", so there is an alarm"
    elif level >= threshold:
        outcome += ", but the last alarm was too recent for another"
    causes = "Bursts and unscheduled spikes raise" if lab.settings["schedule"] else "Bursts add to"
    return f"{causes} the level, which fades by an eighth at each row. It is now {level:.2f}. {outcome}."


def _learning_stage(layers: list[LayerStep]) -> Stage:
    """Tabulate each layer's nearest column after the row, and whether it is new or was widened."""
    rows = [_headings("layer", "its column now", "")]
    for layer in layers:
        change = _change(layer)
        rows.append(
            [layer.name, (_range_words(layer.nearest_after), TEAL if change else TEXT), (change, TEAL)]
        )
    words = (
        "A layer that met something new widens the nearest column, or recruits a new one. A column "
        "from an incident is forgotten in a few days unless it is needed again."
    )
    return Stage("Learning", words, table("Columns", rows))


def _change(layer: LayerStep) -> str:
    """Say what the row did to a layer's nearest column, if anything."""
    if layer.nearest_after is None or layer.nearest_after == layer.nearest_before:
        return ""
    low, high = layer.nearest_after
    return "recruited" if low == high else "widened"


def _range_words(ends: Range | None) -> str:
    if ends is None:
        return "none"
    low, high = (format_value(end, 4) for end in ends)
    return low if low == high else f"{low} to {high}"


def _headings(*words: str) -> list[Span]:
    return [(word, DIM) for word in words]
