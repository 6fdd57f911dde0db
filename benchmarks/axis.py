"""Times `axis=` beside PyTorch on the GPU, each as users call it, and checks the results.

Prints CSV rows, and on stderr a table with the ratios. Both sides allocate their results.
"""

import csv
import statistics
import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import torch
from targets import warm_up

import cccl_c as cc

SHAPES = (512, 1 << 17), (1 << 21, 32)
ROUNDS = 7
BUDGET_US = 300_000  # for one side of a case, since some of PyTorch's take most of a second
BATCH_US = 2000  # calls are queued for about this long, so that the GPU never waits for the host


def elapsed(call: Callable[[], object], calls: int) -> float:
    """Microseconds for each."""
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    call()  # keeps the GPU busy while the host prepares the first timed call
    start.record()
    for _ in range(calls):
        call()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end)) * 1000 / calls


def median(call: Callable[[], object]) -> float:
    once = elapsed(call, 1)
    rounds, calls = min(ROUNDS, int(BUDGET_US / once)), max(1, int(BATCH_US / once))
    return statistics.median([elapsed(call, calls) for _ in range(rounds)] or [once])


def cases(
    x: Any, keys: Any, axis: int
) -> Iterator[tuple[str, Callable[[], Any], Callable[[], Any]]]:
    yield "sum", partial(cc.reduce, x, axis=axis), partial(x.sum, axis)
    yield "cumsum", partial(cc.inclusive_scan, x, axis=axis), partial(x.cumsum, axis)
    # PyTorch's sort always gives both keys and positions, so argsort is the even match.
    sort = partial(keys.sort, dim=axis, stable=True)
    yield "sort", partial(cc.merge_sort, keys, axis=axis), lambda: sort().values
    yield "argsort", partial(cc.argsort, keys, axis=axis), lambda: sort().indices


def main() -> int:
    rows = csv.writer(sys.stdout, lineterminator="\n")
    rows.writerow(["suite", "case", "n", "ours_us", "rival", "rival_us"])
    if not torch.cuda.is_available():
        print("no GPU", file=sys.stderr)
        return 0
    torch.manual_seed(1)
    table = [f"{torch.cuda.get_device_name():<28} {'ours, us':>10} {'PyTorch':>10} {'ratio':>7}"]
    wrong = 0
    for shape in SHAPES:
        # Sums of small whole numbers are exact in any order.
        addends = torch.randint(-3, 4, shape, device="cuda").float()
        keys = torch.randn(shape, device="cuda")
        warm_up(ours for axis in (0, 1) for _, ours, _ in cases(addends, keys, axis))
        for axis in (0, 1):
            for name, ours, rival in cases(addends, keys, axis):
                case = f"{name} {shape[0]}x{shape[1]} axis {axis}"
                if not torch.equal(ours(), rival()):
                    table.append(f"{case:<28} differs from PyTorch's result")
                    wrong += 1
                    continue
                mine, theirs = median(ours), median(rival)
                rows.writerow(
                    ["axis", case, keys.numel(), f"{mine:.1f}", "PyTorch", f"{theirs:.1f}"]
                )
                table.append(f"{case:<28} {mine:>10.1f} {theirs:>10.1f} {theirs / mine:>7.2f}")
    print(*table, sep="\n", file=sys.stderr)
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main())
