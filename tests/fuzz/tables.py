"""Tables of patterns, points and series, as people write them, and then spoiled."""

import io
from datetime import datetime, timedelta

import numpy as np

from tests.fuzz.damage import play_with, spoiled_bytes
from tuisniff.core.errors import UserError
from tuisniff.labs.series.detectors import Detectors
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup
from tuisniff.stimuli.series.stream import SeriesStream
from tuisniff.stimuli.series.tail import tail
from tuisniff.stimuli.series.wording import format_times

CELLS = [
    "",
    " ",
    "-",
    "NA",
    "nan",
    "inf",
    "-inf",
    "1e999",
    "1e308",
    "-1e308",
    "1e-320",
    "3e38",
    "0",
    "9" * 30,
]
CELLS += [
    "1,5",
    "1.234",
    "1,234",
    "1 234",
    "5%",
    "$5",
    "(5)",
    "5 kg",
    "²",
    "٣",
    "1_0",
    "0x1f",
    "true",
    "1e",
    ".",
]
CELLS += [
    '"',
    '""',
    '"a,b"',
    '"a\nb"',
    "#",
    "//",
    "\t",
    "\x1b[2J",
    "\x0c",
    "\x85",
    "\0",
    "=1+1",
    "字",
    "Total",
]
CELLS += [
    "label",
    "id",
    "value",
    "time",
    "date",
    "year",
    "month",
    "hour",
    "t",
    "now",
    "25:00",
    "12:60",
    "1:2",
]
CELLS += [
    "0001-01-01",
    "9999-12-31 24:00",
    "2024-02-30",
    "01/02/03",
    "20240101",
    "1700000000",
    "1e18",
    "Jan 5",
]
CELLS += ["2024-01-01T00:00:00.123456789Z", "2024-01-01 00:00+99:99", "1677-01-01 00:00:00.000000001"]
CLOCKS = ["%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M:%SZ", "%d.%m.%Y %H:%M", "%m/%d/%y %I:%M %p", "%b %d %Y %H:%M:%S"]
CLOCKS += ["%Y%m%d%H%M", "%s", "%H:%M", "%Y-%m-%d|%H:%M", "%Y|%m|%d|%H", ""]
HEADINGS = {1: ["time"], 2: ["date", "time"], 4: ["year", "month", "day", "hour"]}


def spoiled(trial, header, rows):
    """A file of the table after a few blows, and the numbers of the rows that surely escaped them."""
    delimiter = trial.choice(",,,;;\t|")
    rows = [[cell.replace(".", ",") if delimiter == ";" else cell for cell in row] for row in rows]
    before = [(row, list(row)) for row in rows]
    rows = [list(header), *rows] if trial.random() < 0.8 else rows
    for _ in range(trial.randrange(4)):
        at = trial.choice([0, min(1, len(rows) - 1), len(rows) - 1, trial.randrange(len(rows))])
        column, cell = trial.choice([0, -1, trial.randrange(len(header))]), trial.choice(CELLS)
        blow = trial.choice(["cell", "cell", "column", "row", "extra row", "extra cell", "short row", "end"])
        trial.story.append(f"{blow} {at}, {column}: {cell!r}")
        for row in rows[at:] if blow == "column" else [rows[at]] if blow == "cell" else []:
            row[column % len(row)] = cell
        match blow:
            case "row":
                rows[at] = [cell] * len(header)
            case "extra row":
                rows.insert(at, trial.choice([[cell], list(header), trial.choices(CELLS, k=len(header))]))
            case "extra cell":
                rows[at].insert(column, cell)
            case "short row":
                rows[at] = rows[at][:column] or [""]
            case "end":
                del rows[at + 1 :]
    content = trial.choice(["\n", "\r\n"]).join([*map(delimiter.join, rows), ""]).encode()
    sound = [n for n, (row, was) in enumerate(before) if row == was and any(row is kept for kept in rows)]
    if trial.random() < 0.2:
        content, sound = spoiled_bytes(trial, content), []
    (path := trial.folder / "table.csv").write_bytes(content)
    return path, [] if b'"' in content else sound  # two stray quotes make one cell of all that lies between


def patterns(trial):
    pixels, top = trial.choice([4, 9, 16, 25]), trial.choice([1, 16, 255])
    names = trial.choice([[], ["0", "1", "2"], ["ring", "bar"]])
    rows = [
        [*trial.sample(names, bool(names)), *(str(trial.randint(0, top)) for _ in range(pixels))]
        for _ in range(trial.choice([2, 12, 130]))
    ]
    header = [*["label"][: len(names)], *(f"p{n}" for n in range(pixels))]
    _learn(trial, trial.choice(["bank", "bank", "stack", "model"]), *spoiled(trial, header, rows))


def points(trial):
    header = [*["length", "width", "mass", "age", "depth"][: trial.randint(2, 5)], "species"]
    rows = [
        [
            *(f"{trial.gauss(0, 3**n):.2f}" for n in range(len(header) - 1)),
            trial.choice(["oak", "ash", "elm"]),
        ]
        for _ in range(trial.choice([3, 12, 130]))
    ]
    _learn(trial, "bank", *spoiled(trial, header, rows))


def series(trial):
    path, sound = _series(trial)
    session = Session(Setup.of("series", path=path))
    if session.lab.source.names == ["level"]:
        assert set(sound) <= set(session.lab.source.values[:, 0]), "a sound row was lost or misread"
    _play(trial, session)


def stream(trial):
    """However its bytes arrive, it must give the rows that it gives when they come at once."""
    path, detectors = _series(trial)[0], Detectors(1, 0, {})
    for rows in filter(len, tail(io.FileIO(path))):
        detectors.ponder(np.column_stack(list(rows.values.values())), rows.times)
        assert rows.times is None or "NaT" not in format_times(rows.times)
    if any(blow.startswith("column") for blow in trial.story):
        return  # what a column holds is judged by the rows that have come
    content = path.read_bytes()
    try:
        whole, pieces = (_fed(content, size) for size in (len(content), trial.choice([97, 400])))
    except UserError:
        return
    assert pieces == whole


def _fed(content, size):
    stream = SeriesStream(["level"])
    batches = [*(stream.feed(content[at : at + size]) for at in range(0, len(content), size)), stream.close()]
    return [
        value for rows in batches for column in rows.values.values() for value in column[~np.isnan(column)]
    ]


def _series(trial):
    clock, step = trial.choice(CLOCKS), timedelta(hours=trial.choice([1, 1, 7, -1]))
    times = [f"{datetime(2024, 3, 11) + n * step:{clock}}" for n in range(trial.choice([4, 30, 130]))]
    rows = [[*(time.split("|") if clock else []), f"{trial.gauss(50, 20):.2f}"] for time in times]
    path, sound = spoiled(trial, [*HEADINGS.get(len(rows[0]) - 1, []), "level"], rows)
    return path, [float(rows[n][-1]) for n in sound]


def _learn(trial, lab, path, sound):
    session = Session(Setup.of(lab, path=path))
    values = session.lab.source.data["patterns"]
    assert (np.abs(values) <= 1).all()
    assert len(values) >= len(sound), "a sound row was lost"
    _play(trial, session)


def _play(trial, session):
    if trial.random() < 0.4:
        session.advance(140)
        play_with(trial, session)
