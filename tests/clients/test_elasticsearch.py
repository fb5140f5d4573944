import importlib
import math
import os
from collections import defaultdict

import elasticsearch
import elasticsearch7
import elasticsearch7.helpers
import opensearchpy
import pytest
from langchain_community.retrievers import ElasticSearchBM25Retriever


@pytest.mark.parametrize("package", ["elasticsearch7", "elasticsearch8", "elasticsearch"])
def test_each_major_version(serve, package, tmp_path):
    (tmp_path / "keys").write_text("open-sesame\n")
    url = serve("--elastic-clients", "--api-key-file", tmp_path / "keys")
    client = importlib.import_module(package).Elasticsearch(url, api_key=("me", "open-sesame"))
    helpers = importlib.import_module(f"{package}.helpers")

    assert not client.indices.exists(index="notes")
    client.indices.create(index="notes", mappings={"properties": {"text": {"type": "text"}}})
    actions = [{"_index": "notes", "_id": str(n), "text": f"note {n}"} for n in range(50)]
    assert helpers.bulk(client, actions) == (50, [])
    hits = client.search(index="notes", query={"match": {"text": "7"}})["hits"]["hits"]
    assert [hit["_source"] for hit in hits] == [{"text": "note 7"}]
    assert len(list(helpers.scan(client, index="notes", size=20))) == 50


def test_the_product_header_is_sent_only_on_request(serve):
    with pytest.raises(elasticsearch.UnsupportedProductError):
        elasticsearch.Elasticsearch(serve()).info()


def test_langchain_retriever(serve):
    retriever = ElasticSearchBM25Retriever.create(serve("--elastic-clients"), "langchain")
    retriever.add_texts(["foo", "bar", "world", "hello", "foo bar"])
    assert [document.page_content for document in retriever.invoke("foo")] == ["foo", "foo bar"]


def test_langchain_filters_on_a_dynamic_keyword(serve):
    client = elasticsearch.Elasticsearch(serve("--elastic-clients"))
    for source in ["Red Book", "Blue Book"]:
        client.index(index="store", id=source, document={"text": "foo", "metadata": {"source": source}})
    only_blue = {"term": {"metadata.source.keyword": "Blue Book"}}
    query = {"bool": {"must": [{"match": {"text": {"query": "foo"}}}], "filter": [only_blue]}}
    found = client.search(index="store", query=query, source=True, source_includes=["metadata"])
    assert [hit["_source"] for hit in found["hits"]["hits"]] == [{"metadata": {"source": "Blue Book"}}]


def test_haystack_requests(serve):
    client = elasticsearch.Elasticsearch(serve("--elastic-clients"))
    strings = {"path_match": "*", "match_mapping_type": "string", "mapping": {"type": "keyword"}}
    vector = {"type": "dense_vector", "index": True, "similarity": "cosine"}
    properties = {"embedding": vector, "content": {"type": "text"}}
    client.indices.create(
        index="haystack", mappings={"properties": properties, "dynamic_templates": [{"strings": strings}]}
    )
    document = {"content": "Python is a language", "embedding": [0.5, 0.25], "topic": "Code"}
    client.index(index="haystack", id="1", document=document)
    client.index(index="haystack", id="2", document={"content": "Python is a snake", "topic": "Zoo"})
    match = {"multi_match": {"query": "pyhton", "fuzziness": "AUTO", "type": "most_fields", "operator": "OR"}}
    query = {"bool": {"must": [match], "filter": {"bool": {"must": {"term": {"topic": "Code"}}}}}}
    assert [hit["_source"] for hit in client.search(index="haystack", query=query)["hits"]["hits"]] == [
        document
    ]


SCIFACT = [f"scifact/{name}" for name in ["corpus.jsonl.gz", "queries.jsonl", "qrels.tsv"]]
NDCG_OF_OPENSEARCH = 0.690638


def load_as_beir(client, helpers, corpus):
    english = {"type": "text", "analyzer": "english"}
    client.indices.delete(index="scifact", ignore=[400, 404])
    client.indices.create(
        index="scifact", body={"mappings": {"properties": {"title": english, "txt": english}}}
    )
    actions = (
        {"_id": each["_id"], "refresh": "wait_for", "title": each["title"] or None, "txt": each["text"]}
        for each in corpus
    )
    assert all(ok for ok, _ in helpers.streaming_bulk(client, actions, index="scifact"))


def beir_ndcg_at_10(client, queries, judgments):
    relevant = defaultdict(set)
    for query, document, _ in judgments[1:]:
        relevant[query].add(document)
    queries = [query for query in queries if query["_id"] in relevant]
    total = 0
    for first in range(0, len(queries), 128):
        batch = queries[first : first + 128]
        lines = []
        for query in batch:
            match = {
                "query": query["text"],
                "type": "best_fields",
                "fields": ["title", "txt"],
                "tie_breaker": 0.5,
            }
            lines.append({"index": "scifact", "search_type": "dfs_query_then_fetch"})
            lines.append({"_source": False, "query": {"multi_match": match}, "size": 101})
        for query, response in zip(batch, client.msearch(body=lines)["responses"], strict=True):
            wanted = relevant[query["_id"]]
            top = response["hits"]["hits"][:10]
            gain = sum(1 / math.log2(rank + 2) for rank, hit in enumerate(top) if hit["_id"] in wanted)
            total += gain / sum(1 / math.log2(rank + 2) for rank in range(min(10, len(wanted))))
    return total / len(queries)


def test_beir_requests_give_the_ndcg_of_opensearch(serve, read_data):
    corpus, queries, judgments = map(read_data, SCIFACT)
    client = elasticsearch7.Elasticsearch(serve("--elastic-clients"))
    load_as_beir(client, elasticsearch7.helpers, corpus)
    assert beir_ndcg_at_10(client, queries, judgments) == pytest.approx(NDCG_OF_OPENSEARCH, abs=1e-6)


@pytest.mark.skipif("WARPDEX_OPENSEARCH_PORT" not in os.environ, reason="runs under with-opensearch")
def test_opensearch_gives_that_ndcg(read_data):
    corpus, queries, judgments = map(read_data, SCIFACT)
    client = opensearchpy.OpenSearch(f"http://127.0.0.1:{os.environ['WARPDEX_OPENSEARCH_PORT']}", timeout=120)
    load_as_beir(client, opensearchpy.helpers, corpus)
    client.indices.refresh(index="scifact")
    assert beir_ndcg_at_10(client, queries, judgments) == pytest.approx(NDCG_OF_OPENSEARCH, abs=1e-6)
