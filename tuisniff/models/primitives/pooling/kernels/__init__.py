"""The compiled operations. `lowest` and `upper` are the ways in, and share all the other modules."""

from collections.abc import Callable
from typing import Any

from numba import typeof, types
from numba.core import cgutils
from numba.extending import intrinsic

from tuisniff.models.jit import jit

# No kernel allocates, so none needs reference counts: they would slow both the calls and the compiler.
kernel = jit(_nrt=False, error_model="numpy", no_cfunc_wrapper=True)
# One that only kernels may call. It compiles in half the time, and a call from Python would crash.
# It is inlined, because a call would copy some hundred words of arguments.
part = jit(_nrt=False, error_model="numpy", no_cfunc_wrapper=True, no_cpython_wrapper=True, forceinline=True)
# One that returns a slice. Without reference counts it cannot, unless it is made a piece of its caller.
inlined = jit(_nrt=False, error_model="numpy", inline="always")


def unchecked(kernel: Any, arguments: tuple[Any, ...]) -> Callable[..., Any]:
    """`kernel`, compiled for arguments like these, whether or not their arrays are read-only."""
    signature = []
    for kind in map(typeof, arguments):
        signature.append(kind.copy(readonly=False) if isinstance(kind, types.Array) else kind)
    return kernel.compile(tuple(signature))


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """`prefetch(array, index)` has the processor start to load the element at a flat index."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        kind = cgutils.ir.FunctionType(cgutils.ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = builder.module.declare_intrinsic("llvm.prefetch", fnty=kind)
        builder.call(function, [address, *map(cgutils.int32_t, (0, 3, 1))])  # to read, to keep, and data
        return context.get_dummy_value()

    return types.void(array, types.int64), emit
