"""The outputs of a call. A new one is an array, or a tuple of its columns."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from ._dtypes import DType, fields, same_layout
from ._errors import InvalidArgumentError
from ._layouts import ArgumentLayout, ArgumentType, array_layout, words
from ._views import Library, Shape

# As `Library.empty`, but with an iterator's state in place of the address for columns.
Allocator = Callable[[Shape, DType, Any, int, int], tuple[Any, int | bytes]]


def several(out: Any, count: int) -> Sequence[Any]:
    """The `out` of a call that has so many results."""
    if type(out) is tuple and len(out) == count:
        return out
    if out is None:
        return (None,) * count
    if not isinstance(out, tuple | list) or len(out) != count:
        raise InvalidArgumentError(
            f"this call has {count} results, but out is no {'pair' if count == 2 else 'triple'}",
            hint="pass a tuple with an array for each result, or with None for a new one",
            argument="out",
        )
    return out


def _layout(dtype: DType, model: ArgumentLayout | None, library: Library) -> ArgumentLayout:
    while model is not None and model.kind == "reverse":
        model = model.parts[0]
    members = [member for _, member, _ in fields(dtype)]
    is_zipped = model is not None and model.kind == "zip" and len(model.parts) == len(members)
    if not members or (library.has_records and not is_zipped):
        return array_layout(dtype)
    models = model.parts if model is not None and is_zipped else [None] * len(members)
    parts = (_layout(*pair, library) for pair in zip(members, models, strict=True))
    return ArgumentLayout("zip", dtype, None, tuple(parts))


def new_layout(dtype: DType, like: ArgumentType) -> ArgumentLayout:
    """It has columns where `like` is a zip of that type, or its library has no records."""
    model = like.layout if same_layout(like.layout.dtype, dtype) else None
    layout = _layout(dtype, model, like.library)
    return layout if layout.kind == "zip" else ArgumentLayout("pointer", dtype)


def _columns(
    library: Library, layout: ArgumentLayout, shape: Shape, dtype: DType, *place: Any
) -> tuple[Any, bytes]:
    if layout.kind != "zip":
        array, address = library.empty(shape, dtype, *place)
        return array, words(address, dtype.itemsize)
    columns = [_columns(library, part, shape, part.dtype, *place) for part in layout.parts]
    return tuple(array for array, _ in columns), b"".join(state for _, state in columns)


def allocator(library: Library, layout: ArgumentLayout) -> Allocator:
    return partial(_columns, library, layout) if layout.kind == "zip" else library.empty


def shrink(library: Library, result: Any, n: int) -> Any:
    if isinstance(result, tuple):
        return tuple(shrink(library, column, n) for column in result)
    return library.shrink(result, n)
