// The JSON answer to a `_search`.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "index/snapshot.hpp"
#include "query/language/search_parser.hpp"

namespace warpdex {

// Replaces the string with the row's stored document.
using SourceReader = std::function<void(Row, std::string&)>;

struct ResponseContext {
  std::string_view index;
  SourceReader read_source;  // Empty for an index that stores no documents.
  int64_t took_milliseconds = 0;
  std::string_view more_members;  // JSON to open the object with, such as "status":200 or "_scroll_id":"...".
};

// Appends the response. Rethrows `result.error`; after any exception, `out` may end in half a response.
void write_response(std::string& out, const Snapshot& snapshot, const ParsedSearch& search,
                    const SearchResult& result, const ResponseContext& context);

}  // namespace warpdex
