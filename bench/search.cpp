// Times search through the public library, from query strings or vectors to hits in host memory, and checks a
// sample of what it timed against the CPU.

#include <iostream>
#include <nlohmann/json.hpp>
#include <warpdex/warpdex.hpp>

#include "bench/timing.hpp"
#include "datasets/query_reader.hpp"
#include "query/language/json_text.hpp"
#include "query/language/vector_parser.hpp"
#include "query/plan/placed.hpp"

namespace warpdex::bench {
namespace {

constexpr size_t kCheckedQueries = 200;
constexpr size_t kLoneQueries = 500;
constexpr size_t kMostHits = 100'000'000;

template <class Query>
void check(const Index& on_cpu, std::span<const Query> queries, const HitArrays& timed, size_t k) {
  const size_t stride = std::max<size_t>(queries.size() / kCheckedQueries, 1);
  std::vector<Query> sample;
  for (size_t query = 0; query < queries.size(); query += stride) sample.push_back(queries[query]);
  const Hits expected = on_cpu.search(sample, {.k = k});
  for (size_t index = 0; index < sample.size(); ++index) {
    if (!std::ranges::equal(expected.arrays().rows.subspan(index * k, k),
                            timed.rows.subspan(index * stride * k, k)) ||
        !std::ranges::equal(expected.arrays().scores.subspan(index * k, k),
                            timed.scores.subspan(index * stride * k, k))) {
      throw Error("the hits for query " + std::to_string(index * stride) + " differ from the CPU's");
    }
  }
}

// `run` is k, for one batch of all the queries and then lone ones, or "KxSIZE" for batches of that size.
template <class Query>
void time_run(const Index& index, const Index& on_cpu, std::span<const Query> queries, const std::string& run,
              bool is_on_gpu) {
  const size_t k = std::stoul(run);
  const size_t mark = run.find('x');
  const size_t size = mark == std::string::npos ? queries.size() : std::stoul(run.substr(mark + 1));
  if (size > queries.size()) return;
  const size_t most = std::min(queries.size(), kMostHits / k);
  std::vector<int64_t> rows(most * k);
  std::vector<float> scores(most * k);
  std::vector<uint32_t> counts(most);
  const HitArrays all{rows, scores, counts};
  size_t timed = 0;
  const auto search = [&](size_t count) {
    for (timed = 0; timed < count; timed += std::min(size, count - timed)) {
      Hits hits({all.rows.subspan(timed * k), all.scores.subspan(timed * k), all.counts.subspan(timed)});
      index.search(queries.subspan(timed, std::min(size, count - timed)), {.k = k}, hits);
    }
  };
  const double rate = rate_of(most, search, is_on_gpu && mark != std::string::npos ? size : 0);
  if (timed < size && mark != std::string::npos) return;  // So large a batch would take too long.
  check(on_cpu, queries.first(timed), all, k);
  const std::string name = "k=" + std::to_string(k);
  const auto digested = all.scores.first(std::min(timed, kDigestQueries) * k);
  report(mark == std::string::npos ? name : name + ", batches of " + std::to_string(size), rate, "queries/s",
         std::accumulate(digested.begin(), digested.end(), 0.0));
  if (mark != std::string::npos) return;

  Hits hits;
  std::vector<double> lone(std::min(kLoneQueries, timed));
  for (size_t query = 0; query < lone.size(); ++query)
    lone[query] = seconds_of([&] { index.search(queries.subspan(query, 1), {.k = k}, hits); });
  std::ranges::sort(lone);
  report(name + ": lone query, median", lone[lone.size() / 2] * 1e6, "us");
  report(name + ": lone query, p99", lone[lone.size() * 99 / 100] * 1e6, "us");
}

template <class Query>
void time_queries(const std::vector<Query>& queries, std::span<char*> arguments) {
  const Index on_cpu = Index::open(arguments[1], {.device = {.device = Device::kCpu}});
  const DeviceOptions device = device_named(arguments[3]);
  const Index index = Index::open(arguments[1], {.device = device});
  report("warm-up", seconds_of([&] { index.warm_up(); }), "s");
  for (const char* run : arguments.subspan(4))
    time_run<Query>(index, on_cpu, queries, run, device.device == Device::kGpu);
  if (resident_bytes > 0) report("index on the GPU", static_cast<double>(resident_bytes) / 1e6, "MB");
}

// A .csv file has integer rows.
void run(std::span<char*> arguments) {
  const bool has_rows = std::string_view(arguments[2]).ends_with(".csv");
  QueryReader reader(arguments[2], {.input = {.format = has_rows ? InputFormat::kRows : InputFormat::kAuto}});
  StringBatch ids;
  StringBatch texts;
  reader.read(100'000, ids, texts);
  Field field;
  field.type = has_rows ? FieldType::kRow : FieldType::kSparse;
  std::vector<std::string> strings;
  std::vector<VectorQuery> vectors;
  for (size_t index = 0; index < texts.size(); ++index) {
    strings.emplace_back(texts[index]);
    if (reader.is_vector(index)) vectors.push_back(read_vector(field, parse_json(texts[index])));
  }
  vectors.empty() ? time_queries(strings, arguments) : time_queries(vectors, arguments);
}

}  // namespace
}  // namespace warpdex::bench

int main(int count, char** arguments) try {
  if (count < 5) {
    std::cerr << "usage: search INDEX QUERIES DEVICE K[xBATCH]...\n";
    return 2;
  }
  warpdex::bench::run({arguments, arguments + count});
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
