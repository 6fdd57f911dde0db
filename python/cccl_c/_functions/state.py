"""The state of a Python function, and how its arrays come to be where the call runs."""

import struct
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, NamedTuple, Protocol

import numpy as np

from .._abi import HOST
from .._device_array import Buffer
from .._dtypes import is_native, native_dtype
from .._errors import InvalidArgumentError, TypeMismatchError
from .._layouts import words
from .._libraries import CUDA_ARRAY_INTERFACE, NUMPY, view_of
from .._pickling import Fields
from .._streams import is_capturing
from .._views import Library, View

# A host array up to this size is copied to a GPU only when its contents change.
_KEPT_BYTES = 64 << 10
# A graph may read these for as long as the process lives.
_in_graphs: set[Buffer] = set()
_PACK_VECTOR = struct.Struct("Qqq").pack


class Place(Protocol):
    """What a state must know of its call."""

    def overwrites(self, view: View) -> bool: ...

    def is_capturing(self) -> bool: ...


class StateBytes(bytes):
    op: Any  # from which a plan reads them again


class CapturedArray(NamedTuple):
    offset: int
    label: str
    view: View
    is_written: bool


def array_words(view: View) -> bytes:
    shape = view.shape
    if len(shape) == 1:
        return _PACK_VECTOR(view.address, view.n, view.stride)
    return words(view.address, *shape, *(view.strides() if view.n else shape))


def _host_copy(view: View) -> np.ndarray[Any, Any]:
    return np.array(view.to_numpy(), native_dtype(view.dtype), order="C").reshape(view.shape)


def view_for_capture(view: View, label: str) -> View:
    if is_native(view.dtype):
        return view
    if view.device != HOST:
        raise TypeMismatchError(
            f"{label} is byte-swapped", hint="capture a plain copy", argument=label
        )
    return replace(NUMPY.view(_host_copy(view), 0, label), writable=False)


def _copy(contents: bytes, device: int) -> tuple[Buffer, int]:
    buffer = Buffer(len(contents), device, contents)
    return buffer, buffer.address()


_kept = lru_cache(64)(_copy)


def _kept_copy(contents: bytes, device: int) -> tuple[Buffer, int]:
    buffer, _ = _kept(contents, device)
    try:
        return buffer, buffer.address()
    except InvalidArgumentError:  # a reset of the device has freed them all
        _kept.cache_clear()
        return _kept(contents, device)


def _upload(view: View, device: int, for_graph: bool) -> View:
    """A dense copy on the GPU."""
    is_plain = isinstance(view.array, np.ndarray)
    contents = (view.array if is_plain else view.to_numpy()).tobytes()
    is_kept = len(contents) <= _KEPT_BYTES
    buffer, address = (_kept_copy if is_kept else _copy)(contents, device)
    if for_graph:
        _in_graphs.add(buffer)
    size = view.dtype.itemsize
    copy = View(CUDA_ARRAY_INTERFACE, buffer, address, view.n, size, view.dtype, device)
    copy.shape = view.shape
    return copy


def _with_array(data: bytes, offset: int, view: View) -> bytes:
    new = array_words(view)
    return data[:offset] + new + data[offset + len(new) :]


def _snapshot(view: View, label: str) -> View:
    if view.device == HOST:
        return NUMPY.view(_host_copy(view), 0, label)
    copy = getattr(view.array, "clone", None) or getattr(view.array, "copy", None)
    return view_of(copy(), 0, label) if copy else view


@dataclass(slots=True)
class CapturedArrays:
    data: bytes  # the whole state, if the arrays stay where they are
    arrays: list[CapturedArray]
    op: Any = None
    copies: tuple[View, ...] = ()  # on a GPU, which the latest call uses

    def put_quickly(
        self, device: int, library: Library, written: list[tuple[int, int]], stream: int
    ) -> bytes | None:
        """As `put`, beside dense arrays of that library, of which these addresses are written.

        None if there is more to do, such as a further stream to heed.
        """
        data, self.copies = self.data, ()
        for offset, _, view, is_written in self.arrays:
            if view.device == device and (device == HOST or view.library is library):
                low, high = view.extent()
                for begin, end in written:
                    if low < end and begin < high:
                        return None
                if is_written and view.library.note_writes:
                    return None
            elif view.device == HOST and 0 < view.n * view.dtype.itemsize <= _KEPT_BYTES:
                copy = _upload(view, device, bool(stream) and is_capturing(stream))
                self.copies += (copy,)
                data = _with_array(data, offset, copy)
            else:
                return None
        return data

    def put(self, device: int, place: Place) -> tuple[bytes, tuple[View, ...]]:
        """The state for a run on `device`, and the arrays that it points to."""
        data, self.copies = self.data, ()
        views: list[View] = []
        for offset, label, view, is_written in self.arrays:
            moved = None
            if view.device == HOST != device:
                if view.n:
                    moved = _upload(view, device, place.is_capturing())
                    self.copies += (moved,)
                    if view.n * view.dtype.itemsize > _KEPT_BYTES:
                        views.append(moved)  # so that the call waits before it is freed
            elif view.device != device:
                there = "in host memory" if device == HOST else f"on GPU {device}"
                raise InvalidArgumentError(
                    f"the function captures {label}, which is on GPU {view.device}, but the data "
                    f"is {there}",
                    hint="move all arrays of a call to one device",
                    argument=label,
                )
            elif is_written:
                if view.library.note_writes:
                    view.library.note_writes([view.array])
                views.append(replace(view, n=0, axes=()))  # it may be an output too
            elif not place.overwrites(view):
                views.append(view)
            elif place.is_capturing():
                views.append(replace(view, n=0, axes=()))
            else:  # as in NumPy, the function reads the array as it was before the call
                views.append(moved := _snapshot(view, label))
            if moved is not None:
                data = _with_array(data, offset, moved)
        return data, tuple(views)

    def store(self) -> Fields:
        """For a pickle, in which the arrays are their own libraries' business."""
        arrays = [
            (at, label, view.array, is_written) for at, label, view, is_written in self.arrays
        ]
        return {"data": self.data, "arrays": arrays}

    @classmethod
    def load(cls, fields: Fields) -> "CapturedArrays":
        data, arrays = fields["data"], []
        for offset, label, array, is_written in fields["arrays"]:
            view = view_for_capture(view_of(array, 0, label), label)
            arrays.append(CapturedArray(offset, label, view, is_written))
            data = _with_array(data, offset, view)
        return cls(data, arrays)
