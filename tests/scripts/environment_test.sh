#!/usr/bin/env bash
# Tests set-up against a mock release and mock installers, on a PATH that holds no real one.
set -euo pipefail
library=$PWD/scripts/environment.sh
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset MAMBA_EXE CONDA_EXE

mkdir tools
for tool in bash chmod curl dirname grep mkdir mv paste rm sed sha256sum sort tr uname; do
  if ! command -v "$tool" >/dev/null; then
    echo "skipped: no $tool"
    exit 77
  fi
  ln -s "$(command -v "$tool")" tools/
done
cat >release <<'END'
#!/usr/bin/env bash
echo "${0##*/}" >>calls
[[ ! -e broken && $* == "create --prefix $PWD/.env "*" conda-forge one=1 two>=2,<3" ]] && mkdir -p "$3/bin" &&
  printf '%s\n' '#!/usr/bin/env bash' 'echo "$*" >wheels; [[ ! -e no-wheels ]]' >"$3/bin/python" && chmod +x "$3/bin/python"
END
chmod +x release
release_sha256=$(sha256sum release | cut -d ' ' -f 1)
printf '%s\n' "channels:" "  - conda-forge" "dependencies:" "  - one=1  # Why" "  - two>=2,<3" \
  "  - pip:" "      - three==3.*  # Why" >environment.yml

# with_library CODE: runs it in a shell of its own, with the mock release in place of the official one.
with_library() {
  PATH=$scratch/tools bash -euo pipefail -c "source '$library'
    micromamba_url=file://$scratch/release micromamba_sha256=$release_sha256
    $1" 2>&1 || echo "status $?"
}

# expect WHAT ACTUAL PATTERN
expect() {
  # shellcheck disable=SC2053
  if [[ $2 != $3 ]]; then
    echo "FAILED: $1: got '$2'"
    exit 1
  fi
}

ensure="ensure_environment environment.yml .env"
calls() { paste -sd ' ' calls; }

expect "a wrong checksum stops set-up" "$(with_library "micromamba_sha256=0; $ensure")" "*checksum*status 1"
expect "nothing unverified is kept or run" "$(find .env-micromamba -type f)$(find . -name calls)" ""
expect "a failed download is explained" "$(with_library "micromamba_url+=.gone; $ensure")" "*could not fetch*status 1"

expect "the release is fetched" "$(with_library "$ensure")" "*Fetching*with micromamba"
expect "a finished environment is kept" "$(with_library "$ensure")" ""
expect "one install so far" "$(calls)" "micromamba"
expect "pip gets its part" "$(<wheels)" '-m pip install * ignore three==3.[*]'

echo "# Changed" >>environment.yml
touch broken
expect "a changed file is installed, without fetching again" "$(with_library "$ensure")" "Installing*status 1"
mv broken no-wheels
expect "pip's failure is one too" "$(with_library "$ensure")" "*pip could not*status 1"
rm no-wheels
expect "a failed install is tried again" "$(with_library "$ensure")" "Installing*with micromamba"

rm calls
for installer in conda mamba micromamba; do
  cp release "tools/$installer"
  rm -r .env .env-micromamba 2>/dev/null || true
  expect "$installer is used" "$(with_library "$ensure")" "Installing*with $installer"
done
expect "each installer ran once" "$(calls)" "conda mamba micromamba"

nvcc='nvcc() { printf "sm_%s\n" 75 86 90; }'
expect "no GPU" "$(with_library "$nvcc; gpu_architectures")" "75"
expect "GPUs of several ages" \
  "$(with_library "$nvcc; nvidia-smi() { printf '%s\n' 9.0 6.1 8.6 9.0; }; gpu_architectures")" "86;90"
echo "passed"
