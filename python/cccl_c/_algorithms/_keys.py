"""What the algorithms on keys and optional values share."""

from typing import Any

from .._description import Parameter, counts, output
from .._errors import TypeMismatchError
from .._operators import is_operator
from .._outputs import several

COMPACTED_PAIRS = (
    Parameter("keys"),
    Parameter("values"),
    output("out[0]", count_index=0),
    output("out[1]", like=1, count_index=0),
    counts(1),
)


def key_arrays(keys: Any, values: Any, out: Any, offsets: Any = None) -> tuple[Any, ...]:
    """The inputs, then the outputs."""
    if offsets is not None:
        return (keys, offsets, out) if values is None else (keys, values, offsets, *several(out, 2))
    return (keys, out) if values is None else (keys, values, *several(out, 2))


def refuse_operator(values: Any) -> None:
    if is_operator(values):
        raise TypeMismatchError(
            "values is an operator, not an array", hint="pass it as op=", argument="values"
        )
