"""Calls the C library through plain ctypes, and reads the status and message of a failure.

usage: python raw_ctypes.py [LIBRARY]
"""

import sys
from ctypes import CDLL, byref, c_char_p, c_int32, c_uint64

INT32, PLUS, MINUS = 2, 2, 3

lib = CDLL(sys.argv[1] if len(sys.argv) > 1 else "libcccl_c.so.1")
lib.cccl_get_error.restype = lib.cccl_status_name.restype = c_char_p
numbers, total = (c_int32 * 4)(1, 2, 3, 4), c_int32()

for op in (PLUS, MINUS):
    status = lib.cccl_reduce(numbers, byref(total), c_uint64(4), INT32, op, None, None)
    if status == 0:
        print("sum:", total.value)
    else:
        print(status, lib.cccl_status_name(status).decode(), lib.cccl_get_error().decode())
