// Ties a weighted query to one segment, leaving out the clauses that can match nothing there.
#pragma once

#include "query/plan/draft.hpp"
#include "query/plan/weighted_query.hpp"

namespace warpdex {

// Each field's length_factor() of every norm, put in the pool when a plan first needs it.
class FactorTables {
 public:
  void clear() { offsets_.clear(); }
  uint32_t offset(const Snapshot& snapshot, FieldId field, Pool& pool);

 private:
  std::vector<std::pair<FieldId, uint32_t>> offsets_;
};

float average_length(const Snapshot& snapshot, FieldId field);

// The ordinals of the terms in [lower, upper).
std::pair<uint32_t, uint32_t> ordinal_range(const StringTable& terms, const std::string& lower,
                                            const std::optional<std::string>& upper);

// Replaces the draft's clauses and their notes. False if no document of the segment can match.
bool write_clauses(const Snapshot& snapshot, const WeightedQuery& query, const Target& target,
                   FactorTables& factors, Pool& pool, Draft& draft);

}  // namespace warpdex
