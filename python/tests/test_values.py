"""Values arrive unchanged, and give NumPy's answers."""

import collections
import datetime
import importlib
import itertools

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import cccl_c as cc

BIG = [2**53 + 3, None, 2**53 + 1]


@pytest.fixture
def pd():
    return pytest.importorskip("pandas")


@pytest.fixture
def pa():
    return pytest.importorskip("pyarrow")


COLUMNS = {
    "Int64": lambda pd, pa, values: pd.Series(values, dtype="Int64"),
    "extension array": lambda pd, pa, values: pd.array(values, "UInt64"),
    "Arrow in pandas": lambda pd, pa, values: pd.Series(values, dtype="int64[pyarrow]"),
    "categorical": lambda pd, pa, values: pd.Series(pd.Categorical(pd.array(values, "Int64"))),
    "frame": lambda pd, pa, values: pd.DataFrame({"a": pd.array(values, "Int64")}),
    "Arrow": lambda pd, pa, values: pa.array(values),
    "chunked": lambda pd, pa, values: pa.chunked_array([values[:1], values[1:]], pa.int64()),
    "run-end encoded": lambda pd, pa, values: pa.RunEndEncodedArray.from_arrays(
        list(range(1, len(values) + 1)), values
    ),
    "table": lambda pd, pa, values: pa.table({"a": values}),
}


@pytest.mark.parametrize("make", COLUMNS.values(), ids=COLUMNS)
def test_nulls_are_refused_where_they_would_round(pd, pa, make):
    with pytest.raises(cc.InvalidArgumentError, match=f"x has 1 null.* rounds {BIG[0]}"):
        cc.reduce(make(pd, pa, BIG), "maximum")
    assert cc.reduce(make(pd, pa, BIG[::2]), "minimum") == BIG[2]
    assert np.isnan(cc.reduce(make(pd, pa, [2**60, None, 1])))


def test_a_null_does_not_become_an_integer(pd, pa):
    for column in (pd.Series([5, None, 7], dtype="Int64"), pa.array([5, None, 7])):
        for x in (column, cc.reverse(column), cc.field(cc.zip(a=column), "a")):
            with pytest.raises(cc.InvalidArgumentError, match="1 null, for which int64 has no"):
                cc.reduce(x, "minimum", dtype="int64")
        assert np.isnan(cc.reduce(column, "minimum", dtype="float32"))
    plan = cc.InclusiveScanPlan([5.0, 7.0], dtype="int32")
    assert plan([5.0, 7.0]).tolist() == [5, 12]
    with pytest.raises(cc.InvalidArgumentError, match="1 null"):
        plan(pa.array([5, None]))


def test_a_count_that_a_timedelta_cannot_hold_is_refused():
    x = np.array([1], "m8[s]")
    assert cc.reduce(x, init=np.uint64(5)) == np.timedelta64(6, "s")
    with pytest.raises(cc.InvalidArgumentError, match="no value of timedelta64"):
        cc.reduce(x, init=np.uint64(2**63 + 5))


@pytest.mark.filterwarnings("error")
def test_broadcast_arrays_are_read_in_silence():
    x, same = np.broadcast_arrays(np.full(1, 2), np.ones(3, int))
    for _ in range(4):  # a repeated call takes another path
        assert (cc.reduce(same), cc.reduce(x)) == (3, 6)


def test_polars_is_held_to_that():
    pl = pytest.importorskip("polars")
    nested = pl.Series([BIG], dtype=pl.Array(pl.Int64, 3))
    for x in (pl.Series(BIG), pl.DataFrame({"a": [1, 2, 3], "b": BIG}), nested):
        with pytest.raises(cc.InvalidArgumentError, match=f"x has 1 null.* rounds {BIG[0]}"):
            cc.reduce(x, "maximum")
    assert cc.reduce(pl.DataFrame({"a": [0.5], "b": [2**53 + 1]}), "maximum") == 2.0**53


def test_floats_are_taken_however_large(pd, pa):
    values = [None, 1e300, 2.0**53 + 2]
    for x in (pa.array(values), pa.table({"a": values}), pd.DataFrame({"a": values})):
        assert np.isnan(cc.reduce(x))
    assert cc.reduce([-np.inf, 2**53 + 1], "maximum") == 2.0**53


def test_every_argument_is_held_to_that(pd):
    column = pd.Series(BIG, dtype="Int64")
    with pytest.raises(cc.InvalidArgumentError, match="values has 1 null"):
        cc.merge_sort([1, 2, 3], column)
    with pytest.raises(cc.InvalidArgumentError, match=r"keys\.id has 1 null"):
        cc.MergeSortPlan(cc.zip(id=column))
    assert_array_equal(cc.merge_sort(pd.Series([3, None, 1], dtype="Int64")), [1, 3, np.nan])


def test_nulls_that_numpy_cannot_show(pa):
    for column in (pa.chunked_array([pa.array([5, None, 3]).dictionary_encode()]), [True, None]):
        with pytest.raises(cc.InvalidArgumentError, match="x has 1 null"):
            cc.reduce(pa.array(column) if isinstance(column, list) else column)


def test_integers_of_mixed_signs_are_not_rounded():
    for items in ([2**63 + 1, -1], [[np.uint64(2**63 + 1)], [np.int64(1)]]):
        with pytest.raises(cc.InvalidArgumentError, match=f"no common type.* rounds {2**63 + 1}"):
            cc.reduce(items)
    assert cc.merge_sort([2**63 + 1, 0.5]).tolist() == [0.5, 2.0**63]


def test_a_mask_behind_another_class():
    class Variable:
        def __init__(self, mask):
            self.__array__ = lambda *_, **__: np.ma.array([1, 2], mask=mask)

    assert cc.reduce(Variable([False, False])) == 3
    for arguments in [(Variable([False, True]),), ([1], "plus", np.ma.masked)]:
        with pytest.raises(cc.InvalidArgumentError, match="mask"):
            cc.reduce(*arguments)


@pytest.mark.filterwarnings("error")
def test_a_mask_inside_a_list():
    row = np.ma.array([1, 2], mask=[False, True])
    for items in ([1, np.ma.masked], [row, row], ([[3, 4], row],), list(row)):
        with pytest.raises(cc.InvalidArgumentError, match="x has masked"):
            cc.reduce(items)
    with pytest.raises(cc.InvalidArgumentError, match="x has masked"):
        cc.reduce([np.array([1, 2]), [3, np.ma.masked]])
    assert cc.reduce([np.ma.array([1, 2]), [3, 4]]) == 10


def test_a_list_that_holds_itself():
    for items in ([], [1]):
        items.append(items)
        with pytest.raises(cc.TypeMismatchError, match="x is no array"):
            cc.reduce(items)


@pytest.mark.filterwarnings("error")
def test_an_init_past_the_largest_float_is_infinity():
    assert cc.reduce(np.float32([3, 2]), "minimum", 1e300) == 2


def test_arrow_bools_and_times(pa):
    assert cc.reduce(pa.array([True, False, True]).slice(1)) == 1
    times = np.array(["2020-01-02", "NaT", "2020-01-01"], "M8[ms]")
    assert_array_equal(cc.merge_sort(pa.array(times)), np.sort(times), strict=True)
    column = pa.array([1, 2, 3])
    assert cc.inclusive_scan(column[1:]).tolist() == [2, 5]
    with pytest.raises(cc.InvalidArgumentError, match="read-only"):
        cc.inclusive_scan(column, out=column)


def test_what_another_library_raises_becomes_the_cause():
    class Closed:
        @property
        def __cuda_array_interface__(self):
            raise OSError("closed")

    with pytest.raises(cc.InvalidArgumentError, match=r"values cannot be read.*closed") as caught:
        cc.merge_sort([1], Closed())
    assert isinstance(caught.value.__cause__, OSError)


def test_a_deleted_jax_array():
    x = pytest.importorskip("jax").numpy.arange(3)
    x.delete()
    with pytest.raises(cc.InvalidArgumentError, match="x has been deleted"):
        cc.reduce(x)


def test_tensors_with_no_memory():
    torch = pytest.importorskip("torch")
    x, plan = torch.ones(3), cc.InclusiveScanPlan(torch.ones(3))
    for _ in range(3):
        plan(x)
    for call in (
        lambda: torch.vmap(cc.inclusive_scan)(torch.ones(2, 3)),
        lambda: torch.vmap(plan)(torch.ones(2, 3)),
        lambda: torch.func.grad(lambda w: (w * plan(x)).sum())(x),
        lambda: torch.func.functionalize(cc.reduce)(torch.ones(6)[::2]),
    ):
        with pytest.raises(cc.InvalidArgumentError, match="no memory of its own"):
            call()


def test_signed_and_unsigned_integers_stay_exact(xp):
    x = xp.put(np.array([2**62 + 1, 2], "uint64"))
    assert_array_equal(cc.reduce(x, init=np.int64(0)), np.uint64(2**62 + 3), strict=True)
    assert cc.ExclusiveScanPlan(x, init=np.int8(1))(x).tolist() == [1, 2**62 + 2]
    assert cc.inclusive_scan(x, out=xp.put(np.zeros(2, "int64"))).tolist()[1] == 2**62 + 3
    signed = xp.put(np.array([-(2**62) - 1], "int64"))
    assert_array_equal(cc.reduce(signed, init=np.uint64(0)), np.int64(-(2**62) - 1), strict=True)
    assert cc.reduce(cc.counting(np.uint64(2**62 + 1), np.int64(1), n=2, like=x)) == 2**63 + 3


def test_an_init_that_the_inputs_sign_cannot_hold_promotes_as_in_numpy(xp):
    unsigned, signed = xp.put(np.uint64([1, 2])), xp.put(np.int32([-1, -2]))
    for _ in range(3):
        assert_array_equal(cc.reduce(unsigned, init=np.int64(5)), np.uint64(8), strict=True)
        assert_array_equal(cc.reduce(unsigned, init=np.int64(-5)), np.float64(-2), strict=True)
    assert_array_equal(cc.reduce(signed, "minimum", np.uint64(2**64 - 1)), -2.0, strict=True)
    assert_array_equal(cc.reduce(signed, init=np.int64(-1)), np.int64(-4), strict=True)


@pytest.mark.parametrize("op", ["logical_and", "logical_or"])
def test_a_logical_scan_has_only_zeros_and_ones(xp, op):
    for host in (np.int32([5, 3, 0, 7]), np.float32([0, -0.5, 2]), np.int32([5])):
        expected = getattr(np, op).accumulate(host).astype(host.dtype)
        assert_array_equal(xp.get(cc.inclusive_scan(xp.put(host), op)), expected, strict=True)


def test_a_record_is_assigned_by_its_fields_names():
    point = [("x", "i4"), ("y", "i4")]
    dtype = np.dtype([("at", point), ("weight", "f4")])
    value = np.array((0.5, (2, 1)), [("weight", "f8"), ("at", point[::-1])])
    named = collections.namedtuple("Named", "weight at")(0.5, (1, 2))
    renamed = np.array(((1, 2), 0.5), [("p", "i8,i8"), ("w", "f8")])
    for given in (value, value[()], (value["at"][()], 0.5), renamed, named):
        (found,) = cc.merge_sort(cc.constant(given, n=1, dtype=dtype)).tolist()
        assert found == ((1, 2), 0.5)


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
def test_complex_nans_sort_as_in_numpy(xp, rng, dtype):
    parts = [np.nan, 1, 2, -np.inf]
    host = rng.permutation([complex(*pair) for pair in itertools.product(parts, parts)])
    host = host.astype(dtype)
    assert xp.get(cc.merge_sort(xp.put(host))).tobytes() == np.sort(host).tobytes()
    assert xp.get(cc.merge_sort(xp.put(host), op="greater")).tobytes() == (
        host[np.argsort(-host)].tobytes()
    )


def test_a_long_complex_sum_is_accurate(xp):
    value, n = np.complex64(0.1 + 0.3j), 1 << 24
    x = xp.put(np.full(n, value))
    for total in (cc.reduce(x), xp.get(cc.inclusive_scan(x)[-1:])[0]):
        assert abs(total - n * complex(value)) < 1e-5 * n * abs(value)


def test_byte_swapped_complex_numbers():
    x = np.array([3 + 1j, 1 + 2j, 2], ">c8")
    assert cc.merge_sort(x).tolist() == [1 + 2j, 2, 3 + 1j] and cc.reduce(x) == 6 + 3j


UNEVEN = [
    lambda x: x[0].T,
    lambda x: x[0, :, :2],
    lambda x: x.swapaxes(0, 2),
    lambda x: x[:, 1:, ::3],
    lambda x: x[::2, :, :],
]
JOIN = """struct Digits { uint32_t weight, value; };
void join(const Digits* a, const Digits* b, Digits* r) {
  *r = {a->weight * b->weight, a->value * b->weight + b->value};
}"""


@pytest.mark.parametrize("part", UNEVEN)
def test_reduce_takes_any_strides_in_c_order(mutable, rng, part):
    # Each int64 holds a digit and its weight, so the result depends on the order of them all.
    host = rng.integers(0, 1 << 30, (5, 70, 40)) << 32 | 31
    x = part(mutable.put(host))
    assert cc.reduce(x) == part(host).sum()
    assert cc.ReducePlan(x, JOIN)(x) == cc.reduce(part(host).flatten(), JOIN)


def test_reduce_takes_reversed_and_broadcast_axes(xp):
    host = np.arange(12, dtype="int16").reshape(3, 4)
    x = xp.put(host)
    assert cc.reduce(x[::-1, 2::-2]) == host[:, ::2].sum()
    module = importlib.import_module(xp.kind.__module__)
    assert cc.reduce(module.broadcast_to(x[0], (5, 4))) == 30
    out = xp.put(np.zeros(1, "int16"))
    assert cc.reduce(x.T, "maximum", out=out).tolist() == [11]
    assert cc.reduce(cc.counting(n=4, like=x.T)) == 6


def test_a_view_of_a_transposed_array_has_its_bytes_in_c_order():
    x = np.array([[1, 2], [3, 4]], "int16").T
    assert cc.merge_sort(cc.view(x, "int32")).tolist() == [0x30001, 0x40002]


def test_uneven_strides_compile_for_a_gpu(compiles_for_gpu):
    x = np.arange(24).reshape(2, 3, 4).T
    assert cc.ReducePlan(x, arch="sm_90")(x) == 276


@pytest.mark.parametrize(
    ("dtype", "op", "ufunc"),
    [
        ("m8[s]", "plus", np.add),
        ("m8[ns]", "minimum", np.minimum),
        ("M8[D]", "maximum", np.maximum),
        ("M8[D]", "minimum", np.minimum),
    ],
)
def test_times(xp, rng, dtype, op, ufunc):
    ticks = rng.integers(-1000, -1, 5000)
    for nat in (False, True):
        if nat:
            ticks[4000] = np.iinfo("int64").min
        x, expected = cc.view(xp.put(ticks), dtype), ufunc.accumulate(ticks.view(dtype))
        assert_array_equal(cc.reduce(x, op), expected[-1], strict=True)
        out = xp.put(np.zeros_like(ticks))
        cc.exclusive_scan(x, op, out=cc.view(out, dtype))
        assert_array_equal(xp.get(out).view(dtype)[1:], expected[:-1])


def test_times_and_strings_are_not_cut_to_fit():
    x = np.array([1, 2], "m8[s]")
    assert cc.reduce(x, init=np.timedelta64(1, "m")) == np.timedelta64(63, "s")
    assert cc.reduce(x, init=0) == x.sum()
    assert np.isnat(cc.reduce(x, init=np.timedelta64("NaT", "s")))
    assert cc.reduce(x.astype("M8[D]"), "maximum", "2020-01-01") == np.datetime64("2020-01-01")
    for call in (
        lambda: cc.reduce(x, init=np.timedelta64(1500, "ms")),
        lambda: cc.constant("abc", dtype="S2"),
        lambda: cc.constant(12345, dtype="U2"),
        lambda: cc.reduce(x.astype("m8[ns]"), init=np.datetime64("2020-01-01", "ns")),
        lambda: cc.reduce(np.zeros(1), init=np.datetime64("2020-01-01", "ns")),
    ):
        with pytest.raises(cc.InvalidArgumentError, match="would change it"):
            call()
    with pytest.raises(cc.TypeMismatchError, match="cannot combine"):
        cc.reduce(x.astype("M8[D]"))


@pytest.mark.parametrize(
    ("dtype", "value"),
    [
        ("M8[ns]", np.datetime64("9999-12-31")),
        ("M8[ns]", "9999-12-31"),
        ("M8[ns]", datetime.datetime.max),
        ("M8[ns]", datetime.date.min),
        ("m8[ns]", np.timedelta64(10**6, "D")),
        ("m8[ns]", datetime.timedelta(days=10**6)),
        ("m8[us]", datetime.timedelta.max),
    ],
)
def test_a_time_that_would_overflow_is_refused(dtype, value):
    with pytest.raises(cc.InvalidArgumentError, match="no value of"):
        cc.reduce(np.zeros(1, dtype), "minimum", value)
    with pytest.raises(cc.InvalidArgumentError, match="no value of"):
        cc.constant((1, value), dtype=[("n", "i8"), ("at", dtype)])


@pytest.mark.filterwarnings("error")
def test_pythons_and_pandas_times_arrive_whole(pd):
    def through(value, dtype):
        return cc.reduce(np.zeros(0, dtype), "maximum", value)

    for value in (pd.Timestamp.min, pd.Timestamp.max, pd.Timestamp(5)):
        assert through(value, "M8[ns]") == value.to_numpy()
    assert through(pd.Timedelta(500), "m8[ns]") == np.timedelta64(500, "ns")
    assert through(datetime.timedelta(weeks=1), "m8[ns]") == np.timedelta64(7, "D")
    assert through(datetime.datetime.max, "M8[us]").item() == datetime.datetime.max
    noon = datetime.datetime.fromisoformat("2020-01-01T12:00+02:00")
    assert through(noon, "M8[s]") == through(pd.Timestamp(noon), "M8[s]")
    assert through(noon, "M8[s]") == np.datetime64("2020-01-01T10")
    assert through(np.datetime64("2020-02"), "M8[s]") == np.datetime64("2020-02-01")
    assert np.isnat(through(pd.NaT, "M8[s]")) and np.isnat(through(pd.NaT, "m8[s]"))
    with pytest.raises(cc.InvalidArgumentError, match="would change it"):
        through(pd.Timedelta(500), "m8[us]")
