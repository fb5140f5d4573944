"""usage: python_bodies.py INDEX DEVICE FILE...

Times files of `kind<TAB>body`. Plain queries go as one batch, and the others through search_json on every
core.
"""

import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from timing import DIGEST_QUERIES, rate_of, read_queries, report

import warpdex


def main() -> None:
    index = warpdex.Index.open(sys.argv[1], sys.argv[2])
    index.warm_up()
    pool = ThreadPoolExecutor(len(os.sched_getaffinity(0)))

    def one_by_one(bodies: list[Any], _: int) -> list[Any]:
        return list(pool.map(index.search_json, bodies))

    for file in sys.argv[3:]:
        bodies = list(map(json.loads, read_queries(file)))
        if bodies[0].keys() - {"query", "track_total_hits"} or bodies[0]["track_total_hits"]:
            report(Path(file).name, rate_of(one_by_one, bodies, 10), "queries/s")
            continue
        queries = [body["query"] for body in bodies]
        digest = index.search(queries[:DIGEST_QUERIES], 10).scores.sum(dtype=float)
        report(Path(file).name, rate_of(index.search, queries, 10), "queries/s", digest)


if __name__ == "__main__":
    main()
