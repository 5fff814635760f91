# shellcheck shell=bash
# Installs Debian packages, for tools/bootstrap and .ci/run.

# The library needs only the first five.
# shellcheck disable=SC2034 # For the scripts that source this one.
build_packages=(g++ meson ninja-build pkgconf zlib1g-dev nlohmann-json3-dev libgtest-dev
  libdeflate-dev libaec-dev libbz2-dev liblzf-dev libblosc-dev liblz4-dev libzstd-dev)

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
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# usage: install_for_cross s390x|i686|mingw
install_for_cross() {
  local packages=("g++-$1-linux-gnu" qemu-user)
  [[ $1 != mingw ]] || packages=(g++-mingw-w64-x86-64-posix libz-mingw-w64-dev wine wine64)
  install_packages meson ninja-build pkgconf googletest "${packages[@]}"
}
