"""What the library has beside its algorithms: waiting, modes and the environment."""

import math
import numbers
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import byref, c_char_p, c_uint32, c_void_p
from typing import Any, Literal

from . import _abi
from ._errors import InvalidArgumentError, call
from ._streams import current_streams, stream_handle

_MOST_SECONDS = (1 << 32) // 1000  # the library counts milliseconds in 32 bits


def synchronize(stream: Any = None) -> None:
    """Waits for a stream, and raises any failure that was deferred on it.

    By default, it does so for the current streams of CuPy and PyTorch, and the legacy one.
    """
    for handle in (*current_streams(), 0) if stream is None else (stream_handle(stream),):
        call(_abi.lib.cccl_synchronize, c_void_p(handle))


@contextmanager
def check_mode(mode: Literal["default", "deferred", "strict", "debug"]) -> Iterator[None]:
    """Sets when this thread's operator failures are raised, for the length of a `with` block.

    "deferred" leaves them to `synchronize`. "strict" waits for every call, and checks comparators.
    "debug" also checks operators, sums and data, and gives a `SkippedCheckWarning` where it cannot.
    """
    if mode not in _abi.CHECK_MODES:
        raise InvalidArgumentError(
            f"mode is {mode!r}, which is no check mode",
            hint=f"pass one of {_abi.CHECK_MODES}",
            argument="mode",
        )
    previous = _abi.lib_with_gil.cccl_set_check_mode(_abi.CHECK_MODES.index(mode))
    try:
        yield
    finally:
        _abi.lib_with_gil.cccl_set_check_mode(previous)


@contextmanager
def build_timeout(seconds: float | None) -> Iterator[None]:
    """Limits how long each of this thread's builds may take, for the length of a `with` block.

    None is no limit. Past the limit the compiler is stopped, and `UnsupportedError` is raised.
    """
    if seconds is not None and not (
        isinstance(seconds, numbers.Real) and 0 < seconds <= _MOST_SECONDS
    ):
        raise InvalidArgumentError(
            f"seconds is {seconds!r}, not a number above 0 and up to {_MOST_SECONDS}",
            hint="pass None for no limit",
            argument="seconds",
        )
    milliseconds = 0 if seconds is None else math.ceil(1000 * float(seconds))
    previous = _abi.lib_with_gil.cccl_set_build_timeout(c_uint32(milliseconds))
    try:
        yield
    finally:
        _abi.lib_with_gil.cccl_set_build_timeout(c_uint32(previous))


def environment_report() -> str:
    """The driver, GPUs, compilers and cache that were found, with a fix for each problem."""
    text = c_char_p()
    call(_abi.lib.cccl_environment_report, byref(text))
    try:
        return (text.value or b"").decode(errors="replace")
    finally:
        _abi.lib.cccl_environment_report_free(text)
