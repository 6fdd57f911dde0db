"""Hands a call to Dask or to PyTorch's compiler, where it cannot run at once."""

from collections.abc import Callable
from functools import wraps
from sys import modules
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
R = TypeVar("R")


def overridable(function: Callable[P, R]) -> Callable[P, R]:
    @wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        if "torch._dynamo" in modules and modules["torch.compiler"].is_dynamo_compiling():
            from ._compile.tracing import trace

            return trace(function, args, kwargs)
        return function(*args, **kwargs)

    # Errors take the function's name from the stack.
    call.__code__ = call.__code__.replace(co_name=function.__name__)
    return call
