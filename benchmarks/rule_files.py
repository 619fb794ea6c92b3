"""Each rule's speed, beside another release's: `python -m benchmarks.rule_files FOLDER [RULE...]`.

FOLDER holds that release's source, as `git archive` gives it. Each release runs in a process of its own,
and they take turns.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROUNDS = 5
EMULATION = {"rule": "emulation", "bars": True, "patch_width": 0}  # as the layers were in 0.3.0
# By rule: its lab, its settings, and the steps that it needs to learn.
CASES = {
    "classic": ("bank", {"rule": "classic"}, 1000),
    "lasting": ("bank", {"rule": "lasting"}, 1000),
    "stack": ("stack", {}, 1000),
    "rivalry": ("sheet", {}, 10_000),
    "errormap": ("anomaly", {}, 500),
    "emulation": ("layers", EMULATION, 10_000),
    "hierarchy": ("features", {}, 5000),
    **{rule: ("pooling", {"rule": rule}, 2000) for rule in ("none", "hold", "segments", "union", "forks")},
}
SECONDS = 0.5  # of steps, in each round


def rate(session):
    """Steps a second of CPU time, once it has learned."""
    steps = 0
    began = time.process_time()
    while (spent := time.process_time() - began) < SECONDS:
        session.advance(batch := max(steps // 2, 100))
        steps += batch
    return steps / spent


def measure(name):
    """One round, in whichever release is on the path."""
    from tuisniff.sessions.session import Session
    from tuisniff.sessions.setup import Setup

    lab, settings, steps = CASES[name]
    if lab == "layers" and "patch_width" not in Setup.of(lab).settings:
        settings = {}
    Setup.of(lab, settings=settings).build().warm_up()
    session = Session(Setup.of(lab, settings=settings))
    session.advance(steps)
    learned = session.now
    figures = {"bundled": rate(session)}
    if script := getattr(session.lab, "rule_script", None):
        from tuisniff.models.custom.files import Script
        from tuisniff.sessions.revisions import revised

        began = time.process_time()
        copy = revised(session, script, Script("mine", script.text, trusted=True))
        copy.seek(learned)
        figures["replay"] = time.process_time() - began
        copy = Session(copy.sides.setup)
        copy.advance(steps)
        figures["copy"] = rate(copy)
    return figures


def in_release(folder, name, home):
    environment = os.environ | {"PYTHONPATH": str(folder), "TUISNIFF_HOME": home, "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-P", __file__, "--measure", name]
    return json.loads(subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout)


def main(other, names):
    print("| Rule | Other release, steps/s | This one | Ratio | Your copy | Replay after an edit |")
    print("|---" * 6 + "|")
    for name in names or CASES:
        with tempfile.TemporaryDirectory() as home:
            folders = other.resolve(), Path(__file__).parent.parent
            rounds = [[in_release(folder, name, home) for folder in folders] for _ in range(ROUNDS)]
        old = max(theirs["bundled"] for theirs, _ in rounds)
        new = max(ours["bundled"] for _, ours in rounds)
        copy = max(ours["copy"] for _, ours in rounds)
        replay = min(ours["replay"] for _, ours in rounds)
        rates = f"{old:,.0f} | {new:,.0f} | {new / old:.0%} | {copy:,.0f}"
        print(f"| `{name}` | {rates} | {CASES[name][2]:,} steps in {replay:.1f} s |", flush=True)


if __name__ == "__main__":
    if sys.argv[1] == "--measure":
        print(json.dumps(measure(sys.argv[2])))
    else:
        main(Path(sys.argv[1]), sys.argv[2:])
