"""The stable sort."""

from collections.abc import Hashable
from typing import Any

from .. import _operators
from .._axes import check_axis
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
from .._dispatch import dispatcher
from .._dtypes import BYTE
from .._layouts import ArgumentLayout
from .._operators import OperatorLike, identify
from .._overrides import overridable
from .._plans import Plan
from . import _segments
from ._keys import key_arrays, refuse_operator

_NO_ITEMS = CIterator(ArgumentLayout("pointer", BYTE), None)


def _specify(dtypes: Any, op: Hashable) -> Spec:
    columns = len(dtypes) // 2
    inputs = _segments.input_types(dtypes[:-columns], columns)
    return Spec((_operators.comparator(op, inputs[0]),), inputs, inputs[:columns])


def _c_call(spec: Spec, layouts: Layouts) -> CCall:
    iterators = c_iterators(spec, layouts)
    if len(iterators) == 2:
        iterators = [iterators[0], _NO_ITEMS, iterators[1], _NO_ITEMS]
    return CCall("merge_sort", "merge_sort", "merge_sort", iterators)


def segmented_call(spec: Spec, iterators: list[CIterator], offsets: list[CIterator]) -> CCall:
    half = len(iterators) // 2
    pairs = list(zip(iterators[:half], iterators[half:], strict=True))
    items = pairs[1] if half == 2 else (_NO_ITEMS, _NO_ITEMS)
    name = "segmented_merge_sort" if offsets else "equal_segmented_sort"
    fills = tuple(_segments.fill(*pair) for pair in pairs if offsets)  # for elements in no segment
    return CCall("segmented_sort", name, name, (*pairs[0], *items, *offsets), fills=fills)


def _forms(name: str, *parameters: Parameter) -> tuple[Algorithm, ...]:
    whole = Algorithm(name, parameters, _specify, _c_call, permutes=True)
    return _segments.forms(whole, segmented_call)


KEYS = _forms("merge_sort", Parameter("keys"), output("out", in_place=(0,)))
PAIRS = _forms(
    "merge_sort_pairs",
    Parameter("keys"),
    Parameter("values"),
    output("out[0]", in_place=(0,)),
    output("out[1]", like=1, in_place=(1,)),
)


@overridable
def merge_sort(
    keys: Any,
    values: Any = None,
    op: OperatorLike = "less",
    *,
    axis: int | None = None,
    offsets: Any = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """A stable sort. Gives the sorted keys, or with `values` the pair of keys and values.

    Args:
        op: "less" or "greater", which both put NaN last, or code that says whether its first
            operand goes before its second.
        axis, offsets: Each segment is sorted on its own, as in `inclusive_scan`.
        out: Where to put the result: an array, or with `values` a pair. May be the inputs.
        stream: As for `reduce`.
    """
    refuse_operator(values)
    code, state = identify(op)
    run = dispatcher(_segments.choose(KEYS if values is None else PAIRS, axis, offsets), code).run
    results = run(key_arrays(keys, values, out, offsets), stream, (state,), None, check_axis(axis))
    return results[-1] if values is None else (results[-2], results[-1])


class MergeSortPlan(Plan):
    """`merge_sort`, as a `Plan`."""

    _forms = KEYS + PAIRS

    def __init__(
        self,
        keys: Any,
        values: Any = None,
        op: OperatorLike = "less",
        *,
        axis: int | None = None,
        offsets: Any = None,
        out: Any = None,
        arch: str | None = None,
    ) -> None:
        refuse_operator(values)
        code, state = identify(op)
        form = _segments.choose(KEYS if values is None else PAIRS, axis, offsets)
        arrays = key_arrays(keys, values, out, offsets)
        super().__init__(form, arrays, (code,), (state,), arch, option=check_axis(axis))

    def __call__(
        self,
        keys: Any,
        values: Any = None,
        *,
        axis: Any = None,
        offsets: Any = None,
        state: Any = None,
        out: Any = None,
        stream: Any = None,
    ) -> Any:
        """Runs as the function does. `axis` and the comparator's `state` replace the plan's."""
        if (values is None) != (self._algorithm in KEYS):
            raise self._refuse_form("values", values is not None)
        if axis is not None or offsets is not None or self._algorithm.measure:
            axis = self._axis(axis, offsets)
        states = self._states if state is None else (self._state(state),)
        arrays = key_arrays(keys, values, out, offsets)
        results = self._dispatcher.run(arrays, stream, states, None, axis)
        return results[-1] if values is None else (results[-2], results[-1])
