// From the body and URL of a `_search` to what the Searcher runs and what the response shows.
#pragma once

#include <warpdex/limits.hpp>

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "query/highlight/highlighter.hpp"
#include "query/language/aggregations.hpp"
#include "query/language/query_parser.hpp"
#include "query/language/sorting.hpp"
#include "query/language/source_filter.hpp"
#include "query/request.hpp"

namespace warpdex {

// Throws as parse_query does. A default one, with `request.query` and `request.k` set, is ready to use.
struct ParsedSearch {
  SearchRequest request{.query = {}, .count_up_to = 10'000};
  uint32_t from = 0;                     // `request.k` is from + size.
  std::vector<SortColumn> sort_columns;  // What hits show, so a caller may add keys of its own to `request`.
  bool total_as_integer = false;
  bool typed_keys = false;
  bool explain = false;
  SourceFilter source;
  std::vector<HighlightField> highlights;
  std::vector<AggregationLayout> aggregations;
  std::vector<NamedQuery> named_queries;
};

// `most_hits` limits from + size.
ParsedSearch parse_search(const Mapping& mapping, const nlohmann::json& body,
                          size_t most_hits = limits::kHits);

// Folds a decoded URL parameter (`q`, `df`, `size`, `sort`, `_source_includes`...) into a body, in any order.
// Those that cannot change a result, such as `search_type`, are dropped. False if searches have no such one.
[[nodiscard]] bool add_search_parameter(nlohmann::json& body, std::string_view name, std::string_view value);

}  // namespace warpdex
