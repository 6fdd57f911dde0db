"""Times calls from Python, and prints one CSV row for each, with its result checked.

python_plan: a plan beside the same C function called from C, so the difference is all that Python
adds, at a fixed length and at one that changes with each call.
python_function: a plain function beside its array library's own, each waited for.
"""

import csv
import ctypes
import importlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import cccl_c as cc

ROOT = Path(__file__).resolve().parents[1]
ROUNDS = 15
PLAN_ITEMS = 1 << 10
PLAN_CALLS = 100  # few enough that a GPU's queue never fills, and the host's time is all we see
Row = tuple[str, str, int, float, str, float]


@dataclass
class Library:
    name: str
    on_gpu: bool
    put: Callable[[Any], Any]
    get: Callable[[Any], Any]
    wait: Callable[[], object]
    rivals: dict[str, Callable[[Any], Any]]


def libraries() -> Iterator[Library]:
    rivals: dict[str, Callable[[Any], Any]] = {
        "reduce": lambda x: x.sum(dtype="int32").item(),
        "inclusive_scan": lambda x: x.cumsum(dtype="int32"),
    }
    stable_sort = partial(np.sort, kind="stable")
    yield Library("numpy", False, np.array, np.asarray, int, rivals | {"merge_sort": stable_sort})
    count = ctypes.c_int()
    if ctypes.CDLL(cc.library_path()).cccl_get_device_count(ctypes.byref(count)):
        print("no GPU: CuPy and PyTorch are left out", file=sys.stderr)
        return
    if cupy := optional("cupy"):
        rivals = rivals | {"merge_sort": cupy.sort}
        yield Library(
            "cupy", True, cupy.asarray, cupy.asnumpy, cupy.cuda.Device().synchronize, rivals
        )
    if (torch := optional("torch")) and torch.cuda.is_available():
        rivals = {
            "reduce": lambda x: x.sum(dtype=torch.int32).item(),
            "inclusive_scan": lambda x: x.cumsum(0, dtype=torch.int32),
            "merge_sort": lambda x: x.sort(stable=True).values,
        }
        put = partial(torch.tensor, device="cuda")
        yield Library("torch", True, put, lambda x: x.cpu().numpy(), torch.cuda.synchronize, rivals)


def optional(module: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError:
        print(f"{module} is not installed, and is left out", file=sys.stderr)
        return None


def sample(n: int) -> tuple[Any, dict[str, Any]]:
    """Random int32 values, and the right result of each algorithm."""
    x = np.random.default_rng(n).integers(-(1 << 31), 1 << 31, n, dtype="int32")
    sums = x.cumsum(dtype="int32")
    return x, {"reduce": sums[-1:], "inclusive_scan": sums, "merge_sort": np.sort(x)}


def check(case: str, found: Any, expected: Any) -> None:
    if not np.array_equal(np.ravel(found), expected):
        sys.exit(f"{case}: wrong result")


def medians(
    batches: list[Callable[[], object]], calls: int, wait: Callable[[], object]
) -> list[float]:
    """Microseconds for one call of each batch. They take turns, and the first round only warms."""
    times: list[list[float]] = [[] for _ in batches]
    for _ in range(ROUNDS + 1):
        for batch, found in zip(batches, times, strict=True):
            wait()
            start = time.perf_counter()
            batch()
            found.append((time.perf_counter() - start) * 1e6 / calls)
    wait()
    return [statistics.median(found[1:]) for found in times]


def c_caller() -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as folder:
        output = f"{folder}/python_calls.so"
        source = Path(__file__).with_suffix(".c")
        flags = ["-O2", "-shared", "-fPIC", f"-I{ROOT}/include"]
        compiler = os.environ.get("CC", "cc")
        subprocess.run([compiler, *flags, source, cc.library_path(), "-o", output], check=True)
        return ctypes.CDLL(output)


def address(array: Any) -> ctypes.c_void_p:
    interface = getattr(array, "__cuda_array_interface__", None) or array.__array_interface__
    return ctypes.c_void_p(interface["data"][0])


@dataclass
class Job:
    """An algorithm on int32. python_calls.c has the same, with its arrays in the same order."""

    name: str
    plan: Callable[..., Any]  # of the inputs
    inputs: int
    expected: Callable[..., list[Any]]  # of the inputs; the start of each output
    counts: int = 0


def runs_of(keys: Any) -> Any:
    return np.flatnonzero(np.diff(keys, prepend=keys[0] - 1))


JOBS = [
    Job("reduce", cc.ReducePlan, 1, lambda x: [[x.sum()]]),
    Job("inclusive_scan", cc.InclusiveScanPlan, 1, lambda x: [x.cumsum()]),
    Job("merge_sort", cc.MergeSortPlan, 1, lambda x: [np.sort(x)]),
    Job("unary_transform", partial(cc.UnaryTransformPlan, op="negate"), 1, lambda x: [-x]),
    Job("binary_transform", partial(cc.BinaryTransformPlan, op="plus"), 2, lambda x, y: [x + y]),
    Job("select", cc.SelectPlan, 2, lambda x, flags: [x[flags != 0]], counts=1),
    Job(
        "reduce_by_key",
        cc.ReduceByKeyPlan,
        2,
        lambda k, v: [k[runs_of(k)], np.add.reduceat(v, runs_of(k))],
        counts=1,
    ),
]


def plan_row(library: Library, c: ctypes.CDLL, job: Job, changing: bool) -> Row:
    case = f"{library.name} {job.name}{', changing length' if changing else ''}"
    lengths = [PLAN_ITEMS - changing * (call + 1) for call in range(PLAN_CALLS)]
    hosts = list(np.random.default_rng(1).integers(0, 3, (job.inputs, PLAN_ITEMS), dtype="int32"))
    expected = job.expected(*(host[: lengths[-1]] for host in hosts))
    inputs, storage = list(map(library.put, hosts)), library.put(np.zeros(1 << 22, "uint8"))
    size = 1 if job.name == "reduce" else PLAN_ITEMS
    outs, c_outs = ([library.put(np.zeros(size, "int32")) for _ in expected] for _ in range(2))
    counts = [library.put(np.zeros(1, "int64"))] * job.counts
    plan, calls = job.plan(*inputs), []
    for n in lengths:
        out = tuple(each[:n] for each in outs)
        calls.append(([each[:n] for each in inputs], out if len(out) > 1 else out[0]))

    def from_python() -> None:
        if counts:
            (count,) = counts
            for (x, y), out in calls:
                plan(x, y, out=out, count=count)
        elif job.inputs == 2:
            for (x, y), out in calls:
                plan(x, y, out=out)
        else:
            for (x,), out in calls:
                plan(x, out=out)

    pointers = [address(each) for each in (*inputs, *c_outs, *counts)]
    arguments = (
        library.on_gpu,
        (ctypes.c_void_p * len(pointers))(*pointers),
        address(storage),
        ctypes.c_size_t(len(storage)),
        (ctypes.c_int * len(lengths))(*lengths),
        len(lengths),
    )

    def from_c() -> None:
        if getattr(c, f"repeat_{job.name}")(*arguments):
            sys.exit(f"{case}: the C call failed")

    ours, theirs = medians([from_python, from_c], PLAN_CALLS, library.wait)
    for result, start in zip(outs + c_outs, 2 * expected, strict=True):
        check(case, library.get(result)[: len(start)], start)
    return "python_plan", case, PLAN_ITEMS, ours, "the C call", theirs


def function_rows(library: Library, n: int) -> Iterator[Row]:
    host, expected = sample(n)
    x, calls = library.put(host), 20 if library.on_gpu or n < 1 << 16 else 1

    def repeat(function: Callable[[Any], Any]) -> None:
        for _ in range(calls):
            function(x)
            library.wait()

    for algorithm, rival in library.rivals.items():
        case, functions = f"{library.name} {algorithm}", (getattr(cc, algorithm), rival)
        for function in functions:
            result = function(x)
            check(case, result if np.isscalar(result) else library.get(result), expected[algorithm])
        ours, theirs = medians([partial(repeat, each) for each in functions], calls, library.wait)
        yield "python_function", case, n, ours, library.name, theirs


def rows() -> Iterator[Row]:
    c = c_caller()
    for library in libraries():
        print(f"python: {library.name}", file=sys.stderr)
        for job in JOBS:
            yield from (plan_row(library, c, job, changing) for changing in (False, True))
        for exponent in (10, 20, 24) if library.on_gpu else (10, 20):
            yield from function_rows(library, 1 << exponent)


def main() -> None:
    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(["suite", "case", "n", "ours_us", "rival", "rival_us", "copy_us"])
    for suite, case, n, ours, rival, theirs in rows():
        table.writerow([suite, case, n, f"{ours:.2f}", rival, f"{theirs:.2f}", ""])
        sys.stdout.flush()


if __name__ == "__main__":
    main()
