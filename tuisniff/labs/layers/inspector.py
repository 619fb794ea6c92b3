"""One neuron: its target, its inputs, and the average stimulus that makes it fire."""

import numpy as np

from tuisniff.drawing.canvas import Canvas, Text
from tuisniff.drawing.charts import bars
from tuisniff.drawing.colours import BRIGHT, DIM, PINK, ramp, shade
from tuisniff.drawing.layout import key
from tuisniff.drawing.pictures import Picture
from tuisniff.labs.layers import maps
from tuisniff.labs.layers.lab import LayersLab
from tuisniff.labs.layers.measures import FALSE_ALARM, HIT, MISS
from tuisniff.models.layers import IntraLearningNetwork
from tuisniff.models.layers.wiring import FAST, RECURRENT, SLOW, SPIKE

NEURON = ("◆", PINK)
TARGET = ("●", 0x00D787)
AVERAGED = 100  # the most spikes that the average stimulus is taken over
EARLIER = 3  # steps
LIGHT = ramp(maps.NIGHT, 0xEEEEEE)
WEIGHTS = np.array([0x87D7FF, 0x0087D7, 0x005F87, maps.NIGHT, 0x875F00, 0xD78700, 0xFFD75F], np.uint32)


def describe(lab: LayersLab, neuron: int) -> str:
    number = lab.learner.layer_of(neuron)
    if number:
        return f"n{neuron}, layer {number}"
    row, column = divmod(neuron, lab.size)
    return f"pixel {column},{row}"


def by_place(network: IntraLearningNetwork, neurons: np.ndarray, values: np.ndarray) -> np.ndarray:
    """A value for each of some neurons, summed over the parts of the frame that they lie on."""
    summed = np.zeros((network.size, network.size))
    for neuron, value in zip(neurons.tolist(), values, strict=True):
        stride = network.layers[network.layer_of(neuron)].stride
        row, column = (network.places[neuron] // stride * stride).astype(int)
        summed[row : row + stride, column : column + stride] += value
    return summed


def paint_neuron(canvas: Canvas, lab: LayersLab, neuron: int) -> Text:
    network = lab.learner
    tally = lab.tally
    target = int(network.targets[neuron])
    ages = tally.ages(neuron)
    inputs = network.inputs(neuron)
    recent = ages[-AVERAGED:]
    roomy = canvas.height >= 28

    wanted = tally.ages(target)
    hits = len(np.intersect1d(ages, wanted))
    counts = {HIT: hits, FALSE_ALARM: len(ages) - hits, MISS: len(wanted) - hits}
    canvas.centre(0, [TARGET, (" target ", DIM), describe(lab, target)])
    canvas.centre(
        1,
        [
            (f"{counts[kind]} {name if canvas.width > 30 else name.removesuffix('ed')} ", ink)
            for kind, (name, ink) in maps.OUTCOMES.items()
        ],
    )

    def weights(*signals: int) -> np.ndarray:
        chosen = np.isin(inputs.signals, signals)
        return by_place(network, inputs.neurons[chosen], inputs.weights[chosen])

    present = weights(SPIKE)
    past = weights(FAST, SLOW, RECURRENT)
    strongest = max(np.abs(present).max(), np.abs(past).max(), 0.5)
    pictures = [
        ("fires for", shade(tally.average_frame(recent), LIGHT, 0, 1)),
        (f"{EARLIER} steps ago", shade(tally.average_frame(recent + EARLIER), LIGHT, 0, 1)),
        ("weights now", _weight_colours(present / strongest)),
        ("on the past", _weight_colours(past / strongest)),
    ]
    top = 2 + roomy
    footer = 7 * roomy
    width = (canvas.width - 1) // 2
    height = (canvas.height - top - footer) // 2
    for index, (caption, colours) in enumerate(pictures):
        part = canvas.window(index % 2 * (canvas.width - width), top + index // 2 * height, width, height)
        part.centre(0, caption, DIM)
        _close_up(part.window(0, 1), lab, neuron, colours)
    if roomy:
        _tuning(
            canvas.window(0, canvas.height - footer + 1),
            maps.direction_tuning(network, tally.fired)[:, neuron],
        )
    return key(WEIGHTS, f"{len(inputs.weights)} inputs  −", "+", len(WEIGHTS))


def _weight_colours(weights: np.ndarray) -> np.ndarray:
    """By square roots, so that weak inputs show beside the strongest. The weakest are grey."""
    colours = shade(np.sign(weights) * np.sqrt(np.abs(weights)), WEIGHTS)
    return np.where((colours == maps.NIGHT) & (weights != 0), maps.SHADOW, colours)


def _close_up(canvas: Canvas, lab: LayersLab, neuron: int, colours: np.ndarray) -> None:
    """The part of a coloured frame that lies round a neuron, with it and its target marked."""
    network = lab.learner
    here, there = network.places[[neuron, network.targets[neuron]]].astype(int)
    least = 2 * max(network.layers[network.layer_of(neuron)].reach, 5) + 2
    room = max(min(canvas.width, 2 * canvas.height), 1)
    side = min(max(room // max(room // least, 1), least), lab.size)
    corner = here - side // 2 + (there > here)
    picture = Picture(canvas, (side, side), fill=side > room)
    picture.paint(picture.sample(np.roll(colours, -corner, (0, 1))[:side, :side], maps.corner))
    for place, (glyph, ink) in (here, NEURON), (there, TARGET):
        row, column = np.minimum((place - corner) % lab.size, side - 1).tolist()
        picture.mark(row, column, glyph, ink)


def _tuning(canvas: Canvas, fired: np.ndarray) -> None:
    """A bar for the neuron's spikes in each direction of motion."""
    canvas.centre(0, "spikes by direction of motion", DIM)
    pitch = canvas.width // len(fired)
    for eighth, way in enumerate(maps.EIGHTHS.argsort()):
        bar = canvas.window((canvas.width % len(fired) + 1) // 2 + eighth * pitch, 1, pitch - 1)
        bars(bar.window(height=bar.height - 1), fired[[way]], int(maps.HUES[eighth]), fired.max())
        bar.centre(bar.height - 1, maps.ARROWS[way], BRIGHT)
