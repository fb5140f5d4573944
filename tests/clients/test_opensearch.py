import subprocess
from urllib.request import urlopen

import pytest
from opensearchpy import OpenSearch, exceptions, helpers
from prometheus_client.parser import text_string_to_metric_families


def ids_of(response):
    return [hit["_id"] for hit in response["hits"]["hits"]]


@pytest.mark.parametrize("compress", [False, True])
def test_bulk_and_scan(serve, compress):
    client = OpenSearch(serve(), http_compress=compress)
    assert client.ping()
    actions = ({"_index": "notes", "_id": n, "text": f"note {n % 7}", "n": n} for n in range(2500))
    assert helpers.bulk(client, actions, refresh="wait_for") == (2500, [])
    assert client.count(index="notes")["count"] == 2500

    scan = helpers.scan(client, index="notes", query={"query": {"match": {"text": "3"}}}, size=100)
    first = next(scan)
    client.delete_by_query(index="notes", body={"query": {"range": {"n": {"gte": 1000}}}})
    assert [hit["_source"]["n"] for hit in [first, *scan]] == list(range(3, 2500, 7))
    assert client.count(index="notes")["count"] == 1000

    by_score = {"query": {"match": {"text": "note 3"}}}
    ranked = helpers.scan(client, index="notes", query=by_score, size=64, preserve_order=True)
    assert [hit["_id"] for hit in ranked] == ids_of(client.search(index="notes", body=by_score, size=1000))


def test_parallel_bulk_and_reindex(serve):
    client = OpenSearch(serve())
    actions = ({"_index": "first", "text": f"line {n}"} for n in range(3000))
    assert all(ok for ok, _ in helpers.parallel_bulk(client, actions, chunk_size=100))
    assert helpers.reindex(client, "first", "second")[0] == 3000
    listed = client.cat.indices(format="json")
    assert [(row["index"], row["docs.count"]) for row in listed] == [("first", "3000"), ("second", "3000")]


def test_documents(serve):
    client = OpenSearch(serve())
    name = "a/b c?é"
    assert client.index(index="things", id=name, body={"text": "red fox", "n": 1})["result"] == "created"
    assert client.update(index="things", id=name, body={"doc": {"n": 2}})["_version"] == 2
    assert client.get(index="things", id=name)["_source"] == {"text": "red fox", "n": 2}
    assert client.exists(index="things", id=name)
    found = client.mget(index="things", body={"ids": [name, "other"]})["docs"]
    assert [document["found"] for document in found] == [True, False]
    with pytest.raises(exceptions.ConflictError):
        client.create(index="things", id=name, body={})
    assert client.delete(index="things", id=name)["result"] == "deleted"
    assert not client.exists(index="things", id=name)
    with pytest.raises(exceptions.RequestError, match="percolate"):
        client.search(index="things", body={"query": {"percolate": {}}})
    with pytest.raises(exceptions.NotFoundError, match="index_not_found_exception"):
        client.search(index="absent")


def test_search_options(serve):
    client = OpenSearch(serve())
    kinds = ["red fox", "grey fox", "red hen"]
    helpers.bulk(client, ({"_index": "pets", "_id": n, "kind": kinds[n % 3], "n": n} for n in range(9)))
    client.indices.refresh(index="pets")
    foxes = {"query": {"match": {"kind": "fox"}}}

    def search(parameters=None, **body):
        return client.search(index="pets", body=foxes | body, **parameters or {})

    assert ids_of(search({"from_": 1, "size": 2, "sort": "n:desc"})) == ["6", "4"]
    assert ids_of(search(sort=[{"n": "asc"}], search_after=[4])) == ["6", "7"]
    assert ids_of(search(min_score=100)) == []
    assert "total" not in search(track_total_hits=False)["hits"]
    assert search({"_source_includes": "n"})["hits"]["hits"][0]["_source"] == {"n": 0}
    marked = search(highlight={"fields": {"kind": {}}})["hits"]["hits"][0]["highlight"]
    assert marked == {"kind": ["red <em>fox</em>"]}
    counted = search(aggs={"kinds": {"terms": {"field": "kind.keyword"}}})["aggregations"]["kinds"]
    assert counted["buckets"] == [{"key": "grey fox", "doc_count": 3}, {"key": "red fox", "doc_count": 3}]
    only_ids = search({"filter_path": "hits.hits._id,hits.total,-hits.total.relation"}, size=1)
    assert only_ids == {"hits": {"total": {"value": 6}, "hits": [{"_id": "0"}]}}
    assert client.count(index="pets", body=foxes)["count"] == 6
    assert (
        client.indices.analyze(body={"analyzer": "english", "text": "foxes"})["tokens"][0]["token"] == "fox"
    )
    assert client.indices.get_mapping(index="pets")["pets"]["mappings"]["properties"]["n"] == {"type": "long"}


def test_indexes_and_aliases(serve):
    client = OpenSearch(serve())
    for name in ["v1", "v2"]:
        client.indices.create(index=name, body={"settings": {"index": {"number_of_shards": 2}}})
        client.index(index=name, id=name, body={"text": "fox"})
    client.indices.put_alias(index="v1", name="live")
    assert ids_of(client.search(index="live", q="fox")) == ["v1"]
    swap = [{"remove": {"index": "v1", "alias": "live"}}, {"add": {"index": "v2", "alias": "live"}}]
    client.indices.update_aliases(body={"actions": swap})
    assert ids_of(client.search(index="live", q="fox")) == ["v2"]
    assert client.indices.exists_alias(name="live")
    client.indices.put_settings(index="v2", body={"index": {"refresh_interval": "-1"}})
    client.indices.forcemerge(index="v2", max_num_segments=1)
    client.indices.delete(index="v1")
    assert not client.indices.exists(index="v1")
    assert client.cluster.health(wait_for_status="yellow")["status"] == "green"


def test_tls_with_a_key(serve, tmp_path):
    certificate, key, api_keys = tmp_path / "certificate.pem", tmp_path / "key.pem", tmp_path / "keys"
    request = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    api_keys.write_text("open-sesame\n")
    url = serve("--tls-cert", certificate, "--tls-key", key, "--api-key-file", api_keys)
    assert url.startswith("https://")

    with pytest.raises(exceptions.ConnectionError):
        OpenSearch(url.replace("https", "http"), max_retries=0).info()
    with pytest.raises(exceptions.AuthenticationException):
        OpenSearch(url, ca_certs=str(certificate), http_auth=("me", "guess")).info()
    client = OpenSearch(url, ca_certs=str(certificate), http_auth=("me", "open-sesame"))
    long_text = "word " * 1_000_000
    client.index(index="secret", id="1", body={"text": long_text})
    assert client.get(index="secret", id="1")["_source"]["text"] == long_text


def test_prometheus_reads_the_metrics(serve):
    url = serve("--device", "cpu")
    client = OpenSearch(url)
    client.index(index="things", body={"text": "fox"})
    client.search(index="things")
    with urlopen(f"{url}/_metrics") as response:
        families = list(text_string_to_metric_families(response.read().decode()))
    samples = {(each.name, *each.labels.values()): each.value for one in families for each in one.samples}
    assert samples["warpdex_documents", "things"] == 1
    assert samples["warpdex_queries_total", "cpu"] == 1
    assert samples["warpdex_request_seconds_bucket", "search", "+Inf"] == 1
