"""The decorator that compiles every kernel.

A kernel is an inner loop of a learner, which numba compiles to machine code.
"""

from collections.abc import Callable
from contextlib import suppress
from threading import Lock
from typing import Any

import numba

from tuisniff.models import kernel_cache

_setting_lock = Lock()  # kernels are imported in several threads, and numba's settings are global


def jit(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Like `numba.njit`, with a cache on disk, and without the GIL so that keys are read meanwhile."""

    def decorate(function: Callable[..., Any]) -> Any:
        with _setting_lock:
            return _make_kernel(function, nogil=True, **options)

    return decorate


def _make_kernel(function: Callable[..., Any], **options: Any) -> Any:
    """Return a kernel that is cached in its module's folder, or is not cached if there can be none.

    numba reads `CACHE_DIR` only as it decorates, so putting it back leaves other people's kernels alone.
    """
    users_setting = numba.config.CACHE_DIR
    # The folder is named after a hash of the function's file and all that it imports from tuisniff.
    folder = kernel_cache.prepare_folder(function.__code__.co_filename, users_setting)
    if folder is not None:
        numba.config.CACHE_DIR = str(folder)
        try:
            with suppress(RuntimeError):  # numba found that it cannot write there after all
                return numba.njit(function, cache=True, **options)
        finally:
            numba.config.CACHE_DIR = users_setting
    return numba.njit(function, **options)
