"""From the key of a Python function to its code for one role and one target."""

import re
import secrets
from functools import lru_cache, partial
from typing import Any

from .._cpp import DeviceFunction
from .._dtypes import DType
from .._errors import CompilationError, Error, NoDeviceError
from .._layouts import WORD
from . import backends, bindings, cache, needs
from .bindings import Needs, PythonFunction
from .locking import compiling

_COLOURS = re.compile(r"\x1b\[[\d;]*m")
_PREAMBLE = re.compile(r"^Failed in \w+ mode pipeline \(step: .*\)\n", re.MULTILINE)
# From here on, Numba lists all that it has tried.
_DETAIL = re.compile(r"\n\s*(?:There are \d+ candidate|Known signatures|During: |File \")")
_PLACE = re.compile(r'File "(.*)", line (\d+)')


def _summary(error: Exception) -> str:
    """The first lines of Numba's message, and the first place in it that is the user's."""
    text = _PREAMBLE.sub("", _COLOURS.sub("", str(error)))
    summary = " ".join(_DETAIL.split(text)[0].split()) or type(error).__name__
    places = (each for each in _PLACE.findall(text) if not re.search(r"numba|cccl_c/_", each[0]))
    loc = getattr(error, "loc", None)
    own = getattr(loc, "filename", "")
    place = (own, loc.line) if own and not re.search(r"numba|cccl_c/_", own) else next(places, None)  # type: ignore[union-attr]
    return f" at {place[0]}:{place[1]}: {summary}" if place else f": {summary}"


def _explain(function: PythonFunction, error: Exception) -> Error:
    label, package = f"the Python function {function.name}", backends.package_for(function.on_gpu)
    if type(error).__name__ == "CudaSupportError":
        return NoDeviceError(
            f"numba-cuda needs a GPU to compile what {label} calls",
            hint="make the plan on a machine with a GPU, or write the operator in C++",
            argument="op",
        )
    if type(error).__name__ == "DynamicLibNotFoundError":
        return backends.missing(package, error)
    failure = CompilationError(
        f"{package} cannot compile {label}{_summary(error)}",
        hint="use only what Numba supports; the exception's `log` has all that it said",
        argument="op",
    )
    failure.log = _COLOURS.sub("", str(error))
    error.args = (failure.log,)  # a traceback shows it as the cause
    return failure


def _is_in_the_code(error: Exception) -> bool:
    """Rather than in this machine, or in what the function returns."""
    is_numbas = any(kind.__name__ == "NumbaError" for kind in type(error).__mro__)
    return is_numbas or getattr(error, "kind", None) is CompilationError


def _run_numba(
    function: PythonFunction, role: tuple[Any, ...], name: str
) -> tuple[tuple[DeviceFunction, DType] | Needs, bool]:
    """Its code or its further needs, and whether that holds in another process."""
    backend = backends.backend_for(function.on_gpu)
    with compiling, backend.lock:
        from . import cpu_code, emitter, gpu_code, hooks, rewrite

        made = hooks.Hooks(backend, hooks.Role(*role))
        target = gpu_code if function.on_gpu else cpu_code
        try:
            target.prepare()
            source, written = rewrite.rewrite(f"{name}_body", function.root, made)
            if written != function.needs.written:
                return function.needs._replace(written=written), True
            compiled = backend.compile(source, (backend.types.voidptr,) * 5)
            if made.result is None:
                raise emitter.Refusal("always raises", "return a value on some path")
            pieces, is_portable = target.pieces(name, function, compiled, made)
        except Exception as error:  # Numba's failures share no narrower class
            if function.has_integers and _is_in_the_code(error):
                return function.needs._replace(constants=True), True
            if isinstance(error, emitter.Refusal):
                raise error.as_error(function.name) from None
            raise _explain(function, error) from error
        finally:
            made.release()
    state = (function.state_size, WORD) if function.state_size else None
    return (DeviceFunction(name, pieces, state), made.result), is_portable


@lru_cache(256)
def compile_function(
    function: PythonFunction,
    operands: tuple[DType, ...],
    result: DType | None,
    orders: bool = False,
    in_place: bool = False,
) -> tuple[DeviceFunction, DType]:
    """Its code and its result type. The arguments after it are those of `hooks.Role`."""
    role = operands, result, orders, in_place
    compilers = backends.compilers_of(function.on_gpu)
    try:
        key, is_named = cache.digest(bindings.describe(function), role, compilers), True
    except bindings.Unnamed:
        key, is_named = secrets.token_hex(), False
    name = f"py_{re.sub(r'[^A-Za-z0-9_]', '', function.name)[:64]}_{key[:12]}"
    make = partial(_run_numba, function, role, name)
    original = function.original or function._replace(on_gpu=False)
    try:
        found = cache.find_or_make(key, make) if is_named else make()[0]
    except Error:
        if function.needs.constants:  # which were not what it lacked
            needs.note(original, function.needs._replace(constants=False))
        raise
    if isinstance(found, Needs):
        needs.note(original, found)
        raise needs.StartAgain
    return found
