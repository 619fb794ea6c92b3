"""Steps a second through each interface, and a slow link: `python -m benchmarks.screen [LAB...]`."""

import json
import re
import subprocess
import sys
from functools import partial
from unittest import mock

import numpy as np

from benchmarks.keys import NOISE, waits
from benchmarks.watching import FLAT_OUT, SIZE, new_user, print_table, seconds_until, timed, watch
from tests.terminal import SLOW, Terminal
from tuisniff.labs import LABS
from tuisniff.sessions.setup import Setup

SECONDS = 2


def bare_rate(lab):
    """Steps a second of the learner alone, in one batch of the very inputs that the lab gives it."""
    source = Setup.of(lab).build()
    inputs = []
    Setup.of(lab).build().warm_up()
    learner = source.learner
    name = next(name for name in ("trace", "peaks", "teach", "ponder") if hasattr(learner, name))
    learn = getattr(type(learner), name)

    def spy(self, batch, *arguments, **options):
        if self is learner:
            inputs.append(np.array(batch))
        return learn(self, batch, *arguments, **options)

    with mock.patch.object(type(learner), name, spy):
        while sum(batch.nbytes for batch in inputs) < 2**26 and source.step < (
            10**5 if lab == "bank" else 10**4
        ):
            source.advance(1000)
    batch = np.concatenate(inputs)
    alone = getattr(learner, "teach", learner.ponder)
    if name == "peaks":
        alone = partial(learner.peaks, learn=True)
    if lab == "layers":
        alone = partial(learner.ponder, hidden=source.source.hidden)
    return len(batch) / min(timed(alone, batch) for _ in range(2))


def headless_rate(lab, steps):
    """Through `tuisniff run`, less what starting it takes."""

    def run(count):
        command = [sys.executable, "-m", "tuisniff", "run", lab, "--steps", str(count), "--json"]
        assert json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["step"] == count

    return steps / (timed(run, steps + 1) - timed(run, 1))


def shares(lab):
    bare = bare_rate(lab)
    headless = headless_rate(lab, int(SECONDS * bare))
    with Terminal(lab, size=SIZE) as terminal:
        seconds_until(terminal, b"step 1", ".")
        watch(terminal, 3.5)  # the autosave
        paused, load = watch(terminal, SECONDS)
        terminal.send(FLAT_OUT)
        watch(terminal, 1.5)
        sent, _ = watch(terminal, SECONDS)
    steps = [int(step.replace(b",", b"")) for step in re.findall(rb"mstep ([\d,]+)", sent)]
    return {
        "Bare learner, steps/s": f"{bare:,.0f}",
        "`run`": f"{headless / bare:.0%}",
        "On screen": f"{(steps[-1] - steps[0]) / SECONDS / bare:.0%}",
        "Frames/s": f"{len(steps) / SECONDS:.0f}",
        "Paused: bytes, CPU": f"{len(paused)}, {load:.1%}",
    }


def slowest_key(lab, **environment):
    with Terminal(lab, size=SIZE, link=SLOW, **environment) as terminal:
        seconds_until(terminal, b"step 1", ".")
        terminal.send(FLAT_OUT)
        watch(terminal, 2)
        return f"{max(waits(terminal, NOISE, 10)):.0f}"


def figures(lab):
    """The series lab pauses at the end of its data, so benchmarks/series.py times its steps."""
    slow = {"Slow link, ms": slowest_key(lab), "In tmux": slowest_key(lab, TMUX="pretended")}
    return slow if lab == "series" else shares(lab) | slow


def main(labs=LABS):
    with new_user():
        print_table({lab: figures(lab) for lab in labs})


if __name__ == "__main__":
    main(sys.argv[1:] or LABS)
