import numpy as np
import pytest
from PIL import Image

from tests.registry import view_of
from tuisniff.core.errors import UserError
from tuisniff.drawing.canvas import Canvas
from tuisniff.labkit.commands import Command
from tuisniff.labkit.view import Look
from tuisniff.labs.stack.measures import usual_answers
from tuisniff.sessions.setup import Setup
from tuisniff.sessions.sides import Sides


def played(steps, seed=0, **settings):
    sides = Sides(Setup.of("stack", seed, settings=settings))
    sides.advance(steps)
    return sides


def told_apart_after(steps, seed, **settings):
    lab = played(0, seed, **settings).labs[0]
    lab.sample_every = steps  # the curve would take longer than the learning
    lab.advance(steps)
    return lab.measures()["told_apart"]


def test_splitting_merging_and_naive_answers_all_cost():
    kinds, naive = np.repeat([0, 1, 2, 3], 4), np.arange(4) == 3
    answers = np.array([0, 0, 0, 0, 0, 0, 0, 1, 2, 2, 2, 1, 3, 3, 3, 3])
    usual, shares = usual_answers(kinds, answers, naive)
    assert usual.tolist() == [0, 0, 2, 3]
    assert shares.tolist() == [1, 0, 0.75, 0]


def test_twelve_transitions_are_told_apart_at_half_noise():
    assert played(0).measures()["told_apart"] == 0
    assert len(played(0).labs[0].sequences) == 12
    assert np.mean([told_apart_after(150, seed, noise=50) for seed in range(20)]) >= 0.99


def test_too_few_upper_neurons_cannot_tell_them_apart():
    assert told_apart_after(300, 0, upper_neurons=6) <= 0.5


def test_a_transition_that_the_walk_never_takes_can_be_taught_by_hand():
    lab = played(200).labs[0]
    known = set(lab.upper_answers().usual.tolist())
    for number in 3, 6:
        lab.apply(Command("pick", {"number": number}))
        lab.apply(Command("linger"))
    assert lab.taker not in known
    assert lab.learner.sequences[lab.taker] == pytest.approx(
        lab.source.patterns.values[[2, 5]].reshape(2, -1)
    )
    assert view_of(lab).sentence(False) == "A naive upper neuron learned top bar → right bar"


def test_any_member_trades_sequences_for_families():
    sides = played(0, noise=50)
    sides.apply(sides.labs[0].EXTRAS[-1].command)
    sides.apply(Command("compare", {"any_member": True}))
    sides.advance(600)
    measures = sides.measures()
    assert min(measures["told_apart"], measures["b_families_told_apart"]) > 0.95
    assert max(measures["b_told_apart"], measures["families_told_apart"]) < 0.4


def test_a_kept_drawing_joins_the_walk():
    lab = played(100).labs[0]
    lab.apply(Command("keep", {"picture": np.eye(5) * 2 - 1, "name": "slash"}))
    lab.apply(Command("brainwash"))
    lab.advance(400)
    assert len(lab.sequences) == 14
    assert lab.measures()["told_apart"] == 1


def test_clicks_reach_every_neuron_of_both_levels_on_a_small_screen():
    sides, canvas, units = played(100), Canvas(80, 20), set()
    sides.board.paint(canvas, Look(calm=True))
    for y, x in np.ndindex(20, 80):
        spot = canvas.spot_at(x, y, "click")
        units.add(getattr(spot.act(x - spot.x, y - spot.y), "unit", None))
    assert units == {None, *range(25)}


def test_showing_all_the_panes_takes_none_away():
    board = played(10).board
    calm, full = (
        {pane.name for pane, _ in board.paint(Canvas(80, 20), Look(calm=on))} for on in (True, False)
    )
    assert calm < full


def test_the_banks_are_sized_for_a_users_own_patterns(tmp_path):
    np.save(tmp_path / "own.npy", np.random.default_rng(0).choice([-1.0, 1.0], (20, 6, 8)))
    lab = Setup.of("stack", path=tmp_path / "own.npy").build()
    lab.advance(2000)
    assert (len(lab.sequences), lab.measures()["told_apart"]) == (40, 1)


def test_a_photograph_is_refused(tmp_path):
    pixels = np.random.default_rng(0).integers(0, 256, (300, 400), np.uint8)
    Image.fromarray(pixels).save(tmp_path / "photo.png")
    with pytest.raises(UserError, match="photograph"):
        Setup.of("stack", path=tmp_path / "photo.png")
