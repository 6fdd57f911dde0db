"""Top-p (nucleus) sampling of a token for each row of a batch. Usage: top_p.py [numpy ROWS]"""

import importlib
import sys

import numpy as np

import cccl_c as cc

library, rows = sys.argv[1:] or ("cupy", "512")
xp, n, rng, P = importlib.import_module(library), int(rows), np.random.default_rng(7), 0.9
weights = np.exp(3 * rng.standard_normal((n, 131_072), "float32"))
host, draws = weights / weights.sum(1, keepdims=True), rng.random(n)
probabilities = xp.asarray(host)

order = cc.argsort(probabilities, "greater", axis=1)
ranked = xp.take_along_axis(probabilities, order, 1)
# The nucleus is the likeliest tokens, up to the one that brings their sum to P.
nucleus = ranked * (cc.exclusive_scan(ranked, axis=1, dtype="float64") < P)
sums = cc.inclusive_scan(nucleus, axis=1, dtype="float64")
rank = cc.reduce(sums < (xp.asarray(draws) * sums[:, -1])[:, None], axis=1)
tokens = order[xp.arange(n), rank].tolist()

for row, draw, token in zip(host, draws, tokens, strict=True):
    best = -np.sort(-row)
    total = best.cumsum(dtype="float64")
    assert row[token] == best[total.searchsorted(draw * total[total.searchsorted(P)])]
print(f"drew {n} tokens, the first {tokens[0]}")
