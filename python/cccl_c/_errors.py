"""Statuses, their exceptions, and how a call of the library raises them."""

import builtins
import enum
import json
import operator
from collections.abc import Callable
from ctypes import c_void_p
from itertools import repeat, starmap
from typing import Any, ClassVar, NamedTuple

from . import _abi, _caller, _legacy, _native, _pickling, _rewording
from ._abi import lib_with_gil
from ._positions import Walk


class Status(enum.IntEnum):
    """``cccl_status_t``."""

    SUCCESS = 0
    INVALID_ARGUMENT = 1001
    TYPE_MISMATCH = 1002
    INVALID_BUILD = 1003
    INSUFFICIENT_STORAGE = 1004
    UNSUPPORTED = 1005
    COMPILATION = 1006
    LINK = 1007
    OPERATOR_FAILED = 1008
    OUT_OF_HOST_MEMORY = 1009
    OUT_OF_DEVICE_MEMORY = 1010
    NO_DEVICE = 1011
    TOOLCHAIN = 1012
    CUDA = 1013
    CONTEXT_LOST = 1014
    INVALID_DATA = 1015
    INTERNAL = 1016
    CANCELLED = 1017


class Diagnostic(NamedTuple):
    """One problem in a source, or one further bad argument. Unknown parts are "" or 0."""

    severity: str
    file: str
    line: int
    column: int
    message: str
    source_line: str


class Location(NamedTuple):
    """Where an operator threw."""

    file: str
    line: int
    block: int
    thread: int


class NativeError(NamedTuple):
    """The code that the driver, NVRTC or nvJitLink gave."""

    domain: str
    code: int
    name: str
    explanation: str
    context_lost: bool


class Error(Exception):
    """A failure of cccl_c. ``str(error)`` is the complete text; the attributes are its parts.

    Attributes:
        function, argument: Where the C library raised it, that library's entry point and parameter.
        index: The flat position, in C order, of the element on which a run failed.
        array: The argument that `index` counts in, such as "x".
        segment: Its position in `offsets`, or in the flattened shape without `axis`.
        range: Flat positions of the input that hold the operands.
    """

    status: ClassVar[Status] = Status.INTERNAL
    function: str = ""
    argument: str = ""
    message: str = ""
    hint: str = ""
    native: NativeError | None = None
    diagnostics: tuple[Diagnostic, ...] = ()
    suppressed: int = 0
    location: Location | None = None
    index: int | None = None
    array: str = ""
    segment: int | None = None
    range: builtins.range | None = None
    context: tuple[str, ...] = ()
    log: str = ""

    def __init__(self, message: str = "", *, hint: str = "", argument: str = "") -> None:
        text = f"{function}: {message}" if (function := _caller.public_name()) else message
        super().__init__(f"{text}\nhint: {hint}" if hint else text)
        self.message, self.hint, self.argument = message, hint, argument

    def __reduce__(self) -> tuple[Any, ...]:
        # By itself, pickle drops an exception's cause. Another library's may not survive it.
        cause = self.__cause__ if isinstance(self.__cause__, Error) else None
        return type(self), self.args, _pickling.pack(cause=cause, attributes=vars(self))

    def __setstate__(self, state: object) -> None:
        fields = _pickling.unpack(state, _legacy.error)
        vars(self).update(fields["attributes"])
        if fields["cause"] is not None:
            self.__cause__ = fields["cause"]


class InvalidArgumentError(Error, ValueError):
    """An argument is out of range, misplaced or contradictory."""

    status = Status.INVALID_ARGUMENT


class TypeMismatchError(Error, TypeError):
    """Types or operator do not fit each other, or differ from a plan's."""

    status = Status.TYPE_MISMATCH


class InvalidBuildError(Error, ValueError):
    """A build is not in a state to run."""

    status = Status.INVALID_BUILD


class InsufficientStorageError(Error, ValueError):
    """Temporary storage is too small."""

    status = Status.INSUFFICIENT_STORAGE


class UnsupportedError(Error, NotImplementedError):
    """The request is past a stated limit, or not offered on this target."""

    status = Status.UNSUPPORTED


class CompilationError(Error, ValueError):
    """An operator does not compile, or always throws."""

    status = Status.COMPILATION


class LinkError(Error, ValueError):
    """A function is missing or has the wrong signature, or LTO-IR is bad."""

    status = Status.LINK


class OperatorFailedError(Error, RuntimeError):
    """An operator threw or asserted, or is not a valid ordering."""

    status = Status.OPERATOR_FAILED


class OutOfHostMemoryError(Error, MemoryError):
    """Host memory ran out."""

    status = Status.OUT_OF_HOST_MEMORY


class OutOfDeviceMemoryError(Error, MemoryError):
    """GPU memory ran out."""

    status = Status.OUT_OF_DEVICE_MEMORY


class NoDeviceError(Error, RuntimeError):
    """There is no driver or GPU, or CUDA was inherited through fork."""

    status = Status.NO_DEVICE


class ToolchainError(Error, RuntimeError):
    """A compiler is missing, or versions do not match."""

    status = Status.TOOLCHAIN


class CudaError(Error, RuntimeError):
    """A CUDA call failed, and the context is still usable."""

    status = Status.CUDA


class ContextLostError(Error, RuntimeError):
    """A CUDA fault has ended the context, and the process must restart."""

    status = Status.CONTEXT_LOST


class InvalidDataError(Error, ValueError):
    """A serialized build is damaged or foreign."""

    status = Status.INVALID_DATA


class InternalError(Error, RuntimeError):
    """A bug in cccl_c."""


class CancelledError(Error, RuntimeError):
    """A C caller's callback ended the call. Ctrl-C raises KeyboardInterrupt instead."""

    status = Status.CANCELLED


_CLASSES = {f"CCCL_ERROR_{kind.status.name}": kind for kind in Error.__subclasses__()}


def _record(kind: Any, fields: dict[str, Any] | None) -> Any:
    return fields and kind(*(fields[name] for name in kind._fields))


def _set_location(error: Error, at: dict[str, Any]) -> None:
    # An abort has no file, and nor has a mistake in the data, where no code of the user's failed.
    if at["file"] or _rewording.is_thrown(error.message):
        error.location = _record(Location, at)
    error.index, error.segment = at.get("index"), at.get("segment")
    error.array = "" if error.index is None else at["array"]
    if at.get("begin") is not None and at.get("end") is not None:
        error.range = range(at["begin"], at["end"])


def _from_fields(fields: dict[str, Any]) -> Error:
    error = _CLASSES.get(fields["status"], Error)(
        fields["message"], hint=fields["hint"], argument=fields["argument"]
    )
    error.function, error.log = fields["function"], fields["log"]
    error.suppressed = fields["suppressed"]
    error.native = _record(NativeError, fields["native"])
    error.context = tuple(fields.get("context", ()))
    if fields["location"]:
        _set_location(error, fields["location"])
    error.diagnostics = tuple(_record(Diagnostic, each) for each in fields["diagnostics"])
    if fields["cause"]:
        error.__cause__ = _from_fields(fields["cause"])
    return error


def from_library(
    fields: dict[str, Any], text: str, about: _rewording.Call | None, walk: Walk | None
) -> Error:
    """Of an error's JSON and its complete text."""
    reworded = _rewording.reword(fields, about, walk)
    error = _from_fields(reworded)
    error.args = (_rewording.reword_text(text, fields, reworded, _caller.public_name()),)
    return error


def adopt(handle: int, about: _rewording.Call | None = None, walk: Walk | None = None) -> Error:
    """Turns a ``cccl_error_t*`` into an exception, and frees it."""
    pointer = c_void_p(handle)
    try:
        fields = json.loads(lib_with_gil.cccl_error_json(pointer))
        return from_library(fields, lib_with_gil.cccl_error_text(pointer).decode(), about, walk)
    finally:
        lib_with_gil.cccl_error_free(pointer)


def call(
    function: Callable[..., int], *arguments: object, about: _rewording.Call | None = None
) -> None:
    """Calls the library, and raises its failure. Pointers and 64-bit values are ctypes objects."""
    # These iterators run no bytecode between a failure and taking its error. So no finalizer,
    # signal handler or other task can reach this thread's error slot before the error is ours.
    statuses = starmap(function, [arguments])
    sequels = map({0: int}.get, statuses, repeat(lib_with_gil.cccl_error_take))
    if (error := next(map(operator.call, sequels))) != 0:
        raise adopt(error, about)


_CONNECTED = "stream_run", "error_take", "take_skipped_checks", "set_cancel_callback"
_native.connect(*(_abi.address_of(f"cccl_{name}") for name in _CONNECTED))
