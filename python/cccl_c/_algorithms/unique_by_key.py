"""Unique by key."""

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
    counts,
    output,
)
from .._dispatch import dispatcher
from .._dtypes import BYTE
from .._layouts import unused
from .._operators import OperatorLike, identify
from .._overrides import overridable
from .._plans import Plan
from ._keys import COMPACTED_PAIRS, key_arrays, refuse_operator


def _specify(dtypes: Any, op: Hashable) -> Spec:
    inputs = tuple(dtypes[: len(dtypes) // 2])
    return Spec((_operators.equality(op, inputs[0]),), inputs, inputs)


def _c_call(spec: Spec, layouts: Layouts) -> CCall:
    iterators = c_iterators(spec, layouts)
    if len(spec.inputs) == 1:
        iterators.insert(1, CIterator(unused(BYTE), None))
        iterators.insert(3, CIterator(unused(BYTE), None, is_output=True))
    return CCall("unique_by_key", "unique_by_key", "unique_by_key", iterators)


KEYS = Algorithm(
    "unique", (Parameter("keys"), output("out", count_index=0), counts(1)), _specify, _c_call
)
PAIRS = Algorithm("unique_by_key", COMPACTED_PAIRS, _specify, _c_call)


@overridable
def unique_by_key(
    keys: Any,
    values: Any = None,
    op: OperatorLike = "equal_to",
    *,
    out: Any = None,
    count: Any = None,
    stream: Any = None,
) -> Any:
    """The first key of each run of equal adjacent keys, or with `values` the pair of those keys
    and their values.

    Args:
        op: Says whether a key equals the one before it. In C++,
            ``void f(const Key* earlier, const Key* later, bool*)``.
        out: As long as `keys`, and apart from the inputs: an array, or with `values` a pair.
        count, stream: As for `select`.
    """
    refuse_operator(values)
    code, state = identify(op)
    run = dispatcher(KEYS if values is None else PAIRS, code).run
    results = run((*key_arrays(keys, values, out), count), stream, (state,))
    return results[1] if values is None else (results[2], results[3])


class UniqueByKeyPlan(Plan):
    """`unique_by_key`, as a `Plan`."""

    _forms = KEYS, PAIRS

    def __init__(
        self,
        keys: Any,
        values: Any = None,
        op: OperatorLike = "equal_to",
        *,
        out: Any = None,
        count: Any = None,
        arch: str | None = None,
    ) -> None:
        refuse_operator(values)
        code, state = identify(op)
        form = KEYS if values is None else PAIRS
        super().__init__(form, (*key_arrays(keys, values, out), count), (code,), (state,), arch)

    def __call__(
        self,
        keys: Any,
        values: Any = None,
        *,
        state: Any = None,
        out: Any = None,
        count: Any = None,
        stream: Any = None,
    ) -> Any:
        """Runs as the function does. `state` replaces the operator's own."""
        if (values is None) != (self._algorithm is KEYS):
            raise self._refuse_form("values", values is not None)
        states = self._states if state is None else (self._state(state),)
        results = self._dispatcher.run((*key_arrays(keys, values, out), count), stream, states)
        return results[1] if values is None else (results[2], results[3])
