"""Painters for neurons."""

from collections.abc import Mapping

import numpy as np

from tuisniff.drawing.canvas import PAPER, Canvas, Span, Text
from tuisniff.drawing.charts import chart, meter
from tuisniff.drawing.colours import (
    DARK,
    DIM,
    FADED,
    GOLD,
    INK,
    PANEL,
    TEAL,
    TEXT,
    TRACK,
    ramp,
    shade,
)
from tuisniff.drawing.layout import key
from tuisniff.drawing.tiles import Tiles
from tuisniff.labkit.banks.measures import SURE
from tuisniff.labkit.pattern_view import category

LEARNING = ramp(0xBCBCBC, 0x5F87AF, 0x005F87, levels=9)


def neuron_colours(expectations: np.ndarray, confidence: np.ndarray, naive: np.ndarray) -> np.ndarray:
    """Tiles gain colour as their neurons grow sure."""
    sure = (confidence >= SURE)[:, None, None]
    learned = np.where(sure, shade(expectations, INK), shade(expectations, LEARNING))
    return np.where(naive[:, None, None], shade(expectations, FADED), learned)


def paint_neurons(
    tiles: Tiles,
    colours: np.ndarray,
    confidence: np.ndarray,
    naive: np.ndarray,
    frames: Mapping[int, int],
) -> None:
    """A tile for each neuron in view, above its number and a bar of its confidence."""
    digits = len(str(tiles.count - 1))

    def label(canvas: Canvas, index: int) -> None:
        framed = canvas.cells[PAPER, 0, 0] != PANEL
        sureness = float(confidence[index])
        ink = DARK if framed else DIM if naive[index] else TEXT
        bar = DARK if framed else TEAL if sureness >= SURE else DIM
        figure = f" {sureness:.2f}".replace(" 0", " ") if canvas.width >= 14 else ""
        number = f"{index:<{digits + (canvas.width >= 10)}}"
        track = frames[index] if framed else TRACK
        spans = meter(sureness, canvas.width - len(number) - len(figure), bar, track)
        canvas.text(0, 0, [(number, ink), *spans, (figure, ink)])

    tiles.paint(colours, frames, label)


def paint_confidence(canvas: Canvas, y: int, past: np.ndarray, confidence: float) -> None:
    """One neuron's confidence on row `y`, above a chart of how it came to that."""
    canvas.centre(y, [("confidence ", DIM), (f"{confidence:.2f}", TEAL)])
    chart(canvas.window(0, y + 1), [(np.append(past, confidence), TEAL)])


def neuron_key(low: str, high: str) -> list[Span]:
    return [*key(INK, low, high, 3), " · ", ("━", TEAL), " confidence"]


def paint_winners(
    canvas: Canvas, step: int, winners: np.ndarray, classes: np.ndarray, sign: str = "n"
) -> Text:
    """Who won each recent step, in the colour of the pattern shown.

    Like an oscilloscope it sweeps rather than scrolls, so that each step changes only a few cells.
    """
    ages = np.flatnonzero(winners[::-1] >= 0)
    if not len(ages):
        canvas.centre(canvas.height // 2, "none yet", DIM)
        return ""
    winners = winners[::-1]
    colours = category(classes[::-1])
    width = len(str(winners.max())) + 1
    sweep = min(canvas.width - width - 1, len(winners))
    lanes = np.unique(winners[ages[: max(sweep - 1, 0)]]).tolist()
    if len(lanes) <= canvas.height >= 6 and sweep > 1:
        top = (canvas.height - len(lanes)) // 2
        for lane, neuron in enumerate(lanes, top):
            canvas.text(
                0,
                lane,
                [(f"{sign}{neuron:<{width}}", GOLD if neuron == winners[0] else DIM), ("·" * sweep, TRACK)],
            )
        for age in ages[: sweep - 1]:
            y = top + lanes.index(winners[age])
            canvas.text(width + 1 + (step - 1 - age) % sweep, y, "■" if age else "█", colours[age])
    else:
        across = max((canvas.width + 1) // width, 1)
        slots = min(across * canvas.height, len(winners))
        for age in ages[: max(slots - 1, 1)]:
            y, x = divmod((step - 1 - age) % slots, across)
            number = f"{winners[age]:>{width - 1}}"
            canvas.text(x * width, y, [(number, colours[age]) if age else (number, DARK, GOLD)])
    return "tint: the input"
