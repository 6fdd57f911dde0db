"""For each."""

from collections.abc import Hashable
from typing import Any

from .. import _cpp, _operators
from .._description import Algorithm, CCall, CIterator, Layouts, Parameter, Spec, c_iterators
from .._dispatch import dispatcher
from .._operators import OperatorLike, identify
from .._overrides import overridable
from .._plans import Plan


def _specify(dtypes: Any, op: Hashable) -> Spec:
    return Spec((_operators.update(op, dtypes[0]),), (dtypes[0],), ())


def _c_call(spec: Spec, layouts: Layouts) -> CCall:
    (x,), code = layouts, spec.operators[0].code
    if (written := x.writable_part()) is None:
        return CCall("for", "for", "for", c_iterators(spec, layouts))
    # The library's `for` writes nothing back through an iterator, but a transform in place does.
    assert isinstance(code, _cpp.DeviceFunction)
    iterators = CIterator(x, 0), CIterator(written, 0, is_output=True)
    adapter = _cpp.on_a_copy(code, x.dtype)
    return CCall("transform", "unary_transform", "unary_transform", iterators, adapter=adapter)


FOR_EACH = Algorithm("for_each", (Parameter("x", "update", "any"),), _specify, _c_call)


@overridable
def for_each(x: Any, op: OperatorLike, *, stream: Any = None) -> None:
    """Calls `op` once on each element of `x`, in any order. It may change the element.

    Args:
        x: A writable array of any shape, or an `Iterator`. Changes reach the arrays in a `zip`,
            `reverse`, `field` or `view`; those to computed elements are dropped. Every array in a
            `zip` must be writable.
        op: In C++, ``void f(T* element)``. What a Python function returns, if anything, replaces
            the element.
        stream: As for `reduce`.
    """
    code, state = identify(op)
    dispatcher(FOR_EACH, code).run((x,), stream, (state,))


class ForEachPlan(Plan):
    """`for_each`, as a `Plan`. Making one leaves its example unchanged."""

    _forms = (FOR_EACH,)

    def __init__(self, x: Any, op: OperatorLike, *, arch: str | None = None) -> None:
        code, state = identify(op)
        super().__init__(FOR_EACH, (x,), (code,), (state,), arch)

    def __call__(self, x: Any, *, state: Any = None, stream: Any = None) -> None:
        """Runs as the function does. `state` replaces the operator's own."""
        states = self._states if state is None else (self._state(state),)
        self._dispatcher.run((x,), stream, states)
