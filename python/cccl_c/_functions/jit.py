"""Links LLVM IR into machine code for this processor, and loads it."""

import ctypes
import importlib
import itertools
from functools import cache, lru_cache, partial
from typing import Any

from .._abi import address_of
from .._errors import ToolchainError, UnsupportedError
from . import backends, loops
from .cache import digest, find_or_make
from .locking import compiling, uninterrupted

_libraries = itertools.count()


@cache
def _llvm() -> Any:
    backends.version_of("numba")  # which pins llvmlite
    try:
        llvm = uninterrupted(partial(importlib.import_module, "llvmlite.binding"))
    except ImportError as error:
        raise backends.missing("numba", error) from error
    with compiling:
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
    return llvm


@cache
def _processor() -> tuple[str, str]:
    return _llvm().get_host_cpu_name(), _llvm().get_host_cpu_features().flatten()


@cache
def _engine() -> Any:
    return _llvm().create_lljit_compiler(suppress_errors=True)


def _compile(
    text: str, pieces: tuple[bytes, ...], names: tuple[str, ...]
) -> tuple[bytes, list[str]]:
    """An object file, and the symbols that it needs."""
    llvm, (cpu, features) = _llvm(), _processor()
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(
        cpu, features, opt=3, reloc="pic", codemodel="small"
    )
    module = llvm.parse_assembly(loops.DECLARATIONS + text)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    for piece in pieces:
        other = llvm.parse_assembly(piece.decode())
        if other.triple.partition("-")[0] != module.triple.partition("-")[0]:
            raise UnsupportedError(
                f"the Python function was compiled for {other.triple}, not for {module.triple}",
                hint="make the plan again on this machine",
            )
        module.link_in(other)
    for function in module.functions:
        if not function.is_declaration and function.name not in names:
            function.linkage = "internal"
    module.verify()
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.loop_vectorization = tuning.slp_vectorization = True
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(module, passes)
    symbols = (*module.functions, *module.global_variables)
    needed = [
        each.name for each in symbols if each.is_declaration and not each.name.startswith("llvm.")
    ]
    return machine.emit_object(module), needed


@lru_cache(256)
def link(text: str, pieces: tuple[bytes, ...], names: tuple[str, ...], is_portable: bool) -> Any:
    """The addresses of `names`, by subscript. The code lives as long as the result."""
    llvm = _llvm()
    with compiling:
        key = digest(text, pieces, names, _processor(), llvm.llvm_version_info)
        code, needed = find_or_make(key, lambda: (_compile(text, pieces, names), is_portable))
    builder = llvm.JITLibraryBuilder().add_object_img(code).add_current_process()
    for name in needed:
        if name.startswith("cccl_"):
            builder.import_symbol(name, address_of(name))
        elif not hasattr(ctypes.pythonapi, name) and (address := backends.runtime_symbol(name)):
            builder.import_symbol(name, address)
    for name in names:
        builder.export_symbol(name)
    try:
        with compiling:
            return builder.link(_engine(), f"cccl_c_{next(_libraries)}")
    except RuntimeError as error:
        raise ToolchainError(
            f"a Python function cannot be loaded: {error}",
            hint="use only what Numba supports without a further library",
            argument="op",
        ) from error
