"""A call writes its outputs' elements and nothing else, also when it fails."""

import array
import contextlib
import itertools

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import cccl_c as cc

N = 20_000
# Fails late: only the last merge compares keys from both halves of `halves`.
THROWS_LATE = """void less(const int* a, const int* b, bool* r) {
  if (*a + *b == 19999 && (*a == 9999 || *b == 9999)) throw std::range_error("late");
  *r = *a < *b;
}"""
THROWS_EARLY = THROWS_LATE.replace("*a + *b == 19999 && ", "")
GUARDED = (
    "void add(const int* a, const int* b, int* r) { assert(*a >= 0 && *b >= 0); *r = *a + *b; }"
)
TABLE = np.dtype([("a", "i4"), ("b", "i4"), ("c", "f8")], align=True)
ADD_ROWS = "void add(const T* x, const T* y, T* r) { *r = {x->a + y->a, x->c + y->c}; }"


def halves(rng):
    return np.concatenate([rng.permutation(N // 2), N // 2 + rng.permutation(N // 2)]).astype("i4")


@contextlib.contextmanager
def failing(mode):
    with cc.check_mode(mode), pytest.raises(cc.OperatorFailedError):
        yield
        cc.synchronize()


@pytest.mark.parametrize("mode", ["default", "deferred"])
@pytest.mark.parametrize("op", [THROWS_EARLY, THROWS_LATE], ids=["early", "late"])
@pytest.mark.parametrize(("key_step", "value_step"), [(2, 2), (1, -2), (2, 1)])
def test_a_failed_sort_in_place_keeps_every_pair(xp, rng, mode, op, key_step, value_step):
    host = halves(rng)
    memory = xp.put(np.full((2, 2 * N), -1, "int32"))
    keys, values = memory[0, ::key_step][:N], memory[1, ::value_step][:N]
    keys[:], values[:] = xp.put(host), xp.put(3 * host)
    with failing(mode):
        cc.merge_sort(keys, values, op, out=(keys, values))
    assert_array_equal(np.sort(xp.get(keys)), np.arange(N))
    assert_array_equal(xp.get(values), 3 * xp.get(keys))
    assert (xp.get(memory) == -1).sum() == 2 * N


@pytest.mark.parametrize("mode", ["default", "deferred"])
@pytest.mark.parametrize("op", [THROWS_EARLY, THROWS_LATE], ids=["early", "late"])
@pytest.mark.parametrize(
    ("dtype", "step", "out_step"), [("i4", -1, 1), ("i4", 1, -1), (">i4", 1, 1)]
)
def test_a_failed_sort_through_a_copy_keeps_every_key(rng, mode, op, dtype, step, out_step):
    x = halves(rng).astype(dtype)
    with failing(mode):
        cc.merge_sort(x[::step], op=op, out=x[::out_step])
    assert_array_equal(np.sort(x), np.arange(N))


@pytest.mark.parametrize("step", [1, 2])
@pytest.mark.parametrize("in_place", [0, 1])
def test_a_failed_sort_with_one_side_in_place_keeps_every_pair(xp, rng, in_place, step):
    keys = rng.permutation(N).astype("int32")
    pair = [xp.put(np.repeat(each, step))[::step] for each in (keys, -keys)]
    out = [None, None]
    out[in_place] = pair[in_place]
    with pytest.raises(cc.OperatorFailedError):
        cc.merge_sort(*pair, THROWS_LATE, out=tuple(out))
    assert_array_equal(xp.get(pair[0]), -xp.get(pair[1]))
    result = cc.merge_sort(*pair, THROWS_LATE.replace("19999", "-1"), out=tuple(out))
    assert_array_equal(xp.get(result[0]), np.arange(N))
    assert_array_equal(xp.get(result[1]), -np.arange(N))


def test_a_deferred_failure_writes_no_garbage():
    x, out = np.ones(1000, "int32"), np.full(2000, -7, "int32")[::2]
    x[500] = -1
    with failing("deferred"):
        cc.inclusive_scan(x, GUARDED, 0, out=out)
    assert (out[600:] == -7).all()


def test_staged_outputs_must_not_overlap():
    x, out = np.array([3, 1, 2]), np.zeros(12, "int64")
    for pair in [(out[:6:2], out[:6:2]), (out[:3], out[:6:2])]:
        with pytest.raises(cc.InvalidArgumentError, match=r"out\[1\] overlaps out\[0\]"):
            cc.merge_sort(x, -x, out=pair)
    cc.merge_sort(x, -x, out=(out[:6:2], out[1::4]))
    assert out.tolist() == [1, -1, 2, 0, 3, -2, 0, 0, 0, -3, 0, 0]


def test_any_two_views_of_one_array_give_numpys_answer_or_a_refusal(xp, rng):
    views = [np.s_[:8], np.s_[4:12], np.s_[7::-1], np.s_[::2], np.s_[1::2], np.s_[::-2]]
    algorithms = {cc.merge_sort: np.sort, cc.exclusive_scan: lambda x: x.cumsum() - x}
    for (ours, numpys), source, target in itertools.product(algorithms.items(), views, views):
        host = rng.integers(0, 99, 16)
        x = xp.put(host)
        try:
            ours(x[source], out=x[target])
            host[target] = numpys(host[source])
        except cc.InvalidArgumentError as error:
            assert "overlaps" in error.message and source != target
        assert_array_equal(xp.get(x), host)


def table(xp, n=3):
    """Its bytes, and the view of its fields a and c."""
    host = np.array([(n - i, 100 + i, i / 2) for i in range(n)], TABLE)
    if xp.kind is np.ndarray:
        return host.view("uint8"), host[["a", "c"]]
    memory = xp.put(host.view("uint8"))
    return memory, xp.kind(n, SELECTION, memory.data)


SELECTION = np.dtype({"names": ["a", "c"], "formats": ["i4", "f8"], "offsets": [0, 8]})
ADD = cc.Operator(ADD_ROWS, types={"T": SELECTION})


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (lambda t: cc.merge_sort(t, out=t), [(1, 1), (2, 0.5), (3, 0)]),
        (lambda t: cc.merge_sort(cc.zip(t), out=cc.zip(t)), [(1, 1), (2, 0.5), (3, 0)]),
        (lambda t: cc.inclusive_scan(t, ADD, out=t), [(3, 0), (5, 0.5), (6, 1.5)]),
        (lambda t: cc.reduce(t[1:], ADD, out=t[:1]), [(3, 1.5), (2, 0.5), (1, 1)]),
        (lambda t: cc.reduce(t[1:], ADD, (1, 1), out=t[:1]), [(4, 2.5), (2, 0.5), (1, 1)]),
    ],
)
def test_only_the_selected_fields_are_written(xp, call, expected):
    memory, selection = table(xp)
    call(selection)
    rows = xp.get(memory).view(TABLE)
    assert rows[["a", "c"]].tolist() == expected and rows["b"].tolist() == [100, 101, 102]


def test_a_repeated_call_notices_a_selection_of_fields(xp):
    memory, selection = table(xp)
    padded = np.dtype([("a", "i4"), ("c", "f8")], align=True)
    own = cc.inclusive_scan(cc.view(xp.put(np.zeros(48, "uint8")), padded), ADD)
    x = cc.inclusive_scan(own, ADD)
    plan = cc.InclusiveScanPlan(x, ADD)
    for out in (own, own, own, selection, selection, selection):
        plan(x, out=out)
    assert xp.get(memory).view(TABLE).tolist() == [(0, 100, 0), (0, 101, 0), (0, 102, 0)]


def test_an_output_must_have_its_fields_in_the_same_order():
    keys = np.array([(2, 20), (1, 10)], [("a", "i4"), ("b", "i4")])
    out = np.zeros(2, [("b", "i4"), ("a", "i4")])
    with pytest.raises(cc.TypeMismatchError, match="out has dtype"):
        cc.merge_sort(keys, out=out)
    assert not out["a"].any()
    assert cc.merge_sort(keys, out=out.view("i4, i4")).tolist() == [(1, 10), (2, 20)]


def test_two_selections_of_one_table_sort_together():
    rows = np.array([(2, 20, 0.5), (1, 10, 1.5)], TABLE)
    cc.merge_sort(rows[["a"]], rows[["b"]], out=(rows[["a"]], rows[["b"]]))
    assert rows.tolist() == [(1, 10, 0.5), (2, 20, 1.5)]


WRITERS = {
    "scan": lambda x: cc.inclusive_scan(x, out=x),
    "strided": lambda x: cc.exclusive_scan(x[::2], out=x[::2]),
    "reduce": lambda x: cc.reduce(x[1:], out=x[:1]),
    "values": lambda x: cc.merge_sort(-x, x, out=(None, x)),
    "iterator": lambda x: cc.merge_sort(cc.zip(-x), out=cc.zip(x)),
    "view": lambda x: cc.merge_sort(cc.view(-x, "int32"), out=cc.view(x, "int32")),
}


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
def test_autograd_learns_of_each_write(device, write):
    torch = pytest.importorskip("torch")
    w, x = torch.ones(4, device=device, requires_grad=True), torch.arange(4.0, device=device)
    for _ in range(4):
        y = (w * x).sum()
        write(x)
        with pytest.raises(RuntimeError, match="modified by an inplace operation"):
            y.backward()
    y = (w * x).sum()
    cc.inclusive_scan(x, out=torch.empty_like(x))
    assert torch.autograd.grad(y, w)[0].equal(x)


def test_inference_tensors_can_be_written():
    torch = pytest.importorskip("torch")
    with torch.inference_mode():
        x = torch.ones(3)
        for _ in range(4):
            cc.inclusive_scan(x, out=x)
    assert x.tolist() == [1, 5, 15]


def test_what_cannot_be_written_says_what_can():
    x, buffer = np.int32([1, 2]), array.array("i", [0, 0])
    with pytest.raises(cc.InvalidArgumentError, match=r"(?s)may be a copy.*np\.asarray"):
        cc.inclusive_scan(x, out=buffer)
    cc.inclusive_scan(x, out=np.asarray(buffer))
    assert buffer.tolist() == [1, 3]
    with pytest.raises(cc.InvalidArgumentError, match=r"cccl_c\.zip"):
        cc.merge_sort(cc.zip(x, x), out=(x.copy(), x.copy()))
