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
    values = source.values[source.turn : last, lab.column]
    found = lab.learner[lab.column].respond(values, lab.times_of(source.turn, last))
    before_first = max(first - 1 - source.turn, 0)
    return float(found.level[before_first:].max())


FACTS = (unnoticed, level_ahead)
