"""The code that is put into a function: loading its operands and state, checks, and its result.

A hook is a call of one intrinsic, whose first argument says which it is.
"""

import itertools
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir

from .._dtypes import DType
from .backends import Backend
from .bindings import Array, Number
from .emitter import (
    I32,
    I64,
    RESULT,
    STATE,
    STOPPED,
    Emitter,
    FailureSite,
    Refusal,
    Typed,
    convert,
    mismatch,
    numba_type,
)

SHOULD_STOP = "cccl_operator_should_stop"
_ITERATIONS_PER_POLL = 1 << 14


class Role(NamedTuple):
    operands: tuple[DType, ...]
    result: DType | None  # None: whatever it returns
    orders: bool = False
    in_place: bool = False  # the result, if there is one, replaces the only operand


class Hook(NamedTuple):
    result_type: Callable[..., Any]  # of the types of the two arguments
    emit: Callable[..., Any]  # of an `Emitter`, and a `Typed` for each argument


_indices = itertools.count()  # never reused, since Numba remembers each
_hooks: dict[int, tuple[Hook, "Hooks"]] = {}


@cache
def _intrinsic(backend: Backend) -> Any:
    def hook(_: Any, index: Any, first: Any, second: Any) -> Any:
        if not isinstance(index, backend.types.IntegerLiteral):
            raise backend.errors.TypingError("Numba asks again, with the literal")

        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            found, hooks = _hooks[index.literal_value]
            given = map(Typed, signature.args[1:], values[1:])
            result = found.emit(Emitter(backend, hooks.sites, context, builder), *given)
            return context.get_dummy_value() if result is None else result

        return _hooks[index.literal_value][0].result_type(first, second)(index, first, second), emit

    return backend.intrinsic(hook)


def at(loc: Any) -> str:
    return f"at {loc.filename}:{loc.line}"


class Hooks:
    """Those of one compilation. Each method that makes one gives its index."""

    def __init__(self, backend: Backend, role: Role) -> None:
        self.backend, self.role, self.types = backend, role, backend.types
        self.intrinsic = _intrinsic(backend)
        self.sites: list[FailureSite] = []
        self.result: DType | None = None  # once it has been stored
        self._countdown: Any = None
        self._own: list[int] = []

    def release(self) -> None:
        for index in self._own:
            del _hooks[index]

    def _add(self, result_type: Any, emit: Callable[..., Any]) -> int:
        is_fixed = isinstance(result_type, self.types.Type)
        self._own.append(next(_indices))
        _hooks[self._own[-1]] = (
            Hook((lambda *_: result_type) if is_fixed else result_type, emit),
            self,
        )
        return self._own[-1]

    def operand(self, index: int) -> int:
        dtype = self.role.operands[index]

        def emit(e: Emitter, *_: Typed) -> Any:
            pointer = e.parameter(1 + index)
            return e.load(dtype, pointer) if self.role.in_place else e.load_copy(dtype, pointer)

        return self._add(numba_type(self.backend, dtype, "values", is_operand=True), emit)

    def number(self, number: Number) -> int:
        def emit(e: Emitter, *_: Typed) -> Any:
            return e.load_copy(number.dtype, e.parameter(STATE, number.offset))

        return self._add(numba_type(self.backend, number.dtype, "a captured number"), emit)

    def array(self, array: Array) -> int:
        element = numba_type(self.backend, array.dtype, f"the captured array {array.label}")
        layout = "C" if array.is_contiguous else "A"
        kind = self.types.Array(
            element, array.ndim, layout, not array.is_writable, aligned=array.is_aligned
        )

        def emit(e: Emitter, *_: Typed) -> Any:
            address, *sizes = (
                e.load(np.dtype("int64"), e.parameter(STATE, array.offset + 8 * index))
                for index in range(1 + 2 * array.ndim)
            )
            made = e.context.make_array(kind)(e.context, e.builder)
            made.data = e.builder.inttoptr(address, made.data.type)
            if array.ndim == 0:
                return e.context.unpack_value(
                    e.builder, element, made.data, None if array.is_aligned else 1
                )
            made.shape = e.cgutils.pack_array(e.builder, sizes[: array.ndim])
            made.strides = e.cgutils.pack_array(e.builder, sizes[array.ndim :])
            made.itemsize, made.nitems = I64(array.dtype.itemsize), sizes[0]
            for length in sizes[1 : array.ndim]:
                made.nitems = e.builder.mul(made.nitems, length)
            return made._getvalue()

        return self._add(kind if array.ndim else element, emit)

    def refuse(self, problem: str, hint: str) -> int:
        """Unless it is in a branch that Numba drops."""

        def result_type(*_: Any) -> None:
            raise Refusal(problem, hint)

        return self._add(result_type, lambda *_: None)

    def check_field(self, name: str, loc: Any) -> int:
        def result_type(record: Any, _: Any) -> Any:
            has_fields = isinstance(record, self.types.Record | self.types.BaseNamedTuple)
            if has_fields and name not in record.fields:
                raise Refusal(
                    f"uses the field {name!r} {at(loc)}, but the record has no such field",
                    f"its fields are {', '.join(record.fields)}",
                )
            return self.types.none

        return self._add(result_type, lambda *_: None)

    def check_update(self, loc: Any) -> int:
        """Of the left operand of one such as `+=`."""

        def result_type(array: Any, _: Any) -> Any:
            if isinstance(array, self.types.Array) and not array.mutable:
                raise Refusal(
                    f"changes a captured array {at(loc)} with no subscript",
                    "assign to its elements, as in table[i] += 1",
                )
            return self.types.none

        return self._add(result_type, lambda *_: None)

    def check_index(self, label: str, loc: Any) -> int:
        types = self.types

        def emit(e: Emitter, array: Typed, index: Typed) -> None:
            if isinstance(array.type, types.NumpyFlatType):  # which takes no negative index
                whole = e.context.make_helper(e.builder, array.type, array.value).array
                size = e.context.make_array(array.type.array_type)(
                    e.context, e.builder, whole
                ).nitems
                texts = "IndexError: index ", " is out of bounds for a flat array with size ", ""
                is_outside = e.builder.icmp_unsigned(">=", e.cast(index, types.int64), size)
                e.fail_if(is_outside, loc, texts, index, Typed(types.int64, size))
            if not isinstance(array.type, types.Array):
                return
            indices = [index]
            if isinstance(index.type, types.BaseTuple):
                indices = list(
                    map(Typed, index.type, e.cgutils.unpack_tuple(e.builder, index.value))
                )
            shape = e.context.make_array(array.type)(e.context, e.builder, array.value).shape
            lengths = list(enumerate(e.cgutils.unpack_tuple(e.builder, shape)))
            indices = [each for each in indices if each.type != types.none]
            if split := [i for i, each in enumerate(indices) if each.type == types.ellipsis]:
                del (
                    lengths[split[0] : len(lengths) - (len(indices) - split[0] - 1)],
                    indices[split[0]],
                )
            for (axis, length), each in zip(lengths, indices, strict=False):
                if not isinstance(each.type, types.Integer):
                    continue
                position, limit = e.cast(each, types.int64), length
                if each.type.signed:  # a negative one counts from the end
                    position, limit = e.builder.add(position, length), e.builder.add(length, length)
                whose = f"axis {axis} of {label}" if array.type.ndim > 1 else label
                texts = "IndexError: index ", f" is out of bounds for {whose} with size ", ""
                is_outside = e.builder.icmp_unsigned(">=", position, limit)
                e.fail_if(is_outside, loc, texts, each, Typed(types.int64, length))

        return self._add(types.none, emit)

    def unpack(self) -> int:
        """Makes a tuple of a record, and leaves anything else as it is."""
        types = self.types

        def result_type(value: Any, _: Any) -> Any:
            if not isinstance(value, types.Record):
                return value
            return types.BaseTuple.from_types([value.typeof(name) for name in value.fields])

        def emit(e: Emitter, value: Typed, _: Typed) -> Any:
            if not isinstance(value.type, types.Record):
                if e.context.enable_nrt:
                    e.context.nrt.incref(e.builder, *value)
                return value.value
            items = [
                e.context.get_getattr(value.type, name)(e.context, e.builder, *value, name)
                for name in value.type.fields
            ]
            return e.context.make_tuple(e.builder, result_type(value.type, None), items)

        return self._add(result_type, emit)

    def home(self) -> int:
        """Copies a record to one place for each type, and leaves anything else as it is."""
        places: dict[Any, Any] = {}

        def emit(e: Emitter, value: Typed, _: Typed) -> Any:
            if not isinstance(value.type, self.types.Record):
                return value.value
            dtype = self._dtype_of(value.type)
            if value.type not in places:
                with e.builder.goto_entry_block():
                    places[value.type] = e.local(dtype.itemsize)
            e.copy(places[value.type], value.value, dtype)
            return e.builder.bitcast(places[value.type], value.value.type)

        return self._add(lambda value, _: value, emit)

    def fail(self, texts: Sequence[str], loc: Any) -> int:
        """Its arguments stand between the `texts`, as far as they are numbers."""
        kinds = self.types.Integer, self.types.Float, self.types.Boolean

        def emit(e: Emitter, *values: Typed) -> Any:
            shown, numbers = [texts[0]], []
            for value, text in zip(values, texts[1:], strict=False):
                if isinstance(value.type, kinds):
                    numbers.append(value)
                    shown.append(text)
                else:
                    shown[-1] += f"{getattr(value.type, 'literal_value', '...')}{text}"
            e.fail_if(e.cgutils.true_bit, loc, shown, *numbers)
            return e.cgutils.true_bit

        return self._add(self.types.boolean, emit)

    def poll(self) -> int:
        """Lets a cancelled run leave a loop on the CPU."""

        def emit(e: Emitter, *_: Typed) -> None:
            builder = e.builder
            if self._countdown is None:
                with builder.goto_entry_block():
                    self._countdown = e.cgutils.alloca_once_value(builder, I32(0))
            count = builder.add(builder.load(self._countdown), I32(1))
            builder.store(count, self._countdown)
            rest = builder.urem(count, I32(_ITERATIONS_PER_POLL))
            with builder.if_then(e.cgutils.is_null(builder, rest), likely=False):
                kind = ir.FunctionType(I32, [])
                ask = e.cgutils.get_or_insert_function(builder.module, kind, SHOULD_STOP)
                e.leave_if(e.cgutils.is_not_null(builder, builder.call(ask, [])), STOPPED)

        return self._add(self.types.none, emit)

    def finish(self) -> int:
        """Stores what the function has returned."""
        role = self.role

        def emit(e: Emitter, value: Typed, _: Typed) -> Any:
            self.result = role.result
            if not (role.in_place and value.type == self.types.none):
                returned = self._dtype_of(value.type)
                if role.orders and returned.kind != "b":
                    raise mismatch(returned, "bool", _ORDER_HINT)
                self.result = returned if role.result is None else role.result
                local = e.local(returned.itemsize)
                e.store(value, returned, local)
                convert(
                    e, local, returned, e.parameter(1 if role.in_place else RESULT), self.result
                )
            return e.cgutils.true_bit

        return self._add(self.types.boolean, emit)

    def _dtype_of(self, kind: Any) -> DType:
        if isinstance(kind, self.types.BaseTuple) and len(kind):
            names = getattr(kind, "fields", None) or [f"f{i}" for i in range(len(kind))]
            return np.dtype(list(zip(names, map(self._dtype_of, kind), strict=True)), align=True)
        try:
            dtype: DType = self.backend.numpy.as_dtype(self.types.unliteral(kind))
            if dtype.subdtype or dtype.hasobject:
                raise NotImplementedError
        except Exception as error:
            raise mismatch(kind, "a number, a record or a tuple of numbers") from error
        return dtype


_ORDER_HINT = "return whether the first operand goes before the second, as a < b does"
