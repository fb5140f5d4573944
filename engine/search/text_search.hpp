// What every interface needs around the Searcher's path for batches of free text.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/search/hit_storage.hpp"
#include "query/batches/searcher.hpp"

namespace warpdex {

// The text fields of these names, or all of them for no names. Throws InputError for a name that is neither
// theirs nor a vector field's.
std::vector<FieldId> searched_fields(const Mapping& mapping, std::span<const std::string> names);

// Replaces `ids` with those of one query's hits. Taken together, their cache misses overlap.
void gather_ids(const Snapshot& snapshot, const HitMatrix& hits, size_t query,
                std::vector<std::string_view>& ids);

}  // namespace warpdex
