"""Support for `torch.compile`. It is imported when Dynamo first traces a call of the package."""

import torch

from .._errors import UnsupportedError

# Tracing uses Dynamo's private classes. Run test_torch_compile.py before widening this range.
OLDEST, NEWEST = "2.10", "2.16"


def _release(version: str) -> tuple[int, ...]:
    return tuple(map(int, version.split(".")[:2]))


if not _release(OLDEST) <= _release(torch.__version__) <= _release(NEWEST):
    raise UnsupportedError(
        f"torch.compile can trace cccl_c with PyTorch {OLDEST} to {NEWEST}, "
        f"but this is {torch.__version__}",
        hint="install one of those, or call cccl_c in a function under torch.compiler.disable",
    )
