"""The few CUDA driver calls that the C library leaves to its caller. Loaded on first use."""

import ctypes
import os
import weakref
from collections.abc import Iterable
from ctypes import byref, c_int, c_size_t, c_void_p
from functools import cache

from . import _abi
from ._errors import adopt, call

HOST = -1  # as a device ordinal
PER_THREAD_STREAM = 2

_COMPUTE_CAPABILITY = (75, 76)
_POINTER_DEVICE_ORDINAL = 9
_EVENT_DISABLE_TIMING = 2
_HOST_ALLOC_PORTABLE_AND_MAPPED = 3


@cache
def device_count() -> int:
    """The number of GPUs. Raises `NoDeviceError`, with the reason, if there is none."""
    count = c_int()
    call(_abi.lib.cccl_get_device_count, byref(count))
    return count.value


@cache
def _cuda() -> ctypes.CDLL:
    device_count()
    return ctypes.CDLL(os.environ.get("CCCL_C_DRIVER_LIBRARY") or "libcuda.so.1")


def _call(name: str, *arguments: object) -> None:
    if code := getattr(_cuda(), name)(*arguments):
        error = adopt(_abi.lib.cccl_error_from_native(_abi.DOMAIN_DRIVER, code))
        error.function, error.args = name, (f"{name}: {error}",)
        raise error


def _ask(name: str, *arguments: object) -> int:
    answer = c_int()
    _call(name, byref(answer), *arguments)
    return answer.value


def _create(name: str, *arguments: object) -> int:
    handle = c_void_p()
    _call(name, byref(handle), *arguments)
    return handle.value or 0


@cache
def compute_capability(device: int) -> int:
    """10 * major + minor, or CC_HOST."""
    if device == HOST:
        return _abi.CC_HOST
    handle = _ask("cuDeviceGet", device)
    major, minor = (_ask("cuDeviceGetAttribute", part, handle) for part in _COMPUTE_CAPABILITY)
    return 10 * major + minor


def current_device() -> int | None:
    device = c_int()
    return None if _cuda().cuCtxGetDevice(byref(device)) else device.value


def device_of(address: int) -> int:
    """The GPU that owns `address`. Memory that names none counts as the current GPU's."""
    device = c_int()
    if _cuda().cuPointerGetAttribute(byref(device), _POINTER_DEVICE_ORDINAL, c_void_p(address)):
        return current_device() or 0
    return max(device.value, 0)


@cache
def _primary_context(device: int) -> c_void_p:
    return c_void_p(_create("cuDevicePrimaryCtxRetain", _ask("cuDeviceGet", device)))


class Context:
    """Makes a context of `device` current for a `with` block, unless one already is."""

    __slots__ = ("_device", "_pushes")

    def __init__(self, device: int) -> None:
        self._device = device
        self._pushes = device != HOST and device != current_device()

    def __enter__(self) -> None:
        if self._pushes:
            _call("cuCtxPushCurrent_v2", _primary_context(self._device))

    def __exit__(self, *_: object) -> None:
        if self._pushes:
            _cuda().cuCtxPopCurrent_v2(byref(c_void_p()))


def is_capturing(stream: int) -> bool:
    if not stream:
        return False
    status = c_int()
    return not _cuda().cuStreamIsCapturing(c_void_p(stream), byref(status)) and status.value != 0


def wait_for(stream: int) -> None:
    """Also raises a failure that was deferred."""
    call(_abi.lib.cccl_synchronize, c_void_p(stream))


def order(earlier: Iterable[int], later: Iterable[int]) -> None:
    """Makes the `later` streams wait for the work now on the `earlier` ones."""
    event = c_void_p(_create("cuEventCreate", _EVENT_DISABLE_TIMING))
    try:
        for source in earlier:
            _call("cuEventRecord", event, c_void_p(source))
            for waiter in later:
                _call("cuStreamWaitEvent", c_void_p(waiter), event, 0)
    finally:
        _cuda().cuEventDestroy_v2(event)


def allocate_in_graph(size: int, stream: int) -> int:
    """Memory that belongs to the graph which `stream` is capturing."""
    return _create("cuMemAllocAsync", c_size_t(size), c_void_p(stream))


def free_in_graph(address: int, stream: int) -> None:
    # This fails only where the capture already has, which its end reports.
    _cuda().cuMemFreeAsync(c_void_p(address), c_void_p(stream))


def _free(address: int, device: int, process: int) -> None:
    if process == os.getpid():
        with Context(device):
            _cuda().cuMemFree_v2(c_void_p(address))


class DeviceMemory:
    """GPU memory for arrays whose own library cannot be asked for any."""

    def __init__(self, size: int, device: int) -> None:
        with Context(device):
            self.address = _create("cuMemAlloc_v2", c_size_t(max(size, 1)))
        weakref.finalize(self, _free, self.address, device, os.getpid()).atexit = False


# Pinned slots are never freed, since that would wait for the whole GPU.
_SLOT_BYTES = 4096  # the largest element that the library takes
_free_slots: list[int] = []


def borrow_slot(device: int) -> int:
    """Host memory into which a kernel can write one element."""
    try:
        return _free_slots.pop()
    except IndexError:
        with Context(device):
            return _create("cuMemHostAlloc", c_size_t(_SLOT_BYTES), _HOST_ALLOC_PORTABLE_AND_MAPPED)


return_slot = _free_slots.append


def _forget_cuda() -> None:
    """In a forked child, the library is asked anew, and explains that CUDA cannot be inherited."""
    for remembered in (device_count, _cuda, _primary_context):
        remembered.cache_clear()
    _free_slots.clear()


os.register_at_fork(after_in_child=_forget_cuda)
