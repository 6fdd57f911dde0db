"""The inclusive and the exclusive scan."""

from collections.abc import Hashable
from ctypes import c_bool
from functools import partial
from typing import Any

from .. import _abi
from .._description import (
    Algorithm,
    CCall,
    CIterator,
    DTypes,
    Layouts,
    Parameter,
    Spec,
    c_iterators,
    output,
)
from .._dtypes import DType, type_info
from .._errors import InvalidArgumentError
from .._operators import OperatorLike
from .._overrides import overridable
from . import _accumulators, _segments


def _specify_inclusive(dtypes: DTypes, op: Hashable, init: Hashable, dtype: DType | None) -> Spec:
    # A logical operator makes 0 or 1 of the first element only if it has something to start from.
    return _accumulators.specify(dtypes, op, init, dtype, op in ("logical_and", "logical_or"))


def _specify_exclusive(dtypes: DTypes, op: Hashable, init: Hashable, dtype: DType | None) -> Spec:
    spec = _accumulators.specify(dtypes, op, init, dtype)
    if spec.init is None:
        raise InvalidArgumentError(
            "an exclusive scan starts with init, and this operator's identity is not known",
            hint="pass init=",
            argument="init",
        )
    return spec


def _c_call(name: str, spec: Spec, layouts: Layouts) -> CCall:
    run, kind = (f"{name}_no_init", _abi.NO_INIT) if spec.init is None else (name, _abi.VALUE_INIT)
    settings = type_info(spec.operators[0].operands[0]), c_bool(name == "inclusive_scan"), kind
    return CCall("scan", "scan", run, c_iterators(spec, layouts), settings)


def _segmented_call(
    name: str, spec: Spec, iterators: list[CIterator], offsets: list[CIterator]
) -> CCall:
    prefix = "segmented" if offsets else "equal_segmented"
    return CCall(
        "segmented_scan",
        f"{prefix}_scan",
        f"{prefix}_{name}{'_no_init' if spec.init is None else ''}",
        iterators + offsets,
        (type_info(spec.operators[0].operands[0]),),
        fills=(_segments.fill(*iterators),) if offsets else (),  # for elements in no segment
    )


_PARAMETERS = Parameter("x"), output("out", in_place=(0,))
INCLUSIVE, EXCLUSIVE = (
    _segments.forms(
        Algorithm(name, _PARAMETERS, specify, partial(_c_call, name), _accumulators.widen),
        partial(_segmented_call, name),
    )
    for name, specify in (
        ("inclusive_scan", _specify_inclusive),
        ("exclusive_scan", _specify_exclusive),
    )
)


@overridable
def inclusive_scan(
    x: Any,
    op: OperatorLike = "plus",
    init: Any = None,
    *,
    axis: int | None = None,
    offsets: Any = None,
    dtype: Any = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """For each element, the reduction up to and including it, in a new array or in `out`.

    Without `axis`, `x` has one dimension. `out` may be `x`. Elements that `offsets` leaves out keep
    their values in a new array, and are not written in `out`. The rest is as for `reduce`.
    """
    return _accumulators.run(INCLUSIVE, x, op, init, axis, offsets, dtype, out, stream)


@overridable
def exclusive_scan(
    x: Any,
    op: OperatorLike = "plus",
    init: Any = None,
    *,
    axis: int | None = None,
    offsets: Any = None,
    dtype: Any = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """As `inclusive_scan`, but each result leaves its own element out, so the first is `init`."""
    return _accumulators.run(EXCLUSIVE, x, op, init, axis, offsets, dtype, out, stream)


class InclusiveScanPlan(_accumulators.AccumulatingPlan):
    """`inclusive_scan`, as a `Plan`."""

    _forms = INCLUSIVE


class ExclusiveScanPlan(_accumulators.AccumulatingPlan):
    """`exclusive_scan`, as a `Plan`."""

    _forms = EXCLUSIVE
