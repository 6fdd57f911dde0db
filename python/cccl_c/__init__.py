"""Parallel algorithms on the GPU or the CPU, with failures that explain themselves."""

from . import _abi, _legacy, _substitutes
from ._abi import cdef, library_path
from ._algorithms.argsort import ArgsortPlan, argsort
from ._algorithms.binary_search import LowerBoundPlan, UpperBoundPlan, lower_bound, upper_bound
from ._algorithms.for_each import ForEachPlan, for_each
from ._algorithms.histogram import HistogramPlan, histogram
from ._algorithms.merge_sort import MergeSortPlan, merge_sort
from ._algorithms.partition import PartitionPlan, partition
from ._algorithms.reduce import ReducePlan, reduce
from ._algorithms.reduce_by_key import ReduceByKeyPlan, reduce_by_key
from ._algorithms.scan import ExclusiveScanPlan, InclusiveScanPlan, exclusive_scan, inclusive_scan
from ._algorithms.select import SelectPlan, select
from ._algorithms.transform import (
    BinaryTransformPlan,
    UnaryTransformPlan,
    binary_transform,
    unary_transform,
)
from ._algorithms.unique_by_key import UniqueByKeyPlan, unique_by_key
from ._device_array import DeviceArray
from ._environment import build_timeout, check_mode, environment_report, synchronize
from ._errors import (
    CancelledError,
    CompilationError,
    ContextLostError,
    CudaError,
    Diagnostic,
    Error,
    InsufficientStorageError,
    InternalError,
    InvalidArgumentError,
    InvalidBuildError,
    InvalidDataError,
    LinkError,
    Location,
    NativeError,
    NoDeviceError,
    OperatorFailedError,
    OutOfDeviceMemoryError,
    OutOfHostMemoryError,
    Status,
    ToolchainError,
    TypeMismatchError,
    UnsupportedError,
)
from ._iterators import Iterator, constant, counting, field, gather, reverse, transform, view, zip
from ._operators import Operator
from ._plans import Plan
from ._skipped_checks import SkippedCheckWarning

__version__: str = _abi.lib_with_gil.cccl_version_string().decode()

__all__ = [
    "ArgsortPlan",
    "BinaryTransformPlan",
    "CancelledError",
    "CompilationError",
    "ContextLostError",
    "CudaError",
    "DeviceArray",
    "Diagnostic",
    "Error",
    "ExclusiveScanPlan",
    "ForEachPlan",
    "HistogramPlan",
    "InclusiveScanPlan",
    "InsufficientStorageError",
    "InternalError",
    "InvalidArgumentError",
    "InvalidBuildError",
    "InvalidDataError",
    "Iterator",
    "LinkError",
    "Location",
    "LowerBoundPlan",
    "MergeSortPlan",
    "NativeError",
    "NoDeviceError",
    "Operator",
    "OperatorFailedError",
    "OutOfDeviceMemoryError",
    "OutOfHostMemoryError",
    "PartitionPlan",
    "Plan",
    "ReduceByKeyPlan",
    "ReducePlan",
    "SelectPlan",
    "SkippedCheckWarning",
    "Status",
    "ToolchainError",
    "TypeMismatchError",
    "UnaryTransformPlan",
    "UniqueByKeyPlan",
    "UnsupportedError",
    "UpperBoundPlan",
    "argsort",
    "binary_transform",
    "build_timeout",
    "cdef",
    "check_mode",
    "constant",
    "counting",
    "environment_report",
    "exclusive_scan",
    "field",
    "for_each",
    "gather",
    "histogram",
    "inclusive_scan",
    "library_path",
    "lower_bound",
    "merge_sort",
    "partition",
    "reduce",
    "reduce_by_key",
    "reverse",
    "select",
    "synchronize",
    "transform",
    "unary_transform",
    "unique_by_key",
    "upper_bound",
    "view",
    "zip",
]

_legacy.install()
_substitutes.install()

# Tracebacks and pickles then name the public place.
for _name in __all__:
    globals()[_name].__module__ = __name__
