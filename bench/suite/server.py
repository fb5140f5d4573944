"""The cells that time `warpdex serve`."""

import http.client
import json
import os
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from .figures import DIGEST_QUERIES, Figure, figures_of
from .inputs import Collection

CORES = len(os.sched_getaffinity(0))
CONNECTIONS = 32 * CORES


@dataclass(frozen=True)
class Server:
    collection: Collection
    system: str
    port: int

    def call(self, path: str, body: Any = None) -> Any:
        connection = http.client.HTTPConnection("127.0.0.1", self.port)
        text = None if body is None else json.dumps(body)
        connection.request("POST" if text else "GET", path, text, {"Content-Type": "application/json"})
        return json.load(connection.getresponse())

    def batch_scores(self, queries: list[Any]) -> Any:
        return self.call("/passages/_batch", {"queries": queries[:DIGEST_QUERIES]})["scores"]

    def load(self, measure: str, kind: str, file: Path, *options: object) -> list[Figure]:
        program = self.collection.build / "bench/http_load"
        usual = [
            "--connections",
            CONNECTIONS,
            "--threads",
            max(1, CORES // 4),
            "--warm-up",
            1,
            "--seconds",
            3,
        ]
        arguments = [kind, file, "--port", self.port, "--field", "contents", "--name", measure]
        return list(figures_of(self.system, program, *arguments, *usual, *options))


@contextmanager
def serving(collection: Collection, index: Path, device: str) -> Iterator[Server]:
    """Serves a copy of the index as `passages`. It shares the files, as none is changed in place."""
    with tempfile.TemporaryDirectory(dir=collection.folder) as folder, tempfile.TemporaryFile("a+") as log:
        shutil.copytree(index, Path(folder, "passages"), copy_function=os.link)
        command = [str(collection.build / "warpdex"), "serve", folder, "--port", "0", "--device", device]
        with subprocess.Popen(command, stderr=log) as process:
            try:
                while process.poll() is None:
                    log.seek(0)
                    if found := re.search(r"listening on \S*:(\d+) ", log.read()):
                        server = Server(collection, f"warpdex http {device}", int(found[1]))
                        if server.call("/_ready")["ready"]:
                            yield server
                            return
                    time.sleep(0.1)
                log.seek(0)
                raise SystemExit(log.read())
            finally:
                process.kill()


def batches(server: Server, file: Path, queries: list[Any], size: int, *options: str) -> Figure:
    """`queries` are those of the file."""
    rate = server.load(
        "k=10", "batch", file, "--group", min(len(queries), size), "--connections", 4, *options
    )[0]
    return replace(rate, digest=sum(map(sum, server.batch_scores(queries))))


def searches(collection: Collection, device: str) -> Iterator[Figure]:
    queries = collection.queries()
    texts = collection.query_texts()
    with serving(collection, collection.index(), device) as server:
        lean = server.load("_search, no _source or total", "search", queries, "--lean")
        yield from lean
        yield from server.load("_search, defaults", "search", queries)
        yield from server.load("_search, one connection", "search", queries, "--lean", "--connections", 1)
        yield batches(server, queries, texts, 10_000)
        scores = server.batch_scores(texts)
        for text, expected in zip(texts, scores, strict=False):
            hits = server.call("/passages/_search", {"query": {"match": {"contents": text}}})["hits"]["hits"]
            if [hit["_score"] for hit in hits] != expected:
                raise SystemExit(f"_search and _batch differ on {text}")


def writes(collection: Collection, device: str) -> Iterator[Figure]:
    corpus = collection.corpus()
    with serving(collection, collection.index(), device) as server, ThreadPoolExecutor() as pool:
        yield from server.load("_search, before writes", "search", collection.queries(), "--lean")
        # These replace documents, which costs more than adding them.
        paced = ["--lines", 60_000, "--group", 100, "--rate", 10_000, "--connections", 16, "--threads", 16]
        writing = pool.submit(server.load, "writes", "bulk", corpus, *paced, "--warm-up", 0, "--seconds", 6)
        yield from server.load(
            "_search, under writes", "search", collection.queries(), "--lean", "--seconds", 4
        )
        yield from writing.result()
        fresh = ["--index", "fresh", "--create", "--lines", 3_000_000, "--group", 5_000, "--connections", 16]
        yield from server.load("_bulk, durable", "bulk", corpus, *fresh, "--warm-up", 0, "--seconds", 10)
