"""What an operator's check costs, and what debug mode does, for each algorithm as users call it.

Prints CSV rows, and on stderr a table. A check is timed in deferred mode against the same operator
without it, and debug mode against default mode. The GPU's part needs PyTorch.
"""

import csv
import importlib.util
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from targets import Call, warm_up

import cccl_c as cc

GUARD = 'if (*b > 1 << 30) throw std::range_error("too large");'


def operator(parameters: str, result: str, guard: str) -> cc.Operator:
    return cc.Operator(f"void op({parameters}) {{ {guard} *r = {result}; }}", name="op")


def cases(x: Any, keys: Any, ordered: Any, guard: str) -> Iterator[tuple[str, Call]]:
    """`x` has small numbers, `keys` has runs of four, and `ordered` is sorted."""
    add = operator("const int* a, const int* b, int* r", "*a + *b", guard)
    less = operator("const int* a, const int* b, bool* r", "*a < *b", guard)
    triple = operator("const int* b, int* r", "3 * *b", guard)
    is_odd = operator("const int* b, bool* r", "*b & 1", guard)
    yield "reduce", partial(cc.reduce, x, add, init=0)
    yield "scan", partial(cc.inclusive_scan, x, add)
    yield "sort", partial(cc.merge_sort, x, op=less)
    yield "transform", partial(cc.unary_transform, x, triple, dtype="int32")
    yield "select", partial(cc.select, x, is_odd)
    yield "reduce by key", partial(cc.reduce_by_key, keys, x, add)
    yield "search", partial(cc.lower_bound, ordered, x, less)
    for length in (4, 256, 1 << 17):
        rows = x.reshape(-1, length)
        yield f"reduce rows of {length}", partial(cc.reduce, rows, add, init=0, axis=1)
        yield f"scan rows of {length}", partial(cc.inclusive_scan, rows, add, axis=1)
        yield f"sort rows of {length}", partial(cc.merge_sort, rows, op=less, axis=1)
    yield "reduce columns", partial(cc.reduce, x.reshape(512, -1), add, init=0, axis=0)


def unchecked_cases(x: Any, tenths: Any) -> Iterator[tuple[str, Call]]:
    add = operator("const float* a, const float* b, float* r", "*a + *b", "")
    yield "float reduce", partial(cc.reduce, tenths, add, init=0)
    yield "built-in reduce", partial(cc.reduce, x, dtype="int32")
    yield "built-in scan", partial(cc.inclusive_scan, x, dtype="int32")


def cpu_median(call: Call) -> float:
    times = []
    for _ in range(6):
        start = time.perf_counter()
        call()
        times.append((time.perf_counter() - start) * 1e6)
    return statistics.median(times[1:])


def measure(
    target: str, n: int, move: Callable[[Any], Any], median: Callable[[Call], float]
) -> Iterator[tuple[str, int, float, str, float]]:
    def timed(call: Call, mode: Any) -> float:
        with cc.check_mode(mode):
            return median(call)

    def in_debug_mode(call: Call) -> None:
        with cc.check_mode("debug"):
            call()

    small = np.random.default_rng(1).integers(-1000, 1001, n, np.int32)
    x = move(small)
    data = x, move(np.arange(n, dtype=np.int32) // 4), move(np.arange(-1024, 1024, dtype=np.int32))
    plains, guarded = dict(cases(*data, "")), dict(cases(*data, GUARD))
    unchecked = dict(unchecked_cases(x, move(small.astype(np.float32) / 10)))
    debugged = [*guarded.values(), *unchecked.values()]
    warm_up([*(partial(in_debug_mode, call) for call in debugged), *debugged, *plains.values()])
    for (name, plain), checked in zip(plains.items(), guarded.values(), strict=True):
        name = f"{target} {name}"
        yield name, n, timed(checked, "deferred"), "no throw", timed(plain, "deferred")
        yield f"{name} debug", n, timed(checked, "debug"), "default", timed(checked, "default")
    for name, call in unchecked.items():
        yield f"{target} {name} debug", n, timed(call, "debug"), "default", timed(call, "default")


def main() -> None:
    rows = csv.writer(sys.stdout, lineterminator="\n")
    rows.writerow(["suite", "case", "n", "ours_us", "rival", "rival_us"])
    results = measure("CPU", 1 << 22, np.asarray, cpu_median)
    if importlib.util.find_spec("torch") and "cpu" not in sys.argv[1:]:
        import axis
        import torch

        if torch.cuda.is_available():
            results = measure("GPU", 1 << 26, partial(torch.tensor, device="cuda"), axis.median)
    for case, n, ours, rival, theirs in results:
        rows.writerow(["checks", case, n, f"{ours:.1f}", rival, f"{theirs:.1f}"])
        print(f"{case:<36} {ours:>10.1f} us, {ours / theirs:>5.2f} times {rival}", file=sys.stderr)


if __name__ == "__main__":
    main()
