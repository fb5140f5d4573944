// The path for batches of queries that ask only for their best hits.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "query/batches/searcher.hpp"
#include "query/passes.hpp"

namespace warpdex {

using Failures = std::vector<BatchReport::Failure>;

// Searches for the queries [begin, end) in all the segments at once. The filter must be expanded.
void search_batch(Passes& passes, const QueryBatch& batch, size_t begin, size_t end, const HitMatrix& hits,
                  Failures& failures);

// The same for segments that come in turns. Each query is weighed once, and its k-th score so far prunes the
// next turn. Threads may work on different queries at once.
class BatchInTurns {
 public:
  // For the queries [first, first + count).
  BatchInTurns(const QueryBatch& batch, size_t first, size_t count, const HitMatrix& hits);
  ~BatchInTurns();
  BatchInTurns(const BatchInTurns&) = delete;
  BatchInTurns& operator=(const BatchInTurns&) = delete;

  // Each takes its queries [begin, end), counted from 0. Weighing comes first, and releasing, which spares
  // the destructor the work, last.
  void weigh(Passes& passes, size_t begin, size_t end, Failures& failures);
  void search(Passes& passes, size_t begin, size_t end, Failures& failures);
  void release(size_t begin, size_t end);

 private:
  struct Entry;

  const QueryBatch& batch_;
  size_t first_;
  HitMatrix hits_;
  std::vector<std::unique_ptr<Entry>> entries_;
};

}  // namespace warpdex
