"""Installs the package as a user would. Slow, so it runs only with `pytest -m packaging`."""

import re
import subprocess
import sys
import tarfile
import zipfile

import pytest
from installing import BUILD, ROOT, driver_for, run, toolkit

pytestmark = [pytest.mark.packaging, pytest.mark.timeout(1800)]

USE = """
import pathlib, sys, numpy as np, cccl_c as cc
assert cc.library_path().startswith(sys.prefix) and "cccl_reduce(" in cc.cdef()
add = "void add(const int* a, const int* b, int* r) { assert(*a >= 0); *r = *a + *b; }"
x = np.array([3, 1, 2], "int32")
try:
    cc.reduce(-x, add)
except cc.OperatorFailedError:
    print(cc.merge_sort(x).tolist(), cc.reduce(x, add))
"""
USE_THE_EXTRA = """
includes = ["cuda_fp16.h", "cuda_bf16.h", "bitset", "cuda/atomic", "cub/warp/warp_reduce.cuh"]
cc.ReducePlan(x, "".join(f"#include <{name}>\\n" for name in includes) + add, arch="sm_90")
cc.ReducePlan(x, "#include <cuda/std/tuple>\\n#include <cuda_fp16.h>\\n" + add)
report = dict(line.split(": ", 1) for line in cc.environment_report().splitlines()[1:])
for tool in ("NVRTC", "nvJitLink"):
    assert report[tool].startswith(sys.argv[1]) and f" at {sys.prefix}" in report[tool], report
assert all(path.startswith(sys.prefix) for path in report["toolkit headers"].split(", ")), report
assert report["helper process"] == "in use", report
"""


def new_environment(folder, *requirements, **settings):
    """Its Python."""
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    python = folder / "bin/python"
    pip = sys.executable, "-m", "pip", "--python", python
    run(*pip, "install", "--no-compile", *requirements, **settings)
    return python


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(ROOT / "dev", "wheel", folder)
    return folder


@pytest.fixture(scope="module")
def wheel(dist):
    (path,) = dist.glob("cccl_c-*-cp311-abi3-manylinux_2_28_*.whl")
    return path


@pytest.fixture(scope="module")
def package(wheel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unpacked")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder)
    return folder / "cccl_c"


def test_the_sdist_holds_no_build_products(dist):
    (path,) = dist.glob("*.tar.gz")
    with tarfile.open(path) as archive:
        folders = {name.split("/")[1] for name in archive.getnames()}
    assert {"src", "include", "cmake", "LICENSE"} <= folders
    assert not folders & {"build", ".deps", ".venv", ".git"}


def test_the_wheel_needs_no_cpp_or_openmp_runtime(wheel, package):
    assert re.search(r"manylinux_2_(28|2[0-7]|17)_", run("auditwheel", "show", wheel))
    others = {path.name for path in package.rglob("*.*") if path.suffix != ".py"}
    binaries = {"libcccl_c.so.1", "_native.abi3.so"}
    assert others == binaries | {"_native.pyi", "cccl_c.cdef", "py.typed"}
    for name in binaries:
        text = run("readelf", "--wide", "--dynamic", "--segments", package / name)
        needed = re.findall(r"\(NEEDED\).*\[(.*?)\.so", text)
        assert all(re.fullmatch(r"lib(c|m|dl|rt|pthread|gcc_s)|ld-linux.*", n) for n in needed)
        assert not re.search(r"\bTLS\b|RPATH|RUNPATH", text), text


def test_the_wheel_alone_serves_the_cpu(wheel, tmp_path):
    python = new_environment(tmp_path / "env", wheel)
    installed = {path.name[:5] for path in tmp_path.glob("env/lib/*/site-packages/*.dist-info")}
    assert installed == {"cccl_", "numpy"}
    assert run(python, "-c", USE) == "[1, 2, 3] 6\n"


@pytest.mark.parametrize("major", ["12", "13"])
def test_an_extra_brings_the_compilers_and_the_headers(wheel, tmp_path, major):
    python = new_environment(tmp_path / "env", f"{wheel}[cu{major}]")
    driver = driver_for(f"{major}.4", tmp_path)
    assert run(python, "-c", USE + USE_THE_EXTRA, major, **driver) == "[1, 2, 3] 6\n"


def test_the_wheel_loads_late_and_fails_with_no_memory(package):
    tests = BUILD / "test/errors"
    said = run(tests / "test_late_load", package / "libcccl_c.so.1", tests / "libtls_filler.so")
    assert said == "with its own C++ runtime\n"


@pytest.mark.parametrize(
    ("program", "cases"),
    [("throws/test_throws", "[host]"), ("host/test_host", "~[gpu]")],
)
def test_exceptions_pass_between_the_wheels_runtime_and_the_systems(package, program, cases):
    path = BUILD / "test" / program
    assert str(package) in run("ldd", path, LD_LIBRARY_PATH=package)
    run(path, cases, LD_LIBRARY_PATH=package, CCCL_C_SOURCE_DIR=ROOT, CCCL_C_CACHE="memory")


def test_the_wheels_library_runs_on_glibc_2_28(package, tmp_path):
    toolchain = ROOT / ".deps/manylinux"
    if not toolchain.exists():
        pytest.skip("this system's own glibc is 2.28")
    (compiler,) = toolchain.glob("bin/*-conda-linux-gnu-gcc")
    (loader,) = toolchain.glob("*/sysroot/lib64/ld-2.28.so")
    program = tmp_path / "consumer"
    source = ROOT / "test/package/consumer/main.c"
    run(compiler, source, "-I", ROOT / "include", package / "libcccl_c.so.1", "-o", program)
    folders = f"{loader.parent}:{package}:{toolchain / 'lib'}"
    # The helper would start with the system's glibc.
    said = run(loader, "--library-path", folders, program, CCCL_C_HELPER="off")
    assert said.endswith("gcd 6\n")


def test_pip_install_from_git_with_the_headers_of_cuda_12_4(tmp_path):
    head = subprocess.run(["git", "rev-parse", "HEAD"], cwd=ROOT, capture_output=True, text=True)
    if head.returncode != 0:
        pytest.skip("not a git checkout")
    headers = tmp_path / "cuda/include"
    headers.mkdir(parents=True)
    for path in toolkit("12.4").glob("*/include/*.h"):
        (headers / path.name).symlink_to(path)
    python = new_environment(
        tmp_path / "env",
        f"git+{ROOT.as_uri()}@{head.stdout.strip()}",
        CUDAToolkit_ROOT=headers.parent,
        SKBUILD_CMAKE_BUILD_TYPE="None",  # packaging is under test here, not speed
    )
    assert run(python, "-c", USE) == "[1, 2, 3] 6\n"
