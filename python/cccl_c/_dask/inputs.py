"""Checks a call's Dask arrays before there is a graph, and their chunks when they arrive."""

import math
import sys
from typing import Any

import dask.array as da
import numpy as np
from dask.array.utils import meta_from_array

from .._dtypes import DType, native_dtype
from .._errors import InvalidArgumentError, TypeMismatchError, UnsupportedError
from .._libraries import view_of

_FIND_SIZES = "call compute_chunk_sizes() on both first"


def empty_like(array: Any, shape: tuple[int, ...], dtype: DType) -> Any:
    """CuPy's own function refuses some records."""
    view = view_of(array, 0, "x")
    return view.library.empty(shape, dtype, array, view.device, 0)[0]


def sample(array: Any, argument: str) -> Any:
    """An empty chunk. The plain call on it gives the result's type, or refuses the arguments."""
    meta = meta_from_array(array)
    if not isinstance(meta, (np.ndarray, getattr(sys.modules.get("cupy"), "ndarray", ()))):
        raise UnsupportedError(
            f"{argument} has chunks of type {type(meta).__name__}",
            hint="convert them to NumPy or CuPy arrays with map_blocks",
            argument=argument,
        )
    return empty_like(meta, (0,) * max(array.ndim, 1), view_of(meta, 0, argument).dtype)


def align(x: Any, other: Any, argument: str) -> Any:
    """`other` in the chunks of `x`."""
    for name, array, partner in (("x", x, argument), (argument, other, "x")):
        if not isinstance(array, da.Array):
            raise TypeMismatchError(
                f"{name} is of type {type(array).__name__}, but {partner} is a Dask array",
                hint="make it one too, with dask.array.from_array or a column's to_dask_array()",
                argument=name,
            )
    pairs = list(zip(x.shape, other.shape, strict=False))
    known = [axis for axis, pair in enumerate(pairs) if not math.isnan(sum(pair))]
    if x.ndim != other.ndim or any(x.shape[axis] != other.shape[axis] for axis in known):
        raise InvalidArgumentError(
            f"{argument} has shape {other.shape}, but x has {x.shape}",
            hint="nothing is broadcast: pass arrays of one shape",
            argument=argument,
        )
    if differing := {a: x.chunks[a] for a in known if x.chunks[a] != other.chunks[a]}:
        chunks = tuple(differing.get(axis, own) for axis, own in enumerate(other.chunks))
        # Dask's rechunk leaves an empty array as it is.
        other = other.rechunk(differing) if other.size else da.empty_like(other, chunks=chunks)
    if x.numblocks != other.numblocks:
        raise InvalidArgumentError(
            f"{argument} has {other.numblocks} chunks and x has {x.numblocks}, and their sizes are "
            "not known",
            hint=_FIND_SIZES,
            argument=argument,
        )
    return other


def check_chunks(dtypes: dict[str, DType], chunks: list[Any]) -> None:
    """Dask believes whatever dtype it is told, and the result's type was chosen from that."""
    first = next(iter(dtypes))
    for (name, dtype), chunk in zip(dtypes.items(), chunks, strict=True):
        if native_dtype(found := view_of(chunk, 0, name).dtype) != native_dtype(dtype):
            raise TypeMismatchError(
                f"{name} has dtype {dtype}, but one of its chunks has {found}",
                hint="correct the dtype= or meta= of the call that made it",
                argument=name,
            )
        if chunk.shape != chunks[0].shape:
            raise InvalidArgumentError(
                f"{name} has a chunk of shape {chunk.shape}, where {first} has {chunks[0].shape}",
                hint=_FIND_SIZES,
                argument=name,
            )
