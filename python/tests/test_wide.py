"""Wide records, which are read where they lie, and sorts whose values come through an iterator."""

import numpy as np
import pytest

import cccl_c as cc

Wide = np.dtype([("v", "i8", 511), ("tag", "i4"), ("last", "i4")])
PEEK = "void peek(const Wide* x, long long* r) { *r = x->v[x->tag]; }"
SCRIBBLE = "void scribble(Wide* x, long long* r) { *r = x->v[x->tag]++; }"
BUMP = "void bump(Wide* x) { ++x->v[x->tag]; }"
ADD = """void add(const Wide* a, const Wide* b, Wide* r) {
  if (b->last < 0) throw std::domain_error("negative");
  for (int i = 0; i < 511; ++i) r->v[i] = a->v[i] + b->v[i];
  r->tag = r->last = 0;
}"""
BEFORE = "void before(const Wide* a, const Wide* b, bool* r) { *r = a->v[0] < b->v[0]; }"


def op(source):
    return cc.Operator(source, types={"Wide": Wide})


def records(n=300):
    x = np.zeros(n, Wide)
    x["v"], x["tag"] = np.arange(n * 511).reshape(n, 511), np.arange(n) % 511
    return x


def put(xp, x):
    raw = xp.put(x.view("u1"))
    return raw, cc.view(raw, Wide)


def test_a_transform_and_a_field_read_wide_records(xp):
    host = records()
    picked = host["v"][np.arange(300), host["tag"]]
    raw, x = put(xp, host)
    rows = cc.zip(cc.transform(cc.reverse(x), op(PEEK), "i8"), cc.field(cc.reverse(x), "tag"))
    seen, tags = xp.put(np.zeros(300, "i8")), xp.put(np.zeros(300, "i4"))
    cc.select(rows, xp.put(np.ones(300, bool)), out=cc.zip(seen, tags), count=xp.put([0]))
    assert np.array_equal(xp.get(seen), picked[::-1])
    assert np.array_equal(xp.get(tags), host["tag"][::-1])

    assert cc.reduce(cc.transform(x, op(SCRIBBLE), "i8")) == picked.sum()
    assert np.array_equal(xp.get(raw), host.view("u1"))


def test_for_each_changes_wide_records_through_an_iterator(xp):
    host = records()
    raw, x = put(xp, host)
    cc.for_each(cc.reverse(x), op(BUMP))
    host["v"][np.arange(300), host["tag"]] += 1
    assert np.array_equal(xp.get(raw), host.view("u1"))


@pytest.mark.gpu
@pytest.mark.parametrize("function", [cc.reduce, cc.inclusive_scan])
@pytest.mark.parametrize("offsets", [None, [0, 10, 100, 3000]])
def test_a_throw_among_wide_records_is_placed(function, offsets):
    cupy = pytest.importorskip("cupy")
    host = records(3000)
    host["last"][1777] = -1
    x = cc.view(cupy.array(host.view("u1")), Wide)
    options = {} if offsets is None else {"offsets": cupy.array(offsets)}
    with pytest.raises(cc.OperatorFailedError, match="negative") as caught:
        function(x, op(ADD), **options)
    assert 1777 in caught.value.range and caught.value.segment == (None if offsets is None else 2)
    assert cc.reduce(cupy.arange(4)) == 6


@pytest.mark.gpu
def test_iterators_over_wide_records_take_no_stack():
    cupy = pytest.importorskip("cupy")
    runtime, usual = cupy.cuda.runtime, 1024
    x = cc.view(cupy.array(records().view("u1")), Wide)
    runtime.deviceSetLimit(runtime.cudaLimitStackSize, usual)
    for call in (
        lambda: cc.reduce(cc.transform(cc.reverse(x), op(PEEK), "i8")),
        lambda: cc.reduce(cc.field(cc.reverse(x), "tag")),
        lambda: cc.reduce(cc.gather(x, cupy.arange(9)), op(ADD)),
        lambda: cc.inclusive_scan(x, op(ADD), offsets=cupy.array([5, 9])),
        lambda: cc.for_each(cc.reverse(x), op(BUMP)),
        lambda: cc.lower_bound(x, x, op(BEFORE)),
        lambda: cc.lower_bound(cc.reverse(cc.reverse(x)), cc.reverse(x), op(BEFORE)),
        lambda: cc.argsort(cc.reverse(x), op(BEFORE)),
    ):
        call()
        assert runtime.deviceGetLimit(runtime.cudaLimitStackSize) == usual


@pytest.mark.gpu
@pytest.mark.parametrize("dtype", ["uint8", "int16", "float32", "int64"])
def test_long_sorts_take_values_and_keys_through_iterators(rng, dtype):
    cupy = pytest.importorskip("cupy")
    host = rng.integers(0, 250, 1_300_003).astype(dtype)
    order, x = np.argsort(host, kind="stable"), cupy.array(host)
    assert np.array_equal(cc.argsort(x).get(), order)
    assert np.array_equal(cc.argsort(cupy.array(host[::-1].copy())[::-1]).get(), order)
    keys, rows = cc.merge_sort(x, cc.counting(7), out=(x, cupy.empty(len(x), "i8")))
    assert np.array_equal(keys.get(), host[order]) and np.array_equal(rows.get(), order + 7)


@pytest.mark.gpu
def test_a_long_sort_in_place_keeps_its_keys_if_the_values_fail(rng):
    cupy = pytest.importorskip("cupy")
    host = rng.integers(0, 1000, 500_003, "int32")
    x, indices = cupy.array(host), cupy.zeros(len(host), "i4")
    indices[400_000] = 5
    with pytest.raises(cc.OperatorFailedError, match="out of bounds") as caught:
        cc.merge_sort(x, cc.gather(cupy.arange(5), indices), out=(x, cupy.empty(len(x), "i8")))
    assert caught.value.index == 400_000
    assert np.array_equal(x.get(), host)


def fold(sign):
    return (
        "struct T { double v[9]; }; void fold(const T* a, const T* b, T* r) {"
        f"  for (int i = 0; i < 9; ++i) r->v[i] = a->v[i] {sign} b->v[i]; }}"
    )


@pytest.mark.gpu
@pytest.mark.parametrize("form", ["reduce", "scan", "segments", "scan segments", "by key"])
def test_debug_mode_checks_wide_folds(rng, form):
    cupy = pytest.importorskip("cupy")
    host = rng.integers(1, 99, (9000, 9)).astype("f8")
    record, out = np.dtype([("v", "f8", 9)]), cupy.zeros_like(cupy.array(host))
    x, offsets = cc.view(cupy.array(host).ravel(), record), cupy.array([0, 9000])
    whole, last = cc.view(out.ravel(), record), cc.view(out[-1], record)
    call = {
        "reduce": lambda op: cc.reduce(x, op, out=last),
        "scan": lambda op: cc.inclusive_scan(x, op, out=whole),
        "segments": lambda op: cc.reduce(x, op, offsets=offsets, out=last),
        "scan segments": lambda op: cc.inclusive_scan(x, op, offsets=offsets, out=whole),
        "by key": lambda op: cc.reduce_by_key(
            cupy.zeros(9000, "i4"), x, op, out=(None, whole), count=cupy.zeros(1, "i8")
        ),
    }[form]
    with cc.check_mode("debug"):
        call(fold("+"))
        assert np.array_equal(out[0 if form == "by key" else -1].get(), host.sum(0))
        with pytest.raises(cc.Error, match="associative"):
            call(fold("-"))
