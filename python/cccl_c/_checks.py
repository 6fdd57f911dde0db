"""Has the compiler check that a C++ function's parameter types fit the data that it will be given.

C++ cannot list a struct's members, so each name in the source is tried as one.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from . import _check_code as code
from ._cpp import CodePiece, DeviceFunction, scalar_type
from ._dtypes import BYTE, DType, fields, primitive
from ._errors import CompilationError, TypeMismatchError

HEADER = CodePiece(code.HEADER.encode())

_COMMENT_OR_TEXT = re.compile(r"""//[^\n]*|/\*.*?\*/|'\\?.'|"(?:\\.|[^"\\\n])*\"""", re.DOTALL)
_UNION = re.compile(r"\bunion\s*\{(?:[^{}]|\{[^{}]*\})*\}")
_DECLARATION = re.compile(r"[^\s,](?:<[^>]*>|[^,])*")
_NAME = re.compile(r"(\.|->)?\s*\b([^\W\d]\w*)")
# Initialiser lists, structured bindings and defaulted comparisons use members without naming them.
_POSITIONAL = re.compile(r"(?:=|\breturn\b)\s*(?:\w+\s*)?\{|\bauto\s*(?:&+\s*)?\[|<=>")
# Only a member function, a macro or a pointer to a member names one without "." or "->".
_UNQUALIFIED = re.compile(
    r"\b(?:struct|class)\b[^;{]*+\{(?:[^{}(]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\("
    r"|#\s*define\b|\boffsetof\b|&\s*\w+::"
)
_FLOATS = {"float16": "h", "bfloat16": "b", "float32": "f", "float64": "f"}
_FLOATS |= {"complex64": "fj", "complex128": "fj"}
_KINDS = {"i": "an integer", "u": "an integer", "f": "a float", "h": "a half", "b": "a bfloat16"}
_KINDS["c"] = "a class"


@lru_cache(256)
def byte_kinds(dtype: DType) -> str:
    """For each byte, the number that starts there: 'i'nteger, 'f'loat, 'h'alf, 'b'float16, or 'j'
    for an imaginary part. Later bytes of a number are '-', and padding and plain bytes '.'."""
    if dtype.subdtype:  # an array of bytes may hold anything
        kinds = "." if dtype.base == BYTE else byte_kinds(dtype.base)
        return kinds * math.prod(dtype.shape)
    if members := fields(dtype):
        found = ["."] * dtype.itemsize
        for _, member, offset in members:
            found[offset : offset + member.itemsize] = byte_kinds(member)
        return "".join(found)
    if dtype.kind in "biumMU":
        letters = "i" * (dtype.itemsize // 4 if dtype.kind == "U" else 1)
    else:
        letters = _FLOATS.get(primitive(dtype) or dtype.name, "")
    parts = (letter.ljust(dtype.itemsize // len(letters), "-") for letter in letters)
    return "".join(parts) or "." * dtype.itemsize


def _member_names(source: str, dtype: DType) -> dict[str, bool]:
    """The names to try as members, and whether the source uses each, beyond declaring it."""
    found = _NAME.findall(source)
    counts, positional = Counter(name for _, name in found), bool(_POSITIONAL.search(source))
    repeated = {name for name in counts if counts[name] > 1} if _UNQUALIFIED.search(source) else ()
    used = {name: True for access, name in found if access or name in repeated or positional}
    # A field that the source never names may be a member that a header declares and uses.
    names = {name: name not in counts for name in dtype.names or ()} | used
    # The members of a union are meant to be different views of its bytes.
    alternatives = {name for _, name in _NAME.findall(" ".join(_UNION.findall(source)))}
    return {
        name: is_used and name not in alternatives
        for name, is_used in names.items()
        if name.isascii() and name.isidentifier() and not code.RESERVED.fullmatch(name)
    }


class _Parameter(NamedTuple):
    label: str
    dtype: DType
    members: tuple[str, ...]
    function: DeviceFunction
    position: int
    arity: int

    def declaration(self) -> tuple[str, int] | None:
        """Its text and its line, unless a macro, a header or an overload hides them."""
        source = _COMMENT_OR_TEXT.sub(
            lambda found: re.sub(".", " ", found[0]), self.function.pieces[-1].code.decode()
        )
        lists = re.finditer(rf"\bvoid\s+{self.function.name}\s*\(([^()]*)\)[^;{{]*\{{", source)
        candidates = [
            parts
            for each in lists
            if len(parts := list(_DECLARATION.finditer(source, *each.span(1)))) == self.arity
        ]
        if len(candidates) != 1:
            return None
        found = candidates[0][self.position]
        return " ".join(found[0].split()), source.count("\n", 0, found.start()) + 1

    def explain(self, member: int, offset: int, size: int, kind: str) -> str:
        dtype, declared = self.dtype, self.declaration()
        if not member and (kind == "s" or not fields(dtype)):
            wanted = (
                scalar_type(dtype.base) or f"a type of {dtype.itemsize} bytes that holds {dtype}"
            )
            if dtype.base.type is np.void and not fields(dtype.base):
                wanted = f"a type that fits the {dtype.itemsize} bytes that it is given"
            found = f"points to {size} byte{'s' * (size != 1)}"
            if kind != "s":
                found = f"points to {_KINDS[kind]} of {size} bytes"
            if declared:
                found = f"is `{declared[0]}` on line {declared[1]}"
            return f"{self.label} must point to {wanted}, but {found}"
        label = self.label + (f" (`{declared[0]}` on line {declared[1]})" if declared else "")
        name = self.members[member - 1] if member else ""
        subject = f"the member {name!r} of {label}" if name else f"the start of {label}"
        if kind == "n":
            due = next(start for field, _, start in fields(dtype) if field == name)
            return f"{subject} is at offset {offset}, but the field {name!r} is at {due}"
        places = [f"{field!r} ({type} at {start})" for field, type, start in fields(dtype)]
        return (
            f"{subject} has {_KINDS[kind]} of {size} bytes at offset {offset}, but the data is "
            + (", ".join(places) or str(dtype))
        )


class TypeChecks:
    """Writes the checks of one build, and explains those that its compiler refused."""

    def __init__(self) -> None:
        self._parameters: list[_Parameter] = []

    def __bool__(self) -> bool:
        return bool(self._parameters)

    def of_operator(self, function: DeviceFunction, dtypes: Sequence[DType], decides: bool) -> str:
        """`dtypes` are those of its operands and result. One that `decides` gives a truth value."""
        text, checks = self._describe(function, dtypes, decides)
        if not checks:
            return ""
        parameters = [code.PARAMETER.substitute(check) for check in checks]
        is_declared_void = re.search(rf"\bvoid\s+{function.name}\b", _source(function))
        return text + code.SIGNATURE.substitute(
            id=checks[0]["check"],
            symbol=code.SYMBOL.substitute(name=function.name)
            if is_declared_void
            else function.name,
            classes=", ".join(f"class {name}" for name in parameters),
            parameters=", ".join(parameters),
            checks=", ".join(map(code.CHECK.substitute, checks)),
        )

    def of_callee(self, function: DeviceFunction, dtypes: Sequence[DType]) -> str:
        """For a function that generated code calls."""
        text, checks = self._describe(function, dtypes, False)
        if not checks:
            return ""
        arguments = ", ".join(map(code.ARGUMENT.substitute, checks))
        return text + code.CALL.substitute(
            id=checks[0]["check"], name=function.name, arguments=arguments
        )

    def _describe(
        self, function: DeviceFunction, dtypes: Sequence[DType], decides: bool
    ) -> tuple[str, list[dict[str, int]]]:
        """C++ that describes each parameter's data, and the numbers of each check and its data."""
        if not function.pieces[-1].is_source or function.is_generated():
            return "", []
        roles = [(dtype, "operand") for dtype in dtypes]
        if decides:
            roles[-1] = dtypes[-1], "answer"
        if function.state:
            typed = function.state_dtype
            roles.insert(
                0, (np.dtype(f"V{function.state[0]}") if typed is None else typed, "state")
            )
        text, checks, source, first = "", [], _source(function), len(self._parameters)
        for index, (dtype, role) in enumerate(roles):
            names = _member_names(source, dtype.base)
            checks.append({"check": first + index, "id": first + roles.index((dtype, role))})
            label = f"parameter {index + 1} of {function.name}"
            self._parameters.append(
                _Parameter(label, dtype, tuple(names), function, index, len(roles))
            )
            if checks[-1]["id"] == first + index:
                text += _data(first + index, dtype, role, names)
        return text, checks

    def failure(self, error: CompilationError) -> TypeMismatchError:
        """For source that compiles alone, but gave `error` with the checks."""
        problems: dict[object, str] = {}
        others: dict[object, dict[str, None]] = {}
        for check, member, offset, size, kind in sorted(
            tuple(map(int, found)) for found in code.MISFIT.findall(error.log)
        ):
            parameter = self._parameters[check]
            if size:  # an operator's parameters mostly share one mistake
                problem = parameter.explain(member, offset, size, chr(kind))
                key = parameter.function, parameter.dtype, member, offset, size, kind
                if problems.setdefault(key, problem) != problem:
                    others.setdefault(key, {})[str(parameter.position + 1)] = None
        for mistake, numbers in others.items():
            noun = "parameters" if len(numbers) > 1 else "parameter"
            problems[mistake] += f" (likewise {noun} {' and '.join(numbers)})"
        if problems:
            return TypeMismatchError(
                "the C++ code does not fit the data: " + "; ".join(problems.values()),
                hint="change its types, declare them from the dtypes with Operator(types=...), or "
                "pass the dtype= that it computes in. To reinterpret bytes, take void*",
                argument="op",
            )
        undecided = TypeMismatchError(
            "the C++ code compiles, but its parameter types cannot be checked against the data",
            hint="call it from a function that takes void*, and is the operator",
            argument="op",
        )
        undecided.__cause__ = error
        return undecided


def _source(function: DeviceFunction) -> str:
    return _COMMENT_OR_TEXT.sub(" ", function.source())


def _data(number: int, dtype: DType, role: str, names: dict[str, bool]) -> str:
    offsets = {name: offset for name, _, offset in fields(dtype)}
    members = (
        code.MEMBER.substitute(name=name, index=index, offset=offsets.get(name, -1), is_used=+used)
        for index, (name, used) in enumerate(names.items(), 1)
    )
    return code.DATA.substitute(
        id=number,
        size=dtype.itemsize,
        kinds=f'"{byte_kinds(dtype)}"',
        is_number=+bool(role != "state" and scalar_type(dtype)),
        is_record=+bool(fields(dtype.base) or dtype.base.kind in "cSU"),
        is_array=+bool(dtype.subdtype),
        is_state=+(role == "state"),
        is_answer=+(role == "answer"),
        members="".join(members),
    )
