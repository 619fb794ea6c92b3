"""Why? One step taken apart into stages, each a picture and a sentence or two.

A lab's own stages are a function from a `Step` to `Stage`s, named by `why` in its registry entry.
`exhibits.py` has panes to make them from. Before them comes the rule's code, from `stepper/`.
"""

import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from tuisniff.drawing.canvas import Canvas, Span, length
from tuisniff.drawing.colours import (
    BAR,
    BORDER,
    BRIGHT,
    DARK,
    DIM,
    GOLD,
)
from tuisniff.drawing.layout import Layout, frame, place
from tuisniff.drawing.pictures import Viewport
from tuisniff.labkit.lab import Lab
from tuisniff.labkit.stepper.stage import CodeStage
from tuisniff.models.custom.tracing import Recording

Asked = TypeVar("Asked", bound=Lab)
LINE = 110  # the longest line of words, in cells


@dataclass(frozen=True)
class Step(Generic[Asked]):
    """Two copies of a lab, just before a step and just after it. Nothing that is done to them is kept."""

    before: Asked
    after: Asked
    unit: int | None = None  # the one under the inspector, for the stages to follow
    recording: Recording | None = None  # of the lines that ran, if the rule is a file


@dataclass(frozen=True)
class Stage:
    title: str  # a word or two
    words: str  # at most four lines of 76 cells
    picture: Layout
    viewport: Viewport = field(default_factory=Viewport)  # what the up and down keys scroll


AnyStage = Stage | CodeStage


def paint_stage(
    canvas: Canvas, stages: Sequence[AnyStage], index: int, turn_to: Callable[[int], object] | None = None
) -> None:
    """The stages' titles, and under them one stage's words and picture.

    A click on a title calls `turn_to` with its index.
    """
    canvas.fill(BAR)
    x = 0
    for number, title in enumerate(_titles(stages, index, canvas.width)):
        if number:
            x = canvas.text(x, 0, "▸", BORDER)
        button = canvas.window(x, 0, length([title]), 1)
        x = canvas.text(x, 0, [title])
        if turn_to:
            button.on("click", lambda x, y, number=number: turn_to(number))  # type: ignore[misc]
    air = canvas.height >= 30
    stage = stages[index]
    if isinstance(stage, CodeStage):
        stage.paint(canvas.window(0, 1 + air))
        return

    width = max(min(canvas.width - 2, LINE), 1)
    words = textwrap.wrap(stage.words, width)
    rows = max(len(words), 3)
    if air:  # the picture then keeps its place from stage to stage
        rows = max(len(textwrap.wrap(each.words, width)) for each in stages if isinstance(each, Stage))
    for y, line in enumerate(words, 1 + air):
        canvas.text(1, y, line, BRIGHT)
    board = canvas.window(0, 1 + rows + 2 * air)
    board.fill()
    for pane, part in place(stage.picture, board):
        frame(pane, part)


def _titles(stages: Sequence[AnyStage], index: int, room: int) -> list[Span]:
    """The fullest that fit: the others first lose their numbers, and then keep only those."""
    for form in " {0} {1} ", " {1} ", " {0} ":
        titles: list[Span] = [(form.format(n, stage.title), DIM) for n, stage in enumerate(stages, 1)]
        titles[index] = (f" {index + 1} {stages[index].title} ", DARK, GOLD)
        if length(titles) + len(titles) - 1 <= room:
            break
    return titles
