"""Hands a call to Dask or to PyTorch's compiler, where it cannot run at once."""

from collections.abc import Callable
from functools import partial, wraps
from sys import modules
from typing import ParamSpec, TypeVar, cast

from ._functions.needs import StartAgain, retrying
from ._lazy import DaskCollectionError

P = ParamSpec("P")
R = TypeVar("R")


def overridable(function: Callable[P, R]) -> Callable[P, R]:
    @wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        if "torch._dynamo" in modules and modules["torch.compiler"].is_dynamo_compiling():
            from ._compile.tracing import trace

            return trace(function, args, kwargs)
        try:
            return function(*args, **kwargs)
        except StartAgain:
            return retrying(partial(function, *args, **kwargs))
        except DaskCollectionError as refusal:
            from . import _dask

            if not _dask.takes(function, args, kwargs, refusal.argument):
                raise
        return cast(R, _dask.call(function, args, kwargs))

    # Errors take the function's name from the stack.
    call.__code__ = call.__code__.replace(co_name=function.__name__)  # type: ignore[attr-defined]
    return call
