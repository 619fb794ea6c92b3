"""Commands, tables and saves, small and large: python -m benchmarks.commands [WORD]

Times are seconds of CPU, workers included. With a word, only the rows whose names hold it are measured.
"""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import numpy as np
import pandas as pd
from PIL import Image

from tuisniff import load_patterns
from tuisniff.labkit.commands import Command
from tuisniff.sessions import savefile
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup
from tuisniff.stimuli.series import load_series
from tuisniff.studies.missions.progress import find_mission
from tuisniff.studies.missions.starting import solve

CHANCE = np.random.default_rng(0)
Job = Callable[[], object]


def seconds(job: Job, repeats: int = 2) -> float:
    def once() -> float:
        began = process_time() + sum(os.times()[2:4])
        job()
        return process_time() + sum(os.times()[2:4]) - began

    return min(once() for _ in range(repeats))


def python(*arguments: str) -> Job:
    return partial(subprocess.run, [sys.executable, *arguments], check=True, capture_output=True)


def command(line: str) -> Job:
    return python("-m", "tuisniff", *line.split())


def series(rows: int, clock: str, **style: str) -> tuple[Job, Job]:
    times = pd.date_range("2020-01-01", periods=rows, freq="5min").strftime(clock)
    frame = pd.DataFrame({"time": times, "load": CHANCE.normal(50, 9, rows).round(4)})
    frame.to_csv("table.csv", index=False, **style)
    theirs = partial(pd.read_csv, "table.csv", parse_dates=["time"], date_format=clock, **style)
    return partial(load_series, "table.csv"), theirs


def patterns(values: np.ndarray, headings: list[str], **style: str) -> tuple[Job, Job]:
    frame = pd.DataFrame(values, columns=headings).assign(label=CHANCE.choice(list("abc"), len(values)))
    frame.to_csv("table.csv", index=False, **style)
    return partial(load_patterns, "table.csv"), partial(pd.read_csv, "table.csv", **style)


def points(rows: int, **style: str) -> tuple[Job, Job]:
    return patterns(CHANCE.normal(0, 9, (rows, 4)).round(4), ["length", "width", "mass", "age"], **style)


def pixels(rows: int, side: int) -> tuple[Job, Job]:
    return patterns(CHANCE.integers(256, size=(rows, side**2)), [f"p{n}" for n in range(side**2)])


ISO = "%Y-%m-%d %H:%M:%S"
COMMAS = {"sep": ";", "decimal": ","}
TABLES = {
    "series, 1,000 rows": partial(series, 1000, ISO),
    "series, 200,000 rows": partial(series, 200_000, ISO),
    "series, 200,000 rows, day first, decimal commas": partial(series, 200_000, "%d.%m.%Y %H:%M", **COMMAS),
    "points, 150 x 4": partial(points, 150),
    "points, 200,000 x 4": partial(points, 200_000),
    "points, 200,000 x 4, decimal commas": partial(points, 200_000, **COMMAS),
    "patterns, 5,000 x 784": partial(pixels, 5000, 28),
    "patterns, 200 x 4,096": partial(pixels, 200, 64),
}


def photographs(folder: str, count: int, size: tuple[int, int]) -> None:
    Path(folder).mkdir(exist_ok=True)
    for number in range(count):
        grain = CHANCE.integers(90, 160, (48, 64, 3), np.uint8)
        Image.fromarray(grain).resize(size).save(f"{folder}/{number}.jpg")


def checking(good: int, suspects: int, size: tuple[int, int]) -> Job:
    photographs(f"good-{good}", good, size)
    photographs(f"suspects-{suspects}", suspects, size)

    def afresh() -> None:
        shutil.rmtree("home/checks", ignore_errors=True)
        command(f"check good-{good} suspects-{suspects}")()

    return afresh


def marking(mission: str, files: int) -> Job:
    Path(mission).mkdir()
    saved = solve(find_mission(mission)).session.as_saved()
    for number in range(files):
        savefile.save(saved, Path(f"{mission}/{number}.sniff"))
    return command(f"mark {mission} {mission}")


def sweeping(runs: int, count: int = 0) -> Job:
    """On the built-in patterns, or on so many of 28x28."""
    np.save("many.npy", CHANCE.random((count, 28, 28), np.float32))
    data = "--data many.npy" if count else ""

    def afresh() -> None:
        Path("sweep.csv").unlink(missing_ok=True)
        command(f"sweep bank --vary noise=0,20 --seeds {runs // 2} --steps 1000 --out sweep.csv {data}")()

    return afresh


def saving() -> Job:
    session = Session(Setup.of("bank"))
    for number in range(10_000):
        session.do(Command("pick", {"by": 1}) if number % 9 else Command("linger"))
    session.advance(1_000_000)
    return lambda: savefile.save(session.as_saved(), Path("long.sniff"))


def jobs() -> Iterator[tuple[str, Callable[[], Job]]]:
    """Each row's name, and what lays out its files and returns the job to time."""
    yield "`python -c pass`", partial(python, "-c", "pass")
    yield "`import tuisniff`", partial(python, "-c", "import tuisniff")
    for line in "--help", "run bank --steps 1", "missions":
        yield f"`tuisniff {line}`", partial(command, line)
    yield "`tuisniff new rule`", lambda: lambda: command(f"new rule {CHANCE.integers(10**9)}.py")()
    yield "`check`, 20 good and 100 suspects of 320x240", partial(checking, 20, 100, (320, 240))
    yield "`check`, 6 good and 4 suspects of 4000x3000", partial(checking, 6, 4, (4000, 3000))
    yield "`score kmeans --seeds 1`", partial(command, "score kmeans --seeds 1")
    yield "`sweep`, 100 runs of 1,000 steps", partial(sweeping, 100)
    yield "`sweep`, 20 such runs on 20,000 patterns of 28x28", partial(sweeping, 20, 20_000)
    yield "`mark`, 30 files of the first mission", partial(marking, "first-lesson", 30)
    yield "`mark`, 10 files of a pooling mission", partial(marking, "the-impostor", 10)
    yield "a long session, 10,000 actions and a million steps: saving", saving
    yield "a long session: opening", lambda: lambda: Session.resume(savefile.load(Path("long.sniff")))
    yield "a long session: `replay --check`", partial(command, "replay long.sniff --check")


def main(word: str = "") -> None:
    here = Path.cwd()
    environment = os.environ.copy()
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["TUISNIFF_HOME"] = f"{folder}/home"
        try:
            print("| Reading a table | tuisniff | `pandas.read_csv`, told how | Ratio |\n|---|---|---|---|")
            for name in (name for name in TABLES if word in name):
                ours, theirs = map(seconds, TABLES[name]())
                print(f"| {name} | {ours:.3f} s | {theirs:.3f} s | {ours / theirs:.1f} |", flush=True)
            command("run bank --steps 1")()  # so that no row pays for a cold cache
            print("\n| Job | CPU |\n|---|---|")
            for name, lay_out in jobs():
                if word in name:
                    print(f"| {name} | {seconds(lay_out(), 1):.2f} s |", flush=True)
        finally:
            os.chdir(here)
            os.environ.clear()
            os.environ.update(environment)


if __name__ == "__main__":
    main(*sys.argv[1:])
