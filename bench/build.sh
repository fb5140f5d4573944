#!/usr/bin/env bash
# Measures the builder on the stand-in collection: the whole process, synced to disk.
#
#   bench/build.sh FOLDER [PASSAGES...] [-- OPTIONS OF warpdex index]
#
# FOLDER keeps the generated collections between runs. The default size is MS MARCO's, 8841823. For each size
# and kind of index this prints the time of each phase, the peak memory, what `dd conv=fsync` takes for as many
# bytes as the index has, and the time to open it and answer one query on each device.
set -euo pipefail

build=${BUILD:-$(dirname "$0")/../build}
folder=${1:?usage: bench/build.sh FOLDER [PASSAGES...] [-- OPTIONS]}
shift
sizes=()
while (($# > 0)) && [[ $1 != -- ]]; do
  sizes+=("$1")
  shift
done
shift || true
TIMEFORMAT='%3R s (%1U s user, %1S s system)'

for size in "${sizes[@]:-8841823}"; do
  data=$folder/passages-$size
  [[ -s $data/qrels.tsv ]] || "$build/bench/make_passages" "$data" "$size"
  sync
  index=$folder/index
  query=$(head -n 1 "$data/queries.tsv" | cut -f 2)
  for kind in "--no-store --no-positions" ""; do
    echo "== $size passages, ${kind:-with documents and positions} $*"
    rm -rf "$index"
    # shellcheck disable=SC2086 # The kind is a list of options.
    time "$build/warpdex" index "$data/corpus.jsonl" -o "$index" --preset anserini --timings $kind "$@"
    "$build/warpdex" info "$index"
    for device in cpu gpu; do
      echo "open and first query, $device:"
      time "$build/warpdex" search "$index" "$query" --device $device >/dev/null || true
    done
    echo "dd:"
    time dd if=/dev/zero of="$folder/zeroes" bs=1M count="$(du -sm "$index" | cut -f 1)" conv=fsync status=none
    rm "$folder/zeroes"
  done
  rm -rf "$index"
done 2>&1
