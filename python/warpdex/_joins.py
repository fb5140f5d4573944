"""Similarity joins of strings, and the greatest products of sparse matrices."""

import os
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike

from . import _native
from ._native import InputError
from ._progress import Progress, ProgressOption
from ._values import is_sparse, to_choice, to_count, to_device, to_items, to_matrix, to_text

if TYPE_CHECKING:
    import pandas
    import scipy.sparse

# As JoinedPair and RowProduct are laid out.
_PAIR = np.dtype([("left", np.uint32), ("right", np.uint32), ("score", np.float32)])
_PRODUCT = np.dtype([("left", np.uint32), ("right", np.uint32), ("value", np.float64)])


def join(
    left: Any,
    right: Any = None,
    *,
    on: Any = None,
    right_on: Any = None,
    measure: str = "cosine",
    k: int | None = None,
    min: float | None = None,
    ngram: int = 3,
    keep_case: bool = False,
    device: str = "auto",
    gpu_memory: int = 0,
    threads: int = 0,
    progress: ProgressOption = None,
) -> "pandas.DataFrame":
    """The pairs of strings that are alike, as `warpdex join` finds them.

    Each side is a table with the column `on`, or a column or list of strings. Without `right`, each row is
    paired with the others. The result has the columns left_row, right_row, score, left and right. Rows are
    positions, as for `iloc`. A left row gets `k` pairs at most: by default 5, or all that score `min`.
    """
    import pandas

    if right is None and right_on is not None:
        right = left
    lefts = _strings(left, on)
    rights = None if right is None else _strings(right, on if right_on is None else right_on)
    options = _native.JoinOptions(
        to_choice("measure", _native.Measure, measure),
        None if k is None else to_count("k", k, _native.MOST_HITS),
        None if min is None else float(min),
        to_count("ngram", ngram),
        not keep_case,
        to_device(device, gpu_memory, threads),
    )
    with Progress("joining", progress) as tick:
        pairs: Any = _native.join(lefts, rights, options, tick).view(_PAIR)
    return pandas.DataFrame(
        {
            "left_row": pairs["left"].astype(np.int64),
            "right_row": pairs["right"].astype(np.int64),
            "score": pairs["score"],
            "left": np.array(lefts, object)[pairs["left"]],
            "right": np.array(lefts if rights is None else rights, object)[pairs["right"]],
        }
    )


def _strings(side: Any, column: Any) -> tuple[str, ...]:
    if isinstance(side, str | os.PathLike):
        raise InputError("a side of a join is a table or a list of strings: read a file with pandas first")
    if hasattr(side, "columns"):
        names = list(getattr(side, "column_names", side.columns))
        if column not in names:
            raise InputError(f"on= must name one of the columns {names}, not {column!r}")
        side = side[column]
    return tuple(map(to_text, to_items(side)))


def sp_matmul_topn(
    A: Any,
    B: Any,
    top_n: int,
    threshold: float | None = None,
    sort: bool = False,
    density: float | None = None,
    n_threads: int | None = None,
    idx_dtype: DTypeLike | None = None,
    *,
    device: str = "auto",
    progress: ProgressOption = None,
) -> "scipy.sparse.csr_matrix":
    """A @ B with only the `top_n` greatest values above `threshold` in each row, as in sparse_dot_topn.

    No value may be negative. B is transposed if only that fits. With `sort` a row's greatest value comes
    first. `density` is not needed, and by default every core is used.
    """
    import scipy.sparse

    if not is_sparse(A) or not is_sparse(B):
        raise TypeError("A and B must be SciPy sparse matrices")
    if A.shape[1] not in B.shape:
        raise InputError(f"matrices of the shapes {A.shape} and {B.shape} cannot be multiplied")
    right = B.T if A.shape[1] == B.shape[0] else B
    k = to_count("top_n", min(top_n, right.shape[0]), _native.MOST_HITS)
    options = to_device(device, 0, max(n_threads or 0, 0))
    with Progress("multiplying", progress) as tick:
        found = _native.top_products(to_matrix(A), to_matrix(right), k, float(threshold or 0), options, tick)
    products: Any = found.view(_PRODUCT)
    starts = np.concatenate([[0], np.bincount(products["left"], minlength=A.shape[0]).cumsum()])
    # A sum of products of narrow integers would not fit their type.
    values = products["value"].astype(np.result_type(*(_wide(each.dtype) for each in (A, B))))
    result = scipy.sparse.csr_matrix((values, products["right"], starts), (A.shape[0], right.shape[0]))
    if not sort:
        result.sort_indices()
    if idx_dtype is not None:
        result.indices, result.indptr = result.indices.astype(idx_dtype), result.indptr.astype(idx_dtype)
    return result


def _wide(dtype: "np.dtype[Any]") -> "np.dtype[Any]":
    return dtype if dtype.itemsize >= 4 else np.dtype(np.int64)
