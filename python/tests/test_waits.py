"""Each failure is raised by its owner's wait, and a build has a time limit."""

import ctypes

import numpy as np
import pytest

import cccl_c as cc

GUARDED = (
    "void add(const int* a, const int* b, int* r) { assert(*a >= 0 && *b >= 0); *r = *a + *b; }"
)
X = np.arange(1, 6, dtype="int32")


def test_a_plan_raises_only_its_own_failure(xp):
    good, bad = xp.put(X), xp.put(-X)
    innocent, guilty = (cc.InclusiveScanPlan(good, GUARDED) for _ in range(2))
    with cc.check_mode("deferred"):
        guilty(bad)
        sums = innocent(good)
        for _ in range(4):  # these wait for the stream too
            assert cc.reduce(good) == 15
    innocent.synchronize()
    assert xp.get(sums)[-1] == 15
    with pytest.raises(cc.OperatorFailedError, match=">= 0"):
        guilty.synchronize()
    guilty.synchronize()
    cc.synchronize()


@pytest.mark.gpu
@pytest.mark.parametrize("library", ["cupy", "torch"])
def test_synchronize_covers_the_current_stream(library):
    module = pytest.importorskip(library)
    if library == "cupy":
        bad, current = module.array(-X), module.cuda.Stream(non_blocking=True)
    else:
        bad, current = module.tensor(-X).cuda(), module.cuda.stream(module.cuda.Stream())
    cc.synchronize()
    with cc.check_mode("deferred"), current:
        cc.inclusive_scan(bad, GUARDED)
        with pytest.raises(cc.OperatorFailedError):
            cc.synchronize()
        cc.synchronize()


def test_a_plan_covers_each_of_its_builds(xp):
    plan = cc.InclusiveScanPlan(xp.put(X), GUARDED)
    with cc.check_mode("deferred"):
        plan(xp.put(-X))
        plan(cc.constant(np.int32(-1), n=5))
    for _ in range(2):
        with pytest.raises(cc.OperatorFailedError):
            plan.synchronize()
    plan.synchronize()
    with pytest.raises(cc.InvalidArgumentError, match="no CUDA stream"):
        plan.synchronize("main")


@pytest.mark.gpu
def test_replays_on_another_stream():
    cupy = pytest.importorskip("cupy")
    graphs, plans = [], []
    arrays = [cupy.asarray(X), cupy.asarray(-X), cupy.zeros(5, "int32")]
    for x in arrays[:2]:
        plans.append(cc.InclusiveScanPlan(x, GUARDED))
        with cupy.cuda.Stream(non_blocking=True) as stream:
            stream.begin_capture()
            plans[-1](x, out=arrays[2])
            graphs.append(stream.end_capture())
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        for given in (None, stream):
            for graph in graphs[::-1]:
                graph.launch()
            plans[0].synchronize(given)
            assert stream.done and arrays[2].tolist() == X.cumsum().tolist()
            with pytest.raises(cc.OperatorFailedError):
                plans[1].synchronize(given)


@pytest.mark.gpu
def test_host_arrays_are_staged_after_the_streams_work():
    torch = pytest.importorskip("torch")
    ones, stream = torch.ones(1000, device="cuda"), torch.cuda.Stream()
    host = torch.zeros(1000).pin_memory()
    assert cc.reduce(host[::2], stream=stream) == 0
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        torch.cuda._sleep(100_000_000)
        host.copy_(ones, non_blocking=True)
    assert cc.reduce(host[::2], stream=stream) == 500


def test_a_build_stops_at_its_time_limit():
    source = f"#define HEADER <cstdint>\n#include HEADER\n{GUARDED}"  # which is never cached
    with cc.build_timeout(0.001), pytest.raises(cc.UnsupportedError, match="limit"):
        cc.reduce(X, source, 0)
    assert cc.reduce(X, source, 0) == 15


def test_a_time_limit_lasts_for_its_block():
    lib = ctypes.CDLL(cc.library_path())

    def limit():
        lib.cccl_set_build_timeout(milliseconds := lib.cccl_set_build_timeout(0))
        return milliseconds

    before = limit()
    with cc.build_timeout(0.0001):
        with cc.build_timeout(None):
            assert limit() == 0
        assert limit() == 1
    assert limit() == before


@pytest.mark.parametrize("seconds", [0, -1, 1e10, float("nan"), "1"])
def test_a_time_limit_is_a_positive_number(seconds):
    with pytest.raises(cc.InvalidArgumentError, match="seconds is"), cc.build_timeout(seconds):
        pass
