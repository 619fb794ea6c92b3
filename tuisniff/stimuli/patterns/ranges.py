"""The range by which a column of measurements is scaled, such that outliers do not squeeze the rest of it."""

import numpy as np

TAIL = 20  # the middle of a column leaves out one value in so many at each end, and at least one
FAR = 2  # an outlier lies more than so many widths of the middle beyond it
MARGIN = 0.25  # of the range of the other values: how far beyond them the outliers are put
FEWEST_ROWS = 8  # to tell an outlier
FEW = 3  # outliers, or one in a hundred rows. More than that are a group
FARTHEST_GROUP = 50  # times the range of the other values; beyond it lie such stand-ins as 9999
MOST_ROWS = 2000  # that the middle is found from


@np.errstate(over="ignore")
def usual_ranges(rows: np.ndarray, keep_groups: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """Return each column's lowest and highest value or, where that is an outlier, a little beyond the rest.

    Clipped to these, outliers still stand apart. A column whose middle is all one value has no outliers.
    With `keep_groups`, a group that lies far out stays where it is, since it may be a rare class.
    """
    low = rows.min(axis=0).astype(float)
    high = rows.max(axis=0).astype(float)
    if len(rows) < FEWEST_ROWS:
        return low, high
    sample = rows
    if len(rows) > MOST_ROWS:
        sample = rows[np.random.default_rng(0).integers(len(rows), size=MOST_ROWS)]
    ordered = np.sort(sample, axis=0).astype(float)
    tail = max(len(ordered) // TAIL, 1)
    width = ordered[-1 - tail] - ordered[tail]
    floor = ordered[tail] - FAR * width
    ceiling = ordered[-1 - tail] + FAR * width

    for column in np.flatnonzero((width > 0) & ((low < floor) | (high > ceiling))):
        values = rows[:, column].astype(float)
        usual = values[(floor[column] <= values) & (values <= ceiling[column])]
        is_group = len(values) - len(usual) > max(FEW, len(values) / 100)
        if keep_groups and is_group and np.ptp(values) < FARTHEST_GROUP * np.ptp(usual):
            continue
        margin = MARGIN * np.ptp(usual)
        low[column] = max(low[column], usual.min() - margin)
        high[column] = min(high[column], usual.max() + margin)
    return low, high
