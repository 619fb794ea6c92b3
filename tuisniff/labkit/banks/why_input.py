"""The first stage of a bank's step: the input, as a picture and as the numbers that the neurons get."""

from functools import partial

import numpy as np

from tuisniff.drawing.canvas import Canvas, Text
from tuisniff.drawing.colours import BRIGHT, DARK
from tuisniff.drawing.layout import Pane, row
from tuisniff.labkit.exhibits import picture
from tuisniff.labkit.pattern_view import greys
from tuisniff.labkit.sources.patterns import PatternSource
from tuisniff.labkit.why import Stage


def input_stage(source: PatternSource) -> Stage:
    name = source.name(source.current)
    noise = source.settings["noise"]
    seen = source.seen
    words = (
        f"The input was {name}. The neurons are not told that: all they get is {seen.size:,} numbers, "
        "from -1 for white to 1 for black."
    )
    if not noise:
        return Stage("Input", words, row(picture("Input", seen), Pane("As numbers", partial(_numbers, seen))))
    words += f" Noise of {noise:g}% had changed {np.count_nonzero(seen != source.clean):,} of them."
    return Stage("Input", words, row(picture("Clean", source.clean), picture("As seen", seen)))


def _numbers(values: np.ndarray, canvas: Canvas) -> Text:
    """Each pixel as a card with its number on it. Of a large picture, only the middle fits."""
    height, width = values.shape
    least = 3 if (values == values.round()).all() else 5  # cells for a number and the gap after it
    rows = min(height, (canvas.height + 1) // 2)
    columns = min(width, (canvas.width + 1) // least)
    if not rows or not columns:
        return ""
    tall = max(min((canvas.height + 1) // rows, (canvas.width + 1) // columns // 2), 2)
    wide = max(min((canvas.width + 1) // columns, 2 * tall), least)
    left = (canvas.width + 1 - columns * wide) // 2
    top = (canvas.height + 1 - rows * tall) // 2
    middle = values[(height - rows) // 2 :, (width - columns) // 2 :][:rows, :columns]
    for (y, x), paper in np.ndenumerate(greys(middle)):
        card = canvas.window(left + x * wide, top + y * tall, wide - 1, tall - 1)
        card.fill(int(paper))
        figure = f"{round(float(middle[y, x]), 1) + 0:g}"
        card.centre((tall - 2) // 2, figure, BRIGHT if middle[y, x] > 0 else DARK)
    return f"the middle {columns}x{rows} of {width}x{height}" if middle.size < values.size else ""
