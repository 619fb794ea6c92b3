"""One row, from its measurements to the alarm."""

from collections.abc import Iterator

import numpy as np

from tuisniff.drawing.canvas import Span
from tuisniff.drawing.charts import counted
from tuisniff.drawing.colours import DIM, TEAL, TEXT
from tuisniff.labkit.exhibits import table
from tuisniff.labkit.view import Look
from tuisniff.labkit.why import Stage, Step
from tuisniff.labs.series.chart import ALARM
from tuisniff.labs.series.lab import SeriesLab
from tuisniff.labs.series.view import SeriesView
from tuisniff.models.series import LAYERS, Spike
from tuisniff.stimuli.series.wording import amount


def stages(step: Step[SeriesLab]) -> Iterator[Stage]:
    lab = step.after
    column = step.after.column
    row = max(step.after.source.turn - 1, 0)
    lab.cursor = row
    found = lab.record.read(row, row + 1)
    picture = SeriesView(lab, Look()).series()
    if lab.source.turn == step.before.source.turn or not len(found.value):
        yield Stage("Row", "This step played no row.", picture)
        return
    period = lab.learner[column].period
    sources = (
        f"by the clock or by its period of {period:,} rows, whichever has done better"
        if period
        else "by the clock"
    )
    yield Stage("Row", f"{lab.describe(row, column)}. The forecast goes {sources}.", picture)

    idle = lab.learner[column].stretches("value").size == 0 or np.isnan(found.value[0, column])
    surprise = found.surprise[0, column]
    detectors = (step.before.learner[column], lab.learner[column])
    rows: list[list[Span]] = [[(word, DIM) for word in ("layer", "measured", "nearest column", "burst")]]
    lessons: list[list[Span]] = [[(word, DIM) for word in ("layer", "its column now", "")]]
    for name, seen, burst in zip(LAYERS, lab.measured[column].tolist(), surprise.tolist(), strict=True):
        old, new = (_nearest(detector.stretches(name), seen) for detector in detectors)
        strength = (f"{max(burst, 0.01):.0%}", ALARM) if burst else ("0%", DIM)  # a faint burst is not 0%
        rows.append([name, "" if idle else amount(seen, 4), _words(old), strength])
        lesson = "" if new == old else "recruited" if new[:1] == new[1:] else "widened"
        lessons.append([name, (_words(new), TEAL if lesson else TEXT), (lesson, TEAL)])
    words = (
        "Each layer looks for a column that answers to its measurement. The further it is from any, as a "
        f"share of its range, the harder it bursts. {counted(int((surprise > 0).sum()), 'layer')} did."
    )
    if idle:
        words = "The layers see nothing of a gap, or of the first twelve rows, which only set the scale."
    yield Stage("Layers", words, table("Layers", rows))

    spike = lab.learner[column].spike
    if spike:
        yield Stage("Schedule", _verdict(spike, timed=lab.source.times is not None), picture)

    level = found.level[0, column]
    threshold = found.threshold[0, column]
    outcome = "That is under the threshold" if level < threshold else "That reaches the threshold"
    outcome += f" of {threshold:.2g}"
    if found.alarm[0, column]:
        outcome += ", so there is an alarm"
    elif level >= threshold:
        outcome += ", but the last alarm was too recent for another"
    causes = "Bursts and unscheduled spikes raise" if lab.settings["schedule"] else "Bursts add to"
    words = f"{causes} the level, which fades by an eighth at each row. It is now {level:.2f}. {outcome}."
    yield Stage("Level", words, picture)

    words = (
        "A layer that met something new widens the nearest column, or recruits a new one. A column "
        "from an incident is forgotten in a few days unless it is needed again."
    )
    yield Stage("Learning", words, table("Columns", lessons))


def _verdict(spike: Spike, timed: bool) -> str:
    kind = "dip" if spike.size < 0 else "spike"
    schedule = "at the same time of day or week" if timed else "at even intervals"
    if spike.routine:
        return f"This row is part of a {kind} that comes {schedule}. That is routine, so no layer bursts."
    return (
        f"This {kind} of {amount(abs(spike.size), 4)} is far beyond the series' ordinary jumps, and has not "
        f"been coming {schedule}. So it raises the level, even if the layers have columns for it."
    )


def _nearest(stretches: np.ndarray, seen: float) -> list[float]:
    away = np.maximum(stretches[:, 0] / 2 - seen / 2, seen / 2 - stretches[:, 1] / 2)
    return stretches[away.argmin()].tolist() if len(stretches) else []


def _words(stretch: list[float]) -> str:
    return " to ".join(dict.fromkeys(amount(end, 4) for end in stretch)) or "none"
