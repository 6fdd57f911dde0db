"""Runs one recipe: finds the program for a call's arguments, and keeps its streams in order."""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

from . import _driver
from ._arguments import Arguments, views_in
from ._driver import HOST
from ._dtypes import to_bytes
from ._errors import (
    InvalidArgumentError,
    OperatorFailedError,
    ToolchainError,
    UnsupportedError,
    perform,
)
from ._frames import Frame
from ._iterators import Source
from ._layouts import ArgumentLayout
from ._libraries import NUMPY
from ._programs import Program
from ._recipes import BuildRecipe
from ._scalars import Scalar
from ._views import View

# Between calls, a plain function keeps no more temporary storage than this. A plan keeps all.
_KEPT_BYTES = 1 << 20

_Key = tuple[tuple[ArgumentLayout, ...], int]
_integer_bytes = lru_cache(64)(to_bytes)

# How to ask for the current stream of each library and device that a call has run on.
_stream_sources: set[tuple[Callable[[int], int], int]] = set()


def current_streams() -> set[int]:
    """Those that a call would run on now, but for the legacy stream and any that is capturing."""
    handles = {current(device) for current, device in list(_stream_sources)}
    return {handle for handle in handles if handle and not _driver.is_capturing(handle)}


class AlgorithmRunner:
    def __init__(
        self, recipe: BuildRecipe, planned: bool = False, blobs: Iterable[tuple[_Key, bytes]] = ()
    ) -> None:
        self.recipe = recipe
        self.recent_frames: list[Frame] = []  # for `repeat`
        self._planned = planned
        self._programs: dict[_Key, Program] = {}  # by device
        self._blobs: dict[_Key, bytes] = dict(blobs)  # by architecture

    def blobs(self) -> dict[_Key, bytes]:
        return self._blobs | {
            (layouts, program.cc): program.serialize()
            for (layouts, _), program in list(self._programs.items())
        }

    def compile_for(self, layouts: tuple[ArgumentLayout, ...], cc: int) -> None:
        self._blobs[layouts, cc] = Program(self.recipe, layouts, cc, None).serialize()

    def program(self, layouts: tuple[ArgumentLayout, ...], device: int) -> Program:
        program = self._programs.get((layouts, device))
        if program is not None and not self._must_verify(program):
            return program
        with _driver.Context(device):
            fresh = self._load(layouts, _driver.compute_capability(device))
        if program is not None and not program.has_code_of(fresh):
            self._programs[layouts, device] = fresh
        return self._programs.setdefault((layouts, device), fresh)

    def _must_verify(self, program: Program) -> bool:
        """A plan keeps its code. A plain call asks the library's cache, which watches headers."""
        return program.may_go_stale and not self._planned

    def _load(self, layouts: tuple[ArgumentLayout, ...], cc: int) -> Program:
        untyped = tuple(layout.with_untyped_state() for layout in layouts)
        if blob := self._blobs.get((layouts, cc)) or self._blobs.get((untyped, cc)):
            # Another machine's code may not suit this one's processor or driver.
            with suppress(UnsupportedError, ToolchainError):
                return Program(self.recipe, layouts, cc, blob).load()
        return Program(self.recipe, layouts, cc, None).load()

    def synchronize(self, stream: int | None) -> None:
        if not self._programs:
            _driver.wait_as_host_work(stream or 0)
        for (_, device), program in list(self._programs.items()):
            current = program.current_stream
            with _driver.Context(device):
                handle = current(device) if stream is None and current else stream
                perform(program.bind_wait(handle or 0))

    def init_bytes(self, init: Any) -> bytes:
        if init is None:
            return self.recipe.identity or b""
        if type(init) is int:
            return _integer_bytes(init, self.recipe.operand, "init")
        return to_bytes(init, self.recipe.operand, "init")

    def run(
        self,
        inputs: Sequence[Source],
        outputs: Sequence[Source | None],
        init: bytes,
        state: bytes,
        stream: int | None,
        arrays: Sequence[Any],
    ) -> list[Any]:
        """Gives each new result, or None. `arrays` are as `repeat` would take them."""
        if self.recipe.algorithm != "reduce" or outputs[0] is not None:
            arguments = Arguments(self.recipe, inputs, outputs, stream or 0)
            self._launch(arguments, init, state, stream, arrays, scalar=False)
            return arguments.results
        dtype, views = self.recipe.results[0], views_in(inputs[0])
        device = views[0].device if views else HOST
        with Scalar(dtype, device) as scalar:
            result = View(NUMPY, None, scalar.address, 1, dtype.itemsize, dtype, device)
            arguments = Arguments(self.recipe, inputs, [result], stream or 0)
            self._launch(arguments, init, state, stream, arrays, scalar=True)
            return [scalar.read()]

    def _launch(
        self,
        arguments: Arguments,
        init: bytes,
        state: bytes,
        stream: int | None,
        arrays: Sequence[Any],
        scalar: bool,
    ) -> None:
        like = arguments.like
        if self.recipe.keeps_last and not arguments.n:
            raise InvalidArgumentError(
                "x is empty, and this operator's identity is not known",
                hint="pass init=",
                argument="init",
            )
        program = self.program(arguments.layouts(), like.device)
        try:
            frame = program.frames.pop()
        except IndexError:
            frame = Frame(program)
        try:
            frame.set(arguments.sources, arguments.n, init, state)
            for view in arguments.written:
                if view.library.note_write:
                    view.library.note_write(view.array)
            if like.device == HOST:
                _run_on_host(frame, arguments, stream or 0, self.recipe.algorithm == "merge_sort")
                ordinary = not stream
            else:
                with _driver.Context(like.device):
                    ordinary = _run_on_gpu(program, frame, arguments, stream, scalar)
            # Only a second run in a row is remembered, so that changing lengths cost nothing.
            if ordinary and arrays and frame.is_warm and not self._must_verify(program):
                frame.remember(program, arrays, arguments.sources, scalar)
                self.recent_frames = program.frames
        finally:
            frame.trim(math.inf if self._planned else _KEPT_BYTES)
            program.frames.append(frame)


def _run_on_host(frame: Frame, arguments: Arguments, stream: int, sorts: bool) -> None:
    try:
        frame.run(stream, arguments.like)
    except OperatorFailedError:
        if sorts:  # keys that were moved where they lie must not be parted from staged values
            arguments.write_back()
        raise
    arguments.write_back()


def _run_on_gpu(
    program: Program, frame: Frame, arguments: Arguments, stream: int | None, scalar: bool
) -> bool:
    """Says whether the run was an ordinary one on the arrays' own stream."""
    like = arguments.like
    program.current_stream = like.library.current_stream
    if program.current_stream:
        _stream_sources.add((program.current_stream, like.device))
    if stream is None:
        stream = like.stream or 0
    if _driver.is_capturing(stream):
        if scalar:
            raise InvalidArgumentError(
                "reduce cannot return a scalar while its stream is capturing a graph",
                hint="pass out=, an array of one element on the GPU",
                argument="out",
            )
        frame.capture(stream)
        return False

    # An array's library writes, reads and frees it on its own stream, so that stream must both
    # come before this run and wait for it.
    others = {view.stream for view in arguments.views if view.stream not in (None, stream)}
    waits = scalar or not all(view.library.asynchronous for view in arguments.views)
    if others:
        _driver.order(others, [stream])
    try:
        frame.run(stream, like)
    finally:
        if others:
            _driver.order([stream], others)
    if waits:
        perform(program.bind_wait(stream))
    return not others
