"""Two minutes of computing flat out, with history recorded: `python -m benchmarks.endurance [LAB...]`."""

import sys
import time

import numpy as np
import psutil

from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup
from tuisniff.sessions.timeline import weigh

SECONDS = 120
# The settings to run with, and the measure of what was learned.
WATCHED = {
    "bank": ({"rule": "lasting", "use_first": 25, "noise": 50}, "accuracy"),
    "sheet": ({}, "selectivity"),
    "pooling": ({}, "identified"),
    "anomaly": ({}, "auroc"),
    "layers": ({}, "guessed"),
    "stack": ({"noise": 50}, "told_apart"),
    "features": ({}, "shapes_f1"),
    "series": ({}, "anomaly"),
    "model": ({}, "recalled"),
}


def endure(lab):
    settings, measure = WATCHED[lab]
    session = Session(Setup.of(lab, settings=settings))
    readings = []
    history = 0
    memory = 0
    session.sides.setup.build().warm_up()
    began = time.process_time()
    while len(readings) < SECONDS // 10:
        session.advance(10**15, 0.5)
        history = max(history, weigh(session.timeline.snapshots))
        memory = max(memory, psutil.Process().memory_info().rss)
        if time.process_time() > began + 10 * (len(readings) + 1):
            readings.append(session.lab.all_measures()[measure])
    arrays = [a for a in session.lab.learner.state().values() if isinstance(a, np.ndarray)]
    finite = all(np.isfinite(array).all() for array in arrays)
    return (
        f"| {lab} | {session.now.step:,} | {history / 2**20:.0f} | {memory / 2**20:.0f} | `{measure}` "
        f"| {readings[0]:.2f} | {min(readings):.2f} | {readings[-1]:.2f} | {'yes' if finite else 'NO'} |"
    )


if __name__ == "__main__":
    print("| Lab | Steps | History, MB | Process, MB | Measure | At 10 s | Lowest | At the end | Finite |")
    print("|---" * 9 + "|")
    for lab in sys.argv[1:] or WATCHED:
        print(endure(lab), flush=True)
