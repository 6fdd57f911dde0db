"""Reduces and scans a chunked array on a local Dask cluster, and catches a worker's throw.

Chunks may be NumPy or CuPy arrays: each runs where it lives.
"""

import dask
import dask.array as da
import numpy as np
from distributed import Client, LocalCluster

import cccl_c as cc

ADD = """void add(const int64_t* a, const int64_t* b, int64_t* sum) {
  if (*a < 0 || *b < 0) throw std::domain_error("a deposit is negative");
  *sum = *a + *b;
}"""


def main() -> None:
    rows = da.arange(1_000_000, chunks=130_000, dtype=np.int64)
    deposits = rows % 1000
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    )
    with cluster, Client(cluster):
        total, balances = dask.compute(cc.reduce(deposits, ADD), cc.inclusive_scan(deposits, ADD))
        assert np.array_equal(balances, deposits.compute().cumsum())
        print("total:", total)
        try:
            cc.reduce(da.where(rows == 777_777, -1, deposits), ADD).compute()
        except cc.OperatorFailedError as error:
            assert error.location and error.range and 777_777 in error.range
            print(f"a worker threw at line {error.location.line}: {error.message}")


if __name__ == "__main__":
    main()
