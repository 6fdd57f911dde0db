"""Dask arrays: the plain call's results and failures, on threads and on a cluster."""

import os
import pickle
import re
import shutil
import signal

import numpy as np
import pytest

import cccl_c as cc

dask = pytest.importorskip("dask")
da = pytest.importorskip("dask.array")
distributed = pytest.importorskip("distributed")

# x -> a * x + b. Composing these does not commute, and the padding tempts NumPy to repack them.
Map = np.dtype([("a", "u2"), ("b", "u4")], align=True)
SOURCE = """void then(const Map* f, const Map* g, Map* r) {
  if (f->a == 0 || g->a == 0) throw std::domain_error("flat on element 1");
  *r = Map{uint16_t(1u * f->a * g->a), (f->b * g->a + g->b) % 65536};
}"""
THEN = cc.Operator(SOURCE, types={"Map": Map})
ABOVE = """void above(const int* limit, const int* x, bool* r) {
  if (*x < 0) throw std::domain_error("negative");
  *r = *x > *limit;
}"""
FOLDS = cc.reduce, cc.inclusive_scan, cc.exclusive_scan
RAGGED = (0, 7, 1, 0, 0, 12, 3, 3, 3, 3, 28, 0)  # 60, in more chunks than one task combines
BLOCKS = (2, 0, 1), (1, 3), (2, 2, 1)
X = np.arange(60, dtype="int32")
LIMIT = 0


@pytest.fixture(autouse=True)
def local_threads():
    """Also once there is a cluster, only a test that asks it computes there."""
    with dask.config.set(scheduler="threads"):
        yield


@pytest.fixture(scope="module")
def compiler_log(tmp_path_factory):
    return tmp_path_factory.mktemp("dask") / "log"


@pytest.fixture(scope="module")
def client(compiler_log):
    """Its workers share no compiled code, and note each use of the compiler."""
    compiler, real = compiler_log.with_name("c++"), os.getenv("CCCL_C_CXX") or shutil.which("c++")
    compiler.write_text(f'#!/bin/sh\necho "$@" >> "{compiler_log}"\nexec "{real}" "$@"\n')
    compiler.chmod(0o700)
    compiler_log.touch()
    cluster = distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=2,
        host="127.0.0.1",
        dashboard_address=None,
        # Without a dashboard there is still an HTTP server, by default on every interface.
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        local_directory=compiler_log.parent,
        env={"CCCL_C_CXX": str(compiler), "CCCL_C_CACHE": "memory"},
    )
    with cluster, distributed.Client(cluster, set_as_default=False) as client:
        yield client


def maps(*shape, flat=None):
    x = np.zeros(shape, Map)
    x["a"].flat, x["b"].flat = 2 * np.arange(x.size) + 3, np.arange(x.size) ** 2
    if flat is not None:
        x["a"].flat[flat] = 0
    return x


def unsized(x):
    chunks = tuple((np.nan,) * n for n in x.numblocks)
    return da.Array(x.dask, x.name, chunks, dtype=x.dtype)


def check(lazy, expected):
    assert isinstance(lazy, da.Array)
    assert (lazy.dtype, lazy.ndim) == (expected.dtype, expected.ndim)
    found = lazy.compute()
    assert type(found) is type(expected)
    np.testing.assert_array_equal(found, expected, strict=True)


def failure(call, *arguments, **options):
    with pytest.raises(cc.Error) as caught:
        call(*arguments, **options)
    return caught.value


def must_not_compute(*_, **__):
    pytest.fail("a Dask collection was computed")


# Results.


@pytest.mark.parametrize("function", FOLDS)
@pytest.mark.parametrize("hide", [lambda x: x, unsized], ids=["sized", "unsized"])
def test_operands_stay_in_order_and_init_is_applied_once(function, hide):
    x = maps(60)
    for init in [(5, 9)] + [None] * (function is cc.reduce):
        check(function(hide(da.from_array(x, (RAGGED,))), THEN, init), function(x, THEN, init))


@pytest.mark.parametrize("axis", [0, 1, (0, 2), (1, 2), (), None])
def test_operands_stay_in_c_order(axis):
    x = maps(3, 4, 5)
    for chunks in BLOCKS, (2, 4, 5):
        check(cc.reduce(da.from_array(x, chunks), THEN, axis=axis), cc.reduce(x, THEN, axis=axis))


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_operands_of_a_scan_stay_in_order_along_an_axis(axis):
    x = maps(3, 4, 5)
    lazy = cc.inclusive_scan(da.from_array(x, BLOCKS), THEN, axis=axis)
    check(lazy, cc.inclusive_scan(x, THEN, axis=axis))


@pytest.mark.parametrize("function", FOLDS)
@pytest.mark.parametrize(
    ("x", "options"),
    [
        (X.astype("int8"), {}),
        (X % 3 == 0, {}),
        (X, {"init": 0.5}),
        (X, {"init": np.int64(1 << 40)}),
        (X * 0.75, {"dtype": "int16"}),
        (X.astype(">i4"), {"op": "maximum", "init": 9}),
        (X + 1, {"op": "logical_and", "init": 5}),
        (np.where(X, 1, 2048).astype("float16"), {}),
    ],
)
def test_types_and_init_are_the_plain_calls(function, x, options):
    check(function(da.from_array(x, (RAGGED,)), **options), function(x, **options))
    cube, options = x.reshape(3, 4, 5), options | {"axis": 2}
    check(function(da.from_array(cube, BLOCKS), **options), function(cube, **options))


def test_empty_arrays_and_scalars():
    nothing = da.from_array(maps(0), ((0, 0, 0),))
    check(cc.reduce(nothing, THEN, (5, 9)), np.array((5, 9), Map)[()])
    check(cc.exclusive_scan(nothing, THEN, (5, 9)), maps(0))
    assert "x is empty" in failure(cc.reduce(nothing, THEN).compute).message
    none = da.from_array(X[:0], ((0, 0),))
    check(cc.select(none, da.from_array(X[:0])), X[:0])
    check(cc.reduce(da.zeros((0, 3), chunks=2), "minimum", axis=0), np.full(3, np.inf))
    check(cc.reduce(cc.reduce(da.from_array(X, 7)), init=1), np.int32(1771))


def test_transforms_and_histogram():
    cube = X.reshape(3, 4, 5)
    x, y, two = da.from_array(cube, BLOCKS), da.from_array(60 - cube, 2), cc.constant(np.int32(2))
    check(cc.unary_transform(x, "negate"), -cube)
    check(cc.binary_transform(x, y, "less"), cube < 30)
    check(cc.binary_transform(x, two, "minus"), cube - 2)
    check(cc.binary_transform(two, y=x, op="minus"), 2 - cube)
    check(cc.histogram(x, 7, 3, 50), cc.histogram(cube, 7, 3, 50))


def test_the_result_of_select_is_an_input():
    x = da.from_array(X, (RAGGED,))
    kept = cc.select(x, cc.Operator(ABOVE, state=np.int32(9)))
    check(cc.select(kept, kept % 2), X[11::2])
    check(cc.select(x, da.from_array(X % 2, 11)), X[1::2])
    check(cc.exclusive_scan(kept), cc.exclusive_scan(X[10:]))
    check(cc.histogram(kept, 2, 0, 60), np.array([20, 30]))


def test_each_call_keeps_its_own_values():
    x, init = da.from_array(X, 7), np.array(1, "int32")
    totals = []
    for limit in 57, 58:
        totals.append(cc.reduce(cc.select(x, cc.Operator(ABOVE, state=np.int32(limit))), init=init))
        init += 1
    assert dask.compute(*totals) == (58 + 59 + 1, 59 + 2)


@pytest.mark.parametrize("function", FOLDS)
def test_a_graph_is_linear_in_the_chunks(function):
    def size(n):
        x = unsized(da.from_array(maps(n), 1))
        return len(pickle.dumps(dict(function(x, THEN, (5, 9)).dask)))

    assert size(1000) < 11 * size(100)


def test_the_manual(root):
    blocks = re.findall(r"```python\n(.*?)```", (root / "docs/dask.md").read_text(), re.DOTALL)
    assert len(blocks) >= 2
    exec("\n".join(blocks), {})


# Refusals.


@pytest.mark.parametrize(
    ("call", "argument"),
    [
        (lambda x: cc.merge_sort(x), "keys"),
        (lambda x: cc.argsort(x), "x"),
        (lambda x: cc.lower_bound(X, x), "values"),
        (lambda x: cc.partition(x, "logical_not"), "x"),
        (lambda x: cc.unique_by_key(x), "keys"),
        (lambda x: cc.reduce_by_key(X, x), "values"),
        (lambda x: cc.for_each(x, "void f(int*) {}"), "x"),
        (lambda x: cc.ReducePlan(x), "x"),
        (lambda x: cc.ReducePlan(X)(x), "x"),
        (lambda x: cc.reduce(cc.reverse(x)), "x"),
        (lambda x: cc.reduce(cc.zip(a=x)), "x.a"),
        (lambda x: cc.reduce([x, x]), "x"),
        (lambda x: cc.reduce([[1, x[0]]]), "x"),
        (lambda x: cc.reduce(dask.delayed(X)), "x"),
        (lambda x: cc.reduce(x.to_dask_dataframe()), "x"),
        (lambda x: cc.reduce(x, init=x[0]), "init"),
        (lambda x: cc.reduce(X, init=x[0]), "init"),
        (lambda x: cc.reduce(maps(1), THEN, (1, x[0])), "init"),
        (lambda x: cc.constant(x[0]), "value"),
        (lambda x: cc.histogram(x, 3, 0, x.max()), "upper"),
        (lambda x: cc.inclusive_scan(X, out=x), "out"),
        (lambda x: cc.inclusive_scan(x, out=X.copy()), "out"),
        (lambda x: cc.reduce(x, stream=0), "stream"),
        (lambda x: cc.reduce(x, offsets=[0, 60]), "offsets"),
        (lambda x: cc.select(x, x, count=np.zeros(1, "int64")), "count"),
        (lambda x: cc.binary_transform(x, cc.counting(), "plus"), "y"),
    ],
)
def test_what_has_no_lazy_form_is_refused(call, argument):
    with dask.config.set(scheduler=must_not_compute):
        error = failure(call, da.from_array(X, 7))
    assert isinstance(error, cc.UnsupportedError) and error.argument == argument
    assert "Dask" in error.message and error.hint and str(error).startswith("cccl_c.")
    assert type(pickle.loads(pickle.dumps(error))) is cc.UnsupportedError


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda x: cc.reduce(x, "minus"), "minus"),
        (lambda x: cc.reduce(x, init=1 << 40), "no value of int32"),
        (lambda x: cc.reduce(x, axis=1), "x has 1 dimension"),
        (lambda x: cc.reduce(da.ma.masked_less(x, 3)), "masked"),
        (lambda x: cc.exclusive_scan(x, THEN), "starts with init"),
        (lambda x: cc.inclusive_scan(x[None]), "2 dimensions"),
        (lambda x: cc.select(X, x), "x is of type ndarray, but predicate is a Dask array"),
        (lambda x: cc.binary_transform(x, x[1:], "plus"), "y has shape (59,), but x has (60,)"),
        (lambda x: cc.binary_transform(unsized(x), x.rechunk(30), "plus"), "not known"),
    ],
)
def test_a_mistake_is_refused_at_the_call(call, words):
    with dask.config.set(scheduler=must_not_compute):
        assert words in failure(call, da.from_array(X, 7)).message


def test_chunks_that_are_not_as_declared_are_refused():
    x = da.from_array(X, 7)
    error = failure(cc.reduce(x.map_blocks(np.sqrt, dtype="int32")).compute)
    assert str(error).startswith("cccl_c.reduce: x has dtype int32, but one of its chunks has f")
    error = failure(cc.binary_transform(x[x > 2], x[x < 57], "plus").compute)
    assert error.argument == "y" and "compute_chunk_sizes" in error.hint


def test_dask_is_not_imported_for_plain_calls(run_python):
    script = "import sys, cccl_c; print(cccl_c.reduce([1, 2]), 'dask' in sys.modules)"
    assert run_python("-c", script) == "3 False\n"


# Failures.


@pytest.mark.parametrize("hide", [lambda x: x, unsized], ids=["sized", "unsized"])
def test_an_index_counts_in_the_whole_array(hide):
    x = hide(da.from_array(X.reshape(3, 4, 5) - 53, BLOCKS))
    with cc.check_mode("deferred"):
        error = failure(cc.binary_transform(x, x, "divides").compute)
    assert (error.index, error.array) == (53, "x") and "on element 53:" in str(error)


@pytest.mark.parametrize(
    ("function", "axis", "segment"),
    [
        (cc.reduce, None, None),
        (cc.reduce, 1, 13),
        (cc.reduce, (0, 2), 2),
        (cc.inclusive_scan, 0, 13),
    ],
)
def test_a_segment_and_a_range_count_in_the_whole_array(function, axis, segment):
    error = failure(
        function(da.from_array(maps(3, 4, 5, flat=53), BLOCKS), THEN, axis=axis).compute
    )
    assert error.segment == segment and 53 in error.range and error.range.start > 20
    place = "" if segment is None else f" in segment {segment},"
    assert f":2{place} on elements {error.range[0]} to {error.range[-1]}: flat" in error.message


def test_a_failure_between_chunks_has_their_range():
    x = da.from_array(maps(20, flat=11), 1)  # a chunk of one element calls no operator
    error = failure(cc.reduce(x, THEN).compute)
    assert error.range == range(8, 16) and "on elements 8 to 15:" in error.message


def test_a_long_text_is_cut_short_of_dasks_limit():
    from cccl_c._dask.job import Job

    with pytest.raises(cc.Error) as caught, Job.of("reduce").running():
        raise cc.CompilationError("long " * 5000)
    sent = distributed.core.error_message(caught.value)["exception_text"]
    assert sent.startswith("CompilationError(") and len(caught.value.message) == 25000


# On a cluster.


def test_a_worker_compiles_an_operator_once(client, compiler_log):
    def builds():
        return compiler_log.read_text().count(" -shared ")

    x, before = maps(600), builds()
    for chunks in 10, 25, 7:
        op = cc.Operator(SOURCE, types={"Map": Map})
        assert client.compute(cc.reduce(da.from_array(x, chunks), op)).result() == cc.reduce(x, op)
    assert builds() - before <= 2 and builds() > 0


def test_a_failure_reaches_the_client_whole(client):
    x = maps(60, flat=41)
    plain = failure(cc.reduce, x, THEN)
    error = failure(client.compute(cc.reduce(unsized(da.from_array(x, (RAGGED,))), THEN)).result)
    assert type(error) is cc.OperatorFailedError and error.range == range(32, 60)
    assert vars(error) == vars(plain) | {"range": error.range, "message": error.message}
    assert error.message.endswith("on elements 32 to 59: flat on element 1")
    assert str(error) == str(plain).replace("elements 0 to", "elements 32 to")


def test_the_check_mode_reaches_the_workers(client):
    # The second chunk's own sum wraps, but no result does before the third.
    x = da.from_array(np.int32([-2, 0, 2, 1, 0, 2]) * 1_000_000_000, 2)
    with cc.check_mode("debug"):
        checked = cc.inclusive_scan(x)
    assert client.compute(cc.inclusive_scan(x)).result()[-1] < 0
    error = failure(client.compute(checked).result)
    assert (error.index, error.array) == (5, "out") and "on element 5 of out" in str(error)


def above_limit(x):
    return x > LIMIT


def test_a_function_travels_with_the_values_at_the_call(client, monkeypatch):
    table, x = np.array([5]), da.from_array(X, 7)
    monkeypatch.setitem(globals(), "LIMIT", 7)
    kept = [cc.select(x, op) for op in (lambda v: v > table[0], lambda v: above_limit(v))]
    table[0] = 0
    monkeypatch.undo()
    assert [each.compute()[0] for each in kept] == [6, 8]


def test_a_function_may_not_write_to_what_it_captures():
    seen = np.zeros(len(X))

    def mark(v):
        seen[v] = 1
        return v

    error = failure(lambda: cc.unary_transform(da.from_array(X, 7), mark).compute(scheduler="sync"))
    assert "writes to seen" in error.message and "Dask" in error.message


def test_a_raise_reaches_the_client_with_its_index(client):
    def invert(v):
        if v == 23:
            raise ValueError(f"{v} is unlucky")
        return -v

    error = failure(cc.unary_transform(da.from_array(X, 7), invert).compute)
    assert (error.index, error.location.file) == (23, __file__) and "23 is unlucky" in error.message


def test_a_worker_is_killed_midway(client, tmp_path):
    marker = tmp_path / "killed"

    def to_maps(sums, block_id=None):
        if block_id == (20,) and not marker.exists():
            marker.write_text(str(os.getpid()))
            os.kill(os.getpid(), signal.SIGKILL)
        result = np.zeros(len(sums), Map)
        result["a"], result["b"] = 2 * sums + 1, sums
        return result

    workers, x = client.run(os.getpid).values(), np.arange(300)
    sums = cc.inclusive_scan(da.from_array(x, 10), init=3)
    total = cc.reduce(sums.map_blocks(to_maps, meta=maps(0)), THEN)
    assert client.compute(total).result() == cc.reduce(to_maps(x.cumsum() + 3), THEN)
    assert int(marker.read_text()) in workers


# CuPy chunks.


@pytest.fixture
def on_gpu():
    cupy = pytest.importorskip("cupy")
    return lambda x, chunks: da.from_array(x, chunks).map_blocks(cupy.asarray)


@pytest.mark.gpu
@pytest.mark.parametrize("function", FOLDS)
def test_folds_of_cupy_chunks(on_gpu, function):
    found = function(on_gpu(X, (RAGGED,)), init=3).compute()
    assert np.array_equal(found if function is cc.reduce else found.get(), function(X, init=3))
    cube = X.reshape(3, 4, 5)
    found = function(on_gpu(cube, BLOCKS), init=3, axis=2).compute()
    assert np.array_equal(found.get(), function(cube, init=3, axis=2))


@pytest.mark.gpu
def test_maps_of_cupy_chunks(on_gpu):
    x = on_gpu(X, (RAGGED,))
    assert np.array_equal(cc.unary_transform(x, "negate").compute().get(), -X)
    assert np.array_equal(cc.select(x, x > 9).compute().get(), X[10:])
    assert cc.histogram(x, 2, 0, 60).compute().tolist() == [30, 30]


@pytest.mark.gpu
def test_cupy_chunks_on_a_cluster(on_gpu, client):
    x = on_gpu(X, 7)
    assert np.array_equal(client.compute(cc.inclusive_scan(x)).result().get(), X.cumsum())
    assert failure(client.compute(cc.binary_transform(x, x - 53, "divides")).result).index == 53


@pytest.mark.gpu
def test_a_lambda_on_cupy_chunks(on_gpu):
    pytest.importorskip("numba_cuda")
    limit = 9
    kept = cc.select(on_gpu(X, 7), lambda x: x > limit)
    limit = 0
    assert np.array_equal(kept.compute().get(), X[10:])
