"""What the reductions and scans share: the type that they compute in, `init`, and a plan."""

from collections.abc import Hashable
from contextlib import suppress
from typing import Any, NamedTuple, cast

import numpy as np

from .. import _abi, _operators
from .._axes import check_axis
from .._description import DTypes, Spec
from .._dispatch import dispatcher
from .._dtypes import (
    DType,
    from_bytes,
    is_float,
    is_short_float,
    optional_dtype,
    primitive,
    promote,
    same_layout,
    to_bytes,
)
from .._errors import TypeMismatchError
from .._operators import OperatorLike, identify
from .._plans import Plan
from ._segments import Forms, choose, input_types


class _SignBound(NamedTuple):
    """The type of an integer that no type of the other signedness holds."""

    dtype: DType


def init_type(init: Any) -> Hashable:
    """As much of `init` as can change the result's type."""
    if init is None:
        return None
    if not isinstance(init, np.generic | np.ndarray):
        return cast(Hashable, type(init))
    if init.dtype.kind in "iu" and init.size == 1 and not 0 <= init.item() < 1 << 63:
        return _SignBound(init.dtype)
    return cast(Hashable, init.dtype)


def _identity(op: Hashable, dtype: DType) -> bytes | None:
    if not isinstance(op, str):
        return None
    if dtype.kind in "mM":  # the lowest integer is NaT
        ticks = {"minimum": (1 << 63) - 1, "maximum": 1 - (1 << 63)}.get(op, 0)
        return np.int64(ticks).tobytes()
    value: float = op in ("multiplies", "logical_and")
    if op == "bit_and" and dtype.kind != "b":
        return b"\xff" * dtype.itemsize
    if op in ("minimum", "maximum", "bit_and"):
        low, high = (-np.inf, np.inf) if is_float(dtype) else (0, 1)
        if dtype.kind in "iu":
            low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        value = low if op == "maximum" else high
    return to_bytes(value, dtype, "init")


def _result_type(op: Hashable, x: DType, init: Hashable, out: DType | None) -> DType:
    if not primitive(x):
        return x
    result = np.dtype("int64") if op == "plus" and x.kind == "b" else x
    if init is float and not is_float(x):
        result = np.dtype("float64")
    elif isinstance(init, _SignBound):
        with suppress(TypeError):
            result = np.promote_types(result, init.dtype)
    for other in (init, out if isinstance(op, str) else None):
        if isinstance(other, np.dtype) and primitive(other):
            with suppress(TypeError):  # bfloat16 promotes with few types
                result = promote(result, other)
    return result


def choose_types(
    op: Hashable, x: DType, init: Hashable, out: DType | None, dtype: DType | None, name: str = "x"
) -> tuple[DType, DType]:
    """The accumulator's type and the result's."""
    result = _result_type(op, x, init, out) if dtype is None else dtype
    if not (primitive(x) and primitive(result)) and not same_layout(x, result):
        raise TypeMismatchError(
            f"{name} has dtype {x}, which does not convert to {result}",
            hint="convert it with cccl_c.transform",
            argument="dtype",
        )
    if dtype is None and op in ("plus", "multiplies") and is_short_float(result):
        return np.dtype("float32"), result  # a float16 sum of ones would stall at 2048
    return result, result


def specify(
    dtypes: Any, op: Hashable, init: Hashable, dtype: DType | None, uses_identity: bool = True
) -> Spec:
    """`init` is what `init_type` gave."""
    x, *_, out = dtypes
    accumulator, result = choose_types(op, x, init, out, dtype)
    operator = _operators.reduction(op, accumulator)
    first = _identity(op, accumulator) if uses_identity else None
    if first is None and init is not None:
        first = bytes(accumulator.itemsize)  # each call brings its own
    return Spec((operator,), input_types(dtypes[:-1], 1), (result,), accumulator, first)


def widen(spec: Spec, dtypes: DTypes) -> Spec:
    """A plan's built-in computes in a type that holds `out` too, as the function's does."""
    code, out = spec.operators[0].code, dtypes[-1]
    if (
        not isinstance(code, int)
        or out is None
        or spec.accumulator is None
        or out == spec.results[0]
    ):
        return spec
    op = _abi.OP_KINDS[code]
    accumulator, result = choose_types(op, spec.results[0], None, out, None)
    if accumulator == spec.accumulator:
        return spec
    init = spec.init and to_bytes(from_bytes(spec.init, spec.accumulator), accumulator, "init")
    return Spec((_operators.reduction(op, accumulator),), spec.inputs, (result,), accumulator, init)


def _scalar(result: Any, out: Any) -> Any:
    """As in NumPy, a new result with no axis left is a scalar."""
    return result[()] if out is None and type(result) is np.ndarray and not result.ndim else result


def run(
    forms: Forms,
    x: Any,
    op: object,
    init: Any,
    axis: Any,
    offsets: Any,
    dtype: Any,
    out: Any,
    stream: Any,
) -> Any:
    code, state = identify(op)
    settings = code, init_type(init), optional_dtype(dtype)
    if axis is None and offsets is None:
        return dispatcher(forms[0], *settings).run((x, out), stream, (state,), init)[1]
    arrays = (x, out) if offsets is None else (x, offsets, out)
    run = dispatcher(choose(forms, axis, offsets), *settings).run
    return _scalar(run(arrays, stream, (state,), init, check_axis(axis))[-1], out)


class AccumulatingPlan(Plan):
    def __init__(
        self,
        x: Any,
        op: OperatorLike = "plus",
        init: Any = None,
        *,
        axis: Any = None,
        offsets: Any = None,
        dtype: Any = None,
        out: Any = None,
        arch: str | None = None,
    ) -> None:
        code, state = identify(op)
        settings = code, init_type(init), optional_dtype(dtype)
        form, axis = choose(self._forms, axis, offsets), check_axis(axis)
        arrays = (x, out) if offsets is None else (x, offsets, out)
        super().__init__(form, arrays, settings, (state,), arch, init, dtype is None, axis)

    def __call__(
        self,
        x: Any,
        *,
        axis: Any = None,
        offsets: Any = None,
        init: Any = None,
        state: Any = None,
        out: Any = None,
        stream: Any = None,
    ) -> Any:
        """Runs as the function does. `axis`, `init` and `state` replace the plan's own."""
        states = self._states if state is None else (self._state(state),)
        if axis is None and offsets is None and self._algorithm.measure is None:
            return self._dispatcher.run((x, out), stream, states, init)[1]
        arrays = (x, out) if offsets is None else (x, offsets, out)
        axis = self._axis(axis, offsets)
        return _scalar(self._dispatcher.run(arrays, stream, states, init, axis)[-1], out)
