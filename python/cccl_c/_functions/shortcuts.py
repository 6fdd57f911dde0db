"""The quick way to a function's key and state: check that it captures what it did the last time.

That serves one whose globals and cells are numbers, vectors and constants.
"""

import struct
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np

from .._abi import HOST
from .._errors import Error
from .._layouts import padded
from .._libraries import view_of
from . import needs
from .bindings import Array, Binding, Constant, Function, Number, PythonFunction
from .bytecode import Code
from .state import CapturedArray, CapturedArrays, StateBytes, array_words

_PACKERS: dict[type, Any] = {
    **dict.fromkeys((float, np.float64), struct.Struct("d").pack),
    **dict.fromkeys((int, bool, np.int32, np.int64), struct.Struct("q").pack),
    # By its bytes, since a thread may flush a subnormal number that it converts.
    np.float32: lambda value: padded(memoryview(value).tobytes()),
}
_MISSING = object()


class _Shortcut(NamedTuple):
    key: PythonFunction
    leaves: tuple[tuple[type, Binding], ...]
    version: int  # of `needs`


def _values(op: Any, code: Code) -> list[Any]:
    """Raises ValueError for an empty cell."""
    scope, values = op.__globals__, []
    for name in code.globals:
        values.append(scope[name] if name in scope else op.__builtins__.get(name, _MISSING))
    for cell in op.__closure__ or ():
        values.append(cell.cell_contents)
    return values


def _is_simple(value: Any, binding: Binding) -> bool:
    if type(binding) is Array:
        is_plain = binding.is_contiguous and binding.is_aligned and not binding.is_list
        return is_plain and binding.ndim == 1 and not binding.is_writable
    if type(binding) is Number:
        return type(value) in _PACKERS and binding.dtype != np.uint64
    return type(binding) is Constant and binding.value is value


def remember(op: FunctionType, key: PythonFunction) -> None:
    root = key.root
    if type(root) is not Function or key.original is not None:
        return
    bindings = root.globals + root.closure
    if all(type(each) in (Array, Number, Constant) for each in bindings):
        try:
            pairs = list(zip(_values(op, root.code), bindings, strict=True))
        except ValueError:
            return
        if all(_is_simple(*pair) for pair in pairs):
            leaves = tuple((type(value), binding) for value, binding in pairs)
            root.code.shortcut = _Shortcut(key, leaves, needs.version)


def follow(op: FunctionType, code: Code) -> tuple[PythonFunction, bytes | CapturedArrays] | None:
    """None if anything but a value has changed."""
    if code.shortcut is None or code.shortcut.version != needs.version:
        return None
    key, leaves, _ = code.shortcut
    if not leaves:
        return key, b""
    data, arrays = b"", []
    try:
        for value, (kind, binding) in zip(_values(op, code), leaves):  # noqa: B905
            if type(value) is not kind:
                return None
            if type(binding) is Number:
                data += _PACKERS[kind](value)
            elif type(binding) is Array:
                view, dtype = view_of(value, 0, ""), binding.dtype
                is_same = view.dtype == dtype and (view.device == HOST) == binding.on_host
                if not (is_same and len(view.shape) == 1 and view.is_dense()):
                    return None
                arrays.append(CapturedArray(len(data), binding.label, view, False))
                data += array_words(view)
            elif value is not binding.value:
                return None
    except (ValueError, struct.error, Error):
        return None
    state = CapturedArrays(data, arrays) if arrays else StateBytes(data)
    state.op = op
    return key, state
