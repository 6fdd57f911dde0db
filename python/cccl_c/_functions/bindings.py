"""What each outside name of a function stands for. These are keys: they hold no captured value."""

import enum
import sys
import sysconfig
from functools import lru_cache
from types import ModuleType
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .._dtypes import DType
from . import bytecode

_KNOWN_PACKAGES = ("numpy", "numba", "numba_cuda")


class Number(NamedTuple):
    """Or a record. It lies in the state."""

    dtype: DType
    offset: int
    label: str


class Array(NamedTuple):
    """The state holds its address, its lengths and its strides."""

    dtype: DType
    offset: int
    ndim: int
    is_contiguous: bool
    is_aligned: bool
    is_writable: bool  # and written
    on_host: bool
    is_list: bool
    label: str
    ordinal: int  # among the function's arrays


class Items(NamedTuple):
    """A tuple or a named tuple."""

    kind: type
    items: tuple["Binding", ...]


class Constant(NamedTuple):
    """What is left to Numba: a string, a dtype, one of its modules or functions."""

    value: Any
    kind: type  # tells 1 from True
    label: str


class Parts(NamedTuple):
    """An object of which only attributes and constant subscripts can be used."""

    problem: str  # with any other use
    parts: tuple[tuple[bytecode.Step, "Binding"], ...] = ()


class Function(NamedTuple):
    """One in Python, which is inlined."""

    code: bytecode.Code
    globals: tuple["Binding", ...]  # in the order of the code's
    closure: tuple["Binding", ...]
    defaults: tuple["Binding", ...]
    keyword_defaults: tuple[tuple[str, "Binding"], ...]
    # Those that a method or a `functools.partial` is bound to.
    arguments: tuple["Binding", ...]
    keywords: tuple[tuple[str, "Binding"], ...]


Binding: TypeAlias = Number | Array | Items | Constant | Parts | Function


class Needs(NamedTuple):
    constants: bool = False  # whether its integers must be, as for the size of a local array
    written: tuple[int, ...] = ()  # the ordinals of the arrays that it assigns to


class PythonFunction(NamedTuple):
    """Equal to another if both compile to the same, so that a lambda in a loop compiles once."""

    root: Binding
    name: str
    state_size: int
    has_integers: bool  # in its state
    needs: Needs = Needs()
    original: "PythonFunction | None" = None  # if it has needs, the key without them
    on_gpu: bool = False


@lru_cache(1024)
def is_library(module: str | None) -> bool:
    """Whether Numba has its own code for what it supports of that module."""
    package = str(module).partition(".")[0]
    if package not in sys.stdlib_module_names:
        return package in _KNOWN_PACKAGES
    file = getattr(sys.modules.get(package), "__file__", None)
    return file is None or file.startswith(sysconfig.get_path("stdlib"))


class Unnamed(Exception):
    """A constant has no name that holds in another process."""


def _describe_constant(value: Any) -> object:
    if isinstance(value, enum.EnumType):
        return value.__qualname__, value.__bases__, list(map(repr, value))
    if isinstance(value, type) and issubclass(value, BaseException):
        return value.__qualname__
    if isinstance(value, type) and hasattr(value, "_fields"):
        return value.__qualname__, value._fields, getattr(value, "_field_defaults", None)
    if isinstance(value, enum.Enum):
        return _describe_constant(type(value)), value.name
    if value is None or isinstance(value, str | bytes | int | range | np.dtype | np.generic):
        return value
    if isinstance(value, ModuleType):
        return value.__name__
    name = getattr(value, "__name__", "")
    module = "numpy" if isinstance(value, np.ufunc) else getattr(value, "__module__", "")
    if is_library(module) and getattr(sys.modules.get(module), name, None) is value:
        return module, name
    if isinstance(value, getattr(sys.modules.get("numba.core.types"), "Number", ())):
        return "numba", str(value)
    raise Unnamed


def describe(part: object) -> object:
    """A key or any part of one, with the same `repr` in every process. Raises `Unnamed`."""
    if isinstance(part, Constant):
        return _describe_constant(part.value)
    if isinstance(part, bytecode.Code):
        return bytecode.describe(part.code)
    if isinstance(part, tuple):
        return type(part).__name__, *map(describe, part)
    return _describe_constant(part) if isinstance(part, type) else part
