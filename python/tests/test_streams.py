"""Streams, graphs and the GPU's array protocols."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import cccl_c as cc

pytestmark = pytest.mark.gpu

N = 100_000
GUARDED = """void add(const int* a, const int* b, int* r) {
  if (*a < 0 || *b < 0) throw std::domain_error("negative deposit");
  *r = *a + *b;
}"""
LATE_FILL = """extern "C" __global__ void fill(int* x, int n, int value) {
  for (const long long start = clock64(); clock64() - start < 100000000;) {}
  for (int i = threadIdx.x; i < n; i += blockDim.x) x[i] = value;
}"""


@pytest.fixture
def cupy():
    return pytest.importorskip("cupy")


@pytest.fixture
def torch():
    torch = pytest.importorskip("torch")
    if not torch.cuda.is_available():
        pytest.skip("this PyTorch has no CUDA")
    return torch


@pytest.fixture
def fill_late(cupy):
    """Fills an array on the current stream, so late that unordered work would miss it."""
    kernel = cupy.RawKernel(LATE_FILL, "fill")
    return lambda x, value: kernel((1,), (256,), (x, np.int32(x.size), np.int32(value)))


class OnlyInterface:
    def __init__(self, array, **changes):
        self._array = array
        self.__cuda_array_interface__ = array.__cuda_array_interface__ | changes


class OnlyDLPack:
    def __init__(self, array):
        self._array, self.streams = array, []
        self.__dlpack_device__ = array.__dlpack_device__

    def __dlpack__(self, **options):
        self.streams.append(options["stream"])
        return self._array.__dlpack__(**options)


@pytest.mark.parametrize("separate", [False, True])
def test_cupy_work_stays_in_order(cupy, fill_late, separate):
    other = cupy.cuda.Stream(non_blocking=True) if separate else None
    with cupy.cuda.Stream(non_blocking=True):
        x, out = cupy.zeros(N, "int32"), cupy.zeros(N, "int32")
        plan = cc.InclusiveScanPlan(x)
        for value in (1, 2, 3, 4):
            fill_late(x, value)
            assert plan(x, out=out, stream=other)[-1].item() == value * N
            fill_late(x, -value)
            assert cc.reduce(x, stream=other) == -value * N


@pytest.mark.parametrize("separate", [False, True])
def test_torch_work_stays_in_order(torch, separate):
    other = torch.cuda.Stream() if separate else None
    with torch.cuda.stream(torch.cuda.Stream()):
        x = torch.zeros(N, dtype=torch.int32, device="cuda")
        for value in (1, 2, 3):
            torch.cuda._sleep(100_000_000)
            x.fill_(value)
            assert cc.inclusive_scan(x, stream=other)[-1].item() == value * N


def test_a_call_does_not_wait(cupy, fill_late):
    with cupy.cuda.Stream(non_blocking=True) as stream:
        x, out = cupy.zeros(N, "int32"), cupy.zeros(1, "int32")
        cc.reduce(x, out=out)
        fill_late(x, 1)
        cc.reduce(x, out=out)
        assert not stream.done
        assert out.item() == N


def test_a_plan_follows_the_current_stream(cupy, fill_late):
    x, out = cupy.zeros(N, "int32"), cupy.zeros(1, "int32")
    plan = cc.ReducePlan(x)
    for _ in range(2):
        plan(x, out=out).item()
    for value, stream in enumerate([cupy.cuda.Stream(non_blocking=True), cupy.cuda.Stream.ptds], 1):
        with stream:
            fill_late(x, value)
            assert plan(x, out=out).item() == value * N


@pytest.mark.parametrize("wrap", [OnlyInterface, OnlyDLPack])
def test_the_protocols_stream_rules(cupy, fill_late, wrap):
    other = cupy.cuda.Stream(non_blocking=True)
    with cupy.cuda.Stream(non_blocking=True):
        x = cupy.zeros(N, "int32")
        for value, stream in enumerate([other, other, None], 1):
            fill_late(x, value)
            result = cc.inclusive_scan(wrap(x), stream=stream)
            assert isinstance(result, cc.DeviceArray)
            assert_array_equal(cupy.asarray(result).get(), value * np.arange(1, N + 1))


def test_dlpack_is_told_the_stream(cupy):
    x, stream = OnlyDLPack(cupy.ones(3, "int32")), cupy.cuda.Stream()
    assert cc.reduce(x) == cc.reduce(x, stream=stream) == 3
    assert x.streams == [1, stream.ptr]


def test_the_interface_keeps_offsets(cupy):
    dtype = np.dtype([("tag", "i1"), ("weight", "f8")], align=True)
    memory = cupy.asarray(np.array([(1, 0.5), (2, 4)], dtype).view("uint8"))
    records = OnlyInterface(memory, shape=(2,), typestr=dtype.str, descr=dtype.descr)
    assert cc.reduce(cc.field(records, "weight")) == 4.5


def test_refusals(cupy):
    x = cupy.arange(4, dtype="int32")
    with pytest.raises(TypeError, match="byte-swapped"):
        cc.reduce(OnlyInterface(x, typestr=">i4"))
    with pytest.raises(ValueError, match="read-only"):
        cc.inclusive_scan(x, out=OnlyInterface(x, data=(x.data.ptr, True)))
    with pytest.raises(ValueError, match="out has data in host memory, but x has data on GPU"):
        cc.inclusive_scan(x, out=np.zeros(4, "int32"))
    with pytest.raises(ValueError, match="out overlaps x"):
        cc.inclusive_scan(x[::-1], out=x)


def test_libraries_mix(cupy, torch):
    out = torch.zeros(4, dtype=torch.int32, device="cuda")
    assert cc.inclusive_scan(cupy.arange(4, dtype="int32"), out=out).tolist() == [0, 1, 3, 6]


def test_a_thread_with_no_context(cupy):
    x, out = cupy.arange(4, dtype="int32"), cupy.zeros(4, "int32")
    plan = pickle.loads(pickle.dumps(cc.InclusiveScanPlan(x)))
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(cc.reduce, x).result() == 6
        for _ in range(3):
            assert pool.submit(plan, x, out=out).result().tolist() == [0, 1, 3, 6]


def test_a_cupy_graph(cupy, rng):
    with cupy.cuda.Stream(non_blocking=True) as stream:
        x, keys, sums = (cupy.zeros(N, "int32") for _ in range(3))
        sort, scan = cc.MergeSortPlan(x), cc.InclusiveScanPlan(x, GUARDED)
        sort(x, out=sort(x, out=keys))
        stream.begin_capture()
        try:
            scan(sort(x, out=keys), out=sums)
            with pytest.raises(ValueError, match="capturing"):
                cc.reduce(x)
        finally:
            graph = stream.end_capture()
        for low in (0, -5, 1):
            host = rng.integers(low, 1000, N, dtype="int32")
            x.set(host)
            graph.launch(stream)
            if low < 0:
                with pytest.raises(cc.OperatorFailedError, match="negative deposit"):
                    cc.synchronize(stream)
            else:
                cc.synchronize(stream)
                assert_array_equal(sums.get(), np.sort(host).cumsum())


def test_a_torch_graph(torch):
    x = torch.zeros(N, dtype=torch.int32, device="cuda")
    plan, graph = cc.InclusiveScanPlan(x), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        sums = plan(x)
    for value in (1, 2):
        x.fill_(value)
        graph.replay()
        assert sums.equal(x.cumsum(0, dtype=torch.int32))


def test_compaction_in_a_graph(cupy, rng):
    with cupy.cuda.Stream(non_blocking=True) as stream:
        x, negated, keys, sums = (cupy.zeros(N, "int32") for _ in range(4))
        count = cupy.zeros(1, "int64")
        negate, group = cc.UnaryTransformPlan(x, "negate"), cc.ReduceByKeyPlan(x, x)
        stream.begin_capture()
        try:
            group(x, negate(x, out=negated), out=(keys, sums), count=count)
            with pytest.raises(ValueError, match=r"(?s)capturing.*count="):
                group(x, x, out=(keys, sums))
        finally:
            graph = stream.end_capture()
        for distinct in (3, 1000):
            host = np.sort(rng.integers(0, distinct, N, dtype="int32"))
            x.set(host)
            graph.launch(stream)
            expected, repeats = np.unique(host, return_counts=True)
            assert count.item() == len(expected)
            assert_array_equal(sums.get()[: len(expected)], -expected * repeats)


def test_a_select_with_count_does_not_wait(cupy, fill_late):
    with cupy.cuda.Stream(non_blocking=True) as stream:
        x, out, count = cupy.zeros(N, "int32"), cupy.zeros(N, "int32"), cupy.zeros(1, "int32")
        assert len(cc.select(x, x)) == 0
        cc.select(x, x, out=out, count=count)
        fill_late(x, 1)
        cc.select(x, x, out=out, count=count)
        assert not stream.done
        assert count.item() == N


def test_a_plans_storage_is_not_shared_by_runs_that_overlap(cupy, fill_late, rng):
    hosts = rng.integers(0, 1 << 30, (4, 1 << 20), dtype="int32")
    arrays, delay = [cupy.asarray(host) for host in hosts], cupy.zeros(1, "int32")
    streams = [cupy.cuda.Stream(non_blocking=True) for _ in hosts[1:]] + [cupy.cuda.Stream.null]
    plan = cc.MergeSortPlan(arrays[0])
    cupy.cuda.Device().synchronize()
    for stream, x in zip(streams, arrays, strict=True):
        with stream:
            fill_late(delay, 0)
            plan(x, out=x)
    del plan, stream, streams
    cupy.cuda.Device().synchronize()
    assert_array_equal([x.get() for x in arrays], np.sort(hosts))


@pytest.mark.parametrize("wrap", [OnlyInterface, OnlyDLPack])
def test_new_results_for_any_library(cupy, wrap):
    x = cupy.arange(6, dtype="int32")
    negated = cc.unary_transform(wrap(x.reshape(2, 3)), "negate")
    assert cupy.asarray(negated).tolist() == [[0, -1, -2], [-3, -4, -5]]
    kept = pickle.loads(pickle.dumps(cc.select(wrap(x), wrap(x % 2))))
    assert len(kept) == 3 and cupy.asarray(kept).tolist() == [1, 3, 5]
