"""usage: libraries.py LIBRARY english|standard CORPUS.jsonl QUERIES.tsv FOLDER

Times a Python library on every core, from a list of strings to an index in FOLDER without positions or stored
text, and from a list of strings to arrays or lists of hits. Their analyzers differ a little, so they print no
digest. Where a library has several ways to search, the fastest counts.
"""

import json
import os
import re
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from timing import rate_of, read_queries, report

THREADS = len(os.sched_getaffinity(0))

Search = Callable[[list[str], int], Any]


def with_warpdex_from_python(folder: Path, texts: list[str], is_english: bool) -> list[Search]:
    import warpdex

    analyzer = "english" if is_english else "standard"
    index = warpdex.Index.build(
        folder, texts, "anserini", analyzer=analyzer, positions=False, store=False, device="cpu"
    )
    return [index.search]


def with_bm25s(folder: Path, texts: list[str], is_english: bool) -> list[Search]:
    import bm25s
    import Stemmer

    stems = {"stopwords": "en", "stemmer": Stemmer.Stemmer("english")} if is_english else {"stopwords": None}
    tokenize = partial(bm25s.tokenize, show_progress=False, **stems)
    index = bm25s.BM25(k1=0.9, b=0.4, backend="numba")
    index.index(tokenize(texts), show_progress=False)
    index.save(folder)
    retrieve = partial(index.retrieve, n_threads=THREADS, show_progress=False)
    return [lambda queries, k: retrieve(tokenize(queries), k=min(k, len(texts)))]


def with_tantivy(folder: Path, texts: list[str], is_english: bool) -> list[Search]:
    import tantivy

    schema = tantivy.SchemaBuilder().add_text_field("text", tokenizer_name="own", index_option="freq").build()
    analyzer = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple()).filter(tantivy.Filter.lowercase())
    if is_english:
        analyzer = analyzer.filter(tantivy.Filter.stopword("english"))
        analyzer = analyzer.filter(tantivy.Filter.stemmer("english"))
    folder.mkdir()
    index = tantivy.Index(schema, str(folder))
    index.register_tokenizer("own", analyzer.build())
    writer = index.writer(1_000_000_000, THREADS)
    for text in texts:
        writer.add_document(tantivy.Document(text=text))
    writer.commit()
    writer.wait_merging_threads()
    index.reload()
    searcher = index.searcher()

    def search_some(k: int, queries: list[str]) -> list[Any]:
        parsed = (index.parse_query_lenient(re.sub(r"\W+", " ", each).lower(), ["text"]) for each in queries)
        return [searcher.search(each[0], k, count=False).hits for each in parsed]

    def search(queries: list[str], k: int) -> list[Any]:
        with ThreadPoolExecutor(THREADS) as pool:
            return list(pool.map(partial(search_some, k), (queries[at::THREADS] for at in range(THREADS))))

    return [search]


def with_pisa(folder: Path, texts: list[str], is_english: bool) -> list[Search]:
    """MaxScore and Block-Max WAND, on exact and on 8-bit scores, without PyTerrier's DataFrames."""
    import numpy as np
    import pyterrier_pisa as pisa

    stems = {"stemmer": "porter2", "stops": "lucene"} if is_english else {"stemmer": "none", "stops": "none"}
    index = pisa.PisaIndex(str(folder), text_field="text", threads=THREADS, **stems)
    index.index({"docno": str(number), "text": text} for number, text in enumerate(texts))
    index.bm25(k1=0.9, b=0.4)
    prepared = {}

    def search(quantized: bool, algorithm: str, queries: list[str], k: int) -> Any:
        if quantized not in prepared:
            prepared[quantized] = index.bm25(k1=0.9, b=0.4, precompute_impact=quantized)
        types: dict[str, Any] = {"qidxs": np.int32, "docnos": object, "ranks": np.int32, "scores": np.float32}
        results = {f"result_{name}": np.empty(len(queries) * k, type) for name, type in types.items()}
        options = {"k": k, "threads": THREADS, "query_weighted": 0, "pretokenised": False}
        context = prepared[quantized]._ctxt
        return pisa._pisathon.retrieve(context, algorithm, list(enumerate(queries)), **options, **results)

    return [partial(search, each, way) for each in (False, True) for way in ("maxscore", "block_max_wand")]


def main() -> None:
    name, analyzer, corpus, query_file, folder = sys.argv[1:]
    with open(corpus) as file:
        texts = [json.loads(line)["text"] for line in file]
    queries = read_queries(query_file)
    build = globals()[f"with_{name}"]
    Path(folder).mkdir()
    build(Path(folder, "warm-up"), texts[:100], analyzer == "english")[0](queries[:10], 10)  # numba compiles.
    start = time.perf_counter()
    searches = build(Path(folder, "index"), texts, analyzer == "english")
    report("build", len(texts) / (time.perf_counter() - start), "documents/s")
    for k in 10, 1000:
        report(f"k={k}", max(rate_of(search, queries, k) for search in searches), "queries/s")


if __name__ == "__main__":
    main()
