"""Times match counting in a dense queries x rows table with torch.topk: dense_table.py ROWS QUERIES.

Postings are uncompressed and already on the GPU, and only the kernels are timed.
"""

import sys
import time

import cupy
import numpy as np
import torch
from pyarrow import csv
from timing import DIGEST_QUERIES, report

BATCH = 256
BATCHES = 4
K = 10

COUNT = r"""
extern "C" __global__ void count(const long long* spans, const int* postings, int* table, long long rows) {
  const long long* span = spans + 2 * (blockIdx.z * gridDim.y + blockIdx.y);
  const long long first = span[0] + blockIdx.x * blockDim.x + threadIdx.x;
  for (long long at = first; at < span[1]; at += gridDim.x * blockDim.x) {
    atomicAdd(table + blockIdx.z * rows + postings[at], 1);
  }
}
"""


def read_dimensions(path: str) -> torch.Tensor:
    table = csv.read_csv(path, csv.ReadOptions(autogenerate_column_names=True))
    return torch.stack(
        [torch.from_numpy(column.to_numpy().astype(np.int32)).cuda() for column in table.columns]
    )


def main() -> None:
    values, postings = read_dimensions(sys.argv[1]).sort(stable=True)
    dimensions, rows = values.shape
    queries = read_dimensions(sys.argv[2])[:, : BATCH * BATCHES].contiguous()
    firsts = rows * torch.arange(dimensions, device="cuda")[:, None]
    ends = [firsts + torch.searchsorted(values, queries, right=right) for right in (False, True)]
    batches = torch.stack(ends, dim=2).transpose(0, 1).contiguous().split(BATCH)
    postings = postings.int().contiguous()
    table = torch.empty(BATCH, rows, dtype=torch.int32, device="cuda")
    count = cupy.RawKernel(COUNT, "count")
    for _ in range(2):
        torch.cuda.synchronize()
        started = time.perf_counter()
        best = []
        for spans in batches:
            table.zero_()
            count(
                (8, dimensions, BATCH), (256,), (*map(cupy.asarray, (spans, postings, table)), np.int64(rows))
            )
            best.append(table.topk(K).values)
        torch.cuda.synchronize()
        seconds = time.perf_counter() - started
    report("rows k=10", BATCH * BATCHES / seconds, "queries/s", best[0][:DIGEST_QUERIES].sum().item())


if __name__ == "__main__":
    main()
