"""How a job shows its pool that it is making progress. Outside a worker, nobody listens."""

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
    """Report progress. Call it after each unit of work whose number is bounded, such as a step."""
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
