// `_batch`: many texts or vectors in one request, on the Searcher's fast path.
#include <simdjson.h>
#include <tbb/parallel_for.h>

#include <format>
#include <nlohmann/json.hpp>

#include "engine/search/text_search.hpp"
#include "engine/search/vector_search.hpp"
#include "http/routes/routes.hpp"
#include "query/language/json_text.hpp"
#include "query/language/query_parser.hpp"
#include "query/requests/query_cost.hpp"
#include "text/json_options.hpp"
#include "text/printable.hpp"

namespace warpdex::routes {
namespace {

constexpr size_t kQueriesInPiece = 256;

struct BatchBody {
  StringBatch texts;
  std::vector<bool> are_vectors;               // Those have their JSON for a text.
  std::vector<BatchReport::Failure> failures;  // These have an empty text.
  nlohmann::json options = nlohmann::json::object();
};

void read_queries(simdjson::ondemand::array queries, BatchBody& body) {
  for (simdjson::ondemand::value query : queries) {
    if (body.texts.size() == limits::kQueriesInBatch) {
      throw bad_request(std::format("a _batch is limited to {} queries", limits::kQueriesInBatch));
    }
    std::string_view text;
    const simdjson::ondemand::json_type type = query.type();
    body.are_vectors.push_back(type == simdjson::ondemand::json_type::object ||
                               type == simdjson::ondemand::json_type::array);
    if (type == simdjson::ondemand::json_type::string) {
      text = query.get_string(true);
    } else if (body.are_vectors.back()) {
      text = query.raw_json();
    } else {
      body.failures.push_back({.query = body.texts.size(),
                               .reason = "a query must be a string, an object of weights or an array"});
    }
    body.texts.push_back(text);
  }
}

// The queries go straight into their batch. Only the few other members become a JSON tree.
BatchBody read_body(const std::string& text) try {
  BatchBody body;
  bool has_queries = false;
  simdjson::ondemand::parser parser;
  simdjson::ondemand::document document = parser.iterate(simdjson::padded_string_view(text));
  for (simdjson::ondemand::field member : document.get_object()) {
    const std::string key(member.unescaped_key().value());
    if (key == "queries" && !std::exchange(has_queries, true)) {
      read_queries(member.value().get_array(), body);
    } else {
      body.options[key] = parse_json(member.value().raw_json().value());
    }
  }
  if (!has_queries || !document.at_end()) throw simdjson::simdjson_error(simdjson::TAPE_ERROR);
  return body;
} catch (const simdjson::simdjson_error& error) {
  throw ParsingError(
      std::format(R"(the body is not a JSON object such as {{"queries": ["text"]}} ({}))", error.what()));
}

std::vector<std::vector<std::string>> read_id_lists(JsonOptions& options, std::string_view key) {
  std::vector<std::vector<std::string>> lists;
  const nlohmann::json* given = options.find(key);
  if (given == nullptr) return lists;
  if (!given->is_array()) options.refuse(key, "must have a list of ids for each query");
  for (const nlohmann::json& list : *given) {
    std::vector<std::string>& ids = lists.emplace_back();
    for (const nlohmann::json& id : one_or_many(list)) ids.push_back(scalar_text(id, key));
  }
  return lists;
}

void append_hits(std::string& out, const Snapshot& snapshot, const HitMatrix& hits) {
  struct Piece {
    std::string ids;
    std::string scores;
  };
  const size_t queries = hits.counts.size();
  std::vector<Piece> pieces((queries + kQueriesInPiece - 1) / kQueriesInPiece);
  tbb::parallel_for(size_t{0}, pieces.size(), [&](size_t number) {
    Piece piece;
    std::vector<std::string_view> ids;
    for (size_t query = number * kQueriesInPiece; query < std::min(queries, (number + 1) * kQueriesInPiece);
         ++query) {
      gather_ids(snapshot, hits, query, ids);
      piece.ids += query == 0 ? "[" : ",[";
      piece.scores += query == 0 ? "[" : ",[";
      for (size_t rank = 0; rank < ids.size(); ++rank) {
        if (rank > 0) {
          piece.ids += ',';
          piece.scores += ',';
        }
        append_json_string(piece.ids, ids[rank]);
        append_json_number(piece.scores, hits.scores(query, rank));
      }
      piece.ids += ']';
      piece.scores += ']';
    }
    pieces[number] = std::move(piece);
  });

  size_t bytes = 64;
  for (const Piece& piece : pieces) bytes += piece.ids.size() + piece.scores.size();
  out.reserve(out.size() + bytes);
  out += R"("ids":[)";
  for (const Piece& piece : pieces) out += piece.ids;
  out += R"(],"scores":[)";
  for (const Piece& piece : pieces) out += piece.scores;
  out += ']';
}

void append_failures(std::string& out, std::vector<BatchReport::Failure> failures) {
  if (failures.empty()) return;
  std::ranges::stable_sort(failures, {}, &BatchReport::Failure::query);
  failures.erase(std::ranges::unique(failures, {}, &BatchReport::Failure::query).begin(), failures.end());
  out += R"(,"errors":[)";
  for (const auto& [query, reason] : failures) {
    out += std::format(R"({{"query":{},"reason":)", query);
    append_json_string(out, printable(reason));
    out += "},";
  }
  out.back() = ']';
}

}  // namespace

HttpResponse batch(Node& node, const HttpRequest& request) {
  const auto view = node.catalog.find_one(request.index).index->view();
  const Snapshot& snapshot = view->snapshot();
  BatchBody body = read_body(request.body);
  JsonOptions options(body.options, "_batch");
  const auto excluded = read_id_lists(options, "exclude");
  const auto candidates = read_id_lists(options, "documents");
  const size_t wanted = options.count("k").value_or(candidates.empty() ? 10 : longest(candidates));
  const std::vector<std::string> names = options.texts("field");
  const std::vector<FieldId> fields = searched_fields(snapshot.mapping(), names);
  const uint32_t radius = options.count("radius").value_or(0);
  std::optional<Query> filter;
  if (const nlohmann::json* clause = options.find("filter"))
    filter = parse_query(snapshot.mapping(), *clause);
  options.finish();
  const size_t k = std::min<size_t>(wanted, snapshot.documents());
  if (wanted > limits::kHitsOverHttp || k * body.texts.size() > limits::kHitsInRequest) {
    throw bad_request(std::format("[k] is limited to {}, and a _batch to {} hits in all",
                                  limits::kHitsOverHttp, limits::kHitsInRequest));
  }

  HitStorage storage;
  const HitMatrix hits = storage.matrix(body.texts.size(), k);
  QueryBatch queries{.texts = body.texts.view(), .fields = fields, .filter = filter ? &*filter : nullptr};
  set_id_lists(queries, snapshot, excluded, candidates);
  if (std::ranges::contains(body.are_vectors, true)) {
    queries.effort = VectorField::kEffort;
    queries.tree = [&, field = VectorField(snapshot, names)](size_t query) -> std::optional<Query> {
      if (!body.are_vectors[query]) return std::nullopt;
      return field.tree(body.texts[query], radius);
    };
  }
  BatchReport report;
  constexpr size_t kBytesPerTerm = 6;
  const size_t effort =
      body.texts.byte_size() / kBytesPerTerm +
      body.texts.size() *
          QueryCost::of({.query = filter.value_or(Query()), .k = static_cast<uint32_t>(k)}).effort;
  node.batcher_for(effort).run_alone([&] { report = node.searcher.search(snapshot, queries, hits); });
  node.metrics.count_queries(report.device, body.texts.size());
  body.failures.append_range(report.failures);

  HttpResponse response{.body = "{"};
  append_hits(response.body, snapshot, hits);
  append_failures(response.body, std::move(body.failures));
  response.body += '}';
  response.name_device(report.device);
  return response;
}

}  // namespace warpdex::routes
