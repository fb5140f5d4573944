// Reciprocal rank fusion (Cormack, Clarke and Buettcher 2009).
#pragma once

#include <span>

#include "query/request.hpp"

namespace warpdex {

// Appends the plain requests that stand for one with a fusion: first one for its total and aggregations, then
// one for each ranking.
void split_fusion(const SearchRequest& request, std::vector<SearchRequest>& parts);

// From the results of those parts.
SearchResult fuse(const SearchRequest& request, std::span<SearchResult> parts);

}  // namespace warpdex
