"""Where a chunk lies in the whole array, and a failure's positions counted there."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, TypeAlias

import numpy as np

from .._errors import Error, OperatorFailedError

Point: TypeAlias = tuple[int, ...]

# The library's words for a place, or else where they would stand. The user's own text comes later.
_PLACE = re.compile(
    r"(?: in segment \d+,?)? on elements? \d+(?: to \d+)?(?P<array> of \w+)?"
    r"(?P<value> \(.*?\)(?=, with operands))?| in segment \d+|(?=: )"
)


class Box(NamedTuple):
    """The elements from `start` up to `stop` along each axis."""

    start: Point
    stop: Point
    whole: Point  # the array's shape, of which no position depends on the first length

    @property
    def shape(self) -> Point:
        return tuple(stop - start for start, stop in zip(self.start, self.stop, strict=True))

    def moved(self, axis: int, start: int, stop: int) -> "Box":
        """With these added to its bounds along one axis."""
        starts, stops = list(self.start), list(self.stop)
        starts[axis] += start
        stops[axis] += stop
        return Box(tuple(starts), tuple(stops), self.whole)

    def position(self, local: int, shape: Point, axes: Iterable[int] | None = None) -> int:
        """From a flat position in an array at `start` to that in the whole, along `axes` only."""
        point, flat = np.unravel_index(local, shape), 0
        for axis in range(len(shape)) if axes is None else axes:
            flat = flat * self.whole[axis] + self.start[axis] + int(point[axis])
        return flat

    def span(self, local: range | None = None) -> range:
        """Flat positions in the whole array that hold these of its own, or all of them."""
        first, last = (local[0], local[-1]) if local else (0, math.prod(self.shape) - 1)
        return range(self.position(first, self.shape), self.position(last, self.shape) + 1)


def _respell(error: Error) -> None:
    def place(found: re.Match[str]) -> str:
        parts = [] if error.segment is None else [f" in segment {error.segment}"]
        if error.index is not None:
            parts.append(f" on element {error.index}{found['array'] or ''}{found['value'] or ''}")
        elif error.range is not None:
            first, last = error.range[0], error.range[-1]
            parts.append(
                f" on element {last}" if first == last else f" on elements {first} to {last}"
            )
        return ",".join(parts)

    message = _PLACE.sub(place, error.message, count=1)
    error.args, error.message = (str(error).replace(error.message, message, 1),), message


@contextmanager
def mapping(box: Box) -> Iterator[None]:
    """Around a call on each element of the chunk in `box`."""
    try:
        yield
    except OperatorFailedError as error:
        if error.index is not None:
            error.index = box.position(error.index, box.shape)
            _respell(error)
        raise


@contextmanager
def folding(
    box: Box,
    shape: Point,
    axes: Sequence[int],
    kept: Sequence[int] | None,
    outputs: Box | None = None,
) -> Iterator[None]:
    """Around a reduce or a scan along `axes` of the elements in `box`, or of totals of them.

    Args:
        shape: That of the array which is passed.
        kept: The axes that count the user's segments, or None if the user gave no axis.
        outputs: Where the results lie, if not in `box`.
    """
    try:
        yield
    except OperatorFailedError as error:
        segments = tuple(1 if axis in axes else n for axis, n in enumerate(shape))
        if kept is None or (kept and error.segment is None):
            error.segment = None
        else:
            error.segment = box.position(error.segment or 0, segments, kept)
        if shape != box.shape:  # a total is no element
            error.index, error.array, error.range = None, "", None
        if error.range is not None or error.index is None:
            error.range = box.span(error.range)
        if error.index is not None:
            counted_in = outputs if outputs and error.array == "out" else box
            error.index = counted_in.position(error.index, shape)
        _respell(error)
        raise
