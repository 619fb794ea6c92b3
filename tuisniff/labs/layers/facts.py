"""What missions can ask about the layers lab, beyond its measures.

A mission is a guided exercise, whose goals can test these functions by name. In this lab a network watches a
movie, and the frame's pixels count as its first neurons: there are `lab.pixels` of them, and `lab.units`
others.
"""

import numpy as np

from tuisniff.labs.layers.exam import Exam
from tuisniff.labs.layers.lab import LayersLab
from tuisniff.labs.layers.measures import ALL_LAYERS
from tuisniff.labs.layers.tally import WINDOW
from tuisniff.models.custom.files import muted


def spikes(lab: LayersLab) -> int:
    """How many neurons fire at a step, on average over the last 1,000 steps."""
    return round(lab.scores()[ALL_LAYERS].firing * lab.units)  # `firing` is a share of the neurons


def ink(lab: LayersLab) -> int:
    """The most pixels lit in one frame, among the recent frames that F1 is counted over."""
    # The log lists the neurons that fired, step by step, with `end_of_step` after each step. F1 is counted
    # over the last `WINDOW` steps.
    log = lab.tally.log
    step_ends = np.flatnonzero(log == lab.tally.end_of_step)[-WINDOW - 1 :]
    pixel_entries = np.flatnonzero(log < lab.pixels)
    lit_in_each_step = np.diff(np.searchsorted(pixel_entries, step_ends))
    return int(lit_in_each_step.max(initial=0))


def filled_in_behind(lab: LayersLab, radius: int) -> float:
    """The measure `filled_in`, for a patch of that `radius`."""
    with muted():
        return Exam.on(lab.source, radius).sit(lab.learner).filled_in


def neurons_per_pixel(lab: LayersLab) -> float:
    """How many neurons the network has for each pixel of a frame, in all its layers."""
    return lab.units / lab.pixels


FACTS = (spikes, ink, filled_in_behind, neurons_per_pixel)
