"""The types, shapes and strides of a call's results, found without running it."""

import inspect
import math
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import torch

import cccl_c

from .. import _axes
from .._abi import HOST
from .._arguments import _views_in, resolve_all
from .._description import Algorithm, shape_of
from .._dtypes import DType, as_dtype, fields, native_dtype
from .._errors import UnsupportedError
from .._functions.needs import retrying
from .._operators import State, for_target
from .._plans import Plan
from .._site import Site
from .._torch import Torch
from .expressions import Call, Constant, Expression, Input, Inputs, evaluate

_ABSENT = Constant(None)


class Results(NamedTuple):
    # For each: None if the caller gave it, a dtype of PyTorch, or a tuple of these for records.
    dtypes: tuple[Any, ...]
    device: Any
    is_scalar: bool = False  # of NumPy


class _Recorder(Plan):
    """Settles the types as a plan does, and compiles no kernel."""

    def __init__(
        self,
        algorithm: Algorithm,
        examples: tuple[Any, ...],
        settings: Iterable[Hashable],
        states: tuple[State, ...],
        *_: Any,
        **__: Any,
    ) -> None:
        site = Site(examples, 0, states=states, ignores_shapes=algorithm.ignores_shapes)
        self.sources = resolve_all(algorithm.parameters, examples, site)
        dtypes = [each and native_dtype(each.dtype) for each in self.sources]
        settings = for_target(settings, site.like is not None and site.like.device != HOST)
        self._algorithm, self._spec = algorithm, algorithm.specify(dtypes, *settings)


@cache
def _recorder(name: str) -> Callable[..., _Recorder]:
    plan = getattr(cccl_c, f"{name.title().replace('_', '')}Plan")
    return type(plan.__name__, (plan, _Recorder), {})


def _check_length(length: Expression, name: str) -> None:
    if isinstance(length, Input) and length.form == "int":
        return
    if not (isinstance(length, Constant) and type(length.value) is int and length.value >= 0):
        raise UnsupportedError(
            f"{name} decides the result's shape, but is no Python integer from 0",
            hint="pass one, such as a tensor's length",
        )


def _shortened(expression: Expression) -> Expression:
    """With iterators of one element, like the arrays in `_examples`."""
    if not isinstance(expression, Call):
        return expression
    operands = {name: _shortened(each) for name, each in expression.operands.items()}
    if expression.is_iterator and (n := operands.get("n", _ABSENT)) != _ABSENT:
        _check_length(n, "n")
        operands["n"] = Constant(1)
    if expression.is_iterator and expression.name == "view":
        return Call(_view_of_one, "view", operands)
    return replace(expression, operands=operands)


def _view_of_one(x: Any, dtype: Any) -> Any:
    size = as_dtype(dtype, "dtype").itemsize
    is_tensor = isinstance(x, torch.Tensor)
    if is_tensor and x.element_size() == size:  # it keeps its dimensions
        return cccl_c.view(x, dtype)
    memory = x.new_zeros(size, dtype=torch.uint8) if is_tensor else np.zeros(size, "uint8")
    return cccl_c.view(memory, dtype)


def _examples(inputs: Inputs) -> Inputs:
    """Real tensors of one element, for fake ones."""
    read, written = (
        [torch.ones((1,) * each.ndim, dtype=each.dtype, device=each.device) for each in group]
        for group in (inputs.read, inputs.written)
    )
    return Inputs(read, written, [1] * len(inputs.integers))


def _tensor_dtypes(library: Any, dtype: DType) -> Any:
    members = tuple(_tensor_dtypes(library, member) for _, member, _ in fields(dtype))
    return members or library._torch_dtype(dtype)


def describe(call: Call, inputs: Inputs) -> Results:
    """Raises the package's error for a call that is wrong, or that no graph can hold."""
    examples = _examples(inputs)
    given = {name: evaluate(_shortened(each), examples) for name, each in call.operands.items()}
    if given.pop("stream", None) is not None:
        raise UnsupportedError("a graph runs on the current stream", hint="omit stream=")
    if "count" in inspect.signature(call.function).parameters and given.get("count") is None:
        raise UnsupportedError(
            "the length of its result depends on the data",
            hint="pass count=, a tensor that receives the length",
        )
    if call.name == "histogram":  # the run checks the real ones
        given |= {"bins": 1, "lower": 0, "upper": 1}
        _check_length(call.operands["bins"], "bins")

    plan: _Recorder = retrying(lambda: _recorder(call.name)(**given))
    algorithm, spec, sources = plan._algorithm, plan._spec, plan.sources
    parameters = algorithm.parameters
    shape = _input_shape(call, inputs)
    shape_of(parameters[0].name, {} if shape is None else {parameters[0].name: shape})
    if algorithm.has_axis:
        assert algorithm.measure and shape is not None
        algorithm.measure(_axes.check_axis(given["axis"]), {parameters[0].name: (1,) * len(shape)})

    views = [view for source in sources for view in _views_in(source)]
    for view in views:
        if not isinstance(view.library, Torch):
            raise UnsupportedError("one of its arrays is no tensor", hint="pass only tensors")
    if not spec.results:
        return Results((), None)
    if not views:
        raise UnsupportedError("it has no tensor", hint="give counting or constant like=")
    library, outputs = views[0].library, slice(len(spec.inputs), None)
    dtypes = tuple(
        None if source else _tensor_dtypes(library, dtype)
        for each, source, dtype in zip(
            parameters[outputs], sources[outputs], spec.results, strict=False
        )
        if each.name.startswith("out")
    )
    if parameters[-1].name != "out" or parameters[-1].shape != 1 or sources[-1]:
        return Results(dtypes, views[0].array.device)
    if isinstance(dtypes[0], tuple):
        raise UnsupportedError(
            "its result is a record of NumPy", hint="pass out=, such as a zip of tensors"
        )
    # Dynamo knows no bfloat16 in NumPy.
    return Results((torch.float32,) if dtypes == (torch.bfloat16,) else dtypes, "cpu", True)


def _operand(call: Call, name: str, inputs: Inputs) -> Any:
    """As the graph has it, so an integer may be symbolic."""
    operand = call.operands.get(name, _ABSENT)
    return operand.of(inputs) if isinstance(operand, Input) else evaluate(operand, inputs)


def _widest(expressions: Iterable[Expression], inputs: Inputs) -> tuple[Any, ...] | None:
    """The shape that they share. An array's counts before an iterator's."""
    arrays_first = sorted(expressions, key=lambda each: not isinstance(each, Input))
    shapes = [shape for each in arrays_first if (shape := _shape(each, inputs)) is not None]
    return max(shapes, key=lambda shape: max(len(shape), 1), default=None)


def _is_sequence(expression: Expression) -> bool:
    if isinstance(expression, Call):
        return expression.is_iterator or expression.name == "dict"  # the columns of a zip
    return isinstance(expression, Input) and expression.form == "tensor"


def _shape(expression: Expression, inputs: Inputs) -> tuple[Any, ...] | None:
    """None for an iterator without end."""
    if not _is_sequence(expression):
        return ()
    if not isinstance(expression, Call):
        assert isinstance(expression, Input)
        return tuple(expression.of(inputs).shape)
    if expression.name == "dict":
        return _widest(expression.operands.values(), inputs)
    if expression.name in ("counting", "constant"):
        return None if (n := _operand(expression, "n", inputs)) is None else (torch.sym_max(n, 0),)
    if expression.name == "view":
        x, dtype = (_operand(expression, name, inputs) for name in ("x", "dtype"))
        size = as_dtype(dtype, "dtype").itemsize
        if x.ndim > 1 and x.element_size() == size:
            return tuple(x.shape)
        return (x.numel() * x.element_size() // size,)
    # Every other kind has an element for each of its last sequence's.
    shape = _shape(list(filter(_is_sequence, expression.operands.values()))[-1], inputs)
    is_flat = shape == () or expression.name == "reverse"
    return (math.prod(shape),) if is_flat and shape is not None else shape


def _input_shape(call: Call, inputs: Inputs) -> tuple[Any, ...] | None:
    names = "x", "y", "keys", "values", "predicate"
    operands = (call.operands.get(name, _ABSENT) for name in names)
    sequences = list(filter(_is_sequence, operands))
    return _widest(sequences, inputs) if sequences else ()


def result_shape(call: Call, inputs: Inputs) -> tuple[Any, ...]:
    """That of every new result. Lengths that do not fit are left for the run to report."""
    if call.name == "histogram":
        return (torch.sym_max(_operand(call, "bins", inputs), 0),)
    shape = _input_shape(call, inputs) or ()
    axis = _axes.check_axis(_operand(call, "axis", inputs))
    if call.name != "reduce":
        keeps_shape = axis is not None or call.name.endswith(("_transform", "_bound"))
        return shape if keeps_shape else (math.prod(shape),)
    if _is_sequence(offsets := call.operands.get("offsets", _ABSENT)):
        return (torch.sym_max(math.prod(_shape(offsets, inputs) or ()) - 1, 0),)
    axes = range(len(shape)) if axis is None else _axes.normalize(axis, len(shape), "x")
    return tuple(length for index, length in enumerate(shape) if index not in axes)


def result_order(call: Call, inputs: Inputs, ndim: int) -> list[int]:
    """The axes of every new result, outermost first. With `axis`, they lie as the input's do."""
    x, axis = next(iter(call.operands.values())), _operand(call, "axis", inputs)
    is_plain = not any(
        isinstance(each, Call) and each.is_iterator for each in call.operands.values()
    )
    if axis is None or not is_plain or not isinstance(x, Input) or x.of(inputs).is_contiguous():
        return list(range(ndim))
    strides = x.of(inputs).stride()
    axes = _axes.normalize(axis, len(strides), "x")
    order = _axes.order(strides, axes, False)
    return order if len(order) == ndim else _axes.without(order, axes)
