"""The transforms, select and histogram, which take each chunk on its own."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from .._algorithms.histogram import check_bins, histogram
from .._algorithms.select import select
from .._algorithms.transform import binary_transform, unary_transform
from .._errors import UnsupportedError
from .._iterators import Iterator, resolve
from .._layouts import IteratorView
from .._operators import is_operator
from .graph import Graph, Part
from .inputs import align, sample
from .job import Job
from .places import mapping


def _run(
    job: Job, function: Callable[..., Any], names: list[str], op_name: str, parts: list[Part]
) -> Any:
    arguments = {name: part.values for name, part in zip(names, parts, strict=True)}
    with job.running(), mapping(parts[0].box):
        return function(**arguments, **({op_name: job.op} if op_name else {}))


def _map(
    name: str,
    function: Callable[..., Any],
    inputs: dict[str, Any],
    chunks: Any,
    op_name: str = "",
    op: Any = None,
) -> Any:
    """`function` takes `inputs` and any operator by name. `chunks` are the result's."""
    samples = {argument: sample(array, argument) for argument, array in inputs.items()}
    example = function(**samples, **({op_name: op} if op_name else {}))
    job = Job.of(name, op, op_name)
    graph, run = Graph(job, **inputs), partial(_run, job, function, list(inputs), op_name)
    tasks = {index: (run, graph.parts(index)) for index in graph.indices()}
    return graph.array(tasks, chunks, example, example.dtype)


def lazy_unary_transform(x: Any, op: Any, dtype: Any = None) -> Any:
    function = partial(unary_transform, dtype=dtype)
    return _map("unary_transform", function, {"x": x}, x.chunks, "op", op)


def _check_constant(iterator: Iterator, argument: str) -> Iterator:
    found = resolve(iterator, 0, argument, True)
    is_constant = isinstance(found, IteratorView) and found.layout.kind == "constant"
    if not is_constant or found.n is not None:
        raise UnsupportedError(
            f"{argument} is an iterator, which cannot be cut into the chunks of a Dask array",
            hint="pass a Dask array, such as dask.array.arange, or cccl_c.constant without n=",
            argument=argument,
        )
    return iterator


def lazy_binary_transform(x: Any, y: Any, op: Any, dtype: Any = None) -> Any:
    constants: dict[str, Any]
    if isinstance(x, Iterator):
        inputs, constants = {"y": y}, {"x": _check_constant(x, "x")}
    elif isinstance(y, Iterator):
        inputs, constants = {"x": x}, {"y": _check_constant(y, "y")}
    else:
        inputs, constants = {"x": x, "y": align(x, y, "y")}, {}
    function = partial(binary_transform, dtype=dtype, **constants)
    return _map("binary_transform", function, inputs, inputs.get("x", y).chunks, "op", op)


def lazy_select(x: Any, predicate: Any) -> Any:
    inputs = {"x": x}
    if not is_operator(predicate):
        inputs["predicate"] = align(x, predicate, "predicate")
    if not x.ndim:
        inputs = {name: array[None] for name, array in inputs.items()}
    chunks = ((math.nan,) * x.npartitions,)
    if "predicate" in inputs:
        return _map("select", select, inputs, chunks)
    return _map("select", select, inputs, chunks, "predicate", predicate)


def _count(job: Job, bins: tuple[int, float, float], chunk: Any) -> Any:
    with job.running():
        return histogram(chunk, *bins)[None]


def lazy_histogram(x: Any, bins: int, lower: float, upper: float) -> Any:
    checked = check_bins(bins, lower, upper)
    example = histogram(sample(x, "x"), *checked)
    job = Job.of("histogram")
    graph, count = Graph(job, x=x), partial(_count, job, checked)
    tasks = {(row, 0): (count, (x.name, *index)) for row, index in enumerate(graph.indices())}
    chunks = (1,) * len(tasks), (checked[0],)
    return graph.array(tasks, chunks, example, example.dtype).sum(axis=0)
