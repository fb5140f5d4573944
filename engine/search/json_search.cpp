#include "engine/search/json_search.hpp"

#include <chrono>

#include "query/language/response.hpp"

namespace warpdex {

JsonAnswer answer_search(Searcher& searcher, const IndexView& view, std::string_view index,
                         const ParsedSearch& search) {
  const auto started = std::chrono::steady_clock::now();
  const SearchResult result = std::move(searcher.search(view.snapshot(), {&search.request, 1})[0]);
  JsonAnswer answer{.json = {}, .device = result.device};
  write_response(
      answer.json, view.snapshot(), search, result,
      {.index = index,
       .read_source = view.source_reader(),
       .took_milliseconds = (std::chrono::steady_clock::now() - started) / std::chrono::milliseconds(1),
       .more_members = {}});
  return answer;
}

}  // namespace warpdex
