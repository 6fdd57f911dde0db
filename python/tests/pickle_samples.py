"""What the pickles under stored/ hold, and what each must do once it is opened.

`write FOLDER` adds the samples that a folder lacks, for a release with a new format. Stored files
are never rewritten. `run FOLDER TARGET MODULE` runs a target's plans on arrays of that module.
"""

import importlib
import pickle
import sys
from pathlib import Path

import numpy as np
import pytest

import cccl_c as cc

TARGETS = {"cpu": None, "sm90": "sm_90"}
X = np.array([3, 1, 4, 1, 5, 9], "int32")
MAP = np.dtype([("a", "u4"), ("b", "u4")])
CAPPED = """void capped(const int* cap, const int* a, const int* b, int* r) {
  if (*b < 0) throw std::domain_error("negative");
  *r = *a + *b < *cap ? *a + *b : *cap;
}"""
COMPOSE = "void compose(const Map* f, const Map* g, Map* r) { *r = {g->a*f->a, g->a*f->b + g->b}; }"
SCALE = "void scale(const double* by, const int* x, double* r) { *r = *by * *x; }"
HIGHER = """struct Bid { double price; int64_t row; };
void higher(const Bid* a, const Bid* b, Bid* r) { *r = b->price > a->price ? *b : *a; }"""
BY_REMAINDER = "void by(const int* m, const int* a, const int* b, bool* r) { *r = *a%*m < *b%*m; }"
MAXIMUM = "void max(const int* a, const int* b, int* r) { *r = *a > *b ? *a : *b; }"
TRIPLE = "void triple(int* x) { *x *= 3; }"
ODD = "void odd(const int* x, bool* r) { *r = *x % 2; }"


def capped():
    return cc.Operator(CAPPED, state=np.int32(12))


def bids(x):
    prices = cc.transform(x, cc.Operator(SCALE, state=np.float64(0.5)), "float64")
    return cc.zip(price=prices, row=cc.counting(10))


def every_iterator(x):
    pairs = cc.zip(cc.field(cc.view(x, MAP), "b"), cc.constant(np.int8(7)), bids(x[:3]))
    return cc.reverse(pairs)


def check_reduce_builtin(plan, xp):
    assert plan(xp.array(X)) == 123 and plan(xp.array(X), init=0) == 23


def check_reduce_iterators(plan, xp):
    assert plan(bids(xp.array(X))).item() == (4.5, 15)


def check_reduce_library_name(plan, xp):
    assert plan(xp.array(X)) == 9


def check_inclusive_scan_state(plan, xp):
    assert plan(xp.array(X)).tolist() == [3, 4, 8, 9, 12, 12]
    assert plan(xp.array(X), state=np.int32(5)).tolist() == [3, 4, 5, 5, 5, 5]
    with pytest.raises(cc.OperatorFailedError, match="negative") as caught:
        plan(xp.array(-X))
    assert caught.value.location[:2] == ("capped.cu", 2)


def check_inclusive_scan_strided(plan, xp):
    out = xp.zeros(6, "int64")
    plan(xp.array(X)[::2], out=out[::-2])
    assert out.tolist() == [0, 60, 0, 12, 0, 3]


def check_exclusive_scan_struct(plan, xp):
    out = xp.zeros(6, "uint32")
    plan(cc.view(xp.array(X), MAP), out=cc.view(out, MAP))
    assert out.tolist() == [1, 2, 3, 7, 12, 29]


def check_merge_sort_builtin(plan, xp):
    assert plan(xp.array(X, "int8")).tolist() == [9, 5, 4, 3, 1, 1]


def check_merge_sort_values(plan, xp):
    keys, rows = plan(xp.array(X), cc.counting(dtype="int32"))
    assert (keys.tolist(), rows.tolist()) == ([3, 9, 1, 4, 1, 5], [0, 5, 1, 2, 3, 4])


def check_for_each_strided(plan, xp):
    x = xp.array(X)
    plan(x[::2])
    assert x.tolist() == [9, 1, 12, 1, 15, 9]


def check_unary_transform_state(plan, xp):
    assert plan(xp.array(X[:2])).tolist() == [1.5, 0.5]


def check_binary_transform_builtin(plan, xp):
    assert plan(xp.array(X[:3]), xp.array(X[3:])).tolist() == [2, -4, -5]


def check_select_flagged(plan, xp):
    assert plan(xp.array(X), xp.array(X > 3)).tolist() == [4, 5, 9]


def check_partition_two_way(plan, xp):
    assert [part.tolist() for part in plan(xp.array(X))] == [[3, 1, 1, 5, 9], [4]]


def check_unique_keys(plan, xp):
    assert plan(xp.array(X // 5)).tolist() == [0, 1]


def check_reduce_by_key_state(plan, xp):
    assert [each.tolist() for each in plan(xp.array(X // 5), xp.array(X))] == [[0, 1], [9, 12]]


def check_reduce_axis(plan, xp):
    assert plan(xp.array(X).reshape(2, 3)).tolist() == [8, 15]


def check_inclusive_scan_offsets(plan, xp):
    assert plan(xp.array(X), offsets=xp.array([1, 3, 5])).tolist() == [3, 1, 5, 1, 6, 9]


def check_argsort_axis(plan, xp):
    assert plan(xp.array(X).reshape(3, 2)).tolist() == [[2, 2], [1, 0], [0, 1]]


def check_histogram_bins(plan, xp):
    assert plan(xp.array(X)).tolist() == [2, 3, 0]


def check_lower_bound_mixed(plan, xp):
    assert plan(xp.array(np.sort(X)), xp.array([1.5, 9.0])).tolist() == [2, 5]


FIRST_PLANS = {
    "reduce_builtin": lambda arch: cc.ReducePlan(X, "plus", 100, arch=arch),
    "reduce_iterators": lambda arch: cc.ReducePlan(bids(X), HIGHER, arch=arch),
    "reduce_library_name": lambda arch: cc.ReducePlan(X, MAXIMUM, 0, arch=arch),
    "inclusive_scan_state": lambda arch: cc.InclusiveScanPlan(X, capped(), arch=arch),
    "inclusive_scan_strided": lambda arch: cc.InclusiveScanPlan(
        X[::2], "multiplies", out=np.zeros(6, "int64")[::-2], arch=arch
    ),
    "exclusive_scan_struct": lambda arch: cc.ExclusiveScanPlan(
        cc.view(X, MAP), cc.Operator(COMPOSE, types={"Map": MAP}), (1, 2), arch=arch
    ),
    "merge_sort_builtin": lambda arch: cc.MergeSortPlan(X.astype("int8"), op="greater", arch=arch),
    "merge_sort_values": lambda arch: cc.MergeSortPlan(
        X, cc.counting(dtype="int32"), cc.Operator(BY_REMAINDER, state=np.int32(3)), arch=arch
    ),
}
# These came with format version 2.
PLANS = FIRST_PLANS | {
    "for_each_strided": lambda arch: cc.ForEachPlan(X[::2], TRIPLE, arch=arch),
    "unary_transform_state": lambda arch: cc.UnaryTransformPlan(
        X, cc.Operator(SCALE, state=np.float64(0.5)), dtype="float64", arch=arch
    ),
    "binary_transform_builtin": lambda arch: cc.BinaryTransformPlan(X, X, "minus", arch=arch),
    "select_flagged": lambda arch: cc.SelectPlan(X, X > 3, arch=arch),
    "partition_two_way": lambda arch: cc.PartitionPlan(X, ODD, arch=arch),
    "unique_keys": lambda arch: cc.UniqueByKeyPlan(X, arch=arch),
    "reduce_by_key_state": lambda arch: cc.ReduceByKeyPlan(X, X, capped(), arch=arch),
    "reduce_axis": lambda arch: cc.ReducePlan(X.reshape(2, 3), axis=-1, arch=arch),
    "inclusive_scan_offsets": lambda arch: cc.InclusiveScanPlan(X, offsets=[0, 6], arch=arch),
    "argsort_axis": lambda arch: cc.ArgsortPlan(X, "greater", axis=0, arch=arch),
    "histogram_bins": lambda arch: cc.HistogramPlan(X, 3, 0, 9, arch=arch),
    "lower_bound_mixed": lambda arch: cc.LowerBoundPlan(X, X / 2, arch=arch),
}


def plans_in(folder):
    return list(FIRST_PLANS if Path(folder).name in ("v0", "v1") else PLANS)


def failure(*arguments):
    with pytest.raises(cc.Error) as caught:
        cc.reduce(*arguments)
    return caught.value


def error():
    """A throw, caused by a compiler's error, caused by one of CUDA's."""
    thrown = failure(-X, capped(), 0)
    thrown.__cause__ = failure(X, "void f(const int* a, const int* b, int* r) {\n  *r = cc;\n}", 0)
    thrown.__cause__.__cause__ = native = cc.CudaError("no handle", hint="make one")
    native.native = cc.NativeError("driver", 400, "CUDA_ERROR_INVALID_HANDLE", "invalid", False)
    thrown.add_note("in chunk 3")
    return thrown


OTHERS = {"error": error, "operator": capped, "iterator": lambda: every_iterator(X)}


def load(folder, name):
    return pickle.loads((Path(folder) / f"{name}.pickle").read_bytes())


def check_plan(name, plan, xp):
    globals()[f"check_{name}"](plan, xp)


def write(folder):
    Path(folder).mkdir(exist_ok=True)
    samples = {name: make() for name, make in OTHERS.items()}
    for target, arch in TARGETS.items():
        samples |= {f"{target}_{name}": make(arch) for name, make in PLANS.items()}
    for name, sample in samples.items():
        if not (path := Path(folder) / f"{name}.pickle").exists():
            # The oldest protocols make objects in another way.
            path.write_bytes(pickle.dumps(sample, 1 if name == "cpu_reduce_iterators" else 4))


def run(folder, target, module):
    for name in plans_in(folder):
        plan = load(folder, f"{target}_{name}")
        for each in (plan, pickle.loads(pickle.dumps(plan))):
            check_plan(name, each, importlib.import_module(module))
        print(name)


if __name__ == "__main__":
    {"write": write, "run": run}[sys.argv[1]](*sys.argv[2:])
