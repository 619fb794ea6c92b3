"""The colours of a cloud's points, the names of its axes, and its preview.

A cloud is a set of points, such as the rows of a table. It is drawn in a plane: its two columns or, if it has
more, its first two principal components.
"""

import numpy as np

from tuisniff.core.state import State
from tuisniff.drawing.canvas import Canvas
from tuisniff.drawing.charts import counted
from tuisniff.drawing.colours import CATEGORIES, TEXT
from tuisniff.labkit.banks.measures import fixed_sample
from tuisniff.labkit.plane.scatter import Scatter
from tuisniff.labkit.sources.cloud import Cloud
from tuisniff.labkit.sources.pattern_set import PatternSet

MOST_DOTS = 5000
RANGE_WIDTH = 16  # what an axis's name leaves for its range of values
SHORTEST_HEADING = 8
WIDTH_FOR_LONG_AXIS_TITLE = 70


def class_colours(classes: np.ndarray) -> np.ndarray:
    """Return the colour of each class. No class, which is -1, has the first one's."""
    return np.where(classes < 0, CATEGORIES[0], CATEGORIES[classes % len(CATEGORIES)])


def dot_colours(cloud: Cloud, points: np.ndarray) -> np.ndarray:
    """Colour points by class. Those of no class are blue where all are so, and grey among classes."""
    classes = cloud.classes[points]
    colours = class_colours(classes)
    return np.where(classes < 0, TEXT, colours) if cloud.class_names else colours


def axis_names(cloud: Cloud, width: int) -> list[str]:
    """Name what lies across and what lies up, in at most about `width` cells each."""
    if len(cloud.headings) == 2:
        columns = zip(cloud.headings, *cloud.ends, strict=True)  # `ends` is the lows, then the highs
        return [_column_axis_name(heading, low, high, width) for heading, low, high in columns]
    return [_principal_axis_name(cloud, index, width) for index in (0, 1)]


def _column_axis_name(heading: str, low: float, high: float, width: int) -> str:
    """Name an axis by its column's heading and, unless that is -1 to 1, its range of values."""
    if (low, high) == (-1, 1):
        return heading
    shortened = heading[: max(width - RANGE_WIDTH, SHORTEST_HEADING)]
    return f"{shortened} {low:.4g} to {high:.4g}"


def _principal_axis_name(cloud: Cloud, index: int, width: int) -> str:
    """Name a principal component by its share of the variance and by up to three of its heaviest columns."""
    loadings = cloud.plane.axes[index]
    share = cloud.shares[index]
    if width >= WIDTH_FOR_LONG_AXIS_TITLE:
        title = f"main axis {index + 1}, {share:.0%} of the variance"
    else:
        title = f"PC{index + 1} {share:.0%}"
    heaviest, *others = np.argsort(-np.abs(loadings), kind="stable")[:3]
    name = f"{title}: {cloud.headings[heaviest]}"
    for column in others:
        sign = "+" if loadings[column] > 0 else "−"
        longer = f"{name} {sign} {cloud.headings[column]}"
        if abs(loadings[column]) < abs(loadings[heaviest]) / 2 or len(longer) > width:
            break
        name = longer
    return name


def preview_cloud(canvas: Canvas, data: State) -> str:
    """Paint the points that were read from a file, and say in a few words what they are."""
    patterns = PatternSet(data)
    cloud = Cloud(data, patterns)
    shown = fixed_sample(len(patterns), MOST_DOTS)
    places = cloud.plane.flatten(patterns.values[shown].reshape(len(shown), -1))
    Scatter(canvas).dots(places, dot_colours(cloud, shown))
    words = f"{counted(len(patterns), 'point')}, {len(cloud.headings)} columns"
    return f"{words}, {counted(cloud.filled, 'gap')} filled" if cloud.filled else words
