import ctypes
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from installing import ROOT

import cccl_c as cc

# JAX would otherwise reserve most of the GPU, and starve the other libraries.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu"):
        lib, count = ctypes.CDLL(cc.library_path()), ctypes.c_int()
        if lib.cccl_get_device_count(ctypes.byref(count)):
            lib.cccl_clear_error()
            pytest.skip("no GPU")


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture
def rng():
    return np.random.default_rng(2024)


@pytest.fixture(scope="session")
def run_python():
    """Runs Python in another process that finds this package, and gives its output."""

    def run(*arguments, **variables):
        paths = [str(Path(cc.__file__).parents[1]), *filter(None, [os.getenv("PYTHONPATH")])]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(paths)} | variables
        done = subprocess.run(
            [sys.executable, *arguments], env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.fixture(scope="session")
def compiles_for_gpu():
    try:
        cc.ReducePlan(np.zeros(1), arch="sm_90")
    except cc.ToolchainError:
        pytest.skip("no NVRTC")


@pytest.fixture(params=[None, "sm_90"], ids=["cpu", "sm_90"])
def arch(request):
    if request.param:
        request.getfixturevalue("compiles_for_gpu")
    return request.param


def _library(name):
    """`put` copies a NumPy array to the library, and `get` copies one back."""
    if name == "numpy":
        return SimpleNamespace(kind=np.ndarray, put=np.array, get=np.asarray)
    module, _, place = name.partition("-")
    library = pytest.importorskip(module)
    if module == "cupy":
        return SimpleNamespace(kind=library.ndarray, put=library.array, get=library.asnumpy)
    if module == "torch":
        if place == "cuda" and not library.cuda.is_available():
            pytest.skip("this PyTorch has no CUDA")
        return SimpleNamespace(
            kind=library.Tensor,
            put=lambda x: library.tensor(np.array(x), device=place),
            get=lambda x: x.cpu().numpy(),
        )
    try:
        device = library.devices(place)[0]
    except RuntimeError:
        pytest.skip("this JAX has no CUDA")
    return SimpleNamespace(
        kind=library.Array, put=lambda x: library.device_put(x, device), get=np.asarray
    )


def _on_gpu(name):
    return pytest.param(name, marks=pytest.mark.gpu)


@pytest.fixture(params=["numpy", _on_gpu("cupy")])
def xp(request):
    """One library for each target."""
    return _library(request.param)


@pytest.fixture(params=["numpy", "torch-cpu", _on_gpu("cupy"), _on_gpu("torch-cuda")])
def mutable(request):
    return _library(request.param)


@pytest.fixture(
    params=["numpy", "torch-cpu", "jax-cpu", *map(_on_gpu, ["cupy", "torch-cuda", "jax-gpu"])]
)
def library(request):
    return _library(request.param)
