"""The stack's last step: the lower bank's contest, what it passed up, and the upper bank's."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from tuisniff.drawing.colours import INK
from tuisniff.drawing.layout import row
from tuisniff.labkit.banks.why import Contest
from tuisniff.labkit.banks.why_input import input_stage
from tuisniff.labkit.exhibits import picture, table, tint
from tuisniff.labkit.why import Stage, Step
from tuisniff.labs.stack.lab import StackLab
from tuisniff.labs.stack.panes import strips
from tuisniff.models.stack import NOBODY


def stages(step: Step[StackLab]) -> Iterator[Stage]:
    lab = step.after
    old = step.before.learner
    new = step.after.learner
    seen = step.after.source.seen
    pictures = partial(strips, shape=seen.shape)
    yield input_stage(lab.source)
    yield from _level(
        "Lower",
        Contest(old.lower, new.lower, seen.ravel(), int(new.feeders[-1]), partial(pictures, moments=1)),
    )
    yield _passed_up(lab)
    if lab.taker == NOBODY:
        return
    sequences = partial(pictures, moments=new.moments)
    yield from _level("Upper", Contest(old.upper, new.upper, new.heard.ravel(), lab.taker, sequences, "u"))
    if new.settings["reward"] or new.settings["any_member"]:
        yield _afterwards(step)


def _level(name: str, contest: Contest) -> Iterator[Stage]:
    for stage in contest.shouting(), contest.winning(), contest.learning():
        yield replace(stage, title=f"{name} {stage.title.lower()}")


def _passed_up(lab: StackLab) -> Stage:
    stack = lab.learner
    shape = lab.source.seen.shape
    known = [(stack.moments - 1 - at, n) for at, n in enumerate(stack.feeders.tolist()) if n != NOBODY]
    words = (
        f"The upper bank never sees the input. It is given what the last {stack.moments} lower winners "
        f"expect, side by side: {', then '.join(f'n{neuron}' for _, neuron in known)}."
    )
    if lab.taker == NOBODY:
        words += " That is too few so far, so it waits."
    else:
        words += " To it they are one wide picture, so learning that picture is learning an order."
    panes = [
        picture(f"n{neuron}", stack.heard[-1 - age].reshape(shape), tint(INK), f"{age} ago" if age else "now")
        for age, neuron in known
    ]
    return Stage("Passed up", words, row(*panes))


def _afterwards(step: Step[StackLab]) -> Stage:
    lab = step.after
    stack = step.after.learner
    taker = step.after.taker
    answer = int(step.after.answers[-1])
    words = []
    if stack.rewards(taker):
        words.append(f"u{taker} is sure, so it rewards the lower neurons that fed it with more confidence.")
    elif stack.settings["reward"]:
        words.append(f"u{taker} rewards nobody until its confidence is {stack.settings['reward_from']:g}.")
    if answer != taker:
        words.append(
            f"u{answer} answers in its place: it often wins, and n{stack.feeders[-1]} is in its sequence."
        )
    elif stack.settings["any_member"]:
        words.append(f"u{taker} also answers: no more usual winner has a claim on n{stack.feeders[-1]}.")
    old = step.before.learner.lower.confidence
    new = stack.lower.confidence
    rows = [[f"n{n}", f"{old[n]:.3f} → {new[n]:.3f}"] for n in np.unique(stack.feeders)]
    sequence = strips(stack.sequences[answer], lab.source.seen.shape, stack.moments)[0]
    shown = row(table("Confidence below", rows), picture(f"u{answer} answers", sequence, tint(INK)))
    return Stage("Answer", " ".join(words), shown)
