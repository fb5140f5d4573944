// Hits as the lines of a TREC run: `qid Q0 docid rank score warpdex`.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "query/searcher.hpp"

namespace warpdex {

// For each query id, the rows to leave out of its hits, sorted.
using Exclusions = std::map<std::string, std::vector<Row>, std::less<>>;

// The documents that a qrels file, TREC's or BEIR's, judges relevant. Throws InputError.
Exclusions read_exclusions(const std::filesystem::path& qrels, const Snapshot& snapshot);

struct RunFormat {
  size_t k = 0;  // The most lines for a query, once documents have been left out.
  bool skip_self = false;
  Exclusions exclusions;

  // How many hits a search must find so that `k` remain.
  [[nodiscard]] size_t hits_needed() const;
};

// Formats in parallel, and keeps its memory from batch to batch.
class RunText {
 public:
  void format(const Snapshot& snapshot, StringBatchView query_ids, const HitMatrix& hits,
              const RunFormat& format);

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
