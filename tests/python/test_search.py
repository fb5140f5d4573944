import gc
import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import scipy.sparse

import warpdex
from warpdex import Index


def test_scores_are_opensearchs(corpus):
    hits = corpus.search(["red", "", "the of", "red red", 'fox?! (AND "/', "zebra"], k=1000)
    assert hits.ids == [["b", "a"], [], [], ["b", "a"], ["a"], []]
    assert hits.counts.tolist() == [2, 0, 0, 2, 1, 0]
    assert hits.rows[0, :3].tolist() == [1, 0, -1]
    assert hits.scores[0, :3] == pytest.approx([0.27190292, 0.2268983, 0])
    assert hits.scores[[3, 4], 0] == pytest.approx([0.54380584, 0.47350377])
    assert (hits.rows.dtype, hits.scores.dtype, hits.rows.shape) == (np.int64, np.float32, (6, 1000))
    assert (len(hits), hits.errors, hits.device) == (6, {}, "cpu")


def test_absurd_k(corpus):
    assert corpus.search(["red"], k=0).ids == [[]]
    assert corpus.search([], k=3).rows.shape == (0, 3)
    for k in (-1, 2**63, 100_001):
        with pytest.raises(ValueError, match="k must be from 0 to 100000"):
            corpus.search(["red"], k=k)


@pytest.mark.parametrize("wrap", [tuple, iter, np.array, pd.Series, pa.array])
def test_any_iterable_is_a_batch(corpus, wrap):
    assert corpus.search(wrap(["fox", "cat"])).ids == [["a"], ["c"]]


def test_kinds_of_query_mix_and_fail_alone(corpus):
    queries = [
        "fox \ud800",
        {"match_phrase": {"text": "red dog"}},
        {"fuzzy": {"text": "cet"}},
        {"nope": {}},
        None,
        b"x",
    ]
    with pytest.warns(UserWarning, match="3 of the queries were refused; query 3"):
        hits = corpus.search(queries)
    assert hits.ids == [["a"], ["b"], ["c"], [], [], []]
    assert list(hits.errors) == [3, 4, 5]
    with pytest.raises(warpdex.InputError, match="nope"):
        corpus.search({"nope": {}})


def test_clauses_score_as_in_a_search_body(corpus):
    clause = {"bool": {"should": [{"match": {"text": "red"}}, {"prefix": {"text": "ca"}}]}}
    expected = corpus.search_json({"query": clause})["hits"]["hits"]
    hits = corpus.search(clause)
    assert hits.ids == [[hit["_id"] for hit in expected]] == [["c", "b", "a"]]
    assert hits.scores[0, :3].tolist() == [np.float32(hit["_score"]) for hit in expected]


def test_filters_fields_and_exclusions(tmp_path):
    documents = [
        {"id": n, "title": "fox" if n == 3 else "den", "text": "fox", "year": 2000 + n} for n in range(6)
    ]
    index = Index.build(tmp_path / "index", documents)
    assert index.search("fox", filter={"range": {"year": {"gte": 2004}}}).ids == [["4", "5"]]
    assert index.search("fox", fields="title").ids == [["3"]]
    hits = index.search(["fox"] * 4, k=2, exclude=[{3, "0"}, "3", None, np.array([0.0])])
    assert hits.ids == [["1", "2"], ["0", "1"], ["3", "0"], ["3", "1"]]
    assert hits.documents(-1) == [documents[3], documents[1]]
    assert index.search("fox", k1=0.1).scores[0, 0] > index.search("fox").scores[0, 0]
    with pytest.raises(warpdex.InputError, match="1 lists of ids for 2 queries"):
        index.search(["a", "b"], exclude=[["1"]])


def test_pairs_score_as_hits_do(corpus):
    scores = corpus.score(["red", {"match": {"text": "fox"}}], [["a", "c", "z"], "a"])
    np.testing.assert_allclose(scores[0], [0.2268983, 0, np.nan], rtol=1e-6)
    assert scores[1].tolist() == [corpus.search("fox").scores[0, 0]]


def test_weights_and_matrices(tmp_path):
    chance = np.random.default_rng(1)
    dense = chance.integers(1, 9, (200, 40)) * (chance.random((200, 40)) < 0.2)
    index = Index.build(tmp_path / "index", scipy.sparse.csr_array(dense))
    products = dense[:20] @ dense.T
    best = np.argsort(-products, axis=1, kind="stable")[:, :5]
    dicts = [{column: weight for column, weight in enumerate(row) if weight} for row in dense[:20]]
    for queries in (scipy.sparse.coo_matrix(dense[:20]), dicts):
        hits = index.search(queries, k=5)
        assert hits.rows.tolist() == best.tolist()
        assert hits.scores.tolist() == np.take_along_axis(products, best, 1).tolist()
    with pytest.raises(warpdex.InputError, match="negative|weight"):
        index.search({"1": -1})


def test_tokens_with_dots(tmp_path):
    index = Index.build(tmp_path / "index", [{"vector": {".": 2, "u.s": 1}}])
    assert index.search({".": np.float32(3)}).scores[0, 0] == 6


def test_integer_rows(tmp_path):
    rows = np.array([[1, 5, 9], [2, 5, 20]])
    mapping = {"properties": {"row": {"type": "integer_row"}}}
    index = Index.build(tmp_path / "index", ({"row": row} for row in rows), mapping=mapping)
    assert index.search(rows[:1], k=2).scores.tolist() == [[3, 1]]
    assert index.search(rows[:1], k=2, radius=1).scores.tolist() == [[3, 2]]


def test_arrays_are_views_that_outlive_everything(corpus):
    hits = corpus.search(["red", "cat"], k=2)
    rows = hits.rows
    assert not rows.flags.owndata
    assert np.shares_memory(rows, hits._results.rows())
    corpus.close()
    assert hits.ids == [["b", "a"], ["c"]]
    del hits
    gc.collect()
    assert rows.tolist() == [[1, 0], [2, -1]]


def test_writes(corpus):
    before = corpus.search("fox")
    assert [each.outcome for each in corpus.put({"a": "grey wolf", 7: {"text": "fox"}})] == [
        "updated",
        "created",
    ]
    assert [each.outcome for each in corpus.update({7: {"seen": True}, "z": {"x": 1}})] == [
        "updated",
        "missing",
    ]
    assert [each.outcome for each in corpus.delete(["c", "z"])] == ["deleted", "missing"]
    with pytest.warns(UserWarning, match="1 of the writes were refused; 'bad'"):
        results = corpus.put({"bad": {"seen": "perhaps"}, "good": {"seen": np.nan}})
    assert [each.outcome for each in results] == ["invalid", "created"]
    corpus.merge()
    assert corpus.search(["fox", "cat"]).ids == [["7"], []]
    assert (corpus.get(7), corpus.get("c"), len(corpus)) == ({"text": "fox", "seen": True}, None, 4)
    assert before.documents()[0]["text"] == "red fox"


def test_create_back_up_and_pickle(tmp_path):
    with Index.create(tmp_path / "index") as index:
        index.put({"a": "red fox"})
        index.back_up(tmp_path / "copy")
        pickled = pickle.dumps(index)
    assert b"fox" not in pickled
    for other in (pickle.loads(pickled), Index.open(tmp_path / "copy")):
        assert other.search("fox").ids == [["a"]]
        with pytest.raises(warpdex.Error, match="read-only"):
            other.delete("a")


def test_errors(tmp_path, corpus):
    with pytest.raises(OSError, match="there is no index at"):
        Index.open(tmp_path / "absent")
    with pytest.raises(ValueError, match="device must be"):
        Index.open(corpus.path, "cuda")
    with pytest.raises(warpdex.DeviceError):
        Index.open(corpus.path, "gpu:99")


def test_the_gpu_agrees(tmp_path, texts):
    on_cpu = Index.build(tmp_path / "index", texts, device="cpu")
    try:
        on_gpu = Index.open(on_cpu.path, "gpu")
    except warpdex.DeviceError:
        pytest.skip("there is no GPU")
    expected, hits = on_cpu.search(texts), on_gpu.search(texts)
    assert hits.device == "gpu"
    assert np.array_equal(hits.rows, expected.rows) and np.array_equal(hits.scores, expected.scores)
