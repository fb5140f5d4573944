#!/usr/bin/env bash
# Times the server: single searches, batches, searches under writes, and durable bulk indexing.
#
#   bench/http/measure.sh INDEX corpus.jsonl queries.tsv [SERVE_OPTION...]
#
# INDEX is built from the corpus with --preset anserini and its documents stored. It is copied, not changed.
# BUILD names the folder of the programs, and CONNECTIONS how many clients search at once.
set -euo pipefail
index=${1:?usage: measure.sh INDEX corpus.jsonl queries.tsv [SERVE_OPTION...]} corpus=$2 queries=$3
build=${BUILD:-build} connections=${CONNECTIONS:-512}

folder=$(mktemp -d "$(dirname "$index")/measure-XXXXXX")
trap 'kill $(jobs -p) 2>/dev/null || true; wait; rm -rf "$folder"' EXIT
cp -r --reflink=auto "$index" "$folder/passages"
sync -f "$folder"
"$build/warpdex" serve "$folder" --port 0 "${@:4}" 2>"$folder/_log" &
server=$!
until port=$(sed -nE 's/.*listening on [^ ]*:([0-9]+) .*/\1/p' "$folder/_log") && [[ $port ]]; do
  kill -0 "$server" 2>/dev/null || { cat "$folder/_log"; exit 1; }
  sleep 0.1
done

metrics() {
  exec 3<>"/dev/tcp/127.0.0.1/$port"
  printf 'GET /_metrics HTTP/1.0\r\nHost: localhost\r\n\r\n' >&3
  sed -nE 's/^warpdex_((queries_total|batches_total|segments).*)/\1/p' <&3 | tr -d '"' | paste -sd ' '
}
ticks() { awk '{print $14 + $15, $15}' "/proc/$server/stat"; }

# load LABEL ARGUMENT...
load() {
  local line before after started=$EPOCHREALTIME
  before=$(ticks)
  line=$("$build/http_load" "${@:2}" --port "$port")
  after=$(ticks)
  printf '%-36s %s\n' "$1" "$line"
  echo "$before $after $started $EPOCHREALTIME" |
    awk '{printf "    server: %.1f cores, %.1f in the kernel; ", ($3-$1)/100/($6-$5), ($4-$2)/100/($6-$5)}'
  metrics
}
# search LABEL [ARGUMENT...]: later arguments override the ones here.
search() {
  load "$1" search "$queries" --field contents --connections "$connections" --threads 4 --warm-up 1 --seconds 3 "${@:2}"
}

search "_search, first use" --lean
search "_search, no _source or total" --lean
search "_search, defaults"
search "_search, one connection" --lean --connections 1 --seconds 1 --warm-up 0.2
load "_batch of 10,000" batch "$queries" --group 10000 --connections 4 --threads 4 --warm-up 1 --seconds 3

# These replace documents, which costs more than adding them.
load "  the writes, 100 to a request" bulk "$corpus" --lines 50000 --group 100 --rate 10000 --connections 8 \
  --threads 8 --seconds 4.5 &
writer=$!
search "_search under 10,000 writes/s" --lean
wait "$writer"

load "_bulk of 5,000, durable" bulk "$corpus" --index fresh --create --lines 3000000 --group 5000 \
  --connections 16 --threads 4 --seconds 10
grep ERROR "$folder/_log" || true
