"""Compiled functions in the library's disk cache, under its rules and its cap."""

import ctypes
import pickle
import platform
import sys
from collections.abc import Callable
from ctypes import byref, c_size_t, c_void_p
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import TypeVar

import numpy as np

from .._abi import lib
from .._errors import call

T = TypeVar("T")


@cache
def _environment() -> str:
    """Any change to the code that generates code gives new keys, which a version would not."""
    package = Path(__file__).parents[1]
    files = sorted([*package.glob("_functions/*.py"), package / "_dtypes.py", package / "_cpp.py"])
    sources = sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
    return repr((sources, sys.version, np.__version__, platform.machine()))


def digest(*parts: object) -> str:
    return sha256(f"{_environment()}{parts!a}".encode()).hexdigest()


def find_or_make(key: str, make: Callable[[], tuple[T, bool]]) -> T:
    """`make` gives the value, and whether it holds in another process."""
    buffer, size = c_void_p(), c_size_t()
    call(lib.cccl_cache_load, key.encode(), byref(buffer), byref(size))
    if buffer:
        try:
            found: T = pickle.loads(ctypes.string_at(buffer, size.value))
            return found
        finally:
            lib.cccl_serialization_buffer_free(buffer)
    value, is_portable = make()
    if is_portable:
        stored = pickle.dumps(value)
        call(lib.cccl_cache_store, key.encode(), stored, c_size_t(len(stored)))
    return value
