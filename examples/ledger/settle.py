"""Calls the ledger through plain ctypes, and prints its failure as JSON.

usage: python settle.py LIBLEDGER
"""

import sys
from ctypes import CDLL, Structure, byref, c_char_p, c_int64, c_size_t, c_uint64, c_void_p


class Account(Structure):
    _fields_ = (("name", c_char_p), ("entries", c_void_p), ("entry_count", c_uint64))


# The loader also finds the functions of cccl_c through a library that links it.
lib = CDLL(sys.argv[1])
lib.cccl_error_take.restype = c_void_p
lib.cccl_error_json.restype = c_char_p

if lib.ledger_settle(byref(Account(b"rent", None, 3)), c_size_t(1), byref(c_int64())) != 0:
    error = c_void_p(lib.cccl_error_take())
    print(lib.cccl_error_json(error).decode())
    lib.cccl_error_free(error)
