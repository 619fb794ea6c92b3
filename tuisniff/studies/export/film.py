"""A session as a run of painted frames. Each note has its own, which lasts long enough to be read."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tuisniff.drawing.canvas import Canvas
from tuisniff.drawing.colours import DIM, GOLD, TEAL
from tuisniff.sessions.notes import Note
from tuisniff.sessions.session import Session
from tuisniff.sessions.timeline import Moment
from tuisniff.studies.export.figure import Figure, Grid, caption, caption_rows

FRAMES = 80  # besides those of notes
FRAME = 0.1  # seconds
LAST_FRAME = 2.0  # seconds
PONDERING = 2.0  # seconds
READING = 18  # characters a second
Progress = Callable[[float], object]


class Frame(NamedTuple):
    canvas: Canvas
    step: int
    seconds: float = FRAME
    note: Note | None = None


def travel(session: Session, goal: Moment, progress: Progress, end: int) -> None:
    if goal > session.now:
        session.playhead.head_for(goal)  # a seek that is under way takes no snapshot to go back to
    if goal != session.now:
        session.aim(goal)
    while session.goal is not None:
        session.pursue(0.05)
        progress(session.now.step / max(end, 1))
    progress(goal.step / max(end, 1))


def frames(
    session: Session, figure: Figure, grid: Grid, end: Moment, progress: Progress, below: int = 0
) -> Iterator[Frame]:
    """They lie closer together at the start, where most of the learning is."""
    spacing = np.linspace(0, 1, FRAMES) ** (2 if end.step > 10 * FRAMES else 1)
    moments = {session.timeline.moment_at(round(end.step * share)) for share in spacing.tolist()}
    for moment in sorted(moments | {moment for moment in session.notes if moment <= end}):
        travel(session, moment, progress, end.step)
        if moment == end:  # a pane may come into being along the way
            figure.check(session, grid)
        note = session.notes.get(moment)
        passing = note is None and moment < end
        running = replace(figure, look=replace(figure.look, running=passing, fast=passing))
        yield Frame(
            running.paint(session, grid, below), moment.step, LAST_FRAME if moment == end else FRAME, note
        )


def captioned(
    session: Session, figure: Figure, grid: Grid, end: Moment, progress: Progress
) -> Iterator[Frame]:
    """A question is followed by its answer. Each caption stays, dimmed, until the next."""
    rows = caption_rows([text for at, note in session.notes.items() if at <= end for text in note], grid)
    last = ""

    def saying(frame: Frame, text: str, ink: int, seconds: float) -> Frame:
        canvas = frame.canvas.copy()
        caption(canvas, rows, text, ink)
        return frame._replace(canvas=figure.themed(canvas), seconds=round(seconds, 1))

    for frame in frames(session, figure, grid, end, progress, rows):
        if frame.note is None:
            yield saying(frame, last, DIM, frame.seconds)
            continue
        text, answer = frame.note
        yield saying(frame, text, GOLD, 1 + len(text) / READING + (PONDERING if answer else 0))
        if answer:
            yield saying(frame._replace(note=None), answer, TEAL, 1 + len(answer) / READING)
        last = answer or text
