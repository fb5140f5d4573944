#pragma once

#include "query/passes.hpp"
#include "query/request.hpp"

namespace warpdex {

// Replaces each request's result. A request takes up to two passes: one for its hits, which prunes, and one
// for its total and aggregations, which cannot.
void search_requests(Passes& passes, std::span<const SearchRequest> requests,
                     std::span<SearchResult> results);

}  // namespace warpdex
