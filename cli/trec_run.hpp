// Hits as the lines of a TREC run: `qid Q0 docid rank score warpdex`.
#pragma once

#include <string>
#include <vector>

#include "query/batches/searcher.hpp"

namespace warpdex {

// Formats in parallel, and keeps its memory from batch to batch.
class RunText {
 public:
  void format(const Snapshot& snapshot, StringBatchView query_ids, const HitMatrix& hits);

  // Returns how many lines there were.
  uint64_t write(std::ostream& out) const;

 private:
  struct alignas(64) Piece {
    std::vector<char> bytes;
    size_t size = 0;
    uint64_t lines = 0;
  };
  std::vector<Piece> pieces_;
};

}  // namespace warpdex
