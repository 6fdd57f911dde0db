"""Runs one recipe: finds the program for a call's arguments, and keeps its streams in order."""

import ctypes
import math
from collections.abc import Sequence
from contextlib import suppress
from ctypes import c_void_p
from typing import Any

from . import _abi, _driver
from ._arguments import Arguments
from ._driver import HOST
from ._dtypes import from_bytes, to_bytes
from ._errors import InvalidArgumentError, ToolchainError, UnsupportedError, call
from ._frames import Frame
from ._iterators import Source
from ._layouts import Layout
from ._libraries import NUMPY
from ._programs import Blob, Program
from ._recipes import Recipe
from ._views import View

# Between calls, a plain function keeps no more temporary storage than this. A plan keeps all.
_KEPT_BYTES = 1 << 20


def wait_for(stream: int) -> None:
    call(_abi.lib.cccl_synchronize, c_void_p(stream))


class Runner:
    def __init__(self, recipe: Recipe, planned: bool = False) -> None:
        self.recipe = recipe
        self.recent_frames: list[Frame] = []
        self._planned = planned
        self._programs: dict[tuple[tuple[Layout, ...], int], Program] = {}  # by device
        self._blobs: dict[tuple[tuple[Layout, ...], int], Blob] = {}  # by architecture

    def __reduce__(self) -> tuple[Any, ...]:
        blobs = self._blobs | {
            (layouts, program.cc): program.serialize()
            for (layouts, _), program in list(self._programs.items())
        }
        return Runner, (self.recipe, self._planned), {"_blobs": blobs}

    def compile_for(self, layouts: tuple[Layout, ...], cc: int) -> None:
        self._blobs[layouts, cc] = Program(self.recipe, layouts, cc, None).serialize()

    def program(self, layouts: tuple[Layout, ...], device: int) -> Program:
        program = self._programs.get((layouts, device))
        if program is None:
            with _driver.Context(device):
                program = self._load(layouts, _driver.compute_capability(device))
            program = self._programs.setdefault((layouts, device), program)
        return program

    def _load(self, layouts: tuple[Layout, ...], cc: int) -> Program:
        if blob := self._blobs.get((layouts, cc)):
            # Another machine's code may not suit this one's processor or driver.
            with suppress(UnsupportedError, ToolchainError):
                return Program(self.recipe, layouts, cc, blob).load()
        return Program(self.recipe, layouts, cc, None).load()

    def init_bytes(self, init: Any) -> bytes:
        if init is None:
            return self.recipe.identity or b""
        return to_bytes(init, self.recipe.operand, "init")

    def run(
        self,
        inputs: Sequence[Source],
        outputs: Sequence[Source | None],
        init: bytes,
        state: bytes,
        stream: int | None,
        arrays: Sequence[Any] = (),
    ) -> list[Any]:
        """Gives each new result, or None. A plan passes the `arrays` of a call that may recur."""
        if self.recipe.algorithm == "reduce" and outputs[0] is None:
            return [self._reduce_to_scalar(inputs, init, state, stream)]
        arguments = Arguments(self.recipe, inputs, outputs)
        self._launch(arguments, init, state, stream, arrays)
        return arguments.results

    def _reduce_to_scalar(
        self, inputs: Sequence[Source], init: bytes, state: bytes, stream: int | None
    ) -> Any:
        source = inputs[0]
        like = source if isinstance(source, View) else next(iter(source.views), None)
        dtype = self.recipe.results[0]
        if like is None or like.device == HOST:
            result = NUMPY.empty(1, dtype, None)
            self._launch(Arguments(self.recipe, inputs, [result]), init, state, stream)
            return from_bytes(result.array.tobytes(), dtype)
        # The kernel writes straight to pinned memory, which saves a copy.
        with _driver.Context(like.device):
            slot = _driver.borrow_slot()
        try:
            result = View(NUMPY, None, slot, 1, dtype.itemsize, dtype, like.device)
            self._launch(Arguments(self.recipe, inputs, [result]), init, state, stream, read=True)
            return from_bytes(ctypes.string_at(slot, dtype.itemsize), dtype)
        finally:
            _driver.return_slot(slot)

    def _launch(
        self,
        arguments: Arguments,
        init: bytes,
        state: bytes,
        stream: int | None,
        arrays: Sequence[Any] = (),
        read: bool = False,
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
            if like.device == HOST:
                frame.run(stream or 0, like)
                arguments.write_back()
                repeatable = not stream
            else:
                with _driver.Context(like.device):
                    repeatable = _run_on_gpu(frame, arguments, stream, read)
            if repeatable and arrays and _are_plain(arrays, arguments.sources):
                frame.remember(arrays, arguments.views)
                self.recent_frames = program.frames
        finally:
            frame.trim(math.inf if self._planned else _KEPT_BYTES)
            program.frames.append(frame)


def _are_plain(arrays: Sequence[Any], sources: Sequence[Source]) -> bool:
    """Whether the library was given these very arrays, with no copy or iterator between."""
    return all(
        isinstance(view, View) and view.array is array and view.lease is None and view.ndim <= 1
        for array, view in zip(arrays, sources, strict=True)
    )


def _run_on_gpu(frame: Frame, arguments: Arguments, stream: int | None, read: bool) -> bool:
    """Says whether the run was an ordinary one on the arrays' own stream."""
    like = arguments.like
    if stream is None:
        stream = like.stream or 0
    if _driver.is_capturing(stream):
        if read:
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
    waits = read or not all(view.library.asynchronous for view in arguments.views)
    if others:
        _driver.order(others, [stream])
    try:
        frame.run(stream, like)
    finally:
        if others:
            _driver.order([stream], others)
    if waits:
        wait_for(stream)
    return not others
