"""The C library, and ctypes mirrors of the structs that its functions take."""

import ctypes
import importlib
import os
import sys
from ctypes import POINTER, c_char_p, c_int, c_size_t, c_uint32, c_uint64, c_void_p
from pathlib import Path

SONAME = "libcccl_c.so.1"

CC_HOST = -1
HOST = -1  # as a device
STATELESS, STATEFUL = 0, 1
OP_LTOIR, OP_CPP_SOURCE, OP_HOST_FUNCTION, OP_HOST_LOOP = range(4)
ITERATOR_KIND = 1
VALUE_INIT, NO_INIT = 0, 2
RUN_TO_RUN = 1
BINARY_SEARCH_LOWER_BOUND, BINARY_SEARCH_UPPER_BOUND = 0, 1

# In the order of cccl_type_enum, cccl_op_kind_t and cccl_check_mode_t.
TYPES = (
    *("int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"),
    *("float16", "float32", "float64", "storage", "boolean", "bfloat16"),
)
OP_KINDS = (
    *("stateless", "stateful", "plus", "minus", "multiplies", "divides", "modulus", "equal_to"),
    *("not_equal_to", "greater", "less", "greater_equal", "less_equal", "logical_and"),
    *("logical_or", "logical_not", "bit_and", "bit_or", "bit_xor", "bit_not", "identity"),
    *("negate", "minimum", "maximum"),
)
CHECK_MODES = ("default", "deferred", "strict", "debug")


class cccl_type_info(ctypes.Structure):
    _fields_ = (("size", c_size_t), ("alignment", c_size_t), ("type", c_int))


class cccl_value_t(ctypes.Structure):
    _fields_ = (("type", cccl_type_info), ("state", c_void_p))


class cccl_op_t(ctypes.Structure):
    _fields_ = (
        ("type", c_int),
        ("name", c_char_p),
        ("code", c_char_p),
        ("code_size", c_size_t),
        ("code_type", c_int),
        ("size", c_size_t),
        ("alignment", c_size_t),
        ("state", c_void_p),
        ("extra_ltoirs", POINTER(c_char_p)),
        ("extra_ltoir_sizes", POINTER(c_size_t)),
        ("num_extra_ltoirs", c_size_t),
        ("extra_code_types", POINTER(c_int)),
    )


class cccl_iterator_t(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("alignment", c_size_t),
        ("type", c_int),
        ("advance", cccl_op_t),
        ("dereference", cccl_op_t),
        ("value_type", cccl_type_info),
        ("state", c_void_p),
        ("host_advance", c_void_p),
    )


class cccl_build_config(ctypes.Structure):
    _fields_ = (
        ("extra_compile_flags", POINTER(c_char_p)),
        ("num_extra_compile_flags", c_size_t),
        ("extra_include_dirs", POINTER(c_char_p)),
        ("num_extra_include_dirs", c_size_t),
    )


class cccl_build_handle_t(ctypes.Structure):
    _fields_ = (("opaque", c_uint64 * 2),)


_PAYLOAD = (
    ("cc", c_int),
    ("payload", c_void_p),
    ("payload_size", c_size_t),
    ("payload_kind", c_int),
)
_HANDLE = ("handle", cccl_build_handle_t)


class cccl_device_reduce_build_result_t(ctypes.Structure):
    _fields_ = (*_PAYLOAD, ("determinism", c_int), _HANDLE)


class cccl_device_scan_build_result_t(ctypes.Structure):
    """The other algorithms' results have the same fields."""

    _fields_ = (*_PAYLOAD, _HANDLE)


class cccl_device_binary_search_build_result_t(ctypes.Structure):
    _anonymous_ = ("transform",)
    _fields_ = (
        ("transform", cccl_device_scan_build_result_t),
        ("op_state_size", c_size_t),
        ("op_state_alignment", c_size_t),
    )


def address_of(function: str) -> int:
    return ctypes.cast(getattr(lib, function), c_void_p).value or 0


def library_path() -> str:
    """The C library in use, as ``ctypes.CDLL`` and cffi's ``dlopen`` take it."""
    return _path


def cdef() -> str:
    """The C interface as text that ``cffi.FFI().cdef`` takes."""
    folder = Path(_path).parent
    # A wheel or a build tree, then the prefix of lib/ or lib/ARCH/.
    for place in (folder, folder / "../share/cccl_c", folder / "../../share/cccl_c"):
        if (file := place / "cccl_c.cdef").is_file():
            return file.read_text(encoding="utf-8")
    raise FileNotFoundError(f"no cccl_c.cdef was installed with {_path}")


_path = os.path.abspath(os.environ.get("CCCL_C_LIBRARY") or Path(__file__).with_name(SONAME))
try:
    # Functions of `lib` release the GIL. Those of `lib_with_gil` never wait, and save that cost.
    lib = ctypes.CDLL(_path)
    lib_with_gil = ctypes.PyDLL(_path)
    lib_with_gil.cccl_version_string.restype = c_char_p
    lib.cccl_take_skipped_checks.restype = c_uint32  # release 1.0 lacks it
except (OSError, AttributeError) as error:
    raise ImportError(
        f"cannot load the cccl_c library: {error}\n"
        f"hint: install the package with pip, or set CCCL_C_LIBRARY to a built {SONAME}"
    ) from error

lib_with_gil.cccl_error_take.restype = c_void_p
lib_with_gil.cccl_error_json.restype = c_char_p
lib_with_gil.cccl_error_text.restype = c_char_p

# A wheel has the extension in the package, and a build folder has it beside the library.
sys.modules["cccl_c"].__path__.append(str(Path(_path).with_name("cccl_c")))
try:
    importlib.import_module("cccl_c._native")
except ImportError as error:
    raise ImportError(
        f"cannot load the package's extension: {error}\n"
        f"hint: install the package with pip, or install Python's headers and build {_path} again"
    ) from error
