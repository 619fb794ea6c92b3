"""The bank lab's last step, taken apart."""

from collections.abc import Iterator
from dataclasses import replace

from tuisniff.drawing.canvas import Canvas, Text
from tuisniff.drawing.colours import GOLD
from tuisniff.drawing.layout import Pane, row
from tuisniff.drawing.pictures import Viewport
from tuisniff.labkit.banks.why import Contest
from tuisniff.labkit.banks.why_input import input_stage
from tuisniff.labkit.sources.cloud import CloudSource
from tuisniff.labkit.why import Stage, Step
from tuisniff.labs.bank.lab import BankLab
from tuisniff.labs.bank.plane import PlanePicture, legend


def stages(step: Step[BankLab]) -> Iterator[Stage]:
    lab = step.after
    source = step.after.source
    seen = step.after.source.seen
    winner = int(lab.watch.winners[-1])
    in_plane = isinstance(source, CloudSource)
    contest = Contest(
        step.before.learner,
        lab.learner,
        seen.ravel(),
        winner,
        lambda rows: rows.reshape(-1, *seen.shape),
        legible=not in_plane,
    )
    if not isinstance(source, CloudSource):
        yield input_stage(source)
        yield from contest.stages()
        return

    def plane(title: str, shown: BankLab, marks: dict[int, int]) -> Pane:
        def paint(canvas: Canvas) -> Text:
            PlanePicture(shown.watch, source).paint(canvas, Viewport(), marks, seen)
            return legend(marks, bool(shown.learner.naive.any()), canvas.width)

        return Pane(title, paint)

    words = (
        f"The input was one point (╋). All that the neurons get is its {seen.size:,} numbers, each scaled "
        "from -1 to 1. In the next stages they are a row of squares, darker where the number is higher."
    )
    yield Stage("Input", words, plane("Before the step", step.before, {}))
    moved = row(plane("Before", step.before, {winner: GOLD}), plane("After", lab, {winner: GOLD}))
    for stage in contest.stages():
        yield replace(stage, picture=moved) if stage.title == "Learning" else stage
