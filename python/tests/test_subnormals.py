"""Numbers arrive whole from a thread that flushes subnormal ones to zero."""

import ctypes
import platform
from contextlib import contextmanager

import numpy as np
import pytest

import cccl_c as cc

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="sets the bits of MXCSR")


@contextmanager
def flushing():
    libm, environment = ctypes.CDLL("libm.so.6"), (ctypes.c_uint32 * 8)()
    smallest = np.finfo("float32").smallest_subnormal
    libm.fegetenv(environment)
    environment[7] |= 0x8040
    libm.fesetenv(environment)
    try:
        yield
        assert bits(smallest + smallest) == 0, "the thread flushes no more"
    finally:
        environment[7] &= ~0x8040
        libm.fesetenv(environment)


@pytest.fixture(params=["float32", "float64"])
def tiny(request):
    """The first eight multiples of the smallest number. Their bits are 0 to 7."""
    dtype = np.dtype(request.param)
    return np.arange(8, dtype=f"i{dtype.itemsize}").view(dtype)


def bits(values):
    return np.asarray(values).view(f"i{values.itemsize}").tolist()


def test_init(tiny):
    init = float(tiny[5])
    with flushing():
        plan = cc.ReducePlan(tiny, "plus", init)
        sums = cc.reduce(tiny, "plus", init), plan(tiny), cc.reduce(tiny, "plus", 0.0)
    assert list(map(bits, sums)) == [33, 33, 28]


def test_iterators(tiny):
    start, step = tiny[1], float(tiny[2])
    with flushing():
        constant = cc.inclusive_scan(cc.constant(step, n=3, dtype=tiny.dtype))
        counting = cc.inclusive_scan(cc.counting(start, step, n=3, dtype=tiny.dtype))
    assert (bits(constant), bits(counting)) == ([2, 4, 6], [1, 4, 9])


def test_the_bounds_of_a_histogram(tiny):
    with flushing():
        counts = cc.histogram(tiny, 2, tiny[2], tiny[6])
        planned = cc.HistogramPlan(tiny, 2, tiny[2], tiny[6])(tiny)
    assert counts.tolist() == planned.tolist() == [2, 2]


def test_a_captured_number_at_every_call(tiny):
    pytest.importorskip("numba")
    offset = tiny[3]
    with flushing():
        results = [cc.unary_transform(tiny[:2], lambda v: v + offset) for _ in range(3)]
    assert list(map(bits, results)) == [[3, 4]] * 3
