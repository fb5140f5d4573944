// `search --queries`: a file of queries to a TREC run, in flat memory.
#pragma once

#include <filesystem>

#include "cli/trec_run.hpp"
#include "datasets/query_reader.hpp"

namespace warpdex {

// Writes to standard output without a `run` file, and a summary to standard error. A query that is refused is
// named there; the others still run, and then it throws.
void run_queries(Searcher& searcher, const Snapshot& snapshot, QueryReader& queries,
                 const std::filesystem::path& run, const RunFormat& format);

}  // namespace warpdex
