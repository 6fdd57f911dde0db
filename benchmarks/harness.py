"""Compiles cases on every core, and times them in a process that is replaced if it is lost."""

import csv
import gc
import multiprocessing
import os
import pickle
import signal
import sys
import time
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor, wait
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any, Protocol

from report import COLUMNS, Row, to_record
from targets import Call, Cpu, find_target

import cccl_c as cc

_START_SECONDS, _BUILD_SECONDS, _RUN_SECONDS = 120, 90, 45
_EXAMPLES = Cpu(1 << 21)
_executor = partial(ProcessPoolExecutor, mp_context=multiprocessing.get_context("spawn"))
_target = cache(find_target)


@dataclass(frozen=True)
class Run:
    """A plan is made of, and called with, the same `inputs` and `options`."""

    plan: Callable[..., Any]
    inputs: Sequence[Any]
    options: dict[str, Any]
    n: int
    bytes: Callable[[], int]  # to read each input and write each output once, known after a run
    is_right: Callable[[], Any]  # after the first run
    rivals: Callable[[], dict[str, Call]] = field(default=dict)


class Case(Protocol):
    def row(self) -> Row:
        """With no figures yet."""

    def code(self) -> Hashable:
        """Equal for cases that can share a plan."""

    def set_up(self, target: Cpu) -> Run: ...


def _compile(case: Case, arch: str | None) -> bytes:
    run = case.set_up(_EXAMPLES)
    with cc.build_timeout(_BUILD_SECONDS):
        return pickle.dumps(run.plan(*run.inputs, **run.options, arch=arch))


def _measure(case: Case, plan: bytes, wants_gpu: bool) -> list[Row]:
    """A row for each rival, or one with none."""
    gc.collect()  # the last plan's temporary storage
    target = _target(wants_gpu)
    run, row = case.set_up(target), case.row()
    ours = partial(pickle.loads(plan), *run.inputs, **run.options)
    target.reclaim_stacks()
    ours()
    row.stack_growth, row.stack_memory = target.reclaim_stacks()
    if not run.is_right():
        raise ValueError("wrong result")
    row.n, row.bytes = run.n, run.bytes()
    row.limit = row.bytes / target.bandwidth
    try:
        rivals = run.rivals()
        for call in rivals.values():
            call()
    except Exception as error:
        print(f"FAILED the rivals of {row.label}: {error!r}", file=sys.stderr)
        rivals = {}
    if row.stack_growth:
        ours()  # or a timed call would grow the stacks again
    row.ours, *theirs = target.medians([ours, *rivals.values()], 7 if rivals else 3)
    named = zip(rivals, theirs, strict=True)
    return [replace(row, rival=name, theirs=time) for name, time in named] or [row]


def _describe(wants_gpu: bool) -> tuple[int, str, str | None]:
    target = _target(wants_gpu)
    gc.freeze()
    return os.getpid(), target.name, target.arch


def _bandwidth(wants_gpu: bool) -> float:
    """This also fails if the context is lost."""
    _target(wants_gpu).wait()
    return _target(wants_gpu).bandwidth


def _attempt(function: Callable[..., Any], *arguments: Any) -> Any:
    """Not every library's exceptions can be pickled."""
    try:
        return function(*arguments)
    except Exception as error:
        raise RuntimeError(f"{type(error).__name__}: {error}") from None


class _Timer:
    """The one process that uses the target."""

    def __init__(self, wants_gpu: bool) -> None:
        self._wants_gpu, self._process = wants_gpu, _executor(1)
        self._pid, self.name, self.arch = self.call(_describe, seconds=_START_SECONDS)

    def call(
        self, function: Callable[..., Any], *arguments: Any, seconds: int = _RUN_SECONDS
    ) -> Any:
        future = self._process.submit(_attempt, function, *arguments, self._wants_gpu)
        return future.result(seconds)

    def survived(self, error: Exception) -> bool:
        """If it has not, it is ended."""
        try:
            if not isinstance(error, TimeoutError):
                return bool(self.call(_bandwidth))
        except BrokenExecutor:
            return False
        except (RuntimeError, TimeoutError):
            pass
        os.kill(self._pid, signal.SIGKILL)
        return False


def measure(cases: Sequence[Case], wants_gpu: bool, failures: list[str]) -> Iterator[Row]:
    """Also prints the rows as CSV. A case that fails is added to `failures`, and has no row."""
    table = csv.DictWriter(sys.stdout, COLUMNS, lineterminator="\n")
    table.writeheader()
    began, timer = time.perf_counter(), _Timer(wants_gpu)
    losses: Counter[tuple[str, str]] = Counter()
    with _executor(len(os.sched_getaffinity(0)), initializer=os.nice, initargs=(10,)) as compilers:
        plans: dict[Hashable, Future[bytes]] = {}
        for case in cases:
            if case.code() not in plans:
                plans[case.code()] = compilers.submit(_attempt, _compile, case, timer.arch)
        if not timer.arch:  # a GPU's times leave out the host, so there the compilers may go on
            wait(plans.values())
        bandwidth = timer.call(_bandwidth, seconds=_START_SECONDS)
        print(
            f"{timer.name} copies {bandwidth / 1000:,.0f} GB/s; "
            f"{len(cases)} cases, {len(plans)} builds",
            file=sys.stderr,
        )
        waited = 0.0
        for case in cases:
            row, start = case.row(), time.perf_counter()
            wait([plans[case.code()]])
            waited += time.perf_counter() - start
            try:
                if losses[row.case, row.axis] >= 2:
                    raise RuntimeError("skipped, after two like it ended the process")
                rows = timer.call(_measure, case, plans[case.code()].result())
            except (RuntimeError, TimeoutError) as error:
                failures.append(f"{row.label}: {str(error) or 'timed out'}")
                print("FAILED", failures[-1], file=sys.stderr)
                if not timer.survived(error):
                    losses[row.case, row.axis] += 1
                    timer = _Timer(wants_gpu)
                continue
            table.writerows(map(to_record, rows))
            sys.stdout.flush()
            yield from rows
    seconds = time.perf_counter() - began
    print(f"took {seconds:.0f} s, {waited:.0f} of them waiting for builds", file=sys.stderr)
