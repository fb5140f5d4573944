// Where a plan's matches can be found.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "query/plan/draft.hpp"

namespace warpdex {

// Replaces `cover` with leaves, ascending, of which every match has at least one, chosen for few postings.
void find_cover(const Draft& draft, std::vector<uint32_t>& cover);

// The clauses [first, second) of the phrase's slot that has the fewest postings.
std::pair<uint32_t, uint32_t> rarest_slot(const Draft& draft, uint32_t phrase);

// The score of every document in the cover, if they all match and have the same one. The plan has its
// ceiling.
std::optional<float> uniform_score(const Draft& draft);

}  // namespace warpdex
