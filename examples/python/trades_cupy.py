"""Ten million trades in a CuPy array of records: a sum, an argmax, a moving average and a sort."""

import cupy as cp
import numpy as np

import cccl_c as cc

N, rng = 10_000_000, np.random.default_rng(7)
host = np.zeros(N, [("symbol", "i4"), ("volume", "i4"), ("price", "f8")])
host["symbol"], host["volume"] = rng.integers(1, 500, (2, N))
host["price"] = rng.integers(100, 99_999, N) / 100
trades = cc.view(cp.asarray(host.view("u1")), host.dtype)
symbol, volume, price = (cc.field(trades, name) for name in ("symbol", "volume", "price"))

TYPES = {"Bid": [("price", "f8"), ("row", "i8")], "Line": [("a", "f8"), ("b", "f8")]}
HIGHER = "void higher(const Bid* x, const Bid* y, Bid* r) { *r = y->price > x->price ? *y : *x; }"
STEP = "void step(const double* price, Line* r) { *r = {0.9, 0.1 * *price}; }"
THEN = "void then(const Line* f, const Line* g, Line* r) { *r = {g->a*f->a, g->a*f->b + g->b}; }"
BEFORE = """void before(const Trade* x, const Trade* y, bool* r) {
  *r = x->symbol != y->symbol ? x->symbol < y->symbol : x->price > y->price; }"""

total = cc.reduce(volume, dtype="int64")
best = cc.reduce(cc.zip(price=price, row=cc.counting()), cc.Operator(HIGHER, types=TYPES))
# average[i] = 0.9 * average[i - 1] + 0.1 * price[i], by composing the lines y = a * x + b.
lines = cc.transform(price, cc.Operator(STEP, types=TYPES), TYPES["Line"])
average = cc.inclusive_scan(lines, cc.Operator(THEN, types=TYPES))["b"]
ranked, rows = cc.merge_sort(
    trades, cc.counting(), cc.Operator(BEFORE, types={"Trade": host.dtype})
)

order = np.lexsort((-host["price"], host["symbol"]))
assert total == host["volume"].sum() and best["row"] == host["price"].argmax()
assert np.allclose(average.get(), np.convolve(host["price"], 0.1 * 0.9 ** np.arange(200))[:N])
assert (rows.get() == order).all() and (ranked["price"].get() == host["price"][order]).all()
print(f"volume {total}, top price {best['price']} in row {best['row']}, average {average[-1]}")
