"""Finds speed cliffs: times every algorithm over five axes, one at a time from a base case.

The base case is 2^26 int32 behind aligned pointers, with an operator in C++ source. Prints CSV
rows, and on stderr the times over the limit and the steps between them. Without CuPy and a GPU it
measures the CPU, on a 64th of the items. Short arrays stay in the cache.
"""

import argparse
import sys
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from fnmatch import fnmatch
from typing import Any

import harness
from cliffs import AXES, summary
from operands import INPUT_KINDS, INT32, OPERATOR_KINDS, OUTPUT_KINDS, Element
from report import Row
from sweep_algorithms import ALGORITHMS, Setting
from targets import Cpu

SIZES = "1,2,3,4,8,9,12,16,24,32,48,64,96,128,136,192,256,288,384,512,1024,2048,4096"
# Half steps keep the constant time of a launch from passing for a cliff.
EXPONENTS = [half / 2 for half in range(2 * 16, 2 * 27 + 1)]
BASE_EXPONENT = 26


@dataclass(frozen=True)
class Case:
    algorithm: str
    operator_kind: str
    axis: str = "base"
    point: str = "base"
    element: Element = INT32
    exponent: float = BASE_EXPONENT
    input_kind: str = "pointer"
    output_kind: str = "pointer"

    def row(self) -> Row:
        return Row("sweep", self.algorithm, axis=self.axis, point=self.point)

    def code(self) -> Hashable:
        kinds = (kind.replace("offset", "pointer") for kind in (self.input_kind, self.output_kind))
        name = (
            self.algorithm.rpartition(" ")[0] if "segmented" in self.algorithm else self.algorithm
        )
        return name, self.operator_kind, self.element, *kinds

    def set_up(self, target: Cpu) -> harness.Run:
        n = target.input_bytes * 2 ** (self.exponent - BASE_EXPONENT) / self.element.dtype.itemsize
        setting = Setting(
            target,
            max(int(n), 16) | (self.exponent % 1 != 0),
            self.element,
            self.input_kind,
            self.output_kind,
            self.operator_kind,
        )
        return ALGORITHMS[self.algorithm].set_up(setting)


def variations(base: Case, sizes: list[int]) -> Iterator[Case]:
    def vary(axis: str, point: str, **changes: Any) -> Case:
        return replace(base, axis=axis, point=point, **changes)

    for exponent in EXPONENTS:
        yield vary("count", f"{exponent:g}", exponent=exponent)
    yield vary("alignment", "in", input_kind="offset")
    yield vary("alignment", "out", output_kind="offset")
    yield vary("alignment", "both", input_kind="offset", output_kind="offset")
    for size in sizes:
        yield vary("size", str(size), element=Element.of_size(size))
    for side, kinds in (("in", INPUT_KINDS), ("out", OUTPUT_KINDS)):
        for kind in kinds:
            element = Element(count=2 if kind == "zip" else 1)
            yield vary("iterator", f"{kind} {side}", element=element, **{f"{side}put_kind": kind})
    for kind in ("source", *OPERATOR_KINDS):
        if kind != base.operator_kind:
            yield vary("operator", kind, operator_kind=kind)


def cases(patterns: list[str], axes: list[str], sizes: list[int]) -> Iterator[Case]:
    for name, algorithm in ALGORITHMS.items():
        if any(fnmatch(name, pattern) for pattern in patterns):
            yield (base := Case(name, algorithm.operator_kind))
            for case in variations(base, sizes):
                lacks = any(fnmatch(f"{case.axis} {case.point}", each) for each in algorithm.lacks)
                if case.axis in axes and not lacks:
                    yield case


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--algorithm", default="*", help=f"patterns for {','.join(ALGORITHMS)}")
    parser.add_argument("--axis", default=",".join(AXES), help="some of %(default)s")
    parser.add_argument("--sizes", default=SIZES, help="of elements, in place of %(default)s")
    parser.add_argument("--cpu", action="store_true", help="even if there is a GPU")
    options = parser.parse_args()
    patterns, axes = options.algorithm.replace("_", " ").split(","), options.axis.split(",")
    chosen = list(cases(patterns, axes, sorted(map(int, options.sizes.split(",")))))
    if not chosen or not set(axes) <= set(AXES):
        parser.error("no such algorithm or axis")

    failures: list[str] = []
    print(summary(list(harness.measure(chosen, not options.cpu, failures))), file=sys.stderr)
    if failures:
        print(f"{len(failures)} cases FAILED; the first is {failures[0]}", file=sys.stderr)
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main())
