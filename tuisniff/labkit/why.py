"""The types and the painter of Why?, the screen that explains one learning step in pages called stages.

Each stage is a picture and a sentence or two. A lab (one experiment) supplies its own as a function from a
`Step` to `Stage`s, named by `why` in its registry entry. `exhibits.py` has panes to make them from. Before
them comes a `CodeStage`, which steps through the lines of the learning rule and paints itself.

The step is taken again in a copy of the session, so nothing changes. By default the stages show the input,
and what changed in the learner's arrays and measures. To say more, write such a function, and name it in
`register(..., why="hopfield:stages")`:

    def stages(step):
        old = step.before.learner.weights
        new = step.after.learner.weights
        yield Stage("Learning", f"{(old != new).sum()} weights moved.", exhibits.relearned(old, new))

To say how the code's arrays are drawn, name a function in `register(..., forms=...)`. Given the `Step` and
one `Call` of the rule, it returns `Forms`, from stepper/forms.py. An array takes the first form that it fits.
"""

import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from tuisniff.drawing.canvas import Canvas, Span, length
from tuisniff.drawing.colours import BAR, BORDER, BRIGHT, DARK, DIM, GOLD
from tuisniff.drawing.layout import Layout, frame, place
from tuisniff.drawing.pictures import Viewport
from tuisniff.labkit.lab import Lab
from tuisniff.labkit.stepper.stage import CodeStage
from tuisniff.models.custom.tracing import Recording

Asked = TypeVar("Asked", bound=Lab)
LONGEST_LINE = 110  # of a stage's words, in cells
FEWEST_LINES = 3  # rows that are kept for them
TALL = 30  # rows, from which the words have a blank row above and below


@dataclass(frozen=True)
class Step(Generic[Asked]):
    """Two copies of a lab, just before a step and just after it. Nothing that is done to them is kept."""

    before: Asked
    after: Asked
    unit: int | None = None  # the neuron or other unit that the user is inspecting, for stages to follow
    recording: Recording | None = None  # of the lines that ran, if the rule is a file
    other_recordings: dict[str, Recording] = field(default_factory=dict)  # of any more files, by their slots


@dataclass(frozen=True)
class Stage:
    """One part of a step: a sentence or two, above a picture."""

    title: str  # a word or two
    words: str  # at most four lines of 76 cells
    picture: Layout
    viewport: Viewport = field(default_factory=Viewport)  # what the up and down keys scroll


AnyStage = Stage | CodeStage


def paint_stage(
    canvas: Canvas, stages: Sequence[AnyStage], index: int, turn_to: Callable[[int], object] | None = None
) -> None:
    """Paint the stages' titles, and under them one stage's words and picture.

    A click on a title calls `turn_to` with its index.
    """
    canvas.fill(BAR)
    _paint_titles(canvas, _titles(stages, index, canvas.width), turn_to)
    is_tall = canvas.height >= TALL
    margin = 1 if is_tall else 0
    body = canvas.window(y=1 + margin)
    stage = stages[index]
    if isinstance(stage, CodeStage):
        stage.paint(body)
        return

    width = max(min(canvas.width - 2, LONGEST_LINE), 1)
    lines = textwrap.wrap(stage.words, width)
    for y, line in enumerate(lines):
        body.text(1, y, line, BRIGHT)
    if is_tall:  # there is room for the longest words, so the picture keeps its place from stage to stage
        rows = max(len(textwrap.wrap(each.words, width)) for each in stages if isinstance(each, Stage))
    else:
        rows = max(len(lines), FEWEST_LINES)
    board = body.window(y=rows + margin)
    board.fill()
    for pane, part in place(stage.picture, board):
        frame(pane, part)


def _paint_titles(canvas: Canvas, titles: list[Span], turn_to: Callable[[int], object] | None) -> None:
    """Write the titles along the top row, with arrows between them. A click on one calls `turn_to`."""
    x = 0
    for index, title in enumerate(titles):
        if index:
            x = canvas.text(x, 0, "▸", BORDER)
        button = canvas.window(x, 0, length([title]), 1)
        x = canvas.text(x, 0, [title])
        if turn_to:
            button.on("click", lambda x, y, index=index: turn_to(index))  # type: ignore[misc]


def _titles(stages: Sequence[AnyStage], index: int, room: int) -> list[Span]:
    """Return the fullest titles that fit `room` cells. That of the stage at `index` is always whole."""
    for form in " {number} {title} ", " {title} ", " {number} ":
        titles: list[Span] = [
            (form.format(number=number, title=stage.title), DIM) for number, stage in enumerate(stages, 1)
        ]
        titles[index] = (f" {index + 1} {stages[index].title} ", DARK, GOLD)
        separators = len(titles) - 1
        if length(titles) + separators <= room:
            break
    return titles
