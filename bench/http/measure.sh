#!/usr/bin/env bash
# Times the server: single searches, batches, searches under writes, and durable bulk indexing.
#
#   bench/http/measure.sh INDEX corpus.jsonl queries.tsv [SERVE_OPTION...]
#
# INDEX is built from the corpus with --preset anserini and its documents stored. It is left as it is.
# PARTS chooses among "search batch writes bulk", CONNECTIONS is how many clients search at once, and BUILD
# names the folder of the programs.
set -euo pipefail
index=${1:?usage: measure.sh INDEX corpus.jsonl queries.tsv [SERVE_OPTION...]} corpus=$2 queries=$3
parts=${PARTS:-search batch writes bulk} connections=${CONNECTIONS:-512}
folder=$(mktemp -d "$(dirname "$index")/measure-XXXXXX")
# shellcheck source=bench/http/common.sh
source "$(dirname "$0")/common.sh"

cp -rl "$index" "$folder/passages" # No file of an index is ever changed in place.
start_warpdex "${@:4}"

report() {
  load "$@"
  echo "    so far: $(call GET /_metrics | sed -nE 's/^warpdex_(queries_total|batches_total|segments)/\1/p' | xargs)"
}

# search LABEL [ARGUMENT...]: later arguments override the ones here.
search() {
  report "$1" search "$queries" --field contents --connections "$connections" --threads 4 --warm-up 0.5 \
    --seconds 3 "${@:2}"
}

if [[ $parts == *search* ]]; then
  search "_search, no _source or total" --lean --warm-up 1.5
  search "_search, defaults" --warm-up 1.5
  search "_search, one connection" --lean --connections 1 --seconds 1
fi
if [[ $parts == *batch* ]]; then
  report "_batch of 10,000" batch "$queries" --group 10000 --connections 4 --threads 4 --warm-up 0.5 --seconds 2
fi
if [[ $parts == *writes* ]]; then
  search "_search, before the writes" --lean
  # These replace documents, which costs more than adding them.
  load "  the writes, 100 to a request" bulk "$corpus" --lines 60000 --group 100 --rate 10000 --connections 16 \
    --threads 16 --seconds 6 &
  writer=$!
  search "_search under 10,000 writes/s" --lean --seconds 5
  wait "$writer"
fi
if [[ $parts == *bulk* ]]; then
  report "_bulk of 5,000, durable" bulk "$corpus" --index fresh --create --lines 3000000 --group 5000 \
    --connections 16 --threads 4 --seconds 10
fi
grep ERROR "$folder/_log" || true
kill -9 "$server" # Its last merges would only be thrown away.
disown "$server"
