"""From Python's values, and those of NumPy, pandas, Arrow and SciPy, to what the native module takes."""

from __future__ import annotations

import datetime
import decimal
import json
import math
import operator
import re
import sys
import uuid
from collections.abc import Mapping, Set
from enum import Enum
from typing import Any, TypeVar

import numpy as np

from . import _native
from ._native import InputError, strings_to_json

Choice = TypeVar("Choice", bound=Enum)


def is_a(value: object, module: str, name: str) -> bool:
    """isinstance(), without importing an optional library."""
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name))


def is_sparse(value: object) -> bool:
    return hasattr(value, "tocsr")


def is_missing(value: object) -> bool:
    if isinstance(value, float | np.floating):
        return math.isnan(value)
    pandas = sys.modules.get("pandas")
    return value is None or (pandas is not None and (value is pandas.NA or value is pandas.NaT))


def _simpler(value: Any) -> Any:
    if is_missing(value):
        return None
    if isinstance(value, np.datetime64):
        return value.astype("datetime64[us]").item()
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, decimal.Decimal):
        return int(value) if value.is_finite() and value == int(value) else float(value)
    if isinstance(value, uuid.UUID):
        return str(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Set):
        return sorted(value, key=str)
    raise InputError(f"a value of type {type(value).__name__} has no form in JSON")


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    if isinstance(value, float) and math.isinf(value):
        raise InputError("an infinite number has no form in JSON")
    if is_missing(value):
        return None
    return value if isinstance(value, str | int | float) else _plain(_simpler(value))


_encode = json.JSONEncoder(
    ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=_simpler
).encode


def to_json(value: Any) -> str:
    """NaN and its kin become null."""
    try:
        return strings_to_json(value) or _encode(value)
    except (TypeError, ValueError):
        return _encode(_plain(value))


def as_json(value: str | Mapping[str, Any] | None) -> str:
    return "" if value is None else value if isinstance(value, str) else to_json(value)


def to_text(value: Any) -> str:
    """An id or a cell. 12.0 is "12", as pandas makes floats of a column of integers that has a gap."""
    if isinstance(value, str):
        return value
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    if isinstance(value, bytes):
        return value.decode()
    return "" if is_missing(value) else str(value)


def to_items(values: Any) -> tuple[Any, ...]:
    """The items of an iterable or a column. A str or a dict is one item."""
    if isinstance(values, (list, tuple)):
        return tuple(values)
    if isinstance(values, str | Mapping):
        return (values,)
    if hasattr(values, "columns"):
        raise InputError("give one column of the table")
    if hasattr(values, "to_pylist"):
        return tuple(values.to_pylist())
    return tuple(values.tolist() if hasattr(values, "tolist") else values)


def to_id_lists(lists: Any) -> list[list[str]]:
    return [
        [to_text(id) for id in (to_items(ids) if hasattr(ids, "__iter__") else [ids])]
        for ids in to_items(lists)
    ]


def to_matrix(matrix: Any) -> _native.Matrix:
    matrix = matrix.reshape(1, -1).tocsr() if matrix.ndim == 1 else matrix.tocsr()
    if matrix.shape[1] >= 2**31 or matrix.dtype.kind == "c":
        raise InputError("a matrix must have real values, and fewer than 2^31 columns")
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    return (
        np.ascontiguousarray(matrix.indptr, np.int64),
        np.ascontiguousarray(matrix.indices[: matrix.nnz], np.uint32),
        np.ascontiguousarray(matrix.data[: matrix.nnz], np.float64),
    )


def to_count(name: str, value: int, most: int = 2**63 - 1) -> int:
    count = operator.index(value)
    if not 0 <= count <= most:
        raise InputError(f"{name} must be from 0 to {most}, not {value}")
    return count


def to_choice(name: str, choices: type[Choice], value: str) -> Choice:
    if value not in choices.__members__:
        raise InputError(f"{name} must be one of {', '.join(choices.__members__)}, not {value!r}")
    return choices[value]


def to_device(device: str, gpu_memory: int, threads: int) -> _native.DeviceOptions:
    parts = re.fullmatch(r"(auto|cpu|gpu)|gpu:([0-9]{1,4})", device)
    if parts is None:
        raise InputError(f"device must be auto, cpu, gpu or gpu:N, not {device!r}")
    return _native.DeviceOptions(
        _native.Device[parts[1] or "gpu"],
        int(parts[2] or 0),
        to_count("gpu_memory", gpu_memory),
        to_threads(threads),
    )


def to_threads(threads: int) -> int:
    return to_count("threads", threads, 1024)
