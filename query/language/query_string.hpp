// Lucene's classic query syntax, as `query_string` and `?q=` read it.
#pragma once

#include "query/language/text_queries.hpp"

namespace warpdex {

struct QueryStringOptions {
  std::vector<std::string> fields;  // Names or patterns, for the words that name none.
  MatchOptions match;               // Its `slop` is for phrases that give none.
  Fuzziness fuzziness;              // For words that end with a tilde.
  std::optional<std::string> minimum_should_match;
  bool allow_leading_wildcard = true;
};

// `depth` is that of the clause which holds the string.
Query parse_query_string(QueryContext& context, std::string_view query, const QueryStringOptions& options,
                         size_t depth);

}  // namespace warpdex
