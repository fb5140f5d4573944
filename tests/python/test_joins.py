import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import scipy.sparse
import sparse_dot_topn

import warpdex


def test_tables_join_by_position():
    left = pd.DataFrame({"name": ["Acme Ltd", None, "kitten"]}, index=[9, 8, 7])
    right = pa.table({"firm": ["sitten", " ACME LTD", None]})
    pairs = warpdex.join(left, right, on="name", right_on="firm", measure="edit", min=0.6)
    assert list(pairs.columns) == ["left_row", "right_row", "score", "left", "right"]
    assert pairs.values.tolist() == [
        [0, 1, 1, "Acme Ltd", " ACME LTD"],
        [2, 0, np.float32(5 / 6), "kitten", "sitten"],
    ]
    assert warpdex.join(["a"], ["b"]).shape == (0, 5)
    with pytest.raises(warpdex.InputError, match="one of the columns"):
        warpdex.join(left, on="nome")


def test_many_duplicates():
    pairs = warpdex.join(["acme"] * 50_000, k=20)
    assert len(pairs) == 1_000_000
    assert (pairs.score == 1).all() and (pairs.left_row != pairs.right_row).all()


def random_matrix(shape, seed, scale=1.0):
    dense = np.random.default_rng(seed).random(shape) * scale
    dense[np.random.default_rng(seed + 100).random(shape) > 0.05] = 0
    dense[::7] = 0
    return scipy.sparse.csr_matrix(dense)


@pytest.mark.parametrize(("scale", "threshold"), [(1, None), (1, 0.6), (1e12, 6e11), (1e-30, None)])
@pytest.mark.parametrize("sort", [False, True])
def test_products_are_sparse_dot_topns(scale, threshold, sort):
    a, b = random_matrix((300, 80), 1, scale), random_matrix((500, 80), 2)
    expected = sparse_dot_topn.sp_matmul_topn(a, b.T, 7, threshold, sort=True)
    if not sort:
        expected.sort_indices()
    assert expected.nnz > 1000
    for right in (b.T, b):
        found = warpdex.sp_matmul_topn(a, right, 7, threshold, sort)
        assert (found.shape, found.dtype) == (expected.shape, expected.dtype)
        assert np.array_equal(found.indptr, expected.indptr) and np.array_equal(
            found.indices, expected.indices
        )
        np.testing.assert_allclose(found.data, expected.data, rtol=1e-14)


def test_weights_are_not_rounded():
    b = scipy.sparse.csr_matrix([[1, 1 + 2e-6, 1 + 1e-6]])
    assert warpdex.sp_matmul_topn(scipy.sparse.csr_matrix([[1.0]]), b, 1).toarray().tolist() == [
        [0, 1 + 2e-6, 0]
    ]


def test_integers_and_edges():
    a = scipy.sparse.csr_matrix(np.array([[200, 0], [0, 0], [1, 2]], np.uint8))
    found = warpdex.sp_matmul_topn(a, a, 10**9, threshold=5, idx_dtype=np.int64)
    assert found.toarray().tolist() == [[40_000, 0, 200], [0, 0, 0], [200, 0, 0]]
    assert found.indices.dtype == np.int64
    assert warpdex.sp_matmul_topn(a, scipy.sparse.csr_matrix((2, 4)), 3).nnz == 0
    with pytest.raises(ValueError, match="negative"):
        warpdex.sp_matmul_topn(a, -a.astype(float), 1)
    with pytest.raises(ValueError, match="cannot be multiplied"):
        warpdex.sp_matmul_topn(a, scipy.sparse.eye(5), 1)
