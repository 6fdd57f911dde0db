"""The version of the package's pickles.

An object's state is `(VERSION, fields)`. The fields hold only built-in values, dtypes and the
caller's own objects, so a pickle names nothing private. To change what they hold, raise VERSION,
convert the earlier form in `_legacy`, and store new samples with tests/pickle_samples.py.
"""

from collections.abc import Callable, Container
from typing import Any, TypeAlias

from . import _errors

VERSION = 2

Fields: TypeAlias = dict[str, Any]
State: TypeAlias = tuple[int, Fields]


def pack(**fields: Any) -> State:
    return VERSION, fields


def unpack(
    state: Any,
    from_version_0: Callable[[Any], Fields],
    from_version_1: Callable[[Any], Fields] = dict,
) -> Fields:
    """Each of the two functions gives the fields of the next version."""
    version = state[0] if isinstance(state, tuple) else None
    if version is None:
        return from_version_1(from_version_0(state))
    if version == 1:
        return from_version_1(state[1])
    if version != VERSION:
        raise _errors.UnsupportedError(
            f"this pickle has format version {version}, but this release of cccl_c reads versions "
            f"up to {VERSION}",
            hint="a later release wrote it: update cccl_c, or make the object again with this one",
        )
    fields: Fields = state[1]
    return fields


def attributes(instance: object, own: Container[str]) -> Fields:
    """Those that the caller or a subclass has added."""
    return {name: value for name, value in vars(instance).items() if name not in own}
