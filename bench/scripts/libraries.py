"""usage: python_libraries.py CORPUS.jsonl QUERIES.jsonl [THREADS]

Times indexing and top-10 search from Python, on the CPU, beside bm25s (numba) and tantivy. Each goes from a
list of strings to an index on disk, and from a list of strings to arrays or lists of hits, with English stems
and without positions or stored text. Needs: pip install bm25s numba PyStemmer tantivy
"""

import json
import re
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import bm25s
import Stemmer
import tantivy

import warpdex

K = 10
RUNS = 3

Search = Callable[[list[str]], Any]


def with_warpdex(folder: Path, texts: list[str], threads: int) -> Search:
    return warpdex.Index.build(
        folder, texts, "anserini", positions=False, store=False, device="cpu", threads=threads, progress=False
    ).search


def with_bm25s(folder: Path, texts: list[str], threads: int) -> Search:
    tokenize = partial(
        bm25s.tokenize, stopwords="en", stemmer=Stemmer.Stemmer("english"), show_progress=False
    )
    index = bm25s.BM25(k1=0.9, b=0.4, backend="numba")
    index.index(tokenize(texts), show_progress=False)
    index.save(folder)
    return lambda queries: index.retrieve(tokenize(queries), k=K, n_threads=threads, show_progress=False)


def with_tantivy(folder: Path, texts: list[str], threads: int) -> Search:
    schema = (
        tantivy.SchemaBuilder().add_text_field("text", tokenizer_name="english", index_option="freq").build()
    )
    analyzer = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple()).filter(tantivy.Filter.lowercase())
    analyzer = analyzer.filter(tantivy.Filter.stopword("english")).filter(tantivy.Filter.stemmer("english"))
    folder.mkdir()
    index = tantivy.Index(schema, str(folder))
    index.register_tokenizer("english", analyzer.build())
    writer = index.writer(1_000_000_000, threads)
    for text in texts:
        writer.add_document(tantivy.Document(text=text))
    writer.commit()
    writer.wait_merging_threads()
    index.reload()
    searcher = index.searcher()

    def search_some(queries: list[str]) -> list[Any]:
        words = (re.sub(r"\W+", " ", query).lower() for query in queries)
        return [
            searcher.search(index.parse_query_lenient(each, ["text"])[0], K, count=False).hits
            for each in words
        ]

    def search(queries: list[str]) -> list[Any]:
        with ThreadPoolExecutor(threads) as pool:
            return list(pool.map(search_some, (queries[first::threads] for first in range(threads))))

    return search


def seconds_of(work: Callable[[], Any]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def read_texts(path: str) -> list[str]:
    with open(path) as file:
        return [f"{record.get('title', '')}\n{record['text']}".strip() for record in map(json.loads, file)]


def main() -> None:
    texts, queries = read_texts(sys.argv[1]), read_texts(sys.argv[2])
    threads = int(sys.argv[3]) if len(sys.argv) > 3 else 1
    print(f"{len(texts)} documents, {len(queries)} queries, {threads} thread(s)")
    for engine in (with_warpdex, with_bm25s, with_tantivy):
        with tempfile.TemporaryDirectory() as folder:
            engine(Path(folder, "warm-up"), texts[:100], threads)(queries[:10])  # numba compiles here.
            start = time.perf_counter()
            search = engine(Path(folder, "index"), texts, threads)
            building = time.perf_counter() - start
            searching = statistics.median(seconds_of(partial(search, queries)) for _ in range(RUNS))
        name = engine.__name__.removeprefix("with_")
        print(
            f"{name:8} {len(texts) / building:9.0f} documents/s {len(queries) / searching:9.0f} queries/s",
            flush=True,
        )


if __name__ == "__main__":
    main()
