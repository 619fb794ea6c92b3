"""A layer's memory. Each column answers to a stretch of measurements that the layer has seen.

A measurement that no column answers to makes the layer burst: the nearest column widens, or a new one is
recruited. Columns hold plain values, so nothing needs to know the series' range beforehand.
"""

import numpy as np

from tuisniff.models.jit import jit
from tuisniff.models.series.layout import (
    BIAS,
    COLUMNS,
    DEVIATION,
    ECHO,
    HIGH,
    LARGEST,
    LOW,
    RESIDUAL,
    SETTLES,
    SPREAD,
    UNTIL,
)

WIDEST = 1 / 6  # of the layer's range, for one column
REACH = 8  # a column of wild values counts in the range only this many tame ranges from the measurement
TAME = 10  # a column from when the series had more than this many times its spread counts as wild
# In cycles of the series: an incident's columns go after BRIEF, unless they are used again after AGAIN.
BRIEF = 4
AGAIN = 0.7
LASTING = 15  # other columns go unused for this many cycles
LASTING_ROWS = 10_000  # and for this many rows


@jit(inline="always")
def match(columns: np.ndarray, layer: int, x: float, row: float, spread: float) -> tuple[int, float, float]:
    """The column nearest to `x` (-1 if there is none), how far it is, and the layer's range."""
    nearest = -1
    distance = np.inf
    low = high = lowest = highest = x
    for column in range(COLUMNS):
        if columns[layer, UNTIL, column] < row:
            continue
        start = columns[layer, LOW, column]
        end = columns[layer, HIGH, column]
        lowest = min(lowest, start)
        highest = max(highest, end)
        if columns[layer, SPREAD, column] <= TAME * spread:
            low = min(low, start)
            high = max(high, end)
        away = max(start - x, x - end, 0.0)
        if away < distance:
            nearest = column
            distance = away
    reach = REACH * (high - low)
    if highest - lowest <= reach:
        return nearest, distance, highest - lowest
    for column in range(COLUMNS):
        start = columns[layer, LOW, column]
        end = columns[layer, HIGH, column]
        if columns[layer, UNTIL, column] >= row and x - reach < start and end < x + reach:
            low = min(low, start)
            high = max(high, end)
    return nearest, distance, high - low


@jit(inline="always")
def learn(
    columns: np.ndarray,
    layer: int,
    column: int,
    x: float,
    scale: float,
    row: float,
    spread: float,
    cycle: float,
    incident: bool,
) -> None:
    """Have `column`, or a new one, answer to `x`. What an incident teaches lasts only if it soon recurs."""
    if column >= 0:
        start = columns[layer, LOW, column]
        end = columns[layer, HIGH, column]
        too_wide = max(end, x) - min(start, x) > WIDEST * scale
        settled = columns[layer, SETTLES, column] <= row
        incident = incident or not settled
        if not start <= x <= end and (too_wide or (incident and settled)):
            column = -1
    if column < 0:
        column = int(columns[layer, UNTIL].argmin())
        start = end = x
        columns[layer, SETTLES, column] = row + AGAIN * cycle if incident else row
        columns[layer, SPREAD, column] = LARGEST
    columns[layer, LOW, column] = min(start, x)
    columns[layer, HIGH, column] = max(end, x)
    columns[layer, SPREAD, column] = min(columns[layer, SPREAD, column], spread)
    settled = columns[layer, SETTLES, column] <= row
    life = max(LASTING * cycle, LASTING_ROWS) if settled else BRIEF * cycle
    if settled and layer in (RESIDUAL, ECHO, DEVIATION, BIAS):
        life = min(life, 2 * row)  # the misses of a young forecast say little about an older one
    columns[layer, UNTIL, column] = row + life
