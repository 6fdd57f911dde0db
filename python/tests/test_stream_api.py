"""stream.h, used through cffi as another binding would."""

import mmap

import numpy as np
import pytest

import cccl_c as cc


@pytest.fixture(scope="module")
def ffi():
    ffi = pytest.importorskip("cffi").FFI()
    ffi.cdef(cc.cdef())
    return ffi


@pytest.fixture
def lib(ffi):
    lib = ffi.dlopen(cc.library_path())
    yield lib
    lib.cccl_clear_error()


@pytest.fixture(params=[-1, pytest.param(0, marks=pytest.mark.gpu)], ids=["cpu", "gpu"])
def device(request):
    return request.param


@pytest.fixture
def workspace(ffi, lib):
    made = ffi.new("cccl_workspace_t**")
    assert lib.cccl_workspace_create(made, 1 << 20) == 0
    yield made[0]
    lib.cccl_workspace_destroy(made[0])


def stream_run(ffi, lib, run=None, **fields):
    callback = ffi.callback("cccl_run_fn_t", run) if run else ffi.NULL
    return lib.cccl_stream_run(ffi.new("cccl_stream_run_t*", {"run": callback, **fields}))


def storage_for(ffi, lib, size, **fields):
    """The address that a run which needs `size` bytes is given."""
    given = []

    def run(user_data, storage, storage_bytes, result):
        if storage == ffi.NULL:
            storage_bytes[0] = size
        else:
            given.append((int(ffi.cast("uintptr_t", storage)), storage_bytes[0]))
        return 0

    assert stream_run(ffi, lib, run, needs_storage=True, **fields) == 0
    ((address, given_size),) = given
    assert given_size == size
    return address


def test_a_workspace_keeps_its_storage_for_shorter_runs(ffi, lib, device, workspace):
    options = {"device": device, "workspace": workspace}
    first = storage_for(ffi, lib, 100_000, **options)
    assert storage_for(ffi, lib, 100_000, device=device) != first
    assert {storage_for(ffi, lib, size, **options) for size in (1, 100_001, 5000)} == {first}


def test_the_caller_allocates_only_what_is_not_kept(ffi, lib, workspace):
    memory, asked = np.empty(2 << 20, "uint8"), []

    @ffi.callback("cccl_allocate_fn_t")
    def allocate(user_data, size):
        asked.append(size)
        return ffi.cast("void*", memory.ctypes.data)

    options = {"device": -1, "workspace": workspace, "allocate": allocate}
    assert storage_for(ffi, lib, 1 << 20, **options) != memory.ctypes.data
    assert storage_for(ffi, lib, 2 << 20, **options) == memory.ctypes.data
    assert asked == [2 << 20]


def test_a_result_is_copied_and_its_failure_is_not_deferred(ffi, lib):
    result, modes = ffi.new("int64_t*"), []

    def run(user_data, storage, storage_bytes, d_result):
        modes.append(lib.cccl_set_check_mode(lib.CCCL_CHECK_DEFAULT))
        ffi.cast("int64_t*", d_result)[0] = 42
        return 0

    with cc.check_mode("deferred"):
        assert stream_run(ffi, lib, run, device=-1, result=result, result_bytes=8) == 0
        modes.append(lib.cccl_set_check_mode(lib.CCCL_CHECK_DEFERRED))
    assert result[0] == 42 and modes == [lib.CCCL_CHECK_DEFAULT, lib.CCCL_CHECK_DEFERRED]


def test_the_runs_failure_is_returned_as_it_is(ffi, lib, device):
    assert stream_run(ffi, lib, lambda *_: lib.cccl_set_error(1005, b"mine"), device=device) == 1005
    assert ffi.string(lib.cccl_get_error()) == b"mine"


def test_mistakes_are_named(ffi, lib):
    def check(status, words):
        assert status == 1001 and words in ffi.string(lib.cccl_get_error())

    check(lib.cccl_stream_run(ffi.NULL), b"options")
    check(stream_run(ffi, lib, device=-1, result_bytes=8), b"result")
    check(stream_run(ffi, lib, device=-1, result_bytes=5000), b"4096")
    check(stream_run(ffi, lib, device=-1, num_other_streams=1), b"other_streams")
    check(lib.cccl_workspace_create(ffi.NULL, 0), b"workspace")
    check(lib.cccl_buffer_data(ffi.NULL, ffi.new("void**")), b"buffer")
    check(lib.cccl_get_compute_capability(-1, ffi.NULL), b"cc")


@pytest.mark.gpu
def test_a_buffer_keeps_its_bytes(ffi, lib):
    buffer, data, device = ffi.new("cccl_buffer_t**"), ffi.new("void**"), ffi.new("int*", -1)
    assert lib.cccl_buffer_create(buffer, 1000, 4, ffi.NULL) == 1001
    assert lib.cccl_buffer_create(buffer, 0, 4, ffi.from_buffer(b"abcd")) == 0
    assert lib.cccl_buffer_data(buffer[0], data) == 0
    assert lib.cccl_get_pointer_device(data[0], device) == 0 and device[0] == 0
    contents = ffi.new("char[5]")
    assert lib.cccl_buffer_read(buffer[0], contents) == 0 and ffi.string(contents) == b"abcd"
    read_only = mmap.mmap(-1, mmap.PAGESIZE, prot=mmap.PROT_READ)
    assert lib.cccl_buffer_read(buffer[0], ffi.from_buffer(read_only)) != 0
    assert b"contents" in ffi.string(lib.cccl_get_error())
    lib.cccl_buffer_destroy(buffer[0])
