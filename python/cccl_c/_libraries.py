"""NumPy, CuPy, PyTorch and JAX, and any other array through DLPack or the CUDA array interface.

None is imported here: a library is only touched once the caller has passed one of its arrays.
"""

import sys
from collections import abc
from ctypes import c_void_p
from functools import cache, lru_cache
from typing import Any

import numpy as np

from . import _dlpack, _driver
from ._driver import HOST
from ._dtypes import DType, as_dtype, bfloat16, check_element, primitive
from ._errors import InvalidArgumentError, TypeMismatchError, UnsupportedError
from ._views import Library, Probe, View, flatten

_pointer_at = c_void_p.from_address
_OBJECT_HEADER = object.__basicsize__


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


def _refuse_dtype(library: str, dtype: DType, hint: str) -> UnsupportedError:
    return UnsupportedError(f"{library} cannot hold a result of dtype {dtype}", hint=hint)


class NumPy(Library):
    def view(self, array: Any, stream: int, argument: str) -> View:
        dtype = check_element(array.dtype, argument)
        if type(array) is not np.ndarray and isinstance(array, np.ma.MaskedArray):
            raise _refuse_mask(argument)
        writable = array.flags.writeable
        if array.ndim > 1 and not array.flags.c_contiguous:
            array, writable = np.ascontiguousarray(array), False
        n, stride = flatten(array.shape, array.strides, dtype.itemsize, argument)
        address = _numpy_address(array)
        return View(self, array, address, n, stride, dtype, HOST, writable, None, array.ndim)

    def empty(self, n: int, dtype: DType, like: View | None) -> View:
        array = np.empty(n, dtype)
        return View(self, array, _numpy_address(array), n, dtype.itemsize, dtype, HOST)

    def make_probe(self, examples: abc.Sequence[Any]) -> Probe:
        kind = type(examples[0])
        return lambda arrays: [
            (
                _pointer_at(id(array) + _OBJECT_HEADER).value or 0,
                array.strides,
                array.size,
                array.dtype,
                array.flags.writeable,
            )
            if type(array) is kind
            else (0, array is None)
            for array in arrays
        ]


class Sequence(NumPy):
    """Lists, buffers and the like, which NumPy converts. Results cannot be written to them."""

    make_probe = None  # type: ignore[assignment]

    def view(self, array: Any, stream: int, argument: str) -> View:
        try:
            converted = np.asarray(array)
        except (TypeError, ValueError) as error:
            raise TypeMismatchError(
                f"{argument} is no array: {error}", argument=argument
            ) from error
        if converted.ndim == 0 and not isinstance(array, np.generic):
            raise TypeMismatchError(
                f"{argument} is of type {type(array).__name__}, which is no array",
                hint="pass an array of NumPy, CuPy, PyTorch or JAX, or a cccl_c iterator",
                argument=argument,
            )
        view = super().view(converted, stream, argument)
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
        n, stride = flatten(array.shape, array.strides, dtype.itemsize, argument)
        device = data.device_id
        if device < 0:  # an empty array may have no memory at all
            device = self._cupy.cuda.Device().id
        home = self.current_stream(device)
        return View(self, array, data.ptr, n, stride, dtype, device, True, home, array.ndim)

    def empty(self, n: int, dtype: DType, like: View) -> View:
        with self._cupy.cuda.Device(like.device):
            # Given memory, CuPy takes any dtype; it would refuse to allocate some records.
            data = self._cupy.cuda.alloc(n * dtype.itemsize)
            array = self._cupy.ndarray((n,), dtype, data)
        return View(self, array, data.ptr, n, dtype.itemsize, dtype, like.device, True, like.stream)

    def make_probe(self, examples: abc.Sequence[Any]) -> Probe:
        kind = type(examples[0])
        return lambda arrays: [
            ((data := array.data).ptr, array.strides, array.size, array.dtype, data.device_id)
            if type(array) is kind
            else (0, array is None)
            for array in arrays
        ]


class Torch(Library):
    has_records = False
    asynchronous = True

    def __init__(self) -> None:
        self._torch = torch = sys.modules["torch"]
        self._dtype = cache(as_dtype)
        self._torch_dtype = cache(self._find_dtype)
        # The private function saves several microseconds. Triton relies on it as well.
        self.current_stream = getattr(torch._C, "_cuda_getCurrentRawStream", None) or (
            lambda device: torch.cuda.current_stream(device).cuda_stream
        )

    def view(self, array: Any, stream: int, argument: str) -> View:
        problem = None
        if array.requires_grad:
            problem = "requires grad, and cccl_c computes no gradients", "pass tensor.detach()"
        elif array.layout is not self._torch.strided or array.is_nested:
            problem = "is not a dense tensor", "pass tensor.to_dense()"
        elif not (array.is_cuda or array.is_cpu):
            problem = f"is on the device {array.device}", "move it to the CPU or a CUDA device"
        if problem:
            raise InvalidArgumentError(
                f"{argument} {problem[0]}", hint=problem[1], argument=argument
            )
        lazy = array.is_conj() or array.is_neg()
        if lazy:  # its memory holds other values than it shows
            array = array.resolve_conj().resolve_neg()
        dtype = self._dtype(array.dtype, f"{argument}.dtype")
        size = dtype.itemsize
        strides = None if array.is_contiguous() else tuple(step * size for step in array.stride())
        n, stride = flatten(array.shape, strides, size, argument)
        device = array.get_device()
        home = None if device == HOST else self.current_stream(device)  # type: ignore[misc]
        address = array.data_ptr()
        return View(self, array, address, n, stride, dtype, device, not lazy, home, array.ndim)

    def _find_dtype(self, dtype: DType) -> Any:
        found = getattr(self._torch, "bfloat16" if dtype == bfloat16() else dtype.name, None)
        if not isinstance(found, self._torch.dtype):
            raise _refuse_dtype("PyTorch", dtype, "pass out=cccl_c.view(tensor, dtype)")
        return found

    def empty(self, n: int, dtype: DType, like: View) -> View:
        device = "cpu" if like.device == HOST else like.device
        array = self._torch.empty(n, dtype=self._torch_dtype(dtype), device=device)
        address = array.data_ptr()
        return View(self, array, address, n, dtype.itemsize, dtype, like.device, True, like.stream)

    def make_probe(self, examples: abc.Sequence[Any]) -> Probe:
        kind = type(examples[0])
        is_complex = any(each is not None and each.is_complex() for each in examples)

        def probe(arrays: abc.Sequence[Any]) -> list[tuple[Any, ...]]:
            try:
                return [
                    (
                        array.data_ptr(),
                        array.stride(),
                        array.numel(),
                        array.dtype,
                        array.get_device(),
                        array.requires_grad or array.is_neg() or (is_complex and array.is_conj()),
                    )
                    if type(array) is kind
                    else (0, array is None)
                    for array in arrays
                ]
            except RuntimeError:  # one has no memory of its own, which `view` explains
                return [(0, False)] * len(arrays)

        return probe


class DeviceArray:
    """A result on the GPU for an input whose library offers no way to make arrays.

    Any library takes it without a copy, through ``__cuda_array_interface__``.
    """

    def __init__(self, n: int, dtype: DType, device: int) -> None:
        self.shape, self.dtype = (n,), dtype
        self._memory = _driver.DeviceMemory(n * dtype.itemsize, device)

    def __len__(self) -> int:
        return self.shape[0]

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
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
        n, stride = flatten(shape, strides, dtype.itemsize, argument)
        home = None if device == HOST else stream
        return View(
            self, array, address, n, stride, dtype, device, writable, home, len(shape), capsule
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
        view = super().view(array, stream, argument)
        view.writable = False
        return view

    def empty(self, n: int, dtype: DType, like: View) -> View:
        jax = sys.modules["jax"]
        if not (primitive(dtype) or dtype.kind == "c"):
            raise _refuse_dtype("JAX", dtype, "pass an array of another library as out=")
        if jax.dtypes.canonicalize_dtype(dtype) != dtype:
            raise _refuse_dtype("JAX", dtype, "enable jax_enable_x64, or pass a narrower dtype=")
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
        n, stride = flatten(shape, interface.get("strides"), dtype.itemsize, argument)
        address, read_only = interface["data"]
        home = interface.get("stream")
        home = None if home is None else stream_handle(home)
        device = _driver.device_of(address)
        return View(self, array, address, n, stride, dtype, device, not read_only, home, len(shape))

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
    return None


def _has_records(array: Any) -> bool:
    """DLPack cannot describe them."""
    return bool(getattr(getattr(array, "dtype", None), "names", None))


def view_of(array: Any, stream: int, argument: str) -> View:
    """Describes an array. `stream` is the caller's, for producers that must be told it."""
    library = _known_library(type(array))  # type: ignore[arg-type]
    if library is None:
        if isinstance(array, getattr(sys.modules.get("jax"), "Array", ())):
            library = _instance(Jax)
        elif hasattr(array, "__dlpack__") and not _has_records(array):
            library = _DLPACK
        elif hasattr(array, "__cuda_array_interface__"):
            library = CUDA_ARRAY_INTERFACE
        else:
            library = _SEQUENCE
    return library.view(array, stream, argument)
