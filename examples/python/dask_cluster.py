"""Reduces and scans a chunked array on a local Dask cluster, and catches a worker's throw.

Chunks may be NumPy or CuPy arrays: each runs where it lives.
"""

from typing import Any

import dask
import dask.array as da
import numpy as np
from distributed import Client, LocalCluster

import cccl_c as cc

ADD = """extern "C" __device__ void add(const int64_t* a, const int64_t* b, int64_t* sum) {
  if (*a < 0 || *b < 0) throw std::domain_error("a deposit is negative");
  *sum = *a + *b;
}"""


class Ledger:
    """Sums of deposits. Its plans are compiled here once, and travel to the workers as pickles."""

    def __init__(self) -> None:
        example = np.empty(0, np.int64)
        self.reduce = cc.ReducePlan(example, ADD, init=0)
        self.scan = cc.InclusiveScanPlan(example, ADD, init=0)

    def chunk_totals(self, deposits: Any) -> Any:
        totals = [dask.delayed(self.reduce)(chunk) for chunk in deposits.to_delayed()]
        return dask.delayed(np.array)(totals)

    def total(self, deposits: Any) -> Any:
        return dask.delayed(self.reduce)(self.chunk_totals(deposits))

    def balances(self, deposits: Any) -> Any:
        starts = dask.delayed(cc.exclusive_scan)(self.chunk_totals(deposits), ADD, 0)
        chunks = [
            da.from_delayed(dask.delayed(self.scan)(chunk, init=starts[i]), (n,), np.int64)
            for i, (chunk, n) in enumerate(
                zip(deposits.to_delayed(), deposits.chunks[0], strict=True)
            )
        ]
        return da.concatenate(chunks)


def main() -> None:
    ledger = Ledger()
    deposits = da.arange(1_000_000, chunks=130_000, dtype=np.int64) % 1000
    expected = deposits.compute().cumsum()
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    )
    with cluster, Client(cluster):
        total, balances = dask.compute(ledger.total(deposits), ledger.balances(deposits))
        assert total == expected[-1] and np.array_equal(balances, expected)
        print("total:", total)
        try:
            ledger.total(da.where(deposits == 999, -1, deposits)).compute()
        except cc.OperatorFailedError as error:
            assert error.location is not None
            print(f"a worker threw at line {error.location.line}: {error.message}")


if __name__ == "__main__":
    main()
