"""The custom operators. Their first argument names a call that this process has traced."""

import hashlib
import itertools
from functools import cache
from typing import Any, NamedTuple

import torch

from .._dtypes import keeps_subnormals
from .._errors import InternalError, InvalidBuildError
from .expressions import Call, Expression, Inputs, evaluate, fold
from .results import Results, result_order, result_shape

# A run may wait for the GPU, and reads states and captured numbers on the host.
_TAGS = torch.Tag.cudagraph_unsafe, torch.Tag.needs_exact_strides, torch.Tag.pt2_compliant_tag


class _Traced(NamedTuple):
    call: Call
    results: Results
    folded: Expression


_traced: dict[str, _Traced] = {}


def register(call: Call, results: Results) -> str:
    """The key covers all that a compiler learns of the call, so its caches stay right."""
    digest = hashlib.sha256(repr((call, results)).encode()).hexdigest()[:32]
    operands = {name: fold(each) for name, each in call.operands.items()}
    traced = _Traced(call, results, Call(call.function, call.name, operands))
    keys = (f"{call.name}.{digest}.{number}" for number in itertools.count())
    # Different objects may print alike.
    return next(key for key in keys if _is_same(_traced.setdefault(key, traced).call, call))


def _is_same(a: Expression, b: Expression) -> bool:
    if isinstance(a, Call) and isinstance(b, Call):
        return all(map(_is_same, a.operands.values(), b.operands.values()))
    return a == b


def _find(key: str) -> _Traced:
    if key not in _traced:
        raise InvalidBuildError(
            f"this graph calls cccl_c.{key.partition('.')[0]}, and another process traced it",
            hint="compile the function again here: such a graph cannot be exported",
        )
    return _traced[key]


def leaves(tree: Any) -> list[Any]:
    if isinstance(tree, tuple):
        return [leaf for branch in tree for leaf in leaves(branch)]
    return [] if tree is None else [tree]


def _fake(key: str, read: list[Any], written: list[Any], integers: list[int]) -> list[Any]:
    (call, results, _), inputs = _find(key), Inputs(read, written, integers)
    if not (dtypes := leaves(results.dtypes)):
        return []
    shape = result_shape(call, inputs)
    order = result_order(call, inputs, len(shape))
    return [
        torch.empty_permuted(shape, order, dtype=each, device=results.device) for each in dtypes
    ]


def _apart(tensor: Any, written: list[Any]) -> Any:
    """A compiler may give an output the memory of an input that it was a copy of."""
    memory = tensor.untyped_storage().data_ptr()
    is_shared = any(each.untyped_storage().data_ptr() == memory for each in written)
    return tensor.clone() if is_shared else tensor


@keeps_subnormals
def _as_tensor(scalar: Any, dtype: Any) -> Any:
    return torch.tensor(scalar.item(), dtype=dtype, device="cpu")


def _run(key: str, read: list[Any], written: list[Any], integers: list[int]) -> list[Any]:
    (call, results, folded), inputs = _find(key), Inputs(read, written, integers)
    apart = [_apart(each, written) for each in read] if written else read
    returned = evaluate(folded, Inputs(apart, written, integers))
    if results.is_scalar:
        return [_as_tensor(returned, results.dtypes[0])]
    pairs = zip(returned if len(results.dtypes) > 1 else [returned], results.dtypes, strict=False)
    tensors = leaves(tuple(each for each, dtype in pairs if dtype is not None))
    if [each.dtype for each in tensors] != leaves(results.dtypes):
        raise InternalError(
            f"cccl_c.{call.name} gave other types than when it was traced",
            hint="pass dtype=, and report this",
        )
    return [_in_order(each, call, inputs) for each in tensors]


def _in_order(tensor: Any, call: Call, inputs: Inputs) -> Any:
    """With the strides that `_fake` promised, which it nearly always has."""
    if (
        tensor.ndim < 2
        or tensor.permute(order := result_order(call, inputs, tensor.ndim)).is_contiguous()
    ):
        return tensor
    copy = torch.empty_permuted(tensor.shape, order, dtype=tensor.dtype, device=tensor.device)
    return copy.copy_(tensor)


@cache
def custom_operator(writes: bool, count: int) -> Any:
    """One that gives so many new tensors. If it writes to any, PyTorch lets it return no list."""
    name = f"{'write' if writes else 'call'}_{count}"
    schema = (
        f"(str key, Tensor[] read, Tensor{'(a!)' * writes}[] written, SymInt[] integers)"
        f" -> ({', '.join(['Tensor'] * count)})"
    )

    def returned(tensors: list[Any]) -> Any:
        return tensors[0] if count == 1 else tuple(tensors) or None

    torch.library.define(f"cccl_c::{name}", schema, tags=_TAGS)
    torch.library.impl(f"cccl_c::{name}", "default", lambda *args: returned(_run(*args)))
    torch.library.register_fake(f"cccl_c::{name}", lambda *args: returned(_fake(*args)))
    return getattr(torch.ops.cccl_c, name).default
