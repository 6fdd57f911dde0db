"""Provokes a failure through plain ctypes. Usage: failure.py LIBRARY"""

import ctypes
import sys
from pathlib import Path

INT32, PLUS, INVALID_ARGUMENT = 2, 2, 1001

library = ctypes.CDLL(sys.argv[1])
library.cccl_get_error.restype = ctypes.c_char_p
numbers = (ctypes.c_int32 * 3)(3, 1, 4)
total = ctypes.c_int32(-1)


def reduce(op):
    count = ctypes.c_uint64(len(numbers))
    return library.cccl_reduce(numbers, ctypes.byref(total), count, INT32, op, None, None)


assert reduce(777) == INVALID_ARGUMENT
message = library.cccl_get_error().decode()
assert message.startswith("cccl_reduce: "), message
assert "777" in message, message
assert total.value == -1

assert reduce(PLUS) == 0
assert total.value == 8

mapped = Path("/proc/self/maps").read_text()
for name in ("libcuda.so", "libnvrtc", "libnvJitLink"):
    assert name not in mapped, f"work on the CPU loaded {name}"
