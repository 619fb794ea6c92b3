"""Processor instructions that compiled code can call, and for which numba has no public function.

An intrinsic is given the types of its arguments. It returns its signature, and a function that generates
its LLVM code.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

INT32 = ir.IntType(32)
BYTE_POINTER = ir.IntType(8).as_pointer()


@intrinsic
def trailing_zeros(typing_context: Any, word: Any) -> Any:
    """`trailing_zeros(word)` returns the position of the lowest bit that is set in an integer."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        (value,) = arguments
        zero_is_undefined = ir.IntType(1)(False)
        return builder.cttz(value, zero_is_undefined)

    return word(word), generate


@intrinsic
def prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    """`prefetch(array, index)` starts to load the element at a flat index into the cache, and does not wait.

    An index that is out of bounds does no harm.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array_value, index_value = arguments
        data = context.make_array(array)(context, builder, array_value).data
        address = builder.bitcast(builder.gep(data, [index_value]), BYTE_POINTER)
        function_type = ir.FunctionType(ir.VoidType(), [BYTE_POINTER, INT32, INT32, INT32])
        function = builder.module.declare_intrinsic("llvm.prefetch", fnty=function_type)
        for_reading = INT32(0)
        keep_in_every_cache = INT32(3)
        is_data = INT32(1)
        builder.call(function, [address, for_reading, keep_in_every_cache, is_data])

    return types.void(array, types.int64), generate
