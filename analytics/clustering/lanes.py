"""The innermost loop of every algorithm, in vector instructions.

numba vectorises only long loops, and a table of clusters is a few columns wide.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


def weighted_sum(lanes: int) -> Any:
    """Return a function for kernels that sets, in C-contiguous float64 `table` and `out`,

    out[c : c + lanes] = sum(values[p] * table[columns[p], c : c + lanes] for p in range(a, b))
    """
    vector = ir.VectorType(ir.DoubleType(), lanes)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        columns, values, table, out = (
            context.make_array(kind)(context, builder, array)
            for kind, array in zip(signature.args[:4], arguments, strict=False)
        )
        a, b, c = arguments[4:]
        width = builder.extract_value(table.shape, 1)

        def lanes_at(array: Any, offset: Any) -> Any:
            return builder.bitcast(builder.gep(array.data, [offset]), vector.as_pointer())

        total = cgutils.alloca_once_value(builder, vector([0.0] * lanes))
        with cgutils.for_range(builder, b, start=a) as loop:
            j = builder.zext(builder.load(builder.gep(columns.data, [loop.index])), c.type)
            value = builder.load(builder.gep(values.data, [loop.index]))
            one = builder.insert_element(vector(ir.Undefined), value, ir.IntType(32)(0))
            spread = builder.shuffle_vector(one, one, ir.VectorType(ir.IntType(32), lanes)(None))
            row = builder.load(lanes_at(table, builder.add(builder.mul(j, width), c)), align=8)
            builder.store(builder.fadd(builder.load(total), builder.fmul(spread, row)), total)
        builder.store(builder.load(total), lanes_at(out, c), align=8)
        return context.get_dummy_value()

    @intrinsic
    def typed(context, columns, values, table, out, a, b, c):  # type: ignore[no-untyped-def]
        arrays = (types.uint32[::1], types.float64[::1], types.float64[:, ::1], types.float64[::1])
        return types.void(*arrays, types.intp, types.intp, types.intp), emit

    return typed
