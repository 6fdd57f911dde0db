import functools
import itertools

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import cccl_c as cc

COMPOSE = """extern "C" __device__ void compose(const Map* f, const Map* g, Map* r) {
  *r = {g->a * f->a, g->a * f->b + g->b};
}"""
MAP = np.dtype([("a", "u4"), ("b", "u4")])
GUARDED = """extern "C" __device__ void add(const int* a, const int* b, int* r) {
  if (*a < 0 || *b < 0) throw std::domain_error("negative deposit");
  *r = *a + *b;
}"""
X = np.arange(1, 6, dtype="int32")


def test_operands_keep_their_order(xp, rng):
    host = (rng.integers(0, 1 << 32, 40_000, dtype="uint32") | 1).view(MAP)
    a, b, expected = 1, 0, []
    for factor, term in host.tolist():
        a, b = a * factor % (1 << 32), (b * factor + term) % (1 << 32)
        expected.append((a, b))
    x, op = cc.view(xp.put(host.view("uint32")), MAP), cc.Operator(COMPOSE, types={"Map": MAP})
    assert cc.reduce(x, op).item() == cc.reduce(x, op, (1, 0)).item() == expected[-1]
    assert xp.get(cc.inclusive_scan(x, op)).tolist() == expected
    assert xp.get(cc.exclusive_scan(x, op, (1, 0))).tolist() == [(1, 0), *expected[:-1]]


def test_code_has_no_identity():
    with pytest.raises(ValueError, match="pass init="):
        cc.reduce(X[:0], GUARDED)
    with pytest.raises(ValueError, match="pass init="):
        cc.exclusive_scan(X, GUARDED)
    assert cc.reduce(X[:0], GUARDED, 9) == 9


def test_state(xp):
    source = (
        "void by(const int* m, const int* a, const int* b, bool* r) { *r = *a % *m < *b % *m; }"
    )
    for modulus, expected in [(2, [2, 4, 1, 3, 5]), (3, [3, 1, 4, 2, 5])] * 2:
        op = cc.Operator(source, state=np.int32(modulus))
        assert xp.get(cc.merge_sort(xp.put(X), op=op)).tolist() == expected
    with pytest.raises(TypeError, match="no C layout"):
        cc.Operator(source, state=3)


INNER = np.dtype([("x", "i4"), ("y", "i1")])


@pytest.mark.parametrize(
    "dtype",
    [
        np.dtype([("tag", "u1"), ("key", "f8")]),
        np.dtype([("tag", "S3"), ("key", "f8"), ("z", "c8"), ("v", "i2", (2, 3))], align=True),
        np.dtype(
            {"names": ["tag", "key"], "formats": ["i2", "f4"], "offsets": [12, 4], "itemsize": 20}
        ),
        np.dtype([("inner", INNER), ("tag", "u1", 3), ("key", "i4")]),
    ],
    ids=["packed", "aligned", "gaps", "nested"],
)
def test_declared_types_keep_their_offsets(xp, rng, dtype):
    source = "void before(const T* a, const T* b, bool* r) { *r = a->key < b->key; }"
    host = rng.integers(0, 256, 300 * dtype.itemsize, dtype="uint8").view(dtype)
    host["key"] = rng.permutation(300)
    memory = xp.put(host.view("uint8"))
    records = cc.view(memory, dtype)
    cc.merge_sort(records, op=cc.Operator(source, types={"T": dtype}), out=records)
    rows = host.view("uint8").reshape(300, -1)
    assert_array_equal(xp.get(memory).reshape(300, -1), rows[host["key"].argsort()])


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("int twice(int x) { return 2 * x; }\nvoid f(int* a) { if (*a) { twice(1); } }", "f"),
        ('extern "C" void f(int*) {}\nvoid helper() {}', "f"),
        ('// void no() {}\n#define M(x) {x}\nvoid f() { "void g() {"; } /* void h() {} */', "f"),
        ('struct alignas(8) S { void m() {} };\nextern "C" { __device__ void f(S*) {} }', "f"),
        ('extern "C" void g(int*);\n__attribute__((noinline)) void f(int* a) { g(a); }', "f"),
    ],
)
def test_the_name_is_found(source, name):
    assert cc.Operator(source).name == name


def test_an_unclear_name_is_refused():
    with pytest.raises(ValueError, match=r"several functions \(f, g\)"):
        cc.Operator('extern "C" void f() {}\nextern "C" void g() {}')
    with pytest.raises(ValueError, match="name="):
        cc.Operator(b"\xedCN\x7f")
    with pytest.raises(ValueError, match="no C identifier"):
        cc.Operator(GUARDED, "add); evil(")


def test_flags_headers_and_extra_source(xp, tmp_path):
    (tmp_path / "bias.h").write_text("constexpr int bias = BIAS;")
    op = cc.Operator(
        "void f(const int* a, const int* b, int* r) { *r = add(*a, *b); }",
        extra=['#include "bias.h"\nint add(int a, int b) { return a + b + bias; }'],
        flags=["-DBIAS=100"],
        include_dirs=[tmp_path],
    )
    assert cc.reduce(xp.put(X), op, 0) == 515


def test_a_plain_call_sees_a_changed_header_and_a_plan_keeps_its_code(xp, tmp_path):
    header, x = tmp_path / "bias.h", xp.put(np.ones(1, "int32"))
    header.write_text("#define BIAS 0\n")
    op = f'#include "{header}"\nvoid f(const int* a, const int* b, int* r) {{ *r = *b + BIAS; }}'
    plan = cc.ReducePlan(x, op, 0)
    assert [cc.reduce(x, op, 0) for _ in range(3)] == [1, 1, 1]
    header.write_text("#define BIAS 100\n")
    assert (cc.reduce(x, op, 0), plan(x)) == (101, 1)


@pytest.mark.parametrize("dtype", ["int64", "float32"])
def test_source_for_another_dtype_is_refused(xp, dtype):
    with pytest.raises(cc.TypeMismatchError, match="parameter 1 of add must point to"):
        cc.reduce(xp.put(X.astype(dtype)), GUARDED, 0)


def test_a_wrong_struct_or_result_is_refused():
    source = (
        "struct S { char tag; double key; };\nvoid f(const S* a, const S* b, int* r) { *r = 0; }"
    )
    with pytest.raises(cc.TypeMismatchError, match=r"of 9 bytes.*3 of f must point to bool"):
        cc.merge_sort(np.zeros(2, "u1,f8"), op=source)


def test_compile_errors_are_data(xp):
    source = "void add(const int* a, const int* b, int* r) {\n  *r = *a + bb;\n}"
    with pytest.raises(cc.CompilationError) as caught:
        cc.reduce(xp.put(X), source, 0)
    (found,) = [each for each in caught.value.diagnostics if each.severity == "error"]
    assert (found.file, found.line, found.source_line) == ("add.cu", 2, "  *r = *a + bb;")
    assert "bb" in found.message and "bb" in caught.value.log


def test_a_throw_is_raised_and_the_next_call_works(xp):
    with pytest.raises(cc.OperatorFailedError, match="negative deposit") as caught:
        cc.inclusive_scan(xp.put(-X), GUARDED)
    assert caught.value.location[:2] == ("add.cu", 2)
    assert xp.get(cc.inclusive_scan(xp.put(X), GUARDED)).tolist() == [1, 3, 6, 10, 15]


def test_deferred_mode(xp):
    with cc.check_mode("deferred"):
        with pytest.raises(cc.OperatorFailedError):
            cc.reduce(xp.put(-X), GUARDED, 0)
        cc.inclusive_scan(xp.put(-X), GUARDED)
    with pytest.raises(cc.OperatorFailedError, match="negative deposit"):
        cc.synchronize()
    cc.synchronize()


def test_strict_mode_checks_comparators(xp):
    source = "void f(const int* a, const int* b, bool* r) { *r = *a <= *b; }"
    x = xp.put(X % 2)
    with cc.check_mode("strict"), pytest.raises(cc.OperatorFailedError):
        cc.merge_sort(x, op=source)
    assert sorted(xp.get(cc.merge_sort(x, op=source))) == [0, 0, 1, 1, 1]


def test_code_for_the_gpu_alone_is_refused_on_the_cpu():
    with pytest.raises(cc.UnsupportedError, match="only on the GPU"):
        cc.reduce(X, cc.Operator(b"\xedCN\x7f", "add"), 0)


@pytest.mark.usefixtures("compiles_for_gpu")
def test_mistakes_are_found_with_no_gpu():
    with pytest.raises(cc.TypeMismatchError, match="must point to double"):
        cc.ReducePlan(X / 2, GUARDED, arch="sm_90")
    with pytest.raises(cc.LinkError, match="LTO-IR"):
        cc.ReducePlan(X, cc.Operator(GUARDED.encode(), "add"), arch="sm_90")


def times(name, *flags):
    return cc.Operator(f"void {name}(const int* x, int* r) {{ *r = *x * K; }}", flags=flags)


@pytest.mark.parametrize(
    "flags", [["-DK=3"], ["-D", "K=3"], ["-D K=3"], ["--define-macro=K=3"], ["-UK"]]
)
@pytest.mark.parametrize("name", ["twice", "other"])
def test_one_macro_cannot_have_two_values(name, flags):
    doubled = cc.transform(X, times("twice", "-DK=2"))
    with pytest.raises(cc.InvalidArgumentError, match=f"twice has the flag -DK=2 and {name} has"):
        cc.reduce(cc.transform(doubled, times(name, *flags)))


def test_macros_that_do_not_clash():
    doubled = cc.transform(X, times("twice", "-DK=7", "-DK=2", "-DON"))
    assert cc.reduce(cc.transform(doubled, times("again", "-D", "K=2", "-DON=1"))) == 60
    assert cc.reduce(doubled, cc.Operator(GUARDED, flags=["-DK=5"])) == 30
    product = "void f(const int* a, const int* b, int* r) { *r = *a * *b * K; }"
    with pytest.raises(cc.InvalidArgumentError, match="f has the flag -DK=1 and twice has -DK=2"):
        cc.reduce(doubled, cc.Operator(product, flags=["-DK"]))


def test_one_header_cannot_have_two_texts(tmp_path):
    def with_header(name, factor):
        (tmp_path / name).mkdir()
        (tmp_path / name / "config.h").write_text(f"#define K {factor}\n")
        source = f'#include "config.h"\nvoid {name}(const int* x, int* r) {{ *r = *x * K; }}'
        return cc.Operator(source, include_dirs=[tmp_path / name])

    doubled = cc.transform(X, with_header("twice", 2))
    assert cc.reduce(cc.transform(doubled, with_header("again", 2))) == 60
    with pytest.raises(cc.InvalidArgumentError, match=r"thrice/config\.h but would get .*twice/"):
        cc.reduce(cc.transform(doubled, with_header("thrice", 3)))


@pytest.mark.parametrize(
    "flags",
    [["-I{}"], ["-isystem", "{}"], ["--include-path={}"], ["-I{}", "-include", "config.h"]],
)
def test_a_header_that_flags_lead_to_cannot_have_two_texts(tmp_path, flags):
    def with_header(name, factor):
        (tmp_path / name).mkdir()
        (tmp_path / name / "config.h").write_text(f"#define K {factor}\n")
        include = "" if "-include" in flags else "#include <config.h>\n"
        source = f"{include}void {name}(const int* x, int* r) {{ *r = *x * K; }}"
        return cc.Operator(source, flags=[flag.format(tmp_path / name) for flag in flags])

    doubled = cc.transform(X, with_header("twice", 2))
    assert cc.reduce(cc.transform(doubled, with_header("again", 2))) == 60
    with pytest.raises(cc.InvalidArgumentError, match=r"thrice/config\.h but would get .*twice/"):
        cc.reduce(cc.transform(doubled, with_header("thrice", 3)))


def test_a_definition_cannot_be_replaced_by_another_operators(tmp_path):
    def scale(name, factor, where):
        source = f"void {name}(const int* x, int* r) {{ *r = *x * K; }}"
        line = f"#define K {factor}"
        (tmp_path / f"{factor}.h").write_text(f"{line}  // the factor\n")
        return {
            "source": cc.Operator(f"{line}\n{source}"),
            "extra": cc.Operator(source, extra=[line]),
            "flag": cc.Operator(source, flags=[f"-DK={factor}"]),
            "header": cc.Operator(source, flags=[f"-include {tmp_path}/{factor}.h"]),
        }[where]

    def total(*operators):
        return cc.reduce(functools.reduce(cc.transform, (scale(*each) for each in operators), X))

    for first, second in itertools.product(["source", "extra", "flag", "header"], repeat=2):
        assert total(("f", 2, first), ("g", 2, second)) == 60
        if second in ("source", "extra"):
            assert total(("f", 2, first), ("g", 3, second)) == 90
        else:
            with pytest.raises(cc.InvalidArgumentError, match="share their macros"):
                total(("f", 2, first), ("g", 3, second))
    with pytest.raises(cc.InvalidArgumentError, match="with -DK=2 in place of -DK=3"):
        total(("f", 2, "extra"), ("f", 3, "extra"))
    with pytest.raises(cc.InvalidArgumentError, match="h would be compiled with -DK=3"):
        total(("f", 2, "extra"), ("g", 3, "extra"), ("h", 2, "extra"))


def test_another_operators_flag_replaces_a_default():
    source = "#ifndef K\n#define K 3\n#endif\nvoid f(const int* x, int* r) { *r = *x * K; }"
    assert cc.reduce(cc.transform(cc.transform(X, source), times("twice", "-DK=2"))) == 60


def test_a_helper_is_not_taken_for_the_function_that_a_macro_makes():
    macro = "#define OP(name, e) \\\n  void name(const int* a, const int* b, int* r) { *r = e; }\n"
    helper = "void helper(const int* a, const int* b, int* r) { *r = *a + *b; }\n"
    with pytest.raises(cc.InvalidArgumentError, match="helper, one that OP makes"):
        cc.reduce(X, macro + helper + "OP(product, *a * *b)")
    assert cc.reduce(X, cc.Operator(macro + helper + "OP(product, *a * *b)", "product")) == 120
    assert cc.reduce(X, macro + "OP(product, *a * *b)\n" + helper) == 15


@pytest.mark.parametrize("nested", ['"config.h"', "<config.h>"])
@pytest.mark.parametrize("outer", ["op.h", "{}.h"])
def test_a_nested_header_cannot_have_two_texts(tmp_path, outer, nested):
    def with_header(name, factor):
        folder, header = tmp_path / name, outer.format(name)
        folder.mkdir()
        (folder / "config.h").write_text(f"#undef K\n#define K {factor}\n")
        cycle = f'#if 0\n#include "./{header}"\n#endif\n'
        (folder / header).write_text(f"#include {nested}\n{cycle}")
        source = f'#include "{header}"\nvoid {name}(const int* x, int* r) {{ *r = *x * K; }}'
        return cc.Operator(source, include_dirs=[folder])

    doubled = cc.transform(X, with_header("twice", 2))
    assert cc.reduce(cc.transform(doubled, with_header("again", 2))) == 60
    tripled = cc.transform(doubled, with_header("thrice", 3))
    if (outer, nested) == ("{}.h", '"config.h"'):  # each finds the one beside it
        assert cc.reduce(tripled) == 90
    else:
        with pytest.raises(cc.InvalidArgumentError, match=r"thrice/config\.h but would get"):
            cc.reduce(tripled)


def test_macros_leave_the_packages_own_code_alone(arch):
    names = ("size", "value", "n", "index", "data", "left", "first", "C", "endif", "get")
    flags = [f"-D{name}=2" for name in names]
    twice = cc.Operator("void twice(const T* x, T* r) { *r = *x * size; }", flags=flags)
    add = "#define T int\nvoid add(const T* a, const T* b, T* r) { *r = *a + *b; }"
    add = "#ifndef __device__\n#define __device__\n#endif\n" + add
    x = cc.transform(cc.reverse(X), twice)
    assert cc.ReducePlan(x, add, arch=arch)(x) == 30
    keys = cc.zip(cc.transform(X[::-1], times("negate", "-DK=-1", "-DT=int", *flags)), X)
    assert cc.MergeSortPlan(keys, arch=arch)(keys)[0].tolist() == [-5, -4, -3, -2, -1]


def test_the_packages_own_code_still_finds_names_that_are_macros(arch):
    macros = "#define max(a, b) ((a) < (b) ? (b) : (a))\n#define int64_t long\n#define nat 2\n"
    source = macros + "void longer(const long* x, long* r) { *r = *x * nat; }"
    x = cc.transform(X.astype("m8[s]"), source)
    assert cc.ReducePlan(x, "maximum", arch=arch)(x) == np.timedelta64(10, "s")


def test_two_operators_of_one_name(arch):
    first, second = (f"void f(const int* x, int* r) {{ *r = *x + {n}; }}" for n in (1, 2))
    with pytest.raises(cc.CompilationError, match="hint: two operators of this call are named f"):
        cc.ReducePlan(cc.transform(cc.transform(X, first), second), arch=arch)
    assert cc.reduce(cc.transform(cc.transform(X, first), first)) == 25
