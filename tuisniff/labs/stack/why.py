"""Explains the stack lab's last step, for the screen that the `/` key opens.

That screen is a series of stages, each a title, a sentence or two and a picture. A `Step` holds copies of the
lab from `before` and `after` the step. The stack is two banks, groups of neurons that compete for each input;
a `Contest` makes the stages for one of them. A neuron is named by the patterns that it stands for.

The stack's `feeders` are the lower winners of the last few steps (`moments`), the latest last. `heard`,
(moments, pixels), is what they expected, and is the upper bank's input. `lab.taker` is the upper winner, or
`NOBODY` until enough moments have passed.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial

import numpy as np

from tuisniff.drawing.layout import row
from tuisniff.labkit.banks.forms import STEP_METHODS, bank_forms
from tuisniff.labkit.banks.why import Contest
from tuisniff.labkit.banks.why_input import input_stage
from tuisniff.labkit.exhibits import picture, table
from tuisniff.labkit.stepper.forms import Forms
from tuisniff.labkit.why import Stage, Step
from tuisniff.labs.stack.lab import StackLab
from tuisniff.labs.stack.names import neuron_name
from tuisniff.labs.stack.panes import strips
from tuisniff.models.bank import NeuronBank
from tuisniff.models.custom.tracing import Call
from tuisniff.models.stack import NOBODY


def stages(step: Step[StackLab]) -> Iterator[Stage]:
    """Yield the input, the lower bank's contest, what it passed up, and the upper bank's contest."""
    lab = step.after
    old = step.before.learner
    new = lab.learner
    seen = lab.source.seen  # the last input, as a picture
    yield input_stage(lab.source)

    as_patterns = partial(strips, shape=seen.shape, moments=1)  # `strips` turns flat rows into pictures
    lower_winner = int(new.feeders[-1])
    lower_contest = Contest(
        old.lower, new.lower, seen.ravel(), lower_winner, as_patterns, _namer(lab, new.lower)
    )
    yield from _contest_stages("Lower", lower_contest)
    yield _passed_up_stage(lab)
    if lab.taker == NOBODY:
        return

    as_sequences = partial(strips, shape=seen.shape, moments=new.moments)
    upper_contest = Contest(
        old.upper, new.upper, new.heard.ravel(), lab.taker, as_sequences, _namer(lab, new.upper)
    )
    yield from _contest_stages("Upper", upper_contest)
    if new.settings["reward"] or new.settings["any_member"]:
        yield _answer_stage(step)


def _namer(lab: StackLab, bank: NeuronBank) -> Callable[[int], str]:
    """Return a function that names the neurons of one of a lab's banks."""
    return cache(partial(neuron_name, lab.watch, bank))


def _contest_stages(bank_name: str, contest: Contest) -> Iterator[Stage]:
    """Yield a bank's stages, with its name in their titles: its neurons' scores, who won, and learning."""
    for stage in contest.shouting(), contest.winning(), contest.learning():
        yield replace(stage, title=f"{bank_name} {stage.title.lower()}")


def _passed_up_stage(lab: StackLab) -> Stage:
    """Show the upper bank's input: what each of the latest lower winners expects."""
    stack = lab.learner
    names = []
    panes = []
    for moment, neuron in enumerate(stack.feeders.tolist()):
        if neuron == NOBODY:
            continue
        age = stack.moments - 1 - moment
        expected = stack.heard[moment].reshape(lab.source.seen.shape)
        names.append(neuron_name(lab.watch, stack.lower, neuron))
        panes.append(picture(names[-1], expected, detail=f"{age} ago" if age else "now"))
    words = (
        f"The upper bank never sees the input. It is given what the last {stack.moments} lower winners "
        f"expect, side by side: {', then '.join(names)}."
    )
    if lab.taker == NOBODY:
        words += " That is too few so far, so it waits."
    else:
        words += " To it they are one wide picture, so learning that picture is learning an order."
    return Stage("Passed up", words, row(*panes))


def _answer_stage(step: Step[StackLab]) -> Stage:
    """Show the reward that the upper winner gave, and which upper neuron answered.

    With the setting `reward`, a confident upper winner adds to its feeders' confidence. With `any_member`, a
    frequent upper winner whose sequence includes the lower winner may answer in place of this step's.
    """
    lab = step.after
    stack = lab.learner
    taker = lab.taker  # the upper neuron that learned
    answer = int(lab.answers[-1])
    lower_winner = int(stack.feeders[-1])
    lower = _namer(lab, stack.lower)
    upper = _namer(lab, stack.upper)
    words = []
    if stack.rewards(taker):
        words.append(
            f"{upper(taker)} is sure, so it rewards the lower neurons that fed it with more confidence."
        )
    elif stack.settings["reward"]:
        words.append(
            f"{upper(taker)} rewards nobody until its confidence is {stack.settings['reward_from']:g}."
        )
    if answer != taker:
        words.append(
            f"{upper(answer)} answers in its place: it often wins, and has {lower(lower_winner)} in it."
        )
    elif stack.settings["any_member"]:
        words.append(
            f"{upper(taker)} also answers: no neuron that wins more often has {lower(lower_winner)} in it."
        )

    before = step.before.learner.lower.confidence
    after = stack.lower.confidence
    rows = [
        [lower(neuron), f"{before[neuron]:.3f} → {after[neuron]:.3f}"]
        for neuron in np.unique(stack.feeders).tolist()
    ]
    (sequence,) = strips(stack.sequences[answer], lab.source.seen.shape, stack.moments)
    panes = row(table("Confidence below", rows), picture(f"{upper(answer)} answers", sequence))
    return Stage("Answer", " ".join(words), panes)


def forms(step: Step[StackLab], call: Call) -> Forms | None:
    """Say how to draw the arrays in a call of the learning rule, while the user steps through its code.

    The rule runs in the lower bank and then in the upper. The neuron that is followed is the inspected one if
    that is in the call's bank, or else that bank's winner. Return None for a method that is no part of a
    step.
    """
    if call.method not in STEP_METHODS:
        return None
    stack = step.after.learner
    height, width = step.after.source.seen.shape
    upper_count = stack.upper.neurons  # the inspector counts these first
    inspected = step.unit

    if call.repeat == 0:  # the step's first call of this method, which is the lower bank's
        neuron = int(stack.feeders[-1])
        if inspected is not None and inspected >= upper_count:
            neuron = inspected - upper_count
        shapes = bank_forms(stack.lower, (height, width))
        return Forms(shapes, stack.lower.neurons, neuron, _namer(step.after, stack.lower), "lower bank")

    neuron = max(step.after.taker, 0)
    if inspected is not None and inspected < upper_count:
        neuron = inspected
    shapes = bank_forms(stack.upper, (stack.moments * height, width))  # the moments, one above another
    return Forms(shapes, upper_count, neuron, _namer(step.after, stack.upper), "upper bank")
