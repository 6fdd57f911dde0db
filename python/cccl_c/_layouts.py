"""How the library reads or writes one argument, and the C++ iterator that does so."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from . import _cpp
from ._cpp import Function, Piece
from ._dtypes import DType, alignment, fields
from ._views import View

WORD = 8

_ADVANCE = Function(
    "cccl_py_advance",
    (
        Piece(
            b'extern "C" __device__ void cccl_py_advance(long long* index, const long long* n) {\n'
            b"  *index += *n;\n}\n"
        ),
    ),
)


class Layout(NamedTuple):
    """All that decides an argument's code. Addresses, strides and values are state instead."""

    kind: str  # "pointer", or the name of one of _Writer's methods
    dtype: DType
    detail: Any = None
    parts: tuple["Layout", ...] = ()

    def functions(self) -> list[Function]:
        """Those of the transforms within."""
        inner = [function for part in self.parts for function in part.functions()]
        return [*inner, self.detail] if self.kind == "transform" else inner

    def is_writable(self) -> bool:
        writable = self.kind in ("array", "zip", "reverse", "last")
        return writable and all(part.is_writable() for part in self.parts)


@dataclass(slots=True)
class Operand:
    """An iterator, bound to the memory and values of one call."""

    layout: Layout
    n: int | None  # None: without end
    state: bytes  # words: a node's own, then those of its parts
    views: tuple[View, ...]  # the arrays within, each in the order in which it is visited

    @property
    def dtype(self) -> DType:
        return self.layout.dtype


def words(*values: int) -> bytes:
    return b"".join((value % (1 << 64)).to_bytes(WORD, "little") for value in values)


def padded(data: bytes) -> bytes:
    return data + bytes(-len(data) % WORD)


def strided(view: View) -> Operand:
    word = min(alignment(view.dtype), WORD) if view.is_aligned() else 1
    layout = Layout("array", view.dtype, word)
    return Operand(layout, view.n, words(view.address, view.stride), (view,))


class _Writer:
    """Each method gives statements that move element `index` to or from the bytes at `value`."""

    def __init__(self, output: bool) -> None:
        self.output = output
        self.words = 1  # the first holds the index
        self.locals = 0

    def statements(self, layout: Layout, index: str, value: str) -> str:
        text: str = getattr(self, layout.kind)(layout, index, value)
        return text

    def take(self, size: int = WORD) -> str:
        first = self.words
        self.words += -(-size // WORD)
        return f"cccl_state[{first}]"

    def local(self, dtype: DType) -> tuple[str, str]:
        self.locals += 1
        name = f"cccl_local{self.locals}"
        return f"  {_cpp.local(dtype, name)}\n", f"{name}.data"

    def array(self, layout: Layout, index: str, value: str) -> str:
        move = f"{'store' if self.output else 'load'}<uint{8 * layout.detail}_t"
        count, address, stride = layout.dtype.itemsize // layout.detail, self.take(), self.take()
        return f"  cccl_py::{move}, {count}>({value}, {address} + {index} * {stride});\n"

    def counting(self, layout: Layout, index: str, value: str) -> str:
        wide = "double" if layout.dtype.kind == "f" else "uint64_t"
        start, step = (f"cccl_py::get<{wide}>(&{self.take()})" for _ in range(2))
        number = f"static_cast<{_cpp.scalar_type(layout.dtype)}>({start} + {step} * {index})"
        return f"  cccl_py::put({value}, 0, {number});\n"

    def constant(self, layout: Layout, index: str, value: str) -> str:
        size = layout.dtype.itemsize
        return f"  cccl_py::copy<{size}>({value}, &{self.take(size)});\n"

    def reverse(self, layout: Layout, index: str, value: str) -> str:
        return self.statements(layout.parts[0], f"({self.take()} - {index})", value)

    def last(self, layout: Layout, index: str, value: str) -> str:
        test = f"  if ({index} != {self.take()}) return;\n"
        return test + self.statements(layout.parts[0], "0", value)

    def zip(self, layout: Layout, index: str, value: str) -> str:
        return "".join(
            self.statements(part, index, f"{value} + {offset}")
            for part, (_, _, offset) in zip(layout.parts, fields(layout.dtype), strict=True)
        )

    def field(self, layout: Layout, index: str, value: str) -> str:
        text, record = self.local(layout.parts[0].dtype)
        text += self.statements(layout.parts[0], index, record)
        size = layout.dtype.itemsize
        return f"{text}  cccl_py::copy<{size}>({value}, {record} + {layout.detail});\n"

    def transform(self, layout: Layout, index: str, value: str) -> str:
        function: Function = layout.detail
        text, pointers = "", []
        if function.state:
            size, align = function.state
            self.locals += 1
            name = f"cccl_local{self.locals}"
            text += f"  cccl_py::Bytes<{size}, {align}> {name};\n"
            text += f"  cccl_py::copy<{size}>(&{name}, &{self.take(size)});\n"
            pointers.append(f"&{name}")
        declare_operand, operand = self.local(layout.parts[0].dtype)
        declare_result, result = self.local(layout.dtype)
        text += declare_operand + declare_result + self.statements(layout.parts[0], index, operand)
        arguments = ", ".join(f"cccl_py::Any{{{each}}}" for each in (*pointers, operand, result))
        size = layout.dtype.itemsize
        return (
            f"{text}  {function.name}({arguments});\n  cccl_py::copy<{size}>({value}, {result});\n"
        )


def iterator_code(layout: Layout, name: str, output: bool) -> tuple[Function, Function, int]:
    """The functions that dereference and advance, and the size of their state."""
    writer = _Writer(output)
    body = writer.statements(layout, "cccl_state[0]", "cccl_value")
    functions = layout.functions()
    source = "".join(
        f'extern "C" __device__ void {f.name}({", ".join(["void*"] * (3 if f.state else 2))});\n'
        for f in functions
        if not f.pieces[-1].is_source
    )
    source += (
        f'extern "C" __device__ void {name}(const long long* cccl_state, char* cccl_value) {{\n'
        f"{body}}}\n"
    )
    dereference = Function(
        name,
        (_cpp.HELPERS, *(piece for f in functions for piece in f.pieces), Piece(source.encode())),
        checks="".join(f.checks for f in functions),
        flags=tuple(flag for f in functions for flag in f.flags),
        include_dirs=tuple(folder for f in functions for folder in f.include_dirs),
    )
    return dereference, _ADVANCE, writer.words * WORD
