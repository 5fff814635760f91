# shellcheck shell=bash
# Installs Debian packages, for tools/bootstrap, cross/test and .ci/run.

# The library needs only the first five.
# shellcheck disable=SC2034 # For the scripts that source this one.
build_packages=(g++ meson ninja-build pkgconf zlib1g-dev nlohmann-json3-dev libgtest-dev
  libdeflate-dev libaec-dev libbz2-dev libblosc-dev liblz4-dev libzstd-dev libzfp-dev libstreamvbyte-dev
  libcurl4-openssl-dev libeigen3-dev libxtensor-dev libpng-dev libpugixml-dev)

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Installs those that are missing. On another system it names them and goes on, since Meson says what it cannot find.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This needs your system's counterparts of these Debian packages: $*" >&2
    return
  fi
  local package missing=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing ${missing[*]}" >&2
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o Acquire::Retries=3 -o DPkg::Lock::Timeout=120)
  as_root "${apt[@]}" update
  as_root "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null
}

# usage: cross_packages s390x|aarch64|i686|mingw
cross_packages() {
  printf '%s\n' g++ meson ninja-build pkgconf googletest
  case $1 in
    s390x) printf '%s\n' g++-s390x-linux-gnu qemu-user ;;
    aarch64) printf '%s\n' g++-aarch64-linux-gnu qemu-user ;;
    i686) printf '%s\n' g++-i686-linux-gnu ;;
    mingw) printf '%s\n' g++-mingw-w64-x86-64-posix libz-mingw-w64-dev wine wine64 ;;
  esac
}
