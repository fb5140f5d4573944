// Every driver and strategy against the reference, to the bit.
#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <nlohmann/json.hpp>
#include <sstream>

#include "query/inspect.hpp"
#include "query/language/search_parser.hpp"
#include "tests/query/drivers.hpp"
#include "tests/query/random_world.hpp"
#include "tests/support/corpus.hpp"
#include "tests/support/gpu.hpp"

namespace warpdex::testing {
namespace {

// A line for each thing that the request asked for, so that a failure shows the first that differs.
std::vector<std::string> describe(const SearchRequest& request, const SearchResult& result) {
  if (result.error) std::rethrow_exception(result.error);
  std::stringstream text;
  text << std::hexfloat << "hits " << result.hits.size() << '\n';
  if (request.count_up_to > 0) text << "total " << result.total << " exact " << result.total_is_exact << '\n';
  for (size_t rank = 0; rank < result.hits.size(); ++rank) {
    text << "row " << result.hits[rank].row;
    if (request.sort.empty() || request.track_scores) text << " score " << result.hits[rank].score;
    for (size_t key = 0; key < request.sort.size(); ++key) {
      std::visit(
          [&]<class T>(const T& value) {
            if constexpr (!std::is_same_v<T, std::monostate>) text << " by " << value;
          },
          result.sort_values[rank][key]);
    }
    text << '\n';
  }
  for (const AggregationResult& each : result.aggregations) {
    for (const auto& bucket : each.buckets)
      text << bucket.term << ' ' << bucket.key << ' ' << bucket.count << '\n';
    text << each.other_count << ' ' << each.value_count << ' ' << each.minimum << ' ' << each.maximum << ' '
         << each.sum << '\n';
  }
  std::vector<std::string> lines;
  for (std::string line; std::getline(text, line);) lines.push_back(line);
  return lines;
}

// The first `count` requests, of which a third are plain sums.
void check_against_reference(uint32_t seed, const WorldShape& shape, Backend backend, size_t count) {
  RandomWorld world(seed, shape);
  std::vector<SearchRequest> requests;
  std::vector<std::vector<std::string>> expected;
  while (requests.size() < count) {
    requests.push_back(requests.size() % 3 == 0 ? world.plain_request() : world.any_request());
    expected.push_back(describe(requests.back(), reference_search(world.documents(), requests.back())));
  }
  for (const std::optional<Strategy> strategy :
       {std::optional<Strategy>(), {Strategy::kProbe}, {Strategy::kTiles}, {Strategy::kSweep}}) {
    const std::vector<SearchResult> results = search_with(backend, strategy, world.snapshot(), requests);
    for (size_t index = 0; index < count; ++index) {
      const std::vector<std::string> found = describe(requests[index], results[index]);
      const auto [own, wanted] = std::ranges::mismatch(found, expected[index]);
      CAPTURE(seed, strategy ? static_cast<int>(*strategy) : -1, index, own - found.begin());
      REQUIRE((own == found.end() ? "the end" : *own) ==
              (wanted == expected[index].end() ? "the end" : *wanted));
    }
  }
}

constexpr WorldShape kTiny{.documents = 40};
constexpr WorldShape kPieces{.documents = 2500, .segments = 3, .has_deletions = true, .has_arrays = true};
constexpr WorldShape kTwoWindows{.documents = 18'000, .longest_text = 20};
constexpr WorldShape kTwoBitTiles{.documents = 270'000, .longest_text = 4, .has_deletions = true};

TEST_CASE("the CPU driver agrees with the reference", "[query]") {
  check_against_reference(1, kTiny, Backend::kCpu, 300);
  check_against_reference(2, kPieces, Backend::kCpu, 150);
  check_against_reference(3, kTwoWindows, Backend::kCpu, 45);
}

TEST_CASE("the kernels, run on the host, agree with the reference", "[query]") {
  check_against_reference(4, kPieces, Backend::kKernelsOnHost, 18);
  check_against_reference(5, kTwoWindows, Backend::kKernelsOnHost, 9);
}

TEST_CASE("segments that are shared between both drivers agree with the reference", "[query]") {
  check_against_reference(11, {.documents = 300, .segments = 5, .has_deletions = true}, Backend::kMixed, 60);
}

TEST_CASE("ties and best hits reach the result from more parts than a block has threads", "[query]") {
  std::vector<std::string> sources(200'000, R"({"t": "a b c d e"})");
  for (size_t row = 150'007; row < sources.size(); row += 9973)
    sources[row] = R"({"t": "a b c d e a b c d e"})";
  const Corpus corpus("{}", numbered(sources));
  const SearchRequest request =
      parse_search(corpus.mapping(), R"({"query": {"match": {"t": "a b c d e"}}})"_json).request;
  const auto found = [&](Backend backend, Strategy strategy) {
    return describe(request, search_with(backend, strategy, corpus.snapshot(), {&request, 1})[0]);
  };
  CHECK(found(Backend::kKernelsOnHost, Strategy::kProbe) == found(Backend::kCpu, Strategy::kProbe));
  CHECK(found(Backend::kKernelsOnHost, Strategy::kTiles) == found(Backend::kCpu, Strategy::kTiles));
}

TEST_CASE("the GPU agrees with the reference", "[query][gpu]") {
  require_gpu();
  check_against_reference(6, kTiny, Backend::kGpu, 300);
  check_against_reference(7, kPieces, Backend::kGpu, 300);
  check_against_reference(8, kTwoWindows, Backend::kGpu, 150);
}

TEST_CASE("the GPU agrees with the CPU on a corpus of many tiles", "[query][gpu]") {
  require_gpu();
  RandomWorld world(9, kTwoBitTiles);
  std::vector<SearchRequest> requests;
  while (requests.size() < 200) requests.push_back(world.any_request());
  const std::vector<SearchResult> expected = search_with(Backend::kCpu, {}, world.snapshot(), requests);
  const std::vector<SearchResult> batched = search_with(Backend::kGpu, {}, world.snapshot(), requests);
  for (size_t index = 0; index < requests.size(); ++index) {
    CAPTURE(index);
    const SearchResult alone = search_with(Backend::kGpu, {}, world.snapshot(), {&requests[index], 1})[0];
    REQUIRE((describe(requests[index], batched[index]) == describe(requests[index], expected[index])));
    REQUIRE((describe(requests[index], alone) == describe(requests[index], expected[index])));
  }
}

TEST_CASE("many more seeds agree with the reference", "[.][soak]") {
  const uint32_t seed = GENERATE(100, 200, 300);
  check_against_reference(seed, kPieces, Backend::kCpu, 1500);
  check_against_reference(seed + 1, kTwoWindows, Backend::kCpu, 400);
  check_against_reference(seed + 2, kPieces, Backend::kKernelsOnHost, 100);
  check_against_reference(seed + 3, kTwoBitTiles, Backend::kCpu, 15);
}

TEST_CASE("one document's score is the one that a search gives it", "[query]") {
  RandomWorld world(10, {.documents = 60, .segments = 2, .has_arrays = true});
  for (int round = 0; round < 100; ++round) {
    SearchRequest request;
    request.query = world.any_request().query;
    request.k = 60;
    std::vector<std::optional<float>> expected(60);
    for (const ScoredRow& hit : reference_search(world.documents(), request).hits)
      expected[hit.row] = hit.score;
    for (Row row = 0; row < 60; row += 7)
      REQUIRE(score_document(world.snapshot(), request.query, row) == expected[row]);
  }
}

}  // namespace
}  // namespace warpdex::testing
