"""The histogram of equal bins."""

import math
import numbers
import struct
from ctypes import c_bool, c_int64
from typing import Any, TypeAlias

import numpy as np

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
from .._dtypes import is_float, keeps_subnormals, primitive, type_info
from .._errors import InvalidArgumentError, TypeMismatchError, UnsupportedError
from .._lazy import refuse_dask_value
from .._overrides import overridable
from .._plans import Plan

_MOST_BINS = (1 << 31) - 2  # the library counts their edges in an int
_INT32 = np.dtype("int32")
_IN_FLOATS = "with floats as bounds, a new call or plan computes them in float64"
_FOR_UNEVEN_BINS = (
    "pass the number of equal bins; for n edges of your own, use "
    "histogram(upper_bound(edges, x), n - 1, 1, n)"
)

Bins: TypeAlias = tuple[int, float, float]  # their number, and the bounds


def _number(value: Any, name: str) -> float:
    if type(value) is int or type(value) is float:
        return value
    refuse_dask_value(value, name)
    if getattr(value, "shape", None) == () and not isinstance(
        value, np.timedelta64 | np.datetime64
    ):
        value = value.item()  # such as `x.max()`, of any library
    if not isinstance(value, numbers.Real):
        hint = _FOR_UNEVEN_BINS if name == "bins" else "pass an int or a float, such as x.min()"
        raise TypeMismatchError(
            f"{name} is {value!r}, which is no real number", hint=hint, argument=name
        )
    return int(value) if isinstance(value, numbers.Integral) else float(value)


@keeps_subnormals
def check_bins(bins: Any, lower: Any, upper: Any) -> Bins:
    if isinstance(bins, bool | np.bool_):
        raise TypeMismatchError(
            f"bins is {bins}, which is no count", hint="pass the number of bins", argument="bins"
        )
    bins, lower, upper = _number(bins, "bins"), _number(lower, "lower"), _number(upper, "upper")
    if type(bins) is not int or not 1 <= bins <= _MOST_BINS:
        raise InvalidArgumentError(
            f"bins is {bins}", hint=f"pass an integer from 1 to {_MOST_BINS}", argument="bins"
        )
    if not -math.inf < lower < upper < math.inf:
        raise InvalidArgumentError(
            f"lower is {lower} and upper is {upper}",
            hint="pass finite bounds with lower < upper; upper itself is in no bin",
            argument="upper" if -math.inf < lower < math.inf else "lower",
        )
    return bins, lower, upper


def _are_integers(bins: Bins) -> bool:
    return type(bins[1]) is type(bins[2]) is int


def _specify(dtypes: Any, has_integer_bounds: bool) -> Spec:
    x, out = dtypes
    if not primitive(x):
        raise TypeMismatchError(
            f"x has dtype {x}, whose values are no real numbers",
            hint='take one field(), or for times, view(x, "int64")',
            argument="x",
        )
    exact = "uint64" if x == np.uint64 else "int64"
    level = np.dtype(exact if has_integer_bounds and not is_float(x) else "float64")
    is_counter = out is not None and out.kind in "iu" and out.itemsize >= 4
    return Spec((), (x,), (out if is_counter else np.dtype("int64"),), level=level)


def _c_call(spec: Spec, layouts: Layouts) -> CCall:
    level = spec.level
    assert level is not None
    if layouts[1].kind != "pointer":
        raise UnsupportedError(
            "out is strided or an iterator, and counts cannot be added to it",
            hint="pass a contiguous array",
            argument="out",
        )
    rest = type_info(level), c_int64(1), c_int64(1), c_bool(True)
    return CCall(
        "histogram",
        "histogram",
        "histogram_exact_edges",
        c_iterators(spec, layouts),
        arrange=lambda samples, counts: (1, 1, samples, 2, counts, *rest),
        values=(_INT32, level, level),
    )


def _measure(bins: Bins, shapes: Shapes) -> Extent:
    n = math.prod(shape_of("x", shapes))
    return Extent((n, 1, n), (bins[0],))


def _pack(spec: Spec, bins: Bins) -> tuple[bytes, ...]:
    assert spec.level is not None
    packed = [struct.pack("i", bins[0] + 1)]
    for name, bound in zip(("lower", "upper"), bins[1:], strict=True):
        try:
            packed.append(struct.pack(spec.level.char, bound))
        except struct.error:
            raise InvalidArgumentError(
                f"{name} is {bound}, but these bins are computed in {spec.level}",
                hint=_IN_FLOATS,
                argument=name,
            ) from None
    if spec.level.kind == "f" and float(bins[1]) == float(bins[2]):
        raise InvalidArgumentError(
            f"lower is {bins[1]} and upper is {bins[2]}, which are one number in float64",
            hint="pass bounds that are further apart; only integer samples are binned exactly",
            argument="upper",
        )
    if spec.level.kind != "f" and (bins[2] - bins[1]) * bins[0] >= 1 << 64:
        raise InvalidArgumentError(
            f"upper is {bins[2] - bins[1]} above lower, which times {bins[0]} bins overflows the "
            f"{spec.level} that they are computed in",
            hint=_IN_FLOATS,
            argument="upper",
        )
    return tuple(packed)


HISTOGRAM = Algorithm(
    "histogram",
    (Parameter("x", shape="any"), output("out")),
    _specify,
    _c_call,
    measure=_measure,
    pack=_pack,
    ignores_order=lambda _: True,
)


@overridable
def histogram(
    x: Any, bins: int, lower: float, upper: float, *, out: Any = None, stream: Any = None
) -> Any:
    """The int64 counts of `x` in so many bins of equal width, from `lower` up to but excluding
    `upper`. Other elements, and NaN, are not counted.

    Integers with integer bounds are binned exactly, and all else in float64.

    Args:
        x: Real numbers, in an array of any shape or an `Iterator`.
        out: A contiguous array of 32- or 64-bit integers, one for each bin. It is overwritten.
        stream: As for `reduce`.
    """
    checked = check_bins(bins, lower, upper)
    run = dispatcher(HISTOGRAM, _are_integers(checked)).run
    return run((x, out), stream, (), checked, checked)[1]


class HistogramPlan(Plan):
    """`histogram`, as a `Plan`."""

    _forms = (HISTOGRAM,)

    def __init__(
        self,
        x: Any,
        bins: int,
        lower: float,
        upper: float,
        *,
        out: Any = None,
        arch: str | None = None,
    ) -> None:
        checked = check_bins(bins, lower, upper)
        super().__init__(HISTOGRAM, (x, out), (_are_integers(checked),), (), arch, option=checked)
        keeps_subnormals(_pack)(self._spec, checked)

    def __call__(
        self,
        x: Any,
        bins: int | None = None,
        lower: float | None = None,
        upper: float | None = None,
        *,
        out: Any = None,
        stream: Any = None,
    ) -> Any:
        """Runs as the function does. `bins`, `lower` and `upper` replace the plan's own."""
        checked = self._option
        if not (bins is lower is upper is None):
            pairs = zip((bins, lower, upper), checked, strict=True)
            checked = check_bins(*(own if given is None else given for given, own in pairs))
        return self._dispatcher.run((x, out), stream, (), checked, checked)[1]
