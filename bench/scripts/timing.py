"""What the scripts share. They time as bench/timing.hpp does, and print the same lines."""

import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

DIGEST_QUERIES = 100
LONE_QUERIES = 500
MOST_HITS = 100_000_000


def report(measure: str, value: float, unit: str, *digest: float) -> None:
    print(measure, value, unit, *digest, sep="\t", flush=True)


def read_queries(path: str) -> list[str]:
    return [line.partition("\t")[2] for line in Path(path).read_text().split("\n") if line]


def seconds_of(work: Callable[..., Any], *arguments: Any) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def rate_of(search: Callable[[list[Any], int], Any], queries: list[Any], k: int) -> float:
    """Queries a second: the median of at least three runs, each of as many as take about a second."""
    count, most = min(len(queries), DIGEST_QUERIES), min(len(queries), MOST_HITS // k)
    search(queries[:count], k)
    while seconds_of(search, queries[:count], k) < 0.5 and count < most:
        count = min(3 * count, most)
    runs: list[float] = []
    while len(runs) < 3 or sum(runs) < 1:
        runs.append(seconds_of(search, queries[:count], k))
    return count / statistics.median(runs)
