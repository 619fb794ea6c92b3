"""Starting, with no kernel compiled, and as one of a class of ten: `python -m benchmarks.starting`."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import median
from unittest import mock

import psutil

from benchmarks.watching import FLAT_OUT, SIZE, new_user, print_table, seconds_until, timed, watch
from tests.terminal import Terminal
from tuisniff.core.files import bundled
from tuisniff.labs import LABS
from tuisniff.models.kernel_cache import PACKAGE, shared_root
from tuisniff.ui.tab.touring import note_visit

ROUNDS = 9
STEP_ROUNDS = 3
CLASS = 10
CLASS_SECONDS = 60
PROGRAM = (sys.executable, "-m", "tuisniff")
STORY = bundled("texts") / "story.txt"
STARTS = {lab: [lab] for lab in LABS} | {"running text": ["pooling", "--data", STORY]}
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


def first_step_on_screen(arguments):
    """From starting the program until it shows its first step."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as cache:
        began = time.perf_counter()
        with Terminal(*arguments, size=SIZE, NUMBA_CACHE_DIR=cache) as terminal:
            seconds_until(terminal, b"step 0")
            seconds_until(terminal, b"step 1", ".")
            return time.perf_counter() - began


def first_run(arguments):
    """The whole of `tuisniff run` for one step."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as cache:
        command = [*PROGRAM, "run", *arguments, "--steps", "1"]
        environment = os.environ | {"NUMBA_CACHE_DIR": cache}
        return timed(lambda: subprocess.run(command, env=environment, capture_output=True, check=True))


def each_lab_first(measure):
    rounds = [{name: measure(arguments) for name, arguments in STARTS.items()} for _ in range(STEP_ROUNDS)]
    return {name: f"{median(each[name] for each in rounds):.2f}" for name in STARTS}


def print_time_to_compile_all():
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as cache,
        Terminal(size=SIZE, NUMBA_CACHE_DIR=cache) as terminal,
    ):
        seconds_until(terminal, b"step 0")
        began = time.perf_counter()
        while psutil.Process(terminal.process.pid).children():
            watch(terminal, 0.2)
        print(f"All labs are compiled {time.perf_counter() - began:.0f} s after the first frame.\n")


def install(folder):
    """Copy the package to `folder`, with nothing compiled, so that users cannot keep kernels in it."""
    package = shutil.copytree(PACKAGE, folder / "tuisniff", ignore=shutil.ignore_patterns("__pycache__"))
    for name in "rules", "texts", "patterns", "missions", "tours", "saves":
        shutil.copytree(bundled(name), package / "bundled" / name, dirs_exist_ok=True)
    (package / "models/__pycache__").mkdir()
    (package / "models/__pycache__/kernels").touch()  # a file in the way stops even root


def read_all_until(terminals, is_done):
    while not is_done():
        for terminal in terminals:
            terminal.read(0)
        time.sleep(0.02)


def class_of_ten(folder, arguments, command=PROGRAM, seconds=CLASS_SECONDS):
    """Start ten new users at once from the copy in `folder`, and then run all their labs flat out."""
    with ExitStack() as stack:
        homes = [stack.enter_context(new_user()) for _ in range(CLASS)]
        for home in homes:
            with mock.patch.dict(os.environ, TUISNIFF_HOME=home):
                note_visit("bank")
        began = time.perf_counter()
        start = partial(Terminal, size=SIZE, command=command, newcomer=True, PYTHONPATH=str(folder))
        terminals = [stack.enter_context(start(*arguments, cwd=home, TUISNIFF_HOME=home)) for home in homes]
        processes = [psutil.Process(terminal.process.pid) for terminal in terminals]
        asked = set()

        def have_all_stepped():
            for terminal in terminals:
                if terminal not in asked and b"step 0" in terminal.output:
                    terminal.send(".")
                    asked.add(terminal)
            return all(b"step 1" in terminal.output for terminal in terminals)

        read_all_until(terminals, have_all_stepped)
        stepped = time.perf_counter()
        cpu = sum(sum(process.cpu_times()[:2]) for process in processes) / CLASS
        compilers = sum(len(process.children()) for process in processes)
        for terminal in terminals:
            terminal.send(FLAT_OUT)
        read_all_until(terminals, lambda: time.perf_counter() > stepped + seconds)
        memory = sum(process.memory_full_info().pss for process in processes)
        return {
            "Last first step, s": f"{stepped - began:.2f}",
            "CPU each, s": f"{cpu:.2f}",
            "Compilers": str(compilers),
            "Kernels compiled": str(sum(len(list(Path(home).rglob("*.code"))) for home in homes)),
            f"PSS of all after {seconds} s, MB": f"{memory / 2**20:,.0f}",
        }


def classes():
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name)
        install(folder)
        options = {
            "cwd": folder / "tuisniff/bundled",
            "env": os.environ | {"PYTHONPATH": name},
            "stdout": subprocess.DEVNULL,
        }
        seconds = timed(lambda: subprocess.run([*PROGRAM, "compile"], check=True, **options))
        print(f"\n`tuisniff compile` takes {seconds:.0f} s.\n")
        return {lab: class_of_ten(folder, STARTS[lab]) for lab in ("bank", "pooling", "features")}


def main():
    if shared_root().exists():
        sys.exit(f"No run is a first run after `tuisniff compile`; delete {shared_root()}")
    with new_user():
        columns = {
            "First frame, s": first_frames(),
            "First step, s": each_lab_first(first_step_on_screen),
            "`run --steps 1`, s": each_lab_first(first_run),
        }
        print_time_to_compile_all()
        print_table({lab: {name: cells.get(lab, "") for name, cells in columns.items()} for lab in STARTS})
        print_table(classes(), "Ten at once")


if __name__ == "__main__":
    main()
