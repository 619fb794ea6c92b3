"""The charts of the bank, the plane, the stack and lab 9 lead with what an untrained learner fails."""

from pathlib import Path

import pytest

from tuisniff.cli.starting import start
from tuisniff.labkit.view import Look


@pytest.mark.parametrize(
    ("lab", "data", "changes"),
    [
        ("bank", None, []),
        ("bank", "digits", []),
        ("bank", "blobs", []),
        ("stack", None, []),
        ("stack", None, ["families=2", "exits=1", "moments=3", "any_member=on"]),
        ("model", None, []),
    ],
)
def test_learning_leaves_the_untrained_level_of_the_leading_chart_behind(lab, data, changes):
    session = start(lab, data and Path(data), None, None, changes)
    leading = session.sides.board.view(Look()).charted()[0].name
    session.advance(1000)
    untrained = session.lab.untrained()[leading]
    trained = session.lab.measures()[leading]
    worse, better = (trained, untrained) if leading == "mismatch" else (untrained, trained)
    assert worse <= 0.6 * better


def test_the_untrained_accuracy_is_what_scattered_neurons_score_by_luck():
    lab = start("bank", Path("blobs"), None, None, []).lab
    assert lab.measures()["accuracy"] == 0
    assert lab.untrained()["accuracy"] > 0.8


def test_one_neuron_that_answers_everything_is_no_better_than_untrained():
    session = start("stack", None, None, None, ["families=2", "exits=1", "upper_neurons=1"])
    session.advance(50)
    for name in "told_apart", "families_told_apart":
        assert session.lab.measures()[name] == session.lab.untrained()[name] > 0


def test_a_model_that_hands_back_its_input_recalls_everything_and_mends_nothing():
    session = start("model", None, None, None, ["rate=0"])
    session.advance(50)
    assert session.lab.all_measures() == {"recalled": 1, "mended": 0}
