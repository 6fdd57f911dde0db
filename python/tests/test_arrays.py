"""Unusual arrays give the right answer or a clear refusal."""

import ctypes
import gc
import threading
import weakref

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import cccl_c as cc


@pytest.mark.parametrize("part", [np.s_[1::3], np.s_[::-1], np.s_[-2::-7], np.s_[5:6], np.s_[3:]])
def test_strided_inputs_and_outputs(xp, rng, part):
    host = rng.integers(0, 1000, 20_000, dtype="int32")
    x, out = xp.put(host), xp.put(np.zeros_like(host))
    assert cc.reduce(x[part]) == host[part].sum()
    cc.inclusive_scan(x[part], out=out[part])
    expected = np.zeros_like(host)
    expected[part] = host[part].cumsum()
    assert_array_equal(xp.get(out), expected)
    cc.merge_sort(x[part], out=x[part])
    host[part] = np.sort(host[part])
    assert_array_equal(xp.get(x), host)


def test_reduce_takes_any_shape(mutable):
    x = mutable.put(np.arange(24, dtype="int32").reshape(2, 3, 4))
    assert cc.reduce(x) == 276
    assert cc.reduce(x[:, :, 1]) == 66


def test_a_transposed_array_is_read_in_c_order():
    last = "void last(const int64_t* a, const int64_t* b, int64_t* r) { *r = *b; }"
    assert cc.reduce(np.arange(12).reshape(3, 4).T[:2, ::-1], last) == 1


def test_byte_swapped():
    x = np.array([3, 1, 2], ">i4")
    assert_array_equal(cc.merge_sort(x), np.array([1, 2, 3], "int32"), strict=True)
    assert cc.inclusive_scan(x, out=x).tolist() == [3, 4, 6]
    records = np.array([([2, 1],), ([1, 256],)], [("pair", ">i2", 2)])
    assert cc.merge_sort(cc.zip(records))[0]["pair"].tolist() == [[1, 256], [2, 1]]


def test_misaligned_and_broadcast():
    x = np.zeros(33, "uint8")[1:].view("int64")
    x[:] = [4, 3, 2, 1]
    assert cc.merge_sort(x, out=x).tolist() == [1, 2, 3, 4]
    assert cc.reduce(np.broadcast_to(np.int32(3), 1000)) == 3000


def test_read_only():
    x = np.frombuffer(np.arange(4).tobytes(), "int64")
    assert cc.inclusive_scan(x).tolist() == [0, 1, 3, 6]
    with pytest.raises(ValueError, match="out is read-only"):
        cc.inclusive_scan(x, out=x)


def test_partial_overlap_is_refused(xp):
    x = xp.put(np.arange(10))
    with pytest.raises(ValueError, match="overlap"):
        cc.inclusive_scan(x[1:], out=x[:-1])
    assert xp.get(x).tolist() == list(range(10))


def test_bfloat16_in_numpy():
    bfloat16 = pytest.importorskip("ml_dtypes").bfloat16
    x = np.array([1.5, -2, 4], bfloat16)
    assert_array_equal(cc.reduce(x, init=1), bfloat16(4.5), strict=True)
    assert cc.reduce(x, "minimum") == -2
    assert_array_equal(cc.merge_sort(x), np.array([-2, 1.5, 4], bfloat16), strict=True)


@pytest.mark.parametrize(
    "library",
    ["jax-cpu", *(pytest.param(n, marks=pytest.mark.gpu) for n in ("cupy", "jax-gpu"))],
    indirect=True,
)
def test_bfloat16_elsewhere(library):
    host = np.array([1.5, -2, 4], pytest.importorskip("ml_dtypes").bfloat16)
    assert_array_equal(
        library.get(cc.inclusive_scan(library.put(host))), host.cumsum(), strict=True
    )


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_torch_peculiarities(device):
    torch = pytest.importorskip("torch")
    x = torch.tensor([1.5, -2, 4], dtype=torch.bfloat16, device=device)
    assert cc.inclusive_scan(x).equal(x.cumsum(0)) and cc.reduce(x) == 3.5
    z = torch.tensor([1 + 2j, 3 + 4j], device=device)
    assert cc.reduce(z.conj()) == 4 - 6j and cc.reduce(z.conj().imag) == -6
    for bad, words in [(x.float().requires_grad_(), "detach"), (x.to_sparse(), "dense")]:
        with pytest.raises(ValueError, match=words):
            cc.reduce(bad)
    with pytest.raises(ValueError, match="share memory"):
        cc.inclusive_scan(x, out=x.new_zeros(1).expand(3))


def test_keys_and_values_each_keep_their_kind():
    torch = pytest.importorskip("torch")
    keys, values = cc.merge_sort(torch.tensor([2, 1]), np.array(["b", "a"]))
    assert keys.equal(torch.tensor([1, 2]))
    assert_array_equal(values, np.array(["a", "b"]), strict=True)


def test_bfloat16_needs_no_other_package(run_python):
    code = """
import sys; sys.modules["ml_dtypes"] = None
import numpy as np, cccl_c as cc
print(cc.reduce(cc.view(np.array([0x3FC0, 0x4080], "uint16"), "bfloat16"), init=1))"""
    assert run_python("-c", code) == "6.5\n"


def test_jax_peculiarities():
    jax = pytest.importorskip("jax")
    x = jax.device_put(np.arange(4, dtype="int32"), jax.devices("cpu")[0])
    first, second = cc.inclusive_scan(x), cc.exclusive_scan(x)
    assert (first.tolist(), second.tolist()) == ([0, 1, 3, 6], [0, 0, 1, 3])
    with pytest.raises(ValueError, match="read-only"):
        cc.inclusive_scan(x, out=x)
    with pytest.raises(cc.UnsupportedError, match="jax_enable_x64"):
        cc.inclusive_scan(x, dtype="int64")
    with pytest.raises(TypeError, match="traced"):
        jax.jit(cc.inclusive_scan)(x)


class OnlyDLPack:
    def __init__(self, array):
        self._array = array

    def __dlpack_device__(self):
        return self._array.__dlpack_device__()

    def __dlpack__(self, **options):
        return self._array.__dlpack__(**options)


class OldDLPack(OnlyDLPack):
    def __dlpack__(self, stream=None):
        return self._array.__dlpack__(stream=stream)


@pytest.mark.parametrize("wrap", [OnlyDLPack, OldDLPack])
@pytest.mark.parametrize("dtype", ["uint8", "int16", "float64", "complex64"])
def test_any_dlpack_producer(wrap, dtype):
    x = np.arange(10).astype(dtype)
    assert_array_equal(cc.inclusive_scan(wrap(x[::-2])), x[::-2].cumsum(dtype=dtype), strict=True)
    cc.inclusive_scan(wrap(x), out=wrap(x))
    assert x[-1] == 45
    alive = weakref.ref(x)
    del x
    gc.collect()
    assert alive() is None


def test_dlpack_refusals():
    x = np.arange(4)
    x.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        cc.inclusive_scan(x, out=OnlyDLPack(x))
    elsewhere = OnlyDLPack(x)
    elsewhere.__dlpack_device__ = lambda: (10, 0)
    with pytest.raises(ValueError, match="device type 10"):
        cc.reduce(elsewhere)


def test_calls_release_the_gil():
    # The operator spins until another Python thread answers it, or gives up.
    source = """void meet(volatile int* const* flag, const int* a, const int* b, int* r) {
      **flag = 1;
      for (long long i = 0; i < 20000000000 && **flag != 2; ++i) {}
      *r = **flag;
    }"""
    flag = ctypes.c_int(0)

    def answer():
        while flag.value == 0:
            pass
        flag.value = 2

    op = cc.Operator(source, state=np.uint64(ctypes.addressof(flag)))
    plan = cc.ReducePlan(np.zeros(1, "int32"), op, 0)
    threading.Thread(target=answer, daemon=True).start()
    assert plan(np.zeros(1, "int32")) == 2
