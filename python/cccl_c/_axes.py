"""`axis=`, as NumPy takes it, and an array as outer x length x inner around it."""

import math
import operator
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, TypeAlias

from ._errors import InvalidArgumentError, TypeMismatchError

Axes: TypeAlias = int | tuple[int, ...]


def _index(axis: Any) -> int:
    with suppress(TypeError):
        if not isinstance(axis, bool):
            return operator.index(axis)
    raise TypeMismatchError(
        f"axis has {axis!r}, which is no integer",
        hint="pass an integer, or to reduce, a tuple of them",
        argument="axis",
    )


def check_axis(axis: Any) -> Axes | None:
    if axis is None or type(axis) is int:
        return axis
    return tuple(map(_index, axis)) if isinstance(axis, tuple) else _index(axis)


def normalize(axis: Axes, ndim: int, name: str) -> tuple[int, ...]:
    """Counted from the front, and in order. `name` is the array's."""
    given = axis if isinstance(axis, tuple) else (axis,)
    if not all(-ndim <= each < ndim for each in given):
        raise InvalidArgumentError(
            f"axis is {axis}, but {name} has {ndim} dimension{'s' * (ndim != 1)}",
            hint=f"pass one from {-ndim} to {ndim - 1}" if ndim else "omit axis=",
            argument="axis",
        )
    axes = tuple(sorted({each % ndim for each in given}))
    if len(axes) != len(given):
        raise InvalidArgumentError(
            f"axis is {axis}, which names one twice", hint="name each axis once", argument="axis"
        )
    return axes


def sizes(shape: tuple[int, ...], axes: tuple[int, ...]) -> tuple[int, ...]:
    """Outer, length and inner. Nothing if other axes lie between these."""
    start, end = (axes[0], axes[-1] + 1) if axes else (0, 0)
    if end - start != len(axes):
        return ()
    return tuple(map(math.prod, (shape[:start], shape[start:end], shape[end:])))


def order(strides: Sequence[int], axes: tuple[int, ...], ignores_order: bool) -> list[int]:
    """All axes from the longest stride to the shortest, but with `axes` together."""
    if ignores_order:
        axes = tuple(sorted(axes, key=lambda each: -abs(strides[each])))
    groups = [axes, *((each,) for each in range(len(strides)) if each not in axes)]
    ranked = sorted(filter(None, groups), key=lambda group: (-abs(strides[group[-1]]), group))
    return [each for group in ranked for each in group]


def inverse(order: Sequence[int]) -> list[int]:
    """The order that undoes it."""
    return sorted(range(len(order)), key=order.__getitem__)


def without(order: Sequence[int], axes: tuple[int, ...]) -> list[int]:
    """The order of a reduction's results, whose remaining axes are numbered from 0."""
    return inverse(inverse([each for each in order if each not in axes]))
