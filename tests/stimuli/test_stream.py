"""Reading a series while it is being written."""

from datetime import datetime, timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tuisniff.core.errors import UserError
from tuisniff.stimuli.reading import SeveralColumns
from tuisniff.stimuli.series.stream import SeriesStream

TIMES = [datetime(2024, 3, 1, 12) + timedelta(hours=hour) for hour in range(20)]
VALUES = [20.5 + hour * 7 % 11 for hour in range(20)]
TABLES = [
    ("time,load", "{t},{v}"),
    ("", "{t},7,{v}"),
    ("", "{u} {v}"),
    ("Meter,7\n\ntime,id,load", "{t},{u},{v}"),
    ("\ufeffZeit;Zähler\r", "{t:%d.%m.%Y %H:%M};{e}\r"),
    ("date,time,load", "{t:%m/%d/%Y},{t:%H:%M},{v}"),
]


def lines(row):
    """Fill in the format `row` with each time t, its Unix seconds u, and its value v (20.5) or e (20,5)."""
    return [
        row.format(t=t, v=v, e=str(v).replace(".", ","), u=(t - datetime(1970, 1, 1)).total_seconds()) + "\n"
        for t, v in zip(TIMES, VALUES, strict=True)
    ]


@settings(deadline=None, derandomize=True, max_examples=40)
@given(st.sampled_from(TABLES), st.integers(1, 90))
def test_the_rows_are_the_same_however_the_bytes_arrive(table, size):
    header, row = table
    data = (header + "\n" + "".join(lines(row))).rstrip().encode()
    stream = SeriesStream()
    parts = [*(stream.feed(data[at : at + size]) for at in range(0, len(data), size)), stream.close()]
    parts = [rows for rows in parts if len(rows)]
    assert np.concatenate([rows.values[stream.names[0]] for rows in parts]).tolist() == VALUES
    assert np.concatenate([rows.times for rows in parts]).tolist() == TIMES
    assert np.concatenate([rows.numbers for rows in parts]).tolist() == list(range(1, 21))


def test_named_columns_need_one_row_and_half_a_line_waits():
    stream = SeriesStream(["B", "a"])
    assert len(stream.feed("a,b,c\n1.5,2")) == 0
    rows = stream.feed("5,3\n4,,")
    assert (rows.times, rows.values["b"].tolist(), rows.values["a"].tolist()) == (None, [25], [1.5])
    rows = stream.close()
    assert (stream.names, rows.numbers.tolist(), rows.values["a"].tolist()) == (["b", "a"], [2], [4])
    assert np.isnan(rows.values["b"]).all()


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (b"2024-03-01 13:00,oops", "'oops' is not a number"),
        (b'2024-03-01 13:00,"1,200"', "'1,200' is ambiguous"),
        (b"2024-03-01 13:00,1,5", "this row has more than 2 cells"),
        (b"2024,5", "'2024' is not a date"),
        (b"\xff,5", "is not a date"),
        (b'2024-03-01 13:00,"5', "a quote is left open"),
    ],
)
def test_a_bad_row_is_reported_and_skipped(bad, cause):
    stream = SeriesStream()
    assert len(stream.feed("time,x\n2024-03-01 12:00,1\n")) == 1
    rows = stream.feed(bad + b"\n\ntime,x\n2024-03-01 14:00,3\n")
    assert (rows.numbers.tolist(), rows.values["x"].tolist()) == ([3], [3])
    [problem] = rows.problems
    assert problem.startswith("line 3: ")
    assert cause in problem


def test_an_endless_line_is_reported_when_it_ends():
    stream = SeriesStream()
    stream.feed("value\n1\n")
    for _ in range(3):
        assert len(stream.feed("x" * 600_000)) == 0
    rows = stream.feed("\n2\n")
    assert (rows.values["value"].tolist(), len(rows.problems)) == ([2], 1)


def test_a_choice_waits_for_ten_rows():
    stream = SeriesStream()
    text = lines("{t},{v},{v}")
    assert len(stream.feed("".join(text[:9]))) == 0
    with pytest.raises(SeveralColumns) as error:
        stream.feed(text[9])
    assert error.value.columns == ["column 2", "column 3"]


def test_a_column_that_is_not_there_is_refused():
    with pytest.raises(UserError, match="no column 'wind'"):
        SeriesStream(["wind"]).feed("time,x\n" + "".join(lines("{t},{v}")))


def test_dates_in_doubt_are_reported_once_and_refused_at_the_end():
    stream = SeriesStream()
    parts = [stream.feed(line) for line in ["time,x\n", *lines("{t:%d/%m/%Y %H:%M},{v}")[:5]]]
    assert (sum(map(len, parts)), sum(len(rows.problems) for rows in parts)) == (0, 1)
    with pytest.raises(UserError, match="day first or month first"):
        stream.close()


def test_a_bad_cell_is_a_gap_in_its_own_column():
    rows = SeriesStream(["a", "b"]).feed("a,b\n1,2\n900,ERR!x\nx!,y!\n3,4\n")
    assert (rows.numbers.tolist(), rows.values["a"].tolist()) == ([1, 2, 4], [1, 900, 3])
    assert (np.isnan(rows.values["b"]).tolist(), len(rows.problems)) == ([False, True, False], 2)


@pytest.mark.parametrize(("form", "hours"), [("%y-%m-%d", 24), ("%y/%m/%d", 24), ("%y-%m-%d %H:%M", 20)])
def test_a_short_year_that_comes_first_is_not_taken_for_a_day(form, hours):
    times = [datetime(2024, 3, 20) + timedelta(hours=hours * n) for n in range(20)]
    stream = SeriesStream()
    parts = [stream.feed(line) for line in ["date,v\n", *(f"{time:{form}},5\n" for time in times)]]
    assert [time for rows in parts if len(rows) for time in rows.times.tolist()] == times


def test_where_no_row_can_be_read_there_is_one_message():
    stream = SeriesStream()
    text = lines("{t:%b %d %H:%M:%S},{v}")
    assert not any(stream.feed(line).problems for line in ["time,x\n", *text[:9]])
    with pytest.raises(UserError, match=r"line 2: .* is not a date"):
        stream.feed(text[9])


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_other_encodings_are_refused_as_in_a_file(encoding):
    with pytest.raises(UserError, match="not UTF-8"):
        SeriesStream().feed("Zeit;Zähler\n".encode(encoding))
