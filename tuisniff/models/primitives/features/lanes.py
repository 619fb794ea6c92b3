"""A run of floats that a kernel keeps in the processor's vector registers.

numba would keep the running sums of an array in memory, and adding up rows would take twice as long.
Each lane is added as a plain float32 is, so results do not depend on the processor.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model


class Lanes(types.Type):
    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"Lanes({width})")


@register_model(Lanes)
class LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, ir.VectorType(ir.FloatType(), lanes.width))


@intrinsic(prefer_literal=True)
def zeros(typing: Any, width: Any) -> Any:
    """`width` is a constant."""
    lanes = Lanes(width.literal_value)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return ir.Constant(context.get_value_type(lanes), None)

    return lanes(width), generate


@intrinsic
def load(typing: Any, table: Any, row: Any, column: Any, like: Any) -> Any:
    """`table[row, column:]`, as far as `like` is wide."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return like(table, types.intp, types.intp, like), generate


@intrinsic
def store(typing: Any, table: Any, row: Any, column: Any, lanes: Any) -> Any:
    """Write `lanes` from `table[row, column]` on."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[3], _address(context, builder, signature, arguments), align=4)

    return types.none(table, types.intp, types.intp, lanes), generate


@intrinsic
def _add(typing: Any, left: Any, right: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.fadd(*arguments)

    return left(left, right), generate


@overload(operator.add)
@overload(operator.iadd)
def _add_lanes(left: Any, right: Any) -> Any:
    def add(left: Any, right: Any) -> Any:
        return _add(left, right)

    return add if isinstance(left, Lanes) and left == right else None


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Where the lanes begin, given the arguments of `load` or `store`."""
    table_type = signature.args[0]
    table = context.make_array(table_type)(context, builder, arguments[0])
    first = cgutils.get_item_pointer(context, builder, table_type, table, arguments[1:3])
    return builder.bitcast(first, arguments[3].type.as_pointer())
