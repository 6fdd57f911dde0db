"""What this package knows about one array, whichever library it comes from."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Any, ClassVar, TypeAlias

import numpy as np

from ._dtypes import DType, alignment, check_element, field_ranges
from ._errors import UnsupportedError

Axis = tuple[int, int]  # length and stride
Shape: TypeAlias = int | tuple[int, ...]


class Library:
    """An array library. It describes its arrays, and makes new ones."""

    has_records: ClassVar[bool] = True
    # Whether it orders its use of memory on a known stream, so that a call need not wait.
    asynchronous: ClassVar[bool] = False
    # Whether its views are of what NumPy makes of an array, which may be a copy.
    converts: ClassVar[bool] = False
    # How the extension reads a contiguous array: None for the buffer protocol, "cupy", a capsule of
    # DLPack's exchange API, or a function that gives address, size, ndim and device, or None.
    reader: object = None
    current_stream: Callable[[int], int] | None = None
    # A quicker one, which gives an object with the handle as `ptr`.
    current_stream_object: Callable[[int], object] | None = None
    # Tells it that arrays are about to be written, where it keeps track of that.
    note_writes: Callable[[list[Any]], None] | None = None
    # The method of its arrays that reorders their axes without a copy.
    transpose: ClassVar[str | None] = None

    def view(self, array: Any, stream: int, argument: str) -> "View":
        raise NotImplementedError

    def element_type(self, dtype: Any) -> DType:
        """For the `dtype` of one of its arrays."""
        return check_element(dtype, "the array")

    def obstacles(self, dtype: DType) -> tuple[Callable[[Any], bool], ...]:
        """Tests for a contiguous array whose memory may still not be used as it is."""
        return ()

    def shares_gaps(self, array: Any) -> bool:
        """For an array of records, whether bytes between their fields may be data."""
        return True

    def empty(
        self, shape: Shape, dtype: DType, like: Any, device: int, stream: int
    ) -> tuple[Any, int]:
        """A new array beside its array `like`, ready for a run on `stream`, and its address."""
        raise NotImplementedError

    def shrink(self, array: Any, n: int) -> Any:
        """The first `n` elements of what `empty` gave. They should not keep far more alive."""
        return array[:n]


@dataclass(slots=True)
class View:
    """An array as `n` elements in C order, evenly spaced unless it has `axes`."""

    library: Library
    array: Any
    address: int
    n: int
    stride: int
    dtype: DType
    device: int
    writable: bool = True
    stream: int | None = None  # on which its library orders the work on it
    shape: tuple[int, ...] = ()
    owner: object = None  # what else keeps the memory alive
    axes: tuple[Axis, ...] = ()
    # Whether bytes between its fields may be data, as they are in `table[["a", "c"]]`.
    shares_gaps: bool = False

    def is_aligned(self) -> bool:
        bits = self.address | self.stride
        for _, stride in self.axes:
            bits |= stride
        return bits % alignment(self.dtype) == 0

    def is_dense(self) -> bool:
        """Whether the library can take it as a plain pointer."""
        return self.stride == self.dtype.itemsize and not self.axes and self.is_aligned()

    def repeats_memory(self) -> bool:
        """Whether neighbours along some axis share bytes, as in a broadcast."""
        return any(n > 1 and abs(stride) < self.dtype.itemsize for n, stride in self._all_axes())

    def to_numpy(self) -> np.ndarray[Any, DType]:
        """The same host memory, for as long as this view lives."""
        if not self.n:
            return np.empty(0, self.dtype)
        shape, strides = zip(*self._all_axes(), strict=True)
        interface = {
            "version": 3,
            "data": (self.address, False),
            "shape": shape,
            "strides": strides,
            "typestr": f"|V{self.dtype.itemsize}",
        }
        return np.asarray(SimpleNamespace(__array_interface__=interface)).view(self.dtype)

    def reversed(self) -> "View":
        last = self.address + max(self.n - 1, 0) * self.stride
        return replace(self, address=last, stride=-self.stride) if self.n > 1 else self

    def strides(self) -> list[int]:
        """One for each dimension of `shape`."""
        merged, strides = list(self._all_axes()), []
        left, stride = merged.pop()
        for length in self.shape[::-1]:
            if length > 1 and left == 1:
                left, stride = merged.pop()
            strides.append(stride)
            if length > 1:
                left, stride = left // length, stride * length
        return strides[::-1]

    def transposed(self, order: Sequence[int]) -> "View":
        strides, shape = self.strides(), tuple(self.shape[axis] for axis in order)
        _, stride, axes = flatten(shape, [strides[axis] for axis in order], self.dtype.itemsize)
        return replace(self, stride=stride, axes=axes, shape=shape)

    def overlaps(self, other: "View", in_step: bool) -> bool:
        """Whether the two may share bytes. `in_step` excuses elements that have the same index."""
        size, other_size = self.dtype.itemsize, other.dtype.itemsize
        (low, high), (other_low, other_high) = self.extent(), other.extent()
        if not self.n or not other.n or high <= other_low or other_high <= low:
            return False
        same = (self.address, self.axes, size) == (other.address, other.axes, other_size)
        if in_step and self.axes and same:
            return False
        if self.stride != other.stride or not self.stride or self.axes or other.axes:
            return True
        gap, step = other.address - self.address, abs(self.stride)
        if in_step and max(size, gap + other_size) - min(0, gap) <= step:
            return False
        return not size <= gap % step <= step - other_size  # unless they interleave

    def shares_bytes(self, other: "View") -> bool:
        """For host memory, the exact answer to whether their fields overlap."""
        return self.overlaps(other, False) and any(
            np.shares_memory(a, b) for a in self._field_arrays() for b in other._field_arrays()
        )

    def _field_arrays(self) -> list[np.ndarray[Any, DType]]:
        runs = field_ranges(self.dtype) if self.shares_gaps else [range(self.dtype.itemsize)]
        return [
            replace(
                self, address=self.address + run.start, dtype=np.dtype(f"V{len(run)}")
            ).to_numpy()
            for run in runs
        ]

    def _all_axes(self) -> tuple[Axis, ...]:
        return self.axes or ((self.n, self.stride),)

    def extent(self) -> tuple[int, int]:
        """The lowest address of its bytes, and the highest plus one."""
        low = high = self.address
        for length, stride in self._all_axes():
            span = (length - 1) * stride
            low, high = low + min(span, 0), high + max(span, 0)
        return low, high + self.dtype.itemsize


def memory_order(view: View) -> list[int]:
    """The indices of its `axes`, from the longest stride to the shortest."""
    return sorted(range(len(view.axes)), key=lambda index: -abs(view.axes[index][1]))


def in_memory_order(views: Sequence[View]) -> list[View] | None:
    """Views of one shape with their axes sorted by stride, if one permutation does that for all."""
    orders = {tuple((i, view.axes[i][0]) for i in memory_order(view)) for view in views}
    if len(orders) != 1 or not views[0].axes:
        return None
    indices, shape = zip(*orders.pop(), strict=True)
    sorted_views = []
    for view in views:
        _, stride, axes = flatten(shape, [view.axes[i][1] for i in indices], view.dtype.itemsize)
        sorted_views.append(replace(view, stride=stride, axes=axes, shape=shape))
    return sorted_views


def refuse_dtype(library: str, dtype: DType, hint: str) -> UnsupportedError:
    return UnsupportedError(f"{library} cannot hold a result of dtype {dtype}", hint=hint)


def flatten(
    shape: Sequence[int], strides: Sequence[int] | None, size: int
) -> tuple[int, int, tuple[Axis, ...]]:
    """The count and stride of an array's elements, and its axes if they do not merge into one."""
    n = math.prod(shape)
    if strides is None or n <= 1:
        return n, size, ()
    if len(shape) == 1:
        return n, strides[0], ()
    axes: list[Axis] = []
    for length, stride in zip(shape, strides, strict=True):
        if length > 1:
            merges = axes and axes[-1][1] == length * stride
            axes.append((length * axes.pop()[0] if merges else length, stride))
    return n, axes[-1][1], tuple(axes) if len(axes) > 1 else ()
