"""The stack: how well it tells sequences apart, what the article's two proposals do, and its speed.

Usage: python -m benchmarks.stack [transitions] [reward] [members] [speed]

Figures are means of 100 seeds, each scored on 100 fresh noisy copies of every sequence. There are 10 lower
and 15 upper neurons unless stated. The stack is far slower than two unconnected banks, because it takes one
input at a time: the upper bank hears each lower winner as it then was, and may reward it before the next.
"""

import sys
from time import process_time

import numpy as np

from tuisniff.models.stack import NeuronStack
from tuisniff.sessions.setup import Setup
from tuisniff.stimuli.walks import Walk
from tuisniff.studies.claims.lessons import PATTERNS, noisy
from tuisniff.studies.claims.stack import RING, train_and_test

SEEDS = 100


def report(names, noise, stops, seeds=SEEDS, **settings):
    runs = [list(train_and_test(seed, noise, stops, **settings)) for seed in range(seeds)]
    print(f"noise {noise:.0%}, {seeds} seeds, {settings}", flush=True)
    for name in names:
        values = np.array([[figures[name] for figures in each] for each in runs]).T
        cells = (
            f"{stop}: {v.mean():.4f} (least {v.min():.3f})" for stop, v in zip(stops, values, strict=True)
        )
        print(f"  {name:11}", *cells, sep="  ")


def report_transitions():
    for settings in {}, {"rule": "classic"}, {"rule": "classic", "neurons": 26, "upper_neurons": 26}:
        for noise in 0.5, 0.75:
            report(("sequences", "patterns"), noise, (100, 1000), **settings)
    report(("sequences",), 0.5, (100, 1000), moments=3, upper_neurons=30)
    report(("sequences",), 0.5, (100, 1000), walk=Walk(25), neurons=30, upper_neurons=60)
    report(("sequences",), 0.5, (100_000,), seeds=10)


def report_reward():
    for rule in "lasting", "classic":
        for noise in 0.5, 0.75:
            for settings in {}, {"reward": True}, {"reward": True, "reward_size": 0.1}:
                report(("sequences", "confidence"), noise, (60, 1000), rule=rule, **settings)


def report_members():
    for walk, moments in (Walk(6, 1, 2), 3), (Walk(6, 1, 3), 2), (Walk(6, 1, 2), 2):
        for on in False, True:
            report(("families", "sequences"), 0.5, (1000,), walk=walk, moments=moments, any_member=on)


def report_speed(steps=20_000):
    chance = np.random.default_rng(0)
    inputs = noisy(PATTERNS[RING.steps(0, chance.random((steps, 2)))], 0.5, chance)
    pairs = np.hstack([inputs, np.roll(inputs, -1, 0)])
    banks = NeuronStack()
    lab = Setup.of("stack").build()
    lab.tune(noise=50)
    jobs = {
        "the stack": lambda: NeuronStack().ponder(inputs),
        "with reward": lambda: NeuronStack(reward=True).ponder(inputs),
        "with any_member": lambda: NeuronStack(any_member=True).ponder(inputs),
        "the lab": lambda: lab.advance(steps),
        "two unconnected banks, in batches": lambda: (banks.lower.ponder(inputs), banks.upper.ponder(pairs)),
    }
    times = {name: [] for name in jobs}
    for _ in range(7):
        for name, job in jobs.items():
            start = process_time()
            job()
            times[name].append(process_time() - start)
    for name, taken in times.items():
        print(f"{name}: {steps / np.median(taken):,.0f} steps/s")


if __name__ == "__main__":
    for part in sys.argv[1:] or ("transitions", "reward", "members", "speed"):
        globals()[f"report_{part}"]()
