#!/usr/bin/env bash
# Times durable bulk indexing and `_search` on OpenSearch and then on Warpdex's CPU driver, with the same requests.
#
#   OPENSEARCH_JAVA_OPTS="-Xms4g -Xmx4g" tests/conformance/with-opensearch .env-conformance \
#     bench/http/compare.sh corpus.jsonl queries.tsv
#
# The files come from make_passages, and `./run conformance` installs OpenSearch. Both servers get one shard, the
# english analyzer, no positions, stored documents and a sync before each answer. Each is warmed up before it is
# timed, and searched as one segment.
set -euo pipefail
corpus=${1:?usage: compare.sh corpus.jsonl queries.tsv} queries=$2
port=${WARPDEX_OPENSEARCH_PORT:?run this under with-opensearch}
build=$(dirname "$0")/../../build
connections=$((4 * $(nproc)))
folder=$(mktemp -d)
trap 'kill $(jobs -p) 2>/dev/null || true; wait; rm -rf "$folder"' EXIT

# succeed METHOD PATH
succeed() {
  exec 3<>"/dev/tcp/127.0.0.1/$port"
  printf '%s %s HTTP/1.0\r\nHost: localhost\r\n\r\n' "$1" "$2" >&3
  [[ $(cat <&3) == "HTTP/1."?" 200"* ]] || { echo "$* failed" >&2; exit 1; }
}

# load NAME ARGUMENT...
load() { "$build/bench/http_load" "${@:2}" --port "$port" --name "$1" | sed -n 1p; }

# measure NAME ROUNDS_OF_WARM_UP
measure() {
  local bulk=(bulk "$corpus" --create --group 5000 --connections "$connections" --lines 100000000 --seconds 600)
  local search=(search "$queries" --connections "$connections" --seconds 5) round
  load "  warming up" "${bulk[@]}" --index warm-up
  succeed DELETE /warm-up
  load "$1, _bulk" "${bulk[@]}"
  succeed POST '/passages/_forcemerge?max_num_segments=1'
  succeed POST /passages/_refresh
  # One connection leaves cores free for a just-in-time compiler. The rates show when it has finished.
  for ((round = 0; round < $2; ++round)); do
    load "  warming up" "${search[@]}" --connections 1 --seconds 10
    load "  warming up, no _source" "${search[@]}" --connections 1 --lean
  done
  load "$1, _search" "${search[@]}"
  load "$1, no _source or total" "${search[@]}" --lean
  succeed DELETE /passages
}

measure OpenSearch "${ROUNDS:-12}"
"$build/warpdex" serve "$folder" --port 0 --device cpu 2>"$folder/_log" &
until port=$(sed -nE 's/.*listening on [^ ]*:([0-9]+) .*/\1/p' "$folder/_log") && [[ $port ]]; do
  kill -0 $! || { cat "$folder/_log" >&2; exit 1; }
  sleep 0.1
done
measure Warpdex 1
