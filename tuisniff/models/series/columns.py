"""A layer's memory, in the detector of incidents (anomalies) in a time series.

Each layer is shown one measurement of each row of the series, and each of its columns covers an interval of
the measurements that it has seen. One that no column covers is a surprise: the nearest column widens, or a
new one is recruited. Columns hold plain values, so nothing needs to know the series' range beforehand.

`columns` is (layers, fields, columns). `LOW` and `HIGH` are the ends of the interval, and `EXPIRES` is the
row at which it is forgotten. `SETTLES` is the row from which another use makes it last, and `SPREAD` is the
least spread at which it was used. Throughout, `x` is a measurement, `row` is the number of its row, and
`spread` is the distance from the 10th to the 90th percentile of the series' recent values.
"""

import numpy as np

from tuisniff.models.series.compiling import subroutine
from tuisniff.models.series.layout import (
    BIAS,
    COLUMNS,
    DEVIATION,
    ECHO,
    EXPIRES,
    HIGH,
    LOW,
    MAX_FLOAT,
    RESIDUAL,
    SETTLES,
    SPREAD,
)

NO_COLUMN = -1
MAX_WIDTH = 1 / 6  # of the layer's range, for one column
OUTLYING_SPREAD = 10  # a column from when the series had over this many times its spread is an outlier
OUTLIER_REACH = 8  # such a column counts in the range only within this many ordinary ranges of `x`

# A new column that an incident made is forgotten soon, unless it is used again once it has settled.
INCIDENT_LIFE_CYCLES = 4  # of the series
SETTLING_CYCLES = 0.7
# Any other is forgotten when it has gone unused for both of these.
LIFE_CYCLES = 15
LIFE_ROWS = 10_000


@subroutine
def find_nearest(
    columns: np.ndarray, layer: int, x: float, row: float, spread: float
) -> tuple[int, float, float]:
    """Return the column nearest to `x` or `NO_COLUMN`, its distance, and the width of the layer's range."""
    nearest = NO_COLUMN
    least_distance = np.inf
    low = high = x  # the range of the ordinary columns
    lowest = highest = x  # and that of them all
    for column in range(COLUMNS):
        if columns[layer, EXPIRES, column] < row:
            continue
        start = columns[layer, LOW, column]
        end = columns[layer, HIGH, column]
        lowest = min(lowest, start)
        highest = max(highest, end)
        if columns[layer, SPREAD, column] <= OUTLYING_SPREAD * spread:
            low = min(low, start)
            high = max(high, end)
        distance = max(start - x, x - end, 0.0)
        if distance < least_distance:
            nearest = column
            least_distance = distance

    reach = OUTLIER_REACH * (high - low)
    if highest - lowest <= reach:
        return nearest, least_distance, highest - lowest

    # Some outliers are out of reach, so widen the range by the others alone.
    for column in range(COLUMNS):
        start = columns[layer, LOW, column]
        end = columns[layer, HIGH, column]
        if columns[layer, EXPIRES, column] >= row and x - reach < start and end < x + reach:
            low = min(low, start)
            high = max(high, end)
    return nearest, least_distance, high - low


@subroutine
def cover(
    columns: np.ndarray,
    layer: int,
    column: int,
    x: float,
    scale: float,
    row: float,
    spread: float,
    cycle: float,
    is_incident: bool,
) -> None:
    """Widen `column` to cover `x`, or recruit a new one. What an incident teaches lasts only if it recurs.

    `scale` is the width of the layer's range, and `cycle` is the rows in one cycle of the series.
    """
    if column != NO_COLUMN:
        start = columns[layer, LOW, column]
        end = columns[layer, HIGH, column]
        too_wide = max(end, x) - min(start, x) > MAX_WIDTH * scale
        settled = columns[layer, SETTLES, column] <= row
        is_incident = is_incident or not settled
        if not start <= x <= end and (too_wide or (is_incident and settled)):
            column = NO_COLUMN

    if column == NO_COLUMN:
        column = _first_to_expire(columns, layer)
        start = end = x
        columns[layer, SETTLES, column] = row + SETTLING_CYCLES * cycle if is_incident else row
        columns[layer, SPREAD, column] = MAX_FLOAT

    columns[layer, LOW, column] = min(start, x)
    columns[layer, HIGH, column] = max(end, x)
    columns[layer, SPREAD, column] = min(columns[layer, SPREAD, column], spread)
    settled = columns[layer, SETTLES, column] <= row
    columns[layer, EXPIRES, column] = row + _lifetime(layer, settled, row, cycle)


@subroutine
def _first_to_expire(columns: np.ndarray, layer: int) -> int:
    """Return the column that expires first, which is the one to recruit.

    It avoids `argmin`, which can raise, and so would make numba count references in every caller.
    """
    first = 0
    for column in range(1, COLUMNS):
        if columns[layer, EXPIRES, column] < columns[layer, EXPIRES, first]:
            first = column
    return first


@subroutine
def _lifetime(layer: int, settled: bool, row: float, cycle: float) -> float:
    """Return the rows for which a column that has just been used is remembered."""
    if not settled:
        return INCIDENT_LIFE_CYCLES * cycle
    life = max(LIFE_CYCLES * cycle, LIFE_ROWS)
    if layer in (RESIDUAL, ECHO, DEVIATION, BIAS):  # the layers that measure a forecast's misses
        return min(life, 2 * row)  # the misses of a young forecast say little about an older one
    return life
