"""Tables under other endings than .csv, wherever a table is taken."""

import json
from datetime import date, datetime, time, timedelta

import numpy as np
import openpyxl
import pytest

from tuisniff.cli import main
from tuisniff.cli.starting import start
from tuisniff.core.errors import UserError
from tuisniff.sessions.setup import lab_for
from tuisniff.stimuli.patterns import load_patterns
from tuisniff.stimuli.series import load_series

pytestmark = pytest.mark.filterwarnings("error")

POINTS = [[1.125 + n % 5, 7.5 - n * n % 7, ["oak", "ash"][n % 2]] for n in range(12)]
SERIES = [[datetime(2024, 3, 1) + timedelta(hours=n), 20.125 + n * n % 7] for n in range(30)]
ENDINGS = [".data", ".dat", ".txt", ".TXT", ".log", "", ".jsonl", ".ndjson", ".xlsx"]


def write_workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def write(path, header, rows):
    if path.suffix == ".xlsx":
        return write_workbook(path, data=[header, *rows])
    if "json" in path.suffix:
        lines = [json.dumps(dict(zip(header, row, strict=True)), default=str) for row in rows]
    else:
        delimiter = "," if path.suffix in (".csv", ".data") else "  "
        lines = [delimiter.join(map(str, row)) for row in [header, *rows]]
    path.write_text("\n".join(lines))
    return path


@pytest.mark.parametrize("ending", ENDINGS)
def test_points_and_pixels(tmp_path, ending):
    path = write(tmp_path / f"a{ending}", ["width", "mass", "species"], POINTS)
    points = load_patterns(path)
    assert points.names == ["oak", "ash"] * 6
    assert points.columns.headings == ["width", "mass"]
    low, high = points.columns.ends
    np.testing.assert_allclose(
        low + (points.values[:, 0] + 1) / 2 * (high - low), [p[:2] for p in POINTS], 1e-6
    )
    assert start(str(path), None, None, None, None).entry.name == "bank"

    pixels = load_patterns(write(path, ["p1", "p2", "p3", "p4"], [[0, 2, 2, 0], [1, 0, 0, 2]]))
    assert pixels.values.tolist() == [[[-1, 1], [1, -1]], [[0, -1], [-1, 1]]]


@pytest.mark.parametrize("ending", ENDINGS)
def test_series(tmp_path, ending):
    path = write(tmp_path / f"a{ending}", ["time", "load"], SERIES)
    series = load_series(path)
    assert [list(row) for row in zip(series.times.tolist(), series.values, strict=True)] == SERIES
    assert lab_for("pooling", path).name == "series"
    assert start(str(path), None, None, None, None).lab.source.names == ["load"]


@pytest.mark.parametrize("ending", [".txt", ".jsonl", ".xlsx"])
def test_watch_finds_a_spike(tmp_path, capsys, ending):
    rows = [[datetime(2024, 3, 1) + timedelta(hours=n), 900 if n == 350 else 20 + n % 24] for n in range(400)]
    assert main(["watch", str(write(tmp_path / f"a{ending}", ["time", "load"], rows))]) == 0
    assert "row 351  2024-03-15 14:00:00  load 900" in capsys.readouterr().out


def test_drawn_patterns_and_prose_are_not_tables(tmp_path):
    path = tmp_path / "a.txt"
    path.write_text("".join(f"{n}\n#.#\n\n" for n in range(30)))
    assert load_patterns(path).names == [str(n) for n in range(30)]
    for line in "{n} apples\n", "In 18{n:02}, she sailed, and came home\n":
        path.write_text("".join(line.format(n=n) for n in range(30)))
        assert lab_for("pooling", path).name == "pooling"


def test_records_may_nest_lack_keys_and_change_their_order(tmp_path):
    path = tmp_path / "a.jsonl"
    path.write_text('{"n": 1, "x": 2.5}\n{"x": 4, "n": 2}\n{"n": 3}\n{"n": 4, "x": null}\n{"n": 5, "x": NaN}')
    np.testing.assert_array_equal(load_series(path, "x").values, [2.5, 4, np.nan, np.nan, np.nan])
    path.write_text('{"label": "sum", "p": [0, 1, 1, 0]}\n{"label": "#", "p": [1, 1, 0, 0]}')
    assert load_patterns(path).names == ["sum", "#"]
    assert load_patterns(path).values.tolist() == [[[-1, 1], [1, -1]], [[1, 1], [-1, -1]]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"x": 1}\n\n{"x": 2\n{"x": 3}', "line 3: this is not a JSON record"),
        ('{"x": 1}\n{"x": "high"}\n{"x": 3}', "line 2: 'high' is not a number"),
        ('{\n"x": [1, 2]\n}', "no JSON records"),
    ],
)
def test_bad_records_are_named(tmp_path, text, cause):
    (tmp_path / "a.jsonl").write_text(text)
    with pytest.raises(UserError, match=cause):
        load_series(tmp_path / "a.jsonl")


def test_a_workbook_may_have_titles_notes_and_a_date_beside_a_time(tmp_path):
    rows = [[None, date(2024, 3, 1), time(hour), hour * 1.5] for hour in (1, 2, 4)]
    data = [["Meter readings"], [], [None, "Date", "Time", "Load"], *rows, [None, "Total", None, 10.5]]
    path = write_workbook(tmp_path / "a.xlsx", notes=[["Year", 2024]], data=data, hidden=[[1], [2]])
    series = load_series(path)
    assert series.values.tolist() == [1.5, 3, 6]
    assert series.times.tolist() == [datetime(2024, 3, 1, hour) for hour in (1, 2, 4)]


@pytest.mark.parametrize(
    ("sheets", "cause"),
    [
        ({"a": [[1], [2]], "b": [[3], [4]]}, r"several sheets hold numbers \(a, b\)"),
        ({"a": [["x"], ["=1+1"]]}, "no sheet holds numbers"),
        ({"a": [["x"], [1], [], ["two\nlines"], [3], [5]]}, "line 4: 'two lines' is not a number"),
    ],
)
def test_bad_workbooks_are_named(tmp_path, sheets, cause):
    with pytest.raises(UserError, match=cause):
        load_series(write_workbook(tmp_path / "a.xlsx", **sheets))


def test_a_damaged_workbook_and_a_followed_one_are_refused(tmp_path, capsys):
    path = write(tmp_path / "a.xlsx", ["time", "load"], SERIES)
    assert main(["watch", str(path), "--follow"]) == 1
    assert "cannot be followed" in capsys.readouterr().err
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(UserError, match=r"a\.xlsx: it is damaged"):
        load_patterns(path)
