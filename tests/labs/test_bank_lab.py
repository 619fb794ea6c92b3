import numpy as np
import pytest

from tests.registry import view_of
from tuisniff import load_patterns
from tuisniff.core.errors import UserError
from tuisniff.labkit.commands import Command
from tuisniff.labkit.curves import CAPACITY
from tuisniff.labkit.sketch import Sketch
from tuisniff.labs.bank.lab import BankLab
from tuisniff.sessions.setup import Setup
from tuisniff.sessions.sides import Sides

RING = np.where(np.pad(np.zeros((3, 3)), 1, constant_values=1), 1, -1).astype(np.float32)


def bank(seed=0, path=None, size=None, **settings):
    return Setup.of("bank", seed, path, size, settings).build()


def teach_six(lab):
    for number in range(1, 7):
        lab.apply(Command("pick", {"number": number}))
        for _ in range(8):
            lab.apply(Command("linger"))


@pytest.mark.parametrize("seed", range(5))
def test_six_patterns_in_48_lingers_then_a_seventh_in_noise(seed):
    lab = bank(seed)
    assert lab.measures()["held"] == lab.measures()["accuracy"] == 0
    teach_six(lab)
    assert (lab.step, lab.measures()["held"], lab.measures()["accuracy"]) == (48, 6, 1)
    lab.apply(Command("tune", {"noise": 50}))
    lab.apply(Command("keep", {"picture": RING, "name": "ring"}))
    assert (lab.settings["use_first"], lab.source.patterns.names[5:8]) == (
        7,
        ["right bar", "ring", "horizontal line"],
    )
    lab.advance(300)
    assert lab.measures()["held"] == 7


def test_the_sentence_follows_the_model():
    lab = bank()
    lab.apply(Command("linger"))
    winner = lab.learner.respond(lab.source.clean.ravel())
    assert (
        view_of(lab).sentence(False).startswith(f"n{winner} was naive, and took “white” (confidence 0.05 → ")
    )
    for _ in range(2):
        before = lab.learner.confidence[winner]
        lab.apply(Command("linger"))
    change = f"(confidence {before:.2f} → {lab.learner.confidence[winner]:.2f})"
    assert view_of(lab).sentence(False) == f"n{winner} took “white” and grew surer {change}"


def test_noise_reaches_the_bank_but_not_the_clean_picture():
    lab = bank(noise=50)
    lab.apply(Command("linger"))
    assert (lab.source.clean == -1).all()
    assert 0 < np.abs(lab.source.seen - lab.source.clean).max() <= 1


def test_only_the_patterns_in_use_are_dealt():
    lab = bank(use_first=3)
    lab.advance(200)
    assert set(lab.source.dealt) == {0, 1, 2}


def test_drawings_add_up_in_a_file_that_data_opens(home):
    lab = bank()
    lab.source.save_drawing(RING, "[b]ring")
    path = lab.source.save_drawing(RING * 0.5, "###")
    reopened = bank(path=path)
    assert path.is_relative_to(home)
    assert reopened.source.patterns.names == ["[b]ring", "###"]
    assert np.array_equal(reopened.source.patterns.values, [RING, RING * 0.5])
    assert reopened.settings["use_first"] == 2


def test_the_grid_is_any_size_up_to_64():
    lab = bank(size=(64, 3))
    lab.advance(5)
    assert (lab.source.pad.shape, lab.learner.inputs) == ((3, 64), 192)
    with pytest.raises(UserError, match="1 to 64"):
        bank(size=(65, 5))


def test_the_bundled_sets_open_and_hold_no_pattern_twice():
    sets = {path.stem: load_patterns(path) for path in BankLab.SOURCE.library()}
    assert {"classic", "letters", "figures", "icons"} <= sets.keys()
    assert len(sets["classic"]) == 25
    assert all(len(np.unique(patterns.values, axis=0)) == len(patterns) for patterns in sets.values())


def test_accuracy_is_against_labels_that_the_bank_never_sees(tmp_path):
    from sklearn.datasets import load_digits

    digits, accuracies, learned = load_digits(), [], []
    for labels in digits.target, np.random.default_rng(0).permutation(digits.target):
        header = ",".join(["label", *(f"p{i}" for i in range(64))])
        np.savetxt(tmp_path / "d.csv", np.c_[labels, digits.data], "%d", ",", header=header, comments="")
        lab = bank(path=tmp_path / "d.csv", rule="lasting")
        lab.advance(2000)
        accuracies.append(lab.measures()["accuracy"])
        learned.append(lab.learner.expectations)
    assert accuracies[0] > 0.8 > 0.25 > accuracies[1]
    assert np.array_equal(*learned)


def test_a_photograph_gives_a_fresh_patch_each_step(tmp_path):
    from PIL import Image

    Image.fromarray(np.random.default_rng(0).integers(0, 256, (100, 150), np.uint8)).save(tmp_path / "p.png")
    lab, patches = bank(path=tmp_path / "p.png"), set()
    for _ in range(80):
        lab.apply(Command("random"))
        patches.add(lab.source.clean.tobytes())
    assert len(patches) > 75


def test_curves_stay_small_over_a_long_run_and_grow_dense_after_an_action():
    lab = bank()
    lab.advance(1_000_000)
    lab.apply(Command("brainwash"))
    lab.advance(10)
    assert len(lab.curves.steps) <= CAPACITY
    assert lab.curves.steps[[0, -2, -1]].tolist() == [0, 1_000_009, 1_000_010]


def test_comparing_forks_the_present_unless_the_shapes_differ():
    sides = Sides(Setup.of("bank"))
    teach_six(sides)
    sides.apply(Command("compare", {"gain": 0.1}))
    assert [lab.measures()["held"] for lab in sides.labs] == [6, 6]
    sides.apply(Command("tune", {"jitter": 0.2}, side=1))
    sides.apply(Command("tune", {"noise": 30}, side=1))
    assert [(lab.settings["jitter"], lab.settings["noise"]) for lab in sides.labs] == [(0.05, 30), (0.2, 30)]
    sides.apply(Command("single", side=0))
    sides.apply(Command("compare", {"rule": "lasting"}))
    assert [lab.measures()["held"] for lab in sides.labs] == [0, 0]
    sides.advance(50)
    assert np.array_equal(*(lab.source.seen for lab in sides.labs))
    assert sides.differences() == ["rule classic", "rule lasting"]


def test_a_quick_stroke_leaves_no_gaps_and_is_undone_whole():
    sketch = Sketch((9, 9))
    sketch.press(0, 0)
    sketch.drag(8, 8)
    assert np.array_equal(sketch.values > 0, np.eye(9))
    sketch.rotate()
    assert np.array_equal(sketch.values > 0, np.fliplr(np.eye(9)))
    sketch.undo()
    sketch.undo()
    assert (sketch.values == -1).all()
    sketch.redo()
    assert sketch.values.trace() == 9
