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

  // Calls raise(counter) for each counter that a matching document adds one to.
  template <class Raise>
  WARPDEX_PORTABLE void count(uint32_t document, const uint32_t* starts, Raise raise) const {
    if (kind == Kind::kRanges) {
      for (uint32_t range = 0; range < counters; ++range) {
        if (column.has_in(document, starts[2 * range], starts[2 * range + 1])) raise(first_counter + range);
      }
      return;
    }
    uint32_t previous = ~0U;
    for (uint32_t entry = column.begin(document), end = column.end(document); entry < end; ++entry) {
      const uint32_t stored = column[entry];
      if (stored == 0) break;
      uint32_t counter = stored - 1;
      if (kind == Kind::kBuckets) {
        counter = partition_point(0, counters, [&](uint32_t bucket) { return starts[bucket] < stored; }) - 1;
      }
      if (counter != previous || kind == Kind::kValues) raise(first_counter + counter);
      previous = counter;
    }
  }
};

// Counts, for every aggregation, the documents that for_each_document(visit) gives.
template <class ForEachDocument, class Raise>
WARPDEX_PORTABLE void tally(const PlanView& plan, ForEachDocument for_each_document, Raise raise) {
  for (uint32_t index = 0; index < plan->goal.detail_count; ++index) {
    const TallyPlan each = plan.pooled<TallyPlan>(plan->goal.details)[index];
    // A facet on a field of single values is common enough for a loop of its own.
    if (each.kind <= TallyPlan::Kind::kTerms && each.column.starts == nullptr) {
      for_each_document([&](uint32_t document) {
        if (const uint32_t stored = each.column[document]; stored != 0)
          raise(each.first_counter + stored - 1);
      });
    } else {
      for_each_document(
          [&](uint32_t document) { each.count(document, plan.pooled<uint32_t>(each.table), raise); });
    }
  }
}

}  // namespace warpdex
