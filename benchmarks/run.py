"""Runs the benchmarks, and writes their results as CSV, a Markdown table and a plot."""

import argparse
import csv
import io
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator

HEADER = "suite,case,n,ours_us,rival,rival_us,copy_us\n"
# How many times a suite's minimum traffic crosses memory. A copy's crosses twice.
CROSSINGS = {"reduce": 1, "scan": 2, "sort": 2}


@dataclass(frozen=True)
class Row:
    suite: str
    case: str
    n: int
    ours: float
    rival: str
    theirs: float | None
    copy: float | None

    @property
    def ratio(self) -> float | None:
        return self.theirs / self.ours if self.theirs else None

    @property
    def bandwidth_share(self) -> float | None:
        if not self.copy or self.suite not in CROSSINGS:
            return None
        return CROSSINGS[self.suite] / 2 * self.copy / self.ours


def parse(text: str) -> list[Row]:
    def number(field: str) -> float | None:
        return float(field) if field else None

    return [
        Row(suite, case, int(n), float(ours), rival, number(theirs), number(copy))
        for suite, case, n, ours, rival, theirs, copy in list(csv.reader(io.StringIO(text)))[1:]
    ]


def measure(build: Path, parts: list[str]) -> tuple[str, bool]:
    """The parts' rows as CSV, and whether every result was right. Progress goes to stderr."""
    commands = {
        "gpu": [str(build / "benchmarks" / "bench_gpu")],
        "cpu": [str(build / "benchmarks" / "bench_cpu")],
        "python": [sys.executable, str(Path(__file__).with_name("python_calls.py"))],
    }
    text, all_right = HEADER, True
    for part in parts:
        if not Path(commands[part][0]).exists():
            print(f"skipped: the {part} benchmark was not built", file=sys.stderr)
            continue
        done = subprocess.run(commands[part], stdout=subprocess.PIPE, text=True, check=False)
        text += done.stdout.removeprefix(HEADER)
        all_right &= done.returncode == 0
    return text, all_right


def table(rows: list[Row]) -> str:
    def cell(value: float | None, form: str) -> str:
        return "" if value is None else format(value, form)

    lines = [
        "| Suite | Case | n | Ours, µs | Rival | Rival, µs | Ratio | Share of copy bandwidth |",
        "|---|---|--:|--:|---|--:|--:|--:|",
    ]
    lines += [
        f"| {row.suite} | {row.case} | {row.n:,} | {row.ours:,.1f} | {row.rival} "
        f"| {cell(row.theirs, ',.1f')} | {cell(row.ratio, '.2f')} "
        f"| {cell(row.bandwidth_share, '.0%')} |"
        for row in rows
    ]
    return "\n".join(lines) + "\n"


def plot(rows: list[Row], path: Path) -> None:
    """One panel for each GPU algorithm, or the CPU's ratios where there was no GPU."""
    figure = Figure(figsize=(11, 3.6), layout="constrained")
    against_cub = [row for row in rows if row.rival == "CUB"]
    if against_cub:
        for axes, suite in zip(figure.subplots(1, 3), CROSSINGS, strict=True):
            own = sorted((row for row in against_cub if row.suite == suite), key=lambda r: r.n)
            lines = ("int32 built-in", "int32 source")
            others = [row for row in own if row.case not in lines]
            axes.scatter(
                [row.n for row in others],
                [row.ratio or 0 for row in others],
                s=9,
                color="0.65",
                label="other types and patterns",
            )
            for case in lines:
                points = [row for row in own if row.case == case]
                axes.plot([p.n for p in points], [p.ratio or 0 for p in points], ".-", label=case)
            axes.axhline(1, color="black", linewidth=0.8)
            axes.set_xscale("log", base=2)
            axes.set_yscale("log", base=2)
            axes.yaxis.set_major_locator(FixedLocator([0.8, 1, 1.25, 1.5, 2, 3, 5, 10]))
            axes.yaxis.set_major_formatter("{x:g}")
            axes.set(title=suite, xlabel="items")
        figure.axes[0].set_ylabel("speed as a multiple of CUB's")
        figure.axes[0].legend(frameon=False)
    else:
        axes = figure.subplots()
        own = [row for row in rows if row.suite == "cpu"]
        axes.barh([f"{row.case}, n = {row.n}" for row in own], [row.ratio or 0 for row in own])
        axes.axvline(1, color="black", linewidth=0.8)
        axes.set_xlabel("speed as a multiple of the standard library's")
    figure.savefig(path, dpi=110)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder, which also gets the results")
    parser.add_argument("--only", choices=["gpu", "cpu", "python"], help="run just this part")
    parser.add_argument("--from-csv", type=Path, help="report these results; measure nothing")
    options = parser.parse_args()

    if options.from_csv:
        text, all_right = options.from_csv.read_text(encoding="utf-8-sig"), True
    else:
        parts = [options.only] if options.only else ["gpu", "cpu", "python"]
        text, all_right = measure(options.build, parts)
    rows = parse(text)
    (options.build / "results.csv").write_text(text, encoding="utf-8")
    (options.build / "results.md").write_text(table(rows), encoding="utf-8")
    plot(rows, options.build / "results.png")
    print(table(rows), end="")
    print(f"wrote results.csv, results.md and results.png in {options.build}", file=sys.stderr)
    return 0 if all_right else 1


if __name__ == "__main__":
    sys.exit(main())
