"""The stable sort."""

from collections.abc import Hashable
from typing import Any

from .. import _operators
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
from .._plans import Plan
from ._keys import key_arrays, refuse_operator

_NO_ITEMS = CIterator(ArgumentLayout("pointer", BYTE), None)


def _specify(dtypes: Any, op: Hashable) -> Spec:
    inputs = tuple(dtypes[: len(dtypes) // 2])
    return Spec((_operators.comparator(op, inputs[0]),), inputs, inputs)


def _c_call(spec: Spec, layouts: Layouts) -> CCall:
    iterators = c_iterators(spec, layouts)
    if len(iterators) == 2:
        iterators = [iterators[0], _NO_ITEMS, iterators[1], _NO_ITEMS]
    return CCall("merge_sort", "merge_sort", "merge_sort", iterators)


KEYS = Algorithm(
    "merge_sort",
    (Parameter("keys"), output("out", in_place=(0,))),
    _specify,
    _c_call,
    permutes=True,
)
PAIRS = Algorithm(
    "merge_sort_pairs",
    (
        Parameter("keys"),
        Parameter("values"),
        output("out[0]", in_place=(0,)),
        output("out[1]", like=1, in_place=(1,)),
    ),
    _specify,
    _c_call,
    permutes=True,
)


def merge_sort(
    keys: Any, values: Any = None, op: OperatorLike = "less", *, out: Any = None, stream: Any = None
) -> Any:
    """A stable sort. Gives the sorted keys, or with `values` the pair of keys and values.

    Args:
        op: "less" or "greater", which both put NaN last, or code that says whether its first
            operand goes before its second.
        out: Where to put the result: an array, or with `values` a pair. May be the inputs.
        stream: As for `reduce`.
    """
    refuse_operator(values)
    code, state = identify(op)
    run = dispatcher(KEYS if values is None else PAIRS, code).run
    results = run(key_arrays(keys, values, out), stream, (state,))
    return results[1] if values is None else (results[2], results[3])


class MergeSortPlan(Plan):
    """`merge_sort`, as a `Plan`."""

    _forms = KEYS, PAIRS

    def __init__(
        self,
        keys: Any,
        values: Any = None,
        op: OperatorLike = "less",
        *,
        out: Any = None,
        arch: str | None = None,
    ) -> None:
        refuse_operator(values)
        code, state = identify(op)
        form = KEYS if values is None else PAIRS
        super().__init__(form, key_arrays(keys, values, out), (code,), (state,), arch)

    def __call__(
        self,
        keys: Any,
        values: Any = None,
        *,
        state: Any = None,
        out: Any = None,
        stream: Any = None,
    ) -> Any:
        """Runs as the function does. `state` replaces the comparator's own."""
        if (values is None) != (self._algorithm is KEYS):
            raise self._refuse_form("values", values is not None)
        states = self._states if state is None else (self._state(state),)
        results = self._dispatcher.run(key_arrays(keys, values, out), stream, states)
        return results[1] if values is None else (results[2], results[3])
