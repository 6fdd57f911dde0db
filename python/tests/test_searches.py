"""The two bounds and the histogram."""

import bisect
import datetime
import pickle
import tracemalloc
from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import cccl_c as cc


@pytest.mark.parametrize(("n", "shape"), [(0, 4), (9, 0), (1000, (30, 7)), (200_000, 50_000)])
def test_bounds_are_as_numpys(mutable, rng, n, shape):
    data, values = np.sort(rng.integers(0, 500, n)), rng.integers(-5, 505, shape, "int32")
    for function, side in [(cc.lower_bound, "left"), (cc.upper_bound, "right")]:
        result = function(mutable.put(data), mutable.put(values))
        assert isinstance(result, mutable.kind)
        assert_array_equal(mutable.get(result), data.searchsorted(values, side), strict=True)


def test_nan_is_last_in_both_orders(xp):
    values = xp.put(np.array([np.nan, 2, 0.0]))
    for op, data in [("less", [-0.0, 2, 2, np.nan]), ("greater", [2, 2, -0.0, np.nan])]:
        first = cc.lower_bound(xp.put(np.array(data)), values, op).tolist()
        last = cc.upper_bound(xp.put(np.array(data)), values, op).tolist()
        assert first[0] == 3 and np.subtract(last, first).tolist() == [1, 2, 1]


def edges(dtype):
    """Values around those at which some type starts to round or overflows."""
    wholes = [
        s * 2**p + d for p in (0, 7, 11, 24, 31, 53, 63, 64) for d in (-1, 0, 1) for s in (1, -1)
    ]
    if np.dtype(dtype).kind != "f":
        return np.array(
            [x for x in wholes if np.iinfo(dtype).min <= x <= np.iinfo(dtype).max], dtype
        )
    with np.errstate(over="ignore"):
        return np.array([*map(float, wholes), 0.1, -0.5, 1e-7, np.inf, -np.inf], dtype)


@pytest.mark.parametrize(
    ("first", "second"),
    [("int64", "float64"), ("uint64", "int64"), ("int8", "int64"), ("float16", "float64")],
)
def test_mixed_types_compare_exactly(xp, first, second):
    data, values = np.sort(edges(first)), edges(second)
    expected = [bisect.bisect_left(data.tolist(), value) for value in values.tolist()]
    assert cc.lower_bound(xp.put(data), xp.put(values)).tolist() == expected
    if second == "float64":
        assert cc.lower_bound(xp.put(data), xp.put(values * np.nan)).tolist()[0] == len(data)


def test_a_scalar_gives_a_scalar():
    position = cc.upper_bound(np.array([1, 3, 3, 4]), 3)
    assert type(position) is np.int64 and position == 3


def test_strings_and_times_take_the_dtype_of_sorted():
    words, seconds = np.array(["a", "bb", "ccc"]), np.array([0, 86_400, 86_401], "M8[s]")
    assert cc.lower_bound(words, np.array([["b", "d"]])).tolist() == [[1, 3]]
    assert cc.upper_bound(words, "bb") == 2 and cc.lower_bound(words.astype("S3"), b"ccc") == 2
    assert cc.upper_bound(seconds, np.array([1, "NaT"], "M8[D]")).tolist() == [2, 3]
    assert cc.upper_bound(seconds, datetime.datetime(1970, 1, 2)) == 2
    assert cc.lower_bound(seconds - seconds[0], datetime.timedelta(1)) == 1


def test_a_timestamp_keeps_its_nanoseconds():
    pandas = pytest.importorskip("pandas")
    assert cc.lower_bound(np.arange(9).astype("M8[ns]"), pandas.Timestamp(7)) == 7


TABLE = np.arange(1 << 21, dtype="int32").reshape(-1, 1024)


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (lambda: cc.lower_bound(TABLE.ravel()[::2], np.int32(5)), 3),
        (lambda: cc.lower_bound(TABLE.ravel()[::-2], [4.5], "greater"), [TABLE.size // 2 - 2]),
        (lambda: cc.histogram(TABLE.T, 2, -3, 7), [2, 5]),
        (lambda: cc.reduce(TABLE.T, "maximum"), TABLE.size - 1),
        (lambda: cc.reduce(TABLE.T, dtype="float64", axis=(0, 1)), TABLE.sum()),
    ],
)
def test_a_strided_array_is_not_copied_without_need(call, expected):
    call()  # builds
    tracemalloc.start()
    result = call()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert result.tolist() == expected and peak < TABLE.nbytes // 4


def test_a_plan_with_a_comparator_and_out(xp):
    source = (
        "void by(const int* m, const int* a, const int* b, bool* r) { *r = *a / *m < *b / *m; }"
    )
    data, values = (xp.put(np.array(x, "int32")) for x in ([1, 12, 15, 27], [19, 5]))
    plan = cc.UpperBoundPlan(data, values, cc.Operator(source, state=np.int32(10)), out=values)
    assert pickle.loads(pickle.dumps(plan))(data, values, state=np.int32(4)).tolist() == [3, 1]
    assert plan(data, values, out=values) is values and values.tolist() == [3, 1]


@pytest.mark.parametrize(
    ("dtype", "bins", "lower", "upper"),
    [
        ("uint8", 256, 0, 256),
        ("int32", 7, -20, 100),
        ("int32", 4, 0.5, 100.5),
        ("float32", 64, 0, 128),
    ],
)
@pytest.mark.parametrize("shape", [0, (300, 700)])
def test_histograms_are_as_numpys(mutable, rng, dtype, bins, lower, upper, shape):
    host = rng.uniform(0, 256, shape).astype(dtype)
    expected, _ = np.histogram(host[host < float(upper)].astype("float64"), bins, (lower, upper))
    counts = cc.histogram(mutable.put(host), bins, lower, upper)
    assert isinstance(counts, mutable.kind)
    assert_array_equal(mutable.get(counts), expected, strict=True)


def test_the_edges_of_bins(xp):
    floats = xp.put(np.array([0, np.nextafter(np.float32(1), 0), 1, np.nan, -np.inf], "float32"))
    assert cc.histogram(floats, 3, 0, 1).tolist() == [1, 0, 1]
    low = 2**64 - 5
    integers = xp.put(np.array([low - 1, low, low + 3, low + 3, low + 4], "uint64"))
    assert cc.histogram(integers, 4, np.uint64(low), low + 4).tolist() == [1, 0, 0, 2]


def test_a_float_on_an_edge_is_in_the_bin_that_starts_there(xp, rng):
    assert cc.histogram(xp.put(np.arange(490.0)), 10, 0, 490).tolist() == [49] * 10
    assert cc.histogram(xp.put(np.nextafter([2.0, 3.0], 0)), 4, 1, 5).tolist() == [1, 1, 0, 0]
    for step in [*range(1, 120), *rng.random(200).tolist()]:
        bins, below = rng.integers(1, 20, 2).tolist()
        lower, upper = -below * float(step), (bins - below) * float(step)
        width = (Fraction(upper) - Fraction(lower)) / bins
        starts = [Fraction(lower) + i * width for i in range(bins)]
        exact = [float(start) == start for start in starts]
        samples = xp.put(np.array(starts, "float64")[exact])
        assert cc.histogram(samples, bins, lower, upper).tolist() == exact


@pytest.mark.parametrize("dtype", ["int8", "uint8", "bool"])
def test_bytes_are_binned_by_their_values(xp, rng, dtype):
    host = rng.integers(-128, 128, 140_003).astype(dtype)
    for lower, upper in [(-100, 110), (0.5, 112.5)]:
        expected, _ = np.histogram(host[host < upper].astype("float64"), 7, (lower, upper))
        assert cc.histogram(xp.put(host), 7, lower, upper).tolist() == expected.tolist()


def test_a_histogram_plan_takes_other_bins(xp):
    x, out = xp.put(np.arange(10, dtype="int32")), xp.put(np.full(2, 7, "int32"))
    plan = pickle.loads(pickle.dumps(cc.HistogramPlan(x, 2, 0, 6, out=out)))
    assert plan(x, out=out) is out and out.tolist() == [3, 3]
    assert plan(x[::2], 3, upper=12).tolist() == [2, 2, 1]
    with pytest.raises(cc.InvalidArgumentError, match=r"lower is 0\.5.*int64"):
        plan(x, lower=0.5)


X = np.arange(4, dtype="int32")
DAYS = X.astype("M8[D]")


@pytest.mark.parametrize(
    ("call", "kind", "argument", "words"),
    [
        (lambda: cc.lower_bound(X.reshape(2, 2), X), ValueError, "sorted", "2 dimensions"),
        (lambda: cc.lower_bound(X, cc.counting()), ValueError, "values", "no end"),
        (lambda: cc.lower_bound(X, X, out=X[:3].copy()), ValueError, "out", "(4,)"),
        (lambda: cc.lower_bound(X, X, out=X / 2), TypeError, "out", "int64"),
        (lambda: cc.lower_bound(X, X / 2, "less_equal"), TypeError, "values", "exactly"),
        (lambda: cc.upper_bound(DAYS, X.astype("M8[s]")), TypeError, "values", "[D]"),
        (lambda: cc.upper_bound(X.astype("U1"), "12"), TypeError, "values", "U1"),
        (lambda: cc.upper_bound(X, "1"), TypeError, "values", "int32"),
        (lambda: cc.lower_bound(X, X, "right"), ValueError, "op", "upper_bound"),
        (lambda: cc.argsort(X, 1), TypeError, "op", "axis=1"),
        (lambda: cc.reduce(X, offsets=[2, 6]), ValueError, "offsets", ".values, not .flatten()"),
        (lambda: cc.histogram(X, [0, 2, 4], 0, 9), TypeError, "bins", "upper_bound(edges, x)"),
        (lambda: cc.histogram(X, 1000, 0, 2 * 10**17), ValueError, "upper", "floats as bounds"),
        (lambda: cc.lower_bound(X, X / 2, out=X), ValueError, "out", "overlaps sorted"),
        (lambda: cc.histogram(X, 0, 0, 1), ValueError, "bins", "from 1"),
        (lambda: cc.histogram(X, [0, 1], 0, 1), TypeError, "bins", "[0, 1]"),
        (lambda: cc.histogram(X, 2, 1, 1), ValueError, "upper", "lower < upper"),
        (lambda: cc.histogram(X, 2, np.nan, 1), ValueError, "lower", "nan"),
        (lambda: cc.histogram(X, 2, 0, 2**63), ValueError, "upper", "float64"),
        (lambda: cc.histogram(X / 2, 3, 2**53, 2**53 + 1), ValueError, "upper", str(2**53 + 1)),
        (lambda: cc.histogram(DAYS, 2, 0, 1), TypeError, "x", "view"),
        (lambda: cc.histogram(X, 2, 0, 1, out=X.copy()), ValueError, "out", "(2,)"),
        (lambda: cc.histogram(X, 4, 0, 1, out=X / 2), TypeError, "out", "int64"),
    ],
)
def test_mistakes_are_named(call, kind, argument, words):
    with pytest.raises(kind) as caught:
        call()
    assert isinstance(caught.value, cc.Error)
    assert caught.value.argument == argument and words in str(caught.value)


@pytest.mark.gpu
def test_strided_counts_are_refused_on_the_gpu():
    cp = pytest.importorskip("cupy")
    with pytest.raises(cc.UnsupportedError, match="contiguous") as caught:
        cc.histogram(cp.arange(9), 3, 0, 9, out=cp.zeros(6, "int64")[::2])
    assert caught.value.argument == "out"
