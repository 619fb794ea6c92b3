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
