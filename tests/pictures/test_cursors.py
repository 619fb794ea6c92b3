"""The cursor stands out from the cells beside it, on any map and in either theme."""

from itertools import product

import numpy as np
import pytest

from tests import internals
from tests.pictures.reading import Seen
from tests.pictures.scenes import scene
from tuisniff.drawing.canvas import Canvas
from tuisniff.drawing.colours import CUBE, PANEL, pack, to_oklab
from tuisniff.drawing.cursor import paint_cursor
from tuisniff.drawing.glyphs import is_block
from tuisniff.labkit.view import Look
from tuisniff.ui.terminal.appearance import adapt

VISIBLE = 0.2  # a distance in Oklab, where black is 1 from white


def contrast(cells, x, y):
    """How far a cell's paper is from its own ink and from every colour beside it, in the worse theme."""
    distances = []
    for light in False, True:
        seen = Seen(adapt(cells, "truecolor", light))
        others = [seen.inks[y, x]]
        for beside in (y, x - 1), (y, x + 1), (y - 1, x), (y + 1, x):
            others.append(seen.papers[beside])
            if is_block(seen.glyphs[beside]):
                others.append(seen.inks[beside])
        distances += np.linalg.norm(to_oklab(others) - to_oklab(seen.papers[y, x]), axis=1).tolist()
    return min(distances)


def test_the_cursor_shows_between_any_two_colours():
    colours = [PANEL, *pack(np.array(list(product(CUBE[[0, 2, 5]], repeat=3))))]
    for left, right in product(colours, repeat=2):
        canvas = Canvas(3, 3)
        canvas.pixels(0, 0, np.tile(np.array([left, left, right], np.uint32), (6, 1)))
        paint_cursor(canvas, 1, 1)
        assert contrast(canvas.cells, 1, 1) > VISIBLE


@pytest.mark.parametrize(
    ("name", "view", "title"),
    [
        ("sheet", "angles", "Map"),
        ("sheet", "firing", "Map"),
        ("anomaly", "errors", "Input"),
        ("anomaly", "errors", "Error map"),
        ("layers", "guesses", "The network's guess"),
        ("layers", "directions", "Layer 1"),
        ("pooling", "columns", "Tape"),
        ("pooling", "excitation", "Upper ─"),
    ],
)
def test_the_inspectors_cursor_shows_on_each_map(name, view, title):
    board = scene(name).sides.board
    look = Look(internals.views(scene(name)).index(view), calm=True)
    first_layer = board.view(look).units // (2 if name in ("layers", "pooling") else 1)
    for unit in [board.view(look).default_unit(), *range(7, first_layer, first_layer // 5)]:
        look.selected = unit
        canvas = Canvas(80, 20)
        board.paint(canvas, look, board.view(look).inspector(unit))
        pane = Seen(canvas.cells).pane(title)
        x, y = pane.where("◆")
        assert contrast(canvas.cells, pane.x + x, pane.y + y) > VISIBLE
