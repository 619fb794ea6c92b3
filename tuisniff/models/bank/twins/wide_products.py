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
ROWS_AT_ONCE = 4  # so that their sums all stay in registers

INT32 = ir.IntType(32)
INT16_LANES = ir.VectorType(ir.IntType(16), LANES)
INT32_PAIR_SUMS = ir.VectorType(INT32, LANES // 2)


@intrinsic
def dot_products(typing_context: Any, left: Any, first: Any, right: Any, row: Any) -> Any:
    """`left[first : first + ROWS_AT_ONCE] @ right[row]` as a tuple, for contiguous matrices of one width."""
    result = types.UniTuple(types.int32, ROWS_AT_ONCE)
    return result(left, types.intp, right, types.intp), _emit_dot_products


def _emit_dot_products(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Emit a loop over the columns, `LANES` at a time, which keeps a vector of sums for each left row.

    numba calls this while it compiles a call of `dot_products`. `builder` writes LLVM instructions, and
    `arguments` holds the LLVM values of that call's four arguments.
    """
    left_type, _, right_type, _ = signature.args
    left_value, first_row, right_value, right_row = arguments
    left = context.make_array(left_type)(context, builder, left_value)
    right = context.make_array(right_type)(context, builder, right_value)
    width = builder.extract_value(left.shape, 1)
    index = right_row.type  # makes a constant of the type that indexes have

    def load(matrix: Any, row: Any, column: Any) -> Any:
        """Emit a load of `LANES` numbers from a row, widened to 32 bits."""
        address = builder.gep(matrix.data, [builder.add(builder.mul(row, width), column)])
        lanes = builder.load(builder.bitcast(address, INT16_LANES.as_pointer()), align=2)
        return builder.sext(lanes, ir.VectorType(INT32, LANES))

    zeros = INT32_PAIR_SUMS(None)
    sums = [cgutils.alloca_once_value(builder, zeros) for _ in range(ROWS_AT_ONCE)]
    with cgutils.for_range_slice(builder, index(0), width, index(LANES)) as (column, _):
        for offset, total in enumerate(sums):
            left_row = builder.add(first_row, index(offset))
            terms = builder.mul(load(left, left_row, column), load(right, right_row, column))
            pair_sums = _emit_pair_sums(builder, terms)
            builder.store(builder.add(builder.load(total), pair_sums), total)

    name = f"llvm.vector.reduce.add.v{INT32_PAIR_SUMS.count}i32"
    add_lanes = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(INT32, [INT32_PAIR_SUMS]), name
    )
    totals = [builder.call(add_lanes, [builder.load(total)]) for total in sums]
    return context.make_tuple(builder, signature.return_type, totals)


def _emit_pair_sums(builder: Any, terms: Any) -> Any:
    """Emit the sum of each even lane and the odd one after it."""
    even = builder.shuffle_vector(terms, terms, INT32_PAIR_SUMS(list(range(0, LANES, 2))))
    odd = builder.shuffle_vector(terms, terms, INT32_PAIR_SUMS(list(range(1, LANES, 2))))
    return builder.add(even, odd)
