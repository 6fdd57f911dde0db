"""Shows the benchmarks' CSV as Markdown: a row for each case and a column for each size."""

import argparse
import csv
import io
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

HEADER = "suite,case,n,ours_us,rival,rival_us,copy_us,storage_share\n"
# How many times a suite's minimum traffic crosses memory. A copy's crosses twice.
CROSSINGS = {
    "reduce": 1,
    "scan": 2,
    "sort": 2,
    "for": 2,
    "unary_transform": 2,
    "binary_transform": 3,
    "partition": 2,
}


@dataclass(frozen=True)
class Row:
    suite: str
    case: str
    n: int
    ours: float
    rival: str
    theirs: float | None = None
    copy: float | None = None
    storage_share: float | None = None

    @property
    def ratio(self) -> float | None:
        return self.theirs / self.ours if self.theirs else None

    @property
    def bandwidth_share(self) -> float | None:
        if not self.copy or self.suite not in CROSSINGS:
            return None
        return CROSSINGS[self.suite] / 2 * self.copy / self.ours


def parse(text: str) -> list[Row]:
    return [
        Row(suite, case, int(n), float(ours), rival, *(float(x) if x else None for x in rest))
        for suite, case, n, ours, rival, *rest in csv.reader(io.StringIO(text))
        if suite != "suite"
    ]


def cell(value: float | None, form: str) -> str:
    return "" if value is None else format(value, form)


def table(rows: list[Row]) -> str:
    """Every figure, with a line for each measurement."""
    lines = [
        "| Suite | Case | n | Ours, µs | Rival | Rival, µs | Ratio | Share of copy bandwidth "
        "| Storage, share of input |",
        "|---|---|--:|--:|---|--:|--:|--:|--:|",
    ]
    lines += [
        f"| {row.suite} | {row.case} | {row.n:,} | {row.ours:,.1f} | {row.rival} "
        f"| {cell(row.theirs, ',.1f')} | {cell(row.ratio, '.2f')} "
        f"| {cell(row.bandwidth_share, '.0%')} | {cell(row.storage_share, '.2%')} |"
        for row in rows
    ]
    return "\n".join(lines) + "\n"


FIGURES: dict[str, Callable[[Row], str]] = {
    "ratio": lambda row: cell(row.ratio, ".2f"),
    "time": lambda row: cell(row.ours, ",.1f"),
    "rival": lambda row: cell(row.theirs, ",.1f"),
    "bandwidth": lambda row: cell(row.bandwidth_share, ".0%"),
    "storage": lambda row: cell(row.storage_share, ".2%"),
}


def grids(rows: list[Row], figure: str) -> str:
    """One figure, with a table for each suite and rival."""
    groups: dict[str, dict[str, dict[int, str]]] = {}
    for row in rows:
        title = f"{row.suite} against {row.rival}" if row.rival else row.suite
        # A row with no rival, such as a cold build, has only its time to show.
        shown = FIGURES[figure](row) if row.theirs else f"{row.ours:,.0f} µs"
        groups.setdefault(title, {}).setdefault(row.case, {})[row.n] = shown
    text = ""
    for title, cases in groups.items():
        sizes = sorted({n for cells in cases.values() for n in cells})
        heads = [f"2^{n.bit_length() - 1}" if n.bit_count() == 1 else f"{n:,}" for n in sizes]
        text += f"| {title} | {' | '.join(heads)} |\n|---|{'--:|' * len(sizes)}\n"
        for case, cells in cases.items():
            text += f"| {case} | {' | '.join(cells.get(n, '') for n in sizes)} |\n"
        text += "\n"
    return text


def against(rows: list[Row], baseline: list[Row]) -> list[Row]:
    """The rows that both have, with our time in the baseline as their rival's."""
    before = {(row.suite, row.case, row.n, row.rival): row.ours for row in baseline}
    return [
        replace(row, rival=f"the baseline ({row.rival or 'cold'} rows)", theirs=before[key])
        for row in rows
        if (key := (row.suite, row.case, row.n, row.rival)) in before
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("--baseline", type=Path, help="another release's results, as the rival")
    parser.add_argument("--show", choices=FIGURES, default="ratio")
    parser.add_argument("--below", type=float, help="keep only ratios under this")
    options = parser.parse_args()

    rows = parse(options.results.read_text(encoding="utf-8-sig"))
    if options.baseline:
        rows = against(rows, parse(options.baseline.read_text(encoding="utf-8-sig")))
    if options.below:
        rows = [row for row in rows if row.ratio and row.ratio < options.below]
    print(grids(rows, options.show), end="")


if __name__ == "__main__":
    main()
