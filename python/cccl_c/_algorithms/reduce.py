"""Reduce."""

from typing import Any

from .. import _abi
from .._description import Algorithm, CCall, Layouts, Parameter, Spec, c_iterators, output
from .._dtypes import type_info
from .._errors import InvalidArgumentError
from .._layouts import ArgumentLayout, array_layout
from .._operators import OperatorLike
from .._programs import SOME_ADDRESS
from . import _accumulators, scan


def _c_call(spec: Spec, layouts: Layouts) -> CCall:
    if spec.init is None:
        # With nothing to start from, it runs as a scan that stores only its last result.
        x, out = layouts
        out = array_layout(out.dtype) if out.kind == "pointer" else out
        return scan.INCLUSIVE.c_call(spec, (x, ArgumentLayout("last", out.dtype, None, (out,))))
    init = _abi.cccl_value_t(type_info(spec.operators[0].operands[0]), SOME_ADDRESS)
    return CCall(
        "reduce",
        "reduce",
        "reduce",
        c_iterators(spec, layouts),
        (init, _abi.RUN_TO_RUN),
        _abi.cccl_device_reduce_build_result_t,
    )


def _check_empty(spec: Spec) -> None:
    if spec.init is None:
        raise InvalidArgumentError(
            "x is empty, and this operator's identity is not known",
            hint="pass init=",
            argument="init",
        )


REDUCE = Algorithm(
    "reduce",
    (Parameter("x", shape="any"), output("out", shape=1, in_place=(0,))),
    _accumulators.specify,
    _c_call,
    _accumulators.widen,
    _check_empty,
)


def reduce(
    x: Any,
    op: OperatorLike = "plus",
    init: Any = None,
    *,
    dtype: Any = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """``init op x[0] op x[1] ...`` as a NumPy scalar, computed where `x` lives.

    Args:
        x: An array of any shape, or an `Iterator`.
        op: An associative operator, which need not commute: a built-in's name, C++ source, an
            `Operator` or a Python function.
        init: Applied once, first. By default a built-in's identity, or nothing.
        dtype: The type to compute in. By default that of `x`, widened to hold `init` and `out`.
        out: An array of one element. It is filled and returned, and a GPU is not waited for.
        stream: The CUDA stream. By default the current one of the library of `x`.
    """
    return _accumulators.run(REDUCE, x, op, init, dtype, out, stream)


class ReducePlan(_accumulators.AccumulatingPlan):
    """`reduce`, as a `Plan`."""

    _forms = (REDUCE,)
