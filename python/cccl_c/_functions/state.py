"""The state of a Python function, and how its arrays come to be where the call runs."""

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
from .._views import View

# A host array up to this size is copied to a GPU only when its contents change.
_KEPT_BYTES = 64 << 10
# A graph may read these for as long as the process lives.
_in_graphs: set[Buffer] = set()


class Place(Protocol):
    """What a state must know of its call."""

    def overwrites(self, view: View) -> bool: ...

    def is_capturing(self) -> bool: ...


class CapturedNumbers(bytes):
    op: Any  # from which a plan reads them again


class CapturedArray(NamedTuple):
    offset: int
    label: str
    view: View


def array_words(view: View) -> bytes:
    strides = (view.stride,) if len(view.shape) == 1 else view.strides() if view.n else view.shape
    return words(view.address, *view.shape, *strides)


def _host_copy(view: View) -> np.ndarray[Any, Any]:
    return np.array(view.to_numpy(), native_dtype(view.dtype), order="C").reshape(view.shape)


def view_for_capture(view: View, label: str) -> View:
    if view.is_aligned() and is_native(view.dtype):
        return view
    if view.device != HOST:
        raise TypeMismatchError(
            f"{label} is misaligned or byte-swapped", hint="capture a plain copy", argument=label
        )
    return replace(NUMPY.view(_host_copy(view), 0, label), writable=False)


@lru_cache(64)
def _kept_copy(contents: bytes, device: int) -> Buffer:
    return Buffer(len(contents), device, contents)


def _upload(view: View, device: int, place: Place) -> tuple[View, tuple[View, ...]]:
    """A dense copy on the GPU, and what the call must keep alive."""
    contents = view.to_numpy().tobytes()
    is_kept = len(contents) <= _KEPT_BYTES
    buffer = _kept_copy(contents, device) if is_kept else Buffer(len(contents), device, contents)
    if place.is_capturing():
        _in_graphs.add(buffer)
    copy = View(CUDA_ARRAY_INTERFACE, buffer, buffer.address(), view.n, 0, view.dtype, device)
    copy.shape, copy.stride = view.shape, view.dtype.itemsize
    return copy, () if is_kept else (copy,)


def _snapshot(view: View, label: str) -> View:
    if view.device == HOST:
        return NUMPY.view(_host_copy(view), 0, label)
    copy = getattr(view.array, "clone", None) or getattr(view.array, "copy", None)
    return view_of(copy(), 0, label) if copy else view


@dataclass
class CapturedArrays:
    data: bytes  # the whole state, if the arrays stay where they are
    arrays: list[CapturedArray]
    may_write: bool
    op: Any = None

    def put(self, device: int, place: Place) -> tuple[bytes, tuple[View, ...]]:
        """The state for a run on `device`, and the arrays that it points to."""
        data = self.data
        views: list[View] = []
        for offset, label, view in self.arrays:
            moved = None
            if view.device == HOST != device:
                if view.n:
                    moved, alive = _upload(view, device, place)
                    views += alive
            elif view.device != device:
                there = "in host memory" if device == HOST else f"on GPU {device}"
                raise InvalidArgumentError(
                    f"the function captures {label}, which is on GPU {view.device}, but the data "
                    f"is {there}",
                    hint="move all arrays of a call to one device",
                    argument=label,
                )
            elif self.may_write:
                if view.library.note_writes and view.writable:
                    view.library.note_writes([view.array])
                views.append(replace(view, n=0, axes=()))  # it may be an output too
            elif not place.overwrites(view):
                views.append(view)
            elif place.is_capturing():
                views.append(replace(view, n=0, axes=()))
            else:  # as in NumPy, the function reads the array as it was before the call
                views.append(moved := _snapshot(view, label))
            if moved is not None:
                new = array_words(moved)
                data = data[:offset] + new + data[offset + len(new) :]
        return data, tuple(views)

    def store(self) -> Fields:
        """For a pickle, in which the arrays are their own libraries' business."""
        arrays = [(offset, label, view.array) for offset, label, view in self.arrays]
        return {"data": self.data, "arrays": arrays, "may_write": self.may_write}

    @classmethod
    def load(cls, fields: Fields) -> "CapturedArrays":
        data, arrays = bytearray(fields["data"]), []
        for offset, label, array in fields["arrays"]:
            view = view_for_capture(view_of(array, 0, label), label)
            arrays.append(CapturedArray(offset, label, view))
            new = array_words(view)
            data[offset : offset + len(new)] = new
        return cls(bytes(data), arrays, fields["may_write"])
