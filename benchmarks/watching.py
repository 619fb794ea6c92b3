"""Timing the program from outside, in a real pty of 160x48 with 256 colours."""

import os
import tempfile
import time
from contextlib import contextmanager
from functools import partial
from unittest import mock

import psutil

SIZE = (160, 48)
FLAT_OUT = "+" * 12 + " "


def timed(action, *arguments, clock=time.perf_counter):
    began = clock()
    action(*arguments)
    return clock() - began


cpu_seconds = partial(timed, clock=time.process_time)


def seconds_until(terminal, marker, keys=""):
    """From typing `keys` until `marker` is sent."""
    start = len(terminal.output)
    began = time.perf_counter()
    terminal.send(keys)
    terminal.until(lambda: marker in terminal.output[start:])
    return time.perf_counter() - began


def watch(terminal, seconds):
    """The bytes sent in so many seconds, and the share of a core that was used."""
    process = psutil.Process(terminal.process.pid)
    start = len(terminal.output)
    began = time.perf_counter()
    used = sum(process.cpu_times()[:2])
    terminal.until(lambda: time.perf_counter() > began + seconds)
    return terminal.output[start:], (sum(process.cpu_times()[:2]) - used) / seconds


@contextmanager
def new_user():
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        mock.patch.dict(os.environ, TUISNIFF_HOME=folder),
    ):
        yield folder


def print_table(rows, corner=""):
    """`rows` holds, by each row's name, its cells by their column's."""
    headings = list(dict.fromkeys(heading for cells in rows.values() for heading in cells))
    print(f"| {corner} |", " | ".join(headings), "|\n" + "|---" * (len(headings) + 1) + "|")
    for name, cells in rows.items():
        print(f"| {name} |", " | ".join(cells.get(heading, "") for heading in headings), "|", flush=True)
