"""What the user called, and from where. Read from the stack, so that calls pay nothing for it."""

import sys
from types import FrameType

_PACKAGE = "cccl_c"


def _is_ours(frame: FrameType) -> bool:
    module = str(frame.f_globals.get("__name__"))
    # A compiled graph calls the public functions on the user's behalf.
    return module.startswith(f"{_PACKAGE}.") and not module.startswith(f"{_PACKAGE}._compile.")


def _entry() -> tuple[FrameType, int]:
    """The outermost frame of this call into the package, and its depth below the asker's."""
    frame, depth = sys._getframe(2), 1
    while frame.f_back and _is_ours(frame.f_back):
        frame, depth = frame.f_back, depth + 1
    return frame, depth


def public_name() -> str:
    """Such as "cccl_c.reduce" or "cccl_c.ReducePlan", or "" outside any public function."""
    frame, _ = _entry()
    name, instance = frame.f_code.co_name, frame.f_locals.get("self")
    if instance is None and name in getattr(sys.modules[_PACKAGE], "__all__", ()):
        return f"{_PACKAGE}.{name}"
    if isinstance(instance, BaseException):  # the user's own, or one that is being unpickled
        return ""
    for kind in type(instance).__mro__:
        if kind.__module__ == _PACKAGE:
            return f"{_PACKAGE}.{kind.__name__}" + ("" if name[0] == "_" else f".{name}")
    return ""


def stack_level() -> int:
    """For `warnings.warn` in the function that asks, that of the user's line."""
    return _entry()[1] + 1
