"""Where a run failed and on what values, as the user's arrays and dtypes have them."""

import pickle

import numpy as np
import pytest

import cccl_c as cc
from cccl_c import _errors, _positions

Order = np.dtype([("price", "f4"), ("qty", "i4")])
CUBE = np.arange(24, dtype="int32").reshape(2, 3, 4)
PRICE = """void price(const int* x, int* r) {
  if (*x == 7) throw std::domain_error("element 1 of d_in");
  *r = *x;
}"""
ADD = """void add(const int* a, const int* b, int* r) {
  if (*a < 0 || *b < 0) throw std::domain_error("negative");
  *r = *a + *b;
}"""
THREW = 'operator "f" threw at f.cu:3'


@pytest.fixture(autouse=True)
def no_earlier_walks(monkeypatch):
    monkeypatch.setattr(_positions, "reordered_runs", set())


def failure(call, *arguments, **options):
    with pytest.raises(cc.Error) as caught:
        call(*arguments, **options)
    return caught.value


def made_up(message, about=None, walk=None, values=(), status="OPERATOR_FAILED", hint="", **at):
    """The exception for an error of the library with these parts."""
    location = {"file": "f.cu", "line": 3, "block": 0, "thread": 0, "array": "d_in"}
    fields = {
        "status": f"CCCL_ERROR_{status}",
        "function": "cccl_device_reduce",
        "argument": "op",
        "message": message,
        "hint": hint,
        "location": location | dict.fromkeys(["index", "segment", "begin", "end"]) | at,
        "values": [
            {"text": text, "hex": value.tobytes()[:256].hex(), "size": value.itemsize}
            for text, value in values
        ],
        "context": ["in chunk 3"],
    } | {"native": None, "diagnostics": [], "suppressed": 0, "log": "", "cause": None}
    return _errors.from_library(fields, f"{message}\nhint: {hint}", about, walk)


@pytest.fixture
def watch(monkeypatch):
    """What a call would tell `made_up` about itself. Nothing is compiled or run."""

    class StopError(Exception):
        pass

    def stop(dispatcher, arrays, stream, states, init=None, option=None):
        conversion = dispatcher._convert(arrays, None, option, ())
        signature = conversion.bound().signature
        code = cc._specializations.Specialization(
            dispatcher.algorithm, dispatcher._specify, signature, False
        )
        raise StopError(code.steps[-1].about, conversion.walk)

    def watch(call, *arguments, **options):
        with monkeypatch.context() as patch, pytest.raises(StopError) as caught:
            patch.setattr(cc._dispatch.Dispatcher, "run", stop)
            call(*arguments, **options)
        return caught.value.args

    return watch


def test_the_attributes_survive_pickling():
    error = made_up(f"{THREW} in segment 41, on elements 5 to 9: no", segment=41, begin=5, end=10)
    for each in (error, pickle.loads(pickle.dumps(error))):
        assert (each.index, each.array, each.segment, each.range) == (None, "", 41, range(5, 10))
        assert each.location == ("f.cu", 3, 0, 0) and each.context == ("in chunk 3",)


def test_an_old_pickle_has_no_place(root):
    error = pickle.loads((root / "python/tests/stored/v0/error.pickle").read_bytes())
    assert (error.index, error.segment, error.range, error.context) == (None, None, None, ())


def test_only_failed_code_has_a_location():
    offset = made_up("segment 2 is bad", status="INVALID_ARGUMENT", file="", line=0, segment=2)
    assert offset.location is None and offset.segment == 2
    assert made_up('operator "f" aborted: trap', file="", line=0).location == ("", 0, 0, 0)


def test_the_users_own_text_is_left_alone(watch):
    call = watch(cc.unary_transform, CUBE.T, "negate", out=np.empty_like(CUBE.T))
    text = f"{THREW} on element 1 of d_out: element 1 of d_in"
    error = made_up(text, *call, index=1, array="d_out")
    assert error.message == f"{THREW} on element 6 of out: element 1 of d_in" in str(error)
    assert (error.index, error.array) == (6, "out")


@pytest.mark.parametrize("axis", [0, 1, 2, (0, 2), None])
@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (1, 2, 0), (2, 0, 1)])
def test_positions_of_a_reduce_are_mapped_back(watch, order, axis):
    x = CUBE.transpose(order)
    call = watch(cc.reduce, x, axis=axis)
    indices = [made_up(f"{THREW}: no", *call, index=i).index for i in range(24)]
    assert sorted(indices) == list(range(24))
    if not isinstance(axis, tuple):  # it is read as it lies, and holds its own places in memory
        assert x.flat[indices].tolist() == list(range(24))
    if axis is not None:
        firsts = x.min(axis)
        segments = [made_up(f"{THREW}: no", *call, segment=i).segment for i in range(firsts.size)]
        assert firsts.flat[segments].tolist() == sorted(firsts.flat)


def test_a_range_of_a_transposed_array_is_dropped(watch):
    call = watch(cc.inclusive_scan, CUBE.T, axis=0)
    text = f"{THREW} in segment 1, on elements 4 to 7: no"
    error = made_up(text, *call, segment=1, begin=4, end=8)
    assert error.message == f"{THREW} in segment 2: no"
    assert (error.segment, error.range) == (2, None)


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (np.array((np.nan, 4), Order), "price=nan, qty=4"),
        (np.array(1.5 - 2j), "1.5-2j"),
        (np.array("2024-02-29", "M8[D]"), "2024-02-29"),
        (np.array("né", "U3"), "'né'"),
        (
            np.array(((0.1, 2), [1, 2]), [("o", Order), ("v", "u1", 2)]),
            "o=(price=0.1, qty=2), v=[1, 2]",
        ),
        (np.zeros((), [("id", "i4"), ("rest", "f8", 40)]), "id=0, ..."),
        (np.array(7, "int32"), "bytes 00"),
    ],
)
def test_values_are_shown_by_their_dtype(watch, value, shown):
    call = watch(cc.merge_sort, value.reshape(1))
    text = "in the output, key 308 ({0}) ties with key 9 ({0})"
    error = made_up(text.format("bytes 00"), *call, values=[("bytes 00", value)] * 2)
    assert error.message == text.format(shown) and error.message in str(error)


def test_operands_of_one_size_keep_their_own_types(watch):
    x, y = np.array([(1.5, 3)], Order), np.array([5], "m8[s]")
    call = watch(cc.binary_transform, x, y, "void f(const void*, const void*, void*) {}")
    values = [("{1.5, 3}", x), ("5", y)]
    error = made_up(f"{THREW} on element 5 ({{1.5, 3}} and 5): no", *call, values=values, index=5)
    assert error.message == f"{THREW} on element 5 ((price=1.5, qty=3) and 5 seconds): no"
    assert made_up("it gave {1.5, 3}", *call, values=values[:1]).message == "it gave {1.5, 3}"


def test_unwritten_bytes_get_their_fields_name(watch):
    call = watch(cc.reduce, np.zeros(1, Order), "void f(const void*, const void*, void*) {}")
    error = made_up('operator "f" did not write bytes 4 to 7 of its result', *call)
    assert error.message.endswith("bytes 4 to 7 ('qty') of its result")


def test_a_wider_c_type_becomes_a_dtype():
    error = made_up("the sum overflows", hint="give init a wider type, such as CCCL_INT64; ok")
    assert error.hint == 'widen it with dtype="int64"; ok'


def test_a_deferred_failure_never_has_another_calls_position():
    def deferred(y):
        with cc.check_mode("deferred"):
            cc.binary_transform(y, y, "divides", out=np.empty_like(y))
            return failure(cc.synchronize)

    assert "element 7" in deferred(CUBE - 7).message
    error = deferred((CUBE - 7).T)
    assert error.index is None and "on an element" in error.message
    assert "cccl_device" not in str(error)


# The library's own failures.


@pytest.mark.parametrize(
    "shaped", [np.ravel, np.transpose, lambda x: x[:, ::-1, 1:].swapaxes(0, 2)]
)
@pytest.mark.parametrize("has_out", [False, True])
def test_real_index_of_a_transform(xp, shaped, has_out):
    x = shaped(xp.put(CUBE))
    out = shaped(xp.put(CUBE)) if has_out else None
    error = failure(cc.unary_transform, x, PRICE, out=out)
    assert xp.get(x).flat[error.index] == 7 and (error.array, error.location.line) == ("x", 2)
    assert f"on element {error.index}" in error.message
    assert error.message.endswith(": element 1 of d_in")


def test_real_index_of_a_division(xp):
    y = xp.put(CUBE - 7).T
    error = failure(cc.binary_transform, y, y, "divides", out=xp.put(CUBE).T)
    assert error.location is None
    assert xp.get(y).flat[error.index] == 0 and f"element {error.index}:" in error.message


def test_real_segments(xp):
    x = xp.put(np.where(CUBE == 7, -1, CUBE))
    error = failure(cc.reduce, x.T, ADD, axis=0)
    assert xp.get(x).T.min(0).flat[error.segment] == -1 and error.range is None
    error = failure(cc.reduce, x.ravel(), ADD, offsets=xp.put([0, 4, 9, 24]))
    assert error.segment == 1 and (error.range is None or 7 in error.range)
    error = failure(cc.reduce, x.ravel(), offsets=xp.put([0, 4, 99]))
    assert (error.segment, error.location, error.argument) == (1, None, "offsets")


def test_real_keys_are_shown_by_field(xp):
    source = "void before(const Order* a, const Order* b, bool* r) { *r = a->qty <= b->qty; }"
    keys = cc.zip(price=xp.put(np.full(2, np.nan, "f4")), qty=xp.put(np.int32([4, 4])))
    with cc.check_mode("strict"):
        error = failure(cc.merge_sort, keys, op=cc.Operator(source, types={"Order": Order}))
    assert "(price=nan, qty=4) goes before itself" in str(error)
