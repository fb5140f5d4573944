"""The cells that time sparse vectors and integer rows, through every interface."""

import itertools
import json
from array import array
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from .figures import Figure
from .inputs import Collection
from .programs import run_file, search, search_from_python, size_of
from .server import batches, serving


def read_csr(path: Path) -> Iterator[dict[str, float]]:
    starts, columns, weights = array("q"), array("i"), array("f")
    with path.open("rb") as file:
        shape = array("q", file.read(24))
        starts.fromfile(file, shape[0] + 1)
        columns.fromfile(file, shape[2])
        weights.fromfile(file, shape[2])
    for begin, end in itertools.pairwise(starts):
        yield dict(zip(map(str, columns[begin:end]), weights[begin:end], strict=True))


def read_rows(path: Path) -> Iterator[list[int]]:
    return (list(map(int, line.split(","))) for line in path.read_text().splitlines())


def everywhere(
    collection: Collection,
    index: Path,
    file: Path,
    read: Callable[[Path], Iterator[Any]],
    device: str,
    *depths: str,
) -> Iterator[Figure]:
    queries = list(read(file))
    lines = "".join(f"{number}\t{json.dumps(query)}\n" for number, query in enumerate(queries))
    as_json = collection.made(f"{file.parent.name}.json.tsv", lambda path: path.write_text(lines))
    yield from search(collection, index, file, device, *depths)
    yield from search_from_python(index, as_json, device, *depths)
    yield from run_file(collection, index, file, device, 10)
    with serving(collection, index, device) as server:
        yield batches(server, as_json, queries, 1000 if device == "gpu" else 50, "--bodies")


def labelled(label: str, figures: Iterator[Figure]) -> Iterator[Figure]:
    return (replace(each, measure=f"{label} {each.measure}") for each in figures)


def sparse(collection: Collection, device: str) -> Iterator[Figure]:
    files = collection.generated("sparse", "make_vectors", ["sparse"], size_of(collection))
    index = collection.indexed("sparse-index", files / "docs.csr", "--no-store", "--memory", "20G")
    yield from labelled(
        "sparse", everywhere(collection, index, files / "queries.csr", read_csr, device, "10", "1000")
    )


def row_files(collection: Collection) -> Path:
    return collection.generated("rows", "make_vectors", ["rows"], min(4_000_000, size_of(collection) // 2))


def rows(collection: Collection, device: str) -> Iterator[Figure]:
    files = row_files(collection)
    index = collection.indexed("rows-index", files / "rows.csv", "--no-store", "--format", "rows")
    yield from labelled(
        "rows", everywhere(collection, index, files / "row-queries.csv", read_rows, device, "10")
    )
