"""The first stage (page) of Why?, the screen that explains a learning step, for a bank of competing neurons.

It shows the input, as a picture and as the numbers that the neurons get.
"""

from functools import partial

import numpy as np

from tuisniff.drawing.canvas import Canvas, Text
from tuisniff.drawing.colours import BRIGHT, DARK
from tuisniff.drawing.layout import Pane, row
from tuisniff.labkit.exhibits import picture
from tuisniff.labkit.pattern_view import greys
from tuisniff.labkit.sources.patterns import PatternSource
from tuisniff.labkit.why import Stage

# The fewest cells for a card and the gap after it.
WHOLE_NUMBER_WIDTH = 3
FRACTION_WIDTH = 5
CARD_HEIGHT = 2


def input_stage(source: PatternSource) -> Stage:
    """Return the stage that shows the input beside its numbers or, if it is noisy, its clean pattern."""
    name = source.name(source.current)
    noise = source.settings["noise"]
    seen = source.seen  # the last input, with its noise; `source.clean` is the same without
    words = (
        f"The input was {name}. The neurons are not told that: all they get is {seen.size:,} numbers, "
        "from -1 for white to 1 for black."
    )
    if not noise:
        numbers = Pane("As numbers", partial(_paint_numbers, seen))
        return Stage("Input", words, row(picture("Input", seen), numbers))
    words += f" Noise of {noise:g}% had changed {np.count_nonzero(seen != source.clean):,} of them."
    return Stage("Input", words, row(picture("Clean", source.clean), picture("As seen", seen)))


def _paint_numbers(values: np.ndarray, canvas: Canvas) -> Text:
    """Paint each pixel as a card with its number on it. Of a large picture, only the middle fits.

    Return a legend that says which part is shown, or "" if all of it is.
    """
    height, width = values.shape
    narrowest = WHOLE_NUMBER_WIDTH if (values == values.round()).all() else FRACTION_WIDTH
    room_across = canvas.width + 1  # the last card needs no gap after it
    room_down = canvas.height + 1
    rows = min(height, room_down // CARD_HEIGHT)
    columns = min(width, room_across // narrowest)
    if not rows or not columns:
        return ""

    # Cards are as near to square as they can be, which is twice as many cells across as down.
    pitch_y = max(min(room_down // rows, room_across // columns // 2), CARD_HEIGHT)
    pitch_x = max(min(room_across // columns, 2 * pitch_y), narrowest)
    left = (room_across - columns * pitch_x) // 2
    top = (room_down - rows * pitch_y) // 2
    middle = values[(height - rows) // 2 :, (width - columns) // 2 :][:rows, :columns]
    for (y, x), paper in np.ndenumerate(greys(middle)):
        card = canvas.window(left + x * pitch_x, top + y * pitch_y, pitch_x - 1, pitch_y - 1)
        _paint_card(card, float(middle[y, x]), int(paper))
    return f"the middle {columns}x{rows} of {width}x{height}" if middle.size < values.size else ""


def _paint_card(card: Canvas, value: float, paper: int) -> None:
    """Fill a card with the colour `paper`, and write the value on it, to one decimal place."""
    card.fill(paper)
    rounded = round(value, 1) + 0  # adding 0 turns -0 into 0
    card.centre((card.height - 1) // 2, f"{rounded:g}", BRIGHT if value > 0 else DARK)
