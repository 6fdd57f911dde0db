"""Finds or builds the code for a call's argument types. native/dispatch.cpp is the call's path."""

from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, TypeAlias

from . import _native, _streams
from ._abi import HOST
from ._arguments import Conversion
from ._description import Algorithm, CCall, Spec, Specify
from ._errors import (
    Error,
    InvalidArgumentError,
    OperatorFailedError,
    ToolchainError,
    UnsupportedError,
)
from ._layouts import ArgumentLayout
from ._libraries import BINDERS
from ._operators import State, for_target
from ._programs import Program
from ._specializations import Entry, Specialization, Step
from ._streams import stream_handle

# Between calls, a plain function keeps no more temporary storage than this. A plan keeps all.
_KEPT_BYTES, _ALL_BYTES = 1 << 20, (1 << 64) - 1

# A spec, the layouts that the library is given, and a device or an architecture.
BuildKey: TypeAlias = tuple[Spec, tuple[ArgumentLayout, ...], int]


def _layouts(c_call: CCall) -> tuple[ArgumentLayout, ...]:
    return tuple(each.layout for each in c_call.iterators if each.parameter is not None)


class Dispatcher:
    """Runs one algorithm with its operators' code and its options fixed."""

    def __init__(
        self,
        algorithm: Algorithm,
        specify: Specify,
        planned: bool = False,
        blobs: Iterable[tuple[BuildKey, bytes]] = (),
    ) -> None:
        self.algorithm, self._specify, self._planned = algorithm, specify, planned
        self._entries: dict[tuple[Any, ...], Entry] = {}  # by signature
        self._tables = algorithm.roles, BINDERS, algorithm.extent, self._entries
        self._programs: dict[BuildKey, Program] = {}  # by device
        self._blobs: dict[BuildKey, bytes] = dict(blobs)  # by architecture

    run = _native.run

    def compile(self, signature: tuple[Any, ...], cc: int | None) -> None:
        """Gets ready for such a call, or with `cc` only compiles it, for that architecture."""
        if cc is None:
            self._specialize(signature)
            return
        for step in Specialization(self.algorithm, self._specify, signature, True).steps:
            self._blobs[step.spec, _layouts(step.c_call), cc] = Program(*step, cc, None).serialize()

    def blobs(self) -> dict[BuildKey, bytes]:
        return self._blobs | {
            (spec, layouts, program.cc): program.serialize()
            for (spec, layouts, _), program in list(self._programs.items())
            if not program.descriptors.has_host_functions
        }

    def synchronize(self, stream: int | None) -> None:
        if not self._programs:
            _streams.wait(stream or 0)
        for program in list(self._programs.values()):
            program.synchronize(stream)

    # `run` calls these.
    _stream_handle = staticmethod(stream_handle)

    def _convert(
        self, arrays: Sequence[Any], stream: int | None, option: Any, states: tuple[State, ...]
    ) -> Conversion:
        return Conversion(self.algorithm, arrays, stream or 0, option, states, False, self._specify)

    def _put(
        self, states: tuple[State, ...], signature: Any, written: list[tuple[int, int]], stream: int
    ) -> tuple[bytes | None, ...] | None:
        """For dense arrays. None if a captured array needs what only a conversion can arrange."""
        placed = [
            each
            if isinstance(each, bytes)
            else each.put_quickly(signature[0], signature[1].library, written, stream)
            for each in states
        ]
        return None if None in placed else tuple(placed)

    def _fail(self, error: BaseException, conversion: Conversion | None) -> None:
        """Sees a launch's failure, and may raise another in its place."""
        has_started = isinstance(error, OperatorFailedError) or not isinstance(error, Error)
        if has_started and conversion and self.algorithm.permutes:
            conversion.write_back()  # keys must not be parted from their values
        if isinstance(error, InvalidArgumentError) and (error.function, error.argument) == (
            "cccl_stream_run",
            "result",
        ):
            raise self._refuse_capture()

    def _specialize(self, signature: tuple[Any, ...]) -> Entry:
        code = Specialization(self.algorithm, self._specify, signature, signature[0] != HOST)
        programs = [self._program(step, code.device) for step in code.steps]
        entry = code.link(programs)
        if not any(map(self._must_verify, programs)):
            self._entries[signature] = entry
        return entry

    def _program(self, step: Step, device: int) -> Program:
        key = step.spec, _layouts(step.c_call), device
        program = self._programs.get(key)
        if program is None or self._must_verify(program):
            fresh = self._load(step, *key)
            if program is not None and not program.has_code_of(fresh):
                self._programs[key] = fresh
            program = self._programs.setdefault(key, fresh)
        return program

    def _must_verify(self, program: Program) -> bool:
        """A plan keeps its code. A plain call asks the library's cache, which watches headers."""
        return program.may_go_stale and not self._planned

    def _load(
        self, step: Step, spec: Spec, layouts: tuple[ArgumentLayout, ...], device: int
    ) -> Program:
        cc, kept = _streams.compute_capability(device), _ALL_BYTES if self._planned else _KEPT_BYTES
        untyped = tuple(layout.with_untyped_state() for layout in layouts)
        if blob := self._blobs.get((spec, layouts, cc)) or self._blobs.get((spec, untyped, cc)):
            # Another machine's code may not suit this one's processor or driver.
            with suppress(UnsupportedError, ToolchainError):
                return Program(*step, cc, blob).load(device, kept)
        return Program(*step, cc, None).load(device, kept)

    def _refuse_capture(self) -> InvalidArgumentError:
        name, _, length, *_ = self.algorithm.parameters[-1]
        return InvalidArgumentError(
            f"{name} is missing, but nothing can be returned to the host while the stream is "
            "capturing a graph",
            hint=f"pass {name}=, an array of length {length} on the GPU",
            argument=name,
        )


@lru_cache(256)
def dispatcher(algorithm: Algorithm, *settings: Hashable) -> Dispatcher:
    """For a plain function. `settings` are what `Algorithm.specify` takes after the dtypes."""
    return Dispatcher(
        algorithm, lambda dtypes, on_gpu: algorithm.specify(dtypes, *for_target(settings, on_gpu))
    )
