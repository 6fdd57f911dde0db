"""The library's errors, in the names, types and positions of the Python call.

It works on the fields of ``cccl_error_json``. `function` stays as it is, and so does `argument` but
for offsets: programs branch on them.
"""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from . import _abi, _positions, _shown_values
from ._positions import Walk

Fields: TypeAlias = dict[str, Any]


class Argument(NamedTuple):
    """An iterator or an operator of a C function, as the user knows it."""

    name: str
    dtypes: tuple[np.dtype[Any], ...]  # its elements', or its operands' and then any result's
    functions: tuple[str, ...] = ()  # the user's own, where generated code calls them
    is_output: bool = False
    first: int = 0  # the element at which it starts


class Call(NamedTuple):
    """What is known of a C call. Each sequence is in the order of the C parameters."""

    variant: str  # as in `CCall`
    iterators: Sequence[Argument]
    operators: Sequence[Argument]
    is_fill: bool = False


_OFFSETS = "start_offset_in end_offset_in"
_BY_KEY = "d_keys_in d_values_in d_keys_out d_values_out"
# For the variants whose iterators are not d_in, d_out and any offsets.
_ITERATORS = {
    "binary_search": "d_data d_values d_out",
    "binary_transform": "d_in1 d_in2 d_out",
    "equal_segmented_sort": "d_keys_in d_keys_out d_values_in d_values_out",
    "for": "d_data",
    "histogram": "d_samples d_output_histograms",
    "merge_sort": "d_in_keys d_in_items d_out_keys d_out_items",
    "reduce_by_key": f"{_BY_KEY} d_num_runs_out",
    "segmented_merge_sort": f"d_keys_in d_keys_out d_values_in d_values_out {_OFFSETS}",
    "select_flagged": "d_in d_flags d_out d_num_selected_out",
    "select_if": "d_in d_out d_num_selected_out",
    "three_way_partition": "d_in d_first_part_out d_second_part_out d_unselected_out "
    "d_num_selected_out",
    "unique_by_key": f"{_BY_KEY} d_num_selected_out",
}
# The C name and the Python name of each operator, where those are not "op".
_OPERATORS = {
    "reduce_by_key": {"equality_op": "equal", "reduction_op": "op"},
    "select_if": {"op": "predicate"},
    "three_way_partition": {"select_first_part_op": "first", "select_second_part_op": "second"},
}
# For parameters that are no arrays, and for a failure whose call is not known.
_NAMES = {
    c_name: name
    for name, c_names in {
        "x": "d_in d_in1 d_samples",
        "y": "d_in2",
        "out": "d_out d_output_histograms d_out_keys d_keys_out d_out_items d_values_out "
        "d_first_part_out d_second_part_out d_unselected_out",
        "the data": "d_data",
        "keys": "d_in_keys d_keys_in",
        "values": "d_values d_in_items d_values_in",
        "predicate": "d_flags",
        "count": "d_num_selected_out d_num_runs_out",
        "offsets": _OFFSETS,
        "op": "reduction_op",
        "equal": "equality_op",
        "first": "select_first_part_op",
        "second": "select_second_part_op",
        "lower": "lower_level",
        "upper": "upper_level",
        "the length": "num_items num_row_pixels",
        "the number of values": "num_values",
        "the number of segments": "num_segments",
        "the temporary storage": "d_temp_storage",
        "the size of the temporary storage": "temp_storage_bytes",
        "arch": "cc_major",
    }.items()
    for c_name in c_names.split()
}

# Advice that only a caller in C could follow, and names that only such a caller knows.
_PHRASES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r", and must be of the declared type[^;]*", ""),
        (r"of the input, may have", "of the input, and may have"),
        (
            r"offsets count elements, not bytes",
            "offsets count from the start of the array that is passed, so for a sliced Arrow list "
            "pass its .values, not .flatten()",
        ),
        (r"use the form that takes an initial value", "pass init="),
        (r"^length is 0", "the axis has length 0"),
        (r"is CCCL_STATEFUL, but its state has size 0", "has a state of 0 bytes"),
        (r"describe the state with cccl_make_stateful_op", "omit state=, or pass a value"),
        (r"use a kind of two", "use a built-in of two"),
        (r"a position can be num_items, ", "a position can be "),
        (r"or a logical or bitwise and, or, xor", 'or one such as "logical_and" or "bit_xor"'),
        (
            r"declare the data as an integer type of the same size",
            "pass cccl_c.view(x, dtype) with an integer dtype of the same size",
        ),
        (r"use host memory(, or build with| or) CCCL_CC_HOST", "pass NumPy arrays"),
        (r"pass memory from cudaMalloc, or build with .*", "pass an array that is on the GPU"),
        (r"pass host memory, or build with CCCL_CC_CURRENT.*", "pass an array in host memory"),
        (r"pass one of those as cc_major.*", 'pass one of those, as arch="sm_90" for 9.0'),
        (r"pass CCCL_CC_CURRENT, CCCL_CC_HOST.*", 'name a GPU architecture such as "sm_90"'),
        (r"build for this GPU with CCCL_CC_CURRENT", "make the plan on this GPU"),
        (r"remove it: cc_major and cc_minor choose", "remove it: the data or arch= chooses"),
        (r"pass a cudaStream_t or CUstream.*", "pass a live stream, or omit stream="),
        (r"pass NULL for work on the CPU", "omit stream= for work on the CPU"),
        (r"set its code type to CCCL_OP_CPP_SOURCE.*", "pass source as str, not as bytes"),
        (r"set its code type to CCCL_OP_LTOIR", "pass LTO-IR as bytes, not as str"),
        (r"pass its whole size: LTO-IR holds NUL.*", "pass all of it, read in binary mode"),
        (r"cccl_set_build_timeout \(in Python, (.*?)\)", r"\1"),
        (r"\bcccl_(synchronize|environment_report)\b", r"cccl_c.\1"),
        (r"\bCCCL_C_CHECK=debug(?= (?:looks|names))", 'cccl_c.check_mode("debug")'),
        (r"with an iterator or a transform", "with cccl_c.transform"),
        (r"the descriptor's type", "the dtype"),
        (r"\bconfig\.extra_(?:compile_(flags)|(include_dirs))", r"\1\2"),
        (r"\bextra_include_dirs\b", "Operator(include_dirs=...)"),
        (r"\b(?<!\.)extra_ltoirs\b", "Operator(extra=...)"),
        (r"\b(?:\w+\.)+extra_ltoirs\[\d+\]", "a piece of extra="),
        (r"(a piece of extra=)(?= (?:is|looks like) LTO-IR from)", r"a Python function or \1"),
        (
            r"compile it with CUDA 12, ",
            "for a Python function, uninstall nvidia-nvvm and install cccl_c[numba-cu12]; "
            "compile other LTO-IR with CUDA 12; ",
        ),
        (r", as (?:\w+\.)+name asks", ""),
        (r"\b(\w*op)\.code\b", r"the code of \1"),
        (r"\b(\w*op)\.size\b", r"the size of the state of \1"),
        (r"\b(\w+)\.value_type\b", r"the dtype of \1"),
        (r"\bCCCL_BOOLEAN\b", "bool"),
        (r" at py_\w*_[0-9a-f]{6,12}\.cu:\d+", ""),
        (r"\bpy_(\w*)_[0-9a-f]{6,12}\b(?!\.cu)", r"\1"),
        (r" at \w+_iterator\d+_extra\d+\.cu:(\d+)", r" at line \1"),
        (
            r'"cccl_py_(?:time_)?(less|greater|plus|multiplies|minimum|maximum|\w*equal_to)"',
            r'"\1"',
        ),
        (r"\bcccl_device_(?:equal_)?(?:segmented_)?(?:merge_)?sort\w*", "sort"),
        (r"\bcccl_device_(?:unary|binary)_transform\w*", "transform"),
        (r"\bcccl_device_binary_search\w*", "search"),
        (r"\bcccl_device_for(?:_\w+)?\b", "for_each"),
        (
            r"\bcccl_device_(?:equal_|segmented_|three_way_)*(\w+?_by_key|\w+?_scan|[a-z]+)\w*",
            r"\1",
        ),
    )
]
_CONSTANT = re.compile(r"\bCCCL_([A-Z\d_]+)\b")
_WIDER_TYPE = re.compile(r"(?<![^;])( ?)[^;]*?\bCCCL_(U?INT\d+|FLOAT\d+)\b[^;]*")
_NAME = re.compile(r'(?<![\w"/.-])([a-z]\w*)(?:\.(?:dereference|advance)\b( "\w+")?|(?!\.?\w))')
# What follows this is the user's own text.
_THROWN = re.compile(
    r"\b(?:threw|failed an assertion|aborted|ran out of stack|failed in a division)\b.*?: "
)
_CULPRIT = re.compile(r"^.*? threw(?: at \S+)?")
_GATHERED = re.compile(r"index -?\d+ is out of bounds for the gathered sequence, which has \d+ \w+")
_UNWRITTEN = re.compile(r"bytes? (\d+)(?: to (\d+))?(?= of its result)")
_DEFERRED = re.compile(r"\bcccl_device_(\w+)")


def is_thrown(message: str) -> bool:
    return bool(_THROWN.search(message))


def _arguments(call: Call | None) -> dict[str, Argument]:
    """By C name."""
    if call is None:
        return {}
    names = _ITERATORS.get(call.variant, f"d_in d_out {_OFFSETS}").split()
    operators = zip(
        _OPERATORS.get(call.variant, {"op": "op"}).items(), call.operators, strict=False
    )
    return dict(zip(names, call.iterators, strict=False)) | {
        c_name: argument._replace(name=name) for (c_name, name), argument in operators
    }


def _python_name(c_name: str, arguments: dict[str, Argument]) -> str:
    return arguments[c_name].name if c_name in arguments else _NAMES.get(c_name, c_name)


def _translate(text: str, arguments: dict[str, Argument]) -> str:
    def constant(found: re.Match[str]) -> str:
        word = found[1].lower()
        return f'"{word}"' if word in _abi.OP_KINDS else word if word in _abi.TYPES else found[0]

    def name(found: re.Match[str]) -> str:
        python_name = _python_name(found[1], arguments)
        if found[0] == found[1]:
            return python_name
        functions = arguments[found[1]].functions if found[1] in arguments else ()
        if len(functions) == 1:
            return f'transform "{functions[0]}" of {python_name}'
        return f"a transform of {python_name}"

    for pattern, replacement in _PHRASES:
        text = pattern.sub(replacement, text)
    if "op" in arguments and arguments["op"].functions:
        text = text.replace('"cccl_py_update"', f'"{arguments["op"].functions[0]}"')
    return _NAME.sub(name, _CONSTANT.sub(constant, text))


def _value_types(fields: Fields, arguments: dict[str, Argument]) -> list[np.dtype[Any] | None]:
    """For each value shown, its dtype, unless it could be one of several."""
    sizes = [value["size"] for value in fields["values"]]
    culprit = arguments.get(fields["argument"].partition(".")[0])
    array = arguments.get((fields["location"] or {}).get("array", ""))
    own = culprit.dtypes if culprit else ()
    if [each.itemsize for each in own[: len(sizes)]] == sizes:
        if len(sizes) >= len(own) - 1:  # all its operands, in order
            return list(own[: len(sizes)])
        if array and [array.dtypes[0].itemsize] == sizes:
            return [array.dtypes[0]]
    everything = [dtype for each in arguments.values() for dtype in each.dtypes]

    def of_size(size: int) -> np.dtype[Any] | None:
        for dtypes in (own, everything):
            if fitting := {each for each in dtypes if each.itemsize == size}:
                return fitting.pop() if len(fitting) == 1 else None
        return None

    return list(map(of_size, sizes))


def _respell_values(fields: Fields, message: str, arguments: dict[str, Argument]) -> str:
    values = fields["values"]
    spellings = [
        None if dtype is None else _shown_values.spell(bytes.fromhex(value["hex"]), dtype)
        for value, dtype in zip(values, _value_types(fields, arguments), strict=True)
    ]
    return _shown_values.respell(message, [value["text"] for value in values], spellings)


def _name_unwritten(text: str, culprit: Argument | None) -> str:
    def names(found: re.Match[str]) -> str:
        first, last = int(found[1]), int(found[2] or found[1])
        members = dict(culprit.dtypes[-1].fields or {}) if culprit else {}
        missed = [
            repr(name)
            for name, (dtype, at, *_) in members.items()
            if at <= last and first < at + dtype.itemsize
        ]
        return f"{found[0]} ({', '.join(missed)})" if missed else found[0]

    return _UNWRITTEN.sub(names, text)


def _locate(
    fields: Fields, text: str, arguments: dict[str, Argument], walk: Walk
) -> tuple[Fields | None, str]:
    location = fields["location"] or {}
    c_name = location.get("array", "")
    array = arguments.get(c_name) or Argument("", (), first=int(c_name == "end_offset_in"))
    elements = walk.outputs if array.is_output else walk.inputs
    if array.first:
        elements = array.first.__add__
    location, text = _positions.restore(location, text, walk, elements)
    location["array"] = _python_name(c_name, arguments)
    return fields["location"] and location, text


def _walk(message: str, call: Call | None, walk: Walk | None) -> Walk:
    if walk is None:  # a deferred failure, which may be any earlier call's
        is_reordered = not _positions.reordered_runs.isdisjoint(_DEFERRED.findall(message))
        walk = _positions.UNKNOWN if is_reordered else _positions.IN_ORDER
    return walk._replace(segments=_positions.unknown) if call and call.is_fill else walk


def reword(fields: Fields, call: Call | None = None, walk: Walk | None = None) -> Fields:
    """`walk` is that of the run, where the failure is the present call's."""
    if not fields["function"].startswith("cccl_"):
        return fields
    arguments, message, hint = _arguments(call), fields["message"], fields["hint"]
    failed = fields["status"] == "CCCL_ERROR_OPERATOR_FAILED"
    thrown = _THROWN.search(message) if failed else None
    head, tail = (message[: thrown.end()], message[thrown.end() :]) if thrown else (message, "")
    location, head = _locate(fields, head, arguments, _walk(head, call, walk))
    head = _name_unwritten(head, arguments.get(fields["argument"].partition(".")[0]))
    message = _translate(head, arguments) + tail
    if location and _GATHERED.fullmatch(tail):  # no code of the user's has failed
        message = _CULPRIT.sub("gather failed", message, count=1)
        location = location | {"file": "", "line": 0}
    if fields.get("values"):
        message = _respell_values(fields, message, arguments)
    if failed and not hint.startswith("convert"):
        hint = _WIDER_TYPE.sub(lambda m: f'{m[1]}widen it with dtype="{m[2].lower()}"', hint)
    # Those with a line are the compiler's words about the user's names.
    diagnostics = [
        each
        if each["line"] and "name asks" not in each["message"]
        else each | {"message": _translate(each["message"], arguments)}
        for each in fields["diagnostics"]
    ]
    argument = fields["argument"]
    is_offset = fields["status"].endswith("INVALID_ARGUMENT") and argument.endswith("_offset_in")
    return fields | {
        "argument": "offsets" if is_offset else argument,
        "message": message,
        "hint": _translate(hint, arguments),
        "location": location,
        "diagnostics": diagnostics,
    }


def reword_text(text: str, old: Fields, new: Fields, function: str) -> str:
    """The complete text of `old`, with the parts of `new`, as a failure of that Python function."""
    pairs = [(old["message"], new["message"])]
    for before, after in zip(old["diagnostics"], new["diagnostics"], strict=True):
        pairs.append((before["message"], after["message"]))
    pairs.append((f"\nhint: {old['hint']}", f"\nhint: {new['hint']}"))
    done, rest = "", text
    if function:
        done, rest = f"{function}: ", text.removeprefix(f"{old['function']}: ")
    for was, now in pairs:
        if was and was in rest:
            skipped, _, rest = rest.partition(was)
            done += skipped + now
    return done + rest
