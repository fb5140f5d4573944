"""usage: python_search.py INDEX QUERIES.tsv gpu|cpu MOST_QUERIES K...

Times free text as bench/search does, so the difference between the two is what Python adds.
"""

import statistics
import sys
import timeit
from functools import partial

import warpdex

RUNS = 5
LONE_QUERIES = 500


def main() -> None:
    with open(sys.argv[2]) as file:
        queries = [line.rstrip("\n").split("\t")[1] for line in file][: int(sys.argv[4])]
    index = warpdex.Index.open(sys.argv[1], sys.argv[3])
    index.warm_up()
    for k in map(int, sys.argv[5:]):
        batch = timeit.repeat(partial(index.search, queries, k, progress=False), number=1, repeat=1 + RUNS)[
            1:
        ]
        lone = [timeit.Timer(partial(index.search, query, k)).timeit(1) for query in queries[:LONE_QUERIES]]
        rate = len(queries) / statistics.median(batch)
        print(f"k={k:<5} {rate:9.0f} queries/s; lone query: median {statistics.median(lone) * 1e6:.0f} us")


if __name__ == "__main__":
    main()
