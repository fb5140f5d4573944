"""Times sparse_dot_topn on every core: sparse_join.py NAMES.

The product is timed for the first 10,000 left rows. A join is that and their share of weighing the n-grams,
which is done as in bench/join.
"""

import os
import sys
import time
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sparse_dot_topn import sp_matmul_topn
from timing import DIGEST_QUERIES, report

K = 10


def trigrams(name: str) -> list[str]:
    padded = f"  {name.strip().lower()}  "
    return [padded[start : start + 3] for start in range(len(padded) - 2)]


def main() -> None:
    names = Path(sys.argv[1]).read_text().splitlines()[1:]
    started = time.perf_counter()
    rows = TfidfVectorizer(analyzer=trigrams, dtype=np.float32).fit_transform(names)
    columns = rows.T.tocsr()
    sample = rows[:10_000]
    weighing = (time.perf_counter() - started) * sample.shape[0] / len(names)
    started = time.perf_counter()
    best = sp_matmul_topn(sample, columns, top_n=K + 1, sort=True, n_threads=os.cpu_count())
    seconds = time.perf_counter() - started
    digest = best[:DIGEST_QUERIES].sum(dtype=np.float64) - DIGEST_QUERIES  # Each row finds itself too.
    report("cosine join", sample.shape[0] / (weighing + seconds), "names/s", digest)
    report("cosine join, product alone", sample.shape[0] / seconds, "names/s")


if __name__ == "__main__":
    main()
