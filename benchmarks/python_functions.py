"""Python functions against the same C++ source, the cost of a captured array, and Ctrl-C's delay.

Prints CSV rows, and on stderr a table. It uses a GPU through CuPy, unless it is given "cpu".
"""

import csv
import importlib
import os
import signal
import statistics
import sys
import threading
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from targets import Call, warm_up

import cccl_c as cc

Row = tuple[str, int, float, str, float]
N = 1 << 24
BID = np.dtype([("price", "f4"), ("row", "i4")])


def source(parameters: str, body: str, state: Any = None) -> cc.Operator:
    return cc.Operator(f"void op({parameters}) {{ {body} }}", "op", types={"Bid": BID}, state=state)


def address(array: Any) -> int:
    return int(array.ctypes.data if isinstance(array, np.ndarray) else array.data.ptr)


def cases(xp: Any) -> Iterator[tuple[str, Callable[[Any], object], Any, cc.Operator]]:
    """Each gives a call that takes the operator, then that in Python and in C++."""
    rng = np.random.default_rng(1)
    x, floats = xp.asarray(rng.integers(0, 1000, N, "i4")), xp.asarray(rng.random(N, "f4"))
    table, out, rate = xp.asarray(rng.random(1000, "f4")), xp.empty_like(floats), np.float32(1.5)
    bids, sums, count = cc.zip(price=floats, row=x), xp.empty_like(x), xp.zeros(1, "i8")
    add = source("const int* a, const int* b, int* r", "*r = *a + *b;")
    add_floats = source("const float* a, const float* b, float* r", "*r = *a + *b;")
    yield "reduce", partial(cc.reduce, x, out=sums[:1]), lambda a, b: a + b, add
    yield "float reduce", partial(cc.reduce, floats, out=out[:1]), lambda a, b: a + b, add_floats
    yield "scan", partial(cc.inclusive_scan, x, out=sums), lambda a, b: a + b, add
    yield "float scan", partial(cc.inclusive_scan, floats, out=out), lambda a, b: a + b, add_floats
    for name, shape, axis in (("rows of 16", (-1, 16), 1), ("columns", (512, -1), 0)):
        yield (
            f"reduce {name}",
            partial(cc.reduce, x.reshape(shape), axis=axis),
            lambda a, b: a + b,
            add,
        )
    yield (
        "argmax of records",
        partial(cc.reduce, bids, out=cc.zip(price=out[:1], row=sums[:1])),
        lambda a, b: b if b.price > a.price else a,
        source("const Bid* a, const Bid* b, Bid* r", "*r = b->price > a->price ? *b : *a;"),
    )
    yield (
        "sort",
        lambda op: cc.merge_sort(floats, op=op, out=out),
        lambda a, b: a > b,
        source("const float* a, const float* b, bool* r", "*r = *a > *b;"),
    )
    yield (
        "select",
        partial(cc.select, x, out=sums, count=count),
        lambda v: v & 1,
        source("const int* v, bool* r", "*r = *v & 1;"),
    )
    scale = source("const float* rate, const float* v, float* r", "*r = *v * *rate;", rate)
    yield "captured number", partial(cc.unary_transform, floats, out=out), lambda v: v * rate, scale
    yield (
        "sum of a transform",
        lambda op: cc.reduce(cc.transform(floats, op), out=out[:1]),
        lambda v: v * rate,
        scale,
    )
    yield (
        "captured array",
        partial(cc.unary_transform, x, out=out),
        lambda v: table[v],
        source(
            "const uint64_t* table, const int* v, float* r",
            'if (uint64_t(*v) >= table[1]) throw cccl::error("{} is out of bounds", *v);'
            "*r = reinterpret_cast<const float*>(table[0])[*v];",
            np.array([address(table), len(table)], "u8"),
        ),
    )


def medians(calls: list[Call], wait: Call, rounds: int, repeats: int = 1) -> list[float]:
    """In microseconds. The calls take turns, so that a drift of the clock hits all alike."""
    times: list[list[float]] = [[] for _ in calls]
    for _ in range(rounds + 1):
        for call, own in zip(calls, times, strict=True):
            start = time.perf_counter()
            for _ in range(repeats):
                call()
            wait()
            own.append((time.perf_counter() - start) * 1e6 / repeats)
    return [statistics.median(own[1:]) for own in times]


def device_time(cupy: Any, call: Call) -> float:
    """In microseconds. The calls queue up behind other work, which hides the time of the host."""
    ballast, times = cupy.empty(1 << 30, "u1"), []
    start, end = cupy.cuda.Event(), cupy.cuda.Event()
    with cc.check_mode("deferred"):
        for _ in range(9):
            for _ in range(12):
                ballast.fill(0)
            start.record()
            for _ in range(10):
                call()
            end.record()
            cc.synchronize()
            times.append(cupy.cuda.get_elapsed_time(start, end) * 100)
    return float(statistics.median(times))


def measure(target: str, xp: Any, wait: Call) -> Iterator[Row]:
    on_gpu, all_cases = xp is not np, list(cases(xp))
    warm_up(partial(call, op) for _, call, *ops in all_cases for op in ops)
    for name, call, function, code in all_cases:
        rounds = 25 if on_gpu else 3 if name == "sort" else 9
        ours, theirs = medians(
            [partial(call, function), partial(call, code)], wait, rounds, 10 if on_gpu else 1
        )
        yield f"{target} {name}", N, ours, "C++ source", theirs
        if on_gpu:
            ours, theirs = (device_time(xp, partial(call, op)) for op in (function, code))
            yield f"{target} {name}, on the device", N, ours, "C++ source", theirs

    x, out, table, rate = xp.zeros(1000, "i4"), xp.zeros(1000, "i4"), xp.ones(9, "i4"), 3
    *ours_all, built_in = medians(
        [
            lambda: cc.unary_transform(x, lambda v: table[v], out=out),
            lambda: cc.unary_transform(x, lambda v: v * rate, out=out),
            lambda: cc.unary_transform(x, "negate", out=out),
        ],
        wait,
        25,
        200,
    )
    for name, ours in zip(("an array", "a number"), ours_all, strict=True):
        yield f"{target} call that captures {name}", len(x), ours, "built-in", built_in


def delay(call: Call, after: float) -> float:
    """From a SIGINT to its KeyboardInterrupt, in microseconds."""
    sent = []

    def interrupt() -> None:
        sent.append(time.perf_counter())
        os.kill(os.getpid(), signal.SIGINT)

    threading.Timer(after, interrupt).start()
    try:
        while True:
            call()
    except KeyboardInterrupt:
        return (time.perf_counter() - sent[0]) * 1e6


def interruptions() -> Iterator[Row]:
    """The worst of five, beside the time of the whole call."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    rng, n = np.random.default_rng(1), 1 << 27
    keys, builds = rng.integers(0, 1 << 31, n, "i4"), iter(range(time.time_ns(), 1 << 63))
    original = keys.copy()
    calls: dict[str, Call] = {
        "sum": partial(cc.reduce, cc.counting(n=n << 6), "bit_xor"),
        "sort in place": partial(cc.merge_sort, keys, out=keys),
        "sort in place by a function": partial(
            cc.merge_sort, keys, op=lambda a, b: a < b, out=keys
        ),
        "build": lambda: cc.unary_transform(
            [1], f"#include <regex>\nvoid f(const long*, long* r) {{ *r = {next(builds)}; }}"
        ),
    }
    for name, call in calls.items():
        keys[:] = original
        start = time.perf_counter()
        call()
        whole, delays = time.perf_counter() - start, []
        for step in range(1, 6):
            keys[:] = original
            delays.append(delay(call, min(whole, 2) * step / 7))
        yield f"Ctrl-C in a {name}", n, max(delays), "whole call", whole * 1e6


def main() -> None:
    results = [measure("CPU", np, lambda: None), interruptions()]
    if "cpu" not in sys.argv[1:]:
        try:
            cupy = importlib.import_module("cupy")
            results = [measure("GPU", cupy, cupy.cuda.Stream.null.synchronize)]
        except ImportError:
            print("no CuPy, so this measures the CPU", file=sys.stderr)
    rows = csv.writer(sys.stdout, lineterminator="\n")
    rows.writerow(["suite", "case", "n", "ours_us", "rival", "rival_us"])
    for case, n, ours, rival, theirs in (row for each in results for row in each):
        rows.writerow(["functions", case, n, f"{ours:.1f}", rival, f"{theirs:.1f}"])
        print(
            f"{case:<40} {ours:>10.1f} us, {ours / theirs:>5.2f} times {rival} ({theirs:.1f} us)",
            file=sys.stderr,
        )


if __name__ == "__main__":
    main()
