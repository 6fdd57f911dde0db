"""The unary and the binary transform."""

from collections.abc import Hashable
from typing import Any

from .. import _operators
from .._description import Algorithm, CCall, Layouts, Parameter, Spec, c_iterators, output
from .._dispatch import dispatcher
from .._dtypes import DType, optional_dtype
from .._operators import OperatorLike, identify
from .._overrides import overridable
from .._plans import Plan


def _specify(dtypes: Any, op: Hashable, dtype: DType | None) -> Spec:
    *inputs, out = dtypes
    if dtype is None and not isinstance(op, str):
        dtype = out
    operator = _operators.elementwise(op, tuple(inputs), dtype)
    return Spec((operator,), operator.operands, operator.parameters()[-1:])


def _c_call(spec: Spec, layouts: Layouts) -> CCall:
    name = "unary_transform" if len(spec.inputs) == 1 else "binary_transform"
    return CCall("transform", name, name, c_iterators(spec, layouts))


_X, _Y = Parameter("x", shape="same"), Parameter("y", shape="same")
UNARY = Algorithm(
    "unary_transform", (_X, output("out", shape="same", in_place=(0,))), _specify, _c_call
)
BINARY = Algorithm(
    "binary_transform", (_X, _Y, output("out", shape="same", in_place=(0, 1))), _specify, _c_call
)


@overridable
def unary_transform(
    x: Any, op: OperatorLike, *, dtype: Any = None, out: Any = None, stream: Any = None
) -> Any:
    """`op` of each element, in a new array of the shape of `x`, or in `out`, which may be `x`.

    Args:
        op: "negate", "bit_not", "logical_not" or "identity"; a Python function; or in C++,
            ``void f(const In*, Out*)``.
        dtype: The result's. By default that of `out`, or what a built-in or a Python function
            gives, or that of `x`.
        stream: As for `reduce`.
    """
    code, state = identify(op)
    return dispatcher(UNARY, code, optional_dtype(dtype)).run((x, out), stream, (state,))[1]


@overridable
def binary_transform(
    x: Any, y: Any, op: OperatorLike, *, dtype: Any = None, out: Any = None, stream: Any = None
) -> Any:
    """`op` of each pair of elements of `x` and `y`, which have one shape.

    `op` is a built-in such as "plus" or "less" on two inputs of one dtype, a Python function, or
    in C++, ``void f(const X*, const Y*, Out*)``. The rest is as for `unary_transform`.
    """
    code, state = identify(op)
    return dispatcher(BINARY, code, optional_dtype(dtype)).run((x, y, out), stream, (state,))[2]


class UnaryTransformPlan(Plan):
    """`unary_transform`, as a `Plan`."""

    _forms = (UNARY,)

    def __init__(
        self,
        x: Any,
        op: OperatorLike,
        *,
        dtype: Any = None,
        out: Any = None,
        arch: str | None = None,
    ) -> None:
        code, state = identify(op)
        super().__init__(UNARY, (x, out), (code, optional_dtype(dtype)), (state,), arch)

    def __call__(self, x: Any, *, state: Any = None, out: Any = None, stream: Any = None) -> Any:
        """Runs as the function does. `state` replaces the operator's own."""
        states = self._states if state is None else (self._state(state),)
        return self._dispatcher.run((x, out), stream, states)[1]


class BinaryTransformPlan(Plan):
    """`binary_transform`, as a `Plan`."""

    _forms = (BINARY,)

    def __init__(
        self,
        x: Any,
        y: Any,
        op: OperatorLike,
        *,
        dtype: Any = None,
        out: Any = None,
        arch: str | None = None,
    ) -> None:
        code, state = identify(op)
        super().__init__(BINARY, (x, y, out), (code, optional_dtype(dtype)), (state,), arch)

    def __call__(
        self, x: Any, y: Any, *, state: Any = None, out: Any = None, stream: Any = None
    ) -> Any:
        """Runs as the function does. `state` replaces the operator's own."""
        states = self._states if state is None else (self._state(state),)
        return self._dispatcher.run((x, y, out), stream, states)[2]
