"""Loading a series from a table."""

from datetime import datetime, timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tuisniff.core.errors import UserError
from tuisniff.stimuli.series import load_series

TIMES = [datetime(2024, 3, 1, 22) + timedelta(hours=hour) for hour in range(6)]
VALUES = [1200.5, 980.25, 7.0, -3.5, 15000.0, 42.0]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("series") / "series.csv"

    def read(text, **options):
        path.write_bytes(text.encode())
        return load_series(path, **options)

    return read


def table(row, header="time,load\n", footer=""):
    """Return a table's text. `row` makes a line from a time and a value."""
    return header + "".join(row(t, v) + "\n" for t, v in zip(TIMES, VALUES, strict=True)) + footer


def plain(t, v):
    return f"{t},{v}"


def european(v):
    return f"{v:,}".translate(str.maketrans(",.", ".,"))


SPELLINGS = {
    "plain": table(plain),
    "no header": table(plain, ""),
    "windows": "\ufeff" + table(plain).replace("\n", "\r\n"),
    "titles": table(plain, "Meter,7\nExported,2024-05-01\n\nTime,Load\n,kW\n", "Total,18226\n,\n"),
    "newest first": "\n".join(table(plain, "").splitlines()[::-1]),
    "reversed columns": table(lambda t, v: f"{v}\t{t:%Y-%m-%dT%H:%M:%S}+01:00", "load\ttime\n"),
    "counter and text": table(lambda t, v: f"{t.hour},north,{t},{v}", "id,site,time,load\n"),
    "value among others": table(lambda t, v: f"{t},5,{v}", "time,other,Value\n"),
    "european": table(lambda t, v: f"{t:%d.%m.%Y %H:%M};{european(v)}", "sep=;\nZeit;Last\n"),
    "american": table(lambda t, v: f'{t:%m/%d/%y %I:%M %p},"${v:,}"'),
    "month names": table(lambda t, v: f'"{t:%b %d, %Y %H:%M}",{v:e}'),
    "date and clock": table(lambda t, v: f"{t:%Y/%m/%d},{t:%H:%M},{v}", "date,time,load\n"),
    "yfinance": table(plain, "Price,Close\nTicker,AAPL\nDate,\n"),
    "hour 24": table(plain).replace("03-02 00:00:00", "03-01 24:00"),
    "unix": table(lambda t, v: f"{(t - datetime(1970, 1, 1)).total_seconds():.0f},{v}"),
    "spreadsheet days": table(lambda t, v: f"{(t - datetime(1899, 12, 30)) / timedelta(1):.10f},{v}"),
}


@pytest.mark.parametrize("text", SPELLINGS.values(), ids=SPELLINGS)
def test_every_spelling_gives_the_same_series(read, text):
    series = read(text)
    assert series.values.tolist() == VALUES
    assert series.times.tolist() == TIMES
    assert series.period == 3600


@pytest.mark.parametrize(
    "text", ["3\n1\n4.5\n", "level\n3\n1\n4.5", "0,3\n1,1\n2,4.5", "t;x\n1;3\n2;1\n3;4,5"]
)
def test_times_are_optional(read, text):
    series = read(text)
    assert (series.values.tolist(), series.times, series.period) == ([3, 1, 4.5], None, None)


def test_a_column_can_be_chosen(read):
    series = read(table(lambda t, v: f"{t},5,{v}", "time,other,Load\n"), column="load")
    assert (series.name, series.values.tolist()) == ("Load", VALUES)
    with pytest.raises(UserError, match="time, load"):
        read(table(plain), column="wind")


@pytest.mark.parametrize("cell", ["", "NaN", "n/a", "#DIV/0!"])
def test_a_missing_value_keeps_its_row(read, cell):
    series = read(table(plain).replace("980.25", cell))
    assert np.isnan(series.values).tolist() == [False, True, False, False, False, False]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no rows of numbers"),
        ("time,load\n2024-01-01,5\n", "two values"),
        (table(plain).replace("1200.5", "about 9"), "line 2: 'about 9' is not a number"),
        (table(plain).replace("7.0", "inf"), "line 4: 'inf'"),
        (table(plain).replace("7.0", "7,5"), "line 4: this row has more than 2 cells"),
        (table(plain).replace("03-02 01", "13-02 01"), "line 5: .* is not a date"),
        (table(plain).replace("03-02 01", "02-02 01"), "line 5: its time is out of order"),
        ('time,x\n2024-01-01,"1,200"\n2024-01-02,900\n', "line 2: '1,200' is ambiguous"),
        ("time,x\n01/02/2024,1\n01/03/2024,2\n01/04/2024,3\n", "day first or month first"),
    ],
)
def test_a_file_that_will_not_do_names_the_cause(read, text, cause):
    with pytest.raises(UserError, match=f"series.csv: .*{cause}"):
        read(text)


CELLS = [
    "",
    "1",
    "2.5",
    "1,200",
    "-1e308",
    "1e308",
    "x",
    "time",
    "value",
    '"',
    "2024-01-01",
    "1/2/24",
    "9:30",
    "total",
]


@settings(deadline=None, max_examples=200)
@given(
    st.lists(st.lists(st.sampled_from(CELLS) | st.text(max_size=4), max_size=4), max_size=6),
    st.sampled_from(",;\t"),
)
def test_any_table_is_read_or_refused(read, rows, delimiter):
    try:
        series = read("\n".join(map(delimiter.join, rows)))
    except UserError:
        return
    assert np.isfinite(series.values).sum() >= 2


def test_a_ticker_is_no_heading(read):
    series = read(
        table(lambda t, v: f"{t},{v},5", "Price,Close,Volume\nTicker,AAPL,AAPL\nDate,,\n"), column="Close"
    )
    assert (series.name, series.values.tolist(), series.times.tolist()) == ("Close", VALUES, TIMES)


def test_one_number_far_down_settles_three_decimals(read):
    text = "t;v\n" + "".join(f"{n};{20 + n * n % 7}.300\n" for n in range(200))
    with pytest.raises(UserError, match="two or four places"):
        read(text)
    assert read(text + "200;0.500\n").values[[0, -1]].tolist() == [20.3, 0.5]


def test_months_may_be_digits_alone(read):
    series = read("Month,sales\n202311,5\n202312,9\n202401,4\n")
    assert series.times.tolist() == [datetime(2023, 11, 1), datetime(2023, 12, 1), datetime(2024, 1, 1)]
