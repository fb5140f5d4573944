// `search --queries`: a file of queries to a TREC run, in flat memory.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "query/batches/searcher.hpp"

namespace warpdex {

// Paths that are not given are empty.
struct RunOptions {
  std::string queries;
  std::string encoding;
  std::string run;
  std::string exclude;
  std::string pairs;
  std::vector<std::string> fields;
  uint32_t radius = 0;
  bool skip_self = false;
};

// Writes to standard output without a `run` file, and a summary to standard error. A query that is refused is
// named there; the others still run, and then it throws.
void run_queries(Searcher& searcher, const Snapshot& snapshot, std::optional<size_t> k,
                 const RunOptions& options);

}  // namespace warpdex
