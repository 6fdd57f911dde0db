"""Lists, columns of pandas and Arrow and the like as NumPy arrays, unless that changes values."""

from itertools import chain
from typing import Any

import numpy as np

from ._dtypes import DType, refuse_masked
from ._errors import InvalidArgumentError, TypeMismatchError
from ._lazy import may_be_dask, refuse_dask_array

_MOST_DIMENSIONS = 64  # NumPy's limit


def to_numpy(array: Any, argument: str) -> np.ndarray[Any, Any]:
    if isinstance(array, list | tuple):
        _check_items(array, argument)
    try:
        converted: np.ndarray[Any, Any] = np.asanyarray(array)
    except (TypeError, ValueError) as error:
        raise TypeMismatchError(
            f"{argument} is no array: {error}",
            hint="pass rows of one length, or a flat array with offsets=",
            argument=argument,
        ) from error
    if type(converted) is not np.ndarray:
        refuse_masked(converted, argument)
        converted = np.asarray(converted)
    if converted.ndim == 0 and not isinstance(array, np.generic):
        is_number = isinstance(array, int | float | complex)
        raise TypeMismatchError(
            f"{argument} is of type {type(array).__name__}, which is no array",
            hint="pass an array of NumPy, CuPy, PyTorch or JAX, or a cccl_c iterator"
            + ("; for one value, cccl_c.constant(value, dtype=...)" if is_number else ""),
            argument=argument,
        )
    _refuse_lost_nulls(array, converted, argument)
    if converted.dtype.kind == "f" and not _has_float_dtype(array):
        _refuse_rounding(array, converted, argument)
    return converted


def _check_items(items: Any, argument: str) -> None:
    """Refuses masked arrays and Dask's, level by level, as deep as the first item.

    NumPy refuses ragged or deeper lists.
    """
    depth, first = 0, items
    while isinstance(first, list | tuple) and first:
        depth, first = depth + 1, first[0]
        if depth > _MOST_DIMENSIONS:
            return
    refuse_dask_array(first, argument)
    depth += np.ndim(first)
    for level in range(1, depth + 1):
        kinds = set(map(type, items))
        if any(issubclass(kind, np.ma.MaskedArray) or may_be_dask(kind) for kind in kinds):
            for item in items:
                refuse_dask_array(item, argument)
                refuse_masked(item, argument)
        if level < depth:
            nested = {kind for kind in kinds if issubclass(kind, list | tuple)}
            items = list(chain.from_iterable(item for item in items if type(item) in nested))


def _has_float_dtype(array: Any) -> bool:
    return getattr(getattr(array, "dtype", None), "kind", "") == "f"


def _method(array: Any, *names: str) -> Any:
    """The first that its class has, or None. A table's own attributes may be its columns."""
    return next((getattr(array, name) for name in names if hasattr(type(array), name)), None)


def _columns(array: Any) -> list[Any]:
    """Those of a table of Arrow, Polars or pandas. Anything else is one column."""
    if columns := _method(array, "itercolumns", "iter_columns"):
        return list(columns())
    if hasattr(type(array), "itertuples"):
        return [column for _, column in array.items()]
    return [array]


def _without_nulls(column: Any) -> np.ndarray[Any, Any]:
    """Its other elements, in a type that holds them exactly."""
    if drop := _method(column, "drop_null", "drop_nulls", "dropna"):
        values = np.asarray(drop())
        if (values == values).all():  # else a null is left in a run or in a nested type
            return values.ravel()
    to_list = _method(column, "to_pylist", "to_list")
    values = np.asarray(to_list() if to_list else column, object).ravel()
    present: np.ndarray[Any, Any] = values[(values == values) & (values != None)]  # noqa: E711
    return present


def _refuse_lost_nulls(array: Any, converted: np.ndarray[Any, Any], argument: str) -> None:
    """A null may become NaN or NaT, but Arrow gives one in a dictionary some other value."""
    columns = array.itercolumns() if hasattr(type(array), "itercolumns") else [array]
    counts = (getattr(column, "null_count", 0) for column in columns)
    nulls = sum(count for count in counts if isinstance(count, int))
    if nulls and (converted.dtype.hasobject or np.count_nonzero(converted != converted) < nulls):
        raise InvalidArgumentError(
            f"{argument} has {_count_of(nulls)}, for which its type has no value in NumPy",
            hint="fill or drop the nulls first",
            argument=argument,
        )


def _refuse_rounding(array: Any, converted: np.ndarray[Any, Any], argument: str) -> None:
    """NumPy makes floats of integers among which are nulls, or that no one integer type holds."""
    exact_up_to = 2.0 ** (np.finfo(converted.dtype).nmant + 1)
    low, high = (f.reduce(converted, axis=None, initial=0) for f in (np.fmin, np.fmax))
    if not exact_up_to <= max(-low, high) < np.inf:
        return
    columns = []
    for column in _columns(array):
        values = converted.flat[:1] if _has_float_dtype(column) else _without_nulls(column)
        kinds = set(map(type, values if values.dtype.hasobject else values[:1]))
        if any(issubclass(kind, float | np.floating) for kind in kinds):
            return  # it has floats of its own, so the caller expects to compute in them
        columns.append(values)
    for values in columns:
        exact = values.astype(np.longdouble)  # which holds every 64-bit integer
        if len(rounded := values[exact != exact.astype(converted.dtype)]):
            nulls = converted.size - sum(map(len, columns))
            cause = _count_of(nulls) if nulls else "integers with no common type in NumPy"
            raise InvalidArgumentError(
                f"{argument} has {cause}, so it would become {converted.dtype}, which rounds "
                f"{rounded[0]}",
                hint="fill or drop the nulls first"
                if nulls
                else "give it one integer type first, as np.array(values, 'uint64') does",
                argument=argument,
            )


def refuse_nulls_as(converted: np.ndarray[Any, Any], dtype: DType, argument: str) -> None:
    if nulls := int(np.count_nonzero(converted != converted)):
        raise InvalidArgumentError(
            f"{argument} has {_count_of(nulls)}, for which {dtype} has no value",
            hint="fill or drop the nulls first",
            argument=argument,
        )


def _count_of(nulls: int) -> str:
    return "1 null" if nulls == 1 else f"{nulls} nulls"
