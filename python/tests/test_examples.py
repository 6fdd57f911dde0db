import re
import runpy

import pytest

import cccl_c as cc


@pytest.fixture
def examples(root):
    return root / "examples/python"


def check_raw(output):
    first, second, *_ = output.splitlines()
    assert first == "sum: 10"
    assert second.startswith("1001 CCCL_ERROR_INVALID_ARGUMENT cccl_reduce:") and "MINUS" in second


def test_raw_ctypes(run_python, examples):
    check_raw(run_python(examples / "raw_ctypes.py", cc.library_path()))


def test_raw_cffi(run_python, examples, tmp_path):
    pytest.importorskip("cffi")
    (tmp_path / "cdef").write_text(cc.cdef())
    check_raw(run_python(examples / "raw_cffi.py", cc.library_path(), tmp_path / "cdef"))


def test_dask(run_python, examples):
    pytest.importorskip("distributed")
    total, thrown = run_python(examples / "dask_cluster.py").splitlines()
    assert total == "total: 499500000"
    assert thrown.startswith("a worker threw at line 2:") and "a deposit is negative" in thrown


@pytest.mark.gpu
@pytest.mark.parametrize("module", ["cupy", "torch"])
def test_trades(examples, module, capsys):
    pytest.importorskip(module)
    runpy.run_path(str(examples / f"trades_{module}.py"))
    assert "top price 999.98" in capsys.readouterr().out


@pytest.mark.parametrize("module", ["cupy", "torch"])
def test_trades_are_short(examples, module):
    text = (examples / f"trades_{module}.py").read_text()
    assert len(text.splitlines()) < 40 and "ctypes" not in text


# Each checks its own result. With no arguments it runs at full size on CuPy.
SEGMENTED = {"group_by": 100_000, "top_p": 4, "recurrence": 4, "join": 100_000}


@pytest.mark.parametrize("name", SEGMENTED)
@pytest.mark.parametrize("module", ["numpy", pytest.param("cupy", marks=pytest.mark.gpu)])
def test_segmented_examples(examples, name, module, monkeypatch, capsys):
    pytest.importorskip(module)
    path = examples / f"{name}.py"
    arguments = [module, str(SEGMENTED[name])] if module == "numpy" else []
    monkeypatch.setattr("sys.argv", [str(path), *arguments])
    runpy.run_path(str(path))
    assert capsys.readouterr().out
    assert len(path.read_text().splitlines()) < 30


@pytest.mark.parametrize("needed", ["numba", "cffi", pytest.param("cupy", marks=pytest.mark.gpu)])
def test_the_manual(root, needed):
    """Runs its Python blocks in order. Those that import CuPy or cffi go on their own."""
    pytest.importorskip(needed)
    blocks = re.findall(r"```python\n(.*?)```", (root / "docs/python.md").read_text(), re.DOTALL)
    groups = {"numba": [], "cffi": [], "cupy": []}
    for block in blocks:
        groups[next((name for name in groups if f"import {name}" in block), "numba")].append(block)
    assert groups[needed]
    exec("\n".join(groups[needed]), {} if needed == "numba" else {"cc": cc})
