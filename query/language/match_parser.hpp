// The JSON options of the queries that analyse their text.
#pragma once

#include "query/language/text_queries.hpp"
#include "text/json_options.hpp"

namespace warpdex {

// `kind` is match, match_phrase, match_phrase_prefix or match_bool_prefix.
Query read_match(QueryContext& context, std::string_view kind, std::string_view field, std::string_view text,
                 JsonOptions& options);
Query read_multi_match(QueryContext& context, JsonOptions& options);
Query read_query_string(QueryContext& context, JsonOptions& options, size_t depth);

// Reads `fuzziness` and its three companions, whose names differ from query to query.
Fuzziness read_fuzziness(JsonOptions& options, std::string_view prefix_length, std::string_view expansions,
                         std::string_view transpositions);

float read_tie_breaker(JsonOptions& options, float otherwise);

}  // namespace warpdex
