"""`tuisniff.run` beside the command line and a bare loop: python -m benchmarks.python_calls

Times are seconds of CPU. The bare loop calls the learner on inputs that were made beforehand.
"""

import runpy
from functools import partial

import numpy as np

import tuisniff
from benchmarks.commands import command, python, seconds
from tuisniff.core.files import bundled
from tuisniff.sessions.setup import Setup

REPEATS = 3
CASES = [("lasting", 1_000_000), ("som", 1000), ("som", 100_000)]


def bare(rule: str, inputs: np.ndarray) -> None:
    if rule == "lasting":
        tuisniff.NeuronBank(inputs.shape[1], rule=rule).ponder(inputs)
        return
    own = som_class()()
    rng = np.random.default_rng(0)
    own.reset(26, inputs.shape[1], rng)
    for x in inputs:
        own.learn(x, own.shout(x).argmax(), rng)


def som_class() -> type:
    return runpy.run_path(str(bundled("rules") / "som.py"))["SelfOrganisingMap"]


def main() -> None:
    print(
        "| Rule | Steps | Bare loop | `run` | As a class | A whole script | The command |\n"
        + "|---" * 7
        + "|"
    )
    for rule, steps in CASES:
        inputs = Setup.of("bank", settings={"noise": 20}).build().source.stream(0, steps)
        jobs = [
            partial(bare, rule, inputs if rule == "lasting" else inputs.astype(float)),
            partial(tuisniff.run, rule, steps, noise=20),
            partial(tuisniff.run, som_class(), steps, noise=20) if rule == "som" else None,
            python("-c", f"import tuisniff; tuisniff.run({rule!r}, {steps}, noise=20).measures"),
            command(f"run {rule} --steps {steps} --set noise=20"),
        ]
        times = [f"{seconds(job, REPEATS):.3f}" if job else "–" for job in jobs]
        print(f"| `{rule}` | {steps:,} | {' | '.join(times)} |", flush=True)


if __name__ == "__main__":
    main()
