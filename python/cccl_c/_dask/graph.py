"""Builds the task graph of one call."""

import math
import uuid
from collections.abc import Callable
from functools import partial
from itertools import count
from typing import Any, NamedTuple, TypeAlias

import dask.array as da
import numpy as np
from dask.highlevelgraph import HighLevelGraph

from .._dtypes import DType
from .inputs import check_chunks, empty_like
from .job import Job
from .places import Box, Point

Task: TypeAlias = tuple[Any, ...]  # a function and its arguments, or the key of such a task


class Part(NamedTuple):
    """A chunk, or totals over the elements in `box`."""

    values: Any
    box: Box


def _end(axis: int, start: int, chunk: Any) -> int:
    return start + int(chunk.shape[axis])


def _open(
    job: Job, dtypes: dict[str, DType], start: list[int], whole: list[int], chunks: list[Any]
) -> list[Part]:
    with job.running():
        check_chunks(dtypes, chunks)
    stop = tuple(_end(axis, at, chunks[0]) for axis, at in enumerate(start))
    return [Part(chunk, Box(tuple(start), stop, tuple(whole))) for chunk in chunks]


class Graph:
    """`inputs` are Dask arrays whose chunks correspond, by the names of their arguments."""

    def __init__(self, job: Job, **inputs: Any) -> None:
        self._job, self._inputs = job, list(inputs.values())
        self._open = partial(_open, job, {name: array.dtype for name, array in inputs.items()})
        # No hash of the arguments would cover an operator's headers, or the functions it calls.
        self._token = uuid.uuid4().hex
        self._tasks: dict[Task, Task] = {}
        self._numbers = count()
        self._edges = [self._find_edges(axis) for axis in range(self._inputs[0].ndim)]

    def _find_edges(self, axis: int) -> list[Any]:
        """Where each chunk starts, and the last ends. After an unknown size, tasks find that."""
        x = self._inputs[0]
        if not self._job.can_fail:  # no chunk need wait for the sizes of others
            return [0] * (x.numblocks[axis] + 1)
        edges: list[Any] = [0]
        for i, size in enumerate(x.chunks[axis]):
            if isinstance(edges[-1], int) and not math.isnan(size):
                edges.append(edges[-1] + int(size))
            else:
                chunk = x.name, *(i if each == axis else 0 for each in range(x.ndim))
                edges.append(self.add("offset", partial(_end, axis), edges[-1], chunk))
        return edges

    def indices(self) -> list[Point]:
        return list(np.ndindex(self._inputs[0].numblocks))

    def parts(self, index: Point) -> Task:
        """An argument for a task: a list with each input's `Part` at this index."""
        start = [edges[i] for edges, i in zip(self._edges, index, strict=True)]
        # Waiting for the first length would keep every chunk in memory.
        whole = [edges[-1] if axis else 0 for axis, edges in enumerate(self._edges)]
        return self._open, start, whole, [(array.name, *index) for array in self._inputs]

    def add(self, step: str, function: Callable[..., Any], *arguments: Any) -> Task:
        """Gives the new task's key. Dask looks for keys and tasks within `arguments`."""
        key = f"{self._job.function}-{step}-{self._token}", next(self._numbers)
        self._tasks[key] = function, *arguments
        return key

    def array(self, tasks: dict[Any, Task], chunks: Any, like: Any, dtype: DType) -> Any:
        """The result, of a task for each of its chunks, which are of the library of `like`."""
        name = f"{self._job.function}-{self._token}"
        layer = self._tasks | {(name, *index): task for index, task in tasks.items()}
        graph = HighLevelGraph.from_collections(name, layer, dependencies=self._inputs)
        return da.Array(graph, name, chunks, meta=empty_like(like, (0,) * len(chunks), dtype))
