# What the scripts beside this file share: the project's root, Debian's packages, and building.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
unpacked=$root/build/unpacked  # CMakePresets.json looks here too

library_packages=(cmake ninja-build libcli11-dev libfmt-dev libfp16-dev libstb-dev
  libtomlplusplus-dev libxxhash-dev nlohmann-json3-dev opencl-c-headers opencl-clhpp-headers)
linux_packages=("${library_packages[@]}" g++ ocl-icd-opencl-dev)
windows_packages=("${library_packages[@]}" g++-mingw-w64-x86-64-posix)

is_debian() {
  command -v dpkg-query >/dev/null
}

is_installed() {
  [[ $(dpkg-query --show --showformat='${db:Status-Status} ' "$1" 2>/dev/null) =~ (^| )installed ]]
}

apt_as_root() {
  local as_root=()
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=600 "$@"
}

# Installs those of the named packages that are missing, and never removes one.
install_packages() {
  if ! is_debian; then
    echo "This is not Debian, so nothing is installed. Stint needs Boost 1.81 or later, and: $*" >&2
    return
  fi
  local package missing=()
  for package; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing ${missing[*]}" >&2
  apt_as_root update
  apt_as_root install --yes --no-install-recommends --no-remove "${missing[@]}"
}

# Puts the files of those packages that are missing under $unpacked, without what they depend on. This is for
# Boost 1.81 and SciPy: Debian's SciPy depends on Boost 1.74, so installing either would remove the other.
unpack_packages() {
  is_debian || return 0
  local package updated=false
  for package; do
    if is_installed "$package" || [[ -f $unpacked/$package.done ]]; then continue; fi
    $updated || apt_as_root update
    updated=true
    mkdir -p "$unpacked"
    (cd "$unpacked" && apt-get -q -o APT::Sandbox::User="$(id -un)" download "$package" &&
      dpkg-deb --extract "$package"_*.deb . && rm "$package"_*.deb && touch "$package.done")
  done
}

# Puts the drivers of tests/end_to_end/support/drivers.py under build/, where the system does not find them.
driver_packages=(oclgrind libclang-cpp15 libclc-15 libdrm-amdgpu1 libdrm-nouveau2 libdrm-radeon1 libelf1
  libllvmspirvlib15 libsensors5)
install_drivers() {
  unpack_packages mesa-opencl-icd
  if ! command -v micromamba >/dev/null; then
    echo "Without micromamba, PoCL 6 and 7 and Intel's CPU runtime are left out." >&2
    return
  fi
  local entry prefix
  for entry in pocl6:pocl=6 pocl7:pocl=7 intel:intel-opencl-rt; do
    prefix=$root/build/drivers/${entry%:*}
    [[ -d $prefix/etc/OpenCL/vendors ]] || micromamba create --quiet --yes -p "$prefix" -c conda-forge "${entry#*:}"
  done
}

# The tests of suspension use Debian's oldest Clang, and this one.
install_newest_clang() {
  local prefix=$root/build/drivers/newest-clang
  if [[ -x $prefix/bin/clang ]] || ! command -v micromamba >/dev/null; then return; fi
  micromamba create --quiet --yes -p "$prefix" -c conda-forge clang=23
}

# configure PRESET [CMAKE OPTION...]
configure() {
  unpack_packages libboost1.81-dev
  cmake -S "$root" --preset "$@" --log-level=WARNING
}

# compile PRESET [TARGET...]; without targets, all that the preset has.
compile() {
  local preset=$1
  shift
  (cd "$root" && cmake --build --preset "$preset" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" \
    ${1:+--target} "$@")
}
