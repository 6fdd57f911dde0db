"""One build of the C library, and the descriptors that its functions take."""

import ctypes
import os
import weakref
from collections.abc import Callable, Iterable
from ctypes import byref, c_char_p, c_int, c_size_t, c_void_p
from functools import partial
from typing import Any, Self

from . import _abi, _checks, _clashes, _native
from ._abi import address_of, cccl_iterator_t, cccl_op_t, lib
from ._cpp import CodePiece, DeviceFunction
from ._description import CCall, CIterator, Spec
from ._dtypes import type_info
from ._errors import CompilationError, Error, UnsupportedError, adopt, call
from ._functions.host_functions import HostFunctions
from ._layouts import ADVANCE, WORD, iterator_code
from ._operators import TypedOperator
from ._rewording import Call

# Stands for every address at build, where a NULL item pointer would mean "keys only".
_SOME_MEMORY = ctypes.create_string_buffer(8192)
SOME_ADDRESS = ctypes.addressof(_SOME_MEMORY) + -ctypes.addressof(_SOME_MEMORY) % 128


def _array(kind: Any, values: Iterable[object]) -> Any:
    values = list(values)
    return (kind * len(values))(*values)


def _code_type(piece: CodePiece) -> int:
    return _abi.OP_CPP_SOURCE if piece.is_source else _abi.OP_LTOIR


class Descriptors:
    """The operators and the iterators of a build, in the order of the C parameters."""

    def __init__(self, spec: Spec, c_call: CCall, checked: bool) -> None:
        self.checks, self._checked = _checks.TypeChecks(), checked
        self.functions: list[DeviceFunction] = []
        transforms = (f for each in c_call.iterators for f in each.layout.functions())
        # The caller's own, in the order of their flags.
        self.callers_functions = [
            each
            for each in (*(op.code for op in spec.operators), *transforms)
            if isinstance(each, DeviceFunction) and not (each.is_generated() or each.is_llvm())
        ]
        self._macros = _clashes.names_to_avoid(self.callers_functions)
        # The library merges identical pieces, so a shared one has the checks of all its users.
        self._checks_after: dict[CodePiece, str] = {}
        for op in spec.operators if checked else ():
            self._check_operator(op, c_call.adapter)
        self._host = HostFunctions() if c_call.uses_llvm else None
        self.operators = [self._operator(op, c_call) for op in spec.operators]
        self.iterators = [self._iterator(each, i) for i, each in enumerate(c_call.iterators)]
        self.has_host_functions = self._host is not None and self._host.link(
            [*self.operators, *(op for it in self.iterators for op in (it.advance, it.dereference))]
        )
        flags = [os.fsencode(flag) for f in self.functions for flag in f.flags]
        folders = [os.fsencode(folder) for f in self.functions for folder in f.include_dirs]
        self.config = _abi.cccl_build_config(
            _array(c_char_p, flags), len(flags), _array(c_char_p, folders), len(folders)
        )

    def _clear_of_macros(self, piece: CodePiece) -> CodePiece:
        is_callers = any(piece in each.pieces for each in self.callers_functions)
        if is_callers or not piece.is_source or not self._macros:
            return piece
        return _clashes.avoiding(self._macros, piece)

    def _add_checks(self, function: DeviceFunction, checks: str) -> None:
        if checks:
            own = function.pieces[-1]
            self._checks_after[own] = self._checks_after.get(own, "\n\n") + checks

    def _finished(self, piece: CodePiece) -> CodePiece:
        checks = self._checks_after.get(piece, "").encode()
        return piece._replace(code=self._clear_of_macros(piece).code + checks)

    def _describe(self, function: DeviceFunction) -> cccl_op_t:
        # Source is repeated, since the library may compile iterators in another order than this.
        seen = {piece for f in self.functions for piece in f.pieces if not piece.is_source}
        self.functions.append(function)
        *extras, own = function.pieces
        extras = [self._finished(piece) for piece in dict.fromkeys(extras) if piece not in seen]
        own = self._finished(own)
        if any(piece in self._checks_after for piece in function.pieces):
            extras.insert(0, _checks.HEADER)
        size, alignment = function.state or (0, 1)
        return cccl_op_t(
            _abi.STATEFUL if function.state else _abi.STATELESS,
            function.name.encode(),
            own.code,
            len(own.code),
            _code_type(own),
            size,
            alignment,
            SOME_ADDRESS,
            _array(c_char_p, (piece.code for piece in extras)),
            _array(c_size_t, (len(piece.code) for piece in extras)),
            len(extras),
            _array(c_int, map(_code_type, extras)),
        )

    def _operator(self, op: TypedOperator, c_call: CCall) -> cccl_op_t:
        if not isinstance(op.code, DeviceFunction):
            return cccl_op_t(op.code)
        compiled = self._host and self._host.operator(op, c_call)
        return compiled or self._describe(c_call.adapter or op.code)

    def _check_operator(self, op: TypedOperator, adapter: DeviceFunction | None) -> None:
        if not isinstance(op.code, DeviceFunction):
            return
        if adapter:
            self._add_checks(adapter, self.checks.of_callee(op.code, op.parameters()))
        else:
            checks = self.checks.of_operator(op.code, op.parameters(), op.is_predicate)
            self._add_checks(op.code, checks)

    def _iterator(self, argument: CIterator, index: int) -> cccl_iterator_t:
        layout, parameter, output, _ = argument
        state = None if parameter is None and layout.kind == "pointer" else SOME_ADDRESS
        iterator = cccl_iterator_t(value_type=type_info(layout.dtype), state=state)
        if layout.kind == "pointer":
            return iterator
        # Messages name an iterator's files after this function.
        stem = next((function.name for function in layout.functions()), "cccl_py")
        name = f"{stem}_iterator{index}"
        iterator.type, iterator.alignment = _abi.ITERATOR_KIND, WORD
        if self._host and all(function.is_llvm() for function in layout.functions()):
            iterator.advance = self._host.advance(ADVANCE.name, {})
            iterator.dereference, iterator.size = self._host.dereference(layout, name, output)
            return iterator
        dereference, iterator.size, callees = iterator_code(layout, name, output)
        if self._host and callees:
            iterator.advance = self._host.advance(name, callees)
        else:
            iterator.advance = self._describe(ADVANCE)
        checks = (
            self.checks.of_callee(each.detail, (each.parts[0].dtype, each.dtype))
            for each in (layout.transforms() if self._checked else ())
        )
        self._add_checks(dereference, "".join(checks))
        iterator.dereference = self._describe(dereference)
        return iterator


def _as_built_iterator(built: cccl_iterator_t) -> bytes:
    # Functions with no name or code mean "as built", also for another release's blob.
    iterator = cccl_iterator_t.from_buffer_copy(built)
    iterator.advance = iterator.dereference = cccl_op_t()
    return bytes(iterator)


def _as_built_operator(built: cccl_op_t) -> bytes:
    if built.type != _abi.STATEFUL:
        return bytes(cccl_op_t())
    return bytes(cccl_op_t(_abi.STATEFUL, size=built.size, alignment=built.alignment))


def _release(cleanup: Any, build: ctypes.Structure, workspace: c_void_p, process: int) -> None:
    if process == os.getpid():
        lib.cccl_workspace_destroy(workspace)
        call(cleanup, byref(build))


class Program:
    """Compiled for one spec, one layout of each argument, and one architecture."""

    def __init__(self, spec: Spec, c_call: CCall, about: Call, cc: int, blob: bytes | None) -> None:
        self._spec, self._c_call, self._about, self.cc = spec, c_call, about, cc
        self._device, self._workspace = _abi.HOST, c_void_p()
        # That of the library whose arrays it runs on.
        self.current_stream: Callable[[int], int] | None = None
        self._prefix, self.build = f"cccl_device_{c_call.family}", c_call.build_type()
        cleanup = getattr(lib, f"{self._prefix}_cleanup")
        weakref.finalize(
            self, _release, cleanup, self.build, self._workspace, os.getpid()
        ).atexit = False

        self.descriptors = Descriptors(spec, c_call, checked=not blob)
        if blob:
            self._call("deserialize", blob, c_size_t(len(blob)))
        else:
            self._compile_with_checks()
        self.may_go_stale = any(each.may_read_own_headers() for each in self.descriptors.functions)

    def has_code_of(self, other: Self) -> bool:
        mine, others = (
            ctypes.string_at(each.payload, each.payload_size) for each in (self.build, other.build)
        )
        return mine == others

    def load(self, device: int, kept_bytes: int) -> Self:
        self._device = device
        _native.load(
            address_of(f"{self._prefix}_load"), ctypes.addressof(self.build), device, adopt
        )
        call(lib.cccl_workspace_create, byref(self._workspace), c_size_t(kept_bytes))
        return self

    def launcher(
        self,
        c_call: CCall,
        allocate: Callable[[int, Any, int], tuple[Any, int]],
        explain: Callable[[int, Any], Error],
        result_bytes: int,
        wait: bool,
    ) -> object:
        """For the extension, while this program lives. `c_call` may have other parameters."""
        name, accumulator = f"cccl_device_{c_call.run}", self._spec.accumulator
        iterators = zip(self.descriptors.iterators, c_call.iterators, strict=True)
        dtypes = c_call.values if accumulator is None else (accumulator,)
        values = (_abi.cccl_value_t * 3)(*(_abi.cccl_value_t(type_info(each)) for each in dtypes))
        return _native.prepare(
            name,
            address_of(name),
            ctypes.addressof(self.build),
            bytes(self.build.handle),
            [
                (
                    _as_built_iterator(built),
                    -1 if source is None else source,
                    first,
                    layout.kind == "last",
                    layout.kind == "position",
                )
                for built, (layout, source, _, first) in iterators
            ],
            list(map(_as_built_operator, self.descriptors.operators)),
            bytes(values),
            self._device,
            self._workspace.value or 0,
            allocate,
            explain,
            result_bytes,
            wait,
        )

    def synchronize(self, stream: int | None) -> None:
        """Waits for the stream, and fails if a run of this build has. Others' failures are left."""
        if stream is None:
            stream = self.current_stream(self._device) if self.current_stream else 0
        _native.synchronize(
            bytes(self.build.handle), self._device, stream, partial(adopt, about=self._about)
        )

    def serialize(self) -> bytes:
        buffer, size = c_void_p(), c_size_t()
        self._call("serialize", byref(buffer), byref(size))
        try:
            return ctypes.string_at(buffer, size.value)
        finally:
            lib.cccl_serialization_buffer_free(buffer)

    def _call(self, step: str, *arguments: object) -> None:
        call(getattr(lib, f"{self._prefix}_{step}"), byref(self.build), *arguments)

    def _compile_with_checks(self) -> None:
        functions = self.descriptors.functions
        if self.cc == _abi.CC_HOST and not all(p.is_source for f in functions for p in f.pieces):
            raise UnsupportedError(
                "LTO-IR runs only on the GPU, but the data is in host memory",
                hint="write the operator in C++ or Python, or move the data to the GPU",
                argument="op",
            )
        operators = self.descriptors.callers_functions
        _clashes.refuse_macro_clash(operators)
        _clashes.refuse_header_clash(operators)
        _clashes.refuse_redefinition(operators)
        try:
            self._compile_or_blame()
        except CompilationError as error:
            _clashes.explain_name_clash(operators, error)
            raise

    def _compile_or_blame(self) -> None:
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
        self.descriptors = Descriptors(self._spec, self._c_call, checked=False)
        self._compile()
        raise mismatch

    def _compile(self) -> None:
        descriptors = self.descriptors
        function = getattr(lib, f"cccl_device_{self._c_call.variant}_compile")
        arguments = *descriptors.iterators, *descriptors.operators, *self._c_call.settings
        if self._c_call.arrange:
            arguments = self._c_call.arrange(*arguments)
        target = (self.cc, 0) if self.cc == _abi.CC_HOST else divmod(self.cc, 10)
        paths = (None,) * 4
        arguments = byref(self.build), *arguments, *target, *paths, byref(descriptors.config)
        _native.interruptible(partial(call, function, *arguments, about=self._about))
