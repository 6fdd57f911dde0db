"""NumPy dtypes as the library's element types, and Python values as their bytes."""

import datetime
import sys
from collections.abc import Callable, Iterator
from functools import cache, lru_cache, partial
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np

from . import _abi, _native
from ._errors import InvalidArgumentError, TypeMismatchError, UnsupportedError
from ._lazy import refuse_dask_value

DType: TypeAlias = np.dtype[Any]
F = TypeVar("F", bound=Callable[..., Any])

BYTE = np.dtype("uint8")
_PRIMITIVES = {np.dtype(name): name for name in _abi.TYPES if "int" in name or name[0] == "f"}
_PRIMITIVES[np.dtype(bool)] = "boolean"
_BFLOAT16_BITS = np.dtype([("bfloat16", "uint16")], align=True)
_LARGEST_ELEMENT = 4096


@cache
def bfloat16() -> DType:
    """The dtype of ml_dtypes where that is installed, and otherwise a stand-in."""
    try:
        import ml_dtypes
    except ImportError:
        return _BFLOAT16_BITS
    dtype: DType = np.dtype(ml_dtypes.bfloat16)
    return dtype


@lru_cache(256)
def primitive(dtype: DType) -> str | None:
    """The name in `_abi.TYPES`, or None for what the library takes as a struct."""
    if dtype.type.__name__ == "bfloat16" or dtype == _BFLOAT16_BITS:
        return "bfloat16"
    return _PRIMITIVES.get(dtype)


def is_short_float(dtype: DType) -> bool:
    return primitive(dtype) in ("float16", "bfloat16")


def is_float(dtype: DType) -> bool:
    return dtype.kind == "f" or is_short_float(dtype)


def fields(dtype: DType) -> list[tuple[str, DType, int]]:
    """The name, type and offset of each field of a record; nothing for any other type."""
    if dtype.names is None or dtype.fields is None or primitive(dtype):
        return []
    return [(name, dtype.fields[name][0], dtype.fields[name][1]) for name in dtype.names]


def scalars(dtype: DType, offset: int = 0) -> Iterator[tuple[int, DType]]:
    """The offset and type of every scalar within an element, in field order."""
    if members := fields(dtype):
        for _, member, start in members:
            yield from scalars(member, offset + start)
    elif dtype.subdtype:
        for start in range(0, dtype.itemsize, dtype.base.itemsize or 1):
            yield from scalars(dtype.base, offset + start)
    else:
        yield offset, dtype


@lru_cache(256)
def leaves(dtype: DType) -> tuple[tuple[int, DType], ...]:
    """As `scalars`, with each complex number as its two parts."""
    found = []
    for offset, scalar in scalars(dtype):
        if scalar.kind == "c":
            part = np.dtype(f"{scalar.byteorder}f{scalar.itemsize // 2}")
            found += [(offset, part), (offset + part.itemsize, part)]
        else:
            found.append((offset, scalar))
    return tuple(found)


@lru_cache(256)
def field_ranges(dtype: DType) -> tuple[range, ...]:
    """The runs of an element's bytes that belong to fields."""
    runs: list[range] = []
    for start, end in sorted((at, at + leaf.itemsize) for at, leaf in leaves(dtype)):
        if runs and start <= runs[-1].stop:
            runs[-1] = range(runs[-1].start, max(end, runs[-1].stop))
        else:
            runs.append(range(start, end))
    return tuple(runs)


def has_gaps(dtype: DType) -> bool:
    return dtype.names is not None and field_ranges(dtype) != (range(dtype.itemsize),)


def is_c_struct(dtype: DType) -> bool:
    """Whether it was made with `align=True`, and its only gaps are the padding that this adds."""
    members = [(name, member) for name, member, _ in fields(dtype)]
    return (
        dtype.isalignedstruct
        and dtype == np.dtype(members, align=True)
        and all(is_c_struct(member.base) for _, member in members if has_gaps(member.base))
    )


def promote(a: DType, b: DType) -> DType:
    """As NumPy does, but integers stay exact: with a uint64 it would make floats of signed ones."""
    common = np.promote_types(a, b)
    if a.kind in "iu" and b.kind in "iu" and common.kind == "f":
        return np.dtype(f"{a.kind}8")
    return common


def same_layout(a: DType, b: DType) -> bool:
    """Whether two types differ in no more than their fields' names and nesting."""
    return a == b or (a.itemsize == b.itemsize and leaves(a) == leaves(b))


@lru_cache(256)
def is_reordered(a: DType, b: DType) -> bool:
    """Whether fields of the same names have changed places. One alone may be a coincidence."""
    others = {name: (member, offset) for name, member, offset in fields(b)}
    shared = [(member, at, *others[name]) for name, member, at in fields(a) if name in others]
    return sum(at != other_at for _, at, _, other_at in shared) > 1 or any(
        is_reordered(member.base, other.base) for member, _, other, _ in shared
    )


@lru_cache(256)
def differ_in_units(a: DType, b: DType) -> bool:
    """Whether both have a time at some offset, and count it differently."""
    times = {offset: leaf for offset, leaf in leaves(a) if leaf.kind in "mM"}
    return any(times.get(offset, leaf) != leaf for offset, leaf in leaves(b) if leaf.kind in "mM")


@lru_cache(256)
def alignment(dtype: DType) -> int:
    """That of the matching C type, or 1 for a record that C could only declare as packed."""
    widest = max((leaf.alignment for _, leaf in leaves(dtype)), default=1)
    natural = all(offset % leaf.alignment == 0 for offset, leaf in leaves(dtype))
    return widest if natural and dtype.itemsize % widest == 0 else 1


@lru_cache(256)
def is_native(dtype: DType) -> bool:
    # dtype.isnative does not look into fields that are arrays.
    return all(leaf.isnative for _, leaf in leaves(dtype))


def native_dtype(dtype: DType) -> DType:
    return dtype if is_native(dtype) else dtype.newbyteorder("=")


def refuse_masked(value: Any, argument: str) -> None:
    if np.ma.is_masked(value):
        raise InvalidArgumentError(
            f"{argument} has masked elements, and its mask would be ignored",
            hint="fill or drop them first",
            argument=argument,
        )


def check_element(dtype: DType, argument: str) -> DType:
    if dtype.hasobject or dtype.itemsize == 0 or dtype.subdtype:
        raise TypeMismatchError(
            f"{argument} has dtype {dtype}, whose elements are not plain single values",
            hint="use a numeric or structured dtype, with any array as a field of it",
            argument=argument,
        )
    if dtype.itemsize > _LARGEST_ELEMENT:
        raise UnsupportedError(
            f"{argument} has elements of {dtype.itemsize} bytes; the limit is {_LARGEST_ELEMENT}",
            hint="work on indices into the elements instead",
            argument=argument,
        )
    return dtype


def as_dtype(value: Any, argument: str) -> DType:
    """Takes whatever NumPy does, PyTorch's dtypes, and "bfloat16"."""
    torch = sys.modules.get("torch")
    if torch and isinstance(value, torch.dtype):
        value = str(value).removeprefix("torch.")
    try:
        named = isinstance(value, str) and value == "bfloat16"
        dtype: DType = bfloat16() if named else np.dtype(value)
    except (TypeError, ValueError) as error:
        raise TypeMismatchError(
            f"{argument} is {value!r}, which names no NumPy dtype",
            hint='pass one such as "int32", np.float64 or [("price", "f8")]',
            argument=argument,
        ) from error
    check_element(dtype, argument)
    if not is_native(dtype):
        raise TypeMismatchError(
            f"{argument} is the byte-swapped {dtype}",
            hint="use dtype.newbyteorder('=')",
            argument=argument,
        )
    return dtype


def optional_dtype(value: Any) -> DType | None:
    return None if value is None else as_dtype(value, "dtype")


def type_info(dtype: DType) -> _abi.cccl_type_info:
    kind = _abi.TYPES.index(primitive(dtype) or "storage")
    return _abi.cccl_type_info(dtype.itemsize, alignment(dtype), kind)


def _is_count(value: Any) -> bool:
    return isinstance(value, int | np.integer) and not isinstance(value, np.timedelta64)


def _for_numpy(value: Any, dtype: DType) -> Any:
    """NumPy would assign a record's fields by position, and drop a pandas time's nanoseconds."""
    if dtype.kind in "mM" and isinstance(value, datetime.datetime | datetime.timedelta):
        if hasattr(value, "to_numpy"):
            return value.to_numpy()
        if isinstance(value, datetime.datetime) and (offset := value.utcoffset()) is not None:
            return value.replace(tzinfo=None) - offset  # as NumPy does, but with a warning
    names = dtype.names or ()
    if names and isinstance(value, tuple) and set(getattr(value, "_fields", ())) == set(names):
        value = tuple(getattr(value, name) for name in names)
    if names and isinstance(value, np.void) and (own := value.dtype.names):
        value = tuple(value[name] for name in (names if set(own) == set(names) else own))
    if names and isinstance(value, tuple) and len(value) == len(names):
        return tuple(_for_numpy(part, dtype[name]) for part, name in zip(value, names, strict=True))
    return value


def _exact(value: Any, converted: Any) -> bool:
    if names := converted.dtype.names:
        parts = value if isinstance(value, tuple | np.void) else [value] * len(names)
        return all(_exact(parts[i], converted[name]) for i, name in enumerate(names))
    if converted.dtype.kind in "biu":
        return bool((converted == value).all())
    if isinstance(value, np.datetime64) and converted.dtype.kind in "mfc":
        return bool(np.isnat(value)) and converted.dtype.kind == "m"
    if converted.dtype.kind in "mM" and _is_count(value):
        return bool((converted.astype("int64") == int(value)).all())
    if converted.dtype.kind in "mMSU" and value is not None:
        whole = np.array(value, converted.dtype.type)  # with its own length or unit
        if isinstance(value, datetime.timedelta) and whole.item() != value:
            return False
        # Compared in the finer unit, a time would overflow just as its conversion has.
        back = converted.astype(whole.dtype)
        return bool((((converted == whole) & (back == whole)) | (whole != whole)).all())
    return value is not None and (converted.dtype.kind not in "fc" or not isinstance(value, str))


def keeps_subnormals(function: F) -> F:
    """For one that converts or compares the user's floats outside a run. It takes no keywords."""
    return cast(F, partial(_native.keep_subnormals, function))


@keeps_subnormals
def to_bytes(value: Any, dtype: DType, argument: str) -> bytes:
    """One element. Floats are rounded, but integers, times and strings must fit exactly."""
    if isinstance(value, np.ndarray):
        refuse_masked(value, argument)
    if isinstance(value, np.generic | np.ndarray) and value.dtype == dtype and value.size == 1:
        return value.tobytes()
    refuse_dask_value(value, argument)
    try:
        if primitive(dtype) and np.iscomplexobj(value):
            raise ValueError("it is complex")
        if primitive(dtype) == "bfloat16":
            bits = int(np.array(float(value), "float32").view("uint32"))
            return np.uint16((bits + 0x7FFF + (bits >> 16 & 1)) >> 16).tobytes()
        if isinstance(value, np.ndarray):
            value = value.reshape(())[()]
        element, assigned = np.zeros((), dtype), _for_numpy(value, dtype)
        with np.errstate(all="ignore"):  # a float that is too large rounds to infinity
            element[()] = assigned
            if not _exact(assigned, element):
                raise ValueError("the conversion would change it")
        return element.tobytes()
    except (TypeError, ValueError, OverflowError, RuntimeError, IndexError) as error:
        raise InvalidArgumentError(
            f"{argument} is {value!r}, which is no value of {dtype}: {error}",
            hint="pass one value in host memory that the type holds"
            + (", or choose another dtype=" if primitive(dtype) else "")
            + (", as a tuple with an item for each field" if fields(dtype) else ""),
            argument=argument,
        ) from error


def from_bytes(data: bytes, dtype: DType) -> Any:
    if dtype.names is None:
        return np.frombuffer(data, dtype)[0]
    if dtype == _BFLOAT16_BITS:
        return (np.frombuffer(data, "uint16").astype("uint32") << 16).view("float32")[0]
    return np.frombuffer(data, dtype).copy()[0]
