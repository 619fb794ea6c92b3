"""Explains the bank lab's last step, for the screen that the `/` key opens.

That screen is a series of stages, each a title, a sentence or two and a picture. A `Step` holds copies of the
lab from `before` and `after` the step. A bank is a group of neurons that compete for each input, and a
`Contest` makes the stages that show their scores, the winner and what was learned. An input is a small
picture or, from a `CloudSource`, a point, which is drawn in a plane. `source.seen` is the last input.
"""

from collections.abc import Iterator
from dataclasses import replace

from tuisniff.drawing.canvas import Canvas, Text
from tuisniff.drawing.colours import GOLD
from tuisniff.drawing.layout import Pane, row
from tuisniff.drawing.pictures import Viewport
from tuisniff.labkit.banks.forms import STEP_METHODS, bank_forms
from tuisniff.labkit.banks.why import Contest
from tuisniff.labkit.banks.why_input import input_stage
from tuisniff.labkit.sources.cloud import CloudSource
from tuisniff.labkit.stepper.forms import Forms
from tuisniff.labkit.why import Stage, Step
from tuisniff.labs.bank.lab import BankLab
from tuisniff.labs.bank.plane import PlanePicture, marker_legend
from tuisniff.models.custom.tracing import Call


def stages(step: Step[BankLab]) -> Iterator[Stage]:
    """Yield the input, and then the stages of the neurons' contest for it."""
    lab = step.after
    source = lab.source
    winner = int(lab.watch.winners[-1])  # the list of recent winners ends with the latest
    contest = Contest(
        step.before.learner,
        lab.learner,
        source.seen.ravel(),
        winner,
        lambda rows: rows.reshape(-1, *source.seen.shape),  # turns flat inputs or weights into pictures
        legible=not isinstance(source, CloudSource),  # whether an input is a picture
    )
    if isinstance(source, CloudSource):
        yield from _stages_in_plane(step, source, contest, winner)
    else:
        yield input_stage(source)
        yield from contest.stages()


def _stages_in_plane(
    step: Step[BankLab], source: CloudSource, contest: Contest, winner: int
) -> Iterator[Stage]:
    """Yield the stages for a point, whose input and learning are shown in the plane."""

    def plane(title: str, lab: BankLab, marks: dict[int, int]) -> Pane:
        """Return a pane of the points and a lab's neurons. `marks` gives some of the neurons a colour."""

        def paint(canvas: Canvas) -> Text:
            picture = PlanePicture(lab.watch, source)
            picture.paint(canvas, Viewport(), marks, source.seen)
            return marker_legend(marks, picture.any_naive, canvas.width)

        return Pane(title, paint)

    words = (
        f"The input was one point (╋). All that the neurons get is its {source.seen.size:,} numbers, each "
        "scaled from -1 to 1. In the next stages they are a row of squares, darker where the number is "
        "higher."
    )
    yield Stage("Input", words, plane("Before the step", step.before, {}))
    moved = row(plane("Before", step.before, {winner: GOLD}), plane("After", step.after, {winner: GOLD}))
    for stage in contest.stages():
        yield replace(stage, picture=moved) if stage.title == "Learning" else stage


def forms(step: Step[BankLab], call: Call) -> Forms | None:
    """Say how to draw the arrays in a call of the learning rule, while the user steps through its code.

    The neuron that is followed is the one in the inspector (`step.unit`), or else the winner. Return None for
    a method of the rule that is no part of a step.
    """
    if call.method not in STEP_METHODS:
        return None
    lab = step.after
    neuron = int(lab.watch.winners[-1]) if step.unit is None else step.unit
    return Forms(bank_forms(lab.learner, lab.source.seen.shape), lab.settings["neurons"], neuron)
