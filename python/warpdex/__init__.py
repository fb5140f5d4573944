"""Exact full-text search on the GPU or the CPU."""

from ._hits import Hits
from ._index import BuildReport, Index, WriteResult
from ._joins import join, sp_matmul_topn
from ._native import VERSION, CorruptIndexError, DeviceError, Error, IndexTooNewError, InputError, IoError

__version__ = VERSION
__all__ = [
    "BuildReport",
    "CorruptIndexError",
    "DeviceError",
    "Error",
    "Hits",
    "Index",
    "IndexTooNewError",
    "InputError",
    "IoError",
    "WriteResult",
    "join",
    "sp_matmul_topn",
]
