"""The best documents for each query of a batch."""

import json
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native


class Hits:
    """Best first, with ties in the order of the documents. The arrays are read-only views, not copies."""

    def __init__(self, results: _native.Results, handle: _native.Handle) -> None:
        self._results = results
        self._handle = handle  # An index that is dropped stays open for documents().

    @cached_property
    def rows(self) -> NDArray[np.int64]:
        """(queries, k), padded with -1. Until an index is written to, a row is a position in its input."""
        return self._results.rows()

    @cached_property
    def scores(self) -> NDArray[np.float32]:
        """(queries, k), padded with 0."""
        return self._results.scores()

    @cached_property
    def counts(self) -> NDArray[np.uint32]:
        """How many hits each query has."""
        return self._results.counts()

    @cached_property
    def ids(self) -> list[list[str]]:
        """For each query, without padding."""
        return self._results.ids()

    @property
    def errors(self) -> dict[int, str]:
        """Why each query that was refused has no hits."""
        return dict(self._results.failures)

    @property
    def device(self) -> str:
        """Where the batch ran: "gpu" or "cpu"."""
        return self._results.device.name

    def documents(self, query: int = 0) -> list[dict[str, Any]]:
        """The stored documents of one query's hits, as the search saw them. The index must be open."""
        return [json.loads(source) for source in self._results.documents(range(len(self))[query])]

    def __len__(self) -> int:
        return len(self.counts)

    def __repr__(self) -> str:
        return f"<warpdex.Hits: {self.counts.sum()} for {len(self)} queries>"
