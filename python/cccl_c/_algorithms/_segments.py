"""The forms of an algorithm for `axis=` and `offsets=`, made from that for a whole array."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

from .. import _abi, _axes, _cpp, _operators
from .._description import (
    Algorithm,
    CCall,
    CIterator,
    Extent,
    Layouts,
    Parameter,
    Shapes,
    Spec,
    c_iterators,
    shape_of,
)
from .._dtypes import DType, primitive, type_info
from .._errors import InvalidArgumentError, TypeMismatchError

# For a whole array, along an axis, and with offsets.
Forms: TypeAlias = Sequence[Algorithm]
# As `Algorithm.c_call`. After the others' iterators come those of any starts and ends.
SegmentedCall: TypeAlias = Callable[[Spec, list[CIterator], list[CIterator]], CCall]


def choose(forms: Forms, axis: Any, offsets: Any) -> Algorithm:
    if offsets is None:
        return forms[0 if axis is None else 1]
    if axis is not None:
        raise InvalidArgumentError(
            "axis and offsets are both given",
            hint="pass axis= for segments of one length, or offsets= with a flat array",
            argument="offsets",
        )
    return forms[2]


def input_types(dtypes: Sequence[Any], columns: int) -> tuple[DType, ...]:
    """Those of so many inputs, and then that of any offsets."""
    for dtype in dtypes[columns:]:
        if dtype.kind not in "iu":
            raise TypeMismatchError(
                f"offsets has dtype {dtype}", hint="use integers", argument="offsets"
            )
    return tuple(dtypes)


def is_builtin(spec: Spec) -> bool:
    """Those that reduce commute, but for rounding and for which zero or NaN they select."""
    return isinstance(spec.operators[0].code, int)


def fill(source: CIterator, target: CIterator) -> tuple[Spec, CCall]:
    """For `CCall.fills`: a copy, which converts primitives."""
    have, want = source.layout.dtype, target.layout.dtype
    if primitive(want) and have != want:  # a scan converts, and its segments have one element
        spec = Spec((_operators.reduction("maximum", want),), (have,), (want,), want)
        name = "equal_segmented_scan"
        run = "equal_segmented_inclusive_scan_no_init"
        return spec, CCall("segmented_scan", name, run, (source, target), (type_info(want),))
    code = _abi.OP_KINDS.index("identity") if primitive(want) else _cpp.copy(want)
    spec = Spec((_operators.TypedOperator(code, (have,), want),), (have,), (want,))
    return spec, CCall("transform", "unary_transform", "unary_transform", (source, target))


def _common_shape(names: list[str], shapes: Shapes) -> tuple[int, ...]:
    first = next((name for name in names if name in shapes), names[0])
    shape = shape_of(first, shapes)
    for name in names:
        if shapes.get(name, shape) != shape:
            raise InvalidArgumentError(
                f"{name} has shape {shapes[name]}, but {first} has {shape}",
                hint="pass arrays of one shape",
                argument=name,
            )
    return shape


def _measure_axis(names: list[str], reduces: bool, axis: _axes.Axes, shapes: Shapes) -> Extent:
    shape = _common_shape(names, shapes)
    axes = _axes.normalize(axis, len(shape), names[0])
    if len(axes) != 1 and not reduces:
        raise TypeMismatchError(
            f"axis is {axis}, but only reduce takes a tuple", hint="pass one axis", argument="axis"
        )
    kept = tuple(length for index, length in enumerate(shape) if index not in axes)
    return Extent(_axes.sizes(shape, axes), kept if reduces else shape)


def _measure_offsets(names: list[str], reduces: bool, _: None, shapes: Shapes) -> Extent:
    (n,), (count,) = _common_shape(names, shapes), shape_of("offsets", shapes)
    if count == 0:
        raise InvalidArgumentError(
            "offsets is empty",
            hint="pass one more offset than there are segments, so [0] for none",
            argument="offsets",
        )
    return Extent((n, count - 1), (count - 1 if reduces else n,))


def _call_axis(c_call: SegmentedCall, spec: Spec, layouts: Layouts) -> CCall:
    return c_call(spec, c_iterators(spec, layouts), [])


def _call_offsets(c_call: SegmentedCall, spec: Spec, layouts: Layouts) -> CCall:
    iterators = c_iterators(spec, layouts)
    starts = iterators.pop(len(spec.inputs) - 1)
    return c_call(spec, iterators, [starts, starts._replace(first=1)])


def forms(whole: Algorithm, c_call: SegmentedCall, reduces: bool = False) -> tuple[Algorithm, ...]:
    inputs = [each for each in whole.parameters if each.access == "read"]
    outputs = [each for each in whole.parameters if each.access == "write"]
    if reduces:
        outputs = [each._replace(in_place=()) for each in outputs]
    names = [each.name for each in inputs]
    along_axis = replace(
        whole,
        name=f"{whole.name}_along_axis",
        parameters=tuple(each._replace(shape="any") for each in (*inputs, *outputs)),
        c_call=partial(_call_axis, c_call),
        check_empty=None,
        measure=partial(_measure_axis, names, reduces),
        has_axis=True,
        ignores_order=is_builtin if reduces else None,
    )
    parameters = *inputs, Parameter("offsets"), *outputs
    with_offsets = replace(
        whole,
        name=f"{whole.name}_with_offsets",
        parameters=tuple(each._replace(shape="vector") for each in parameters),
        c_call=partial(_call_offsets, c_call),
        check_empty=None,
        measure=partial(_measure_offsets, names, reduces),
    )
    return whole, along_axis, with_offsets
