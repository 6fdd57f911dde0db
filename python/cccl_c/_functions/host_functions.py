"""The host functions of one build on the CPU that has a Python function in it."""

import ctypes
from typing import Any

from .. import _abi, _cpp
from .._abi import cccl_op_t
from .._cpp import DeviceFunction
from .._description import CCall
from .._dtypes import DType
from .._layouts import ArgumentLayout
from .._operators import TypedOperator
from . import iterators, jit, loops


def _generated(function: DeviceFunction, op: TypedOperator) -> str | None:
    """The body of a function that the package would otherwise write in C++."""
    if function == _cpp.ALWAYS:
        return "  store i8 1, ptr %result\n  ret i1 true\n"
    if function == _cpp.copy(op.operands[0]):
        return loops.copy("%result", "%first", op.operands[0].itemsize) + "  ret i1 true\n"
    return None


def _on_a_copy(function: DeviceFunction, dtype: DType) -> str:
    return (
        f"{loops.local('%changed', dtype)}{loops.copy('%changed', '%first', dtype.itemsize)}"
        f"  %succeeded = call i1 @{function.name}(ptr %state, ptr %changed, ptr null, ptr null)\n"
        "  br i1 %succeeded, label %store, label %end\nstore:\n"
        f"{loops.copy('%result', '%changed', dtype.itemsize)}  br label %end\nend:\n"
        "  ret i1 %succeeded\n"
    )


class HostFunctions:
    """Collects them, to compile them together. Their descriptors are whole after `link`."""

    def __init__(self) -> None:
        self._text = ""
        self._functions: dict[DeviceFunction, None] = {}
        self._symbols: list[str] = []
        self._code: Any = None

    def _symbol(self) -> str:
        self._symbols.append(f"cccl_entry{len(self._symbols)}")
        return self._symbols[-1]

    def _describe(
        self, name: str, is_loop: bool, state: tuple[int, int] | None = None
    ) -> cccl_op_t:
        """Of the latest symbol, whose number stands in for its address."""
        size, alignment = state or (0, 1)
        return cccl_op_t(
            _abi.STATEFUL if state else _abi.STATELESS,
            name.encode(),
            code_size=len(self._symbols) - 1,
            code_type=_abi.OP_HOST_LOOP if is_loop else _abi.OP_HOST_FUNCTION,
            size=size,
            alignment=alignment,
        )

    def operator(self, op: TypedOperator, c_call: CCall) -> cccl_op_t | None:
        """None if it is C++."""
        function, result = op.code, op.result
        assert isinstance(function, DeviceFunction)
        name, body = function.name, _generated(function, op)
        if not function.is_llvm() and body is None:
            return None
        symbol = self._symbol()
        if function.is_llvm():
            self._functions[function] = None
        if c_call.adapter:
            body, result = _on_a_copy(function, op.operands[0]), op.operands[0]
        if body is not None:
            function = function._replace(name=f"{symbol}.one")
            self._text += loops.element_function(function.name, body)
        if sorts := "sort" in c_call.family:  # a merge makes one call at a time
            self._text += loops.plain(symbol, function.name, bool(function.state), 2)
        else:
            folds = c_call.family not in ("transform", "for") and not op.is_predicate
            self._text += loops.loop(symbol, function, op.operands, result, folds)
        return self._describe(name, not sorts, function.state)

    def advance(self, name: str, callees: dict[int, DeviceFunction]) -> cccl_op_t:
        """`callees` are the Python functions that an iterator in C++ calls, by word of state."""
        symbol = self._symbol()
        names = {word: f"{symbol}.callee{word}" for word in callees}
        for word, function in callees.items():
            self._functions[function] = None
            self._text += loops.plain(names[word], function.name, bool(function.state), 1)
        self._text += iterators.advance(symbol, names)
        return self._describe(name, False)

    def dereference(self, layout: ArgumentLayout, name: str, output: bool) -> tuple[cccl_op_t, int]:
        """And the size of the iterator's state."""
        self._functions |= dict.fromkeys(layout.functions())
        text, size = iterators.dereference(layout, self._symbol(), output)
        self._text += text
        return self._describe(name, True), size

    def link(self, descriptors: list[cccl_op_t]) -> bool:
        """False if there are none."""
        if not self._symbols:
            return False
        declarations = "".join(
            f"declare i1 @{f.name}(ptr, ptr, ptr, ptr)\n" for f in self._functions
        )
        self._code = jit.link(
            declarations + self._text,
            tuple(function.pieces[-1].code for function in self._functions),
            tuple(self._symbols),
            not any(function.has_trait("local") for function in self._functions),
        )
        for op in descriptors:
            if op.code_type in (_abi.OP_HOST_FUNCTION, _abi.OP_HOST_LOOP):
                address = self._code[self._symbols[op.code_size]]
                op.code, op.code_size = ctypes.c_char_p(address), 0
        return True
