"""The families of algorithms, each of which has one table and one plot."""

from dataclasses import dataclass
from fnmatch import fnmatch

from report import Row


@dataclass(frozen=True)
class Family:
    title: str
    file: str
    patterns: tuple[str, ...]  # for suites, and for the algorithms of the sweep


_COMPACTIONS = "for*", "*transform*", "select*", "partition*", "unique?by?key*", "reduce?by?key*"
SEGMENTS = Family("Segments", "segments", ("*segmented*",))
CPU = Family("CPU", "cpu", ("cpu*",))
_REDUCE = Family("Reduce and scan", "reduce-scan", ("reduce*", "scan*"))
_SORTS = Family("Sorts", "sorts", ("*sort*",))
_MAPS = Family("Maps and compactions", "maps", _COMPACTIONS)
_BINS = Family("Histogram and search", "histogram-search", ("histogram*", "*search*"))
_OTHER_SUITES = "axis", "build", "call", "checks", "functions", "python_function", "python_plan"


def _family_of(row: Row) -> Family | None:
    if row.suite in _OTHER_SUITES or row.rival in ("no throw", "CUB with lookups"):
        return None
    if row.suite == "jobs":
        return _SORTS if "sort" in row.case else _REDUCE
    name = row.case if row.suite == "sweep" else row.suite
    narrowest_first = CPU, SEGMENTS, _SORTS, _MAPS, _BINS, _REDUCE
    return next((f for f in narrowest_first if any(fnmatch(name, p) for p in f.patterns)), None)


def by_family(rows: list[Row]) -> dict[Family, list[Row]]:
    found: dict[Family | None, list[Row]] = {}
    for row in rows:
        found.setdefault(_family_of(row), []).append(row)
    return {f: found[f] for f in (_REDUCE, _SORTS, _MAPS, SEGMENTS, _BINS, CPU) if f in found}


def _line_of(row: Row) -> str:
    suite = row.suite.replace("_", " ")
    if row.suite == "jobs":
        return row.case
    if row.suite.startswith("cpu"):
        return row.case.split()[0].replace("_", " ") + "".join(row.case.partition(" from ")[1:])
    if row.suite in ("histogram", "binary_search"):
        return f"{suite}, {row.case.removeprefix('int32 built-in ')}"
    has_both = row.suite in ("reduce", "scan") or row.suite.endswith("sort")
    return f"{suite}, source" if has_both and "source" in row.case else suite


def lines(rows: list[Row]) -> dict[tuple[str, str], list[Row]]:
    """By name and rival. A line holds all types, data and sizes, and starts with its usual case."""
    found: dict[tuple[str, str], list[Row]] = {}
    for row in rows:
        if row.suite != "sweep":
            found.setdefault((_line_of(row), row.rival), []).append(row)
    return found
