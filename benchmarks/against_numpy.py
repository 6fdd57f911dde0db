"""The CPU target beside NumPy, as CSV.

Usage: against_numpy.py PATH/libbench_numpy.so [LOG2_N [PATTERN_OF_CASES]]

Sum, maximum, scan and sort are timed at four sizes, through both Python and C. The other cases have
2^LOG2_N items and run through C. Both sides write to arrays that exist already, wherever that is
NumPy's quicker form, and both evaluate the predicate inside the time.
"""

import ctypes
import re
import statistics
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

import cccl_c

Array = NDArray[Any]
FIRST_BOUND, SECOND_BOUND, UPPER_LEVEL = 40, 80, (1 << 30) - 1  # as in job.hpp
ELEMENTS = {"float32": "float"}  # where plan.hpp has another name
TYPES = {"int32": 2, "int64": 3, "float32": 9, "float64": 10}  # as in types.h, and so are these
PLUS, LESS, MAXIMUM = 2, 10, 23
BASIC_SIZES = (1 << 16, 1 << 20, 1 << 22, 1 << 24)


class Job(ctypes.Structure):
    _fields_ = (
        ("storage", ctypes.c_void_p),
        ("storage_bytes", ctypes.POINTER(ctypes.c_size_t)),
        ("inputs", ctypes.c_void_p * 2),
        ("outputs", ctypes.c_void_p * 3),
        ("counts", ctypes.c_void_p),
        ("n", ctypes.c_uint32),
        ("stream", ctypes.c_void_p),
        ("offsets", ctypes.c_void_p),
        ("segments", ctypes.c_uint32),
        ("length", ctypes.c_uint32),
        ("selector", ctypes.c_void_p),
        ("inner", ctypes.c_uint32),
    )


@dataclass(frozen=True)
class Case:
    algorithm: str
    variant: str
    inputs: list[Array]
    # Each takes the inputs and gives the outputs. The quickest is the rival.
    rivals: list[Callable[..., list[Array]]]
    offsets: Array | None = None
    sizes: dict[str, int] = field(default_factory=dict)  # further fields of the Job
    # What ours gives, where the rivals' results differ in form or rounding.
    expected: Callable[[], Array] | None = None


def index(mask: Array, x: Array) -> Array:
    kept: Array = x[mask]
    return kept


def heads(keys: Array) -> Array:
    mask = np.empty(len(keys), bool)
    mask[0] = True
    np.not_equal(keys[1:], keys[:-1], out=mask[1:])
    return mask


def select(keep: Callable[..., Array], x: Array, flags: Array | None = None) -> list[Array]:
    return [keep(x < FIRST_BOUND if flags is None else flags.view(bool), x)]


def partition(keep: Callable[..., Array], x: Array) -> list[Array]:
    first, either = x < FIRST_BOUND, x < SECOND_BOUND
    return [keep(first, x), keep(either ^ first, x), keep(~either, x)]


def unique_by_key(keep: Callable[..., Array], keys: Array, values: Array) -> list[Array]:
    mask = heads(keys)
    return [keep(mask, keys), keep(mask, values)]


def unique_by_index(keys: Array, values: Array) -> list[Array]:
    starts = np.flatnonzero(heads(keys))
    return [keys[starts], values[starts]]


def reduce_by_key(keys: Array, values: Array) -> list[Array]:
    starts = np.flatnonzero(heads(keys))
    return [keys[starts], np.add.reduceat(values, starts, dtype=values.dtype)]


def compactions(dtype: str, n: int) -> Iterator[Case]:
    def both_ways(rival: Callable[..., list[Array]]) -> list[Callable[..., list[Array]]]:
        return [partial(rival, index), partial(rival, np.compress)]

    random = np.random.default_rng(1)
    x, y = (random.integers(0, 120, n).astype(dtype) for _ in range(2))
    out = np.zeros_like(x)
    yield Case("for", "", [x], [lambda _: [np.add(out, 1, out=out)]])
    yield Case("unary_transform", "", [x], [lambda x: [np.negative(x, out=out)]])
    yield Case("binary_transform", "", [x, y], [lambda x, y: [np.add(x, y, out=out)]])
    for variant, share in ((" half", 0.5), (" almost none", 0.001), (" all", 1)):
        flags = (random.random(n) < share).astype(np.int8)
        mixed = (x % FIRST_BOUND + SECOND_BOUND * (1 - flags)).astype(dtype)
        yield Case("select_if", variant, [mixed], both_ways(select))
        yield Case("select_flagged", variant, [x, flags], both_ways(select))
    yield Case("partition", " thirds", [x], both_ways(partition))
    for variant, share in ((" runs of 4", 0.25), (" runs of 1000", 0.001), (" all", 1)):
        keys = np.cumsum(random.random(n) < share).astype(dtype)
        yield Case(
            "unique_by_key", variant, [keys, y], [*both_ways(unique_by_key), unique_by_index]
        )
        yield Case("reduce_by_key", variant, [keys, y], [reduce_by_key])


def exclusive_sums(x: Array, offsets: Array) -> Array:
    """NumPy has no scan by offsets, so this takes each segment's start off a scan of everything."""
    before: Array = np.cumsum(x, dtype=x.dtype) - x
    before -= np.repeat(before[offsets[:-1]], np.diff(offsets))
    return before


def sort_segments(x: Array, offsets: Array) -> Array:
    """Nor a sort. This packs the segment's number above each int32 key."""
    numbers = np.repeat(np.arange(len(offsets) - 1, dtype=np.int64) << 32, np.diff(offsets))
    return np.sort(numbers | x, kind="stable").astype(x.dtype)


def along_axis(x: Array, shape: tuple[int, int, int], offsets: Array | None) -> Iterator[Case]:
    """Equal segments, and the same segments given by offsets if there are any."""
    grid, out = x.reshape(shape), np.zeros_like(x).reshape(shape)
    totals = np.zeros(shape[::2], x.dtype)

    def shifted() -> Array:
        before: Array = np.cumsum(grid, axis=1, dtype=x.dtype) - grid
        return before

    sums: list[Callable[..., list[Array]]] = [
        lambda _: [np.sum(grid, axis=1, dtype=x.dtype, out=totals)]
    ]
    if offsets is not None:
        sums.append(lambda x: [np.add.reduceat(x, offsets[:-1], dtype=x.dtype, out=totals.ravel())])
    variant = f" length {shape[1]}" if shape[2] == 1 else f" columns of {shape[1]} x {shape[2]}"
    sizes = dict(zip(("segments", "length", "inner"), shape, strict=True))
    for form in ("equal_",) if offsets is None else ("equal_", ""):
        case = partial(Case, variant=variant, inputs=[x], offsets=offsets, sizes=sizes)
        yield case(f"{form}segmented_reduce", rivals=sums)
        yield case(
            f"{form}segmented_scan",
            rivals=[lambda _: [np.cumsum(grid, axis=1, dtype=x.dtype, out=out)]],
            expected=shifted,
        )
        yield case(
            f"{form}segmented_sort", rivals=[lambda _: [np.sort(grid, axis=1, kind="stable")]]
        )


def segments(n: int) -> Iterator[Case]:
    random = np.random.default_rng(1)
    x = random.integers(0, 1 << 31, n, np.int32)
    for length in (4, 32, 256, 4096, 131072, n // 4):
        if length <= n:
            yield from along_axis(
                x, (n // length, length, 1), np.arange(0, n + 1, length, dtype=np.int32)
            )
    for inner in (2, 32, n // 128):
        yield from along_axis(x, (1, n // inner, inner), None)

    ends = np.cumsum(np.floor(1 / (1 - random.random(n))))
    offsets = np.concatenate([[0], ends[ends < n], [n]]).astype(np.int32)
    case = partial(
        Case,
        variant=" power law",
        inputs=[x],
        offsets=offsets,
        sizes={"segments": len(offsets) - 1},
    )
    yield case(
        "segmented_reduce", rivals=[lambda x: [np.add.reduceat(x, offsets[:-1], dtype=x.dtype)]]
    )
    yield case("segmented_scan", rivals=[lambda x: [exclusive_sums(x, offsets)]])
    yield case("segmented_sort", rivals=[lambda x: [sort_segments(x, offsets)]])


def count_bins(bins: int, x: Array) -> list[Array]:
    return [np.histogram(x, bins, (0, UPPER_LEVEL))[0]]


def exact_counts(bins: int, x: Array) -> Array:
    return np.bincount(x.astype(np.int64) * bins // UPPER_LEVEL, minlength=bins)


def search(values: Array, data: Array) -> list[Array]:
    return [np.searchsorted(data, values)]


def orders(n: int) -> Iterator[Case]:
    random = np.random.default_rng(1)
    x = random.integers(0, UPPER_LEVEL, n, np.int32)
    for keys in (x, x.astype(np.int8), random.integers(0, 1 << 63, n), x.astype(np.float32)):
        yield Case("radix_sort", "", [keys], [lambda keys: [np.sort(keys, kind="stable")]])
    for bins in (256, 2048, 65536, 1 << 20):
        for variant, samples in (("", x), (" all equal", np.full_like(x, 12345))):
            yield Case(
                "histogram",
                f" {bins} bins{variant}",
                [samples],
                [partial(count_bins, bins)],
                sizes={"length": bins},
                expected=partial(exact_counts, bins, samples),
            )
    for length in (1 << 10, 1 << 20, n):
        data = np.sort(random.integers(0, UPPER_LEVEL, length, np.int32))
        for variant, values in (("", x), (" sorted values", np.sort(x))):
            yield Case(
                "binary_search",
                f" in {length}{variant}",
                [values, data],
                [search],
                sizes={"length": length},
            )


def load(path: str) -> ctypes.CDLL:
    library = ctypes.CDLL(path)
    library.bench_build.restype = ctypes.c_void_p
    library.bench_run.argtypes = [ctypes.c_void_p, ctypes.POINTER(Job)]
    library.bench_run.restype = ctypes.c_bool
    library.bench_free.argtypes = [ctypes.c_void_p]
    library.cccl_get_error.restype = ctypes.c_char_p
    pointer, count, enum = ctypes.c_void_p, ctypes.c_uint64, ctypes.c_int
    for fold in (library.cccl_reduce, library.cccl_inclusive_scan):
        fold.argtypes = [pointer, pointer, count, enum, enum, pointer, pointer]
    library.cccl_merge_sort.argtypes = [pointer, enum, pointer, count, count, enum, pointer]
    return library


def medians(
    actions: Sequence[Callable[[], object]], rounds: int = 5, seconds: float = 0
) -> list[float]:
    """In microseconds. The actions take turns, so that a change in load reaches all alike."""
    times: list[list[float]] = [[] for _ in actions]
    end = time.perf_counter() + seconds
    while len(times[0]) < rounds or time.perf_counter() < end:
        for action, own in zip(actions, times, strict=True):
            start = time.perf_counter()
            action()
            own.append(1e6 * (time.perf_counter() - start))
    return [statistics.median(own) for own in times]


def measure(library: ctypes.CDLL, case: Case) -> tuple[float, float, float]:
    """Our time, NumPy's, and our temporary storage as a share of the inputs."""
    first = case.inputs[0]
    element = ELEMENTS.get(first.dtype.name, first.dtype.name)
    plan = library.bench_build(case.algorithm.encode(), element.encode())
    dtype = np.int64 if case.algorithm == "binary_search" else first.dtype
    room = max(len(first), case.sizes.get("length", 0))
    outputs = [np.zeros(room, dtype) for _ in range(1 if "sort" in case.algorithm else 3)]
    counts = np.full(2, len(first), np.int64)
    storage_bytes = ctypes.c_size_t()
    job = Job(
        storage_bytes=ctypes.pointer(storage_bytes),
        inputs=tuple(array.ctypes.data for array in case.inputs),
        outputs=tuple(array.ctypes.data for array in outputs),
        counts=counts.ctypes.data,
        n=len(first),
        offsets=None if case.offsets is None else case.offsets.ctypes.data,
        **case.sizes,
    )

    def run() -> None:
        if not plan or not library.bench_run(plan, job):
            raise RuntimeError(library.cccl_get_error().decode())

    run()
    storage = np.empty(storage_bytes.value + 1, np.uint8)
    job.storage = storage.ctypes.data
    run()
    lengths = [*counts, len(first) - counts.sum()] if case.algorithm == "partition" else counts[:1]
    for rival in case.rivals:
        for i, expected in enumerate([case.expected()] if case.expected else rival(*case.inputs)):
            length = expected.size if case.sizes else lengths[i % len(lengths)]
            if not np.array_equal(outputs[i][:length], expected.ravel()):
                raise RuntimeError(f"{case.algorithm}{case.variant}: output {i} is not NumPy's")

    ours, *theirs = medians([run, *(partial(rival, *case.inputs) for rival in case.rivals)])
    library.bench_free(plan)
    return ours, min(theirs), storage_bytes.value / sum(array.nbytes for array in case.inputs)


def basics(library: ctypes.CDLL, dtype: str, n: int) -> dict[str, list[Callable[[], Any]]]:
    """For each job, ours and NumPy's. The C functions' times include that of ctypes."""
    random = np.random.default_rng(1)
    if dtype.startswith("int"):
        x = random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, n).astype(dtype)
    else:
        x = random.normal(1, 2, n).astype(dtype)
    out = np.zeros_like(x)
    source, target, kind = x.ctypes.data, out.ctypes.data, TYPES[dtype]

    def call(result: Array, function: Callable[..., int], *arguments: object) -> Array:
        if function(*arguments):
            raise RuntimeError(library.cccl_get_error().decode())
        return result

    def fold(result: Array, function: Callable[..., int], op: int) -> Callable[[], Array]:
        return partial(call, result, function, source, target, n, kind, op, None, None)

    def sort_a_copy(sort: Callable[[], object]) -> Array:
        np.copyto(out, x)
        sort()
        return out

    total, cumsum = partial(np.sum, x, dtype=x.dtype), partial(np.cumsum, x, dtype=x.dtype, out=out)
    c_sort = partial(call, out, library.cccl_merge_sort, target, kind, None, 0, n, LESS, None)
    return {
        "sum {} from Python": [partial(cccl_c.reduce, x), total],
        "sum {} from C": [fold(out[:1], library.cccl_reduce, PLUS), total],
        "maximum {} from Python": [partial(cccl_c.reduce, x, "maximum"), partial(np.max, x)],
        "maximum {} from C": [fold(out[:1], library.cccl_reduce, MAXIMUM), partial(np.max, x)],
        "scan {} from Python": [partial(cccl_c.inclusive_scan, x, out=out), cumsum],
        "scan {} from C": [fold(out, library.cccl_inclusive_scan, PLUS), cumsum],
        "sort {} from Python": [partial(cccl_c.merge_sort, x), partial(np.sort, x)],
        "sort {} from C": [partial(sort_a_copy, c_sort), partial(sort_a_copy, out.sort)],
    }


def measure_basics(library: ctypes.CDLL, pattern: str) -> None:
    for dtype, n in product(TYPES, BASIC_SIZES):
        for job, actions in basics(library, dtype, n).items():
            if not re.search(pattern, name := job.format(dtype)):
                continue
            ours, theirs = (np.array(action()) for action in actions)
            # NumPy's running sum of float32 drifts by this much.
            rounds = dtype.startswith("float") and job.startswith(("sum", "scan"))
            if not np.all(abs(ours - theirs) <= 0.01 * n if rounds else ours == theirs):
                raise RuntimeError(f"{name}: the result is not NumPy's")
            print(
                "cpu,{},{},{:.2f},NumPy,{:.2f}".format(name, n, *medians(actions, 3, 0.05)),
                flush=True,
            )


def main(path: str, log2_n: str = "24", pattern: str = "") -> None:
    library, n = load(path), 1 << int(log2_n)
    print("suite,case,n,ours_us,rival,rival_us,copy_us,storage_share")
    measure_basics(library, pattern)
    groups = [compactions(dtype, n) for dtype in ("int32", "int8", "int64")]
    for case in chain(*groups, segments(n), orders(n)):
        name = f"{case.algorithm} {case.inputs[0].dtype}{case.variant}"
        if re.search(pattern, name):
            ours, theirs, share = measure(library, case)
            print(f"cpu,{name},{n},{ours:.2f},NumPy,{theirs:.2f},,{share:.6f}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
