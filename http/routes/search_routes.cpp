// `_search` and `_count`.
#include <format>
#include <nlohmann/json.hpp>

#include "base/strings.hpp"
#include "http/routes/router.hpp"
#include "query/language/json_text.hpp"
#include "query/language/response.hpp"

namespace warpdex::routes {
namespace {

using Json = nlohmann::json;

}  // namespace

ParsedSearch parse_for(const IndexView& view, const Json& body) {
  return parse_search(view.snapshot().mapping(), body, limits::kHitsOverHttp);
}

void append_response(std::string& out, const IndexView& view, std::string_view index,
                     const ParsedSearch& search, const SearchResult& result, const HttpRequest& request,
                     std::string_view more_members) {
  write_response(out, view.snapshot(), search, result,
                 {.index = index,
                  .read_source = view.source_reader(),
                  .took_milliseconds = request.milliseconds_so_far(),
                  .more_members = more_members});
}

Json search_body(const HttpRequest& request, std::string_view others) {
  Json body = parse_json(request.body);
  if (!body.is_object()) throw ParsingError("the request body is not a JSON object");
  for (const auto& [name, value] : request.parameters) {
    if (has_word(others, name) || is_common_parameter(name)) continue;
    if (!add_search_parameter(body, name, value)) throw unknown_parameter(name);
  }
  return body;
}

HttpResponse search(Node& node, const HttpRequest& request) {
  const NamedIndex target = node.catalog.find_one(request.index);
  const Json body = search_body(request, "scroll");
  if (request.parameter("scroll")) return begin_scroll(node, request, target, body);

  ParsedSearch parsed = parse_for(*target.index->view(), body);
  const Batcher::Results found = node.search(*target.index, std::array{&parsed.request});
  HttpResponse response;
  append_response(response.body, *found.view, target.name, parsed, found.results[0], request);
  response.name_device(found.results[0].device);
  return response;
}

HttpResponse count(Node& node, const HttpRequest& request) {
  const Json body = search_body(request);
  uint64_t total = 0;
  const std::vector<NamedIndex> targets = node.catalog.find_all(request.index);
  for (const NamedIndex& target : targets) {
    const auto view = target.index->view();
    SearchRequest asked = parse_for(*view, body).request;
    SearchRequest counting;
    counting.query = std::move(asked.query);
    counting.minimum_score = asked.minimum_score;
    counting.k = 0;
    counting.count_up_to = kCountAll;
    total += node.search(view, counting).total;
  }
  return {.body = std::format(
              R"({{"count":{0},"_shards":{{"total":{1},"successful":{1},"skipped":0,"failed":0}}}})", total,
              targets.size())};
}

}  // namespace warpdex::routes
