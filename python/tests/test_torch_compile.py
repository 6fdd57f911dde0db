import math
import re
import sys
from functools import partial

import numpy as np
import pytest

import cccl_c as cc

torch = pytest.importorskip("torch")

from torch._dynamo.testing import CompileCounterWithBackend  # noqa: E402
from torch._dynamo.utils import counters  # noqa: E402

ADD = "void add(const int* a, const int* b, int* r) { *r = *a + *b; }"
SCALE = "void scale(const int* k, const int* x, int* r) { *r = *k * *x; }"
ODD = "void odd(const int* x, bool* r) { *r = *x % 2; }"
HALF = "void half(const int* x, double* r) { *r = *x / 2.0; }"
INCREMENT = "void increment(int* x) { ++*x; }"
# Inductor otherwise spends many seconds on probes and headers before its first kernel.
QUICK = {"cpp.vec_isa_ok": False, "cpp_cache_precompile_headers": False}
PAIR = np.dtype([("a", "i4"), ("b", "i4")])


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def device(request):
    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("this PyTorch has no CUDA")
    return request.param


@pytest.fixture(autouse=True)
def fresh_compiler():
    torch.compiler.reset()
    counters.clear()
    with torch._inductor.config.patch(QUICK):
        yield


@pytest.fixture
def python_functions(device):
    try:
        cc.unary_transform(torch.ones(1, device=device), lambda v: v)
    except (cc.UnsupportedError, cc.ToolchainError) as error:
        pytest.skip(error.message)


def numbers(device, *shape):
    values = torch.arange(math.prod(shape), dtype=torch.int32) * 7 % 11
    return values.reshape(shape).to(device)


def offsets(x):
    return torch.tensor([1, 3, 3, 5], device=x.device)


def counts(x, n=1):
    return torch.zeros(n, dtype=torch.int64, device=x.device)


def compiled(function, backend="aot_eager", **options):
    counter = CompileCounterWithBackend(backend)
    return torch.compile(function, backend=counter, **{"fullgraph": True} | options), counter


def assert_same(actual, expected):
    if isinstance(expected, tuple):
        for pair in zip(actual, expected, strict=True):
            assert_same(*pair)
        return
    if isinstance(expected, np.generic):
        actual, expected = np.asarray(actual), np.asarray(expected)
    torch.testing.assert_close(actual, expected, rtol=0, atol=0, check_stride=True)


def check(function, graph, *arguments):
    """Compares the results, and what becomes of the arguments."""
    copies = [each.clone() if isinstance(each, torch.Tensor) else each for each in arguments]
    assert_same(graph(*arguments), function(*copies))
    for pair in zip(arguments, copies, strict=True):
        assert not isinstance(pair[0], torch.Tensor) or torch.equal(*pair)


def kept(function, x, *arguments, n=1):
    """What lies past the count is unspecified."""
    count = counts(x, n)
    results = function(x, *arguments, count=count)
    first = results[0] if isinstance(results, tuple) else results
    return first * (torch.arange(len(x), device=x.device) < count[0]), count


CALLS = {
    "reduce": lambda x: cc.reduce(x),
    "reduce, used": lambda x: x * cc.reduce(x, "maximum", np.int64(3)),
    "reduce, out": lambda x: cc.reduce(x, out=counts(x)),
    "reduce, offsets": lambda x: cc.reduce(x, "plus", 0.5, offsets=offsets(x)),
    "scans": lambda x: (cc.inclusive_scan(x, dtype=torch.int64), cc.exclusive_scan(x, ADD, 2)),
    "scan of bools": lambda x: cc.inclusive_scan(x > 3),
    "scan, offsets": lambda x: cc.inclusive_scan(x, offsets=offsets(x)),
    "scan in place": lambda x: cc.inclusive_scan(x, out=x) + 1,
    "scan into a slice": lambda x: cc.inclusive_scan(x[:3], out=x[3:6]),
    "sort": lambda x: cc.merge_sort(x, x.double(), "greater"),
    "sort, one out": lambda x: cc.merge_sort(x, -x, offsets=offsets(x), out=(x, None)),
    "length from the data": lambda x: cc.inclusive_scan(x[x > 3]),
    "argsort": lambda x: cc.argsort(x),
    "searches": lambda x: (cc.lower_bound(x.sort()[0], x[None]), cc.upper_bound(x.sort()[0], 4)),
    "histogram": lambda x: cc.histogram(x, len(x), 0, x.max()),
    "transforms": lambda x: cc.binary_transform(x, cc.unary_transform(x, "negate"), "less"),
    "for_each": lambda x: (cc.for_each(x, INCREMENT), x * 2)[1],
    "select": lambda x: kept(cc.select, x, x > 3),
    "partition": lambda x: kept(cc.partition, x, ODD, n=2),
    "unique": lambda x: kept(cc.unique_by_key, x // 6),
    "reduce_by_key": lambda x: kept(cc.reduce_by_key, x // 6, x),
    "counting": lambda x: cc.inclusive_scan(cc.counting(2, n=len(x), like=x)),
    "constant": lambda x: cc.binary_transform(cc.constant(np.int32(3)), x, "plus"),
    "transform": lambda x: cc.inclusive_scan(cc.transform(cc.reverse(x), HALF, "float64")),
    "zip": lambda x: cc.merge_sort(cc.zip(x, row=cc.counting())),
    "gather": lambda x: cc.inclusive_scan(cc.gather(x.double(), x[:-2] % 5)),
    "view": lambda x: cc.inclusive_scan(cc.field(cc.view(x, PAIR), "b")),
    "view of rows": lambda x: cc.reduce(cc.view(x.view(2, -1), "f4"), "maximum", axis=0),
    "view, transformed": lambda x: cc.unary_transform(cc.view(x.view(2, -1), "int32"), "negate"),
    "view, zipped": lambda x: cc.reduce(cc.field(cc.zip(cc.view(x.view(2, -1), "i4"), x), "f0")),
    "view, reversed": lambda x: cc.unary_transform(
        cc.reverse(cc.view(x.view(2, -1), "int32")), "negate"
    ),
    "reverse as out": lambda x: (cc.inclusive_scan(x + 1, out=cc.reverse(x)), x)[1],
}


@pytest.mark.parametrize("name", CALLS)
def test_one_graph_serves_every_length(name, device):
    graph, counter = compiled(CALLS[name], dynamic=True)
    for n in (8, 14):
        check(CALLS[name], graph, numbers(device, n))
    assert counter.frame_count == 1


def along_axes(x):
    return (
        cc.inclusive_scan(x, axis=1),
        cc.reduce(x, axis=-1),
        cc.reduce(x, axis=(0, 2)),
        cc.merge_sort(x, axis=0),
        cc.unary_transform(x, "negate"),
    )


def test_strides(device):
    graph, _ = compiled(along_axes, "inductor")  # which asserts the fake results' strides
    x = numbers(device, 2, 3, 8)
    for view in (x[:, :, ::2].permute(2, 0, 1), x[:1].expand(4, 3, 8)):
        assert_same(graph(view), along_axes(view))


def test_inductor_keeps_writes_in_order(device):
    def function(x):
        before = cc.inclusive_scan(x)
        cc.merge_sort(x, out=x)
        copy = x.clone()  # which Inductor would like to leave out
        cc.inclusive_scan(cc.reverse(x), out=copy)
        halves = torch.empty_like(x)
        cc.merge_sort(x[:4], before[:4], "greater", out=(halves[:4], halves[4:]))
        return before, copy, halves, cc.inclusive_scan(x)

    check(function, compiled(function, "inductor")[0], numbers(device, 8))


OPERATORS = {
    "call_1": lambda x: cc.inclusive_scan(x.reshape(2, 4).T, axis=0),
    "call_2": lambda x: cc.merge_sort(x, x.double()),
    "call_3": lambda x: cc.merge_sort(x, cc.zip(x, x)),
    "write_0": lambda x: cc.inclusive_scan(x, out=x),
    "write_1": lambda x: cc.select(x, x >= 0, count=counts(x)),
    "write_2": lambda x: cc.unique_by_key(x, x, count=counts(x)),
}


@pytest.mark.parametrize("name", OPERATORS)
def test_opcheck(name, device):
    calls = []

    class Recorder(torch.fx.Interpreter):
        def call_function(self, target, args, kwargs):
            if getattr(target, "namespace", "") == "cccl_c":
                calls.append((target, args))
            return super().call_function(target, args, kwargs)

    def backend(graph, _):
        return Recorder(graph).run

    torch.compile(OPERATORS[name], backend=backend, fullgraph=True)(numbers(device, 8))
    ((operator, arguments),) = calls
    assert operator.name() == f"cccl_c::{name}"
    assert torch.Tag.cudagraph_unsafe in operator.tags
    assert set(torch.library.opcheck(operator, arguments).values()) == {"SUCCESS"}


def test_a_new_state_needs_no_new_graph(device):
    x = numbers(device, 5)
    outside, first = compiled(lambda x, op: cc.unary_transform(x, op))
    inside, second = compiled(lambda x, k: cc.unary_transform(x, cc.Operator(SCALE, state=k)))
    for k in (2, 3, 4):
        assert_same(outside(x, cc.Operator(SCALE, state=np.int32(k))), k * x)
        assert_same(inside(x, np.int32(k)), k * x)
    assert (first.frame_count, second.frame_count) == (1, 1)
    assert_same(outside(x, cc.Operator(SCALE.replace("*k *", "*k +"), state=np.int32(4))), 4 + x)


def test_numbers_become_inputs(device):
    def function(x, init):
        return cc.inclusive_scan(x, init=init)

    graph, counter = compiled(function)
    for init in (1, 2, 3, 4, 0.1, 0.2, 0.3, 0.4):
        check(function, graph, numbers(device, 5), init)
    assert counter.frame_count <= 4


def test_iterators_and_operators_cross_the_edge_of_a_graph(device):
    def make(x):
        op = cc.Operator(SCALE, state=np.int32(3))
        return cc.transform(x + 1, op), op, cc.counting(np.int32(2), n=len(x), like=x)

    x = numbers(device, 5)
    tripled, op, count = compiled(make)[0](x)
    assert_same(cc.unary_transform(x, op), 3 * x)
    graph, _ = compiled(lambda a, b: cc.binary_transform(a, b, "plus"))
    assert_same(graph(tripled, cc.reverse(x)), 3 * (x + 1) + x.flip(0))
    assert cc.reduce(count) == 20
    assert_same(graph(count, count), cc.binary_transform(count, count, "plus"))


def scaler(k):
    return lambda v: v * k


SHIFT = 1


def shifted(v, by=10):
    return abs(v) + SHIFT + by


def test_python_functions_from_outside(device, python_functions, monkeypatch):
    def function(x, op):
        return cc.unary_transform(x, op)

    graph, _ = compiled(function)
    x = numbers(device, 5)
    for op in (scaler(2), scaler(3), scaler(4), scaler(0.5), lambda v: -v, shifted):
        check(function, graph, x, op)
    monkeypatch.setitem(globals(), "SHIFT", 5)
    check(function, graph, x, shifted)


def test_python_functions_from_inside(device, python_functions):
    def function(x, k):
        n = len(x)
        return cc.unary_transform(x, lambda v, k=k: v * k + n + SHIFT + math.sqrt(4.0))

    graph, counter = compiled(function)
    for n, k in enumerate((0.5, 1.5, 2.5, 3.5), 4):
        check(function, graph, numbers(device, n), k)
    assert counter.frame_count == 2


def test_python_functions_capture_tensors(device, python_functions):
    def function(x, table):
        table += 1
        doubled = table * 2
        return cc.unary_transform(x, lambda i: table[i] + doubled[i])

    graph, counter = compiled(function, "inductor")
    for k in (1, 2):
        check(function, graph, numbers(device, 5), k * numbers(device, 11))
    assert counter.frame_count == 1


def test_python_functions_write_to_tensors(device, python_functions):
    def function(x):
        table = torch.zeros_like(x)

        def store(i):
            table[i] = 2 * x[i]

        cc.for_each(cc.counting(n=len(x)), store)
        return table + 1

    check(function, compiled(function, "inductor")[0], numbers(device, 5))


def test_python_functions_read_attributes(device, python_functions):
    class Scale(torch.nn.Module):
        def forward(self, x):
            return cc.unary_transform(x, lambda v: v * self.k)

    module = Scale()
    graph, _ = compiled(module)
    for module.k in (2, 3, 0.5):
        check(module, graph, numbers(device, 5))


def in_strict_mode(x):
    with cc.check_mode("strict"):
        return x.flip(0)


ADDRESS = cc.Operator(SCALE, state=np.uint64(2))
PLAN = cc.InclusiveScanPlan(np.zeros(1, "int32"))
BREAKS = {
    "depends on the data": lambda x: cc.select(x + 1, ODD) * 2,
    "may be an address": lambda x: cc.unary_transform(x, ADDRESS),
    "omit stream=": lambda x: cc.inclusive_scan(x, stream=0),
    "a plan cannot": lambda x: PLAN(cc.reverse(x)),
    "is no tensor": lambda x: torch.from_numpy(cc.inclusive_scan(x.cpu().numpy())),
    "check_mode": in_strict_mode,
}


@pytest.mark.parametrize("reason", BREAKS)
def test_one_graph_break_says_why(reason, device):
    function = BREAKS[reason]
    with pytest.raises(torch._dynamo.exc.Unsupported, match=reason):
        compiled(function)[0](numbers(device, 8))
    torch.compiler.reset()
    counters.clear()
    check(function, compiled(function, fullgraph=False)[0], numbers(device, 8))
    assert counters["graph_break"].total() == 1, list(counters["graph_break"])


THROWS = 'void f(const int* x, int* r) { if (*x == 3) throw std::domain_error("three"); *r = *x; }'
FAILURES = {
    "throw": (True, lambda x: cc.unary_transform(x, THROWS)),
    "source": (True, lambda x: cc.unary_transform(x, "void f(const int* x, int* r) { oops; }")),
    "offsets": (True, lambda x: cc.reduce(x, offsets=offsets(x) * 9)),
    "lengths": (True, lambda x: cc.binary_transform(x, x[1:], "plus")),
    "name": (False, lambda x: cc.inclusive_scan(x, "sum")),
    "n": (False, lambda x: cc.inclusive_scan(cc.counting(n=-2, like=x))),
    "axis": (False, lambda x: cc.reduce(x, axis=2)),
    "gradient": (False, lambda x: cc.reduce(x * torch.ones(1, requires_grad=True).to(x.device))),
}


@pytest.mark.parametrize("name", FAILURES)
def test_errors_are_those_of_a_plain_call(name, device):
    fullgraph, function = FAILURES[name]
    with pytest.raises(cc.Error) as plain:
        function(numbers(device, 8))
    with pytest.raises(type(plain.value)) as traced:
        compiled(function, fullgraph=fullgraph)[0](numbers(device, 8))
    assert str(traced.value).splitlines()[0] == str(plain.value).splitlines()[0]


@pytest.mark.gpu
def test_cuda_graphs():
    if not torch.cuda.is_available():
        pytest.skip("this PyTorch has no CUDA")

    def function(x, op):
        scanned = cc.inclusive_scan(cc.unary_transform(x + 1, op), offsets=offsets(x))
        return scanned * 2 + cc.reduce(x, axis=0), cc.reduce(x)

    graph = torch.compile(function, mode="reduce-overhead", fullgraph=True)
    for k in range(5):
        check(function, graph, numbers("cuda", 8) + k, cc.Operator(SCALE, state=np.int32(k)))


def test_importing_the_package_does_not_import_pytorch(run_python):
    assert run_python("-c", "import sys, cccl_c; print('torch' in sys.modules)") == "False\n"


CACHED = f"""
import sys
import cccl_c as cc
import torch
from torch._dynamo.utils import counters

graph = torch.compile(lambda x, op: cc.inclusive_scan(x, op), fullgraph=True, options={QUICK})
for op in sys.argv[1:]:
    print(graph(torch.tensor([2, 1, 3]), op).tolist(), counters["inductor"]["fxgraph_cache_hit"])
"""


def test_a_cached_graph_keeps_its_operator(run_python, tmp_path):
    run = partial(run_python, "-c", CACHED, TORCHINDUCTOR_CACHE_DIR=str(tmp_path))
    assert run("plus").splitlines() == ["[2, 3, 6] 0"]
    assert run("maximum", "plus").splitlines() == ["[2, 2, 3] 0", "[2, 3, 6] 1"]


def test_another_version_is_refused_only_when_tracing(monkeypatch):
    graph, _ = compiled(lambda x: cc.inclusive_scan(x))
    monkeypatch.setattr(torch, "__version__", "2.99.0")
    for name in ("cccl_c._compile", "cccl_c._compile.tracing"):
        monkeypatch.delitem(sys.modules, name, raising=False)
    assert cc.inclusive_scan(torch.ones(2)).tolist() == [1, 2]
    with pytest.raises(RuntimeError, match=r"UnsupportedError: .* but this is 2\.99\.0"):
        graph(torch.ones(2))


def test_the_manual(root):
    blocks = re.findall(r"```python\n(.*?)```", (root / "docs/pytorch.md").read_text(), re.DOTALL)
    assert len(blocks) == 2
    exec("\n".join(blocks), {})
