"""Makes one function in Numba's IR of an operator and its helpers, with hooks in place.

Numba would compile captured values as constants, check no index, and lose the place of a `raise`.
"""

import builtins
import inspect
from collections import defaultdict
from dataclasses import dataclass
from types import CellType, FunctionType
from typing import Any

from .._errors import TypeMismatchError
from .bindings import Array, Binding, Constant, Function, Items, Number, Parts
from .bytecode import without_formats
from .checks import Checker
from .editor import Editor, assigned, used_in
from .emitter import Refusal
from .hooks import Hooks, at
from .messages import Message
from .writes import Source, is_a, is_constant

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


class _Rewriter(Editor):
    def run(self, root: Binding) -> set[int]:
        """Gives the ordinals of the arrays that the function assigns to."""
        while self._follow_parts() or self._inline_a_call():
            pass
        self._drop_unreachable()
        self._refuse_other_uses()
        self._captured: dict[int, Source] = {}  # what calls of hooks give, by their id
        for statement in self.edit():
            self._load_captured(statement)
        spent = [each for statement in self.edit() for each in self._replace_raise(statement)]
        for statement in self.edit():
            if any(assigned(statement) is each for each in spent):
                statement.value = self.ir.Const(None, statement.loc)
        checker = Checker(self.function, self.hooks, root, self._captured)
        checker.run()
        if self.backend.on_gpu and any(dtype.names for dtype in self.hooks.role.operands):
            self._merge_by_value(self.graph())
        self.note_definitions()
        return checker.written

    def _binding(self, variable: Any) -> Any:
        return _binding_in(self.definition(variable))

    def _follow_parts(self) -> bool:
        """Turns `settings.rate` into what it stands for."""
        has_changed = False
        for statement in self.edit():
            value = assigned(statement)
            op = getattr(value, "op", "")
            if (
                op not in ("getattr", "getitem")
                or type(whole := self._binding(value.value)) is not Parts
            ):
                continue
            index: Any = None if op == "getattr" else self.definition(value.index)
            step = (
                (True, value.attr)
                if op == "getattr"
                else (False, is_a(index, "Const") and index.value)
            )
            for known, part in whole.parts:
                if known == step and type(known[1]) is type(step[1]):
                    statement.value, has_changed = self.constant(_stand_in(part)), True
        return has_changed

    def _inline_a_call(self) -> bool:
        for block in self.function.blocks.values():
            for index, statement in enumerate(block.body):
                call = assigned(statement)
                if (
                    getattr(call, "op", "") == "call"
                    and type(found := self._binding(call.func)) is Function
                ):
                    self._inline(block, index, found)
                    return True
        return False

    def _inline(self, block: Any, index: int, function: Function) -> None:
        call, (callee, signature) = block.body[index].value, _with_stand_ins(function)
        self.new, self.scope, self.loc = [], block.scope, call.loc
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
                each if is_a(each, "Var") else self.assign(self.constant(_stand_in(each)))
                for each in given.arguments.values()
            ],
        )
        block.body[index:index] = self.new
        index += len(self.new)
        self.backend.inline(self.function, callee.__globals__, block, index, callee)

    def _drop_unreachable(self) -> None:
        """Such as what follows a helper that always raises."""
        for label in self.graph().dead_nodes():
            del self.function.blocks[label]

    def _refuse_other_uses(self) -> None:
        """Objects and functions have no value in compiled code."""
        problems: dict[str, str] = {}
        assignments = [each for each in self.edit() if is_a(each, "Assign")]
        for each in assignments:
            binding = _binding_in(each.value)
            if problem := _problem_with(binding):
                problems[each.target.name] = problem
                each.value = self.ir.Const(None, each.loc)
        aliases = [each for each in assignments if is_a(each.value, "Var")]
        while found := [
            x for x in aliases if x.value.name in problems and x.target.name not in problems
        ]:
            problems |= {each.target.name: problems[each.value.name] for each in found}
        for statement in self.edit():
            for used in used_in(statement):
                if used.name in problems:
                    problem = f"cannot be compiled {at(statement.loc)}: {problems[used.name]}"
                    self.refuse(problem, _CAPTURE_HINT)

    def _load_captured(self, statement: Any) -> None:
        if is_a(statement, "Assign") and (binding := _binding_in(statement.value)) is not None:
            statement.value = self._value_of(binding)

    def _value_of(self, binding: Binding | int) -> Any:
        if isinstance(binding, int):
            return self.constant(self.hooks.intrinsic) if binding < 0 else self.hook_call(binding)
        if isinstance(binding, Number | Array):
            load: Any = self.hooks.array if isinstance(binding, Array) else self.hooks.number
            call = self.hook_call(load(binding))
            self._captured[id(call)] = binding
            return call
        if isinstance(binding, Items):
            items = [self.assign(self._value_of(each)) for each in binding.items]
            is_plain = binding.kind is tuple
            return (
                self.ir.Expr.build_tuple(items, self.loc)
                if is_plain
                else self.call(binding.kind, items)
            )
        assert isinstance(binding, Constant)
        return self.constant(binding.value)

    def _replace_raise(self, statement: Any) -> list[Any]:
        """Gives the expressions that are needed no more."""
        if not is_a(statement, "Raise"):
            return []
        message = Message(statement.exception, self.definition)
        if not message.is_understood:
            raise Refusal(
                f"raises something {at(statement.loc)} that cannot be compiled",
                'name the class in the statement, as in raise ValueError(f"{x} is negative")',
            )
        failed = self.hook(self.hooks.fail(message.texts, statement.loc), *message.values)
        cast = self.assign(self.ir.Expr.cast(failed, self.loc))
        self.new.append(self.ir.Return(cast, self.loc))
        # A constant with a name of its own may have other uses.
        return [
            each
            for each in message.spent
            if is_a(each, "Expr") or (is_a(each, "Global") and isinstance(each.value, type))
        ]

    def _merge_by_value(self, graph: Any) -> None:
        """Numba's records are pointers, and `a if c else b` would keep both out of registers.

        So such a variable gets a copy, where nothing could tell: no record changes, and it is not
        assigned again once it has been read.
        """
        reads: dict[str, list[tuple[int, int]]] = defaultdict(list)
        writes: dict[str, list[tuple[int, int]]] = defaultdict(list)
        for label, block in self.function.blocks.items():
            for index, statement in enumerate(block.body):
                value = assigned(statement)
                is_opaque = is_constant(value) and hasattr(value.value, "py_func")
                if is_opaque or is_a(statement, "SetAttr", "SetItem"):
                    return
                if value is not None:
                    writes[statement.target.name].append((label, index))
                for each in [value] if is_a(value, "Var") else used_in(statement):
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
        for statement in self.edit():
            if is_a(statement, "Assign") and statement.target.name in homes:
                value = self.assign(statement.value)
                statement.value = self.hook_call(homes[statement.target.name], value)


def _binding_in(value: Any) -> Any:
    is_captured = is_constant(value) and type(value.value) is _Captured
    return value.value.binding if is_captured else None


def _problem_with(binding: Any) -> str | None:
    if type(binding) is Function:
        return f"{binding.code.code.co_qualname} can only be called, or passed to a helper"
    if type(binding) is Items:
        return next(filter(None, map(_problem_with, binding.items)), None)
    return binding.problem if type(binding) is Parts else None


def rewrite(name: str, root: Binding, hooks: Hooks) -> tuple[Any, tuple[int, ...]]:
    """And the ordinals of the arrays that it assigns to."""
    function = hooks.backend.compiler.run_frontend(_entry(name, root, hooks))
    return function, tuple(sorted(_Rewriter(function, hooks).run(root)))
