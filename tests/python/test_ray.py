import os
import signal

import numpy as np
import pytest
import ray
import scipy.sparse

import warpdex
import warpdex.ray
from warpdex import Index
from warpdex.ray import Cluster


@pytest.fixture(scope="module")
def documents(texts):
    return [
        {"id": f"d{n}", "text": text, "group": n % 3, "vector": {str(n % 7): n % 5 + 1}}
        for n, text in enumerate(texts)
    ]


@pytest.fixture(scope="module")
def single(tmp_path_factory, documents):
    return Index.build(tmp_path_factory.mktemp("single") / "index", documents)


@pytest.fixture(scope="module")
def shards(tmp_path_factory, local_ray, documents):
    path = tmp_path_factory.mktemp("sharded") / "index"
    assert len(warpdex.ray.build(path, [documents[:5], documents[5:1000], documents[1000:]])) == 3
    return path


@pytest.fixture(scope="module", params=["replicas", "shards"])
def cluster(request, single, shards):
    with Cluster.shards(shards) if request.param == "shards" else Cluster.replicas(single.path, 2) as cluster:
        yield cluster


def assert_same(found, expected):
    for name in ("rows", "scores", "counts"):
        assert getattr(found, name).tobytes() == getattr(expected, name).tobytes()
    assert (found.ids, found.errors) == (expected.ids, expected.errors)


def test_results_are_the_single_indexs(cluster, single, texts):
    clauses = [{"match_phrase": {"text": "w0 w1"}}, {"fuzzy": {"text": "w2990"}}, {"prefix": {"text": "w29"}}]
    queries = [*texts[:200], "", "w299", {"3": 1.5}, *clauses]
    for options in (
        {},
        {"k": 0},
        {"k": 500, "b": 0.3},
        {"filter": {"term": {"group": 1}}},
        {"exclude": [[f"d{n}", "d2000"] for n in range(len(queries))]},
    ):
        assert_same(cluster.search(queries, **options), single.search(queries, **options))
    matrix = scipy.sparse.csr_matrix(np.eye(7))
    assert_same(cluster.search(matrix), single.search(matrix))
    with pytest.warns(UserWarning, match="query 2"):
        assert list(cluster.search(["w1", "w2", {"nope": {}}]).errors) == [2]


def test_a_killed_actor_loses_no_query(cluster, single, texts, monkeypatch):
    monkeypatch.setattr(warpdex.ray, "_SLICE_QUERIES", 100)

    def process():
        return ray.get(cluster.actors[1].__ray_call__.remote(lambda _: os.getpid()))

    victim = process()

    def kill(done, total):
        if done == 300:
            os.kill(victim, signal.SIGKILL)

    assert_same(cluster.search(texts, progress=kill), single.search(texts))
    assert process() != victim


def test_a_shard_reads_its_own_documents(shards, documents):
    hits = Index.open_shard(warpdex.ray.shard_paths(shards), 1).search("w5")
    assert hits.documents() == [documents[row] for row in hits.rows[0]]


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ([["a"], ["b"]], "in another shard"),
        ([[{"id": 1, "x": "a"}], [{"id": 2, "y": "a"}]], "differ in their fields"),
        ([["a"], []], "no documents"),
    ],
)
def test_shards_that_make_no_index_leave_nothing(tmp_path, local_ray, parts, message):
    with pytest.raises(warpdex.InputError, match=message):
        warpdex.ray.build(tmp_path / "index", parts)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(("gpus", "actors", "share"), [(0, 2, 0), (4, 2, 1), (1, 2, 0.5), (2, 5, 0.3333)])
def test_actors_share_gpus_when_there_are_too_few(gpus, actors, share):
    assert warpdex.ray._share_of_gpus(gpus, actors) == share
