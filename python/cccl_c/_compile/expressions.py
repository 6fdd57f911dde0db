"""A call as an expression over a graph's inputs, from which each run makes its arguments again."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from types import CellType, CodeType, FunctionType
from typing import Any, Literal, NamedTuple, TypeAlias

from .._cpp import DeviceFunction
from .._iterators import Iterator
from .._operators import Operator


class Inputs(NamedTuple):
    """The arguments of a custom operator."""

    read: Sequence[Any]
    written: Sequence[Any]
    integers: Sequence[Any]


@dataclass(frozen=True)
class Constant:
    value: Any

    def __repr__(self) -> str:
        if not isinstance(code := self.value, CodeType):
            return repr(self.value)
        # Its own text has its address, which would keep other processes from sharing a cache.
        constants = list(map(Constant, code.co_consts))
        return repr((code.co_filename, code.co_firstlineno, code.co_code, code.co_names, constants))


@dataclass(frozen=True)
class Input:
    group: Literal["read", "written", "integers"]
    index: int
    # What the caller passed. All but an integer travel as a tensor.
    form: Literal["tensor", "numpy", "float", "bytes", "int"]

    def of(self, inputs: Inputs) -> Any:
        return getattr(inputs, self.group)[self.index]


@dataclass(frozen=True)
class Call:
    function: Callable[..., Any] = field(repr=False)
    name: str  # for an iterator, its kind
    operands: dict[str, "Expression"]
    is_iterator: bool = False


Expression: TypeAlias = Constant | Input | Call

_FROM_INPUT: dict[str, Callable[[Any], Any]] = {
    "tensor": lambda tensor: tensor,
    "numpy": lambda tensor: tensor.numpy() if tensor.ndim else tensor.numpy()[()],
    "float": float,
    "bytes": lambda tensor: tensor.numpy().tobytes(),
    "int": int,
}


def evaluate(expression: Expression, inputs: Inputs) -> Any:
    if isinstance(expression, Constant):
        return expression.value
    if isinstance(expression, Input):
        return _FROM_INPUT[expression.form](expression.of(inputs))
    operands = expression.operands.items()
    return expression.function(**{name: evaluate(each, inputs) for name, each in operands})


def fold(expression: Expression) -> Expression:
    """Evaluates now whatever needs no input."""
    if not isinstance(expression, Call):
        return expression
    operands = {name: fold(each) for name, each in expression.operands.items()}
    call = Call(expression.function, expression.name, operands)
    if all(isinstance(each, Constant) for each in operands.values()):
        return Constant(evaluate(call, Inputs((), (), ())))
    return call


def make_sequence(kind: Any, **items: Any) -> Any:
    return getattr(kind, "_make", kind)(items.values())


def make_iterator(kind: str, /, **settings: Any) -> Iterator:
    return Iterator(kind, *settings.values())


def make_operator(function: DeviceFunction, state: bytes = b"") -> Operator:
    operator = object.__new__(Operator)
    operator._function, operator._state = function, state
    return operator


def make_function(
    code: CodeType, module: str, defaults: Any, closure: Any, names: dict[str, Any]
) -> FunctionType:
    cells = tuple(map(CellType, closure.values()))
    return FunctionType(code, names | {"__name__": module}, None, defaults, cells)
