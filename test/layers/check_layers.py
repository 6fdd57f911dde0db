"""Holds src/ to the layers of docs/architecture.md. Usage: check_layers.py order|names SRC."""

import re
import sys
from pathlib import Path

# Each may include only itself and those after it.
LAYERS = [
    "algorithms",
    "lifecycle",
    "launch",
    "cpu",
    "cuda",
    "jit",
    "model",
    "device",
    "support",
    "error",
]
# The files in algorithms/ itself that are about particular algorithms.
LISTS = {"catalog.cpp", "old_formats.cpp"}


def lines_of(source):
    for path in sorted(source.rglob("*.*")):
        for number, line in enumerate(path.read_text().splitlines(), 1):
            yield path.relative_to(source), number, line


def upward_includes(source):
    for path, number, line in lines_of(source):
        include = re.match(r'#include "(\w+)/(?:(\w+)/)?', line)
        if not include:
            continue
        layer, folder = include.groups()
        is_upward = LAYERS.index(layer) < LAYERS.index(path.parts[0])
        is_another_algorithm = layer == "algorithms" and folder not in (None, path.parts[1])
        if is_upward or (is_another_algorithm and path.name not in LISTS):
            yield f"{path}:{number}: {line}"


def named_algorithms(source):
    names = [path.name for path in (source / "algorithms").iterdir() if path.is_dir()]
    assert "reduce" in names
    # Names of one word are also plain English and C++, so they count only as code uses them.
    any_name = "|".join(names)
    compound = "|".join(name for name in names if "_" in name)
    pattern = re.compile(
        rf'(?<!std::)(?<!std::ranges::)({compound})|(name|family)\b.*"({any_name})"'
        rf"|\b({any_name})::|cccl_\w*_({any_name})\b"
    )
    for path, number, line in lines_of(source):
        if path.parts[0] != "algorithms" and pattern.search(line):
            yield f"{path}:{number}: {line.strip()}"


if __name__ == "__main__":
    check = {"order": upward_includes, "names": named_algorithms}[sys.argv[1]]
    faults = list(check(Path(sys.argv[2])))
    sys.exit("\n".join(faults) if faults else 0)
