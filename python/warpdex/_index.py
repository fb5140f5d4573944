"""An index on disk, open for searching and perhaps for writing."""

from __future__ import annotations

import json
import os
import warnings
import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._hits import Hits
from ._inputs import as_files, to_document
from ._native import Error, InputError, IoError
from ._progress import Progress, ProgressOption
from ._values import (
    as_json,
    is_sparse,
    to_choice,
    to_count,
    to_device,
    to_id_lists,
    to_items,
    to_json,
    to_matrix,
    to_text,
    to_threads,
)

PathLike: TypeAlias = str | os.PathLike[str]
Json: TypeAlias = str | Mapping[str, Any]
Id: TypeAlias = str | int

# A batch of this many queries is soon over, so it neither reports progress nor looks for Ctrl-C.
_SMALL_BATCH = 16

_open_indexes: weakref.WeakSet[Index] = weakref.WeakSet()
_writing_process: int | None = None


@dataclass(frozen=True)
class BuildReport:
    documents: int
    duplicates: int  # Left out, because a later document had the same id.
    skipped: int
    notes: list[str]  # About whatever was guessed, passed over or given another type.


class WriteResult(NamedTuple):
    id: str
    outcome: str  # created, updated, deleted, unchanged, missing or invalid.
    reason: str


class _Place(NamedTuple):
    """All that is needed to open an index again."""

    paths: tuple[Path, ...]
    shard: int | None
    device: str
    gpu_memory: int
    threads: int

    def open(self, writable: bool = False) -> _native.Handle:
        device = to_device(self.device, self.gpu_memory, self.threads)
        if self.shard is not None:
            return _native.Handle.open_shard(self.paths, to_count("shard", self.shard), device)
        return _native.Handle.open(self.paths[0], device, writable)


class Index:
    """Made by build(), open() or create(). Every method is thread-safe, and releases the GIL."""

    report: BuildReport | None = None  # From build().

    def __init__(self, place: _Place, handle: _native.Handle | None = None, writable: bool = False) -> None:
        self._place = place
        self._handle = handle or place.open()
        self._writable = writable
        self._reopen: Callable[[], _native.Handle] | None = None
        _open_indexes.add(self)

    @classmethod
    def open(
        cls,
        path: PathLike,
        device: str = "auto",
        *,
        writable: bool = False,
        gpu_memory: int = 0,
        threads: int = 0,
    ) -> Index:
        """`device` is "auto", "cpu", "gpu" or "gpu:N". One Index at a time, in any process, may write."""
        if writable:
            _begin_writing()
        place = _Place((absolute_path(path),), None, device, gpu_memory, threads)
        return cls(place, place.open(writable), writable)

    @classmethod
    def open_shard(
        cls,
        paths: Iterable[PathLike],
        shard: int,
        device: str = "auto",
        *,
        gpu_memory: int = 0,
        threads: int = 0,
    ) -> Index:
        """One of `paths`, whose hits have the scores and rows that they would in an index of them all."""
        return cls(_Place(tuple(map(absolute_path, paths)), shard, device, gpu_memory, threads))

    @classmethod
    def create(
        cls,
        path: PathLike,
        definition: Json | None = None,
        *,
        device: str = "auto",
        gpu_memory: int = 0,
        threads: int = 0,
    ) -> Index:
        """An empty index, open for writing. `definition` has OpenSearch's `settings` and `mappings`."""
        _begin_writing()
        place = _Place((absolute_path(path),), None, device, gpu_memory, threads)
        handle = _native.Handle.create(
            place.paths[0], as_json(definition), to_device(device, gpu_memory, threads)
        )
        return cls(place, handle, writable=True)

    @classmethod
    def build(
        cls,
        path: PathLike,
        documents: Any,
        preset: str | None = None,
        *,
        ids: Iterable[Id] | None = None,
        id_field: str | None = None,
        mapping: Json | None = None,
        analyzer: str | None = None,
        k1: float | None = None,
        b: float | None = None,
        positions: bool = True,
        store: bool = True,
        format: str = "auto",
        encoding: str | None = None,
        date_order: str = "auto",
        decimal: str = "auto",
        on_error: str = "stop",
        force: bool = False,
        memory: int = 0,
        progress: ProgressOption = None,
        writable: bool = False,
        device: str = "auto",
        gpu_memory: int = 0,
        threads: int = 0,
    ) -> Index:
        """Builds an index, as `warpdex index` does, and opens it.

        `documents` is an iterable of strings or dicts, a dict of them by id, a DataFrame, an Arrow table or
        stream, a SciPy sparse matrix, the path of a file or folder, or a list of Path objects.
        """
        _begin_writing()
        to_device(device, gpu_memory, threads)  # Refuses them before the work.
        if on_error not in ("stop", "skip"):
            raise InputError(f"on_error must be stop or skip, not {on_error!r}")
        if ids is not None and id_field:
            raise InputError("give ids or id_field, not both")
        options = _native.BuildOptions()
        options.preset, options.analyzer, options.id_field = preset or "", analyzer or "", id_field or ""
        options.mapping, options.k1, options.b = as_json(mapping), k1, b
        options.positions, options.store = positions, store
        options.skip_bad_records, options.replace = on_error == "skip", force
        options.memory, options.threads = to_count("memory", memory), to_threads(threads)

        folder = absolute_path(path)
        with (
            as_files(documents, ids, folder.parent, progress) as inputs,
            Progress("indexing", progress) as tick,
        ):
            options.input = _native.InputOptions(
                to_choice("format", _native.Format, inputs.spool_format or format),
                "" if inputs.spool_format else encoding or "",
                to_choice("date_order", _native.DateOrder, date_order),
                to_choice("decimal", _native.DecimalMark, decimal),
            )
            try:
                count, duplicates, skipped, notes = _native.build(inputs.paths, folder, options, tick)
            except (InputError, IoError) as error:
                raise type(error)(inputs.reword(str(error))) from None
        if duplicates:
            warnings.warn(
                f"{duplicates} document(s) were left out, as a later one has the same id", stacklevel=2
            )
        index = cls.open(folder, device, writable=writable, gpu_memory=gpu_memory, threads=threads)
        index.report = BuildReport(count, duplicates, skipped, [inputs.reword(note) for note in notes])
        return index

    @property
    def path(self) -> Path:
        return self._place.paths[self._place.shard or 0]

    def search(
        self,
        queries: Any,
        k: int = 10,
        *,
        fields: str | Sequence[str] = (),
        filter: Json | None = None,
        exclude: Iterable[Iterable[Id] | Id | None] | None = None,
        k1: float | None = None,
        b: float | None = None,
        radius: int = 0,
        progress: ProgressOption = None,
    ) -> Hits:
        """The best `k` documents for each query. Large batches are much the fastest.

        `queries` is a sparse matrix, or an iterable of free texts, dicts of weights, clauses of the query
        language, and lists for sets or rows. `exclude` has the ids to leave out for each query. One that is
        refused fails alone, with a warning: see Hits.errors. A lone str or dict raises instead.
        """
        batch = _to_queries(queries)
        options = _to_options(k, fields, filter, k1, b, exclude, radius)
        if len(batch) <= _SMALL_BATCH:
            results = self._live().search(batch, options, None)
        else:
            with Progress("searching", progress) as tick:
                results = self._live().search(batch, options, tick)
        if failures := results.failures:
            if isinstance(queries, str | Mapping):
                raise InputError(failures[0][1])
            warn_of_refusals(failures)
        return Hits(results, self._handle)

    def score(
        self,
        queries: Any,
        ids: Iterable[Iterable[Id] | Id],
        *,
        fields: str | Sequence[str] = (),
        filter: Json | None = None,
        k1: float | None = None,
        b: float | None = None,
        radius: int = 0,
        progress: ProgressOption = None,
    ) -> list[NDArray[np.float32]]:
        """For each query, what a search would score each of its ids.

        That is 0 for a document that does not match, and NaN for one that is absent or fails the filter.
        """
        options = _to_options(0, fields, filter, k1, b, None, radius)
        with Progress("scoring", progress) as tick:
            scores = self._live().score(_to_queries(queries), to_id_lists(ids), options, tick)
        return [np.array(each, np.float32) for each in scores]

    def search_json(self, body: Json) -> dict[str, Any]:
        """From the body of an OpenSearch `_search` to that of its response."""
        return dict(json.loads(self._live().search_json(as_json(body))))

    def get(self, id: Id) -> dict[str, Any] | None:
        """The stored document."""
        source = self._live().document(to_text(id))
        return None if source is None else dict(json.loads(source))

    def put(self, documents: Mapping[Any, str | Mapping[str, Any]]) -> list[WriteResult]:
        """Adds or replaces documents, by id. Like every write, it is on disk and searchable on return.

        A document that is refused fails alone, with a warning and the outcome "invalid".
        """
        return self._write(_native.Action.put, documents, list(map(to_document, documents.values())))

    def update(self, changes: Mapping[Any, Mapping[str, Any]]) -> list[WriteResult]:
        """Merges fields into the documents that have these ids."""
        return self._write(_native.Action.update, changes, list(map(to_document, changes.values())))

    def delete(self, ids: str | Iterable[Id]) -> list[WriteResult]:
        gone = to_items(ids)
        return self._write(_native.Action.delete, gone, [""] * len(gone))

    def _write(self, action: _native.Action, ids: Iterable[Id], documents: list[str]) -> list[WriteResult]:
        texts = list(map(to_text, ids))
        if "" in texts:
            raise InputError("an id is empty")
        written = self._live().write(action, texts, documents)
        results = [WriteResult(id, outcome.name, reason) for outcome, id, reason in written]
        if refused := [result for result in results if result.outcome == "invalid"]:
            first = refused[0]
            warnings.warn(
                f"{len(refused)} of the writes were refused; {first.id!r}: {first.reason}", stacklevel=3
            )
        return results

    def merge(self) -> None:
        """Merges the segments as far as they go. Merging in the background makes this optional."""
        self._live().merge()

    def back_up(self, destination: PathLike) -> None:
        """Copies a writable index to a new path, while searches and writes go on."""
        self._live().back_up(absolute_path(destination))

    def warm_up(self) -> None:
        """Does now what the first searches would otherwise do, such as copying the index to the GPU."""
        self._live().warm_up()

    def close(self) -> None:
        """Frees its memory on both devices, and its lock. Hits keep their arrays and ids."""
        _open_indexes.discard(self)
        if self._reopen is None:
            self._handle.close()
        else:
            self._reopen = _refusal("the index has been closed")

    def _live(self) -> _native.Handle:
        if self._reopen is not None:
            self._handle, self._reopen = self._reopen(), None
        return self._handle

    def _disown(self) -> None:
        """In a forked child, which has none of the parent's threads, and cannot use its GPU context."""
        if self._writable or self._place.device.startswith("gpu"):
            self._reopen = _refusal(
                "this index was opened for writing or on the GPU before the process forked: open it again in "
                'the child with device="cpu", or start workers with "spawn"'
            )
        else:
            self._reopen = self._place._replace(device="cpu").open

    def __len__(self) -> int:
        return self._live().size()

    def __enter__(self) -> Index:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[type[Index], tuple[_Place]]:
        """An index pickles as its path and device, and is opened again for reading."""
        return type(self), (self._place,)

    def __repr__(self) -> str:
        return f"<warpdex.Index at {str(self.path)!r}>"


def warn_of_refusals(failures: list[tuple[int, str]]) -> None:
    if failures:
        query, reason = failures[0]
        warnings.warn(f"{len(failures)} of the queries were refused; query {query}: {reason}", stacklevel=3)


def absolute_path(path: PathLike) -> Path:
    return Path(path).expanduser().absolute()


def _query_json(query: Any) -> str:
    try:
        return to_json(query)
    except InputError:
        return "null"  # Which the search refuses, so that this query fails alone.


def _to_queries(queries: Any) -> _native.Queries:
    if isinstance(queries, str):
        return _native.Queries((queries,), _query_json)
    if is_sparse(queries):
        return _native.Queries(*to_matrix(queries))
    return _native.Queries(to_items(queries), _query_json)


def _to_options(
    k: int,
    fields: str | Sequence[str],
    filter: Json | None,
    k1: float | None,
    b: float | None,
    exclude: Any,
    radius: int,
) -> _native.Options:
    return (
        to_count("k", k, _native.MOST_HITS),
        (fields,) if isinstance(fields, str) else tuple(fields),
        as_json(filter),
        None if k1 is None else float(k1),
        None if b is None else float(b),
        () if exclude is None else to_id_lists(exclude),
        to_count("radius", radius),
    )


def _refusal(reason: str) -> Callable[[], _native.Handle]:
    def refuse() -> _native.Handle:
        raise Error(reason)

    return refuse


def _begin_writing() -> None:
    """RocksDB starts its threads once, and a forked child would wait for them forever."""
    global _writing_process
    if _writing_process not in (None, os.getpid()):
        raise Error(
            "a process that was forked after its parent built or wrote an index can only search: start "
            'workers with "spawn" or "forkserver"'
        )
    _writing_process = os.getpid()


def _disown_all() -> None:
    for index in _open_indexes:
        index._disown()


os.register_at_fork(after_in_child=_disown_all)
