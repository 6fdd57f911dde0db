# Builds what PyPI takes. Sourced after bootstrap.sh.

# A binary needs at least the glibc that it was linked with, so a newer system borrows an old one.
use_glibc_2_28() {
  [[ $(getconf GNU_LIBC_VERSION) != "glibc 2.28" ]] || return 0
  local machine toolchain=$root/.deps/manylinux
  machine=$(uname -m)
  if [[ ! -e $toolchain/.done ]]; then
    have micromamba || die "install micromamba, or run this in a manylinux_2_28 container"
    rm -rf "$toolchain"
    micromamba create --quiet --yes --override-channels --channel conda-forge \
      --root-prefix "$root/.deps/mamba" --prefix "$toolchain" \
      "gxx_impl_linux-${machine/x86_/}=13" "sysroot_linux-${machine/x86_/}=2.28" >&2
    # It would put its own folder on every binary's search path.
    sed -i 's/-rpath [^ }]*//' "$toolchain"/lib/gcc/*/*/*specs
    touch "$toolchain/.done"
  fi
  export CC=$toolchain/bin/$machine-conda-linux-gnu-gcc CXX=$toolchain/bin/$machine-conda-linux-gnu-g++
  # The system's headers must come after the old glibc's. Debian's Python.h needs one of them.
  export CXXFLAGS="-idirafter /usr/include" CMAKE_ARGS="-DCMAKE_IGNORE_PATH=/usr/include"
}

# make_wheel FOLDER. The wheel is built from the sdist, which proves that one complete.
make_wheel() {
  local work=$root/build/wheel
  need_build_tools
  pip_install --requirement "$root/cmake/requirements/wheel.txt"
  use_glibc_2_28
  rm -rf "$work"
  python -m build --outdir "$work" -Ccmake.define.CCCL_C_STATIC_RUNTIME=ON \
    "-Ccmake.define.CCCL_C_DEPS_DIR=$root/.deps" "$root"
  auditwheel repair --plat "manylinux_2_28_$(uname -m)" --only-plat --wheel-dir "$1" "$work"/*.whl
  cp "$work"/*.tar.gz "$1"
}
