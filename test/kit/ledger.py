"""Runs the callers of examples/ledger. Usage: ledger.py c PROGRAM | ledger.py ctypes LIBRARY"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MANUAL = (ROOT / "docs/error-kit.md").read_text()


def run(*command, log):
    environment = {**os.environ, "CCCL_C_LOG": log}
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=True)


def from_c(program):
    result = run(program, log="")
    assert f"```text\n{result.stdout}```" in MANUAL, result.stdout
    assert not result.stderr, result.stderr


def from_ctypes(library):
    result = run(sys.executable, ROOT / "examples/ledger/settle.py", library, log="stderr")
    error = json.loads(result.stdout)
    fields = ("status", "code", "function", "argument", "context")
    context = ['while settling account 0, "rent"']
    outer, cause = ([each[name] for name in fields] for each in (error, error["cause"]))
    assert outer == ["LEDGER_UNREADABLE", 5100, "ledger_settle", "accounts", context], outer
    assert cause == ["CCCL_ERROR_INVALID_ARGUMENT", 1001, "cccl_reduce", "in", []], cause
    entries = re.findall(r"^\[cccl_c \d+\] \w+ \((\d+)\): (\w+)", result.stderr, re.M)
    expected = [("1001", "cccl_reduce"), ("5100", "ledger_settle"), ("5100", "context")]
    assert entries == expected, result.stderr


{"c": from_c, "ctypes": from_ctypes}[sys.argv[1]](sys.argv[2])
