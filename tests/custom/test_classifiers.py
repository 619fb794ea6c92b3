"""Classifiers and readouts in the model lab: what they are shown, what they are tested on, and the shelf."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import tuisniff
from tests.internals import do, lab, start
from tuisniff import Classifier, Model, UserError
from tuisniff.labkit.commands import Command
from tuisniff.labkit.sources.pattern_set import pack
from tuisniff.labs.model.source import HELD_OUT, with_held_out
from tuisniff.models.custom.files import on_disk
from tuisniff.sessions.session import Session
from tuisniff.stimuli.patterns import Patterns


class Rote(Classifier):
    """Knows exactly what it was taught, and nothing else."""

    def reset(self, inputs, classes, rng):
        self.classes = classes
        self.known = {}

    def shout(self, x):
        return np.arange(self.classes) == self.known.get(x.tobytes(), -1)

    def learn(self, x, label, rng):
        self.known[x.tobytes()] = label


class Keeper(Model):
    def reset(self, inputs, rng):
        self.seen = {}

    def learn(self, x, rng):
        self.seen[x.tobytes()] = 1

    def code(self, x):
        return x

    def measures(self, patterns):
        return {"given": len(patterns)}


def keys(patterns):
    return {pattern.astype(float).tobytes() for pattern in patterns}


def held_out(session):
    return lab(session).source.patterns.values[lab(session).source.data[HELD_OUT]]


def noise_with_labels(copies=1):
    chance = np.random.default_rng(0)
    pictures = chance.uniform(-1, 1, (100, 3, 3))
    return np.tile(pictures, (copies, 1, 1)), np.tile(np.arange(100) % 4, copies)


def classifier(name, data, **settings):
    return start("model", Path(data), model=name, **settings)


@pytest.mark.parametrize("copies", [1, 3])
def test_learning_by_rote_scores_on_what_was_taught_and_not_on_what_was_held_out(copies):
    run = tuisniff.run(Rote, steps=1500, data=noise_with_labels(copies))
    assert len(run.learner.known) == 80
    assert run.measures == {"accuracy": 0.25, "taught_accuracy": 1, "commonest": 0.25}


def test_a_label_is_the_place_of_its_class_in_the_order_of_their_names():
    pictures, labels = noise_with_labels()
    run = tuisniff.run(Rote, steps=300, data=(pictures, np.array([10, 9, -1, 2])[labels]))
    assert run.learner.class_names == ["-1", "2", "9", "10"]
    for x, label in zip(run.inputs, np.array([3, 2, 0, 1])[labels], strict=True):
        assert run.learner.known.get(x.astype(float).tobytes(), label) == label


@given(st.lists(st.tuples(st.integers(0, 30), st.sampled_from("abc")), min_size=12, max_size=60))
def test_copies_share_a_fate_and_the_first_pattern_is_always_taught(rows):
    values = np.array([value / 30 for value, _ in rows], np.float32).reshape(-1, 1, 1)
    data = with_held_out(pack(Patterns(values, [name for _, name in rows]), "set"))
    held = data.get(HELD_OUT, np.zeros(len(rows), bool))
    assert not keys(values[held]) & keys(values[~held])
    assert not held[0]
    assert held.sum() < len(rows)


def test_no_way_of_showing_a_held_out_pattern_teaches_it():
    session = classifier("backprop", "digits")
    before = lab(session).learner.hidden_weights.copy()
    number = int(np.flatnonzero(lab(session).labels.is_held_out)[0]) + 1
    picture = held_out(session)[0]
    do(session, "pick", number=number)
    do(session, "linger")
    do(session, "show", picture=picture)
    do(session, "keep", picture=picture, name=lab(session).source.patterns.names[number - 1])
    do(session, "linger")
    assert session.now.step == 3
    np.testing.assert_array_equal(lab(session).learner.hidden_weights, before)


def test_adding_patterns_never_makes_a_test_of_one_that_was_taught():
    session = classifier("perceptron", "spirals", use_first=50)
    before = keys(held_out(session))
    every = keys(lab(session).source.patterns.values)
    painting = np.full((16, 16), -1, np.float32)
    painting[0, :5] = 1
    painting[15, :5] = 0.5
    do(session, "paint", picture=painting)
    assert keys(held_out(session)) & every == before
    assert len(held_out(session)) == len(before) + 12
    new = slice(50, 110)
    points = lab(session).source.patterns.values[new, 0]
    assert lab(session).source.patterns.names[new] == ["east" if y > 0 else "west" for _, y in points]


def test_a_new_name_is_a_new_class_and_a_known_one_in_any_case_is_not():
    session = classifier("perceptron", "moons")
    session.advance(50)
    point = np.zeros((1, 2), np.float32)
    do(session, "keep", picture=point, name="Upper")
    assert lab(session).learner.weights.any()
    do(session, "keep", picture=point + 0.5, name="third")
    assert lab(session).learner.class_names == ["lower", "third", "upper"]
    session.advance(50)
    resumed = Session.resume(session.as_saved())
    resumed.recompute()
    assert (resumed.drifts, resumed.sides.digest()) == ([], session.sides.digest())


def test_classes_too_small_to_spare_a_pattern_have_no_accuracy():
    corners = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]).reshape(4, 1, 2)
    run = tuisniff.run("backprop", steps=2000, data=(corners, [0, 1, 1, 0]))
    assert run.measures == {"taught_accuracy": 1}


@pytest.mark.parametrize("data", ["letters", np.random.default_rng(0).normal(size=(50, 2))], ids=type)
def test_data_with_no_labels_is_refused(data):
    with pytest.raises(UserError, match=r"is a classifier, and .* has no labels"):
        tuisniff.run("perceptron", data=data)


def test_stepping_to_a_classifier_brings_labelled_data_only_in_place_of_bundled_data():
    session = start("model")
    do(session, "tune", model="backprop")
    assert lab(session).source.patterns.title == "moons"
    session = start("model")
    do(session, "keep", picture=np.eye(5, dtype=np.float32), name="mine")
    with pytest.raises(UserError, match="has no labels"):
        do(session, "tune", model="backprop")
    assert "mine" in lab(session).source.patterns.names


def test_classifiers_are_compared_on_the_same_inputs_but_not_with_a_model_that_sees_them_all():
    session = classifier("backprop", "rings")
    with pytest.raises(UserError, match="the same inputs"):
        session.do(Command("compare", {"model": "hopfield"}))
    session.do(Command("compare", {"model": "perceptron"}))
    session.advance(2000)
    np.testing.assert_array_equal(lab(session, 0).source.dealt, lab(session, 1).source.dealt)
    measures = session.sides.measures()
    assert measures["accuracy"] > 0.95 > 0.7 > measures["b_accuracy"]


@pytest.mark.parametrize(
    ("shout", "cause"),
    [("np.zeros(7)", "each of the 2 classes, not 7"), ("None", "must return numbers"), ("x * np.nan", "NaN")],
)
def test_a_wrong_shout_is_told_with_its_line(shout, cause, rule_file):
    text = on_disk()["perceptron"].text
    path = rule_file(text, "self.weights @ x + self.biases", shout)
    with pytest.raises(tuisniff.Mistake, match=cause) as raised:
        tuisniff.run(path, steps=1, data="moons")
    assert shout in path.read_text().splitlines()[raised.value.line - 1]


def test_only_a_classifiers_measures_are_given_labels():
    class Counting(Rote):
        def measures(self, patterns, labels):
            return {"accuracy": len(patterns), "largest": labels.max()}

    class Prying(Keeper):
        def measures(self, patterns, labels):
            return {}

    measures = tuisniff.run(Counting, steps=0, data=noise_with_labels()).measures
    assert (measures["accuracy_"], measures["largest"]) == (80, 3)
    with pytest.raises(tuisniff.Mistake, match="labels"):
        tuisniff.run(Prying, steps=0, data=noise_with_labels())


def test_a_code_is_read_out_on_patterns_that_the_model_never_saw():
    run = tuisniff.run(Keeper, steps=1500, data=noise_with_labels())
    assert len(run.learner.seen) == run.measures["given"] == 80
    assert run.measures["readout"] == run.measures["input_readout"] < 0.5


def test_the_readout_follows_what_the_code_keeps_whatever_its_scale_or_size():
    class Blind(Keeper):
        def code(self, x):
            return np.ones(3)

    class Wide(Keeper):
        def code(self, x):
            return 1e-6 * np.pad(x, (0, 1000))

    blind = tuisniff.run(Blind, steps=0, data="digits").measures
    wide = tuisniff.run(Wide, steps=0, data="digits").measures
    assert blind["readout"] < 0.11
    assert wide["readout"] == wide["input_readout"] > 0.9


def test_with_no_labels_a_code_is_not_read_out_and_nothing_is_held_out():
    assert tuisniff.run(Keeper, steps=0).measures == {"given": 6}


# The shelf.


def test_the_perceptron_separates_blobs_and_fails_on_rings():
    assert tuisniff.run("perceptron", steps=20_000, data="blobs").measures["accuracy"] > 0.97
    rings = tuisniff.run("perceptron", steps=20_000, data="rings")
    assert rings.curves["accuracy"].max() < 0.8


@pytest.mark.parametrize(("data", "least"), [("moons", 0.97), ("rings", 0.97), ("digits", 0.95)])
def test_backprop_bends_its_borders(data, least):
    run = tuisniff.run("backprop", steps=20_000, data=data, seed=1)
    assert run.measures["accuracy"] >= least > 0.7 > run.untrained["accuracy"]


def test_backprop_overfits_a_few_digits():
    measures = tuisniff.run("backprop", steps=2000, data="digits", use_first=30).measures
    assert measures["taught_accuracy"] == 1 > 0.85 > measures["accuracy"]


def test_the_boltzmann_machines_code_reads_out_better_than_random_weights():
    run = tuisniff.run("rbm", steps=5000, seed=1)
    assert run.measures["readout"] > run.untrained["readout"] + 0.005
    assert run.measures["readout"] > run.measures["input_readout"] + 0.005


# Data as people bring it.


def separable(count=120):
    chance = np.random.default_rng(0)
    labels = np.arange(count) % 3
    return chance.normal(size=(count, 4)) + 8 * np.eye(4)[labels], labels


@pytest.mark.parametrize("width", [70, 100])
@pytest.mark.parametrize("as_table", [False, True])
def test_each_of_many_columns_has_a_scale_of_its_own(width, as_table):
    points, labels = separable()
    rows = np.tile(points, 25)[:, :width] * np.r_[1, 1, 1, 1e5, np.ones(width - 4)]
    data = pd.DataFrame(rows).add_prefix("gene ").assign(label=labels) if as_table else (rows, labels)
    assert tuisniff.run("perceptron", steps=300, data=data).measures["accuracy"] == 1


def test_the_column_of_classes_is_named_if_in_doubt_and_can_be_chosen(run, tmp_path):
    points, labels = separable()
    table = pd.DataFrame(points, columns=list("abcd")).assign(site=["north", "south"] * 60, grade=labels)
    table.to_csv(tmp_path / "two.csv", index=False)
    assert "model of site at" in run("run perceptron --data two.csv --steps 1")[1]
    for column in "Grade", "6":
        chosen = tuisniff.run("perceptron", steps=300, data="two.csv", column=column)
        assert (chosen.learner.inputs, chosen.measures["accuracy"]) == (4, 1)
    assert (
        "choose from a, b, c, d, site, grade" in run("run perceptron --data two.csv --column x --steps 1")[2]
    )


@pytest.mark.parametrize("names", [["Mild", "None", "Severe"], [0, 1, 2]])
def test_rows_with_no_label_are_left_out_however_many_they_are(names):
    points, labels = separable()
    table = pd.DataFrame(points, columns=list("abcd"))
    table["label"] = pd.Series([names[label] for label in labels[:60]])
    run = tuisniff.run(Rote, steps=600, data=table)
    assert run.learner.class_names == [str(name) for name in names]
    assert len(run.learner.known) == 48


@pytest.mark.parametrize(
    ("labels", "cause"), [(np.zeros(120), "only one class"), (np.arange(120), "only once")]
)
def test_labels_that_are_no_classes_are_refused_with_the_cause(labels, cause):
    with pytest.raises(UserError, match=cause):
        tuisniff.run("perceptron", data=(separable()[0], labels))


def test_each_subfolder_is_a_class(tmp_path):
    for name, grey in ("dark", 0), ("light", 200):
        (tmp_path / "set" / name).mkdir(parents=True)
        for number in range(5):
            Image.new("L", (90, 70 + number), grey + number).save(tmp_path / "set" / name / f"{number}.png")
    run = tuisniff.run("perceptron", steps=50, data=tmp_path / "set", size=4)
    assert (run.learner.class_names, run.measures["accuracy"]) == (["dark", "light"], 1)


@pytest.mark.parametrize("rows", [separable()[0], 100 * noise_with_labels()[0]], ids=["points", "pictures"])
def test_new_rows_are_scaled_as_the_runs_were_and_are_refused_unscaled(rows):
    run = tuisniff.run("perceptron", data=(rows, np.arange(len(rows)) % 2))
    np.testing.assert_allclose(run.scale(rows[:9]), run.inputs[:9], atol=1e-6)
    with pytest.raises(UserError, match="from -1 to 1"):
        run.learner.respond(rows[0].ravel())
