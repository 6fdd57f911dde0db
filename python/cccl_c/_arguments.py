"""Checks the sequences of one call against each other, and makes the outputs that are missing."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ._conversions import refuse_nulls_as
from ._driver import HOST
from ._dtypes import (
    BYTE,
    DType,
    fields,
    is_native,
    is_reordered,
    native_dtype,
    primitive,
    same_layout,
)
from ._errors import InvalidArgumentError, TypeMismatchError
from ._iterators import Source, as_operand, native_copy, zipped
from ._layouts import ArgumentLayout, Operand, strided, words
from ._libraries import NUMPY
from ._recipes import BuildRecipe, is_float
from ._views import View

_ANY_HOST_ARRAY = NUMPY.empty(0, BYTE, None)


def views_in(source: Source | None) -> tuple[View, ...]:
    if source is None:
        return ()
    return (source,) if isinstance(source, View) else source.views


def names_of(recipe: BuildRecipe) -> tuple[str, ...]:
    """Of the inputs, then the outputs."""
    if recipe.algorithm != "merge_sort":
        return "x", "out"
    return ("keys", "out") if len(recipe.inputs) == 1 else ("keys", "values", "out[0]", "out[1]")


def _place(device: int) -> str:
    return "in host memory" if device == HOST else f"on GPU {device}"


def _columns(dtype: DType, layout: ArgumentLayout | None, n: int, like: View) -> tuple[Source, Any]:
    """New memory for `n` elements, as the library writes it and as the caller gets it."""
    while layout is not None and layout.kind == "reverse":
        layout = layout.parts[0]
    members = fields(dtype)
    parts = layout.parts if layout is not None and layout.kind == "zip" else ()
    if not members or (like.library.has_records and len(parts) != len(members)):
        view = like.library.empty(n, dtype, like)
        return view, view.array
    columns = [
        _columns(member, parts[index] if len(parts) == len(members) else None, n, like)
        for index, (_, member, _) in enumerate(members)
    ]
    operand = zipped([as_operand(source, 0, "out") for source, _ in columns], dtype, "out")
    return operand, tuple(result for _, result in columns)


class Arguments:
    """The sequences of a call, as the library takes them.

    Attributes:
        like: The array whose library and device the call uses.
        views: All the caller's arrays.
        written: Those among them that are outputs.
        sources: The inputs, then the outputs. Each view among them is a plain pointer.
        results: For each output, the new array or arrays; None where the caller gave one.
    """

    __slots__ = (
        "_stages_on_host",
        "_stream",
        "_write_backs",
        "like",
        "n",
        "results",
        "sources",
        "views",
        "written",
    )

    def __init__(
        self,
        recipe: BuildRecipe,
        inputs: Sequence[Source],
        outputs: Sequence[Source | None],
        stream: int = 0,
        for_gpu: bool = False,
        rehearsal: bool = False,
    ) -> None:
        """A `rehearsal` is only for the layouts. With `for_gpu`, host arrays stand for a GPU's."""
        names = names_of(recipe)
        self._write_backs: list[tuple[View, View]] = []
        self._stream = stream
        self.written: list[View] = []
        self._find_place(names, (*inputs, *outputs))
        self._stages_on_host = self.like.device == HOST and not for_gpu
        self.n = _count(inputs, names)
        length = 1 if recipe.algorithm == "reduce" else self.n
        if recipe.operand.kind in "biu" and recipe.inputs[0].kind == "f":
            _refuse_nulls(inputs[0], recipe.operand)

        self.sources = [self._input(source, names[i]) for i, source in enumerate(inputs)]
        self.results: list[Any] = []
        for index, output in enumerate(outputs):
            if output is None:
                source = inputs[index]
                layout = source.layout if isinstance(source, Operand) else None
                dtype = recipe.results[index]
                if recipe.algorithm == "reduce":  # a run is given its scalar's memory as `out`
                    output, result = NUMPY.empty(1, dtype, None), None
                else:
                    like = next(iter(views_in(source)), self.like)
                    output, result = _columns(dtype, layout, 0 if rehearsal else length, like)
            else:
                name = names[len(inputs) + index]
                _check_writable(output, length, name)
                self._check_apart(output, name, names[-2])
                output, result = self._output(recipe, index, output, inputs, name), None
                self._check_overlap(recipe, output, index, names)
            self.sources.append(output)
            self.results.append(result)
        if recipe.keeps_last:
            self.sources[1] = self._last(self.sources[1])

    def layouts(self) -> tuple[ArgumentLayout, ...]:
        return tuple(
            [
                ArgumentLayout("pointer", s.dtype) if isinstance(s, View) else s.layout
                for s in self.sources
            ]
        )

    def write_back(self) -> None:
        for target, staged in self._write_backs:
            target.to_numpy()[...] = staged.to_numpy()  # field by field, so gaps are kept

    def _find_place(self, names: Sequence[str], sources: Sequence[Source | None]) -> None:
        self.views: list[View] = []
        self.like, first = _ANY_HOST_ARRAY, ""
        for name, source in zip(names, sources, strict=True):
            for view in views_in(source):
                if not first:
                    self.like, first = view, name
                elif view.device != self.like.device:
                    raise InvalidArgumentError(
                        f"{name} has data {_place(view.device)}, but {first} has data "
                        f"{_place(self.like.device)}",
                        hint="move all arrays of a call to one device",
                        argument=name,
                    )
                self.views.append(view)

    def _input(self, source: Source, name: str) -> Source:
        if isinstance(source, Operand) or (source.is_dense() and is_native(source.dtype)):
            return source
        # On the CPU a copy is quicker than compiling an iterator, and needs no compiler.
        return (
            native_copy(source, self._stream)
            if self._stages_on_host
            else as_operand(source, self._stream, name)
        )

    def _stage(self, output: View, flow: int, given: Source, in_place: bool) -> View:
        """Dense host memory that stands in for `output`.

        It is copied back even after a failure, if that is deferred, so it must never hold garbage.
        """
        source, dtype = self.sources[flow], native_dtype(output.dtype)
        if in_place and isinstance(source, View) and same_layout(source.dtype, dtype):
            # The library keeps every element only of a sort that it sees to be in place.
            if source is given:
                source = self.sources[flow] = native_copy(source, self._stream)
            staged = replace(source, dtype=dtype)
        else:
            staged = native_copy(output, self._stream)
        self._write_backs.append((output, staged))
        return staged

    def _output(
        self, recipe: BuildRecipe, flow: int, output: Source, inputs: Sequence[Source], name: str
    ) -> Source:
        sorts = recipe.algorithm == "merge_sort"
        if isinstance(output, View):
            is_plain = output.is_dense() and is_native(output.dtype) and not output.shares_gaps
            if not self._stages_on_host:
                output = output if is_plain else as_operand(output, 0, name)
            elif not is_plain or self._overlaps_staged(output, inputs):
                overlaps = any(output.overlaps(v, False) for x in inputs for v in views_in(x))
                in_place = overlaps and recipe.algorithm != "reduce"
                output = self._stage(output, flow, inputs[flow], in_place)
        if isinstance(output, Operand) and any(view.shares_gaps for view in output.views):
            output = replace(output, layout=output.layout.without_gaps())

        have, want = output.dtype, recipe.results[flow] if sorts else recipe.operand
        converts = isinstance(output, View) and not sorts and not recipe.keeps_last
        if (not same_layout(have, want) or is_reordered(have, want)) and not (
            converts and primitive(have) and primitive(want) and is_float(have) >= is_float(want)
        ):
            raise TypeMismatchError(
                f"{name} has dtype {have}, but the results are {want}",
                hint=f"give {name} that dtype"
                + ("" if sorts else ", or choose theirs with dtype="),
                argument=name,
            )
        return output

    def _overlaps_staged(self, output: View, inputs: Sequence[Source]) -> bool:
        """Whether it overlaps an input of which the library is given only a copy."""
        return any(
            given is not source and isinstance(given, View) and output.overlaps(given, False)
            for given, source in zip(inputs, self.sources, strict=False)
        )

    def _check_apart(self, output: Source, name: str, earlier: str) -> None:
        """The library cannot see that two outputs overlap once either is staged."""
        if self._stages_on_host and any(
            view.shares_bytes(other) for view in views_in(output) for other in self.written
        ):
            raise InvalidArgumentError(
                f"{name} overlaps {earlier}", hint="write to separate memory", argument=name
            )
        self.written += views_in(output)

    def _check_overlap(
        self, recipe: BuildRecipe, output: Source, flow: int, names: Sequence[str]
    ) -> None:
        """The library compares plain pointers, but cannot see into iterators."""
        for index, other in enumerate(self.sources):
            if isinstance(output, View) and isinstance(other, View):
                continue
            # A sort may use a pointer output as scratch space, unless it sees that it is in place.
            in_step = index == flow and (
                recipe.algorithm != "merge_sort" or isinstance(output, Operand)
            )
            if any(a.overlaps(b, in_step) for a in views_in(output) for b in views_in(other)):
                name = names[len(self.sources)]
                raise InvalidArgumentError(
                    f"{name} overlaps {names[index]}",
                    hint="write to the very same elements, or to separate memory",
                    argument=name,
                )

    def _last(self, output: Source) -> Operand:
        inner = strided(output) if isinstance(output, View) else output
        layout = ArgumentLayout("last", inner.dtype, None, (inner.layout,))
        return replace(inner, layout=layout, state=words(self.n - 1) + inner.state)


def _count(inputs: Sequence[Source], names: Sequence[str]) -> int:
    n, other = inputs[0].n, inputs[-1].n
    n = other if n is None else n
    if n is None:
        raise InvalidArgumentError(f"{names[0]} has no end", hint="give it n=", argument=names[0])
    if other not in (None, n):
        raise InvalidArgumentError(
            f"values has {other} elements, but keys has {n}", argument="values"
        )
    return n


def _refuse_nulls(source: Source, operand: DType) -> None:
    """Those of a column have become NaN, which an integer would take as 0."""
    if isinstance(source, View) or not source.layout.transforms():
        for view in views_in(source):
            if view.library.converts and view.dtype.kind == "f":
                refuse_nulls_as(view.to_numpy(), operand, "x")


def _check_writable(output: Source, n: int, name: str) -> None:
    views = views_in(output)
    if isinstance(output, Operand) and not output.layout.is_writable():
        problem, hint = "is computed", "write to arrays, or to their zip, reverse, field or view"
    elif any(view.library.converts for view in views):
        problem = "is read-only here, since NumPy's conversion of its type may be a copy"
        hint = "pass a NumPy array, such as np.asarray of a writable buffer"
    elif not all(view.writable for view in views):
        problem, hint = "is read-only", "pass a writable array, or leave out= away for a new one"
    elif output.n != n:
        problem, hint = f"has {output.n} elements, but the result has {n}", "pass a slice of it"
    elif any(
        (n > 1 and abs(view.stride) < view.dtype.itemsize)
        or any(view.overlaps(v, False) for v in views[:i])
        for i, view in enumerate(views)
    ):
        problem, hint = "has elements that share memory", "pass a contiguous array"
    else:
        return
    raise InvalidArgumentError(f"{name} {problem}", hint=hint, argument=name)
