"""Select, by a predicate or by flags."""

from collections.abc import Hashable
from typing import Any

from .. import _operators
from .._description import Algorithm, CCall, Layouts, Parameter, Spec, c_iterators, counts, output
from .._dispatch import dispatcher
from .._dtypes import primitive
from .._errors import TypeMismatchError
from .._operators import identify, is_operator
from .._overrides import overridable
from .._plans import Plan


def _specify_if(dtypes: Any, predicate: Hashable) -> Spec:
    x = dtypes[0]
    return Spec((_operators.predicate(predicate, x, "predicate"),), (x,), (x,))


def _specify_flagged(dtypes: Any) -> Spec:
    x, flags = dtypes[:2]
    if not primitive(flags):
        raise TypeMismatchError(
            f"predicate has dtype {flags}, whose values are no flags",
            hint="pass an array of bools or real numbers, or an operator",
            argument="predicate",
        )
    return Spec((), (x, flags), (x,))


def _c_call(spec: Spec, layouts: Layouts) -> CCall:
    name = "select_if" if spec.operators else "select_flagged"
    return CCall("select", name, name, c_iterators(spec, layouts))


_OUTPUTS = output("out", count_index=0), counts(1)
IF = Algorithm("select_if", (Parameter("x"), *_OUTPUTS), _specify_if, _c_call)
FLAGGED = Algorithm(
    "select_flagged", (Parameter("x"), Parameter("predicate"), *_OUTPUTS), _specify_flagged, _c_call
)


@overridable
def select(
    x: Any, predicate: Any, *, out: Any = None, count: Any = None, stream: Any = None
) -> Any:
    """The elements of `x` that are kept, in order.

    Args:
        predicate: An operator, in C++ ``void f(const T*, bool*)``. Or an array of flags, which
            keeps the elements whose flag is not zero.
        out: As long as `x`, and may be `x`. The result is a slice of it.
        count: An array of one integer, for the number kept. With it a GPU is not waited for, and
            the result is not cut to that length.
        stream: As for `reduce`.
    """
    if not is_operator(predicate):
        return dispatcher(FLAGGED).run((x, predicate, out, count), stream, ())[2]
    code, state = identify(predicate, "predicate")
    return dispatcher(IF, code).run((x, out, count), stream, (state,))[1]


class SelectPlan(Plan):
    """`select`, as a `Plan`. One that was made with flags takes flags at each call."""

    _forms = IF, FLAGGED

    def __init__(
        self, x: Any, predicate: Any, *, out: Any = None, count: Any = None, arch: str | None = None
    ) -> None:
        if is_operator(predicate):
            code, state = identify(predicate, "predicate")
            super().__init__(IF, (x, out, count), (code,), (state,), arch)
        else:
            super().__init__(FLAGGED, (x, predicate, out, count), (), (), arch)

    def __call__(
        self,
        x: Any,
        flags: Any = None,
        *,
        state: Any = None,
        out: Any = None,
        count: Any = None,
        stream: Any = None,
    ) -> Any:
        """Runs as the function does. `state` replaces the predicate's own.

        `flags` is for a plan whose `predicate` was an array, and stands in its place.
        """
        if (flags is None) != (self._algorithm is IF):
            raise self._refuse_form("flags", flags is not None)
        states = self._states if state is None else (self._state(state),)
        arrays = (x, out, count) if flags is None else (x, flags, out, count)
        return self._dispatcher.run(arrays, stream, states)[-2]
