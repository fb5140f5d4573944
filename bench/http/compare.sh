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
port=${WARPDEX_OPENSEARCH_PORT:?run this under with-opensearch} server=$WARPDEX_OPENSEARCH_PID
connections=$((4 * $(nproc)))
folder=$(mktemp -d)
# shellcheck source=bench/http/common.sh
source "$(dirname "$0")/common.sh"

succeed() { [[ $(call "$@") == "HTTP/1."?" 200"* ]] || { echo "$* failed" >&2; exit 1; }; }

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
start_warpdex --device cpu
measure Warpdex 1
