"""What a Python function captures: read at each call, kept alive, and never compiled in."""

import ctypes
import functools
import gc
import operator
import pickle
import types
import weakref

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import cccl_c as cc
from cccl_c._functions import compiler

pytest.importorskip("numba")

X = np.arange(5, dtype="int32")
settings = types.ModuleType("settings")


@pytest.fixture
def compilations():
    """Gives how many functions have been compiled, or looked for on disk, since the last call."""
    seen = [compiler.compile_function.cache_info().misses]

    def count():
        seen.append(compiler.compile_function.cache_info().misses)
        return seen[-1] - seen[-2]

    return count


def with_tax(v):
    return v * settings.rate + settings.fees["card"]


def test_new_values_are_read_and_compile_nothing(xp, compilations):
    x = xp.put(X)
    for step, (rate, size) in enumerate([(2.0, 5), (0.25, 9), (-1.0, 7)]):
        settings.rate, settings.fees = rate, {"card": step}
        table, bounds = xp.put(np.arange(size) * rate), (step, np.float32(size))

        def op(v, shift=step * 3):
            return with_tax(v) + table[-1 - v] + shift + bounds[0] * bounds[1]  # noqa: B023

        expected = X * rate + step + (size - 1 - X) * rate + step * 3 + step * size
        assert_array_equal(xp.get(cc.unary_transform(x, op)), expected)
        assert cc.reduce(cc.transform(x, op)) == expected.sum()
        assert compilations() <= (step == 0)


def test_all_else_is_in_the_key(xp):
    def apply(helper, by, name):
        return cc.reduce(cc.transform(cc.zip(a=x, b=x * 2), lambda r: helper(r[name]) * by))

    x = xp.put(X)
    assert apply(lambda v: v, 2, "a") == 20
    assert apply(lambda v: v, 0.25, "a") == 2.5
    assert apply(abs, 2, "b") == 40
    assert apply(lambda v: -v, 2, "b") == -40


def test_an_integer_that_must_be_constant_still_follows_its_value(xp):
    x = xp.put(X)
    for which, total in ((0, 10), (1, 5), (0, 10)):

        def pick(v):
            return (v, v / 2)[which]  # noqa: B023

        assert xp.get(cc.unary_transform(x, pick)).sum() == total
        assert cc.reduce(cc.transform(x, pick)) == total
        assert xp.get(cc.UnaryTransformPlan(x, pick)(x)).sum() == total


def test_arrays_of_any_layout_and_library(mutable):
    grid = np.arange(60.0).reshape(6, 10)
    strided, scalar = mutable.put(grid)[1:, ::3].T, mutable.put(np.array(0.5))
    host, listed = grid.astype(">f4")[::-1, 0], [3, 1, 4, 1, 5]

    def op(v):
        return strided[2, v] * scalar + strided.shape[0] + host[v] + listed[v]

    expected = grid[1:, 6] / 2 + 4 + host[:5] + listed
    assert_array_equal(mutable.get(cc.unary_transform(mutable.put(X), op)), expected)


@pytest.mark.parametrize("size", [10, 100_000])
def test_a_host_array_is_read_anew_on_either_target(xp, size):
    table = np.zeros(size)
    for value in (1, 2):
        table[3] = value
        assert cc.reduce(cc.transform(xp.put(X), lambda v: table[v])) == value


@pytest.mark.parametrize("bad", [4, -5, 1 << 40])
def test_an_index_out_of_bounds_is_a_failure(xp, bad):
    table = xp.put(np.ones((2, 4)))
    with pytest.raises(cc.OperatorFailedError) as caught:
        cc.unary_transform(xp.put(np.array([0, -4, bad, 3])), lambda v: table[1, v])
    assert f"index {bad} is out of bounds for axis 1 of table with size 4" in caught.value.message
    assert (caught.value.index, caught.value.location.file) == (2, __file__)


def test_a_captured_array_can_be_written_and_places_the_call(xp):
    squares = xp.put(np.zeros(5, "int64"))

    def store(i):
        squares[i] = i * i

    cc.for_each(cc.counting(n=5), store)
    assert squares.tolist() == [0, 1, 4, 9, 16]
    assert isinstance(cc.unary_transform(cc.counting(n=2), lambda i: squares[i]), xp.kind)
    squares = np.broadcast_to(0, 5)
    with pytest.raises(cc.CompilationError, match=r"writes to squares .* read-only"):
        cc.for_each(xp.put(X), store)


def test_an_array_that_the_call_overwrites_is_read_as_it_was(xp):
    x = xp.put(np.arange(300_000))
    cc.unary_transform(x, lambda v: x[-1 - v], out=x)
    assert_array_equal(xp.get(x), np.arange(300_000)[::-1])
    cc.inclusive_scan(cc.transform(cc.counting(n=len(x)), lambda i: x[-1 - i]), "maximum", out=x)
    assert_array_equal(xp.get(x), np.arange(300_000))


@pytest.mark.gpu
def test_a_gpu_array_is_refused_for_data_on_the_host():
    table = pytest.importorskip("cupy").ones(5)
    with pytest.raises(cc.InvalidArgumentError, match="captures table, which is on GPU 0"):
        cc.unary_transform(X, lambda v: table[v])


def test_a_plain_call_keeps_no_array_alive():
    def run(table):
        cc.unary_transform(X, lambda v: table[v] - 17)
        return weakref.ref(table)

    table = run(np.ones(5))
    gc.collect()
    assert table() is None


def test_a_plan_follows_its_captures_and_keeps_them_alive(xp):
    x, table, by = xp.put(X), xp.put(np.arange(5.0)), 2
    plan = cc.UnaryTransformPlan(x, lambda v: table[v] * by)
    table, by = xp.put(np.arange(6.0) + 10), 0.5
    assert plan(x).tolist() == [5, 5.5, 6, 6.5, 7]
    table, by = None, 1.0
    gc.collect()
    others = [xp.put(np.full(6, -1.0)) for _ in range(9)]
    assert plan(x).tolist() == [10, 11, 12, 13, 14] != others[0].tolist()
    with pytest.raises(cc.TypeMismatchError, match="state"):
        plan(x, state=np.float64(1))


def test_a_pickled_plan_carries_its_code_and_captures(xp, run_python, tmp_path):
    x, table, by = xp.put(X), xp.put(np.arange(10.0))[::2], 3
    plan = cc.UnaryTransformPlan(x, lambda v: table[v] * by)
    by = 4
    (tmp_path / "plan").write_bytes(pickle.dumps((plan, x)))
    code = f"""
import pickle, sys
plan, x = pickle.loads(pickle.dumps(pickle.load(open({str(tmp_path / "plan")!r}, "rb"))))
print(plan(x).tolist(), "numba.core" in sys.modules)"""
    assert run_python("-c", code, CCCL_C_CACHE="off") == "[0.0, 8.0, 16.0, 24.0, 32.0] False\n"


@pytest.mark.gpu
def test_a_plan_runs_on_both_targets_and_in_a_graph():
    cupy, table = pytest.importorskip("cupy"), np.arange(5.0)
    plan, x, out = cc.UnaryTransformPlan(X, lambda v: table[v] * 3), cupy.asarray(X), cupy.zeros(5)
    only_cpu = pickle.loads(pickle.dumps(plan))
    with pytest.raises(cc.UnsupportedError, match="only for the CPU"):
        only_cpu(x)
    with cupy.cuda.Stream() as stream:
        assert plan(x).tolist() == plan(X).tolist() == [0, 3, 6, 9, 12]
        stream.begin_capture()
        plan(x, out=out)
        stream.end_capture().launch(stream)
        plan.synchronize()
    assert out.tolist() == pickle.loads(pickle.dumps(plan))(x).tolist() == [0, 3, 6, 9, 12]


@pytest.mark.parametrize("arch", [None, "sm_90"])
def test_a_second_process_compiles_nothing(run_python, tmp_path, request, arch):
    if arch:
        request.getfixturevalue("compiles_for_gpu")
        pytest.importorskip("numba_cuda")
    code = f"""
import ctypes, sys, numpy as np, cccl_c as cc
table, x = np.arange(float(sys.argv[1])), np.arange(3)
def helper(v): return table[v] + len(table)
plan = cc.UnaryTransformPlan(x, lambda v: helper(v), arch={arch!r})
misses = ctypes.c_uint64()
ctypes.CDLL(cc.library_path()).cccl_cache_get_counter(2, ctypes.byref(misses))
print("numba.core" in sys.modules, misses.value, {arch!r} or plan(x).sum())"""
    cache = {"CCCL_C_CACHE_DIR": str(tmp_path / "cache")}
    assert run_python("-c", code, "3", **cache).startswith("True")
    assert run_python("-c", code, "4", **cache) == f"False 0 {arch or 15.0}\n"


ROWS = np.dtype([("a", "i4"), ("b", "f8")])


def test_only_writable_memory_is_written():
    def bump(i):
        row = table[i] if i else spare[0]
        row.b += 1

    spare, table = np.zeros(1, ROWS), np.zeros(5, ROWS)
    cc.for_each(X.copy(), bump)
    assert table["b"].tolist() == [0, 1, 1, 1, 1] and spare["b"] == 1
    for table in (np.broadcast_to(spare, 5), np.zeros(5, ROWS.newbyteorder())):  # noqa: B007
        with pytest.raises(cc.CompilationError, match="writes to table"):
            cc.for_each(X.copy(), bump)

    def loses(i):
        record["b"] = i

    record = spare[0]
    with pytest.raises(cc.CompilationError, match=r"writes to record .* only a copy"):
        cc.for_each(X.copy(), loses)


def test_rows_and_misaligned_columns_are_written_where_they_are():
    grid, column = np.zeros((5, 2)), np.zeros(5, ROWS)["b"]

    def write(i):
        grid[i].fill(i)
        column[i] = i

    def update(i):
        row = grid[i]
        row += 1

    cc.for_each(X.copy(), write)
    assert grid[:, 1].tolist() == column.tolist() == X.tolist()
    with pytest.raises(cc.CompilationError, match="with no subscript"):
        cc.for_each(X.copy(), update)


def test_writing_one_array_leaves_the_others_as_they_were(xp):
    x, seen = xp.put(np.arange(300_000)), xp.put(np.zeros(300_000, "bool"))

    def mirror(v):
        seen[v] = True
        return x[-1 - v]

    cc.unary_transform(x, mirror, out=x)
    assert_array_equal(xp.get(x), np.arange(300_000)[::-1])
    assert xp.get(seen).all()


@pytest.mark.parametrize("bad", [4, -1])
def test_a_flat_index_is_checked(bad):
    grid = np.arange(4).reshape(2, 2)
    assert cc.unary_transform(X[:4], lambda i: grid.flat[i]).tolist() == [0, 1, 2, 3]
    with pytest.raises(cc.OperatorFailedError, match=f"index {bad} is out of bounds"):
        cc.unary_transform(np.int32([0, bad]), lambda i: grid.flat[i])


def test_a_list_keeps_its_meaning_or_is_refused():
    numbers, pairs = [1, 2, 3], [(2**53 + 1, 0.5), (3, 1.5)]
    assert cc.unary_transform(X[:2], lambda i: pairs[i][0] + (i in numbers)).tolist() == [
        2**53 + 1,
        4,
    ]
    with pytest.raises(cc.CompilationError, match="computes with all of numbers"):
        cc.unary_transform(X, lambda v: len(numbers * 2) + v)


def test_a_plan_sees_a_none_that_its_function_tests_for():
    limit = 1
    plan = cc.UnaryTransformPlan(X, lambda v: v if limit is None else min(v, limit))
    assert plan(X).max() == 1
    limit = None
    assert plan(X).max() == 4


def test_what_numba_does_not_know_is_named():
    config, erf = {"a": 1}, ctypes.CDLL("libm.so.6").erf
    for op, words in [
        (lambda v: config.get("a", 3), r"captures.py:\d+: config.get is a builtin_function"),
        (lambda v: erf(v), "erf is a _FuncPtr"),
        (functools.partial(operator.mul, 3), "op is a partial"),
    ]:
        with pytest.raises(cc.CompilationError, match=words):
            cc.unary_transform(X, op)


def test_each_kind_of_change_is_seen_by_the_next_call():
    grid = np.arange(10.0)
    for table, by, apply in [
        (grid, 2, abs),
        (grid + 1, -3, abs),
        (grid[::2], -3, abs),
        (grid.astype(">f8"), -3, abs),
        (grid.astype("f4"), -3, abs),
        (grid, np.float32(0.5), abs),
        (grid, 1 << 63, abs),
        (grid, -3, abs),
        (grid, -3, float),
    ]:
        for _ in range(2):
            found = cc.unary_transform(X, lambda v: apply(table[v] * by))  # noqa: B023
            assert found.tolist() == [apply(table[v] * by) for v in X]
