"""Tables of measurements, and how they are told from tables of pixels."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_breast_cancer, load_digits, load_iris, load_wine
from sklearn.decomposition import PCA
from sklearn.preprocessing import minmax_scale

from tuisniff.core.errors import UserError
from tuisniff.stimuli.patterns.plane import main_axes
from tuisniff.stimuli.patterns.tables import read_table

IRIS = load_iris()
SPECIES = IRIS.target_names[IRIS.target].tolist()
HEADINGS = ["SepalLengthCm", "SepalWidthCm", "PetalLengthCm", "PetalWidthCm"]
COUNT = np.arange(1, 151)


def table(*columns, header=None, between=","):
    rows = [between.join(map(str, row)) for row in zip(*columns, strict=True)]
    return rows if header is None else [between.join(header), *rows]


def same_groups(names, classes):
    """Whether the names divide the rows just as the classes do."""
    return len(set(names)) == len(set(classes)) == len(set(zip(names, classes, strict=True)))


SAVED = {
    "no header": table(*IRIS.data.T, SPECIES),
    "any heading": table(*IRIS.data.T, SPECIES, header=[*HEADINGS, "Art"]),
    "species first": table(SPECIES, *IRIS.data.T, header=["flower", *HEADINGS]),
    "species between": table(*IRIS.data.T[:2], SPECIES, *IRIS.data.T[2:], header=list("abscd")),
    "id": table(COUNT, *IRIS.data.T, SPECIES, header=["Id", *HEADINGS, "Species"]),
    "id last": table(*IRIS.data.T, SPECIES, COUNT * 7, header=[*HEADINGS, "Species", "sample_id"]),
    "id without a header": table(COUNT, *IRIS.data.T, SPECIES),
    "ids with gaps": table(COUNT**2, *IRIS.data.T, SPECIES),
    "id called anything": table(COUNT, *IRIS.data.T, SPECIES, header=["Nummer", *HEADINGS, "Art"]),
    "a name each": table(
        [f"plant {n}" for n in COUNT], *IRIS.data.T, SPECIES, header=["name", *HEADINGS, "k"]
    ),
    "from pandas": table(COUNT - 1, *IRIS.data.T, IRIS.target, header=["", "0", "1", "2", "3", "target"]),
    "from R": table([f'"{n}"' for n in COUNT], *IRIS.data.T, SPECIES, header=['""', *HEADINGS, "Species"]),
    "coded": table(*IRIS.data.T, IRIS.target),
    "coded first": table(IRIS.target + 1, *IRIS.data.T),
    "coded and headed": table(*IRIS.data.T, IRIS.target, header=[*HEADINGS, "Sorte"]),
    "millimetres": table(*(IRIS.data.T * 10).round().astype(int), SPECIES),
    "units of all sizes": table(
        *(IRIS.data * [1e6, 1e-5, 1, 40]).T, SPECIES, header=["V1", "V2", "V3", "V4", "V5"]
    ),
    "units written": table([f"{x} cm" for x in IRIS.data[:, 0]], *IRIS.data.T[1:], SPECIES),
    "any case": table(*IRIS.data.T, [f"{s.title()}." if n % 2 else s for n, s in enumerate(SPECIES)]),
    "a spreadsheet": [
        "Irises;;;;",
        ";;;;",
        *(
            row.replace(".", ",")
            for row in table(*IRIS.data.T, SPECIES, header=[*HEADINGS, "Art"], between=";")
        ),
        "Mean;3,1;3,8;1,2;",
    ],
}


@pytest.mark.parametrize("how", SAVED)
def test_iris_however_it_is_saved(how):
    patterns = read_table(SAVED[how])
    assert patterns.values[:, 0] == pytest.approx(minmax_scale(IRIS.data, (-1, 1)), abs=1e-6)
    assert same_groups(patterns.names, SPECIES)


def test_columns_keep_their_headings_and_units():
    columns = read_table(SAVED["id"]).columns
    assert (columns.headings, columns.filled) == (HEADINGS, 0)
    assert columns.ends.tolist() == [IRIS.data.min(0).tolist(), IRIS.data.max(0).tolist()]


@pytest.mark.parametrize("load", [load_wine, load_breast_cancer])
def test_other_tables_need_no_header_either(load):
    data = load()
    patterns = read_table(table(data.target, *data.data.T))
    clipped = data.data.clip(*patterns.columns.ends)
    assert (clipped != data.data).mean() < 0.001  # only a few outliers
    assert patterns.values[:, 0] == pytest.approx(minmax_scale(clipped, (-1, 1)), abs=1e-6)
    assert same_groups(patterns.names, data.target)


def test_a_gap_gets_its_columns_median_and_a_row_of_gaps_goes():
    cells = IRIS.data.astype(object)
    cells[3, 0] = ""
    cells[60, 2] = "NA"
    cells[149, 3] = "?"
    cells[9] = "NA"
    patterns = read_table(table(*cells.T, SPECIES, header=[*HEADINGS, "species"]))
    low, high = patterns.columns.ends
    assert (len(patterns), patterns.columns.filled) == (149, 3)
    filled = low[2] + (patterns.values[59, 0, 2] + 1) / 2 * (high[2] - low[2])
    assert filled == pytest.approx(np.median(np.delete(IRIS.data[:, 2], [9, 60])))


def test_a_mistyped_measurement_is_refused_by_its_line():
    rows = SAVED["no header"].copy()
    rows[140] = "6.7,3.l.,5.6,2.4,virginica"
    with pytest.raises(UserError, match=r"line 141: column 2: '3\.l\.' is not a number"):
        read_table(rows)


def pixel_tables():
    """Yield the values and the lines of tables that must be read as pictures."""
    digits = load_digits()
    chance = np.random.default_rng(0)
    pixels = digits.data[:200].astype(int)
    labels = digits.target[:200]
    yield pixels, table(*pixels.T)
    yield pixels, table(*pixels.T, labels)
    yield pixels, table(*pixels.T, labels, header=[*digits.feature_names, "target"])
    yield pixels / 16, table(labels, *pixels.T / 16, header=["label", *map(str, range(64))])
    copies = (chance.choice([-1, 1], 25) + chance.normal(0, 0.05, (40, 25))).round(3)
    yield copies, table(*copies.T)
    for small in chance.integers(256, size=(40, 4)), chance.random((40, 9)).round(2):
        yield small, table(*small.T)
    corners = chance.integers(2, size=(40, 4))
    yield corners, table(*corners.T, header=["top left", "top right", "bottom left", "bottom right"])
    yield IRIS.data, table(*IRIS.data.T, header=["pixel1", "pixel2", "pixel3", "pixel4"])


def test_pixels_keep_one_scale_and_their_square():
    for values, rows in pixel_tables():
        patterns = read_table(rows)
        assert patterns.columns is None
        assert patterns.values.shape[1] == patterns.values.shape[2]
        assert patterns.values.ravel() == pytest.approx(minmax_scale(values.ravel(), (-1, 1)), abs=1e-6)


def test_a_size_forces_pixels_and_pixels_of_no_square_still_ask_for_one():
    patterns = read_table(SAVED["no header"], (2, 2))
    assert patterns.values.ravel() == pytest.approx(minmax_scale(IRIS.data.ravel(), (-1, 1)), abs=1e-6)
    with pytest.raises(UserError, match="35 values make no square"):
        read_table(table(*np.random.default_rng(0).integers(256, size=(35, 30))))


def test_the_main_axes_are_the_principal_components_and_hold_every_point():
    values = minmax_scale(IRIS.data, (-1, 1))
    plane, shares = main_axes(values)
    peer = PCA(2).fit(values)
    directions = plane.axes / np.linalg.norm(plane.axes, axis=1, keepdims=True)
    assert np.abs(directions @ peer.components_.T) == pytest.approx(np.eye(2), abs=1e-3)
    assert shares == pytest.approx(peer.explained_variance_ratio_)
    assert 0.9 < np.abs(plane.flatten(values)).max() < 1
    assert plane.flatten(plane.lift(np.array([0.3, -0.2]))) == pytest.approx([0.3, -0.2], abs=1e-3)


CELLS = st.sampled_from(["0", "1", "2.5", "-7", "1e308", "-1e308", "1e-320", "", "NA", "oak", "inf"])


@settings(deadline=None, derandomize=True, max_examples=60)
@given(st.integers(2, 5).flatmap(lambda n: st.lists(st.lists(CELLS, min_size=n, max_size=n), max_size=10)))
def test_any_cells_give_points_or_a_message(rows):
    try:
        patterns = read_table(["height,weight,age,span,kind", "1,2,3,4,oak", *map(",".join, rows)])
    except UserError:
        return
    assert len(patterns.names) == len(patterns)
    assert np.abs(patterns.values).max() <= 1
