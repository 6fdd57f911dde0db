"""Installs the last commit as a user would. Slow, so it runs only with `pytest -m packaging`."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

pytestmark = [pytest.mark.packaging, pytest.mark.timeout(1800)]

ROOT = Path(__file__).resolve().parents[2]
USE = """
import pathlib, sys, numpy as np, cccl_c as cc
assert cc.library_path().startswith(sys.prefix) and "cccl_reduce(" in cc.cdef()
add = "void add(const int* a, const int* b, int* r) { assert(*a >= 0); *r = *a + *b; }"
x = np.array([3, 1, 2], "int32")
print(cc.merge_sort(x).tolist(), cc.reduce(x, add))
"""
USE_NVRTC = """
cc.ReducePlan(x, add, arch="sm_90")
report = dict(line.split(": ", 1) for line in cc.environment_report().splitlines()[1:])
assert f" at {sys.prefix}" in report["NVRTC"] and report["helper process"] == "in use", report
"""


def run(folder, *command):
    hidden = ("CCCL_C_", "CUDA_", "PYTHONPATH", "LD_LIBRARY_PATH", "PIP_NO_CACHE_DIR")
    environment = {key: value for key, value in os.environ.items() if not key.startswith(hidden)}
    environment["CCCL_C_CACHE"] = "off"
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def new_environment(folder):
    run(folder.parent, sys.executable, "-m", "venv", folder)
    return folder / "bin/python"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("packaging")


@pytest.fixture(scope="module")
def installed_from_git(folder):
    """An environment's Python. pip keeps the wheel of a named commit, so one build serves all."""
    if not (ROOT / ".git").exists():
        pytest.skip("not a git checkout")
    url = f"git+{ROOT.as_uri()}@{run(ROOT, 'git', 'rev-parse', 'HEAD').strip()}"
    python = new_environment(folder / "plain")
    run(folder, python, "-m", "pip", "install", "--cache-dir", folder / "cache", url)
    return python


def test_pip_install_from_git(folder, installed_from_git):
    packages = run(folder, installed_from_git, "-m", "pip", "freeze").splitlines()
    assert [line[:4] for line in packages] == ["cccl", "nump"]
    assert run(folder, installed_from_git, "-c", USE) == "[1, 2, 3] 6\n"


@pytest.mark.usefixtures("installed_from_git")
def test_a_wheel_with_the_nvrtc_extra(folder):
    python = new_environment(folder / "extra")
    (wheel,) = folder.glob("cache/wheels/**/cccl_c-*-cp311-abi3-linux_*.whl")
    with zipfile.ZipFile(wheel) as archive:
        others = {n for n in archive.namelist() if not n.endswith(".py") and "dist-info" not in n}
    expected = "libcccl_c.so.1", "_native.abi3.so", "_native.pyi", "cccl_c.cdef", "py.typed"
    assert others == {f"cccl_c/{name}" for name in expected}
    run(folder, python, "-m", "pip", "install", f"{wheel}[cu13]")
    assert run(folder, python, "-c", USE + USE_NVRTC) == "[1, 2, 3] 6\n"
