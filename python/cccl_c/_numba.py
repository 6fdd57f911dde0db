"""Python functions as operators, compiled to LTO-IR by numba-cuda.

Numba's C calling convention drops a `raise`. Its own returns a status for each one, so the
function is compiled with that, and a C++ shim turns the status into a throw.
"""

import hashlib
import re
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from . import _cpp
from ._cpp import CodePiece, DeviceFunction
from ._dtypes import DType, fields, is_short_float, leaves, same_layout
from ._errors import (
    CompilationError,
    NoDeviceError,
    ToolchainError,
    TypeMismatchError,
    UnsupportedError,
)

_OLDEST_GPU = (7, 5)  # its LTO-IR links for every later one
_ORDER = "bool"
_NOTHING = np.dtype("V0")
_RETURNS_FAILURE = re.compile(r"^\s*ret i32 [1-9]", re.MULTILINE)


def _names(code: CodeType) -> list[str]:
    inner = (_names(each) for each in code.co_consts if isinstance(each, CodeType))
    return [*code.co_names, *(name for names in inner for name in names)]


def _fingerprint(value: Any) -> Hashable:
    if isinstance(value, np.ndarray | np.generic):
        return value.dtype, value.shape, value.tobytes()
    if isinstance(value, tuple):
        return type(value), *map(_fingerprint, value)
    if isinstance(value, float | complex):
        return repr(value)  # tells -0 from 0, and matches NaN
    return (type(value), value) if isinstance(value, Hashable) else object()


def _literal(text: str) -> str:
    escaped = (
        chr(byte) if 32 <= byte < 127 and byte not in b'"\\?' else f"\\{byte:03o}"
        for byte in text.encode(errors="replace")
    )
    return f'"{"".join(escaped)}"'


def _throw(condition: str, text: str, place: Any) -> str:
    # The library then reports the Python file and line as the place of the failure.
    line = f"#line {place[2]} {_literal(place[1])}\n" if place and place[2] > 0 else ""
    return f"{line}  if (status {condition}) throw std::runtime_error({_literal(text)});\n"


def _throws(compiled: Any, source: CodeType) -> str:
    """Statements that throw for each `status` that the function can return."""
    symbol = compiled.fndesc.llvm_func_name
    bodies = compiled.library.get_llvm_str().split("\ndefine ")[1:]
    callees = [body for body in bodies if symbol not in body.partition("\n")[0]]
    # Callees number their exceptions from 1 as well, so a status may stand for one of theirs.
    other = "an exception in a function that it calls"
    unclear = any(map(_RETURNS_FAILURE.search, callees))
    statements = ""
    for code, (kind, arguments, place) in compiled.call_helper.exceptions.items():
        text = kind.__name__ if kind else "an exception"
        text += f": {', '.join(map(str, arguments))}" if arguments else ""
        statements += _throw(f"== {code}", f"{text}, or {other}" if unclear else text, place)
    if unclear:
        statements += _throw("> 0", other, (None, source.co_filename, source.co_firstlineno))
    return statements


@contextmanager
def _removed_numpy_names() -> Iterator[None]:
    """numba-cuda 0.30 looks up `row_stack` when it first compiles, and NumPy 2.5 has none."""
    missing = "row_stack" not in vars(np)
    if missing:
        vars(np)["row_stack"] = lambda arrays: np.vstack(arrays)
    try:
        yield
    finally:
        if missing:
            vars(np).pop("row_stack", None)


def _returned(kind: Any, as_dtype: Any) -> DType:
    """How Numba lays out a returned value."""
    if hasattr(kind, "types") and not hasattr(kind, "members"):
        names = getattr(kind, "fields", None) or [f"f{i}" for i in range(len(kind.types))]
        parts = [_returned(part, as_dtype) for part in kind.types]
        if any(hasattr(part, "members") for part in kind.types):
            raise NotImplementedError("a record within a tuple")
        return np.dtype(list(zip(names, parts, strict=True)), align=True)
    dtype: DType = as_dtype(getattr(kind, "literal_type", kind))
    return dtype


@dataclass(frozen=True)
class PythonFunction:
    """Equal to another if both compile to the same, so that a lambda in a loop compiles once."""

    key: Hashable
    function: FunctionType = field(compare=False)

    @staticmethod
    def wrap(op: object) -> "PythonFunction | None":
        function = getattr(op, "py_func", op)
        if not isinstance(function, FunctionType):
            return None
        code = function.__code__
        constants = (
            function.__defaults__,
            *(cell.cell_contents for cell in function.__closure__ or ()),
            *map(function.__globals__.get, _names(code)),
        )
        return PythonFunction((code, code.co_filename, _fingerprint(constants)), function)

    def compile(
        self,
        operands: tuple[DType, ...],
        result: DType | None,
        orders: bool = False,
        in_place: bool = False,
    ) -> tuple[DeviceFunction, DType]:
        """The function's code, and its result type, which is inferred where `result` is None.

        With `in_place` the result, if there is one, replaces the only operand.
        """
        compiled, ltoir, returned, by_address = self._lower(operands, in_place)
        if orders and returned.kind != "b":
            raise self._mismatch(returned, _ORDER)
        result = returned if result is None else result

        parameters, arguments = ["void*"], ["&value"]
        for index, dtype in enumerate(operands):
            if fields(dtype):
                parameters.append("const void*")
                arguments.append(f"operand{index}")
                continue
            for offset, leaf in leaves(dtype):
                spelled = "uint8_t" if leaf.kind == "b" else str(_cpp.scalar_type(leaf))
                parameters.append(spelled)
                arguments.append(f"cccl_py::get<{spelled}>(operand{index}, {offset})")

        symbol = compiled.fndesc.llvm_func_name
        stem = re.sub(r"[^A-Za-z0-9_]", "", self.function.__name__)
        name = f"py_{stem}_{hashlib.sha256(ltoir).hexdigest()[:6]}"
        pointers = "".join(f"const void* operand{index}, " for index in range(len(operands)))
        pointers, alias = f"{pointers}void* result", ""
        if in_place:
            pointers, alias = (
                "void* operand0",
                "  [[maybe_unused]] void* const result = operand0;\n",
            )
        source = (
            "#include <stdexcept>\n"
            f'extern "C" __device__ int {symbol}({", ".join(parameters)});\n'
            f'extern "C" __device__ void {name}({pointers}) {{\n{alias}'
            f"  {'const void* value;' if by_address else _cpp.local(returned, 'value')}\n"
            f"  [[maybe_unused]] const int status = {symbol}({', '.join(arguments)});\n"
            f"{_throws(compiled, self.function.__code__)}"
            f"{self._assignments(returned, result, by_address)}}}\n"
        )
        pieces = CodePiece(ltoir, is_source=False), _cpp.HELPERS, CodePiece(source.encode())
        return DeviceFunction(name, pieces), result

    def _lower(
        self, operands: tuple[DType, ...], may_return_none: bool
    ) -> tuple[Any, bytes, DType, bool]:
        label = f"the Python function {self.function.__name__}"
        for dtype in operands:
            scalars = [leaf for _, leaf in leaves(dtype)]
            if any(map(is_short_float, scalars)) or not (
                fields(dtype) or all(map(_cpp.scalar_type, scalars))
            ):
                raise UnsupportedError(
                    f"{label} cannot take values of dtype {dtype}",
                    hint="compute in another dtype, such as float32, or write the operator in C++",
                    argument="op",
                )
        try:
            from numba.cuda.compiler import compile_cuda
            from numba.cuda.np.numpy_support import as_dtype, from_dtype
        except ImportError as error:
            raise ToolchainError(
                f"{label} needs numba-cuda: {error}",
                hint="for GPU arrays, install cccl_c[numba]; C++ operators run on the CPU too",
                argument="op",
            ) from error
        try:
            kinds = tuple(map(from_dtype, operands))
            options = {"opt": 3, "gen-lto": None}
            with _removed_numpy_names():
                compiled = compile_cuda(
                    self.function, None, kinds, cc=_OLDEST_GPU, nvvm_options=options
                )
            ltoir = bytes(compiled.library.get_ltoir(cc=_OLDEST_GPU))
        except Exception as error:  # Numba's failures share no narrower class
            if type(error).__name__ == "CudaSupportError":
                raise NoDeviceError(
                    f"numba-cuda needs a GPU to compile what {label} calls",
                    hint="Python functions run only on the GPU; an operator in C++ runs anywhere",
                    argument="op",
                ) from error
            raise CompilationError(
                f"numba-cuda cannot compile {label}: {error}",
                hint="use only what a Numba device function may, and raise only constant messages",
                argument="op",
            ) from error
        kind = compiled.signature.return_type
        if may_return_none and str(kind) == "none":
            return compiled, ltoir, _NOTHING, True
        try:
            return compiled, ltoir, _returned(kind, as_dtype), hasattr(kind, "members")
        except Exception as error:
            raise self._mismatch(kind, "a number, a record or a tuple of numbers") from error

    def _assignments(self, returned: DType, result: DType, by_address: bool) -> str:
        value = "value" if by_address else "&value"
        if returned is _NOTHING:
            return ""
        if same_layout(returned, result):
            return f"  cccl_py::copy<{result.itemsize}>(result, {value});\n"
        if len(leaves(returned)) != len(leaves(result)):
            raise self._mismatch(returned, result)
        text = ""
        for (start, source), (offset, target) in zip(leaves(returned), leaves(result), strict=True):
            have, want = _cpp.scalar_type(source), _cpp.scalar_type(target)
            if not have or not want or (source.kind == "f" and target.kind != "f"):
                raise self._mismatch(returned, result)
            part = f"cccl_py::get<{have}>({value}, {start})"
            text += f"  cccl_py::put(result, {offset}, static_cast<{want}>({part}));\n"
        return text

    def _mismatch(self, returned: object, wanted: object) -> TypeMismatchError:
        return TypeMismatchError(
            f"the Python function {self.function.__name__} returns {returned}, but must return "
            f"{wanted}",
            hint="return whether the first operand goes before the second, as a < b does"
            if wanted is _ORDER
            else "return a value on every path, with one tuple item for each field of a record; "
            "convert a float with int()",
            argument="op",
        )
