"""Columns now and over time, the input's bits and the words' likeness."""

import numpy as np
import pytest

from tests import internals
from tests.internals import learner
from tests.pictures.reading import Seen, coloured, look_at, stretched
from tests.pictures.scenes import scene
from tuisniff.drawing.colours import BLUE, DARK, GOLD, PANEL, TEAL, TEXT
from tuisniff.labs.pooling.maps import INPUT_SHADES
from tuisniff.labs.pooling.word_panes import LIKENESS

BURST = 0xFF5F87
KINDS = np.array([DARK, BLUE, BURST, GOLD])  # off, predicted, bursting, held


def test_the_input_shows_the_bits_that_are_on():
    bits = internals.seen_input(scene("pooling")).reshape(-1, 20)
    assert bits.any()
    assert look_at(scene("pooling")).pane("Input").find(np.where(bits, TEXT, DARK))


def test_the_lower_map_lights_the_active_columns_and_no_other():
    now, columns = learner(scene("pooling")).layers[0].now, learner(scene("pooling")).settings["columns"]
    canvas = internals.paint(scene("pooling"), (120, 45), maximise="Lower")
    pane = Seen(canvas.cells).pane("Lower")
    assert len(now.columns)
    for kind in 1, 2:
        cells = np.argwhere((pane.inks == KINDS[kind]) & (pane.glyphs == ord("▀"))).tolist()
        lit = {internals.unit_under(canvas, pane.x + x, pane.y + y) - columns for y, x in cells}
        assert lit == set(np.flatnonzero(now.kinds == kind))


@pytest.mark.parametrize(
    ("size", "merged", "across"), [((42, 15), 1, 40), ((47, 19), 1, 37), ((22, 7), 5, 20), ((23, 7), 5, 21)]
)
def test_every_pixel_of_the_excitation_map_is_as_many_columns_as_any_other(size, merged, across):
    """A pixel that stood for fewer columns, or for none, would be darker, and such pixels line up."""
    excitation = learner(scene("pooling")).layers[0].now.from_input
    colours = coloured(excitation.reshape(-1, merged).max(axis=1), INPUT_SHADES, 0, excitation.max())
    grid = np.pad(colours, (0, -len(colours) % across), constant_values=PANEL).reshape(-1, across)
    shown = look_at(scene("pooling"), size=size, view="excitation", maximise="Lower").pane("Lower").picture
    shown = shown[: round(len(grid) * shown.shape[1] / across)]  # an odd height leaves half a cell over
    assert len(np.unique(shown)) > 4
    assert (shown == stretched(grid, shown.shape)).all()


def test_a_letter_is_green_where_the_upper_layer_named_its_word():
    lab = internals.lab(scene("pooling"))
    pane = look_at(scene("pooling"), view="tape").pane("Tape")
    words = lab.source.tape_words[-pane.width :]
    named = [word == guess for word, guess in zip(words, lab.guesses(pane.width), strict=True)]
    assert 0 < sum(named) < (words >= 0).sum()
    assert (pane.papers[0] == TEAL).tolist() == named


def test_each_row_of_the_tape_is_one_columns_past_with_the_latest_step_on_the_right():
    canvas, recent = (
        internals.paint(scene("pooling"), view="tape"),
        internals.recent_columns(scene("pooling")),
    )
    pane, heights = Seen(canvas.cells).pane("Tape"), []
    for y in np.flatnonzero((pane.glyphs == ord("▀")).all(axis=1)).tolist():
        depth, column = divmod(internals.unit_under(canvas, pane.x, pane.y + y), recent.shape[2])
        assert (pane.inks[y] == KINDS[recent[-pane.width :, 1 - depth, column]]).all()
        heights.append(1 - depth)
    assert (heights[0], heights[-1]) == (1, 0)
    assert {BLUE, GOLD} <= set(pane.picture.ravel())
    assert pane.lines[0].endswith("mnopq")


def test_the_matrix_shows_how_like_each_word_is_to_each():
    similarity = internals.word_similarity(scene("pooling"))[:6, :6]
    shown = look_at(scene("pooling")).pane("Similarity").picture
    assert (shown[::2, ::3] == coloured(similarity, LIKENESS, 0, 1)).all()


@pytest.mark.parametrize(("height", "name"), [(0, "Lower"), (1, "Upper")])
def test_the_inspector_shows_the_chosen_columns_cells(height, name):
    layer = learner(scene("pooling")).layers[height]
    for column in layer.now.columns[-1], np.flatnonzero(layer.now.kinds == 0)[5]:
        unit = (1 - height) * layer.columns + int(column)
        pane = look_at(scene("pooling"), inspect=unit).pane(f"{name} column {column} ")
        assert pane.lines[pane.where("input")[1]].endswith(f" {layer.now.from_input[column]:.0f}")
        cells = [line[2] == "●" for line in pane.lines if line[0].isdigit()]
        assert cells == layer.now.active[column].tolist()


def test_a_letter_that_intrudes_is_red_on_the_tape():
    session = internals.start("pooling")
    session.advance(3)
    assert BURST not in look_at(session).pane("Tape").papers[0]
    internals.do(session, "surprise")
    assert look_at(session).pane("Tape").papers[0, -1] == BURST
