"""The refusal of Dask's collections, which NumPy would compute and gather without a word.

Dask is not imported here: whoever has one of its collections has done that.
"""

import sys
from typing import Any

from ._errors import UnsupportedError


class DaskCollectionError(UnsupportedError):
    """Caught by the functions that take Dask arrays, so that plain calls need not look for any."""

    def __reduce__(self) -> tuple[Any, ...]:
        return UnsupportedError, *super().__reduce__()[1:]  # a pickle names nothing private


def may_be_dask(kind: type) -> bool:
    """Only an instance can tell: one of xarray's may hold either kind of array."""
    return hasattr(kind, "__dask_graph__") and "dask" in sys.modules


def _is_dask(value: Any) -> bool:
    return may_be_dask(type(value)) and sys.modules["dask"].is_dask_collection(value)


def refuse_dask_array(array: Any, argument: str) -> None:
    if _is_dask(array):
        raise DaskCollectionError(
            f"{argument} has data in a Dask collection ({type(array).__name__}), which this call "
            "would have to gather",
            hint="call its compute() first if it fits in memory; reduce, the scans, the "
            "transforms, select and histogram take a dask.array.Array itself as input, but no "
            "plan, iterator or list does",
            argument=argument,
        )


def refuse_dask_value(value: Any, argument: str) -> None:
    """For one element, which may be a record in a tuple."""
    if isinstance(value, tuple | list):
        for part in value:
            refuse_dask_value(part, argument)
    elif _is_dask(value):
        raise DaskCollectionError(
            f"{argument} has a value that Dask has not computed",
            hint="call its compute() first",
            argument=argument,
        )
