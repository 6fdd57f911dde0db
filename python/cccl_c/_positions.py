"""Where a run failed, counted in the arrays as the user passed them.

The library counts in the order in which it was given the elements, which for a transposed array
may be that of its memory.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

# From the library's count to the user's. None where that is not known.
Mapping: TypeAlias = Callable[[int], int | None]


def same(position: int) -> int:
    return position


def unknown(position: int) -> None:
    return None


@dataclass(frozen=True)
class Transposition:
    """Maps a flat index in ``array.transpose(order)`` to that in an array of this shape."""

    shape: Sequence[int]
    order: Sequence[int]

    def __call__(self, position: int) -> int:
        coordinates = {}
        for axis in reversed(self.order):
            position, coordinates[axis] = divmod(position, self.shape[axis] or 1)
        flat = 0
        for axis, length in enumerate(self.shape):
            flat = flat * length + coordinates[axis]
        return flat


class Walk(NamedTuple):
    """How a run went through its arrays."""

    inputs: Mapping = same
    outputs: Mapping = same
    segments: Mapping = same


IN_ORDER, UNKNOWN = Walk(), Walk(unknown, unknown, unknown)

# A deferred failure names only its C function. These have had such runs that were not in order.
reordered_runs: set[str] = set()

_RANGE = re.compile(r"(,? on )?\belements \d+ to \d+")
_POSITION = re.compile(r"\b(element|key|segment) (\d+)\b")


def restore(
    location: dict[str, Any], text: str, walk: Walk, elements: Mapping
) -> tuple[dict[str, Any], str]:
    """`elements` is for the array that the location's index counts in."""
    mappings = {"element": elements, "key": walk.outputs, "segment": walk.segments}

    def spell(found: re.Match[str]) -> str:
        noun, position = found[1], mappings[found[1]](int(found[2]))
        article = "an" if noun == "element" else "a"
        return f"{article} {noun}" if position is None else f"{noun} {position}"

    location = dict(location)
    for key, mapping in (("index", elements), ("segment", walk.segments)):
        if location.get(key) is not None:
            location[key] = mapping(location[key])
    if walk.inputs is not same:  # those elements are not neighbours in the user's array
        location["begin"] = location["end"] = None
        text = _RANGE.sub(lambda found: "" if found[1] else "some elements", text)
    return location, _POSITION.sub(spell, text)
