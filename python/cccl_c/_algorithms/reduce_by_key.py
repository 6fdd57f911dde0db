"""Reduce by key."""

from collections.abc import Hashable
from typing import Any

from .. import _operators
from .._description import Algorithm, CCall, Layouts, Spec, c_iterators
from .._dispatch import dispatcher
from .._dtypes import DType, optional_dtype
from .._operators import OperatorLike, State, identify
from .._outputs import several
from .._overrides import overridable
from .._plans import Plan
from ._accumulators import choose_types
from ._keys import COMPACTED_PAIRS


def _specify(dtypes: Any, equal: Hashable, op: Hashable, dtype: DType | None) -> Spec:
    keys, values, _, out, _ = dtypes
    # The library computes in the output's type, so a sum of 16-bit floats stays a float32.
    result, _ = choose_types(op, values, None, out, dtype, "values")
    operators = _operators.equality(equal, keys, "equal"), _operators.reduction(op, result)
    return Spec(operators, (keys, values), (keys, result))


def _c_call(spec: Spec, layouts: Layouts) -> CCall:
    return CCall("reduce_by_key", "reduce_by_key", "reduce_by_key", c_iterators(spec, layouts))


REDUCE_BY_KEY = Algorithm("reduce_by_key", COMPACTED_PAIRS, _specify, _c_call)


def _identify(
    equal: object, op: object, dtype: Any
) -> tuple[tuple[Hashable, ...], tuple[State, ...]]:
    (equal_code, equal_state), (code, state) = identify(equal, "equal"), identify(op)
    return (equal_code, code, optional_dtype(dtype)), (equal_state, state)


@overridable
def reduce_by_key(
    keys: Any,
    values: Any,
    op: OperatorLike = "plus",
    *,
    equal: OperatorLike = "equal_to",
    dtype: Any = None,
    out: Any = None,
    count: Any = None,
    stream: Any = None,
) -> tuple[Any, Any]:
    """The first key of each run of equal adjacent keys, and the reduction of its values.

    Args:
        op: Associative, as for `reduce`.
        equal: As the `op` of `unique_by_key`.
        dtype: That of the results, which is computed in. By default as for `reduce`.
        out, count, stream: As for `unique_by_key`.
    """
    settings, states = _identify(equal, op, dtype)
    run = dispatcher(REDUCE_BY_KEY, *settings).run
    results = run((keys, values, *several(out, 2), count), stream, states)
    return results[2], results[3]


class ReduceByKeyPlan(Plan):
    """`reduce_by_key`, as a `Plan`."""

    _forms = (REDUCE_BY_KEY,)

    def __init__(
        self,
        keys: Any,
        values: Any,
        op: OperatorLike = "plus",
        *,
        equal: OperatorLike = "equal_to",
        dtype: Any = None,
        out: Any = None,
        count: Any = None,
        arch: str | None = None,
    ) -> None:
        examples = keys, values, *several(out, 2), count
        super().__init__(REDUCE_BY_KEY, examples, *_identify(equal, op, dtype), arch)

    def __call__(
        self,
        keys: Any,
        values: Any,
        *,
        state: Any = None,
        equal_state: Any = None,
        out: Any = None,
        count: Any = None,
        stream: Any = None,
    ) -> tuple[Any, Any]:
        """Runs as the function does. The states replace those of `op` and of `equal`."""
        states = self._states
        if state is not None or equal_state is not None:
            states = self._state(equal_state, 0, "equal_state"), self._state(state, 1)
        results = self._dispatcher.run((keys, values, *several(out, 2), count), stream, states)
        return results[2], results[3]
