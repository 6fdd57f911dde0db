"""Elements of any size, their operators of every kind, and the arrays and iterators over them."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from targets import Cpu

import cccl_c as cc

INPUT_KINDS = "counting", "transform", "zip", "field", "reverse", "strided", "gather"
OUTPUT_KINDS = "zip", "field", "reverse", "strided"
OPERATOR_KINDS = "built-in", "throwing", "stateful", "Python"

_SPELLED = {"i1": "int8_t", "i2": "int16_t", "i4": "int32_t", "i8": "int64_t", "f8": "double"}


@dataclass(frozen=True)
class Element:
    """A number, or a struct with an array of them. Order goes by the first."""

    number: str = "i4"
    count: int = 1

    @staticmethod
    def of_size(size: int) -> "Element":
        width = math.gcd(size, 8)
        return Element("f8" if width == 8 else f"i{width}", size // width)

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(self.number if self.count == 1 else [("v", self.number, (self.count,))])

    @property
    def declaration(self) -> str:
        number = _SPELLED[self.number]
        if self.count == 1:
            return f"using T = {number};\n"
        return f"constexpr int N = {self.count};\nstruct T {{ {number} v[N]; }};\n"

    def numbers(self, memory: Any) -> Any:
        """Bytes on the host, with a row for each element."""
        return memory.view(self.number).reshape(-1, self.count)


INT32 = Element()

_BINARY, _UNARY = "const T* a, const T* b, ", "const T* a, "
# Parameters, body, built-in and Python function. A body with a result of type T is for each number.
_OPERATORS: dict[str, tuple[str, str, str | None, Callable[..., Any]]] = {
    "add": (_BINARY + "T* r", "{r} = {a} + {b}", "plus", lambda a, b: a + b),
    "before": (_BINARY + "bool* r", "*r = {a} < {b}", "less", lambda a, b: a < b),
    "same": (_BINARY + "bool* r", "*r = {a} == {b}", "equal_to", lambda a, b: a == b),
    "opposite": (_UNARY + "T* r", "{r} = -{a}", "negate", lambda a: -a),
    "increment": ("T* a", "{target} = {a} + 1", None, lambda a: a + 1),
    "has_2": (_UNARY + "bool* r", "*r = int({a}) & 2", None, lambda a: a & 2 != 0),
    "has_4": (_UNARY + "bool* r", "*r = int({a}) & 4", None, lambda a: a & 4 != 0),
}


def operator(name: str, element: Element, kind: str = "source") -> Any:
    parameters, body, built_in, function = _OPERATORS[name]
    if kind in ("built-in", "Python"):
        return function if kind == "Python" else built_in
    loops = element.count > 1 and "bool" not in parameters
    number = "*{}" if element.count == 1 else "{}->v[i]" if loops else "{}->v[0]"
    a, b, r = map(number.format, "abr")
    body = body.format(a=f"({a} + *zero)" if kind == "stateful" else a, b=b, r=r, target=a)
    if loops:
        body = f"for (int i = 0; i < N; ++i) {body}"
    if kind == "throwing":
        body = f'if (*a == -1) throw std::range_error("no value");\n{body}'
    if kind == "stateful":
        parameters = f"const int* zero, {parameters}"
    return cc.Operator(
        f"void {name}({parameters}) {{ {body}; }}",
        name,
        extra=[element.declaration],
        state=np.int32(0) if kind == "stateful" else None,
    )


@dataclass(frozen=True)
class Column:
    """An argument, with a way to see its elements on the host."""

    argument: Any
    n: int
    item_bytes: int  # with any gaps between the elements, since memory moves in whole sectors
    rows: Callable[[int, int], Any]  # the numbers of the elements from a start to a stop

    @property
    def bytes(self) -> int:
        return self.n * self.item_bytes

    def tail(self, count: int, stop: int | None = None) -> Any:
        stop = self.n if stop is None else stop
        return self.rows(max(stop - count, 0), stop)


def _lay_out(
    target: Cpu,
    element: Element,
    shape: tuple[int, ...],
    kind: str,
    memory: Any,
    read: Callable[[int, int], Any],
) -> Column:
    """A column over `memory`, whose bytes from a start to a stop `read` brings to the host."""
    n, dtype, size = math.prod(shape), element.dtype, element.dtype.itemsize
    step, first = {"field": (2, 1), "strided": (3, 0), "offset": (1, 1)}.get(kind, (1, 0))

    def rows(start: int, stop: int) -> Any:
        if kind == "zip":
            halves = (read(4 * (at + start), 4 * (at + stop)) for at in (0, n))
            return np.hstack(list(map(INT32.numbers, halves)))
        if kind == "reverse":
            return element.numbers(read((n - stop) * size, (n - start) * size))[::-1]
        return element.numbers(read((first + start * step) * size, (first + stop * step) * size))[
            ::step
        ]

    argument = target.typed(memory[size * (kind == "offset") :], dtype, shape)
    if kind == "zip":
        argument = cc.zip(*(target.typed(memory[at:], INT32.dtype, shape) for at in (0, 4 * n)))
    elif kind == "field":
        record = np.dtype([("other", dtype), ("wanted", dtype)])
        argument = cc.field(target.typed(memory, record, shape), "wanted")
    elif kind == "strided":
        argument = target.typed(memory, dtype, (*shape, step))[..., 0]
    elif kind == "reverse":
        argument = cc.reverse(argument)
    elif kind == "transform":
        argument = cc.transform(argument, "void pass(const int* x, int* r) { *r = *x; }")
    elif kind == "gather":  # in order, so that the memory system is not what is measured
        indices = target.typed(target.indices[1], INT32.dtype, shape)
        argument, size_read = cc.gather(target.typed(memory, dtype, (n,)), indices), size + 4
        return Column(argument, n, size_read, rows)
    elif kind == "counting":  # charged as if it were read, or a sum would move no bytes
        argument = cc.counting(n=n, dtype=dtype, like=memory)
    return Column(argument, n, size * step, rows)


def random_input(
    target: Cpu, element: Element, shape: tuple[int, ...], kind: str = "pointer", skip: int = 0
) -> Column:
    """`skip` is the bytes of other inputs, with which this one should share none."""
    pool = "indices" if kind == "counting" else "doubles" if element.number == "f8" else "bits"
    start = -(-skip // 256) * 256
    host, memory = (each[start:] for each in getattr(target, pool))
    if len(host) < math.prod(shape) * element.dtype.itemsize * (3 if kind == "strided" else 1):
        raise ValueError("the input is larger than the pool of random bytes")
    return _lay_out(target, element, shape, kind, memory, lambda a, b: host[a:b])


def given_input(target: Cpu, element: Element, memory: Any) -> Column:
    memory = memory.view("u1")
    shape = (len(memory) // element.dtype.itemsize,)
    return _lay_out(
        target, element, shape, "pointer", memory, lambda a, b: target.to_host(memory[a:b])
    )


def zeroed_output(
    target: Cpu, element: Element, shape: tuple[int, ...], kind: str = "pointer"
) -> Column:
    room = math.prod(shape) * {"field": 2, "strided": 3}.get(kind, 1) + 1
    memory = target.xp.zeros(room * element.dtype.itemsize, "u1")
    return _lay_out(target, element, shape, kind, memory, lambda a, b: target.to_host(memory[a:b]))
