"""A user's code in a lab, beside the same code in a bare loop: python -m benchmarks.own_rules"""

import numpy as np

from benchmarks.watching import cpu_seconds
from tuisniff.models.custom.files import Script, Scripts
from tuisniff.sessions.revisions import revised
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup

ROUNDS = 3
CASES = [
    ("kmeans", 5, 26, 100_000),
    ("kmeans", 28, 200, 5000),
    ("som", 5, 25, 50_000),
    ("hopfield", 5, 0, 50_000),
]


def bare(kind, inputs, neurons):
    own = kind()
    rng = np.random.default_rng(0)
    own.reset(*([neurons] if neurons else []), inputs.shape[1], rng)
    for x in inputs:
        own.learn(x, own.shout(x).argmax(), rng) if neurons else own.learn(x, rng)


def session_of(name, side, neurons):
    settings = {"rule": name, "neurons": neurons} if neurons else {"model": name}
    return Session(Setup.of("bank" if neurons else "model", 0, None, (side, side), settings | {"noise": 20}))


def replay(session, script):
    revised(session, script, Script(script.name, script.text + "\n", trusted=True)).seek(session.now)


def main():
    print(
        "| Code | Inputs x neurons | Bare, steps/s | In its lab | Share | Share, as many steps again ", end=""
    )
    print("| 1,000 steps after an edit |\n" + "|---" * 7 + "|")
    for name, side, neurons, steps in CASES:
        inputs = session_of(name, side, neurons).lab.source.stream(0, steps).astype(float)
        kind = Scripts().load(name)
        sessions = (session_of(name, side, neurons) for _ in range(ROUNDS))
        rounds = [
            (
                cpu_seconds(bare, kind, inputs, neurons),
                cpu_seconds(each.advance, steps),
                cpu_seconds(each.advance, steps),
            )
            for each in sessions
        ]
        alone, hosted, later = np.min(rounds, axis=0)  # later, the measures are sampled far less often
        session = session_of(name, side, neurons)
        session.advance(1000)
        figures = f"{steps / alone:,.0f} | {steps / hosted:,.0f} | {alone / hosted:.0%} | {alone / later:.0%}"
        again = cpu_seconds(replay, session, session.lab.script)
        print(f"| `{name}` | {side**2} x {neurons or '–'} | {figures} | {again:.2f} s |", flush=True)


if __name__ == "__main__":
    main()
