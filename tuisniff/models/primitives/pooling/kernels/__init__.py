"""The compiled operations of an HTM layer, and the decorators that compile them.

Python calls the kernels of `lowest`, `upper` and `symbols`, which are built from the other modules.

HTM is hierarchical temporal memory. A kernel is a function that numba compiles, and `jit` is `numba.njit`
with a cache on disk.
"""

from collections.abc import Callable
from typing import Any

from numba import typeof, types

from tuisniff.models.jit import jit

# For a function that Python calls. None allocates, so none needs reference counts (`_nrt`): they would slow
# both the calls and the compiler.
kernel = jit(_nrt=False, error_model="numpy")

# For a function that only compiled code may call. It is inlined, because a call would copy some hundred words
# of arguments.
subroutine = jit(inner=True, _nrt=False, error_model="numpy", forceinline=True)

# For a function that returns a slice. Without reference counts it cannot, unless numba itself inlines it.
inlined = jit(_nrt=False, error_model="numpy", inline="always")


def compile_for(function: Any, arguments: tuple[Any, ...]) -> Callable[..., Any]:
    """Compile a kernel for arguments like these, and return an entry point that checks no types.

    Every array is typed as writable, so that one compilation serves for read-only arrays too.
    """
    signature = []
    for argument in arguments:
        kind = typeof(argument)
        if isinstance(kind, types.Array):
            kind = types.Array(kind.dtype, kind.ndim, kind.layout)
        signature.append(kind)
    return function.compile(tuple(signature))
