// Sparse vectors, rows and sets against brute force, through the JSON of documents and of queries.
#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <random>

#include "index/weight_code.hpp"
#include "query/language/search_parser.hpp"
#include "tests/query/drivers.hpp"
#include "tests/support/corpus.hpp"
#include "tests/support/gpu.hpp"

namespace warpdex::testing {
namespace {

using nlohmann::json;

constexpr std::string_view kVectorMapping = R"({"mappings": {"properties": {
  "v": {"type": "sparse_vector"}, "r": {"type": "integer_row"}, "s": {"type": "token_set"}, "n": {"type": "long"}}}})";
constexpr size_t kDimensions = 12;

// Weights have 11 significant bits or are integers, so that the index holds them as they are.
struct Item {
  std::map<std::string, float> weights;
  std::vector<int64_t> row;
  std::vector<std::string> set;
  int number = 0;
};

// A clause, and what it scores an item: below 0 for no match.
struct Asked {
  json clause;
  std::function<double(const Item&)> score;
};

class VectorWorld {
 public:
  explicit VectorWorld(uint32_t seed) : random_(seed) {}

  Item item() {
    Item made{.weights = weights(below(12)), .row = row(), .set = tokens(below(10)), .number = below(10)};
    if (below(500) == 0) made.weights["0"] = static_cast<float>(2000 + below(63'536));
    if (below(300) == 0) made.weights["1"] = std::ldexp(weight(), below(40));
    return made;
  }

  Asked asked() {
    Asked inner = below(2) == 0 ? dot_product() : below(2) == 0 ? row_count() : set_count();
    if (below(3) > 0) return inner;
    const int least = below(9);
    Asked other = dot_product();
    return {{{"bool",
              {{"must", inner.clause},
               {"should", other.clause},
               {"filter", {{"range", {{"n", {{"gte", least}}}}}}}}}},
            [=](const Item& item) {
              const double own = item.number < least ? -1 : static_cast<float>(inner.score(item));
              return own < 0 ? -1 : own + std::max(0.0, other.score(item));
            }};
  }

  int below(int limit) { return static_cast<int>(random_() % limit); }

 private:
  // In 64ths, so that sums are exact in any order.
  float weight() { return static_cast<float>(1 + below(1 + below(200))) / 64; }

  std::vector<std::string> tokens(int count) {
    std::vector<std::string> made(count);
    for (std::string& token : made) token = std::to_string(below(1 + below(1 + below(600))));
    return made;
  }

  std::map<std::string, float> weights(int count) {
    std::map<std::string, float> made;
    for (const std::string& token : tokens(count)) made[token] = weight();
    return made;
  }

  std::vector<int64_t> row() {
    std::vector<int64_t> made(kDimensions);
    for (int64_t& value : made) value = below(9) - below(9);
    return made;
  }

  Asked dot_product() {
    const auto query = weights(1 + below(below(2) == 0 ? 4 : 60));
    return {{{"sparse_vector", {{"field", "v"}, {"query_vector", query}}}}, [=](const Item& item) {
              double sum = 0;
              for (const auto& [token, own] : item.weights)
                sum += query.contains(token) ? own * query.at(token) : 0;
              return sum > 0 ? sum : -1;
            }};
  }

  Asked row_count() {
    const std::vector<int64_t> query = row();
    const int radius = below(3);
    const int minimum = below(2) == 0 ? 1 : 1 + below(6);
    std::vector<float> factors(kDimensions, 1);
    if (below(2) == 0) std::ranges::generate(factors, [&] { return weight(); });
    json values = query;
    const bool is_mixed = below(3) == 0;
    if (is_mixed) {
      values[0] = nullptr;
      values[1] = {query[1], 1000};
    }
    return {{{"match_count",
              {{"field", "r"},
               {"values", values},
               {"radius", radius},
               {"weights", factors},
               {"minimum_count", minimum}}}},
            [=](const Item& item) {
              double sum = 0;
              int count = 0;
              for (size_t at = is_mixed ? 1 : 0; at < kDimensions; ++at) {
                const int64_t apart = item.row[at] - query[at];
                if (apart < -radius || (apart > radius && (!is_mixed || at != 1))) continue;
                sum += factors[at];
                ++count;
              }
              return count >= minimum ? sum : -1;
            }};
  }

  Asked set_count() {
    std::vector<std::string> query = tokens(1 + below(50));
    const int minimum = 1 + below(3);
    const json clause{{"match_count", {{"field", "s"}, {"values", query}, {"minimum_count", minimum}}}};
    std::ranges::sort(query);
    query.erase(std::ranges::unique(query).begin(), query.end());
    return {clause, [=](const Item& item) {
              const auto count = std::ranges::count_if(
                  query, [&](const std::string& token) { return std::ranges::contains(item.set, token); });
              return count >= minimum ? static_cast<double>(count) : -1;
            }};
  }

  std::mt19937 random_;
};

void check_vectors(uint32_t seed, size_t documents, size_t segments, Backend backend, size_t queries) {
  VectorWorld world(seed);
  std::vector<Item> items(documents);
  std::vector<std::string> sources;
  CorpusOptions options{.segments = segments};
  for (Item& item : items) {
    item = world.item();
    sources.push_back(json{{"v", item.weights}, {"r", item.row}, {"s", item.set}, {"n", item.number}}.dump());
    if (segments > 1 && world.below(10) == 0) {
      options.deleted.push_back(std::to_string(sources.size() - 1));
      item = {};
    }
  }
  const Corpus corpus(kVectorMapping, numbered(sources), options);

  using Ranking = std::vector<std::pair<float, int64_t>>;  // Scores, and rows negated.
  std::vector<SearchRequest> requests;
  std::vector<Ranking> expected(queries);
  for (Ranking& ranking : expected) {
    const Asked asked = world.asked();
    const json body{
        {"query", asked.clause}, {"size", world.below(4) == 0 ? 300 : 10}, {"track_total_hits", true}};
    requests.push_back(parse_search(corpus.mapping(), body).request);
    for (size_t row = 0; row < documents; ++row) {
      const double score = items[row].row.empty() ? -1 : asked.score(items[row]);
      if (score >= 0) ranking.emplace_back(score, -row);
    }
    std::ranges::sort(ranking, std::greater());
  }
  for (const Strategy strategy : {Strategy::kProbe, Strategy::kTiles, Strategy::kSweep}) {
    const std::vector<SearchResult> results = search_with(backend, strategy, corpus.snapshot(), requests);
    for (size_t index = 0; index < queries; ++index) {
      CAPTURE(seed, strategy, index);
      Ranking found;
      for (const ScoredRow& hit : results[index].hits) found.emplace_back(hit.score, -int64_t{hit.row});
      Ranking wanted = expected[index];
      REQUIRE(results[index].total == wanted.size());
      wanted.resize(std::min<size_t>(wanted.size(), requests[index].k));
      REQUIRE(found == wanted);
    }
  }
}

TEST_CASE("vectors, rows and sets agree with brute force on the CPU", "[vectors]") {
  check_vectors(1, 1500, 3, Backend::kCpu, 80);
  check_vectors(2, 18'000, 1, Backend::kCpu, 20);
}

TEST_CASE("vectors, rows and sets agree with brute force in the kernels, run on the host", "[vectors]") {
  check_vectors(3, 600, 2, Backend::kKernelsOnHost, 8);
  check_vectors(4, 18'000, 1, Backend::kKernelsOnHost, 4);
}

TEST_CASE("vectors, rows and sets agree with brute force on the GPU", "[vectors][gpu]") {
  require_gpu();
  check_vectors(5, 1500, 3, Backend::kGpu, 100);
  check_vectors(6, 70'000, 1, Backend::kGpu, 60);
}

TEST_CASE("a weight is kept exactly if it is a 16-bit integer, and otherwise to 11 bits", "[vectors]") {
  size_t wrong = 0;
  for (uint32_t integer = 1; integer <= 65'536; ++integer) {
    wrong += WeightCode::weight(WeightCode::nearest(integer)) != static_cast<float>(integer) ? 1 : 0;
  }
  std::mt19937 random(1);
  for (int round = 0; round < 100'000; ++round) {
    const double value = std::exp2(
        std::uniform_real_distribution(round % 2 == 0 ? -126.0 : 0.0, round % 2 == 0 ? 126.0 : 18.0)(random));
    wrong += std::abs(WeightCode::weight(WeightCode::nearest(value)) - value) > value * 0x1p-11 ? 1 : 0;
    wrong += WeightCode::weight(WeightCode::above(value)) < value ||
                     WeightCode::weight(WeightCode::below(value)) > value
                 ? 1
                 : 0;
  }
  for (uint32_t code = WeightCode::below(WeightCode::kLeast); code < WeightCode::above(WeightCode::kMost);
       ++code) {
    wrong += WeightCode::weight(code) >= WeightCode::weight(code + 1) ? 1 : 0;
  }
  CHECK(wrong == 0);
}

}  // namespace
}  // namespace warpdex::testing
