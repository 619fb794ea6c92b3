"""Dot products of 16-bit whole numbers, which a processor makes faster than those of floats.

Numba's vectoriser does not find the instruction that multiplies and adds pairs, so the loop is written in
LLVM's portable vectors. Whole numbers add up alike in any order, and so on any processor.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 16  # a row's length must be a multiple of this
AT_ONCE = 4  # products, whose sums all stay in registers

INT = ir.IntType(32)
SHORTS = ir.VectorType(ir.IntType(16), LANES)
SUMS = ir.VectorType(INT, LANES // 2)


@intrinsic
def products(typing: Any, left: Any, first: Any, right: Any, row: Any) -> Any:
    """`left[first : first + AT_ONCE] @ right[row]` as a tuple, for contiguous matrices of equal width."""
    return types.UniTuple(types.int32, AT_ONCE)(left, types.intp, right, types.intp), _write


def _write(context: Any, code: Any, signature: Any, arguments: Any) -> Any:
    left, right = (context.make_array(signature.args[n])(context, code, arguments[n]) for n in (0, 2))
    first = arguments[1]
    row = arguments[3]
    width = code.extract_value(left.shape, 1)

    def load(matrix: Any, row: Any, column: Any) -> Any:
        place = code.gep(matrix.data, [code.add(code.mul(row, width), column)])
        lanes = code.load(code.bitcast(place, SHORTS.as_pointer()), align=2)
        return code.sext(lanes, ir.VectorType(INT, LANES))

    sums = [cgutils.alloca_once_value(code, SUMS(None)) for _ in range(AT_ONCE)]
    with cgutils.for_range_slice(code, row.type(0), width, row.type(LANES)) as (column, _):
        for down, total in enumerate(sums):
            terms = code.mul(load(left, code.add(first, row.type(down)), column), load(right, row, column))
            even, odd = (code.shuffle_vector(terms, terms, SUMS([*range(n, LANES, 2)])) for n in (0, 1))
            code.store(code.add(code.load(total), code.add(even, odd)), total)
    name = f"llvm.vector.reduce.add.v{SUMS.count}i32"
    add_up = cgutils.get_or_insert_function(code.module, ir.FunctionType(INT, [SUMS]), name)
    totals = [code.call(add_up, [code.load(total)]) for total in sums]
    return context.make_tuple(code, signature.return_type, totals)
