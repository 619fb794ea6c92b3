"""Formats a series' times and values for people to read."""

import numpy as np


def format_times(times: np.ndarray, shortest: bool = False) -> list[str]:
    """Format times as 2024-01-31 23:59:00, with milliseconds only if some time has them.

    `shortest` also leaves off the seconds, or the whole time of day, if they are zero in every time.
    """
    coarser_units = ("D", "m", "s") if shortest else ("s",)
    for unit in (*coarser_units, "ms"):
        truncated = times.astype(f"datetime64[{unit}]")
        if (truncated == times).all():
            break
    return [text.replace("T", " ") for text in truncated.astype(str).tolist()]


def format_value(value: float, digits: int = 8) -> str:
    """Format a value to so many significant digits, with no exponent unless it is vast or tiny."""
    if np.isnan(value):
        return "no value"
    if 10**digits <= abs(value) < 1e12:  # here the format `g` would give an exponent
        return f"{value:,.0f}"
    return f"{value:,.{digits}g}"
