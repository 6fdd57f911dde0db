"""The CPU target beside NumPy, as CSV. Usage: against_numpy.py PATH/libbench_numpy.so [LOG2_N]

Ours runs through the C interface. Both sides write to arrays that exist already, wherever that is
NumPy's quicker form, and both evaluate the predicate inside the time.
"""

import ctypes
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
FIRST_BOUND, SECOND_BOUND = 40, 80  # as in job.hpp


class Job(ctypes.Structure):
    _fields_ = (
        ("storage", ctypes.c_void_p),
        ("storage_bytes", ctypes.POINTER(ctypes.c_size_t)),
        ("inputs", ctypes.c_void_p * 2),
        ("outputs", ctypes.c_void_p * 3),
        ("counts", ctypes.c_void_p),
        ("n", ctypes.c_uint32),
        ("stream", ctypes.c_void_p),
    )


@dataclass(frozen=True)
class Case:
    algorithm: str
    variant: str
    inputs: list[Array]
    # Each takes the inputs and gives the outputs. The quickest is the rival.
    rivals: list[Callable[..., list[Array]]]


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


def cases(dtype: str, n: int) -> Iterator[Case]:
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


def load(path: str) -> ctypes.CDLL:
    library = ctypes.CDLL(path)
    library.bench_build.restype = ctypes.c_void_p
    library.bench_run.argtypes = [ctypes.c_void_p, ctypes.POINTER(Job)]
    library.bench_run.restype = ctypes.c_bool
    library.bench_free.argtypes = [ctypes.c_void_p]
    library.cccl_get_error.restype = ctypes.c_char_p
    return library


def medians(actions: list[Callable[[], object]]) -> list[float]:
    """In microseconds. The actions take turns, so that a change in load reaches all alike."""
    times: list[list[float]] = [[] for _ in actions]
    for _ in range(5):
        for action, own in zip(actions, times, strict=True):
            start = time.perf_counter()
            action()
            own.append(1e6 * (time.perf_counter() - start))
    return [statistics.median(own) for own in times]


def measure(library: ctypes.CDLL, case: Case) -> tuple[float, float, float]:
    """Our time, NumPy's, and our temporary storage as a share of the inputs."""
    first = case.inputs[0]
    plan = library.bench_build(case.algorithm.encode(), first.dtype.name.encode())
    outputs = [np.zeros_like(first) for _ in range(3)]
    counts = np.full(2, len(first), np.int64)
    storage_bytes = ctypes.c_size_t()
    job = Job(
        storage_bytes=ctypes.pointer(storage_bytes),
        inputs=tuple(array.ctypes.data for array in case.inputs),
        outputs=tuple(array.ctypes.data for array in outputs),
        counts=counts.ctypes.data,
        n=len(first),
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
        for i, expected in enumerate(rival(*case.inputs)):
            if not np.array_equal(outputs[i][: lengths[i % len(lengths)]], expected):
                raise RuntimeError(f"{case.algorithm}{case.variant}: output {i} is not NumPy's")

    ours, *theirs = medians([run, *(partial(rival, *case.inputs) for rival in case.rivals)])
    library.bench_free(plan)
    return ours, min(theirs), storage_bytes.value / sum(array.nbytes for array in case.inputs)


def main(path: str, log2_n: str = "24") -> None:
    library, n = load(path), 1 << int(log2_n)
    print("suite,case,n,ours_us,rival,rival_us,copy_us,storage_share")
    for dtype in ("int32", "int8", "int64"):
        for case in cases(dtype, n):
            ours, theirs, share = measure(library, case)
            name = f"{case.algorithm} {dtype}{case.variant}"
            print(f"cpu,{name},{n},{ours:.2f},NumPy,{theirs:.2f},,{share:.6f}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
