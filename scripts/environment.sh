# shellcheck shell=bash
# Local conda-forge environments, made without root. Sourced from the top of the checkout.

micromamba_url=https://github.com/mamba-org/micromamba-releases/releases/download/2.9.0-0/micromamba-linux-64
micromamba_sha256=366cd9cd8be14df1ab8ed50352a82111082a36686b2d389fdb79a92c3fafb3e3

say() { printf '%s\n' "$*" >&2; }

fail() {
  say "run: $*"
  exit 1
}

# fetch_micromamba PATH
fetch_micromamba() {
  local download=$1.download
  say "No micromamba, mamba or conda here. Fetching $micromamba_url"
  mkdir -p "$(dirname "$1")"
  if command -v curl >/dev/null; then
    curl --fail --silent --show-error --location --retry 3 --output "$download" "$micromamba_url"
  elif command -v wget >/dev/null; then
    wget --no-verbose --output-document "$download" "$micromamba_url"
  else
    fail "fetching micromamba needs curl or wget"
  fi || fail "could not fetch micromamba; install micromamba, mamba or conda and try again"
  if [[ $(sha256sum <"$download") != "$micromamba_sha256 "* ]]; then
    rm "$download"
    fail "the fetched micromamba does not have the SHA-256 checksum $micromamba_sha256"
  fi
  chmod +x "$download"
  mv "$download" "$1"
}

# Sets $installer. An initialised shell may know these programs only as functions, hence the two variables.
find_installer() {
  local fetched=$PWD/.env-micromamba/micromamba
  for installer in micromamba "${MAMBA_EXE:-mamba}" "${CONDA_EXE:-conda}"; do
    if command -v "$installer" >/dev/null; then return; fi
  done
  [[ -x $fetched ]] || fetch_micromamba "$fetched"
  export MAMBA_ROOT_PREFIX=${MAMBA_ROOT_PREFIX:-$PWD/.env-micromamba}
  installer=$fetched
}

# pip_install FOLDER ARGUMENT...
pip_install() { "$1/bin/python" -m pip install --quiet --no-compile --root-user-action ignore "${@:2}" >&2; }

# ensure_environment FILE FOLDER
# Makes the environment anew if FILE has changed, the checkout has moved, or the last attempt did not finish.
ensure_environment() {
  local prefix=$PWD/$2 wanted installer packages wheels
  wanted=$prefix$'\n'$(<"$1")
  if [[ -f $prefix/made-from && $(<"$prefix/made-from") == "$wanted" ]]; then return; fi
  [[ $(uname -sm) == "Linux x86_64" ]] || fail "Warpdex builds on x86-64 Linux, and this is $(uname -sm)"
  [[ $PWD != *[[:space:]]* ]] || fail "conda-forge's compilers need a checkout whose path has no spaces"
  find_installer
  say "Installing $1 into $2/ with ${installer##*/}"
  rm -rf "$prefix"
  # The three installers read an environment file differently, and agree on a list of packages.
  mapfile -t packages < <(sed -nE '/^dependencies:/,$ s/^  - *([^ #:]+)( .*)?$/\1/p' "$1")
  mapfile -t wheels < <(sed -nE '/^  - pip:/,$ s/^    +- *([^ #]+).*/\1/p' "$1")
  "$installer" create --prefix "$prefix" --yes --quiet --override-channels --channel conda-forge \
    "${packages[@]}" >&2 || fail "${installer##*/} could not install $1"
  if ((${#wheels[@]} > 0)); then
    pip_install "$prefix" "${wheels[@]}" || fail "pip could not install its part of $1"
  fi
  printf '%s\n' "$wanted" >"$prefix/made-from"
}

cuda_folder() { .env/bin/python -c 'import sysconfig; print(sysconfig.get_path("purelib") + "/nvidia/cu13")'; }

# Puts the compilers and libraries of environment.yml in place of any that the caller's shell names.
use_toolchain() {
  ensure_environment environment.yml .env
  unset CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CUDAFLAGS CUDAARCHS NVCC_PREPEND_FLAGS NVCC_APPEND_FLAGS
  local cuda
  cuda=$(cuda_folder)
  export PATH=$cuda/bin:$PWD/.env/bin:$PATH CONDA_PREFIX=$PWD/.env
  export CC=x86_64-conda-linux-gnu-gcc CXX=x86_64-conda-linux-gnu-g++
  export CUDACXX=$cuda/bin/nvcc CUDAHOSTCXX=$CXX
  export CMAKE_PREFIX_PATH=$PWD/.env CUDAToolkit_ROOT=$cuda
}

# Installs Python and what its tests need, and adds the module to the targets of build/.
use_python() {
  ensure_environment tests/python/environment.yml .env-python
  cmake --log-level=WARNING -B build -DWARPDEX_PYTHON=ON -DPython_EXECUTABLE="$PWD/.env-python/bin/python" >&2
}

# Prints the CUDA architectures of this machine's GPUs. Without any that nvcc knows it prints the oldest,
# whose PTX runs on them all with a driver that is as new as nvcc.
gpu_architectures() {
  local present
  present=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | tr -d '. ' | sort -u |
    grep -Fxf <(nvcc --list-gpu-code | sed 's/^sm_//') | paste -sd ';') || true
  echo "${present:-75}"
}

# configure FOLDER [CMAKE_OPTION...]
# Later changes to the folder's options, made with cmake itself, last until the environment is made anew.
configure() {
  local folder=$1
  shift
  if [[ $folder/build.ninja -nt .env/made-from ]]; then return; fi
  cmake --fresh --log-level=WARNING -S . -B "$folder" -G Ninja \
    -DCMAKE_CUDA_ARCHITECTURES="$(gpu_architectures)" "$@" >&2
}

# configure_sanitized FOLDER SANITIZERS COMPILER_FLAGS [CMAKE_OPTION...]
configure_sanitized() {
  configure "$1" -DWARPDEX_SANITIZE="$2" -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS_DEBUG="$3" \
    -DCMAKE_CUDA_ARCHITECTURES=75-virtual -DCMAKE_CUDA_FLAGS_DEBUG= "${@:4}"
}

# Prints the options with which clang finds the C and C++ libraries of environment.yml.
clang_options() {
  local gcc
  gcc=$(dirname "$(.env/bin/x86_64-conda-linux-gnu-g++ -print-libgcc-file-name)")
  echo "--gcc-install-dir=$gcc --sysroot=$PWD/.env/x86_64-conda-linux-gnu/sysroot -isystem$PWD/.env/include" \
    -Wno-unknown-warning-option
}
