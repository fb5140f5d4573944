import datetime
import decimal
import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import scipy.sparse

import warpdex
from warpdex import Index

RECORDS = [
    {"id": "a", "text": "red fox", "year": 1999},
    {"id": "b", "text": "red red dög", "year": None},
    {"id": "c", "text": "blue cat", "year": 2024},
]


def saved(path, write):
    path.parent.mkdir(exist_ok=True)
    write(path)
    return path


def parquet_folder(folder):
    for number, record in enumerate(RECORDS):
        pq.write_table(pa.Table.from_pylist([record]), saved(folder / "parts" / f"{number}.parquet", str))
    (folder / "parts" / "_SUCCESS").touch()
    return folder / "parts"


SOURCES = {
    "dicts": lambda folder: RECORDS,
    "generator": lambda folder: (record for record in RECORDS),
    "pandas": lambda folder: pd.DataFrame(RECORDS),
    "pandas with NA": lambda folder: pd.DataFrame(RECORDS).convert_dtypes(),
    "pandas with an index": lambda folder: pd.DataFrame(RECORDS).set_index("id"),
    "arrow": lambda folder: pa.Table.from_pylist(RECORDS),
    "arrow stream": lambda folder: pa.Table.from_pylist(RECORDS).to_reader(1),
    "parquet": lambda folder: str(saved(folder / "a.parquet", pd.DataFrame(RECORDS).to_parquet)),
    "parquet folder": parquet_folder,
    "csv": lambda folder: [saved(folder / "a.csv", lambda to: pd.DataFrame(RECORDS).to_csv(to, index=False))],
    "json": lambda folder: saved(folder / "a.json", lambda to: to.write_text(json.dumps(RECORDS))),
}


@pytest.mark.parametrize("source", SOURCES)
def test_every_source_gives_the_same_index(tmp_path, source):
    index = Index.build(tmp_path / "new" / "index", SOURCES[source](tmp_path), analyzer="english")
    hits = index.search(["red", "dög"])
    assert hits.ids == [["b", "a"], ["b"]]
    assert hits.scores[0, :2] == pytest.approx([0.27190292, 0.2268983])
    assert index.search("red", filter={"range": {"year": {"lt": 10_000}}}).ids == [["a"]]
    assert [path.name for path in (tmp_path / "new").iterdir()] == ["index"]


@pytest.mark.parametrize("wrap", [list, pd.Series, pa.array, lambda texts: pa.chunked_array([texts])])
def test_strings_keep_their_positions(tmp_path, wrap):
    index = Index.build(tmp_path / "index", wrap(["", None, 'a "red"\nfox', "dog"]), "anserini")
    hits = index.search(["foxes", "dog"], k=1)
    assert (hits.ids, hits.rows.tolist()) == ([["2"], ["3"]], [[2], [3]])


def test_ids(tmp_path):
    assert Index.build(tmp_path / "a", ["x", "y"], ids=np.array([5, 6])).search("y").ids == [["6"]]
    assert Index.build(tmp_path / "b", scipy.sparse.eye(2), ids=["p", "q"]).search({1: 1}).ids == [["q"]]
    assert Index.build(tmp_path / "c", [{"sku": "s", "text": "y"}], id_field="sku").search("y").ids == [["s"]]
    for ids, message in ((["1"], "more documents"), (["1", "2", "3"], "more ids")):
        with pytest.raises(warpdex.InputError, match=message):
            Index.build(tmp_path / "d", ["x", "y"], ids=ids)


def test_duplicates_are_reported(tmp_path):
    with pytest.warns(UserWarning, match="1 document"):
        index = Index.build(tmp_path / "index", ["old", "new"], ids=["a", "a"])
    assert (index.report.duplicates, index.search(["old", "new"]).ids) == (1, [[], ["a"]])


def test_values_that_json_lacks(tmp_path):
    record = {
        "when": pd.Timestamp("2024-03-15 10:30"),
        "day": datetime.date(2024, 3, 15),
        "moment": np.datetime64("2024-03-15T10:30", "ns"),
        "price": decimal.Decimal("1.5"),
        "sizes": np.array([1, np.nan], np.float32),
        "never": pd.NaT,
    }
    index = Index.build(tmp_path / "index", [record])
    assert index.get(0) == {
        "when": "2024-03-15T10:30:00",
        "day": "2024-03-15",
        "moment": "2024-03-15T10:30:00",
        "price": 1.5,
        "sizes": [1, None],
        "never": None,
    }
    assert index.search({"range": {"when": {"gt": "2024-03-14"}}}).ids == [["0"]]


def test_a_late_value_widens_its_field(tmp_path):
    documents = ({"code": "x1" if n == 20_000 else n, "text": "word " * 30} for n in range(20_001))
    assert Index.build(tmp_path / "index", documents).search("x1").ids == [["20000"]]


@pytest.mark.parametrize(
    ("documents", "message"),
    [
        ([], "no documents"),
        (["a", 5], "document 1: it must be a str or a dict"),
        (["a", {"image": b"x"}], "document 1: a value of type bytes"),
        ([{"id": "a", "text": "x"}, {"id": "", "text": "x"}], "^document 1: "),
        ([__file__], "could be texts or files"),
        ({"text": ["a", "b"]}, "DataFrame"),
        (pd.DataFrame([["a", "b"]], columns=["x", "x"]), "two columns are named 'x'"),
        (scipy.sparse.csr_matrix([[1, 0], [0, -1]]), "^document 1: "),
    ],
)
def test_bad_input_is_named_and_leaves_nothing(tmp_path, documents, message):
    with pytest.raises(warpdex.InputError, match=message):
        Index.build(tmp_path / "index", documents)
    assert list(tmp_path.iterdir()) == []


def test_only_force_replaces_an_index(tmp_path):
    Index.build(tmp_path / "index", ["old"])
    with pytest.raises(warpdex.Error, match="force="):
        Index.build(tmp_path / "index", ["new"])
    assert Index.build(tmp_path / "index", ["new"], force=True).search("new").ids == [["0"]]
