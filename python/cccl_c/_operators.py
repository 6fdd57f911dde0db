"""What can be passed as `op`, and how each form becomes code for the library."""

import difflib
import operator
import os
import re
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from . import _abi, _cpp, _legacy, _pickling, _stored
from ._cpp import CodePiece, DeviceFunction
from ._dtypes import (
    DType,
    alignment,
    as_dtype,
    is_reordered,
    native_dtype,
    primitive,
    refuse_masked,
    same_layout,
)
from ._errors import InvalidArgumentError, TypeMismatchError
from ._functions.bindings import PythonFunction
from ._functions.captures import capture
from ._functions.compiler import compile_function
from ._functions.state import CapturedArrays

_BUILTINS = frozenset(_abi.OP_KINDS[2:])
_SYNONYMS = {"add": "plus", "sum": "plus", "+": "plus", "min": "minimum", "max": "maximum"}
_SYNONYMS |= {
    "mul": "multiplies",
    "multiply": "multiplies",
    "prod": "multiplies",
    "*": "multiplies",
}
_SYNONYMS |= {"<": "less", "ascending": "less", ">": "greater", "descending": "greater"}
# By id. Built-ins know their identities, and need no Numba.
_AS_BUILTINS = {
    id(function): name
    for name, functions in {
        "plus": (np.add, operator.add),
        "multiplies": (np.multiply, operator.mul),
        "minimum": (np.minimum, min),
        "maximum": (np.maximum, max),
        "less": (np.less, operator.lt),
        "greater": (np.greater, operator.gt),
        "equal_to": (np.equal, operator.eq),
        "logical_and": (np.logical_and,),
        "logical_or": (np.logical_or,),
        "bit_and": (np.bitwise_and, operator.and_),
        "bit_or": (np.bitwise_or, operator.or_),
        "bit_xor": (np.bitwise_xor, operator.xor),
    }.items()
    for function in functions
}
_EQUALITIES = ("equal_to", "not_equal_to")
_GIVE_BOOL = {name for name in _BUILTINS if re.match("logical|greater|less|(not_)?equal", name)}
_UNARY = ("negate", "bit_not", "logical_not", "identity")
_PREDICATE_ARGUMENTS = ("predicate", "first", "second")
_WRITE_A_PREDICATE = (
    'write a whole function, as for int32: "void f(const int* x, bool* r) { *r = *x > 1; }"'
)
_BOOL = np.dtype(bool)
_TIME_OPERATORS = {"M": ("minimum", "maximum"), "m": ("minimum", "maximum", "plus")}
# By module: the library's name, a copy of its array in NumPy, and that array's address.
_STATE_LIBRARIES = {
    "cupy": ("CuPy", "state.get()", "state.data.ptr"),
    "torch": ("PyTorch", "state.numpy(force=True)", "state.data_ptr()"),
    "jaxlib": ("JAX", "np.asarray(state)", "state.unsafe_buffer_pointer()"),
}
_OTHER_LIBRARY = "", "a copy in NumPy", 'state.__cuda_array_interface__["data"][0]'

_NOT_CODE = re.compile(
    r"""//[^\n]*|/\*.*?\*/|^[ \t]*\#(?:\\\r?\n|[^\n])*|"(?!C")(?:\\.|[^"\\\n])*"|("C")|'\\?.'""",
    re.DOTALL | re.MULTILINE,
)
_CALL = re.compile(r"\b(?!__\w+__|alignas\b|decltype\b)([A-Za-z_]\w*)\s*\(")
_VOID_FUNCTION = re.compile(rf"\bvoid\s+{_CALL.pattern}")
_FUNCTION_MACRO = re.compile(r"#\s*define\s+(\w+)\((?:\\\r?\n|.)*?\bvoid\s[\s\\]*[\w#]+\s*\(")


def _closing_macro(code: str, source: str) -> str | None:
    """A macro that defines a function, and is used after all that is written out."""
    later = set(_CALL.findall(code.rpartition("}")[2]))
    return next((name for name in _FUNCTION_MACRO.findall(source) if name in later), None)


def _defined_function(source: str) -> str:
    """The one extern "C" function that `source` defines, or else its last function."""
    code = _NOT_CODE.sub(lambda match: match[1] or " ", source)
    exported: list[str] = []
    others: list[str] = []
    scopes: list[bool] = []  # for each open brace, whether it begins an extern "C" block
    start = 0
    for mark in re.finditer(r"[{};]", code):
        head, start = code[start : mark.start()], mark.end()
        if mark[0] == "{":
            # Macros may be used before the return type.
            if all(scopes) and (called := _VOID_FUNCTION.search(head) or _CALL.search(head)):
                (exported if scopes or '"C"' in head else others).append(called[1])
            scopes.append(head.rstrip().endswith('"C"'))
        elif mark[0] == "}" and scopes:
            scopes.pop()
    names = exported or others[-1:]
    if not exported and names and (macro := _closing_macro(code, source)):
        names.append(f"one that {macro} makes")
    if len(names) != 1:
        found = f"several functions ({', '.join(names)})" if names else "no function"
        raise InvalidArgumentError(
            f"the operator's source appears to define {found}",
            hint='define one extern "C" __device__ function, or pass Operator(source, name=...)',
            argument="op",
        )
    return names[0]


def _piece(code: object, argument: str) -> CodePiece:
    if isinstance(code, str):
        return CodePiece(code.rstrip("\0").encode(errors="replace"))
    if isinstance(code, bytes | bytearray | memoryview):
        return CodePiece(bytes(code), is_source=False)
    raise TypeMismatchError(
        f"{argument} is of type {type(code).__name__}",
        hint="pass C++ source as str, or LTO-IR as bytes",
        argument=argument,
    )


def _texts(values: Iterable[Any], argument: str) -> tuple[str, ...]:
    try:
        texts = tuple(
            map(os.fsdecode, [values] if isinstance(values, str | os.PathLike) else values)
        )
    except TypeError as error:
        raise TypeMismatchError(
            f"{argument} is {values!r}", hint="pass a list of strings", argument=argument
        ) from error
    if any("\0" in text for text in texts):
        raise InvalidArgumentError(
            f"{argument} holds a NUL character", hint="remove it", argument=argument
        )
    return texts


def _refuse_state(state: Any, argument: str) -> TypeMismatchError:
    module = type(state).__module__.partition(".")[0]
    problem = f"is of type {type(state).__name__}, which has no C layout"
    hint = "pass a NumPy scalar such as np.int32(7), a NumPy array, or bytes"
    if isinstance(state, np.ndarray):
        problem = "is an array of Python objects, which have no C layout"
    elif module in _STATE_LIBRARIES or hasattr(type(state), "__cuda_array_interface__"):
        library, copy, address = _STATE_LIBRARIES.get(module, _OTHER_LIBRARY)
        problem = f"is an array of {library or module}, but a state is copied from NumPy or bytes"
        hint = (
            f"pass {copy} if it is small; or keep the array alive, pass its address as "
            f"np.uint64({address}), and take that as `const T* const* state`"
        )
    return TypeMismatchError(f"{argument} {problem}", hint=hint, argument=argument)


def state_bytes(state: Any, argument: str = "state") -> tuple[bytes, DType | None]:
    """The bytes of an operator's state, and the dtype of them all, unless they have none."""
    if isinstance(state, np.number):  # several times quicker than its own `tobytes`
        return memoryview(state).tobytes(), state.dtype  # type: ignore[arg-type]
    if isinstance(state, bytes | bytearray):
        return bytes(state), None
    if not isinstance(state, np.generic | np.ndarray) or state.dtype.hasobject:
        raise _refuse_state(state, argument)
    dtype, n = native_dtype(state.dtype), state.size
    if type(state) is not np.ndarray and isinstance(state, np.ndarray):
        refuse_masked(state, argument)
    return np.asarray(state, dtype).tobytes(), dtype if n == 1 else np.dtype((dtype, (n,)))


class Operator:
    """A function in C++ source (`str`) or LTO-IR (`bytes`).

    It is ``extern "C" __device__``, returns void, and takes pointers to its state if it has one,
    to its operands, and to its result.

    Args:
        name: The function. Needed for LTO-IR, and for source with several extern "C" functions.
        types: C++ types to declare ahead of the source, each with the layout of a dtype.
        state: A NumPy scalar or array, or bytes. A new value needs no new build.
        extra: Further source or LTO-IR that the function needs.
        flags: For the compiler.
        include_dirs: Where its headers are.
    """

    def __init__(
        self,
        code: str | bytes,
        name: str | None = None,
        *,
        types: Mapping[str, Any] | None = None,
        state: Any = None,
        extra: Iterable[str | bytes] = (),
        flags: Iterable[str] = (),
        include_dirs: Iterable[str | os.PathLike[str]] = (),
    ) -> None:
        if types and not hasattr(types, "items"):
            raise TypeMismatchError(
                f"types is of type {type(types).__name__}",
                hint='pass a dict from C++ names to dtypes, such as {"Trade": dtype}',
                argument="types",
            )
        pieces = [
            _declaration(_cpp.check_identifier(key, "a key of types"), as_dtype(value, "types"))
            for key, value in (types or {}).items()
        ]
        extra = [extra] if isinstance(extra, str | bytes) else extra
        pieces += [*(_piece(each, "extra") for each in extra), _piece(code, "code")]
        if name is None and not isinstance(code, str):
            raise InvalidArgumentError(
                "the name of a function in LTO-IR is not known",
                hint="pass Operator(ltoir, name=...)",
                argument="name",
            )
        self._state, dtype = (b"", None) if state is None else state_bytes(state)
        size = len(self._state)
        align = (min(size & -size, 8) or 1) if dtype is None else alignment(dtype.base)
        self._function = DeviceFunction(
            _defined_function(str(code)) if name is None else _cpp.check_identifier(name, "name"),
            tuple(pieces),
            None if state is None else (size, align),
            dtype,
            flags=_texts(flags, "flags"),
            include_dirs=tuple(map(os.path.abspath, _texts(include_dirs, "include_dirs"))),
        )

    @property
    def name(self) -> str:
        return self._function.name

    def __repr__(self) -> str:
        return f"<cccl_c.Operator {self.name}>"

    def __getstate__(self) -> _pickling.State:
        return _pickling.pack(
            function=_stored.store_function(self._function),
            state=self._state,
            attributes=_pickling.attributes(self, ("_function", "_state")),
        )

    def __setstate__(self, state: object) -> None:
        fields = _pickling.unpack(state, _legacy.operator)
        self._function, self._state = _stored.load_function(fields["function"]), fields["state"]
        vars(self).update(fields["attributes"])


OperatorLike: TypeAlias = str | Operator | Callable[..., Any]
State: TypeAlias = bytes | CapturedArrays


@lru_cache(256)
def _declaration(name: str, dtype: DType) -> CodePiece:
    return CodePiece(_cpp.declaration(name, dtype).encode())


@lru_cache(256)
def _from_text(text: str, argument: str) -> DeviceFunction:
    if "(" in text:
        return Operator(text)._function
    word = text.lower().removeprefix("cccl_")
    close = _SYNONYMS.get(word) or next(iter(difflib.get_close_matches(word, _BUILTINS)), None)
    hint = f"did you mean {close!r}?"
    if argument in _PREDICATE_ARGUMENTS and close != "logical_not":
        hint = _WRITE_A_PREDICATE
    elif not close:
        hint = "write a whole C++ function that takes pointers to its operands and any result"
    raise InvalidArgumentError(
        f"{argument} is {text!r}, which is neither a built-in's name nor C++ source",
        hint=hint,
        argument=argument,
    )


def is_operator(value: object) -> bool:
    return isinstance(value, str | Operator) or callable(value)


def identify(op: object, argument: str = "op") -> tuple[Hashable, State]:
    """Splits `op` into what decides its code, and its state."""
    if isinstance(op, str):
        return (op if op in _BUILTINS else _from_text(op, argument)), b""
    if isinstance(op, Operator):
        return op._function, op._state
    if callable(op):
        return (name, b"") if (name := _AS_BUILTINS.get(id(op))) else capture(op, argument)
    hint = "pass a built-in's name, C++ source, a Python function, or Operator(ltoir, name=...)"
    if argument == "op" and isinstance(op, int | np.integer | tuple):
        hint += f"; a reduce, scan or sort takes its axis by name, as axis={op}"
    raise TypeMismatchError(
        f"{argument} is of type {type(op).__name__}", hint=hint, argument=argument
    )


def for_target(settings: Iterable[Any], on_gpu: bool) -> list[Any]:
    """What `identify` gave, among other things, with each Python function set for that target."""
    return [
        each._replace(on_gpu=on_gpu) if type(each) is PythonFunction else each for each in settings
    ]


class TypedOperator(NamedTuple):
    """An operator in one role. Each function below makes one of what `identify` gave."""

    code: DeviceFunction | int  # or a built-in kind
    operands: tuple[DType, ...]
    result: DType | None  # None if it changes its operand in place
    is_predicate: bool = False

    def parameters(self) -> tuple[DType, ...]:
        return self.operands if self.result is None else (*self.operands, self.result)


def _cannot(verb: str, op: str, dtype: DType, hint: str, argument: str = "op") -> TypeMismatchError:
    return TypeMismatchError(
        f"{argument} is {op!r}, which cannot {verb} values of dtype {dtype}",
        hint=hint,
        argument=argument,
    )


def _way_round(dtype: DType) -> str:
    """The hint for a dtype that a built-in does not take."""
    if dtype.kind in "mM":
        return 'write the operator, or pass view(x, "int64"), in which NaT is the lowest value'
    return "write the operator" + (", or take one field()" if dtype.names else "")


def _kind(op: str, dtype: DType, argument: str = "op") -> int:
    """The library's built-in that does what NumPy does. C++ would make an int of a bool first."""
    if dtype.kind == "b":
        if other := {"negate": "logical_not", "minus": "bit_xor"}.get(op):
            raise _cannot("take", op, dtype, f'use "{other}", or convert to integers', argument)
        op = "logical_not" if op == "bit_not" else op
    return _abi.OP_KINDS.index(op)


def _arithmetic(op: str, dtype: DType) -> DeviceFunction | int:
    if primitive(dtype):
        return _kind(op, dtype)
    if op in ("plus", "multiplies") and dtype in (np.complex64, np.complex128):
        return _cpp.complex_arithmetic(dtype, op)
    if op in _TIME_OPERATORS.get(dtype.kind, ()):
        return _cpp.time_arithmetic(op)
    verb = "compare" if op.startswith(("less", "greater")) else "combine"
    raise _cannot(verb, op, dtype, _way_round(dtype))


def _code(op: Hashable, operands: tuple[DType, ...], result: DType, **how: bool) -> DeviceFunction:
    if isinstance(op, PythonFunction):
        return compile_function(op, operands, result, **how)[0]
    assert isinstance(op, DeviceFunction)
    return op


def reduction(op: Hashable, dtype: DType) -> TypedOperator:
    code = _arithmetic(op, dtype) if isinstance(op, str) else _code(op, (dtype, dtype), dtype)
    return TypedOperator(code, (dtype, dtype), dtype)


def comparator(op: Hashable, dtype: DType) -> TypedOperator:
    code: DeviceFunction | int
    if not isinstance(op, str):
        code = _code(op, (dtype, dtype), _BOOL, orders=True)
    elif primitive(dtype):
        code = _abi.OP_KINDS.index(op)
    elif op in ("less", "greater"):
        code = _cpp.lexicographic(dtype, op)
    else:
        raise _cannot("order", op, dtype, 'use "less" or "greater"')
    return TypedOperator(code, (dtype, dtype), _BOOL, True)


def equality(op: Hashable, dtype: DType, argument: str = "op") -> TypedOperator:
    code: DeviceFunction | int
    if not isinstance(op, str):
        code = _code(op, (dtype, dtype), _BOOL)
    elif primitive(dtype):
        code = _kind(op, dtype, argument)
    elif op in _EQUALITIES:
        code = _cpp.equality(dtype, op)
    else:
        raise _cannot("compare", op, dtype, 'use "equal_to", or write the operator', argument)
    return TypedOperator(code, (dtype, dtype), _BOOL, True)


def predicate(op: Hashable, dtype: DType, argument: str) -> TypedOperator:
    if not isinstance(op, str):
        return TypedOperator(_code(op, (dtype,), _BOOL), (dtype,), _BOOL, True)
    if op not in _UNARY:
        raise InvalidArgumentError(
            f"{argument} is {op!r}, which takes two operands, but a predicate is given one",
            hint=_WRITE_A_PREDICATE,
            argument=argument,
        )
    if not primitive(dtype) or (dtype.kind != "b" and op != "logical_not"):
        raise _cannot("test", op, dtype, _WRITE_A_PREDICATE, argument)
    return TypedOperator(_kind(op, dtype, argument), (dtype,), _BOOL, True)


def update(op: Hashable, dtype: DType) -> TypedOperator:
    if isinstance(op, str):
        raise InvalidArgumentError(
            f"op is the built-in {op!r}, but for_each takes code",
            hint="for a built-in, use unary_transform(x, op, out=x)",
            argument="op",
        )
    return TypedOperator(_code(op, (dtype,), dtype, in_place=True), (dtype,), None)


@lru_cache(256)
def elementwise(op: Hashable, operands: tuple[DType, ...], result: DType | None) -> TypedOperator:
    """Without `result`, code gives its first operand's type, or what a Python function returns."""
    if isinstance(op, PythonFunction):
        code, result = compile_function(op, operands, result)
        return TypedOperator(code, operands, result)
    dtype = operands[0]
    if isinstance(op, DeviceFunction):
        return TypedOperator(op, operands, dtype if result is None else result)
    assert isinstance(op, str)
    given = _BOOL if op in _GIVE_BOOL else dtype
    convert = "built-ins convert nothing: convert the data first, or write the operator"
    if not same_layout(dtype, operands[-1]) or is_reordered(dtype, operands[-1]):
        raise TypeMismatchError(
            f"y has dtype {operands[-1]}, but x has {dtype}", hint=convert, argument="y"
        )
    if result is not None and result != given:
        raise TypeMismatchError(
            f"op is {op!r}, which gives {given} for {dtype}, not {result}",
            hint=convert,
            argument="op",
        )
    if len(operands) == 1 and not primitive(dtype):
        raise _cannot("transform", op, dtype, _way_round(dtype))
    builtin = equality(op, dtype).code if op in _EQUALITIES else _arithmetic(op, dtype)
    return TypedOperator(builtin, operands, given)
