"""How the sweep calls each algorithm, and checks the end of its result on the host."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from harness import Run
from operands import INT32, Column, Element, given_input, operator, random_input, zeroed_output
from targets import Cpu

import cccl_c as cc

COLUMNS = 256  # of the table that is folded along axis 0
TABLE = 1024  # the elements that are searched
INT64 = Element("i8")


@dataclass(frozen=True)
class Setting:
    """One point of the sweep. Beside keys, `element` and the iterator kinds are the values'."""

    target: Cpu
    n: int
    element: Element = INT32
    input_kind: str = "pointer"
    output_kind: str = "pointer"
    operator_kind: str = "source"

    @property
    def window(self) -> int:
        """How many elements a check looks at."""
        return max((1 << 18) // self.element.dtype.itemsize, 256)

    def input(self, *shape: int, skip: int = 0) -> Column:
        return random_input(self.target, self.element, shape or (self.n,), self.input_kind, skip)

    def output(self, *shape: int, element: Element | None = None) -> Column:
        shape = shape or (self.n,)
        return zeroed_output(self.target, element or self.element, shape, self.output_kind)

    def op(self, name: str, element: Element | None = None) -> Any:
        return operator(name, element or self.element, self.operator_kind)

    def keyed(self) -> "Setting":
        """Narrow values take no more keys than int32 do."""
        is_narrow = self.element.dtype.itemsize < 4
        return replace(self, n=self.target.input_bytes // 4) if is_narrow else self

    def segments(self, length: int | None) -> tuple[dict[str, Any], list[Column], int]:
        """The option for the offsets, their column, and the start of the last segment."""
        if length is None:
            return {}, [], 0
        xp = self.target.xp
        offsets = xp.minimum(xp.arange(0, self.n + length, length, dtype="i4"), np.int32(self.n))
        last = (self.n - 1) // length * length
        return {"offsets": offsets}, [given_input(self.target, INT32, offsets)], last


def _run(
    plan: Callable[..., Any],
    inputs: list[Column],
    outputs: list[Column],
    is_right: Callable[[], Any],
    *others: Column,
    **options: Any,
) -> Run:
    """For an algorithm that writes its outputs in full."""
    out = tuple(each.argument for each in outputs)
    return Run(
        plan,
        [each.argument for each in inputs],
        options | {"out": out if len(out) > 1 else out[0]},
        inputs[-1].n,
        lambda: sum(each.bytes for each in (*inputs, *outputs, *others)),
        is_right,
    )


def _is_total(total: Any, addends: Any) -> Any:
    """By the last number alone, which spares reading the others."""
    return total[-1] == addends[:, -1].sum(dtype=addends.dtype)


def reduce(s: Setting, length: int | None = None) -> Run:
    options, offsets, last = s.segments(length)
    x, out = s.input(), s.output(offsets[0].n - 1 if offsets else 1)

    def is_right() -> Any:
        return _is_total(out.tail(1)[0], x.rows(last, x.n))

    return _run(partial(cc.ReducePlan, op=s.op("add")), [x], [out], is_right, *offsets, **options)


def scan(s: Setting, length: int | None = None) -> Run:
    options, offsets, last = s.segments(length)
    x, out = s.input(), s.output()

    def is_right() -> Any:
        count = min(s.window, x.n - last)
        sums = out.tail(count)
        return np.array_equal(np.diff(sums, axis=0), x.tail(count)[1:]) and _is_total(
            sums[-1], x.rows(last, x.n)
        )

    plan = partial(cc.InclusiveScanPlan, op=s.op("add"))
    return _run(plan, [x], [out], is_right, *offsets, **options)


def fold_columns(s: Setting, scans: bool) -> Run:
    shape = max(s.n // COLUMNS, 2), COLUMNS
    x, out = s.input(*shape), s.output(*shape[not scans :])

    def is_right() -> Any:
        return _is_total(out.tail(1)[0], x.rows(0, x.n)[COLUMNS - 1 :: COLUMNS])

    plan = partial(cc.InclusiveScanPlan if scans else cc.ReducePlan, op=s.op("add"))
    return _run(plan, [x], [out], is_right, axis=0)


def _sample(keys: Column, start: int, window: int) -> int:
    """The position of a key so large that it is all but certain to be sorted into the window."""
    sample = keys.tail(min(32 * keys.n // window + 1, keys.n - start))[::-1, 0]
    return keys.n - 1 - int(sample.argmax())


def _ascends(keys: Any) -> Any:
    return (keys[:-1, 0] <= keys[1:, 0]).all()


def sort(s: Setting, length: int | None = None) -> Run:
    options, offsets, last = s.segments(length)
    x, out = s.input(), s.output()

    def is_right() -> Any:
        found, at = out.tail(min(s.window, x.n - last)), _sample(x, last, s.window)
        return _ascends(found) and x.rows(at, at + 1)[0, 0] in found[:, 0]

    plan = partial(cc.MergeSortPlan, op=s.op("before"))
    return _run(plan, [x], [out], is_right, *offsets, **options)


def sort_pairs(s: Setting) -> Run:
    s = s.keyed()
    values, out = s.input(), s.output()
    keys = random_input(s.target, INT32, (s.n,), skip=s.target.input_bytes)
    out_keys = zeroed_output(s.target, INT32, (s.n,))

    def is_right() -> Any:
        found, at = out_keys.tail(s.window), _sample(keys, 0, s.window)
        partners = out.tail(s.window)[found[:, 0] == keys.rows(at, at + 1)[0, 0]]
        return _ascends(found) and (partners == values.rows(at, at + 1)).all(axis=1).any()

    plan = partial(cc.MergeSortPlan, op=s.op("before", INT32))
    return _run(plan, [keys, values], [out_keys, out], is_right)


def argsort(s: Setting) -> Run:
    x, out = s.input(), s.output(element=INT64)

    def is_right() -> Any:
        found = out.tail(s.window)[:, 0]
        return _sample(x, 0, s.window) in found and _ascends(x.rows(0, x.n)[found])

    op = operator("before", s.element) if s.element.count > 1 else s.op("before")
    return _run(partial(cc.ArgsortPlan, op=op), [x], [out], is_right)


def for_each(s: Setting) -> Run:
    x = s.output()
    plan = partial(cc.ForEachPlan, op=s.op("increment"))
    return Run(
        plan, [x.argument], {}, x.n, lambda: 2 * x.bytes, lambda: (x.tail(s.window) == 1).all()
    )


def unary_transform(s: Setting) -> Run:
    x, out = s.input(), s.output()

    def is_right() -> Any:
        return np.array_equal(out.tail(s.window), -x.tail(s.window))

    return _run(partial(cc.UnaryTransformPlan, op=s.op("opposite")), [x], [out], is_right)


def binary_transform(s: Setting) -> Run:
    x, out = s.input(), s.output()
    y = replace(s, input_kind="zip" if s.input_kind == "zip" else "pointer").input(
        skip=s.target.input_bytes
    )

    def is_right() -> Any:
        return np.array_equal(out.tail(s.window), x.tail(s.window) + y.tail(s.window))

    return _run(partial(cc.BinaryTransformPlan, op=s.op("add")), [x, y], [out], is_right)


def _compaction(
    s: Setting,
    plan: Callable[..., Any],
    inputs: list[Column],
    outputs: list[Column],
    ends: Callable[[], list[Any]],
    splits: bool = False,
) -> Run:
    """`ends` gives what each output should end with. `splits` is for a three-way partition."""
    count = s.target.xp.zeros(1 + splits, "i8")

    def lengths() -> list[int]:
        found = s.target.to_host(count).tolist()
        return [*found, s.n - sum(found)] if splits else found * len(outputs)

    def is_right() -> Any:
        return all(
            np.array_equal(out.tail(len(end), length), end)
            for out, length, end in zip(outputs, lengths(), ends(), strict=True)
        )

    def traffic() -> int:
        written = sum(out.item_bytes * n for out, n in zip(outputs, lengths(), strict=True))
        return written + sum(each.bytes for each in inputs)

    return replace(_run(plan, inputs, outputs, is_right, count=count), bytes=traffic)


def _has(bit: int, rows: Any) -> Any:
    return rows[:, 0].astype("i4") & bit != 0


def select(s: Setting) -> Run:
    x = s.input()
    last, plan = x.tail(s.window), partial(cc.SelectPlan, predicate=s.op("has_2"))
    return _compaction(s, plan, [x], [s.output()], lambda: [last[_has(2, last)]])


def select_by_flags(s: Setting) -> Run:
    x, (host, memory) = s.input(), s.target.flags
    flags = Column(memory[: s.n].view("?"), s.n, 1, lambda start, stop: host[start:stop] != 0)

    def ends() -> list[Any]:
        return [x.tail(s.window)[flags.tail(s.window)]]

    return _compaction(s, cc.SelectPlan, [x, flags], [s.output()], ends)


def partition(s: Setting) -> Run:
    x = s.input()
    last = x.tail(s.window)
    first, second = _has(2, last), _has(4, last)
    ends = [last[first], last[~first & second], last[~first & ~second]]
    plan = partial(cc.PartitionPlan, first=s.op("has_2"), second=s.op("has_4"))
    return _compaction(s, plan, [x], [s.output() for _ in ends], lambda: ends, splits=True)


def by_key(s: Setting, reduces: bool) -> Run:
    s = s.keyed()
    keys = given_input(s.target, INT32, s.target.runs[1][: 4 * s.n])
    values, outputs = s.input(), [zeroed_output(s.target, INT32, (s.n,)), s.output()]

    def ends() -> list[Any]:
        start = max(s.n - s.window, 0) // 4 * 4
        last = values.rows(start, s.n)
        sums = np.add.reduceat(last, np.arange(0, len(last), 4), dtype=last.dtype)
        return [keys.rows(start, s.n)[::4], sums if reduces else last[::4]]

    plan: Callable[..., Any] = partial(cc.UniqueByKeyPlan, op=s.op("same", INT32))
    if reduces:
        plan = partial(cc.ReduceByKeyPlan, op=s.op("add"))
    return _compaction(s, plan, [keys, values], outputs, ends)


def histogram(s: Setting) -> Run:
    x, out = s.input(), s.output(256, element=INT64)
    bound = 1 << (24 if s.element.number == "f8" else 8 * s.element.dtype.itemsize - 1)
    plan = partial(cc.HistogramPlan, bins=out.n, lower=-bound, upper=bound)
    return _run(plan, [x], [out], lambda: out.rows(0, out.n).sum() == x.n)


def search(s: Setting) -> Run:
    x, out = s.input(), s.output(element=INT64)
    rows = x.tail(TABLE) if s.input_kind != "counting" else x.rows(0, x.n)[:: x.n // TABLE]
    rows = rows[rows[:, 0].argsort()]
    table = given_input(s.target, s.element, s.target.xp.asarray(rows.ravel()))
    if s.input_kind == "zip":  # both must have one dtype
        pair = np.dtype([("f0", "i4"), ("f1", "i4")], align=True)
        memory = s.target.xp.asarray(rows.ravel().view("u1"))
        table = replace(table, argument=s.target.typed(memory, pair, (table.n,)))

    def is_right() -> Any:
        expected = np.searchsorted(rows[:, 0], x.tail(4096)[:, 0])
        return np.array_equal(out.tail(4096)[:, 0], expected)

    return _run(partial(cc.LowerBoundPlan, op=s.op("before")), [table, x], [out], is_right)


@dataclass(frozen=True)
class Algorithm:
    set_up: Callable[[Setting], Run]
    operator_kind: str = "source"  # of the base case
    lacks: tuple[str, ...] = ()  # patterns for the axes and points that do not apply


_NO_BUILT_IN, _NO_OPERATOR = ("operator built-in",), ("operator *",)
_FLAT_ONLY = "iterator counting *", "iterator reverse *"
_LENGTHS = {"short": 4, "medium": 512, "long": 1 << 17}

# On numbers behind pointers, the built-in order is the radix sort.
ALGORITHMS = {
    "reduce": Algorithm(reduce, lacks=("* out", "* both")),
    "scan": Algorithm(scan),
    "reduce axis 0": Algorithm(partial(fold_columns, scans=False), lacks=_FLAT_ONLY),
    "scan axis 0": Algorithm(partial(fold_columns, scans=True), lacks=_FLAT_ONLY),
    "built-in sort": Algorithm(sort, "built-in", _NO_OPERATOR),
    "built-in sort pairs": Algorithm(sort_pairs, "built-in", _NO_OPERATOR),
    "merge sort": Algorithm(sort),
    "merge sort pairs": Algorithm(sort_pairs),
    "argsort": Algorithm(argsort, "built-in", ("iterator zip out",)),
    "for": Algorithm(for_each, lacks=("* in", "* both", *_NO_BUILT_IN)),
    "unary transform": Algorithm(unary_transform),
    "binary transform": Algorithm(binary_transform),
    "select": Algorithm(select, lacks=_NO_BUILT_IN),
    "select by flags": Algorithm(select_by_flags, lacks=_NO_OPERATOR),
    "partition": Algorithm(partition, lacks=_NO_BUILT_IN),
    "unique by key": Algorithm(partial(by_key, reduces=False)),
    "reduce by key": Algorithm(partial(by_key, reduces=True)),
    **{
        f"segmented {set_up.__name__} {name}": Algorithm(partial(set_up, length=length))
        for set_up in (reduce, scan, sort)
        for name, length in _LENGTHS.items()
    },
    "histogram": Algorithm(
        histogram,
        lacks=("size [35-79]*", "size [1248]?*", "iterator zip *", "iterator * out", *_NO_OPERATOR),
    ),
    "search": Algorithm(search, lacks=("iterator zip out",)),
}
