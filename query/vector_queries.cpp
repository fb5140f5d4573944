#include "query/vector_queries.hpp"

#include <warpdex/errors.hpp>
#include <warpdex/limits.hpp>

#include <algorithm>
#include <format>
#include <unordered_set>

#include "index/mapping/vector_terms.hpp"

namespace warpdex {
namespace {

// A range of up to this many values is searched as those terms. A wider one costs a bitmap.
constexpr uint64_t kMostSpelledValues = 256;

// A document has one value in a dimension, so at most one of these clauses matches.
void add_range(FieldId field, uint32_t dimension, VectorQuery::Range range, float weight, uint64_t most_terms,
               std::vector<Query>& clauses) {
  if (range.least > range.most) return;
  const uint64_t steps = static_cast<uint64_t>(range.most) - static_cast<uint64_t>(range.least);
  if (steps >= most_terms) {
    clauses.push_back(
        {TermRangeQuery{field, row_term(dimension, range.least), row_term(dimension, range.most) + '\0'},
         weight});
    return;
  }
  for (uint64_t step = 0; step <= steps; ++step) {
    clauses.push_back(
        {TermQuery{field, row_term(dimension, range.least + static_cast<int64_t>(step))}, weight});
  }
}

}  // namespace

Query vector_query(const Mapping& mapping, FieldId field, const VectorQuery& query) {
  const Field& definition = mapping.field(field);
  const bool is_row = definition.type == FieldType::kRow;
  const size_t size = is_row ? query.ranges.size() : query.tokens.size();
  if (size < query.ranges.size() + query.tokens.size()) {
    throw InputError(std::format("the {} field [{}] is searched with {}", definition.type_name,
                                 definition.name,
                                 is_row ? "a value or a range for each dimension" : "tokens"));
  }
  if (size > limits::kQueryClauses) {
    throw InputError(
        std::format("the vector is past the limit of {} tokens or dimensions", limits::kQueryClauses));
  }
  if (!query.weights.empty() && query.weights.size() != size) {
    throw InputError(std::format("the query has {} weights for {} values", query.weights.size(), size));
  }

  BoolQuery sum;
  sum.minimum_should_match = query.minimum_count;
  sum.should.reserve(size);
  std::unordered_set<std::string_view> seen;
  for (uint32_t index = 0; index < size; ++index) {
    const float weight = query.weights.empty() ? 1 : query.weights[index];
    check_weight(definition.name, is_row ? std::to_string(index) : query.tokens[index], weight);
    if (is_row) {
      add_range(field, index, query.ranges[index], weight,
                std::min(kMostSpelledValues, limits::kQueryClauses / size), sum.should);
    } else if (definition.type == FieldType::kSet ? seen.insert(query.tokens[index]).second : weight > 0) {
      sum.should.push_back({TermQuery{field, query.tokens[index]}, weight});
    }
  }
  return {std::move(sum)};
}

}  // namespace warpdex
