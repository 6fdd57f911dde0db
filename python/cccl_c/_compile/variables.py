"""Reads Dynamo's variables into an expression. Dynamo guards whatever is read as a constant."""

import inspect
import itertools
from collections.abc import Callable, Iterable
from functools import cache, partial
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np
import torch
from torch._dynamo import variables
from torch._dynamo.guards import GuardBuilder, install_guard
from torch._dynamo.source import AttrSource
from torch._dynamo.variables.base import VariableTracker

from .._cpp import DeviceFunction
from .._dtypes import leaves, optional_dtype
from .._errors import UnsupportedError
from .._functions.bindings import is_library
from .._functions.bytecode import Uses, analyze
from .._functions.captures import is_known_to_numba
from .._iterators import Iterator, constant, counting, view
from .._operators import Operator
from .expressions import (
    Call,
    Constant,
    Expression,
    Input,
    Inputs,
    make_function,
    make_iterator,
    make_operator,
    make_sequence,
)

_CONSTRUCTORS: dict[str, Callable[..., Any]] = {
    "counting": counting,
    "constant": constant,
    "view": view,
    "Operator": Operator,
    "dtype": lambda dtype: optional_dtype(dtype),
}
_GENERATED = "dtype", "n", "state", "like"
_SETTINGS = {"counting": _GENERATED, "constant": _GENERATED, "view": ("x", "dtype")}
_STATIC = "axis", "dtype", "types"


_numbers = itertools.count()


@cache
def _number(function: DeviceFunction) -> int:
    return next(_numbers)


def _code_number(operator: Operator) -> int:
    return _number(operator._function)


def _state_tensor(operator: Operator) -> Any:
    return torch.frombuffer(bytearray(operator._state), dtype=torch.uint8)


# A guard or a graph's input must be an attribute. With these, a new state needs no new graph.
PROPERTIES = _code_number, _state_tensor
for _getter in PROPERTIES:
    setattr(Operator, _getter.__name__, property(_getter))


def construct(name: str, args: tuple[Any, ...], kwargs: dict[str, Any], attribute: str) -> Any:
    def restored(value: Any) -> Any:  # Dynamo makes arrays of NumPy's scalars
        return value[()] if type(value) is np.ndarray and not value.ndim else value

    made = _CONSTRUCTORS[name](*map(restored, args), **{k: restored(v) for k, v in kwargs.items()})
    return getattr(made, attribute) if attribute else made


class Deferred(VariableTracker):  # type: ignore[misc]
    """A call of `construct`, which is made only if its result leaves the graph."""

    def __init__(self, arguments: list[Any], **fields: Any) -> None:
        super().__init__(**fields)
        self.arguments = arguments

    def python_type(self) -> type:
        return Iterator if self.arguments[0].as_python_constant() in _SETTINGS else object

    def reconstruct(self, codegen: Any) -> None:
        codegen.add_push_null(lambda: codegen.load_import_from(__name__, construct.__name__))
        codegen.foreach(self.arguments)
        codegen.call_function(len(self.arguments), False)


def _reader(free: Iterable[str], names: Iterable[str]) -> CodeType:
    """The code of a function that returns these free variables and these globals."""
    closure, others = ("".join(f"{name}," for name in group) for group in (free, names))
    code: CodeType = eval(f"lambda {closure}: lambda: (({closure}), ({others}))")(
        *(None for _ in free)
    ).__code__
    return code


def _untraceable(argument: str, problem: str, hint: str) -> UnsupportedError:
    return UnsupportedError(f"{argument} {problem}", hint=hint, argument=argument)


def _fake(variable: Any) -> Any:
    return variable.as_proxy().node.meta["example_value"]


class Reader:
    """Reads one call, and collects the variables that become the custom operator's inputs."""

    def __init__(self, translator: Any) -> None:
        self._tx = translator
        self.read: list[Any] = []
        self.written: list[Any] = []
        self.integers: list[Any] = []
        self._writes = self._assigns = False
        self._open_functions: list[CodeType] = []

    def fakes(self) -> Inputs:
        floats = torch.empty((), dtype=torch.float64, device="cpu")
        read = [floats if each.python_type() is float else _fake(each) for each in self.read]
        return Inputs(read, list(map(_fake, self.written)), list(map(_fake, self.integers)))

    def bind(self, function: Any, args: Any, kwargs: Any) -> dict[str, Any]:
        named = kwargs.realize().keys_as_python_constant()
        bound = inspect.signature(function).bind(*self.items(args), **named)
        return dict(bound.arguments)

    def items(self, variable: Any) -> list[Any]:
        return list(variable.unpack_var_sequence(self._tx))

    def _attribute(self, variable: Any, name: str) -> Any:
        arguments = [variable, variables.ConstantVariable.create(name)]
        return VariableTracker.build(self._tx, getattr).call_function(self._tx, arguments, {})

    def call(self, function: Any, arguments: dict[str, Any]) -> Call:
        # Outputs go first, so that an input that is also one is passed only once.
        outputs = ("x",) if function.__name__ == "for_each" else ("out", "count")
        self._writes = True
        written = self._operands({k: v for k, v in arguments.items() if k in outputs})
        self._writes = False
        read = self._operands({k: v for k, v in arguments.items() if k not in outputs})
        return Call(function, function.__name__, read | written)

    def _operands(self, arguments: dict[str, Any], within: str = "") -> dict[str, Expression]:
        operands = {}
        for name, variable in arguments.items():
            writes, self._writes = self._writes, self._writes and name != "like"
            operands[name] = self._read(variable, within or name, name in _STATIC)
            self._writes = writes
        return operands

    def _read(self, variable: Any, argument: str, is_static: bool = False) -> Expression:
        variable = variable.realize()
        if isinstance(variable, Deferred):
            return self._deferred(variable, argument)
        if isinstance(variable, variables.SymNodeVariable):
            if is_static or variable.python_type() is bool:
                return Constant(variable.evaluate_expr(self._tx.output))
            if variable.python_type() is float:
                return self._input(variable, "float")
            self.integers.append(variable)
            return Input("integers", len(self.integers) - 1, "int")
        if isinstance(variable, variables.TensorVariable):
            if is_static:
                raise _untraceable(argument, "is an array or a NumPy scalar", "pass Python's own")
            return self._tensor(variable, argument)
        value = vars(variable).get("value")
        # A plain call takes a function of Numba's as its Python code, unless its types are fixed.
        is_open = not self._open_functions or getattr(value, "_can_compile", False)
        if is_open and hasattr(value, "py_func"):
            variable = self._attribute(variable, "py_func").realize()
        if isinstance(variable, variables.functions.BaseUserFunctionVariable):
            return self._function(variable, argument)

        kind = variable.python_type()
        if kind is Iterator:
            return self._iterator(variable, argument)
        if issubclass(kind, Operator):
            return self._operator(variable, argument)
        if issubclass(kind, tuple | list):
            items = enumerate(self.items(variable))
            operands = {f"_{i}": self._read(each, argument, is_static) for i, each in items}
            return Call(make_sequence, "sequence", {"kind": Constant(kind)} | operands)
        if kind is dict:
            named = variable.keys_as_python_constant().items()
            return Call(dict, "dict", {k: self._read(v, argument, is_static) for k, v in named})
        return Constant(self._constant(variable, argument))

    def _constant(self, variable: Any, argument: str) -> Any:
        value = variable.value if hasattr(variable, "value") else variable.as_python_constant()
        if isinstance(value, ModuleType) and is_library(value.__name__):
            return value
        if isinstance(variable, variables.ConstantVariable):
            return value
        fixed = type, np.dtype, np.ufunc, torch.dtype, BuiltinFunctionType
        if isinstance(value, fixed) or type(value).__module__.startswith("numba."):
            if variable.source and isinstance(variable, variables.UserDefinedObjectVariable):
                install_guard(variable.source.make_guard(GuardBuilder.ID_MATCH))
            return value
        raise _untraceable(
            argument,
            f"holds an object of type {type(value).__name__}, which a graph cannot follow",
            "use tensors, numbers and functions",
        )

    def _input(self, variable: Any, form: Any) -> Input:
        self.read.append(variable)
        return Input("read", len(self.read) - 1, form)

    def _tensor(self, variable: Any, argument: str) -> Input:
        fake = _fake(variable)
        if isinstance(variable, variables.NumpyNdarrayVariable):
            if self._writes and fake.ndim:
                raise _untraceable(argument, "may write to an array of NumPy", "use a tensor")
            return self._input(variable, "numpy")
        if fake.requires_grad:
            problem = "requires grad, and cccl_c computes no gradients"
            raise _untraceable(argument, problem, "pass tensor.detach()")
        is_plain = variable.python_type() in (torch.Tensor, torch.nn.Parameter)
        if not is_plain or torch._C._functorch.is_functorch_wrapped_tensor(fake):
            hint = "pass a torch.Tensor, outside vmap and other transforms of torch.func"
            raise _untraceable(argument, "is no plain tensor", hint)
        for index, other in enumerate(self.written):
            if _fake(other) is fake:
                return Input("written", index, "tensor")
        if not self._writes:
            return self._input(variable, "tensor")
        self.written.append(variable)
        return Input("written", len(self.written) - 1, "tensor")

    def _iterator(self, variable: Any, argument: str) -> Call:
        kind = self._attribute(variable, "_kind").as_python_constant()
        settings = self.items(self._attribute(variable, "_settings"))
        names = _SETTINGS.get(kind) or [f"_{index}" for index in range(len(settings))]
        operands = self._operands(dict(zip(names, settings, strict=True)), argument)
        return Call(partial(make_iterator, kind), kind, operands, is_iterator=True)

    def _deferred(self, variable: Deferred, argument: str) -> Call:
        name, args, kwargs, _ = variable.arguments
        name = name.as_python_constant()
        function = _CONSTRUCTORS[name]
        operands = self._operands(self.bind(function, args, kwargs), argument)
        if function is Operator:
            state = operands.get("state")
            if isinstance(state, Input) and state.form == "numpy":
                is_address = self.fakes().read[state.index].dtype is torch.uint64
            else:
                is_address = isinstance(state, Constant) and _may_be_address(state.value)
            if is_address:
                raise _refuse_address(argument)
        return Call(function, name, operands, is_iterator=name in _SETTINGS)

    def _operator(self, variable: Any, argument: str) -> Call:
        operator, source = variable.value, variable.source
        if not vars(operator):  # made while tracing
            return self._deferred(self._attribute(variable, "_state"), argument)
        if source is None:
            raise _untraceable(argument, "is out of Dynamo's sight", "pass it as an argument")
        install_guard(AttrSource(source, "_code_number").make_guard(GuardBuilder.EQUALS_MATCH))
        if _may_be_address(operator._state, operator._function.state_dtype):
            raise _refuse_address(argument)
        operands: dict[str, Expression] = {"function": Constant(operator._function)}
        if operator._state:
            source = AttrSource(source, "_state_tensor")
            state = VariableTracker.build(self._tx, _state_tensor(operator), source).realize()
            operands["state"] = self._input(state, "bytes")
        return Call(make_operator, "Operator", operands)

    def _function(self, variable: Any, argument: str) -> Expression:
        if self._open_functions:
            return self._rebuilt(variable, argument)
        # If any of its code may assign to an array, all that it captures may be written.
        writes, read, integers = self._writes, len(self.read), len(self.integers)
        self._writes = self._assigns = False
        expression = self._rebuilt(variable, argument)
        if self._assigns:
            del self.read[read:], self.integers[integers:]
            self._writes = True
            expression = self._rebuilt(variable, argument)
        self._writes = writes
        return expression

    def _rebuilt(self, variable: Any, argument: str) -> Expression:
        """Dynamo guards only a function's code, so all that it captures must be read too."""
        code, scope = variable.get_code(), variable.get_globals()
        if variable.python_type() is not FunctionType or code.co_kwonlyargcount:
            hint = "pass a lambda, or a function with only positional parameters"
            raise _untraceable(argument, "is or calls a method, or takes keywords", hint)
        is_nested = isinstance(variable, variables.NestedUserFunctionVariable)
        if not is_nested and is_known_to_numba(variable.fn, bool(self._open_functions)):
            return Constant(variable.fn)
        if code in self._open_functions:
            raise _untraceable(argument, "calls a recursive function", "write that as a loop")
        uses = analyze(code, code.co_filename)
        self._assigns |= uses.may_write
        names = sorted(uses.globals.keys() & scope.keys())
        reader = _reader(code.co_freevars, names)
        if is_nested:
            defaults = variable.defaults or variables.ConstantVariable.create(None)
            twin = variable.clone(code=variables.ConstantVariable(reader), defaults=None)
        else:
            defaults = self._attribute(variable, "__defaults__")
            function = FunctionType(reader, scope, closure=variable.fn.__closure__)
            twin = variables.UserFunctionVariable(function, source=variable.source)
        cells, values = map(self.items, self.items(twin.call_function(self._tx, [], {})))

        self._open_functions.append(code)
        closure = {
            name: self._captured(cell, uses.local(name), argument)
            for name, cell in zip(code.co_freevars, cells, strict=True)
        }
        captured = {
            name: self._captured(value, uses.globals[name], argument)
            for name, value in zip(names, values, strict=True)
        }
        operands = {
            "code": Constant(code),
            "module": Constant(scope.get("__name__")),
            "defaults": self._read(defaults, argument),
            "closure": Call(dict, "closure", closure),
            "names": Call(dict, "globals", captured),
        }
        self._open_functions.pop()
        return Call(make_function, "function", operands)

    def _captured(self, variable: Any, uses: Uses, argument: str) -> Expression:
        """Of an object such as `self`, only the attributes that the function reads."""
        variable = variable.realize()
        value = vars(variable).get("value")
        if isinstance(value, ModuleType):
            has_parts = not is_library(value.__name__)
        else:
            is_object = isinstance(variable, variables.UserDefinedObjectVariable)
            has_parts = is_object and not isinstance(value, tuple | list | dict)
        if uses.is_whole or not has_parts or not all(named for named, _ in uses.steps):
            return self._read(variable, argument)
        parts = {
            name: self._captured(self._attribute(variable, name), inner, argument)
            for (_, name), inner in uses.steps.items()
        }
        return Call(SimpleNamespace, "object", parts)


def _may_be_address(state: Any, dtype: Any = None) -> bool:
    if dtype is None:
        return isinstance(state, bytes) and len(state) >= 8
    return any(leaf == np.uint64 for _, leaf in leaves(dtype))


def _refuse_address(argument: str) -> UnsupportedError:
    return _untraceable(
        argument,
        "has a state that may be an address, and a graph cannot order the accesses through it",
        "capture that tensor in a Python function; give a state that is no address "
        "another type than uint64 or bytes",
    )
