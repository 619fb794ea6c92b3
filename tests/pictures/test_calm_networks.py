"""The few panes that the labs of networks open on."""

import pytest

from tests import internals
from tests.pictures.reading import Seen
from tests.pictures.scenes import scene
from tuisniff.drawing.canvas import Canvas
from tuisniff.labkit.view import Look

STORIES = {
    "pooling": {"Words", "Tape", "Midway"},
    "series": {"Series", "Alarms"},
    "sheet": {"Input", "Key", "Map", "Selectivity"},
    "anomaly": {"Input", "Error map", "Verdict", "Faults found"},
    "layers": {"Movie", "Guess"},
    "features": {"Input", "Strokes", "Corners", "Shapes"},
}


def panes(name, size, look):
    return {pane.name for pane, _ in scene(name).sides.board.paint(Canvas(*size), look)}


@pytest.mark.parametrize("name", STORIES)
def test_a_calm_board_has_its_story_and_at_most_one_chart_more_on_a_large_screen(name):
    small, large = (panes(name, size, Look(calm=True)) for size in ((80, 20), (160, 44)))
    assert small == STORIES[name]
    assert small <= large
    assert len(large - small) <= 1
    assert len(panes(name, (80, 20), Look())) > len(small)
    assert len(panes(name, (160, 44), Look())) > len(large)


@pytest.mark.parametrize("name", STORIES)
def test_every_view_of_a_calm_board_is_different_and_has_few_panes(name):
    pictures = set()
    for view in range(len(internals.views(scene(name)))):
        canvas = Canvas(80, 20)
        assert len(scene(name).sides.board.paint(canvas, Look(view, calm=True))) <= 5
        pictures.add(canvas.cells.tobytes())
    assert len(pictures) == len(internals.views(scene(name)))


def test_the_down_arrow_goes_through_the_rows_of_the_tape_from_one_layer_to_the_next():
    board = scene("pooling").sides.board
    look = Look(calm=True)
    canvas = Canvas(80, 20)
    board.paint(canvas, look)
    tape = Seen(canvas.cells).pane("Tape")
    look.selected = internals.unit_under(canvas, tape.x, tape.y + 2)
    rows = []
    for _ in range(24):
        canvas = Canvas(80, 20)
        board.paint(canvas, look, board.view(look).inspector(look.selected))
        tape = Seen(canvas.cells).pane("Tape")
        rows.append(tape.where("◆")[1])
        look.selected += canvas.first_spot("arrows").act(0, 1)
    assert rows == sorted(rows)
    assert rows[0] < tape.where("Lower")[1] < rows[-1]
