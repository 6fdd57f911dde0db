"""Converts the pickles of earlier format versions, one version at a time.

Those of release 1.0 are version 0, and hold that release's private objects, which load as
stand-ins. This module uses no other of the package, so the others are free to change.
"""

import importlib
import sys
from types import ModuleType
from typing import Any, Self

import numpy as np

# A module may define none of its retired names, but need not exist.
_RETIRED = {
    "_cpp": ["Function", "Piece"],
    "_driver": ["DeviceMemory"],
    "_iterators": ["_field", "_generated", "_reverse", "_transform", "_view", "_zip"],
    "_layouts": ["Layout"],
    "_programs": ["Blob"],
    "_recipes": ["Recipe"],
    "_runner": ["Runner"],
}


class _StandIn(tuple[Any, ...]):
    """Holds the members of a named tuple, or the arguments of a constructor."""

    def __new__(cls, *members: Any) -> Self:
        return super().__new__(cls, members)


def install() -> None:
    """Puts a stand-in where pickle looks for each retired name."""
    for suffix, names in _RETIRED.items():
        path = f"{__package__}.{suffix}"
        try:
            module = importlib.import_module(path)
        except ModuleNotFoundError:
            module = sys.modules[path] = ModuleType(path)
        for name in names:
            assert name not in vars(module), f"old pickles reserve the name {path}.{name}"
            setattr(module, name, type(name, (_StandIn,), {}))


def _others(state: dict[str, Any], *own: str) -> dict[str, Any]:
    return {name: value for name, value in state.items() if name not in own}


def _function(old: Any) -> dict[str, Any]:
    name, pieces, state, _checks, flags, include_dirs = old
    return {
        "name": name,
        "pieces": [tuple(piece) for piece in pieces],
        "state": state,
        "state_dtype": None,
        "flags": flags,
        "include_dirs": include_dirs,
    }


def _layout(old: Any) -> dict[str, Any]:
    kind, dtype, detail, parts = old
    detail = _function(detail) if kind == "transform" else detail
    return {"kind": kind, "dtype": dtype, "detail": detail, "parts": list(map(_layout, parts))}


def plan(state: dict[str, Any]) -> dict[str, Any]:
    runner = state["_runner"]
    algorithm, op, inputs, results, operand, identity, has_init = runner[0]
    return {
        "recipe": {
            "algorithm": algorithm,
            "op": op if isinstance(op, int) else _function(op),
            "inputs": inputs,
            "results": results,
            "operand": operand,
            "identity": identity,
            "has_init": has_init,
        },
        "builds": [
            {"layouts": list(map(_layout, layouts)), "cc": cc, "blob": blob}
            for (layouts, cc), (blob, _checked) in runner._blobs.items()
        ],
        "state": state["_state"],
        "init": state.get("_init", b""),
        "attributes": _others(state, "_runner", "_state", "_init", "_has_values"),
    }


def operator(state: dict[str, Any]) -> dict[str, Any]:
    return {
        "function": _function(state["_function"]),
        "state": state["_state"],
        "attributes": _others(state, "_function", "_state"),
    }


def iterator(state: tuple[None, dict[str, Any]]) -> dict[str, Any]:
    bound = state[1]["_resolve"]  # a functools.partial
    kind, settings = bound.func.__name__.lstrip("_"), bound.args
    if kind == "generated":
        (kind, dtype, _, _), *rest = settings
        settings = dtype, *rest
    return {"kind": kind, "settings": settings}


def error(state: dict[str, Any]) -> dict[str, Any]:
    return {"cause": state.get("__cause__"), "attributes": _others(state, "__cause__")}


def device_array(state: dict[str, Any]) -> dict[str, Any]:
    """It held only an address, so the data is lost."""
    return {"dtype": state["dtype"], "data": None, "device": None}


def device_array_1(fields: dict[str, Any]) -> dict[str, Any]:
    data = fields["data"]
    return fields | {"shape": (len(data) // fields["dtype"].itemsize if data else 0,)}


def plan_1(fields: dict[str, Any]) -> dict[str, Any]:
    """It had one operator, and held a plan of its own for each wider output."""
    recipe = fields["recipe"]
    algorithm, operand = recipe["algorithm"], recipe["operand"]
    sorts = algorithm == "merge_sort"
    op = {
        "code": recipe["op"],
        "operands": (operand, operand),
        "result": np.dtype(bool) if sorts else operand,
        "is_predicate": sorts,
    }
    spec = {
        "operators": [op],
        "inputs": recipe["inputs"],
        "results": recipe["results"],
        "accumulator": None if sorts else operand,
        "init": fields["init"] if recipe["has_init"] else None,
    }
    wider = fields.get("wider")
    builds = [build | {"spec": spec} for build in fields["builds"]]
    for plan in (wider or {}).values():
        builds += plan.__getstate__()[1]["builds"]
    if algorithm == "reduce" and not recipe["has_init"]:
        algorithm = "reduce_as_scan"  # as its code does
    return {
        "algorithm": "merge_sort_pairs" if len(recipe["inputs"]) == 2 else algorithm,
        "spec": spec,
        "refits": wider is not None,
        "states": (fields["state"],),
        "builds": builds,
        "attributes": fields["attributes"],
    }
