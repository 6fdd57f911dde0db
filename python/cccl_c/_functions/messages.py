"""The text of a `raise`, read from Numba's IR, since compiled code can build no string."""

import operator
import re
import string
from collections.abc import Callable
from typing import Any

from .writes import is_constant

_PERCENT = re.compile(r"%[-+ #0]*\d*(?:\.\d+)?[a-zA-Z]")


class Message:
    """`definition` gives the one expression that a variable holds, or None."""

    def __init__(self, exception: Any, definition: Callable[[Any], Any]) -> None:
        self._definition = definition
        self.spent: list[Any] = []  # the expressions that served only to build it
        self.texts = [""]
        self.values: list[Any] = []  # one between each two texts; a failure carries two at most
        made = definition(exception)
        is_call = getattr(made, "op", "") == "call"
        kind = self._constant(made.func if is_call else exception)
        self.is_understood = isinstance(kind, type) and issubclass(kind, BaseException)
        if not self.is_understood:
            return
        self.spent += [made, definition(made.func)] if is_call else [made]
        self.texts[0] = kind.__name__
        for index, argument in enumerate([*made.args, *dict(made.kws).values()] if is_call else ()):
            self.texts[-1] += ", " if index else ": "
            self._add(argument)

    def _constant(self, variable: Any) -> Any:
        found = self._definition(variable)
        return found.value if is_constant(found) else self

    def _add(self, variable: Any) -> None:
        made = self._definition(variable)
        if (constant := self._constant(variable)) is not self:
            self.texts[-1] += str(constant)
            self.spent.append(made)
        elif self._add_text(made):
            self.spent.append(made)
        elif len(self.values) < 2:
            self.values.append(variable)
            self.texts.append("")
        else:
            self.texts[-1] += "..."

    def _is_text(self, variable: Any) -> bool:
        made = self._definition(variable)
        if getattr(made, "op", "") == "binop":
            return self._is_text(made.lhs)
        is_call = getattr(made, "op", "") == "call"
        return isinstance(self._constant(variable), str) or (
            is_call and (self._constant(made.func) in (str, repr) or self._format(made) is not None)
        )

    def _format(self, call: Any) -> str | None:
        method = self._definition(call.func)
        is_format = getattr(method, "op", "") == "getattr" and method.attr == "format"
        return text if is_format and isinstance(text := self._constant(method.value), str) else None

    def _add_text(self, made: Any) -> bool:
        """False if the expression builds none."""
        op = getattr(made, "op", "")
        if op == "call" and self._constant(made.func) in (str, repr) and len(made.args) == 1:
            self._add(made.args[0])
        elif op == "call" and (text := self._format(made)) is not None:
            self.spent.append(self._definition(made.func))
            rest, named = iter(made.args), dict(made.kws) | dict(enumerate(made.args))
            for literal, name, *_ in string.Formatter().parse(text):
                self.texts[-1] += literal
                if name is not None:
                    key = int(name) if name.isdigit() else name
                    self._add_any(named.get(key) if name else next(rest, None))
        elif op == "binop" and made.fn is operator.add and self._is_text(made.lhs):
            self._add(made.lhs)
            self._add(made.rhs)
        elif op == "binop" and isinstance(text := self._constant(made.lhs), str):
            items = self._definition(made.rhs)
            rest = iter(items.items if getattr(items, "op", "") == "build_tuple" else [made.rhs])
            for index, literal in enumerate(_PERCENT.split(text.replace("%%", "\0"))):
                if index:
                    self._add_any(next(rest, None))
                self.texts[-1] += literal.replace("\0", "%")
        else:
            return False
        return True

    def _add_any(self, variable: Any) -> None:
        if variable is None:
            self.texts[-1] += "..."
        else:
            self._add(variable)
