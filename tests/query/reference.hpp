// The naive oracle: it reads every document for every query, and shares no code with the engine.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "query/request.hpp"

namespace warpdex::testing {

// FieldIds index `values`. The first two fields are text, where a value is a token; the others hold terms.
struct PlainDocument {
  static constexpr FieldId kTextFields = 2;
  std::string id;
  bool is_deleted = false;
  std::array<std::vector<std::string>, 4> values;
};

// With k1 = 1.2 and b = 0.75. A phrase with slop must not repeat a term.
SearchResult reference_search(const std::vector<PlainDocument>& documents, const SearchRequest& request);

}  // namespace warpdex::testing
