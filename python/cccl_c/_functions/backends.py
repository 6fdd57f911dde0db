"""Numba and numba-cuda behind one interface. All use of their private parts starts here."""

import importlib
import importlib.metadata
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from .._errors import ToolchainError
from .locking import compiling, uninterrupted

OLDEST_GPU = (7, 5)  # its LTO-IR links for every later one
# From the first, up to but excluding the second. pyproject.toml has the same.
VERSIONS = {"numba": ((0, 63), (0, 69)), "numba-cuda": ((0, 30), (0, 31))}


def package_for(on_gpu: bool) -> str:
    return "numba-cuda" if on_gpu else "numba"


def missing(package: str, error: Exception) -> ToolchainError:
    target = "CPU" if package == "numba" else "GPU"
    return ToolchainError(
        f"a Python function on the {target} needs {package}: {error}",
        hint="install cccl_c[numba-cpu] for host arrays, or cccl_c[numba] for GPU arrays too "
        "(cccl_c[numba-cu12] with CUDA 12); an operator in C++ needs neither",
        argument="op",
    )


@cache
def version_of(package: str) -> str:
    """Refuses one whose private parts may differ. It does not import the package."""
    try:
        with compiling:  # it imports modules on first use
            version = importlib.metadata.version(package)
    except ImportError as error:
        raise missing(package, error) from error
    first, end = VERSIONS[package]
    if not first <= tuple(map(int, re.findall(r"\d+", version)[:2])) < end:
        wanted = f"{package}>={first[0]}.{first[1]},<{end[0]}.{end[1]}"
        raise ToolchainError(
            f"{package} {version} is installed, but Python functions need {wanted}",
            hint=f'run pip install "{wanted}", or write the operator in C++',
            argument="op",
        )
    return version


@cache
def compilers_of(on_gpu: bool) -> tuple[object, ...]:
    """What tells one installation from another. It does not import Numba."""
    found: list[object] = [version_of(package_for(on_gpu))]
    if on_gpu:
        try:
            with compiling:
                finder = importlib.import_module("cuda.pathfinder")
        except ImportError as error:
            raise missing("numba-cuda", error) from error
        # numba-cuda loads these, and the library then prefers that NVRTC. Loading them here too
        # makes a process that finds the function in the cache find its kernels there as well.
        for name in ("nvrtc", "nvvm"):
            with suppress(finder.DynamicLibNotFoundError, OSError):  # numba-cuda reports these
                file = Path(finder.load_nvidia_dynamic_lib(name).abs_path).stat()
                found += file.st_size, file.st_mtime_ns
    return tuple(found)


@contextmanager
def _removed_numpy_names() -> Iterator[None]:
    """numba-cuda 0.30 looks up `row_stack` when it first compiles, and NumPy 2.5 has none."""
    is_missing = "row_stack" not in vars(np)
    if is_missing:
        vars(np)["row_stack"] = lambda arrays: np.vstack(arrays)
    try:
        yield
    finally:
        if is_missing:
            vars(np).pop("row_stack", None)


class Backend:
    def __init__(self, on_gpu: bool) -> None:
        self.on_gpu = on_gpu
        top, core = ("numba.cuda",) * 2 if on_gpu else ("numba", "numba.core")
        load = importlib.import_module
        self.ir, self.ir_utils = load(f"{top}.core.ir"), load(f"{top}.core.ir_utils")
        self.analysis, self.errors = load(f"{top}.core.analysis"), load(f"{top}.core.errors")
        self.inline = load(f"{top}.core.inline_closurecall").inline_closure_call
        self.types, self.cgutils = load(f"{core}.types"), load(f"{core}.cgutils")
        self.compiler, self.numpy = load(f"{core}.compiler"), load(f"{top}.np.numpy_support")
        self.intrinsic = load(f"{top}.extending").intrinsic
        name = "numba.cuda.descriptor" if on_gpu else "numba.core.registry"
        self.target = load(name).cuda_target if on_gpu else load(name).cpu_target
        with _removed_numpy_names():  # these import the rest
            self.target.typing_context.refresh()
            self.target.target_context.refresh()
        self.lock = load(f"{top}.core.compiler_lock").global_compiler_lock

    def has_type(self, value: Any) -> bool:
        context = self.target.typing_context
        context.refresh()
        try:
            context.resolve_value_type(value)
        except ValueError:
            return False
        return True

    def compile(self, function: Any, arguments: tuple[Any, ...]) -> Any:
        """From Numba's IR to LLVM's, in Numba's calling convention."""
        compiler, target = self.compiler, self.target
        flags = compiler.CUDAFlags() if self.on_gpu else compiler.Flags()
        flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
        flags.error_model = "numpy"
        if not self.on_gpu:
            flags.nrt = flags.boundscheck = True
            contexts = target.typing_context, target.target_context
            compiled = compiler.compile_ir(*contexts, function, arguments, None, flags, {})
        else:
            flags.compute_capability, flags.nvvm_options = OLDEST_GPU, {"opt": 3, "gen-lto": None}
            with _removed_numpy_names(), compiler.utils.numba_target_override():
                contexts = target.typing_context, target.target_context
                convention = compiler.CUDACallConv(target.target_context)
                pipeline = compiler.CUDACompiler(
                    *contexts, None, arguments, None, flags, {}, convention, {}
                )
                compiled = pipeline.compile_ir(function)
        compiled.library.finalize()
        return compiled


@cache
def _backend_or_failure(on_gpu: bool) -> Backend | Exception:
    """A failed import leaves the package half loaded, so a second would hide the cause."""
    try:
        return Backend(on_gpu)
    except (ImportError, OSError, RuntimeError) as error:  # the last, for a missing CUDA library
        return error


@cache
def backend_for(on_gpu: bool) -> Backend:
    found = uninterrupted(partial(_backend_or_failure, on_gpu))
    if isinstance(found, Exception):
        raise missing(package_for(on_gpu), found) from found
    return found


def runtime_symbol(name: str) -> int | None:
    """The address of one of Numba's helpers in C, which code from the cache may call."""
    context = backend_for(False).target.target_context
    with compiling:
        importlib.import_module("numba.core.runtime").rtsys.initialize(context)
        address: int | None = importlib.import_module("llvmlite.binding").address_of_symbol(name)
    return address
