"""The algorithms as plain functions."""

import inspect
import math
import numbers
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from ctypes import byref, c_char_p, c_uint32, c_void_p
from functools import lru_cache
from typing import Any, Literal

from . import _abi, _recipes
from ._dtypes import DType, as_dtype, native_dtype
from ._errors import InvalidArgumentError, TypeMismatchError, call
from ._iterators import Source, resolve
from ._libraries import stream_handle
from ._operators import Operator, OperatorLike, identify
from ._runner import AlgorithmRunner, current_streams
from ._shortcuts import repeat

_MOST_SECONDS = (1 << 32) // 1000  # the library counts milliseconds in 32 bits


@lru_cache(128)
def _recent(*settings: Hashable) -> list[AlgorithmRunner]:
    """Holds the runner of the last call with these settings, whatever its arrays were."""
    return []


@lru_cache(128)
def _fold_runner(*settings: Any) -> AlgorithmRunner:
    return AlgorithmRunner(_recipes.fold(*settings))


@lru_cache(128)
def _sort_runner(op: Hashable, inputs: tuple[DType, ...]) -> AlgorithmRunner:
    return AlgorithmRunner(_recipes.sort(op, inputs))


def fold_sources(algorithm: str, x: Any, out: Any, stream: int) -> tuple[Source, Source | None]:
    source = resolve(x, stream, "x", algorithm == "reduce")
    return source, None if out is None else resolve(out, stream, "out")


def fold_types(
    source: Source, init: Any, output: Source | None, dtype: Any
) -> tuple[DType, Hashable, DType | None, DType | None]:
    return (
        native_dtype(source.dtype),
        _recipes.init_type(init),
        None if output is None else native_dtype(output.dtype),
        None if dtype is None else as_dtype(dtype, "dtype"),
    )


def sort_sources(
    keys: Any, values: Any, out: Any, stream: int
) -> tuple[list[Source], list[Source | None]]:
    inputs, targets = [resolve(keys, stream, "keys")], [("out", out)]
    if isinstance(values, str | Operator) or inspect.isfunction(values):
        raise TypeMismatchError(
            "values is an operator, not an array", hint="pass it as op=", argument="values"
        )
    if values is not None:
        inputs.append(resolve(values, stream, "values"))
        if out is not None and not (isinstance(out, tuple | list) and len(out) == 2):
            raise InvalidArgumentError(
                "a sort with values has two results, but out is no pair",
                hint="pass out=(sorted_keys, sorted_values), with None for a new array",
                argument="out",
            )
        targets = [(f"out[{index}]", each) for index, each in enumerate(out or (None, None))]
    return inputs, [None if x is None else resolve(x, stream, name) for name, x in targets]


def sort_arrays(keys: Any, values: Any, out: Any) -> tuple[Any, ...]:
    """The inputs, then the outputs; nothing if `out` has an unusual form."""
    if values is None:
        return keys, out
    if out is None:
        return keys, values, None, None
    return (keys, values, *out) if type(out) is tuple and len(out) == 2 else ()


def sort_result(out: Any, results: Sequence[Any]) -> Any:
    if len(results) == 1:
        return results[0] if out is None else out
    pairs = zip(out or (None, None), results, strict=True)
    return tuple(new if given is None else given for given, new in pairs)


def _fold(algorithm: str, x: Any, op: object, init: Any, dtype: Any, out: Any, stream: Any) -> Any:
    code, state = identify(op)
    kind = None if dtype is None else as_dtype(dtype, "dtype")
    recent = _recent(algorithm, code, _recipes.init_type(init), kind)
    for runner in recent:
        try:
            first = runner.init_bytes(init)
        except InvalidArgumentError:  # it may yet suit these arrays
            break
        if done := repeat(runner.recent_frames, (x, out), first, state, stream):
            return done[1]

    handle = None if stream is None else stream_handle(stream)
    source, output = fold_sources(algorithm, x, out, handle or 0)
    runner = _fold_runner(algorithm, code, *fold_types(source, init, output, kind))
    recent[:] = [runner]
    (result,) = runner.run([source], [output], runner.init_bytes(init), state, handle, (x, out))
    return result if out is None else out


def reduce(
    x: Any,
    op: OperatorLike = "plus",
    init: Any = None,
    *,
    dtype: Any = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """``init op x[0] op x[1] ...`` as a NumPy scalar, computed where `x` lives.

    Args:
        x: An array of any shape, or an `Iterator`.
        op: An associative operator, which need not commute: a built-in's name, C++ source, an
            `Operator` or a Python function.
        init: Applied once, first. By default a built-in's identity, or nothing.
        dtype: The type to compute in. By default that of `x`, widened to hold `init` and `out`.
        out: An array of one element. It is filled and returned, and a GPU is not waited for.
        stream: The CUDA stream. By default the current one of the library of `x`.
    """
    return _fold("reduce", x, op, init, dtype, out, stream)


def inclusive_scan(
    x: Any,
    op: OperatorLike = "plus",
    init: Any = None,
    *,
    dtype: Any = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """For each element, the reduction up to and including it, in a new array or in `out`.

    `x` has one dimension, and `out` may be `x`. The other arguments are as for `reduce`.
    """
    return _fold("inclusive_scan", x, op, init, dtype, out, stream)


def exclusive_scan(
    x: Any,
    op: OperatorLike = "plus",
    init: Any = None,
    *,
    dtype: Any = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """As `inclusive_scan`, but each result leaves its own element out, so the first is `init`."""
    return _fold("exclusive_scan", x, op, init, dtype, out, stream)


def merge_sort(
    keys: Any, values: Any = None, op: OperatorLike = "less", *, out: Any = None, stream: Any = None
) -> Any:
    """A stable sort. Gives the sorted keys, or with `values` the pair of keys and values.

    Args:
        op: "less" or "greater", which both put NaN last, or code that says whether its first
            operand goes before its second.
        out: Where to put the result: an array, or with `values` a pair. May be the inputs.
        stream: As for `reduce`.
    """
    code, state = identify(op)
    recent, arrays = _recent("merge_sort", code, values is None), sort_arrays(keys, values, out)
    for runner in recent:
        if arrays and (done := repeat(runner.recent_frames, arrays, b"", state, stream)):
            return done[1] if values is None else (done[2], done[3])

    handle = None if stream is None else stream_handle(stream)
    inputs, outputs = sort_sources(keys, values, out, handle or 0)
    runner = _sort_runner(code, tuple([native_dtype(source.dtype) for source in inputs]))
    recent[:] = [runner]
    return sort_result(out, runner.run(inputs, outputs, b"", state, handle, arrays))


def synchronize(stream: Any = None) -> None:
    """Waits for a stream, and raises any failure that was deferred on it.

    By default, it does so for the current streams of CuPy and PyTorch, and the legacy one.
    """
    for handle in (*current_streams(), 0) if stream is None else (stream_handle(stream),):
        call(_abi.lib.cccl_synchronize, c_void_p(handle))


@contextmanager
def check_mode(mode: Literal["default", "deferred", "strict"]) -> Iterator[None]:
    """Sets when this thread's operator failures are raised, for the length of a `with` block.

    "deferred" leaves them to `synchronize`. "strict" waits for every call, and checks comparators.
    """
    if mode not in _abi.CHECK_MODES:
        raise InvalidArgumentError(
            f"mode is {mode!r}, not one of {_abi.CHECK_MODES}", argument="mode"
        )
    previous = _abi.quick.cccl_set_check_mode(_abi.CHECK_MODES.index(mode))
    try:
        yield
    finally:
        _abi.quick.cccl_set_check_mode(previous)


@contextmanager
def build_timeout(seconds: float | None) -> Iterator[None]:
    """Limits how long each of this thread's builds may take, for the length of a `with` block.

    None is no limit. Past the limit the compiler is stopped, and `UnsupportedError` is raised.
    """
    if seconds is not None and not (
        isinstance(seconds, numbers.Real) and 0 < seconds <= _MOST_SECONDS
    ):
        raise InvalidArgumentError(
            f"seconds is {seconds!r}, not a number above 0 and up to {_MOST_SECONDS}",
            hint="pass None for no limit",
            argument="seconds",
        )
    milliseconds = 0 if seconds is None else math.ceil(1000 * float(seconds))
    previous = _abi.quick.cccl_set_build_timeout(c_uint32(milliseconds))
    try:
        yield
    finally:
        _abi.quick.cccl_set_build_timeout(c_uint32(previous))


def environment_report() -> str:
    """The driver, GPUs, compilers and cache that were found, with a fix for each problem."""
    text = c_char_p()
    call(_abi.lib.cccl_environment_report, byref(text))
    try:
        return (text.value or b"").decode(errors="replace")
    finally:
        _abi.lib.cccl_environment_report_free(text)
