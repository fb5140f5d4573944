"""Every cell of the benchmark. Ours take a collection and a device, and the peers' a collection."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from . import kinds, server, vectors
from .figures import Figure, figures_of
from .inputs import Collection
from .programs import BENCH, Unavailable, run_file, script, search, search_from_python, size_of, timed

MOST_FOR_PYTHON_PEERS = 1_000_000


def build(collection: Collection, device: str) -> Iterator[Figure]:
    program, corpus = collection.build / "warpdex", collection.corpus()
    with corpus.open("rb") as file:
        documents = sum(1 for _ in file)
    for name, options in ("build", ["--no-store", "--no-positions"]), ("build, stored with positions", []):
        with tempfile.TemporaryDirectory(dir=collection.folder) as folder:
            index = Path(folder, "index")
            seconds, peak, _ = timed(
                program, "index", corpus, "-o", index, *collection.index_options, *options
            )
            size = sum(file.stat().st_size for file in index.rglob("*"))
            zeroes = ["if=/dev/zero", f"of={folder}/zeroes", "bs=1M", f"count={(size >> 20) + 1}"]
            first = timed(program, "search", index, collection.query_texts()[0], "--device", device)[0]
            yield Figure("warpdex cli", name, documents / seconds, "documents/s")
            yield Figure("warpdex cli", f"{name}: time", seconds, "s")
            yield Figure("warpdex cli", f"{name}: peak memory", peak / 1e6, "MB")
            yield Figure("warpdex cli", f"{name}: size", size / 1e6, "MB")
            yield Figure("dd conv=fsync", f"{name}: time", timed("dd", *zeroes, "conv=fsync")[0], "s")
            yield Figure(f"warpdex cli {device}", f"{name}: first query", first * 1e3, "ms")


def library(collection: Collection, device: str) -> Iterator[Figure]:
    return search(collection, collection.index(), collection.queries(), device, "10", "1000")


def shapes(collection: Collection, device: str) -> Iterator[Figure]:
    runs = ["1", "100", "10000", *(f"10x{10**power}" for power in range(1, 6))]
    return search(collection, collection.index(), collection.queries(), device, *runs)


def capped(collection: Collection, device: str) -> Iterator[Figure]:
    if device != "gpu":
        raise Unavailable("it needs a GPU")
    files = collection.index(), collection.queries()
    whole = list(search(collection, *files, "gpu", "10x100000"))
    quarter = int(next(figure.value for figure in whole if figure.unit == "MB") * 1e6 / 4)
    yield from whole
    for figure in search(collection, *files, f"gpu:{quarter}", "10x100000"):
        yield Figure("warpdex c++ gpu/4", figure.measure, figure.value, figure.unit, figure.digest)


def command_line(collection: Collection, device: str) -> Iterator[Figure]:
    lines = (
        collection.queries().read_text().splitlines(keepends=True)[: 100_000 if device == "gpu" else 5_000]
    )
    queries = collection.made(f"queries-{len(lines)}.tsv", lambda path: path.write_text("".join(lines)))
    for k in 10, 1000:
        yield from run_file(collection, collection.index(), queries, device, k)


def python(collection: Collection, device: str) -> Iterator[Figure]:
    return search_from_python(collection.index(), collection.queries(), device, "10", "1000")


def name_file(collection: Collection) -> Path:
    count = min(1_000_000, max(5_000, size_of(collection) // 8))
    return collection.generated("names", "make_vectors", ["names"], count) / "names.csv"


def names(collection: Collection, device: str) -> Iterator[Figure]:
    file = name_file(collection)
    yield from figures_of(f"warpdex c++ {device}", collection.build / "bench/join", file, device, "cosine")
    seconds = timed(collection.build / "warpdex", "join", file, "--on", "name", "-k", 10, "--device", device)[
        0
    ]
    yield Figure(
        f"warpdex cli {device}", "cosine join", (file.read_text().count("\n") - 1) / seconds, "names/s"
    )


def run_lucene(collection: Collection, corpus: Path, queries: Path) -> Iterator[Figure]:
    """$LUCENE is a conda environment with OpenSearch, for its Lucene and its JDK."""
    home = Path(os.environ.get("LUCENE", ""))
    jars, jdk = home / "libexec/opensearch/lib/*", home / "lib/jvm/bin"
    if not jdk.exists():
        raise Unavailable("$LUCENE has no JDK")
    classes = collection.store / "classes"
    if (jdk / "javac").exists():
        subprocess.run([jdk / "javac", "-cp", jars, "-d", classes, *BENCH.glob("lucene/*.java")], check=True)
    java = [jdk / "java", "--add-modules", "jdk.incubator.vector", "--enable-native-access=ALL-UNNAMED"]
    java += ["-XX:+UseParallelGC", "-XX:MaxRAMPercentage=50", f"-Danalyzer={collection.analyzer}"]
    java += ["-cp", f"{classes}:{jars}"]
    built: list[Figure] = []
    index = collection.made(
        f"lucene-{corpus.stem}",
        lambda path: built.extend(figures_of("lucene", *java, "Indexer", corpus, path)),
    )
    yield from built if corpus == collection.corpus() else []
    yield from figures_of("lucene", *java, "Searcher", index, queries, os.environ.get("LUCENE_SECONDS", 10))


def lucene(collection: Collection) -> Iterator[Figure]:
    lines = (f"k={k}\t0\t0\t{text}\n" for k in (10, 1000) for text in collection.query_texts())
    queries = collection.made("lucene.tsv", lambda path: path.write_text("".join(lines)))
    return run_lucene(collection, collection.corpus(), queries)


def lucene_kinds(collection: Collection) -> Iterator[Figure]:
    files = kinds.files(collection)
    return run_lucene(collection, files / "fields.jsonl", files / "kinds.tsv")


def python_library(name: str, modules: str, most: int | None) -> Callable[[Collection], Iterator[Figure]]:
    def run(collection: Collection) -> Iterator[Figure]:
        command = script("libraries.py", modules)
        if most and (collection.size or 0) > most:
            raise Unavailable(f"it is only for up to {most:,} passages")
        folder = collection.folder / "library"
        shutil.rmtree(folder, ignore_errors=True)
        files = [collection.corpus(), collection.queries(), folder]
        return figures_of(name, *command, name.replace(" ", "_"), collection.analyzer, *files)

    return run


def dense_table(collection: Collection) -> Iterator[Figure]:
    command = script("dense_table.py", "cupy torch pyarrow")
    files = vectors.row_files(collection)
    return figures_of("dense table", *command, files / "rows.csv", files / "row-queries.csv")


def sparse_dot_topn(collection: Collection) -> Iterator[Figure]:
    command = script("sparse_join.py", "sklearn sparse_dot_topn")
    return figures_of("sparse_dot_topn", *command, name_file(collection))


OURS: dict[str, Callable[[Collection, str], Iterator[Figure]]] = {
    "build": build,
    "library": library,
    "shapes": shapes,
    "capped": capped,
    "python": python,
    "cli": command_line,
    "http": server.searches,
    "writes": server.writes,
    "kinds": kinds.by_library,
    "python-kinds": kinds.by_python,
    "http-kinds": kinds.by_http,
    "sparse": vectors.sparse,
    "rows": vectors.rows,
    "names": names,
}

OTHERS: dict[str, Callable[[Collection], Iterator[Figure]]] = {
    "python-build": python_library("warpdex from python", "warpdex", MOST_FOR_PYTHON_PEERS),
    "lucene": lucene,
    "lucene-kinds": lucene_kinds,
    "pisa": python_library("pisa", "pyterrier_pisa", None),
    "bm25s": python_library("bm25s", "bm25s numba Stemmer", MOST_FOR_PYTHON_PEERS),
    "tantivy": python_library("tantivy", "tantivy", MOST_FOR_PYTHON_PEERS),
    "dense-table": dense_table,
    "sparse_dot_topn": sparse_dot_topn,
}
