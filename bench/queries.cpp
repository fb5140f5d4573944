// Times files of `kind<TAB>body`, from JSON bodies to results, and checks
// a sample against the CPU. bench/lucene prints the same digests.
#include <tbb/parallel_for.h>

#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>

#include "bench/timing.hpp"
#include "engine/storage/index_folder.hpp"
#include "index/mapping/values.hpp"
#include "query/batches/searcher.hpp"
#include "query/language/search_parser.hpp"

namespace warpdex::bench {
namespace {

using nlohmann::json;

std::vector<std::string> read_bodies(const std::filesystem::path& path) {
  std::vector<std::string> bodies;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) bodies.push_back(line.substr(line.find('\t') + 1));
  if (bodies.empty()) throw IoError("no queries in " + path.string());
  return bodies;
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
  Searcher searcher(device_named(arguments[2]));
  searcher.warm_up(snapshot);
  for (const std::filesystem::path path : arguments.subspan(3)) {
    const std::vector<std::string> bodies = read_bodies(path);
    const auto first = [&](size_t count) { return std::span(bodies).first(std::min(count, bodies.size())); };
    double found = 0;
    const double rate = rate_of(
        bodies.size(), [&](size_t count) { found = digest(search(searcher, snapshot, first(count))); });
    if (found != digest(search(on_cpu, snapshot, first(kDigestQueries))))
      throw Error("the results for " + path.string() + " differ from the CPU's");
    report(path.filename(), rate, "queries/s", found);
  }
}

}  // namespace
}  // namespace warpdex::bench

int main(int count, char** arguments) try {
  if (count < 4) {
    std::cerr << "usage: queries INDEX DEVICE FILE...\n";
    return 2;
  }
  warpdex::bench::run({arguments, arguments + count});
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
