"""What `/` shows of the bank lab's last step: its stages, and how the rule's values are drawn."""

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
    winner = int(lab.watch.winners[-1])
    contest = Contest(
        step.before.learner,
        lab.learner,
        source.seen.ravel(),
        winner,
        lambda rows: rows.reshape(-1, *source.seen.shape),
        legible=not isinstance(source, CloudSource),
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
        def paint(canvas: Canvas) -> Text:
            PlanePicture(lab.watch, source).paint(canvas, Viewport(), marks, source.seen)
            return marker_legend(marks, bool(lab.learner.naive.any()), canvas.width)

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
    """Say how to draw the values in a call of the rule, following the inspected neuron or the winner."""
    if call.method not in STEP_METHODS:
        return None
    lab = step.after
    neuron = int(lab.watch.winners[-1]) if step.unit is None else step.unit
    return Forms(bank_forms(lab.learner, lab.source.seen.shape), lab.settings["neurons"], neuron)
