"""What this package knows about one array, whichever library it comes from."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Any, ClassVar

import numpy as np

from ._dtypes import DType, alignment
from ._errors import InvalidArgumentError

# Gives for each array its address, then all else that decides how it is read. For anything but an
# array of the expected type, it gives 0, then whether that is None.
Probe = Callable[[Sequence[Any]], list[tuple[Any, ...]]]


class Library:
    """An array library. Its methods make the arrays that stand beside a view's."""

    has_records: ClassVar[bool] = True
    # Whether it orders its use of memory on a known stream, so that a call need not wait.
    asynchronous: ClassVar[bool] = False
    # For shortcuts: a probe for arrays like the examples, and the current stream of a device.
    make_probe: Callable[[Sequence[Any]], Probe] | None = None
    current_stream: Callable[[int], int] | None = None

    def view(self, array: Any, stream: int, argument: str) -> "View":
        raise NotImplementedError

    def empty(self, n: int, dtype: DType, like: "View") -> "View":
        raise NotImplementedError


@dataclass(slots=True)
class View:
    """An array as `n` evenly spaced elements."""

    library: Library
    array: Any
    address: int
    n: int
    stride: int
    dtype: DType
    device: int
    writable: bool = True
    stream: int | None = None  # on which its library orders the work on it
    ndim: int = 1
    lease: object = None  # what else keeps the memory alive

    def is_aligned(self) -> bool:
        return (self.address | self.stride) % alignment(self.dtype) == 0

    def is_dense(self) -> bool:
        """Whether the library can take it as a plain pointer."""
        return self.stride == self.dtype.itemsize and self.is_aligned()

    def to_numpy(self) -> np.ndarray[Any, DType]:
        """The same host memory, for as long as this view lives."""
        if not self.n:
            return np.empty(0, self.dtype)
        interface = {
            "version": 3,
            "data": (self.address, False),
            "shape": (self.n,),
            "strides": (self.stride,),
            "typestr": f"|V{self.dtype.itemsize}",
        }
        return np.asarray(SimpleNamespace(__array_interface__=interface)).view(self.dtype)

    def reversed(self) -> "View":
        last = self.address + max(self.n - 1, 0) * self.stride
        return replace(self, address=last, stride=-self.stride) if self.n > 1 else self

    def overlaps(self, other: "View", in_step: bool) -> bool:
        """Whether the two may share bytes. `in_step` excuses elements that have the same index."""
        size, other_size = self.dtype.itemsize, other.dtype.itemsize
        (low, high), (other_low, other_high) = self._extent(), other._extent()
        if not self.n or not other.n or high <= other_low or other_high <= low:
            return False
        if self.stride != other.stride or not self.stride:
            return True
        gap, step = other.address - self.address, abs(self.stride)
        if in_step and max(size, gap + other_size) - min(0, gap) <= step:
            return False
        return not size <= gap % step <= step - other_size  # unless they interleave

    def _extent(self) -> tuple[int, int]:
        last = self.address + (self.n - 1) * self.stride
        return min(self.address, last), max(self.address, last) + self.dtype.itemsize


def flatten(
    shape: tuple[int, ...], strides: tuple[int, ...] | None, size: int, argument: str
) -> tuple[int, int]:
    """The count and stride of an array's elements in C order."""
    n = math.prod(shape)
    if strides is None or n <= 1:
        return n, size
    if len(shape) == 1:
        return n, strides[0]
    axes = [(length, step) for length, step in zip(shape, strides, strict=True) if length > 1]
    stride = expected = axes[-1][1]
    for length, step in reversed(axes):
        if step != expected:
            raise InvalidArgumentError(
                f"{argument} has shape {tuple(shape)} and strides {strides}, so its elements are "
                "not evenly spaced",
                hint="pass a C-contiguous copy",
                argument=argument,
            )
        expected *= length
    return n, stride
