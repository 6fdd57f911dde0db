"""Shows the benchmarks' CSV as Markdown: a row for each case and a column for each size."""

import argparse
import csv
import io
import math
from collections.abc import Callable
from dataclasses import astuple, dataclass, fields, replace
from pathlib import Path
from typing import Any


@dataclass
class Row:
    suite: str
    case: str
    n: int = 0
    ours: float = 0
    rival: str = ""
    theirs: float | None = None
    copy: float | None = None
    storage_share: float | None = None
    limit: float | None = None  # to read and write each array once, at a copy's bandwidth
    default_mode: float | None = None  # where `ours` is in deferred mode
    whole_sort: float | None = None  # our sort of the same array as one segment
    method: str = ""  # the fastest of the rival's ways to do the job
    axis: str = ""  # of the sweep
    point: str = ""
    bytes: int | None = None  # that the limit is for
    stack_growth: int | None = None  # bytes that the driver added to each thread's stack
    stack_memory: int | None = None  # and to those of all threads

    @property
    def label(self) -> str:
        return f"{self.case}, {self.axis} {self.point}" if self.axis else self.case

    @property
    def ratio(self) -> float | None:
        return self.theirs / self.ours if self.theirs else None

    @property
    def over_limit(self) -> float:
        return self.ours / self.limit if self.limit else math.nan

    @property
    def bandwidth_share(self) -> float | None:
        return self.limit / self.ours if self.limit else None

    def over(self, time: float | None) -> float | None:
        return self.ours / time if time else None


# In the order of a row's fields. A part prints the columns that it has.
COLUMNS: dict[str, Callable[[str], Any]] = {
    "suite": str,
    "case": str,
    "n": int,
    "ours_us": float,
    "rival": str,
    "rival_us": float,
    "copy_us": float,
    "storage_share": float,
    "limit_us": float,
    "default_mode_us": float,
    "whole_sort_us": float,
    "rival_method": str,
    "axis": str,
    "point": str,
    "bytes": int,
    "stack_growth_bytes": int,
    "stack_memory_bytes": int,
}


def to_record(row: Row) -> dict[str, Any]:
    values = (f"{x:.6g}" if isinstance(x, float) else x for x in astuple(row))
    return dict(zip(COLUMNS, values, strict=True))


def to_csv(rows: list[Row]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, COLUMNS, lineterminator="\n")
    writer.writeheader()
    writer.writerows(map(to_record, rows))
    return text.getvalue()


def parse(text: str) -> list[Row]:
    def parse_row(record: dict[str, str]) -> Row:
        pairs = zip(fields(Row), COLUMNS.items(), strict=True)
        return Row(**{f.name: read(record[key]) for f, (key, read) in pairs if record.get(key)})

    return [parse_row(each) for each in csv.DictReader(io.StringIO(text)) if each["n"] != "n"]


def load(path: Path) -> list[Row]:
    return parse(path.read_text(encoding="utf-8-sig"))


def cell(value: float | None, form: str) -> str:
    return "" if value is None else format(value, form)


def spell_count(n: int) -> str:
    return f"2^{n.bit_length() - 1}" if n.bit_count() == 1 else f"{n:,}"


FIGURES: dict[str, Callable[[Row], str]] = {
    "ratio": lambda row: cell(row.ratio, ".2f"),
    "time": lambda row: cell(row.ours, ",.1f"),
    "default": lambda row: cell(row.default_mode, ",.1f"),
    "rival": lambda row: cell(row.theirs, ",.1f"),
    "method": lambda row: row.method,
    "bandwidth": lambda row: cell(row.bandwidth_share, ".0%"),
    "limit": lambda row: cell(row.over(row.limit), ".2f"),
    "whole": lambda row: cell(row.over(row.whole_sort), ".2f"),
    "storage": lambda row: cell(row.storage_share, ".2%"),
    "item": lambda row: cell(1e6 * row.ours / row.n if row.n else None, ",.2f"),
}
TITLES = {
    "time": "Ours, µs",
    "default": "In default mode, µs",
    "item": "An item, ps",
    "rival": "Rival, µs",
    "method": "Its method",
    "ratio": "Ratio",
    "limit": "Over the limit",
    "whole": "Over a whole sort",
    "storage": "Storage, share of input",
}


def table(rows: list[Row]) -> str:
    """Every figure, with a line for each measurement."""
    lines = [
        f"| Suite | Case | Rival | n | {' | '.join(TITLES.values())} |",
        f"|---|---|---|--:|{'--:|' * len(TITLES)}",
    ]
    lines += [
        f"| {row.suite} | {row.label} | {row.rival} | {row.n:,} "
        f"| {' | '.join(FIGURES[figure](row) for figure in TITLES)} |"
        for row in rows
    ]
    return "\n".join(lines) + "\n"


def grids(rows: list[Row], figure: str) -> str:
    """One figure, with a table for each suite and rival."""
    groups: dict[str, dict[str, dict[int, str]]] = {}
    for row in rows:
        title = f"{row.suite} against {row.rival}" if row.rival else row.suite
        # A row with no rival, such as a cold build, has only its time to show.
        shown = FIGURES[figure](row) or ("" if row.theirs else f"{row.ours:,.0f} µs")
        groups.setdefault(title, {}).setdefault(row.label, {})[row.n] = shown
    text = ""
    for title, cases in groups.items():
        sizes = sorted({n for cells in cases.values() for n in cells})
        heads = map(spell_count, sizes)
        text += f"| {title} | {' | '.join(heads)} |\n|---|{'--:|' * len(sizes)}\n"
        for case, cells in cases.items():
            text += f"| {case} | {' | '.join(cells.get(n, '') for n in sizes)} |\n"
        text += "\n"
    return text


def against(rows: list[Row], baseline: list[Row]) -> list[Row]:
    """The rows that both have, with our time in the baseline as their rival's."""
    before = {(row.suite, row.label, row.n, row.rival): row.ours for row in baseline}
    return [
        replace(row, rival=f"the baseline ({row.rival or 'cold'} rows)", theirs=before[key])
        for row in rows
        if (key := (row.suite, row.label, row.n, row.rival)) in before
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("--baseline", type=Path, help="another release's results, as the rival")
    parser.add_argument("--show", choices=[*FIGURES, "all"], default="ratio")
    parser.add_argument("--below", type=float, help="keep only ratios under this")
    options = parser.parse_args()

    rows = load(options.results)
    if options.baseline:
        rows = against(rows, load(options.baseline))
    if options.below:
        rows = [row for row in rows if row.ratio and row.ratio < options.below]
    print(table(rows) if options.show == "all" else grids(rows, options.show), end="")


if __name__ == "__main__":
    main()
