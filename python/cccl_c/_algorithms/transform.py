"""The unary and the binary transform."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from .. import _cpp, _operators
from .._abi import HOST
from .._description import Algorithm, CCall, Layouts, Parameter, Spec, c_iterators, output
from .._dispatch import dispatcher
from .._dtypes import DType, optional_dtype
from .._errors import InvalidArgumentError, TypeMismatchError
from .._iterators import Iterator, resolve
from .._operators import OperatorLike, identify
from .._overrides import overridable
from .._plans import Plan
from .._site import Site
from .._views import View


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


def to_numpy(x: Iterator) -> np.ndarray[Any, Any]:
    """The elements of an iterator over host memory, in a new array."""
    site = Site((x,), 0)
    found = resolve(x, 0, "the iterator", True, site)
    if site.like and site.like.device != HOST:
        raise TypeMismatchError(
            f"the iterator has data on GPU {site.like.device}, which NumPy cannot read",
            hint="store its elements there first, with cccl_c.unary_transform(x, lambda v: v)",
        )
    if found.n is None:
        raise InvalidArgumentError("the iterator has no end", hint="give it n=")
    if isinstance(found, View):
        return np.array(found.to_numpy()).reshape(found.shape)
    out = np.empty(found.shape or found.n, found.dtype)
    dispatcher(UNARY, _cpp.copy(found.dtype), found.dtype).run((x, out), None, (b"",))
    return out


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
