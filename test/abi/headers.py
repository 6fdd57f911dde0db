"""Compiles each public header alone, with no CUDA header at hand. Usage: headers.py C_COMPILER"""

import re
import subprocess
import sys
from pathlib import Path

INCLUDE = Path(__file__).resolve().parents[2] / "include"
COMPILE = [sys.argv[1], "-I", str(INCLUDE), "-Wall", "-Wextra", "-Werror", "-pedantic-errors"]
LANGUAGES = [["-x", "c", "-std=c99", "-Wstrict-prototypes"], ["-x", "c++", "-std=c++11"]]

headers = sorted(INCLUDE.rglob("*.h"))
assert headers
for header in headers:
    # Twice, for the include guard. Bindings spell a type as `struct NAME` or `enum NAME`.
    program = 2 * f"#include <{header.relative_to(INCLUDE)}>\n"
    for kind, name in re.findall(
        r"^typedef (\w+) [^;]*?\{.*?^\} (\w+);", header.read_text(), re.M | re.S
    ):
        program += f"extern {kind} {name} a_{name};\nextern {name} a_{name};\n"
    for language in LANGUAGES:
        command = [*COMPILE, "-fsyntax-only", *language, "-"]
        subprocess.run(command, input=program, text=True, check=True)

reached = subprocess.check_output([*COMPILE, "-MM", str(INCLUDE / "cccl/c/cccl.h")], text=True)
missing = [header.name for header in headers if f"/{header.name}" not in reached]
assert not missing, f"cccl.h does not include {missing}"
