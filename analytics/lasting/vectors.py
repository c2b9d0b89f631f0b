"""Four floats at once, for kernels whose innermost loop is over a handful of strategies.

numba vectorises only long loops. Here `at(table, row, c)` is `table[row, c : c + LANES]` as one
value, which takes +, -, * and / with another or with a float, and `put` stores one. Tables are
C-contiguous float64 with two dimensions, padded to a multiple of LANES. Nothing checks bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import lower_builtin, models, register_model

from analytics.clustering.kernels import LANES

_VECTOR, _LANE = ir.VectorType(ir.DoubleType(), LANES), ir.IntType(32)
intrinsic: Any = extending.intrinsic  # its stubs would count the typing context as an argument
_FLAGS = ("contract", "nsz")


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


_lanes = _Lanes()


@register_model(_Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


def _spread(builder: Any, value: Any) -> Any:
    if value.type == _VECTOR:
        return value
    one = builder.insert_element(_VECTOR(ir.Undefined), value, _LANE(0))
    return builder.shuffle_vector(one, one, ir.VectorType(_LANE, LANES)(None))


def _address(context: Any, builder: Any, kind: Any, table: Any, row: Any, c: Any) -> Any:
    array = context.make_array(kind)(context, builder, table)
    offset = builder.add(builder.mul(row, builder.extract_value(array.shape, 1)), c)
    return builder.bitcast(builder.gep(array.data, [offset]), _VECTOR.as_pointer())


def _is_table(kind: Any) -> bool:
    return (kind.ndim, kind.layout, kind.dtype) == (2, "C", types.float64)


@intrinsic
def at(typing: Any, table: Any, row: Any, c: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, table, *arguments), align=8)

    return (_lanes(table, types.intp, types.intp), emit) if _is_table(table) else None


@intrinsic
def put(typing: Any, table: Any, row: Any, c: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        builder.store(arguments[3], _address(context, builder, table, *arguments[:3]), align=8)
        return context.get_dummy_value()

    return (types.void(table, types.intp, types.intp, _lanes), emit) if _is_table(table) else None


@intrinsic
def each(typing: Any, value: Any) -> Any:
    """The same float in every lane."""
    return _lanes(types.float64), lambda _, builder, __, arguments: _spread(builder, arguments[0])


@intrinsic
def added(typing: Any, value: Any) -> Any:
    """The sum of the lanes, always in the same order."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        a, b, c, d = (builder.extract_element(arguments[0], _LANE(i)) for i in range(LANES))
        return builder.fadd(builder.fadd(a, c), builder.fadd(b, d))

    return types.float64(_lanes), emit


@intrinsic
def larger(typing: Any, first: Any, second: Any) -> Any:
    """The larger of two in each lane."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *arguments), *arguments)

    return _lanes(_lanes, _lanes), emit


def _define(symbol: Callable[..., Any], instruction: str) -> None:
    @infer_global(symbol)
    class _Typing(AbstractTemplate):
        def generic(self, arguments: Any, _: Any) -> Any:
            kinds = [_lanes if kind == _lanes else types.float64 for kind in arguments]
            return signature(_lanes, *kinds) if _lanes in arguments else None

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        first, second = (_spread(builder, value) for value in arguments)
        return getattr(builder, instruction)(first, second, flags=_FLAGS)

    for kinds in ((_lanes, _lanes), (_lanes, types.float64), (types.float64, _lanes)):
        lower_builtin(symbol, *kinds)(emit)


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define(getattr(operator, _name), _instruction)
    _define(getattr(operator, f"i{_name}"), _instruction)
