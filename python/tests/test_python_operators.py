"""Python functions and LTO-IR. All but the runs need no GPU."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import cccl_c as cc

X = np.arange(1, 6, dtype="int32")
BID = np.dtype([("price", "f4"), ("row", "i8")], align=True)


@pytest.fixture(scope="module")
def cuda(compiles_for_gpu):
    cuda = pytest.importorskip("numba.cuda")
    cc.ReducePlan(X, guarded, arch="sm_90")  # by itself, Numba may not start under a new NumPy
    return cuda


@pytest.fixture
def cupy(cuda):
    return pytest.importorskip("cupy")


def guarded(a, b):
    if a < 0 or b < 0:
        raise ValueError('a "deposit" is 100% negative')
    return a + b


RAISE_LINE = guarded.__code__.co_firstlineno + 2


def higher(a, b):
    return b if b.price > a.price else a


def test_without_numba_the_error_says_what_to_install(run_python):
    code = """
import sys; sys.modules["numba"] = None
import cccl_c as cc
try: cc.reduce([1], lambda a, b: a + b)
except cc.ToolchainError as error: print(error.hint)"""
    assert "cccl_c[numba]" in run_python("-c", code)


def test_a_raise_is_compiled_into_the_kernel(cuda):
    def kernels(op):
        (blob,) = pickle.loads(
            pickle.dumps(cc.InclusiveScanPlan(X, op, arch="sm_90"))
        )._dispatcher._blobs.values()
        return blob

    code = kernels(guarded)
    assert b'ValueError: a "deposit" is 100% negative' in code and __file__.encode() in code
    assert b"Error" not in kernels(lambda a, b: a + b)


def test_a_raise_in_a_callee_is_not_dropped(cuda):
    # Numba computes an integer power in a function of its own, which can raise OverflowError.
    plan = cc.ReducePlan(X.astype("int64"), lambda a, b: a**b, 0, arch="sm_90")
    (blob,) = plan._dispatcher._blobs.values()
    assert b"an exception in a function that it calls" in blob


def test_a_raise_that_cannot_be_compiled_is_refused(cuda):
    def op(a, b):
        if a < 0:
            raise ValueError("negative:", a)
        return a + b

    with pytest.raises(cc.CompilationError, match="constant messages") as caught:
        cc.ReducePlan(X, op, arch="sm_90")
    assert caught.value.__cause__ is not None


@pytest.mark.parametrize(
    ("plan", "op", "words"),
    [
        (cc.ReducePlan, lambda a, b: a / b, "returns float64, but must return int32"),
        (cc.ReducePlan, lambda a, b: (a, b), "must return int32"),
        (cc.ReducePlan, lambda a, b: a if a > b else None, "on every path"),
        (cc.MergeSortPlan, lambda a, b: a - b, "must return bool"),
    ],
)
def test_a_wrong_result_is_refused(cuda, plan, op, words):
    with pytest.raises(cc.TypeMismatchError, match=words):
        plan(X, op=op, arch="sm_90")


def test_records_tuples_and_complex_compile(cuda):
    bids = cc.transform(X * 1j, lambda z: (abs(z), 1), BID)
    assert b"\x7fELF" in pickle.dumps(cc.ReducePlan(bids, higher, arch="sm_90"))


def test_the_cpu_refuses_a_python_function(cuda):
    with pytest.raises(cc.UnsupportedError, match="only on the GPU"):
        cc.reduce(X, guarded, 0)


@pytest.mark.gpu
def test_a_raise_is_reported(cupy):
    with pytest.raises(cc.OperatorFailedError, match=r"ValueError.*100% negative") as caught:
        cc.inclusive_scan(cupy.asarray(-X), guarded)
    assert caught.value.location[:2] == (__file__, RAISE_LINE)
    assert cc.inclusive_scan(cupy.asarray(X), guarded).tolist() == [1, 3, 6, 10, 15]


@pytest.mark.gpu
def test_a_raise_in_a_device_function_is_reported(cuda, cupy):
    callee = cuda.jit(device=True)(guarded)
    with pytest.raises(cc.OperatorFailedError, match="a function that it calls"):
        cc.reduce(cupy.asarray(-X), lambda a, b: callee(a, b), 0)


@pytest.mark.gpu
def test_python_functions_run(cupy, rng):
    host = rng.integers(-100, 100, 10_000, dtype="int8")
    x = cupy.asarray(host)
    order = np.argsort(np.abs(host), kind="stable")
    assert_array_equal(cc.merge_sort(x, op=lambda a, b: abs(a) < abs(b)).get(), host[order])
    bids = cc.transform(cc.zip(x, cc.counting()), lambda pair: (pair.f0 / 2, pair.f1), BID)
    assert cc.reduce(bids, higher).item() == (host.max() / 2, host.argmax())
    z = np.exp(1j * host[:50].astype("float64"))
    assert_allclose(cc.reduce(cupy.asarray(z), lambda a, b: a * b), z.prod())


@pytest.mark.gpu
def test_a_changed_closure_is_compiled_again(cupy):
    def scaled(factor):
        return cc.reduce(cc.transform(cupy.asarray(X), lambda x: x * factor))

    assert (scaled(2), scaled(0.5)) == (30, 7.5)


@pytest.mark.gpu
def test_ltoir(cuda, cupy):
    def add(a, b, result):
        result[0] = a[0] + b[0]

    pointer = cuda.types.CPointer(cuda.types.int32)
    signature = cuda.types.void(pointer, pointer, pointer)
    ltoir, _ = cuda.compile(add, signature, cc=(7, 5), abi_info={"abi_name": "add"}, output="ltoir")
    assert cc.reduce(cupy.asarray(X), cc.Operator(ltoir, "add"), 0) == 15


def doubles_in_place(bid):
    bid.price *= 2


def test_every_role_compiles(cuda):
    bids, options = np.zeros(5, BID), {"arch": "sm_90"}
    for plan in [
        cc.ForEachPlan(X, lambda v: v + 1, **options),
        cc.ForEachPlan(bids[::2], doubles_in_place, **options),
        cc.UnaryTransformPlan(X, lambda v: v / 2, **options),
        cc.BinaryTransformPlan(X, bids, lambda v, bid: (bid.price, v), dtype=BID, **options),
        cc.PartitionPlan(X, lambda v: v % 2, **options),
        cc.ReduceByKeyPlan(X, bids, higher, equal=lambda a, b: a // 2 == b // 2, **options),
    ]:
        assert b"\x7fELF" in pickle.dumps(plan)


@pytest.mark.gpu
def test_transforms_and_predicates(cupy):
    x = cupy.asarray(X)
    assert_array_equal(cc.unary_transform(x, lambda v: v / 2).get(), X / 2, strict=True)
    assert cc.binary_transform(x, x[::-1], lambda a, b: a > b).tolist() == (X > 3).tolist()
    assert cc.select(x, lambda v: v % 2).tolist() == [1, 3, 5]
    parts = cc.partition(x, lambda v: v > 3, lambda v: v == 2)
    assert [part.tolist() for part in parts] == [[4, 5], [2], [1, 3]]
    assert cc.unique_by_key(x, op=lambda a, b: a // 2 == b // 2).tolist() == [1, 2, 4]
    assert cc.reduce_by_key(x // 2, x, lambda a, b: a * b)[1].tolist() == [1, 6, 20]


@pytest.mark.gpu
def test_for_each_stores_what_is_returned_or_assigned(cupy):
    x, prices = cupy.asarray(X), cupy.ones(5, "float32")
    cc.for_each(x, lambda v: v + 1)
    cc.for_each(cc.zip(price=prices, row=x), doubles_in_place)
    assert (x.tolist(), prices.tolist()) == ([2, 3, 4, 5, 6], [2] * 5)
