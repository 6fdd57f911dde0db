"""Ctrl-C, and other signals whose handlers raise. benchmarks/python_functions.py has the delay."""

import signal

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import cccl_c as cc

ENDLESS = cc.counting(n=1 << 40)


@pytest.fixture
def soon():
    """Starts a timer whose signal is handled as SIGINT is."""
    old = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    yield lambda seconds=0.02: signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    signal.signal(signal.SIGVTALRM, old)


def test_a_run_ends_and_the_next_works(soon):
    plan = cc.ReducePlan(ENDLESS, "bit_xor")
    soon()
    with pytest.raises(KeyboardInterrupt):
        plan(ENDLESS)
    assert plan(cc.counting(n=3)) == 3


def test_a_handler_that_returns_lets_the_run_go_on(soon):
    plan, seen = cc.ReducePlan(ENDLESS, "bit_xor"), []

    def third_time(*_):
        seen.append(cc.reduce(np.arange(5)))
        if len(seen) == 3:
            raise TimeoutError
        soon()

    signal.signal(signal.SIGVTALRM, third_time)
    soon()
    with pytest.raises(TimeoutError):
        plan(ENDLESS)
    assert seen == [10] * 3


def spins(v):
    while v > 0:
        v = v * 3 % 1001 + 1
    return v


def test_an_endless_python_function_ends(soon):
    pytest.importorskip("numba")
    plan = cc.UnaryTransformPlan(np.zeros(1, "int64"), spins)
    soon()
    with pytest.raises(KeyboardInterrupt):
        plan(np.ones(1_000_000, "int64"))


@pytest.mark.parametrize("step", [1, 2])
def test_a_sort_in_place_keeps_every_pair(soon, rng, step):
    slow = """void less(const long long* a, const long long* b, bool* r) {
      for (volatile int i = 0; i < 300 + !*a; i = i + 1) {}
      *r = *a < *b; }"""
    original = rng.permutation(1_000_000)
    keys, values = np.repeat(original, step)[::step], np.arange(len(original))
    plan = cc.MergeSortPlan(keys, values, slow, out=(keys, values))
    soon(0.3)
    with pytest.raises(KeyboardInterrupt):
        plan(keys, values, out=(keys, values))
    assert_array_equal(keys, original[values])
    assert_array_equal(np.sort(values), np.arange(len(original)))


def test_a_build_ends_and_leaves_no_compiler(run_python, tmp_path):
    compiler = tmp_path / "compiler"
    compiler.write_text(
        f'#!/bin/sh\necho $$ > "{tmp_path}/pid"\nkill -INT $PYTHON\nexec sleep 600\n'
    )
    compiler.chmod(0o700)
    code = f"""
import os, signal, cccl_c as cc
os.environ["PYTHON"] = str(os.getpid())
signal.signal(signal.SIGINT, signal.default_int_handler)
try: cc.reduce([1], "void f(const long* a, const long* b, long* r) {{ *r = *a; }}")
except KeyboardInterrupt: print(os.path.exists("/proc/" + open("{tmp_path}/pid").read().strip()))"""
    assert run_python("-c", code, CCCL_C_CXX=str(compiler)) == "False\n"


def test_numba_outlives_an_interrupted_import_and_a_fork(run_python):
    pytest.importorskip("numba")
    code = """
import os, signal, sys, threading, time, cccl_c as cc
def once_imported(name, then):
    while name not in sys.modules: time.sleep(0.001)
    then()
signal.signal(signal.SIGINT, signal.default_int_handler)
interrupt = lambda: os.kill(os.getpid(), signal.SIGINT)
threading.Thread(target=once_imported, args=("numba.core.types", interrupt)).start()
try: cc.reduce([1], lambda a, b: a + b)
except KeyboardInterrupt: print("interrupted", flush=True)
importing = threading.Event()
def hold_an_import(event, arguments):
    if event == "exec" and getattr(arguments[0], "co_filename", "").endswith("/gpu_code.py"):
        importing.set()
        time.sleep(0.2)
sys.addaudithook(hold_an_import)
threading.Thread(target=lambda: cc.reduce([1.0], lambda a, b: a ** b)).start()
importing.wait()
if os.fork() == 0:
    signal.alarm(60)
    os._exit(int(cc.reduce([2, 3], lambda a, b: a * b)))
print(os.waitstatus_to_exitcode(os.wait()[1]))"""
    assert run_python("-c", code, CCCL_C_CACHE="off") == "interrupted\n6\n"
