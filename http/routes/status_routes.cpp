// What the server says of itself.
#include <array>
#include <format>
#include <nlohmann/json.hpp>

#include "base/strings.hpp"
#include "http/routes/routes.hpp"
#include "http/ui/files.hpp"

namespace warpdex::routes {
namespace {

using Json = nlohmann::json;

// Yellow when the GPU was lost or is too full; red when an index does not open or take writes.
struct Condition {
  std::string status = "green";
  std::vector<std::string> problems;
};

Condition condition_of(const Node& node) {
  Condition condition;
  for (const auto& [name, reason] : node.catalog.broken()) {
    condition.problems.push_back(std::format("index [{}] does not open: {}", name, reason));
  }
  for (const auto& [name, index] : node.catalog.open_indexes()) {
    const std::string reason = index->failure();
    if (!reason.empty()) condition.problems.push_back(std::format("index [{}]: {}", name, reason));
  }
  const bool is_red = !condition.problems.empty();
  if (const std::string reason = node.searcher.gpu_failure(); !reason.empty()) {
    condition.problems.push_back("searching on the CPU: " + reason);
  } else if (node.searcher.lacks_gpu_memory()) {
    condition.problems.emplace_back("searching partly on the CPU: the GPU has too little free memory");
  }
  condition.status = is_red ? "red" : condition.problems.empty() ? "green" : "yellow";
  return condition;
}

struct IndexSize {
  uint64_t documents = 0;
  uint64_t deleted = 0;
  uint64_t segments = 0;
};

IndexSize size_of(const LiveIndex& index) {
  const auto view = index.view();
  IndexSize size{.documents = view->snapshot().documents(), .segments = view->snapshot().segments().size()};
  for (const LiveSegment& live : view->snapshot().segments()) size.deleted += live.deleted_documents();
  return size;
}

using Table = std::vector<std::vector<std::string>>;

std::string aligned(const Table& rows) {
  std::vector<size_t> widths(rows.empty() ? 0 : rows[0].size());
  for (const auto& row : rows) {
    for (size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size());
  }
  std::string text;
  for (const auto& row : rows) {
    for (size_t column = 0; column + 1 < row.size(); ++column)
      text += std::format("{:{}} ", row[column], widths[column]);
    text += row.back() + '\n';
  }
  return text;
}

}  // namespace

HttpResponse describe_server(Node& node, const HttpRequest& /*request*/) {
  // Clients choose their dialect by the version, so it is that of the API and not Warpdex's own.
  const Json version = node.options.elastic_clients
                           ? Json{{"number", "8.18.0"}, {"build_flavor", "default"}}
                           : Json{{"number", "3.5.0"}, {"distribution", "opensearch"}};
  Json description{{"name", "warpdex"},
                   {"cluster_name", "warpdex"},
                   {"version", version},
                   {"warpdex_version", WARPDEX_VERSION}};
  if (node.options.elastic_clients) description["tagline"] = "You Know, for Search";  // Version 7 insists.
  return json_response(description);
}

HttpResponse cluster_health(Node& node, const HttpRequest& request) {
  const size_t indexes = node.catalog.find_all(request.index).size();
  const Condition condition = condition_of(node);
  return json_response({{"cluster_name", "warpdex"},
                        {"status", condition.status},
                        {"timed_out", false},
                        {"number_of_nodes", 1},
                        {"number_of_data_nodes", 1},
                        {"active_primary_shards", indexes},
                        {"active_shards", indexes},
                        {"relocating_shards", 0},
                        {"initializing_shards", 0},
                        {"unassigned_shards", node.catalog.broken().size()},
                        {"number_of_pending_tasks", 0},
                        {"gpu", node.has_gpu() && node.searcher.gpu_failure().empty()},
                        {"problems", condition.problems}});
}

HttpResponse list_indexes(Node& node, const HttpRequest& request) {
  const std::string_view given = request.parameter("h").value_or("");
  const std::vector<std::string_view> columns =
      split(given.find_first_not_of(',') == std::string_view::npos
                ? "health,status,index,pri,rep,docs.count,docs.deleted,segments.count"
                : given,
            ',');
  Table table;
  if (request.flag("v")) table.emplace_back(columns.begin(), columns.end());
  Json listed = Json::array();
  for (const auto& [name, index] : node.catalog.find_all(request.index)) {
    const IndexSize size = size_of(*index);
    const Json known{{"health", index->failure().empty() ? "green" : "red"},
                     {"status", "open"},
                     {"index", name},
                     {"pri", "1"},
                     {"rep", "0"},
                     {"docs.count", std::to_string(size.documents)},
                     {"docs.deleted", std::to_string(size.deleted)},
                     {"segments.count", std::to_string(size.segments)}};
    table.emplace_back();
    listed.push_back(Json::object());
    for (const std::string_view column : columns) {
      if (!known.contains(column)) throw bad_request(std::format("there is no column [{}]", column));
      listed.back()[column] = known[column];
      table.back().push_back(known[column]);
    }
  }
  const std::string_view format = request.parameter("format").value_or("text");
  if (format == "json") return json_response(listed);
  if (format != "text" && format != "txt")
    throw bad_request(std::format("[format] is [{}], not text or json", format));
  return {.body = aligned(table), .content_type = "text/plain; charset=utf-8"};
}

// This and the next need no key, so they say no more than they must.
HttpResponse health(Node& node, const HttpRequest& /*request*/) {
  return json_response({{"status", condition_of(node).status}});
}

HttpResponse ready(Node& node, const HttpRequest& /*request*/) {
  const bool is_ready = node.ready;
  return json_response({{"ready", is_ready}}, is_ready ? 200 : 503);
}

HttpResponse metrics(Node& node, const HttpRequest& /*request*/) {
  MetricsText out;
  node.metrics.report(out);
  out.describe("batches_total", "counter", "Batches that the queries ran in.")
      .sample(node.batcher.batches() + node.heavy_batcher.batches());
  out.describe("waiting_searches", "gauge", "Search requests in the queue.")
      .sample(node.batcher.waiting() + node.heavy_batcher.waiting());
  out.describe("connections", "gauge", "Open connections.").sample(node.transport.connections());
  out.describe("problems", "gauge", "Problems that _cluster/health lists.")
      .sample(condition_of(node).problems.size());

  std::vector<std::pair<std::string, IndexSize>> sizes;
  for (const auto& [name, index] : node.catalog.open_indexes()) {
    sizes.emplace_back(std::format("{{index={}}}", json_response(name).body), size_of(*index));
  }
  out.describe("documents", "gauge", "Live documents.");
  for (const auto& [label, size] : sizes) out.sample(size.documents, label);
  out.describe("deleted_documents", "gauge", "Deleted documents that merges have yet to drop.");
  for (const auto& [label, size] : sizes) out.sample(size.deleted, label);
  out.describe("segments", "gauge", "Segments.");
  for (const auto& [label, size] : sizes) out.sample(size.segments, label);
  return {.body = out.text(), .content_type = "text/plain; version=0.0.4; charset=utf-8"};
}

HttpResponse page(Node& /*node*/, const HttpRequest& request) {
  if (request.name == "page.css")
    return {.body = std::string(kPageStyle), .content_type = "text/css; charset=utf-8"};
  if (request.name == "page.js")
    return {.body = std::string(kPageScript), .content_type = "text/javascript; charset=utf-8"};
  if (!request.name.empty())
    throw HttpError(404, "resource_not_found_exception", "the search page has no such file");
  return {.body = std::string(kPageHtml),
          .content_type = "text/html; charset=utf-8",
          .headers = {
              {"Content-Security-Policy",
               "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; "
               "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"}}};
}

}  // namespace warpdex::routes
