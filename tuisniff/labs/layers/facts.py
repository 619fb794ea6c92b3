"""What missions can ask about the layers lab, beyond its measures.

A mission is a guided exercise, whose goals can test these functions by name. In this lab a network watches a
movie, and the frame's pixels count as its first neurons: there are `lab.pixels` of them, and `lab.units`
others.
"""

import numpy as np

from tuisniff.labkit.measure import f1_of_masks
from tuisniff.labs.layers.exam import Exam
from tuisniff.labs.layers.lab import LayersLab
from tuisniff.labs.layers.measures import ALL_LAYERS
from tuisniff.labs.layers.tally import WINDOW
from tuisniff.models.custom.files import muted

LATELY = 400  # steps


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


def found_behind(lab: LayersLab) -> float:
    """The share of the lit pixels behind the lab's own patch that were guessed, in the last 400 steps."""
    guessed, lit = _lately_behind_patch(lab)
    return float(guessed[lit].mean()) if lit.any() else 0.0


def right_behind(lab: LayersLab) -> float:
    """The share of the guesses there that were right, in those steps."""
    guessed, lit = _lately_behind_patch(lab)
    return float(lit[guessed].mean()) if guessed.any() else 0.0


def wrong_behind(lab: LayersLab) -> int:
    """What the F1 of those guesses lacks of 100%, in whole points, as a cost."""
    return round(100 * (1 - f1_of_masks(*_lately_behind_patch(lab))))


def _lately_behind_patch(lab: LayersLab) -> tuple[np.ndarray, np.ndarray]:
    """Return two (steps, pixels) masks of what the patch now covers: what was guessed, and what was lit."""
    log = lab.tally.log
    is_end = log == lab.tally.end_of_step
    ages = np.cumsum(is_end[::-1])[::-1] - 1
    is_recent = ~is_end & (ages < LATELY)
    neurons = log[is_recent]
    ages = ages[is_recent]

    is_pixel = neurons < lab.pixels
    lit = np.zeros((LATELY, lab.pixels), bool)
    lit[ages[is_pixel], neurons[is_pixel]] = True

    targets = lab.learner.targets[neurons]
    is_guess = ~is_pixel & (targets < lab.pixels)
    guessed = np.zeros_like(lit)
    guessed[ages[is_guess], targets[is_guess]] = True

    hidden = lab.source.hidden.ravel()
    return guessed[:, hidden], lit[:, hidden]


FACTS = (spikes, ink, filled_in_behind, neurons_per_pixel, found_behind, right_behind, wrong_behind)
