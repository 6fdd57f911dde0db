"""Runs the benchmarks, and writes their results as CSV, and a table and a plot for each family."""

import argparse
import importlib.util
import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from cliffs import summary
from families import by_family
from plots import plot
from report import Row, grids, load, parse, to_csv
from tables import table

Command = list[str | Path]

PART_SECONDS = 900
# The GPU algorithms that the other parts take to no more than 2^27 items.
AT_ONE_SIZE = "segmented_*,radix_sort,histogram,binary_search"


def commands(build: Path) -> dict[str, Command]:
    built = build / "benchmarks"

    def script(name: str, *arguments: str | Path) -> Command:
        return [sys.executable, Path(__file__).with_name(name), *arguments]

    return {
        "gpu": [built / "bench_gpu"],
        "jobs": script("jobs.py"),
        "sweep": script("sweep.py"),
        "growth": [
            built / "bench_gpu",
            "--quick",
            "--algorithm",
            AT_ONE_SIZE,
            "--sizes",
            "10x2^26",
        ],
        "axis": script("axis.py"),
        "checks": script("checks.py"),
        "python": script("python_calls.py"),
        "functions": script("python_functions.py"),
        "cpu": [built / "bench_cpu"],
        "numpy": script("against_numpy.py", built / "libbench_numpy.so", "20"),
    }


def run_part(command: Command, rows: list[Row]) -> str:
    """Adds its rows, even those of a part that is stopped, and says how it ended."""
    with tempfile.TemporaryFile("w+") as output:
        process = subprocess.Popen(command, stdout=output, process_group=0)
        try:
            status = process.wait(PART_SECONDS)
            ending = f"FAILED with status {status}" if status else "ok"
        except subprocess.TimeoutExpired:
            ending = "FAILED: timed out"
        except KeyboardInterrupt:
            ending = "FAILED: interrupted"
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)  # with any workers that it left
        process.wait()
        output.seek(0)
        text = output.read()
    try:
        rows += parse(text[: text.rfind("\n") + 1])
    except (KeyError, TypeError, ValueError) as error:
        return f"FAILED: its output is not the expected CSV ({error!r})"
    return ending


def measure(parts: dict[str, Command], results: Path) -> dict[str, str]:
    """Writes the rows to `results` after each part, and gives each part's time and ending."""
    rows: list[Row] = []
    endings = dict.fromkeys(parts, "not run")
    for part, command in parts.items():
        if not all(word.exists() for word in command if isinstance(word, Path)):
            endings[part] = "skipped: it was not built"
        elif part == "axis" and not importlib.util.find_spec("torch"):
            endings[part] = "skipped: it needs PyTorch"
        else:
            print(f"measuring: {part}", file=sys.stderr)
            start, ending = time.perf_counter(), run_part(command, rows)
            endings[part] = f"{ending} after {time.perf_counter() - start:.0f} s"
        results.write_text(to_csv(rows), encoding="utf-8")
        if "interrupted" in endings[part]:
            break
    return endings


def write_reports(rows: list[Row], folder: Path) -> None:
    for stale in folder.glob("performance-*.png"):
        stale.unlink()
    sections = []
    for family, own in by_family(rows).items():
        picture = f"performance-{family.file}.png"
        link = f"![{family.title}]({picture})\n" * plot(own, folder / picture)
        sections += [f"## {family.title}\n", table(family, own), link]
    (folder / "tables.md").write_text("\n".join(filter(None, sections)), encoding="utf-8")
    (folder / "cliffs.txt").write_text(summary(rows) + "\n", encoding="utf-8")


def main() -> int:
    names = list(commands(Path()))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder; the results go in its results/")
    parser.add_argument("--only", default=",".join(names), help="some of %(default)s")
    parser.add_argument("--from-csv", type=Path, help="report these results; measure nothing")
    options = parser.parse_args()
    if not set(chosen := options.only.split(",")) <= set(names):
        parser.error(f"--only takes some of {','.join(names)}")

    folder, endings = options.build / "results", {}
    folder.mkdir(exist_ok=True)
    if not options.from_csv:
        every = commands(options.build)
        endings = measure({part: every[part] for part in chosen}, folder / "results.csv")
    rows = load(options.from_csv or folder / "results.csv")
    print(grids([row for row in rows if row.suite not in ("sweep", "jobs")], "ratio"), end="")
    for part, ending in endings.items():
        print(f"{part:10}{ending}", file=sys.stderr)
    write_reports(rows, folder)
    print(f"the results, tables and plots are in {folder}", file=sys.stderr)
    return int(any("FAILED" in ending for ending in endings.values()))


if __name__ == "__main__":
    sys.exit(main())
