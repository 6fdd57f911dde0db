import ctypes
import gc
import pickle
import sys

import numpy as np
import pytest

import cccl_c as cc
from cccl_c import _errors

X = np.arange(4, dtype="int32")
CLASSES = {kind.status: kind for kind in cc.Error.__subclasses__()}


@pytest.fixture
def lib():
    lib = ctypes.CDLL(cc.library_path())
    lib.cccl_get_error.restype = lib.cccl_status_name.restype = ctypes.c_char_p
    yield lib
    lib.cccl_clear_error()


def failure(call, *arguments):
    with pytest.raises(cc.Error) as caught:
        call(*arguments)
    return caught.value


@pytest.mark.parametrize("status", list(cc.Status)[1:])
def test_each_status_has_its_class(lib, status):
    error = failure(_errors.call, lib.cccl_set_error, int(status), "é %s".encode())
    assert type(error) is CLASSES[status] is getattr(cc, type(error).__name__)
    assert error.status is status and str(error) == error.message == "é %s"
    assert lib.cccl_status_name(int(status)).decode() == f"CCCL_ERROR_{status.name}"
    assert type(pickle.loads(pickle.dumps(error))) is type(error)


def test_classes_are_also_the_fitting_builtins():
    assert issubclass(cc.InvalidArgumentError, ValueError)
    assert issubclass(cc.TypeMismatchError, TypeError)
    assert issubclass(cc.OutOfHostMemoryError, MemoryError)
    assert issubclass(cc.OutOfDeviceMemoryError, MemoryError)


def test_a_refusal_from_the_library_has_its_fields():
    error = failure(cc.reduce, X, "minus")
    assert isinstance(error, ValueError) and error.status == 1001
    assert error.function.startswith("cccl_device_reduce") and error.argument.startswith("op")
    assert error.hint and str(error) == f"cccl_c.reduce: {error.message}\nhint: {error.hint}"


def test_a_native_code_is_kept(lib):
    lib.cccl_error_from_native.restype = ctypes.c_void_p
    error = _errors.adopt(lib.cccl_error_from_native(0, 700))
    assert isinstance(error, cc.ContextLostError)
    assert (error.native.domain, error.native.code, error.native.context_lost) == (
        "driver",
        700,
        True,
    )


def test_errors_pickle_whole():
    error = failure(cc.reduce, X, "void f(const int* a, const int* b, int* r) { *r = c; }")
    error.__cause__ = failure(cc.reduce, X, "sum")
    error.add_note("in chunk 3")
    copy = pickle.loads(pickle.dumps(error))
    assert copy.diagnostics and copy.log
    for before, after in [(error, copy), (error.__cause__, copy.__cause__)]:
        assert (type(after), str(after), vars(after)) == (type(before), str(before), vars(before))


def test_a_cause_becomes_dunder_cause(lib):
    def fields(status, cause):
        texts = dict.fromkeys(["function", "argument", "message", "hint", "log"], "")
        absent = {"native": None, "location": None, "diagnostics": [], "suppressed": 0}
        return texts | absent | {"status": f"CCCL_ERROR_{status}", "cause": cause}

    error = _errors._from_fields(fields("LINK", fields("TOOLCHAIN", None)))
    assert isinstance(error.__cause__, cc.ToolchainError) and error.__cause__.__cause__ is None


def test_no_python_code_can_come_between_a_failure_and_its_query(lib):
    # These hooks run wherever a finalizer, a signal handler or another task could.
    def interfere(frame=None, *_):
        if hasattr(frame, "f_trace_opcodes"):
            frame.f_trace_opcodes = True
        lib.cccl_set_error(1016, b"an intruder")
        return interfere

    thresholds, tracer = gc.get_threshold(), sys.gettrace()
    gc.callbacks.append(interfere)
    gc.set_threshold(1)
    sys.settrace(interfere)
    try:
        error = failure(cc.reduce, X, "minus")
    finally:
        sys.settrace(tracer)
        gc.set_threshold(*thresholds)
        gc.callbacks.remove(interfere)
    assert isinstance(error, cc.InvalidArgumentError) and '"minus"' in str(error)


def test_success_leaves_another_callers_error_alone(lib):
    lib.cccl_set_error(1013, b"theirs")
    assert cc.ReducePlan(X, init=1)(X) == 7
    gc.collect()
    assert lib.cccl_get_error() == b"theirs"


def test_a_gpu_array_with_no_driver(run_python, tmp_path):
    code = """
import cccl_c as cc
class Array:
    __cuda_array_interface__ = {"version": 3, "data": (0, False), "shape": (0,), "typestr": "<i4"}
print(cc.reduce([1, 2]))
try: cc.reduce(Array())
except cc.NoDeviceError as error: print(bool(error.hint))"""
    output = run_python("-c", code, CCCL_C_DRIVER_LIBRARY=str(tmp_path / "missing"))
    assert output.split() == ["3", "True"]


def test_a_missing_library_is_explained(run_python, tmp_path):
    code = "try: import cccl_c\nexcept ImportError as error: print(error)"
    output = run_python("-c", code, CCCL_C_LIBRARY=str(tmp_path / "missing"))
    assert str(tmp_path / "missing") in output and "hint:" in output
