"""Times jobs with wide elements, iterators and positions, beside rivals or the limit.

Prints a CSV row for each rival of each job, and on stderr a table. Without CuPy and a GPU it
measures the CPU, on a 64th of the items.
"""

import argparse
import ctypes
import importlib.util
import sys
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace
from fnmatch import fnmatch
from functools import partial
from pathlib import Path
from typing import Any

import harness
import numpy as np
import sweep_algorithms
from harness import Run
from operands import INT32, Element, operator, zeroed_output
from report import Row
from sweep_algorithms import Setting
from targets import Call, Cpu

import cccl_c as cc

ROWS, GIB = 60_000_000, 1 << 30
STRUCT_SIZES = 32, 64, 128, 136, 256, 288, 512, 1024, 2048, 4096
ACCUMULATOR_SIZES = 64, 136, 288, 512
FOLDS = {"reduce": sweep_algorithms.reduce, "scan": sweep_algorithms.scan}

SPREAD = """struct Sale { double amount; uint8_t group; };
void spread(const Sale* sale, T* r) {
  for (int i = 0; i < N; ++i) r->v[i] = i == sale->group ? sale->amount : 0;
}"""
HIGHER = """struct Best { float value; int64_t index; };
void higher(const Best* a, const Best* b, Best* r) { *r = b->value > a->value ? *b : *a; }"""


@dataclass(frozen=True)
class Job:
    name: str
    make: Callable[[Cpu, int], Run]
    n: int

    def row(self) -> Row:
        return Row("jobs", self.name)

    def code(self) -> Hashable:
        return self.name

    def set_up(self, target: Cpu) -> Run:
        return self.make(target, self.n * target.input_bytes >> 28)


def with_cub(run: Run, target: Cpu, function: str, columns: list[Any]) -> Run:
    """Adds that function of gpu/cub_structs.cu as the rival, if it was built for the size."""
    out = run.options["out"]
    module = Path(cc.library_path()).parent / "benchmarks" / f"libbench_cub_{out.itemsize}.so"
    if not target.arch or not module.exists():
        return run

    def rivals() -> dict[str, Call]:
        cub, size = getattr(ctypes.CDLL(str(module)), function), ctypes.c_size_t()
        pointers = [ctypes.c_void_p(each.data.ptr) for each in (out, *columns)]

        def call(storage: Any) -> None:
            address = None if storage is None else ctypes.c_void_p(storage.data.ptr)
            if status := cub(address, ctypes.byref(size), run.n, *pointers):
                raise RuntimeError(f"CUB gave CUDA error {status}")

        call(None)
        rival = partial(call, target.xp.empty(size.value + 1, "u1"))
        out.data.memset(0, out.nbytes)
        rival()
        if not run.is_right():
            raise ValueError("wrong result from CUB")
        return {"CUB": rival}

    return replace(run, rivals=rivals)


def fold_structs(fold: str, size: int, target: Cpu, n: int) -> Run:
    run = FOLDS[fold](Setting(target, n, Element.of_size(size)))
    return with_cub(run, target, fold, list(run.inputs))


def fold_rows(fold: str, size: int, target: Cpu, n: int) -> Run:
    """A group-by: each row, of two columns, adds its amount to its group's sum."""
    sums = Element.of_size(size)
    amounts, groups = target.doubles[0].view("f8")[:n], target.bits[0][-n:] % sums.count
    columns = [target.doubles[1].view("f8")[:n], target.xp.asarray(groups)]
    spread = cc.Operator(SPREAD, "spread", extra=[sums.declaration])
    x = cc.transform(cc.zip(amount=columns[0], group=columns[1]), spread, sums.dtype)
    out = zeroed_output(target, sums, (n if fold == "scan" else 1,))
    expected = np.bincount(groups, amounts, sums.count)
    run = Run(
        partial(
            cc.InclusiveScanPlan if fold == "scan" else cc.ReducePlan, op=operator("add", sums)
        ),
        [x],
        {"out": out.argument},
        n,
        lambda: 9 * n + out.bytes,
        lambda: np.array_equal(out.tail(1)[0], expected),
    )
    return with_cub(run, target, f"{fold}_rows", columns)


def random_numbers(target: Cpu, n: int, dtype: str) -> tuple[Any, Any]:
    host = target.bits[0].view("i4")[:n].astype(dtype)
    return host, target.xp.asarray(host)


def sort_positions(keeps_keys: bool, dtype: str, target: Cpu, n: int) -> Run:
    host, x = random_numbers(target, n, dtype)
    keys, positions = target.xp.zeros(n, dtype), target.xp.zeros(n, "i8")

    def is_right() -> Any:
        found = target.to_host(positions[-4096:])
        largest = np.flatnonzero(host >= host[found[0]])
        return np.array_equal(found, largest[host[largest].argsort(kind="stable")][-4096:])

    def rivals() -> dict[str, Call]:
        indices = target.xp.arange(n, dtype="i8")
        own = partial(cc.MergeSortPlan(x, indices), x, indices, out=(keys, positions))
        found: dict[str, Call] = {"our sort with an array of indices": own}
        if target.arch and importlib.util.find_spec("torch"):
            torch = importlib.import_module("torch")
            sort = torch.sort if keeps_keys else torch.argsort
            found["PyTorch"] = partial(sort, torch.as_tensor(x, device="cuda"), stable=True)
        return found

    if keeps_keys:
        inputs, out = [x, cc.counting()], (keys, positions)
        return Run(cc.MergeSortPlan, inputs, {"out": out}, n, lambda: 16 * n, is_right, rivals)
    return Run(cc.ArgsortPlan, [x], {"out": positions}, n, lambda: 12 * n, is_right, rivals)


def fold_through(fold: str, kind: str, target: Cpu, n: int) -> Run:
    """Sums of int32. A zip has two columns, and a field is half of each record."""
    if kind == "zip":
        return FOLDS[fold](Setting(target, n, Element(count=2), kind, kind))
    return FOLDS[fold](Setting(target, n, INT32, kind, operator_kind="built-in"))


def argmax(target: Cpu, n: int) -> Run:
    host, x = random_numbers(target, n, "f4")
    value, index = target.xp.zeros(1, "f4"), target.xp.zeros(1, "i8")
    return Run(
        partial(cc.ReducePlan, op=HIGHER),
        [cc.zip(value=x, index=cc.counting())],
        {"out": cc.zip(value=value, index=index)},
        n,
        lambda: 4 * n,
        lambda: target.to_host(index)[0] == host.argmax(),
        lambda: {"CuPy" if target.arch else "NumPy": x.argmax},
    )


def reduce_without_init(target: Cpu, n: int) -> Run:
    run = sweep_algorithms.reduce(Setting(target, n))

    def rivals() -> dict[str, Call]:
        plan = run.plan(*run.inputs, **run.options, init=0)
        return {"ours with init": partial(plan, *run.inputs, **run.options)}

    return replace(run, rivals=rivals)


def jobs() -> Iterator[Job]:
    for fold in FOLDS:
        for size in STRUCT_SIZES:
            yield Job(f"{fold} {size}-byte structs", partial(fold_structs, fold, size), GIB // size)
        for size in ACCUMULATOR_SIZES:
            n = GIB // size if fold == "scan" else ROWS
            yield Job(f"{fold} 9-byte rows into {size} bytes", partial(fold_rows, fold, size), n)
        for kind in ("zip", "transform", "field", "reverse"):
            yield Job(f"{fold} through {kind}", partial(fold_through, fold, kind), ROWS)
    yield Job("reduce to the argmax of float32", argmax, ROWS)
    yield Job("reduce with no init", reduce_without_init, ROWS)
    for dtype in ("int32", "float32"):
        yield Job(f"sort {dtype} with counting values", partial(sort_positions, True, dtype), ROWS)
        yield Job(f"argsort {dtype}", partial(sort_positions, False, dtype), ROWS)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--job", default="*", help="patterns for names, such as *rows*,argsort*")
    parser.add_argument("--cpu", action="store_true", help="even if there is a GPU")
    options = parser.parse_args()
    chosen = [job for job in jobs() if any(fnmatch(job.name, p) for p in options.job.split(","))]
    if not chosen:
        parser.error("no such job")

    failures: list[str] = []
    for row in harness.measure(chosen, not options.cpu, failures):
        print(
            f"{row.case:36}{row.ours:>9,.0f} us{row.over_limit:>7.2f} times the limit",
            f"{row.ratio:>7.2f} times as fast as {row.rival}" if row.ratio else "",
            f" {row.stack_memory >> 20} MiB of stacks" if row.stack_memory else "",
            sep="",
            file=sys.stderr,
        )
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main())
