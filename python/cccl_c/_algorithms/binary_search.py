"""The lower and the upper bound."""

import math
from collections.abc import Hashable
from contextlib import suppress
from datetime import date, timedelta
from functools import partial
from typing import Any

import numpy as np

from .. import _abi, _cpp, _operators
from .._description import (
    Algorithm,
    CCall,
    Extent,
    Layouts,
    Parameter,
    Shapes,
    Spec,
    c_iterators,
    output,
    shape_of,
)
from .._dispatch import dispatcher
from .._dtypes import DType, is_float, is_reordered, is_short_float, primitive, same_layout
from .._errors import InvalidArgumentError, TypeMismatchError
from .._iterators import constant
from .._layouts import ArgumentLayout
from .._operators import OperatorLike, State, identify
from .._overrides import overridable
from .._plans import Plan

_WIDE = tuple(map(np.dtype, ("int64", "uint64", "float64")))
_SCALARS = int, float, complex, np.generic, str, bytes, date, timedelta


def _holds(wide: DType, dtype: DType) -> bool:
    """Whether the library converts every value of `dtype` to `wide` without changing it."""
    if not primitive(wide) or not primitive(dtype):
        return same_layout(wide, dtype) and not is_reordered(wide, dtype)
    if wide == dtype or dtype.kind == "b":
        return True
    if is_float(wide):
        return not is_short_float(wide) and wide.itemsize > dtype.itemsize
    return not is_float(dtype) and bool(np.can_cast(dtype, wide))


def _specify(dtypes: Any, op: Hashable) -> Spec:
    data, values, out = dtypes
    common = data
    if not _holds(data, values):
        are_real = primitive(data) and primitive(values)
        if not are_real or op not in ("less", "greater"):
            raise TypeMismatchError(
                f"values has dtype {values}, but sorted has {data}",
                hint="give them one dtype"
                + (': only "less" and "greater" compare these exactly' if are_real else ""),
                argument="values",
            )
        common = next((t for t in _WIDE if _holds(t, data) and _holds(t, values)), _cpp.EXACT)
    result = out if out is not None and out.kind in "iu" else np.dtype("int64")
    return Spec((_operators.comparator(op, common),), (data, values), (result,))


def _widened(layout: ArgumentLayout, wide: DType) -> ArgumentLayout:
    return ArgumentLayout("transform", wide, _cpp.widen(layout.dtype, wide), (layout,))


def _c_call(mode: int, spec: Spec, layouts: Layouts) -> CCall:
    (data, values, out), common = layouts, spec.operators[0].operands[0]
    if common != spec.inputs[0]:
        data = _widened(data, common)
        values = values if primitive(common) else _widened(values, common)
    return CCall(
        "binary_search",
        "binary_search",
        "binary_search",
        c_iterators(spec, (data, values, out)),
        build_type=_abi.cccl_device_binary_search_build_result_t,
        arrange=lambda *arguments: (mode, *arguments),
    )


def _measure(_: None, shapes: Shapes) -> Extent:
    (n,), shape = shape_of("sorted", shapes), shape_of("values", shapes)
    return Extent((n, math.prod(shape)), shape)


_PARAMETERS = (
    Parameter("sorted", is_searched=True),
    Parameter("values", shape="any"),
    output("out", shape="any", in_place=(1,)),
)
LOWER, UPPER = (
    Algorithm(name, _PARAMETERS, _specify, partial(_c_call, mode), measure=_measure)
    for name, mode in (
        ("lower_bound", _abi.BINARY_SEARCH_LOWER_BOUND),
        ("upper_bound", _abi.BINARY_SEARCH_UPPER_BOUND),
    )
)


def _fitted(values: Any, data: Any) -> Any:
    """Strings and times in the width or unit of `data`, if that changes none of them."""
    if isinstance(values, date | timedelta):  # those of pandas may have nanoseconds
        convert: Any = np.datetime64 if isinstance(values, date) else np.timedelta64
        values = values.to_numpy() if hasattr(values, "to_numpy") else convert(values)
    dtype = getattr(data, "dtype", None)
    if not isinstance(dtype, np.dtype) or dtype.kind not in "SUMm":
        return values
    if type(values) in (np.ndarray, list) or isinstance(values, _SCALARS):
        given = np.asarray(values)
        if given.dtype.kind == dtype.kind and given.dtype != dtype:
            with suppress(OverflowError):  # between units that are far apart
                fitted = given.astype(dtype)
                if fitted.astype(given.dtype).tobytes() == given.tobytes():
                    values = fitted.reshape(1) if isinstance(values, _SCALARS) else fitted
    return values


def _identify(op: object) -> tuple[Hashable, State]:
    if isinstance(op, str) and op in ("left", "right"):
        raise InvalidArgumentError(
            f"op is {op!r}, which is a side and no order",
            hint=f"call {'lower' if op == 'left' else 'upper'}_bound, and omit op",
            argument="op",
        )
    return identify(op)


def _arrays(data: Any, values: Any, out: Any) -> tuple[Any, ...]:
    if out is not None and out is data:  # the library cannot see that through `_widened`
        raise InvalidArgumentError(
            "out overlaps sorted", hint="write to separate memory", argument="out"
        )
    values = _fitted(values, data)
    return data, constant(values, n=1) if isinstance(values, _SCALARS) else values, out


def _result(result: Any, values: Any, out: Any) -> Any:
    is_scalar = out is None and isinstance(values, _SCALARS) and hasattr(result, "__getitem__")
    return result[0] if is_scalar else result


def _search(form: Algorithm, data: Any, values: Any, op: object, out: Any, stream: Any) -> Any:
    code, state = _identify(op)
    results = dispatcher(form, code).run(_arrays(data, values, out), stream, (state,))
    return _result(results[2], values, out)


@overridable
def lower_bound(
    sorted: Any, values: Any, op: OperatorLike = "less", *, out: Any = None, stream: Any = None
) -> Any:
    """For each value, the first int64 position in `sorted` whose element does not go before it.

    Args:
        sorted: One dimension, in the order of `op`.
        values: Of any shape, which the result has too, or one scalar. With "less" and "greater",
            real numbers of different types compare exactly.
        op: As for `merge_sort`.
        out: Of any integer type that holds the length of `sorted`. May be `values`.
        stream: As for `reduce`.
    """
    return _search(LOWER, sorted, values, op, out, stream)


@overridable
def upper_bound(
    sorted: Any, values: Any, op: OperatorLike = "less", *, out: Any = None, stream: Any = None
) -> Any:
    """As `lower_bound`, but the first position whose element the value goes before."""
    return _search(UPPER, sorted, values, op, out, stream)


class _BoundPlan(Plan):
    def __init__(
        self,
        sorted: Any,
        values: Any,
        op: OperatorLike = "less",
        *,
        out: Any = None,
        arch: str | None = None,
    ) -> None:
        code, state = _identify(op)
        super().__init__(self._forms[0], _arrays(sorted, values, out), (code,), (state,), arch)

    def __call__(
        self, sorted: Any, values: Any, *, state: Any = None, out: Any = None, stream: Any = None
    ) -> Any:
        """Runs as the function does. `state` replaces the comparator's own."""
        states = self._states if state is None else (self._state(state),)
        results = self._dispatcher.run(_arrays(sorted, values, out), stream, states)
        return _result(results[2], values, out)


class LowerBoundPlan(_BoundPlan):
    """`lower_bound`, as a `Plan`."""

    _forms = (LOWER,)


class UpperBoundPlan(_BoundPlan):
    """`upper_bound`, as a `Plan`."""

    _forms = (UPPER,)
