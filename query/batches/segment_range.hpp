// The part of a snapshot that a shard searches. The other segments count only towards the statistics.
#pragma once

#include <cstddef>
#include <limits>

namespace warpdex {

struct SegmentRange {
  std::size_t first = 0;
  std::size_t end = std::numeric_limits<std::size_t>::max();
};

}  // namespace warpdex
