"""Starting, with no kernel compiled: `python -m benchmarks.starting`."""

import sys
import tempfile
import time
from statistics import median

import psutil

from benchmarks.watching import SIZE, new_user, print_table, seconds_until, watch
from tests.terminal import Terminal
from tuisniff.labs import LABS

ROUNDS = 9
BARE_APP = """
from textual.app import App
from textual.widgets import Static
class Bare(App):
    def compose(self):
        yield Static("step 0")
Bare().run()
"""


def first_frame(*arguments, **options):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as cache:
        began = time.perf_counter()
        with Terminal(*arguments, size=SIZE, NUMBA_CACHE_DIR=cache, **options) as terminal:
            seconds_until(terminal, b"step 0")
            return time.perf_counter() - began


def first_frames():
    """Each round starts the bare app and every lab, so that all meet the same machine."""
    starts = {"bare Textual": ((), {"command": (sys.executable, "-c", BARE_APP)})}
    starts |= {lab: ((lab,), {}) for lab in LABS}
    rounds = [{name: first_frame(*a, **o) for name, (a, o) in starts.items()} for _ in range(ROUNDS)]
    times = {name: median(each[name] for each in rounds) for name in starts}
    bare = times.pop("bare Textual")
    print(f"A bare Textual app's first frame takes {bare:.2f} s.\n")
    return {lab: f"{seconds:.2f} ({seconds / bare:.1f}x)" for lab, seconds in times.items()}


def first_step(terminal, lab):
    """From a lab's key until it has taken a step. It takes two, so that the next lab's first one shows."""
    seconds = seconds_until(terminal, b"step 1", LABS[lab].key + ".")
    seconds_until(terminal, b"step 2", ".")
    return seconds


def first_steps():
    """The very first run: the bank at once, and the other labs once they have compiled behind it."""
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as cache,
        Terminal(size=SIZE, NUMBA_CACHE_DIR=cache) as terminal,
    ):
        seconds_until(terminal, b"step 0")
        began = time.perf_counter()
        waits = {"bank": first_step(terminal, "bank")}
        while psutil.Process(terminal.process.pid).children():
            watch(terminal, 0.2)
        print(f"All labs are compiled {time.perf_counter() - began:.0f} s after the first frame.\n")
        waits |= {lab: first_step(terminal, lab) for lab in LABS if lab not in waits}
    return {lab: f"{seconds:.2f}" for lab, seconds in waits.items()}


def main():
    with new_user():
        print_table({"First frame, s": first_frames(), "First step, s": first_steps()})


if __name__ == "__main__":
    main()
