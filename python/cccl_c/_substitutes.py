"""What Dynamo traces in place of the constructors, plans and other functions that it cannot follow.

It finds each through an attribute of the original, so plain calls pay nothing. A substitute can
have no closure or defaults, since Dynamo would look for those on the original.
"""

from collections.abc import Callable
from typing import Any

from . import _environment, _iterators
from ._operators import Operator
from ._plans import Plan


def _tracing() -> Any:
    from ._compile import tracing

    return tracing


def _counting(*args: Any, **kwargs: Any) -> Any:
    return _tracing().defer("counting", args, kwargs)


def _constant(*args: Any, **kwargs: Any) -> Any:
    return _tracing().defer("constant", args, kwargs)


def _transform(*args: Any, **kwargs: Any) -> Any:
    return _tracing().transform(*args, **kwargs)


def _view(*args: Any, **kwargs: Any) -> Any:
    return _tracing().defer("view", args, kwargs)


def _operator(self: Operator, *args: Any, **kwargs: Any) -> None:
    _tracing().defer_operator(self, args, kwargs)


def _plan(*args: Any, **kwargs: Any) -> None:
    _tracing().refuse("a plan cannot be part of a graph", "call its function instead")


def _setting(*args: Any, **kwargs: Any) -> None:
    _tracing().refuse(
        "synchronize, check_mode and build_timeout cannot be part of a graph",
        "use them outside the compiled function",
    )


def _plans(kind: type[Plan]) -> list[type[Plan]]:
    return [kind, *(each for child in kind.__subclasses__() for each in _plans(child))]


def originals() -> dict[Callable[..., Any], Callable[..., Any]]:
    """Each with its substitute."""
    methods = "__init__", "__call__", "synchronize"
    plans = (vars(kind)[name] for kind in _plans(Plan) for name in methods if name in vars(kind))
    return {
        _iterators.counting: _counting,
        _iterators.constant: _constant,
        _iterators.transform: _transform,
        _iterators.view: _view,
        Operator.__init__: _operator,
        _environment.synchronize: _setting,
        _environment.check_mode: _setting,
        _environment.build_timeout: _setting,
        **dict.fromkeys(plans, _plan),
    }


def install() -> None:
    for original, substitute in originals().items():
        vars(original)["_torchdynamo_inline"] = substitute
