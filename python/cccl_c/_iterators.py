"""Sequences that are computed or rearranged as they are read, and so take no memory."""

import builtins
import numbers
import operator
import struct
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any, TypeAlias

import numpy as np

from . import _cpp, _legacy, _operators, _pickling, _streams
from ._abi import HOST
from ._dtypes import (
    DType,
    as_dtype,
    check_element,
    fields,
    has_gaps,
    is_native,
    keeps_subnormals,
    native_dtype,
    optional_dtype,
    promote,
    to_bytes,
)
from ._errors import InvalidArgumentError, TypeMismatchError
from ._functions.bindings import PythonFunction
from ._functions.needs import retrying
from ._layouts import WORD, ArgumentLayout, IteratorView, padded, strided, unused, words
from ._lazy import refuse_dask_value
from ._libraries import NUMPY, unreadable, view_of
from ._operators import OperatorLike
from ._site import Site, leaves
from ._views import View

AnyView: TypeAlias = View | IteratorView


class Iterator:
    """Stands wherever an array can.

    Made by `counting`, `constant`, `transform`, `zip`, `reverse`, `gather`, `field` and `view`. It
    refers to its arrays, and each call reads them anew. `np.asarray` gives its elements.
    """

    __slots__ = ("_kind", "_settings")

    def __init__(self, kind: str, *settings: Any) -> None:
        self._kind, self._settings = kind, settings

    def __repr__(self) -> str:
        return f"<cccl_c.Iterator {self._kind}>"

    def _leaves(self) -> list[Any]:
        """The arrays within, and the states of transforms."""
        kind, settings = self._kind, self._settings
        if kind == "transform":
            return [*leaves(settings[0]), _operators.identify(settings[1])[1]]
        if kind in ("counting", "constant"):
            return leaves(settings[-1])
        parts = settings[0].values() if kind == "zip" else settings[: 1 + (kind == "gather")]
        return [leaf for part in parts for leaf in leaves(part)]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray[Any, Any]:
        from ._algorithms.transform import to_numpy

        if copy is False:
            raise InvalidArgumentError(
                "an iterator has no memory that an array could share", hint="omit copy=False"
            )
        return np.asarray(to_numpy(self), dtype)

    def __getstate__(self) -> _pickling.State:
        return _pickling.pack(kind=self._kind, settings=self._settings)

    def __setstate__(self, state: object) -> None:
        fields = _pickling.unpack(state, _legacy.iterator)
        self._kind, self._settings = fields["kind"], fields["settings"]


def resolve(
    x: Any, stream: int, argument: str, any_shape: bool = False, site: Site | None = None
) -> AnyView:
    """Binds an array or iterator to its memory."""
    if type(x) is Iterator:
        return _RESOLVERS[x._kind](*x._settings, site or Site((x,), stream), argument, any_shape)
    found = view_of(x, stream, argument)
    if len(found.shape) > 1 and not any_shape:
        hint = "flatten the array, or take its rows as records with cccl_c.view"
        if argument.partition(".")[0] in ("x", "keys"):
            hint += "; to reduce, scan or sort each row, pass axis= and no offsets="
        raise InvalidArgumentError(
            f"{argument} has {len(found.shape)} dimensions, not 1",
            hint="take a tuple of arrays as records with cccl_c.zip(*arrays)"
            if isinstance(x, tuple)
            else hint,
            argument=argument,
        )
    return found


def native_copy(source: View, stream: int) -> View:
    """A dense copy of a host array, in this machine's byte order."""
    _streams.wait(stream)
    original = source.to_numpy()
    target, address = NUMPY.empty(original.shape, native_dtype(source.dtype), None, HOST, 0)
    if has_gaps(source.dtype):  # NumPy assigns only fields, but an operator is given all the bytes
        raw = f"V{source.dtype.itemsize}"
        target.view(raw)[...] = original.view(raw)
    target[...] = original
    # It stands for the original, whose library decides the kind of the results.
    n, dtype = source.n, target.dtype
    copy = View(source.library, source.array, address, n, dtype.itemsize, dtype, HOST)
    copy.shape, copy.owner = source.shape, target
    return copy


def as_iterator(source: AnyView, stream: int, argument: str) -> IteratorView:
    if isinstance(source, IteratorView):
        return source
    if not is_native(source.dtype):
        if source.device != HOST:
            raise TypeMismatchError(
                f"{argument} has the byte-swapped dtype {source.dtype}",
                hint="convert it to the machine's byte order before moving it to the GPU",
                argument=argument,
            )
        source = replace(native_copy(source, stream), writable=False)
    return strided(source)


def _length(n: int | None) -> int | None:
    if n is None:
        return None
    if not hasattr(n, "__index__") or not 0 <= operator.index(n) < 1 << 63:
        raise InvalidArgumentError(
            f"n is {n!r}, which is no count of elements",
            hint="pass an integer from 0",
            argument="n",
        )
    return operator.index(n)


def _place_of(view: View) -> View:
    """Gives a call its device and its library, but no elements."""
    return replace(view, n=0, axes=())


def _part(x: Any, site: Site, argument: str, any_shape: bool) -> IteratorView:
    return as_iterator(resolve(x, site.stream, argument, any_shape, site), site.stream, argument)


def _resolve_generated(
    kind: str, dtype: DType, n: int | None, state: bytes, like: Any, site: Site, *_: object
) -> IteratorView:
    place = () if like is None else (_place_of(view_of(like, site.stream, "like")),)
    return IteratorView(ArgumentLayout(kind, dtype), n, state, place)


def counting(
    start: float = 0, step: float = 1, *, n: int | None = None, dtype: Any = None, like: Any = None
) -> Iterator:
    """start, start + step, start + 2 * step and so on, as int64 or float64 by default.

    Without `n` it is as long as what it is zipped or sorted with. Where a call has no array,
    `like` is one whose device and library it should use.
    """
    for name, value in (("start", start), ("step", step)):
        if not isinstance(value, numbers.Real):
            raise TypeMismatchError(
                f"{name} is {value!r}, which is no real number",
                hint="pass an int or a float",
                argument=name,
            )
    if dtype is None:
        dtype = np.result_type(start, step)
        if dtype.kind == "f" and isinstance(start, np.integer) and isinstance(step, np.integer):
            dtype = promote(start.dtype, step.dtype)
    kind = as_dtype(dtype, "dtype")
    if kind.kind not in "iuf" or not _cpp.scalar_type(kind):
        raise TypeMismatchError(
            f"cannot count in {kind}", hint="use an integer, float32 or float64", argument="dtype"
        )
    to_bytes(start, kind, "start")
    to_bytes(step, kind if kind.kind == "f" else np.dtype("int64"), "step")
    if kind.kind == "f":
        state = keeps_subnormals(struct.pack)("dd", start, step)
    else:
        state = words(int(start), int(step))
    return Iterator("counting", kind, _length(n), state, like)


def constant(value: Any, *, n: int | None = None, dtype: Any = None, like: Any = None) -> Iterator:
    """One value, repeated. `n` and `like` are as for `counting`."""
    refuse_dask_value(value, "value")
    argument = "value" if dtype is None else "dtype"
    try:
        dtype = np.asarray(value).dtype if dtype is None else dtype
    except Exception as error:
        raise unreadable(error, value, "value") from error
    kind = as_dtype(dtype, argument)
    state = padded(to_bytes(value, kind, "value"))
    return Iterator("constant", kind, _length(n), state, like)


def _resolve_transform(
    x: Any, op: object, dtype: DType | None, site: Site, argument: str, any_shape: bool
) -> IteratorView:
    inner = _part(x, site, argument, any_shape)

    def attempt() -> IteratorView:
        code, given = _operators.identify(op)
        if isinstance(code, str):
            raise InvalidArgumentError(
                f"op is the built-in {code!r}, but a transform takes code",
                hint="pass C++ source, an Operator or a Python function, or use unary_transform",
                argument="op",
            )
        device = HOST
        if isinstance(code, PythonFunction):
            like = inner.views[0] if inner.views else site.like
            device = like.device if like else HOST
            code = code._replace(on_gpu=site.for_gpu or device != HOST)
        function, _, result, _ = _operators.elementwise(code, (inner.dtype,), dtype)
        assert result is not None and not isinstance(function, int)
        state, captured = site.put(given, device)
        address = bytes(WORD * function.is_llvm())  # for an iterator in C++ to call it by
        return IteratorView(
            ArgumentLayout("transform", result, function, (inner.layout,)),
            inner.n,
            address + padded(state) + inner.state,
            inner.views,
            inner.shape,
            inner.tables + captured,
        )

    return retrying(attempt)


def transform(x: Any, op: OperatorLike, dtype: Any = None) -> Iterator:
    """`op` of each element. In C++ it is ``void f(const In*, Out*)``.

    `dtype` is the result's. By default that is the input's, or what a Python function returns.
    """
    if not callable(op):
        _operators.identify(op)
    return Iterator("transform", x, op, optional_dtype(dtype))


@lru_cache(256)
def _record(names: tuple[str, ...], dtypes: tuple[DType, ...]) -> DType:
    return check_element(
        np.dtype(list(builtins.zip(names, dtypes, strict=True)), align=True), "zip"
    )


def _resolve_zip(
    columns: dict[str, Any], site: Site, argument: str, any_shape: bool
) -> IteratorView:
    parts = [_part(x, site, f"{argument}.{name}", any_shape) for name, x in columns.items()]
    dtype = _record(tuple(columns), tuple(part.dtype for part in parts))
    lengths = [part.n for part in parts if part.n is not None]
    if len(set(lengths)) > 1:
        raise InvalidArgumentError(
            f"{argument} zips sequences of different lengths: {lengths}",
            hint="give them one length, or omit the n= of counting and constant",
            argument=argument,
        )
    shapes = [
        part.shape or (part.n,)
        for part in parts
        if any(view.n for view in part.views) or part.shape
    ]
    if len(set(shapes)) > 1:
        if any_shape and site.ignores_shapes:
            with suppress(InvalidArgumentError):  # a view can be flat instead, but no array can
                return _resolve_zip(columns, site, argument, False)
        raise InvalidArgumentError(
            f"{argument} zips arrays of different shapes: {shapes}",
            hint="reshape them to one shape",
            argument=argument,
        )
    return IteratorView(
        ArgumentLayout("zip", dtype, None, tuple(part.layout for part in parts)),
        lengths[0] if lengths else None,
        b"".join(part.state for part in parts),
        tuple(each for part in parts for each in part.views),
        max(part.shape for part in parts),
        tuple(each for part in parts for each in part.tables),
    )


def zip(*columns: Any, **named: Any) -> Iterator:
    """Records with one field from each sequence, laid out as a C struct. Can be written to.

    Unnamed fields are f0, f1 and so on. A new result of this type is a tuple of arrays.
    """
    everything = {f"f{index}": column for index, column in enumerate(columns)} | named
    if not everything or len(everything) != len(columns) + len(named):
        raise InvalidArgumentError(
            "there are no sequences, or two have one name",
            hint="pass one or more; those without a name are f0, f1 and so on",
        )
    return Iterator("zip", everything)


def _resolve_reverse(x: Any, site: Site, argument: str, _: bool) -> AnyView:
    inner = resolve(x, site.stream, argument, False, site)
    if isinstance(inner, View):
        return inner.reversed()
    if inner.n is None:
        raise InvalidArgumentError(
            f"{argument} reverses a sequence without end", hint="give it n=", argument=argument
        )
    return IteratorView(
        ArgumentLayout("reverse", inner.dtype, None, (inner.layout,)),
        inner.n,
        words(inner.n - 1) + inner.state,
        tuple(each.reversed() for each in inner.views),
        tables=inner.tables,
    )


def reverse(x: Any) -> Iterator:
    """`x` from its end to its start. Can be written to."""
    return Iterator("reverse", x)


def _resolve_gather(x: Any, indices: Any, site: Site, argument: str, any_shape: bool) -> AnyView:
    source = _part(x, site, argument, False)
    positions = _part(indices, site, f"{argument}.indices", any_shape)
    if positions.n == 0:  # such as an empty list, of which NumPy makes floats
        positions = replace(positions, layout=unused(np.dtype("int64")), state=b"")
    if positions.dtype.kind not in "iu":
        raise TypeMismatchError(
            f"{argument} has indices of dtype {positions.dtype}",
            hint="pass integers; to keep elements by a mask, use cccl_c.select",
            argument=argument,
        )
    if source.n is None:
        raise InvalidArgumentError(
            f"{argument} gathers from a sequence without end", hint="give it n=", argument=argument
        )
    return IteratorView(
        ArgumentLayout("gather", source.dtype, None, (positions.layout, source.layout)),
        positions.n,
        words(source.n) + positions.state + source.state,
        (*map(_place_of, source.views), *positions.views),
        positions.shape,
        (*source.views, *source.tables, *positions.tables),
    )


def gather(x: Any, indices: Any) -> Iterator:
    """``x[indices[i]]`` for each i. As in NumPy, a negative index counts from the end.

    One that is out of bounds raises `OperatorFailedError`, whose `index` is its position.
    """
    return Iterator("gather", x, indices)


def _resolve_field(x: Any, name: str, site: Site, argument: str, any_shape: bool) -> AnyView:
    inner = resolve(x, site.stream, argument, any_shape, site)
    members = {key: (dtype, offset) for key, dtype, offset in fields(inner.dtype)}
    if name not in members:
        raise InvalidArgumentError(
            f"{argument} has no field {name!r}: its dtype is {inner.dtype}",
            hint=f"name one of {list(members)}"
            if members
            else "only records have fields: pass it without field()",
            argument=argument,
        )
    dtype, offset = members[name]
    check_element(dtype, f"{argument}.{name}")
    if isinstance(inner, View):
        shares_gaps = inner.shares_gaps and has_gaps(dtype)
        return replace(inner, address=inner.address + offset, dtype=dtype, shares_gaps=shares_gaps)
    return replace(inner, layout=ArgumentLayout("field", dtype, offset, (inner.layout,)))


def field(x: Any, name: str) -> Iterator:
    """One field of each record. That of an array can be written to."""
    return Iterator("field", x, name)


def _resolve_view(x: Any, dtype: DType, site: Site, argument: str, any_shape: bool) -> View:
    inner = view_of(x, site.stream, argument)
    if (
        len(inner.shape) > 1
        and isinstance(inner.array, np.ndarray)
        and not inner.array.flags.c_contiguous
    ):
        raw = replace(inner, dtype=np.dtype(f"V{inner.dtype.itemsize}"))
        inner = replace(native_copy(raw, site.stream), writable=False)
    n, rest = divmod(inner.n * inner.dtype.itemsize, dtype.itemsize)
    if rest or inner.axes or inner.stride != inner.dtype.itemsize:
        problem = f"is no whole number of {dtype.itemsize}-byte elements" if rest else "has gaps"
        raise InvalidArgumentError(
            f"{argument} cannot be viewed as {dtype}: its memory {problem}",
            hint="slice it to a whole number of them" if rest else "pass a contiguous copy",
            argument=argument,
        )
    keeps_shape = any_shape and len(inner.shape) > 1 and dtype.itemsize == inner.dtype.itemsize
    shape = inner.shape if keeps_shape else (n,)
    return replace(inner, n=n, stride=dtype.itemsize, dtype=dtype, shape=shape, shares_gaps=False)


def view(x: Any, dtype: Any) -> Iterator:
    """A contiguous array's bytes as elements of `dtype`. Can be written to.

    This gives records to libraries that have none, such as PyTorch. If `dtype` has the size of the
    array's elements, the view has the array's shape wherever a call takes several dimensions.
    Otherwise it is flat.
    """
    return Iterator("view", x, as_dtype(dtype, "dtype"))


_RESOLVERS: dict[str, Callable[..., AnyView]] = {
    "counting": partial(_resolve_generated, "counting"),
    "constant": partial(_resolve_generated, "constant"),
    "transform": _resolve_transform,
    "zip": _resolve_zip,
    "reverse": _resolve_reverse,
    "gather": _resolve_gather,
    "field": _resolve_field,
    "view": _resolve_view,
}
