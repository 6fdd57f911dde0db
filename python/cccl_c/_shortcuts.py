"""Repeats a run on other arrays, skipping all the work that would come out the same."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast

from . import _driver
from ._abi import cccl_iterator_t
from ._driver import HOST
from ._dtypes import alignment
from ._errors import Steps, perform
from ._iterators import Source
from ._libraries import stream_handle
from ._scalars import Scalar
from ._views import View


def is_repeatable(arrays: Sequence[Any], sources: Sequence[Source]) -> bool:
    """Whether the library was given these very arrays, with no copy or iterator between."""
    kind = type(arrays[0])
    for array, view in zip(arrays, sources, strict=True):
        if not isinstance(view, View):
            return False
        if array is not None and not (
            view.array is array
            and type(array) is kind
            and view.library.probe
            and view.lease is None
            and view.ndim <= 1
        ):
            return False
    return True


class Shortcut:
    """A prepared C call, and what must hold of a call's arrays for it to apply.

    `arrays` are the inputs, then the outputs, with None for each that is to be new.
    """

    def __init__(
        self,
        steps: Steps,
        iterators: Sequence[cccl_iterator_t],
        arrays: Sequence[Any],
        views: Sequence[Any],
        gives_scalar: bool,
    ) -> None:
        like: View = replace(views[0], array=None)
        on_gpu = like.device != HOST
        self._steps, self._like, self._gives_scalar = steps, like, gives_scalar
        self._probe = cast(Any, like.library.probe)
        self._current_stream = like.library.current_stream if on_gpu else None
        self._device_may_change = on_gpu and _driver.device_count() > 1
        self._slots, self._new = [], []
        for index, (array, view, iterator) in enumerate(zip(arrays, views, iterators, strict=True)):
            facts = None if array is None else self._probe(array)[1]
            self._slots.append((type(array), facts, alignment(view.dtype) - 1, iterator))
            if array is None:
                self._new.append((index, view.n, view.dtype, iterator))

    def take(self, arrays: Sequence[Any], stream: Any) -> Sequence[Any] | None:
        """Gives `arrays` with the new results filled in, or None if the call is not the same."""
        probe, like = self._probe, self._like
        for array, (kind, expected, misalignment, iterator) in zip(arrays, self._slots):  # noqa: B905
            if type(array) is not kind:
                return None
            if array is not None:
                address, facts = probe(array)
                if facts != expected or address & misalignment:
                    return None
                iterator.state = address
        home = like.stream
        if stream is not None and stream_handle(stream) != home:
            return None
        if self._current_stream and (
            self._current_stream(like.device) != home
            or (home and _driver.is_capturing(home))
            or (self._device_may_change and _driver.current_device() != like.device)
        ):
            return None
        if not self._new:
            perform(self._steps)
            return arrays

        results = list(arrays)
        for index, n, dtype, iterator in self._new:
            if self._gives_scalar:
                with Scalar(dtype, like.device) as scalar:
                    iterator.state = scalar.address
                    perform(self._steps)
                    if home is not None:
                        _driver.wait_for(home)
                    return arrays[0], scalar.read()
            view = like.library.empty(n, dtype, like)
            results[index], iterator.state = view.array, view.address
        perform(self._steps)
        return results
