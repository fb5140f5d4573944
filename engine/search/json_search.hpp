// One search, answered as HTTP would answer it.
#pragma once

#include <string>
#include <string_view>

#include "engine/live/index_view.hpp"
#include "query/batches/searcher.hpp"
#include "query/language/search_parser.hpp"

namespace warpdex {

struct JsonAnswer {
  std::string json;
  Device device = Device::kCpu;
};

JsonAnswer answer_search(Searcher& searcher, const IndexView& view, std::string_view index,
                         const ParsedSearch& search);

}  // namespace warpdex
