"""The stable partition into two parts or three."""

from collections.abc import Hashable
from typing import Any

from .. import _cpp, _operators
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
from .._layouts import unused
from .._operators import OperatorLike, State, identify
from .._outputs import several
from .._overrides import overridable
from .._plans import Plan

_NAME = "three_way_partition"


def _specify(dtypes: Any, first: Hashable, second: Hashable) -> Spec:
    x, *parts, _ = dtypes
    predicates = _operators.predicate(first, x, "first"), _operators.predicate(second, x, "second")
    return Spec(predicates, (x,), (x,) * len(parts))


def _c_call(spec: Spec, layouts: Layouts) -> CCall:
    iterators = c_iterators(spec, layouts)
    if len(iterators) == 4:  # the second predicate always holds, so nothing is left over
        iterators.insert(3, CIterator(unused(spec.inputs[0]), None, is_output=True))
    return CCall(_NAME, _NAME, _NAME, iterators)


def _form(name: str, parts: int) -> Algorithm:
    outputs = (output(f"out[{index}]", count_index=index) for index in range(parts))
    return Algorithm(name, (Parameter("x"), *outputs, counts(2)), _specify, _c_call)


TWO_WAY, THREE_WAY = _form("two_way_partition", 2), _form(_NAME, 3)


def _identify(
    first: object, second: object
) -> tuple[Algorithm, tuple[Hashable, ...], tuple[State, ...]]:
    code, state = identify(first, "first")
    if second is None:
        return TWO_WAY, (code, _cpp.ALWAYS), (state, b"")
    second_code, second_state = identify(second, "second")
    return THREE_WAY, (code, second_code), (state, second_state)


def _arrays(form: Algorithm, x: Any, out: Any, count: Any) -> tuple[Any, ...]:
    return x, *several(out, 2 if form is TWO_WAY else 3), count


@overridable
def partition(
    x: Any,
    first: OperatorLike,
    second: OperatorLike | None = None,
    *,
    out: Any = None,
    count: Any = None,
    stream: Any = None,
) -> tuple[Any, ...]:
    """The elements for which `first` holds, then of the rest those for which `second` does, if it
    is given, and then the others. Each of these two or three arrays keeps the order of `x`.

    Args:
        first, second: Predicates, as for `select`.
        out: A tuple with an array as long as `x`, or None, for each part.
        count: An array of two integers, for the lengths of the first two parts. Its effect and
            `stream` are as for `select`.
    """
    form, codes, states = _identify(first, second)
    return tuple(dispatcher(form, *codes).run(_arrays(form, x, out, count), stream, states)[1:-1])


class PartitionPlan(Plan):
    """`partition`, as a `Plan`."""

    _forms = TWO_WAY, THREE_WAY

    def __init__(
        self,
        x: Any,
        first: OperatorLike,
        second: OperatorLike | None = None,
        *,
        out: Any = None,
        count: Any = None,
        arch: str | None = None,
    ) -> None:
        form, codes, states = _identify(first, second)
        super().__init__(form, _arrays(form, x, out, count), codes, states, arch)

    def __call__(
        self,
        x: Any,
        *,
        state: Any = None,
        second_state: Any = None,
        out: Any = None,
        count: Any = None,
        stream: Any = None,
    ) -> tuple[Any, ...]:
        """Runs as the function does. The two states replace those of the predicates."""
        states = self._states
        if state is not None or second_state is not None:
            states = self._state(state), self._state(second_state, 1, "second_state")
        arrays = _arrays(self._algorithm, x, out, count)
        return tuple(self._dispatcher.run(arrays, stream, states)[1:-1])
