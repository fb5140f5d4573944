#include <chrono>
#include <format>
#include <nlohmann/json.hpp>

#include "http/errors.hpp"
#include "http/router.hpp"
#include "query/language/json_text.hpp"
#include "query/language/response.hpp"
#include "query/query_cost.hpp"
#include "text/json_options.hpp"

namespace warpdex::routes {
namespace {

using Json = nlohmann::json;

ParsedSearch parse_for(const IndexView& view, const Json& body) {
  return parse_search(view.snapshot().mapping(), body, limits::kHitsOverHttp);
}

void append_response(std::string& out, const IndexView& view, std::string_view index,
                     const ParsedSearch& search, const SearchResult& result, const HttpRequest& request,
                     std::string_view more_members = "") {
  write_response(out, view.snapshot(), search, result,
                 {.index = index,
                  .read_source = view.source_reader(),
                  .took_milliseconds = request.milliseconds_so_far(),
                  .more_members = more_members});
}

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

// One search of an `_msearch`.
struct Entry {
  NamedIndex target;
  ParsedSearch search;
  std::shared_ptr<const IndexView> view;
  SearchResult result;
};

std::string index_of(const Json& header, std::string_view otherwise) {
  JsonOptions options(header, "_msearch header");
  options.ignore({"search_type", "preference", "routing", "request_cache", "allow_partial_search_results",
                  "ignore_unavailable", "allow_no_indices", "expand_wildcards", "ccs_minimize_roundtrips"});
  std::string expression;
  for (const std::string& name : options.texts("index")) expression += (expression.empty() ? "" : ",") + name;
  options.finish();
  return expression.empty() ? std::string(otherwise) : expression;
}

std::vector<Entry> parse_entries(Node& node, const HttpRequest& request) {
  std::vector<Entry> entries;
  size_t hits = 0;
  size_t terms = 0;
  Lines lines(request.body);
  while (!lines.only_blanks_left()) {
    const Json header = parse_json(lines.next());  // A blank header stands for {}.
    if (lines.only_blanks_left()) throw bad_request("the last header of the _msearch request has no body");
    Entry& entry = entries.emplace_back();
    try {
      Json body = parse_json(lines.next());
      for (const auto& [name, value] : request.parameters) {
        if (!is_common_parameter(name) && !add_search_parameter(body, name, value))
          throw unknown_parameter(name);
      }
      entry.target = node.catalog.find_one(index_of(header, request.index));
      entry.search = parse_for(*entry.target.index->view(), body);
      hits += entry.search.request.k;
      terms += QueryCost::of(entry.search.request).terms;
    } catch (const std::exception&) {
      entry.result.error = std::current_exception();
    }
    if (entries.size() > limits::kSearchesInRequest || hits > limits::kHitsInRequest ||
        terms > limits::kTermsInRequest) {
      throw bad_request(std::format("an _msearch is limited to {} searches, {} terms and {} hits",
                                    limits::kSearchesInRequest, limits::kTermsInRequest,
                                    limits::kHitsInRequest));
    }
  }
  if (entries.empty()) throw bad_request("the _msearch request has no searches");
  return entries;
}

// One batch for each index.
void run_entries(Node& node, std::vector<Entry>& entries) {
  std::map<const LiveIndex*, std::vector<Entry*>> by_index;
  for (Entry& entry : entries) {
    if (!entry.result.error) by_index[entry.target.index.get()].push_back(&entry);
  }
  for (const auto& [index, group] : by_index) {
    std::vector<SearchRequest*> requests;
    for (Entry* entry : group) requests.push_back(&entry->search.request);
    try {
      Batcher::Results found = node.search(*index, requests);
      for (size_t place = 0; place < group.size(); ++place) {
        group[place]->view = found.view;
        group[place]->result = std::move(found.results[place]);
      }
    } catch (const Error&) {  // Not a 429, which clients retry only as the status of the whole.
      for (Entry* entry : group) entry->result.error = std::current_exception();
    }
  }
}

}  // namespace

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

HttpResponse multi_search(Node& node, const HttpRequest& request) {
  std::vector<Entry> entries = parse_entries(node, request);
  run_entries(node, entries);
  std::string out = std::format(R"({{"took":{},"responses":[)", request.milliseconds_so_far());
  for (const Entry& entry : entries) {
    const size_t start = out.size();
    try {
      if (entry.result.error) std::rethrow_exception(entry.result.error);
      append_response(out, *entry.view, entry.target.name, entry.search, entry.result, request,
                      R"("status":200)");
    } catch (const std::exception&) {
      out.resize(start);
      append_error(out, current_error());
    }
    out += ',';
    check_response_size(out);
  }
  out.back() = ']';
  return {.body = std::move(out) + '}'};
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
