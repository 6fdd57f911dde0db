"""An inner join of two tables, with repeated keys in both. Usage: join.py [numpy ROWS]"""

import importlib
import sys

import numpy as np

import cccl_c as cc

library, rows = sys.argv[1:] or ("cupy", "10_000_000")
xp, n, rng = importlib.import_module(library), int(rows), np.random.default_rng(7)
ids = rng.integers(0, n, (2, n))
left, right = xp.asarray(ids + 2**62)  # keys that a double cannot tell apart

keys, order = cc.merge_sort(right, xp.arange(n))
first, last = cc.lower_bound(keys, left), cc.upper_bound(keys, left)
ends = cc.inclusive_scan(last - first)  # of each left row's pairs in the result
pair = xp.arange(int(ends[-1]))
left_rows = cc.upper_bound(ends, pair)
right_rows = order[last[left_rows] - (ends[left_rows] - pair)]

assert len(pair) == np.bincount(ids[0], minlength=n) @ np.bincount(ids[1], minlength=n)
assert (left[left_rows] == right[right_rows]).all()
assert (xp.diff(left_rows * n + right_rows) > 0).all()  # so no pair comes twice
print(f"{len(pair)} pairs, the first of rows {left_rows[0]} and {right_rows[0]}")
