"""Messages speak of the Python call, and say what to do."""

import re

import numpy as np
import pytest

import cccl_c as cc
from cccl_c import _rewording

X = np.arange(4, dtype="int32")
TABLE = X.reshape(2, 2)
ADD = "void add(const int* a, const int* b, int* r) { *r = *a + *b; }"
CUPY_ARRAY = type("ndarray", (), {"__module__": "cupy"})()
GPU_ARRAY = type("Array", (), {"__module__": "mine.core", "__cuda_array_interface__": {}})()


@pytest.mark.parametrize(
    ("call", "name", "words"),
    [
        (lambda: cc.reduce(X, "minus"), "reduce", 'op is "minus"'),
        (lambda: cc.ReducePlan(X, "minus"), "ReducePlan", 'use "plus"'),
        (lambda: cc.ReducePlan(X).synchronize("s"), "ReducePlan.synchronize", "stream is"),
        (lambda: cc.ReducePlan(X)(X, offsets=X), "ReducePlan", "omit offsets="),
        (lambda: cc.ReducePlan(X)(X, state=X), "ReducePlan", "Operator(source, state=...)"),
        (lambda: cc.ReduceByKeyPlan(X, X)(X, X, equal_state=1), "ReduceByKeyPlan", "equal_state"),
        (lambda: cc.reduce_by_key(X, X, equal="negate"), "reduce_by_key", 'equal is "negate"'),
        (lambda: cc.unique_by_key(X, out=X), "unique_by_key", ") overlaps keys ("),
        (lambda: cc.reduce(X / 2, "bit_or"), "reduce", "cccl_c.view(x, dtype)"),
        (lambda: cc.reduce(X, offsets=[0, 5]), "reduce", "segment 0"),
        (lambda: cc.reduce(X, "add"), "reduce", "'plus'"),
        (lambda: cc.reduce(X, cc.Operator(ADD, state=b"")), "reduce", "omit state="),
        (lambda: cc.reduce(X, cc.Operator(ADD, flags=["-arch=sm_90"])), "reduce", "flags[0] is"),
        (lambda: cc.reduce(cc.field(np.zeros(1, "i4,i4"), "a")), "reduce", "['f0', 'f1']"),
        (lambda: cc.binary_transform(X, 2, "plus"), "binary_transform", "cccl_c.constant"),
        (lambda: cc.inclusive_scan(TABLE), "inclusive_scan", "axis="),
        (lambda: cc.merge_sort(cc.zip(TABLE, TABLE)), "merge_sort", "axis="),
        (lambda: cc.histogram(X, True, 0, 4), "histogram", "bins is True"),
        (lambda: cc.HistogramPlan(X, 2, 0, 4)(X, np.True_), "HistogramPlan", "bins is True"),
        (lambda: cc.Operator(ADD, state=CUPY_ARRAY), "Operator", "array of CuPy"),
        (lambda: cc.Operator(ADD, state=GPU_ARRAY), "Operator", "np.uint64("),
        (lambda: cc.Operator(ADD, flags=[3]), "Operator", "list of strings"),
        (lambda: cc.Operator(ADD, types=[X.dtype]), "Operator", "pass a dict"),
    ],
)
def test_a_message_is_in_the_terms_of_the_call(call, name, words):
    with pytest.raises(cc.Error) as caught:
        call()
    text = str(caught.value)
    assert text.startswith(f"cccl_c.{name}: {caught.value.message}") and words in text
    assert caught.value.hint and not re.search(r"cccl_device|\bd_[a-z]|CCCL_|NULL|cc_major", text)


def test_the_attributes_keep_the_c_names():
    with pytest.raises(cc.InvalidArgumentError, match=r"out \(.*overlaps x ") as caught:
        cc.inclusive_scan(X[:3], out=X[1:])
    assert caught.value.function.startswith("cccl_device_") and caught.value.argument == "d_out"


def test_the_users_own_error_names_no_function():
    assert str(cc.InvalidArgumentError("mine", hint="so")) == "mine\nhint: so"


def test_the_c_names_of_iterators_are_the_headers(root):
    headers = "".join(path.read_text() for path in (root / "include/cccl/c").glob("*.h"))
    for variant, names in _rewording._ITERATORS.items():
        (parameters,) = re.findall(rf"cccl_device_{variant}_compile\(([^;]*)\);", headers)
        assert re.findall(r"cccl_iterator_t (\w+)", parameters) == names.split()


def test_a_wrong_type_is_said_once_with_its_line():
    with pytest.raises(cc.TypeMismatchError) as caught:
        cc.reduce(X, "/* a,\n b */\n" + ADD.replace("int", "double"))
    assert caught.value.message.endswith(
        ": parameter 1 of add must point to int32_t, but is `const double* a` on line 3 "
        "(likewise parameters 2 and 3)"
    )


def test_a_template_is_told_not_to_be_one():
    with pytest.raises(cc.CompilationError, match="must not be a template") as caught:
        cc.reduce(X, "template <class T> " + ADD.replace("int", "T"))
    assert "return void" not in str(caught.value)


def test_a_transform_is_named_as_the_user_knows_it():
    with pytest.raises(cc.OperatorFailedError, match='transform "f" of x threw'):
        cc.reduce(cc.transform(X, "void f(const int* x, int* r) { if (*x) throw 1; *r = 0; }"))


@pytest.mark.gpu
def test_the_hint_for_a_cupy_state_works():
    cupy = pytest.importorskip("cupy")
    table, source = (
        cupy.array(X * 10),
        ("void look_up(const int* const* state, const int* i, int* r) { *r = (*state)[*i]; }"),
    )
    with pytest.raises(cc.TypeMismatchError, match="array of CuPy"):
        cc.Operator(source, state=table)
    op = cc.Operator(source, state=np.uint64(table.data.ptr))
    assert cc.unary_transform(cupy.array(X), op).tolist() == [0, 10, 20, 30]
