"""Warnings for the checks that debug mode could not make."""

import enum
import warnings

from . import _caller
from ._cpp import DeviceFunction
from ._description import CCall, Spec
from ._dtypes import DType, primitive


class SkippedCheckWarning(UserWarning):
    """A call in debug mode ran without some of that mode's checks."""


class Skipped(enum.IntFlag):
    """``cccl_skipped_check_t``."""

    LTOIR_TYPES = 1
    SECOND_CALL = 2
    STRUCT_MEMBERS = 4
    NO_CODE = 8
    NO_COMPILER = 16
    CAPTURE = 32
    FLOAT_FOLD = 64


_ONLY_STRICT = "debug mode made only strict mode's checks"
_TEXTS = {
    Skipped.LTOIR_TYPES: "debug mode did not check the parameter types of LTO-IR, which does not "
    "keep them; pass the operator as C++ source to have them checked",
    Skipped.SECOND_CALL: "debug mode did not check whether a function reads its result first, or "
    "writes a result of 1 or 2 bytes, since a second call of it could repeat an effect; to have "
    "that checked, keep addresses out of its state and its elements, and run a transform with "
    "unary_transform",
    Skipped.STRUCT_MEMBERS: "debug mode did not check that every field of a result is written, "
    "since it cannot tell them from padding; to have that checked, take a pointer to a plain "
    "struct, such as one from Operator(types=...), and run a transform with unary_transform",
    Skipped.NO_CODE: f"{_ONLY_STRICT}, since the plan was unpickled or made with arch=; for the "
    "others, make it here without arch=, or call its function",
    Skipped.NO_COMPILER: f"{_ONLY_STRICT}, since it could not compile its own; "
    "cccl_c.environment_report() shows the compilers, and CCCL_C_LOG=stderr the failure",
    Skipped.CAPTURE: f"{_ONLY_STRICT}, since the stream was capturing a graph; make the same call "
    "once outside the capture",
    Skipped.FLOAT_FOLD: "debug mode could not tell whether the operator is associative: two "
    "groupings differed, as rounding can make them, and it rejected the slightly moved floats "
    "that would have shown it; run once without the operator's own checks",
}


def _is_users(code: object) -> bool:
    """Whether the user wrote its parameters. Those of a Python function are the package's."""
    if not isinstance(code, DeviceFunction) or code.is_generated():
        return False
    return not code.is_python()


def _irrelevant(spec: Spec, c_call: CCall) -> int:
    """The bits that only generated code can have caused. The library does not say whose did."""
    layouts = [each.layout for each in c_call.iterators]
    transforms = [each for layout in layouts for each in layout.transforms()]
    results: list[tuple[DeviceFunction, DType | None]] = [
        *((op.code, op.result) for op in spec.operators if isinstance(op.code, DeviceFunction)),
        *((each.detail, each.dtype) for each in transforms),
    ]
    users = [(code, result) for code, result in results if _is_users(code)]
    bits = 0
    if all(code.pieces[-1].is_source for code, _ in users):
        bits |= Skipped.LTOIR_TYPES
    if all(result is None or primitive(result) for _, result in users):
        bits |= Skipped.STRUCT_MEMBERS
    # The state of a generated iterator holds addresses.
    has_iterators = any(layout.kind != "pointer" for layout in layouts)
    is_suspect = any(code.state for code, _ in users) or any(
        _is_users(each.detail) for each in transforms
    )
    if not users or (has_iterators and not is_suspect):
        bits |= Skipped.SECOND_CALL
    return bits


def warn(bits: int, spec: Spec, c_call: CCall) -> None:
    bits &= ~int(_irrelevant(spec, c_call))
    for bit, text in _TEXTS.items():
        if bits & bit:
            message = f"{_caller.public_name()}: {text}"
            warnings.warn(message, SkippedCheckWarning, stacklevel=_caller.stack_level())
