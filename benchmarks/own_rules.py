"""A user's code in a lab, beside the same code in a bare loop: python -m benchmarks.own_rules [NAME ...]"""

import sys
from inspect import signature
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.watching import cpu_seconds
from tuisniff.models.custom.files import Script
from tuisniff.sessions.revisions import revised
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup

ROUNDS = 3


class Case(NamedTuple):
    name: str
    data: str
    steps: int
    neurons: int = 0  # for a rule of the bank
    side: int = 0  # to stretch the patterns to


CASES = [
    Case("kmeans", "classic", 100_000, neurons=26),
    Case("kmeans", "classic", 5000, neurons=200, side=28),
    Case("som", "classic", 50_000, neurons=25),
    Case("growing", "moons", 50_000, neurons=26),
    Case("foldiak", "bars", 10_000),
    Case("hopfield", "classic", 50_000),
    Case("rbm", "digits", 20_000),
    Case("perceptron", "rings", 100_000),
    Case("perceptron", "digits", 100_000),
    Case("backprop", "moons", 20_000),
    Case("backprop", "digits", 20_000),
]


def session_of(case):
    settings = {"rule": case.name, "neurons": case.neurons} if case.neurons else {"model": case.name}
    if case.side:
        settings |= {"width": case.side, "height": case.side}
    return Session(Setup.of("bank" if case.neurons else "model", 0, Path(case.data), None, settings))


def bare_loop(case):
    """Return a function that trains the case's class with no lab, on inputs that are made beforehand."""
    lab = session_of(case).lab
    inputs = lab.source.stream(0, case.steps).astype(float)
    size = inputs.shape[1]
    own = lab.script.load()()
    rng = np.random.default_rng(0)

    def rule():
        own.reset(case.neurons, size, rng)
        for x in inputs:
            own.learn(x, own.shout(x).argmax(), rng)

    def rule_with_shouts():
        own.reset(case.neurons, size, rng)
        for x in inputs:
            shouts = own.shout(x)
            own.learn(x, shouts.argmax(), shouts, rng)

    def model():
        own.reset(size, rng)
        for x in inputs:
            own.learn(x, rng)

    if case.neurons:
        return rule_with_shouts if "shouts" in signature(own.learn).parameters else rule
    if not lab.is_classifier:
        return model
    labels = lab.labels.of_pattern[lab.source.latest].tolist()

    def classifier():
        own.reset(size, len(lab.labels.names), rng)
        for x, label in zip(inputs, labels, strict=True):
            own.learn(x, label, rng)

    return classifier


def replay(session, script):
    revised(session, script, Script(script.name, script.text + "\n", trusted=True)).seek(session.now)


def row(case):
    bare = bare_loop(case)
    rounds = []
    for _ in range(ROUNDS):
        session = session_of(case)
        first = cpu_seconds(session.advance, case.steps)
        second = cpu_seconds(session.advance, case.steps)  # the measures are now sampled far less often
        rounds.append((cpu_seconds(bare), first, second))
    alone, hosted, later = np.min(rounds, axis=0)
    session = session_of(case)
    session.advance(1000)
    again = cpu_seconds(replay, session, session.lab.script)
    data = f"{case.data}, {case.side}x{case.side}" if case.side else case.data
    cells = [f"`{case.name}`", data, f"{case.steps:,}", f"{case.steps / alone:,.0f}"]
    cells += [f"{alone / hosted:.0%}", f"{alone / later:.0%}", f"{again:.2f} s"]
    return f"| {' | '.join(cells)} |"


def main():
    print("| Code | Data | Steps | Bare, steps/s | In its lab | As many steps again | 1,000 after an edit |")
    print("|---" * 7 + "|")
    for case in CASES:
        if case.name in sys.argv[1:] or not sys.argv[1:]:
            print(row(case), flush=True)


if __name__ == "__main__":
    main()
