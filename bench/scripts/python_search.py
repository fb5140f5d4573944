"""usage: python_search.py INDEX QUERIES.tsv DEVICE K...

Times queries as bench/search does, so the difference between the two is what Python adds. A .json.tsv file
has vectors.
"""

import json
import statistics
import sys

from timing import DIGEST_QUERIES, LONE_QUERIES, rate_of, read_queries, report, seconds_of

import warpdex


def main() -> None:
    queries = read_queries(sys.argv[2])
    if sys.argv[2].endswith(".json.tsv"):
        queries = list(map(json.loads, queries))
    index = warpdex.Index.open(sys.argv[1], sys.argv[3])
    index.warm_up()
    for k in map(int, sys.argv[4:]):
        digest = index.search(queries[:DIGEST_QUERIES], k).scores.sum(dtype=float)
        report(f"k={k}", rate_of(index.search, queries, k), "queries/s", digest)
        lone = [seconds_of(index.search, [query], k) for query in queries[:LONE_QUERIES]]
        report(f"k={k}: lone query, median", statistics.median(lone) * 1e6, "us")


if __name__ == "__main__":
    main()
