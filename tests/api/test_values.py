import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image
from sklearn.datasets import load_digits, load_iris

import tuisniff
from tuisniff import UserError

CHANCE = np.random.default_rng(0)
PICTURES = CHANCE.choice([-1.0, 1.0], (6, 5, 5))


def digest(lab, data, **options):
    return tuisniff.run(lab, 10, data=data, **options).digest


@pytest.mark.parametrize("lab", ["bank", "model", "stack"])
def test_an_array_of_pictures_gives_the_run_that_its_file_does(lab):
    np.save("a.npy", PICTURES)
    pictures = PICTURES.astype(np.float32)
    assert digest(lab, pictures) == digest(lab, pictures.reshape(6, 25).tolist()) == digest(lab, "a.npy")
    assert pictures.flags.writeable


@pytest.mark.parametrize("load", [load_iris, load_digits])
def test_labelled_rows_give_the_run_that_their_table_does(load):
    table = load(as_frame=True).frame.iloc[::3]
    table.to_csv("a.csv", index=False)
    x = table.drop(columns="target")
    given_as = [table, (x, table["target"]), (x.to_numpy(), table["target"].to_numpy(float))]
    runs = [tuisniff.run("bank", 20, data=data) for data in ["a.csv", *given_as]]
    assert len({(run.digest, run.measures["accuracy"]) for run in runs}) == 1


def test_no_column_of_an_array_is_taken_for_labels_or_ids():
    rows = np.column_stack([np.arange(60), CHANCE.random((60, 3)), np.arange(60) % 2])
    assert tuisniff.run("bank", data=rows).learner.inputs == 5


def test_an_outlier_among_points_does_not_put_the_rest_on_one_neuron():
    x, y = load_iris(return_X_y=True)
    run = tuisniff.run("kmeans", 300, data=(np.vstack([x, [1e3] * 4]), [*y, 0]), neurons=8)
    assert run.measures["accuracy"] > 0.8


def test_a_lone_painted_point_stays_where_it_was_painted(home):
    points = np.vstack([CHANCE.uniform(-0.6, -0.5, (40, 2)), [0.9, 0.9]])
    (home / "patterns").mkdir(parents=True)
    pd.DataFrame(points, columns=["x", "y"]).to_csv(home / "patterns" / "drawings-cloud.csv", index=False)
    assert tuisniff.run("bank", data="drawings-cloud").inputs == pytest.approx(points, abs=1e-6)


def test_a_series_keeps_its_values_gaps_and_times():
    series = pd.Series(CHANCE.random(30), pd.date_range("2024-01-01", periods=30, freq="h"), name="load")
    series.iloc[4] = np.nan
    for data in series, series.to_numpy():
        tuisniff.run("series", 30, data=data).export("a.csv")
        exported = pd.read_csv("a.csv")
        assert exported["value"].tolist() == pytest.approx(series.tolist(), nan_ok=True, rel=1e-5)
        assert ("time" in exported) == (data is series)
    table = pd.DataFrame({"load": series, "errors": -series})
    assert digest("series", table, column="load") == digest("series", series)


@pytest.mark.filterwarnings("ignore:the text ends")
def test_words_and_photographs_give_the_run_that_their_files_do(tmp_path):
    (tmp_path / "a.txt").write_text("planet\ngarden")
    (tmp_path / "b.txt").write_text("to be or not to be")
    assert digest("pooling", ["to", "be", "or", "not", "to", "be"]) == digest("pooling", "b.txt")
    assert digest("pooling", ["planet", "garden"], columns=100) == digest("pooling", "a.txt", columns=100)
    photograph = CHANCE.integers(256, size=(64, 64, 3), dtype=np.uint8)
    Image.fromarray(photograph).save("a.png")
    assert digest("sheet", photograph, size=32) == digest("sheet", "a.png", size=32)


@pytest.mark.parametrize(
    ("lab", "data", "words"),
    [
        ("bank", np.ones(5), r"not an array of shape \(5,\)"),
        ("bank", {"a": 1}, "not a dict"),
        ("bank", [[1, 2], [3]], "differ in length"),
        ("bank", [["a", "b"]], "not real numbers"),
        ("bank", np.ones((2, 3000)), "give a size"),
        ("bank", PICTURES * np.inf, "not finite"),
        ("bank", (PICTURES, [1, 2]), "a label for each of the 6 rows"),
        ("stack", (PICTURES, range(6)), "takes no labels"),
        ("pooling", "a whole book " * 99, "split it into words"),
        ("pooling", np.ones(9), "list of words"),
        ("series", pd.DataFrame({"a": [1.5, 2], "b": [3.5, 1]}), "^data: several columns"),
        ("anomaly", np.ones((9, 8, 8, 2)), "an image is"),
    ],
)
def test_data_that_does_not_fit_is_refused_with_its_cause(lab, data, words):
    with pytest.raises(UserError, match=words):
        tuisniff.run(lab, data=data)


@pytest.mark.filterwarnings("error")
@settings(max_examples=30)
@given(arrays(st.sampled_from([float, np.float16, np.int8, bool]), array_shapes(min_side=0, max_side=9)))
def test_any_array_runs_or_is_refused(array):
    try:
        run = tuisniff.run("bank", 3, data=array)
    except UserError:
        return
    assert np.isfinite(list(run.measures.values())).all()


def test_rare_classes_that_lie_far_out_stay_apart():
    rows = np.random.default_rng(1).normal(size=(1000, 2))
    rows[960:980, 1] += 30
    rows[980:, 1] += 100
    far = tuisniff.run("bank", data=rows).inputs[:, 1]
    assert far[:960].max() + 0.3 < far[960:980].min() < far[960:980].max() < far[980:].min() - 1


def test_new_rows_are_matched_by_name_and_treated_as_the_data_was():
    table = load_iris(as_frame=True).frame
    table.insert(1, "constant", 7)
    table.iloc[3, 0] = np.nan
    rows = table.drop(columns="target")
    by_name = tuisniff.run("bank", data=table)
    by_place = tuisniff.run("bank", data=rows.to_numpy())
    for run, given_rows in (by_name, table[sorted(table)]), (by_place, rows), (by_place, rows.to_numpy()):
        assert run.scale(given_rows) == pytest.approx(run.inputs, abs=1e-6)
    with pytest.raises(UserError, match="need these 4 columns: sepal length"):
        by_name.scale(rows.drop(columns="constant").rename(columns=str.upper))


def test_a_grey_photograph_gives_patches_if_they_are_asked_for():
    photograph = np.random.default_rng(1).random((90, 120)) * 255
    assert tuisniff.run("foldiak", data=photograph, patches="whitened").learner.inputs == 64


def people(**columns):
    table = pd.DataFrame(np.random.default_rng(1).normal(size=(60, 3)), columns=["age", "mass", "pulse"])
    return table.assign(**columns)


def test_a_guess_at_the_column_of_classes_is_told_and_y_is_preferred():
    table = people(sex=["f", "f", "m"] * 20, y=[0, 1] * 30)
    with pytest.warns(UserWarning, match="from the column y"):
        assert tuisniff.run("perceptron", data=table).learner.class_names == ["0", "1"]
    assert tuisniff.run("bank", data=people(y=np.linspace(0, 1, 60))).learner.inputs == 4


def test_plus_and_minus_are_two_classes():
    assert tuisniff.run("perceptron", data=people(label=["+", "-"] * 30)).learner.class_names == ["+", "-"]


def test_a_quantity_is_not_taken_for_classes():
    with pytest.raises(UserError, match="30 values in 60 rows are a quantity"):
        tuisniff.run("perceptron", data=(people(), np.arange(60) // 2))


def test_scores_that_rest_on_copies_of_a_few_patterns_are_told():
    rows = np.random.default_rng(1).integers(2, size=(400, 3))
    with pytest.warns(UserWarning, match="only 2 held-out patterns"):
        tuisniff.run("backprop", data=(rows, rows[:, 0] ^ rows[:, 1]))


def test_a_table_with_a_model_opens_in_the_model_lab():
    people(label=["a", "b"] * 30).to_csv("a.csv", index=False)
    assert tuisniff.run("a.csv", model="backprop").lab == "model"


def test_a_model_gives_codes_for_a_batch_and_pictures_for_one_input():
    run = tuisniff.run("rbm")
    assert run.learner.codes(run.inputs[:3])[2] == pytest.approx(run.learner.code(run.inputs[2]))
    with pytest.raises(UserError, match="answers one input of 64"):
        run.learner.respond(run.inputs)


def test_a_model_that_waits_for_a_label_is_told_which_class_gets_one():
    class Hopeful(tuisniff.Model):
        def reset(self, inputs, rng):
            pass

        def learn(self, x, label, rng):
            pass

    with pytest.raises(tuisniff.Mistake, match="only a Classifier is shown labels"):
        tuisniff.run(Hopeful)


@pytest.mark.parametrize("notes", [["C4", "D4", "E4", "F4"], [60, 62, 64, 60, 60, 62]])
def test_notes_are_tokens(notes):
    assert tuisniff.run("pooling", data=notes).settings["reading"] == "tokens"


def test_a_colour_movie_gives_the_run_that_its_file_does():
    frames = np.random.default_rng(1).integers(256, size=(12, 20, 20, 3), dtype=np.uint8)
    np.save("a.npy", frames)
    assert digest("layers", frames) == digest("layers", "a.npy")


def test_scores_of_a_text_that_was_read_again_come_with_a_warning():
    with pytest.warns(UserWarning, match="ends after 6 steps and was read again"):
        tuisniff.run("pooling", 7, data=["C4", "D4", "E4", "F4", "G4"])


def test_rows_do_not_become_a_photograph_if_they_have_labels_or_patches_is_the_models_own():
    class Patchy(tuisniff.Model):
        patches = tuisniff.param(3, "A knob", 1, 9)

        def reset(self, inputs, rng):
            pass

        def learn(self, x, rng):
            pass

    rows = np.random.default_rng(1).normal(size=(200, 100))
    assert tuisniff.run(Patchy, data=rows, patches=4).learner.inputs == 100
    with pytest.raises(UserError, match="no parameter 'patches'"):
        tuisniff.run("bank", data=(rows, np.arange(200) % 2), patches="raw")
