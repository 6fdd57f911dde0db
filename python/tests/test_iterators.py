import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import cccl_c as cc

SQUARE = "void square(const int* x, int64_t* r) { *r = int64_t{*x} * *x; }"
PACKED = np.dtype([("tag", "u1"), ("weight", "f8"), ("count", "i2")])


def test_counting_and_constant(xp):
    like = xp.put(np.zeros(0))
    sums = cc.inclusive_scan(cc.counting(10, -3, n=4, dtype="int16", like=like))
    assert isinstance(sums, xp.kind)
    assert_array_equal(xp.get(sums), np.array([10, 17, 21, 22], "int16"), strict=True)
    assert cc.reduce(cc.counting(0.5, 0.25, n=3, like=like)) == 2.25
    assert cc.reduce(cc.constant(7, n=100_000, like=like)) == 700_000


def test_with_no_array_a_call_runs_on_the_cpu():
    assert cc.reduce(cc.constant(7, n=3)) == 21


def test_transform(xp):
    x = xp.put(np.arange(100_000, dtype="int32"))
    assert cc.reduce(cc.transform(x, SQUARE, "int64")) == (np.arange(100_000) ** 2).sum()


def test_one_source_serves_a_stateful_transform_and_the_operator(xp):
    source = """void scale(const double* by, const int* x, int* r) { *r = *by * *x; }
                void add(const int* a, const int* b, int* r) { *r = *a + *b; }"""
    x = xp.put(np.array([2, 4, 6], "int32"))
    for by in (0.5, 3):
        scaled = cc.transform(x, cc.Operator(source, "scale", state=np.float64(by)))
        assert cc.reduce(scaled, source, 0) == 12 * by


def test_argmax(library, rng):
    source = """struct P { float value; int64_t row; };
                void best(const P* a, const P* b, P* r) { *r = b->value > a->value ? *b : *a; }"""
    host = rng.integers(0, 100, 50_000).astype("float32")
    found = cc.reduce(cc.zip(value=library.put(host), row=cc.counting()), source)
    assert (found["value"], found["row"]) == (host.max(), host.argmax())


def test_a_zip_sorts_into_columns(library, rng):
    major, minor = rng.integers(0, 9, 9000, dtype="int8"), rng.random(9000, dtype="float32")
    keys = cc.zip(library.put(major), library.put(minor))
    (majors, minors), rows = cc.merge_sort(keys, cc.counting(dtype="int32"))
    order = np.lexsort((minor, major))
    for found, expected in [(majors, major[order]), (minors, minor[order]), (rows, order)]:
        assert_array_equal(library.get(found), expected)


def test_a_zip_sorts_in_place(xp, rng):
    host = rng.permutation(100_000)
    a, b = xp.put(host), xp.put(-host)
    cc.merge_sort(cc.zip(a, b), out=cc.zip(a, b))
    assert_array_equal(xp.get(a), np.arange(100_000))
    assert_array_equal(xp.get(b), -np.arange(100_000))


def test_reverse(mutable):
    x, out = mutable.put(np.array([1, 2, 3], "int32")), mutable.put(np.zeros(3, "int32"))
    cc.inclusive_scan(cc.reverse(x), out=cc.reverse(out))
    assert mutable.get(out).tolist() == [6, 5, 3]
    products = cc.reverse(cc.field(cc.zip(x, rank=cc.counting(1)), "rank"))
    assert mutable.get(cc.inclusive_scan(products, "multiplies")).tolist() == [3, 6, 6]


def test_fields_of_packed_records(mutable):
    host = np.array([(1, 0.5, 10), (2, 1.5, 20), (3, 2.5, 30)], PACKED)
    memory = mutable.put(host.view("uint8"))
    records = cc.view(memory, PACKED)
    assert cc.reduce(cc.field(records, "weight")) == 4.5
    cc.inclusive_scan(cc.field(records, "tag"), out=cc.field(records, "count"))
    assert mutable.get(memory).view(PACKED).tolist() == [(1, 0.5, 1), (2, 1.5, 3), (3, 2.5, 6)]


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_a_view_with_elements_of_the_same_size_has_the_arrays_axes(mutable, axis):
    host = np.array([[4, 2, 0], [1, 5, 3]])
    x = cc.view(mutable.put(host.view("float64")), "int64")
    assert_array_equal(mutable.get(cc.reduce(x, axis=axis)), host.sum(axis), strict=True)
    assert_array_equal(mutable.get(cc.merge_sort(x, axis=axis)), np.sort(host, axis))

    out = mutable.put(np.zeros(host.shape))
    cc.inclusive_scan(x, axis=axis, out=cc.view(out, "int64"))
    assert_array_equal(mutable.get(out).view("int64"), host.cumsum(axis))


def test_a_view_is_flat_only_where_it_must_be():
    host = np.array([[4, 2, 0], [1, 5, 3]])
    times = host.astype("M8[s]")
    x = cc.view(times, "int64")
    assert_array_equal(cc.binary_transform(x, host, "plus"), 2 * host)
    assert_array_equal(np.asarray(cc.view(times.T, "int64")), host.T)
    assert_array_equal(cc.inclusive_scan(x), host.cumsum())
    assert_array_equal(np.asarray(cc.reverse(x)), host.ravel()[::-1])
    assert np.asarray(cc.view(times, "int32")).shape == (12,)


def test_a_reduce_with_no_axis_zips_a_view_with_any_sequence_of_its_length():
    host = np.array([[4, 2, 0], [1, 5, 3]])
    x = cc.view(host, "int64")
    assert cc.reduce(cc.field(cc.zip(x, host), "f0")) == 15
    for other in (host.ravel(), cc.reverse(x), cc.view(host.reshape(3, 2), "int64")):
        first = cc.field(cc.zip(x, other), "f0")
        assert cc.reduce(first) == 15
        with pytest.raises(cc.InvalidArgumentError, match="different shapes"):
            cc.reduce(first, axis=0)
    with pytest.raises(cc.InvalidArgumentError, match="different shapes"):
        cc.reduce(cc.field(cc.zip(x, host.T), "f0"))


@pytest.mark.parametrize("size", [5, 7, 9])
def test_packed_elements_are_read_at_every_alignment(xp, rng, size):
    host = rng.integers(0, 256, (41, size), "uint8")
    record = np.dtype([("bytes", "u1", size)])
    rows = cc.view(xp.put(host.ravel()), record)
    total = (
        "void total(const unsigned char* x, long long* r) {"
        f"  *r = 0; for (int i = 0; i < {size}; ++i) *r = *r * 7 + x[i]; }}"
    )
    sums = cc.unary_transform(cc.reverse(rows), total, dtype="i8")
    assert np.array_equal(xp.get(sums), host[::-1] @ 7 ** np.arange(size)[::-1])


def test_an_iterator_reads_its_arrays_at_each_call():
    x = np.ones(3)
    backwards = cc.reverse(x)
    x[2] = 5
    assert cc.inclusive_scan(backwards).tolist() == [5, 6, 7]


X = np.arange(6)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: cc.reduce(cc.counting()), "no end"),
        (lambda: cc.reduce(cc.reverse(cc.constant(1))), "without end"),
        (lambda: cc.counting(n=-1), "n is -1"),
        (lambda: cc.counting(0, 0.5, dtype="int32"), "step is 0.5"),
        (lambda: cc.constant(300, dtype="uint8"), "value is 300"),
        (lambda: cc.zip(), "one or more"),
        (lambda: cc.merge_sort(cc.zip(X, X[1:])), r"different lengths: \[6, 5\]"),
        (lambda: cc.reduce(cc.field(np.zeros(1, PACKED), "wieght")), "no field 'wieght'"),
        (lambda: cc.reduce(cc.view(X, PACKED)), "11-byte"),
        (lambda: cc.reduce(cc.view(X[::2], "int32")), "gaps"),
        (lambda: cc.reduce(cc.transform(X, "plus")), "takes code"),
        (lambda: cc.inclusive_scan(X, out=cc.counting(n=6)), "out is computed"),
        (lambda: cc.merge_sort(cc.zip(X, -X), out=cc.zip(X, X)), "share memory"),
        (lambda: cc.merge_sort(cc.reverse(cc.zip(X)), out=cc.zip(X)), "out overlaps keys"),
        (lambda: cc.merge_sort(cc.zip(X[1:]), out=cc.zip(X[:-1])), "out overlaps keys"),
    ],
)
def test_mistakes_are_named(call, words):
    with pytest.raises(cc.InvalidArgumentError, match=words):
        call()
    assert X.tolist() == list(range(6))


@pytest.mark.usefixtures("compiles_for_gpu")
def test_every_kind_compiles_for_a_gpu():
    x = np.zeros(4, "int32")
    records = np.zeros(4, PACKED)
    keys = cc.zip(
        cc.reverse(cc.transform(x[::-1], SQUARE, "int64")),
        cc.field(cc.zip(records, cc.counting(0.5)), "f0"),
        cc.constant(1j),
    )
    plan = cc.MergeSortPlan(keys, cc.counting(), arch="sm_90")
    assert b"\x7fELF" in pickle.dumps(plan)


def test_gather(xp, rng):
    table, indices = rng.random(50), rng.integers(-50, 50, (30, 7), dtype="int16")
    x, i = xp.put(table), xp.put(indices)
    assert_array_equal(xp.get(cc.unary_transform(cc.gather(x, i), "identity")), table[indices])
    nested = cc.gather(cc.gather(cc.zip(x, cc.counting()), i[0]), cc.counting(6, -2, n=4))
    found = cc.inclusive_scan(cc.field(cc.reverse(nested), "f1"))
    assert_array_equal(xp.get(found), np.cumsum(indices[0, ::2] % 50))


@pytest.mark.parametrize(("dtype", "bad"), [("int8", 5), ("int8", -6), ("uint64", (1 << 64) - 1)])
def test_gather_checks_each_index(xp, dtype, bad):
    indices = xp.put(np.array([0, 4, bad, 1], dtype))
    with pytest.raises(cc.OperatorFailedError) as caught:
        cc.reduce(cc.gather(xp.put(np.ones(5)), indices))
    assert caught.value.message.startswith(f"gather failed on element 2: index {bad} is out of")
    assert (caught.value.index, caught.value.location) == (2, None)


def test_gather_refuses_what_it_cannot_do():
    x = np.arange(5)
    for iterator, out, words in [
        (cc.gather(x, x > 2), None, "indices of dtype bool"),
        (cc.gather(cc.counting(), x), None, "without end"),
        (cc.gather(x, x[::-1].copy()), x, "overlaps an array that x reads in any order"),
        (x.copy(), cc.gather(x.copy(), x.copy()), "is computed"),
    ]:
        with pytest.raises(cc.Error, match=words):
            cc.unary_transform(iterator, "identity", out=out)


def test_numpy_gets_an_iterators_elements():
    x = np.arange(6, dtype="int16")
    assert_array_equal(np.asarray(cc.reverse(x)), x[::-1], strict=True)
    assert_array_equal(np.asarray(cc.counting(2, n=3), "f4"), np.float32([2, 3, 4]), strict=True)
    pairs = np.asarray(cc.zip(a=x.reshape(2, 3), b=cc.constant(0.5)))
    assert (pairs.shape, pairs[1, 2].item()) == ((2, 3), (5, 0.5))
    assert_array_equal(np.asarray(cc.gather(x, [])), x[:0], strict=True)
    with pytest.raises(cc.InvalidArgumentError, match="no end"):
        np.asarray(cc.counting())
    with pytest.raises(ValueError, match="no memory"):
        np.asarray(cc.reverse(x), copy=False)


@pytest.mark.gpu
def test_numpy_does_not_get_a_gpus_elements():
    with pytest.raises(cc.TypeMismatchError, match="on GPU 0"):
        np.asarray(cc.reverse(pytest.importorskip("cupy").ones(3)))
