"""The bank and the stack: tiles, inputs and inspectors, against the learners' arrays."""

import numpy as np
import pytest
from PIL import Image

from tests import internals
from tests.internals import learner
from tests.pictures.reading import Seen, coloured, look_at
from tests.pictures.scenes import scene
from tuisniff.drawing.colours import DIVERGING, FADED, GOLD, GREYS, pack
from tuisniff.labkit.view import Look
from tuisniff.studies.export import Figure


def sure(bank):
    neurons = np.flatnonzero(bank.confidence > 0.8).tolist()
    assert len(neurons) > 2
    return neurons


def tile(bank, neuron, colour_map=GREYS):
    return coloured(bank.expectations[neuron].reshape(5, 5), colour_map)


def units_showing(canvas, pane, image):
    return {internals.unit_under(canvas, x, y) for x, y in Seen(canvas.cells).pane(pane).find(image)}


@pytest.mark.parametrize("size", [(80, 20), (160, 45)])
def test_each_tile_is_what_its_neuron_expects_and_a_click_on_it_picks_that_neuron(size):
    bank, canvas = learner(scene("bank")), internals.paint(scene("bank"), size, maximise="Neurons")
    for neuron in sure(bank):
        assert neuron in units_showing(canvas, "Neurons", tile(bank, neuron))
    for neuron in np.flatnonzero(bank.naive)[:3].tolist():
        assert units_showing(canvas, "Neurons", tile(bank, neuron, FADED)) == {neuron}


def test_the_winner_alone_is_framed_in_gold():
    canvas = internals.paint(scene("bank"))
    pane = Seen(canvas.cells).pane("Neurons")
    rows, columns = np.nonzero(pane.pixels == GOLD)
    assert np.ptp(columns) < 10
    middle = pane.x + int(columns.mean()), pane.y + int(rows.mean()) // 2
    assert internals.unit_under(canvas, *middle) == internals.winner(scene("bank"))


def test_the_matches_view_holds_each_neuron_against_the_input():
    session = scene("bank")
    canvas, seen = internals.paint(session, view="matches"), internals.seen_input(session).ravel()
    for neuron in sure(learner(session)):
        matches = learner(session).matches(seen, neuron).reshape(5, 5)
        assert neuron in units_showing(canvas, "Neurons", coloured(matches, DIVERGING))


def test_the_input_is_shown_clean_and_then_as_it_was_seen():
    session = scene("bank")
    left, right = look_at(session).pane("Input #9").halves()
    clean, seen = (
        coloured(internals.patterns(session)[8], GREYS),
        coloured(internals.seen_input(session), GREYS),
    )
    assert (clean != seen).any()
    assert left.find(clean)
    assert right.find(seen)


def test_patterns_lie_in_order_and_only_those_in_use_are_bright():
    pane, patterns = look_at(scene("bank")).pane("Patterns"), internals.patterns(scene("bank"))
    # The first two are plain white and plain black, which would be found inside others.
    places = [pane.find(coloured(patterns[n], GREYS if n < 12 else FADED))[0] for n in range(2, 20)]
    assert places == sorted(places, key=lambda place: place[::-1])


def test_the_inspector_shows_the_chosen_neuron():
    session, bank = scene("bank"), learner(scene("bank"))
    seen = internals.seen_input(session)
    for neuron in sure(bank)[-3:]:
        pane = look_at(session, inspect=neuron).pane(f"Neuron {neuron} ")
        assert pane.find(tile(bank, neuron))
        assert pane.find(coloured(seen, GREYS))
        assert pane.find(coloured(bank.matches(seen.ravel(), neuron).reshape(5, 5), DIVERGING))
        _, y = pane.where(f"confidence {bank.confidence[neuron]:.2f}")
        assert pane.part(0, y + 1).line()[[0, -1]] == pytest.approx([0.05, bank.confidence[neuron]], abs=0.1)


def test_each_side_of_a_comparison_shows_its_own_learner():
    session, board = scene("compared"), look_at(scene("compared"), size=(160, 45))
    panes = board.pane("A · neurons 26"), board.pane("B · neurons 4")
    assert panes[0].x < panes[1].x
    for side in 0, 1:
        bank = learner(session, side)
        tiles = [tile(bank, neuron) for neuron in np.flatnonzero(bank.confidence > 0.8)]
        assert tiles
        assert all(panes[side].find(image) for image in tiles)
        assert not all(panes[1 - side].find(image) for image in tiles)


def test_the_stack_shows_each_upper_neurons_moments_from_left_to_right():
    stack, canvas = learner(scene("stack")), internals.paint(scene("stack"), (160, 45))
    pane = Seen(canvas.cells).pane("Upper")
    for neuron in sure(stack.upper)[:5]:
        earlier, later = (
            [x for x, y in pane.find(image) if internals.unit_under(canvas, x, y) == neuron]
            for image in coloured(stack.sequences[neuron].reshape(2, 5, 5), GREYS)
        )
        assert min(earlier) < max(later)
    for neuron in sure(stack.lower):
        assert stack.upper.neurons + neuron in units_showing(canvas, "Lower", tile(stack.lower, neuron))


def test_the_stacks_inspector_shows_the_chosen_neuron_of_either_bank():
    session, stack = scene("stack"), learner(scene("stack"))
    for neuron in sure(stack.upper)[-3:]:
        halves = look_at(session, inspect=neuron).pane("Upper neuron ").halves()
        for half, moment in zip(halves, stack.sequences[neuron].reshape(2, 5, 5), strict=True):
            assert half.find(coloured(moment, GREYS))
    for neuron in sure(stack.lower)[-2:]:
        pane = look_at(session, inspect=stack.upper.neurons + neuron).pane("Lower neuron ")
        assert pane.find(tile(stack.lower, neuron))


def test_an_exported_picture_has_every_pixel_of_the_board(tmp_path):
    session = scene("bank")
    internals.export(session, tmp_path / "bank.png", Figure(size=(160, 45)))
    exported = pack(np.asarray(Image.open(tmp_path / "bank.png").convert("RGB")))[6::12, 6::12]
    board = look_at(session, size=(160, 44))
    drawn = board.pixels >= 0
    assert (exported[:88][drawn] == board.pixels[drawn]).all()
    assert board.pane("Neurons").find(tile(learner(session), sure(learner(session))[0]))


def test_an_exported_picture_is_of_the_view_that_was_asked_for(tmp_path):
    internals.export(scene("bank"), tmp_path / "bank.png", Figure(Look(1)))
    exported = pack(np.asarray(Image.open(tmp_path / "bank.png").convert("RGB")))
    assert np.isin(exported, DIVERGING).mean() > 0.1


def test_an_exported_film_runs_from_naive_to_learned(tmp_path):
    session = internals.start("bank")
    for _ in range(4):
        internals.do(session, "linger")
    internals.export(session, tmp_path / "bank.gif")
    film, lit = Image.open(tmp_path / "bank.gif"), []
    for frame in 0, film.n_frames - 1:
        film.seek(frame)
        neurons = np.asarray(film.convert("RGB"))[32:400, 320:]
        lit.append((neurons > 170).all(axis=-1).sum())
    assert lit[1] > lit[0] + 1000
