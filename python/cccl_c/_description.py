"""What a module in `_algorithms` says of its algorithm. All else is loops over this."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from . import _abi
from ._cpp import DeviceFunction
from ._dtypes import DType, to_bytes
from ._errors import InvalidArgumentError
from ._layouts import ArgumentLayout
from ._operators import TypedOperator

DTypes: TypeAlias = Sequence[DType | None]
Layouts: TypeAlias = Sequence[ArgumentLayout]


class Parameter(NamedTuple):
    """An array or iterator. An output may be None, for a new one."""

    name: str
    access: Literal["read", "write", "update"] = "read"
    # One dimension; any shape; the shape of the other "same" ones; or a length of its own.
    shape: Literal["vector", "any", "same"] | int = "vector"
    # The input whose library a new output has, and whose columns if it has its type.
    like: int = 0
    # The inputs whose very elements it may overwrite, even where the library cannot see that.
    in_place: tuple[int, ...] = ()
    # For a compacted output, which count is its length. One past the last is what the rest leave.
    count_index: int | None = None


def output(name: str, **fields: Any) -> Parameter:
    return Parameter(name, "write", **fields)


def counts(length: int) -> Parameter:
    """The last parameter where outputs are compacted. Its type is each call's, and in no spec."""
    return output("count", shape=length)


class Spec(NamedTuple):
    """The types and code of a computation, apart from where its data lies."""

    operators: tuple[TypedOperator, ...]
    inputs: tuple[DType, ...]
    results: tuple[DType, ...]  # of the outputs, where they are new
    # If there is one, inputs convert to it, and it converts to an output that is a pointer.
    accumulator: DType | None = None
    init: bytes | None = None  # where a call gives none; None if it takes none

    def init_bytes(self, init: Any) -> bytes:
        if self.init is None or self.accumulator is None:
            raise InvalidArgumentError(
                "this plan was made without init", hint="make it with one", argument="init"
            )
        if type(init) is int or type(init) is float:
            return _number_bytes(init, self.accumulator, init.hex() if type(init) is float else "")
        if isinstance(init, np.number) and init.dtype is self.accumulator:
            return memoryview(init).tobytes()  # type: ignore[arg-type]
        return to_bytes(init, self.accumulator, "init")


@lru_cache(64)
def _number_bytes(value: float, dtype: DType, spelling: str) -> bytes:
    """The spelling tells apart 0, 0.0 and -0.0, which are equal."""
    return to_bytes(value, dtype, "init")


class CIterator(NamedTuple):
    layout: ArgumentLayout
    parameter: int | None  # None: a NULL pointer, or an iterator with no state
    is_output: bool = False


class CCall(NamedTuple):
    """How the C library does it. Names lack their ``cccl_device_``."""

    family: str  # of the build result
    variant: str  # of the compile function
    run: str
    iterators: Sequence[CIterator]
    settings: tuple[object, ...] = ()  # what compiling takes after the operators
    build_type: Any = _abi.cccl_device_scan_build_result_t
    adapter: DeviceFunction | None = None  # stands for the only operator, and calls it


def c_iterators(spec: Spec, layouts: Layouts) -> list[CIterator]:
    """One for each parameter."""
    return [CIterator(each, i, i >= len(spec.inputs)) for i, each in enumerate(layouts)]


@dataclass(frozen=True, eq=False)
class Algorithm:
    """One form of an algorithm: one with an optional argument has a form with it and one without.

    Attributes:
        name: Belongs to the format of pickles.
        parameters: The inputs, then the outputs, then any counts.
        specify: Settles the types, from the dtypes of the parameters (None for a new output),
            what `identify` gave for each operator, and the algorithm's own options.
        c_call: For the layout of each parameter.
        refit: For a plan that is called with these dtypes, a spec that suits them better.
        check_empty: Refuses an input of no items, if it must.
        permutes: Whether a run in place keeps every element even when it fails.
    """

    name: str
    parameters: tuple[Parameter, ...]
    specify: Callable[..., Spec]
    c_call: Callable[[Spec, Layouts], CCall]
    refit: Callable[[Spec, DTypes], Spec] | None = None
    check_empty: Callable[[Spec], None] | None = None
    permutes: bool = False

    @cached_property
    def roles(self) -> bytes:
        """For the extension, the first letters of each parameter's access and shape."""
        return "".join(each.access[0] + str(each.shape)[0] for each in self.parameters).encode()
