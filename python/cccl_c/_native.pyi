"""The extension in python/native. Pointers are integers, and C structs are their bytes."""

from collections.abc import Callable, Sequence
from typing import Any

from ._dispatch import Dispatcher
from ._errors import Error
from ._operators import State

def connect(
    stream_run: int, error_take: int, take_skipped_checks: int, set_cancel_callback: int, /
) -> None:
    """Gives it those functions of the C library."""

def interruptible(function: Callable[[], None], /) -> None:
    """Calls it. A signal handler that raises ends any build within, as it ends a run."""

def keep_subnormals(function: Callable[..., Any], /, *arguments: Any) -> Any:
    """Calls it, and meanwhile suspends this thread's flushing of subnormal numbers to zero."""

def buffer_address(array: Any, /) -> int:
    """That of the first element, by the buffer protocol."""

def prepare(
    name: str,
    function: int,
    build: int,
    handle: bytes,
    iterators: list[tuple[bytes, int, int, bool, bool]],
    operators: list[bytes],
    values: bytes,
    device: int,
    workspace: int,
    allocate: Callable[[int, Any, int], tuple[Any, int]],
    explain: Callable[[int, Any], Error],
    result_bytes: int,
    wait: bool,
    /,
) -> object:
    """A launcher for the run function `name`. `build` and `workspace` must outlive it.

    With each iterator go its parameter or -1, its first element, and whether its layout is "last"
    and whether it is "position". `values` is three ``cccl_value_t``.
    `allocate(bytes, like, stream)` gives an array for temporary storage, and its address.
    `explain(error, conversion)` makes an exception of a ``cccl_error_t*``, and frees that.
    """

def run(
    self: Dispatcher,
    arrays: tuple[Any, ...],
    stream: Any,
    states: tuple[State, ...],
    init: Any = None,
    option: Any = None,
    /,
) -> Sequence[Any]:
    """A method for `Dispatcher`. Gives `arrays`, with the results in the places of the outputs.

    `option` is for `Algorithm.measure`.
    """

def load(function: int, build: int, device: int, adopt: Callable[[int], Error], /) -> None:
    """Calls a ``_load`` function in the device's context."""

def synchronize(handle: bytes, device: int, stream: int, adopt: Callable[[int], Error], /) -> None:
    """Calls ``cccl_synchronize_build`` in the device's context."""
