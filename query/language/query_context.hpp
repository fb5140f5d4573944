// What the clauses of one query share while it is read.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "query/query.hpp"

namespace warpdex {

struct WeightedField {
  std::string name;
  float boost = 1;
};

class QueryContext {
 public:
  explicit QueryContext(const Mapping& mapping) : mapping_(&mapping) {}

  [[nodiscard]] const Mapping& mapping() const { return *mapping_; }

  // Charges the whole query for clauses about to be made, and for text about to be read once more. Throws
  // InputError past a limit.
  void spend(size_t clauses, size_t bytes = 0);

  // Milliseconds since 1970, the same for every clause.
  int64_t now();

  // The fields that names such as "title^2" and "meta.*" stand for. Unmapped names are left out.
  std::vector<WeightedField> resolve(std::span<const std::string> patterns);

 private:
  const Mapping* mapping_;
  size_t clauses_ = 0;
  size_t bytes_ = 0;
  std::optional<int64_t> now_;
};

// Throws InputError past limits::kQueryDepth.
void check_query_depth(size_t depth);

// Throws InputError unless the product is finite and not negative.
Query boosted(Query query, double boost);

Query constant_score(Query filter);

// The best of the clauses plus `tie_breaker` times the others. With none it matches nothing.
Query best_of(std::vector<Query> clauses, float tie_breaker);

// All of the text as a finite number, or nothing. Every 64-bit integer is exact.
std::optional<long double> parse_number(std::string_view text);

}  // namespace warpdex
