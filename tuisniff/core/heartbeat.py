"""How a job shows its pool that it is making progress. Outside a worker, nobody listens."""

import time
from collections.abc import Callable

INTERVAL = 0.1  # the fewest seconds between two reports

_report: Callable[[], object] | None = None
_due = 0.0


def listen(report: Callable[[], object]) -> None:
    global _report
    _report = report


def beat() -> None:
    """Call this after each piece of work of which there can be only so many, such as a step."""
    global _due
    if _report and (now := time.monotonic()) >= _due:
        _due = now + INTERVAL
        _report()


def clock() -> float:
    """Seconds, for timing a user's code. A worker counts CPU time, so that a busy machine fails no job."""
    return time.process_time() if _report else time.monotonic()
