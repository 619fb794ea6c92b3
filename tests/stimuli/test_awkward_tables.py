"""Tables that could be misread in silence. A file and a stream must give the same series, or both object."""

import io
import json
from datetime import datetime, timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tuisniff.core.errors import UserError
from tuisniff.stimuli.reading import SeveralColumns
from tuisniff.stimuli.series import load_series
from tuisniff.stimuli.series.stream import SeriesStream
from tuisniff.stimuli.series.tail import tail

pytestmark = pytest.mark.filterwarnings("error")

VALUES = [20.25 + n * n % 11 for n in range(14)]
HOURS = [datetime(2024, 3, 1, 6) + timedelta(hours=n) for n in range(14)]
LINUX = "Linux 6.1.0 (box) \t03/14/24 \t_x86_64_\t(2 CPU)\n\n"


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    path = tmp_path_factory.mktemp("awkward") / "table.txt"

    def save(text):
        path.write_text(text)
        return path

    return save


def table(header, row, footer=""):
    """`row` is a format of the time t, the row's number n, its value v or e, and another value w."""
    rows = [
        row.format(t=t, n=n, v=v, e=str(v).replace(".", ","), w=90.5 - n % 4)
        for n, (t, v) in enumerate(zip(HOURS, VALUES, strict=True), 1)
    ]
    return "\n".join([header, *rows, footer])


def line_by_line(text, column):
    """Feed a stream one line at a time, and return its batches, which must have no problems."""
    stream = SeriesStream([column] if column else [])
    batches = [*map(stream.feed, text.splitlines(keepends=True)), stream.close()]
    assert not any(rows.problems for rows in batches)
    return list(filter(len, batches))


def values_of(batches):
    return [value for rows in batches for values in rows.values.values() for value in values]


SAR = "{t:%H:%M:%S}     CPU   %user   %idle"
VMSTAT = "procs ---cpu--- ---timestamp---\n r  b  us  id   UTC"
ONE_READING = {
    "R": ('"w"\t"load"', '"{n}"\t{w}\t{v}', "load"),
    "R, spaces": ('"w" "load"', '"car {n}" {w} {v}', "load"),
    "R, commas": ('"load","w"', '"{n}",{v},{w}', "load"),
    "R, empty last column": ('"load"\t"w"', '"{n}"\t{v}\t', "load"),
    "R, one column": ('"load"', '"{n}" {v}', "load"),
    "iostat": (LINUX, "avg-cpu:  %user  %idle\n          {v}  {w}\n", "%user"),
    "sar": (LINUX + SAR.format(t=datetime(2024, 3, 1, 5)), "{t:%H:%M:%S}  all  {v}  {w}", "%user"),
    "sar, repeated header": (LINUX, SAR + "\n{t:%H:%M:%S}  all  {v}  {w}\n", "%user"),
    "sar, 12 hours": (LINUX + "05:00:00 AM  CPU  %user  %idle", "{t:%I:%M:%S %p}  all  {v}  {w}", "%user"),
    "sar, decimal commas": (LINUX + "05:00:00  CPU  %user  %idle", "{t:%H:%M:%S}  all  {e}  0,00", "%user"),
    "vmstat": ("", VMSTAT + "\n 1  0  {v}  {w} {t}", "us"),
    "gnuplot": ("# w load", "{w} {v}", "load"),
    "comment": ("# measured by me", "{w} {v}", "2"),
    "tabs and spaces": ("w n load", "{w}   {n}\t{v}", "load"),
    "date and time": ("time load", "{t} {v}", "load"),
    "unused notes": ("time,load,note", "{t},{v}", "load"),
    "line breaks": ("time,host,load", '{t},"web\n\n{n}, or so",{v}', "load"),
    "records": ("", '{{"at": "{t}", "say": "a \\" |", "cpu": {{"load": {v}}}}}', "cpu.load"),
}


@pytest.mark.parametrize(("header", "row", "column"), ONE_READING.values(), ids=ONE_READING)
def test_each_heading_is_over_its_own_column(save, header, row, column):
    text = table(header, row, "Average:     all  25.00  89.00" if "all" in row else "")
    series = load_series(save(text), column)
    assert series.values.tolist() == VALUES
    if "{t" in row:
        assert [time.hour for time in series.times.tolist()] == list(range(6, 20))
    batches = line_by_line(text, column)
    assert values_of(batches) == VALUES
    assert [number for rows in batches for number in rows.numbers] == list(range(1, 15))


MISFITS = [
    ("w\tload", "{n}\t{w}\t{v}", "line 2: this row has more than 2 cells, but the header on line 1"),
    ("w,load,kind", "{n},{w},{v},oak", "give each column a heading"),
    ('"time";"load"', '"{t}";{w};{v}', "give each column a heading"),
    ("host,time,load", "{t},{v}", "line 1: the header has 3 cells, but the rows have 2"),
    ("time\tw\tload", "{t}\t{v}", "the header has 3 cells"),
    ("wind speed load", "{w} {v}", "quote any that has a space"),
    ("", "1{n:02} 250", "'101 250' may be one number or several"),
]


@pytest.mark.parametrize(("header", "row", "cause"), MISFITS)
def test_columns_that_cannot_be_told_are_refused(save, header, row, cause):
    with pytest.raises(UserError, match=cause):
        load_series(save(table(header, row)), "load")
    with pytest.raises(UserError, match=cause):
        line_by_line(table(header, row), "load")


def test_between_spaces_a_missing_cell_is_no_gap(save):
    with pytest.raises(UserError, match="line 16: this row has fewer than 3 cells; write NA"):
        load_series(save(table("n load w", "{n} {v} {w}", "15 90.5")), "load")


def in_turn(header, first, second):
    """Return a table in which the rows of two sensors alternate."""
    return table(header, f"{first}\n{second}")


def in_blocks(header, first, second):
    """Return a table in which all of one sensor's rows come before the other's."""
    return table(header, first) + table("", second)


SENSORS = {
    "entity_id=a": in_blocks("entity_id,load,last_changed", "a,{v},{t}", "b,{w},{t}"),
    "what=heat": in_blocks("what,load,time", "heat,{v},{t}", "rain,{w},{t}"),
    "sensor=a": in_blocks("sensor,load", "a,{v}", "b,{w}"),
    "index=0": in_turn("timestamp, index, load", "{t}.137, 0, {v} %", "{t}.139, 1, {w} %"),
    "CPU=all": table("05:00:00 CPU load w", "{t:%T} all {v} 0.5\n{t:%T} 0 {w} 0.5\n{t:%T} 1 {w} 0.5"),
    "slot=3": in_turn("time,slot,load", "{t},3,{v}", "{t},4,{w}"),
    "sensor_id=7": in_turn("time,sensor_id,load", "{t},7,{v}", "{t:%F %H}:30,9,{w}"),
    "kind=x": in_turn("time,kind,load", "{t},x,{v}", "{t:%F %H}:30,y,{w}"),
    "of=x": in_turn("time,of,load", "{t},x,{v}", "{t},y,{w}").replace("\n2024-03-01 07:00:00,y,88.5", ""),
    "host=a": in_turn(
        "", '{{"ts": "{t}", "host": "a", "load": {v}}}', '{{"ts": "{t}", "host": "b", "load": 1}}'
    ),
}


@pytest.mark.parametrize(("condition", "text"), SENSORS.items(), ids=SENSORS)
def test_sensors_are_not_merged_and_one_can_be_chosen(save, condition, text):
    choice = f"load where {condition}"
    with pytest.raises(SeveralColumns, match=f"several series.*--column '{choice}'") as error:
        load_series(save(text), "load")
    assert error.value.columns[0] == choice
    assert error.value.columns[-1].endswith("=*")
    with pytest.raises(SeveralColumns, match=choice):
        line_by_line(text, "load")
    assert load_series(save(text), choice).values.tolist() == VALUES
    assert values_of(line_by_line(text, choice)) == VALUES


def test_sensors_may_be_merged_on_request_but_not_misnamed(save):
    path = save(SENSORS["index=0"])
    assert len(load_series(path, "load where index=*").values) == 28
    with pytest.raises(UserError, match="there is no row of load where index=2"):
        load_series(path, "load where index=2")
    with pytest.raises(UserError, match="the same `where`"):
        list(tail(io.FileIO(path), ["load where index=0", "load where index=1"]))


def test_a_sensor_that_is_added_later_is_noticed(save):
    rows = [f"{n % 9}.5,{index}\n" for n in range(300) for index in range(1 if n < 200 else 2)]
    with pytest.raises(SeveralColumns, match="load where index=0"):
        load_series(save("load,index\n" + "".join(rows)), "load")


def test_two_labels_are_asked_for_in_turn(save):
    rows = "{t},a,x,{v}\n{t},a,y,{w}\n{t},b,x,{w}\n{t},b,y,{w}"
    path = save(table("time,host,metric,value", rows))
    with pytest.raises(SeveralColumns, match="value where host=a and metric=x"):
        load_series(path, "value where host=a")
    assert load_series(path, "value where host=a and metric=x").values.tolist() == VALUES


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("host", ["old"] * 20 + ["new"] * 20),
        ("host", ["a"] * 20 + ["standby"] + ["a"] * 19),
        ("status", ["ok", "ok", "warn", "ok", "down"] * 8),
        ("dow", ["Mon", "Tue", "Wed", "Thu", "Fri"] * 8),
        ("phase", [0, 1, 2, 3] * 10),
        ("cpu", [3, 4, 4, 3, 5] * 8),
        ("id", list(range(20)) * 2),
        ("name", [f"event {n}" for n in range(40)]),
    ],
)
def test_other_labels_leave_one_series(save, heading, cells):
    rows = [f"{HOURS[0] + timedelta(hours=n)},{cell},{n % 7}.5" for n, cell in enumerate(cells)]
    assert len(load_series(save("\n".join([f"time,{heading},load", *rows])), "load").values) == 40


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["950 ms", "2.50 s", "800 ms", "500 µs"], [950, 2500, 800, 0.5]),
        (["2 s", "500 ms", "250 ms", "1 min"], [2, 0.5, 0.25, 60]),
        (["0 B", "512 MiB", "1.5 GiB"], [0, 512, 1536]),
        (["900 W", "1.25 kW", "NaN"], [900, 1250, np.nan]),
    ],
)
def test_units_with_an_exact_ratio_are_converted_to_the_first(save, cells, values):
    text = "\n".join(["load", *cells])
    np.testing.assert_allclose(load_series(save(text)).values, values)
    np.testing.assert_allclose(values_of(line_by_line(text, "load")), values)


def test_dates_are_not_judged_by_a_first_batch_that_spans_one_day(save, monkeypatch):
    monkeypatch.setattr("tuisniff.stimuli.tables.layout.BATCH", 2000)
    monkeypatch.setattr("tuisniff.stimuli.series.tail.CHUNK", 1000)
    times = [datetime(2024, 3, 20) + timedelta(minutes=5 * n) for n in range(700)]
    path = save("time,load\n" + "".join(f"{time:%y/%m/%d %H:%M},5\n" for time in times))
    assert load_series(path).times.tolist() == times
    assert [time for rows in tail(io.FileIO(path)) if len(rows) for time in rows.times.tolist()] == times


def test_two_stray_quotes_do_not_swallow_the_rows_between_them(save):
    text = table("n,load,note", "{n},{v},").replace("\n2,21.25,", '\n2,21.25,"a').replace("\n9,", '\n9",')
    with pytest.raises(UserError, match="line 3: a quote is left open"):
        load_series(save(text), "load")


CELLS = ["", "NA", "oops", "1,200", "2.5 s", "3 MB", '"', '"a\nb"', '"7"', "\0", "2042-01-01 00:00", "b", "#"]


@st.composite
def spoiled_tables(draw, live=False):
    """Draw the text of a table with up to two bad cells, and perhaps a wrong header or two sensors.

    A `live` one runs forwards and starts with sound rows, since a stream must go by those.
    """
    unit = draw(st.sampled_from(["", " ms"]))
    hosts = draw(st.sampled_from(["a", "a", "a", "ab"]))
    rows = [
        [f"{time:%FT%R}", hosts[n % len(hosts)], f"{value}{unit}"]
        for n, (time, value) in enumerate(zip(HOURS, VALUES, strict=True))
    ]
    if not live and draw(st.booleans()):
        rows.reverse()
    for _ in range(draw(st.integers(0, 2))):
        cell = draw(st.sampled_from(CELLS))
        row = draw(st.sampled_from(rows[4:] if live else rows))
        column = draw(st.integers(0, 2))
        row[column] = cell
    header = draw(
        st.sampled_from([["time", "host", "load"]] * 6 + [["time", "load"], ["a", "b", "load", "c"]])
    )
    delimiter = draw(st.sampled_from([*",;\t", "records"]))
    if delimiter == "records":
        return "\n".join(json.dumps(dict(zip(header, row, strict=False))) for row in rows)
    return "\n".join(map(delimiter.join, [header, *rows]))


def check_agreement(path, watch):
    """Check that `watch` gives the series that loading gives, or that both find fault with it."""
    try:
        series = load_series(path, "load")
    except UserError:
        series = None
    try:
        batches = watch()
    except UserError:
        assert series is None
        return
    assert any(rows.problems for rows in batches) == (series is None)
    if series is not None:
        np.testing.assert_array_equal(values_of(batches), series.values)
        assert np.concatenate([rows.times for rows in batches if len(rows)]).tolist() == series.times.tolist()


@settings(max_examples=60)
@given(spoiled_tables())
def test_watching_a_file_agrees_with_loading_it(save, text):
    path = save(text)
    check_agreement(path, lambda: list(tail(io.FileIO(path), ["load"])))


@settings(max_examples=40)
@given(spoiled_tables(live=True), st.integers(20, 200))
def test_a_stream_agrees_with_loading_it_however_it_arrives(save, text, size):
    stream = SeriesStream(["load"])
    pieces = [text[start : start + size] for start in range(0, len(text), size)]
    check_agreement(save(text), lambda: [*map(stream.feed, pieces), stream.close()])
