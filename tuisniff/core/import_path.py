"""Keeps the current folder off the import path, since a `random.py` there would run unasked.

This is imported before the path is safe, so it imports only what Python has already loaded.
"""

import os
import sys

# The folders that hold the tuisniff package and Python's standard library.
_PROGRAM = os.path.realpath(os.path.join(__file__, "..", "..", ".."))  # noqa: PTH118
_STANDARD_LIBRARY = os.path.realpath(os.path.join(os.__file__, ".."))  # noqa: PTH118


def safe_entries() -> list[str]:
    """Return `sys.path` without the current folder, unless tuisniff or Python itself is installed there."""
    try:
        here = os.path.realpath(".")
    except OSError:  # it has been deleted
        return [entry for entry in sys.path if entry.strip("./")]
    if here == _STANDARD_LIBRARY:
        return list(sys.path)
    entries = [entry for entry in sys.path if os.path.realpath(entry) != here]
    if here == _PROGRAM:
        entries.append(here)  # last, so that it hides nothing
    return entries


def drop_current_folder() -> None:
    sys.path[:] = safe_entries()
