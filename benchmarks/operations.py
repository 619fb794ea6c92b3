"""Rewinding, saving and exporting, in every lab: `python -m benchmarks.operations [CASE...]`.

Three labs are also timed at about ten times their usual size. Times are the process's CPU time.
"""

import sys
import tempfile
from pathlib import Path
from unittest import mock

import numpy as np

from benchmarks.watching import cpu_seconds, print_table
from tuisniff import load_patterns
from tuisniff.labkit.commands import Command
from tuisniff.sessions import savefile
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup
from tuisniff.studies.export import export, film

# A lab, its settings, the steps to run, and a parameter to compare.
CASES = {
    "bank": ("bank", {}, 10**5, {"gain": 0.5}),
    "260 neurons": ("bank", {"neurons": 260}, 10**6, {"gain": 0.5}),
    "sheet": ("sheet", {}, 20_000, {"suppression": 0}),
    "size 200": ("sheet", {"size": 200}, 20_000, {"suppression": 0}),
    "pooling": ("pooling", {}, 2000, {"rule": "forks"}),
    "20,000 steps": ("pooling", {}, 20_000, {"rule": "forks"}),
    "anomaly": ("anomaly", {}, 2000, {"rate": 0.04}),
    "layers": ("layers", {}, 3000, {"suppression": 0}),
    "stack": ("stack", {}, 20_000, {"reward": True}),
    "features": ("features", {}, 3000, {"suppression": False}),
    "series": ("series", {}, 3000, {"quiet": 72}),
    "model": ("model", {}, 2000, {"gain": 2}),
}


def operations(folder, lab, settings, steps, other):
    session = Session(Setup.of(lab, settings=settings))
    path = folder / "a.sniff"
    session.sides.setup.build().warm_up()
    at = session.timeline.moment_at
    seconds = {
        "the run itself": cpu_seconds(session.advance, steps),
        "step back": max(cpu_seconds(session.seek, at(steps - back)) for back in range(1, 1000, 111)),
        "seek anywhere": max(
            cpu_seconds(session.seek, at(steps * tenth // 10)) for tenth in (3, 7, 1, 5, 10)
        ),
        "save": cpu_seconds(lambda: savefile.save(session.as_saved(), path)),
        "open": cpu_seconds(lambda: Session.resume(savefile.load(path))),
    }
    for ending in ".png", ".csv", ".npz":
        seconds[f"export {ending}"] = cpu_seconds(export, session, folder / f"a{ending}")
    travel = film.travel
    seeks = []
    with mock.patch.object(film, "travel", lambda *arguments: seeks.append(cpu_seconds(travel, *arguments))):
        seconds["export .gif"] = cpu_seconds(export, session, folder / "a.gif")
    seconds["of which replaying"] = sum(seeks)
    seconds["start comparing"] = cpu_seconds(session.do, Command("compare", other))
    figures = {f"{name}, ms": f"{value * 1e3:,.0f}" for name, value in seconds.items()}
    return figures | {"a save, MB": f"{path.stat().st_size / 1e6:.1f}"}


def main(*titles):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        print_table({title: operations(folder, *CASES[title]) for title in titles or CASES})
        if titles:
            return
        chance = np.random.default_rng(0)
        rows = [",".join(map(str, [n % 10, *chance.integers(0, 256, 784)])) for n in range(1000)]
        header = ",".join(["label", *(f"p{n}" for n in range(784))])
        for thousands in 7, 70:
            (folder / "a.csv").write_text("\n".join([header, *rows * thousands]))
            seconds = cpu_seconds(load_patterns, folder / "a.csv")
            print(f"Loading {thousands},000 rows of 28x28 from CSV: {seconds:.1f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
