"""The series detector beside simple baselines and river: python -m benchmarks.series NAB_FOLDER [HELD_OUT]

The detector was designed on every second series of the Numenta Anomaly Benchmark, in sorted order. NAB_FOLDER
has those, and HELD_OUT has the rest, on which nothing is tuned. Nothing is random, so there is one run.
Brackets give the incidents found and the false alarms.

Each baseline has our quiet time, and the threshold that is best for it on NAB_FOLDER. "Groups left out" tests
that threshold, and not the design. The planted incidents are 192, in 64 made-up series of eight shapes.
Series of the same kinds, from other seeds, helped to choose the design.
"""

import sys
import time
from statistics import median

import numpy as np
import pandas as pd
from river import anomaly, preprocessing
from scipy.signal import lfilter

from benchmarks import nab
from tuisniff import SeriesDetector

KINDS = ("spike", "shift", "dropout", "stuck", "noisy", "drift")
SHAPES = ("daily", "weekly", "noise", "walk", "trend", "counts", "untimed", "days")


def planted(shape, seed):
    """A made-up series with three incidents. An alarm counts until 25 rows after one ends."""
    chance = np.random.default_rng([2024, seed, SHAPES.index(shape)])
    rows, step = (900, 86_400) if shape == "days" else (4000, chance.choice([300, 900, 3600]))
    row = np.arange(rows)
    noise = chance.standard_normal(rows)
    size = chance.uniform(2, 6)
    day = np.sin(2 * np.pi * row * step / 86_400)
    weekend = row * step // 86_400 % 7 > 4
    angle = 2 * np.pi * row / chance.uniform(30, 250)
    values = {
        "daily": 100 + 30 * day + size * noise,
        "weekly": 100 + np.where(weekend, 10, 35) * (np.tanh(3 * day) + 1) + size * noise,
        "noise": 100 + size * lfilter([0.6], [1, -0.8], noise),
        "walk": 500 + size / 2 * (noise + chance.standard_normal(rows).cumsum()),
        "trend": 100 + 20 * day + row / 20 + size * noise,
        "counts": chance.poisson(size**2 * (1 + day / 2)).astype(float),
        "untimed": 100 + 20 * np.sin(angle) + 10 * np.sin(2 * angle + 1) + size * noise,
        "days": 100 - 30 * weekend + 10 * np.sin(row / 58) + size * noise,
    }[shape]
    windows = []
    for number, kind in enumerate(chance.permutation(KINDS)[:3]):
        first = int(rows * (0.3 + 0.22 * number + chance.uniform(0, 0.1)))
        length = {"spike": 1, "drift": 80}.get(kind, chance.integers(12, 40))
        part = values[first : first + length]
        change = chance.choice([-1, 1]) * size * chance.uniform(4, 10)
        if kind == "shift":
            values[first:] += change / 1.5
        elif kind in ("dropout", "stuck"):
            part[:] = 0 if kind == "dropout" else part[0]
        else:
            part += change * (
                chance.normal(0, 0.4, length) if kind == "noisy" else np.linspace(1, 0, length)[::-1]
            )
        windows.append((first, first + length + 25))
    return nab.Labelled(
        values, None if shape == "untimed" else np.datetime64("2024-01-01", "s") + row * step, windows
    )


def measurements(file):
    """What our layers are shown."""
    return pd.DataFrame(SeriesDetector().ponder(file.values, file.times).measured)


def new_extreme(table):
    """How far a row goes beyond all before it, as a share of their range."""
    low = table.cummin()
    high = table.cummax()
    return (((high - low).diff() / (high - low)).fillna(0)).mean(axis=1).to_numpy()


def z_score(table):
    before = table.shift().expanding(24)
    return ((table - before.mean()).abs() / before.std()).fillna(0).clip(upper=1e6).max(axis=1).to_numpy()


def unseen_cells(table):
    """Lay 24 grids over each measurement's range so far, and count the cells that were never visited."""
    unseen = np.zeros(len(table))
    for values in table.bfill().to_numpy().T:
        extent = np.maximum.accumulate(values) - np.minimum.accumulate(values)
        grids = np.floor(8 * np.log2(np.maximum(extent, 1e-12)))[:, None] - np.arange(24)
        cells = np.floor((values - values[0])[:, None] / 2 ** (grids / 8) + 0.618034 * grids % 1)
        _, firsts = np.unique(grids * 1000 + cells, return_index=True)
        unseen += np.bincount(firsts // 24, minlength=len(table))
    unseen[:60] = 0
    return lfilter([1 / 6], [1, -5 / 6], unseen)


def half_space_trees(values):
    model = preprocessing.MinMaxScaler() | anomaly.HalfSpaceTrees(seed=0)
    scores = []
    for value in values.tolist():
        scores.append(model.score_one({"value": value}))
        model.learn_one({"value": value})
    return np.array(scores)


BASELINES = {
    "A new highest or lowest value": lambda file: new_extreme(pd.DataFrame(file.values)),
    "A z-score of the value": lambda file: z_score(pd.DataFrame(file.values)),
    "Our measurements: a new highest or lowest": lambda file: new_extreme(measurements(file)),
    "Our measurements: a z-score": lambda file: z_score(measurements(file)),
    "Our measurements: a plain set of seen cells": lambda file: unseen_cells(measurements(file)),
    "river's HalfSpaceTrees": lambda file: half_space_trees(file.values),
}


def spaced(level, threshold):
    """Alarms with our quiet time between them."""
    alarm = np.zeros(len(level), bool)
    last = -np.inf
    for row in np.flatnonzero(level >= threshold):
        if row - last > min(144, 10 + 0.03 * row):
            alarm[row] = True
            last = row
    return alarm


def ours(corpus, sensitivity=1, **settings):
    found = (
        SeriesDetector(sensitivity=sensitivity, **settings).ponder(*file[:2]) for file in corpus.values()
    )
    return {name: nab.tally(corpus[name], each.alarm) for name, each in zip(corpus, found, strict=True)}


def best(trials, names):
    """The setting that does best on the named files."""
    return max(trials, key=lambda setting: sum(trials[setting][name].points for name in names))


def groups_left_out(trials, corpus):
    """Each folder of files is scored with the setting that does best on the other folders."""
    others = {
        name: [other for other in corpus if other.split("/")[0] != name.split("/")[0]] for name in corpus
    }
    return nab.total(trials[best(trials, others[name])][name] for name in corpus).score


def show(tallies):
    tally = nab.total(tallies.values())
    return f"{tally.score:.1f} ({tally.found} of {tally.windows}, {tally.false} false)"


def scores(corpus):
    made = {f"{shape}/{seed}": planted(shape, seed) for shape in SHAPES for seed in range(8)}
    print("| Detector | NAB | NAB, groups left out | Planted incidents |\n|---|---|---|---|")
    trials = {sensitivity: ours(corpus, sensitivity) for sensitivity in np.geomspace(0.25, 4, 41)}
    left_out = groups_left_out(trials, corpus)
    print(f"| SeriesDetector | {show(ours(corpus, 1))} | {left_out:.1f} | {show(ours(made, 1))} |")
    for sensitivity in 0.5, 2:
        real = show(ours(corpus, sensitivity))
        invented = show(ours(made, sensitivity))
        print(f"| with sensitivity {sensitivity} | {real} | | {invented} |")
    for label, baseline in BASELINES.items():  # each gets the threshold that suits it best on NAB
        levels = {name: baseline(file) for name, file in corpus.items()}
        thresholds = np.quantile(np.concatenate(list(levels.values())), 1 - np.geomspace(2e-4, 0.1, 60))
        trials = {
            threshold: {name: nab.tally(corpus[name], spaced(levels[name], threshold)) for name in corpus}
            for threshold in thresholds[thresholds > 0]
        }
        chosen = best(trials, corpus)
        carried = {name: nab.tally(file, spaced(baseline(file), chosen)) for name, file in made.items()}
        print(
            f"| {label} | {show(trials[chosen])} | {groups_left_out(trials, corpus):.1f} | {show(carried)} |"
        )


def halves(designed_on, held_out):
    print("\n| Detector | Designed on | Held out | All |\n|---|---|---|---|")
    for label, schedule in ("SeriesDetector", True), ("with schedule off", False):
        seen = ours(designed_on, schedule=schedule)
        unseen = ours(held_out, schedule=schedule)
        print(f"| {label} | {show(seen)} | {show(unseen)} | {show(seen | unseen)} |")


def speeds():
    rows = 1_000_000
    values = 100 + 30 * np.sin(np.arange(rows) / 229) + np.random.default_rng(0).normal(0, 3, rows)
    times = np.datetime64("2024-01-01", "s") + 60 * np.arange(rows)
    contenders = {
        "river's HalfSpaceTrees": (20_000, lambda n: half_space_trees(values[:n])),
        "SeriesDetector, a million rows": (rows, lambda n: SeriesDetector().ponder(values[:n], times[:n])),
        "a row at a time": (20_000, lambda n: list(map(SeriesDetector().ponder, values[:n].tolist()))),
        "a row at a time, with times": (
            20_000,
            lambda n: list(map(SeriesDetector().ponder, values[:n], times)),
        ),
    }
    rates = {label: [] for label in contenders}
    for _ in range(3):
        for label, (count, work) in contenders.items():
            start = time.process_time()
            work(count)
            rates[label].append(count / (time.process_time() - start))
    print("\n| Detector | Rows a second | Ratio |\n|---|---|---|")
    peer = median(rates["river's HalfSpaceTrees"])
    for label, rate in rates.items():
        print(f"| {label} | {median(rate):,.0f} | {median(rate) / peer:.1f} |")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    scores(nab.load(sys.argv[1]))
    if len(sys.argv) == 3:
        halves(*map(nab.load, sys.argv[1:]))
    speeds()
