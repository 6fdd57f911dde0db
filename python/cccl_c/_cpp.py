"""C++ that is generated from dtypes. It compiles for both targets."""

import re
from typing import NamedTuple

import numpy as np

from ._dtypes import DType, alignment, fields, is_short_float, leaves, primitive
from ._errors import InvalidArgumentError, TypeMismatchError

_HEADER_FLAGS = ("-I", "-i", "--include", "--pre-include", "--sysroot", "-Wp", "-Xpreprocessor")
# Any but the standard library's and the toolkit's.
_OWN_HEADER = re.compile(
    rb"#\s*include\b\s*+(?!<(?:\w+>|cuda|cub/|thrust/|(?:assert|float|limits|math|st\w+)\.h>))"
)


# A local copy of a wider element would lie on the GPU's stack, which every thread pays for.
MOST_COPIED = 128

# Begins a piece that is LLVM IR for the CPU. The rest of that line lists its traits.
LLVM_MARK = b"; cccl_c"


class CodePiece(NamedTuple):
    code: bytes
    is_source: bool = True


class DeviceFunction(NamedTuple):
    """A function as the library takes it. The last piece defines it."""

    name: str
    pieces: tuple[CodePiece, ...]
    state: tuple[int, int] | None = None  # size and alignment
    state_dtype: DType | None = None  # None for plain bytes
    flags: tuple[str, ...] = ()
    include_dirs: tuple[str, ...] = ()

    def source(self) -> str:
        """Its pieces that are C++, as one text."""
        return b"\n".join(piece.code for piece in self.pieces if piece.is_source).decode()

    def is_generated(self) -> bool:
        """Whether this package wrote its source."""
        return self.pieces[-1].is_source and self.name.startswith("cccl_py_")

    def is_python(self) -> bool:
        """Whether it is a Python function, for either target."""
        return self.is_llvm() or (self.name.startswith("py_") and HELPERS in self.pieces)

    def is_llvm(self) -> bool:
        """Whether it is a Python function for the CPU."""
        return self.pieces[-1].code.startswith(LLVM_MARK)

    def has_trait(self, trait: str) -> bool:
        """Of LLVM IR: "slow" if it has a loop, and "local" if it holds only in this process."""
        return self.is_llvm() and trait in self.pieces[-1].code[:64].partition(b"\n")[0].decode()

    def may_read_own_headers(self) -> bool:
        """Whether its code can change while its text stays the same."""
        return (
            bool(self.include_dirs)
            or any(flag.startswith(_HEADER_FLAGS) for flag in self.flags)
            or any(piece.is_source and _OWN_HEADER.search(piece.code) for piece in self.pieces)
        )


HELPERS = CodePiece(b"""namespace cccl_py {
template <int size, int align> struct alignas(align) Bytes { char data[size]; };

// Passes for whichever pointer type the caller's function takes.
struct Any {
  void* address;
  template <class T> __device__ operator T*() const { return static_cast<T*>(address); }
};

template <int size> __device__ inline void copy(void* to, const void* from) {
#ifdef __CUDACC__
  memcpy(to, from, size);
#else
  __builtin_memcpy(to, from, size);
#endif
}
template <class T> __device__ inline T get(const void* from, int offset = 0) {
  T value;
  copy<sizeof(T)>(&value, static_cast<const char*>(from) + offset);
  return value;
}
template <class T> __device__ inline void put(void* to, int offset, T value) {
  copy<sizeof(T)>(static_cast<char*>(to) + offset, &value);
}

// An array is accessed in words, since a GPU would copy it byte by byte.
template <class Word, int count> __device__ inline void load(char* to, long long from) {
  for (int i = 0; i < count; ++i) put(to, i * sizeof(Word), reinterpret_cast<Word*>(from)[i]);
}
template <class Word, int count> __device__ inline void store(const char* from, long long to) {
  for (int i = 0; i < count; ++i) reinterpret_cast<Word*>(to)[i] = get<Word>(from, i * sizeof(Word));
}
}
""")  # noqa: E501

_IDENTIFIER = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")


def check_identifier(name: object, argument: str) -> str:
    if not isinstance(name, str) or not _IDENTIFIER.fullmatch(name):
        raise InvalidArgumentError(
            f"{argument} is {name!r}, which is no C identifier",
            hint="use ASCII letters, digits and underscores, with no digit first",
            argument=argument,
        )
    return name


def scalar_type(dtype: DType) -> str | None:
    """The C++ type that computes as `dtype` does, if there is one."""
    name = primitive(dtype)
    if name is None or is_short_float(dtype):
        return None
    return {"boolean": "bool", "float32": "float", "float64": "double"}.get(name, f"{name}_t")


def local(dtype: DType, name: str) -> str:
    return f"cccl_py::Bytes<{dtype.itemsize}, {alignment(dtype)}> {name};"


def _declarator(dtype: DType, name: str, packed: bool) -> str:
    if dtype.subdtype:
        return _declarator(dtype.base, name + "".join(f"[{n}]" for n in dtype.shape), packed)
    if fields(dtype):
        return f"struct {{ {_members(dtype, packed)}}} {name}"
    if dtype.kind == "c":
        return f"struct {{ {_declarator(leaves(dtype)[0][1], 'real, imag', packed)}; }} {name}"
    if dtype.kind == "U":
        return f"char32_t {name}[{dtype.itemsize // 4}]"
    spelled = "uint16_t" if is_short_float(dtype) else scalar_type(dtype)
    spelled = "int64_t" if dtype.kind in "mM" else spelled
    return f"{spelled} {name}" if spelled else f"char {name}[{dtype.itemsize}]"


def _members(dtype: DType, packed: bool) -> str:
    def gap(end: int, start: int, following: DType) -> str:
        # A gap that C++ leaves by itself stays unnamed, out of the way of {a, b} initialisers.
        natural = end if packed else end + -end % alignment(following)
        return f"char cccl_gap_{end}[{start - end}]; " if start > natural else ""

    text, end = "", 0
    for name, member, offset in sorted(fields(dtype), key=lambda field: field[2]):
        if offset < end:
            raise TypeMismatchError(
                f"the field {name!r} of {dtype} overlaps another",
                hint="write that type in the source, as a union",
                argument="types",
            )
        check_identifier(name, "the name of a field")
        text += f"{gap(end, offset, member)}{_declarator(member, name, packed)}; "
        end = offset + member.itemsize
    return text + gap(end, dtype.itemsize, dtype)


def _is_natural(dtype: DType) -> bool:
    """Whether C++ can lay the type out without packing."""
    return all(
        _is_natural(member.base) and (offset | alignment(dtype)) % alignment(member) == 0
        for _, member, offset in fields(dtype)
    )


def declaration(name: str, dtype: DType) -> str:
    """Declares `name` as a C++ type with the offsets of `dtype`."""
    if not fields(dtype):
        return f"typedef {_declarator(dtype, name, False)};\n"
    packed = not _is_natural(dtype)
    text = f"struct alignas({alignment(dtype)}) {name} {{ {_members(dtype, packed)}}};\n"
    return f"#pragma pack(push, 1)\n{text}#pragma pack(pop)\n" if packed else text


def _sort_keys(leaf: DType) -> list[tuple[int, str, str, str]]:
    """For each key of a scalar: offset, C++ type, whether {x} is NaN, and what {x} orders as."""
    if leaf in (np.complex64, np.complex128):
        # As in NumPy, which parts are NaN counts before the value of either.
        parts = [(at, str(scalar_type(part))) for at, part in leaves(leaf)]
        return [(*part, "{x} != {x}", order) for order in ("0", "{x}") for part in parts]
    if is_short_float(leaf):
        infinity = 0x7C00 if leaf == np.float16 else 0x7F80
        order = "({x} & 0x8000 ? -({x} & 0x7FFF) : int({x}))"
        return [(0, "uint16_t", f"({{x}} & 0x7FFF) > {infinity}", order)]
    if spelled := scalar_type(leaf):
        return [(0, spelled, "{x} != {x}" if leaf.kind == "f" else "false", "{x}")]
    if leaf.kind in "mM":
        return [(0, "int64_t", "uint64_t({x}) == 1ULL << 63", "{x}")]
    raise TypeMismatchError(
        f"values of dtype {leaf} have no built-in order or equality",
        hint="write the operator, and pass it as op=, or to reduce_by_key as equal=",
        argument="op",
    )


def _for_each_key(dtype: DType, test: str, offset: str = "0", depth: int = 0) -> str:
    """Runs `test` on the keys {a} and {b} of `left` and `right`, part by part.

    Strings and sub-arrays become loops, since wide ones take minutes to compile if written out.
    """
    if members := fields(dtype):
        return "".join(
            _for_each_key(member, test, f"{offset} + {at}", depth) for _, member, at in members
        )
    if dtype.subdtype or dtype.kind in "SU":
        unit = dtype.base if dtype.subdtype else np.dtype("u1" if dtype.kind == "S" else "u4")
        i = f"cccl_at{depth}"
        body = _for_each_key(unit, test, f"{offset} + {i}", depth + 1)
        return (
            f"  for (int {i} = 0; {i} < {dtype.itemsize}; {i} += {unit.itemsize}) {{\n{body}  }}\n"
        )
    return "".join(
        f"  {{\n    const auto a = cccl_py::get<{spelled}>(left, {offset} + {at});\n"
        f"    const auto b = cccl_py::get<{spelled}>(right, {offset} + {at});\n"
        f"    const bool a_nan = {is_nan.format(x='a')}, b_nan = {is_nan.format(x='b')};\n"
        f"{test.format(a=value.format(x='a'), b=value.format(x='b'))}  }}\n"
        for at, spelled, is_nan, value in _sort_keys(dtype)
    )


def lexicographic(dtype: DType, order: str) -> DeviceFunction:
    """Orders records, strings and complex numbers part by part, with NaN and NaT last."""
    sign = "<" if order == "less" else ">"
    body = _for_each_key(
        dtype,
        "    if (a_nan != b_nan) {{ *first = b_nan; return; }}\n"
        "    if (!a_nan && {a} != {b}) {{ *first = {a} " + sign + " {b}; return; }}\n",
    )
    name = f"cccl_py_{order}"
    source = (
        f'extern "C" __device__ void {name}(const void* left, const void* right, bool* first) {{\n'
        f"{body}  *first = false;\n}}\n"
    )
    return DeviceFunction(name, (HELPERS, CodePiece(source.encode())))


def equality(dtype: DType, op: str) -> DeviceFunction:
    """Compares part by part, so padding does not count. NaN and NaT equal nothing."""
    body = _for_each_key(dtype, "    same &= !a_nan && !b_nan && {a} == {b};\n")
    name = f"cccl_py_{op}"
    source = (
        f'extern "C" __device__ void {name}(const void* left, const void* right, bool* result) {{\n'
        f"  bool same = true;\n{body}  *result = {'same' if op == 'equal_to' else '!same'};\n}}\n"
    )
    return DeviceFunction(name, (HELPERS, CodePiece(source.encode())))


ALWAYS = DeviceFunction(
    "cccl_py_always",
    (
        CodePiece(
            b'extern "C" __device__ void cccl_py_always(const void*, bool* r) { *r = true; }\n'
        ),
    ),
)


def _copy_element(dtype: DType) -> str:
    """From `element` to `result`."""
    if dtype.itemsize <= MOST_COPIED:
        return f"  cccl_py::copy<{dtype.itemsize}>(result, element);\n"
    word = min(alignment(dtype), 8)
    load = f"cccl_py::load<uint{8 * word}_t, {dtype.itemsize // word}>"
    return f"  {load}(static_cast<char*>(result), reinterpret_cast<long long>(element));\n"


def on_a_copy(function: DeviceFunction, dtype: DType) -> DeviceFunction:
    """Makes a transform of a function that changes its element in place."""
    if function.is_llvm():
        return function  # `HostFunctions` does that
    state, argument = ("void* state, ", "cccl_py::Any{state}, ") if function.state else ("", "")
    if dtype.itemsize > MOST_COPIED:
        body = f"{_copy_element(dtype)}  {function.name}({argument}cccl_py::Any{{result}});\n"
    else:
        body = (
            f"  {local(dtype, 'changed')}\n"
            f"  cccl_py::copy<{dtype.itemsize}>(&changed, element);\n"
            f"  {function.name}({argument}cccl_py::Any{{&changed}});\n"
            f"  cccl_py::copy<{dtype.itemsize}>(result, &changed);\n"
        )
    source = (
        f"{prototype(function, 1)}"
        f'extern "C" __device__ void cccl_py_update({state}const void* element, void* result) {{\n'
        f"{body}}}\n"
    )
    pieces = HELPERS, *function.pieces, CodePiece(source.encode())
    return function._replace(name="cccl_py_update", pieces=pieces)


def copy(dtype: DType) -> DeviceFunction:
    source = (
        'extern "C" __device__ void cccl_py_copy(const void* element, void* result) {\n'
        f"{_copy_element(dtype)}}}\n"
    )
    return DeviceFunction("cccl_py_copy", (HELPERS, CodePiece(source.encode())))


# The nearest double and what that leaves out. Such pairs order all real numbers of every type.
EXACT = np.dtype([("nearest", "f8"), ("rest", "f8")])

_SHORT_FLOATS = {
    "bfloat16": """  const uint32_t bits = uint32_t(cccl_py::get<uint16_t>(element)) << 16;
  const float x = cccl_py::get<float>(&bits);
""",
    "float16": """  const int bits = cccl_py::get<uint16_t>(element), exponent = bits >> 10 & 31;
  const uint32_t special = 0x7F800000 | (bits & 1023);
  const float size = exponent == 31 ? cccl_py::get<float>(&special)
      : float(exponent ? int64_t((bits & 1023) | 1024) << (exponent - 1) : bits & 1023) / 16777216;
  const float x = bits >> 15 ? -size : size;
""",
}


def widen(dtype: DType, wide: DType) -> DeviceFunction:
    """Converts a real number to a type that holds it: a primitive, or `EXACT`."""
    kind = str(primitive(dtype))
    body = (
        _SHORT_FLOATS.get(kind)
        or f"  const auto x = cccl_py::get<{scalar_type(dtype)}>(element);\n"
    )
    if wide != EXACT:
        body += f"  cccl_py::put(result, 0, {scalar_type(wide)}(x));\n"
    else:
        body += "  cccl_py::put(result, 0, double(x));\n"
        # Both halves are exact as doubles, and so is this difference.
        rest = "double(x - uint32_t(x)) - double(x) + uint32_t(x)" if "int64" in kind else "0.0"
        body += f"  cccl_py::put(result, 8, {rest});\n"
    name = f"cccl_py_widen_{kind}"
    source = f'extern "C" __device__ void {name}(const void* element, void* result) {{\n{body}}}\n'
    return DeviceFunction(name, (HELPERS, CodePiece(source.encode())))


def prototype(function: DeviceFunction, pointers: int) -> str:
    """Declares a function in LTO-IR that takes so many pointers after its state."""
    if function.pieces[-1].is_source:
        return ""
    parameters = ", ".join(["void*"] * (pointers + bool(function.state)))
    return f'extern "C" __device__ void {function.name}({parameters});\n'


def complex_arithmetic(dtype: DType, op: str) -> DeviceFunction:
    real, imag = "a->real + b->real", "a->imag + b->imag"
    if op == "multiplies":
        real = "a->real * b->real - a->imag * b->imag"
        imag = "a->real * b->imag + a->imag * b->real"
    name, part = f"cccl_py_{op}", scalar_type(leaves(dtype)[0][1])
    # A struct tells debug mode that both parts are floats, whose rounding it must allow for.
    kind = f"cccl_py_complex_{part}"
    source = (
        f"struct {kind} {{ {part} real, imag; }};\n"
        f'extern "C" __device__ void {name}(const {kind}* a, const {kind}* b, {kind}* result) {{\n'
        f"  *result = {{{real}, {imag}}};\n}}\n"
    )
    return DeviceFunction(name, (CodePiece(source.encode()),))


def time_arithmetic(op: str) -> DeviceFunction:
    """On datetimes and timedeltas. As in NumPy, a NaT makes the result NaT."""
    value = {"plus": "uint64_t(*a) + *b", "minimum": "min(*a, *b)", "maximum": "max(*a, *b)"}[op]
    name = f"cccl_py_time_{op}"
    source = (
        f'extern "C" __device__ void {name}(const int64_t* a, const int64_t* b, int64_t* r) {{\n'
        "  const int64_t nat = int64_t(1ULL << 63);\n"
        f"  *r = *a == nat || *b == nat ? nat : int64_t({value});\n}}\n"
    )
    return DeviceFunction(name, (CodePiece(source.encode()),))
