"""Functions and layouts as the plain values that pickles hold.

The keys here, and the words of state that each kind of layout takes, belong to the format.
"""

from ._cpp import CodePiece, DeviceFunction
from ._layouts import ArgumentLayout
from ._pickling import Fields


def store_function(function: DeviceFunction) -> Fields:
    return function._asdict() | {"pieces": [tuple(piece) for piece in function.pieces]}


def load_function(fields: Fields) -> DeviceFunction:
    function = DeviceFunction(**fields)
    return function._replace(pieces=tuple(CodePiece(*piece) for piece in function.pieces))


def store_layout(layout: ArgumentLayout) -> Fields:
    detail = store_function(layout.detail) if layout.kind == "transform" else layout.detail
    return layout._asdict() | {"detail": detail, "parts": list(map(store_layout, layout.parts))}


def load_layout(fields: Fields) -> ArgumentLayout:
    kind, detail = fields["kind"], fields["detail"]
    detail = load_function(detail) if kind == "transform" else detail
    return ArgumentLayout(kind, fields["dtype"], detail, tuple(map(load_layout, fields["parts"])))


def store_code(code: DeviceFunction | int) -> Fields | int:
    return code if isinstance(code, int) else store_function(code)


def load_code(code: Fields | int) -> DeviceFunction | int:
    return code if isinstance(code, int) else load_function(code)
