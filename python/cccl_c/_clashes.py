"""The operators of one call are compiled together, so they share macros, headers and names."""

import filecmp
import functools
import os
import re
from collections.abc import Iterable, Sequence
from itertools import chain

from ._check_code import RESERVED
from ._cpp import CodePiece, DeviceFunction
from ._errors import CompilationError, InvalidArgumentError

_MACRO_FLAG = re.compile(
    r"^(?:-Wp,)?(?:-(D)|-U|--(?:(d)|und)efine-macro)[=\s]*(\w+)(.*)", re.MULTILINE
)
_FOLDER_FLAG = re.compile(r"^(?:-I|--include-path|-isystem|-iquote)[=\s]*(.+)", re.MULTILINE)
_HEADER_FLAG = re.compile(r"^(?:-include|--pre-include)[=\s]*(.+)", re.MULTILINE)
_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(define|undef)[ \t]+(\w+)(.*)", re.MULTILINE)
_IF_UNDEFINED = re.compile(r"(?:#\s*ifndef\s|!\s*defined\b)[\s(]*(\w+)")
_COMMENT = re.compile(r"//.*|/\*[\s\S]*?\*/|\\\r?\n")
_DEFINE = re.compile(r"#\s*define\s+(\w+)")
# What generated source uses but does not declare.
_EXTERNAL = re.compile(r"cccl_\w+|\w+_t|memcpy|min|max")
_INCLUDE = re.compile(r'#\s*include\s*([<"])([^>"\n\0]+)')


def _macros(function: DeviceFunction) -> dict[str, str]:
    """For each macro that its flags name, the flag that counts, in one spelling."""
    return {
        name: f"-D{name}{rest or '=1'}" if short or long else f"-U{name}"
        for short, long, name, rest in _MACRO_FLAG.findall("\n".join(function.flags))
    }


def _may_use(function: DeviceFunction, macro: str) -> bool:
    texts = [function.source()]
    texts += [flag[2:] for name, flag in _macros(function).items() if name != macro]
    return function.may_read_own_headers() or bool(re.search(rf"\b{macro}\b", "\n".join(texts)))


def refuse_macro_clash(functions: Sequence[DeviceFunction]) -> None:
    """`functions` are in the order of their flags, of which the last for a macro would win."""
    final = {name: (flag, each) for each in functions for name, flag in _macros(each).items()}
    for function in functions:
        for name, flag in _macros(function).items():
            other_flag, other = final[name]
            if flag != other_flag and _may_use(function, name):
                raise InvalidArgumentError(
                    f"{function.name} has the flag {flag} and {other.name} has {other_flag}, but "
                    "the operators of one call share their macros",
                    hint="pass the value as state=, or give each macro a name of its own",
                    argument="op",
                )


def _folders(functions: Sequence[DeviceFunction]) -> list[str]:
    """In the order in which they are searched."""
    flagged = (_FOLDER_FLAG.findall("\n".join(each.flags)) for each in functions)
    listed = (each.include_dirs for each in functions)
    return list(dict.fromkeys(map(os.path.abspath, chain(*flagged, *listed))))


def _forced_headers(function: DeviceFunction) -> list[str]:
    """Those of its -include flags, as the library spells them."""
    names = _HEADER_FLAG.findall("\n".join(function.flags))
    return [os.path.abspath(name) if os.path.isfile(name) else name for name in names]


def _read(path: str) -> str:
    with open(path, encoding="utf-8", errors="replace") as header:
        return header.read()


def _definitions(text: str) -> dict[str, str]:
    """The text's last word on each macro, but for defaults and include guards."""
    text = _COMMENT.sub(" ", text)
    defaults = set(_IF_UNDEFINED.findall(text))
    return {
        name: f"-D{name}={' '.join(body.split())}" if verb == "define" else f"-U{name}"
        for verb, name, body in _DIRECTIVE.findall(text)
        if name not in defaults
    }


def refuse_redefinition(functions: Sequence[DeviceFunction]) -> None:
    """All flags come first, and a repeated piece counts once, so a definition may come too soon."""
    if len(functions) < 2:
        return
    folders = _folders(functions)
    alone = [_macros(each) for each in functions]
    together: dict[str, str] = {}
    for own, function in zip(alone, functions, strict=True):
        for name in _forced_headers(function):
            if path := _find_header(name, (*folders, "/")):
                own |= _definitions(_read(path))
        together |= own
    after: dict[CodePiece, dict[str, str]] = {}
    for own, function in zip(alone, functions, strict=True):
        for piece in filter(lambda piece: piece.is_source, function.pieces):
            defined = _definitions(piece.code.decode())
            own |= defined
            if piece not in after:
                after[piece] = together = together | defined
        seen, source = after.get(function.pieces[-1], own), function.source()
        for name, flag in own.items():
            if seen.get(name, flag) != flag and re.search(rf"(?<!define )\b{name}\b", source):
                raise InvalidArgumentError(
                    f"{function.name} would be compiled with {seen[name]} in place of {flag}, "
                    "since the operators of one call share their macros",
                    hint="pass the value as state=, or give each macro a name of its own",
                    argument="op",
                )


def _find_header(name: str, folders: Iterable[str]) -> str | None:
    paths = (os.path.join(folder, name) for folder in folders)
    return next(filter(os.path.isfile, paths), None)


def _hidden_header(function: DeviceFunction, folders: Sequence[str]) -> tuple[str, str] | None:
    """A header that it reads alone, and the other one that it would read with these folders."""
    own_folders = _folders([function])
    source = "".join(f'#include "{name}"\n' for name in _forced_headers(function))
    source += function.source()
    # Each text, and where its quoted includes look first, alone and with the others.
    waiting: list[tuple[str, tuple[str, ...], tuple[str, ...]]] = [(source, (), ())]
    seen = set()
    real_path = functools.cache(os.path.realpath)  # many headers share a folder
    while waiting:
        text, beside_own, beside_other = waiting.pop()
        for quote, name in _INCLUDE.findall(text):
            near_own, near_other = (beside_own, beside_other) if quote == '"' else ((), ())
            if (name, near_own, near_other) in seen:
                continue
            seen.add((name, near_own, near_other))
            own = _find_header(name, (*near_own, *own_folders))
            other = own and _find_header(name, (*near_other, *folders))
            if own and other:
                if own != other and not filecmp.cmp(own, other, shallow=False):
                    return own, other
                own_folder, other_folder = (real_path(os.path.dirname(p)) for p in (own, other))
                waiting.append((_read(own), (own_folder,), (other_folder,)))
    return None


def refuse_header_clash(functions: Sequence[DeviceFunction]) -> None:
    """The first of all their include folders that has a header would win."""
    folders = _folders(functions)
    for function in functions:
        own_folders = _folders([function])
        if own_folders != folders[: len(own_folders)] and (
            clash := _hidden_header(function, folders)
        ):
            raise InvalidArgumentError(
                f"{function.name} includes {clash[0]} but would get {clash[1]}, since the "
                "operators of one call share their include folders",
                hint="include each by a longer path, or rename one",
                argument="op",
            )


def names_to_avoid(functions: Sequence[DeviceFunction]) -> set[str]:
    """Their macros that generated source may have as names of its own."""
    names = {
        name for each in functions for name in (*_macros(each), *_DEFINE.findall(each.source()))
    }
    names -= {each.name for each in functions}
    return {name for name in names if not (RESERVED.fullmatch(name) or _EXTERNAL.fullmatch(name))}


def avoiding(names: set[str], piece: CodePiece) -> CodePiece:
    """Generated source with those names changed. NVRTC has no push_macro to suspend them with."""

    def renamed(name: re.Match[str]) -> str:
        return f"cccl_py_own_{name[0]}" if name[0] in names else name[0]

    return CodePiece(re.sub(r'(?<![\w"#])\w+', renamed, piece.code.decode()).encode())


def explain_name_clash(functions: Sequence[DeviceFunction], error: CompilationError) -> None:
    """Adds the hint to a compiler's complaint about a function that is defined twice."""
    names = [name for name, _ in {(each.name, each.pieces[-1]) for each in functions}]
    for name in sorted({name for name in names if names.count(name) > 1}):
        if any(re.search(rf"\b{name}\b", each.message) for each in error.diagnostics):
            error.hint = f"two operators of this call are named {name}; rename one"
            text = str(error).partition("\nhint: ")[0]
            error.args = (f"{text}\nhint: {error.hint}",)
            return
