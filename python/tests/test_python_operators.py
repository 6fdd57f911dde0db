"""Python functions in every role, on both targets, and LTO-IR."""

import collections
import functools
import math
import operator
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import cccl_c as cc

pytest.importorskip("numba")

X = np.arange(1, 6, dtype="int32")
BID = np.dtype([("price", "f4"), ("row", "i8")], align=True)
BIDS = np.array([(2.5, 0), (7, 1), (7, 2), (1, 3)], BID)


@pytest.fixture(scope="module")
def cuda(compiles_for_gpu):
    pytest.importorskip("numba_cuda")
    from numba import cuda

    cc.ReducePlan(X, guarded, arch="sm_90")  # by itself, Numba may not start under a new NumPy
    return cuda


@pytest.fixture
def cupy(cuda):
    return pytest.importorskip("cupy")


def records(xp, host):
    return cc.view(xp.put(host.view("uint8")), host.dtype)


def guarded(a, b):
    if a < 0 or b < 0:
        raise ValueError('a "deposit" is 100% negative')
    return a + b


RAISE_LINE = guarded.__code__.co_firstlineno + 2


def higher(a, b):
    return b if b.price > a.price else a


def compose(f, g):
    """Of maps x -> a x + b on 16 bits. It does not commute."""
    return ((f >> 16) * (g >> 16) & 0xFFFF) << 16 | ((f & 0xFFFF) * (g >> 16) + g) & 0xFFFF


def test_folds_keep_the_order(xp, rng):
    host = rng.integers(0, 1 << 32, (300, 70)) | 1 << 16
    x, each = xp.put(host), np.frompyfunc(compose, 2, 1)
    scan = each.accumulate(host.ravel().astype(object)).astype("int64")
    assert cc.reduce(x, compose) == scan[-1]
    assert_array_equal(xp.get(cc.inclusive_scan(x.ravel(), compose)), scan)
    assert_array_equal(xp.get(cc.exclusive_scan(x.ravel(), compose, 1 << 16))[1:], scan[:-1])
    for axis in (0, 1):
        lines = each.accumulate(host.astype(object), axis).astype("int64")
        assert_array_equal(xp.get(cc.inclusive_scan(x, compose, axis=axis)), lines)
        assert_array_equal(xp.get(cc.reduce(x, compose, axis=axis)), lines.take(-1, axis))


def test_floats_get_the_bits_that_source_gives(xp, rng):
    x = xp.put(rng.standard_normal(100_003).astype("float32"))
    source = "void add(const float* a, const float* b, float* r) { *r = *a + *b; }"
    assert cc.reduce(x, lambda a, b: a + b) == cc.reduce(x, source)
    scans = (xp.get(cc.inclusive_scan(x, op)) for op in (lambda a, b: a + b, source))
    assert_array_equal(*scans)


def test_comparators(xp, rng):
    host = rng.integers(-100, 100, 10_000, dtype="int8")
    x, order = xp.put(host), np.argsort(np.abs(host), kind="stable")

    def by_size(a, b):
        return abs(a) < abs(b)

    assert_array_equal(xp.get(cc.merge_sort(x, op=by_size)), host[order])
    assert_array_equal(xp.get(cc.argsort(x, by_size)), order)
    rows = np.argsort(np.abs(host).reshape(100, 100), axis=0, kind="stable")
    assert_array_equal(xp.get(cc.argsort(x.reshape(100, 100), by_size, axis=0)), rows)
    found = cc.lower_bound(xp.put(host[order]), x, by_size)
    assert_array_equal(xp.get(found), np.searchsorted(np.abs(host[order]), np.abs(host)))


def test_transforms_and_predicates(xp):
    x = xp.put(X)
    assert_array_equal(xp.get(cc.unary_transform(x, lambda v: v / 2)), X / 2, strict=True)
    assert cc.binary_transform(x, x[::-1], lambda a, b: a > b).tolist() == (X > 3).tolist()
    assert cc.select(x, lambda v: v % 2).tolist() == [1, 3, 5]
    parts = cc.partition(x, lambda v: v > 3, lambda v: v == 2)
    assert [part.tolist() for part in parts] == [[4, 5], [2], [1, 3]]
    assert cc.unique_by_key(x, op=lambda a, b: a // 2 == b // 2).tolist() == [1, 2, 4]
    assert cc.reduce_by_key(x // 2, x, lambda a, b: a * b)[1].tolist() == [1, 6, 20]
    cc.unary_transform(x, lambda v: v * v, out=x)
    assert x.tolist() == [1, 4, 9, 16, 25]


def test_records_tuples_and_complex_numbers(xp, rng):
    host = rng.integers(-100, 100, 10_000, dtype="int8")
    pairs = cc.zip(xp.put(host), cc.counting())
    bids = cc.transform(pairs, lambda pair: (pair.f0 / 2, pair.f1), BID)
    assert cc.reduce(bids, higher).item() == (host.max() / 2, host.argmax())
    z = np.exp(1j * host[:50].astype("float64"))
    assert_allclose(cc.reduce(xp.put(z), lambda a, b: a * b), z.prod())


def swaps(a, b):
    first = a
    if b.price > a.price:
        first, kept = b, first
    else:
        kept = b
    best = first if first.row % 2 else kept
    return best.price - kept.price, first.row


def test_records_that_are_chosen_keep_their_values(xp):
    a, b = np.repeat(BIDS, 4), np.tile(BIDS, 4)
    out = xp.put(np.zeros(16, "float32")), xp.put(np.zeros(16, "int64"))
    cc.binary_transform(records(xp, a), records(xp, b), swaps, out=cc.zip(*out))
    expected = map(swaps, a.view(np.recarray), b.view(np.recarray))
    assert list(zip(out[0].tolist(), out[1].tolist(), strict=True)) == list(expected)


def doubles_in_place(bid):
    bid.price *= 2


def test_for_each_stores_what_is_returned_or_assigned(xp):
    x, prices = xp.put(X), xp.put(np.ones(5, "float32"))
    cc.for_each(x, lambda v: v + 1)
    cc.for_each(cc.zip(price=prices, row=x), doubles_in_place)
    assert (x.tolist(), prices.tolist()) == ([2, 3, 4, 5, 6], [2] * 5)


def test_assigning_to_an_operand_leaves_the_input_alone():
    def adds_to_first(a, b):
        a.price += b.price
        return a

    bids = BIDS.copy()
    assert cc.inclusive_scan(bids, adds_to_first)["price"].tolist() == [2.5, 9.5, 16.5, 17.5]
    assert_array_equal(bids, BIDS)


Pair = collections.namedtuple("Pair", ["low", "high"])


def scaled(v, by=2, *, plus=0):
    return v * by + plus


class Scaler:
    def __init__(self, by):
        self.by = by

    def __call__(self, v):
        return self.apply(v) + 1

    def apply(self, v):
        return scaled(v, self.by)


def everyday(bid):
    price, row = bid

    def twice(v):
        return scaled(v)

    span = Pair(min(price, row), max(price, row))
    return twice(span.high) - scaled(span.low, plus=1) + math.sqrt(bid["row"])


def test_everyday_python(xp):
    expected = [everyday(bid) for bid in BIDS]
    assert_allclose(xp.get(cc.unary_transform(records(xp, BIDS), everyday)), expected)
    x = xp.put(X)
    for op in (Scaler(3), Scaler(4).apply, functools.partial(scaled, by=0.5, plus=7), math.exp):
        assert_allclose(xp.get(cc.unary_transform(x, op)), [op(v) for v in X], 1e-6)


@pytest.mark.parametrize(
    ("op", "total"), [(max, 5), (np.maximum, 5), (min, 1), (np.add, 15), (operator.mul, 120)]
)
def test_familiar_functions_are_built_ins(xp, op, total):
    assert cc.reduce(xp.put(X), op) == total


def test_every_iterator_needs_no_compiler(run_python):
    code = """
import sys; sys.modules["numba.cuda"] = None
import numpy as np, cccl_c as cc
x, same = np.arange(24, dtype="int16"), lambda v: v
table = np.zeros(24, [("a", "i2"), ("b", "f8"), ("c", "i2")])
columns = cc.zip(cc.reverse(cc.zip(x)), cc.constant(0.5), cc.counting(1, 0.25, dtype="f4"),
                 cc.gather(x[::2], -(x // 2)), cc.field(cc.zip(x, x * 3), "f1"))
found = np.asarray(cc.transform(columns, same))
assert found.tolist() == [((23 - i,), 0.5, 1 + i / 4, -(i // 2) % 12 * 2, 3 * i) for i in range(24)]
cube = x.reshape(2, 3, 4).transpose(2, 0, 1)
assert (np.asarray(cc.transform(cube, same)) == cube).all()
def swap(row): row.f0.a, row.f1 = row.f1, 5
table["b"] = 9
cc.for_each(cc.zip(table[["a", "c"]], x.copy(), cc.counting()), swap)
assert table.tolist() == [(i, 9, 0) for i in range(24)]
assert [len(part) for part in cc.partition(x, lambda v: v < 5)] == [5, 19]
down = lambda a, b: a > b
assert cc.argsort(x[:5], down, offsets=[1, 4]).tolist() == [0, 3, 2, 1, 4]
assert cc.argsort(x.reshape(4, 6), down, axis=0)[:, 2].tolist() == [3, 2, 1, 0]
assert cc.merge_sort(x[:3], table[:3], down, offsets=[0, 2])[1]["a"].tolist() == [1, 0, 2]
print("done")"""
    assert run_python("-c", code, CCCL_C_CXX="/nonexistent") == "done\n"


def test_python_and_source_mix(xp):
    increment = "void f(const long long* a, long long* r) { *r = *a + 1; }"
    inner = cc.transform(xp.put(X), lambda v: guarded(v, 4 - v))
    mixed = cc.transform(cc.transform(inner, increment), lambda v: v * 10)
    with pytest.raises(cc.OperatorFailedError, match="100% negative") as caught:
        cc.reduce(mixed)
    assert caught.value.index == 4
    inner = cc.transform(xp.put(X), lambda v: v * v)
    assert cc.reduce(cc.transform(inner, increment), lambda a, b: a + b) == 60


def test_a_raise_has_its_file_line_and_element(xp):
    with pytest.raises(cc.OperatorFailedError, match=r'ValueError: a "deposit" is 100%') as caught:
        cc.binary_transform(xp.put(X), xp.put(np.where(X == 4, -X, X)), lambda a, b: guarded(a, b))
    assert (*caught.value.location[:2], caught.value.index) == (__file__, RAISE_LINE, 3)
    with pytest.raises(cc.OperatorFailedError) as caught:
        cc.inclusive_scan(xp.put(-X), guarded)
    assert caught.value.location[:2] == (__file__, RAISE_LINE) and caught.value.range
    assert cc.inclusive_scan(xp.put(X), guarded).tolist() == [1, 3, 6, 10, 15]


def test_debug_mode_finds_the_element_of_a_fold(xp):
    x = np.ones(5000, "int32")
    x[4321] = -1
    with cc.check_mode("debug"), pytest.raises(cc.OperatorFailedError) as caught:
        cc.reduce(xp.put(x), guarded)
    assert caught.value.index == 4321


class Overdrawn(Exception):
    pass


UNIT = "EUR"


def refuse(v):
    raise Overdrawn


exec("def insists(v): assert v != 5, v", _plain := {})  # which pytest does not rewrite
insists = _plain["insists"]


def complains(v):
    if v == 1:
        raise ValueError(f"{v} and {v / 4:.1f} {UNIT}, but not {v!r}")
    if v == 2:
        raise KeyError("%d%% of %s" % (v, UNIT))  # noqa: UP031
    if v == 3:
        raise OverflowError(f"{-v} < {v}", "so")
    if v == 4:
        refuse(v)
    insists(v)
    return (1, 2, 3)[v - 6]


def test_what_is_raised_keeps_its_words(xp):
    for value, text in {
        1: "ValueError: 1 and 0.25 EUR, but not ...",
        2: "KeyError: 2% of EUR",
        3: "OverflowError: -3 < 3, so",
        4: "Overdrawn",
        5: "AssertionError: 5",
        9: "IndexError: tuple index out of range",
    }.items():
        with pytest.raises(cc.OperatorFailedError) as caught:
            cc.unary_transform(xp.put(np.array([6, value, 7])), complains)
        assert caught.value.message.endswith(f"on element 1: {text}")


def test_a_raise_is_compiled_into_the_kernel(cuda):
    def kernels(op):
        return pickle.dumps(cc.InclusiveScanPlan(X, op, arch="sm_90"))

    assert kernels(guarded).count(b'ValueError: a "deposit" is 100% negative') >= 1
    assert b"Error" not in kernels(lambda a, b: a + b)
    # Numba computes an integer power in a function of its own, which can raise OverflowError.
    assert b"an exception in a function that it calls" in kernels(lambda a, b: a**b)


def catches(a, b):
    try:
        return guarded(a, b)
    except Exception:
        return 0


def recurs(a, b):
    return a if b == 0 else recurs(b, a % b)


@pytest.mark.parametrize(
    ("plan", "op", "error", "words"),
    [
        (cc.ReducePlan, lambda a, b: a / b, cc.TypeMismatchError, "float64, but must return int32"),
        (cc.ReducePlan, lambda a, b: (a, b), cc.TypeMismatchError, "must return int32"),
        (cc.ReducePlan, lambda a, b: a if a > b else None, cc.TypeMismatchError, "on every path"),
        (cc.MergeSortPlan, lambda a, b: a - b, cc.TypeMismatchError, "must return bool"),
        (cc.ReducePlan, lambda a: a, cc.TypeMismatchError, "is given 2 operands"),
        (cc.ReducePlan, lambda a, b: refuse(a), cc.CompilationError, "always raises"),
        (cc.ReducePlan, lambda a, b: a + nothing, cc.CompilationError, "nothing is not defined"),  # noqa: F821
        (cc.ReducePlan, lambda a, b: a.size(b), cc.CompilationError, r"operators.py:\d+: .*size"),
        (cc.ReducePlan, catches, cc.CompilationError, "has a try"),
        (cc.ReducePlan, recurs, cc.CompilationError, "recurs calls itself"),
    ],
)
def test_a_wrong_function_is_refused(arch, plan, op, error, words):
    if arch:
        pytest.importorskip("numba_cuda")
    with pytest.raises(error, match=words) as caught:
        plan(X, op=op, arch=arch)
    assert "\x1b" not in f"{caught.value}{caught.value.__cause__}"


def sets_prize(bid):
    bid.prize = 1


@pytest.mark.parametrize("op", [lambda bid: bid.prize, lambda bid: bid["prize"], sets_prize])
def test_a_misspelt_field_is_named_with_those_that_exist(arch, op):
    if arch:
        pytest.importorskip("numba_cuda")
    with pytest.raises(cc.CompilationError, match=r"'prize' at .*operators.py:\d+") as caught:
        cc.ForEachPlan(BIDS, op, arch=arch)
    assert caught.value.hint == "its fields are price, row"


def test_functions_of_numba_are_helpers_too():
    numba = pytest.importorskip("numba")
    wraps = numba.njit("int8(int64)")(lambda v: v * 100)
    fibonacci = numba.njit(lambda n: n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2))
    assert cc.unary_transform(X, lambda v: wraps(v)).tolist() == (X * 100).astype("i1").tolist()

    @numba.njit(locals={"product": numba.uint8})
    def narrow(v):
        product = v * 100
        return product

    assert cc.unary_transform(X, narrow).tolist() == [narrow(v) for v in X]
    assert cc.unary_transform(X, fibonacci).tolist() == [1, 1, 2, 3, 5]
    with pytest.raises(cc.OperatorFailedError) as caught:
        cc.reduce(-X, numba.njit(guarded))
    assert caught.value.location[:2] == (__file__, RAISE_LINE)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("sys.modules['numba'] = None", "cccl_c[numba-cpu]"),
        ("importlib.metadata.version = lambda _: '0.99.1'", 'pip install "numba>=0.63,<0.69"'),
    ],
)
def test_without_a_fitting_numba_the_error_says_what_to_install(run_python, change, words):
    code = f"""
import sys, importlib.metadata
import cccl_c as cc
{change}
try: cc.reduce([1], lambda a, b: a + b)
except cc.ToolchainError as error: print(error.hint)"""
    assert words in run_python("-c", code, CCCL_C_CACHE="off")


@pytest.mark.parametrize("library", ["cudart", "nvvm"])
def test_a_library_that_numba_cuda_lacks_is_named_each_time(cuda, run_python, library):
    code = f"""
import numpy as np, cccl_c as cc
from cuda import pathfinder
load = pathfinder.load_nvidia_dynamic_lib
def load_others(name):
    if name == "{library}": raise pathfinder.DynamicLibNotFoundError("no lib" + name)
    return load(name)
pathfinder.load_nvidia_dynamic_lib = load_others
for _ in range(2):
    try: cc.ReducePlan(np.zeros(1), lambda a, b: a + b, arch="sm_90")
    except cc.ToolchainError as error: print(error)"""
    said = run_python("-c", code, CCCL_C_CACHE="off")
    assert said.count(f"no lib{library}") == said.count("cccl_c[numba]") == 2


def test_every_role_compiles_for_a_gpu(cuda):
    options = {"arch": "sm_90"}
    for plan in [
        cc.ForEachPlan(BIDS[::2], doubles_in_place, **options),
        cc.UnaryTransformPlan(BIDS, everyday, **options),
        cc.UnaryTransformPlan(X, complains, **options),
        cc.BinaryTransformPlan(X[:4], BIDS, lambda v, bid: (bid.price, v), dtype=BID, **options),
        cc.BinaryTransformPlan(BIDS, BIDS, swaps, **options),
        cc.PartitionPlan(cc.gather(X, X), lambda v: X[v] % 2, **options),
        cc.ReducePlan(cc.transform(X * 1j, lambda z: (abs(z), 1), BID), higher, **options),
    ]:
        assert b"\x7fELF" in pickle.dumps(plan)


@pytest.mark.gpu
def test_device_functions_and_intrinsics(cuda, cupy):
    callee, size, counts = cuda.jit(device=True)(guarded), 4, cupy.zeros(3, "int32")
    with pytest.raises(cc.OperatorFailedError) as caught:
        cc.reduce(cupy.asarray(-X), lambda a, b: callee(a, b), 0)
    assert caught.value.location[:2] == (__file__, RAISE_LINE)

    def tally(v):
        scratch = cuda.local.array(size, np.int32)
        scratch[v % size] = v
        cuda.atomic.add(counts, scratch[v % size] // 2, 1)

    cc.for_each(cupy.asarray(X), tally)
    assert counts.tolist() == [1, 2, 2]
    with pytest.raises(cc.OperatorFailedError, match="index 3 is out of bounds for counts"):
        cc.for_each(cupy.asarray(X + 1), tally)


@pytest.mark.gpu
def test_ltoir(cuda, cupy):
    def add(a, b, result):
        result[0] = a[0] + b[0]

    pointer = cuda.types.CPointer(cuda.types.int32)
    signature = cuda.types.void(pointer, pointer, pointer)
    ltoir, _ = cuda.compile(add, signature, cc=(7, 5), abi_info={"abi_name": "add"}, output="ltoir")
    assert cc.reduce(cupy.asarray(X), cc.Operator(ltoir, "add"), 0) == 15
    with pytest.raises(cc.UnsupportedError, match="only on the GPU"):
        cc.reduce(X, cc.Operator(ltoir, "add"), 0)
