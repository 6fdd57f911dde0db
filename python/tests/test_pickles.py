"""The form of new pickles. test_stored_pickles.py has those of earlier releases."""

import copy
import pickle
import pickletools
import re
import shutil
from pathlib import Path

import numpy as np
import pickle_samples as samples
import pytest

import cccl_c as cc
from cccl_c import _legacy, _pickling

MAKERS = samples.OTHERS | {
    name: lambda make=make: make(None) for name, make in samples.PLANS.items()
}


def names_in(data):
    """Each (module, name) that a pickle of protocol 3 or less imports."""
    return {tuple(text.split()) for op, text, _ in pickletools.genops(data) if op.name == "GLOBAL"}


@pytest.mark.parametrize(
    "make", [*MAKERS.values(), lambda: cc.Status.LINK], ids=[*MAKERS, "status"]
)
def test_a_pickle_names_nothing_private(make):
    ours = {pair for pair in names_in(pickle.dumps(make(), 3)) if "cccl" in pair[0]}
    assert ours and ours <= {("cccl_c", name) for name in cc.__all__}


@pytest.mark.parametrize("name", ["reduce_builtin", "merge_sort_builtin", *samples.OTHERS])
def test_a_later_version_is_refused(name, monkeypatch):
    sample, version = MAKERS[name](), _pickling.VERSION
    with monkeypatch.context() as patch:
        patch.setattr(_pickling, "VERSION", version + 1)
        data = pickle.dumps(sample)
    with pytest.raises(cc.UnsupportedError, match=f"format version {version + 1}.*\n.*update"):
        pickle.loads(data)


def test_this_version_has_stored_samples():
    assert Path(__file__).with_name("stored").joinpath(f"v{_pickling.VERSION}").is_dir()


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_every_protocol_keeps_the_callers_attributes(protocol):
    plan, op = cc.ReducePlan(samples.X, init=1), samples.capped()
    plan.label = op.label = "mine"
    plan, op, backwards = pickle.loads(pickle.dumps((plan, op, cc.reverse(samples.X)), protocol))
    assert plan.label == op.label == "mine"
    assert plan(backwards) == copy.deepcopy(plan)(samples.X) == 24


def test_old_pickles_need_none_of_the_private_modules(run_python, tmp_path):
    """Renames each module that they name, as a redesign might."""
    package = shutil.copytree(Path(cc.__file__).parent, tmp_path / "cccl_c")
    modules = re.compile(rf"\b({'|'.join(_legacy._RETIRED)})\b")
    for path in list(package.rglob("*.py")):
        if path.name != "_legacy.py":
            text = modules.sub(r"\1_new", path.read_text())
            path.unlink()
            path.with_name(modules.sub(r"\1_new", path.name)).write_text(text)
    assert not (package / "_programs.py").exists()
    folder = Path(__file__).with_name("stored") / "v0"
    output = run_python(samples.__file__, "run", folder, "cpu", "numpy", PYTHONPATH=str(tmp_path))
    assert output.split() == samples.plans_in(folder)


def test_an_old_device_array_is_refused():
    # As release 1.0 wrote it, but for the dtype.
    data = (
        b"\x80\x02ccccl_c\nDeviceArray\n)\x81}(Vshape\nK\x03\x85Vdtype\nNV_memory\n"
        b"ccccl_c._driver\nDeviceMemory\n)\x81}Vaddress\nK\x10sbub."
    )
    with pytest.raises(cc.InvalidDataError, match="no data"):
        pickle.loads(data)


@pytest.mark.gpu
def test_a_device_array_carries_its_data():
    cupy = pytest.importorskip("cupy")

    class Foreign:
        array = cupy.arange(4, dtype="int32")
        __cuda_array_interface__ = array.__cuda_array_interface__

    data = pickle.dumps(cc.inclusive_scan(Foreign()), 3)
    assert {pair for pair in names_in(data) if "cccl" in pair[0]} == {("cccl_c", "DeviceArray")}
    expected = np.array([0, 1, 3, 6], "int32")
    assert expected.tobytes() in data
    assert cupy.asarray(pickle.loads(data)).tolist() == expected.tolist()
