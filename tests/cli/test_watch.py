import io
import json
import os
import signal
import subprocess
import sys

import numpy as np
import pytest

from tests.terminal import Terminal
from tuisniff import SeriesDetector
from tuisniff.cli import main
from tuisniff.stimuli.series import tail
from tuisniff.stimuli.series.shop import shop
from tuisniff.stimuli.series.wording import format_times

SERIES = shop(0)
TIMES = format_times(SERIES.times[:1200])
VISITS = SERIES.values[:1200]
SALES = shop(1).values[1200:2400]
HEADER = "time,visits,sales\n"
LINES = [f"{time},{a:g},{b:g}\n" for time, a, b in zip(TIMES, VISITS, SALES, strict=True)]
WATCH = [sys.executable, "-m", "tuisniff", "watch"]


def expected(values):
    return (np.flatnonzero(SeriesDetector().ponder(values, SERIES.times[:1200]).alarm) + 1).tolist()


@pytest.fixture
def watch(tmp_path, capsys):
    def watch(lines, *options):
        (tmp_path / "a.csv").write_text(HEADER + "".join(lines))
        status = main(["watch", str(tmp_path / "a.csv"), "--json", *options])
        out, err = capsys.readouterr()
        return status, [json.loads(line) for line in out.splitlines()], err

    return watch


def test_each_column_gets_a_detector(watch):
    status, alarms, _ = watch(LINES, "--column", "visits", "--column", "Sales")
    assert status == 0
    for name, values in ("visits", VISITS), ("sales", SALES):
        assert [alarm["row"] for alarm in alarms if alarm["column"] == name] == expected(values)
    outage = next(alarm for alarm in alarms if alarm["row"] == 564)
    assert outage == {
        "row": 564,
        "time": TIMES[563],
        "column": "visits",
        "value": 0,
        "level": outage["level"],
    }
    assert len(watch(LINES, "--column", "2", "--set", "sensitivity=8")[1]) > len(expected(VISITS))


def test_bad_rows_are_reported_and_change_no_alarm(watch):
    clean = watch(LINES, "--column", "visits")[1]
    status, alarms, err = watch(
        [*LINES[:300], "junk,\x1b[2J,1\n", '"open,1\n', *LINES[300:]], "--column", "visits"
    )
    assert (status, [(a["time"], a["level"]) for a in alarms]) == (
        0,
        [(a["time"], a["level"]) for a in clean],
    )
    assert "line 302" in err
    assert "\x1b" not in err


def test_a_file_with_its_newest_row_first_gives_the_same(watch, monkeypatch):
    monkeypatch.setattr(tail, "CHUNK", 8000)
    forwards, backwards = (watch(lines, "--column", "visits")[1] for lines in (LINES, LINES[::-1]))
    assert [alarm | {"row": 1201 - alarm["row"]} for alarm in backwards] == forwards


@pytest.mark.parametrize(
    ("lines", "options", "words"),
    [
        (LINES, [], "visits, sales"),
        (LINES, ["--column", "rain"], "no column 'rain'"),
        (LINES, ["--set", "noise=3"], "sensitivity"),
        ([], [], "no rows"),
    ],
)
def test_what_cannot_be_watched_is_refused(watch, lines, options, words):
    status, alarms, err = watch(lines, *options)
    assert (status, alarms) == (1, [])
    assert words in err


def test_an_alarm_is_printed_while_the_pipe_is_open_and_an_interrupt_is_quiet():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*WATCH, "-", "--column", "visits"], text=True, **pipes) as process:
        process.stdin.write(HEADER + "".join(LINES[:564]))
        process.stdin.flush()
        process.stdout.readline()
        assert process.stdout.readline().startswith("row 564  2024-01-24 11:00:00  visits 0 (expected ")
        process.send_signal(signal.SIGINT)
        assert (process.wait(), process.stderr.read()) == (130, "")


def test_on_a_terminal_rows_come_from_the_pipe_and_keys_from_the_keyboard(tmp_path):
    (tmp_path / "a").write_text(HEADER + "".join(LINES[:500]))
    (tmp_path / "b").write_text("junk,1,2\n" + "".join(LINES[500:600]))
    writer = "cat a; until [ -e go ]; do sleep 0.05; done; cat b"
    script = f"({writer}) | {' '.join(WATCH)} - --column visits"
    with Terminal("-c", script, command=["sh"], cwd=tmp_path) as terminal:
        terminal.shows("step 500")
        (tmp_path / "go").touch()
        terminal.shows("step 600")
        terminal.shows("2024-01-24 11:00")
        terminal.shows("line 502")
        terminal.send(",")
        terminal.shows("step 599")
        terminal.send("s1")
        terminal.shows("Saved to")
        terminal.send("q")
        terminal.until(lambda: terminal.process.poll() is not None)
        assert (terminal.process.returncode, terminal.cooked) == (0, True)


def test_run_and_sweep_take_a_column_and_name_it(tmp_path, capsys):
    (tmp_path / "a.csv").write_text(HEADER + "".join(LINES))
    data = ["pooling", "--data", str(tmp_path / "a.csv"), "--steps", "1200"]
    assert main(["run", *data]) == 1
    assert "visits, sales" in capsys.readouterr().err
    assert main(["run", *data, "--column", "sales", "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["column"], result["measures"]["alarms"]) == ("sales", len(expected(SALES)))
    grid = ["--vary", "sensitivity=1", "--jobs", "1", "--out", str(tmp_path / "out.csv")]
    assert main(["sweep", *data, "--column", "sales", *grid]) == 0
    assert "series of sales" in capsys.readouterr().out


def test_the_screen_asks_for_the_column_and_then_the_sensor(tmp_path):
    lines = [f"{host},{line}" for host in ("north", "south") for line in LINES]
    (tmp_path / "a.csv").write_text("host," + HEADER + "".join(lines))
    with Terminal(tmp_path / "a.csv") as terminal:
        terminal.shows("Which column")
        terminal.send("2")
        terminal.shows("sales where host=south")
        terminal.send("2")
        terminal.shows("Series sales where host=south · row 0 of 1,200")


@pytest.mark.filterwarnings("error")
def test_a_column_that_varies_late_stops_a_file_and_is_named_for_a_pipe(watch, monkeypatch):
    monkeypatch.setattr(tail, "CHUNK", 2000)
    lines = [f"{TIMES[n]},{900 if n == 1100 else 0},{SALES[n]}\n" for n in range(1200)]
    status, alarms, err = watch(lines)
    assert (status, alarms) == (1, [])
    assert "choose one of visits, sales" in err
    status, alarms, err = watch(lines[:1100])
    assert (status, {alarm["column"] for alarm in alarms}, err) == (0, {"sales"}, "")
    reader, writer = os.pipe()
    os.write(writer, (HEADER + "".join(lines[1080:1110])).encode())
    os.close(writer)
    [note] = [rows.note for rows in tail.tail(io.FileIO(reader)) if rows.note]
    assert note.startswith("watching sales, not visits")


@pytest.mark.parametrize("cell", ["9 MB", '"9,000"', "9,000"])
def test_a_number_that_is_skipped_fails_the_run_but_not_the_later_alarms(watch, cell):
    lines = [*LINES[:300], f"{TIMES[300]},{cell},1\n", *LINES[301:]]
    status, alarms, err = watch(lines, "--column", "visits")
    assert status == 1
    assert 564 in [alarm["row"] for alarm in alarms]
    assert "line 302" in err
    assert "a number was skipped in 1 of the rows" in err
