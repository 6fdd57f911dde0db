"""Reads what a function captures, at each call, and splits that into its key and its state."""

import enum
import struct
import sys
from collections.abc import Callable, Hashable, Iterable
from functools import lru_cache, partial
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any, TypeAlias

import numpy as np

from .._abi import HOST
from .._dtypes import is_native, is_short_float
from .._errors import CompilationError, Error, TypeMismatchError, UnsupportedError
from .._layouts import padded
from .._libraries import BINDERS, view_of
from .bindings import (
    Array,
    Binding,
    Constant,
    Function,
    Items,
    Number,
    Parts,
    PythonFunction,
    is_library,
)
from .bytecode import Code, Uses, analyze
from .state import CapturedArray, CapturedArrays, StateBytes, array_words, view_for_capture

# By the names through which a function reaches each.
Values: TypeAlias = dict[tuple[str, ...], Any]

_MISSING: Any = object()
_new = tuple.__new__  # several times quicker than a named tuple's own
_INT64, _UINT64 = np.dtype("int64"), np.dtype("uint64")
_FLOAT64, _BOOL = np.dtype("float64"), np.dtype(bool)
_PACK_INT, _PACK_FLOAT = struct.Struct("q").pack, struct.Struct("d").pack
# A longer tuple of numbers is passed as an array, since a state is small.
_LONGEST_TUPLE = 32
_REGISTRIES = "numba.core.typing.templates", "numba.cuda.typing.templates"
_PLAIN_CONSTANTS = str, bytes, range, type(None), enum.Enum, np.dtype

# Keys that Numba can compile only with their integers as constants, such as a local array's size.
needing_constants: set[PythonFunction] = set()


class NeedsConstants(CompilationError):
    """The function has just joined `needing_constants`, so the same call may now succeed."""


def retrying(attempt: Callable[[], Any]) -> Any:
    while True:
        try:
            return attempt()
        except NeedsConstants:
            continue


@lru_cache(1)
def _overloaded(*_lengths: int) -> set[int]:
    """The ids of the functions for which Numba has been given other code than their own."""
    return {
        id(function)
        for name in _REGISTRIES
        for function, kind in _registered(name)
        for template in getattr(kind, "templates", ())
        if "register_jitable" not in repr(getattr(template, "_overload_func", None))
    }


def _registered(module: str) -> Any:
    return sys.modules[module].builtin_registry.globals if module in sys.modules else ()


def is_known_to_numba(function: FunctionType, is_helper: bool) -> bool:
    """Whether Numba has its own code for it."""
    return is_library(function.__module__) or (
        is_helper and id(function) in _overloaded(*(len(_registered(name)) for name in _REGISTRIES))
    )


def _is_array(value: object) -> bool:
    kind = type(value)
    return hasattr(kind, "__dlpack__") or (
        not isinstance(value, type | ModuleType) and hasattr(value, "__cuda_array_interface__")
    )


def _take(value: Any, step: tuple[bool, Any]) -> Any:
    try:
        return getattr(value, step[1]) if step[0] else value[step[1]]
    except (AttributeError, LookupError, TypeError):
        return _MISSING


def _contents(cell: Any) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return _MISSING


class _Reader:
    """`kept` has the last value of each name, for when it is deleted or set to None.

    `fixed` has values that stand in place of the present ones.
    """

    def __init__(self, freezes: bool, kept: Values | None, fixed: Values) -> None:
        self.data = b""
        self.arrays: list[CapturedArray] = []
        self.values: Values = {}  # with `kept`, those that are data
        self.has_integers = self.may_write = False
        self._freezes, self._kept, self._fixed = freezes, kept, fixed
        self._callers: list[object] = []
        self._path: tuple[str, ...] = ()

    def read(self, value: Any, uses: Uses) -> Binding:
        if self._kept is None:
            return self._bind(value, uses)
        outer = self._path
        self._path = path = (*outer, uses.label)
        if value is _MISSING or value is None:
            value = self._kept.get(path, value)
        self._kept[path] = value = self._fixed.get(path, value)
        binding = self._bind(value, uses)
        if type(binding) in (Number, Array, Items) or isinstance(value, str):
            self.values[path] = value
        self._path = outer
        return binding

    def _bind(self, value: Any, uses: Uses) -> Binding:
        kind = type(value)
        if kind is float:
            return self._number(_FLOAT64, _PACK_FLOAT(value))
        if kind is FunctionType:
            return self._function(value, uses)
        if kind is int or kind is bool:
            return self._integer(value, uses)
        if kind in BINDERS:  # an array of a kind that the package has met
            return self._array(value, uses)
        if isinstance(value, _PLAIN_CONSTANTS):
            return Constant(value, kind)
        if isinstance(value, np.generic):
            return self._scalar(value, uses)
        if isinstance(value, int | float | complex):
            return self._scalar(np.asarray(value)[()], uses)
        if isinstance(value, tuple | list):
            return self._sequence(value, uses)
        if value is _MISSING:
            return Parts(f"{uses.label} is not defined")
        if isinstance(value, ModuleType) and is_library(value.__name__):
            return Constant(value, kind)
        if _is_array(value):
            return self._array(value, uses)
        return self._callable(value, uses) or self._parts(value, uses)

    def _number(self, dtype: np.dtype[Any], data: bytes) -> Number:
        number = _new(Number, (dtype, len(self.data)))
        self.data += data
        return number

    def _integer(self, value: int, uses: Uses) -> Binding:
        if not -(1 << 63) <= value < 1 << 64:
            return Parts(f"{uses.label} is {value}, which does not fit in 64 bits")
        if self._freezes:
            return Constant(value, type(value))
        self.has_integers = True
        if value >= 1 << 63:
            return self._number(_UINT64, _PACK_INT(value - (1 << 64)))
        return self._number(_INT64 if type(value) is int else _BOOL, _PACK_INT(value))

    def _scalar(self, value: Any, uses: Uses) -> Binding:
        if is_short_float(value.dtype):
            value = np.float32(value)
        if value.dtype.hasobject or not is_native(value.dtype):
            return Parts(f"{uses.label} has dtype {value.dtype}, which has no C layout")
        if isinstance(value, np.integer):
            if self._freezes:
                return Constant(value, type(value))
            self.has_integers = True
        return self._number(value.dtype, padded(value.tobytes()))

    def _sequence(self, value: tuple[Any, ...] | list[Any], uses: Uses) -> Binding:
        fields = getattr(value, "_fields", ())
        if not uses.is_whole and all(key in fields for named, key in uses.steps if named):
            return self._parts(value, uses)
        if isinstance(value, list) or (len(value) > _LONGEST_TUPLE and not fields):
            return self._array(value, uses)
        items = (
            self.read(item, Uses(f"{uses.label}[{index}]", is_whole=True))
            for index, item in enumerate(value)
        )
        return Items(type(value) if fields else tuple, tuple(items))

    def _array(self, value: Any, uses: Uses) -> Binding:
        try:
            view = view_for_capture(view_of(value, 0, uses.label), uses.label)
        except Error as error:  # the function may never come to use it
            return Parts(f"{error.message} ({error.hint})")
        offset, ndim = len(self.data), len(view.shape)
        self.arrays.append(_new(CapturedArray, (offset, uses.label, view)))
        self.data += array_words(view)
        is_dense = view.stride == view.dtype.itemsize and not view.axes
        is_writable = view.writable and self.may_write
        on_host = view.device == HOST
        return _new(Array, (view.dtype, offset, ndim, is_dense, is_writable, on_host, uses.label))

    def _parts(self, value: Any, uses: Uses) -> Parts:
        parts = [(step, self.read(_take(value, step), each)) for step, each in uses.steps.items()]
        return Parts(
            f"{uses.label} is a {type(value).__name__}, of which only attributes and constant "
            "subscripts can be read, each straight from its name",
            tuple(parts),
        )

    def _callable(self, value: Any, uses: Uses) -> Binding | None:
        kind = type(value)
        if kind is MethodType and type(value.__func__) is FunctionType:
            return self._function(value.__func__, uses, (value.__self__,))
        if kind is partial and type(function := _python_code(value.func)) is FunctionType:
            return self._function(function, uses, value.args, value.keywords)
        if is_library(getattr(value, "__module__", None) if isinstance(value, type) else None):
            return Constant(value, kind)
        if not callable(value) or not uses.is_whole:
            is_numbas = kind.__module__.startswith("numba") and isinstance(value, Hashable)
            return Constant(value, kind) if is_numbas else None
        # Numba converts to a signature that was given, and compiles a recursion.
        function = _python_code(value)
        is_open = getattr(value, "_can_compile", False) or not self._callers
        if function is not value and is_open and not _is_recursive(value):
            return self._function(function, uses)
        if not is_library(kind.__module__) and type(kind.__call__) is FunctionType:
            return self._function(kind.__call__, uses, (value,))
        return Constant(value, kind) if isinstance(value, Hashable) else None

    def _function(
        self,
        function: Any,
        uses: Uses,
        arguments: tuple[Any, ...] = (),
        keywords: dict[str, Any] | None = None,
    ) -> Binding:
        if is_known_to_numba(function, bool(self._callers)):
            return Constant(function, FunctionType) if not arguments else Parts(_foreign(uses))
        identity = (function, *map(id, arguments))
        if identity in self._callers:
            return Parts(f"{uses.label} calls itself, which only a function of Numba's can")
        self._callers.append(identity)
        raw, scope, read = function.__code__, function.__globals__, self.read
        code = analyze(raw, raw.co_filename)
        self.may_write |= code.may_write
        found = []
        for name, each in code.globals.items():
            value = scope[name] if name in scope else function.__builtins__.get(name, _MISSING)
            found.append(read(value, each))
        cells, defaults = function.__closure__, function.__defaults__
        closure = self._read_all(code, raw.co_freevars, map(_contents, cells)) if cells else ()
        parameters: tuple[Any, ...] = (), (), (), ()
        if defaults or arguments or keywords or function.__kwdefaults__:
            names, defaults = raw.co_varnames[: raw.co_argcount], defaults or ()
            parameters = (
                self._read_all(code, names[len(names) - len(defaults) :], defaults),
                self._read_named(code, function.__kwdefaults__ or {}),
                self._read_all(code, names + ("*",) * len(arguments), arguments),
                self._read_named(code, keywords or {}),
            )
        self._callers.pop()
        return _new(Function, (code, tuple(found), closure, *parameters))

    def _read_all(self, code: Code, names: Iterable[str], values: Any) -> tuple[Binding, ...]:
        return tuple(map(self.read, values, map(code.local, names)))

    def _read_named(self, code: Code, values: dict[str, Any]) -> tuple[tuple[str, Binding], ...]:
        return tuple(zip(values, self._read_all(code, values, values.values()), strict=True))


def _foreign(uses: Uses) -> str:
    return f"{uses.label} is a method of a library, which Numba cannot compile"


def _python_code(function: Any) -> Any:
    """That of a function of Numba's."""
    inner = getattr(function, "py_func", None)
    return inner if type(inner) is FunctionType else function


def _is_recursive(dispatcher: Any) -> bool:
    function = dispatcher.py_func
    named = map(function.__globals__.get, function.__code__.co_names)
    return any(each is dispatcher for each in (*named, *map(_contents, function.__closure__ or ())))


_OP = Uses("op", is_whole=True)


class Snapshot:
    """Stands for a function, with the data that it has captured by now, also in another process."""

    def __init__(self, op: Any) -> None:
        self.op, self.values = op, _read(op, False, {})[1].values

    def __call__(self, *operands: Any) -> Any:
        return self.op(*operands)


def _read(op: Any, freezes: bool, kept: Values | None) -> tuple[Binding, _Reader]:
    fixed: Values = {}
    if type(op) is Snapshot:
        op, fixed, kept = op.op, op.values, {}
    reader = _Reader(freezes, kept, fixed)
    root = reader.read(op, _OP)
    if reader.may_write and reader.arrays:  # also those that were read before a helper that writes
        reader = _Reader(freezes, kept, fixed)
        reader.may_write = True
        root = reader.read(op, _OP)
    return root, reader


@lru_cache(1024)
def _if_self_contained(raw: CodeType, file: str) -> PythonFunction | None:
    code = analyze(raw, file)
    root = Function(code, (), (), (), (), (), ())
    return None if code.globals else PythonFunction(root, raw.co_name, 0, False)


def capture(
    op: Any, argument: str = "op", kept: Values | None = None
) -> tuple[PythonFunction, bytes | CapturedArrays]:
    """The key and the state of a callable."""
    if type(op) is FunctionType and not (op.__defaults__ or op.__kwdefaults__ or op.__closure__):
        raw = op.__code__
        if (known := _if_self_contained(raw, raw.co_filename)) and not is_library(op.__module__):
            return known, b""
    root, reader = _read(op, False, kept)
    if type(root) is not Function and type(root) is not Constant:
        raise TypeMismatchError(
            f"{argument} is of type {type(op).__name__}, which Numba cannot call",
            hint="pass a function or a lambda",
            argument=argument,
        )
    name = root.code.code.co_name if type(root) is Function else getattr(op, "__name__", "op")
    key = _new(PythonFunction, (root, name, len(reader.data), reader.has_integers, None, False))
    if needing_constants and key in needing_constants:
        root, reader = _read(op, True, kept)
        key = PythonFunction(root, name, len(reader.data), False, key)
    if key.state_size > 4096:
        raise UnsupportedError(
            f"the numbers that {name} captures take {key.state_size} bytes, but the limit is 4096",
            hint="keep them in an array",
            argument=argument,
        )
    state: StateBytes | CapturedArrays
    if reader.arrays:
        state = CapturedArrays(reader.data, reader.arrays, reader.may_write)
    else:
        state = StateBytes(reader.data)
    state.op = op
    return key, state
