// Arrays for a HitMatrix that are reused from batch to batch, and left for the search to fill.
#pragma once

#include <vector>

#include "base/memory_map.hpp"
#include "query/batches/searcher.hpp"

namespace warpdex {

// Fresh pages are slow to get beside a GPU's search. So the last large arrays to go are kept for the next,
// though the system may take their pages back.
class HitStorage {
 public:
  HitStorage() = default;
  ~HitStorage();
  HitStorage(const HitStorage&) = delete;
  HitStorage& operator=(const HitStorage&) = delete;

  // Lasts until the next call.
  HitMatrix matrix(size_t queries, size_t k);

 private:
  MemoryMap memory_;  // The rows, and then the scores.
  std::vector<uint32_t> counts_;
};

}  // namespace warpdex
