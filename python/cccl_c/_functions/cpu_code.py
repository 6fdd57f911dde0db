"""A compiled function for the CPU: a module of LLVM IR with one function, as `jit` takes it."""

import graphlib
import pickle
import re
from typing import Any

import llvmlite.binding as llvm

from .._abi import address_of
from .._cpp import LLVM_MARK, CodePiece
from .bindings import PythonFunction
from .emitter import FIRST_SITE, OTHER_EXCEPTION, STOPPED, FailureSite, exception_text, start_of
from .hooks import SHOULD_STOP, Hooks
from .loops import FAIL, string

# A larger function is not copied into each loop.
_MOST_INLINED_LINES = 500
_FORMATS = {"int64": "%lld", "uint64": "%llu", "float32": "%.7g", "float64": "%.15g"}
_EXCEPTION = re.compile(r'^(@\S*pickledata\.\w+"?) = .*? c"(.*)"', re.MULTILINE)
# Numba calls a function that is not compiled yet through a pointer, which it fills in later.
_RECURSION = re.compile(r'^(@"\.numba\.unresolved\$(.*)") = external .*', re.MULTILINE)
_LABEL = re.compile(r'^("[^"]*"|[\w.$-]+):|label %("[^"]*"|[\w.$-]+)', re.MULTILINE)


def prepare() -> None:
    """Numba links what it compiles, though that copy never runs."""
    llvm.add_symbol(SHOULD_STOP, address_of(SHOULD_STOP))


def _has_loop(module: str) -> bool:
    for body in module.split("\ndefine ")[1:]:
        targets: dict[str, list[str]] = {}
        block = ""
        for label, target in _LABEL.findall(body):
            block = label or block
            targets.setdefault(block, []).extend([target] * bool(target))
        try:
            graphlib.TopologicalSorter(targets).prepare()
        except graphlib.CycleError:
            return True
    return False


def _report(index: int, condition: str, site: FailureSite) -> tuple[str, str]:
    """Its constants, and blocks that report it if the condition holds."""
    texts = [text.replace("%", "%%") for text in site.texts]
    formats = [_FORMATS[dtype.name] for dtype in site.numbers]
    message = "".join(map(str.__add__, texts, [*formats, ""]))
    constants = string(f"cccl.file{index}", site.file) + string(f"cccl.message{index}", message)
    code = (
        f"  %is{index} = {condition}\n  br i1 %is{index}, label %site{index}, label %next{index}\n"
    )
    code += f"site{index}:\n"
    arguments = ""
    for position, dtype in enumerate(site.numbers):
        number, kind = f"%number{position}", "double" if dtype.kind == "f" else "i64"
        if dtype.itemsize == 4:
            code += f"  {number}.{index}.bits = trunc i64 {number} to i32\n"
            code += f"  {number}.{index}.float = bitcast i32 {number}.{index}.bits to float\n"
            code += f"  {number}.{index} = fpext float {number}.{index}.float to double\n"
        else:
            code += f"  {number}.{index} = bitcast i64 {number} to {kind}\n"
        arguments += f", {kind} {number}.{index}"
    file = f"@cccl.file{index}" if site.file else "null"
    code += f"  {FAIL}(ptr {file}, i32 {site.line}, ptr @cccl.message{index}{arguments})\n"
    return constants, f"{code}  ret void\nnext{index}:\n"


def _numbas_sites(function: PythonFunction, module: str) -> list[tuple[str, FailureSite]]:
    """Numba's own code raises by pointing to a pickled exception."""
    sites = []
    for name, escaped in _EXCEPTION.findall(module):
        data = re.sub(
            rb"\\(\\|\w\w)",
            lambda found: b"\\" if found[1] == b"\\" else bytes.fromhex(found[1].decode()),
            escaped.encode(),
        )
        match pickle.loads(data):
            case (type() as kind, tuple() | None as arguments, _):
                site = start_of(
                    function,
                    exception_text(
                        kind,
                        [each for each in arguments or () if isinstance(each, str | int | float)],
                    ),
                )
                sites.append((f"icmp eq ptr %pickle, {name}", site))
    return sites


def _wrapper(name: str, function: PythonFunction, symbol: str, module: str, hooks: Hooks) -> str:
    sites = [(f"icmp eq i32 %status, {i}", site) for i, site in enumerate(hooks.sites, FIRST_SITE)]
    sites += _numbas_sites(function, module)
    sites.append((f"icmp ne i32 %status, {STOPPED}", start_of(function, OTHER_EXCEPTION)))
    constants, blocks = zip(*(_report(i, *each) for i, each in enumerate(sites)), strict=True)
    inlining = "alwaysinline" if module.count("\n") <= _MOST_INLINED_LINES else ""
    return f"""
{"".join(constants)}
@cccl.none = private constant ptr null
declare void @cccl_fail_operator(ptr, i32, ptr, ...)

define void @cccl.report(i32 %status, i64 %number0, i64 %number1, ptr %exception) cold noinline {{
  %pickle = load ptr, ptr %exception
{"".join(blocks)}  ret void
}}

define i1 @{name}(ptr %state, ptr %first, ptr %second, ptr %result) alwaysinline {{
  %returned = alloca i64
  %exception = alloca ptr
  %numbers = alloca [2 x i64]
  store ptr @cccl.none, ptr %exception
  store [2 x i64] zeroinitializer, ptr %numbers
  %status = call i32 @"{symbol}"(ptr %returned, ptr %exception, ptr %state, ptr %first,
                                 ptr %second, ptr %result, ptr %numbers) {inlining}
  %succeeded = icmp eq i32 %status, 0
  br i1 %succeeded, label %done, label %failed
done:
  ret i1 true
failed:
  %number0 = load i64, ptr %numbers
  %later = getelementptr i64, ptr %numbers, i64 1
  %number1 = load i64, ptr %later
  %thrown = load ptr, ptr %exception
  call void @cccl.report(i32 %status, i64 %number0, i64 %number1, ptr %thrown)
  ret i1 false
}}
"""


def pieces(
    name: str, function: PythonFunction, compiled: Any, hooks: Hooks
) -> tuple[tuple[CodePiece, ...], bool]:
    """And whether they hold in another process."""
    text, symbol = compiled.library.get_llvm_str(), compiled.fndesc.llvm_func_name
    address = compiled.library.codegen._engine.get_function_address
    text, recursions = _RECURSION.subn(
        lambda found: f"{found[1]} = constant ptr inttoptr (i64 {address(found[2])} to ptr)", text
    )
    module = llvm.parse_assembly(text + _wrapper(name, function, symbol, text, hooks))
    for each in (*module.functions, *module.global_variables):
        if not each.is_declaration and each.name != name and not each.name.startswith("llvm."):
            each.linkage = "internal"
    # It then holds addresses, such as those of functions from ctypes.
    is_portable = not (recursions or compiled.library.has_dynamic_globals)
    traits = ["local"] * (not is_portable) + ["slow"] * (not is_portable or _has_loop(text))
    code = LLVM_MARK + f" {' '.join(traits)}\n{module}".encode()
    return (CodePiece(code, is_source=False),), is_portable
