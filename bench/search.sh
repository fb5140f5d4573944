#!/usr/bin/env bash
# Times searches and joins through the library on seeded stand-ins, beside their peers.
#
#   bench/search.sh FOLDER [text|kinds|sparse|rows|names...]
#
# FOLDER keeps the data and indexes between runs. These variables change what runs:
#
#   DEVICES   "gpu cpu" by default
#   PERCENT   the share of each collection's full size, 100 by default
#   LUCENE    a conda environment with OpenSearch, for its Lucene and its JDK; ./run conformance makes .env-conformance
#   PYTHON    one with scikit-learn and sparse_dot_topn for names, and with CuPy, PyTorch and pyarrow for rows
set -euo pipefail

here=$(dirname "$0")
build=${BUILD:-$here/../build}
percent=${PERCENT:-100}
folder=${1:?usage: bench/search.sh FOLDER [text|kinds|sparse|rows|names...]}/$percent
shift
read -ra devices <<<"${DEVICES:-gpu cpu}"
passages=$((8841823 * percent / 100))

# index NAME INPUT [OPTION...]
index() { [[ -d $folder/$1 ]] || "$build/warpdex" index "$folder/$2" -o "$folder/$1" --no-store "${@:3}"; }

# search INDEX QUERIES QUERIES_ON_THE_GPU QUERIES_ON_THE_CPU K...
search() {
  for device in "${devices[@]}"; do
    "$build/bench/search" "$folder/$1" "$folder/$2" "$device" "$([[ $device == gpu ]] && echo "$3" || echo "$4")" "${@:5}"
  done
}

# lucene CORPUS QUERIES
lucene() {
  [[ ${LUCENE:-} ]] || return 0
  local jars="$LUCENE/libexec/opensearch/lib/*" jdk=$LUCENE/lib/jvm/bin
  [[ -d $folder/classes ]] || "$jdk/javac" -cp "$jars" -d "$folder/classes" "$here"/lucene/*.java
  local java=("$jdk/java" --add-modules jdk.incubator.vector --enable-native-access=ALL-UNNAMED -XX:+UseParallelGC
    -XX:MaxRAMPercentage=50 -cp "$folder/classes:$jars")
  [[ -d $folder/$1.lucene ]] || "${java[@]}" Indexer "$folder/$1" "$folder/$1.lucene"
  "${java[@]}" Searcher "$folder/$1.lucene" "$2" "${LUCENE_SECONDS:-5}"
}

text() {
  [[ -s $folder/qrels.tsv ]] || "$build/bench/make_passages" "$folder" "$passages"
  index text corpus.jsonl --preset anserini --no-positions
  search text queries.tsv 100000 5000 10 1000
  lucene corpus.jsonl <(cut -f 2 "$folder/queries.tsv" | sed 's/^/match\t0\t0\t/')
}

kinds() {
  [[ -s $folder/kinds.tsv ]] || "$build/bench/make_fields" "$folder" "$passages" 20000
  index kinds fields.jsonl --mapping "$here/fields.json" --k1 0.9 --b 0.4
  for device in "${devices[@]}"; do
    "$build/bench/queries" "$folder/kinds" "$folder/kinds.tsv" "$device" "$([[ $device == gpu ]] && echo 20000 || echo 1000)"
  done
  lucene fields.jsonl "$folder/kinds.tsv"
}

sparse() {
  [[ -s $folder/queries.csr ]] || "$build/bench/make_vectors" sparse "$folder" "$passages"
  index sparse docs.csr --memory 20G
  "$build/warpdex" info "$folder/sparse"
  search sparse queries.csr 10000 100 10 1000
}

rows() {
  [[ -s $folder/row-queries.csv ]] || "$build/bench/make_vectors" rows "$folder" $((40000 * percent))
  index rows rows.csv --format rows
  search rows row-queries.csv 10000 100 10
  [[ -z ${PYTHON:-} || ${devices[0]} != gpu ]] || "$PYTHON" "$here/peers/dense_table.py" "$folder"/{rows,row-queries}.csv
}

names() {
  local count=$((10000 * percent))
  [[ -s $folder/names.csv ]] || "$build/bench/make_vectors" names "$folder" "$count"
  for device in "${devices[@]}"; do "$build/bench/join" "$folder/names.csv" "$device" "$count" cosine; done
  [[ -z ${PYTHON:-} ]] || "$PYTHON" "$here/peers/sparse_join.py" "$folder/names.csv" "$count" 10000
}

(($# > 0)) || set -- text kinds sparse rows names
for cell; do
  echo "== $cell"
  case $cell in
    text) text ;;
    kinds) kinds ;;
    sparse) sparse ;;
    rows) rows ;;
    names) names ;;
    *) echo "there is no benchmark '$cell'" >&2 && exit 2 ;;
  esac
done
