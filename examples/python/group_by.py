"""The orders and revenue of each store, up to a day. Usage: group_by.py [numpy ROWS]"""

import importlib
import sys

import numpy as np

import cccl_c as cc

library, rows = sys.argv[1:] or ("cupy", "60_000_000")
xp, n, rng, STORES = importlib.import_module(library), int(rows), np.random.default_rng(7), 1000
table = [rng.integers(0, limit, n, "int32") for limit in (STORES, 365, 100_000)]
store, day, cents = map(xp.asarray, table)

# SELECT store, count(*), sum(cents), max(cents) WHERE day < 300 GROUP BY store
store, cents = cc.merge_sort(*cc.select(cc.zip(store, cents), day < 300))
offsets = cc.lower_bound(store, xp.arange(STORES + 1, dtype="int32"))
orders = cc.histogram(store, STORES, 0, STORES)
revenue = cc.reduce(cents, offsets=offsets, dtype="int64")
largest = cc.reduce(cents, "maximum", 0, offsets=offsets)

kept, highest = table[1] < 300, np.zeros(STORES, "int32")
store, cents = table[0][kept], table[2][kept]
np.maximum.at(highest, store, cents)
assert orders.tolist() == np.bincount(store, minlength=STORES).tolist()
assert revenue.tolist() == np.bincount(store, cents, STORES).tolist()
assert largest.tolist() == highest.tolist()
print(f"store 0 had {orders[0]} orders worth {revenue[0]} cents, the largest {largest[0]}")
