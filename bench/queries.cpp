// Times each kind of query in a kinds.tsv of make_fields, from JSON bodies to results, and checks
// a sample against the CPU. bench/lucene prints the same digests.
#include <tbb/parallel_for.h>

#include <cstdio>
#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>

#include "bench/timing.hpp"
#include "engine/index_folder.hpp"
#include "index/values.hpp"
#include "query/language/search_parser.hpp"
#include "query/searcher.hpp"

namespace warpdex::bench {
namespace {

using nlohmann::json;

constexpr size_t kRuns = 3;
constexpr size_t kDigestQueries = 100;

json body_of(const std::string& kind, const std::string& text, int64_t lower, int64_t upper) {
  const json match{{"match", {{"text", text}}}};
  json body{{"query", match}, {"track_total_hits", kind == "count"}};
  if (kind == "conjunction") body["query"] = {{"match", {{"text", {{"query", text}, {"operator", "and"}}}}}};
  if (kind == "phrase") body["query"] = {{"match_phrase", {{"text", text}}}};
  if (kind == "prefix" || kind == "fuzzy") body["query"] = {{kind, {{"text", text}}}};
  if (kind == "best_fields") {
    body["query"] = {
        {"multi_match", {{"query", text}, {"fields", json::array({"title", "text"})}, {"tie_breaker", 0.3}}}};
  }
  if (kind.starts_with("filter")) {
    body["query"] = {
        {"bool", {{"must", match}, {"filter", {{"range", {{"price", {{"gte", lower}, {"lt", upper}}}}}}}}}};
  }
  if (kind == "sort") body["sort"] = {{"price", "desc"}};
  if (kind == "facet") body["aggs"] = {{"categories", {{"terms", {{"field", "category"}}}}}};
  if (kind == "count" || kind == "facet") body["size"] = 0;
  return body;
}

using Kinds = std::vector<std::pair<std::string, std::vector<std::string>>>;

Kinds read_bodies(const char* path, size_t most) {
  Kinds kinds;
  std::ifstream file(path);
  std::string kind;
  std::string text;
  for (int64_t lower = 0, upper = 0; file >> kind >> lower >> upper && std::getline(file.ignore(), text);) {
    if (kinds.empty() || kinds.back().first != kind) kinds.emplace_back(kind, 0);
    if (kinds.back().second.size() < most)
      kinds.back().second.push_back(body_of(kind, text, lower, upper).dump());
  }
  if (kinds.empty()) throw IoError(std::string("no queries in ") + path);
  return kinds;
}

std::vector<SearchResult> search(Searcher& searcher, const Snapshot& snapshot,
                                 std::span<const std::string> bodies) {
  std::vector<SearchRequest> requests(bodies.size());
  tbb::parallel_for(size_t{0}, bodies.size(), [&](size_t index) {
    requests[index] = parse_search(snapshot.mapping(), json::parse(bodies[index])).request;
  });
  std::vector<SearchResult> results = searcher.search(snapshot, requests);
  tbb::parallel_for(size_t{0}, bodies.size(), [&](size_t index) { requests[index] = {}; });
  return results;
}

// The sum of all scores, sort values, totals and bucket counts, none of which depends on the documents'
// order.
double digest(std::span<const SearchResult> results) {
  double sum = 0;
  for (const SearchResult& result : results.first(std::min(results.size(), kDigestQueries))) {
    if (result.error) std::rethrow_exception(result.error);
    sum += static_cast<double>(result.total);
    for (const ScoredRow& hit : result.hits) sum += hit.score;
    for (const auto& values : result.sort_values)
      sum += static_cast<double>(decode_integer(std::get<std::string>(values[0])));
    for (const AggregationResult& each : result.aggregations) {
      for (const auto& bucket : each.buckets) sum += static_cast<double>(bucket.count);
    }
  }
  return sum;
}

void run(std::span<char*> arguments) {
  const IndexFolder index = IndexFolder::open(arguments[1], Access::kReadOnly);
  const Snapshot& snapshot = *index.snapshot;
  Searcher on_cpu({.device = Device::kCpu});
  Searcher searcher(device_named(arguments[3]));
  searcher.warm_up(snapshot);
  const auto chosen = arguments.subspan(5);
  for (const auto& [kind, bodies] : read_bodies(arguments[2], std::stoul(arguments[4]))) {
    if (!chosen.empty() && std::ranges::find(chosen, kind) == chosen.end()) continue;
    const double found = digest(search(searcher, snapshot, bodies));
    const std::vector<double> seconds =
        sorted_seconds(kRuns, [&](size_t) { search(searcher, snapshot, bodies); });
    if (found !=
        digest(search(on_cpu, snapshot, std::span(bodies).first(std::min(bodies.size(), kDigestQueries))))) {
      throw Error("the results for " + kind + " differ from the CPU's");
    }
    std::printf("%s %-12s %9.0f queries/s  digest %.7g\n", arguments[3], kind.c_str(),
                static_cast<double>(bodies.size()) / seconds[kRuns / 2], found);
    std::fflush(stdout);
  }
}

}  // namespace
}  // namespace warpdex::bench

int main(int count, char** arguments) try {
  if (count < 5) {
    std::cerr << "usage: queries INDEX KINDS gpu|cpu MOST_QUERIES [KIND...]\n";
    return 2;
  }
  warpdex::bench::run({arguments, arguments + count});
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
