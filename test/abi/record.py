"""Appends to baseline.inc what the public headers have gained. Usage: record.py C_COMPILER

Recorded facts are never rewritten, so running this cannot hide a break.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
COMPILE = [sys.argv[1], "-I", str(HERE.parents[1] / "include"), "-x", "c", "-"]
INCLUDE = "#include <cccl/c/cccl.h>\n"
# Handed out by pointer only, so they may gain fields at the end.
GROWING = {"cccl_native_error_t", "cccl_diagnostic_t", "cccl_location_t", "cccl_shown_value_t"}


def declarations():
    text = subprocess.check_output([*COMPILE, "-E", "-P"], input=INCLUDE, text=True)
    text = re.sub(r" ?__attribute__ ?\(\((?:[^()]|\([^()]*\))*\)\)", "", text)
    return " ".join(text.split()).replace("( ", "(").replace(" ;", ";").replace("_Bool", "bool")


def facts(text):
    """Yields each fact's opening text, then the C expressions to measure, then its closing text."""
    for name in re.findall(r"\b(CCCL_\w+) =", text):
        yield f"CONSTANT({name}", [name], ""
    for body, name in re.findall(r"typedef \w+ cccl_\w+ \{(.*?)\} (\w+);", text):
        if name not in GROWING:
            yield f"LAYOUT({name}", [f"sizeof({name})", f"__alignof__({name})"], ""
        for kind, field, extent in re.findall(r" ([^;]+?) (\w+)(\[\d+\])?;", body):
            yield f"FIELD({name}, {field}", [f"offsetof({name}, {field})"], f", {kind}{extent}"
    for kind, name in re.findall(r"typedef ([\w ]+\*) (cccl_\w+);", text):
        yield f"ALIAS({name}", [], f", {kind}"
    for result, name, parameters in re.findall(
        r"typedef ([\w*]+) \(\*(cccl_\w+)\)(\(.*?\));", text
    ):
        yield f"ALIAS({name}", [], f", {result} (*){parameters}"
    for result, name, parameters in re.findall(r"(?<=;) ([\w *]+) (cccl_\w+)(\(.*?\));", text):
        yield f"FUNCTION({name}", [], f", {result}{parameters}"


def measure(new_facts):
    program = INCLUDE + "#include <stdio.h>\nint main(void) {\n"
    for opening, expressions, closing in new_facts:
        numbers = ", %ld" * len(expressions)
        values = "".join(f", (long){expression}" for expression in expressions)
        program += f'printf("{opening}{numbers}{closing})\\n"{values});\n'
    with tempfile.TemporaryDirectory() as folder:
        executable = f"{folder}/measure"
        subprocess.run([*COMPILE, "-o", executable], input=program + "}", text=True, check=True)
        return subprocess.check_output([executable], text=True)


baseline = HERE / "baseline.inc"
recorded = baseline.read_text()
added = measure(fact for fact in facts(declarations()) if f"\n{fact[0]}," not in recorded)
baseline.write_text(recorded + added)
print(added or "nothing to add")
