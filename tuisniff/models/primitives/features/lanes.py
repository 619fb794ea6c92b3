"""A numba type for a run of floats, its lanes, that compiled code keeps in the processor's vector registers.

numba would keep the running sums of an array in memory, which is slower. Each lane is added as a plain
float32 is, so results do not depend on the processor.

An intrinsic is given the types of its arguments. It returns its signature, and a function that generates
its LLVM code. A `table` is a C-contiguous float32 array of two dimensions.
"""

import operator
from math import gcd
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

MAX_VECTOR = 16  # floats
INT32 = ir.IntType(32)


class Lanes(types.Type):
    """The type of `width` floats.

    They are held as several vectors, since LLVM is slow with one whose width is not a power of two.
    """

    def __init__(self, width: int) -> None:
        self.vector = ir.VectorType(ir.FloatType(), gcd(width, MAX_VECTOR))
        self.vectors = width // self.vector.count
        super().__init__(f"Lanes({width})")


@register_model(Lanes)
class LanesModel(models.PrimitiveModel):
    """Tells numba that `Lanes` are stored as an LLVM array of vectors."""

    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, ir.ArrayType(lanes.vector, lanes.vectors))


@intrinsic(prefer_literal=True)
def zeros(typing_context: Any, width: Any) -> Any:
    """`zeros(width)` returns lanes that are all 0. `width` must be a constant."""
    lanes = Lanes(width.literal_value)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return ir.Constant(context.get_value_type(lanes), None)

    return lanes(width), generate


@intrinsic
def filled(typing_context: Any, value: Any, like: Any) -> Any:
    """`filled(value, like)` returns lanes that all hold `value`, and are as wide as `like`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _pack(builder, [_repeated(builder, arguments[0], like)] * like.vectors)

    return like(types.float32, like), generate


@intrinsic
def load(typing_context: Any, table: Any, row: Any, column: Any, like: Any) -> Any:
    """`load(table, row, column, like)` returns `table[row, column:]`, as far as the lanes `like` are wide."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        addresses = _addresses(context, builder, signature, arguments)
        return _pack(builder, [builder.load(address, align=4) for address in addresses])

    return like(table, types.intp, types.intp, like), generate


@intrinsic
def store(typing_context: Any, table: Any, row: Any, column: Any, lanes: Any) -> Any:
    """`store(table, row, column, lanes)` writes `lanes` from `table[row, column]` on."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        _table, _row, _column, value = arguments
        addresses = _addresses(context, builder, signature, arguments)
        for vector, address in zip(_unpack(builder, value), addresses, strict=True):
            builder.store(vector, address, align=4)

    return types.none(table, types.intp, types.intp, lanes), generate


@intrinsic
def any_above(typing_context: Any, lanes: Any, floor: Any) -> Any:
    """`any_above(lanes, floor)` returns whether any lane is greater than `floor`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value, floor_value = arguments
        floors = _repeated(builder, floor_value, lanes)
        bits = ir.IntType(lanes.vector.count)
        found = bits(0)
        for vector in _unpack(builder, value):
            above = builder.fcmp_ordered(">", vector, floors)
            found = builder.or_(found, builder.bitcast(above, bits))
        return builder.icmp_unsigned("!=", found, bits(0))

    return types.boolean(lanes, types.float32), generate


@intrinsic
def _add(typing_context: Any, left: Any, right: Any) -> Any:
    """`_add(left, right)` returns their sum, lane by lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        left_value, right_value = arguments
        pairs = zip(_unpack(builder, left_value), _unpack(builder, right_value), strict=True)
        return _pack(builder, [builder.fadd(a, b) for a, b in pairs])

    return left(left, right), generate


@overload(operator.add)
@overload(operator.iadd)
def _add_lanes(left: Any, right: Any) -> Any:
    """Make `+` and `+=` work on two `Lanes` of the same width."""

    def add(left: Any, right: Any) -> Any:
        return _add(left, right)

    return add if isinstance(left, Lanes) and left == right else None


@intrinsic
def multiply(typing_context: Any, left: Any, right: Any) -> Any:
    """`multiply(left, right)` returns their product, lane by lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        left_value, right_value = arguments
        pairs = zip(_unpack(builder, left_value), _unpack(builder, right_value), strict=True)
        return _pack(builder, [builder.fmul(a, b) for a, b in pairs])

    return left(left, right), generate


def _repeated(builder: Any, value: Any, lanes: Lanes) -> Any:
    """Generate one vector of `lanes` that has a float in every lane."""
    vector = lanes.vector(None)
    for lane in range(lanes.vector.count):
        vector = builder.insert_element(vector, value, INT32(lane))
    return vector


def _addresses(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    """Generate a pointer to each vector, given the arguments of `load` or `store`."""
    table_type, _, _, lanes = signature.args
    table_value, row, column, _ = arguments
    table = context.make_array(table_type)(context, builder, table_value)
    row_length = builder.extract_value(table.shape, 1)
    start = builder.gep(table.data, [builder.add(builder.mul(row, row_length), column)])
    addresses = []
    for index in range(lanes.vectors):
        first_float = builder.gep(start, [INT32(index * lanes.vector.count)])
        addresses.append(builder.bitcast(first_float, lanes.vector.as_pointer()))
    return addresses


def _pack(builder: Any, vectors: list[Any]) -> Any:
    """Generate the LLVM array that holds some vectors."""
    array = ir.ArrayType(vectors[0].type, len(vectors))(ir.Undefined)
    for index, vector in enumerate(vectors):
        array = builder.insert_value(array, vector, index)
    return array


def _unpack(builder: Any, array: Any) -> list[Any]:
    """Generate each of the vectors in an LLVM array."""
    return [builder.extract_value(array, index) for index in range(array.type.count)]
