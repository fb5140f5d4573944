"""usage: python_search.py INDEX QUERIES.tsv gpu|cpu MOST_QUERIES K...

Times free text as bench/search does, so the difference between the two is what Python adds.
"""

import statistics
import sys
import time

import warpdex

RUNS = 5
LONE_QUERIES = 500


def seconds_of(index: warpdex.Index, queries: str | list[str], k: int) -> float:
    start = time.perf_counter()
    index.search(queries, k)
    return time.perf_counter() - start


def main() -> None:
    with open(sys.argv[2]) as file:
        queries = [line.rstrip("\n").split("\t")[1] for line in file][: int(sys.argv[4])]
    index = warpdex.Index.open(sys.argv[1], sys.argv[3])
    index.warm_up()
    for k in map(int, sys.argv[5:]):
        batch = [seconds_of(index, queries, k) for _ in range(1 + RUNS)][1:]
        lone = [seconds_of(index, query, k) for query in queries[:LONE_QUERIES]]
        rate = len(queries) / statistics.median(batch)
        print(f"k={k:<5} {rate:9.0f} queries/s; lone query: median {statistics.median(lone) * 1e6:.0f} us")


if __name__ == "__main__":
    main()
