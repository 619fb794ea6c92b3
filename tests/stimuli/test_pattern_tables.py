"""Patterns that are read from tables of pixels."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tuisniff.core.errors import UserError
from tuisniff.stimuli.patterns import load_patterns, read_text
from tuisniff.stimuli.patterns.tables import read_table

VALUES = [[[-1, 0], [1, -1]], [[1, 1], [0, -1]]]
UNNAMED = ["pattern 1", "pattern 2"]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("label,a,b,c,d\nx,0,1,2,0\ny,2,2,1,0", ["x", "y"]),
        ("0,1,2,0\n2,2,1,0\n", UNNAMED),
        ("x\t0\t1\t2\t0\ny\t2\t2\t1\t0", ["x", "y"]),
        ("0, 1, 2, 0, x\n2, 2, 1, 0, y", ["x", "y"]),
        (
            "\ufeffMine;;;;\r\n;;;;\r\nLabel;a;b;c;d\r\nx, y;0,0;0,5;1,0;0\r\n;;;;\r\n7;1;1;0,5;0",
            ["x, y", "7"],
        ),
        ('a,b,label,c,d\n0,"0,5","x,y",1,0\n1,1,03,.5,0', ["x,y", "03"]),
        (",0,1,2,3,label\n0,0,1,2,0,5\n1,2,2,1,0,6", ["5", "6"]),
        (",0,1,2,3\n0,0,1,2,0\n1,2,2,1,0", UNNAMED),
        ("id,label,a,b,c,d,,\n8,x,0,1,2,0,,\n9,y,2,2,1,0,,", ["x", "y"]),
        ("p10,p1,p2,p3\n0,0,1,2\n0,2,2,1", UNNAMED),
        ("label,a,b,c,d\nx,0,1,2,0\nlabel,a,b,c,d\ny,2,2,1,0\nTotal,2,3,3,0", ["x", "y"]),
        ("label,a,b,c,d\nx,0,1,2,0\ny,2,2,1,0\naverage,1,1.5,1.5,0\nTotal,2,3,3,0", ["x", "y"]),
        ("a,b,c,d\n0,1,2,0\n2,2,1,0\nAverage,1.5,1.5,0", UNNAMED),
        ("# by hand\nlabel,a,b,c,d\n#,0,1,2,0\n# a note\nsum,2,2,1,0", ["#", "sum"]),
        ("label,a,b,c,d,note\nx,0,1,2,0,checked\ny,2,2,1,0,redrawn", ["x", "y"]),
        ("1,2,3,4\n0,1,2,0\n2,2,1,0", UNNAMED),
        ("label,1x1,1x2,2x1,2x2\n5,0,1,2,0\n6,2,2,1,0", ["5", "6"]),
        ("label,1,2,3,4\n5,0,1,2,0\n6,2,2,1,0", ["5", "6"]),
        (",0,1,2,3\nx,0,1,2,0\ny,2,2,1,0", ["x", "y"]),
        ("1a,0%,50%,100%,0%\n2b,100%,100%,50%,0%", ["1a", "2b"]),
        ('0,"1,000.0","2,000",0\n"2,000","2,000","1,000",0', UNNAMED),
        ("0.0e+00 1.0e+00 2.0e+00 0.0e+00\n2.0e+00 2.0e+00 1.0e+00 0.0e+00", UNNAMED),
        ("7,0,100,200,0\n3,200,200,100,0", ["7", "3"]),
    ],
)
def test_tables_as_people_save_them(tmp_path, text, names):
    (tmp_path / "a.csv").write_bytes(text.encode())
    patterns = load_patterns(tmp_path / "a.csv")
    assert (patterns.values.tolist(), patterns.names) == (VALUES, names)


def test_a_header_of_column_numbers_is_no_pattern():
    patterns = read_table(["0,1,2,3,4,5,6,7,8", "0,1,0,1,1,1,0,1,0"])
    assert patterns.values.tolist() == [[[-1, 1, -1], [1, 1, 1], [-1, 1, -1]]]


def test_column_numbers_head_a_blank_pattern_but_not_another_ramp():
    assert len(read_table(["0,1,2,3", "0,0,0,0", "1,1,1,1"])) == 2
    assert len(read_table(["0,1,2,3", "3,2,1,0"])) == 2
    assert len(read_table(["0,1,2", "0.13,0.79,0.78", "0.8,0.11,0.13"], (3, 1))) == 2


def test_rows_and_line_numbers_run_on_through_batches(monkeypatch):
    monkeypatch.setattr("tuisniff.stimuli.tables.layout.BATCH", 10)
    rows = [f"n{row};0,5;{row};0;0" for row in range(9)]
    patterns = read_table(rows)
    assert patterns.names == [f"n{row}" for row in range(9)]
    assert patterns.values[:, 0].tolist() == [[-0.875, row / 4 - 1] for row in range(9)]
    with pytest.raises(UserError, match="line 10: column 4: 'x'"):
        read_table([*rows, "n;0;0;x;0"])


def test_a_size_is_width_then_height():
    assert read_table(["1,0,0,0,0,1"], (3, 2)).values.tolist() == [[[1, -1, -1], [-1, -1, 1]]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no rows"),
        ("label,a,b", "no rows"),
        ("0,1,2,0\n\n1,2", "line 3: column 3 is empty"),
        ("0,1,2,0\n1,2,3,4,5", "line 2: this row has more than 4 cells"),
        ("0,1,2,0\n1,,3,4\n1,2,3,4", "line 2: column 2 is empty"),
        ("0,1,2,0\n1,n/a,3,4\n1,2,3,4", "line 2: column 2: 'n/a' is not a number"),
        ("n/a,1,2,0\n1,2,3,4", "line 1: column 1: 'n/a' is not a number"),
        ("0,1,2,0\n1,nan,3,4\n1,2,3,4", "line 2: column 2: 'nan'"),
        (",1,2,0\n1,2,3,4", "line 1: column 1 is empty"),
        ("0;1.200;2;0", "line 1: column 2: '1.200' is ambiguous"),
        ("0,1,2,0,1,2", "6 values make no square"),
        ("1,0,0,0,1\n2,0,0,0,3", "head the column 'label'"),
    ],
)
def test_faults_name_line_and_cause(text, cause):
    with pytest.raises(UserError, match=cause):
        read_table(text.splitlines())


@settings(deadline=None, derandomize=True, max_examples=300)
@given(st.lists(st.sampled_from([*'012,,,;\t\n\n".#- ', "label", "id", "total", "1e38", "p1"]), max_size=30))
def test_any_text_gives_patterns_or_a_message(pieces):
    for read in read_table, read_text:
        try:
            patterns = read("".join(pieces).splitlines(keepends=True))
        except UserError:
            continue
        assert len(patterns.names) == len(patterns)
        assert np.abs(patterns.values).max() <= 1


@pytest.mark.parametrize(
    "array", [np.float32(VALUES), np.uint8(np.add(VALUES, 1) * 100), np.add(VALUES, 1).reshape(2, 4) / 2]
)
def test_arrays(tmp_path, array):
    np.save(tmp_path / "a.npy", array)
    assert load_patterns(tmp_path / "a.npy").values.tolist() == VALUES


@pytest.mark.parametrize(
    "array", [np.array([{}]), np.full((1, 2, 2), np.nan), np.zeros((0, 4)), np.ones((1, 65, 2))]
)
def test_bad_arrays(tmp_path, array):
    np.save(tmp_path / "a.npy", array)
    with pytest.raises(UserError, match=r"a\.npy"):
        load_patterns(tmp_path / "a.npy")


def test_a_truncated_array(tmp_path):
    np.save(path := tmp_path / "a.npy", np.zeros((9, 5, 5)))
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(UserError, match="truncated"):
        load_patterns(path)
