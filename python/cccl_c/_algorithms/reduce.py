"""Reduce."""

from dataclasses import replace
from typing import Any

from .. import _abi
from .._description import (
    Algorithm,
    CCall,
    CIterator,
    Layouts,
    Parameter,
    Spec,
    c_iterators,
    output,
)
from .._dtypes import type_info
from .._errors import InvalidArgumentError
from .._layouts import ArgumentLayout, array_layout
from .._operators import OperatorLike
from .._overrides import overridable
from .._programs import SOME_ADDRESS
from . import _accumulators, _segments, scan


def _c_call(spec: Spec, layouts: Layouts) -> CCall:
    kind = _abi.NO_INIT if spec.init is None else _abi.VALUE_INIT
    return CCall(
        "reduce",
        "reduce_v306",
        "reduce",
        c_iterators(spec, layouts),
        (type_info(spec.operators[0].operands[0]), kind, _abi.RUN_TO_RUN),
        _abi.cccl_device_reduce_build_result_t,
    )


def _segmented_call(spec: Spec, iterators: list[CIterator], offsets: list[CIterator]) -> CCall:
    name, accumulator = "segmented_reduce", type_info(spec.operators[0].operands[0])
    if not offsets:
        run = f"equal_{name}{'_no_init' if spec.init is None else ''}"
        return CCall(name, f"equal_{name}", run, iterators, (accumulator,))
    run = f"{name}_{'no_init' if spec.init is None else 'bounded'}"
    init = _abi.cccl_value_t(accumulator, SOME_ADDRESS)
    return CCall(name, name, run, iterators + offsets, (init,))


def _call_as_scan(spec: Spec, layouts: Layouts) -> CCall:
    x, out = layouts
    out = array_layout(out.dtype) if out.kind == "pointer" else out
    return scan.INCLUSIVE[0].c_call(spec, (x, ArgumentLayout("last", out.dtype, None, (out,))))


def _check_empty(spec: Spec) -> None:
    if spec.init is None:
        raise InvalidArgumentError(
            "x is empty, and this operator's identity is not known",
            hint="pass init=",
            argument="init",
        )


def _ignores_order(spec: Spec) -> bool:
    """Floats keep C order, which shows in the bits of their results."""
    return _segments.is_builtin(spec) and spec.operators[0].operands[0].kind in "biu"


REDUCE = Algorithm(
    "reduce",
    (Parameter("x", shape="any"), output("out", shape=1, in_place=(0,))),
    _accumulators.specify,
    _c_call,
    _accumulators.widen,
    _check_empty,
    ignores_order=_ignores_order,
)
FORMS = _segments.forms(REDUCE, _segmented_call, reduces=True)
# Without init, the code in a pickle of release 1.0 is a scan that stores only its last result.
_AS_SCAN = replace(REDUCE, name="reduce_as_scan", c_call=_call_as_scan)


@overridable
def reduce(
    x: Any,
    op: OperatorLike = "plus",
    init: Any = None,
    *,
    axis: int | tuple[int, ...] | None = None,
    offsets: Any = None,
    dtype: Any = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """``init op x[0] op x[1] ...`` as a NumPy scalar, computed where `x` lives.

    With `axis` or `offsets` it gives an array, with that result for each segment.

    Args:
        x: An array of any shape, or an `Iterator`.
        op: An associative operator, which need not commute: a built-in's name, C++ source, an
            `Operator` or a Python function.
        init: Applied once, first. By default a built-in's identity, or nothing.
        axis: The axis or axes to reduce, as in NumPy.
        offsets: Integers that do not decrease. Segment i is ``x[offsets[i]:offsets[i + 1]]``.
        dtype: The type to compute in. By default that of `x`, widened to hold `init` and `out`.
        out: An array of one element, or one for each segment. It is filled and returned, and a
            GPU is not waited for unless the run can fail.
        stream: The CUDA stream. By default the current one of the library of `x`.
    """
    return _accumulators.run(FORMS, x, op, init, axis, offsets, dtype, out, stream)


class ReducePlan(_accumulators.AccumulatingPlan):
    """`reduce`, as a `Plan`."""

    _forms = (*FORMS, _AS_SCAN)
