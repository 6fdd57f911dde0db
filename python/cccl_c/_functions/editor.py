"""Changes a function in Numba's IR, statement by statement."""

from collections.abc import Iterator
from typing import Any

from .hooks import Hooks
from .writes import is_a


class Editor:
    def __init__(self, function: Any, hooks: Hooks) -> None:
        self.backend, self.ir, self.function, self.hooks = (
            hooks.backend,
            hooks.backend.ir,
            function,
            hooks,
        )
        self.new: list[Any] = []  # statements that go before the one at hand
        self.scope: Any = None
        self.loc: Any = None

    def note_definitions(self) -> None:
        self.function._definitions = self.backend.ir_utils.build_definitions(self.function.blocks)

    def edit(self) -> Iterator[Any]:
        """Each statement. What is assigned meanwhile goes before it."""
        self.note_definitions()
        for block in self.function.blocks.values():
            self.new, self.scope = [], block.scope
            for statement in block.body:
                self.loc = statement.loc
                yield statement
                if not (self.new and self.new[-1].is_terminator):
                    self.new.append(statement)
            block.body = self.new

    def assign(self, value: Any) -> Any:
        variable = self.scope.redefine("$cccl", self.loc)
        self.new.append(self.ir.Assign(value, variable, self.loc))
        return variable

    def constant(self, value: Any) -> Any:
        return self.ir.Global(getattr(value, "__name__", "captured"), value, self.loc)

    def call(self, function: Any, arguments: list[Any]) -> Any:
        return self.ir.Expr.call(self.assign(self.constant(function)), arguments, (), self.loc)

    def hook_call(self, index: int, *arguments: Any) -> Any:
        first, none = (self.assign(self.ir.Const(each, self.loc)) for each in (index, None))
        return self.call(self.hooks.intrinsic, [first, *arguments, none, none][:3])

    def hook(self, index: int, *arguments: Any) -> Any:
        return self.assign(self.hook_call(index, *arguments))

    def refuse(self, problem: str, hint: str) -> None:
        self.hook(self.hooks.refuse(problem, hint))

    def definition(self, variable: Any) -> Any:
        """None if there are several."""
        seen = set()
        while is_a(variable, "Var") and variable.name not in seen:
            seen.add(variable.name)
            found = self.function._definitions.get(variable.name, ())
            variable = found[0] if len(found) == 1 else None
        return variable

    def graph(self) -> Any:
        return self.backend.analysis.compute_cfg_from_blocks(self.function.blocks)


def assigned(statement: Any) -> Any:
    return statement.value if is_a(statement, "Assign") else None


def used_in(statement: Any) -> Any:
    """The variables, but for one that is only given another name."""
    value = statement.value if is_a(statement, "Assign") else statement
    return value.list_vars() if hasattr(value, "list_vars") else ()
