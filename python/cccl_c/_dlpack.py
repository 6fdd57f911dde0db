"""Reads a DLPack capsule."""

import ctypes
from ctypes import (
    POINTER,
    c_char_p,
    c_int,
    c_int32,
    c_int64,
    c_uint8,
    c_uint16,
    c_uint32,
    c_uint64,
    c_void_p,
    py_object,
)
from typing import Any, NamedTuple

import numpy as np

from ._abi import HOST
from ._dtypes import DType, bfloat16
from ._errors import InvalidArgumentError, TypeMismatchError, UnsupportedError

_HOST_DEVICES = (1, 3)  # pageable and pinned
_CUDA_DEVICES = (2, 13)  # device and managed
_TYPE_NAMES = {0: "int", 1: "uint", 2: "float", 5: "complex"}
_BFLOAT, _BOOL = 4, 6
_READ_ONLY, _IS_COPIED = 1, 2
_LEGACY_STREAM = 1


class DLTensor(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("device_type", c_int32),
        ("device_id", c_int32),
        ("ndim", c_int32),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
    )


class DLManagedTensorVersioned(ctypes.Structure):
    _fields_ = (
        ("major", c_uint32),
        ("minor", c_uint32),
        ("manager_ctx", c_void_p),
        ("deleter", c_void_p),
        ("flags", c_uint64),
        ("dl_tensor", DLTensor),
    )


# Prototypes of our own, since those on ctypes.pythonapi are shared with other packages.
_is_valid = ctypes.PYFUNCTYPE(c_int, py_object, c_char_p)(("PyCapsule_IsValid", ctypes.pythonapi))
_pointer = ctypes.PYFUNCTYPE(c_void_p, py_object, c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class Export(NamedTuple):
    capsule: object  # left unconsumed, so that it releases the tensor when it is dropped
    address: int
    shape: tuple[int, ...]
    strides: tuple[int, ...] | None
    dtype: DType
    device: int
    writable: bool


def _dtype(tensor: DLTensor, argument: str) -> DType:
    code, bits, lanes = tensor.code, tensor.bits, tensor.lanes
    if lanes == 1:
        if (code, bits) == (_BFLOAT, 16):
            return bfloat16()
        name = "bool" if (code, bits) == (_BOOL, 8) else f"{_TYPE_NAMES.get(code)}{bits}"
        if name in np.sctypeDict and name != "float128":
            return np.dtype(name)
    raise TypeMismatchError(
        f"{argument} has the DLPack type (code {code}, {bits} bits, {lanes} lanes)",
        hint="convert it to an integer, float, bfloat16, complex or bool type",
        argument=argument,
    )


def export(array: Any, stream: int, argument: str) -> Export:
    """Borrows the array's memory. On a GPU its producer makes it ready on `stream`."""
    try:
        kind, device = array.__dlpack_device__()
        if kind not in _HOST_DEVICES + _CUDA_DEVICES:
            raise BufferError(f"it is on DLPack device type {int(kind)}, neither CPU nor CUDA")
        ordering = {"stream": stream or _LEGACY_STREAM} if kind in _CUDA_DEVICES else {}
        try:
            capsule = array.__dlpack__(**ordering, max_version=(1, 0))
        except TypeError:  # a producer from before DLPack 1
            capsule = array.__dlpack__(**ordering)
    except (BufferError, RuntimeError) as error:
        raise InvalidArgumentError(
            f"{argument} cannot be shared through DLPack: {error}",
            hint="copy it to an array of NumPy, CuPy or PyTorch, on the CPU or a CUDA GPU",
            argument=argument,
        ) from error

    flags = 0
    if _is_valid(capsule, b"dltensor"):
        tensor = DLTensor.from_address(_pointer(capsule, b"dltensor"))
    else:
        managed = DLManagedTensorVersioned.from_address(_pointer(capsule, b"dltensor_versioned"))
        if managed.major != 1:
            raise UnsupportedError(
                f"{argument} uses DLPack {managed.major}, not 0 or 1",
                hint="update cccl_c, or convert it to an array of NumPy, CuPy or PyTorch",
                argument=argument,
            )
        tensor, flags = managed.dl_tensor, managed.flags
    dtype = _dtype(tensor, argument)
    axes = range(tensor.ndim)
    return Export(
        capsule,
        (tensor.data or 0) + tensor.byte_offset,
        tuple(tensor.shape[axis] for axis in axes),
        tuple(tensor.strides[axis] * dtype.itemsize for axis in axes) if tensor.strides else None,
        dtype,
        HOST if kind in _HOST_DEVICES else device,
        not flags & (_READ_ONLY | _IS_COPIED),
    )
