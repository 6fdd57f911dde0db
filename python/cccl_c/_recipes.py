"""Settles the types and the code of a computation, apart from where its data lies."""

from collections.abc import Hashable
from contextlib import suppress
from typing import Any, NamedTuple, cast

import numpy as np

from . import _abi, _operators
from ._cpp import DeviceFunction
from ._dtypes import DType, is_short_float, primitive, promote, same_layout, to_bytes
from ._errors import InvalidArgumentError, TypeMismatchError


class BuildRecipe(NamedTuple):
    algorithm: str  # the public function's name
    op: DeviceFunction | int
    inputs: tuple[DType, ...]
    results: tuple[DType, ...]
    operand: DType  # what the operator works on
    identity: bytes | None = None  # init, where the caller gives none
    has_init: bool = False

    @property
    def keeps_last(self) -> bool:
        """A reduce with nothing to start from runs as a scan that stores only its last result."""
        return self.algorithm == "reduce" and not self.has_init


def is_float(dtype: DType) -> bool:
    return dtype.kind == "f" or is_short_float(dtype)


class _SignBound(NamedTuple):
    """The type of an integer that no type of the other signedness holds."""

    dtype: DType


def init_type(init: Any) -> Hashable:
    """As much of `init` as can change the result's type."""
    if not isinstance(init, np.generic | np.ndarray):
        return None if init is None else cast(Hashable, type(init))
    if init.dtype.kind in "iu" and init.size == 1 and not 0 <= init.item() < 1 << 63:
        return _SignBound(init.dtype)
    return cast(Hashable, init.dtype)


def _identity(op: Hashable, dtype: DType) -> bytes | None:
    if not isinstance(op, str):
        return None
    if dtype.kind in "mM":  # the lowest integer is NaT
        ticks = {"minimum": (1 << 63) - 1, "maximum": 1 - (1 << 63)}.get(op, 0)
        return np.int64(ticks).tobytes()
    value: float = op in ("multiplies", "logical_and")
    if op == "bit_and" and dtype.kind != "b":
        return b"\xff" * dtype.itemsize
    if op in ("minimum", "maximum", "bit_and"):
        low, high = (-np.inf, np.inf) if is_float(dtype) else (0, 1)
        if dtype.kind in "iu":
            low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        value = low if op == "maximum" else high
    return to_bytes(value, dtype, "init")


def _result_type(op: Hashable, x: DType, init: Hashable, out: DType | None) -> DType:
    if not primitive(x):
        return x
    result = np.dtype("int64") if op == "plus" and x.kind == "b" else x
    if init is float and not is_float(x):
        result = np.dtype("float64")
    elif isinstance(init, _SignBound):
        with suppress(TypeError):
            result = np.promote_types(result, init.dtype)
    for other in (init, out if isinstance(op, str) else None):
        if isinstance(other, np.dtype) and primitive(other):
            with suppress(TypeError):  # bfloat16 promotes with few types
                result = promote(result, other)
    return result


def fold(
    algorithm: str, op: Hashable, x: DType, init: Hashable, out: DType | None, dtype: DType | None
) -> BuildRecipe:
    """For reduce and the scans."""
    operand = result = _result_type(op, x, init, out) if dtype is None else dtype
    if not (primitive(x) and primitive(result)) and not same_layout(x, result):
        raise TypeMismatchError(
            f"x has dtype {x}, which does not convert to {result}",
            hint="convert it with cccl_c.transform",
            argument="dtype",
        )
    if dtype is None and op in ("plus", "multiplies") and is_short_float(result):
        operand = np.dtype("float32")  # a float16 sum of ones would stall at 2048
    code = _operators.binary(op, operand, orders=False)
    # A logical operator makes 0 or 1 of the first element only if it has something to start from.
    needs_start = algorithm != "inclusive_scan" or op in ("logical_and", "logical_or")
    identity = _identity(op, operand) if needs_start else None
    has_init = init is not None or identity is not None
    if algorithm == "exclusive_scan" and not has_init:
        raise InvalidArgumentError(
            "an exclusive scan starts with init, and this operator's identity is not known",
            hint="pass init=",
            argument="init",
        )
    return BuildRecipe(algorithm, code, (x,), (result,), operand, identity, has_init)


def widened(recipe: BuildRecipe, out: DType) -> BuildRecipe | None:
    """A built-in's fold in the type that holds `out` too, unless its own type does."""
    if not isinstance(recipe.op, int):
        return None
    op, init = _abi.OP_KINDS[recipe.op], int if recipe.has_init else None
    wider = fold(recipe.algorithm, op, recipe.results[0], init, out, None)
    return None if wider.operand == recipe.operand else wider._replace(inputs=recipe.inputs)


def sort(op: Hashable, inputs: tuple[DType, ...]) -> BuildRecipe:
    code = _operators.binary(op, inputs[0], orders=True)
    return BuildRecipe("merge_sort", code, inputs, inputs, inputs[0])
