"""Units that have an exact ratio to each other. MB is not among them, since it may be 1,000 or 1,024 kB."""

from math import nan

_PREFIXES = {"m": 1e-3, "": 1, "k": 1e3, "M": 1e6, "G": 1e9}
_FAMILIES: list[dict[str, float]] = [
    {"ns": 1, "us": 1e3, "μs": 1e3, "ms": 1e6, "s": 1e9, "min": 6e10, "mins": 6e10}
    | {"h": 3.6e12, "hour": 3.6e12, "hours": 3.6e12},
    {"B": 1, "KiB": 2**10, "MiB": 2**20, "GiB": 2**30, "TiB": 2**40},
    {"B/s": 1, "KiB/s": 2**10, "MiB/s": 2**20, "GiB/s": 2**30},
    *({prefix + base: size for prefix, size in _PREFIXES.items()} for base in ("W", "Wh", "Hz", "V", "A")),
]


def ratio(unit: str, to: str) -> float:
    """How many of `to` make one `unit`, or NaN if that is not known."""
    if unit == to:
        return 1
    return next((sizes[unit] / sizes[to] for sizes in _FAMILIES if unit in sizes and to in sizes), nan)
