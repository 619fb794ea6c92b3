"""The panes, beside or under a lab's usual ones, for the pictures and measures that its rule offers.

Two labs that are compared are sides A (0) and B (1). A `Mistake` is an error in a user's file.
"""

import textwrap
from dataclasses import replace
from functools import partial
from itertools import chain, zip_longest

from tuisniff.drawing.canvas import Canvas
from tuisniff.drawing.colours import ORANGE
from tuisniff.drawing.layout import Pane, Split, column, row
from tuisniff.labkit.charts import NARROWEST_CHART, SIDES, charts_of
from tuisniff.labkit.figures import paint_figure
from tuisniff.labkit.lab import Lab
from tuisniff.labkit.layouts import page_of
from tuisniff.labkit.pattern_lab import PatternLab
from tuisniff.labkit.view import Look
from tuisniff.models.custom.mistakes import Mistake

LOWEST_ROW = 7  # cells
NARROWEST_COLUMN = 28
LEAST_LAB_WIDTH = 100  # that a column must leave for the lab's own panes
LOWEST_IN_COLUMN = 9
HELP = "One of the pictures that the rule's `pictures` returns."


def own_strip(labs: list[Lab], look: Look, width: int, height: int) -> Split | None:
    """Return a column of the panes if the board has room for one, or else a row of those that fit."""
    pictures, charts = own_panes(labs, look)
    panes = pictures + charts
    if not panes:
        return None
    column_width = max(width // 5, NARROWEST_COLUMN)
    if width - column_width >= LEAST_LAB_WIDTH and len(panes) * LOWEST_IN_COLUMN <= height:
        return column(*panes, size=column_width)
    in_turn = [pane for pane in chain(*zip_longest(pictures, charts)) if pane]
    shown = page_of(in_turn, width // NARROWEST_CHART, look.view)
    return row(*shown, size=max(height // 3, LOWEST_ROW))


def own_panes(labs: list[Lab], look: Look) -> tuple[list[Pane], list[Pane]]:
    """Return the panes of the pictures, and those of the charts."""
    pictures = []
    for side, lab in enumerate(labs):
        for pane in _picture_panes(lab, look.at(side)):
            if len(labs) > 1:
                pane.side = side
                pane.title = f"{SIDES[side]} · {pane.title}"
            pictures.append(pane)
    measures = {measure.name: measure for lab in labs for measure in lab.own_measures.declared()}
    charts = charts_of(labs, look, measures.values())
    return pictures, charts


def _picture_panes(lab: Lab, look: Look) -> list[Pane]:
    """Return a pane for each of a lab's own pictures, or one that tells of a mistake."""
    if mistake := lab.own_measures.mistake:
        return [_mistake_pane(mistake)]
    try:
        figures = lab.own_pictures()
    except Mistake as mistake:  # the lab's other panes do not depend on them
        return [_mistake_pane(mistake)]
    panes = []
    for title, figure in figures.items():
        name = f"Own {title}"  # the lab may have a pane of that title
        if not isinstance(lab, PatternLab) and figure.style == "plain":
            figure = replace(figure, style="values")  # its inputs do not run from white to black
        paint = partial(paint_figure, figure, lab.input_shape, look.viewports[name])
        panes.append(Pane(name, paint, title=title or " ", help=HELP))
    return panes


def _mistake_pane(mistake: Mistake) -> Pane:
    def paint(canvas: Canvas) -> None:
        for y, line in enumerate(textwrap.wrap(str(mistake), max(canvas.width - 2, 1))):
            canvas.text(1, y, line, ORANGE)

    return Pane("Own mistake", paint, title="Mistake", weight=2, help="An error in the rule's file.")
