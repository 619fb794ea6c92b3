"""Paints a bank's neurons, their confidence, and which of them won lately.

A bank is a group of neurons that compete for each input, and the winner is the one that learns it. A neuron's
expectation is its weights, which are drawn as a small picture called a tile. Its confidence runs from 0 to 1:
it is sure from `SURE` upwards, and naive if it has learned nothing. Ink is the colour of text, and paper is
the colour behind it.
"""

from collections.abc import Mapping

import numpy as np

from tuisniff.drawing.canvas import PAPER, Canvas, Span, Text
from tuisniff.drawing.charts import chart, meter
from tuisniff.drawing.colours import BLUES, DARK, DIM, FADED, GOLD, PANEL, TEAL, TEXT, TRACK, ramp, shade
from tuisniff.drawing.layout import key
from tuisniff.drawing.tiles import Tiles
from tuisniff.labkit.banks.measures import SURE
from tuisniff.labkit.pattern_view import category

LEARNING = ramp(0xBCBCBC, 0x5F87AF, 0x005F87, levels=9)  # for a neuron that is neither naive nor sure
WIDTH_FOR_GAP = 10  # cells across a label, from which there is a space after the neuron's number
WIDTH_FOR_FIGURE = 14  # and from which its confidence is written out
HEIGHT_FOR_LANES = 6  # rows, from which each recent winner may have one to itself


def neuron_colours(expectations: np.ndarray, confidence: np.ndarray, naive: np.ndarray) -> np.ndarray:
    """Colour tiles of expectations: faded if naive, muted while learning, and bright once sure.

    `expectations` is (neurons, height, width), as the result is. The others have a value for each neuron.
    """
    sure = (confidence >= SURE)[:, None, None]
    learned = np.where(sure, shade(expectations, BLUES), shade(expectations, LEARNING))
    return np.where(naive[:, None, None], shade(expectations, FADED), learned)


def paint_neurons(
    tiles: Tiles,
    colours: np.ndarray,
    confidence: np.ndarray,
    naive: np.ndarray,
    frames: Mapping[int, int],
) -> None:
    """Paint a tile for each neuron in view, above its number and a bar of its confidence.

    `colours` has the pictures of the tiles in view. `frames` gives the colour to frame some neurons in.
    """
    digits = len(str(tiles.count - 1))

    def label(canvas: Canvas, index: int) -> None:
        value = float(confidence[index])
        is_on_frame = canvas.cells[PAPER, 0, 0] != PANEL
        if is_on_frame:
            ink = DARK
            bar_ink = DARK
            track = frames[index]
        else:
            ink = DIM if naive[index] else TEXT
            bar_ink = TEAL if value >= SURE else DIM
            track = TRACK
        number = str(index).ljust(digits)
        if canvas.width >= WIDTH_FOR_GAP:
            number += " "
        figure = ""
        if canvas.width >= WIDTH_FOR_FIGURE:
            figure = " " + f"{value:.2f}".removeprefix("0")
        bar = meter(value, canvas.width - len(number) - len(figure), bar_ink, track)
        canvas.text(0, 0, [(number, ink), *bar, (figure, ink)])

    tiles.paint(colours, frames, label)


def paint_confidence(canvas: Canvas, y: int, past: np.ndarray, confidence: float) -> None:
    """Write one neuron's confidence on row `y`, above a chart of its `past` values."""
    canvas.centre(y, [("confidence ", DIM), (f"{confidence:.2f}", TEAL)])
    chart(canvas.window(0, y + 1), [(np.append(past, confidence), TEAL)])


def neuron_key(low: str, high: str) -> list[Span]:
    """Return the legend for `paint_neurons`, given what -1 and 1 are called."""
    return [*key(BLUES, low, high, 3), " · ", ("━", TEAL), " confidence"]


def paint_winners(
    canvas: Canvas, step: int, winners: np.ndarray, classes: np.ndarray, sign: str = "n"
) -> Text:
    """Show who won each recent step, in the colour of the class that was shown. Return a legend.

    `winners` and `classes` end with the latest step. `sign` is the letter before a neuron's number.
    Like an oscilloscope it sweeps rather than scrolls, so that each step changes only a few cells.
    """
    recent = RecentWinners(step, winners, classes)
    if not len(recent.ages):
        canvas.centre(canvas.height // 2, "none yet", DIM)
        return ""
    sweep = min(canvas.width - recent.number_width - 1, len(winners))  # steps across the canvas
    neurons = recent.distinct(max(sweep - 1, 0))
    if sweep > 1 and canvas.height >= max(len(neurons), HEIGHT_FOR_LANES):
        recent.paint_lanes(canvas, neurons, sweep, sign)
    else:
        recent.paint_numbers(canvas)
    return "tint: the input"


class RecentWinners:
    """The winners of recent steps, indexed by age: 0 is the latest step.

    Each way to paint them leaves one place empty, which shows where the sweep has got to.
    """

    def __init__(self, step: int, winners: np.ndarray, classes: np.ndarray) -> None:
        self._latest_step = step - 1
        self._winners = winners[::-1]
        self._colours = category(classes[::-1])  # a colour for each class of pattern
        self.ages = np.flatnonzero(self._winners >= 0)  # of the steps that had a winner
        self.number_width = len(str(winners.max(initial=0))) + 1  # with a space

    def distinct(self, count: int) -> list[int]:
        """Return the neurons that had any of the latest `count` wins, in order of number."""
        return np.unique(self._winners[self.ages[:count]]).tolist()

    def paint_lanes(self, canvas: Canvas, neurons: list[int], sweep: int, sign: str) -> None:
        """Give each neuron a row of `sweep` steps, with a square at each step that it won."""
        top = (canvas.height - len(neurons)) // 2
        for y, neuron in enumerate(neurons, top):
            ink = GOLD if neuron == self._winners[0] else DIM
            canvas.text(0, y, [(f"{sign}{neuron:<{self.number_width}}", ink), ("·" * sweep, TRACK)])
        for age in self.ages[: sweep - 1]:
            x = self.number_width + 1 + (self._latest_step - age) % sweep
            y = top + neurons.index(self._winners[age])
            canvas.text(x, y, "█" if age == 0 else "■", self._colours[age])

    def paint_numbers(self, canvas: Canvas) -> None:
        """Write the winners' numbers in reading order, with the latest on gold."""
        across = max((canvas.width + 1) // self.number_width, 1)
        places = min(across * canvas.height, len(self._winners))
        for age in self.ages[: max(places - 1, 1)]:
            y, column = divmod((self._latest_step - age) % places, across)
            number = f"{self._winners[age]:>{self.number_width - 1}}"
            span: Span = (number, DARK, GOLD) if age == 0 else (number, self._colours[age])
            canvas.text(column * self.number_width, y, [span])
