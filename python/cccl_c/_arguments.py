"""Turns a call's arguments into what the library takes, or says why it cannot.

Dense arrays need none of this, and the extension binds them with the same result.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias

from . import _axes, _streams
from ._abi import HOST
from ._conversions import refuse_nulls_as
from ._description import Algorithm, Extent, Parameter, Spec, Specify
from ._dtypes import BYTE, is_native, native_dtype, same_layout
from ._errors import InvalidArgumentError, UnsupportedError
from ._iterators import AnyView, as_iterator, native_copy, resolve
from ._layouts import ArgumentLayout, ArgumentType, IteratorView
from ._libraries import NUMPY
from ._operators import State
from ._positions import IN_ORDER, Mapping, Transposition, Walk, same
from ._site import Site
from ._views import View, in_memory_order, memory_order

Data: TypeAlias = int | bytes | None  # a pointer, an iterator's state, or nothing yet

_ANY_HOST_ARRAY = View(NUMPY, None, 0, 0, 1, BYTE, HOST)
# A searched array is copied if it has at most this many elements, or this many for each result.
_SHORT, _COPIES_PER_SEARCH = 1 << 16, 64


class Bound(NamedTuple):
    """The arguments of one call. The extension's struct of this name is filled from it."""

    signature: tuple[Any, ...]  # the device, then each ArgumentType, or None for a new output
    extent: Extent
    data: list[Data]
    streams: tuple[int, ...]  # on which their libraries use the arrays; the first is the default
    likes: tuple[Any, ...]  # an array of each ArgumentType's library


def _views_in(source: AnyView | None) -> tuple[View, ...]:
    if source is None:
        return ()
    return (source,) if isinstance(source, View) else source.views


def _shape(source: AnyView | None, parameter: Parameter) -> tuple[int, ...] | None:
    if source is None or source.n is None:
        return None
    has_own = source.shape or (isinstance(source, View) and parameter.shape != "vector")
    return source.shape if has_own else (source.n,)


def _by_memory(view: View) -> Mapping:
    order = memory_order(view)
    return same if order == sorted(order) else Transposition([n for n, _ in view.axes], order)


def _place(device: int) -> str:
    return "in host memory" if device == HOST else f"on GPU {device}"


def resolve_all(
    parameters: Sequence[Parameter], arrays: Sequence[Any], site: Site
) -> list[AnyView | None]:
    """None stands for an output that is yet to be made."""
    return [
        None
        if array is None and each.access == "write"
        else resolve(array, site.stream, each.name, each.shape in ("any", "same"), site)
        for each, array in zip(parameters, arrays, strict=True)
    ]


class Conversion:
    """Checks the arguments against each other, and makes each a dense pointer or an iterator.

    With `for_gpu`, host arrays stand for a GPU's. `specify` is as for a `Dispatcher`.
    """

    def __init__(
        self,
        algorithm: Algorithm,
        arrays: Sequence[Any],
        stream: int,
        option: Any,
        states: tuple[State, ...],
        for_gpu: bool = False,
        specify: Specify | None = None,
    ) -> None:
        self._algorithm, self._parameters = algorithm, algorithm.parameters
        self._arrays, self._stream = arrays, stream
        site = Site(arrays, stream, algorithm.outputs, states, for_gpu, algorithm.ignores_shapes)
        self._site, self._given = site, resolve_all(self._parameters, arrays, site)
        self._like = site.like = self._find_place() or site.like or _ANY_HOST_ARRAY
        self._tables = [
            (p.name, v)
            for p, x in zip(self._parameters, self._given, strict=True)
            if type(x) is IteratorView
            for v in x.tables
        ]
        self.states = states
        if not all(isinstance(state, bytes) for state in states):
            placed = [site.put(state, self._like.device) for state in states]
            self.states = tuple(state for state, _ in placed)
            self._tables += [("", view) for _, views in placed for view in views]
        # On the CPU a copy is quicker than compiling an iterator, and needs no compiler.
        self._stages = self._like.device == HOST and not for_gpu
        ignores_order = specify is not None and self._ignores_order(specify)
        self._new_order: list[int] = []  # of a new output's axes, if they have been moved
        self.walk = IN_ORDER
        if algorithm.measure is None:
            self._extent = self._find_shape()
            self._follow_memory()
        else:
            self._extent = self._measure(option)
            if algorithm.has_axis:
                self._move_axes(option, ignores_order)
        if ignores_order and not algorithm.has_axis:
            (x,) = _views_in(self._given[0])
            self._given[:1], self.walk = in_memory_order([x]) or [x], Walk(_by_memory(x))
        self._written: list[tuple[View, str]] = []
        self._write_backs: list[tuple[View, View]] = []
        self._sources: list[AnyView | None] = []
        for each, given in zip(self._parameters, self._given, strict=True):
            convert = self._input if each.access == "read" else self._output
            self._sources.append(None if given is None else convert(given, each))

    def bound(self) -> Bound:
        views = [_views_in(given) or (self._like,) for given in self._given]
        views[0] += tuple(view for _, view in self._tables)
        types: list[ArgumentType | None] = []
        data: list[Data] = []
        for source, within in zip(self._sources, views, strict=True):
            libraries = (view.library for view in within)
            if isinstance(source, View):
                types.append(ArgumentType.of(ArgumentLayout("pointer", source.dtype), *libraries))
                data.append(source.address)
            else:
                types.append(ArgumentType.of(source.layout, *libraries) if source else None)
                data.append(source.state if source else None)
        streams = (view.stream for within in views for view in within)
        return Bound(
            (self._like.device, *types),
            self._extent,
            data,
            tuple(dict.fromkeys(stream for stream in streams if stream is not None)),
            tuple(within[0].array for within in views),
        )

    def refuse_nulls(self, spec: Spec) -> None:
        """Those of a column have become NaN, which an integer would take as 0."""
        if not spec.operators or spec.operators[-1].is_predicate:
            return
        # Only the last input before any offsets converts, to the type that the last operator takes.
        index = len(spec.inputs) - 1
        index -= self._parameters[index].name == "offsets"
        source, dtype = self._given[index], spec.operators[-1].operands[-1]
        if dtype.kind not in "biu" or source is None or source.dtype.kind != "f":
            return
        if isinstance(source, View) or not source.layout.transforms():
            for view in _views_in(source):
                if view.library.converts and view.dtype.kind == "f":
                    refuse_nulls_as(view.to_numpy(), dtype, self._parameters[index].name)

    def may_fail_later(self) -> bool:
        """Whether a failure of this call would be left for `synchronize`."""
        return _streams.is_deferring() or self._site.is_capturing()

    def note_writes(self) -> None:
        for view, _ in self._written:
            if view.library.note_writes:
                view.library.note_writes([view.array])

    def write_back(self) -> None:
        for target, staged in self._write_backs:
            array = target.to_numpy()
            array[...] = staged.to_numpy().reshape(array.shape)  # by field, so gaps are kept

    def restore(self, results: Any) -> None:
        """After the run, puts the results where the caller expects them."""
        self.write_back()
        for index, given in enumerate(self._given if self._new_order else ()):
            if given is None:
                library = _views_in(self._given[self._parameters[index].like])[0].library
                transpose = getattr(results[index], str(library.transpose))
                results[index] = transpose(_axes.inverse(self._new_order))

    def _find_place(self) -> View | None:
        """The array whose device the call uses."""
        like, first = None, ""
        for (name, *_), given in zip(self._parameters, self._given, strict=True):
            for view in _views_in(given):
                if like is None:
                    like, first = view, name
                elif view.device != like.device:
                    raise InvalidArgumentError(
                        f"{name} has data {_place(view.device)}, but {first} has data "
                        f"{_place(like.device)}",
                        hint="move all arrays of a call to one device",
                        argument=name,
                    )
        return like

    def _find_shape(self) -> Extent:
        pairs = [
            (p, given) for p, given in zip(self._parameters, self._given, strict=True) if given
        ]
        lengths = [(p.name, g.n) for p, g in pairs if p.access != "write" and g.n is not None]
        shapes = [
            (p.name, g.shape)
            for p, g in pairs
            if p.shape == "same" and (isinstance(g, View) or g.shape)
        ]
        if not lengths:
            name = self._parameters[0].name
            raise InvalidArgumentError(f"{name} has no end", hint="give it n=", argument=name)
        for name, shape in shapes:
            if shape != shapes[0][1] and (len(shape), len(shapes[0][1])) != (1, 1):
                raise InvalidArgumentError(
                    f"{name} has shape {shape}, but {shapes[0][0]} has {shapes[0][1]}",
                    hint="nothing is broadcast: reshape it, or use cccl_c.constant for one value",
                    argument=name,
                )
        first, n = lengths[0]
        for name, other in lengths:
            if other != n:
                raise InvalidArgumentError(
                    f"{name} has {other} elements, but {first} has {n}",
                    hint="pass sequences of one length",
                    argument=name,
                )
        return Extent((n,), shapes[0][1] if shapes and len(shapes[0][1]) != 1 else n)

    def _measure(self, option: Any) -> Extent:
        assert self._algorithm.extent
        return self._algorithm.extent(option, tuple(map(_shape, self._given, self._parameters)))

    def _ignores_order(self, specify: Specify) -> bool:
        """Whether the first array may be read as it lies, where it would otherwise be copied."""
        x, test = self._given[0], self._algorithm.ignores_order
        if test is None or not (self._stages and isinstance(x, View) and x.axes):
            return False
        return test(specify([native_dtype(x.dtype) if x else None for x in self._given], False))

    def _move_axes(self, axis: _axes.Axes, ignores_order: bool) -> None:
        """Takes all arrays in the order of the first's memory, with the chosen axes together."""
        views = {index: each for index, each in enumerate(self._given) if isinstance(each, View)}
        if len(views) < sum(each is not None for each in self._given):
            if self._extent.sizes:
                return
            raise UnsupportedError(
                f"axis is {axis}, but the axes of an iterator must be adjacent",
                hint="transpose its arrays, or reduce one axis at a time",
                argument="axis",
            )
        ndim = len(views[0].shape)
        chosen = _axes.normalize(axis, ndim, self._parameters[0].name)
        can_restore = all(view.library.transpose for view in views.values())
        strides = views[0].strides() if can_restore else range(ndim, 0, -1)
        order = _axes.order(strides, chosen, ignores_order)
        if order == sorted(order):
            return
        fewer = _axes.without(order, chosen)
        for index, view in views.items():
            self._given[index] = view.transposed(order if len(view.shape) == ndim else fewer)
        self._extent = self._measure(tuple(map(order.index, chosen)))
        assert isinstance(self._extent.shape, tuple)
        moved = order if len(self._extent.shape) == ndim else fewer
        self._new_order = moved if moved != sorted(moved) else []
        shape = views[0].shape
        elements = Transposition(shape, order)
        segments = Transposition([n for i, n in enumerate(shape) if i not in chosen], fewer)
        self.walk = Walk(elements, elements if moved is order else segments, segments)

    def _follow_memory(self) -> None:
        """A map may go in any order, so arrays that are permuted alike are walked as they lie."""
        views: dict[int, View] = {}
        for index, (each, given) in enumerate(zip(self._parameters, self._given, strict=True)):
            if given is None or not (each.shape == "same" or each.access == "update"):
                return
            if isinstance(given, View) and given.axes:
                views[index] = given
            elif isinstance(given, View) or given.layout.kind != "constant":
                return
        if ordered := in_memory_order(list(views.values())):
            for index, view in zip(views, ordered, strict=True):
                self._given[index] = view
            elements = _by_memory(next(iter(views.values())))
            self.walk = Walk(elements, elements)

    def _input(self, source: AnyView, parameter: Parameter) -> AnyView:
        if isinstance(source, IteratorView) or (source.is_dense() and is_native(source.dtype)):
            return source
        is_sampled = parameter.is_searched and source.n > max(
            _SHORT, _COPIES_PER_SEARCH * self._extent.sizes[1]
        )
        if self._stages and not is_sampled:
            return native_copy(source, self._stream)
        return as_iterator(source, self._stream, parameter.name)

    def _output(self, output: AnyView, parameter: Parameter) -> AnyView:
        name, is_computed = parameter.name, False
        if isinstance(output, IteratorView):
            if parameter.access == "update" and not output.layout.writable_part():
                return output  # its operator gets copies
            is_computed = parameter.access == "write" and not output.layout.is_writable()
        shape = self._extent.shape
        n = shape if isinstance(shape, int) else math.prod(shape)
        _check_writable(output, is_computed, parameter, n, self._parameters[0].name)
        self._check_sliceable(parameter)
        self._check_apart(output, name)
        self._check_tables(output, name)
        if isinstance(output, View):
            is_plain = output.is_dense() and is_native(output.dtype) and not output.shares_gaps
            if not self._stages:
                output = output if is_plain else as_iterator(output, 0, name)
            elif not is_plain or self._overlaps_staged(output):
                output = self._stage(output, parameter)
        if isinstance(output, IteratorView) and any(view.shares_gaps for view in output.views):
            output = replace(output, layout=output.layout.without_gaps())
        self._check_overlap(output, parameter)
        return output

    def _stage(self, output: View, parameter: Parameter) -> View:
        """Dense host memory that stands in for `output`.

        It is copied back even after a failure, if that is deferred, so it must never hold garbage.
        """
        index, dtype, staged = parameter.like, native_dtype(output.dtype), None
        if self._algorithm.permutes and self._overlaps_an_input(output):
            # The library keeps every element only of a run that it sees to be in place.
            source = self._sources[index]
            if isinstance(source, View) and same_layout(source.dtype, dtype):
                if source is self._given[index]:
                    source = self._sources[index] = native_copy(source, self._stream)
                staged = replace(source, dtype=dtype)
        staged = staged or native_copy(output, self._stream)
        self._write_backs.append((output, staged))
        return staged

    def _inputs(self) -> list[tuple[AnyView | None, AnyView | None]]:
        """Each as it was given, and as the library takes it."""
        triples = zip(self._parameters, self._given, self._sources, strict=False)
        return [(given, source) for each, given, source in triples if each.access == "read"]

    def _overlaps_an_input(self, output: View) -> bool:
        return any(output.overlaps(v, False) for x, _ in self._inputs() for v in _views_in(x))

    def _overlaps_staged(self, output: View) -> bool:
        """Whether it overlaps an input of which the library is given only a copy."""
        return any(
            given is not source and isinstance(given, View) and output.overlaps(given, False)
            for given, source in self._inputs()
        )

    def _check_sliceable(self, parameter: Parameter) -> None:
        """Without a place for its count, a compacted output is returned as a slice."""
        array = self._arrays[len(self._sources)]
        if (
            parameter.count_index is not None
            and self._given[-1] is None
            and not hasattr(array, "__getitem__")
        ):
            raise InvalidArgumentError(
                f"{parameter.name} cannot be sliced to the number of results",
                hint="pass count=, an array of integers that is to hold that number",
                argument=parameter.name,
            )

    def _check_apart(self, output: AnyView, name: str) -> None:
        """The library cannot see that two outputs overlap once either is staged."""
        for other, earlier in self._written if self._stages else ():
            if any(view.shares_bytes(other) for view in _views_in(output)):
                raise InvalidArgumentError(
                    f"{name} overlaps {earlier}", hint="write to separate memory", argument=name
                )
        self._written += [(view, name) for view in _views_in(output)]

    def _check_tables(self, output: AnyView, name: str) -> None:
        for reader, table in self._tables:
            if reader and any(view.overlaps(table, False) for view in _views_in(output)):
                raise InvalidArgumentError(
                    f"{name} overlaps an array that {reader} reads in any order",
                    hint="write to separate memory",
                    argument=name,
                )

    def _check_overlap(self, output: AnyView, parameter: Parameter) -> None:
        """The library compares plain pointers, but cannot see into iterators."""
        # One that permutes may use a pointer output as scratch space, unless it sees the overlap.
        is_scratch = self._algorithm.permutes and isinstance(output, View)
        for index, other in enumerate(self._sources):
            if isinstance(output, View) and isinstance(other, View):
                continue
            in_step = index in parameter.in_place and not is_scratch
            if any(a.overlaps(b, in_step) for a in _views_in(output) for b in _views_in(other)):
                raise InvalidArgumentError(
                    f"{parameter.name} overlaps {self._parameters[index].name}",
                    hint="write to the very same elements, or to separate memory"
                    if parameter.in_place
                    else "write to separate memory",
                    argument=parameter.name,
                )


def _wrong_length(parameter: Parameter, given: int | None, n: int, first: str) -> tuple[str, str]:
    """The problem and its hint. `first` names the input."""
    has = "has 1 element" if given == 1 else f"has {given} elements"
    hint = "pass a slice of it" if (given or 0) > n else f"pass an array of length {n}"
    if parameter.count_index is not None:
        return f"{has}, but must be as long as {first}, which has {n}", (
            f"{hint}: how many are kept is not known beforehand"
        )
    if parameter.name == "count":
        return f"{has}, but this call has {n} to store", hint
    return f"{has}, but the result has {n}", hint


def _check_writable(
    output: AnyView, is_computed: bool, parameter: Parameter, n: int, first: str
) -> None:
    views, name = _views_in(output), parameter.name
    n = parameter.shape if isinstance(parameter.shape, int) else n
    if is_computed:
        problem = "is computed"
        hint = "write to an array or its field or view, or to a zip or reverse of those"
    elif any(view.library.converts for view in views):
        problem = "is read-only here, since NumPy's conversion of its type may be a copy"
        hint = "pass a NumPy array, such as np.asarray of a writable buffer"
    elif not all(view.writable for view in views):
        problem, hint = "is read-only", "pass a writable array"
        if parameter.access == "write":
            hint += f", or omit {name.partition('[')[0]}="
        elif len(views) > 1:
            hint += " for every column, in this machine's byte order"
        else:
            hint += ", or get a new one from unary_transform"
    elif output.n != n:
        problem, hint = _wrong_length(parameter, output.n, n, first)
    elif any(
        view.repeats_memory() or any(view.overlaps(v, False) for v in views[:i])
        for i, view in enumerate(views)
    ):
        problem, hint = "has elements that share memory", "pass a contiguous array"
    elif any(view.axes and view.shares_gaps and view.device != HOST for view in views):
        problem, hint = "is a selection of fields with several strides", "pass a contiguous array"
    else:
        return
    raise InvalidArgumentError(f"{name} {problem}", hint=hint, argument=name)
