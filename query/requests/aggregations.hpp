// Turns aggregations into counters by ordinal for each segment, and those counters back into buckets.
#pragma once

#include <map>

#include "query/passes.hpp"
#include "query/request.hpp"
#include "query/requests/term_buckets.hpp"
#include "query/scoring/tally.hpp"

namespace warpdex {

// For one request. It must not outlive the request or the snapshot.
class Aggregator {
 public:
  Aggregator(const Mapping& mapping, std::span<const Aggregation> aggregations);

  // The tally for one segment, with its TallyPlans put in that driver's pool.
  Goal goal(const Passes::Route& route);

  // Takes in the counters of that goal, which must last until finish().
  void read(const Target& target, std::span<const uint64_t> counters);

  // In place of `read` for a segment where nothing can match.
  void read_no_matches(const Target& target);

  // Throws InputError past the limit on buckets.
  std::vector<AggregationResult> finish();

 private:
  // One aggregation in one segment.
  struct Part {
    size_t segment;
    size_t aggregation;
    TallyPlan plan;
    std::vector<uint32_t> table;
  };

  // Neumaier's compensated sum, in more bits than a value has.
  struct Sum {
    long double high = 0;
    long double low = 0;
    void add(long double value);
  };

  struct Gathered {
    std::vector<SegmentCounts> terms;
    std::map<double, uint64_t> buckets;
    Sum sum;
    AggregationResult result;
  };

  void read_part(const Part& part, const LiveSegment& live, std::span<const uint64_t> counters);

  const Mapping& mapping_;
  std::span<const Aggregation> aggregations_;
  std::vector<Part> parts_;
  std::vector<Gathered> gathered_;
};

}  // namespace warpdex
