"""Where the sweep and the jobs run: the arrays and the clock of the GPU, or of the CPU."""

import importlib
import statistics
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any

import numpy as np

import cccl_c as cc

Call = Callable[[], object]

_SPIN = """extern "C" __global__ void spin(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {}
}"""
_CYCLES_PER_US = 2000
_BATCH_US, _MOST_CALLS = 1000, 8  # calls are queued back to back up to either
_SLOW_US = 20_000  # so long a call is steady, and is timed once


class Cpu:
    """`input_bytes` is the size of the sweep's input, and the other sizes are in proportion."""

    name = "CPU"
    arch: str | None = None
    xp: Any = np

    def __init__(self, input_bytes: int = 1 << 22) -> None:
        self.input_bytes = input_bytes

    def to_host(self, array: Any) -> Any:
        return array

    def wait(self) -> None:
        pass

    def typed(self, memory: Any, dtype: np.dtype[Any], shape: tuple[int, ...]) -> Any:
        """The start of an array of bytes, as elements."""
        return np.ndarray(shape, dtype, memory)

    def reclaim_stacks(self) -> tuple[int, int]:
        """The bytes by which runs have grown a thread's stack, and all threads' stacks."""
        return 0, 0

    def elapsed(self, call: Call, calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls):
            call()
        return (time.perf_counter() - start) * 1e6 / calls

    def medians(self, contenders: Sequence[Call], rounds: int = 3) -> list[float]:
        """Microseconds for a call of each. They take turns, and have each been called before."""
        firsts = [self.elapsed(call, 1) for call in contenders]
        times: list[list[float]] = [[] for _ in contenders]
        for _ in range(rounds):
            for call, once, own in zip(contenders, firsts, times, strict=True):
                calls = int(min(max(_BATCH_US / once, 1), _MOST_CALLS))
                own.append(self.elapsed(call, calls) if once < _SLOW_US else once)
        return [statistics.median(own) for own in times]

    @cached_property
    def bandwidth(self) -> float:
        """Bytes that a copy reads and writes in a microsecond."""
        source, copy = self.bits[1], self.xp.zeros_like(self.bits[1])
        self.xp.copyto(copy, source)
        return 2 * len(source) / self.medians([lambda: self.xp.copyto(copy, source)], 7)[0]

    # The bytes that all inputs share, on the host and on the target.
    @cached_property
    def bits(self) -> tuple[Any, Any]:
        """As int32 they are even, so that no sum of them is -1."""
        words = np.random.PCG64(1).random_raw(3 * self.input_bytes // 8 + 1024)
        words &= 0xFFFFFFFE_FFFFFFFE
        return self._share(words)

    @cached_property
    def doubles(self) -> tuple[Any, Any]:
        """Small whole numbers, whose sums are exact in any order."""
        words = self.bits[0].view("i4")[: 4 * self.input_bytes // 8 + 1024]
        return self._share((words >> 7).astype("f8"))

    @cached_property
    def indices(self) -> tuple[Any, Any]:
        return self._share(np.arange(2 * self.input_bytes // 4, dtype="i4"))

    @cached_property
    def runs(self) -> tuple[Any, Any]:
        """Of four equal int32."""
        return self._share(self.indices[0].view("i4") >> 2)

    @cached_property
    def flags(self) -> tuple[Any, Any]:
        return self._share(self.bits[0][-self.input_bytes :] > 127)

    def _share(self, array: Any) -> tuple[Any, Any]:
        return array.view("u1"), self.xp.asarray(array.view("u1"))


class Gpu(Cpu):
    def __init__(self) -> None:
        super().__init__(1 << 28)
        self.xp = importlib.import_module("cupy")
        self._runtime = self.xp.cuda.runtime
        self.name = self._runtime.getDeviceProperties(0)["name"].decode()
        self.arch = f"sm_{self.xp.cuda.Device().compute_capability}"
        self._spin = self.xp.RawKernel(_SPIN, "spin")
        self._stack = self._runtime.deviceGetLimit(self._runtime.cudaLimitStackSize)

    def to_host(self, array: Any) -> Any:
        return array.get()

    def wait(self) -> None:
        self._runtime.deviceSynchronize()

    def typed(self, memory: Any, dtype: np.dtype[Any], shape: tuple[int, ...]) -> Any:
        return self.xp.ndarray(shape, dtype, memory.data)

    def reclaim_stacks(self) -> tuple[int, int]:
        self.wait()
        runtime = self._runtime
        stack = runtime.deviceGetLimit(runtime.cudaLimitStackSize)
        if stack == self._stack:
            return 0, 0
        free = runtime.memGetInfo()[0]
        runtime.deviceSetLimit(runtime.cudaLimitStackSize, self._stack)
        return stack - self._stack, max(runtime.memGetInfo()[0] - free, 0)

    def elapsed(self, call: Call, calls: int) -> float:
        """The calls queue up behind a kernel that spins, which leaves out the host's time."""
        start, end = self.xp.cuda.Event(), self.xp.cuda.Event()
        wait_us = 200.0 + 100 * calls
        for _ in range(3):
            began = time.perf_counter()
            self._spin((1,), (1,), (np.int64(wait_us * _CYCLES_PER_US),))
            start.record()
            with cc.check_mode("deferred"):
                for _ in range(calls):
                    call()
            end.record()
            host_was_ahead = not start.done
            wait_us = 2 * min((time.perf_counter() - began) * 1e6, _SLOW_US)
            end.synchronize()
            if host_was_ahead:
                break
        cc.synchronize()
        return float(self.xp.cuda.get_elapsed_time(start, end)) * 1000 / calls


def warm_up(calls: Iterable[Call]) -> None:
    """Builds their code side by side. One that fails will do so again when it is timed."""
    with ThreadPoolExecutor() as threads:
        for call in calls:
            threads.submit(call)


def find_target(wants_gpu: bool) -> Cpu:
    try:
        has_gpu = wants_gpu and importlib.import_module("cupy").cuda.is_available()
    except (ImportError, RuntimeError):
        has_gpu = False
    return Gpu() if has_gpu else Cpu()
