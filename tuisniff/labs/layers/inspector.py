"""Paints neurons of the layers lab close up: their targets, their weights, and what makes them fire.

Each neuron learns to fire when its *target*, a pixel or another neuron, does. The frame's pixels
count as the neurons of layer 0. `lab.tally` logs the recent spikes, and a spike's *age* is how many steps ago
it was. A neuron's *direction tuning* is how much it fires for each direction of motion. Its *place* is the
row and column of the frame that it lies over, and its layer's `reach` is how many pixels away its inputs may
lie.
"""

from functools import partial

import numpy as np

from tuisniff.drawing.canvas import Canvas, Span, Text
from tuisniff.drawing.charts import bars
from tuisniff.drawing.colours import BRIGHT, DARK, DIM, PANEL, PINK, TRACK, ramp, shade
from tuisniff.drawing.layout import key
from tuisniff.drawing.pictures import Picture, mosaic
from tuisniff.labs.layers import maps
from tuisniff.labs.layers.lab import LayersLab
from tuisniff.labs.layers.measures import FALSE_ALARM, HIT, MISS
from tuisniff.models.layers.circuit import FAST, RECURRENT, SLOW, SPIKE

NEURON_MARK = ("◆", PINK)
TARGET_MARK = ("●", 0x00D787)
MOST_AVERAGED = 100  # spikes that the average stimulus is taken over
STEPS_EARLIER = 3  # for the second average
STIMULUS_SHADES = ramp(DARK, 0xEEEEEE)
WEIGHT_SHADES = np.array([0xFFAF87, 0xD75F00, 0x875F5F, DARK, 0x005F87, 0x0087D7, 0x87D7FF], np.uint32)
LEAST_WEIGHT_SCALE = 0.5  # so that a neuron with only weak weights looks faint
LEAST_REACH = 5  # of a close-up, in pixels
HEADING_ROWS = 2
TUNING_ROWS = 6
TALL_HEIGHT = 28  # rows from which the direction tuning is shown
FULL_NAMES_WIDTH = 31  # in a narrower pane, "missed" is "miss"


def neuron_name(lab: LayersLab, neuron: int) -> str:
    number = lab.learner.layer_of(neuron)
    if number:
        return f"n{neuron}, layer {number}"
    row, column = divmod(neuron, lab.size)
    return f"pixel {column},{row}"


def paint_neuron(canvas: Canvas, lab: LayersLab, neuron: int) -> Text:
    """Paint a heading, four close-ups in a square and, if there is room, the neuron's direction tuning.

    Return the legend for the pane's bottom edge.
    """
    ages = lab.tally.ages(neuron)
    _paint_heading(canvas, lab, neuron, ages)
    top = HEADING_ROWS
    bottom = canvas.height
    if canvas.height >= TALL_HEIGHT:
        tuning = maps.direction_tuning(lab.learner, lab.tally.fired)[:, neuron]
        _paint_tuning(canvas.window(0, canvas.height - TUNING_ROWS), tuning)
        top += 1
        bottom -= TUNING_ROWS + 1

    width = (canvas.width - 1) // 2
    height = (bottom - top) // 2
    pictures = _average_stimuli(lab, ages) | _weight_pictures(lab, neuron)
    for index, (caption, colours) in enumerate(pictures.items()):
        row, column = divmod(index, 2)
        part = canvas.window(column * (canvas.width - width), top + row * height, width, height)
        part.centre(0, caption, DIM)
        _paint_close_up(part.window(0, 1), lab, neuron, colours)
    inputs = len(lab.learner.inputs(neuron).weights)
    return key(WEIGHT_SHADES, f"{inputs} inputs  −", "+", len(WEIGHT_SHADES))


def _paint_heading(canvas: Canvas, lab: LayersLab, neuron: int, ages: np.ndarray) -> None:
    """Name a neuron's target, and count its outcomes in the log. `ages` are those of its spikes."""
    target = int(lab.learner.targets[neuron])
    canvas.centre(0, [TARGET_MARK, (" target ", DIM), neuron_name(lab, target)])
    target_ages = lab.tally.ages(target)
    hits = len(np.intersect1d(ages, target_ages))
    counts = {HIT: hits, FALSE_ALARM: len(ages) - hits, MISS: len(target_ages) - hits}
    spans: list[Span] = []
    for outcome, count in counts.items():
        name = maps.OUTCOME_NAMES[outcome]
        if canvas.width < FULL_NAMES_WIDTH:
            name = name.removesuffix("ed")
        spans.append((f"{count} {name} ", maps.OUTCOME_COLOURS[outcome]))
    canvas.centre(1, spans)


def _average_stimuli(lab: LayersLab, ages: np.ndarray) -> dict[str, np.ndarray]:
    """Return, by caption, the mean frames at a neuron's latest spikes and shortly before them."""
    latest = ages[-MOST_AVERAGED:]
    at_spike = lab.tally.average_frame(latest)
    before = lab.tally.average_frame(latest + STEPS_EARLIER)
    return {
        "fires for": shade(at_spike, STIMULUS_SHADES, 0, 1),
        f"{STEPS_EARLIER} steps ago": shade(before, STIMULUS_SHADES, 0, 1),
    }


def _weight_pictures(lab: LayersLab, neuron: int) -> dict[str, np.ndarray]:
    """Return, by caption, frames of a neuron's weights on present spikes and on traces of past ones."""
    inputs = lab.learner.inputs(neuron)  # each synapse's source neuron, kind of signal and weight

    def weights_on(*signals: int) -> np.ndarray:
        """Return a frame of the weights on these kinds of signal, each added where its source lies."""
        chosen = np.isin(inputs.signals, signals)
        return maps.sum_by_place(lab.learner, inputs.neurons[chosen], inputs.weights[chosen])

    present = weights_on(SPIKE)
    past = weights_on(FAST, SLOW, RECURRENT)
    scale = max(np.abs(present).max(), np.abs(past).max(), LEAST_WEIGHT_SCALE)
    return {"weights now": _weight_colours(present / scale), "on the past": _weight_colours(past / scale)}


def paint_weights(canvas: Canvas, lab: LayersLab) -> Text:
    """Paint the weights of layer 1's neurons in the middle of the frame. Those on the past need more room."""
    layer = lab.learner.layers[1]
    middle = lab.size // 2
    near = slice(middle - layer.reach, middle + layer.reach + 1)
    now = []
    both = []
    for neuron in layer.numbers[middle, middle].tolist():
        present, past = (colours[near, near] for colours in _weight_pictures(lab, neuron).values())
        now.append(present)
        both.append(np.vstack([present, np.full(len(present), PANEL), past]))

    colours = _largest_mosaic(canvas, np.array(both, np.uint32))
    label = "now above past"
    if _scale(canvas, colours) < 1:
        colours = _largest_mosaic(canvas, np.array(now, np.uint32))
        label = "on the present frame"
    picture = Picture(canvas, colours.shape, fill=_scale(canvas, colours) < 1)
    picture.paint(picture.sample(colours, maps.top_left))
    return key(WEIGHT_SHADES, f"{label}  −", "+", len(WEIGHT_SHADES))


def _largest_mosaic(canvas: Canvas, tiles: np.ndarray) -> np.ndarray:
    """Join tiles into one picture, in as many columns as let it be drawn largest."""
    mosaics = (mosaic(tiles, across) for across in range(1, len(tiles) + 1))
    return max(mosaics, key=partial(_scale, canvas))


def _scale(canvas: Canvas, colours: np.ndarray) -> float:
    """Return how many times a picture can be enlarged on a canvas."""
    height, width = colours.shape
    return float(min(canvas.width / width, 2 * canvas.height / height))


def _weight_colours(weights: np.ndarray) -> np.ndarray:
    """Colour weights by square roots, so that weak ones show beside strong. The weakest are grey."""
    colours = shade(np.sign(weights) * np.sqrt(np.abs(weights)), WEIGHT_SHADES)
    return np.where((colours == DARK) & (weights != 0), TRACK, colours)


def _paint_close_up(canvas: Canvas, lab: LayersLab, neuron: int, colours: np.ndarray) -> None:
    """Paint the part of a coloured frame that lies round a neuron, and mark it and its target."""
    network = lab.learner
    place, target_place = network.places[[neuron, network.targets[neuron]]].astype(int)
    reach = max(network.layers[network.layer_of(neuron)].reach, LEAST_REACH)
    least_side = 2 * reach + 2
    room = max(min(canvas.width, 2 * canvas.height), 1)
    scale = max(room // least_side, 1)
    side = min(max(room // scale, least_side), lab.size)
    towards_target = np.where(target_place > place, 1, 0)
    corner = place - side // 2 + towards_target

    picture = Picture(canvas, (side, side), fill=side > room)
    cropped = np.roll(colours, -corner, (0, 1))[:side, :side]
    picture.paint(picture.sample(cropped, maps.top_left))
    for marked, (glyph, ink) in (place, NEURON_MARK), (target_place, TARGET_MARK):
        row, column = np.minimum((marked - corner) % lab.size, side - 1).tolist()
        picture.mark(row, column, glyph, ink)


def _paint_tuning(canvas: Canvas, spikes: np.ndarray) -> None:
    """Paint a bar for a neuron's spikes in each direction of motion."""
    canvas.centre(0, "spikes by direction of motion", DIM)
    pitch, spare = divmod(canvas.width, len(spikes))
    left = (spare + 1) // 2
    for eighth, direction in enumerate(maps.EIGHTHS.argsort()):  # anticlockwise from rightwards
        bar = canvas.window(left + eighth * pitch, 1, pitch - 1)
        bars(bar.window(height=bar.height - 1), spikes[[direction]], int(maps.HUES[eighth]), spikes.max())
        bar.centre(bar.height - 1, maps.ARROWS[direction], BRIGHT)
