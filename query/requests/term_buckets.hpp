// Makes a terms aggregation's buckets of counts by ordinal, which differ from segment to segment.
#pragma once

#include <span>

#include "index/snapshot.hpp"
#include "query/request.hpp"

namespace warpdex {

struct SegmentCounts {
  const LiveSegment* live;           // It has the field.
  std::span<const uint64_t> counts;  // For each ordinal, or empty if nothing matched.
};

AggregationResult term_buckets(const TermsAggregation& aggregation, std::span<const SegmentCounts> segments);

}  // namespace warpdex
