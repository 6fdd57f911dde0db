"""Puts checks into a function: of indices, fields and writes, and for a cancelled run."""

import operator
from typing import Any

from .bindings import Array, Binding, Constant, Number
from .editor import Editor, assigned
from .emitter import Refusal
from .hooks import Hooks, at
from .writes import Source, Writes, is_a, is_constant


class Checker(Editor):
    """`captured` has what calls of hooks give, by their id."""

    def __init__(
        self, function: Any, hooks: Hooks, root: Binding, captured: dict[int, Source]
    ) -> None:
        super().__init__(function, hooks)
        self._captured = captured
        self._labels: dict[int, str] = {}  # of constants, by their id
        self._note_labels(root)
        self.written: set[int] = set()  # the ordinals of arrays

    def run(self) -> None:
        writes = Writes(list(self.edit()), self._captured, self.definition)
        for statement in self.edit():
            self._check_write(writes.of(statement))
            self._check_constant(assigned(statement))
            self._add_checks(statement, writes)
        if not self.backend.on_gpu:
            self._add_polls(self.graph())

    def _note_labels(self, part: Any) -> None:
        if isinstance(part, Constant):
            self._labels[id(part.value)] = part.label
        elif isinstance(part, tuple):
            for each in part:
                self._note_labels(each)

    def _check_write(self, targets: set[Source]) -> None:
        for target in targets:
            problem = f"writes to {target.label} {at(self.loc)}, which"
            if isinstance(target, Number) or target.is_list:
                self.refuse(f"{problem} it has only a copy of", "keep that in an array")
                continue
            self.written.add(target.ordinal)
            if not target.is_writable or (target.on_host and self.backend.on_gpu):
                self.refuse(
                    f"{problem} is read-only, byte-swapped, or a copy for a GPU or for Dask",
                    "capture a writable array on the device of the data",
                )

    def _check_constant(self, value: Any) -> None:
        if not is_constant(value) or id(value.value) not in self._labels:
            return
        if not self.backend.has_type(value.value):
            label, kind = self._labels[id(value.value)], type(value.value).__name__
            where = "" if "cccl_c/_functions" in self.loc.filename else f" {at(self.loc)}"
            self.refuse(
                f"cannot be compiled{where}: {label} is a {kind} that Numba does not know",
                "work its value out beforehand, or write it as a plain function",
            )
            value.value = None

    def _add_checks(self, statement: Any, writes: Writes) -> None:
        hooks, loc = self.hooks, statement.loc
        value = assigned(statement)
        op = getattr(value, "op", "")
        if op == "getattr" and not self._is_library(value.value):
            self.hook(hooks.check_field(value.attr, loc), value.value)
        elif is_a(statement, "SetAttr"):
            self.hook(hooks.check_field(statement.attr, loc), statement.target)
        elif op == "getitem" and not self._is_library(value.value):
            self._check_subscript(value.value, value.index)
        elif is_a(statement, "SetItem"):
            self._check_subscript(statement.target, statement.index)
        elif op == "exhaust_iter":
            value.value = self.hook(hooks.unpack(), value.value)
        elif op == "call" and writes.is_atomic(value):
            self._check_subscript(value.args[0], value.args[1])
        elif op == "call":
            self._check_call(value)
        elif op in ("binop", "inplace_binop") and value.fn is not operator.contains:
            self._check_arithmetic(value)

    def _check_arithmetic(self, value: Any) -> None:
        if value.op == "inplace_binop":
            self.hook(self.hooks.check_update(self.loc), value.lhs)
        for operand in (value.lhs, value.rhs):
            found = self._captured.get(id(self.definition(operand)))
            if isinstance(found, Array) and found.is_list:
                self.refuse(
                    f"computes with all of {found.label} {at(self.loc)}, which it has as an array",
                    "capture the result, or a NumPy array",
                )

    def _is_library(self, variable: Any) -> bool:
        found = self.definition(variable)
        while getattr(found, "op", "") == "getattr":
            found = self.definition(found.value)
        return is_constant(found)

    def _check_subscript(self, array: Any, index: Any) -> None:
        key = self.definition(index)
        if is_constant(key) and isinstance(key.value, str):
            self.hook(self.hooks.check_field(key.value, self.loc), array)
            return
        label = getattr(self._captured.get(id(self.definition(array))), "label", "an array")
        self.hook(self.hooks.check_index(label, self.loc), array, index)

    def _check_call(self, call: Any) -> None:
        function = self.definition(call.func)
        if is_a(function, "Global") and function.name == "exception_check":
            raise Refusal(f"has a try {at(call.loc)}", "test for the case with if instead")
        elif is_a(function, "Global") and function.value is print and not self.backend.on_gpu:
            problem = f"prints {at(call.loc)}, which it cannot do on the CPU"
            self.hook(self.hooks.refuse(problem, "raise an exception that shows the value"))

    def _add_polls(self, graph: Any) -> None:
        starts = [self.function.blocks[header].body[0] for header in graph.loops()]
        for statement in self.edit():
            if any(statement is each for each in starts):
                self.hook(self.hooks.poll())
