# shellcheck shell=bash
# What the server's benchmarks share. They set $folder, where the indexes go, before they source it.
folder=${folder:?}
build=${BUILD:-$(dirname "${BASH_SOURCE[0]}")/../../build}
trap 'kill $(jobs -p) 2>/dev/null || true; wait; rm -rf "$folder"' EXIT

# call METHOD PATH: prints the answer of the server at $port, with its head.
call() {
  exec 3<>"/dev/tcp/127.0.0.1/$port"
  printf '%s %s HTTP/1.0\r\nHost: localhost\r\n\r\n' "$1" "$2" >&3
  cat <&3
}

# start_warpdex [SERVE_OPTION...]: sets $server and $port.
start_warpdex() {
  "$build/warpdex" serve "$folder" --port 0 "$@" 2>"$folder/_log" &
  server=$!
  until port=$(sed -nE 's/.*listening on [^ ]*:([0-9]+) .*/\1/p' "$folder/_log") &&
    [[ $port && $(call GET /_ready) == *'"ready":true'* ]]; do
    kill -0 "$server" 2>/dev/null || { cat "$folder/_log" >&2; exit 1; }
    sleep 0.1
  done
}

# load LABEL ARGUMENT...
load() {
  local line
  line=$("$build/bench/http_load" "${@:2}" --port "$port" --server-pid "$server")
  printf '%-32s %s\n' "$1" "$line"
}
