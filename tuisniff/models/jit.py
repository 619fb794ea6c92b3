"""The decorator that compiles every kernel.

A kernel is an inner loop of a learner, which numba compiles to machine code.
"""

import pickle
import sys
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import serialize
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.registry import CPUDispatcher
from numba.core.types.misc import unliteral

from tuisniff.models import kernel_cache, linking, waiting

RELEASES = sys.implementation.cache_tag, numba.__version__, llvmlite.__version__, np.__version__


def jit(inner: bool = False, **options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Like `numba.njit`, with a cache on disk, and without the GIL so that keys are read meanwhile.

    An `inner` function is one that only other kernels call. It compiles in less than half the time.
    """
    options |= {"nopython": True, "nogil": True, "no_cfunc_wrapper": True, "no_cpython_wrapper": inner}
    kind = InnerKernel if inner else Kernel
    return lambda function: kind(function, dict(options))


class Kernel(CPUDispatcher):
    """A function that is loaded or compiled when it is first called with arguments of some types."""

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        super().__init__(function, targetoptions=options)
        self._cache = Cache(function)

    def compile(self, signature: Any) -> Any:
        """Load or compile the code for these types. If another process is compiling that, wait for it."""
        if tuple(signature) in self.overloads:
            return self.overloads[tuple(signature)].entry_point
        entry = self._cache.entry(signature, self.targetctx)
        with waiting.announced(), linking.as_wholes(self.targetctx), entry.claimed():
            return super().compile(signature)


class InnerKernel(Kernel):
    """A function that has no machine code of its own, but becomes a part of each kernel that calls it."""

    def __call__(self, *arguments: Any) -> Any:
        raise TypeError(f"only compiled code can call {self.__name__}")

    def get_call_template(self, arguments: Any, named: Any) -> Any:
        """Type a call. numba would compile the function afresh for each constant that it is given."""
        return super().get_call_template([unliteral(each) for each in arguments], named)


class Cache(NullCache):
    """Keeps one function's code on disk, in place of numba's own cache.

    That one cannot read a folder which it cannot write to, and imports the whole compiler before it reads.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def entry(self, signature: Any, context: Any) -> kernel_cache.Entry:
        """Return the place of the code for these types of arguments, and for this type of processor."""
        function = self._function
        captured = [cell.cell_contents for cell in function.__closure__ or ()]
        key = function.__qualname__, captured, tuple(signature), context.codegen().magic_tuple(), RELEASES
        return kernel_cache.Entry(function.__code__.co_filename, function.__name__, repr(key))

    def load_overload(self, signature: Any, context: Any) -> CompileResult | None:
        data = self.entry(signature, context).read()
        if data is None:
            _import_array_functions()
            return None
        return CompileResult._rebuild(context, *pickle.loads(data))

    def save_overload(self, signature: Any, result: CompileResult) -> None:
        if result.library.has_dynamic_globals:  # which are addresses in this process
            return
        *parts, environments = result._reduce()
        # An environment holds a function's Python objects. numba's own functions use none in our kernels,
        # and loading theirs would import much of the compiler, and scipy.
        ours = [each for each in environments if not each.globals["__name__"].startswith("numba.")]
        self.entry(signature, result.target_context).write(serialize.dumps((*parts, ours)))


@cache
def _import_array_functions() -> None:
    """Spare numba from importing `scipy.linalg`, which is slow, only to see that it is there. It is."""
    linalg = vars(import_module("numba.np.linalg"))
    check = linalg["ensure_blas"]
    linalg["ensure_blas"] = lambda: None
    try:
        import_module("numba.np.arraymath")
    finally:
        linalg["ensure_blas"] = check
