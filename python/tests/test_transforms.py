"""for_each, unary_transform and binary_transform."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import cccl_c as cc

X = np.arange(1, 7, dtype="int32")
HALF = "void half(const int* x, double* r) { *r = *x / 2.0; }"
AXPY = "void axpy(const double* a, const int* x, const float* y, double* r) { *r = *a * *x + *y; }"
TRIPLE = "void triple(int* x) { *x *= 3; }"
POINT = np.dtype([("tag", "i1"), ("x", "f8")], align=True)
BINARY = {
    "plus": np.add,
    "minus": np.subtract,
    "multiplies": np.multiply,
    "divides": lambda a, b: np.trunc(a / b).astype(a.dtype),
    "modulus": np.fmod,
    "minimum": np.minimum,
    "bit_xor": np.bitwise_xor,
    "less": np.less,
    "greater_equal": np.greater_equal,
    "not_equal_to": np.not_equal,
    "logical_and": np.logical_and,
}


@pytest.mark.parametrize("shape", [(), (0,), (1000,), (3, 0), (301, 10, 100)])
def test_results_have_the_inputs_kind_and_shape(library, rng, shape):
    host = np.asarray(rng.integers(-99, 99, shape, dtype="int32"))
    x = library.put(host)
    for result, expected in [
        (cc.unary_transform(x, "negate"), -host),
        (cc.unary_transform(x, "logical_not"), host == 0),
        (cc.binary_transform(x, x, "multiplies"), host * host),
    ]:
        assert isinstance(result, library.kind)
        assert_array_equal(library.get(result), expected, strict=True)


@pytest.mark.parametrize("op", BINARY)
def test_builtins(xp, rng, op):
    a, b = rng.integers(-9, 9, 500, dtype="int16"), rng.choice(np.int16([-4, 1, 3]), 500)
    result = cc.binary_transform(xp.put(a), xp.put(b), op)
    assert_array_equal(xp.get(result), BINARY[op](a, b), strict=True)


def test_builtins_on_complex_numbers_and_strings():
    z, names = np.array([1 + 2j, 3j]), np.array(["ab", "c"])
    assert_array_equal(cc.binary_transform(z, z, "multiplies"), z * z)
    assert cc.binary_transform(names, np.array(["ab", "cd"]), "equal_to").tolist() == [True, False]


def test_the_result_type_of_code(xp):
    x, out = xp.put(X), xp.put(np.zeros(6))
    assert_array_equal(xp.get(cc.unary_transform(x, HALF, dtype="float64")), X / 2, strict=True)
    assert cc.unary_transform(x, HALF, out=out) is out
    assert_array_equal(xp.get(out), X / 2)
    with pytest.raises(cc.TypeMismatchError, match="parameter 2 of half must point to int32_t"):
        cc.unary_transform(x, HALF)


def test_a_plan_with_three_types_and_a_state(xp):
    x, y = xp.put(X), xp.put(X.astype("float32"))
    plan = cc.BinaryTransformPlan(x, y, cc.Operator(AXPY, state=np.float64(2)), dtype="float64")
    for n in (6, 2, 0, 5):
        assert_array_equal(xp.get(plan(x[:n], y[:n])), 3.0 * X[:n], strict=True)
        assert_array_equal(xp.get(plan(x[:n], y[:n], state=np.float64(0.5))), 1.5 * X[:n])
    with pytest.raises(cc.TypeMismatchError, match="y has dtype int32, but this plan"):
        plan(x, x)


@pytest.mark.parametrize("part", [np.s_[:, :], np.s_[:, ::2], np.s_[::-1, 1:3], np.s_[1, ::-1]])
def test_in_place_on_any_view(xp, part):
    host = np.arange(20, dtype="int32").reshape(4, 5)
    x = xp.put(host)
    cc.unary_transform(x[part], "negate", out=x[part])
    cc.binary_transform(cc.constant(np.int32(1)), x[part], "minus", out=x[part])
    cc.for_each(x[part], TRIPLE)
    host[part] = 3 * (1 + host[part])
    assert_array_equal(xp.get(x), host)


def test_a_transposed_input_keeps_its_shape(xp):
    host = np.arange(6).reshape(2, 3)
    assert_array_equal(xp.get(cc.unary_transform(xp.put(host).T, "negate")), -host.T, strict=True)


def test_records_in_and_out(mutable):
    source = "void f(const int* i, Point* p) { p->tag = *i % 2; p->x = *i / 4.0; }"
    points = cc.unary_transform(
        mutable.put(X), cc.Operator(source, types={"Point": POINT}), dtype=POINT
    )
    tags, xs = points if isinstance(points, tuple) else (cc.field(points, n) for n in POINT.names)
    weigh = "void weigh(const int8_t* tag, const double* x, double* r) { *r = *tag * *x; }"
    result = cc.binary_transform(tags, xs, weigh, dtype="float64")
    assert_array_equal(mutable.get(result), X % 2 * X / 4)


def test_a_zip_gives_columns(xp):
    swap = "struct P { int a, b; }; void swap_them(const P* p, P* r) { *r = {p->b, p->a}; }"
    rows, values = cc.unary_transform(cc.zip(xp.put(X), cc.counting(dtype="int32")), swap)
    assert (xp.get(rows).tolist(), xp.get(values).tolist()) == (list(range(6)), X.tolist())


def test_for_each_changes_its_array(mutable):
    x = mutable.put(X)
    plan = cc.ForEachPlan(
        x, cc.Operator("void add(const int* k, int* x) { *x += *k; }", state=np.int32(1))
    )
    assert cc.for_each(x, TRIPLE) is None
    plan(x)
    plan(x[::2], state=np.int32(100))
    assert mutable.get(x).tolist() == [104, 7, 110, 13, 116, 19]


def test_for_each_changes_the_arrays_in_an_iterator(xp):
    a, b = xp.put(X), xp.put(np.zeros(6))
    source = """struct Row { int a; int64_t i; double b; };
                void f(Row* r) { r->b = r->a * r->i; r->a = -r->a; r->i = 0; }"""
    cc.for_each(cc.zip(a, cc.counting(10), cc.reverse(b)), source)
    assert_array_equal(xp.get(a), -X)
    assert_array_equal(xp.get(b)[::-1], X * np.arange(10, 16))


def test_for_each_visits_computed_elements(xp):
    check = 'void check(int64_t* i) { if (*i == 777) throw std::range_error("found"); }'
    cc.for_each(cc.counting(n=777, like=xp.put(X)), check)
    with pytest.raises(cc.OperatorFailedError, match="found"):
        cc.for_each(cc.counting(n=778, like=xp.put(X)), check)


def test_for_each_keeps_the_fields_that_are_not_selected():
    table = np.array([(1, 2, 3)] * 2, "i4, i4, i4")
    cc.for_each(table[["f0", "f2"]], "void clear(int* row) { row[0] = row[1] = row[2] = 0; }")
    assert table.tolist() == [(0, 2, 0)] * 2


def test_division_by_zero_names_the_element(xp):
    with pytest.raises(cc.OperatorFailedError, match="element 2"):
        cc.binary_transform(xp.put(X), xp.put(X - 3), "divides")


def read_only(array):
    array.flags.writeable = False
    return array


@pytest.mark.parametrize(
    ("call", "kind", "argument", "words"),
    [
        (lambda: cc.binary_transform(X, X / 2, "plus"), TypeError, "y", "float64, but x has int32"),
        (lambda: cc.binary_transform(X, X[:2], "plus"), ValueError, "y", "2 elements"),
        (
            lambda: cc.binary_transform(X.reshape(2, 3), X.reshape(3, 2), "plus"),
            ValueError,
            "y",
            "(3, 2)",
        ),
        (
            lambda: cc.unary_transform(X.reshape(2, 3), "negate", out=X.copy()),
            ValueError,
            "out",
            "(6,)",
        ),
        (lambda: cc.unary_transform(X, "negate", dtype="int64"), TypeError, "op", "not int64"),
        (lambda: cc.unary_transform(X, "negate", out=X / 2), TypeError, "out", "float64"),
        (lambda: cc.unary_transform(X * 1j, "negate"), TypeError, "op", "complex128"),
        (lambda: cc.unary_transform(cc.counting(), "negate"), ValueError, "x", "no end"),
        (lambda: cc.for_each(X.copy(), "negate"), ValueError, "op", "unary_transform"),
        (lambda: cc.for_each(read_only(X.copy()), TRIPLE), ValueError, "x", "unary_transform"),
        (
            lambda: cc.for_each(cc.zip(X.copy(), read_only(X.copy())), TRIPLE),
            ValueError,
            "x",
            "every column",
        ),
        (lambda: cc.unary_transform(X, "x + 1"), ValueError, "op", "whole C++ function"),
        (lambda: cc.binary_transform(*[X.astype("M8[s]")] * 2, "less"), TypeError, "op", "view("),
        (lambda: cc.for_each(X / 2, TRIPLE), TypeError, "op", "must point to double"),
        (lambda: cc.for_each(cc.zip(X / 2), TRIPLE), TypeError, "op", "parameter 1 of triple"),
        (lambda: cc.for_each(None, TRIPLE), TypeError, "x", "NoneType"),
    ],
)
def test_mistakes_are_named(call, kind, argument, words):
    with pytest.raises(kind) as caught:
        call()
    assert isinstance(caught.value, cc.Error)
    assert caught.value.argument == argument and words in str(caught.value)


NESTED = np.dtype([("tag", "i1"), ("inner", [("p", "i2"), ("q", "i4")]), ("z", "i4")])


@pytest.mark.parametrize(
    "pick",
    [
        lambda a, b: cc.field(cc.zip(b=b, i=cc.counting(), a=a), "a"),
        lambda a, b: cc.field(cc.zip(a=a), "a"),
        lambda a, b: cc.field(cc.reverse(cc.zip(a=a, b=b)), "a"),
        lambda a, b: cc.field(cc.field(cc.zip(b=b, inner=cc.zip(cc.counting(), a)), "inner"), "f1"),
        lambda a, b: cc.zip(cc.reverse(cc.field(cc.zip(b, a), "f1"))),
    ],
)
def test_for_each_changes_one_field_of_a_zip(xp, pick):
    a, b = xp.put(X), xp.put(X / 2)
    cc.for_each(pick(a, b), TRIPLE)
    assert (xp.get(a).tolist(), xp.get(b).tolist()) == ((3 * X).tolist(), (X / 2).tolist())


def test_for_each_changes_one_field_of_a_zipped_record(arch):
    table = np.array([(1, (2, 3), 4), (5, (6, 7), 8)], NESTED)
    q = cc.field(cc.field(cc.field(cc.zip(i=cc.counting(), row=table), "row"), "inner"), "q")
    cc.ForEachPlan(q, TRIPLE, arch=arch)(q)
    assert table.tolist() == [(1, (2, 9), 4), (5, (6, 21), 8)]


@pytest.mark.parametrize("column", [X.tolist(), X.astype(">i4"), np.broadcast_to(X, 6)])
def test_for_each_refuses_a_field_that_it_cannot_change(column):
    with pytest.raises(cc.InvalidArgumentError, match="read-only"):
        cc.for_each(cc.field(cc.zip(a=column, b=X.copy()), "a"), TRIPLE)


def test_builtins_on_bool_are_numpys(xp):
    a, b = np.array([False, False, True, True]), np.array([False, True, False, True])
    x, y = xp.put(a), xp.put(b)
    assert_array_equal(xp.get(cc.unary_transform(x, "bit_not")), ~a, strict=True)
    assert xp.get(cc.select(x, "bit_not")).tolist() == [False, False]
    assert [xp.get(part).tolist() for part in cc.partition(y, "bit_not")] == [[0, 0], [1, 1]]
    for op in BINARY.keys() - {"minus", "divides", "modulus"}:
        assert_array_equal(xp.get(cc.binary_transform(x, y, op)), BINARY[op](a, b), strict=True)
    for refused in (
        lambda: cc.unary_transform(x, "negate"),
        lambda: cc.select(x, "negate"),
        lambda: cc.binary_transform(x, y, "minus"),
        lambda: cc.unique_by_key(x, op="minus"),
    ):
        with pytest.raises(cc.TypeMismatchError, match="dtype bool"):
            refused()


@pytest.mark.parametrize("axes", [(2, 1, 0), (1, 0, 2), (2, 0, 1)])
@pytest.mark.parametrize("part", [np.s_[:], np.s_[::-1, 1:, ::2]])
def test_permuted_arrays(xp, axes, part):
    def permuted(array):
        return array.transpose(axes)[part]

    host = np.arange(60, dtype="int32").reshape(3, 4, 5)
    x, halves = xp.put(host), xp.put(np.zeros(host.shape))
    a, expected = permuted(x), permuted(host)
    cc.for_each(a, TRIPLE)
    cc.binary_transform(a, cc.constant(np.int32(1)), "plus", out=a)
    cc.binary_transform(a, cc.counting(dtype="int32"), "plus", out=a)
    cc.binary_transform(a, xp.put(expected.copy()), "plus", out=a)
    expected[...] = 4 * expected + 1 + np.arange(expected.size).reshape(expected.shape)
    assert_array_equal(xp.get(x), host)
    cc.unary_transform(a, HALF, out=permuted(halves))
    assert_array_equal(permuted(xp.get(halves)), expected / 2)


def test_arrays_that_are_permuted_differently(xp):
    host = np.arange(27).reshape(3, 3, 3)
    out = xp.put(0 * host).transpose(1, 0, 2)
    cc.unary_transform(xp.put(host).T, "negate", out=out)
    assert_array_equal(xp.get(out), -host.T)


def test_a_fortran_array_is_not_copied():
    x = np.ones((500, 500), order="F")
    cc.unary_transform(x, "negate", out=x)
    tracemalloc.start()
    cc.unary_transform(x, "negate", out=x)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < x.nbytes / 2 and (x == 1).all()
