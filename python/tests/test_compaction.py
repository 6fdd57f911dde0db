"""select, partition, unique_by_key and reduce_by_key."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import cccl_c as cc
from cccl_c import _cpp

X = np.array([5, 5, 2, 8, 8, 8, 1], "int32")
ODD = "void odd(const int* x, bool* r) { *r = *x % 2; }"
BELOW = "void below(const int* limit, const int* x, bool* r) { *r = *x < *limit; }"
CONCATENATE = """void join(const int* a, const int* b, int* r) {
  int scale = 1;
  while (scale <= *b) scale *= 10;
  *r = *a * scale + *b;
}"""
NEAR = """void near(const int* gap, const int* a, const int* b, bool* r) {
  *r = *a - *b <= *gap && *b - *a <= *gap;
}"""


def below(limit):
    return cc.Operator(BELOW, state=np.int32(limit))


def lists(xp, arrays):
    return [xp.get(array).tolist() for array in arrays]


def run_starts(keys):
    return np.flatnonzero(np.concatenate([np.ones(min(len(keys), 1), bool), keys[1:] != keys[:-1]]))


@pytest.mark.parametrize("n", [0, 1, 1000, 300_001])
def test_results_are_of_the_inputs_kind(library, rng, n):
    host, weights = rng.integers(0, 4, n, dtype="int32"), rng.integers(0, 9, n).astype("float32")
    x, values = library.put(host), library.put(weights)
    odd, starts = host % 2 == 1, run_starts(host)
    sums = np.add.reduceat(weights, starts) if n else weights
    for results, expected in [
        ([cc.select(x, ODD)], [host[odd]]),
        ([cc.select(values, x)], [weights[host != 0]]),
        ([cc.select(x, library.put(weights == 0))], [host[weights == 0]]),
        (cc.partition(x, ODD), [host[odd], host[~odd]]),
        (cc.partition(x, ODD, below(2)), [host[odd], host[host == 0], host[host == 2]]),
        ([cc.unique_by_key(x)], [host[starts]]),
        (cc.unique_by_key(x, values), [host[starts], weights[starts]]),
        (cc.reduce_by_key(x, values), [host[starts], sums]),
    ]:
        for result, array in zip(results, expected, strict=True):
            assert isinstance(result, library.kind)
            assert_array_equal(library.get(result), array, strict=True)


def test_a_few_results_do_not_keep_the_whole_length(mutable):
    kept = cc.select(mutable.put(np.arange(100_000, dtype="int32")), below(3))
    assert mutable.get(kept).tolist() == [0, 1, 2]
    if hasattr(kept, "untyped_storage"):
        assert kept.untyped_storage().nbytes() == 12
    else:
        assert kept.base is None


def test_a_builtin_predicate(xp):
    assert lists(xp, cc.partition(xp.put(X - 8), "logical_not")) == [[0] * 3, [-3, -3, -6, -7]]


def test_out_is_returned_as_a_slice(mutable):
    x, out = mutable.put(X), mutable.put(np.zeros(7, "int32"))
    odd, even = cc.partition(x, ODD, out=(None, out))
    assert lists(mutable, (odd, even, out)) == [[5, 5, 1], [2, 8, 8, 8], [2, 8, 8, 8, 0, 0, 0]]
    assert lists(mutable, (cc.select(x, ODD, out=x), x[:3])) == [[5, 5, 1]] * 2


@pytest.mark.parametrize("dtype", ["int32", "int64"])
def test_with_count_nothing_is_cut(mutable, dtype):
    x, out, count = mutable.put(X), mutable.put(0 * X), mutable.put(np.zeros(2, dtype))
    assert cc.select(x, ODD, out=out, count=count[1:]) is out
    assert lists(mutable, (out, count)) == [[5, 5, 1, 0, 0, 0, 0], [0, 3]]
    parts = cc.PartitionPlan(x, below(3), ODD)(x, count=count)
    assert [len(part) for part in parts] == [7] * 3 and mutable.get(count).tolist() == [2, 2]
    cc.partition(x, ODD, count=count)
    assert mutable.get(count).tolist() == [3, 4]


def test_strided_inputs_and_outputs(xp):
    x, out = xp.put(np.repeat(X, 2))[::-2], xp.put(np.zeros(14, "int32"))
    keys, sums = cc.reduce_by_key(x, x, out=(out[::2], out[1::2]))
    assert lists(xp, (keys, sums)) == [[1, 8, 2, 5], [1, 24, 2, 10]]
    assert xp.get(out).tolist() == [1, 1, 8, 24, 2, 2, 5, 10] + [0] * 6


def test_iterators(xp):
    x = xp.put(X)
    is_odd = cc.transform(x, ODD, bool)
    assert lists(xp, cc.select(cc.zip(cc.counting(), x), is_odd)) == [[0, 1, 6], [5, 5, 1]]
    assert lists(xp, cc.unique_by_key(x, cc.counting())) == [[5, 2, 8, 1], [0, 2, 3, 6]]
    assert lists(xp, cc.reduce_by_key(x, cc.constant(1))) == [[5, 2, 8, 1], [2, 1, 3, 1]]
    out, count = xp.put(0 * X), xp.put(np.zeros(1, "int64"))
    cc.select(x, ODD, out=cc.reverse(out), count=count)
    assert lists(xp, (out, count)) == [[0, 0, 0, 0, 1, 5, 5], [3]]


def test_keys_of_several_columns(mutable):
    a, b = mutable.put(np.int8([1, 1, 1, 2, 2])), mutable.put(np.float64([0, -0.0, 3, 3, 3]))
    keys, sums = cc.reduce_by_key(cc.zip(a, b), mutable.put(X[:5]))
    assert lists(mutable, (*keys, sums)) == [[1, 1, 2], [0, 3, 3], [10, 2, 16]]


def test_padding_is_no_part_of_a_key_and_nan_equals_nothing():
    dtype = np.dtype([("tag", "i1"), ("x", "f8")], align=True)
    keys = np.arange(64, dtype="uint8").view(dtype)
    keys["tag"], keys["x"] = 1, [2, 2, np.nan, np.nan]
    assert cc.unique_by_key(keys, np.arange(4))[1].tolist() == [0, 2, 3]
    assert cc.unique_by_key(keys["x"].copy(), np.arange(4))[1].tolist() == [0, 2, 3]


def test_strings_times_and_wide_keys():
    assert cc.unique_by_key(np.array(["a", "a", "ab", "a"])).tolist() == ["a", "ab", "a"]
    days = np.array(["2020-01-01", "2020-01-01", "2021-01-01"], "M8[D]")
    keys, latest = cc.reduce_by_key(days, days + np.arange(3), "maximum")
    assert_array_equal([keys, latest], [days[1:], days[1:] + np.arange(1, 3)])
    assert len(cc.unique_by_key(np.int64([2**62, 2**62 + 1]))) == 2


def test_records_selected_in_place(xp):
    dtype = np.dtype([("id", "i4"), ("price", "f8")], align=True)
    host = np.array([(i, i / 2) for i in range(5000)], dtype)
    memory = xp.put(host.view("uint8"))
    source = "void odd(const Row* row, bool* r) { *r = row->id % 2; }"
    rows, count = cc.view(memory, dtype), xp.put(np.zeros(1, "int64"))
    cc.select(rows, cc.Operator(source, types={"Row": dtype}), out=rows, count=count)
    assert xp.get(count)[0] == 2500
    assert_array_equal(xp.get(memory).view(dtype)[:2500], host[1::2])


def test_reduce_by_key_keeps_operands_in_order(xp):
    keys, digits = xp.put(X), xp.put(np.arange(1, 8, dtype="int32"))
    assert lists(xp, cc.reduce_by_key(keys, digits, CONCATENATE))[1] == [12, 3, 456, 7]


@pytest.mark.parametrize(
    ("dtype", "options", "expected"),
    [
        ("int8", {}, np.int8([-72])),
        ("int8", {"dtype": "int64"}, np.int64([3000])),
        ("bool", {}, np.int64([3000])),
        ("float16", {}, np.float32([3000])),
    ],
)
def test_the_result_type_of_reduce_by_key(xp, dtype, options, expected):
    _, sums = cc.reduce_by_key(cc.constant(7), xp.put(np.ones(3000, dtype)), **options)
    assert_array_equal(xp.get(sums), expected, strict=True)


def test_plans_take_any_length_and_new_states(xp):
    x = xp.put(X)
    near = cc.Operator(NEAR, state=np.int32(0))
    above = cc.Operator(BELOW.replace("below", "above").replace("<", ">"), state=np.int32(5))
    select, flagged = cc.SelectPlan(x, below(5)), cc.SelectPlan(x, x)
    partition, unique = cc.PartitionPlan(x, below(5), above), cc.UniqueByKeyPlan(x, op=near)
    sums = cc.ReduceByKeyPlan(x, x, equal=near)
    for n in (7, 3, 0, 6):
        part = X[:n]
        assert_array_equal(xp.get(select(x[:n])), part[part < 5])
        assert_array_equal(xp.get(select(x[:n], state=np.int32(8))), part[part < 8])
        assert_array_equal(xp.get(flagged(x[:n], x[:n] - 8)), part[part != 8])
        assert_array_equal(xp.get(unique(x[:n])), part[run_starts(part)])
    assert lists(xp, partition(x)) == [[2, 1], [8] * 3, [5, 5]]
    assert lists(xp, partition(x, second_state=np.int32(8))) == [[2, 1], [], [5, 5, 8, 8, 8]]
    assert lists(xp, sums(x, x, equal_state=np.int32(3))) == [[5, 8, 1], [12, 24, 1]]


def test_a_throw_is_raised_at_once_even_in_deferred_mode(xp):
    picky = (
        'void picky(const int* x, bool* r) { if (*x == 2) throw std::range_error("two"); *r = 1; }'
    )
    with cc.check_mode("deferred"), pytest.raises(cc.OperatorFailedError, match="two"):
        cc.select(xp.put(X), picky)
    cc.synchronize()


def in_place_through_a_zip():
    x = X.copy()
    cc.select(cc.zip(x), X, out=cc.zip(x), count=np.zeros(1, "int64"))


@pytest.mark.parametrize(
    ("call", "kind", "argument", "words"),
    [
        (lambda: cc.select(X, X[:2]), ValueError, "predicate", "2 elements, but x has 7"),
        (lambda: cc.select(X, X * 1j), TypeError, "predicate", "no flags"),
        (lambda: cc.select(X, "positive"), ValueError, "predicate", "neither"),
        (lambda: cc.select(X * 1j, "logical_not"), TypeError, "predicate", "complex128"),
        (lambda: cc.select(X.reshape(7, 1), ODD), ValueError, "x", "2 dimensions"),
        (
            lambda: cc.select(X, ODD, out=X[:3].copy()),
            ValueError,
            "out",
            "as long as x, which has 7",
        ),
        (lambda: cc.unique_by_key(X, out=X[:4].copy()), ValueError, "out", "array of length 7"),
        (lambda: cc.select(X, ODD, count=np.zeros(2, int)), ValueError, "count", "a slice"),
        (
            lambda: cc.select(X, ODD, count=np.broadcast_to(0, 1)),
            ValueError,
            "count",
            "omit count=",
        ),
        (lambda: cc.select(X, "greater"), ValueError, "predicate", "whole function"),
        (lambda: cc.select(X, "identity"), TypeError, "predicate", "whole function"),
        (lambda: cc.select(X, "x > 1"), ValueError, "predicate", "whole function"),
        (lambda: cc.partition(X, ODD, ">"), ValueError, "second", "whole function"),
        (lambda: cc.select(X, ODD, out=X / 2), TypeError, "out", "float64"),
        (lambda: cc.select(X, ODD, out=cc.reverse(X.copy())), ValueError, "out", "count="),
        (lambda: cc.select(X, ODD, count=np.zeros(1)), TypeError, "count", "float64"),
        (lambda: cc.select(X / 2, ODD), TypeError, "op", "must point to double"),
        (in_place_through_a_zip, ValueError, "out", "overlaps x"),
        (lambda: cc.SelectPlan(X, ODD)(X, X), TypeError, "flags", "without flags"),
        (lambda: cc.SelectPlan(X, X)(X), TypeError, "flags", "with flags"),
        (lambda: cc.SelectPlan(X, X)(X, X, state=b"1"), TypeError, "state", "has 0"),
        (lambda: cc.partition(X, ODD, X), TypeError, "second", "ndarray"),
        (lambda: cc.partition(X, ODD, below(1), out=(None, None)), ValueError, "out", "triple"),
        (lambda: cc.partition(X, ODD, count=np.zeros(1, int)), ValueError, "count", "length 2"),
        (lambda: cc.unique_by_key(X, "equal_to"), TypeError, "values", "op="),
        (lambda: cc.UniqueByKeyPlan(X)(X, X), TypeError, "values", "without values"),
        (lambda: cc.reduce_by_key(X, X[:3]), ValueError, "values", "3 elements"),
        (lambda: cc.reduce_by_key(X, X * 1j, "minimum"), TypeError, "op", "complex128"),
        (lambda: cc.reduce_by_key(X * 1j, X, equal="less"), TypeError, "equal", "equal_to"),
    ],
)
def test_mistakes_are_named(call, kind, argument, words):
    with pytest.raises(kind) as caught:
        call()
    assert isinstance(caught.value, cc.Error)
    assert caught.value.argument == argument and words in str(caught.value)


def test_nulls_are_not_summed_as_integers():
    values = pytest.importorskip("pyarrow").array([1, None, 3])
    with pytest.raises(cc.InvalidArgumentError, match="values has 1 null"):
        cc.reduce_by_key([1, 1, 2], values, dtype="int64")


def test_one_function_with_two_states(arch):
    parts = cc.PartitionPlan(X, below(2), below(6), arch=arch)(X)
    assert [part.tolist() for part in parts] == [[1], [5, 5, 2], [8, 8, 8]]


def test_operators_share_a_source(arch):
    text = ODD + BELOW + CONCATENATE + NEAR + "void twice(const int* x, int* r) { *r = 2 * *x; }"
    odd, small = cc.Operator(text, "odd"), cc.Operator(text, "below", state=np.int32(6))
    parts = cc.PartitionPlan(X, odd, small, arch=arch)(X)
    assert [part.tolist() for part in parts] == [[5, 5, 1], [2], [8, 8, 8]]

    doubled = cc.transform(X, cc.Operator(text, "twice"))
    join, same = cc.Operator(text, "join"), cc.Operator(text, "near", state=np.int32(0))
    _, joined = cc.ReduceByKeyPlan(doubled, X, join, equal=same, arch=arch)(doubled, X)
    assert joined.tolist() == [55, 2, 888, 1]


def test_one_operators_source_is_anothers_extra():
    even = cc.Operator("void even(const int* x, bool* r) { odd(x, r); *r = !*r; }", extra=ODD)
    assert [len(part) for part in cc.partition(X, even, ODD)] == [4, 3, 0]
    assert [len(part) for part in cc.partition(X, ODD, even)] == [3, 4, 0]


@pytest.mark.parametrize("names", [("odd", "wrong"), ("wrong", "odd")])
def test_each_user_of_a_shared_source_is_checked(names):
    text = ODD + "void wrong(const float* x, bool* r) { *r = *x > 0; }"
    with pytest.raises(cc.TypeMismatchError, match="parameter 1 of wrong"):
        cc.partition(X, *(cc.Operator(text, name) for name in names))


@pytest.mark.parametrize("text", ["S1024", "U300"])
def test_wide_strings_differ_in_any_place(xp, text):
    width = int(text[1:])
    words = ["a" * width] * 2 + ["a" * (width - 1) + "b", "b" + "a" * (width - 2) + "b"]
    keys = cc.view(xp.put(np.array(words, text).view("u1")), text)
    assert xp.get(cc.reduce_by_key(keys, xp.put(X[:4]))[1]).tolist() == [10, 2, 8]
    same = cc.binary_transform(keys, cc.constant(words[2], dtype=text), "equal_to")
    assert xp.get(same).tolist() == [False, False, True, False]


def test_sub_arrays_compare_part_by_part(arch):
    cell = np.dtype([("tag", "S3"), ("x", "f4", (2, 3))], align=True)
    keys = np.zeros(6, [("id", "i1"), ("cells", cell, 4)])
    x = keys["cells"]["x"]
    x[1, 0, 0, 0], x[2, 3, 1, 2], x[4:, 2, 1, 0] = -0.0, -1, np.nan
    keys["cells"]["tag"][3, 3] = b"\0\0z"
    rows = np.arange(6)
    assert cc.UniqueByKeyPlan(keys, rows, arch=arch)(keys, rows)[1].tolist() == [0, 2, 3, 4, 5]
    assert cc.MergeSortPlan(keys, rows, arch=arch)(keys, rows)[1].tolist() == [2, 0, 1, 3, 4, 5]


def test_the_code_for_a_key_does_not_grow_with_its_width():
    narrow, wide = (np.dtype([("s", f"S{n}"), ("x", "f8", n)]) for n in (2, 4096))
    for generate, op in ((_cpp.equality, "equal_to"), (_cpp.lexicographic, "less")):
        assert len(generate(wide, op).source()) < len(generate(narrow, op).source()) + 100
