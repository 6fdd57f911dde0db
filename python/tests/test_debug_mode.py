import ctypes
import sys
import warnings

import numpy as np
import pytest

import cccl_c as cc
from cccl_c import _abi, _native
from cccl_c._skipped_checks import Skipped

X = np.arange(1, 9, dtype="int32")


@pytest.fixture
def skipping():
    """A list whose bits each run then claims to have skipped."""
    bits = [0]
    take = ctypes.CFUNCTYPE(ctypes.c_uint32)(lambda: bits[0])
    names = "cccl_stream_run", "cccl_error_take", "cccl_take_skipped_checks"
    names += ("cccl_set_cancel_callback",)
    real = list(map(_abi.address_of, names))
    _native.connect(*real[:2], ctypes.cast(take, ctypes.c_void_p).value, real[3])
    yield bits
    _native.connect(*real)


def test_each_bit_has_the_headers_value(root):
    header = (root / "include/cccl/c/debug.h").read_text()
    assert all(f"CCCL_SKIPPED_{each.name} = {each.value}" in header for each in Skipped)
    assert header.count("CCCL_SKIPPED_") == len(Skipped)


def test_a_warning_points_at_the_users_line(skipping):
    plan, skipping[0] = cc.ReducePlan(X), Skipped.NO_CODE | Skipped.CAPTURE
    with pytest.warns(cc.SkippedCheckWarning) as caught:
        line, total = sys._getframe().f_lineno, plan(X) + cc.reduce(X)
    assert total == 72 and {(each.filename, each.lineno) for each in caught} == {(__file__, line)}
    names = [str(each.message).partition(":")[0] for each in caught]
    assert names == ["cccl_c.ReducePlan"] * 2 + ["cccl_c.reduce"] * 2


def test_a_warning_as_an_error_leaves_the_results(skipping):
    out, skipping[0] = np.zeros(16, "int32")[::2], Skipped.NO_COMPILER
    with warnings.catch_warnings(action="error"), pytest.raises(cc.SkippedCheckWarning):
        cc.inclusive_scan(X, out=out)
    assert out[-1] == 36


def test_only_the_users_own_code_is_warned_of(skipping):
    skipping[0] = Skipped.LTOIR_TYPES | Skipped.STRUCT_MEMBERS | Skipped.SECOND_CALL
    with warnings.catch_warnings(action="error"):
        cc.reduce(X.astype("complex64"))
    with pytest.warns(cc.SkippedCheckWarning) as caught:
        cc.for_each(X.copy(), "void nothing(int*) {}")
    assert len(caught) == 1 and "second call" in str(caught[0].message)


# The library's own checks.


def test_real_overflow_is_mended_by_its_hint(xp):
    x = xp.put(np.full(3, 2**30, "int32"))
    with cc.check_mode("debug"):
        with pytest.raises(cc.OperatorFailedError, match='dtype="int64"') as caught:
            cc.reduce(x)
        assert "CCCL_" not in str(caught.value) and cc.reduce(x, dtype="int64") == 3 * 2**30


def test_real_skip_in_the_mode_of_the_environment(run_python):
    code = """
import pickle, warnings, cccl_c as cc
plan = cc.ReducePlan([1], "void f(const long* a, const long* b, long* r) { *r = *a + *b; }")
with warnings.catch_warnings(record=True) as caught:
    print(pickle.loads(pickle.dumps(plan))([1, 2]))
print(*((each.category.__name__, each.lineno) for each in caught))"""
    output = run_python("-c", code, CCCL_C_CHECK="debug")
    assert output.splitlines() == ["3", "('SkippedCheckWarning', 5)"]


def test_real_checks_reach_a_transform(xp):
    x = cc.transform(xp.put(X), "void f(const int* x, int* r) { if (*x != 5) *r = *x; }")
    with cc.check_mode("debug"), pytest.raises(cc.OperatorFailedError, match="not write") as caught:
        cc.reduce(x, "maximum")
    assert caught.value.index == 4


def _zipped(put):
    return cc.zip(tag=put(X.astype("u1")), price=put(X / 3))


@pytest.mark.parametrize(
    "call",
    [
        lambda put: cc.reduce(put(np.exp(1j * np.arange(999))), "multiplies"),
        lambda put: cc.unique_by_key(_zipped(put)),
        lambda put: cc.lower_bound(put(X.astype("int64")), put(X / 3)),
        lambda put: cc.for_each(_zipped(put), "void f(void*) {}"),
    ],
    ids=["complex", "unique", "exact search", "for_each"],
)
def test_real_checks_pass_generated_code(xp, call):
    with cc.check_mode("debug"), warnings.catch_warnings(action="error"):
        call(xp.put)


@pytest.mark.gpu
def test_real_checks_pass_a_python_function():
    cupy, _ = pytest.importorskip("cupy"), pytest.importorskip("numba.cuda")
    with cc.check_mode("debug"), warnings.catch_warnings():
        warnings.simplefilter("error", cc.SkippedCheckWarning)
        total = cc.reduce(_zipped(cupy.array), lambda a, b: (a.tag + b.tag, a.price + b.price))
    assert total["tag"] == 36


def test_real_checks_use_a_python_functions_own_name():
    cupy, _ = pytest.importorskip("cupy"), pytest.importorskip("numba.cuda")

    def count(a, b):
        return a + (b > 0)

    with cc.check_mode("debug"), pytest.raises(cc.OperatorFailedError) as caught:
        cc.reduce(cupy.arange(1000), count)
    assert caught.value.message.startswith('operator "count" is not associative')
    assert "count(count(a, b), c)" in caught.value.message


def test_real_failure_in_a_transform_names_no_generated_file(xp):
    x = cc.transform(xp.put(X), "\nvoid f(const int* x, int* r) { assert(*x != 5); *r = *x; }")
    with pytest.raises(cc.OperatorFailedError, match="failed an assertion at line 2 on element"):
        cc.reduce(x)


def test_real_checks_of_a_segmented_scan_of_records_skip_nothing(xp):
    add = """struct S { int k, v; };
    void add(const S* a, const S* b, S* r) { *r = {a->k, a->v + b->v}; }"""
    ones = xp.put(np.ones(4, "int32"))
    with cc.check_mode("debug"), warnings.catch_warnings():
        warnings.simplefilter("error", cc.SkippedCheckWarning)
        _, sums = cc.inclusive_scan(cc.zip(ones, ones), add, offsets=xp.put(np.array([0, 3, 4])))
    assert sums.tolist() == [1, 2, 3, 1]


def test_a_range_comes_with_the_way_to_its_element(xp):
    add = "void add(const int* a, const int* b, int* r) { assert(*b != 5); *r = *a + *b; }"
    with pytest.raises(cc.OperatorFailedError) as caught:
        cc.reduce(xp.put(np.array([1, 5], "int32")), add)
    assert 'cccl_c.check_mode("debug") looks for the element' in caught.value.hint
