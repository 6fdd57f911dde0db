"""For the tests that install things, and run programs in a clean environment."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build/release"


def run(*command, **settings):
    """Outside the checkout, and with none of the variables that point into it."""
    hidden = ("CCCL_C_", "CUDA_", "PYTHONPATH", "LD_LIBRARY_PATH")
    environment = {key: value for key, value in os.environ.items() if not key.startswith(hidden)}
    environment |= {"CCCL_C_CACHE": "off"} | {key: str(value) for key, value in settings.items()}
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-8000:] + done.stderr[-8000:]
    return done.stdout


def toolkit(version):
    """The folder `nvidia` of that version's wheels. They are kept for the next run."""
    folder = ROOT / f".deps/cuda-wheels-{version}"
    if not folder.exists():
        suffix = "-cu12" if version.startswith("12.") else ""
        names = "cuda-nvrtc", "nvjitlink", "cuda-runtime"
        wheels = [f"nvidia-{name}{suffix}=={version}.*" for name in names]
        folder.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as draft:
            run(sys.executable, "-m", "pip", "install", "--target", f"{draft}/all", *wheels)
            if not folder.exists():  # another process may have been quicker
                Path(draft, "all").rename(folder)
    return folder / "nvidia"


def compile_library(path, code):
    source = path.with_suffix(".c")
    source.write_text(code)
    run("c++", "-x", "c", "-shared", "-fPIC", source, "-o", path)


def driver_for(version, folder):
    """The setting for a driver that tells its version, and does nothing else."""
    major, minor = map(int, version.split("."))
    library = folder / f"libcuda-{version}.so"
    compile_library(
        library, f"int cuDriverGetVersion(int* v) {{ *v = {major}0{minor}0; return 0; }}"
    )
    return {"CCCL_C_DRIVER_LIBRARY": library}
