# Installs the tools that run before CMake can fetch anything. Sourced with $root set.
# Python tools go to .venv; only compilers and Python itself come from the system's packages.

venv=$root/.venv
PATH=$venv/bin:$PATH

have() { command -v "$1" >/dev/null; }

die() {
  echo "dev: $*" >&2
  exit 1
}

# system_install APT DNF PACMAN ZYPPER: the packages, as each manager names them.
system_install() {
  local as_root=(env)
  if ((EUID != 0)); then
    have sudo || die "install $1 (Debian's names) as root, then run this again"
    as_root=(sudo env)
  fi
  echo "dev: installing $1" >&2
  # shellcheck disable=SC2086 # each argument is a list
  if have apt-get; then
    # One unreachable source fails the update, though the others may have what is needed.
    "${as_root[@]}" apt-get update -qq || true
    "${as_root[@]}" DEBIAN_FRONTEND=noninteractive \
      apt-get install -qq --yes --no-install-recommends ca-certificates $1
  elif have dnf; then
    "${as_root[@]}" dnf install --assumeyes $2
  elif have pacman; then
    "${as_root[@]}" pacman --sync --needed --noconfirm $3
  elif have zypper; then
    "${as_root[@]}" zypper --non-interactive install $4
  else
    die "install $1 (Debian's names), then run this again"
  fi >&2
}

compiler_works() {
  "$1" -std=c++20 -fopenmp -fsyntax-only -x c++ - 2>/dev/null <<'END'
#include <omp.h>
#include <version>
static_assert(_GLIBCXX_RELEASE >= 12);
END
}

find_compiler() {
  local suffix
  for suffix in "" -15 -14 -13 -12; do
    if compiler_works "g++$suffix"; then
      export CC=${CC:-gcc$suffix} CXX=g++$suffix
      return
    fi
  done
  return 1
}

need_compiler() {
  [[ -n ${CXX:-} ]] || find_compiler || {
    system_install g++ gcc-c++ gcc gcc-c++
    find_compiler
  } || {
    system_install g++-12 gcc-toolset-13-gcc-c++ gcc gcc13-c++
    PATH=/opt/rh/gcc-toolset-13/root/usr/bin:$PATH
    find_compiler
  } || die "found no GCC 12 or later; install one, or set CC and CXX"
}

need_venv() {
  "$venv/bin/pip" --version &>/dev/null && return
  rm -rf "$venv"
  hash -r
  local python
  for python in python3 python3.{14,13,12,11} ""; do
    "$python" -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && break
  done
  # An older Python is enough to fetch tools.
  [[ $python ]] || python3 -c 'import ensurepip' 2>/dev/null ||
    system_install python3-venv python3 python python3
  "${python:-python3}" -m venv "$venv"
  hash -r
}

pip_install() {
  need_venv
  "$venv/bin/pip" install --quiet --disable-pip-version-check "$@" >&2
  hash -r
}

need_build_tools() {
  need_compiler
  # CMake uses pip if it has to fetch the CUDA toolkit.
  python3 -m pip --version &>/dev/null || need_venv
  if ! have ninja || ! cmake -S "$root" --list-presets &>/dev/null; then
    pip_install --require-hashes --requirement "$root/cmake/requirements/build.txt"
  fi
}

# The CPU benchmarks' rival, the parallel standard library, runs on oneTBB.
need_tbb() {
  need_compiler
  "$CXX" -E -x c++ - <<<'#include <tbb/version.h>' &>/dev/null ||
    system_install libtbb-dev tbb-devel onetbb tbb-devel
}
