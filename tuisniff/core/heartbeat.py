"""Lets a job show that it is making progress, so that it is not stopped for having hung.

Jobs run in worker processes, and the pool that started the workers listens for their heartbeats. Outside a
worker nobody listens, and `beat` does nothing.
"""

import time
from collections.abc import Callable

INTERVAL = 0.1  # the fewest seconds between two reports

_report: Callable[[], object] | None = None
_next_report_at = 0.0


def listen(report: Callable[[], object]) -> None:
    """Have `beat` call `report` from now on. A worker does this as it starts."""
    global _report
    _report = report


def beat() -> None:
    """Report progress, unless the last report was less than `INTERVAL` ago.

    Call it after each piece of work of which there is a bounded number, such as a step of learning.
    """
    global _next_report_at
    if _report is None:
        return
    now = time.monotonic()
    if now >= _next_report_at:
        _next_report_at = now + INTERVAL
        _report()


def clock() -> float:
    """Return seconds, for timing a user's code. A worker counts CPU time, so a busy machine fails no job."""
    return time.process_time() if _report else time.monotonic()
