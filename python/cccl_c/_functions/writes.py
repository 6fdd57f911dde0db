"""Which captured values a function assigns to, read from Numba's IR."""

from collections.abc import Callable, Iterable
from typing import Any

from .bindings import Array, Number

Source = Array | Number

# Expressions whose result may share the memory of their `value`, and functions of their arguments.
_PARTS = {"getitem", "static_getitem", "getattr", "cast"}
_PARTS |= {"getiter", "iternext", "pair_first", "exhaust_iter"}
_VIEWS = (
    "reshape",
    "ravel",
    "view",
    "transpose",
    "swapaxes",
    "asarray",
    "enumerate",
    "zip",
    "next",
)
_CHANGING_METHODS = "fill", "sort"


def is_a(node: Any, *names: str) -> bool:
    """numba-cuda mixes Numba's classes with copies of its own."""
    return type(node).__name__ in names


def is_constant(node: Any) -> bool:
    """Whether its `value` is known while compiling."""
    return is_a(node, "Global", "FreeVar", "Const")


def name_of(node: Any) -> str:
    """That of a global or an attribute."""
    if getattr(node, "op", "") == "getattr":
        return str(node.attr)
    return str(node.name) if is_a(node, "Global", "FreeVar") else ""


class Writes:
    """`captured` has what some expressions give, by their id. `definition` is a variable's."""

    def __init__(
        self,
        statements: Iterable[Any],
        captured: dict[int, Source],
        definition: Callable[[Any], Any],
    ) -> None:
        self._definition = definition
        assignments = [each for each in statements if is_a(each, "Assign")]
        self._sources: dict[str, set[Source]] = {each.target.name: set() for each in assignments}
        for each in assignments:
            if id(each.value) in captured:
                self._sources[each.target.name].add(captured[id(each.value)])
        has_grown = bool(captured)
        while has_grown:
            has_grown = False
            for each in assignments:
                known = self._sources[each.target.name]
                for whole in self._wholes(each.value):
                    has_grown |= not known >= (more := self._sources.get(whole.name, set()))
                    known |= more

    def _wholes(self, value: Any) -> list[Any]:
        """The variables whose memory it may share."""
        op = getattr(value, "op", "")
        if op == "call" and name_of(self._definition(value.func)) in _VIEWS:
            return [value.func, *value.args]
        if op == "build_tuple":
            return list(value.items)
        return [value] if is_a(value, "Var") else [value.value] if op in _PARTS else []

    def is_atomic(self, call: Any) -> bool:
        function = self._definition(call.func)
        is_method = getattr(function, "op", "") == "getattr" and len(call.args) > 2
        return is_method and name_of(self._definition(function.value)) == "atomic"

    def of(self, statement: Any) -> set[Source]:
        target = statement.target if is_a(statement, "SetItem", "SetAttr") else None
        if is_a(statement, "Assign") and getattr(call := statement.value, "op", "") == "call":
            if self.is_atomic(call):
                target = call.args[0]
            elif name_of(self._definition(call.func)) in _CHANGING_METHODS:
                target = call.func
        return set() if target is None else self._sources.get(target.name, set())
