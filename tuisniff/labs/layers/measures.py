"""The layers lab's measures: how well a network guesses the movie, and how its neurons fire.

Each neuron learns to fire when its *target*, a pixel or another neuron some way off, does. `network.targets`
has each neuron's, and the frame's pixels count as the neurons of layer 0. A *record* is (steps, neurons)
booleans that say who spiked. F1 is twice the hits, divided by the neurons' spikes plus their targets'.

The test is 18 clips of 20 frames: new clips of the shapes, or the last fifth of a real movie. They have the
noise that is set, and guesses are scored against them without it. Before the first step, the measures of
firing, but for `alive`, come from 80 frames of the same clips.
"""

from typing import NamedTuple

import numpy as np

from tuisniff.drawing.colours import GOLD, TEAL
from tuisniff.labkit.measure import Measures, Trivial, measure
from tuisniff.labs.layers.exam import Marks
from tuisniff.models.layers import IntraLearningNetwork

SILENT, MISS, FALSE_ALARM, HIT = range(4)
MOST_LAYERS = 3
ALL_LAYERS = 0  # in a list of scores, the place of the whole network's. A layer's is at its number


class Score(NamedTuple):
    """Shares from 0 to 1, over the neurons of a layer or of the whole network."""

    firing: float  # of the neurons, that fire at a step
    alive: float  # that fired at least once; it takes a record of thousands of steps to tell
    f1: float  # of spikes against the targets' spikes
    control: float  # the same against the targets at another time: what chance would score

    @classmethod
    def of(cls, alive: np.ndarray, steps: int, fired: int, wanted: int, hits: int, flukes: int) -> "Score":
        """Score a group of neurons, given which are alive and their counts over `steps`.

        `fired` counts their spikes and `wanted` their targets'. `hits` counts the spikes that coincided with
        the target's, and `flukes` those that coincided with the target's at the other time.
        """
        if not len(alive):
            return cls(0, 0, 0, 0)
        both = max(fired + wanted, 1)
        return cls(
            firing=float(fired / len(alive) / max(steps, 1)),
            alive=float(alive.mean()),
            f1=float(2 * hits / both),
            control=float(2 * flukes / both),
        )


def outcomes(network: IntraLearningNetwork, spikes: np.ndarray) -> np.ndarray:
    """Return SILENT, MISS, FALSE_ALARM or HIT for each neuron, at one step or at each step of a record."""
    # An outcome has two bits: FALSE_ALARM for the neuron's spike, and MISS for its target's. HIT is both.
    return spikes.astype(np.uint8) * FALSE_ALARM + spikes[..., network.targets]


def scored_groups(network: IntraLearningNetwork) -> list[slice]:
    """Return slices of the neurons of all layers together, and then of layers 1, 2 and 3, without pixels.

    The slice of a layer that the network lacks is empty.
    """
    layers = network.layers[1:]
    lacking = [slice(0, 0)] * (MOST_LAYERS - len(layers))
    return [slice(layers[0].start, None), *(layer.neurons for layer in layers), *lacking]


def scores(network: IntraLearningNetwork, record: np.ndarray) -> list[Score]:
    """Score a record: for all layers together, and then for layers 1, 2 and 3. One that is lacking has 0."""
    duration, count = record.shape
    steps, neurons = np.divmod(np.flatnonzero(record), count)  # of each spike
    targets = network.targets[neurons]
    is_hit = record[steps, targets]
    is_fluke = record[steps - duration // 2, targets]  # half the record away, wrapping round
    fired = np.bincount(neurons, minlength=count)
    hits = np.bincount(neurons, is_hit, count)
    flukes = np.bincount(neurons, is_fluke, count)
    counts = np.stack([fired, fired[network.targets], hits, flukes])
    return [
        Score.of(fired[group] > 0, duration, *counts[:, group].sum(axis=1))
        for group in scored_groups(network)
    ]


class Observations(NamedTuple):
    """What the measures are taken from."""

    marks: Marks  # the network's, in an exam
    repeating: float  # `guessed` for the last frame
    blurring: float  # `filled_in` for a blur
    neurons: list[Score]  # for all layers together, and then for each


@measure(
    form="{:.2f}",
    colour=TEAL,
    trivial=Trivial("last_frame", "last frame"),
    help="How well the network guesses pixels that it cannot hear, on clips that it has never learned from. "
    "The score is F1: twice the right guesses, divided by all guesses plus all lit pixels. 1 is perfect.",
)
def guessed(observed: Observations) -> float:
    """The F1 of the guess against the movie, with no patch. A pixel is guessed if any neuron of layer 1 that
    has it as its target fires.
    """
    return observed.marks.guessed


@measure(
    form="{:.2f}",
    colour=GOLD,
    trivial=Trivial("blur", "blur"),
    help="How well the network guesses what is behind a patch of radius 3, on clips that it has never "
    "learned from. The test has a patch of its own, whatever the size of yours. "
    "The score is F1, and 1 is perfect.",
)
def filled_in(observed: Observations) -> float:
    """The F1 of the guess behind a patch of radius 3, where the neurons of every layer count. Each clip has
    its own patch, centred on a random lit pixel of one of its frames.
    """
    return observed.marks.filled_in


@measure(form="{:.2f}")
def last_frame(observed: Observations) -> float:
    """A control for `guessed`: the same for repeating the last frame."""
    return observed.repeating


@measure(form="{:.2f}")
def blur(observed: Observations) -> float:
    """A control for `filled_in`: the same for a blur of what lies round the patch, at its best threshold."""
    return observed.blurring


@measure(form="{:.2f}")
def f1(observed: Observations) -> float:
    """The F1 of single neurons' spikes against their targets', over all layers. It is low if several share
    a target, since each then fires for only some of its spikes.
    """
    return observed.neurons[ALL_LAYERS].f1


@measure(form="{:.2f}")
def control(observed: Observations) -> float:
    """The same as `f1`, against the targets of 60 steps before, which is chance."""
    return observed.neurons[ALL_LAYERS].control


@measure(
    label="Firing at once",
    form="{:.2%}",
    high=0.02,
    help="The share of neurons that fire at one step. Few should: the movie is mostly dark.",
)
def firing(observed: Observations) -> float:
    """The share of neurons that fire at a step."""
    return observed.neurons[ALL_LAYERS].firing


@measure(
    label="Neurons in use",
    help="The share of neurons that are alive: that have fired in the last 6,000 steps.",
)
def alive(observed: Observations) -> float:
    """The share of neurons that fired in the last 6,000 steps."""
    return observed.neurons[ALL_LAYERS].alive


@measure(form="{:.2f}")
def f1_layer_1(observed: Observations) -> float:
    """The same as `f1`, for layer 1 alone."""
    return observed.neurons[1].f1


@measure(form="{:.2f}")
def f1_layer_2(observed: Observations) -> float:
    """The same as `f1`, for layer 2 alone."""
    return observed.neurons[2].f1


@measure(form="{:.2f}")
def f1_layer_3(observed: Observations) -> float:
    """The same as `f1`, for layer 3 alone."""
    return observed.neurons[3].f1


MEASURES = Measures(
    guessed,
    filled_in,
    last_frame,
    blur,
    f1,
    control,
    firing,
    alive,
    f1_layer_1,
    f1_layer_2,
    f1_layer_3,
    introduction="""
    The first four are taken with learning off, on clips that are never learned from. The rest are counted
    while the network learns, over the last 1,000 steps unless stated.
    """,
)
