// From OpenSearch's JSON query language to a query tree. Faults are InputErrors: a ParsingError
// (text/json_options.hpp) for what is malformed or unsupported, and a plain one for a bad value or a limit.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "query/query.hpp"

namespace warpdex {

// A clause that has a `_name`.
struct NamedQuery {
  std::string name;
  Query query;
};

// Reads one clause, such as {"match": {...}}.
Query parse_query(const Mapping& mapping, const nlohmann::json& clause,
                  std::vector<NamedQuery>* named = nullptr);

// Text without operators, for every text field, with all the scores added. It ranks as a QueryBatch does.
Query free_text_query(const Mapping& mapping, std::string_view text);

}  // namespace warpdex
