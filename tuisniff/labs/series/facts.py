"""What missions can ask of the series lab."""

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.labs.series.lab import SeriesLab


def unnoticed(lab: SeriesLab) -> float:
    """The highest value shown while the level stayed under the threshold."""
    found = lab.record.read(0, len(lab.record))
    return float(np.nan_to_num(found.value[found.level < found.threshold]).max(initial=0))


def level_ahead(lab: SeriesLab, first: int, last: int) -> float:
    """The highest level that rows `first` to `last` would reach if the rest were played untouched."""
    source = lab.source
    if not (isinstance(first, int) and isinstance(last, int) and 1 <= first <= last <= source.stimulus_count):
        raise UserError(f"first and last are rows from 1 to {source.stimulus_count:,}, in that order")
    if last <= source.turn:
        return 0
    rows = slice(source.turn, last)
    times = None if source.times is None else source.times[rows]
    found = lab.learner[lab.column].respond(source.values[rows, lab.column], times)
    return float(found.level[first - last - 1 :].max())


FACTS = (unnoticed, level_ahead)
