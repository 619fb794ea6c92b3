"""Paints a bank's neurons and their confidence.

A bank is a group of neurons that compete for each input, and the winner is the one that learns it. A neuron's
expectation is its weights, which are drawn as a small picture called a tile. Its confidence runs from 0 to 1:
it is sure from `SURE` upwards, and naive if it has learned nothing. Ink is the colour of text, and paper is
the colour behind it.
"""

from collections.abc import Callable, Mapping

import numpy as np

from tuisniff.drawing.canvas import Canvas, Span, length
from tuisniff.drawing.charts import chart, meter
from tuisniff.drawing.colours import DARK, DIM, FADED, GREYS, MAT, TEAL, TEAL_MAT, TEXT, shade
from tuisniff.drawing.tiles import Tiles
from tuisniff.labkit.banks.measures import SURE

WIDTH_FOR_GAP = 10  # cells across a label, from which there is a space after the neuron's name
WIDTH_FOR_FIGURE = 14  # and from which its confidence is written out


def neuron_colours(expectations: np.ndarray, naive: np.ndarray) -> np.ndarray:
    """Colour tiles of expectations, (neurons, height, width), as patterns are. Naive neurons' are faded."""
    return np.where(naive[:, None, None], shade(expectations, FADED), shade(expectations, GREYS))


def frames_of(
    neurons: np.ndarray, confidence: np.ndarray, naive: np.ndarray, marks: Mapping[int, int]
) -> dict[int, int]:
    """Return the colour around each of some neurons: its mark, or teal if sure, or grey unless naive."""
    recruited = neurons[~naive[neurons]].tolist()
    frames = dict.fromkeys(recruited, MAT)
    sure = {index: TEAL_MAT for index in recruited if confidence[index] >= SURE}
    for index, colour in [*sure.items(), *marks.items()]:
        frames.pop(index, None)  # those that come later are painted over their neighbours'
        frames[index] = colour
    return frames


def paint_neurons(
    tiles: Tiles,
    colours: np.ndarray,
    confidence: np.ndarray,
    naive: np.ndarray,
    marks: Mapping[int, int],
    name: Callable[[int], str],
    with_figures: bool,
) -> None:
    """Paint a tile for each neuron in view, above its `name` and a bar of its confidence.

    `colours` has the pictures of the tiles in view. `marks` gives the colour to frame some neurons in.
    """
    frames = frames_of(tiles.visible, confidence, naive, marks)

    def label(canvas: Canvas, index: int) -> None:
        value = float(confidence[index])
        if index in marks:
            ink = DARK
            bar_ink = DARK
        else:
            ink = DIM if naive[index] else TEXT
            bar_ink = TEAL if value >= SURE else TEXT
        words = name(index)
        if naive[index]:
            canvas.text(0, 0, words, ink)
            return
        if words and canvas.width >= WIDTH_FOR_GAP:
            words += " "
        figure = ""
        if with_figures and canvas.width >= WIDTH_FOR_FIGURE:
            figure = " " + f"{value:.2f}".removeprefix("0")
        filled, _track = meter(value, max(canvas.width - length(words + figure), 0), bar_ink)
        canvas.text(0, 0, [(words, ink), filled])
        canvas.text(canvas.width - len(figure), 0, figure, ink)

    tiles.paint(colours, frames, label)


def paint_confidence(canvas: Canvas, y: int, past: np.ndarray, confidence: float) -> None:
    """Write one neuron's confidence on row `y`, above a chart of its `past` values."""
    canvas.centre(y, [("confidence ", DIM), (f"{confidence:.2f}", TEAL)])
    chart(canvas.window(0, y + 1), [(np.append(past, confidence), TEAL)])


def neuron_key() -> list[Span]:
    """Return the legend for `paint_neurons`."""
    return [("■", TEAL_MAT), " sure · ━ confidence"]
