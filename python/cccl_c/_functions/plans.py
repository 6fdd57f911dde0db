"""What a plan with Python functions runs: it reads their captured values at each call."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

from .._description import Spec
from .._dispatch import Dispatcher
from .._operators import State
from .captures import Values, capture
from .needs import retrying

Settings = tuple[Hashable, ...]


class LiveDispatcher:
    """Stands for a `Dispatcher`, and has one for each key that its functions have had.

    `make` gives a dispatcher, and the specs that it has needed, by whether they are for a GPU.
    """

    def __init__(
        self,
        settings: Settings,
        states: tuple[State, ...],
        make: Callable[[Settings], tuple[Dispatcher, dict[bool, Spec]]],
    ) -> None:
        self._settings, self._make = settings, make
        self._ops = {i: state.op for i, state in enumerate(states) if hasattr(state, "op")}
        self._kept: dict[int, Values] = {index: {} for index in self._ops}
        self._made: dict[Settings, tuple[Dispatcher, dict[bool, Spec]]] = {}

    def has_functions(self) -> bool:
        return bool(self._ops)

    def current(
        self, given: tuple[State, ...]
    ) -> tuple[Dispatcher, dict[bool, Spec], tuple[State, ...]]:
        settings, states = list(self._settings), list(given)
        for index, op in self._ops.items():  # operators come first among the settings
            settings[index], states[index] = capture(op, kept=self._kept[index])
        key = tuple(settings)
        return *(self._made.get(key) or self._made.setdefault(key, self._make(key))), tuple(states)

    def run(self, arrays: Any, stream: Any, states: tuple[State, ...], *rest: Any) -> Sequence[Any]:
        def attempt() -> Sequence[Any]:
            dispatcher, _, now = self.current(states)
            return dispatcher.run(arrays, stream, now, *rest)

        return retrying(attempt)

    def synchronize(self, stream: int | None) -> None:
        for dispatcher, _ in list(self._made.values()):
            dispatcher.synchronize(stream)
