"""Runs the benchmarks, and writes their results as CSV, a Markdown table and a plot."""

import argparse
import importlib.util
import re
import subprocess
import sys
from fnmatch import fnmatch
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator
from report import Row, grids, parse, table, to_csv

PARTS = ["sweep", "gpu", "growth", "axis", "checks", "cpu", "numpy", "python", "functions"]
# The GPU algorithms whose cases have one size.
AT_ONE_SIZE = "*segmented*,radix_sort,histogram,binary_search"


def measure(build: Path, parts: list[str]) -> tuple[str, bool]:
    """The parts' rows as CSV, and whether every result was right. Progress goes to stderr."""
    here, built = Path(__file__).parent, build / "benchmarks"
    commands: dict[str, list[str | Path]] = {
        "sweep": [sys.executable, here / "sweep.py"],
        "gpu": [built / "bench_gpu"],
        "growth": [built / "bench_gpu", "--algorithm", AT_ONE_SIZE, "--sizes", "10x2^26"],
        "axis": [sys.executable, here / "axis.py"],
        "checks": [sys.executable, here / "checks.py"],
        "cpu": [built / "bench_cpu"],
        "numpy": [sys.executable, here / "against_numpy.py", built / "libbench_numpy.so"],
        "python": [sys.executable, here / "python_calls.py"],
        "functions": [sys.executable, here / "python_functions.py"],
    }
    rows: list[Row] = []
    all_right = True
    for part in parts:
        if not all(word.exists() for word in commands[part] if isinstance(word, Path)):
            print(f"skipped: the {part} benchmark was not built", file=sys.stderr)
            continue
        if part == "axis" and not importlib.util.find_spec("torch"):
            print("skipped: the axis benchmark needs PyTorch", file=sys.stderr)
            continue
        print(f"measuring: {part}", file=sys.stderr)
        done = subprocess.run(commands[part], stdout=subprocess.PIPE, text=True, check=False)
        rows += parse(done.stdout)
        all_right &= done.returncode == 0
    return to_csv(rows), all_right


def plot_sizes(axes: Axes, rows: list[Row]) -> None:
    """The first case as a line over the sizes, and the others as dots."""
    main_case = sorted((row for row in rows if row.case == rows[0].case), key=lambda row: row.n)
    axes.scatter([row.n for row in rows], [row.ratio or 0 for row in rows], s=9, color="0.65")
    axes.plot([row.n for row in main_case], [row.ratio or 0 for row in main_case], ".-")
    axes.set_xscale("log", base=2)
    axes.set_xlabel("items (grey: other cases)")
    axes.set_title(f"{rows[0].suite}\n{rows[0].case}", fontsize="medium")


def plot_cases(axes: Axes, rows: list[Row]) -> None:
    """A bar for each case, at the first size."""
    shown = [row for row in rows if row.n == rows[0].n]
    names = [re.sub("int32 |built-in|length ", "", row.case).strip() or "keys" for row in shown]
    axes.bar(names, [(row.ratio or 0) - 1 for row in shown], bottom=1)
    axes.tick_params("x", labelrotation=90, labelsize="x-small")
    axes.set_title(f"{rows[0].suite}\nn = {rows[0].n:,}", fontsize="medium")


def plot(rows: list[Row], path: Path) -> None:
    """One panel for each GPU algorithm, or the CPU's ratios where there was no GPU."""
    against_cub = [row for row in rows if row.rival == "CUB" and row.ratio]
    suites = list(dict.fromkeys(row.suite for row in against_cub))
    figure = Figure(figsize=(12, 8), layout="constrained")
    if against_cub:
        lines = (len(suites) + 3) // 4
        figure.set_figheight(2.7 * lines)
        for place, suite in enumerate(suites):
            axes = figure.add_subplot(lines, 4, place + 1)
            own = [row for row in against_cub if row.suite == suite]
            has_one_size = any(fnmatch(suite, pattern) for pattern in AT_ONE_SIZE.split(","))
            (plot_cases if has_one_size else plot_sizes)(axes, own)
            axes.axhline(1, color="black", linewidth=0.8)
            axes.set_yscale("log", base=2)
            axes.yaxis.set_major_locator(FixedLocator([0.5, 0.8, 1, 1.25, 1.5, 2, 3, 5, 10, 30]))
            axes.yaxis.set_major_formatter("{x:g}")
        figure.supylabel("speed as a multiple of CUB's")
    else:
        axes = figure.subplots()
        own = [row for row in rows if row.suite == "cpu"]
        axes.barh([f"{row.case}, n = {row.n}" for row in own], [row.ratio or 0 for row in own])
        axes.axvline(1, color="black", linewidth=0.8)
        axes.set_xlabel("speed as a multiple of the standard library's or NumPy's")
        figure.set_figheight(max(4, 0.2 * len(own)))
    figure.savefig(path, dpi=110)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder, which also gets the results")
    parser.add_argument("--only", choices=PARTS, help="run just this part")
    parser.add_argument("--from-csv", type=Path, help="report these results; measure nothing")
    options = parser.parse_args()

    if options.from_csv:
        text, all_right = options.from_csv.read_text(encoding="utf-8-sig"), True
    else:
        parts = [options.only] if options.only else PARTS
        text, all_right = measure(options.build, parts)
    rows = parse(text)
    (options.build / "results.csv").write_text(text, encoding="utf-8")
    (options.build / "results.md").write_text(table(rows), encoding="utf-8")
    plot(rows, options.build / "results.png")
    print(grids(rows, "ratio"), end="")
    print(f"wrote results.csv, results.md and results.png in {options.build}", file=sys.stderr)
    return 0 if all_right else 1


if __name__ == "__main__":
    sys.exit(main())
