"""h[t] = a[t] * h[t - 1] + b[t], in a state-space layer. Usage: recurrence.py [numpy BATCH]"""

import importlib
import sys

import numpy as np

import cccl_c as cc

library, batch = sys.argv[1:] or ("cupy", "64")
xp, rng = importlib.import_module(library), np.random.default_rng(7)
a, b = rng.random((2, int(batch), 4096, 64), "float32")  # batch, time and channel

# Each step is the line h -> a * h + b, and composing lines is associative.
THEN = """struct Line { float a, b; };
void then(const Line* f, const Line* g, Line* r) { *r = {g->a * f->a, g->a * f->b + g->b}; }"""
_, h = cc.inclusive_scan(cc.zip(a=xp.asarray(a), b=xp.asarray(b)), THEN, axis=1)

expected = b.copy()
for t in range(1, b.shape[1]):
    expected[:, t] += a[:, t] * expected[:, t - 1]
assert xp.allclose(h, xp.asarray(expected), rtol=1e-4)
print(f"{h.size} states, the last {h[-1, -1, -1]}")
