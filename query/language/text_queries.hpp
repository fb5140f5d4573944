// The queries whose input is analysed: match and its kin.
#pragma once

#include "query/language/field_queries.hpp"

namespace warpdex {

struct MatchOptions {
  enum class Type : uint8_t { kWords, kWordsThenPrefix, kPhrase, kPhrasePrefix };
  Type type = Type::kWords;
  bool all_words = false;
  std::optional<std::string> minimum_should_match;
  std::optional<Fuzziness> fuzziness;
  std::optional<Analyzer> analyzer;  // In place of each field's own.
  uint32_t slop = 0;
  uint32_t prefix_expansions = 50;
  bool lenient = false;
  float tie_breaker = 0;  // Between fields.
};

// Both give nothing if analysis leaves no term.
std::optional<Query> match_query(QueryContext& context, std::string_view name, std::string_view text,
                                 const MatchOptions& options);
std::optional<Query> multi_match_query(QueryContext& context, std::span<const WeightedField> fields,
                                       std::string_view text, const MatchOptions& options);

// One field's query as it is, or else the best of them.
Query across_fields(std::vector<Query> queries, float tie_breaker);

// How many of `optional` clauses a specification such as "2", "-25%" or "3<90%" asks for.
uint32_t required_matches(std::string_view specification, size_t optional);

}  // namespace warpdex
