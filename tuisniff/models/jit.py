"""Compiling kernels. A cache only saves time, so one that is damaged or unwritable stops nothing."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache

from tuisniff.core.files import home


class ForgivingCache(FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        """numba looks only at a kernel's own file, though it calls those in the files beside it."""
        super().__init__(function)
        beside = Path(function.__code__.co_filename).parent.glob("*.py")
        self._cache_file._source_stamp = sorted((file.name, file.stat().st_mtime_ns) for file in beside)

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # unpickling fails in many ways
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):
            super().save_overload(signature, compiled)


def jit(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Like `numba.njit`, with a cache, and without the GIL so that keys are read meanwhile."""

    def compiled(function: Callable[..., Any]) -> Any:
        kernel = numba.njit(function, nogil=True, **options)
        usual = numba.config.CACHE_DIR
        for folder in usual, str(home() / "cache"):
            numba.config.CACHE_DIR = folder
            with suppress(RuntimeError):  # numba found no folder that it may write to
                kernel._cache = ForgivingCache(function)
                break
        numba.config.CACHE_DIR = usual
        return kernel

    return compiled
