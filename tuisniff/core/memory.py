"""Refuses what cannot fit in memory, before it is built."""

from tuisniff.core.errors import UserError

SMALL = 2**24  # bytes, below which asking would take longer than building


def require(size: float, what: str, cure: str = "") -> None:
    """Raise a `UserError` unless `size` more bytes can be had. `cure` says how to need fewer."""
    if size > SMALL and size > (free := available()):
        problem = f"{what} needs about {size / 2**20:,.0f} MB of memory, and {free / 2**20:,.0f} MB is free"
        raise UserError(f"{problem}; {cure}" if cure else problem)


def available() -> int:
    """The bytes that the machine has to spare, or fewer under a limit such as `ulimit -v`."""
    import psutil

    free = psutil.virtual_memory().available + psutil.swap_memory().free
    process = psutil.Process()
    if hasattr(process, "rlimit") and (limit := process.rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
        return max(min(free, limit - process.memory_info().vms), 0)
    return free
