"""The cells that time each kind of query, on passages with a title, a category and a price."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .figures import Figure, figures_of
from .inputs import Collection
from .programs import script, size_of
from .server import serving

MAPPING = Path(__file__).parent.parent / "fields.json"


def body_of(kind: str, lower: str, upper: str, text: str) -> dict[str, Any]:
    match = {"match": {"text": text}}
    prices = {"range": {"price": {"gte": int(lower), "lt": int(upper)}}}
    bodies: dict[str, dict[str, Any]] = {
        "conjunction": {"query": {"match": {"text": {"query": text, "operator": "and"}}}},
        "phrase": {"query": {"match_phrase": {"text": text}}},
        "prefix": {"query": {"prefix": {"text": text}}},
        "fuzzy": {"query": {"fuzzy": {"text": text}}},
        "best_fields": {
            "query": {"multi_match": {"query": text, "fields": ["title", "text"], "tie_breaker": 0.3}}
        },
        "sort": {"sort": {"price": "desc"}},
        "count": {"size": 0, "track_total_hits": True},
        "facet": {"size": 0, "aggs": {"categories": {"terms": {"field": "category"}}}},
    }
    filtered = {"query": {"bool": {"must": match, "filter": prices}}}
    own = filtered if kind.startswith("filter") else bodies.get(kind, {})
    return {"query": match, "track_total_hits": False, **own}


def files(collection: Collection) -> Path:
    """A folder with fields.jsonl and kinds.tsv."""
    return collection.generated("fields", "make_fields", [], size_of(collection), 20_000)


def bodies(collection: Collection) -> list[Path]:
    """For each kind, a file of `kind<TAB>body` that is named after it."""

    def write(folder: Path) -> None:
        folder.mkdir()
        lines: dict[str, list[str]] = {}
        for line in (files(collection) / "kinds.tsv").read_text().splitlines():
            kind, *rest = line.split("\t")
            lines.setdefault(kind, []).append(f"{kind}\t{json.dumps(body_of(kind, *rest))}\n")
        for kind, own in lines.items():
            (folder / kind).write_text("".join(own))

    return sorted(collection.made("bodies", write).iterdir())


def index(collection: Collection) -> Path:
    options = ["--no-store", "--mapping", str(MAPPING), "--k1", "0.9", "--b", "0.4"]
    return collection.indexed("fields-index", files(collection) / "fields.jsonl", *options)


def by_library(collection: Collection, device: str) -> Iterator[Figure]:
    program = collection.build / "bench/queries"
    yield from figures_of(f"warpdex c++ {device}", program, index(collection), device, *bodies(collection))


def by_python(collection: Collection, device: str) -> Iterator[Figure]:
    command = [*script("python_bodies.py", "warpdex"), index(collection), device, *bodies(collection)]
    yield from figures_of(f"warpdex python {device}", *command)


def by_http(collection: Collection, device: str) -> Iterator[Figure]:
    with serving(collection, index(collection), device) as server:
        for file in bodies(collection):
            yield server.load(file.name, "search", file, "--bodies", "--seconds", 1.5)[0]
