"""NumPy, CuPy, PyTorch and JAX, and any other array through DLPack or the CUDA array interface.

None is imported here: a library is only touched once the caller has passed one of its arrays.
"""

import sys
from collections import abc
from ctypes import c_void_p
from functools import cache, lru_cache
from typing import Any

import numpy as np

from . import _conversions, _dlpack, _driver, _legacy, _pickling
from ._driver import HOST
from ._dtypes import DType, check_element, has_gaps, is_c_struct, primitive
from ._errors import (
    Error,
    InvalidArgumentError,
    InvalidDataError,
    TypeMismatchError,
)
from ._torch import Torch
from ._views import Library, Probe, View, flatten, refuse_dtype

_pointer_at = c_void_p.from_address
_OBJECT_HEADER = object.__basicsize__
# NPY_ARRAY_WRITEABLE. Asked by name, the results of np.broadcast_arrays warn.
_WRITABLE = 0x400


def _numpy_address(array: Any) -> int:
    # PyArray_DATA, whose place NumPy's ABI fixes. array.ctypes.data costs ten times as much.
    return _pointer_at(id(array) + _OBJECT_HEADER).value or 0


def stream_handle(stream: Any) -> int:
    """The CUstream of any library's stream object, with 0 for the legacy default stream."""
    handle = stream
    if not isinstance(stream, int):
        for name in ("cuda_stream", "ptr", "__cuda_stream__"):
            if (handle := getattr(stream, name, None)) is not None:
                break
        handle = handle() if callable(handle) else handle
        handle = handle[1] if isinstance(handle, tuple) else handle
    if not isinstance(handle, int) or isinstance(handle, bool) or not 0 <= handle < 1 << 64:
        raise InvalidArgumentError(
            f"stream is {stream!r}, which is no CUDA stream",
            hint="pass a stream of CuPy or PyTorch, an object with __cuda_stream__, or a handle",
            argument="stream",
        )
    return 0 if handle == 1 else handle


def _refuse_mask(argument: str) -> InvalidArgumentError:
    return InvalidArgumentError(
        f"{argument} is a masked array, and its mask would be ignored",
        hint="fill or drop the masked elements first",
        argument=argument,
    )


def _outputs_have_gaps(arrays: abc.Sequence[Any]) -> bool:
    return any(out is not None and has_gaps(out.dtype) for out in arrays[len(arrays) // 2 :])


class NumPy(Library):
    def view(self, array: Any, stream: int, argument: str) -> View:
        dtype = check_element(array.dtype, argument)
        if type(array) is not np.ndarray and isinstance(array, np.ma.MaskedArray):
            raise _refuse_mask(argument)
        n, stride, axes = flatten(array.shape, array.strides, dtype.itemsize)
        address, writable = _numpy_address(array), bool(array.flags.num & _WRITABLE)
        view = View(self, array, address, n, stride, dtype, HOST, writable, None, array.ndim)
        view.axes, view.shares_gaps = axes, has_gaps(dtype) and self.shares_gaps(array)
        return view

    @staticmethod
    def shares_gaps(array: Any) -> bool:
        owner = array if array.base is None else array.base
        return not (
            isinstance(owner, np.ndarray) and owner.flags.owndata and owner.dtype == array.dtype
        )

    def empty(self, n: int, dtype: DType, like: View | None) -> View:
        array = np.empty(n, dtype)
        return View(self, array, _numpy_address(array), n, dtype.itemsize, dtype, HOST)

    def make_probe(self, examples: abc.Sequence[Any]) -> Probe:
        kind, gaps = type(examples[0]), _outputs_have_gaps(examples)
        return lambda arrays: [
            (
                _pointer_at(id(array) + _OBJECT_HEADER).value or 0,
                array.strides,
                array.size,
                array.dtype,
                array.flags.num & _WRITABLE and not (gaps and self.shares_gaps(array)),
            )
            if type(array) is kind
            else (0, array is None)
            for array in arrays
        ]


class Sequence(NumPy):
    """Lists, buffers and the like, which NumPy converts. Results cannot be written to them."""

    converts = True
    make_probe = None  # type: ignore[assignment]

    def view(self, array: Any, stream: int, argument: str) -> View:
        view = super().view(_conversions.to_numpy(array, argument), stream, argument)
        view.writable = False
        return view


class CuPy(Library):
    asynchronous = True

    def __init__(self) -> None:
        self._cupy = sys.modules["cupy"]
        self._get_stream = self._cupy.cuda.get_current_stream

    def current_stream(self, device: int) -> int:
        handle: int = self._get_stream(device).ptr
        return 0 if handle == 1 else handle

    def view(self, array: Any, stream: int, argument: str) -> View:
        dtype, data = check_element(array.dtype, argument), array.data
        n, stride, axes = flatten(array.shape, array.strides, dtype.itemsize)
        device = data.device_id
        if device < 0:  # an empty array may have no memory at all
            device = self._cupy.cuda.Device().id
        home = self.current_stream(device)
        view = View(self, array, data.ptr, n, stride, dtype, device, True, home, array.ndim)
        view.axes, view.shares_gaps = axes, has_gaps(dtype) and self.shares_gaps(array)
        return view

    @staticmethod
    def shares_gaps(array: Any) -> bool:
        """Any array may be made over another's memory, so only a C struct's padding is trusted."""
        base = array.base
        is_selection = base is not None and base.dtype.names and base.dtype != array.dtype
        return bool(is_selection) or not is_c_struct(array.dtype)

    def empty(self, n: int, dtype: DType, like: View) -> View:
        with self._cupy.cuda.Device(like.device):
            # Given memory, CuPy takes any dtype; it would refuse to allocate some records.
            data = self._cupy.cuda.alloc(n * dtype.itemsize)
            array = self._cupy.ndarray((n,), dtype, data)
        return View(self, array, data.ptr, n, dtype.itemsize, dtype, like.device, True, like.stream)

    def make_probe(self, examples: abc.Sequence[Any]) -> Probe:
        kind, gaps = type(examples[0]), _outputs_have_gaps(examples)
        return lambda arrays: [
            (
                (data := array.data).ptr,
                array.strides,
                array.size,
                array.dtype,
                data.device_id,
                gaps and self.shares_gaps(array),
            )
            if type(array) is kind
            else (0, array is None)
            for array in arrays
        ]


class DeviceArray:
    """A result on the GPU for an input whose library offers no way to make arrays.

    Any library takes it without a copy, through ``__cuda_array_interface__``.
    """

    def __init__(self, n: int, dtype: DType, device: int) -> None:
        self.shape, self.dtype = (n,), dtype
        self._memory = _driver.Allocation(n * dtype.itemsize, device)

    def __len__(self) -> int:
        return self.shape[0]

    def __getstate__(self) -> _pickling.State:
        memory = self._memory
        return _pickling.pack(dtype=self.dtype, data=memory.read(), device=memory.device)

    def __setstate__(self, state: object) -> None:
        fields = _pickling.unpack(state, _legacy.device_array)
        data, self.dtype = fields["data"], fields["dtype"]
        if data is None:
            raise InvalidDataError(
                "this pickle of a DeviceArray holds an address in another process, and no data",
                hint="compute the array again",
            )
        self.shape = (len(data) // self.dtype.itemsize,)
        self._memory = _driver.Allocation(len(data), fields["device"] % _driver.device_count())
        self._memory.write(data)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        self._memory.check()
        return {
            "version": 3,
            "data": (self._memory.address if len(self) else 0, False),
            "shape": self.shape,
            "strides": None,
            "typestr": self.dtype.str,
            "descr": self.dtype.descr,
            "stream": None,  # the call that made it has waited
        }


class DLPack(Library):
    has_records = False

    def view(self, array: Any, stream: int, argument: str) -> View:
        capsule, address, shape, strides, dtype, device, writable = _dlpack.export(
            array, stream, argument
        )
        n, stride, axes = flatten(shape, strides, dtype.itemsize)
        home = None if device == HOST else stream
        return View(
            self,
            array,
            address,
            n,
            stride,
            dtype,
            device,
            writable,
            home,
            len(shape),
            capsule,
            axes,
        )

    def empty(self, n: int, dtype: DType, like: View) -> View:
        if hasattr(like.array, "__array_namespace__"):
            space = like.array.__array_namespace__()
            if (kind := getattr(space, dtype.name, None)) is not None:
                array = space.empty(n, dtype=kind, device=like.array.device)
                return self.view(array, like.stream or 0, "the result")
        if like.device == HOST:
            return NUMPY.empty(n, dtype, like)
        return CUDA_ARRAY_INTERFACE.empty(n, dtype, like)


class Jax(DLPack):
    def view(self, array: Any, stream: int, argument: str) -> View:
        if isinstance(array, sys.modules["jax"].core.Tracer):
            raise TypeMismatchError(
                f"{argument} is being traced by JAX, and has no memory",
                hint="call cccl_c outside jax.jit, or through jax.pure_callback",
                argument=argument,
            )
        if array.is_deleted():
            raise InvalidArgumentError(
                f"{argument} has been deleted",
                hint="an array that was donated to a jitted function is deleted too",
                argument=argument,
            )
        view = super().view(array, stream, argument)
        view.writable = False
        return view

    def empty(self, n: int, dtype: DType, like: View) -> View:
        jax = sys.modules["jax"]
        if not (primitive(dtype) or dtype.kind == "c"):
            raise refuse_dtype("JAX", dtype, "pass an array of another library as out=")
        if jax.dtypes.canonicalize_dtype(dtype) != dtype:
            raise refuse_dtype("JAX", dtype, "enable jax_enable_x64, or pass a narrower dtype=")
        # JAX reserves most of the GPU, so memory must come from it. Filling the new array is
        # safe, since the call ends before anything else has seen it.
        (device,) = like.array.devices()
        with jax.ensure_compile_time_eval():
            array = jax.numpy.zeros(n, dtype, device=device).block_until_ready()
        return super().view(array, like.stream or 0, "the result")


def _interface_dtype(array: Any, interface: dict[str, Any], argument: str) -> DType:
    dtype: DType = np.dtype(interface["typestr"])
    if dtype.kind != "V":
        return dtype
    # The interface cannot name bfloat16, and has lost the offsets of some records.
    declared = getattr(array, "dtype", None)
    if isinstance(declared, np.dtype) and declared.itemsize == dtype.itemsize:
        return declared
    if not interface.get("descr"):
        return dtype
    described: DType = np.lib.format.descr_to_dtype(interface["descr"])
    if described.itemsize != dtype.itemsize:
        raise TypeMismatchError(
            f"{argument} has elements of {dtype.itemsize} bytes, but describes them as {described}",
            argument=argument,
        )
    return described if described.names else dtype


class CudaArrayInterface(Library):
    def view(self, array: Any, stream: int, argument: str) -> View:
        interface = array.__cuda_array_interface__
        if interface.get("mask") is not None:
            raise _refuse_mask(argument)
        dtype = check_element(_interface_dtype(array, interface, argument), argument)
        shape = interface["shape"]
        n, stride, axes = flatten(shape, interface.get("strides"), dtype.itemsize)
        address, read_only = interface["data"]
        home = interface.get("stream")
        home = None if home is None else stream_handle(home)
        device = _driver.device_of(address)
        view = View(self, array, address, n, stride, dtype, device, not read_only, home, len(shape))
        view.axes, view.shares_gaps = axes, has_gaps(dtype) and not isinstance(array, DeviceArray)
        return view

    def empty(self, n: int, dtype: DType, like: View) -> View:
        array = DeviceArray(n, dtype, like.device)
        return View(self, array, array._memory.address, n, dtype.itemsize, dtype, like.device)


NUMPY = NumPy()
CUDA_ARRAY_INTERFACE = CudaArrayInterface()
_SEQUENCE, _DLPACK = Sequence(), DLPack()


@cache
def _instance(kind: type[Library]) -> Library:
    return kind()


@lru_cache(256)
def _known_library(kind: type) -> Library | None:
    if issubclass(kind, np.ndarray):
        return NUMPY
    for module, name, library in (("cupy", "ndarray", CuPy), ("torch", "Tensor", Torch)):
        if issubclass(kind, getattr(sys.modules.get(module), name, ())):
            return _instance(library)
    # Arrow's DLPack has no bools, times or nulls, and its conversion to NumPy copies only those.
    return _SEQUENCE if issubclass(kind, getattr(sys.modules.get("pyarrow"), "Array", ())) else None


def _has_records(array: Any) -> bool:
    """DLPack cannot describe them."""
    return bool(getattr(getattr(array, "dtype", None), "names", None))


def _library_of(array: Any) -> Library:
    if isinstance(array, getattr(sys.modules.get("jax"), "Array", ())):
        return _instance(Jax)
    if hasattr(array, "__dlpack__") and not _has_records(array):
        return _DLPACK
    return CUDA_ARRAY_INTERFACE if hasattr(array, "__cuda_array_interface__") else _SEQUENCE


def unreadable(error: Exception, value: Any, argument: str) -> InvalidArgumentError:
    """For whatever another library raised when it was asked about `value`."""
    return InvalidArgumentError(
        f"{argument} cannot be read: its {type(value).__name__} raised {error!r}",
        hint="pass data that is alive and in memory, outside any tracing or transform",
        argument=argument,
    )


def view_of(array: Any, stream: int, argument: str) -> View:
    """Describes an array. `stream` is the caller's, for producers that must be told it."""
    try:
        library = _known_library(type(array)) or _library_of(array)  # type: ignore[arg-type]
        return library.view(array, stream, argument)
    except (Error, MemoryError):
        raise
    except Exception as error:
        raise unreadable(error, array, argument) from error
