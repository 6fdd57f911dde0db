import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import cccl_c as cc

UFUNCS = {
    "plus": np.add,
    "multiplies": np.multiply,
    "minimum": np.minimum,
    "maximum": np.maximum,
    "bit_and": np.bitwise_and,
    "bit_or": np.bitwise_or,
    "bit_xor": np.bitwise_xor,
}


@pytest.mark.parametrize("n", [0, 1, 1000, 300_001])
def test_results_are_of_the_inputs_kind(library, rng, n):
    host = rng.integers(-1000, 1000, n, dtype="int32")
    x = library.put(host)
    total = cc.reduce(x)
    assert type(total) is np.int32 and total == host.sum()
    keys, values = cc.merge_sort(x, library.put(np.arange(n, dtype="float32")), "greater")
    order = np.argsort(-host, kind="stable")
    for result, expected in [
        (cc.inclusive_scan(x), host.cumsum(dtype="int32")),
        (cc.exclusive_scan(x), host.cumsum(dtype="int32") - host),
        (cc.merge_sort(x), np.sort(host)),
        (keys, host[order]),
        (values, order.astype("float32")),
    ]:
        assert isinstance(result, library.kind)
        assert_array_equal(library.get(result), expected, strict=True)
    assert_array_equal(library.get(x), host)


def test_repeated_calls_give_separate_results(mutable, rng):
    hosts = [rng.integers(0, 99, 500).astype(dtype) for dtype in ["int32"] * 4 + ["float32"] * 4]
    results = [
        (cc.reduce(x), cc.inclusive_scan(x), cc.merge_sort(x), *cc.merge_sort(-x, x))
        for x in map(mutable.put, hosts)
    ]
    for host, (total, *arrays) in zip(hosts, results, strict=True):
        assert_array_equal(total, host.sum(dtype=host.dtype), strict=True)
        expected = host.cumsum(), np.sort(host), np.sort(-host), -np.sort(-host)
        assert_array_equal(list(map(mutable.get, arrays)), expected)


@pytest.mark.parametrize("dtype", ["int8", "uint16", "int32", "uint64"])
@pytest.mark.parametrize("op", UFUNCS)
def test_builtins_and_their_identities(rng, op, dtype):
    x = rng.integers(0, 256, 40).astype(dtype) | 1
    expected = UFUNCS[op].accumulate(x, dtype=dtype)
    assert cc.reduce(x, op) == expected[-1]
    assert_array_equal(cc.inclusive_scan(x, op), expected, strict=True)
    assert_array_equal(cc.exclusive_scan(x, op)[1:], expected[:-1])
    assert_array_equal(UFUNCS[op](cc.reduce(x[:0], op), x), x)


def test_repeated_calls_follow_init_and_dtype():
    for dtype, init in [("int8", 1), ("int8", 2), ("int8", 3), ("int8", 4), ("int16", 300)]:
        assert cc.reduce(np.ones(5, dtype), init=init) == init + 5


def test_identities_of_floats_and_bools():
    assert cc.reduce(np.empty(0, "float16"), "minimum") == np.inf
    assert cc.reduce(np.array([-np.inf]), "maximum") == -np.inf
    flags = np.array([True, False, True])
    assert (cc.reduce(flags, "logical_and"), cc.reduce(flags, "logical_or")) == (False, True)
    assert cc.reduce(flags[::2], "bit_and") and cc.reduce(flags[::2], "minimum")


def test_init_comes_first(xp):
    x = xp.put(np.arange(1, 5))
    assert cc.reduce(x, "plus", 100) == 110
    assert xp.get(cc.inclusive_scan(x, "plus", 100)).tolist() == [101, 103, 106, 110]
    assert xp.get(cc.exclusive_scan(x, "plus", 100)).tolist() == [100, 101, 103, 106]


@pytest.mark.parametrize(
    ("dtype", "options", "expected"),
    [
        ("int8", {}, np.int8(44)),
        ("int8", {"dtype": "int64"}, np.int64(300)),
        ("int8", {"init": np.int32(0)}, np.int32(300)),
        ("int8", {"init": 0.5}, np.float64(300.5)),
        ("float64", {"init": np.int8(1)}, np.float64(301)),
        ("float32", {"init": 0.5}, np.float32(300.5)),
        ("bool", {}, np.int64(3)),
    ],
)
def test_the_result_type(dtype, options, expected):
    assert_array_equal(cc.reduce(np.full(3, 100, dtype), **options), expected, strict=True)


def test_a_wider_out_widens_the_sum(xp):
    out = xp.put(np.zeros(3, "int64"))
    cc.inclusive_scan(xp.put(np.full(3, 100, "int8")), out=out)
    assert xp.get(out).tolist() == [100, 200, 300]


def test_float16_sums_do_not_stall(xp):
    x = xp.put(np.ones(10_000, "float16"))
    assert_array_equal(cc.reduce(x), np.float16(10_000), strict=True)
    assert_array_equal(xp.get(cc.inclusive_scan(x)), np.arange(1, 10_001).astype("float16"))


def test_out_is_filled_and_returned(mutable, rng):
    host = rng.integers(0, 50, 5000, dtype="int32")
    x, rows = mutable.put(host), mutable.put(np.arange(5000, dtype="int32"))
    total = mutable.put(np.int32(0))
    assert cc.reduce(x, out=total) is total and mutable.get(total) == host.sum()
    keys, values = cc.merge_sort(x, rows, out=(x, rows))
    assert keys is x and values is rows
    assert_array_equal(mutable.get(rows), np.argsort(host, kind="stable"))
    assert cc.inclusive_scan(x, out=x) is x
    assert_array_equal(mutable.get(x), np.sort(host).cumsum())


def test_sort_puts_nan_last(xp):
    x = xp.put(np.array([1, np.nan, -2, 3], "float32"))
    assert_array_equal(xp.get(cc.merge_sort(x, op="greater")), [3, 1, -2, np.nan])


def test_complex(mutable, rng):
    host = np.exp(1j * rng.integers(0, 20, 500))
    x = mutable.put(host)
    assert_allclose(cc.reduce(x, init=2j), host.sum() + 2j)
    assert_allclose(mutable.get(cc.inclusive_scan(x, "multiplies")), host.cumprod())
    assert_array_equal(mutable.get(cc.merge_sort(x)), np.sort(host))


def test_records_strings_and_dates_sort_as_in_numpy(rng):
    x = np.zeros(2000, [("s", "S2"), ("u", "U1"), ("day", "M8[D]"), ("h", "f2"), ("n", "u1")])
    x["s"], x["u"] = rng.choice([b"a", b"ab", b"\xff"], 2000), rng.choice(["z", "é", "€"], 2000)
    x["day"] = rng.choice(np.array(["NaT", "1960-01-01", "2020-01-01"], "M8[D]"), 2000)
    x["h"], x["n"] = rng.choice([np.nan, -1, -0.0, 0, 2, np.inf], 2000), rng.integers(0, 256, 2000)
    order = np.lexsort([x[name] for name in reversed(x.dtype.names)])
    assert cc.merge_sort(x).tobytes() == x[order].tobytes()


def test_values_may_have_any_plain_dtype():
    _, names = cc.merge_sort([3, 1, 2], np.array(["three", "one", "two"]))
    assert names.tolist() == ["one", "two", "three"]


X = np.arange(4, dtype="int32")


@pytest.mark.parametrize(
    ("call", "kind", "argument", "words"),
    [
        (lambda: cc.reduce(X, "sum"), ValueError, "op", "did you mean 'plus'"),
        (lambda: cc.reduce(X, "maximun"), ValueError, "op", "did you mean 'maximum'"),
        (lambda: cc.reduce(X, np), TypeError, "op", "module"),
        (lambda: cc.reduce(X * 1j, "minimum"), TypeError, "op", "complex128"),
        (lambda: cc.reduce(X, init=1 << 40), ValueError, "init", "1099511627776"),
        (lambda: cc.reduce(X, init=0.5, dtype="int32"), ValueError, "init", "0.5"),
        (lambda: cc.reduce(X / 2, init=np.complex64(1j)), ValueError, "init", "complex"),
        (lambda: cc.merge_sort(X, "greater"), TypeError, "values", "op="),
        (lambda: cc.counting("1"), TypeError, "start", "'1'"),
        (lambda: cc.reduce(X, init=[1, 2]), ValueError, "init", "[1, 2]"),
        (lambda: cc.reduce(X, dtype="flaot"), TypeError, "dtype", "flaot"),
        (lambda: cc.reduce(X * 1j, dtype="float64"), TypeError, "dtype", "complex128"),
        (lambda: cc.reduce(X, stream="main"), ValueError, "stream", "'main'"),
        (lambda: cc.reduce(None), TypeError, "x", "NoneType"),
        (lambda: cc.reduce(X.astype(object)), TypeError, "x", "object"),
        (lambda: cc.reduce(np.ma.masked_equal(X, 1)), ValueError, "x", "mask"),
        (lambda: cc.reduce(np.zeros(1, "V5000")), NotImplementedError, "x", "4096"),
        (lambda: cc.inclusive_scan(X.reshape(2, 2)), ValueError, "x", "2 dimensions"),
        (lambda: cc.inclusive_scan(X, out=X[:3].copy()), ValueError, "out", "3 elements"),
        (lambda: cc.inclusive_scan(X, out=[0] * 4), ValueError, "out", "read-only"),
        (lambda: cc.inclusive_scan(X / 2, out=X.copy()), TypeError, "out", "float64"),
        (lambda: cc.merge_sort(X, out=X / 2), TypeError, "out", "int32"),
        (lambda: cc.merge_sort(X, X[:2]), ValueError, "values", "2 elements"),
        (lambda: cc.merge_sort(X, X, out=X.copy()), ValueError, "out", "pair"),
    ],
)
def test_mistakes_are_named(call, kind, argument, words):
    with pytest.raises(kind) as caught:
        call()
    assert isinstance(caught.value, cc.Error)
    assert caught.value.argument == argument and words in str(caught.value)
