"""Installs the package as a user would. Slow, so it runs only with `pytest -m packaging`."""

import os
import subprocess
import sys
import zipfile

import pytest

pytestmark = [pytest.mark.packaging, pytest.mark.timeout(1800)]

USE = """
import pathlib, sys, numpy as np, cccl_c as cc
assert cc.library_path().startswith(sys.prefix) and "cccl_reduce(" in cc.cdef()
add = "void add(const int* a, const int* b, int* r) { assert(*a >= 0); *r = *a + *b; }"
x = np.array([3, 1, 2], "int32")
print(cc.merge_sort(x).tolist(), cc.reduce(x, add))
"""
USE_NVRTC = """
cc.ReducePlan(x, add, arch="sm_90")
mapped = {line.split()[-1] for line in open("/proc/self/maps") if "libnvrtc" in line}
assert mapped and all(path.startswith(sys.prefix) for path in mapped), mapped
"""


def run(folder, *command):
    hidden = ("CCCL_C_", "PYTHONPATH", "LD_LIBRARY_PATH")
    environment = {key: value for key, value in os.environ.items() if not key.startswith(hidden)}
    environment["CCCL_C_CACHE"] = "off"
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def python(tmp_path):
    run(tmp_path, sys.executable, "-m", "venv", "venv")
    return tmp_path / "venv/bin/python"


def test_a_wheel_with_the_nvrtc_extra(root, python, tmp_path):
    run(tmp_path, python, "-m", "pip", "wheel", "--no-deps", root)
    (wheel,) = tmp_path.glob("cccl_c-*-py3-none-linux_*.whl")
    with zipfile.ZipFile(wheel) as archive:
        others = {n for n in archive.namelist() if not n.endswith(".py") and "dist-info" not in n}
    assert others == {f"cccl_c/{name}" for name in ("libcccl_c.so.1", "cccl_c.cdef", "py.typed")}
    run(tmp_path, python, "-m", "pip", "install", f"{wheel}[cu13]")
    assert run(tmp_path, python, "-c", USE + USE_NVRTC) == "[1, 2, 3] 6\n"


def test_pip_install_from_git(root, python, tmp_path):
    if not (root / ".git").exists():
        pytest.skip("not a git checkout")
    run(tmp_path, python, "-m", "pip", "install", f"git+{root.as_uri()}")
    installed = run(tmp_path, python, "-m", "pip", "freeze").splitlines()
    assert [line[:5] for line in installed] == ["cccl_", "numpy"]
    assert run(tmp_path, python, "-c", USE) == "[1, 2, 3] 6\n"
