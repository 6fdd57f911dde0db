"""GPU results for arrays whose own library cannot be asked for memory."""

import ctypes
import math
import weakref
from ctypes import byref, c_size_t, c_void_p
from typing import Any, Self

from . import _legacy, _pickling, _streams
from ._abi import lib
from ._dtypes import DType
from ._errors import InvalidDataError, call
from ._views import Shape


class Buffer:
    def __init__(self, size: int, device: int, contents: bytes | None = None) -> None:
        self.handle, self.size, self.device = c_void_p(), size, device
        call(lib.cccl_buffer_create, byref(self.handle), device, c_size_t(size), contents)
        weakref.finalize(self, lib.cccl_buffer_destroy, self.handle).atexit = False

    def address(self) -> int:
        address = c_void_p()
        call(lib.cccl_buffer_data, self.handle, byref(address))
        return address.value or 0

    def read(self) -> bytes:
        contents = ctypes.create_string_buffer(self.size)
        call(lib.cccl_buffer_read, self.handle, contents)
        return contents.raw


class DeviceArray:
    """A result on the GPU for an input whose library offers no way to make arrays.

    Any library takes it without a copy, through ``__cuda_array_interface__``.
    """

    def __init__(self, n: Shape, dtype: DType, device: int) -> None:
        self.shape, self.dtype = n if isinstance(n, tuple) else (n,), dtype
        self._buffer = Buffer(self._size(), device)

    def _size(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize

    def _shrink(self, n: int) -> Self:
        self.shape = (n,)
        return self

    def __len__(self) -> int:
        return self.shape[0]

    def __getstate__(self) -> _pickling.State:
        data, device = self._buffer.read()[: self._size()], self._buffer.device
        return _pickling.pack(shape=self.shape, dtype=self.dtype, data=data, device=device)

    def __setstate__(self, state: object) -> None:
        fields = _pickling.unpack(state, _legacy.device_array, _legacy.device_array_1)
        self.shape, self.dtype, data = fields["shape"], fields["dtype"], fields["data"]
        if data is None:
            raise InvalidDataError(
                "this pickle of a DeviceArray holds an address in another process, and no data",
                hint="compute the array again",
            )
        self._buffer = Buffer(len(data), fields["device"] % _streams.device_count(), data)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        address = self._buffer.address()
        return {
            "version": 3,
            "data": (address if self._size() else 0, False),
            "shape": self.shape,
            "strides": None,
            "typestr": self.dtype.str,
            "descr": self.dtype.descr,
            "stream": None,  # the call that made it has waited
        }
