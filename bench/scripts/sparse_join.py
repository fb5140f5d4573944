"""Times sparse_dot_topn on every core: sparse_join.py NAMES MOST_ROWS SAMPLED_ROWS.

Only the product is timed, for a sample of the left rows, and scaled to all of them. The weights are those of
bench/join, so the mean scores compare.
"""

import os
import sys
import time
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sparse_dot_topn import sp_matmul_topn

K = 10


def trigrams(name: str) -> list[str]:
    padded = f"  {name.strip().lower()}  "
    return [padded[start : start + 3] for start in range(len(padded) - 2)]


def main() -> None:
    names = Path(sys.argv[1]).read_text().splitlines()[1 : int(sys.argv[2]) + 1]
    rows = TfidfVectorizer(analyzer=trigrams, dtype=np.float32).fit_transform(names)
    columns = rows.T.tocsr()
    sample = rows[:: max(1, len(names) // int(sys.argv[3]))]
    started = time.perf_counter()
    best = sp_matmul_topn(sample, columns, top_n=K + 1, sort=True, n_threads=os.cpu_count())
    seconds = (time.perf_counter() - started) * len(names) / sample.shape[0]
    mean = (best.data.sum(dtype=np.float64) / sample.shape[0] - 1) / K  # Each row finds itself too.
    print(f"sparse_dot_topn {len(names)} names in {seconds:.2f} s, mean score {mean:.6f}")


if __name__ == "__main__":
    main()
