#pragma once

#include "query/passes.hpp"
#include "query/searcher.hpp"

namespace warpdex {

// Searches the queries [begin, end) of a batch, whose filter is expanded, and appends those that it refuses.
void search_texts(Passes& passes, const TextBatch& batch, size_t begin, size_t end, const HitMatrix& hits,
                  std::vector<BatchReport::Failure>& failures);

}  // namespace warpdex
