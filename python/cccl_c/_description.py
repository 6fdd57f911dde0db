"""What a module in `_algorithms` says of its algorithm. All else is loops over this."""

import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from . import _abi, _rewording
from ._cpp import DeviceFunction
from ._dtypes import DType, to_bytes
from ._errors import InvalidArgumentError
from ._layouts import ArgumentLayout
from ._operators import TypedOperator
from ._views import Shape

DTypes: TypeAlias = Sequence[DType | None]
Layouts: TypeAlias = Sequence[ArgumentLayout]
# By parameter. A new output has none, and nor has an iterator without end.
Shapes: TypeAlias = dict[str, tuple[int, ...]]


class Parameter(NamedTuple):
    """An array or iterator. An output may be None, for a new one."""

    name: str
    access: Literal["read", "write", "update"] = "read"
    # One dimension; any shape; the shape of the other "same" ones; or a length of its own.
    # The first two have the call's number of items, unless the algorithm has a `measure`.
    shape: Literal["vector", "any", "same"] | int = "vector"
    # The input whose library a new output has, and whose columns if it has its type.
    like: int = 0
    # The inputs whose very elements it may overwrite, even where the library cannot see that.
    in_place: tuple[int, ...] = ()
    # For a compacted output, which count is its length. One past the last is what the rest leave.
    count_index: int | None = None
    # Whether only a few of its elements are read for each result.
    is_searched: bool = False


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
    level: DType | None = None  # of a histogram's bounds

    def init_bytes(self, init: Any) -> bytes:
        if self.init is None or self.accumulator is None:
            raise InvalidArgumentError(
                "this plan was made without init", hint="make it with one", argument="init"
            )
        if type(init) is int or type(init) is float:
            bits = _pack_float(init) if type(init) is float else b""
            return _number_bytes(init, self.accumulator, bits)
        if isinstance(init, np.number) and init.dtype is self.accumulator:
            return memoryview(init).tobytes()  # type: ignore[arg-type]
        return to_bytes(init, self.accumulator, "init")


# Gives the spec for the dtypes of a call's arguments, and whether it runs on a GPU.
Specify: TypeAlias = Callable[[DTypes, bool], Spec]


_pack_float = struct.Struct("d").pack


@lru_cache(64)
def _number_bytes(value: float, dtype: DType, bits: bytes) -> bytes:
    """A float's bits tell apart 0, 0.0 and -0.0, which are equal."""
    return to_bytes(value, dtype, "init")


class Extent(NamedTuple):
    """All that follows from the shapes of a call's inputs."""

    sizes: tuple[int, ...]  # as the run function takes them; none if axes must be moved first
    shape: Shape  # of the outputs


class CIterator(NamedTuple):
    layout: ArgumentLayout
    parameter: int | None  # None: a NULL pointer, or an iterator with no state
    is_output: bool = False
    first: int = 0  # the element at which it starts


class CCall(NamedTuple):
    """How the C library does it. Names lack their ``cccl_device_``."""

    family: str  # of the build result
    variant: str  # of the compile function
    run: str
    iterators: Sequence[CIterator]
    settings: tuple[object, ...] = ()  # what compiling takes after the operators
    build_type: Any = _abi.cccl_device_scan_build_result_t
    adapter: DeviceFunction | None = None  # stands for the only operator, and calls it
    # Gives all that compiling takes, of the iterators and operators, if `settings` cannot.
    arrange: Callable[..., tuple[object, ...]] | None = None
    values: tuple[DType, ...] = ()  # of the run's `cccl_value_t`s, if those are not just `init`
    # Runs that go first, with the sizes n, 1 and 1. Each does so only if its output is new.
    fills: tuple[tuple[Spec, "CCall"], ...] = ()
    # Whether the call has a Python function on the CPU, so that generated code is LLVM IR.
    uses_llvm: bool = False


def c_iterators(spec: Spec, layouts: Layouts) -> list[CIterator]:
    """One for each parameter."""
    return [CIterator(each, i, i >= len(spec.inputs)) for i, each in enumerate(layouts)]


def for_messages(
    parameters: Sequence[Parameter], spec: Spec, c_call: CCall, is_fill: bool
) -> _rewording.Call:
    iterators = []
    for layout, index, is_output, first in c_call.iterators:
        name = "out" if index is None else parameters[index].name
        if index is not None and parameters[index].access == "write" and name != "count":
            name = name if name.startswith("out") else "out"  # scratch space stands for the result
        functions = tuple(each.name for each in layout.functions() if not each.is_generated())
        iterators.append(_rewording.Argument(name, (layout.dtype,), functions, is_output, first))
    operators = [
        _rewording.Argument(
            "op", op.parameters(), (op.code.name,) if isinstance(op.code, DeviceFunction) else ()
        )
        for op in spec.operators
    ]
    return _rewording.Call(c_call.variant, iterators, operators, is_fill)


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
        measure: Of a call's option, such as its axis, and its shapes. It refuses bad inputs.
        has_axis: Whether that option is an axis.
        pack: Gives the bytes of `CCall.values`, from what a call passes as its `init`.
        ignores_order: Whether the elements that make up one result may be read in any order.
    """

    name: str
    parameters: tuple[Parameter, ...]
    specify: Callable[..., Spec]
    c_call: Callable[[Spec, Layouts], CCall]
    refit: Callable[[Spec, DTypes], Spec] | None = None
    check_empty: Callable[[Spec], None] | None = None
    permutes: bool = False
    measure: Callable[[Any, Shapes], Extent] | None = None
    has_axis: bool = False
    pack: Callable[[Spec, Any], tuple[bytes, ...]] | None = None
    ignores_order: Callable[[Spec], bool] | None = None

    @cached_property
    def roles(self) -> bytes:
        """For the extension, the first letters of each parameter's access and shape."""
        return "".join(each.access[0] + str(each.shape)[0] for each in self.parameters).encode()

    @cached_property
    def outputs(self) -> tuple[int, ...]:
        """The positions of the parameters that it writes to."""
        return tuple(i for i, each in enumerate(self.parameters) if each.access != "read")

    @cached_property
    def ignores_shapes(self) -> bool:
        """Whether only the number of its inputs' elements counts, as in a reduce with no axis."""
        return self.measure is None and all(each.shape != "same" for each in self.parameters)

    @cached_property
    def extent(self) -> Callable[[Any, tuple[Any, ...]], Extent] | None:
        """`measure`, for a shape or None for each parameter. It checks those of the outputs too."""
        return None if self.measure is None else lru_cache(64)(partial(_extent, self))


def _extent(algorithm: Algorithm, option: Any, given: tuple[Any, ...]) -> Extent:
    assert algorithm.measure
    pairs = zip(algorithm.parameters, given, strict=True)
    shapes = {each.name: tuple(shape) for each, shape in pairs if shape is not None}
    extent = algorithm.measure(option, shapes)
    for name, access, *_ in algorithm.parameters:
        if access == "write" and shapes.get(name, extent.shape) != extent.shape:
            raise InvalidArgumentError(
                f"{name} has shape {shapes[name]}, but the result has {extent.shape}",
                hint=f"pass an array of that shape, or omit {name.partition('[')[0]}=",
                argument=name,
            )
    return extent


def shape_of(name: str, shapes: Shapes) -> tuple[int, ...]:
    if name not in shapes:
        raise InvalidArgumentError(f"{name} has no end", hint="give it n=", argument=name)
    return shapes[name]
