"""How the library reads or writes one argument, and the C++ iterator that does so."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple
from weakref import WeakValueDictionary

import numpy as np

from . import _cpp
from ._cpp import CodePiece, DeviceFunction
from ._dtypes import DType, alignment, field_ranges, fields, has_gaps
from ._views import Library, View

WORD = 8
GATHER_MESSAGE = "index {} is out of bounds for the gathered sequence, which has {} elements"

ADVANCE = DeviceFunction(
    "cccl_py_advance",
    (
        CodePiece(
            b'extern "C" __device__ void cccl_py_advance(long long* index, const uint64_t* n) {\n'
            b"  *index += *n;\n}\n"
        ),
    ),
)

_ADDRESS = "cccl_address"
_PACKED = CodePiece(b"""namespace cccl_py {
// A GPU loads the aligned words that hold any of the bytes, which never leave their page.
template <int size> __device__ inline void load_packed(char* to, long long from) {
#ifdef __CUDA_ARCH__
  const uint32_t* words = reinterpret_cast<const uint32_t*>(from & ~3LL);
  const int skip = from & 3;
  uint32_t parts[(size + 3) / 4], low = words[0];
#pragma unroll
  for (int i = 0; 4 * i < size; ++i) {
    const uint32_t high = 4 * i + 4 < skip + size ? words[i + 1] : 0;
    parts[i] = __funnelshift_r(low, high, 8 * skip);
    low = high;
  }
  copy<size>(to, parts);
#else
  load<uint8_t, size>(to, from);
#endif
}
}
""")
_IN_PLACE = CodePiece(b"""namespace cccl_py {
template <class A, class B> constexpr bool same = false;
template <class A> constexpr bool same<A, A> = true;

// A function that might change its operand still gets a copy.
template <class Word, int size> struct InPlace {
  long long address;
  Bytes<size, sizeof(Word)>& room;
  template <class T> __device__ operator T*() const {
    if constexpr (same<T, const T>) return reinterpret_cast<T*>(address);
    load<Word, size / sizeof(Word)>(room.data, address);
    return static_cast<T*>(static_cast<void*>(&room));
  }
};
}
""")


class ArgumentLayout(NamedTuple):
    """All that decides an argument's code. Addresses, strides and values are state instead."""

    kind: str  # the name of one of _Writer's methods
    dtype: DType
    detail: Any = None
    parts: tuple["ArgumentLayout", ...] = ()

    def transforms(self) -> list["ArgumentLayout"]:
        inner = [transform for part in self.parts for transform in part.transforms()]
        return [*inner, self] if self.kind == "transform" else inner

    def functions(self) -> list[DeviceFunction]:
        return [transform.detail for transform in self.transforms()]

    def with_untyped_state(self) -> "ArgumentLayout":
        """As if each transform's state were plain bytes. Its code is the same."""
        detail = self.detail._replace(state_dtype=None) if self.kind == "transform" else self.detail
        parts = tuple(part.with_untyped_state() for part in self.parts)
        return self._replace(detail=detail, parts=parts)

    def without_gaps(self) -> "ArgumentLayout":
        """For an output whose arrays must keep the bytes between their fields."""
        kind = "named_fields" if self.kind == "array" and has_gaps(self.dtype) else self.kind
        return self._replace(kind=kind, parts=tuple(part.without_gaps() for part in self.parts))

    def word_in_place(self) -> int | None:
        """The alignment of its elements, if they are wide and each lies whole in memory."""
        if self.kind in ("reverse", "gather"):
            return self.parts[-1].word_in_place()
        if self.dtype.itemsize <= _cpp.MOST_COPIED or self.kind not in ("pointer", "array", "axes"):
            return None
        if self.kind == "pointer":
            return int(array_layout(self.dtype).detail)
        return int(self.detail if self.kind == "array" else self.detail[0])

    def is_writable(self) -> bool:
        writable = self.kind in ("array", "zip", "reverse")
        return writable and all(part.is_writable() for part in self.parts)

    def writable_part(self, only: tuple[int, DType] | None = None) -> "ArgumentLayout | None":
        """An output with the same state that leaves out what is computed; None if all is.

        With `only`, the offset and type of a field at any depth, it leaves out the others too.
        """
        start, dtype = only or (0, self.dtype)
        is_whole = dtype.itemsize == self.dtype.itemsize
        if self.kind in ("array", "axes", "named_fields"):
            if is_whole:
                return self
            alone = {"names": ["f"], "formats": [dtype], "offsets": [start]}
            record = np.dtype(alone | {"itemsize": self.dtype.itemsize})  # type: ignore[call-overload]
            return self._replace(kind="named_fields", dtype=record)
        if self.kind == "field":
            parts = [self.parts[0].writable_part((self.detail + start, dtype))]
        elif self.kind == "zip" and not is_whole:
            parts = [
                part.writable_part((start - at, dtype))
                if at <= start < at + member.itemsize
                else None
                for part, (_, member, at) in zip(self.parts, fields(self.dtype), strict=True)
            ]
        elif self.kind in ("zip", "reverse"):
            parts = [part.writable_part(None if is_whole else only) for part in self.parts]
        else:
            return None
        if not any(parts):
            return None
        pairs = zip(parts, self.parts, strict=True)
        return self._replace(parts=tuple(part or _skipped(whole) for part, whole in pairs))


@dataclass(frozen=True, eq=False)
class ArgumentType:
    """All that a call's dispatch needs of an argument. Interned, so that it hashes quickly."""

    layout: ArgumentLayout
    library: Library  # that of its first array, or else of the call's
    is_asynchronous: bool  # whether the libraries of all its arrays are

    _known: ClassVar["WeakValueDictionary[object, ArgumentType]"] = WeakValueDictionary()

    @classmethod
    def of(cls, layout: ArgumentLayout, library: Library, *others: Library) -> "ArgumentType":
        fields = layout, library, all(each.asynchronous for each in (library, *others))
        return cls._known.get(fields) or cls._known.setdefault(fields, cls(*fields))


@dataclass(slots=True)
class IteratorView:
    """An iterator, bound to the memory and values of one call."""

    layout: ArgumentLayout
    n: int | None  # None: without end
    state: bytes  # words: a node's own, then those of its parts
    views: tuple[View, ...]  # the arrays within, each in the order in which it is visited
    shape: tuple[int, ...] = ()  # that of those arrays, if it has more than one dimension
    tables: tuple[View, ...] = ()  # arrays that are read in any order: gathered, or captured

    @property
    def dtype(self) -> DType:
        return self.layout.dtype


def words(*values: int) -> bytes:
    return b"".join((value % (1 << 64)).to_bytes(WORD, "little") for value in values)


def padded(data: bytes) -> bytes:
    return data + bytes(-len(data) % WORD)


def array_layout(dtype: DType, is_aligned: bool = True) -> ArgumentLayout:
    """Its state is an address and a stride."""
    return ArgumentLayout("array", dtype, min(alignment(dtype), WORD) if is_aligned else 1)


def unused(dtype: DType) -> ArgumentLayout:
    """An iterator that reads zeros, and writes nothing."""
    return ArgumentLayout("skip", dtype, 0)


def _skipped(layout: ArgumentLayout) -> ArgumentLayout:
    writer = _Writer(output=False)
    writer.statements(layout, "", "")
    return ArgumentLayout("skip", layout.dtype, writer.words - 1)


def strided(view: View) -> IteratorView:
    layout = array_layout(view.dtype, view.is_aligned())
    shape = view.shape if len(view.shape) > 1 else ()
    if view.axes:
        layout = ArgumentLayout("axes", view.dtype, (layout.detail, len(view.axes)))
        state = words(view.address, *(number for axis in view.axes[::-1] for number in axis))
        return IteratorView(layout, view.n, state, (view,), shape)
    return IteratorView(layout, view.n, words(view.address, view.stride), (view,), shape)


class _Writer:
    """Each method gives statements that move element `index` to or from the bytes at `value`."""

    def __init__(self, output: bool) -> None:
        self.output = output
        self.words = 1  # the first holds the index
        self.locals = 0
        self.callees: dict[int, DeviceFunction] = {}  # in LLVM IR, by the word with their address

    def statements(self, layout: ArgumentLayout, index: str, value: str) -> str:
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

    def locate(self, layout: ArgumentLayout, index: str) -> tuple[str, str]:
        """Statements, and the variable that they leave the address of an element in place in."""
        self.locals += 1
        name = f"{_ADDRESS}{self.locals}"
        return f"  long long {name};\n{self.statements(layout, index, name)}", name

    def move(self, word: int, size: int, value: str, address: str) -> str:
        if value.startswith(_ADDRESS):
            return f"  {value} = {address};\n"
        if word == 1 and not self.output and 4 <= size <= _cpp.MOST_COPIED:
            return f"  cccl_py::load_packed<{size}>({value}, {address});\n"
        function = f"{'store' if self.output else 'load'}<uint{8 * word}_t, {size // word}>"
        return f"  cccl_py::{function}({value}, {address});\n"

    def pointer(self, layout: ArgumentLayout, index: str, value: str) -> str:
        """Only as a part. By itself, a pointer needs no code."""
        size = layout.dtype.itemsize
        address = f"{self.take()} + {index} * {size}"
        return self.move(array_layout(layout.dtype).detail, size, value, address)

    def array(self, layout: ArgumentLayout, index: str, value: str) -> str:
        address = f"{self.take()} + {index} * {self.take()}"
        return self.move(layout.detail, layout.dtype.itemsize, value, address)

    def named_fields(self, layout: ArgumentLayout, index: str, value: str) -> str:
        address, text = f"{self.take()} + {index} * {self.take()}", ""
        for run in field_ranges(layout.dtype):
            word, at = math.gcd(layout.detail, run.start, run.stop), run.start
            text += self.move(word, len(run), f"{value} + {at}", f"{address} + {at}")
        return text

    def axes(self, layout: ArgumentLayout, index: str, value: str) -> str:
        """Its state has the innermost axis first."""
        (word, count), address, rest = layout.detail, self.take(), f"uint64_t({index})"
        for axis in range(1, count + 1):
            length, stride = self.take(), self.take()
            address += f" + {rest} {f'% {length} ' if axis < count else ''}* {stride}"
            rest += f" / {length}"
        return self.move(word, layout.dtype.itemsize, value, address)

    def skip(self, layout: ArgumentLayout, index: str, value: str) -> str:
        self.take(layout.detail * WORD)
        size = layout.dtype.itemsize  # debug mode refuses an element that is left unwritten
        return (
            "" if self.output else f"  cccl_py::put({value}, 0, cccl_py::Bytes<{size}, 1>{{}});\n"
        )

    def counting(self, layout: ArgumentLayout, index: str, value: str) -> str:
        wide = "double" if layout.dtype.kind == "f" else "uint64_t"
        start, step = (f"cccl_py::get<{wide}>(&{self.take()})" for _ in range(2))
        number = f"static_cast<{_cpp.scalar_type(layout.dtype)}>({start} + {step} * {index})"
        return f"  cccl_py::put({value}, 0, {number});\n"

    def index(self, layout: ArgumentLayout, index: str, value: str) -> str:
        return f"  cccl_py::put({value}, 0, int64_t({index}));\n"

    def position(self, layout: ArgumentLayout, index: str, value: str) -> str:
        """Along the middle axis. Its state is the run's sizes."""
        _, length, inner = (self.take() for _ in range(3))
        return self.index(layout, f"uint64_t({index}) / {inner} % {length}", value)

    def constant(self, layout: ArgumentLayout, index: str, value: str) -> str:
        size = layout.dtype.itemsize
        return f"  cccl_py::copy<{size}>({value}, &{self.take(size)});\n"

    def reverse(self, layout: ArgumentLayout, index: str, value: str) -> str:
        return self.statements(layout.parts[0], f"({self.take()} - {index})", value)

    def last(self, layout: ArgumentLayout, index: str, value: str) -> str:
        test = f"  if ({index} != {self.take()}) return;\n"
        return test + self.statements(layout.parts[0], "0", value)

    def zip(self, layout: ArgumentLayout, index: str, value: str) -> str:
        return "".join(
            self.statements(part, index, f"{value} + {offset}")
            for part, (_, _, offset) in zip(layout.parts, fields(layout.dtype), strict=True)
        )

    def field(self, layout: ArgumentLayout, index: str, value: str) -> str:
        size = layout.dtype.itemsize
        if not self.output and (word := layout.parts[0].word_in_place()):
            text, record = self.locate(layout.parts[0], index)
            word = math.gcd(word, layout.detail, size)
            return text + self.move(word, size, value, f"{record} + {layout.detail}")
        text, record = self.local(layout.parts[0].dtype)
        move = self.statements(layout.parts[0], index, record)
        if self.output:  # `writable_part` has left out the rest of the record
            return f"{text}  cccl_py::copy<{size}>({record} + {layout.detail}, {value});\n{move}"
        return f"{text}{move}  cccl_py::copy<{size}>({value}, {record} + {layout.detail});\n"

    def gather(self, layout: ArgumentLayout, index: str, value: str) -> str:
        """Its state is the length of its second part, whose indices the first gives."""
        (indices, source), length = layout.parts, self.take()
        text, stored = self.local(indices.dtype)
        text += self.statements(indices, index, stored)
        given = f"cccl_py::get<{_cpp.scalar_type(indices.dtype)}>({stored})"
        at = f"cccl_at{stored.partition('.')[0]}"
        shift = f" + ({given} < 0 ? {length} : 0)" if indices.dtype.kind == "i" else ""
        text += (
            f"  const long long {at} = {given}{shift};\n"
            f"  if (uint64_t({at}) >= uint64_t({length}))\n"
            f'    throw cccl::error("{GATHER_MESSAGE}", {given}, {length});\n'
        )
        return text + self.statements(source, at, value)

    def transform(self, layout: ArgumentLayout, index: str, value: str) -> str:
        function: DeviceFunction = layout.detail
        text, pointers, callee = "", [], function.name
        if function.is_llvm():
            self.callees[self.words] = function
            parameters = ", ".join(["void*"] * (3 if function.state else 2))
            callee = f"reinterpret_cast<void (*)({parameters})>({self.take()})"
        if function.state:
            size, align = function.state
            self.locals += 1
            name = f"cccl_local{self.locals}"
            text += f"  cccl_py::Bytes<{size}, {align}> {name};\n"
            text += f"  cccl_py::copy<{size}>(&{name}, &{self.take(size)});\n"
            pointers.append(f"&{name}")
        source = layout.parts[0]
        declare_operand, operand = self.local(source.dtype)
        passed = [f"cccl_py::Any{{{each}}}" for each in (*pointers, operand, value)]
        if (word := source.word_in_place()) == alignment(source.dtype):
            find, address = self.locate(source, index)
            kind = f"cccl_py::InPlace<uint{8 * word}_t, {source.dtype.itemsize}>"
            passed[-2] = f"{kind}{{{address}, {operand.partition('.')[0]}}}"
            text += declare_operand + find
        else:
            text += declare_operand + self.statements(source, index, operand)
        # With no copy in between, debug mode sees a result that is left unwritten.
        arguments = ", ".join(passed)
        if function.is_llvm():  # which returns after a failure, with no result
            text += f"  cccl_py::put({value}, 0, cccl_py::Bytes<{layout.dtype.itemsize}, 1>{{}});\n"
        return f"{text}  {callee}({arguments});\n"


def iterator_code(
    layout: ArgumentLayout, name: str, output: bool
) -> tuple[DeviceFunction, int, dict[int, DeviceFunction]]:
    """The function that dereferences, the size of its state, and `_Writer.callees`."""
    writer = _Writer(output)
    body = writer.statements(layout, "cccl_state[0]", "cccl_value")
    functions = [each for each in layout.functions() if not each.is_llvm()]
    source = "".join(_cpp.prototype(function, 2) for function in functions)
    source += (
        f'extern "C" __device__ void {name}(const long long* cccl_state, char* cccl_value) {{\n'
        f"{body}}}\n"
    )
    dereference = DeviceFunction(
        name,
        (
            _cpp.HELPERS,
            *([_IN_PLACE] if "cccl_py::InPlace" in body else []),
            *([_PACKED] if "cccl_py::load_packed" in body else []),
            *(piece for f in functions for piece in f.pieces),
            CodePiece(source.encode()),
        ),
        flags=tuple(flag for f in functions for flag in f.flags),
        include_dirs=tuple(folder for f in functions for folder in f.include_dirs),
    )
    return dereference, writer.words * WORD, writer.callees
