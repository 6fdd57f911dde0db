"""Calls on Dask arrays, as graphs of plain calls on their chunks. Only these import Dask."""

import inspect
from collections.abc import Callable
from typing import Any

import dask.array as da

from .._errors import UnsupportedError
from . import folds, maps

_BUILDERS: dict[str, Callable[..., Any]] = {
    "reduce": folds.lazy_reduce,
    "inclusive_scan": folds.lazy_inclusive_scan,
    "exclusive_scan": folds.lazy_exclusive_scan,
    "unary_transform": maps.lazy_unary_transform,
    "binary_transform": maps.lazy_binary_transform,
    "select": maps.lazy_select,
    "histogram": maps.lazy_histogram,
}
_INPUTS = "x", "y", "predicate"
# The reason and the hint for each argument that has no lazy meaning.
_REFUSED = {
    "out": ("the result is a new lazy array", "omit it, and write the result with its store()"),
    "stream": ("each worker runs on its own current stream", "omit it"),
    "count": ("the result is a new lazy array", "omit it, and call compute_chunk_sizes() on that"),
    "offsets": (
        "segments of their own lengths cannot span chunks",
        "pass axis= for segments of one length, or compute() the array first",
    ),
}


def _bind(function: Callable[..., Any], args: Any, kwargs: Any) -> dict[str, Any]:
    return inspect.signature(function).bind(*args, **kwargs).arguments


def takes(function: Callable[..., Any], args: Any, kwargs: Any, refused: str) -> bool:
    """Whether this call has a lazy form. `refused` names the argument that holds a collection."""
    return (
        function.__name__ in _BUILDERS
        and refused in _INPUTS
        and isinstance(_bind(function, args, kwargs)[refused], da.Array)
    )


def call(function: Callable[..., Any], args: Any, kwargs: Any) -> Any:
    arguments = _bind(function, args, kwargs)
    for name, (reason, hint) in _REFUSED.items():
        if arguments.pop(name, None) is not None:
            raise UnsupportedError(
                f"{name} is given with a Dask array, but {reason}", hint=hint, argument=name
            )
    return _BUILDERS[function.__name__](**arguments)
