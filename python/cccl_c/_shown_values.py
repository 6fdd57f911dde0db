"""Values in a message, spelled by their dtype. The library knows a record only as bytes."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

_EXACT = np.dtype([("nearest", "f8"), ("rest", "f8")])  # one number, in a search of mixed types
_MOST_ITEMS = 8  # of a field that is an array
# A bare number may also be a position or a line.
_NO_VALUE_AFTER = "".join(
    rf"(?<!{text})"
    for text in ("element ", "elements ", "key ", "segment ", "thread ", "block ", r"[\w:.-]")
)


def _spell(value: Any) -> str:
    if isinstance(value, np.ndarray):
        items = [*map(_spell, value[:_MOST_ITEMS]), *["..."] * (len(value) > _MOST_ITEMS)]
        return f"[{', '.join(items)}]"
    if isinstance(value, np.void) and value.dtype == _EXACT:
        nearest, rest = value.item()
        return str(int(nearest) + int(rest) if rest else nearest)
    if isinstance(value, np.void) and value.dtype.names:
        return f"({', '.join(f'{name}={_spell(value[name])}' for name in value.dtype.names)})"
    return repr(value.item()) if isinstance(value, np.str_ | np.bytes_) else str(value)


def spell(data: bytes, dtype: np.dtype[Any]) -> str | None:
    """`data` may be only the start of the value. None where the library's text is as good."""
    if dtype.kind in "biuf" or dtype.names == ("bfloat16",):
        return None
    if dtype.kind == "V" and not dtype.names:
        return None
    with suppress(ValueError, OverflowError, SystemError):  # bytes that are no text, or no time
        value = np.frombuffer(data.ljust(dtype.itemsize, b"\0"), dtype)[0]
        if len(data) == dtype.itemsize:
            return _spell(value)
        if not dtype.fields:
            return f"{_spell(value)} ..."
        known = [
            f"{name}={_spell(value[name])}"
            for name in dtype.names or ()
            if dtype.fields[name][1] + dtype[name].itemsize <= len(data)
        ]
        return f"({', '.join(known)}, ...)" if known else None
    return None


def respell(message: str, texts: Sequence[str], spellings: Sequence[str | None]) -> str:
    """`texts` are in the order of the message, where each gives way to its spelling."""
    start = 0
    for text, spelling in zip(texts, spellings, strict=True):
        pattern = re.compile(rf"\({re.escape(text)}\)|{_NO_VALUE_AFTER}{re.escape(text)}(?!\w)")
        if not text or not (found := pattern.search(message, start)):
            continue
        new = spelling or text
        if found[0] != text and not new.startswith("("):
            new = f"({new})"
        message, start = message[: found.start()] + new + message[found.end() :], found.start()
        start += len(new)
    return message
