# shellcheck shell=bash
# The stages of .ci/run. Every build is a unity build with warnings as errors, optimised only where speed matters.
# Only release, sanitizers, threads, fuzz, tidy and includes build the C API.

out=$PWD/build-ci
shared=$PWD/../shared

# usage: conda_prefix NAME MICROMAMBA_ARGUMENT...
# Installs packages of conda-forge into the user's cache, once, and prints their prefix.
conda_prefix() {
  local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/$1
  [[ -d $prefix/include ]] || micromamba create -y -q -p "$prefix" -c conda-forge "${@:2}" >&2 || return
  echo "$prefix"
}

install_for() {
  local packages=("${build_packages[@]}") stage
  for stage in "$@"; do
    case $stage in
      mpi | tidy | includes) packages+=(libopenmpi-dev) ;;&
      release | interop | conformance | mpi | big_endian | tidy | includes)
        packages+=(hdf5-tools python3-h5py)
        HDF5_REFERENCE=${HDF5_REFERENCE:-$("$shared/reference-env")}
        export HDF5_REFERENCE
        ;;&
      release | sanitizers | fuzz | tidy | includes)
        .ci/blosc2-prefix "${HDF5_REFERENCE:-$("$shared/reference-env")}" "$out/blosc2"
        ;;&
      release)
        HDF5_REFERENCE_310=${HDF5_REFERENCE_310:-$(conda_prefix hdf5-reference-1.14 hdf5=1.14)}
        HIGHFIVE_PREFIX=${HIGHFIVE_PREFIX:-$(conda_prefix highfive --no-deps highfive=3)}
        export HDF5_REFERENCE_310 HIGHFIVE_PREFIX
        ;;
      clients_310)
        CLIENTS_310=${CLIENTS_310:-$(conda_prefix hdf5-clients-1.14 hdf5=1.14 r-hdf5r libmatio octave)}
        ;;
      mpi) packages+=(openmpi-bin libhdf5-openmpi-dev) ;;
      remote)
        REMOTE_PREFIX=${REMOTE_PREFIX:-$(conda_prefix slab5-remote python=3.11 minio-server dask-core distributed \
          xarray 'zarr>=3' fsspec aiohttp h5py)}
        export REMOTE_PREFIX
        ;;
      interop) packages+=(libvbz-hdf-plugin0 netcdf-bin python3-netcdf4 python3-xarray) ;;
      x86_64_v3) packages+=(qemu-user) ;;
      aarch64) mapfile -t -O "${#packages[@]}" packages < <(cross_packages aarch64) ;;
      style) packages+=(git clang-format shellcheck flake8 mypy) ;;
      sanitizers | threads | fuzz) packages+=(clang libclang-rt-dev lld) ;;
      minimal) packages+=(clang lld) ;;
      profile) packages+=(clang lld python3-h5py) ;;
      tidy | includes) packages+=(clang clang-tidy lld) ;;
      big_endian) mapfile -t -O "${#packages[@]}" packages < <(cross_packages s390x) ;;
      cortex_m4) packages+=(gcc-arm-none-eabi libstdc++-arm-none-eabi-picolibc qemu-system-arm python3-h5py) ;;
      minsize) packages+=(valgrind) ;;
      consumer) packages+=(git cmake) ;;
    esac
  done
  install_packages "${packages[@]}"
}

# usage: configure NAME [MESON_OPTION...]
configure() {
  [[ -f $out/$1/build.ninja ]] || meson setup "$out/$1" --unity=on -Dwerror=true -Dbuildtype=plain "${@:2}"
  ninja -C "$out/$1" build.ninja
}

# LLD links a program with sanitizers several times as fast as the default linker.
with_clang() {
  CXX=clang++ CXX_LD=lld "$@"
}

# Debian has no Blosc2, so it comes from conda-forge, with libhdf5's plugins.
with_blosc2() {
  PKG_CONFIG_PATH=$out/blosc2/lib/pkgconfig "$@"
}

# usage: run_tests NAME [MESON_TEST_ARGUMENT...]
run_tests() {
  meson test -C "$out/$1" --print-errorlogs "${@:2}"
  show_counts "$1"
}

show_counts() {
  grep -ah '^\[  PASSED  \]' "$out/$1"/meson-logs/testlog*.txt
}

# The README's command: GCC, optimised, every feature.
stage_release() {
  SLAB5_BUILD=$out/release with_blosc2 tools/bootstrap test -Dwerror=true -Dauto_features=enabled
  show_counts release
  SLAB5_BUILD=$out/release tools/bootstrap demo
}

# This and the next two use the release stage's build.
stage_interop() {
  SLAB5_BUILD=$out/release "$HDF5_REFERENCE/bin/python" -m unittest discover -s tests/interop
}

# Cases run side by side, and h5dump locks the target of an external reference for writing. If another case has that
# file open, h5dump silently prints NULL in place of the target.
stage_conformance() {
  export HDF5_USE_FILE_LOCKING=FALSE
  local options=("$out/release/tools/slab5" --known tests/interop/known_differences.txt) check status=0
  for check in values bytes write edit; do "$shared/conformance" "$check" "${options[@]}" || status=1; done
  "$shared/conformance" handoff "${options[@]}" --only producers/ || status=1
  return "$status"
}

# Unchanged clients of libhdf5 on the release stage's C API: three suites whole, and a sample of the two largest.
stage_clients() {
  local options=("$out/release/capi" --known tests/capi/known_differences.txt) part status=0
  "$shared/clients" "${options[@]}" h5py netcdf hdf5plugin || status=1
  "$shared/clients" "${options[@]}" tools --only producers/ || status=1
  for part in test_attributes test_links test_vlarray; do
    "$shared/clients" "${options[@]}" pytables --only "$part" || status=1
  done
  return "$status"
}

# hdf5r, matio, Octave and libhdf5's C++ and Fortran libraries on that build's ABI of 1.14. They take 3 GB to install,
# so it runs only when it is named.
stage_clients_310() {
  tests/capi/clients_310/check.py "$out/release/tools/slab5" "$CLIENTS_310"
}

# The release stage's tool and C API against MinIO and servers that fail, and Zarr and Dask on its index. All on loopback.
stage_remote() {
  SLAB5_BUILD=$out/release AWS_EC2_METADATA_DISABLED=true no_proxy=127.0.0.1 \
    "$REMOTE_PREFIX/bin/python" -m unittest discover -s tests/remote
}

# The files and the example programs of each release, against the release stage's build as it is installed.
stage_released() {
  local prefix=$out/installed
  rm -rf "$prefix"
  meson configure "$out/release" --prefix="$prefix" --libdir=lib
  meson install -C "$out/release" --quiet
  cp "$out/blosc2/lib/pkgconfig/blosc2.pc" "$prefix/lib/pkgconfig"
  "$shared/released/check" "$prefix"
}

# Adds the libraries for MPI to the release stage's build, which has shown that it needs none.
stage_mpi() {
  meson configure "$out/release" -Dmpi=enabled
  with_blosc2 ninja -C "$out/release"
  SLAB5_BUILD=$out/release PYTHONPATH=tests/interop "$HDF5_REFERENCE/bin/python" -m unittest discover -s tests/mpi
}

# With zlib in place of libdeflate. The libraries have no RTTI, which the vptr check needs.
stage_sanitizers() {
  with_blosc2 with_clang configure sanitizers -Db_sanitize=address,undefined -Db_lundef=false -Dlibdeflate=disabled \
    -Dcpp_args='-gline-tables-only -fno-sanitize=vptr,function -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS'
  run_tests sanitizers
}

stage_threads() {
  with_clang configure threads -Db_sanitize=thread -Db_lundef=false -Dcpp_args=-gline-tables-only
  TSAN_OPTIONS=halt_on_error=1 run_tests threads --suite threads
}

# The same inputs each time, and no limit that depends on the machine's load.
stage_fuzz() {
  rm -rf "$out/fuzz/corpus"
  SLAB5_FUZZ_BUILD=$out/fuzz with_blosc2 with_clang tests/fuzz/run -seed=1 -runs=1500 -max_total_time=0 -timeout=120
}

stage_minimal() {
  with_clang configure minimal -Dauto_features=disabled -Dzlib=disabled -Dfavour=size -Dtests=enabled
  run_tests minimal
}

# The logger profile, with only what the check of a file needs besides.
stage_profile() {
  with_clang configure profile --native-file config/logger.ini --native-file tests/profile/tested.ini
  run_tests profile
  ninja -C "$out/profile" tests/profile/peer
  /usr/bin/python3 tests/profile/with_libhdf5.py "$out/profile/tests/profile/peer"
}

stage_read_only() {
  configure read_only -Dwrite=false
  run_tests read_only
}

# The tests on s390x, and then libhdf5's verdict on the files written there.
stage_big_endian() {
  export SLAB5_BUILD=$out/big_endian
  cross/test s390x --no-suite headers
  show_counts big_endian
  ninja -C "$SLAB5_BUILD" tests/interop/model_editor
  MESON_EXE_WRAPPER=qemu-s390x "$HDF5_REFERENCE/bin/python" -m unittest discover -s tests/interop \
    -k test_examples -k test_demo -k test_copy -k ModelTest.test_sec2 -k scaleoffset -k nbit
}

# The codecs and conversions where the compiler fuses multiplications and additions. No stored byte may change.
stage_x86_64_v3() {
  configure x86_64_v3 -Dcapi=disabled -Doptimization=2 -Dcpp_args=-march=x86-64-v3 -Dunity_size=99
  local emulator=(--wrapper 'qemu-x86_64 -cpu max')
  [[ $(ld.so --help) != *'x86-64-v3 (supported'* ]] || emulator=()
  run_tests x86_64_v3 "${emulator[@]}" filter convert
}

stage_aarch64() {
  SLAB5_BUILD=$out/aarch64 cross/test aarch64
  show_counts aarch64
}

# These two also use the release stage's tool.
stage_cortex_m4() {
  local programs
  for programs in profile c cortex-m4; do
    tests/embedded/measure "$programs" "$out/embedded"
    "$out/release/tools/slab5" check "$out/embedded/log.h5"
  done
}

stage_minsize() {
  tests/embedded/measure minsize "$out/embedded"
  "$out/release/tools/slab5" check "$out/embedded/smallest.h5"
}

stage_consumer() {
  tests/consumer/run
}

stage_style() {
  git ls-files -z '*.cpp' '*.hpp' 'capi/*.h' 'tests/capi/*.[ch]' | xargs -0 clang-format --dry-run -Werror
  git grep -lzE '^#(!/(usr/bin/env ba|bin/)sh| shellcheck)' | xargs -0 shellcheck -x
  git ls-files -z '*.py' | xargs -0 flake8
  # A directory at a time, since scripts in two of them may have one name.
  local directory
  for directory in $(git ls-files '*.py' | xargs dirname | sort -u); do
    mypy --cache-dir "$out/mypy" --ignore-missing-imports "$directory"/*.py
  done
}

# Over the unity units, which parse the standard library once for many files.
stage_tidy() {
  with_blosc2 with_clang configure tidy -Dlibhdf5="$HDF5_REFERENCE" -Dmpi=enabled
  run-clang-tidy -quiet -p "$out/tidy"
}

# A user's build is no unity build by default.
stage_includes() {
  with_blosc2 with_clang configure tidy -Dlibhdf5="$HDF5_REFERENCE" -Dmpi=enabled
  .ci/compile_alone.py "$out/tidy"
}
