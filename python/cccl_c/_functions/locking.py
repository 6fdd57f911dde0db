"""Keeps Numba and LLVM whole across a fork and a Ctrl-C."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")

# A fork waits for it, since a child could never take the locks of a compiler or an import.
compiling = threading.RLock()
os.register_at_fork(
    before=compiling.acquire, after_in_parent=compiling.release, after_in_child=compiling.release
)


def uninterrupted(load: Callable[[], T]) -> T:
    """Calls it on another thread, since a package whose import is cut short stays broken."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            with compiling:
                future.set_result(load())
        except Exception as error:
            future.set_exception(error)

    try:
        threading.Thread(target=run, name="cccl_c").start()
    except RuntimeError:  # the interpreter is ending, or has no room for a thread
        run()
    return future.result()
