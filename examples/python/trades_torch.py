"""Ten million trades in PyTorch columns: a sum, an argmax, a moving average and a sort."""

import torch

import cccl_c as cc

N, device = 10_000_000, "cuda" if torch.cuda.is_available() else "cpu"
symbol, volume = torch.randint(1, 500, (2, N), dtype=torch.int32, device=device)
price = torch.randint(100, 99_999, (N,), dtype=torch.float64, device=device) / 100

TYPES = {"Bid": [("price", "f8"), ("row", "i8")], "Line": [("a", "f8"), ("b", "f8")]}
HIGHER = "void higher(const Bid* x, const Bid* y, Bid* r) { *r = y->price > x->price ? *y : *x; }"
STEP = "void step(const double* price, Line* r) { *r = {0.9, 0.1 * *price}; }"
THEN = "void then(const Line* f, const Line* g, Line* r) { *r = {g->a*f->a, g->a*f->b + g->b}; }"
BEFORE = """struct Key { int symbol; double price; };
void before(const Key* x, const Key* y, bool* r) {
  *r = x->symbol != y->symbol ? x->symbol < y->symbol : x->price > y->price; }"""

total = cc.reduce(volume, dtype=torch.int64)
best = cc.reduce(cc.zip(price=price, row=cc.counting()), cc.Operator(HIGHER, types=TYPES))
# average[i] = 0.9 * average[i - 1] + 0.1 * price[i], by composing the lines y = a * x + b.
lines = cc.transform(price, cc.Operator(STEP, types=TYPES), TYPES["Line"])
_, average = cc.inclusive_scan(lines, cc.Operator(THEN, types=TYPES))
(symbols, prices), volumes = cc.merge_sort(cc.zip(symbol, price), volume, BEFORE)

order = price.argsort(descending=True, stable=True)
order = order[symbol[order].argsort(stable=True)]
assert total == volume.sum().item() and best["row"] == price.argmax().item()
assert torch.allclose(average, 0.9 * torch.cat([0 * price[:1], average[:-1]]) + 0.1 * price)
assert symbols.equal(symbol[order]) and prices.equal(price[order]) and volumes.equal(volume[order])
print(f"volume {total}, top price {best['price']} in row {best['row']}, average {average[-1]}")
