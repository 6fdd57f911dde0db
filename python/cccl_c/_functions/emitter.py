"""LLVM instructions that load, store, convert and fail, within a function that Numba compiles.

That function takes five pointers: to the state, two operands, the result, and room for a failure's
two numbers. It returns a status.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir

from .._dtypes import DType, alignment, is_short_float, leaves, primitive, same_layout
from .._errors import CompilationError, Error, TypeMismatchError, UnsupportedError
from .backends import Backend
from .bindings import Function, PythonFunction

# Statuses. Numba's own are small.
STOPPED = 1 << 20
FIRST_SITE = STOPPED + 1
OTHER_EXCEPTION = "an exception in a function that it calls"
STATE, RESULT, _NUMBERS = 0, 3, 4
_I8, I32, I64 = ir.IntType(8), ir.IntType(32), ir.IntType(64)


class Refusal(Exception):
    """Passes through Numba, and then becomes an error of `kind`."""

    def __init__(self, problem: str, hint: str, kind: type[Error] = CompilationError) -> None:
        self.problem, self.hint, self.kind = problem, hint, kind

    def as_error(self, name: str) -> Error:
        problem = f"the Python function {name} {self.problem}"
        return self.kind(problem, hint=self.hint, argument="op")


class FailureSite(NamedTuple):
    """A place that can fail. A number of the given dtype stands between each two texts."""

    file: str
    line: int
    texts: tuple[str, ...]
    numbers: tuple[DType, ...] = ()


def start_of(function: PythonFunction, text: str) -> FailureSite:
    """For a failure whose place is not known."""
    code = function.root.code.code if isinstance(function.root, Function) else None
    return (
        FailureSite(code.co_filename, code.co_firstlineno, (text,))
        if code
        else FailureSite("", 0, (text,))
    )


def exception_text(kind: Any, arguments: Any) -> str:
    name = kind.__name__ if kind else "an exception"
    return f"{name}: {', '.join(map(str, arguments))}" if arguments else name


class Typed(NamedTuple):
    type: Any
    value: Any


def numba_type(
    backend: Backend, dtype: DType, label: str = "a result", is_operand: bool = False
) -> Any:
    has_short_float = any(is_short_float(leaf) for _, leaf in leaves(dtype))
    with suppress(Exception):  # Numba's failures share no narrower class
        if not has_short_float or (backend.on_gpu and not is_operand):
            return backend.numpy.from_dtype(dtype)
    raise Refusal(
        f"cannot take {label} of dtype {dtype}",
        "compute in another dtype, such as float32, or write the operator in C++",
        UnsupportedError,
    )


class Emitter:
    """Adds instructions where Numba has come to. Each place that can fail joins `sites`."""

    def __init__(
        self, backend: Backend, sites: list[FailureSite], context: Any, builder: Any
    ) -> None:
        self.backend, self.sites, self.context, self.builder = backend, sites, context, builder
        self.types, self.cgutils = backend.types, backend.cgutils

    def parameter(self, index: int, offset: int = 0) -> Any:
        return self.moved(self.builder.function.args[index - 5], offset)

    def moved(self, pointer: Any, offset: int) -> Any:
        return self.builder.gep(self.pointing_to(pointer, _I8), [I64(offset)])

    def pointing_to(self, pointer: Any, kind: Any) -> Any:
        return self.builder.bitcast(pointer, kind.as_pointer())

    def local(self, size: int) -> Any:
        memory = self.cgutils.alloca_once(self.builder, ir.ArrayType(_I8, size), zfill=False)
        memory.align = 16
        return self.pointing_to(memory, _I8)

    def copy(self, to: Any, source: Any, dtype: DType) -> None:
        size = min(alignment(dtype), 8)
        words = ir.IntType(8 * size)
        if dtype.itemsize > 64 * size:
            pointers = (self.pointing_to(each, words) for each in (to, source))
            self.cgutils.memcpy(self.builder, *pointers, I64(dtype.itemsize // size))
            return
        # By field, which keeps floats out of integer registers. Gaps are copied too.
        runs, end = [], 0
        for offset, leaf in sorted([*leaves(dtype), (dtype.itemsize, None)], key=lambda x: x[0]):
            runs += [(each, _I8) for each in range(end, offset)]
            if leaf is not None and offset >= end and primitive(leaf):
                floats = {4: ir.FloatType(), 8: ir.DoubleType()} if leaf.kind == "f" else {}
                runs.append((offset, floats.get(leaf.itemsize, ir.IntType(8 * leaf.itemsize))))
                offset += leaf.itemsize
            end = max(end, offset)
        for offset, kind in runs:
            align = min(size, offset & -offset or size)
            value = self.builder.load(
                self.pointing_to(self.moved(source, offset), kind), align=align
            )
            self.builder.store(value, self.pointing_to(self.moved(to, offset), kind), align=align)

    def load(self, dtype: DType, pointer: Any, align: int | None = None) -> Any:
        """A record stays where it is."""
        kind = numba_type(self.backend, dtype)
        if dtype.names:
            return self.builder.bitcast(pointer, self.context.get_value_type(kind))
        pointer = self.pointing_to(pointer, self.context.get_data_type(kind))
        return self.context.unpack_value(self.builder, kind, pointer, align or alignment(dtype))

    def load_copy(self, dtype: DType, pointer: Any) -> Any:
        """A record is copied, since the function may assign to its fields."""
        if dtype.names:
            pointer, original = self.local(dtype.itemsize), pointer
            self.copy(pointer, original, dtype)
        return self.load(dtype, pointer)

    def store(self, value: Typed, dtype: DType, pointer: Any, align: int = 1) -> None:
        """`dtype` is the value's own."""
        if isinstance(value.type, self.types.Record):
            self.copy(pointer, value.value, dtype)
        elif isinstance(value.type, self.types.BaseTuple):
            for index, (member, offset, *_) in enumerate((dtype.fields or {}).values()):
                item = Typed(value.type[index], self.builder.extract_value(value.value, index))
                self.store(item, member, self.moved(pointer, offset))
        else:
            kind = numba_type(self.backend, dtype)
            pointer = self.pointing_to(pointer, self.context.get_data_type(kind))
            self.context.pack_value(self.builder, kind, self.cast(value, kind), pointer, align)

    def cast(self, value: Typed, kind: Any) -> Any:
        return self.context.cast(self.builder, value.value, value.type, kind)

    def leave_if(self, condition: Any, status: int, numbers: Sequence[Typed] = ()) -> None:
        with self.builder.if_then(condition, likely=False):
            for index, number in enumerate(numbers):
                dtype = self.shown_as(number.type)
                self.store(number, dtype, self.parameter(_NUMBERS, 8 * index), dtype.itemsize)
            self.builder.ret(I32(status))

    def fail_if(self, condition: Any, loc: Any, texts: Sequence[str], *numbers: Typed) -> None:
        dtypes = tuple(self.shown_as(number.type) for number in numbers)
        self.sites.append(FailureSite(loc.filename, loc.line, tuple(texts), dtypes))
        self.leave_if(condition, FIRST_SITE + len(self.sites) - 1, numbers)

    def shown_as(self, kind: Any) -> DType:
        kind = self.types.unliteral(kind)
        if isinstance(kind, self.types.Float):
            return np.dtype("float32" if kind.bitwidth <= 32 else "float64")
        return np.dtype("uint64" if kind == self.types.uint64 else "int64")


def mismatch(
    returned: object,
    wanted: object,
    hint: str = "return a value on every path, with one tuple item for each field of a record; "
    "convert a float with int()",
) -> Refusal:
    return Refusal(f"returns {returned}, but must return {wanted}", hint, TypeMismatchError)


def convert(e: Emitter, source: Any, have: DType, target: Any, want: DType) -> None:
    if same_layout(have, want):
        return e.copy(target, source, want)
    if len(leaves(have)) != len(leaves(want)):
        raise mismatch(have, want)
    for (start, old), (offset, new) in zip(leaves(have), leaves(want), strict=True):
        if old == new:
            e.copy(
                e.moved(target, offset),
                e.moved(source, start),
                np.dtype(f"V{old.itemsize}") if alignment(want) == 1 else old,
            )
            continue
        are_plain = all(primitive(each) and not is_short_float(each) for each in (old, new))
        if not are_plain or (old.kind == "f" and new.kind != "f"):
            raise mismatch(have, want)
        value = Typed(numba_type(e.backend, old), e.load(old, e.moved(source, start), 1))
        e.store(value, new, e.moved(target, offset), min(alignment(want), new.itemsize))
    return None
