"""The layered network: how well neurons emulate their targets after long training.

OMP_NUM_THREADS=1 python benchmarks/layers.py [scores] [stability]
"""

import sys

import numpy as np

from tuisniff.labs.layers.measures import scores
from tuisniff.models.layers import IntraLearningNetwork
from tuisniff.studies.claims.layers import record, train

SIZE = 32
TRAINING = 30_000


def examine(network):
    return np.array(scores(network, record(network, 6000)))


def show(title, names, runs):
    print(title, flush=True)
    for name, values in zip(names, np.transpose(runs), strict=True):
        print(f"  {name:12}", *(f"{v.mean():.3g} ({v.min():.3g} to {v.max():.3g})".ljust(30) for v in values))


def report_scores():
    print("all layers, then layers 1, 2 and 3")
    names = "firing", "alive", "f1", "control"
    show("untrained, 5 seeds", names, [examine(IntraLearningNetwork(seed=seed)) for seed in range(5)])
    for settings, seeds in [
        ({}, 5),
        ({"suppression": 0}, 2),
        ({"targets": "anchored"}, 2),
        ({"targets": "anchored", "restraint": 0.6}, 2),
        ({"targets": "free"}, 2),
    ]:
        runs = [
            examine(train(IntraLearningNetwork(seed=seed, **settings), TRAINING)) for seed in range(seeds)
        ]
        show(f"{settings or 'defaults'}, {seeds} seeds", names, runs)


def report_stability():
    for targets in ("earlier", "anchored", "free"):
        firing, alive, f1, _ = examine(train(IntraLearningNetwork(targets=targets), 150_000))[0]
        print(f"{targets}, 150,000 steps: firing {firing:.2%}, alive {alive:.1%}, F1 {f1:.2f}", flush=True)


if __name__ == "__main__":
    parts = {
        "scores": report_scores,
        "stability": report_stability,
    }
    for part in sys.argv[1:] or parts:
        parts[part]()
