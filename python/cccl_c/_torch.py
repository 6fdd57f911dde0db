"""PyTorch's tensors. It is not imported here, but found once the caller has passed one."""

import sys
from collections.abc import Callable
from functools import cache
from operator import attrgetter
from typing import Any

from ._abi import HOST
from ._dtypes import DType, as_dtype, bfloat16
from ._errors import InvalidArgumentError
from ._views import Library, Shape, View, flatten, refuse_dtype


def _tensor_address(tensor: Any, argument: str) -> int:
    try:
        if (address := tensor.data_ptr()) or not tensor.numel():
            return int(address)
    except RuntimeError:
        pass
    raise InvalidArgumentError(
        f"{argument} is a tensor with no memory of its own",
        hint="call cccl_c on plain tensors, outside vmap, grad and other transforms of torch.func",
        argument=argument,
    )


def _read_contiguous(tensor: Any) -> tuple[int, int, int, int] | None:
    if not tensor.is_contiguous() or tensor.is_nested or not (tensor.is_cuda or tensor.is_cpu):
        return None
    return tensor.data_ptr(), tensor.numel(), tensor.ndim, tensor.get_device()


def _note_writes(torch: Any) -> Any:
    def one_by_one(tensors: list[Any]) -> None:
        for tensor in tensors:
            torch.autograd.graph.increment_version(tensor)

    try:
        torch._C._increment_version([])  # what the public function calls, at half its cost
    except (AttributeError, TypeError, RuntimeError):
        return one_by_one
    return torch._C._increment_version


class Torch(Library):
    has_records = False
    asynchronous = True
    transpose = "permute"

    def __init__(self) -> None:
        self._torch = torch = sys.modules["torch"]
        api = getattr(torch.Tensor, "__dlpack_c_exchange_api__", None)  # since PyTorch 2.10
        self.reader = _read_contiguous if api is None else api
        self._dtype = cache(as_dtype)
        self._torch_dtype = cache(self._find_dtype)
        # The private function saves several microseconds. Triton relies on it as well.
        self.current_stream = getattr(torch._C, "_cuda_getCurrentRawStream", None) or (
            lambda device: torch.cuda.current_stream(device).cuda_stream
        )
        # Autograd then refuses to use a tensor that it had saved, as after any in-place operation.
        self.note_writes = _note_writes(torch)

    def view(self, array: Any, stream: int, argument: str) -> View:
        problem = None
        if array.requires_grad:
            problem = "requires grad, and cccl_c computes no gradients", "pass tensor.detach()"
        elif array.layout is not self._torch.strided or array.is_nested:
            problem = "is not a dense tensor", "pass tensor.to_dense()"
        elif not (array.is_cuda or array.is_cpu):
            problem = f"is on the device {array.device}", "move it to the CPU or a CUDA device"
        if problem:
            raise InvalidArgumentError(
                f"{argument} {problem[0]}", hint=problem[1], argument=argument
            )
        lazy = array.is_conj() or array.is_neg()
        if lazy:  # its memory holds other values than it shows
            array = array.resolve_conj().resolve_neg()
        dtype = self._dtype(array.dtype, f"{argument}.dtype")
        size = dtype.itemsize
        strides = None if array.is_contiguous() else tuple(step * size for step in array.stride())
        shape = tuple(array.shape)
        n, stride, axes = flatten(shape, strides, size)
        device = array.get_device()
        home = None if device == HOST else self.current_stream(device)  # type: ignore[misc]
        address = _tensor_address(array, argument)
        return View(
            self, array, address, n, stride, dtype, device, not lazy, home, shape, None, axes
        )

    def _find_dtype(self, dtype: DType) -> Any:
        found = getattr(self._torch, "bfloat16" if dtype == bfloat16() else dtype.name, None)
        if not isinstance(found, self._torch.dtype):
            raise refuse_dtype("PyTorch", dtype, "pass out=cccl_c.view(tensor, dtype)")
        return found

    def obstacles(self, dtype: DType) -> tuple[Callable[[Any], bool], ...]:
        if dtype.kind in "biu":  # no gradient, and no lazy conjugate or its imaginary part
            return ()
        lazy = self._torch.Tensor.is_neg, self._torch.Tensor.is_conj
        return attrgetter("requires_grad"), *lazy[: 1 + (dtype.kind == "c")]

    def element_type(self, dtype: Any) -> DType:
        return self._dtype(dtype, "dtype")

    def empty(
        self, shape: Shape, dtype: DType, like: Any, device: int, stream: int
    ) -> tuple[Any, int]:
        place = "cpu" if device == HOST else device
        array = self._torch.empty(shape, dtype=self._torch_dtype(dtype), device=place)
        return array, _tensor_address(array, "the result")

    def shrink(self, array: Any, n: int) -> Any:
        return array[:n] if 2 * n >= array.numel() else array[:n].clone()
