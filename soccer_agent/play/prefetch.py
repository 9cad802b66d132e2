"""Asking the processor for memory before it is needed. Numba has no word for that, but LLVM has."""

from typing import Any

import numpy as np
from numba.core import cgutils, types
from numba.core.cgutils import ir
from numba.extending import intrinsic

from soccer_agent.compiled import inlined
from soccer_agent.sim.physics import Rows

_CACHE_LINE_BYTES = 64
_FOR_READING, _SECOND_LEVEL, _DATA_CACHE = 0, 2, 1  # The arguments of `llvm.prefetch`.


@intrinsic  # type: ignore[untyped-decorator]
def _prefetch_line(context: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        hints = map(cgutils.int32_t, (_FOR_READING, _SECOND_LEVEL, _DATA_CACHE))
        values = [builder.inttoptr(arguments[0], cgutils.voidptr_t), *hints]
        kind = ir.FunctionType(ir.VoidType(), [value.type for value in values])
        builder.call(builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind), values)

    return types.void(address), generate


@inlined
def prefetch(rows: Rows, index: int) -> None:
    """Begin to load that row into the cache. Any index is harmless, as this is only a hint."""
    start = np.int64(rows.ctypes.data) + index * rows.itemsize
    for offset in range(0, rows.itemsize, _CACHE_LINE_BYTES):
        _prefetch_line(start + offset)
