"""What compiling has shown that a function needs, and that its key must therefore have.

The call that finds this out starts again. It has run nothing by then.
"""

from collections.abc import Callable
from typing import TypeVar

from .._errors import CompilationError
from .bindings import Needs, PythonFunction

T = TypeVar("T")

known: dict[PythonFunction, Needs] = {}  # by the key that a function has without them
version = 0  # changes with them


def note(original: PythonFunction, found: Needs) -> None:
    global version
    known[original] = found
    version += 1


class StartAgain(CompilationError):
    """`known` has just changed."""


def retrying(attempt: Callable[[], T]) -> T:
    while True:
        try:
            return attempt()
        except StartAgain:
            continue
