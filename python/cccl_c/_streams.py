"""Streams and devices. The C library makes every CUDA call."""

from collections.abc import Callable
from ctypes import byref, c_bool, c_int, c_void_p
from typing import Any

from ._abi import CHECK_MODES, lib, lib_with_gil
from ._errors import InvalidArgumentError, call

# How to ask for the current stream of each library and device that a call has run on.
stream_sources: set[tuple[Callable[[int], int], int]] = set()


def stream_handle(stream: Any) -> int:
    """The CUstream of any library's stream object, with 0 for the legacy default stream."""
    handle = stream
    if not isinstance(stream, int):
        for name in ("cuda_stream", "ptr", "__cuda_stream__"):
            if (handle := getattr(stream, name, None)) is not None:
                break
        handle = handle() if callable(handle) else handle
        handle = handle[1] if isinstance(handle, tuple) else handle
    if not isinstance(handle, int) or isinstance(handle, bool) or not 0 <= handle < 1 << 64:
        raise InvalidArgumentError(
            f"stream is {stream!r}, which is no CUDA stream",
            hint="pass a stream of CuPy or PyTorch, an object with __cuda_stream__, or a handle",
            argument="stream",
        )
    return 0 if handle == 1 else handle


def _ask(function: Callable[..., int], *arguments: object, kind: Any = c_int) -> int:
    answer = kind()
    call(function, *arguments, byref(answer))
    return int(answer.value)


def device_count() -> int:
    """Raises `NoDeviceError`, with the reason, if there is no GPU."""
    return _ask(lib.cccl_get_device_count)


def compute_capability(device: int) -> int:
    """10 * major + minor, or CC_HOST."""
    return _ask(lib.cccl_get_compute_capability, device)


def device_of(address: int) -> int:
    return _ask(lib.cccl_get_pointer_device, c_void_p(address))


def wait(stream: int) -> None:
    """Waits as a run on the CPU does, before Python reads that run's arrays for it."""
    if stream:
        call(lib.cccl_stream_wait, c_void_p(stream))


def current_check_mode() -> str:
    """This thread's. The library tells it only when it is set."""
    mode: int = lib_with_gil.cccl_set_check_mode(0)
    lib_with_gil.cccl_set_check_mode(mode)
    return CHECK_MODES[mode]


def is_deferring() -> bool:
    return current_check_mode() == "deferred"


def is_capturing(stream: int) -> bool:
    return bool(_ask(lib.cccl_stream_is_capturing, c_void_p(stream), kind=c_bool))


def current_streams() -> set[int]:
    """Those that a call would run on now, but for the legacy stream and any that is capturing."""
    handles = {current(device) for current, device in list(stream_sources)} - {0}
    return {each for each in handles if not is_capturing(each)}
