// Aggregations as counting by ordinal. Integer counts do not depend on the order of the documents.
#pragma once

#include "query/plan/plan.hpp"

namespace warpdex {

struct TallyPlan {
  enum class Kind : uint8_t {
    kValues,   // A counter for each ordinal, which a repeated value raises again.
    kTerms,    // A counter for each ordinal.
    kBuckets,  // The table has each bucket's first ordinal, from 0 up.
    kRanges,   // The table has each range's first ordinal and the one after its last.
  };
  Column column;
  Kind kind;
  uint32_t first_counter;
  uint32_t counters;
  uint32_t table;  // In the pool.
};

// Calls raise(counter) for each of the aggregations' counters that a matching document adds one to.
template <class Raise>
WARPDEX_PORTABLE void tally(const PlanView& plan, uint32_t document, Raise raise) {
  for (uint32_t index = 0; index < plan->goal.detail_count; ++index) {
    const TallyPlan& each = plan.pooled<TallyPlan>(plan->goal.details)[index];
    const auto* table = plan.pooled<uint32_t>(each.table);
    if (each.kind == TallyPlan::Kind::kRanges) {
      for (uint32_t range = 0; range < each.counters; ++range) {
        if (each.column.has_in(document, table[2 * range], table[2 * range + 1]))
          raise(each.first_counter + range);
      }
      continue;
    }
    uint32_t previous = ~0U;
    for (uint32_t entry = each.column.begin(document), end = each.column.end(document); entry < end;
         ++entry) {
      const uint32_t stored = each.column[entry];
      if (stored == 0) break;
      uint32_t counter = stored - 1;
      if (each.kind == TallyPlan::Kind::kBuckets) {
        counter =
            partition_point(0, each.counters, [&](uint32_t bucket) { return table[bucket] < stored; }) - 1;
      }
      if (counter != previous || each.kind == TallyPlan::Kind::kValues) raise(each.first_counter + counter);
      previous = counter;
    }
  }
}

}  // namespace warpdex
