"""What every task of one call takes to its worker."""

import io
import marshal
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from types import CodeType
from typing import Any

import cloudpickle

from .._environment import check_mode
from .._errors import Error, InvalidArgumentError
from .._functions.bindings import PythonFunction
from .._functions.captures import Snapshot
from .._operators import identify
from .._streams import current_check_mode

# Past 10,000 characters, distributed sends a bare Exception in an error's place.
_LONGEST_TEXT = 9000


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CodeType):  # cloudpickle drops the file's name, which a failure gives
            return marshal.loads, (marshal.dumps(value),)
        return super().reducer_override(value)


def _freeze(op: Any, argument: str) -> bytes:
    try:
        _Pickler(pickled := io.BytesIO()).dump(op)
        return pickled.getvalue()
    except Exception as error:
        raise InvalidArgumentError(
            f"{argument} cannot be sent to Dask's workers: {error}",
            hint="let it refer only to values that can be pickled",
            argument=argument,
        ) from error


# A worker's tasks share one operator object, so that they find its compiled code.
_thaw = lru_cache(32)(cloudpickle.loads)


@dataclass(frozen=True)
class Job:
    function: str  # that the user called
    pickled_op: bytes
    mode: Any
    can_fail: bool  # on the data, so that tasks must know where their chunks lie

    @staticmethod
    def of(function: str, op: Any = None, argument: str = "op") -> "Job":
        mode = current_check_mode()
        if mode == "deferred":  # nothing on a worker would ask for the failure
            mode = "default"
        code = "" if op is None else identify(op, argument)[0]
        can_fail = not isinstance(code, str) or code in ("divides", "modulus") or mode == "debug"
        if isinstance(code, PythonFunction):
            op = Snapshot(op)  # however late its tasks run, and whatever a worker's globals hold
        return Job(function, _freeze(op, argument), mode, can_fail)

    @property
    def op(self) -> Any:
        return _thaw(self.pickled_op)

    @contextmanager
    def running(self) -> Iterator[None]:
        """Sets the caller's check mode, and names the caller's function in a failure."""
        try:
            with check_mode(self.mode):
                yield
        except Error as error:
            rest = str(error).partition(error.message)[2]
            text = f"cccl_c.{self.function}: {error.message}{rest}"
            error.args = (text if len(text) < _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}...",)
            raise
