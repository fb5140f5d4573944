"""Turns whatever Index.build takes into files for the builder, which may need to read them twice."""

import contextlib
import os
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np

from ._native import InputError
from ._progress import Progress, ProgressOption
from ._values import is_a, is_missing, is_sparse, to_items, to_json, to_matrix, to_text

_ROWS_AT_ONCE = 4096
_PARQUET_SUFFIXES = (".parquet", ".pq")


@dataclass
class Inputs:
    paths: list[Path]
    spool_format: str | None = None  # Set if the path is that of a temporary file.

    def reword(self, message: str) -> str:
        """Makes a message of the builder's speak of arguments and documents."""
        if self.spool_format:
            spool = re.escape(str(self.paths[0]))
            message = re.sub(spool + r", line (\d+)", lambda line: f"document {int(line[1]) - 1}", message)
            message = re.sub(spool, "the input", message)
        options = r"(?<!\S)--(mapping|id-field|format|encoding|date-order|decimal|on-error|force|memory)\b"
        return re.sub(options, lambda option: option[1].replace("-", "_") + "=", message)


@contextlib.contextmanager
def as_files(documents: Any, ids: Any, folder: Path, progress: ProgressOption) -> Iterator[Inputs]:
    paths = _paths_in(documents)
    if paths:
        tables = [_parquet_files(path) for path in paths]
        if not any(tables) and ids is None:
            yield Inputs(paths)
            return
        if not all(tables):
            raise InputError("files other than Parquet can be given only by themselves, and without ids=")
        documents = _parquet_rows(file for files in tables for file in files)

    # The file has no name, so nothing is left of it whatever becomes of the process.
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=folder, buffering=1 << 20) as spool:
        is_matrix = is_sparse(documents) and ids is None
        if is_matrix:
            _write_matrix(documents, spool)
        else:
            _write_lines(_records(documents) if ids is None else _with_ids(documents, ids), spool, progress)
        spool.flush()
        yield Inputs([Path(f"/proc/self/fd/{spool.fileno()}")], "csr" if is_matrix else "jsonl")


def to_document(record: Any) -> str:
    """A str is the field `text`."""
    if isinstance(record, str):
        return f'{{"text":{to_json(record)}}}'
    return "{}" if is_missing(record) else to_json(record)


def _paths_in(documents: Any) -> list[Path]:
    if isinstance(documents, str | os.PathLike):
        return [Path(documents).expanduser()]
    if isinstance(documents, list | tuple) and all(isinstance(each, os.PathLike) for each in documents):
        return [Path(each).expanduser() for each in documents]
    if isinstance(documents, list | tuple) and all(map(_names_a_file, documents)):
        raise InputError(
            f"strings such as {documents[0]!r} could be texts or files: make them Path objects to index the "
            "files, or pass iter(documents) to index the names"
        )
    return []


def _names_a_file(value: Any) -> bool:
    return isinstance(value, str) and "." in value and os.path.isfile(value)


def _parquet_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path] if path.suffix.lower() in _PARQUET_SUFFIXES else []
    files = [
        file
        for file in sorted(path.rglob("*"))
        if not any(part.startswith((".", "_")) for part in file.relative_to(path).parts) and file.is_file()
    ]
    tables = [file for file in files if file.suffix.lower() in _PARQUET_SUFFIXES]
    return tables if 2 * len(tables) >= len(files) else []


def _parquet_rows(files: Iterable[Path]) -> Iterator[Any]:
    import pyarrow.parquet

    for file in files:
        with pyarrow.parquet.ParquetFile(file) as table:
            yield from _arrow_rows(table.iter_batches(_ROWS_AT_ONCE))


def _arrow_rows(batches: Iterable[Any]) -> Iterator[Any]:
    for batch in batches:
        _check_names(batch.schema.names)
        for first in range(0, len(batch), _ROWS_AT_ONCE):
            yield from batch.slice(first, _ROWS_AT_ONCE).to_pylist(maps_as_pydicts="strict")


def _frame_rows(frame: Any) -> Iterator[Any]:
    if all(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    _check_names(list(frame.columns))
    for first in range(0, len(frame), _ROWS_AT_ONCE):
        yield from frame.iloc[first : first + _ROWS_AT_ONCE].to_dict("records")


def _matrix_rows(matrix: Any) -> Iterator[Any]:
    starts, columns, values = to_matrix(matrix)
    for first, end in zip(starts[:-1], starts[1:], strict=True):
        yield {"vector": dict(zip(columns[first:end].tolist(), values[first:end].tolist(), strict=True))}


def _check_names(names: list[Any]) -> None:
    if len(set(names)) < len(names):
        raise InputError(f"two columns are named {max(names, key=names.count)!r}")


def _records(documents: Any) -> Iterable[Any]:
    if is_sparse(documents):
        return _matrix_rows(documents)
    if isinstance(documents, Mapping):
        if any(isinstance(each, list | np.ndarray) for each in documents.values()):
            raise InputError(
                "a dict of documents maps ids to strings or dicts; make a table of columns a DataFrame"
            )
        return _with_ids(list(documents.values()), list(documents))
    if is_a(documents, "pandas", "DataFrame"):
        return _frame_rows(documents)
    if hasattr(documents, "__arrow_c_stream__") and hasattr(documents, "schema"):
        import pyarrow

        return _arrow_rows(pyarrow.RecordBatchReader.from_stream(documents))
    return to_items(documents) if hasattr(documents, "to_pylist") else iter(documents)


def _with_ids(documents: Any, ids: Any) -> Iterator[Any]:
    left = iter(to_items(ids))
    end = object()
    for record in _records(documents):
        if (id := next(left, end)) is end:
            raise InputError("there are more documents than ids")
        fields = record if isinstance(record, Mapping) else {"text": record}
        yield {**fields, "_id": to_text(id)}
    if next(left, end) is not end:
        raise InputError("there are more ids than documents")


def _write_lines(records: Iterable[Any], spool: IO[bytes], option: ProgressOption) -> None:
    with Progress("reading", option) as progress:
        for position, record in enumerate(records):
            try:
                line = to_document(record)
                if not line.startswith("{"):
                    raise InputError(f"it must be a str or a dict, not a {type(record).__name__}")
            except InputError as error:
                raise InputError(f"document {position}: {error}") from None
            spool.write(f"{line}\n".encode(errors="replace"))
            if position % _ROWS_AT_ONCE == 0:
                progress(position, 0)


def _write_matrix(matrix: Any, spool: IO[bytes]) -> None:
    starts, columns, values = to_matrix(matrix)
    header = np.array([len(starts) - 1, matrix.shape[-1], len(values)], np.int64)
    for array in (header, starts, columns, values.astype(np.float32)):
        spool.write(array.data)
