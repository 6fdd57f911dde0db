"""One build of the C library, and the descriptors that its functions take."""

import ctypes
import os
import weakref
from collections.abc import Callable, Iterable
from ctypes import byref, c_bool, c_char_p, c_int, c_size_t, c_void_p
from typing import Any, Self

from . import _abi, _checks, _clashes
from ._abi import cccl_iterator_t, cccl_op_t, lib
from ._cpp import CodePiece, DeviceFunction
from ._dtypes import BYTE, type_info
from ._errors import Calls, CompilationError, UnsupportedError, bind, call
from ._layouts import WORD, ArgumentLayout, iterator_code
from ._recipes import BuildRecipe

# Stands for every address at build, where a NULL item pointer would mean "keys only".
_SOME_MEMORY = ctypes.create_string_buffer(8192)
_SOME_ADDRESS = ctypes.addressof(_SOME_MEMORY) + -ctypes.addressof(_SOME_MEMORY) % 128


def _array(kind: Any, values: Iterable[object]) -> Any:
    values = list(values)
    return (kind * len(values))(*values)


def _code_type(piece: CodePiece) -> int:
    return _abi.OP_CPP_SOURCE if piece.is_source else _abi.OP_LTOIR


class Descriptors:
    """The operator and the iterators of a build, in the order of the C parameters."""

    def __init__(
        self, recipe: BuildRecipe, layouts: tuple[ArgumentLayout, ...], checked: bool
    ) -> None:
        self.checks = _checks.TypeChecks()
        self.functions: list[DeviceFunction] = []
        # The caller's own, in the order of their flags.
        self.operators = [
            each
            for each in (recipe.op, *(f for layout in layouts for f in layout.functions()))
            if isinstance(each, DeviceFunction) and not each.is_generated()
        ]
        self._macros = _clashes.names_to_avoid(self.operators)
        if isinstance(recipe.op, DeviceFunction):
            orders = recipe.algorithm == "merge_sort"
            checks = self.checks.of_operator(recipe.op, recipe.operand, orders) if checked else ""
            self.op = self._describe(recipe.op, checks)
        else:
            self.op = cccl_op_t(recipe.op)
        self.iterators = [
            self._iterator(layout, index, index >= len(recipe.inputs), checked)
            for index, layout in enumerate(layouts)
        ]
        flags = [os.fsencode(flag) for f in self.functions for flag in f.flags]
        folders = [os.fsencode(folder) for f in self.functions for folder in f.include_dirs]
        self.config = _abi.cccl_build_config(
            _array(c_char_p, flags), len(flags), _array(c_char_p, folders), len(folders)
        )

    def _clear_of_macros(self, piece: CodePiece) -> CodePiece:
        is_callers = any(piece in each.pieces for each in self.operators)
        if is_callers or not piece.is_source or not self._macros:
            return piece
        return _clashes.avoiding(self._macros, piece)

    def _describe(self, function: DeviceFunction, checks: str = "") -> cccl_op_t:
        function = function._replace(pieces=tuple(map(self._clear_of_macros, function.pieces)))
        # The library merges identical pieces, but would not know one again behind its checks.
        seen = {piece for earlier in self.functions for piece in earlier.pieces}
        self.functions.append(function)
        *extras, own = function.pieces
        if checks:
            extras = [_checks.HEADER, *extras]
            own = CodePiece(own.code + b"\n\n" + checks.encode())
        extras = [piece for piece in dict.fromkeys(extras) if piece not in seen]
        size, alignment = function.state or (0, 1)
        return cccl_op_t(
            _abi.STATEFUL if function.state else _abi.STATELESS,
            function.name.encode(),
            own.code,
            len(own.code),
            _code_type(own),
            size,
            alignment,
            _SOME_ADDRESS,
            _array(c_char_p, (piece.code for piece in extras)),
            _array(c_size_t, (len(piece.code) for piece in extras)),
            len(extras),
            _array(c_int, map(_code_type, extras)),
        )

    def _iterator(
        self, layout: ArgumentLayout, index: int, output: bool, checked: bool
    ) -> cccl_iterator_t:
        iterator = cccl_iterator_t(value_type=type_info(layout.dtype), state=_SOME_ADDRESS)
        if layout.kind != "pointer":
            # Messages name an iterator's files after this function.
            stem = next((function.name for function in layout.functions()), "cccl_py")
            name = f"{stem}_iterator{index}"
            dereference, advance, iterator.size = iterator_code(layout, name, output)
            iterator.type, iterator.alignment = _abi.ITERATOR_KIND, WORD
            iterator.advance = self._describe(advance)
            checks = (
                self.checks.of_transform(each.detail, each.parts[0].dtype, each.dtype)
                for each in (layout.transforms() if checked else ())
            )
            iterator.dereference = self._describe(dereference, "".join(checks))
        return iterator


def with_no_items(recipe: BuildRecipe, iterators: list[cccl_iterator_t]) -> list[cccl_iterator_t]:
    """The C sort takes item iterators even where there are only keys."""
    if recipe.algorithm != "merge_sort" or len(iterators) == 4:
        return iterators
    nothing = cccl_iterator_t(value_type=type_info(BYTE))
    return [iterators[0], nothing, iterators[1], nothing]


def _release(cleanup: Any, build: ctypes.Structure, process: int) -> None:
    if process == os.getpid():
        call(cleanup, byref(build))


class Program:
    """Compiled for one recipe, one layout of each argument, and one architecture."""

    def __init__(
        self, recipe: BuildRecipe, layouts: tuple[ArgumentLayout, ...], cc: int, blob: bytes | None
    ) -> None:
        self.recipe, self.cc = recipe, cc
        self.frames: list[Any] = []  # those that no thread is using
        # That of the library whose arrays it last ran on.
        self.current_stream: Callable[[int], int] | None = None
        family = "scan" if "scan" in recipe.algorithm or recipe.keeps_last else recipe.algorithm
        self._prefix = f"cccl_device_{family}"
        run = recipe.algorithm if recipe.has_init or family != "scan" else "inclusive_scan_no_init"
        self.run = getattr(lib, f"cccl_device_{run}")
        self.build = getattr(_abi, f"{self._prefix}_build_result_t")()
        cleanup = getattr(lib, f"{self._prefix}_cleanup")
        weakref.finalize(self, _release, cleanup, self.build, os.getpid()).atexit = False

        self.descriptors = Descriptors(recipe, layouts, checked=not blob)
        if blob:
            self._call("deserialize", blob, c_size_t(len(blob)))
        else:
            self._compile_with_checks(layouts)
        self.may_go_stale = any(each.may_read_own_headers() for each in self.descriptors.functions)

    def has_code_of(self, other: Self) -> bool:
        mine, others = (
            ctypes.string_at(each.payload, each.payload_size) for each in (self.build, other.build)
        )
        return mine == others

    def load(self) -> Self:
        self._call("load")
        return self

    def bind_wait(self, stream: int) -> Calls:
        """Waits for the stream, and fails if a run of this build has. Others' failures are left."""
        return bind(lib.cccl_synchronize_build, self.build.handle, c_void_p(stream))

    def serialize(self) -> bytes:
        buffer, size = c_void_p(), c_size_t()
        self._call("serialize", byref(buffer), byref(size))
        try:
            return ctypes.string_at(buffer, size.value)
        finally:
            lib.cccl_serialization_buffer_free(buffer)

    def _call(self, step: str, *arguments: object) -> None:
        call(getattr(lib, f"{self._prefix}_{step}"), byref(self.build), *arguments)

    def _compile_with_checks(self, layouts: tuple[ArgumentLayout, ...]) -> None:
        functions = self.descriptors.functions
        if self.cc == _abi.CC_HOST and not all(p.is_source for f in functions for p in f.pieces):
            raise UnsupportedError(
                "Python functions and LTO-IR run only on the GPU, but the data is in host memory",
                hint="write the operator in C++, which runs on both, or move the data to the GPU",
                argument="op",
            )
        operators = self.descriptors.operators
        _clashes.refuse_macro_clash(operators)
        _clashes.refuse_header_clash(operators)
        _clashes.refuse_redefinition(operators)
        try:
            self._compile_or_blame(layouts)
        except CompilationError as error:
            _clashes.explain_name_clash(operators, error)
            raise

    def _compile_or_blame(self, layouts: tuple[ArgumentLayout, ...]) -> None:
        """Tells a mistake in the source from a misfit of its types."""
        checks = self.descriptors.checks
        try:
            self._compile()
            return
        except CompilationError as error:
            if not checks:
                raise
            mismatch = checks.failure(error)
        # Without our checks, a mistake in the source is reported as the caller wrote it.
        self.descriptors = Descriptors(self.recipe, layouts, checked=False)
        self._compile()
        raise mismatch

    def _compile(self) -> None:
        recipe, descriptors = self.recipe, self.descriptors
        operand = type_info(recipe.operand)
        settings: tuple[object, ...] = ()
        if self._prefix.endswith("reduce"):
            settings = _abi.cccl_value_t(operand, _SOME_ADDRESS), _abi.RUN_TO_RUN
        elif self._prefix.endswith("scan"):
            inclusive = c_bool(recipe.algorithm != "exclusive_scan")
            settings = operand, inclusive, _abi.VALUE_INIT if recipe.has_init else _abi.NO_INIT
        target = (self.cc, 0) if self.cc == _abi.CC_HOST else divmod(self.cc, 10)
        paths = (None,) * 4
        iterators = with_no_items(recipe, descriptors.iterators)
        config = byref(descriptors.config)
        self._call("compile", *iterators, descriptors.op, *settings, *target, *paths, config)
