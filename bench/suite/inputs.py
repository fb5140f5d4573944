"""Collections, and the files and indexes made of them. Each is made once and kept."""

import gzip
import itertools
import json
import random
import shutil
import subprocess
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SIZES = {"small": 5_000, "medium": 500_000, "large": 8_841_823}
VARIANTS = {
    "plain": "as it is",
    "seed": "another seed of the stand-in",
    "shuffled": "documents in random order",
    "standard": "the standard analyzer, which keeps stop words",
    "long": "whole documents as queries",
    "segments": "many segments, with a tenth of the documents deleted",
}
LONG_QUERIES = 2_000


def read_records(path: Path) -> Iterator[tuple[str, str]]:
    """Ids and texts, from JSON Lines or `id<TAB>text`."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        for number, line in enumerate(file):
            if ".tsv" in path.suffixes:
                id, _, text = line.rstrip("\n").partition("\t")
                yield id, text
            else:
                record = json.loads(line)
                parts = (record.get(name) for name in ("title", "text", "contents"))
                yield str(record.get("_id", number)), "\n".join(filter(None, parts))


def find_file(folder: Path, *patterns: str) -> Path:
    for pattern in patterns:
        for path in sorted(folder.glob(pattern)):
            return path
    raise SystemExit(f"{folder} has none of {', '.join(patterns)}")


@dataclass(frozen=True)
class Collection:
    """A size of the stand-in, or else a folder in BEIR's or MS MARCO's layout or a file of documents."""

    source: str
    variant: str
    queries_file: Path | None
    store: Path
    build: Path

    @property
    def name(self) -> str:
        name = self.source if self.size else Path(self.source).resolve().name.split(".")[0]
        return name if self.variant == "plain" else f"{name}-{self.variant}"

    @property
    def size(self) -> int | None:
        return int(self.source) if self.source.isdigit() else SIZES.get(self.source)

    @property
    def folder(self) -> Path:
        return self.store / self.name

    @property
    def analyzer(self) -> str:
        return "standard" if self.variant == "standard" else "english"

    @property
    def index_options(self) -> list[str]:
        return ["--preset", "anserini", "--analyzer", self.analyzer]

    def made(self, name: str, make: Callable[[Path], Any]) -> Path:
        """The file or folder `name`, which `make` writes if no earlier run has finished it."""
        path = self.folder / name
        if not path.exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            unfinished = path.with_name(f"unfinished-{name}")
            shutil.rmtree(unfinished, ignore_errors=True)
            make(unfinished)
            unfinished.rename(path)
        return path

    def generated(self, name: str, program: str, before: Iterable[str], *after: object) -> Path:
        command = [str(self.build / "bench" / program), *before]
        return self.made(name, lambda path: subprocess.run([*command, path, *map(str, after)], check=True))

    def indexed(self, name: str, documents: Path, *options: str) -> Path:
        command: list[str | Path] = [self.build / "warpdex", "index", documents, *options]
        return self.made(name, lambda path: subprocess.run([*command, "-o", path], check=True))

    def originals(self) -> tuple[Path, Path]:
        if self.size:
            seed = 2 if self.variant == "seed" else 1
            folder = self.generated("passages", "make_passages", [], self.size, 100_000, seed)
            return folder / "corpus.jsonl", self.queries_file or folder / "queries.tsv"
        path = Path(self.source)
        corpus = find_file(path, "corpus.jsonl*", "collection.tsv*") if path.is_dir() else path
        folder = path if path.is_dir() else path.parent
        return corpus, self.queries_file or find_file(folder, "queries.jsonl*", "queries.dev.small.tsv*")

    def corpus(self) -> Path:
        """JSON Lines of `_id` and `text`."""
        original = self.originals()[0]
        if self.size and self.variant != "shuffled":
            return original

        def write(path: Path) -> None:
            records: Iterable[tuple[str, str]] = read_records(original)
            if self.variant == "shuffled":
                records = list(records)
                random.Random(1).shuffle(records)
            with path.open("w", encoding="utf-8") as file:
                for id, text in records:
                    print(json.dumps({"_id": id, "text": text}, separators=(",", ":")), file=file)

        return self.made("corpus.jsonl", write)

    def query_texts(self) -> list[str]:
        documents, queries = self.originals()
        records = read_records(queries)
        if self.variant == "long":
            records = itertools.islice(read_records(documents), LONG_QUERIES)
        return [" ".join(text.split()) for _, text in records if text.strip()]

    def queries(self) -> Path:
        """`number<TAB>text`."""
        return self.made(
            "queries.tsv",
            lambda path: path.write_text("".join(f"{n}\t{q}\n" for n, q in enumerate(self.query_texts()))),
        )

    def index(self) -> Path:
        options = [*self.index_options, "--no-positions"]
        if self.variant != "segments":
            return self.indexed("index", self.corpus(), *options)

        def write(path: Path) -> None:
            import warpdex

            memory = max(64 << 20, self.corpus().stat().st_size // 8)
            with warpdex.Index.build(
                path, self.corpus(), "anserini", positions=False, memory=memory, writable=True
            ) as index:
                index.delete([id for id, _ in itertools.islice(read_records(self.corpus()), 0, None, 10)])

        return self.made("index", write)
