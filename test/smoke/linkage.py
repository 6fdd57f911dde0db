"""Checks the library's dynamic section. Usage: linkage.py LIBRARY READELF INCLUDE_DIR"""

import os
import re
import subprocess
import sys
from pathlib import Path

library, readelf, include_dir = sys.argv[1:]


def read(option):
    command = [readelf, "--wide", option, library]
    return subprocess.check_output(command, text=True, env={**os.environ, "LC_ALL": "C"})


symbols = [line.split() for line in read("--dyn-syms").splitlines() if re.match(r" *\d+:", line)]
exported = {s[-1] for s in symbols if "UND" not in s and "LOCAL" not in s}
headers = "".join(path.read_text() for path in Path(include_dir).rglob("*.h"))
declared = set(re.findall(r"^CCCL_C_API[^;(]*\b(cccl_\w+)\(", headers, re.MULTILINE))
assert "cccl_reduce" in declared
assert exported == declared, f"exported or declared, but not both: {sorted(exported ^ declared)}"

dynamic = read("--dynamic")
assert "soname: [libcccl_c.so.1]" in dynamic, dynamic
needed = re.findall(r"\(NEEDED\).*\[(.*?)\.so", dynamic)
assert "libc" in needed, dynamic
runtimes = r"lib(c|m|dl|rt|pthread|stdc\+\+|gcc_s|atomic)|ld-linux.*"
others = [name for name in needed if not re.fullmatch(runtimes, name)]
assert not others, f"depends on more than the compiler's run-time libraries: {others}"

assert " TLS " not in read("--segments"), "thread_local needs TLS: use ThreadState"
relocated = re.findall(r"\bcccl_\w+", read("--relocs"))
assert not relocated, f"another library could take these calls: {relocated}"
