"""Where a call runs, and what it writes to, for the Python functions among its arguments."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

from . import _streams
from ._abi import HOST
from ._errors import Error
from ._functions.state import CapturedArrays
from ._libraries import view_of
from ._operators import State
from ._views import View


def leaves(x: Any) -> list[Any]:
    """An array itself, or what an iterator is made of."""
    return x._leaves() if hasattr(type(x), "_leaves") else [] if x is None else [x]


class Site:
    """What an argument may need to know of its whole call. Each part is found when asked for.

    `outputs` are positions in `arrays`. With `for_gpu`, host arrays stand for a GPU's.
    `ignores_shapes` is the algorithm's.
    """

    def __init__(
        self,
        arrays: Sequence[Any],
        stream: int,
        outputs: Sequence[int] = (),
        states: Sequence[State] = (),
        for_gpu: bool = False,
        ignores_shapes: bool = False,
    ) -> None:
        self._arrays, self._outputs, self._states = arrays, outputs, states
        self.stream, self.for_gpu, self.ignores_shapes = stream, for_gpu, ignores_shapes

    def _views(self, found: Iterable[Any]) -> Iterable[View]:
        for leaf in found:
            if not isinstance(leaf, (bytes, CapturedArrays)):
                try:
                    yield view_of(leaf, self.stream, "")
                except Error:  # `resolve` reports it, under its name
                    continue

    @cached_property
    def like(self) -> View | None:
        """The first array, or else one that a function has captured, if possible on a GPU."""
        found = [*(leaf for x in self._arrays for leaf in leaves(x)), *self._states]
        states = (each for each in found if isinstance(each, CapturedArrays))
        captured = (array.view for state in states for array in state.arrays)
        return next(iter(self._views(found)), None) or max(
            captured, key=lambda view: view.device != HOST, default=None
        )

    def overwrites(self, view: View) -> bool:
        for index in self._outputs:
            for other in self._views(leaves(self._arrays[index])):
                if view.overlaps(other, False):
                    return True
        return False

    def is_capturing(self) -> bool:
        like = self.like
        stream = like and like.device != HOST and (self.stream or like.stream)
        return bool(stream and _streams.is_capturing(stream))

    def put(self, state: State, device: int) -> tuple[bytes, tuple[View, ...]]:
        """The bytes of an operator's state for a run there, and the arrays that they point to."""
        if isinstance(state, bytes):
            return state, ()
        return (state.data, ()) if self.for_gpu else state.put(device, self)
