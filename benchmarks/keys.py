"""From a key to the screen, with the lab flat out: `python -m benchmarks.keys [CASE...]`."""

import random
import shutil
import sys
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.watching import FLAT_OUT, SIZE, new_user, print_table, seconds_until, watch
from tests.terminal import Terminal
from tuisniff.core.files import bundled
from tuisniff.labs import LABS

PRESSES = 100
PAUSED = "‖".encode()
RUNNING = "▶".encode()
NOISE = ("n", b"noise 5%"), ("N", b"noise 0%")
SLOW_RULE = """
import time
from tuisniff import Rule

def spin(seconds):
    end = time.perf_counter() + seconds
    while time.perf_counter() < end:
        pass

class Slow(Rule):
    def reset(self, neurons, inputs, rng):
        self.expectations = rng.uniform(-0.1, 0.1, (neurons, inputs))

    def shout(self, x):
        return self.expectations @ x

    def learn(self, x, winner, rng):
        spin(0.05)
        self.expectations[winner] += 0.1 * (x - self.expectations[winner])

    def measures(self, inputs):
        spin(0.2)
        return {"spread": self.expectations.std()}
"""


def waits(terminal, keys, presses=PRESSES):
    """Milliseconds from each key to its mark. The gaps are random, so as not to keep time with the frames."""
    chance = random.Random(0)
    found = []
    for key, mark in keys * (presses // len(keys)):
        if terminal.output.rfind(PAUSED) > terminal.output.rfind(RUNNING) > 0:  # a series has reached its end
            seconds_until(terminal, RUNNING, " ")
            watch(terminal, 0.1)
        found.append(1e3 * seconds_until(terminal, mark, key))
        watch(terminal, chance.uniform(0.02, 0.08))
    return found


def flat_out(*arguments, keys=NOISE):
    with Terminal(*arguments, size=SIZE) as terminal:
        seconds_until(terminal, b"step 1", ".")
        terminal.send(FLAT_OUT)
        watch(terminal, 2)
        return waits(terminal, keys)


def scorecard(home):
    """Scrolling it while both cores score, with so many rules that it has to scroll."""
    (home / "rules").mkdir()
    for number in range(40):
        shutil.copy(bundled("rules") / "kmeans.py", home / "rules" / f"{'ab'[number % 2] * 6}{number:02}.py")
    with Terminal(size=SIZE) as terminal:
        seconds_until(terminal, b"step 1", ".")
        seconds_until(terminal, b"scoring", "K")
        watch(terminal, 2)
        return waits(terminal, (("\x1b[B", b"lasting"), ("\x1b[A", b"classic")))


def series(home):
    """The longest that there may be."""
    rows = np.arange(1_000_000)
    np.savetxt(
        home / "long.csv", np.sin(rows / 9) + np.random.default_rng(0).normal(0, 0.1, len(rows)), "%.3f"
    )
    return flat_out("series", "--data", home / "long.csv")


def pictures(home):
    (home / "good").mkdir()
    chance = np.random.default_rng(0)
    cloth = 120 + 60 * np.sin(np.indices((192, 192, 3))[1] / 2)
    for number in range(100):
        Image.fromarray(np.uint8(cloth + chance.normal(0, 9, cloth.shape))).save(home / f"good/{number}.png")
    return flat_out("anomaly", "--data", home / "good")


def own_rule(home):
    return flat_out(shutil.copy(bundled("rules") / "gas.py", home / "mine.py"))


def slow_code(home):
    """Each step takes 50 ms of pure Python, which holds the GIL, and its own measure 200."""
    (home / "slow.py").write_text(SLOW_RULE)
    return flat_out(home / "slow.py")


def book(home):
    """As long as a novel, in words drawn from the bundled story."""
    words = (bundled("texts") / "story.txt").read_text().split()
    (home / "book.txt").write_text(" ".join(random.Random(0).choices(words, k=100_000)) + ".")
    return flat_out("pooling", "--data", home / "book.txt", "--set", "spaces=off")


def patch(home):
    """Taking it off and putting it on, each of which changes what the layers are scored on."""
    return flat_out("layers", keys=(("P", b"Took"), ("P", b"across")))


CASES = {lab: lambda home, lab=lab: flat_out(lab) for lab in LABS} | {
    "series": series,
    "book": book,
    "patch": patch,
    "own rule": own_rule,
    "slow code": slow_code,
    "scorecard": scorecard,
    "100 pictures": pictures,
    "sheet of 256": lambda home: flat_out("sheet", "--set", "size=256"),
}


def main(cases=CASES):
    rows = {}
    for case in cases:
        with new_user() as home:
            figures = np.percentile(CASES[case](Path(home)), (50, 95, 100))
        rows[case] = dict(
            zip(("Median", "95th percentile", "Slowest"), map("{:.0f}".format, figures), strict=True)
        )
    print_table(rows, "Milliseconds")


if __name__ == "__main__":
    main(sys.argv[1:] or CASES)
