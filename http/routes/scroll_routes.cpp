// Paging through all the hits of one snapshot.
#include <format>
#include <nlohmann/json.hpp>

#include "base/strings.hpp"
#include "http/routes/router.hpp"
#include "query/language/json_text.hpp"
#include "query/language/response.hpp"
#include "text/json_options.hpp"

namespace warpdex::routes {
namespace {

using Json = nlohmann::json;

HttpResponse next_page(Node& node, const HttpRequest& request, std::string_view id, Scroll& scroll) {
  const std::scoped_lock lock(scroll.paging);
  SearchRequest& search = scroll.search.request;
  search.count_up_to = scroll.total ? 0 : kCountAll;
  SearchResult result = node.search(scroll.view, search);
  search.count_up_to = kCountAll;
  result.total = scroll.total.value_or(result.total);
  result.total_is_exact = true;

  HttpResponse response;
  append_response(response.body, *scroll.view, scroll.index, scroll.search, result, request,
                  std::format(R"("_scroll_id":"{}")", id));
  scroll.total = result.total;
  if (!result.hits.empty()) search.after = result.sort_values.back();
  search.aggregations.clear();  // They come with the first page alone.
  scroll.search.aggregations.clear();
  return response;
}

}  // namespace

HttpResponse begin_scroll(Node& node, const HttpRequest& request, const NamedIndex& target,
                          const Json& body) {
  const auto scroll = std::make_shared<Scroll>();
  scroll->index = target.name;
  scroll->view = target.index->view();
  scroll->search = parse_for(*scroll->view, body);
  SearchRequest& search = scroll->search.request;
  if (scroll->search.from > 0 || search.k == 0 || !search.after.empty()) {
    throw bad_request("a scroll takes no [from] or [search_after], and a [size] above 0");
  }
  // With the row as the last key, no two hits tie across the end of a page.
  if (search.sort.empty()) search.sort.push_back({.by = SortKey::By::kScore, .descending = true});
  if (search.sort.back().by != SortKey::By::kRow) search.sort.push_back({.by = SortKey::By::kRow});

  const std::string id = node.scrolls.add(scroll, parse_keep_alive(*request.parameter("scroll")));
  try {
    return next_page(node, request, id, *scroll);
  } catch (...) {
    node.scrolls.remove(id);
    throw;
  }
}

HttpResponse continue_scroll(Node& node, const HttpRequest& request) {
  const Json body = parse_json(request.body);
  JsonOptions options(body, "scroll");
  const std::string id =
      options.text("scroll_id").value_or(std::string(request.parameter("scroll_id").value_or(request.name)));
  const std::string time =
      options.text("scroll").value_or(std::string(request.parameter("scroll").value_or("")));
  options.finish();
  if (id.empty()) throw bad_request("[scroll_id] is missing");
  const auto scroll =
      node.scrolls.find(id, time.empty() ? std::nullopt : std::optional(parse_keep_alive(time)));
  return next_page(node, request, id, *scroll);
}

HttpResponse clear_scroll(Node& node, const HttpRequest& request) {
  const Json body = parse_json(request.body);
  JsonOptions options(body, "clear scroll");
  std::vector<std::string> ids = options.texts("scroll_id");
  options.finish();
  for (const auto id : split(request.parameter("scroll_id").value_or(request.name), ','))
    ids.emplace_back(id);
  if (ids.empty()) throw bad_request("[scroll_id] is missing");
  size_t freed = 0;
  for (const std::string& id : ids) freed += node.scrolls.remove(id);
  return json_response({{"succeeded", true}, {"num_freed", freed}},
                       freed > 0 || ids[0] == "_all" ? 200 : 404);
}

}  // namespace warpdex::routes
