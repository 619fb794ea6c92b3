"""A run of floats that a kernel keeps in the processor's vector registers.

numba would keep the running sums of an array in memory, which is slower. Each lane is added as a plain
float32 is, so results do not depend on the processor.
"""

import operator
from math import gcd
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model


class Lanes(types.Type):
    """It is held as several vectors, since LLVM is slow with one whose width is not a power of two."""

    def __init__(self, width: int) -> None:
        self.vector = ir.VectorType(ir.FloatType(), gcd(width, 16))
        self.vectors = width // self.vector.count
        super().__init__(f"Lanes({width})")


@register_model(Lanes)
class LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, ir.ArrayType(lanes.vector, lanes.vectors))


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
        addresses = _addresses(context, builder, signature, arguments)
        return cgutils.pack_array(builder, [builder.load(address, align=4) for address in addresses])

    return like(table, types.intp, types.intp, like), generate


@intrinsic
def store(typing: Any, table: Any, row: Any, column: Any, lanes: Any) -> Any:
    """Write `lanes` from `table[row, column]` on."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        for index, address in enumerate(_addresses(context, builder, signature, arguments)):
            builder.store(builder.extract_value(arguments[3], index), address, align=4)

    return types.none(table, types.intp, types.intp, lanes), generate


@intrinsic
def any_above(typing: Any, lanes: Any, floor: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        floors = lanes.vector(None)
        for lane in range(lanes.vector.count):
            floors = builder.insert_element(floors, arguments[1], cgutils.int32_t(lane))
        bits = ir.IntType(lanes.vector.count)
        found = bits(0)
        for vector in cgutils.unpack_tuple(builder, arguments[0]):
            above = builder.fcmp_ordered(">", vector, floors)
            found = builder.or_(found, builder.bitcast(above, bits))
        return builder.icmp_unsigned("!=", found, bits(0))

    return types.boolean(lanes, types.float32), generate


@intrinsic
def _add(typing: Any, left: Any, right: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lefts = cgutils.unpack_tuple(builder, arguments[0])
        rights = cgutils.unpack_tuple(builder, arguments[1])
        return cgutils.pack_array(builder, list(map(builder.fadd, lefts, rights)))

    return left(left, right), generate


@overload(operator.add)
@overload(operator.iadd)
def _add_lanes(left: Any, right: Any) -> Any:
    def add(left: Any, right: Any) -> Any:
        return _add(left, right)

    return add if isinstance(left, Lanes) and left == right else None


def _addresses(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    """Where each vector lies, given the arguments of `load` or `store`."""
    table_type, _, _, lanes = signature.args
    table = context.make_array(table_type)(context, builder, arguments[0])
    start = cgutils.get_item_pointer(context, builder, table_type, table, arguments[1:3])
    floats = [cgutils.gep(builder, start, index * lanes.vector.count) for index in range(lanes.vectors)]
    return [builder.bitcast(address, lanes.vector.as_pointer()) for address in floats]
