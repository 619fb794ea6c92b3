"""Refuses what cannot fit in memory, before it is built."""

from tuisniff.core.errors import UserError

MB = 2**20  # bytes
SMALL = 16 * MB  # below this size, checking the free memory would take longer than building


def require(size: float, what: str, cure: str = "") -> None:
    """Raise a `UserError` unless `size` more bytes can be had. `cure` says how to need fewer.

    `what` names the thing that needs them, for the message.
    """
    if size <= SMALL:
        return
    free = available()
    if size > free:
        problem = f"{what} needs about {size / MB:,.0f} MB of memory, and {free / MB:,.0f} MB is free"
        raise UserError(f"{problem}; {cure}" if cure else problem)


def available() -> int:
    """Return the bytes that the machine has to spare, or fewer under a limit such as `ulimit -v`."""
    import psutil

    free = psutil.virtual_memory().available + psutil.swap_memory().free
    process = psutil.Process()
    if not hasattr(process, "rlimit"):  # only some systems have it
        return free
    limit, _ = process.rlimit(psutil.RLIMIT_AS)
    if limit == psutil.RLIM_INFINITY:
        return free
    left_under_limit = max(limit - process.memory_info().vms, 0)
    return min(free, left_under_limit)
