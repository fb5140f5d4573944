// What every interface needs around the Searcher's path for batches of free text.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/memory_map.hpp"
#include "query/batches/searcher.hpp"

namespace warpdex {

// The text fields of these names, or all of them for no names. Throws InputError for a name that is neither
// theirs nor a vector field's.
std::vector<FieldId> searched_fields(const Mapping& mapping, std::span<const std::string> names);

// Arrays for a HitMatrix that are reused from batch to batch, and left for the search to fill.
class HitStorage {
 public:
  // Lasts until the next call.
  HitMatrix matrix(size_t queries, size_t k);

 private:
  // Large ones get huge pages, which are far quicker to take and to give back.
  ZeroedArray<int64_t> rows_;
  ZeroedArray<float> scores_;
  std::vector<uint32_t> counts_;
};

// Replaces `ids` with those of one query's hits. Taken together, their cache misses overlap.
void gather_ids(const Snapshot& snapshot, const HitMatrix& hits, size_t query,
                std::vector<std::string_view>& ids);

}  // namespace warpdex
