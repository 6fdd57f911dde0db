"""Which outside values a function's bytecode reads, and what it takes from each."""

import dis
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from types import CodeType
from typing import Any, TypeAlias

# Whether it is an attribute, and its name or the constant subscript.
Step: TypeAlias = tuple[bool, Any]

_CONSTANTS = ("LOAD_CONST", "LOAD_SMALL_INT")
_WRITES = ("STORE_SUBSCR", "STORE_SLICE", "STORE_ATTR")


@dataclass(eq=False)
class Uses:
    """Those of one name, such as `settings`, or of a part of it, such as `settings.rate`."""

    label: str
    is_whole: bool = False  # whether it is also used in other ways than these steps
    is_optional: bool = False  # whether it is compared with None
    steps: dict[Step, "Uses"] = field(default_factory=dict)

    def follow(self, step: Step) -> "Uses":
        is_attribute, key = step
        label = f"{self.label}.{key}" if is_attribute else f"{self.label}[{key!r}]"
        return self.steps.setdefault(step, Uses(label))


@dataclass(eq=False)
class Code:
    """A code object and what it uses, with that of the functions which it defines."""

    code: CodeType
    globals: dict[str, Uses] = field(default_factory=dict)
    locals: dict[str, Uses] = field(default_factory=dict)  # parameters and free variables too
    may_write: bool = False
    shortcut: Any = None  # that of `shortcuts`

    def local(self, name: str) -> Uses:
        return self.locals.get(name) or Uses(name)


def _steps(following: Sequence[dis.Instruction]) -> Iterator[Step]:
    rest = iter(following)
    for each in rest:
        if each.is_jump_target:  # as in `(a if c else b).rate`
            return
        if each.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            yield True, each.argval
            continue
        after = next(rest, each)
        is_subscript = after.opname == "BINARY_SUBSCR" or after.argrepr == "[]"
        if each.opname not in _CONSTANTS or not is_subscript or after.is_jump_target:
            return
        if type(each.argval) not in (int, str):
            return
        yield False, each.argval


def _loaded(instruction: dis.Instruction) -> Sequence[str]:
    """One instruction may load two locals, or store one and load another."""
    name, value = instruction.opname, instruction.argval
    if "LOAD_FAST" not in name and name not in ("LOAD_GLOBAL", "LOAD_DEREF"):
        return ()
    return [value] if isinstance(value, str) else value[name.startswith("STORE") :]


def _read(into: Code, code: CodeType, outer_names: set[str]) -> None:
    """`outer_names` are those locals of `code` that are the outermost function's."""
    instructions: list[dis.Instruction] = []
    for each in dis.get_instructions(code):
        is_extension = instructions and instructions[-1].opname == "EXTENDED_ARG"
        is_target = is_extension and instructions.pop().is_jump_target
        instructions += [each._replace(opname="NOP")] * bool(is_target) + [each]
    for index, each in enumerate(instructions):
        into.may_write |= each.opname in _WRITES or each.argval in ("atomic", "fill", "sort")
        names = _loaded(each)
        for position, name in enumerate(names, 1):
            is_global = each.opname == "LOAD_GLOBAL"
            if not is_global and name not in outer_names:
                continue
            uses = (into.globals if is_global else into.locals).setdefault(name, Uses(name))
            following = instructions[index + 1 : index + 33] * (position == len(names))
            for step in list(_steps(following)):
                uses, following = uses.follow(step), following[1 if step[0] else 2 :]
            uses.is_whole = True
            uses.is_optional |= any(x.opname.endswith(("_NONE", "IS_OP")) for x in following[:2])
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            _read(into, inner, outer_names.intersection(inner.co_freevars))


@lru_cache(1024)
def analyze(code: CodeType, _file: str) -> Code:
    """Code objects from different files can be equal."""
    found = Code(code)
    _read(found, code, {*code.co_varnames, *code.co_freevars})
    return found


def describe(code: CodeType) -> tuple[object, ...]:
    """All that decides what it compiles to, with the same `repr` in every process."""
    constants = [describe(each) if isinstance(each, CodeType) else each for each in code.co_consts]
    names = code.co_name, code.co_names, code.co_varnames, code.co_freevars, code.co_cellvars
    counts = code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount, code.co_flags
    place = code.co_filename, code.co_firstlineno, code.co_linetable
    return code.co_code, code.co_exceptiontable, constants, names, counts, place


def without_formats(code: CodeType) -> CodeType:
    """Makes `{x}` of `{x:.2f}` and `{x!r}` in what is raised. Numba cannot read those."""
    patched, instructions = bytearray(code.co_code), list(dis.get_instructions(code))

    def put(instruction: dis.Instruction, name: str) -> None:
        patched[instruction.offset : instruction.offset + 2] = dis.opmap[name], 0

    is_raised = False
    for before, each in reversed(list(pairwise(instructions))):
        if each.opname.startswith(("RAISE", "RETURN", "STORE", "POP_JUMP", "JUMP")):
            is_raised = each.opname == "RAISE_VARARGS"
        elif is_raised and each.opname == "CONVERT_VALUE":
            put(each, "NOP")
        elif is_raised and each.opname.startswith("FORMAT_"):
            has_spec = each.opname == "FORMAT_WITH_SPEC" or (each.arg or 0) & 4
            if has_spec and before.opname != "LOAD_CONST":
                continue
            if has_spec:
                put(before, "NOP")
            put(each, "FORMAT_SIMPLE" if sys.version_info >= (3, 13) else "FORMAT_VALUE")
    return code.replace(co_code=bytes(patched))
