"""What missions can ask of the series lab.

A mission is a puzzle for the user, and its goals test these facts. The first line of each fact's docstring is
in the manual. The lab plays a table's rows to a detector, whose level rises when they are unfamiliar, and
raises an alarm at a threshold. `source.turn` counts the rows that have been played.
"""

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.labs.series.lab import SeriesLab


def unnoticed(lab: SeriesLab) -> float:
    """The highest value shown while the level stayed under the threshold."""
    found = lab.record.read(0, len(lab.record))  # every scored row; its arrays are (rows, columns)
    return float(np.nan_to_num(found.value[found.level < found.threshold]).max(initial=0))


def level_ahead(lab: SeriesLab, first: int, last: int) -> float:
    """The highest level that rows `first` to `last` would reach if the rest were played untouched.

    Rows count from 1, and only those still to come are considered. Untouched means with no noise or injected
    incident. It is for the table's column in view.
    """
    source = lab.source
    if not (isinstance(first, int) and isinstance(last, int) and 1 <= first <= last <= source.stimulus_count):
        raise UserError(f"first and last are rows from 1 to {source.stimulus_count:,}, in that order")
    if last <= source.turn:
        return 0
    values = source.values[source.turn : last, lab.column]
    # `respond` runs that column's detector over the rows, and leaves it unchanged.
    found = lab.learner[lab.column].respond(values, lab.times_of(source.turn, last))
    before_first = max(first - 1 - source.turn, 0)
    return float(found.level[before_first:].max())


FACTS = (unnoticed, level_ahead)
