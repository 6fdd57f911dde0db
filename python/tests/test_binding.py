"""The ctypes mirrors and the declarations for cffi, held against the headers."""

import ctypes
import os
import re
import subprocess

import pytest

import cccl_c as cc
from cccl_c import _abi

STRUCTS = [
    value
    for value in vars(_abi).values()
    if isinstance(value, type) and issubclass(value, ctypes.Structure)
]


def facts():
    """Pairs of a C expression and the value that Python assumes for it."""
    for struct in STRUCTS:
        name = struct.__name__
        yield f"sizeof({name})", ctypes.sizeof(struct)
        yield f"_Alignof({name})", ctypes.alignment(struct)
        for field, _ in struct._fields_:
            yield f"offsetof({name}, {field})", getattr(struct, field).offset
            yield f"sizeof((({name}*)0)->{field})", getattr(struct, field).size
    for prefix, names in [("", _abi.TYPES), ("", _abi.OP_KINDS), ("CHECK_", _abi.CHECK_MODES)]:
        yield from ((f"CCCL_{prefix}{name.upper()}", value) for value, name in enumerate(names))
    for name, value in vars(_abi).items():
        if name.isupper() and isinstance(value, int):
            yield f"CCCL_{'DEVICE_HOST' if name == 'HOST' else name.removesuffix('_KIND')}", value


def test_layouts_and_constants_are_the_compilers(root, tmp_path):
    expected = dict(facts())
    assert len(STRUCTS) == 9
    lines = "".join(f'printf("%lld\\n", (long long){text});\n' for text in expected)
    source = tmp_path / "facts.c"
    source.write_text(f"#include <cccl/c/cccl.h>\n#include <stdio.h>\nint main() {{\n{lines}}}\n")
    program = tmp_path / "facts"
    subprocess.run([os.getenv("CC", "cc"), f"-I{root}/include", source, "-o", program], check=True)
    found = map(int, subprocess.check_output([program]).split())
    assert dict(zip(expected, found, strict=True)) == expected


def test_statuses_are_the_headers(root):
    header = (root / "include/cccl/c/error.h").read_text()
    listed = {name: int(value) for name, value in re.findall(r"CCCL_ERROR_(\w+) = (\d+)", header)}
    assert {"SUCCESS": 0} | listed == cc.Status.__members__


def test_cffi_takes_the_declarations_as_they_are(root):
    ffi = pytest.importorskip("cffi").FFI()
    ffi.cdef(cc.cdef())
    lib = ffi.dlopen(cc.library_path())
    headers = "".join(path.read_text() for path in (root / "include/cccl/c").glob("*.h"))
    functions = set(re.findall(r"\b(cccl_\w+)\(", headers))
    assert len(functions) > 70 and all(callable(getattr(lib, name)) for name in functions)
    assert [ffi.sizeof(struct.__name__) for struct in STRUCTS] == list(map(ctypes.sizeof, STRUCTS))
    assert cc.__version__.startswith(f"{lib.CCCL_C_VERSION_MAJOR}.{lib.CCCL_C_VERSION_MINOR}.")

    kind, zero = lib.cccl_make_type(lib.CCCL_INT32), ffi.new("int32_t*")
    data, build = (
        lib.cccl_make_pointer(ffi.NULL, kind),
        ffi.new("cccl_device_reduce_build_result_t*"),
    )
    op, init = lib.cccl_make_builtin_op(lib.CCCL_PLUS), lib.cccl_make_value(zero, kind)
    target = lib.CCCL_CC_HOST, 0, *[ffi.NULL] * 4
    assert lib.cccl_device_reduce_build(build, data, data, op, init, 1, *target) == 0
    assert build.cc == lib.CCCL_CC_HOST and lib.cccl_device_reduce_cleanup(build) == 0


def test_the_other_build_results_are_laid_out_as_the_scans():
    ffi = pytest.importorskip("cffi").FFI()
    ffi.cdef(cc.cdef())
    mirror = _abi.cccl_device_scan_build_result_t
    expected = [(name, getattr(mirror, name).offset) for name, _ in mirror._fields_]
    names = re.findall(r"} (cccl_device_\w+_build_result_t);", cc.cdef())
    assert len(names) >= 9
    for name in set(names) - {struct.__name__ for struct in STRUCTS}:
        fields = ffi.typeof(name).fields
        assert [(name, field.offset) for name, field in fields] == expected


def test_the_environment_report():
    assert "NVRTC" in cc.environment_report()
