// Times search through the public library, from query strings or vectors to hits in host memory, and checks a
// sample of what it timed against the CPU.
#include <cstdio>
#include <iostream>
#include <nlohmann/json.hpp>
#include <warpdex/warpdex.hpp>

#include "bench/timing.hpp"
#include "datasets/query_reader.hpp"
#include "query/language/json_text.hpp"
#include "query/language/vector_parser.hpp"

namespace warpdex::bench {
namespace {

constexpr size_t kRuns = 5;
constexpr size_t kCheckedQueries = 200;
constexpr size_t kLoneQueries = 500;

template <class Query>
void check(const Index& on_cpu, const std::vector<Query>& queries, const Hits& timed) {
  const size_t stride = std::max<size_t>(queries.size() / kCheckedQueries, 1);
  std::vector<Query> sample;
  for (size_t query = 0; query < queries.size(); query += stride) sample.push_back(queries[query]);
  const size_t k = timed.k();
  const Hits expected = on_cpu.search(sample, {.k = k});
  for (size_t index = 0; index < sample.size(); ++index) {
    if (!std::ranges::equal(expected.arrays().rows.subspan(index * k, k),
                            timed.arrays().rows.subspan(index * stride * k, k)) ||
        !std::ranges::equal(expected.arrays().scores.subspan(index * k, k),
                            timed.arrays().scores.subspan(index * stride * k, k))) {
      throw Error("the hits for query " + std::to_string(index * stride) + " differ from the CPU's");
    }
  }
}

template <class Query>
void time_queries(const std::vector<Query>& queries, std::span<char*> arguments) {
  const Index on_cpu = Index::open(arguments[1], {.device = {.device = Device::kCpu}});
  const Index index = Index::open(arguments[1], {.device = device_named(arguments[3])});
  std::printf("%s, %zu queries, warm-up %.2f s\n", arguments[3], queries.size(),
              seconds_of([&] { index.warm_up(); }));
  for (const char* argument : arguments.subspan(5)) {
    const SearchOptions options{.k = std::stoul(argument)};
    Hits hits;
    const double first = seconds_of([&] { index.search(queries, options, hits); });
    const std::vector<double> batch =
        sorted_seconds(kRuns, [&](size_t) { index.search(queries, options, hits); });
    check(on_cpu, queries, hits);
    const std::vector<double> lone = sorted_seconds(
        std::min(kLoneQueries, queries.size()),
        [&](size_t query) { index.search(std::span(queries).subspan(query, 1), options, hits); });
    const auto count = static_cast<double>(queries.size());
    std::printf("  k=%-5zu %9.0f queries/s (first run %.0f); lone query: median %.0f us, p99 %.0f us\n",
                options.k, count / batch[kRuns / 2], count / first, lone[lone.size() / 2] * 1e6,
                lone[lone.size() * 99 / 100] * 1e6);
  }
}

// A .csv file has integer rows.
void run(std::span<char*> arguments) {
  const bool has_rows = std::string_view(arguments[2]).ends_with(".csv");
  QueryReader reader(arguments[2], {.input = {.format = has_rows ? InputFormat::kRows : InputFormat::kAuto}});
  StringBatch ids;
  StringBatch texts;
  reader.read(std::stoul(arguments[4]), ids, texts);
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
  if (count < 6) {
    std::cerr << "usage: search INDEX QUERIES gpu|cpu MOST_QUERIES K...\n";
    return 2;
  }
  warpdex::bench::run({arguments, arguments + count});
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
