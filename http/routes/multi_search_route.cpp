// `_msearch`: many searches in one request, run as one batch for each index.
#include <format>
#include <nlohmann/json.hpp>

#include "base/strings.hpp"
#include "http/errors.hpp"
#include "http/routes/router.hpp"
#include "query/language/json_text.hpp"
#include "query/language/response.hpp"
#include "query/requests/query_cost.hpp"
#include "text/json_options.hpp"

namespace warpdex::routes {
namespace {

using Json = nlohmann::json;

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

}  // namespace warpdex::routes
