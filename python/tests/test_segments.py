"""`axis=`, `offsets=` and `argsort`."""

import itertools
import pickle
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import cccl_c as cc

MAP = np.dtype([("a", "u4"), ("b", "u4")])
COMPOSE = """struct Map { uint32_t a, b; };
void compose(const Map* f, const Map* g, Map* r) { *r = {g->a * f->a, g->a * f->b + g->b}; }"""


def same(xp, result, expected):
    assert isinstance(result, xp.kind)
    assert_array_equal(xp.get(result), expected, strict=True)


def check_axis(xp, x, host, axis):
    sums, order = host.cumsum(axis, "int32"), np.argsort(host, axis, kind="stable")
    same(xp, cc.reduce(x, axis=axis), host.sum(axis, "int32"))
    same(xp, cc.inclusive_scan(x, axis=axis), sums)
    same(xp, cc.exclusive_scan(x, init=5, axis=axis), sums - host + 5)
    same(xp, cc.merge_sort(x, axis=axis), np.sort(host, axis))
    same(xp, cc.argsort(x, axis=axis), order)


@pytest.mark.parametrize("shape", [(3, 5000), (700, 4, 33), (1, 9, 1), (0, 3), (4, 0, 2)])
def test_every_axis_is_as_numpys(mutable, rng, shape):
    host = rng.integers(-50, 50, shape, "int32")
    for axis in range(-1, len(shape)):
        check_axis(mutable, mutable.put(host), host, axis)


@pytest.mark.parametrize("order", list(itertools.permutations(range(3)))[1:])
def test_transposed_arrays(mutable, rng, order):
    host = rng.integers(-50, 50, (5, 6, 7), "int32")
    x = mutable.put(host)
    x, host = getattr(x, "permute", x.transpose)(order), host.transpose(order)
    for axis in range(3):
        check_axis(mutable, x, host, axis)


def test_fortran_order_is_not_copied(rng):
    x = np.asfortranarray(rng.integers(0, 9, (500, 400), "int32"))
    cc.reduce(x, axis=0)
    tracemalloc.start()
    sums = cc.reduce(x, axis=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.nbytes / 4 and (sums == x.sum(0)).all()
    assert cc.inclusive_scan(x, axis=0).flags.f_contiguous


def test_strided_inputs_and_outputs(xp, rng):
    host = rng.integers(-50, 50, (8, 6, 10), "int32")
    x, whole = xp.put(host), xp.put(np.zeros((5, 12, 4), "int32"))
    x, host, out = x[::-2, :, ::2], host[::-2, :, ::2], whole[:, ::2].T
    for axis in range(3):
        assert cc.inclusive_scan(x, axis=axis, out=out) is out
        same(xp, out, host.cumsum(axis, "int32"))
    assert not xp.get(whole)[:, 1::2].any()
    cc.merge_sort(x, axis=1, out=x)
    same(xp, x, np.sort(host, 1))


@pytest.mark.parametrize("axis", [(0, 1), (-1, 1), (0, 2), (3, 0, 1), ()])
def test_reduce_takes_several_axes(xp, rng, axis):
    host = rng.integers(-50, 50, (3, 4, 5, 6), "int32")
    same(xp, cc.reduce(xp.put(host), axis=axis), host.sum(axis, "int32"))
    out = xp.put(np.zeros_like(host.T.sum(axis, "int32"), order="C"))
    same(xp, cc.reduce(xp.put(host).T, axis=axis, out=out), host.T.sum(axis, "int32"))


def test_no_axis_left_gives_a_scalar():
    total = cc.reduce(np.arange(4, dtype="int32"), axis=np.int8(0))
    assert type(total) is np.int32 and total == 6


def test_values_follow_their_keys(xp, rng):
    host, values = rng.integers(0, 9, (2, 40, 30), "int32")
    order = np.argsort(host, 0, kind="stable")
    keys, moved = cc.merge_sort(xp.put(host), xp.put(values), axis=0)
    same(xp, keys, np.sort(host, 0))
    same(xp, moved, np.take_along_axis(values, order, 0))


def folded(maps):
    a, b = 1, 0
    for c, d in maps.tolist():
        a, b = c * a % 2**32, (c * b + d) % 2**32
    return a, b


def test_operands_keep_their_order_with_no_init(xp, rng):
    maps = (rng.integers(0, 2**32, (6, 800), "uint32") | 1).view(MAP)
    columns = cc.zip(a=xp.put(maps["a"].copy()), b=xp.put(maps["b"].copy()))
    a, b = cc.reduce(columns, COMPOSE, axis=1)
    assert list(zip(a.tolist(), b.tolist(), strict=True)) == list(map(folded, maps))

    flat, offsets = cc.view(xp.put(maps.view("uint32")), MAP), xp.put(np.arange(7) * 400)
    results = cc.reduce(flat, COMPOSE, offsets=offsets)
    assert xp.get(results["b"].copy()).tolist() == b.tolist()
    with pytest.raises(cc.InvalidArgumentError, match="segment 1"):
        cc.reduce(flat, COMPOSE, offsets=xp.put(np.array([0, 4, 4])))


def by_segment(function, x, offsets, rest):
    result = rest.copy()
    for start, end in itertools.pairwise(offsets):
        result[start:end] = function(x[start:end], start)
    return result


@pytest.mark.parametrize(("n", "segments"), [(0, 3), (50, 0), (50, 80), (70_000, 40)])
def test_offsets_are_as_a_loop(mutable, rng, n, segments):
    """They leave out the first elements and the last, which keep their values."""
    host = rng.integers(-50, 50, n, "int32")
    cuts = np.sort(rng.integers(n // 9, n - n // 9 + 1, segments + 1))
    x, offsets, rows = mutable.put(host), mutable.put(cuts), np.arange(n)
    sums = np.array([host[a:b].sum() for a, b in itertools.pairwise(cuts)], "int32")
    order = by_segment(lambda s, start: start + np.argsort(s, kind="stable"), host, cuts, rows)
    keys, values = cc.merge_sort(x, mutable.put(rows), offsets=offsets)
    for result, expected in [
        (cc.reduce(x, offsets=offsets), sums),
        (
            cc.inclusive_scan(x, offsets=offsets),
            by_segment(lambda s, _: s.cumsum(), host, cuts, host),
        ),
        (
            cc.exclusive_scan(x, offsets=offsets, dtype="int64"),
            by_segment(lambda s, _: s.cumsum() - s, host, cuts, host.astype("int64")),
        ),
        (keys, host[order]),
        (values, order),
        (cc.argsort(x, offsets=offsets), order),
    ]:
        same(mutable, result, expected)


def test_out_is_written_only_in_segments(xp):
    x, offsets = xp.put(np.array([9, 8, 7, 6, 5], "int32")), xp.put(np.array([1, 3, 4]))
    out = xp.put(np.zeros(5, "int32"))
    assert cc.inclusive_scan(x, offsets=offsets, out=out).tolist() == [0, 8, 15, 6, 0]
    assert cc.merge_sort(x, offsets=offsets, out=x).tolist() == [9, 7, 8, 6, 5]


def test_records_in_no_segment_are_kept():
    names = np.array([b"z", b"yy", b"x", b"w"])
    assert cc.merge_sort(names, offsets=[1, 3]).tolist() == [b"z", b"x", b"yy", b"w"]


def test_offsets_may_be_an_iterator(xp):
    x = xp.put(np.arange(12, dtype="int32"))
    assert cc.reduce(x, offsets=cc.counting(2, 3, n=4)).tolist() == [9, 18, 27]


@pytest.mark.parametrize("function", [cc.reduce, cc.inclusive_scan, cc.merge_sort, cc.argsort])
@pytest.mark.parametrize("bad", [-1, 6, 1 << 40])
def test_offsets_outside_the_array_are_refused(xp, function, bad):
    x = xp.put(np.arange(100, dtype="int32"))[:5]
    with pytest.raises(cc.InvalidArgumentError, match=f"segment 1.*{bad}") as caught:
        function(x, offsets=xp.put(np.array([0, 2, bad])))
    assert caught.value.argument == "offsets"
    assert cc.reduce(x) == 10


def test_argsort_is_stable_with_nan_last(mutable, rng):
    host = rng.choice(np.array([np.nan, -1, -0.0, 0, 2], "float32"), 300_000)
    same(mutable, cc.argsort(mutable.put(host), "greater"), np.argsort(-host, kind="stable"))


def test_argsort_of_columns(xp, rng):
    first, second = rng.integers(0, 9, (2, 500), "int32")
    same(xp, cc.argsort(cc.zip(xp.put(first), xp.put(second))), np.lexsort((second, first)))


def test_plans_take_other_shapes_axes_and_offsets(xp, rng):
    host = rng.integers(-50, 50, (7, 9), "int32")
    x, offsets = xp.put(host), xp.put(np.array([0, 9, 63]))
    plans = (
        cc.ReducePlan(x[:2], axis=1),
        cc.MergeSortPlan(x[:2], axis=-1),
        cc.InclusiveScanPlan(x[0], offsets=offsets[:2]),
    )
    total, sort, scan = pickle.loads(pickle.dumps(plans))
    same(xp, total(x), host.sum(1, "int32"))
    same(xp, total(x, axis=0, init=3), host.sum(0, "int32") + 3)
    same(xp, sort(x, axis=0), np.sort(host, 0))
    assert scan(x.ravel(), offsets=offsets)[-1] == host[1:].sum()
    for call, words in [
        (lambda: scan(x[0]), "with offsets"),
        (lambda: total(x[0], offsets=offsets), "without offsets"),
        (lambda: cc.ReducePlan(x)(x, axis=0), "without axis"),
    ]:
        with pytest.raises(cc.TypeMismatchError, match=words):
            call()


X = np.arange(6, dtype="int32").reshape(2, 3)
CUBE = X.reshape(1, 2, 3)


@pytest.mark.parametrize(
    ("call", "kind", "argument", "words"),
    [
        (lambda: cc.reduce(X, axis=2), ValueError, "axis", "2 dimensions"),
        (lambda: cc.merge_sort(X, axis=-3), ValueError, "axis", "from -2 to 1"),
        (lambda: cc.reduce(X, axis=(1, -1)), ValueError, "axis", "twice"),
        (lambda: cc.reduce(X, axis=1.0), TypeError, "axis", "1.0"),
        (lambda: cc.reduce(X, axis=True), TypeError, "axis", "True"),
        (lambda: cc.inclusive_scan(X, axis=(0, 1)), TypeError, "axis", "only reduce"),
        (lambda: cc.reduce(cc.zip(CUBE), axis=(0, 2)), NotImplementedError, "axis", "adjacent"),
        (lambda: cc.argsort(X), ValueError, "x", "axis="),
        (lambda: cc.reduce(X, axis=0, out=X[0, :2]), ValueError, "out", "(3,)"),
        (lambda: cc.inclusive_scan(X, axis=0, out=X.T.copy()), ValueError, "out", "(2, 3)"),
        (lambda: cc.merge_sort(X, X.ravel(), axis=0), ValueError, "values", "(6,)"),
        (lambda: cc.reduce(cc.zip(X, X.T), axis=0), ValueError, "x", "(3, 2)"),
        (lambda: cc.reduce(cc.counting(), axis=0), ValueError, "x", "no end"),
        (lambda: cc.reduce(X, axis=0, offsets=[0]), ValueError, "offsets", "both"),
        (lambda: cc.reduce(X, offsets=X[0]), ValueError, "x", "2 dimensions"),
        (lambda: cc.reduce(X[0], offsets=X), ValueError, "offsets", "2 dimensions"),
        (lambda: cc.reduce(X[0], offsets=X[0, :0]), ValueError, "offsets", "[0]"),
        (lambda: cc.reduce(X[0], offsets=[0.0, 1.0]), TypeError, "offsets", "float64"),
        (lambda: cc.reduce(X[0], offsets=cc.counting()), ValueError, "offsets", "no end"),
        (lambda: cc.reduce(X[0], offsets=[0, 1], out=X[1]), ValueError, "out", "(1,)"),
        (lambda: cc.argsort(X[0], out=X[1]), TypeError, "out", "int64"),
    ],
)
def test_mistakes_are_named(call, kind, argument, words):
    with pytest.raises(kind) as caught:
        call()
    assert isinstance(caught.value, cc.Error)
    assert caught.value.argument == argument and words in str(caught.value)


@pytest.mark.parametrize("shape", [(70, 300), (5000, 1), (1, 5000)])
def test_columns_of_bools_and_segments_of_one(xp, rng, shape):
    host = rng.random(shape) < 0.02
    for axis, name in itertools.product((0, 1), ("maximum", "logical_and", "logical_or")):
        for x in (host, ~host):
            same(xp, cc.reduce(xp.put(x), name, axis=axis), getattr(np, name).reduce(x, axis))
    same(xp, cc.reduce(xp.put(host), init=3, axis=1), host.sum(1) + 3)


def test_only_what_commutes_is_reduced_in_the_order_of_memory(rng):
    cube = rng.integers(0, 99, (3, 4, 5)).transpose(2, 0, 1)
    for axes in itertools.combinations(range(3), 2):
        assert_array_equal(cc.reduce(cube, axis=axes), cube.sum(axes))
    maps = rng.integers(1, 99, (3, 8), "uint32").view(MAP).T
    expected = cc.reduce(maps.copy(), COMPOSE)
    assert cc.reduce(maps, COMPOSE) == cc.reduce(maps, COMPOSE, axis=(0, 1)) == expected
    assert np.signbit(cc.reduce(np.array([[-1, 0.0], [-0.0, -1]]).T, "maximum"))


@pytest.mark.parametrize("swapped", [0, 128, 129, 65_536, 139_999])
def test_keys_that_are_in_order_but_for_one_pair(xp, swapped):
    keys = np.arange(140_000)
    if swapped:
        keys[swapped - 1 : swapped + 1] = swapped, swapped - 1
    same(xp, cc.argsort(xp.put(keys)), keys)
    same(xp, cc.argsort(xp.put(-keys), "greater"), keys)


@pytest.mark.parametrize("shape", [(67, 128), (67, 256), (1000, 1030)])
def test_the_cpu_sums_columns_through_an_iterator_to_the_same_bits(rng, shape):
    x = rng.standard_normal(shape, "f4")
    copies = cc.transform(x, "void same(const float* a, float* r) { *r = *a; }")
    assert_array_equal(cc.reduce(copies, axis=0), cc.reduce(x, axis=0), strict=True)


@pytest.mark.parametrize("length", [2, 5, 15, 16, 17, 40, 64, 65])
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_the_cpu_keeps_the_first_of_equal_extremes_in_short_rows(rng, length, dtype):
    odds = [0.2, 0.2, 0.3, 0.26, 0.02, 0.02]
    x = rng.choice([0.0, -0.0, -1.0, -2.0, np.nan, -np.nan], (300, length), p=odds).astype(dtype)
    for op, rows, place in (("maximum", x, np.argmax), ("minimum", -x, np.argmin)):
        first = rows[np.arange(len(rows)), place(rows, axis=1)]
        assert cc.reduce(rows, op, axis=1).tobytes() == first.tobytes()
        narrow = np.stack([rows, rows], axis=2)
        assert cc.reduce(narrow, op, axis=1).tobytes() == first.repeat(2).tobytes()
