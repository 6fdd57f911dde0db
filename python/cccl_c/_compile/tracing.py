"""What Dynamo traces for a call: one custom operator, or one graph break that gives its reason.

A `comptime` callback runs as plain Python while Dynamo traces its caller. It reads that caller's
variables, and leaves its answers in them.
"""

from collections.abc import Callable
from typing import Any, NoReturn, TypeVar

import numpy as np
import torch
from torch._C._dynamo.eval_frame import set_code_exec_strategy
from torch._dynamo import variables
from torch._dynamo.comptime import comptime
from torch._dynamo.exc import unimplemented
from torch._dynamo.types import FrameAction, FrameExecStrategy
from torch._dynamo.variables.base import VariableTracker

import cccl_c

from .. import _substitutes
from .._errors import Error
from .._iterators import Iterator
from .._operators import Operator
from .operators import custom_operator, leaves, register
from .results import describe
from .variables import PROPERTIES, Deferred, Reader, construct

R = TypeVar("R")


def _translator(context: Any) -> Any:
    return context._i_will_not_complain_if_bc_breaks_InstructionTranslator()


def _hide_frames() -> None:
    """Outside a graph, Dynamo would compile each of the package's frames, and break in many."""
    public = (getattr(cccl_c, name) for name in cccl_c.__all__)
    wrappers = (each for each in public if hasattr(each, "__wrapped__"))
    originals = (getattr(each, "__wrapped__", each) for each in _substitutes.originals())
    algorithms = (each for each in wrappers if each not in _substitutes.originals())
    for function in (*algorithms, *originals, *PROPERTIES, trace, construct):
        set_code_exec_strategy(
            function.__code__, FrameExecStrategy(FrameAction.SKIP, FrameAction.SKIP)
        )


def _break_graph(name: str, problem: str, hint: str) -> NoReturn:
    _hide_frames()  # `torch.compiler.reset` may have undone it
    unimplemented(
        gb_type="Call of cccl_c that a graph cannot hold",
        context=name,
        explanation=f"{name}: {problem}",
        hints=[hint],
    )
    raise AssertionError


def _operator_call(context: Any) -> None:
    tx = _translator(context)
    scope, reader = tx.symbolic_locals, Reader(tx)
    function = getattr(cccl_c, scope["function"].realize().get_name()).__wrapped__
    name = f"cccl_c.{function.__name__}"
    try:
        arguments = reader.bind(function, scope["args"], scope["kwargs"])
        call = reader.call(function, arguments)
        results = describe(call, reader.fakes())
        key = register(call, results)
    # After the break the plain call runs, and raises any mistake as the package's own error.
    except Error as error:
        _break_graph(name, error.message, error.hint)
    except (TypeError, NotImplementedError) as error:
        _break_graph(name, str(error), "pass what the function takes, with tensors as arrays")
    if not (reader.written or results.dtypes):
        _break_graph(name, "it writes to no tensor", "pass the tensors that it changes in x")

    operator = custom_operator(bool(reader.written), len(leaves(results.dtypes)))
    scope["prepared"] = variables.TupleVariable(
        [
            VariableTracker.build(tx, operator),
            variables.ConstantVariable.create(key),
            *map(variables.TupleVariable, (reader.read, reader.written, reader.integers)),
            VariableTracker.build(tx, results.dtypes),
            variables.ConstantVariable.create(results.is_scalar),
        ]
    )


def _as_tensor(value: Any) -> Any:
    if isinstance(value, float):  # of a product, Dynamo keeps the float an input of the graph
        return torch.ones((), dtype=torch.float64, device="cpu") * value
    return value if isinstance(value, torch.Tensor) else torch.from_numpy(value)


def _columns(dtypes: Any, tensors: list[Any]) -> Any:
    if isinstance(dtypes, tuple):
        return tuple([_columns(each, tensors) for each in dtypes])
    return tensors.pop(0)


def trace(function: Callable[..., R], args: tuple[Any, ...], kwargs: dict[str, Any]) -> R:
    if not torch.compiler.is_dynamo_compiling():  # the graph broke at this very call
        return function(*args, **kwargs)
    prepared: Any = None
    comptime(_operator_call)
    operator, key, read, written, integers, dtypes, is_scalar = prepared
    new = operator(key, [_as_tensor(each) for each in read], list(written), list(integers))
    tensors = [new] if isinstance(new, torch.Tensor) else list(new or ())
    out = kwargs.get("out")
    result: Any = None
    if is_scalar:
        result = new.numpy()
    elif len(dtypes) == 1:
        result = out if dtypes[0] is None else _columns(dtypes[0], tensors)
    elif dtypes:
        result = tuple(
            [out[i] if each is None else _columns(each, tensors) for i, each in enumerate(dtypes)]  # type: ignore[index]
        )
    return result  # type: ignore[no-any-return]


def _make_deferred(context: Any) -> None:
    scope = _translator(context).symbolic_locals
    scope["deferred"] = Deferred([scope[each] for each in ("name", "args", "kwargs", "attribute")])


def defer(name: str, args: tuple[Any, ...], kwargs: dict[str, Any], attribute: str = "") -> Any:
    """Stands for what a constructor gives, or for an attribute of that."""
    deferred = None
    comptime(_make_deferred)
    return deferred


def transform(x: Any, op: Any, dtype: Any = None) -> Iterator:
    """Not deferred as a whole: an operator that leaves the graph is completed after it."""
    return Iterator("transform", x, op, defer("dtype", (dtype,), {}))


def defer_operator(operator: Operator, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
    if isinstance(kwargs.get("state"), np.ndarray):
        kwargs["state"] = kwargs["state"].copy()  # as the constructor does
    operator._function = defer("Operator", args, kwargs, "_function")
    operator._state = defer("Operator", args, kwargs, "_state")


def _refuse(context: Any) -> None:
    problem, hint = (context.get_local(name).as_python_constant() for name in ("problem", "hint"))
    _break_graph("cccl_c", problem, hint)


def refuse(problem: str, hint: str) -> None:
    comptime(_refuse)


_hide_frames()
