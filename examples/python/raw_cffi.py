"""Calls the C library through cffi, and reads the status and message of a failure.

usage: python raw_cffi.py LIBRARY DECLARATIONS

An installation has these as lib/libcccl_c.so.1 and share/cccl_c/cccl_c.cdef.
"""

import sys
from pathlib import Path

import cffi

ffi = cffi.FFI()
ffi.cdef(Path(sys.argv[2]).read_text())
lib = ffi.dlopen(sys.argv[1])
numbers, total = ffi.new("int32_t[]", [1, 2, 3, 4]), ffi.new("int32_t*")

for op in (lib.CCCL_PLUS, lib.CCCL_MINUS):
    status = lib.cccl_reduce(numbers, total, 4, lib.CCCL_INT32, op, ffi.NULL, ffi.NULL)
    if status == lib.CCCL_SUCCESS:
        print("sum:", total[0])
    else:
        name, message = ffi.string(lib.cccl_status_name(status)), ffi.string(lib.cccl_get_error())
        print(status, name.decode(), message.decode())
