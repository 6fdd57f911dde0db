"""NumPy, CuPy, PyTorch and JAX, and any other array through DLPack or the CUDA array interface.

None is imported here: a library is only touched once the caller has passed one of its arrays.
"""

import math
import sys
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np

from . import _conversions, _dlpack, _native, _streams
from ._abi import HOST
from ._device_array import DeviceArray
from ._dtypes import DType, alignment, check_element, has_gaps, is_c_struct, is_native, primitive
from ._errors import (
    Error,
    InvalidArgumentError,
    TypeMismatchError,
)
from ._layouts import ArgumentLayout, ArgumentType
from ._lazy import refuse_dask_array
from ._streams import stream_handle
from ._torch import Torch
from ._views import Library, Shape, View, flatten, refuse_dtype

# NPY_ARRAY_WRITEABLE. Asked by name, the results of np.broadcast_arrays warn.
_WRITABLE = 0x400


def _refuse_mask(argument: str) -> InvalidArgumentError:
    return InvalidArgumentError(
        f"{argument} is a masked array, and its mask would be ignored",
        hint="fill or drop the masked elements first",
        argument=argument,
    )


class NumPy(Library):
    transpose = "transpose"

    def view(self, array: Any, stream: int, argument: str) -> View:
        dtype = check_element(array.dtype, argument)
        if type(array) is not np.ndarray and isinstance(array, np.ma.MaskedArray):
            raise _refuse_mask(argument)
        n, stride, axes = flatten(array.shape, array.strides, dtype.itemsize)
        address, writable = _native.buffer_address(array), bool(array.flags.num & _WRITABLE)
        view = View(self, array, address, n, stride, dtype, HOST, writable, None, array.shape)
        view.axes, view.shares_gaps = axes, has_gaps(dtype) and self.shares_gaps(array)
        return view

    def shares_gaps(self, array: Any) -> bool:
        owner = array if array.base is None else array.base
        return not (
            isinstance(owner, np.ndarray) and owner.flags.owndata and owner.dtype == array.dtype
        )

    def empty(
        self, shape: Shape, dtype: DType, like: Any, device: int, stream: int
    ) -> tuple[Any, int]:
        array = np.empty(shape, dtype)
        return array, _native.buffer_address(array)

    def shrink(self, array: Any, n: int) -> Any:
        array.resize(n, refcheck=False)  # nothing else has seen it
        return array


class Sequence(NumPy):
    """Lists, buffers and the like, which NumPy converts. Results cannot be written to them."""

    converts = True

    def view(self, array: Any, stream: int, argument: str) -> View:
        view = super().view(_conversions.to_numpy(array, argument), stream, argument)
        view.writable = False
        return view


class CuPy(Library):
    asynchronous = True
    transpose = "transpose"

    def __init__(self) -> None:
        self._cupy = sys.modules["cupy"]
        self._get_stream = self._cupy.cuda.get_current_stream
        self.reader, self.current_stream_object = "cupy", self._get_stream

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
        view = View(self, array, data.ptr, n, stride, dtype, device, True, home, array.shape)
        view.axes, view.shares_gaps = axes, has_gaps(dtype) and self.shares_gaps(array)
        return view

    def shares_gaps(self, array: Any) -> bool:
        """Any array may be made over another's memory, so only a C struct's padding is trusted."""
        base = array.base
        is_selection = base is not None and base.dtype.names and base.dtype != array.dtype
        return bool(is_selection) or not is_c_struct(array.dtype)

    def empty(
        self, shape: Shape, dtype: DType, like: Any, device: int, stream: int
    ) -> tuple[Any, int]:
        n = shape if isinstance(shape, int) else math.prod(shape)
        with self._cupy.cuda.Device(device):
            # Given memory, CuPy takes any dtype; it would refuse to allocate some records.
            data = self._cupy.cuda.alloc(n * dtype.itemsize)
            return self._cupy.ndarray(shape, dtype, data), data.ptr

    def shrink(self, array: Any, n: int) -> Any:
        if 2 * n >= array.size:
            return array[:n]
        with array.device:
            copy, _ = self.empty(n, array.dtype, array, array.device.id, 0)
            copy.data.copy_from_device_async(array.data, copy.nbytes)
        return copy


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
            shape,
            capsule,
            axes,
        )

    def empty(
        self, shape: Shape, dtype: DType, like: Any, device: int, stream: int
    ) -> tuple[Any, int]:
        if hasattr(like, "__array_namespace__"):
            space = like.__array_namespace__()
            if (kind := getattr(space, dtype.name, None)) is not None:
                array = space.empty(shape, dtype=kind, device=like.device)
                return array, self.view(array, stream, "the result").address
        library = NUMPY if device == HOST else CUDA_ARRAY_INTERFACE
        return library.empty(shape, dtype, like, device, stream)

    def shrink(self, array: Any, n: int) -> Any:
        return array._shrink(n) if isinstance(array, DeviceArray) else array[:n]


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

    def empty(
        self, shape: Shape, dtype: DType, like: Any, device: int, stream: int
    ) -> tuple[Any, int]:
        jax = sys.modules["jax"]
        if not (primitive(dtype) or dtype.kind == "c"):
            raise refuse_dtype("JAX", dtype, "pass an array of another library as out=")
        if jax.dtypes.canonicalize_dtype(dtype) != dtype:
            hint = "enable jax_enable_x64, or pass a narrower dtype= if the function has it"
            raise refuse_dtype("JAX", dtype, hint)
        # JAX reserves most of the GPU, so memory must come from it. Filling the new array is
        # safe, since the call ends before anything else has seen it.
        (place,) = like.devices()
        with jax.ensure_compile_time_eval():
            array = jax.numpy.zeros(shape, dtype, device=place).block_until_ready()
        return array, super().view(array, stream, "the result").address

    def shrink(self, array: Any, n: int) -> Any:
        with sys.modules["jax"].ensure_compile_time_eval():
            return array[:n]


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
            hint="pass its memory as an array of bytes, through cccl_c.view(array, dtype)",
            argument=argument,
        )
    return described if described.names else dtype


class CudaArrayInterface(Library):
    def view(self, array: Any, stream: int, argument: str) -> View:
        interface = array.__cuda_array_interface__
        if interface.get("mask") is not None:
            raise _refuse_mask(argument)
        dtype = check_element(_interface_dtype(array, interface, argument), argument)
        shape = tuple(interface["shape"])
        n, stride, axes = flatten(shape, interface.get("strides"), dtype.itemsize)
        address, read_only = interface["data"]
        home = interface.get("stream")
        home = None if home is None else stream_handle(home)
        device = _streams.device_of(address)
        view = View(self, array, address, n, stride, dtype, device, not read_only, home, shape)
        view.axes, view.shares_gaps = axes, has_gaps(dtype) and not isinstance(array, DeviceArray)
        return view

    def empty(
        self, shape: Shape, dtype: DType, like: Any, device: int, stream: int
    ) -> tuple[Any, int]:
        array = DeviceArray(shape, dtype, device)
        return array, array.__cuda_array_interface__["data"][0]

    def shrink(self, array: Any, n: int) -> Any:
        return array._shrink(n)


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


class _Element(NamedTuple):
    pointer: ArgumentType
    alignment: int
    size: int
    input_obstacles: tuple[Callable[[Any], bool], ...]
    output_obstacles: tuple[Callable[[Any], bool], ...]


class _Elements(dict[Any, _Element | None]):
    """By the library's own dtypes. None for one that must be converted."""

    def __init__(self, library: Library) -> None:
        self._library = library

    def __missing__(self, key: Any) -> _Element | None:
        library = self._library
        dtype = library.element_type(key)
        pointer = ArgumentType.of(ArgumentLayout("pointer", dtype), library)
        obstacles, gaps = library.obstacles(dtype), (library.shares_gaps,) * has_gaps(dtype)
        element = _Element(pointer, alignment(dtype), dtype.itemsize, obstacles, obstacles + gaps)
        return self.setdefault(key, element if is_native(dtype) else None)


class Binder(NamedTuple):
    """What the extension needs of a library to bind its dense arrays."""

    elements: _Elements
    reader: object
    current_stream: Callable[[int], object] | None
    note_writes: Callable[[list[Any]], None] | None


@cache
def _binder(library: Library) -> Binder:
    current_stream = library.current_stream_object or library.current_stream
    return Binder(_Elements(library), library.reader, current_stream, library.note_writes)


class _Binders(dict[type, Binder | None]):
    def __missing__(self, kind: type) -> Binder | None:
        library = _known_library(kind)
        if library is None or library.converts:
            return None
        if library is NUMPY and kind is not np.ndarray and issubclass(kind, np.ma.MaskedArray):
            return None
        return self.setdefault(kind, _binder(library))


BINDERS = _Binders()


def _has_records(array: Any) -> bool:
    """DLPack cannot describe them."""
    return bool(getattr(getattr(array, "dtype", None), "names", None))


def _library_of(array: Any, argument: str) -> Library:
    refuse_dask_array(array, argument)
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
        library = _known_library(type(array)) or _library_of(array, argument)  # type: ignore[arg-type]
        return library.view(array, stream, argument)
    except (Error, MemoryError):
        raise
    except Exception as error:
        raise unreadable(error, array, argument) from error
