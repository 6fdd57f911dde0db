import gc
import pickle
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import cccl_c as cc
from cccl_c import _dispatch, _libraries, _torch

CAPPED = """void capped(const int* cap, const int* a, const int* b, int* r) {
  if (*b < 0) throw std::domain_error("negative");
  *r = *a + *b < *cap ? *a + *b : *cap;
}"""
X = np.arange(1, 6, dtype="int32")


def test_a_plan_follows_its_arrays(mutable, rng):
    example = mutable.put(X)
    reduce, scan = cc.ReducePlan(example), cc.ExclusiveScanPlan(example, init=7)
    sort = cc.MergeSortPlan(example, example)
    for n in (1000,) * 3 + (200_000,) * 3 + (3,) + (0,) * 3:
        host = rng.integers(0, 1000, n, dtype="int32")
        x, rows = mutable.put(host), mutable.put(np.arange(n, dtype="int32"))
        total, sums, keys = (mutable.put(np.zeros(size, "int32")) for size in (1, n, n))
        assert reduce(x, out=total) is total and mutable.get(total)[0] == host.sum()
        assert_array_equal(mutable.get(scan(x, out=sums)), host.cumsum() - host + 7)
        sort(x, rows, out=(keys, rows))
        assert_array_equal(mutable.get(rows), host.argsort(kind="stable"))


def test_a_repeated_call_notices_every_change(mutable):
    x, out = mutable.put(np.arange(10, dtype="int32")), mutable.put(np.zeros(5, "int32"))
    plan = cc.InclusiveScanPlan(x)
    for part, last in [
        (np.s_[:5], 10),
        (np.s_[1:6], 15),
        (np.s_[5:], 35),
        (np.s_[::2], 20),
        (np.s_[:5], 10),
    ]:
        for _ in range(3):
            assert mutable.get(plan(x[part], out=out))[-1] == last
    with pytest.raises(cc.TypeMismatchError, match="float32, but this plan was made for int32"):
        plan(mutable.put(np.zeros(5, "float32")), out=out)
    with pytest.raises(ValueError, match="5 elements, but the result has 4"):
        plan(x[:4], out=out)


def test_a_repeated_call_notices_a_read_only_or_misaligned_array():
    plan, out = cc.InclusiveScanPlan(X), np.zeros_like(X)
    plan(X, out=plan(X, out=out))
    misaligned = np.zeros(21, "uint8")[1:].view("int32")
    assert plan(X, out=misaligned)[-1] == 15
    plan(X, out=plan(X, out=out))
    out.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        plan(X, out=out)


def test_a_refused_call_does_not_redirect_the_next(mutable):
    x, other, out = mutable.put(X), mutable.put(-X), mutable.put(np.zeros_like(X))
    plan = cc.InclusiveScanPlan(x)
    for _ in range(4):
        plan(x, out=out)
    with pytest.raises(TypeError, match="no array"):
        plan(other, out=object())
    for source, last in [(x, 15), (x, 15), (other, -15), (x, 15)]:
        assert mutable.get(plan(source, out=out))[-1] == last


def test_a_repeated_call_raises_its_failure_and_goes_on(xp):
    good, bad, out = xp.put(X), xp.put(-X), xp.put(np.zeros(1, "int32"))
    plan = cc.ReducePlan(good, cc.Operator(CAPPED, state=np.int32(100)), 0)
    for _ in range(2):
        for _ in range(4):
            assert xp.get(plan(good, out=out))[0] == 15
        with pytest.raises(cc.OperatorFailedError, match="negative"):
            plan(bad, out=out)


def test_a_repeated_call_notices_other_views_of_a_tensor():
    torch = pytest.importorskip("torch")
    x, out = torch.tensor([1 + 2j]), torch.zeros(1, dtype=torch.complex64)
    for plain, lazy, result in [(x, x.conj(), out), (x.imag, x.conj().imag, out.real)]:
        plan = cc.InclusiveScanPlan(plain)
        for source in (plain,) * 4 + (lazy,) + (plain,) * 4:
            assert plan(source, out=result).item() == source.item()
    x, out = torch.ones(3), torch.ones(3)
    for change, message in [(x.to_sparse, "dense"), (x.requires_grad_, "requires grad")]:
        for _ in range(4):
            plan(x, out=out)
        with pytest.raises(ValueError, match=message):
            plan(change(), out=out)


def test_init_and_state_last_for_one_call(xp):
    x, out = xp.put(X), xp.put(np.zeros(1, "int32"))
    plan = cc.ReducePlan(x, cc.Operator(CAPPED, state=np.int32(100)), 0)
    for options, expected in [
        ({}, 15),
        ({"init": 50}, 65),
        ({}, 15),
        ({"state": np.int32(9)}, 9),
        ({}, 15),
    ]:
        for _ in range(3):
            assert xp.get(plan(x, out=out, **options))[0] == expected
    with pytest.raises(TypeError, match="state has 8 bytes"):
        plan(x, state=np.int64(9))


def test_a_plan_widens_for_its_output_as_the_function_does(xp):
    top = 2**31 - 1
    x, out = xp.put(np.array([top, 1, 1], "int32")), xp.put(np.zeros(3, "int64"))
    plan = cc.ExclusiveScanPlan(x, "plus", 2)
    for each in (plan, plan, plan, pickle.loads(pickle.dumps(plan))):
        assert xp.get(each(x, out=out)).tolist() == [2, top + 2, top + 3]
        assert xp.get(each(x, init=1, out=out)).tolist() == [1, top + 1, top + 2]
        assert xp.get(each(x)).tolist() == [2, -top, 1 - top]
    assert xp.get(cc.InclusiveScanPlan(x)(x, out=out))[-1] == top + 2
    assert xp.get(cc.ReducePlan(x)(x, out=out[:1]))[0] == top + 2
    assert xp.get(cc.InclusiveScanPlan(x, dtype="int32")(x, out=out))[-1] == -top


def test_what_a_plan_was_made_without_is_refused():
    with pytest.raises(ValueError, match="without init"):
        cc.InclusiveScanPlan(X)(X, init=1)
    with pytest.raises(TypeError, match="without values"):
        cc.MergeSortPlan(X)(X, X)
    with pytest.raises(TypeError, match="with values"):
        cc.MergeSortPlan(X, X)(X, out=X.copy())
    with pytest.raises(ValueError, match="sm_90"):
        cc.ReducePlan(X, arch="hopper")


def test_a_plan_keeps_no_array_alive(mutable):
    x = mutable.put(X)
    plan = cc.InclusiveScanPlan(x)
    plan(plan(x, out=x), out=x)
    alive = weakref.ref(x)
    del x
    gc.collect()
    assert alive() is None


def test_threads_share_a_plan(xp):
    plan = cc.MergeSortPlan(xp.put(X))

    def work(seed):
        host = np.random.default_rng(seed).integers(0, 1 << 30, 30_000, dtype="int32")
        x, out = xp.put(host), xp.put(np.zeros_like(host))
        return all(np.array_equal(xp.get(plan(x, out=out)), np.sort(host)) for _ in range(5))

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(work, range(16)))


def test_a_pickled_plan_runs_where_there_is_no_compiler(xp, run_python, tmp_path):
    plan = cc.ReducePlan(xp.put(X), cc.Operator(CAPPED, state=np.int32(12)), 1)
    (tmp_path / "plan").write_bytes(pickle.dumps(pickle.loads(pickle.dumps(plan))))
    code = f"""
import pickle, sys, cccl_c, {xp.kind.__module__} as xp
plan = pickle.load(open(sys.argv[1], "rb"))
print(plan(xp.array([1, 2], "int32")), plan(xp.array([10, 20], "int32")))
try: plan(xp.array([-1], "int32"))
except cccl_c.OperatorFailedError as error: print(error.location.line)"""
    missing = str(tmp_path / "missing")
    settings = {"CCCL_C_CXX": missing, "CCCL_C_NVRTC_LIBRARY": missing, "CCCL_C_CACHE": "off"}
    assert run_python("-c", code, tmp_path / "plan", **settings).split() == ["4", "12", "2"]


@pytest.mark.usefixtures("compiles_for_gpu")
def test_a_plan_for_another_target_compiles_again(xp):
    plan = pickle.loads(pickle.dumps(cc.MergeSortPlan(X, op="greater", arch="sm_80")))
    assert xp.get(plan(xp.put(X))).tolist() == [5, 4, 3, 2, 1]


def test_dense_arrays_need_no_conversion_at_any_length(mutable, monkeypatch):
    x, out = mutable.put(np.arange(100, dtype="int32")), mutable.put(np.zeros(100, "int32"))
    scan, total = (
        cc.InclusiveScanPlan(x),
        cc.ReducePlan(x, cc.Operator(CAPPED, state=np.int32(999))),
    )
    monkeypatch.setattr(_dispatch, "Conversion", None)
    for n in (100, 1, 37, 99):
        assert mutable.get(scan(x[:n], out=out[:n]))[-1] == n * (n - 1) // 2
        assert total(x[:n]) == min(n * (n - 1) // 2, 999)


@pytest.mark.parametrize("by_dlpack", [True, False])
def test_only_plain_tensors_are_bound_as_pointers(by_dlpack, monkeypatch):
    torch = pytest.importorskip("torch")
    x = torch.arange(6.0)
    if not by_dlpack:  # as in releases that lack the exchange API
        binder = _libraries.BINDERS[torch.Tensor]._replace(reader=_torch._read_contiguous)
        monkeypatch.setitem(_libraries.BINDERS, torch.Tensor, binder)
    plan = cc.ReducePlan(x)
    for view in (x, x[2:], x[::2], x.reshape(2, 3), x.reshape(2, 3)[:, 1:], x[1].expand(4), x[:0]):
        assert plan(view) == view.sum().item()
    nested = torch.nested.nested_tensor([x, x], layout=torch.jagged)
    for other in (x.to_sparse(), x.to("meta"), nested, torch.nn.Parameter(x)):
        with pytest.raises(cc.InvalidArgumentError):
            plan(other)


def test_calls_leak_no_references():
    x, out, state = X.copy(), X.copy(), np.int32(100)
    plan = cc.InclusiveScanPlan(x, cc.Operator(CAPPED, state=state))
    watched = x, out, x.dtype, *plan._states

    def calls():
        for _ in range(100):
            plan(x, out=out), plan(x[::2]), plan(x)
            with pytest.raises(cc.OperatorFailedError):
                plan(-x)
        gc.collect()
        return [*map(sys.getrefcount, watched)], sys.getallocatedblocks()

    calls()
    counts, blocks = zip(*(calls() for _ in range(5)), strict=True)
    assert all(each == counts[0] for each in counts)
    # A leak shows in every round. Python's attribute cache fills in the first few.
    assert min(np.diff(blocks)) < 50


def test_the_librarys_lack_of_memory_for_storage_is_raised(monkeypatch):
    def no_memory(*_):
        raise MemoryError("none left")

    x = np.arange(1 << 20)[::-1].copy()
    with monkeypatch.context() as patch, pytest.raises(MemoryError, match="none left"):
        patch.setattr(np, "empty", no_memory)
        cc.merge_sort(x, out=x)
    assert x[0] > x[1] and cc.merge_sort(x, out=x)[0] == 0
