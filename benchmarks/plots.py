"""A family's plot: time per byte over the sweep's axes, and every ratio to the fastest rival."""

import io
from pathlib import Path

from cliffs import series
from families import lines
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, LogLocator, NullLocator
from PIL import Image
from report import Row

KINDS = "alignment", "iterator", "operator"


def _per_byte(row: Row) -> float:
    return 1e6 * row.ours / (row.bytes or 1)


def _time_scale(axes: Axes, any_row: Row) -> None:
    axes.axhline(_per_byte(any_row) / any_row.over_limit, color="black", ls="--", lw=0.8)
    axes.set_yscale("log")
    low, high = axes.get_ylim()
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high / low < 500 else (1,)))
    axes.yaxis.set_minor_locator(NullLocator())
    axes.yaxis.set_major_formatter("{x:g}")
    axes.set_ylabel("ps per byte (dashed: a copy)")
    axes.grid(axis="y", color="0.9")


def _plot_ordered(axes: Axes, rows: list[Row], axis: str, colors: dict[str, str]) -> None:
    for name, own in series(rows, axis).items():
        places = [int(row.point) if axis == "size" else row.n for row in own]
        axes.plot(places, list(map(_per_byte, own)), ".-", color=colors[name], lw=1, ms=4)
    axes.set_xscale("log", base=2)
    axes.set_xlabel("bytes of an element" if axis == "size" else "items")
    if axis == "size":
        axes.xaxis.set_major_formatter("{x:g}")


def _plot_kinds(axes: Axes, rows: list[Row], colors: dict[str, str]) -> None:
    def label(row: Row) -> str:
        return f"offset {row.point}" if row.axis == "alignment" else row.point

    shown = [row for axis in ("base", *KINDS) for row in rows if row.axis == axis]
    labels = list(dict.fromkeys(map(label, shown)))
    for index, (name, color) in enumerate(colors.items()):
        own, shift = [row for row in shown if row.case == name], (index + 0.5) / len(colors) - 0.5
        places = [labels.index(label(row)) + shift / 2 for row in own]
        axes.plot(places, list(map(_per_byte, own)), ".", color=color, label=name)
    axes.set_xticks(range(len(labels)), labels, rotation=50, ha="right", rotation_mode="anchor")


def _plot_ratios(axes: Axes, rows: list[Row]) -> None:
    groups: dict[str, list[float]] = {}
    for (name, rival), own in lines(rows).items():
        if own[0].suite == "jobs":
            name = "wide structs" if "-byte" in name else "positions"
        if not rival.startswith("our"):
            ratios = [row.ratio for row in own if row.ratio]
            groups.setdefault(f"{name} ({rival.split()[0]})" if ratios else "", []).extend(ratios)
    groups.pop("", None)
    for place, ratios in enumerate(groups.values()):
        axes.plot(ratios, [place] * len(ratios), "|", color="0.2")
    axes.set_yticks(range(len(groups)), groups)
    axes.invert_yaxis()
    axes.axvline(1, color="black", lw=0.8)
    axes.set_xscale("log")
    low, high = map(float, axes.get_xlim())
    ticks = [0.01, 0.03, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 100] + [0.8, 1.25, 1.5, 3] * (
        high / low < 8
    )
    axes.xaxis.set_major_locator(FixedLocator(sorted(ticks)))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set_xlabel("speed over the fastest rival's, a mark for each case")
    axes.grid(axis="x", color="0.9")


def plot(rows: list[Row], path: Path) -> bool:
    """False if the rows have nothing to show."""
    swept = [row for row in rows if row.suite == "sweep"]
    colors = {name: f"C{i}" for i, name in enumerate(dict.fromkeys(row.case for row in swept))}
    has_ratios = any(row.ratio for row in rows)
    if not swept and not has_ratios:
        return False
    figure = Figure(figsize=(11, 7.5), layout="constrained")
    if swept:
        halves = figure.add_gridspec(2, height_ratios=(6, 7))
        top, bottom = figure.add_subfigure(halves[0]), figure.add_subfigure(halves[1])
        by_size, by_count = top.subplots(1, 2)
        by_kind = bottom.add_subplot(1, 1 + has_ratios, 1)
        _plot_ordered(by_size, swept, "size", colors)
        _plot_ordered(by_count, swept, "count", colors)
        _plot_kinds(by_kind, swept, colors)
        for axes in (by_size, by_count, by_kind):
            _time_scale(axes, swept[0])
        key = by_kind.get_legend_handles_labels()
        top.legend(*key, loc="outside upper center", ncols=5, frameon=False, handletextpad=0)
    if has_ratios:
        _plot_ratios(bottom.add_subplot(1, 2, 2) if swept else figure.add_subplot(), rows)
    full_color = io.BytesIO()
    figure.savefig(full_color, dpi=100)
    Image.open(full_color).convert("RGB").quantize(128).save(path, optimize=True)
    return True
