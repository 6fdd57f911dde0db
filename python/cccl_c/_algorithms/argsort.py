"""The positions that a stable sort gives its keys."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np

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
from .._layouts import ArgumentLayout, unused
from .._operators import OperatorLike, identify
from .._overrides import overridable
from .._plans import Plan
from . import _segments, merge_sort

_INT64 = np.dtype("int64")
_INDICES = CIterator(ArgumentLayout("index", _INT64), None)
_POSITIONS = CIterator(ArgumentLayout("position", _INT64), None)


def _specify(dtypes: Any, op: Hashable) -> Spec:
    inputs = _segments.input_types(dtypes[:-1], 1)
    return Spec((_operators.comparator(op, inputs[0]),), inputs, (_INT64,))


def _specify_whole(dtypes: Any, op: Hashable) -> Spec:
    return _specify(dtypes[:2], op)._replace(results=(_INT64, dtypes[0]))


def _discarded(x: CIterator) -> CIterator:
    return CIterator(unused(x.layout.dtype), None, is_output=True)


def _c_call(spec: Spec, layouts: Layouts) -> CCall:
    x, out, keys = c_iterators(spec, layouts)
    return CCall("merge_sort", "merge_sort", "merge_sort", (x, _INDICES, keys, out))


def _segmented_call(spec: Spec, iterators: list[CIterator], offsets: list[CIterator]) -> CCall:
    (x, out), positions = iterators, _INDICES if offsets else _POSITIONS
    c_call = merge_sort.segmented_call(spec, [x, positions, _discarded(x), out], offsets)
    return c_call._replace(fills=c_call.fills[1:])  # no keys are kept


_PLAIN = Algorithm("argsort", (Parameter("x"), output("out")), _specify, _c_call)
# Given an array for the keys, the library sorts in its outputs, and saves a last copy.
_SCRATCH = (output("keys"),)
FORMS = (
    replace(_PLAIN, parameters=_PLAIN.parameters + _SCRATCH, specify=_specify_whole),
    *_segments.forms(_PLAIN, _segmented_call)[1:],
)


def _arrays(x: Any, axis: Any, offsets: Any, out: Any) -> tuple[Any, ...]:
    if offsets is not None:
        return x, offsets, out
    return (x, out, None) if axis is None else (x, out)


@overridable
def argsort(
    x: Any,
    op: OperatorLike = "less",
    *,
    axis: int | None = None,
    offsets: Any = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """The int64 positions of the elements of `x`, in the order that `merge_sort` gives them.

    They count along `axis`, or with `offsets` in the whole array. `out` must be apart from `x`.
    """
    code, state = identify(op)
    run = dispatcher(_segments.choose(FORMS, axis, offsets), code).run
    results = run(_arrays(x, axis, offsets, out), stream, (state,), None, check_axis(axis))
    return results[1 if offsets is None else 2]


class ArgsortPlan(Plan):
    """`argsort`, as a `Plan`."""

    _forms = FORMS

    def __init__(
        self,
        x: Any,
        op: OperatorLike = "less",
        *,
        axis: int | None = None,
        offsets: Any = None,
        out: Any = None,
        arch: str | None = None,
    ) -> None:
        code, state = identify(op)
        form, arrays = _segments.choose(FORMS, axis, offsets), _arrays(x, axis, offsets, out)
        super().__init__(form, arrays, (code,), (state,), arch, option=check_axis(axis))

    def __call__(
        self,
        x: Any,
        *,
        axis: int | None = None,
        offsets: Any = None,
        state: Any = None,
        out: Any = None,
        stream: Any = None,
    ) -> Any:
        """Runs as the function does. `axis` and the comparator's `state` replace the plan's."""
        states = self._states if state is None else (self._state(state),)
        along = self._axis(axis, offsets)
        results = self._dispatcher.run(_arrays(x, along, offsets, out), stream, states, None, along)
        return results[1 if offsets is None else 2]
