"""Reads the sweep's rows: a grid for each axis, and the steps in time per byte along it.

Usage: cliffs.py RESULTS.csv
"""

import sys
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path

from report import Row, load

AXES = {
    "size": "bytes of an element",
    "count": "log2 of the count",
    "alignment": "pointer offset by one element",
    "iterator": "iterator",
    "operator": "operator",
}
ORDERED_AXES = "size", "count"
CLIFF = 1.5


def series(rows: list[Row], axis: str) -> dict[str, list[Row]]:
    """Each algorithm's rows along an axis. Those of kinds start with the base case."""
    found: dict[str, list[Row]] = {}
    for row in rows:
        if row.axis == axis or (row.axis == "base" and axis not in ORDERED_AXES):
            found.setdefault(row.case, []).append(row)
    return {name: own for name, own in found.items() if own[-1].axis == axis}


def steps(own: list[Row]) -> Iterator[tuple[float, Row, Row]]:
    """The ratio of the times per byte of each two neighbours, or of each kind and the base case."""
    is_ordered = own[-1].axis in ORDERED_AXES
    for a, b in pairwise(own) if is_ordered else ((own[0], row) for row in own[1:]):
        yield b.over_limit / a.over_limit, a, b


def is_cliff(ratio: float) -> bool:
    return max(ratio, 1 / ratio) > CLIFF


def name_step(ratio: float, a: Row, b: Row) -> str:
    where = f"{a.point} to {b.point}" if b.axis in ORDERED_AXES else b.point
    return f"{where} (*{ratio:.1f})" if ratio > 1 else f"{where} (/{1 / ratio:.1f})"


def short(value: float) -> str:
    return f"{value:.1f}" if value < 9.95 else f"{value:.0f}" if value < 9999 else "-"


def grid(title: str, lines: dict[str, list[Row]], figure: Callable[[Row], str]) -> Iterator[str]:
    longest_first = sorted(lines.values(), key=len, reverse=True)
    points = list(dict.fromkeys(row.point for own in longest_first for row in own))
    widths = [max(len(point), 4) for point in points]
    yield f"\n{title}"
    yield " " * 24 + " ".join(map(str.rjust, points, widths))
    for name, own in lines.items():
        cells = {row.point: figure(row) for row in own}
        yield f"{name:24}" + " ".join(map(str.rjust, (cells.get(p, "") for p in points), widths))


def summary(rows: list[Row]) -> str:
    grids: list[str] = []
    cliffs: list[str] = []
    for axis, meaning in AXES.items():
        if lines := series(rows, axis):
            grids += grid(
                f"Time over the limit, by {meaning}", lines, lambda r: short(r.over_limit)
            )
        for name, own in lines.items():
            found = [name_step(*step) for step in steps(own) if is_cliff(step[0])]
            cliffs += [f"{name}, {axis}: {', '.join(found)}"] * bool(found)
    stacks = {k: own for k, own in series(rows, "size").items() if any(r.stack_memory for r in own)}
    if stacks:
        grids += grid(
            "GiB that the driver added for stacks",
            stacks,
            lambda row: short(row.stack_memory / 2**30) if row.stack_memory else "",
        )
    return "\n".join([f"Steps in time per byte of over {CLIFF} times", *cliffs, *grids])


if __name__ == "__main__":
    print(summary(load(Path(sys.argv[1]))))
