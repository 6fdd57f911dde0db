"""All that follows from the types of a call's arguments, worked out once for each signature."""

import struct
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from . import _outputs, _positions, _skipped_checks, _streams
from ._abi import HOST
from ._arguments import Conversion
from ._cpp import DeviceFunction
from ._description import Algorithm, CCall, Parameter, Spec, Specify, for_messages
from ._dtypes import BYTE, DType, from_bytes, is_float, is_reordered, primitive, same_layout
from ._errors import Error, TypeMismatchError, adopt
from ._layouts import ArgumentLayout, ArgumentType
from ._libraries import NUMPY
from ._programs import Program
from ._rewording import Call


def _check_output(name: str, layout: ArgumentLayout, result: DType, spec: Spec) -> None:
    have, want = layout.dtype, result if spec.accumulator is None else spec.accumulator
    if spec.accumulator is not None and layout.kind == "pointer":
        converts = primitive(have) and primitive(want) and is_float(have) >= is_float(want)
        want = have if converts else want
    if not same_layout(have, want) or is_reordered(have, want):
        raise TypeMismatchError(
            f"{name} has dtype {have}, but the results are {want}",
            hint=f"give {name} that dtype"
            + ("" if spec.accumulator is None else ", or choose theirs with dtype="),
            argument=name,
        )


def _check_counts(layout: ArgumentLayout) -> ArgumentLayout:
    if layout.dtype.kind not in "iu" or layout.dtype.itemsize < 4:
        raise TypeMismatchError(
            f"count has dtype {layout.dtype}", hint="use 32- or 64-bit integers", argument="count"
        )
    return layout


def _explain(about: Call, handle: int, conversion: Conversion | None) -> Error:
    return adopt(handle, about, conversion.walk if conversion else _positions.IN_ORDER)


class Step(NamedTuple):
    """One C call."""

    spec: Spec
    c_call: CCall
    about: Call


class Entry(NamedTuple):
    """What the extension reads of a specialization at each call."""

    launcher: object
    fills: tuple[object, ...]  # launchers too
    init: bytes | None
    # For each new array: its parameter, the one that it is like, its allocator and its dtype.
    allocations: tuple[tuple[int, int, _outputs.Allocator, DType], ...]
    specialization: "Specialization"


class Specialization:
    """A new output of fixed length is no array: the launch returns its bytes, for `finish`."""

    def __init__(
        self, algorithm: Algorithm, specify: Specify, signature: Sequence[Any], on_gpu: bool
    ) -> None:
        self.device: int = signature[0]
        self._check_empty = algorithm.check_empty
        self._parameters, self._types = algorithm.parameters, signature[1:]
        self.spec = spec = specify([each and each.layout.dtype for each in self._types], on_gpu)
        self._allocations: list[tuple[int, int, _outputs.Allocator, DType]] = []
        self.init_bytes = partial(algorithm.pack, spec) if algorithm.pack else spec.init_bytes
        self._result_bytes = 0
        self._counts: struct.Struct | None = None

        layouts = [each.layout for each in self._types[: len(spec.inputs)]]
        results = dict(enumerate(spec.results, len(spec.inputs)))
        for index, dtype in results.items():
            given = self._types[index]
            layouts.append(given.layout if given else self._new_output(index, dtype))
        if len(layouts) < len(self._parameters):
            layouts.append(self._count_layout(self._parameters[-1], self._types[-1]))
        c_call = algorithm.c_call(spec, layouts)
        new = [index for index in results if not self._types[index]]
        fills = (each for each in c_call.fills if each[1].iterators[-1].parameter in new)
        codes = *(op.code for op in spec.operators), *(f for x in layouts for f in x.functions())
        uses_llvm = any(isinstance(each, DeviceFunction) and each.is_llvm() for each in codes)
        self.steps = [
            Step(
                types,
                call._replace(uses_llvm=uses_llvm),
                for_messages(self._parameters, types, call, is_fill=call is not c_call),
            )
            for types, call in (*fills, (spec, c_call))
        ]
        for layout, source, *_ in c_call.iterators:
            if source in results and self._types[source]:
                _check_output(self._parameters[source].name, layout, results[source], spec)

    def _new_output(self, index: int, dtype: DType) -> ArgumentLayout:
        parameter = self._parameters[index]
        if parameter.shape == 1:
            self._result_bytes = dtype.itemsize
            return ArgumentLayout("pointer", dtype)
        like: ArgumentType = self._types[parameter.like]
        layout = _outputs.new_layout(dtype, like)
        allocate = _outputs.allocator(like.library, layout)
        self._allocations.append((index, parameter.like, allocate, dtype))
        return layout

    def _count_layout(self, parameter: Parameter, given: ArgumentType | None) -> ArgumentLayout:
        if given:
            return _check_counts(given.layout)
        self._counts = struct.Struct(f"{parameter.shape}q")
        self._result_bytes = self._counts.size
        return ArgumentLayout("pointer", np.dtype("int64"))

    def link(self, programs: Sequence[Program]) -> Entry:
        """With a program for each of `steps`."""
        device, library = self.device, self._types[0].library
        # Another library may use its arrays on any stream, as soon as the call returns.
        waits = device != HOST and not all(each.is_asynchronous for each in self._types if each)
        empty = (NUMPY if device == HOST else library).empty
        self._programs = programs  # which the launchers point into
        *fills, launcher = (
            program.launcher(
                c_call,
                lambda size, like, stream: empty(size, BYTE, like, device, stream),
                partial(_explain, about),
                self._result_bytes,
                waits,
            )
            for program, (_, c_call, about) in zip(programs, self.steps, strict=True)
        )
        if device != HOST and library.current_stream:
            for program in programs:
                program.current_stream = library.current_stream
            _streams.stream_sources.add((library.current_stream, device))
        return Entry(launcher, tuple(fills), self.spec.init, tuple(self._allocations), self)

    def check(self, conversion: Conversion | None, is_empty: bool) -> None:
        """The last step before a run whose arguments were converted, or are empty."""
        if is_empty and self._check_empty:
            self._check_empty(self.spec)
        if conversion:
            conversion.refuse_nulls(self.spec)
            conversion.note_writes()
            if conversion.walk is not _positions.IN_ORDER or len(self.steps) > 1:
                self._note_order(conversion)

    def _note_order(self, conversion: Conversion) -> None:
        """For a deferred failure, whose position may then be none of the user's."""
        *fills, last = (step.c_call.run for step in self.steps)
        names = {run for run in fills if "segmented" in run}  # their segments are single elements
        if conversion.walk != _positions.IN_ORDER:
            names.add(last)
        if not names <= _positions.reordered_runs and conversion.may_fail_later():
            _positions.reordered_runs.update(names)

    def warn(self, skipped: int) -> None:
        """After a run in debug mode that left out these checks."""
        _skipped_checks.warn(skipped, *self.steps[-1][:2])

    def finish(
        self, outputs: Sequence[Any], arrays: Sequence[Any], returned: bytes, n: int
    ) -> list[Any]:
        """Puts the scalar in its place, or cuts the compacted outputs to their counts."""
        results = list(outputs)
        if self._counts is None:
            results[-1] = from_bytes(returned, self.spec.results[-1])
            return results
        counts = self._counts.unpack(returned)
        for index in range(len(self.spec.inputs), len(results) - 1):
            like, which = self._parameters[index].like, self._parameters[index].count_index
            count = n - sum(counts) if which is None or which == len(counts) else counts[which]
            if arrays[index] is None:
                results[index] = _outputs.shrink(self._types[like].library, results[index], count)
            else:
                results[index] = arrays[index][:count]
        return results
