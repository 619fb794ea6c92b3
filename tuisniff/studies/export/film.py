"""Paints a session as the frames of a film. Each note gets a frame that lasts long enough to be read.

A session is a lab (a learner and its input) with its history. A `Moment` is a point in that history, and a
note is text that the user attached to one; if it is a question, it also has an answer. A `Figure` is the
user's choice of what to show, and a `Grid` gives the picture's size in character cells.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tuisniff.drawing.canvas import Canvas
from tuisniff.drawing.colours import DIM, GOLD, TEAL
from tuisniff.sessions.notes import Note
from tuisniff.sessions.session import Session
from tuisniff.sessions.timeline import Moment
from tuisniff.studies.export.figure import Figure, Grid, caption_rows, paint_caption

FRAMES = 80  # besides those of notes
FRAME_SECONDS = 0.1
LAST_FRAME_SECONDS = 2.0
THINKING_SECONDS = 2.0  # added to a question, before its answer is shown
READING_SPEED = 18  # characters a second
SEEK_SECONDS = 0.05  # between reports of progress

Progress = Callable[[float], object]  # is told the share of the work that is done


class Frame(NamedTuple):
    """One picture of a film, with the lab's step, how long it is shown, and any note at its moment."""

    canvas: Canvas
    step: int
    seconds: float = FRAME_SECONDS
    note: Note | None = None


def travel(session: Session, goal: Moment, progress: Progress, last_step: int) -> None:
    """Move the session to `goal`, and report its step along the way as a share of `last_step`."""
    if goal > session.now:
        session.playhead.head_for(goal)  # replay forwards, and keep no snapshot of the present
    if goal != session.now:
        session.aim(goal)  # starts a seek, and `session.goal` is None once it has arrived
    total = max(last_step, 1)
    while session.goal is not None:
        session.pursue(SEEK_SECONDS)  # goes on with the seek for at most that long
        progress(session.now.step / total)
    progress(goal.step / total)


def _moments_to_show(session: Session, end: Moment) -> list[Moment]:
    """Return, in order, about FRAMES moments from the start to `end`, and those of the notes."""
    shares = np.linspace(0, 1, FRAMES)
    if end.step > 10 * FRAMES:
        shares = shares**2  # closer together at the start, where most of the learning is
    spaced = {session.timeline.moment_at(round(end.step * share)) for share in shares.tolist()}
    noted = {moment for moment in session.notes if moment <= end}
    return sorted(spaced | noted)


def frames(
    session: Session, figure: Figure, grid: Grid, end: Moment, progress: Progress, below: int = 0
) -> Iterator[Frame]:
    """Move the session from its start to `end`, and yield frames with `below` rows free for a caption."""
    for moment in _moments_to_show(session, end):
        travel(session, moment, progress, end.step)
        if moment == end:  # a pane may come into being along the way
            figure.check(session, grid)
        note = session.notes.get(moment)
        running = note is None and moment < end  # the lab looks paused at a note, and at the end
        look = replace(figure.look, running=running, fast=running)
        canvas = replace(figure, look=look).paint(session, grid, below)
        seconds = LAST_FRAME_SECONDS if moment == end else FRAME_SECONDS
        yield Frame(canvas, moment.step, seconds, note)


def captioned(
    session: Session, figure: Figure, grid: Grid, end: Moment, progress: Progress
) -> Iterator[Frame]:
    """Yield the film's frames in the figure's theme, with the notes as captions.

    A question's frame is followed by one with its answer. Each caption stays, dimmed, until the next.
    """
    notes = [note for moment, note in session.notes.items() if moment <= end]
    rows = caption_rows([text for note in notes for text in (note.text, note.answer)], grid)

    def with_caption(frame: Frame, text: str, ink: int, seconds: float) -> Frame:
        canvas = frame.canvas.copy()
        paint_caption(canvas, rows, text, ink)
        return frame._replace(canvas=figure.themed(canvas), seconds=round(seconds, 1))

    last_caption = ""
    for frame in frames(session, figure, grid, end, progress, rows):
        note = frame.note
        if note is None:
            yield with_caption(frame, last_caption, DIM, frame.seconds)
        elif note.answer:
            yield with_caption(frame, note.text, GOLD, _seconds_to_read(note.text) + THINKING_SECONDS)
            yield with_caption(frame._replace(note=None), note.answer, TEAL, _seconds_to_read(note.answer))
            last_caption = note.answer
        else:
            yield with_caption(frame, note.text, GOLD, _seconds_to_read(note.text))
            last_caption = note.text


def _seconds_to_read(text: str) -> float:
    return 1 + len(text) / READING_SPEED
