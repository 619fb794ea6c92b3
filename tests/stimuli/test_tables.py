"""Series as other programs export them, and what series and patterns must agree on."""

import subprocess
import sys
from datetime import datetime, timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tuisniff.core.errors import UserError
from tuisniff.stimuli.patterns import load_patterns
from tuisniff.stimuli.reading import SeveralColumns
from tuisniff.stimuli.series import load_series

pytestmark = pytest.mark.filterwarnings("error")

VALUES = [20.0, 1222.6, 25.02, -7.5, 980.25, 21.29, 3.0, 44.5]
HOURS = [datetime(2024, 3, 1, 20) + timedelta(hours=hour) for hour in range(8)]
DAYS = [datetime(2024, 2, 26) + timedelta(day) for day in range(8)]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("tables") / "table.csv"


@pytest.fixture(scope="module")
def read(path):
    def read(text, column=None):
        path.write_bytes(text.encode())
        return load_series(path, column)

    return read


def table(header, row, times=HOURS, values=VALUES):
    """Return a table's text, with each row made from the format `row`.

    Its fields are the time t, its Unix seconds u, the row's number n, the switches flag and on, and the
    value: v is 1222.6, e is 1.222,6 and g is 1 222,6.
    """
    lines = [header] if header else []
    for n, (t, v) in enumerate(zip(times, values, strict=True)):
        european = f"{v:,}".translate(str.maketrans(",.", ".,"))
        unix = (t - datetime(1970, 1, 1)) // timedelta(seconds=1)
        spaced = european.replace(".", "\u202f")
        lines.append(row.format(t=t, u=unix, n=n, v=v, e=european, g=spaced, flag=n % 3 // 2, on=n % 2 == 0))
    return "\n".join(lines) + "\n"


INFLUX = "#group,false,false,true,false,false,true\n#datatype,string,long,dateTime,dateTime,double,string\n"
LOGGER = '"TOA5","site","CR1000","1234"\n"TIMESTAMP","RECORD","AirT"\n"TS","RN","Deg C"\n"","","Avg"'
EXPORTS = [
    ("timestamp,sensor_id,temperature", "{t},7,{v}", "temperature"),
    ("timestamp,site,ok,door,load", "{t},7,{on},{flag},{v}", "load"),
    ("created_at,entry_id,field1", "{t} UTC,{n},{v}", "field1"),
    ("step,time,T", "{n}0,{t},{v}", "T"),
    ("when,sample,x", "{t},10{n},{v}", "x"),
    (",time,load", "{n},{t},{v}", "load"),
    (",0", "{t},{v}", "column 2"),
    ("timestamp,0", "{t},{v}", "column 2"),
    ("0,1", "{t},{v}", "column 2"),
    ("", "{u}.0,{v}", "column 2"),
    ("", "{v},{u}000", "column 1"),
    ("", "{n},{t},7,{v}", "column 4"),
    ("", "{u} {v}", "column 2"),
    ("recorded,x", "{u},{v}", "x"),
    ("name,tags,time,used", "mem,,{u}000000000,{v}", "used"),
    ("timeStamp,x", "{u}000000,{v}", "x"),
    ("time,unix_time,x", "{t},{u},{v}", "x"),
    ("time,response_time", "{t},{v}", "response_time"),
    ("ts,kw", "{t}+00,{v}", "kw"),
    ("ts,kw", "{t}.000000 -0500 EST,{v}", "kw"),
    ("ts,kw", "{t:%Y%m%d%H%M},{v}", "kw"),
    ("ts,kw", "{t:%Y%m%d %H%M%S},{v}", "kw"),
    ("ts,kw", "{t:%Y%m%dT%H%M%S}Z,{v}", "kw"),
    ("ts,kw", '"{t},000",{v}', "kw"),
    ("ts,kw", '"{t:%a, %d %b %Y %H:%M:%S} GMT",{v}', "kw"),
    ("ts,kw", '"{t:%A, %B %d, %Y %I:%M:%S %p}",{v}', "kw"),
    ("ts,kw", "{t:%d/%b/%Y:%H:%M:%S} +0100,{v}", "kw"),
    ("ts,kw", "{t:%d-%b-%y %H:%M},{v}", "kw"),
    ("ts,kw", "{t:%y-%m-%d %H:%M},{v}", "kw"),
    ("ts,kw", "{t:%d/%m/%Y %H:%M},{v}", "kw"),
    ("", "{t:%a %b %d %H:%M:%S} CET {t:%Y},{v}", "column 2"),
    ("Datum;Uhrzeit;Wert;", "{t:%d.%m.%Y};{t:%H:%M:%S};{e};", "Wert"),
    ("Date;Montant", "{t:%d/%m/%Y %H:%M};{g} €", "Montant"),
    ("Time,Date,x", "{t:%I:%M %p},{t:%m/%d/%Y},{v}", "x"),
    ("date,hour,x", "{t:%Y-%m-%d},{t.hour},{v}", "x"),
    ("No,year,month,day,hour,pm", "{n},{t.year},{t.month},{t.day},{t.hour},{v}", "pm"),
    ("time,x", '{t},"{e}"', "x"),
    ("time\tx", "{t}\t{e}", "x"),
    ("time|x", "{t}|{v}", "x"),
    ("time,x,", "{t},{v},", "x"),
    ("time,x,note", '{t},{v},"a;b\nc"', "x"),
    ('sep=,\n"Time","cpu{host=""a""}"', "{t},{v} °C", 'cpu{host="a"}'),
    (INFLUX + ",result,table,_start,_time,_value,_field", ",,0,2024-01-01T00:00:00Z,{t},{v},a", "_value"),
    (LOGGER, '"{t}",{n},{v}', "AirT"),
    ("# a note, of 2024\n" * 300 + "# time,x", "{t},{v}\n#{t},5", "x"),
    ("time,x", "{t},{v}\ntime,x", "x"),
]


@pytest.mark.parametrize(("header", "row", "name"), EXPORTS, ids=[f"{h[-30:]} {r}" for h, r, _ in EXPORTS])
def test_exports(read, header, row, name):
    series = read(table(header, row))
    assert (series.values.tolist(), series.times.tolist(), series.name) == (VALUES, HOURS, name)


@pytest.mark.parametrize("header", ["date,sales", "", "jour,sales"])
@pytest.mark.parametrize("date", ["%Y%m%d", "%d/%m/%y", "%m/%d/%Y", "%d %B %Y", "%Y.%m.%d.", "%Y年%m月%d日"])
def test_dates(read, header, date):
    series = read(table(header, f"{{t:{date}}},{{v}}", DAYS))
    assert (series.values.tolist(), series.times.tolist()) == (VALUES, DAYS)


@pytest.mark.parametrize("date", ["%Y-%m", "%Y%m", "%b %Y", "%d/%m/%Y", "%m/%d/%Y"])
def test_months(read, date):
    months = [datetime(2023 + month // 12, month % 12 + 1, 1) for month in range(8, 16)]
    assert read(table("date,x", f"{{t:{date}}},{{v}}", months)).times.tolist() == months


def test_times_of_day_run_on_past_midnight(read):
    times = read(table("time,x", "{t:%H:%M},{v}")).times
    assert times.tolist() == [datetime(1970, 1, 1, 20) + timedelta(hours=hour) for hour in range(8)]


@pytest.mark.parametrize("order", [1, -1])
def test_clocks_go_back_an_hour(read, order):
    clocks = ["02:00+02:00", "02:30+02:00", "02:00+01:00", "02:30+01:00", "03:00+01:00"]
    series = read("\n".join([f"2024-10-27T{c},{v}" for c, v in zip(clocks, VALUES, strict=False)][::order]))
    assert series.values.tolist() == VALUES[:5]
    assert [f"{time:%H:%M}" for time in series.times.tolist()] == [clock[:5] for clock in clocks]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        (",0", "{n},{v}"),
        ("0", "{v}"),
        ("0,1", "{n},{v}"),
        ("value", "{e}"),
        ("value", "{v:,}"),
        ("epoch,loss", "{n},{v}"),
        ("Time (s),x", "{n}.{flag}5,{v}"),
        ("year,x", "{n},{v}"),
        ("month,x", "{t:%b},{v}"),
    ],
)
def test_series_without_times(read, header, row):
    series = read(table(header, row))
    assert (series.values.tolist(), series.times) == (VALUES, None)


@pytest.mark.parametrize("values", [[5, 5, 5], [0, 1, 0], [1, 2, 3]])
def test_the_only_column_is_taken_whatever_it_holds(read, values):
    assert read(table("time,id,x", "{t},9,{v}", HOURS[:3], values)).values.tolist() == values


def test_a_column_that_starts_flat_is_still_a_measurement(read):
    rows = "".join(f"7,{0 if row < 500 else row % 7}.0\n" for row in range(600))
    assert read("site,rain\n" + rows).name == "rain"


def test_a_second_column_that_varies_late_is_asked_about(read, monkeypatch):
    monkeypatch.setattr("tuisniff.stimuli.tables.layout.BATCH", 2000)
    rows = [f"{10 * row},{3 * row % 7}.5,{3 * row % 5 if row > 200 else 0}\n" for row in range(300)]
    assert {read("n,heat,rain\n" + "".join(rows[:count])).name for count in (48, 49, 200)} == {"heat"}
    with pytest.raises(SeveralColumns, match="heat, rain"):
        read("n,heat,rain\n" + "".join(rows))


def test_several_columns_are_listed_and_each_can_be_chosen(read):
    text = table("time,id,Load,,x,x", "{t},{n},{v},{v}1,{v}2,{v}3")
    with pytest.raises(SeveralColumns, match=r"table\.csv: .*Load, column 4") as error:
        read(text)
    assert error.value.columns == ["Load", "column 4", "x (column 5)", "x (column 6)"]
    for number, name in enumerate(error.value.columns, 3):
        assert {read(text, way).name for way in (name, name.upper(), number, str(number))} == {name}
    assert read(text, 6).values[0] == 20.03
    assert read(text, "ID").values.tolist() == list(range(8))
    for column in 0, 7, "wind":
        with pytest.raises(UserError, match="there is no column"):
            read(text, column)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (table("date,x", "{t:%d} Mär {t:%Y},{v}", DAYS), "line 2: '26 Mär 2024' is not a date"),
        (table("", "2024-W1{n},{v}"), "line 1: '2024-W10' is not a date"),
        (table("timestamp,x", "day {n} noon,{v}"), "line 2: 'day 0 noon' is not a date"),
        (table("date,x", "24030{n},{v}"), "line 2: '240300' is not a date"),
        (table("time,x", "{u},{v}").replace("1709326800", "0"), "line 3: '0' is not a date"),
        (table("time,x", "{t},{v}").replace(str(HOURS[0]), "now"), "line 2: 'now' is not a date"),
        (table("time,x", "{t},{v}").replace(str(HOURS[3]), ""), "line 5: '' is not a date"),
        (table("time,x", "01/02/2024 1{n}:00,{v}"), "line 2: '01/02/2024 10:00' may be day first"),
        (table("date,time,x", "{t:%Y%m%d},{t.hour}00,{v}"), "line 6: '20240302 000' is not a date"),
        (table("", "{u}"), "no column of measurements"),
        (table("time,id", "{t},{n}"), "no column of measurements"),
        (table("time,x", "{t},{n},5"), "line 2: this row has more than 2 cells"),
        (table("time,x,", "{t},{n},5,"), "line 2: this row has more than 2 cells"),
        ("20,1\n21,29\n20,5\n", "'20,1' may be one number or two"),
        (table("", "{t},0,{n}5"), "'0,05' may be one number or two"),
        (table("", "{t},{v:,}", values=VALUES[1:] + VALUES[:1]), "'1,222.6' may be one number or two"),
        ("x;t\n7;1\n1?500;2\n3;3\n", "line 3: '1.500' is not a number"),
        ("x\n7\n1\x005\n3\n", "line 3: .* is not a number"),
        ('x,note\n7,a\n1,"b\n3,c\n', "a quote is left open"),
        ("x\n950 kB\n1.2 MB\n800 kB\n", "line 3: '1.2 MB' is not in the unit"),
        ("x\n950\n1.2 K\n800\n", "line 3: '1.2 K' is not in the unit"),
        ("value\ninf\n5\n7\n", "line 2: 'inf' is not a number"),
        (table("", "{u},{v}").replace("1709323200", "n/a"), "line 1: 'n/a' is not a date"),
        ("value\nabout 9\n5\n7\n", "line 2: 'about 9' is not a number"),
    ],
    ids=lambda value: "" if "\n" in value else value,
)
def test_what_cannot_be_read_gets_a_message(read, text, cause):
    with pytest.raises(UserError, match=cause):
        read(text)


@pytest.mark.parametrize(
    "cell", ["NA", "null", "None", "unavailable", "-", "#N/A", "#NV", "#WERT!", "\\N", "<NA>", " "]
)
def test_gaps(read, cell):
    assert np.array_equal(read(f"x;t\n1,5;1\n{cell};2\n3;3\n").values, [1.5, np.nan, 3], equal_nan=True)


@pytest.mark.parametrize("header", ["", "load\n"])
def test_a_gap_in_the_first_row_is_no_heading(read, header):
    assert np.array_equal(read(header + "NaN\n5\n2\n").values, [np.nan, 5, 2], equal_nan=True)


def test_another_column_can_show_the_decimal_mark(read):
    assert read("a;b\n1.200;0,5\n900;1\n", "a").values.tolist() == [1200, 900]


def test_money(read):
    assert read('x\n"$1,200.50"\n($3.00)\n-$4\n').values.tolist() == [1200.5, -3, -4]


def test_the_limit_on_rows(read, monkeypatch):
    monkeypatch.setattr("tuisniff.stimuli.series.table.MAX_ROWS", 7)
    with pytest.raises(UserError, match="at most 7 rows"):
        read(table("time,x", "{t},{v}"))


@settings(deadline=None, derandomize=True, max_examples=60)
@given(
    values=st.lists(st.floats(-1e3, 1e3), min_size=3, max_size=8).filter(lambda v: np.ptp(v) > 1),
    marks=st.sampled_from([",.", ";,", "\t.", "\t,", ",,"]),
    title=st.sampled_from(["", "My table\n\n", "# a comment\n", "Report\nRows{0}8\n"]),
    between=st.sampled_from(["", "\n", "{0}{0}\n", "# a comment\n"]),
    summary=st.sampled_from([None, ("Total", np.sum), ("average", np.mean), ("Mean:", np.mean)]),
)
def test_series_and_patterns_read_the_same_rows(read, path, values, marks, title, between, summary):
    delimiter, decimal = marks
    rows = [(f"row {n}", value) for n, value in enumerate(values)]
    if summary:
        label, statistic = summary
        rows.append((label, statistic(values)))
    numbers = [(name, f'"{value:.17e}"'.replace(".", decimal)) for name, value in rows]
    lines = [delimiter.join([name, *[number] * 4]) + "\n" for name, number in numbers]
    header = delimiter.join(["name", *"abcd"]) + "\n"
    series = read(title.format(delimiter) + header + between.format(delimiter).join(lines), "c")
    np.testing.assert_allclose(series.values, values, 1e-15, 1e-300)  # old pandas may miss a last digit
    pixels = load_patterns(path).values[:, 1, 0]
    np.testing.assert_allclose(pixels, 2 * (series.values - min(values)) / np.ptp(values) - 1, atol=1e-3)


@settings(deadline=None, derandomize=True, max_examples=60)
@given(
    start=st.datetimes(datetime(2002, 1, 1), datetime(2030, 1, 1)),
    step=st.sampled_from([1, 60, 3600, 86400, 7 * 86400]),
    date=st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%m/%d/%y", "%d %b %Y"]),
    clock=st.sampled_from([" %H:%M:%S", " %I:%M:%S %p", ",%H:%M:%S"]),
    order=st.sampled_from([1, -1]),
)
def test_times_are_right_or_called_ambiguous(read, start, step, date, clock, order):
    times = [start.replace(microsecond=0) + timedelta(seconds=step * row) for row in range(8)]
    try:
        found = read(table("", f"{{t:{date}{clock}}},{{v}}", times[::order])).times.tolist()
    except UserError as error:
        found = str(error)
    assert found == times or ("day first or month first" in found and "/" in date)


def test_pandas_waits_until_a_table_is_opened():
    script = "import sys, tuisniff.stimuli.series, tuisniff.stimuli.patterns; print('pandas' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"


@pytest.mark.parametrize("first", ["1,,2", "0,,1", "1,NA,2", ",1,2", "0,1,2"])
def test_a_first_row_that_counts_up_is_data_if_a_header_stands_above_it(tmp_path, first):
    (tmp_path / "a.csv").write_text(f"step,load,errors\n{first}\n2,5.5,0\n3,6.1,1\n4,5.2,7\n")
    assert load_series(tmp_path / "a.csv", "errors").values.tolist() == [int(first[-1]), 0, 1, 7]
