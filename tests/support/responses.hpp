// From the bodies of searches to their responses, as the server goes.
#pragma once

#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>
#include <vector>

#include "query/batches/searcher.hpp"
#include "tests/support/corpus.hpp"

namespace warpdex::testing {

using RunRequests = std::function<std::vector<SearchResult>(const Snapshot&, std::span<const SearchRequest>)>;

// Runs them as one batch. A search that is refused gets {"error": "why"}.
std::vector<std::string> respond(const RunRequests& run, const Corpus& corpus,
                                 std::span<const nlohmann::json> bodies);
std::vector<std::string> respond(Searcher& searcher, const Corpus& corpus,
                                 std::span<const nlohmann::json> bodies);

}  // namespace warpdex::testing
