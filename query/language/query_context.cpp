#include "query/language/query_context.hpp"

#include <warpdex/limits.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <map>

#include "base/numbers.hpp"
#include "base/strings.hpp"
#include "query/language/source_filter.hpp"
#include "text/json_options.hpp"

namespace warpdex {

void QueryContext::spend(size_t clauses, size_t bytes) {
  clauses_ += clauses;
  bytes_ += bytes;
  if (clauses_ > limits::kQueryClauses) {
    throw InputError("the query has more than the limit of " + std::to_string(limits::kQueryClauses) +
                     " terms and clauses");
  }
  if (bytes_ > limits::kQueryBytes) {
    throw InputError("the query's text, counted once for each field, exceeds the limit of " +
                     std::to_string(limits::kQueryBytes) + " bytes");
  }
}

int64_t QueryContext::now() {
  using std::chrono::milliseconds;
  if (!now_) now_ = floor<milliseconds>(std::chrono::system_clock::now()).time_since_epoch().count();
  return *now_;
}

std::vector<WeightedField> QueryContext::resolve(std::span<const std::string> patterns) {
  check_pattern_count(patterns.size());
  // A pattern that is given twice keeps its last boost, and different patterns that name a field multiply.
  std::map<std::string_view, float> boosts;
  for (const std::string_view pattern : patterns) {
    const size_t caret = pattern.find('^');
    const auto boost = caret == std::string_view::npos ? 1 : parse_number(pattern.substr(caret + 1));
    if (!boost) throw ParsingError("the boost in " + bracketed(pattern) + " is not a number");
    boosts[pattern.substr(0, caret)] = static_cast<float>(*boost);
  }
  std::map<std::string_view, float> products;
  for (const auto& [pattern, boost] : boosts) {
    if (!pattern.contains('*')) {
      if (pattern == "_id" || mapping_->find(pattern))
        products.try_emplace(pattern, 1).first->second *= boost;
      continue;
    }
    for (const Field& field : mapping_->fields()) {
      if (field.indexed && !field.is_vector() && matches_pattern(pattern, field.name)) {
        products.try_emplace(field.name, 1).first->second *= boost;
      }
    }
  }
  std::vector<WeightedField> fields;
  fields.reserve(products.size());
  for (const auto& [name, boost] : products) fields.push_back({.name = std::string(name), .boost = boost});
  return fields;
}

void check_query_depth(size_t depth) {
  if (depth > limits::kQueryDepth) {
    throw InputError("the query is nested past the limit of " + std::to_string(limits::kQueryDepth) +
                     " levels");
  }
}

Query boosted(Query query, double boost) {
  query.boost *= static_cast<float>(boost);
  if (boost < 0 || !std::isfinite(query.boost)) throw InputError("a [boost] must be from 0 to 3.4e38");
  return query;
}

Query constant_score(Query filter) {
  ConstantScoreQuery constant;
  constant.filter.push_back(std::move(filter));
  return {std::move(constant)};
}

Query best_of(std::vector<Query> clauses, float tie_breaker) {
  std::erase_if(clauses,
                [](const Query& clause) { return std::holds_alternative<MatchNoneQuery>(clause.node); });
  if (clauses.empty()) return {MatchNoneQuery()};
  return {DisMaxQuery{.clauses = std::move(clauses), .tie_breaker = tie_breaker}};
}

std::optional<long double> parse_number(std::string_view text) { return to_finite<long double>(text); }

}  // namespace warpdex
