// Writes of one document, and deletion by query.
#include <format>
#include <nlohmann/json.hpp>

#include "http/routes/routes.hpp"
#include "http/routes/write_protocol.hpp"
#include "text/json_options.hpp"

namespace warpdex::routes {
namespace {

using Json = nlohmann::json;
using enum Write::Action;

constexpr uint32_t kDeletionsAtOnce = 10'000;

HttpResponse write_one(Node& node, const HttpRequest& request, Write write) {
  write.id = request.name;
  write.if_sequence = request.number("if_seq_no");
  const bool may_add = write.action == kIndex || write.action == kCreate || !write.upsert.empty();
  const NamedIndex target =
      may_add ? node.catalog.find_or_create(request.index) : node.catalog.find_one(request.index);
  const WriteResult result = target.index->write({&write, 1})[0];
  node.metrics.count_writes(1);
  if (const auto failure = failure_of(write, result)) throw HttpError(*failure);

  HttpResponse response{.status = status_of(result), .body = "{"};
  append_document_name(response.body, target.name, result.id);
  append_success(response.body, result);
  response.body += '}';
  return response;
}

struct Sweep {
  uint64_t most_documents = kCountAll;
  bool past_conflicts = false;
  uint64_t matched = 0;
  uint64_t deleted = 0;
  uint64_t batches = 0;
  Json conflicts = Json::array();
};

// Deletes what matched when it began, unless that has been written since.
void sweep_index(Node& node, const NamedIndex& target, const Json& body, Sweep& sweep) {
  const auto view = target.index->view();
  SearchRequest search = parse_search(view->snapshot().mapping(), body).request;
  search.sort = {{.by = SortKey::By::kRow}};
  search.count_up_to = 0;
  while (sweep.deleted < sweep.most_documents && (sweep.past_conflicts || sweep.conflicts.empty())) {
    search.k = std::min<uint64_t>(kDeletionsAtOnce, sweep.most_documents - sweep.deleted);
    const SearchResult page = node.search(view, search);
    if (page.hits.empty()) return;
    search.after = page.sort_values.back();

    std::vector<Write> writes;
    writes.reserve(page.hits.size());
    for (const ScoredRow& hit : page.hits) {
      writes.push_back(
          {.action = kDelete, .id = view->snapshot().id(hit.row), .if_sequence = view->sequence(hit.row)});
    }
    for (const WriteResult& result : target.index->write(writes)) {
      sweep.deleted += result.outcome == WriteResult::Outcome::kDeleted ? 1 : 0;
      if (result.outcome != WriteResult::Outcome::kConflict || sweep.past_conflicts) continue;
      const Json cause{{"type", "version_conflict_engine_exception"}, {"reason", result.reason}};
      sweep.conflicts.push_back(
          {{"index", target.name}, {"id", result.id}, {"cause", cause}, {"status", 409}});
    }
    node.metrics.count_writes(writes.size());
    sweep.matched += writes.size();
    ++sweep.batches;
  }
}

}  // namespace

HttpResponse index_document(Node& node, const HttpRequest& request) {
  const std::string_view type = request.parameter("op_type").value_or("index");
  if (type != "index" && type != "create")
    throw bad_request(std::format("[op_type] is [{}], not index or create", type));
  return write_one(node, request, {.action = type == "index" ? kIndex : kCreate, .document = request.body});
}

HttpResponse create_document(Node& node, const HttpRequest& request) {
  return write_one(node, request, {.action = kCreate, .document = request.body});
}

HttpResponse update_document(Node& node, const HttpRequest& request) {
  Write write{.action = kUpdate};
  parse_update(request.body, write);
  return write_one(node, request, write);
}

HttpResponse delete_document(Node& node, const HttpRequest& request) {
  return write_one(node, request, {.action = kDelete});
}

HttpResponse delete_by_query(Node& node, const HttpRequest& request) {
  if (!request.flag("wait_for_completion", true)) {
    throw bad_request("[wait_for_completion] cannot be false: there are no background tasks");
  }
  Json body = search_body(
      request, "conflicts max_docs wait_for_completion slices scroll scroll_size requests_per_second");
  Json own = Json::object();
  for (const char* name : {"conflicts", "max_docs"}) {
    if (body.contains(name)) own[name] = body[name];
    if (const auto value = request.parameter(name)) own[name] = *value;
    body.erase(name);
  }
  for (const auto& member : body.items()) {
    const bool is_from_url = member.key() == "?q";
    if (member.key() != "query" && member.key() != "min_score" && !is_from_url) {
      throw ParsingError(std::format("[{}] is not supported in a _delete_by_query", member.key()));
    }
  }
  if (!body.contains("query") && !request.parameter("q"))
    throw bad_request("a _delete_by_query needs a [query]");
  JsonOptions options(own, "_delete_by_query");
  Sweep sweep;
  sweep.past_conflicts = options.choice("conflicts", {"abort", "proceed"}) == 1;
  if (const auto most = options.count("max_docs", 1)) sweep.most_documents = *most;

  for (const NamedIndex& target : node.catalog.find_all(request.index))
    sweep_index(node, target, body, sweep);
  return json_response({{"took", request.milliseconds_so_far()},
                        {"timed_out", false},
                        {"total", sweep.matched},
                        {"deleted", sweep.deleted},
                        {"batches", sweep.batches},
                        {"version_conflicts", sweep.matched - sweep.deleted},
                        {"noops", 0},
                        {"retries", {{"bulk", 0}, {"search", 0}}},
                        {"throttled_millis", 0},
                        {"requests_per_second", -1.0},
                        {"throttled_until_millis", 0},
                        {"failures", sweep.conflicts}},
                       sweep.conflicts.empty() ? 200 : 409);
}

}  // namespace warpdex::routes
