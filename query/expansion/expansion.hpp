// Rewrites fuzzy, wildcard and phrase-prefix queries into the terms that they stand for.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "index/snapshot.hpp"
#include "query/query.hpp"

namespace warpdex {

class Passes;

bool needs_expansion(const Query& query);

// In place. All the queries' patterns for a field share one scan of each segment's vocabulary, and one
// limit on the terms that they match. Throws InputError past a limit.
void expand(Passes& passes, std::span<Query* const> queries);

// The same on the host, for one query.
Query expanded(const Snapshot& snapshot, Query query);

std::vector<std::string> fuzzy_terms(const Snapshot& snapshot, const FuzzyQuery& query);
bool wildcard_matches(const WildcardQuery& query, std::string_view term);

}  // namespace warpdex
