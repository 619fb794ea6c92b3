import csv
import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.in_process import InProcess
from tuisniff.cli import main
from tuisniff.core.workers import pool
from tuisniff.labkit.curves import Curves
from tuisniff.labkit.view import Look
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(pool, "Pool", InProcess)
    chance = np.random.default_rng(0)
    points = chance.random((40, 2))
    Path("bare.csv").write_text("x,y\n" + "".join(f"{x},{y}\n" for x, y in points))
    Path("named.csv").write_text("x,y,kind\n" + "".join(f"{x},{y},{'ab'[int(x > y)]}\n" for x, y in points))
    Image.fromarray(chance.integers(256, size=(99, 101), dtype=np.uint8)).save("photo.jpg")

    def run(line):
        assert main(line.split()) == 0
        return capsys.readouterr().out

    return run


def rows(name):
    return list(csv.DictReader(Path(name).read_text().splitlines()))


@pytest.mark.parametrize(
    ("data", "measures"),
    [
        ("bare.csv", ["mismatch", "recruited"]),
        ("photo.jpg", ["mismatch", "recruited"]),
        ("named.csv", ["accuracy", "mismatch", "recruited"]),
        ("letters", ["held", "accuracy", "mismatch", "recruited"]),
    ],
)
def test_only_measures_with_a_meaning_are_reported(run, data, measures):
    options = f"bank --data {data} --steps 5"
    assert [line.split()[0] for line in run(f"run {options} --save a.sniff").splitlines()[1:]] == measures
    assert list(json.loads(run(f"run {options} --json"))["measures"]) == measures
    run("export a.sniff curves.csv")
    assert list(rows("curves.csv")[0]) == ["step", *measures]
    chart = run(f"sweep {options} --vary noise=0 --out sweep.csv")
    assert list(rows("sweep.csv")[0]) == ["lab", "noise", "seed", "steps", *measures, "problem", "run"]
    assert ("accuracy" in chart) == ("accuracy" in measures)
    view = Session(Setup.of("bank", path=Path(data))).sides.board.view(Look())
    assert {curve.name for curve in view.charted()} <= set(measures)


def test_one_word_is_not_compared_with_others(run):
    line = "sweep pooling --set columns=50 --steps 0 --out a.csv --vary use_first=1"
    assert "overlap" not in run(line)
    assert "overlap" in run(f"{line},2")
    assert [bool(row["overlap"]) for row in rows("a.csv")] == [False, True]
    board = Session(Setup.of("pooling", settings={"use_first": 1, "columns": 50})).sides.board
    view = board.view(Look(), width=240)
    assert "overlap" not in [curve.name for curve in view.charted()]


@pytest.mark.parametrize(("earlier", "kept"), [({}, False), ({"a": 0}, False), ({"a": 0.5}, True)])
def test_a_column_is_exported_only_if_it_once_had_a_meaning(earlier, kept):
    curves = Curves(["a", "b"])
    curves.add(0, earlier | {"b": 1}, np.empty(0))
    table = curves.table(1, {"b": 2})
    assert ("a" in table) == kept
    assert not kept or np.isnan(table["a"][-1])
