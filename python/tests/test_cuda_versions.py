"""The choice among real compilers of several versions. It runs only with `pytest -m packaging`."""

import re
import shutil
import sys

import pytest
from installing import BUILD, ROOT, compile_library, driver_for, run, toolkit

pytestmark = [pytest.mark.packaging, pytest.mark.timeout(1800)]

REPORT = "import cccl_c; print(cccl_c.environment_report())"
# With the NVRTC at argv[1].
MAKE_LTOIR = """
import ctypes as c, glob, os, sys
c.CDLL(glob.glob(os.path.dirname(sys.argv[1]) + "/libnvrtc-builtins.so.*")[0])
nvrtc, program, size = c.CDLL(sys.argv[1]), c.c_void_p(), c.c_size_t()
source = b'extern "C" __device__ void add(int* a, int* b, int* r) { *r = *a + *b; }'
nvrtc.nvrtcCreateProgram(c.byref(program), source, b"add.cu", 0, None, None)
options = (c.c_char_p * 3)(b"-dlto", b"-dc", b"-arch=sm_75")
assert nvrtc.nvrtcCompileProgram(program, 3, options) == 0
nvrtc.nvrtcGetLTOIRSize(program, c.byref(size))
ltoir = c.create_string_buffer(size.value)
nvrtc.nvrtcGetLTOIR(program, ltoir)
print(ltoir.raw.hex())
"""
LINK = """
import sys, numpy as np, cccl_c as cc
try:
    add = cc.Operator(bytes.fromhex(sys.argv[1]), name="add")
    cc.ReducePlan(np.zeros(3, "int32"), add, arch="sm_90")
    print("linked")
except cc.Error as error:
    print(type(error).__name__, error)
"""
TRANSFORM = """
import sys, numpy as np, cccl_c as cc
try:
    cc.UnaryTransformPlan(np.zeros(3, "int32"), eval(sys.argv[1]), arch="sm_90")
    print("built")
except cc.Error as error:
    print(type(error).__name__, error)
"""


def nvrtc(version):
    (path,) = toolkit(version).glob("*/lib/libnvrtc.so.*")
    return path


def linker(version):
    (path,) = toolkit(version).glob("*/lib/libnvJitLink.so.*")
    return path


def search_path(*libraries):
    return {"LD_LIBRARY_PATH": ":".join(str(path.parent) for path in libraries)}


def python(*arguments, **settings):
    library = {"CCCL_C_LIBRARY": BUILD / "libcccl_c.so", "PYTHONPATH": ROOT / "python"}
    return run(sys.executable, "-c", *arguments, **library, **settings)


def chosen(program=REPORT, **settings):
    """The versions of NVRTC and nvJitLink."""
    return re.findall(r"^(?:NVRTC|nvJitLink): (\S+)", python(program, **settings), re.MULTILINE)


@pytest.mark.parametrize("version", ["12.4", "12.9", "13.0"])
def test_every_family_of_kernels_compiles(version):
    program = BUILD / "test/smoke/test_architectures"
    run(program, "[families]", CCCL_C_NVRTC_LIBRARY=nvrtc(version))


def test_a_driver_for_cuda_12_4_has_every_function_that_is_called():
    said = run(BUILD / "test/faults/test_faults", "[cuda12]", CCCL_C_NVRTC_LIBRARY=nvrtc("12.4"))
    assert "All tests passed" in said
    symbols = run("readelf", "--wide", "--dyn-syms", BUILD / "test/faults/libolder_driver.so")
    called = set(re.findall(r"\bcu[A-Z]\w+", symbols))
    header = (toolkit("12.4") / "cuda_runtime/include/cuda.h").read_text()
    assert "cuLaunchKernelEx" in called
    assert called <= set(re.findall(r"\w+", header))


@pytest.mark.parametrize(
    ("driver", "expected"), [("12.4", "12.9"), ("12.9", "12.9"), ("13.0", "13.0")]
)
def test_the_compiler_suits_the_driver(tmp_path, driver, expected):
    both = search_path(nvrtc("12.9"), linker("12.4"), nvrtc("13.0"))
    assert chosen(**both, **driver_for(driver, tmp_path)) == [expected, expected]


def test_an_outdated_compiler_is_passed_over(tmp_path):
    (tmp_path / "lib").mkdir()
    for name in ("libnvrtc.so.12", "libnvrtc-builtins.so.12.1"):
        (tmp_path / "lib" / name).write_text("")
    settings = search_path(nvrtc("12.4")) | driver_for("12.4", tmp_path)
    assert chosen(CUDA_HOME=tmp_path, **settings) == ["12.4", "12.4"]


def test_the_linker_beside_a_loaded_compiler_beats_an_older_toolkits():
    program = f"import ctypes; ctypes.CDLL({str(nvrtc('13.1'))!r}); {REPORT}"
    assert chosen(program, CUDA_HOME=toolkit("13.0") / "cu13") == ["13.1", "13.1"]


def test_a_linker_that_is_older_than_the_compiler_is_passed_over(tmp_path):
    for path in nvrtc("12.9").parent.glob("libnvrtc*"):
        shutil.copy(path, tmp_path)
    (tmp_path / "libnvJitLink.so.12").symlink_to(linker("12.4"))
    settings = search_path(linker("12.9")) | {"CCCL_C_NVRTC_LIBRARY": tmp_path / "libnvrtc.so.12"}
    assert chosen(**settings) == ["12.9", "12.9"]


@pytest.mark.parametrize(
    ("ltoir", "compiler", "driver", "expected"),
    [
        ("12.4", "13.0", "13.0", "linked"),
        ("12.9", "12.4", "12.4", "linked"),
        ("13.0", "12.4", "13.0", "linked"),
        (
            "13.0",
            "12.4",
            "12.9",
            "NoDeviceError .*CUDA 12.9.* LTO-IR from CUDA 13(?s:.*)driver 580",
        ),
    ],
)
def test_the_linker_fits_the_callers_ltoir(tmp_path, ltoir, compiler, driver, expected):
    code = run(sys.executable, "-c", MAKE_LTOIR, nvrtc(ltoir)).strip()
    settings = search_path(linker("12.9"), linker("13.0")) | driver_for(driver, tmp_path)
    assert re.match(expected, python(LINK, code, CCCL_C_NVRTC_LIBRARY=nvrtc(compiler), **settings))


@pytest.mark.parametrize("version", ["12.4", "12.9", "13.0"])
def test_the_compilers_leave_the_driver_and_its_cache_alone(tmp_path, version):
    driver, mark = tmp_path / "libcuda.so", tmp_path / "initialised"
    code = f"""
        #include <sys/stat.h>
        int cuInit(unsigned flags) {{ mkdir("{mark}", 0700); return 100; }}
        int cuGetExportTable(void) {{ return 100; }}"""
    compile_library(driver, code)
    (tmp_path / "libcuda.so.1").symlink_to(driver)
    settings = search_path(driver) | driver_for(version, tmp_path)
    recursive = "int f(int n) { return n < 2 ? n : f(n - 1) + f(n - 2); }"
    source = recursive + "void op(int* x, int* r) { *r = f(*x); }"
    plan = f"cc.Operator({source!r}, name='op')"
    assert python(TRANSFORM, plan, CCCL_C_NVRTC_LIBRARY=nvrtc(version), **settings) == "built\n"
    assert not mark.exists()


def test_a_python_function_from_cuda_13_is_explained_on_an_older_driver(tmp_path):
    settings = driver_for("12.9", tmp_path) | {"CUDA_HOME": BUILD / "cccl_c/cuda"}
    said = python(TRANSFORM, "lambda x: x + 1", CCCL_C_NVRTC_LIBRARY=nvrtc("12.9"), **settings)
    assert re.match(r"NoDeviceError .*CUDA 12.9.*a Python function.* CUDA 13", said)
    assert "cccl_c[numba-cu12]" in said


@pytest.mark.parametrize("version", ["12.4", "12.9"])
def test_an_older_compiler_takes_the_headers_of_cuda_13(version):
    source = "#include <limits>\nvoid f(int* x, int* r) { *r = std::numeric_limits<int>::max(); }"
    assert python(TRANSFORM, repr(source), CCCL_C_NVRTC_LIBRARY=nvrtc(version)) == "built\n"


@pytest.mark.parametrize("version", ["12.4", "12.9"])
def test_an_older_compiler_tells_which_parameter_does_not_fit(version):
    source = "void f(const float* x, int* r) { *r = *x; }"
    said = python(TRANSFORM, repr(source), CCCL_C_NVRTC_LIBRARY=nvrtc(version))
    assert "parameter 1 of f must point to int32_t, but is `const float* x`" in said


def test_a_named_linker_that_the_driver_cannot_serve_is_reported(tmp_path):
    settings = search_path(nvrtc("12.9")) | driver_for("12.4", tmp_path)
    report = python(REPORT, CCCL_C_NVJITLINK_LIBRARY=linker("13.0"), **settings)
    assert re.search(
        r"nvJitLink: .*12.4 cannot run\n +fix: CCCL_C_NVJITLINK_LIBRARY.*unset", report
    )


@pytest.mark.parametrize(("version", "extra"), [("12.9", "cu12"), ("13.0", "cu13")])
def test_missing_headers_are_asked_for_in_the_compilers_version(version, extra, tmp_path):
    settings = {"CCCL_C_NVRTC_LIBRARY": nvrtc(version)} | driver_for("13.0", tmp_path)
    said = python(TRANSFORM, repr("#include <cuda/std/absent>\nvoid f(int*, int*) {}"), **settings)
    assert f"cccl_c[{extra}]" in said
