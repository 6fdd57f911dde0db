"""Reduce and the scans. Chunks give totals, which are only ever combined with their neighbours.

A total keeps its chunk's axes and library. Along an axis with no elements its length is 0, so
empty chunks need no identity.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from .. import _axes
from .._algorithms._accumulators import choose_types, init_type
from .._algorithms.reduce import reduce
from .._algorithms.scan import exclusive_scan, inclusive_scan
from .._dtypes import DType, keeps_subnormals, native_dtype, optional_dtype, to_bytes
from .._errors import InvalidArgumentError
from .._operators import identify
from .graph import Graph, Part, Task
from .inputs import empty_like, sample
from .job import Job
from .places import Box, Point, folding

_FAN_IN = 8


@dataclass(frozen=True)
class Fold:
    """One call's settings. Totals have the type `accumulator`, so that each result rounds once."""

    job: Job
    init: Any
    accumulator: DType
    result: DType
    axes: tuple[int, ...]
    kept: tuple[int, ...] | None  # the other axes; None if the call has no axis
    is_builtin: bool


# On the workers.


def _concatenate(arrays: list[Any], axis: int) -> Any:
    dtype = arrays[0].dtype
    if len(arrays) == 1:
        return arrays[0]
    if not dtype.names:
        return np.concatenate(arrays, axis)
    # NumPy would repack records, and CuPy cannot copy them.
    shape = list(arrays[0].shape)
    shape[axis] = sum(array.shape[axis] for array in arrays)
    joined = empty_like(arrays[0], tuple(shape), dtype)
    target, *sources = (array[..., None].view("uint8") for array in (joined, *arrays))
    np.concatenate(sources, axis, out=target)
    return joined


def _join(parts: list[Part], axis: int) -> Part:
    box = parts[0].box._replace(stop=parts[-1].box.stop)
    return Part(_concatenate([part.values for part in parts], axis), box)


def _total(fold: Fold, axes: tuple[int, ...], parts: list[Part], init: Any = None) -> Part:
    """Reduces `axes` of parts that are neighbours along the first of them."""
    values, box = _join(parts, axes[0])
    shape = tuple(min(n, 1) if axis in axes else n for axis, n in enumerate(values.shape))
    if not values.size:
        return Part(empty_like(values, shape, fold.accumulator), box)
    where: dict[str, Any] = {"axis": axes}
    if len(axes) == values.ndim:
        where = {"out": empty_like(values, (1,), fold.accumulator)}
    with fold.job.running(), folding(box, values.shape, axes, fold.kept):
        total = reduce(values, fold.job.op, init, dtype=fold.accumulator, **where)
    return Part(total.reshape(shape), box)


def _narrow(fold: Fold, values: Any) -> Any:
    if fold.result == fold.accumulator:
        return values
    with np.errstate(over="ignore"):  # the plain call rounds to infinity in silence too
        return keeps_subnormals(values.astype)(fold.result)


def _finish(fold: Fold, parts: list[Part]) -> Any:
    """Applies `init`, and drops the axes."""
    ((values, box),) = parts
    axis = None if fold.kept is None else fold.axes
    with fold.job.running(), folding(box, values.shape, fold.axes, fold.kept):
        total = reduce(values, fold.job.op, fold.init, axis=axis, dtype=fold.accumulator)
    return _narrow(fold, total)


def _carry(fold: Fold, parts: list[Part]) -> Part:
    """The total of `init` and all elements so far, of any earlier carry and a chunk's total."""
    has_init = len(parts) > 1 and parts[0].values.size
    return _total(fold, fold.axes, parts, None if has_init else fold.init)


def _scan_rows(fold: Fold, is_inclusive: bool, chunk: Any, box: Box, carry: Any) -> Any:
    """`init` is one value for all segments, so their carries go in front as elements."""
    (axis,), op = fold.axes, fold.job.op
    before = (slice(None),) * axis
    if chunk.dtype != fold.accumulator:  # converts as the plain call does
        chunk = reduce(chunk, op, axis=(), dtype=fold.accumulator)
    if is_inclusive:
        inputs, outputs = box.moved(axis, -1, 0), None
    else:
        chunk, inputs, outputs = chunk[*before, :-1], box.moved(axis, -1, -1), box
    rows = _concatenate([carry, chunk], axis)
    with folding(inputs, rows.shape, fold.axes, fold.kept, outputs):
        results = inclusive_scan(rows, op, axis=axis, dtype=fold.accumulator)
    return results[*before, 1:] if is_inclusive else results


def _scan(
    fold: Fold, scan: Callable[..., Any], parts: list[Part], carry: Part | None = None
) -> Any:
    ((chunk, box),), init = parts, fold.init
    axis = fold.axes[0] if chunk.ndim > 1 else None
    if not chunk.size:
        return empty_like(chunk, chunk.shape, fold.result)
    with fold.job.running():
        if carry is not None and carry.values.size:
            if axis is not None:
                is_inclusive = scan is inclusive_scan
                return _narrow(fold, _scan_rows(fold, is_inclusive, chunk, box, carry.values))
            init = carry.values if isinstance(carry.values, np.ndarray) else carry.values.get()
        with folding(box, chunk.shape, fold.axes, fold.kept):
            return _narrow(fold, scan(chunk, fold.job.op, init, axis=axis, dtype=fold.accumulator))


# On the client.


def _prepare(
    function: Callable[..., Any], x: Any, op: Any, init: Any, axis: Any, dtype: Any
) -> tuple[Fold, Any]:
    """Refuses what the plain call would, and gives an empty chunk too."""
    like, (code, _), axis = sample(x, "x"), identify(op), _axes.check_axis(axis)
    axes, kept = tuple(range(x.ndim)), None
    if axis is not None:
        axes = _axes.normalize(axis, x.ndim, "x")
        kept = tuple(each for each in range(x.ndim) if each not in axes)
    element = native_dtype(like.dtype)
    accumulator, result = choose_types(code, element, init_type(init), None, optional_dtype(dtype))
    if init is not None:
        init = np.frombuffer(to_bytes(init, accumulator, "init"), accumulator)
    try:
        function(like, op, init, axis=None if function is reduce else axis, dtype=accumulator)
    except InvalidArgumentError as error:
        if function is not reduce or error.argument != "init":  # else only the sample is empty
            raise
    job = Job.of(function.__name__, op)
    return Fold(job, init, accumulator, result, axes, kept, isinstance(code, str)), like


def _stages(fold: Fold, numblocks: Point) -> list[tuple[int, ...]]:
    """The axes to reduce together, last first. Only a built-in may leave C order."""
    stages: list[tuple[int, ...]] = []
    for axis in reversed(fold.axes):
        if stages and (fold.is_builtin or numblocks[stages[-1][0]] == 1):
            stages[-1] = axis, *stages[-1]
        else:
            stages.append((axis,))
    return stages


def _combine(graph: Graph, fold: Fold, axis: int, totals: dict[Point, Task]) -> dict[Point, Task]:
    """A tree that leaves one total along the axis."""
    combine = partial(_total, fold, (axis,))
    while any(index[axis] for index in totals):
        groups = defaultdict(list)
        for index, key in totals.items():
            groups[*index[:axis], index[axis] // _FAN_IN, *index[axis + 1 :]].append(key)
        totals = {index: graph.add("combine", combine, keys) for index, keys in groups.items()}
    return totals


def lazy_reduce(
    x: Any, op: Any = "plus", init: Any = None, axis: Any = None, dtype: Any = None
) -> Any:
    fold, like = _prepare(reduce, x, op, init, axis, dtype)
    graph = Graph(fold.job, x=x)
    parts: dict[Point, Any] = {index: graph.parts(index) for index in graph.indices()}
    for axes in _stages(fold, x.numblocks):
        total = partial(_total, fold, axes)
        totals = {index: graph.add("total", total, each) for index, each in parts.items()}
        for each in reversed(axes):
            totals = _combine(graph, fold, each, totals)
        parts = {index: [key] for index, key in totals.items()}
    kept, finish = fold.kept or (), partial(_finish, fold)
    tasks = {tuple(index[a] for a in kept): (finish, each) for index, each in parts.items()}
    like = np.empty(0) if fold.kept is None else like  # a scalar is NumPy's
    return graph.array(tasks, tuple(x.chunks[a] for a in kept), like, fold.result)


def _lazy_scan(
    scan: Callable[..., Any],
    x: Any,
    op: Any = "plus",
    init: Any = None,
    axis: Any = None,
    dtype: Any = None,
) -> Any:
    x = x[None] if not x.ndim and axis is None else x
    fold, like = _prepare(scan, x, op, init, axis, dtype)
    graph, (axis,) = Graph(fold.job, x=x), fold.axes
    # A chunk's own sum may wrap where no result does. Debug mode checks the results.
    lax = replace(fold, job=replace(fold.job, mode="default")) if fold.is_builtin else fold
    total, carry = partial(_total, lax, fold.axes), partial(_carry, lax)
    run = partial(_scan, fold, scan)
    tasks: dict[Point, Task] = {}
    carries: dict[Point, list[Task]] = defaultdict(list)  # none or one for each line of chunks
    for index in graph.indices():
        line = index[:axis] + index[axis + 1 :]
        tasks[index] = run, graph.parts(index), *carries[line]
        if index[axis] + 1 < x.numblocks[axis]:
            own = graph.add("total", total, graph.parts(index))
            carries[line] = [graph.add("carry", carry, [*carries[line], own])]
    return graph.array(tasks, x.chunks, like, fold.result)


lazy_inclusive_scan = partial(_lazy_scan, inclusive_scan)
lazy_exclusive_scan = partial(_lazy_scan, exclusive_scan)
