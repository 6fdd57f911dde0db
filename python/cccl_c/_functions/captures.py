"""Reads what a function captures, at each call, and splits that into its key and its state."""

import enum
import struct
import sys
from collections.abc import Iterable
from functools import lru_cache, partial
from numbers import Real
from types import FunctionType, MethodType, ModuleType
from typing import Any, TypeAlias

import numpy as np

from .._abi import HOST
from .._dtypes import is_native, is_short_float
from .._errors import Error, TypeMismatchError, UnsupportedError
from .._layouts import padded
from .._libraries import BINDERS, view_of
from . import needs, shortcuts
from .bindings import (
    Array,
    Binding,
    Constant,
    Function,
    Items,
    Needs,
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

_NO_NEEDS = Needs()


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

    `fixed` has values that stand in place of the present ones, and are read-only.
    """

    def __init__(self, wanted: Needs, kept: Values | None, fixed: Values | None) -> None:
        self.data = b""
        self.arrays: list[CapturedArray] = []
        self.values: Values = {}  # with `kept`, those that are data
        self.has_integers = False
        (self._freezes, self._written), self._kept, self._fixed = wanted, kept, fixed
        self._callers: list[object] = []
        self._path: tuple[str, ...] = ()

    def read(self, value: Any, uses: Uses) -> Binding:
        if self._kept is None:
            return self._bind(value, uses)
        outer = self._path
        self._path = path = (*outer, uses.label)
        if value is _MISSING or (value is None and not uses.is_optional):
            value = self._kept.get(path, value)
        self._kept[path] = value = self._fixed.get(path, value) if self._fixed else value
        binding = self._bind(value, uses)
        if type(binding) in (Number, Array, Items) or isinstance(value, str):
            self.values[path] = value
        self._path = outer
        return binding

    def _bind(self, value: Any, uses: Uses) -> Binding:
        kind = type(value)
        if kind is float:
            return self._number(_FLOAT64, _PACK_FLOAT(value), uses)
        if kind is FunctionType:
            return self._function(value, uses)
        if kind is int or kind is bool:
            return self._integer(value, uses)
        if kind in BINDERS:  # an array of a kind that the package has met
            return self._array(value, uses)
        if isinstance(value, _PLAIN_CONSTANTS):
            return Constant(value, kind, uses.label)
        if isinstance(value, np.generic):
            return self._scalar(value, uses)
        if isinstance(value, int | float | complex):
            return self._scalar(np.asarray(value)[()], uses)
        if isinstance(value, tuple | list):
            return self._sequence(value, uses)
        if value is _MISSING:
            return Parts(f"{uses.label} is not defined")
        if isinstance(value, ModuleType) and is_library(value.__name__):
            return Constant(value, kind, uses.label)
        if _is_array(value):
            return self._array(value, uses)
        return self._callable(value, uses) or self._parts(value, uses)

    def _number(self, dtype: np.dtype[Any], data: bytes, uses: Uses) -> Number:
        number = _new(Number, (dtype, len(self.data), uses.label))
        self.data += data
        return number

    def _integer(self, value: int, uses: Uses) -> Binding:
        if not -(1 << 63) <= value < 1 << 64:
            return Parts(f"{uses.label} is {value}, which does not fit in 64 bits")
        if self._freezes:
            return Constant(value, type(value), uses.label)
        self.has_integers = True
        if value >= 1 << 63:
            return self._number(_UINT64, _PACK_INT(value - (1 << 64)), uses)
        return self._number(_INT64 if type(value) is int else _BOOL, _PACK_INT(value), uses)

    def _scalar(self, value: Any, uses: Uses) -> Binding:
        if is_short_float(value.dtype):
            value = np.float32(value)
        if value.dtype.hasobject or not is_native(value.dtype):
            return Parts(f"{uses.label} has dtype {value.dtype}, which has no C layout")
        if isinstance(value, np.integer):
            if self._freezes:
                return Constant(value, type(value), uses.label)
            self.has_integers = True
        return self._number(value.dtype, padded(value.tobytes()), uses)

    def _sequence(self, value: tuple[Any, ...] | list[Any], uses: Uses) -> Binding:
        fields = getattr(value, "_fields", ())
        if not uses.is_whole and all(key in fields for named, key in uses.steps if named):
            return self._parts(value, uses)
        is_long = isinstance(value, list) or (len(value) > _LONGEST_TUPLE and not fields)
        if is_long and (not value or isinstance(value[0], (Real, complex, np.generic, list))):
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
        offset, ordinal, label = len(self.data), len(self.arrays), uses.label
        is_written = ordinal in self._written and view.writable and self._fixed is None
        self.arrays.append(_new(CapturedArray, (offset, label, view, is_written)))
        self.data += array_words(view)
        is_dense = view.stride == view.dtype.itemsize and not view.axes
        traits = is_dense, view.is_aligned(), is_written, view.device == HOST
        is_list = isinstance(value, (list, tuple))
        return _new(Array, (view.dtype, offset, len(view.shape), *traits, is_list, label, ordinal))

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
            return Constant(value, kind, uses.label)
        if not callable(value) or not uses.is_whole:
            return _constant(value, uses) if kind.__module__.startswith("numba") else None
        is_for_gpu = not self._callers and kind.__module__.startswith("numba.cuda")
        if (
            function := getattr(value, "py_func", value) if is_for_gpu else _python_code(value)
        ) is not value:
            return self._function(function, uses)
        if not is_library(kind.__module__) and type(kind.__call__) is FunctionType:
            return self._function(kind.__call__, uses, (value,))
        return _constant(value, uses)

    def _function(
        self,
        function: Any,
        uses: Uses,
        arguments: tuple[Any, ...] = (),
        keywords: dict[str, Any] | None = None,
    ) -> Binding:
        if is_known_to_numba(function, bool(self._callers)):
            return (
                Constant(function, FunctionType, uses.label)
                if not arguments
                else Parts(_foreign(uses))
            )
        identity = (function, *map(id, arguments))
        if identity in self._callers:
            return Parts(f"{uses.label} calls itself, which only a function of Numba's can")
        self._callers.append(identity)
        raw, scope, read = function.__code__, function.__globals__, self.read
        code = analyze(raw, raw.co_filename)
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


def _constant(value: Any, uses: Uses) -> Constant | None:
    try:
        hash(value)
    except TypeError:
        return None
    return Constant(value, type(value), uses.label)


def _python_code(value: Any) -> Any:
    """That of a function of Numba's, unless it has types of its own or calls itself."""
    function = getattr(value, "py_func", None)
    if type(function) is not FunctionType or getattr(value, "locals", None):
        return value
    if not getattr(value, "_can_compile", True):
        return value
    named = map(function.__globals__.get, function.__code__.co_names)
    captured = *named, *map(_contents, function.__closure__ or ())
    return value if any(each is value for each in captured) else function


_OP = Uses("op", is_whole=True)


class Snapshot:
    """Stands for a function, with the data that it has captured by now, also in another process."""

    def __init__(self, op: Any) -> None:
        self.op, self.values = op, _read(op, _NO_NEEDS, {})[1].values

    def __call__(self, *operands: Any) -> Any:
        return self.op(*operands)


def _read(op: Any, wanted: Needs, kept: Values | None) -> tuple[Binding, _Reader]:
    reader = _Reader(wanted, {}, op.values) if type(op) is Snapshot else _Reader(wanted, kept, None)
    return reader.read(op.op if type(op) is Snapshot else op, _OP), reader


def capture(
    op: Any, argument: str = "op", kept: Values | None = None
) -> tuple[PythonFunction, bytes | CapturedArrays]:
    """The key and the state of a callable."""
    is_plain = (
        type(op) is FunctionType and kept is None and not (op.__defaults__ or op.__kwdefaults__)
    )
    if is_plain and (found := shortcuts.follow(op, analyze(op.__code__, op.__code__.co_filename))):
        return found
    root, reader = _read(op, _NO_NEEDS, kept)
    if type(root) is not Function and type(root) is not Constant:
        raise TypeMismatchError(
            f"{argument} is of type {type(op).__name__}, which Numba cannot call",
            hint="pass a function or a lambda",
            argument=argument,
        )
    name = root.code.code.co_name if type(root) is Function else getattr(op, "__name__", "op")
    size = len(reader.data)
    key = _new(PythonFunction, (root, name, size, reader.has_integers, _NO_NEEDS, None, False))
    if needs.known and (wanted := needs.known.get(key)):
        root, reader = _read(op, wanted, kept)
        key = PythonFunction(root, name, len(reader.data), reader.has_integers, wanted, key)
    if key.state_size > 4096:
        raise UnsupportedError(
            f"the numbers that {name} captures take {key.state_size} bytes, but the limit is 4096",
            hint="keep them in an array",
            argument=argument,
        )
    state = CapturedArrays(reader.data, reader.arrays) if reader.arrays else StateBytes(reader.data)
    state.op = op
    if is_plain:
        shortcuts.remember(op, key)
    return key, state
