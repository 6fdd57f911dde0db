"""A compiled function for a GPU: its LTO-IR, and C++ that turns each status into a throw."""

import re
from typing import Any

from .. import _cpp
from .._cpp import CodePiece
from .backends import OLDEST_GPU
from .bindings import PythonFunction
from .emitter import FIRST_SITE, OTHER_EXCEPTION, STOPPED, FailureSite, exception_text, start_of
from .hooks import Hooks

_RETURNS_FAILURE = re.compile(r"^\s*ret i32 [1-9]", re.MULTILINE)


def prepare() -> None:
    """A GPU needs nothing."""


def _literal(text: str) -> str:
    escaped = (
        chr(byte) if 32 <= byte < 127 and byte not in b'"\\?' else f"\\{byte:03o}"
        for byte in text.encode(errors="replace")
    )
    return f'"{"".join(escaped)}"'


def _throw(condition: str, site: FailureSite) -> str:
    # The library then reports the Python file and line as the place of the failure.
    line = f"#line {site.line} {_literal(site.file)}\n" if site.line > 0 else ""
    thrown = f"std::runtime_error({_literal(site.texts[0])})"
    if site.numbers:
        text = "{}".join(each.replace("{}", "{ }") for each in site.texts)
        numbers = (
            f"cccl_py::get<{_cpp.scalar_type(dtype)}>(numbers, {8 * index})"
            for index, dtype in enumerate(site.numbers)
        )
        thrown = f"cccl::error({_literal(text)}, {', '.join(numbers)})"
    return f"{line}  if ({condition}) throw {thrown};\n"


def _numbas_throws(function: PythonFunction, compiled: Any) -> str:
    """For the exceptions of Numba's own code."""
    symbol = compiled.fndesc.llvm_func_name
    bodies = compiled.library.get_llvm_str().split("\ndefine ")[1:]
    callees = [body for body in bodies if symbol not in body.partition("\n")[0]]
    # Callees number their exceptions from 1 as well, so a status may stand for one of theirs.
    is_unclear = any(map(_RETURNS_FAILURE.search, callees))
    statements = ""
    for status, (kind, arguments, _) in compiled.call_helper.exceptions.items():
        text = exception_text(kind, arguments) + f", or {OTHER_EXCEPTION}" * is_unclear
        statements += _throw(f"status == {status}", start_of(function, text))
    if is_unclear:
        statements += _throw(
            f"status > 0 && status < {STOPPED}", start_of(function, OTHER_EXCEPTION)
        )
    return statements


def pieces(
    name: str, function: PythonFunction, compiled: Any, hooks: Hooks
) -> tuple[tuple[CodePiece, ...], bool]:
    """And whether they hold in another process."""
    role, symbol = hooks.role, compiled.fndesc.llvm_func_name
    arguments = [
        "state" if function.state_size else None,
        "first",
        "second" if len(role.operands) > 1 else None,
        None if role.in_place else "result",
    ]
    parameters = ", ".join(f"void* {each}" for each in arguments if each)
    passed = ", ".join(each or "nullptr" for each in arguments)
    throws = (
        _throw(f"status == {status}", site) for status, site in enumerate(hooks.sites, FIRST_SITE)
    )
    source = (
        "#include <stdexcept>\n"
        f'extern "C" __device__ int {symbol}({", ".join(["void*"] * 6)});\n'
        f'extern "C" __device__ void {name}({parameters}) {{\n'
        "  uint64_t returned, numbers[2];\n"
        f"  [[maybe_unused]] const int status = {symbol}(&returned, {passed}, numbers);\n"
        f"{''.join(throws)}{_numbas_throws(function, compiled)}}}\n"
    )
    ltoir = bytes(compiled.library.get_ltoir(cc=OLDEST_GPU))
    return (CodePiece(ltoir, is_source=False), _cpp.HELPERS, CodePiece(source.encode())), True
