// Warpdex against a real OpenSearch. These tests are hidden; ./run conformance starts the server and runs
// them. Catch2's --rng-seed chooses the searches.
#include <catch2/catch_get_random_seed.hpp>
#include <catch2/catch_test_macros.hpp>

#include "query/expansion/expansion.hpp"
#include "query/inspect.hpp"
#include "query/language/search_parser.hpp"
#include "tests/conformance/random_queries.hpp"
#include "tests/support/responses.hpp"
#include "tests/support/server.hpp"

namespace warpdex::testing {
namespace {

using nlohmann::json;

constexpr size_t kSearches = 3500;
constexpr size_t kBatch = 100;

// The collection in one segment of one shard, in order.
class OpenSearch {
 public:
  explicit OpenSearch(const Collection& collection) : client_(port()) {
    client_.call("DELETE /test");
    REQUIRE(send("PUT /test", collection.definition.dump()).contains("acknowledged"));
    std::string lines;
    for (const auto& [id, source] : collection.documents())
      lines += json{{"index", {{"_id", id}}}}.dump() + "\n" + source + "\n";
    REQUIRE(send("POST /test/_bulk?refresh=true", lines).at("errors") == false);
    REQUIRE(send("GET /_cat/segments/test?format=json").size() == 1);
  }

  json search(std::span<const json> bodies) {
    std::string lines;
    for (const json& body : bodies) lines += "{}\n" + body.dump() + "\n";
    return send("POST /test/_msearch", lines).at("responses");
  }

  json analyze(const std::string& analyzer, const std::string& text) {
    return send("POST /test/_analyze", json{{"analyzer", analyzer}, {"text", text}}.dump()).at("tokens");
  }

 private:
  static int port() {
    const char* port = std::getenv("WARPDEX_OPENSEARCH_PORT");
    if (port == nullptr) SKIP("./run conformance starts OpenSearch for this test");
    return std::stoi(port);
  }

  json send(std::string_view line, std::string_view body = {}) {
    const Reply reply = client_.call(line, body);
    INFO(reply.body.substr(0, 1000));
    REQUIRE(reply.status == 200);
    return reply.json();
  }

  HttpClient client_;
};

bool close(double a, double b, double tolerance) {
  return std::abs(a - b) <= tolerance * std::max(std::abs(a), std::abs(b));
}

// Equal, but for fractions that differ by the relative tolerance.
bool agree(const json& a, const json& b, double tolerance = 1e-5) {
  if (a.is_number_float() && b.is_number_float()) return close(a, b, tolerance);
  if (!a.is_structured() || a.type() != b.type()) return a == b;
  if (a.size() != b.size()) return false;
  for (auto x = a.begin(), y = b.begin(); x != a.end(); ++x, ++y) {
    if ((a.is_object() && x.key() != y.key()) || !agree(*x, *y, tolerance)) return false;
  }
  return true;
}

// What decides a hit's rank, up to and including its score. Null if its score has no part in it.
json rank_of(const json& hit, const json& body) {
  if (!hit.contains("sort")) return json::array({hit["_score"]});
  json values = json::array();
  for (const json& key : body["sort"]) {
    values.push_back(hit["sort"][values.size()]);
    if (key.contains("_score")) return values;
  }
  return nullptr;
}

// Whether fuzzy queries give a term two document frequencies. Within a sum Lucene keeps one of them, chosen
// by a hash that is seeded anew at each start, so there is no one score to compare with.
bool has_rival_frequencies(const Query& query, std::map<std::pair<FieldId, std::string>, uint64_t>& seen) {
  const auto any = [](const std::vector<Query>& clauses, auto& in_sum) {
    return std::ranges::any_of(clauses,
                               [&](const Query& clause) { return has_rival_frequencies(clause, in_sum); });
  };
  if (const auto* term = std::get_if<TermQuery>(&query.node)) {
    return seen.try_emplace({term->field, term->term}, term->blended_frequency).first->second !=
           term->blended_frequency;
  }
  if (const auto* best = std::get_if<DisMaxQuery>(&query.node)) return any(best->clauses, seen);
  const auto* boolean = std::get_if<BoolQuery>(&query.node);
  return boolean != nullptr && (any(boolean->should, seen) || any(boolean->must, seen));
}

bool has_settled_scores(const Corpus& corpus, const json& body) {
  std::map<std::pair<FieldId, std::string>, uint64_t> seen;
  return !has_rival_frequencies(expanded(corpus.snapshot(), parse_query(corpus.mapping(), body["query"])),
                                seen);
}

json with_sorted_names(json hit) {
  if (hit.contains("matched_queries"))
    std::sort(hit["matched_queries"].begin(), hit["matched_queries"].end());
  return hit;
}

// The first difference, or nothing. Hits whose scores agree may swap, across the ends of the page too.
std::string compare_hits(const Corpus& corpus, const json& body, const json& ours, const json& theirs) {
  if (ours.size() != theirs.size()) return "the numbers of hits differ";
  const Query query = parse_search(corpus.mapping(), body).request.query;
  for (size_t rank = 0; rank < ours.size(); ++rank) {
    const json& expected = theirs[rank];
    const json place = rank_of(expected, body);
    const auto found = std::ranges::find(ours, expected["_id"], [](const json& hit) { return hit["_id"]; });
    bool good =
        place.is_null() ? ours[rank]["_id"] == expected["_id"] : agree(rank_of(ours[rank], body), place);
    if (found != ours.end()) {
      good = good && agree(with_sorted_names(*found), with_sorted_names(expected));
    } else if (good) {
      const auto score =
          score_document(corpus.snapshot(), query, std::stoi(expected["_id"].get<std::string>()));
      good = score && close(*score, expected["_score"], 1e-5) &&
             (agree(place, rank_of(ours.front(), body)) || agree(place, rank_of(ours.back(), body)));
    }
    if (!good)
      return "at rank " + std::to_string(rank) + ", " + ours[rank].dump() + " against " + expected.dump();
  }
  return "";
}

std::string compare(const Corpus& corpus, const json& body, json ours, json theirs) {
  if (ours.contains("error")) return "Warpdex refuses it: " + ours["error"].dump();
  if (theirs.contains("error")) return "OpenSearch refuses it: " + theirs["error"].dump();
  for (const char* key : {"total", "max_score"}) {
    if (key == std::string("max_score") && body.contains("track_scores")) continue;  // A listed difference.
    if (!agree(ours["hits"][key], theirs["hits"][key])) {
      return key + (" is " + ours["hits"][key].dump()) + " against " + theirs["hits"][key].dump();
    }
  }
  // Another listed difference: a sum is not spelled as a date.
  for (const auto& [name, aggregation] : body.value("aggs", json::object_t())) {
    theirs["aggregations"][name].erase(aggregation.contains("sum") ? "value_as_string" : "sum_as_string");
  }
  if (!agree(ours["aggregations"], theirs["aggregations"], 1e-12)) {
    return "aggregations differ by " + json::diff(ours["aggregations"], theirs["aggregations"]).dump();
  }
  return compare_hits(corpus, body, ours["hits"]["hits"], theirs["hits"]["hits"]);
}

}  // namespace

TEST_CASE("Random searches get OpenSearch's responses", "[.opensearch]") {
  const Collection collection = Collection::load();
  OpenSearch opensearch(collection);
  const Corpus corpus(collection.definition.dump(), collection.documents());
  Searcher searcher;
  std::vector<json> bodies = random_searches(collection, Catch::getSeed(), kSearches * 5 / 4);
  std::erase_if(bodies, [&](const json& body) { return !has_settled_scores(corpus, body); });
  REQUIRE(bodies.size() >= kSearches);
  // A listed difference: without an exact total, OpenSearch's pages lose documents.
  for (json& body : bodies) {
    if (body.contains("search_after")) body["track_total_hits"] = true;
  }
  size_t with_hits = 0;
  size_t with_huge_boost = 0;
  for (size_t first = 0; first < kSearches; first += kBatch) {
    const std::span<const json> batch = std::span(bodies).subspan(first, kBatch);
    const json theirs = opensearch.search(batch);
    const std::vector<std::string> ours = respond(searcher, corpus, batch);
    for (size_t i = 0; i < kBatch; ++i) {
      const std::string difference = compare(corpus, batch[i], json::parse(ours[i]), theirs[i]);
      INFO("search " << first + i << ": " << batch[i]);
      INFO(difference.substr(0, 700));
      CHECK(difference.empty());
      if (theirs[i].value("/hits/hits"_json_pointer, json()).empty()) continue;
      ++with_hits;
      with_huge_boost += batch[i].dump().contains("\"boost\":1000000") ? 1 : 0;
    }
  }
  CHECK(with_hits >= 2000);
  CHECK(with_huge_boost >= 100);
}

TEST_CASE("Highlights of whole values are OpenSearch's", "[.opensearch]") {
  const Collection collection = Collection::load();
  OpenSearch opensearch(collection);
  const Corpus corpus(collection.definition.dump(), collection.documents());
  RandomQueries random(collection, Catch::getSeed());
  std::vector<json> bodies(200, R"({"_source": false, "size": 3, "sort": "_doc",
    "highlight": {"encoder": "html", "number_of_fragments": 0, "fields": {"title": {}, "text": {}, "genre": {}}}})"_json);
  for (json& body : bodies) {
    const std::string field = random.pick({"title", "text", "genre"});
    const std::string kind = random.pick({"match", "match_phrase", "term", "prefix"});
    body["query"][kind][field] = kind.starts_with("match") ? random.words(field, 3) : random.word(field);
  }
  Searcher searcher;
  const json theirs = opensearch.search(bodies);
  const std::vector<std::string> ours = respond(searcher, corpus, bodies);
  for (size_t i = 0; i < bodies.size(); ++i) {
    INFO(bodies[i]["query"]);
    CHECK(json::parse(ours[i])["hits"] == theirs[i]["hits"]);
  }
}

TEST_CASE("Analyzers give OpenSearch's tokens", "[.opensearch]") {
  const Collection collection = Collection::load();
  OpenSearch opensearch(collection);
  const Mapping mapping(collection.definition);
  Tokens tokens;
  for (const char* name : {"standard", "english", "whitespace", "keyword", "simple", "stop", "typing",
                           "folded", "trigrams", "openings", "pieces", "prose"}) {
    std::string text = "Ærø’s İSTANBUL 東京タワー ภาษาไทย 👩\u200D💻 ﬁancé's ";
    for (size_t i = 0; text.size() < 6000; i += 37) text += collection.sources[i].value("text", "") + "\n";
    json ours = json::array();
    json theirs = json::array();
    mapping.analysis().analyzer(name).analyze(text, tokens);
    for (size_t i = 0; i < tokens.size(); ++i) ours.push_back({tokens.term(i), tokens.position(i)});
    for (const json& token : opensearch.analyze(name, text))
      theirs.push_back({token["token"], token["position"]});
    INFO(name);
    CHECK(json::diff(ours, theirs).dump().substr(0, 300) == "[]");
  }
}

}  // namespace warpdex::testing
