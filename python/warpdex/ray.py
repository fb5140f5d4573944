"""Several GPUs and machines, on Ray. Every node must see the index at the same path."""

from __future__ import annotations

import math
import shutil
import tempfile
import warnings
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import ray
from numpy.typing import NDArray

from ._index import Index, PathLike, absolute_path, warn_of_refusals
from ._native import MOST_HITS, Error, InputError
from ._progress import Progress, ProgressOption
from ._values import is_sparse, to_count, to_items

# Queries go to the actors in slices of at most this size, of which each has this many waiting.
_SLICE_QUERIES = 16_384
_SLICE_HITS = 1_000_000
_WAITING_SLICES = 2

_RETRIES = 3

# Builders give up once this appears in the staging folder.
_STOP_FILE = "stop"


@dataclass
class ClusterHits:
    """As warpdex.Hits."""

    rows: NDArray[np.int64]
    scores: NDArray[np.float32]
    counts: NDArray[np.uint32]
    ids: list[list[str]]
    errors: dict[int, str]


def build(path: PathLike, parts: Iterable[Any], *, threads: int = 1, **options: Any) -> list[Path]:
    """Builds a shard from each part at once, in a new folder that appears whole or not at all.

    A part is anything that Index.build takes, as are the options. Each task has `threads` cores. Documents
    need ids, of which no two parts have one in common.
    """
    folder = absolute_path(path)
    if folder.exists():
        raise InputError(f"{folder} already exists")
    folder.parent.mkdir(parents=True, exist_ok=True)
    staging = Path(tempfile.mkdtemp(prefix=f".{folder.name}.", dir=folder.parent))
    tasks = []
    try:
        builder: Any = ray.remote(num_cpus=threads, max_retries=_RETRIES)(_build_shard)
        for number, part in enumerate(parts):
            given = absolute_path(part) if isinstance(part, str | Path) else part
            tasks.append(builder.remote(staging / "all" / f"shard-{number:05}", given, threads, options))
        ray.get(tasks)
        paths = shard_paths(staging / "all")
        checker: Any = ray.remote(_check_shard)
        tasks = [checker.remote(paths, shard) for shard in range(len(paths))]
        ray.get(tasks)
        (staging / "all").rename(folder)
    finally:
        # Not ray.cancel, which aborts this process if a task finishes at that moment.
        (staging / _STOP_FILE).touch()
        if tasks:
            ray.wait(tasks, num_returns=len(tasks))
        shutil.rmtree(staging)
    return shard_paths(folder)


def shard_paths(path: PathLike) -> list[Path]:
    """The shards that build() left in a folder, in order."""
    paths = sorted(absolute_path(path).glob("shard-[0-9]*"))
    if not paths:
        raise InputError(f"{path} has no shards")
    return paths


def _build_shard(path: Path, part: Any, threads: int, options: dict[str, Any]) -> None:
    def stop_if_told(*_: int) -> None:
        if (path.parents[1] / _STOP_FILE).exists():
            raise Error("the build was called off")

    stop_if_told()
    # A task that is run again may find its own index there.
    fixed: dict[str, Any] = {"force": True, "device": "cpu", "threads": threads, "progress": stop_if_told}
    Index.build(path, part, **(options | fixed)).close()


def _check_shard(paths: list[Path], shard: int) -> None:
    Index.open_shard(paths, shard, "cpu").close()


class _Actor:
    def __init__(self, paths: list[Path], shard: int | None, device: str, threads: int) -> None:
        self._arguments = (paths, shard, device, threads)
        self._index: Index | None = None

    def _opened(self) -> Index:
        """Not in the constructor, whose errors Ray would report as a crash."""
        paths, shard, device, threads = self._arguments
        if self._index is None and shard is not None:
            self._index = Index.open_shard(paths, shard, device, threads=threads)
        if self._index is None:
            self._index = Index.open(paths[0], device, threads=threads)
        return self._index

    def warm_up(self) -> None:
        self._opened().warm_up()

    def search(self, queries: Any, k: int, options: dict[str, Any]) -> ClusterHits:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # The caller gives one for the whole batch.
            hits = self._opened().search(queries, k, progress=False, **options)
        return ClusterHits(hits.rows, hits.scores, hits.counts, hits.ids, hits.errors)


class Cluster:
    """Actors whose results are one index's, to the bit. One that dies is started again, and repeats its work.

    Each has `gpus` GPUs, which may be a fraction or 0. By default that is 1, or less if they must share.
    `threads` is how many cores each takes; with 0 it reserves none and uses all.
    """

    def __init__(
        self, paths: list[Path], shards: Sequence[int | None], gpus: float | None, threads: int
    ) -> None:
        if not ray.is_initialized():
            ray.init()
        if gpus is None:
            gpus = _share_of_gpus(_cluster_gpus(), len(shards))
        actor: Any = ray.remote(
            num_gpus=gpus,
            num_cpus=threads,
            max_restarts=-1,
            max_task_retries=_RETRIES,
            scheduling_strategy="SPREAD",
        )(_Actor)
        self._is_sharded = shards[0] is not None
        self.actors = [actor.remote(paths, shard, "gpu" if gpus else "cpu", threads) for shard in shards]
        try:
            ray.get([each.warm_up.remote() for each in self.actors])
        except BaseException:
            self.close()
            raise

    @classmethod
    def replicas(cls, path: PathLike, count: int, *, gpus: float | None = None, threads: int = 0) -> Cluster:
        """Each of `count` actors has the whole index, and searches some of the queries."""
        if count < 1:
            raise InputError("there must be at least one replica")
        return cls([absolute_path(path)], [None] * count, gpus, threads)

    @classmethod
    def shards(cls, path: PathLike, *, gpus: float | None = None, threads: int = 0) -> Cluster:
        """An actor for each shard that build() made searches all the queries, with the statistics of all."""
        paths = shard_paths(path)
        return cls(paths, range(len(paths)), gpus, threads)

    def search(
        self,
        queries: Any,
        k: int = 10,
        *,
        exclude: Any = None,
        progress: ProgressOption = None,
        **options: Any,
    ) -> ClusterHits:
        """As Index.search, for a batch."""
        if not self.actors:
            raise InputError("the cluster has been closed")
        k = to_count("k", k, MOST_HITS)
        queries = queries.tocsr() if is_sparse(queries) else to_items(queries)
        count = queries.shape[0] if is_sparse(queries) else len(queries)
        if exclude is not None and len(exclude := to_items(exclude)) != count:
            raise InputError(f"there are {len(exclude)} lists of ids for {count} queries")
        hits = ClusterHits(
            np.empty((count, k), np.int64),
            np.empty((count, k), np.float32),
            np.empty(count, np.uint32),
            [],
            {},
        )
        with Progress("searching", progress) as tick:
            for part, tasks in self._start(queries, count, k, exclude, options):
                found = _merge(ray.get(tasks), k)
                hits.rows[part], hits.scores[part], hits.counts[part] = found.rows, found.scores, found.counts
                hits.ids += found.ids
                hits.errors.update((part.start + query, reason) for query, reason in found.errors.items())
                tick(len(hits.ids), count)
        warn_of_refusals(list(hits.errors.items()))
        return hits

    def _start(
        self, queries: Any, count: int, k: int, exclude: Any, options: dict[str, Any]
    ) -> Iterator[tuple[slice, list[Any]]]:
        """Yields each slice and its tasks, once some later ones have been started too."""
        teams = [self.actors] if self._is_sharded else [[actor] for actor in self.actors]
        size = max(min(_SLICE_QUERIES, _SLICE_HITS // max(k, 1), -(-count // len(teams))), 1)
        started: deque[tuple[slice, list[Any]]] = deque()
        for number, first in enumerate(range(0, count, size)):
            part = slice(first, first + size)
            given = {**options, "exclude": None if exclude is None else exclude[part]}
            team = teams[number % len(teams)]
            started.append((part, [actor.search.remote(queries[part], k, given) for actor in team]))
            if len(started) > _WAITING_SLICES * len(teams):
                yield started.popleft()
        yield from started

    def close(self) -> None:
        while self.actors:
            ray.kill(self.actors.pop())

    def __enter__(self) -> Cluster:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _cluster_gpus() -> float:
    resources: Any = ray.cluster_resources
    return float(resources().get("GPU", 0))


def _share_of_gpus(gpus: float, actors: int) -> float:
    """A fraction cannot span two GPUs, and Ray counts in ten-thousandths."""
    return math.floor(10_000 / math.ceil(actors / gpus)) / 10_000 if gpus else 0


def _merge(parts: list[ClusterHits], k: int) -> ClusterHits:
    """The shards come in the order of their rows, so a stable sort leaves ties as one index has them."""
    if len(parts) == 1:
        return parts[0]
    rows = np.hstack([part.rows for part in parts])
    scores = np.hstack([part.scores for part in parts])
    best = np.argsort(np.where(rows < 0, np.inf, -scores), axis=1, kind="stable")[:, :k]
    counts = np.minimum(sum(part.counts for part in parts), k).astype(np.uint32)
    ids = [
        [parts[place // k].ids[query][place % k] for place in places[:count]]
        for query, (places, count) in enumerate(zip(best.tolist(), counts.tolist(), strict=True))
    ]
    errors = {query: reason for part in parts for query, reason in part.errors.items()}
    return ClusterHits(
        np.take_along_axis(rows, best, 1), np.take_along_axis(scores, best, 1), counts, ids, errors
    )
