// The path for batches of queries that ask only for their best hits.
#pragma once

#include "query/passes.hpp"
#include "query/searcher.hpp"

namespace warpdex {

// Searches for the queries [begin, end). The filter must be expanded.
void search_batch(Passes& passes, const QueryBatch& batch, size_t begin, size_t end, const HitMatrix& hits,
                  std::vector<BatchReport::Failure>& failures);

}  // namespace warpdex
