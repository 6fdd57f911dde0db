"""Pickles that releases wrote. Every later release must open and run them."""

import platform
from pathlib import Path

import numpy as np
import pickle_samples as samples
import pytest

import cccl_c as cc

STORED = Path(__file__).with_name("stored")


@pytest.fixture(params=sorted(STORED.iterdir()), ids=lambda path: path.name)
def folder(request):
    return request.param


@pytest.mark.parametrize(
    ("target", "module"), [("cpu", "numpy"), pytest.param("sm90", "cupy", marks=pytest.mark.gpu)]
)
def test_plans_run_with_no_compiler(folder, target, module, run_python, tmp_path):
    xp = pytest.importorskip(module)
    if target == "cpu" and platform.machine() != "x86_64":
        pytest.skip("the code is for x86-64")
    if target == "sm90" and xp.cuda.Device().compute_capability != "90":
        pytest.skip("the code is for sm_90")
    missing = str(tmp_path / "missing")
    settings = {"CCCL_C_CXX": missing, "CCCL_C_NVRTC_LIBRARY": missing, "CCCL_C_CACHE": "off"}
    output = run_python(samples.__file__, "run", folder, target, module, **settings)
    assert output.split() == samples.plans_in(folder)


@pytest.mark.parametrize(
    ("folder", "name"),
    [
        (folder.name, name)
        for folder in sorted(STORED.iterdir())
        for name in samples.plans_in(folder)
    ],
)
@pytest.mark.parametrize(
    ("target", "module"), [("sm90", "numpy"), pytest.param("cpu", "cupy", marks=pytest.mark.gpu)]
)
def test_plans_compile_for_the_other_target(folder, name, target, module):
    plan = samples.load(STORED / folder, f"{target}_{name}")
    samples.check_plan(name, plan, pytest.importorskip(module))


def test_an_error(folder):
    thrown = samples.load(folder, "error")
    assert type(thrown) is cc.OperatorFailedError and thrown.status == 1008
    assert (thrown.location.file, thrown.location.line) == ("capped.cu", 2)
    assert str(thrown) == f"{thrown.function}: {thrown.message}\nhint: {thrown.hint}"
    assert thrown.function == "cccl_device_reduce" and thrown.__notes__ == ["in chunk 3"]
    compiler = thrown.__cause__
    assert type(compiler) is cc.CompilationError and "cc" in compiler.log
    (found,) = compiler.diagnostics
    assert (found.file, found.line, found.source_line) == ("f.cu", 2, "  *r = cc;")
    cuda = compiler.__cause__
    assert (type(cuda), cuda.native.code, cuda.hint) == (cc.CudaError, 400, "make one")


def test_an_operator(folder):
    op = samples.load(folder, "operator")
    assert op.name == "capped" and cc.reduce(samples.X, op, 0) == 12


def test_an_iterator(folder):
    _, (odd, sevens, (prices, rows)) = cc.merge_sort(np.arange(3), samples.load(folder, "iterator"))
    assert (odd.tolist(), sevens.tolist()) == ([9, 1, 1], [7, 7, 7])
    assert (prices.tolist(), rows.tolist()) == ([2, 0.5, 1.5], [12, 11, 10])
