"""Makes one function in Numba's IR of an operator and its helpers, with hooks in place.

Numba would compile captured values as constants, check no index, and lose the place of a `raise`.
"""

import builtins
import inspect
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from types import CellType, FunctionType
from typing import Any

from .._errors import TypeMismatchError
from .backends import Backend
from .bindings import Array, Binding, Constant, Function, Items, Number, Parts
from .bytecode import without_formats
from .emitter import Refusal
from .hooks import Hooks, at
from .messages import Message

_CAPTURE_HINT = "a function can capture numbers, arrays, tuples of those, and other functions"


@dataclass(eq=False)
class _Captured:
    """Stands for an outside value, or for the hook with that index."""

    binding: Binding | int


def _stand_in(binding: Binding) -> Any:
    return binding.value if isinstance(binding, Constant) else _Captured(binding)


def _with_stand_ins(function: Function) -> tuple[FunctionType, inspect.Signature]:
    """And its signature. It takes all arguments by position, since Numba misplaces others."""
    code, raw = function.code, without_formats(function.code.code)
    scope = dict(zip(code.globals, map(_stand_in, function.globals), strict=True))
    scope |= {"__builtins__": builtins, "__name__": __name__}
    cells = tuple(CellType(_stand_in(each)) for each in function.closure)
    original = FunctionType(raw, scope, None, function.defaults or None, cells)
    original.__kwdefaults__ = dict(function.keyword_defaults)
    raw = raw.replace(co_argcount=raw.co_argcount + raw.co_kwonlyargcount, co_kwonlyargcount=0)
    if raw.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS | inspect.CO_GENERATOR):
        raise Refusal(
            f"needs {raw.co_name}, which has *args, **kwargs or yield",
            "name each parameter, and return one value",
        )
    return FunctionType(raw, scope, None, None, cells), inspect.signature(original)


def _entry(name: str, root: Binding, hooks: Hooks) -> Any:
    function, finish = _stand_in(root), hooks.finish()
    first, *rest = (_Captured(hooks.operand(i)) for i in range(len(hooks.role.operands)))
    second, hook = rest[0] if rest else None, _Captured(-1)

    def unary(state: Any, a: Any, b: Any, result: Any, numbers: Any) -> Any:
        return hook(finish, function(first), None)  # type: ignore[operator]

    def binary(state: Any, a: Any, b: Any, result: Any, numbers: Any) -> Any:
        return hook(finish, function(first, second), None)  # type: ignore[operator]

    entry = binary if rest else unary
    entry.__name__ = entry.__qualname__ = name
    return entry


class _Rewriter:
    def __init__(self, backend: Backend, function: Any, hooks: Hooks) -> None:
        self.backend, self.ir, self.function, self.hooks = backend, backend.ir, function, hooks
        self._new: list[Any] = []  # statements that go before the one at hand
        self._scope: Any = None
        self._loc: Any = None
        self._labels: dict[int, str] = {}  # of the arrays that calls of hooks give, by their id

    def run(self) -> None:
        while self._follow_parts() or self._inline_a_call():
            pass
        self._drop_unreachable()
        self._refuse_other_uses()
        for statement in self._edit():
            self._load_captured(statement)
        spent = [each for statement in self._edit() for each in self._replace_raise(statement)]
        for statement in self._edit():
            if any(getattr(statement, "value", self) is each for each in spent):
                statement.value = self.ir.Const(None, statement.loc)
            self._add_checks(statement)
        graph = self.backend.analysis.compute_cfg_from_blocks(self.function.blocks)
        if not self.backend.on_gpu:
            self._add_polls(graph)
        elif any(dtype.names for dtype in self.hooks.role.operands):
            self._merge_by_value(graph)
        self._note_definitions()

    def _note_definitions(self) -> None:
        self.function._definitions = self.backend.ir_utils.build_definitions(self.function.blocks)

    def _edit(self) -> Iterator[Any]:
        """Each statement. What is assigned meanwhile goes before it."""
        self._note_definitions()
        for block in self.function.blocks.values():
            self._new, self._scope = [], block.scope
            for statement in block.body:
                self._loc = statement.loc
                yield statement
                if not (self._new and self._new[-1].is_terminator):
                    self._new.append(statement)
            block.body = self._new

    def _assign(self, value: Any) -> Any:
        variable = self._scope.redefine("$cccl", self._loc)
        self._new.append(self.ir.Assign(value, variable, self._loc))
        return variable

    def _global(self, value: Any) -> Any:
        return self.ir.Global(getattr(value, "__name__", "captured"), value, self._loc)

    def _call(self, function: Any, arguments: list[Any]) -> Any:
        return self.ir.Expr.call(self._assign(self._global(function)), arguments, (), self._loc)

    def _hook_call(self, index: int, *arguments: Any) -> Any:
        first, none = (self._assign(self.ir.Const(each, self._loc)) for each in (index, None))
        return self._call(self.hooks.intrinsic, [first, *arguments, none, none][:3])

    def _hook(self, index: int, *arguments: Any) -> Any:
        return self._assign(self._hook_call(index, *arguments))

    def _definition(self, variable: Any) -> Any:
        """None if there are several."""
        seen = set()
        while _is(variable, "Var") and variable.name not in seen:
            seen.add(variable.name)
            found = self.function._definitions.get(variable.name, ())
            variable = found[0] if len(found) == 1 else None
        return variable

    def _binding(self, variable: Any) -> Any:
        return _binding_in(self._definition(variable))

    def _follow_parts(self) -> bool:
        """Turns `settings.rate` into what it stands for."""
        has_changed = False
        for statement in self._edit():
            value = _assigned(statement)
            op = getattr(value, "op", "")
            if (
                op not in ("getattr", "getitem")
                or type(whole := self._binding(value.value)) is not Parts
            ):
                continue
            index: Any = None if op == "getattr" else self._definition(value.index)
            step = (
                (True, value.attr)
                if op == "getattr"
                else (False, _is(index, "Const") and index.value)
            )
            for known, part in whole.parts:
                if known == step and type(known[1]) is type(step[1]):
                    statement.value, has_changed = self._global(_stand_in(part)), True
        return has_changed

    def _inline_a_call(self) -> bool:
        for block in self.function.blocks.values():
            for index, statement in enumerate(block.body):
                call = _assigned(statement)
                if (
                    getattr(call, "op", "") == "call"
                    and type(found := self._binding(call.func)) is Function
                ):
                    self._inline(block, index, found)
                    return True
        return False

    def _inline(self, block: Any, index: int, function: Function) -> None:
        call, (callee, signature) = block.body[index].value, _with_stand_ins(function)
        self._new, self._scope, self._loc = [], block.scope, call.loc
        try:
            if call.vararg or call.varkwarg:
                raise TypeError("* and ** cannot be compiled")
            keywords = dict(function.keywords) | dict(call.kws)
            given = signature.bind(*function.arguments, *call.args, **keywords)
        except TypeError as error:
            if call.loc.filename != __file__:
                problem = f"cannot call {callee.__name__} {at(call.loc)}: {error}"
                raise Refusal(problem, "pass one value for each parameter") from error
            plural = "s" * (len(call.args) != 1)
            raise Refusal(
                f"is given {len(call.args)} operand{plural}: {error}",
                f"give it {len(call.args)} parameter{plural}, and return the result",
                TypeMismatchError,
            ) from error
        given.apply_defaults()
        call.kws, call.args = (
            [],
            [
                each if _is(each, "Var") else self._assign(self._global(_stand_in(each)))
                for each in given.arguments.values()
            ],
        )
        block.body[index:index] = self._new
        index += len(self._new)
        self.backend.inline(self.function, callee.__globals__, block, index, callee)

    def _drop_unreachable(self) -> None:
        """Such as what follows a helper that always raises."""
        graph = self.backend.analysis.compute_cfg_from_blocks(self.function.blocks)
        for label in graph.dead_nodes():
            del self.function.blocks[label]

    def _refuse_other_uses(self) -> None:
        """Objects and functions have no value in compiled code."""
        problems: dict[str, str] = {}
        assignments = [each for each in self._edit() if _is(each, "Assign")]
        for each in assignments:
            binding = _binding_in(each.value)
            if problem := _problem_with(binding):
                problems[each.target.name] = problem
                each.value = self.ir.Const(None, each.loc)
        aliases = [each for each in assignments if _is(each.value, "Var")]
        while found := [
            x for x in aliases if x.value.name in problems and x.target.name not in problems
        ]:
            problems |= {each.target.name: problems[each.value.name] for each in found}
        for statement in self._edit():
            for used in _used_in(statement):
                if used.name in problems:
                    problem = f"cannot be compiled {at(statement.loc)}: {problems[used.name]}"
                    self._hook(self.hooks.refuse(problem, _CAPTURE_HINT))

    def _load_captured(self, statement: Any) -> None:
        if _is(statement, "Assign") and (binding := _binding_in(statement.value)) is not None:
            statement.value = self._value_of(binding)

    def _value_of(self, binding: Binding | int) -> Any:
        if isinstance(binding, int):
            return self._global(self.hooks.intrinsic) if binding < 0 else self._hook_call(binding)
        if isinstance(binding, Number):
            return self._hook_call(self.hooks.number(binding))
        if isinstance(binding, Array):
            call = self._hook_call(self.hooks.array(binding))
            self._labels[id(call)] = binding.label
            return call
        if isinstance(binding, Items):
            items = [self._assign(self._value_of(each)) for each in binding.items]
            is_plain = binding.kind is tuple
            return (
                self.ir.Expr.build_tuple(items, self._loc)
                if is_plain
                else self._call(binding.kind, items)
            )
        assert isinstance(binding, Constant)
        return self._global(binding.value)

    def _replace_raise(self, statement: Any) -> list[Any]:
        """Gives the expressions that are needed no more."""
        if not _is(statement, "Raise"):
            return []
        message = Message(statement.exception, self._definition)
        if not message.is_understood:
            raise Refusal(
                f"raises something {at(statement.loc)} that cannot be compiled",
                'name the class in the statement, as in raise ValueError(f"{x} is negative")',
            )
        failed = self._hook(self.hooks.fail(message.texts, statement.loc), *message.values)
        cast = self._assign(self.ir.Expr.cast(failed, self._loc))
        self._new.append(self.ir.Return(cast, self._loc))
        # A constant with a name of its own may have other uses.
        return [
            each
            for each in message.spent
            if _is(each, "Expr") or (_is(each, "Global") and isinstance(each.value, type))
        ]

    def _add_checks(self, statement: Any) -> None:
        hooks, loc = self.hooks, statement.loc
        value = _assigned(statement)
        op = getattr(value, "op", "")
        if op == "getattr" and not self._is_library(value.value):
            self._hook(hooks.check_field(value.attr, loc), value.value)
        elif _is(statement, "SetAttr"):
            self._hook(hooks.check_field(statement.attr, loc), statement.target)
        elif op == "getitem" and not self._is_library(value.value):
            self._check_subscript(value.value, value.index, False)
        elif _is(statement, "SetItem"):
            self._check_subscript(statement.target, statement.index, True)
        elif op == "exhaust_iter":
            value.value = self._hook(hooks.unpack(), value.value)
        elif op == "call":
            self._check_call(value)

    def _add_polls(self, graph: Any) -> None:
        starts = [self.function.blocks[header].body[0] for header in graph.loops()]
        for statement in self._edit():
            if any(statement is each for each in starts):
                self._hook(self.hooks.poll())

    def _merge_by_value(self, graph: Any) -> None:
        """Numba's records are pointers, and `a if c else b` would keep both out of registers.

        So such a variable gets a copy, where nothing could tell: no record changes, and it is not
        assigned again once it has been read.
        """
        reads: dict[str, list[tuple[int, int]]] = defaultdict(list)
        writes: dict[str, list[tuple[int, int]]] = defaultdict(list)
        for label, block in self.function.blocks.items():
            for index, statement in enumerate(block.body):
                value = _assigned(statement)
                is_opaque = _is(value, "Global", "FreeVar", "Const") and hasattr(
                    value.value, "py_func"
                )
                if is_opaque or _is(statement, "SetAttr", "SetItem"):
                    return
                if value is not None:
                    writes[statement.target.name].append((label, index))
                for each in [value] if _is(value, "Var") else _used_in(statement):
                    reads[each.name].append((label, index))
        homes = {
            name: self.hooks.home()
            for name, places in writes.items()
            if len(places) > 1
            and not any(
                label in graph.descendents(block)
                or graph.in_loops(block)
                or (label == block and index >= position)
                for label, index in places
                for block, position in reads[name]
            )
        }
        for statement in self._edit():
            if _is(statement, "Assign") and statement.target.name in homes:
                value = self._assign(statement.value)
                statement.value = self._hook_call(homes[statement.target.name], value)

    def _is_library(self, variable: Any) -> bool:
        found = self._definition(variable)
        while getattr(found, "op", "") == "getattr":
            found = self._definition(found.value)
        return _is(found, "Global", "FreeVar", "Const")

    def _check_subscript(self, array: Any, index: Any, is_written: bool) -> None:
        key = self._definition(index)
        if _is(key, "Global", "FreeVar", "Const") and isinstance(key.value, str):
            self._hook(self.hooks.check_field(key.value, self._loc), array)
            return
        whole = self._definition(array)
        label = self._labels.get(id(whole), "an array")
        self._hook(self.hooks.check_index(label, self._loc, is_written), array, index)

    def _check_call(self, call: Any) -> None:
        function = self._definition(call.func)
        if getattr(function, "op", "") == "getattr" and len(call.args) > 2:
            owner = self._definition(function.value)
            name = owner.attr if getattr(owner, "op", "") == "getattr" else ""
            if "atomic" in (name, _is(owner, "Global", "FreeVar") and owner.name):
                self._check_subscript(call.args[0], call.args[1], is_written=True)
        elif _is(function, "Global") and function.name == "exception_check":
            raise Refusal(f"has a try {at(call.loc)}", "test for the case with if instead")
        elif _is(function, "Global") and function.value is print and not self.backend.on_gpu:
            problem = f"prints {at(call.loc)}, which it cannot do on the CPU"
            self._hook(self.hooks.refuse(problem, "raise an exception that shows the value"))


def _is(node: Any, *names: str) -> bool:
    """numba-cuda mixes Numba's classes with copies of its own."""
    return type(node).__name__ in names


def _assigned(statement: Any) -> Any:
    return statement.value if _is(statement, "Assign") else None


def _used_in(statement: Any) -> Any:
    """The variables, but for one that is only given another name."""
    value = statement.value if _is(statement, "Assign") else statement
    return value.list_vars() if hasattr(value, "list_vars") else ()


def _binding_in(value: Any) -> Any:
    is_captured = _is(value, "Global", "FreeVar", "Const") and type(value.value) is _Captured
    return value.value.binding if is_captured else None


def _problem_with(binding: Any) -> str | None:
    if type(binding) is Function:
        return (
            f"{binding.code.code.co_name} can only be called, or passed to another Python function"
        )
    if type(binding) is Items:
        return next(filter(None, map(_problem_with, binding.items)), None)
    return binding.problem if type(binding) is Parts else None


def rewrite(backend: Backend, name: str, root: Binding, hooks: Hooks) -> Any:
    function = backend.compiler.run_frontend(_entry(name, root, hooks))
    _Rewriter(backend, function, hooks).run()
    return function
