// A GPU that is too small, fills up or is lost. Each test runs on a stand-in, and on a real GPU if there is
// one.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <format>
#include <thread>

#include "engine/search/text_search.hpp"
#include "http/server.hpp"
#include "query/batches/placement.hpp"
#include "query/expansion/expansion.hpp"
#include "query/gpu/staging.hpp"
#include "query/plan/placed.hpp"
#include "tests/query/random_world.hpp"
#include "tests/support/gpu.hpp"
#include "tests/support/server.hpp"
#include "tests/support/stand_in_gpu.hpp"
#include "tests/support/temporary_folder.hpp"

namespace warpdex::testing {
namespace {

constexpr WorldShape kOneSegment{
    .documents = 2500, .longest_text = 40, .has_deletions = true, .has_arrays = true};
constexpr WorldShape kSixSegments{
    .documents = 3000, .longest_text = 40, .segments = 6, .has_deletions = true};

// Seeded queries, each of which excludes a row. Their effort makes even a few of them a large batch.
class Trial {
 public:
  static constexpr double kLarge = 1e9;

  Trial(const WorldShape& shape, size_t queries, bool only_sums) : world_(11, shape) {
    while (trees_.size() < queries) {
      const SearchRequest request = only_sums ? world_.plain_request() : world_.any_request();
      trees_.push_back(expanded(snapshot(), request.query));
      texts_.push_back({});
    }
    Searcher on_cpu({.device = Device::kCpu});
    expected_ = search(on_cpu, 1).hits;
  }

  [[nodiscard]] const Snapshot& snapshot() const { return world_.snapshot(); }

  [[nodiscard]] size_t footprint(bool with_every_array) const {
    size_t bytes = 0;
    for (const LiveSegment& live : snapshot().segments())
      bytes += gpu_footprint(*live.segment, with_every_array);
    return bytes;
  }

  // Requires the CPU's hits, and tells where they were found.
  Device check(Searcher& searcher, double effort = kLarge) const {
    const Found found = search(searcher, effort);
    REQUIRE(found.hits == expected_);
    return found.device;
  }

 private:
  struct Found {
    std::vector<std::pair<int64_t, float>> hits;
    Device device;
  };

  Found search(Searcher& searcher, double effort) const {
    HitStorage storage;
    const HitMatrix hits = storage.matrix(trees_.size(), 7);
    const BatchReport report = searcher.search(
        snapshot(),
        {.texts = texts_.view(),
         .fields = {},
         .tree = [&](size_t query) { return trees_[query]; },
         .excluded = [](size_t query, std::vector<Row>& rows) { rows.push_back(static_cast<Row>(query)); },
         .effort = effort},
        hits);
    Found found{.hits = {}, .device = report.device};
    for (size_t query = 0; query < trees_.size(); ++query) {
      found.hits.emplace_back(hits.counts[query], 0);
      for (size_t rank = 0; rank < hits.rows.columns; ++rank)
        found.hits.emplace_back(hits.rows(query, rank), hits.scores(query, rank));
    }
    return found;
  }

  RandomWorld world_;
  std::vector<Query> trees_;
  StringBatch texts_;
  std::vector<std::pair<int64_t, float>> expected_;
};

void check_streaming(size_t queries) {
  const bool only_sums = GENERATE(true, false);
  const Trial trial(GENERATE(kOneSegment, kSixSegments), queries, only_sums);
  const size_t limit = trial.footprint(!only_sums) * GENERATE(4, 2) / 6;  // Room for two pieces, or one.
  Searcher searcher({.device = Device::kGpu, .gpu_memory = limit});
  CHECK(trial.check(searcher) == Device::kGpu);
  CHECK(resident_bytes <= limit);
  CHECK_FALSE(searcher.lacks_gpu_memory());
  trial.check(searcher, 1e-9);
}

void check_gpu_faults(size_t queries, size_t stride) {
  const auto kind = GENERATE(GpuFaults::Kind::kFull, GpuFaults::Kind::kLost);
  const bool streams = GENERATE(false, true);
  GpuFaults faults;
  for (size_t spared = 0;; spared += 1 + spared / stride) {
    CAPTURE(kind, streams, spared);
    const Trial trial({.documents = 300, .segments = 3, .has_deletions = true}, queries, true);
    const size_t limit = streams ? trial.footprint(false) * 9 / 10 : 0;

    faults.inject(kind, spared);
    Searcher automatic({.device = Device::kAuto, .gpu_memory = limit});
    const Device device = trial.check(automatic);
    if (automatic.gpu_failure().empty() && !faults.has_struck()) {
      CHECK(device == Device::kGpu);
      CHECK(spared > 5);
      return;
    }
    if (automatic.gpu_failure().empty()) continue;  // It struck as the last stream was given up.
    CHECK(device == Device::kCpu);
    CHECK_THAT(automatic.gpu_failure(), Catch::Matchers::ContainsSubstring("the GPU failed while"));

    faults.inject(kind, 0);
    Searcher strict({.device = Device::kGpu, .gpu_memory = limit});
    if (!streams) CHECK_THROWS_AS(trial.check(strict), DeviceError);
  }
}

}  // namespace

TEST_CASE("An index over the memory limit streams through a stand-in GPU, to the same hits", "[faults]") {
  const StandInGpu gpu;
  check_streaming(8);
}

TEST_CASE("An index over the memory limit streams through the GPU, to the same hits", "[faults][gpu]") {
  require_gpu();
  check_streaming(3000);
}

// Other libraries in the process, such as PyTorch, go by the thread's context.
void check_context_is_left_alone() {
  CUctx_st* const before = cuda_calls().context();
  {
    const Trial trial(kSixSegments, 4, true);
    Searcher searcher({.device = Device::kGpu, .threads = 1});
    trial.check(searcher);
    CHECK(cuda_calls().context() == before);
    const GpuScope scope(0);
    CUctx_st* const chosen = cuda_calls().context();
    CHECK(chosen != nullptr);
    trial.check(searcher);
    CHECK(cuda_calls().context() == chosen);
  }
  CHECK(cuda_calls().context() == before);
}

TEST_CASE("A search on a stand-in GPU leaves the caller's choice of GPU alone", "[faults]") {
  const StandInGpu gpu;
  check_context_is_left_alone();
}

TEST_CASE("A search leaves the caller's choice of GPU alone", "[faults][gpu]") {
  require_gpu();
  check_context_is_left_alone();
}

TEST_CASE("Resident segments stay, and the others are copied once for each batch", "[faults]") {
  const StandInGpu gpu;
  const Trial trial(kSixSegments, 4, true);
  Searcher searcher({.device = Device::kGpu, .gpu_memory = trial.footprint(false) * 3 / 4, .threads = 1});
  trial.check(searcher);
  const size_t staying = resident_bytes;
  CHECK(staying > 0);

  GpuFaults counted;
  trial.check(searcher);
  CHECK(resident_bytes == staying);
  CHECK(counted.allocated_bytes() > trial.footprint(false) / 2);
  CHECK(counted.allocated_bytes() <= trial.footprint(false) * 3 / 4);

  trial.check(searcher, 1e-9);  // A small batch fills the room that streaming needed,
  counted.heal();
  trial.check(searcher, 1e-9);  // and then copies nothing.
  CHECK(counted.allocated_bytes() == 0);
}

TEST_CASE("A settled searcher takes no more GPU memory at a peak, and gives back a large query's",
          "[faults]") {
  constexpr size_t kValues = 20'000;
  constexpr size_t kFilling = kStagingBytes / (kValues * sizeof(uint64_t)) + 1;  // So many stats overflow it.
  const StandInGpu gpu;
  std::vector<std::string> sources;
  while (sources.size() < kValues)
    sources.push_back(std::format(R"({{"tag":"t{0}","n":{0}}})", sources.size()));
  const Corpus corpus(R"({"mappings":{"properties":{"tag":{"type":"keyword"},"n":{"type":"long"}}}})",
                      numbered(sources));
  Searcher searcher({.device = Device::kGpu, .threads = 3});
  const auto search = [&](size_t queries, size_t aggregations) {
    const SearchRequest request{
        .query = {TermQuery{corpus.field("tag"), "t7"}},
        .aggregations = std::vector<Aggregation>(aggregations, StatsAggregation{corpus.field("n")})};
    for (const SearchResult& result : searcher.search(corpus.snapshot(), std::vector(queries, request)))
      REQUIRE(result.aggregations.back().sum == 7);
  };
  search(1, 1);
  searcher.settle(1);
  const size_t settled = StandInGpu::used_bytes();

  search(6 * kFilling, 1);
  CHECK(StandInGpu::used_bytes() == settled);

  search(1, kFilling);
  searcher.settle(1);
  CHECK(StandInGpu::used_bytes() > settled);
  searcher.settle(1);
  CHECK(StandInGpu::used_bytes() == settled);
}

TEST_CASE("A limit that nothing fits in leaves the search to the CPU", "[faults]") {
  const StandInGpu gpu;
  const Trial trial(kSixSegments, 4, false);
  Searcher searcher({.device = Device::kGpu, .gpu_memory = 100});
  CHECK(trial.check(searcher) == Device::kCpu);
}

TEST_CASE("Segments wait on the host while another program has the GPU's memory", "[faults]") {
  const StandInGpu gpu(0);
  const Trial trial(kSixSegments, 4, true);
  Searcher searcher({.device = Device::kAuto});
  CHECK(trial.check(searcher) == Device::kCpu);
  CHECK(searcher.lacks_gpu_memory());

  StandInGpu::set_capacity(size_t{1} << 30);
  CHECK(trial.check(searcher) == Device::kGpu);
  CHECK_FALSE(searcher.lacks_gpu_memory());
  CHECK(searcher.gpu_failure().empty());
}

TEST_CASE("A stand-in GPU that fails in mid-batch gives way to the CPU, or an error", "[faults]") {
  const StandInGpu gpu;
  check_gpu_faults(2, 3);
}

TEST_CASE("A GPU that fails in mid-batch gives way to the CPU, or an error", "[faults][gpu]") {
  require_gpu();
  check_gpu_faults(200, 10);
}

TEST_CASE("A server that loses its GPU answers from the CPU, and its health says so", "[faults][http]") {
  const StandInGpu gpu;
  GpuFaults faults;
  const auto kind = GENERATE(GpuFaults::Kind::kFull, GpuFaults::Kind::kLost);
  const Device device = GENERATE(Device::kAuto, Device::kGpu);
  const TemporaryFolder folder;
  ServerOptions options;
  options.path = folder.path();
  options.transport.port = 0;
  options.device = {.device = device, .threads = 1};
  faults.inject(kind, 0);
  Server server(options);
  const std::jthread serving([&] { server.run(); });
  HttpClient client(server.port());
  CHECK(client.call("PUT /notes/_doc/1", R"({"text":"red fox"})").status == 201);

  std::string batch = R"({"queries":["fox")";  // Large enough to be worth starting a GPU for.
  for (int query = 1; query < 100'000; ++query) batch += R"(,"fox")";
  const Reply reply = client.call("POST /notes/_batch", batch + "]}");
  if (device == Device::kGpu) {
    CHECK(reply.status == 500);
    CHECK(reply.body.contains("the GPU failed while"));
  } else {
    CHECK(reply.body.starts_with(R"({"ids":[["1"],["1"],)"));
    CHECK(client.call("GET /_health").body == R"({"status":"yellow"})");
  }
  server.stop();
}

TEST_CASE("More than 2^32 postings are counted and searched exactly", "[faults]") {
  constexpr uint32_t kWords = 1000;
  constexpr uint32_t kCopies = 4400;
  std::string text;
  for (uint32_t word = 0; word < kWords; ++word) text += " w" + std::to_string(word);
  const std::string definition = R"({"mappings":{"properties":{"text":{"type":"text"}}}})";
  const Corpus usual(definition, numbered_texts(std::vector(kWords, text)));
  const Corpus last(definition, numbered_texts({text.substr(0, text.rfind(' ')) + " rare"}));
  std::vector segments(kCopies, usual.snapshot().segments()[0]);
  segments.push_back(last.snapshot().segments()[0]);
  const Snapshot snapshot(usual.snapshot().shared_mapping(), segments);
  constexpr double kDocuments = kCopies * kWords + 1;
  CHECK(snapshot.statistics(0).postings == uint64_t{kWords} * (kCopies * kWords + 1));

  const SearchRequest request{.query = {TermQuery{0, "rare"}}};
  const SearchResult result = Searcher({.device = Device::kCpu}).search(snapshot, {&request, 1})[0];
  REQUIRE(result.hits.size() == 1);
  CHECK(result.hits[0].row == kCopies * kWords);
  // A length of 1,000 is stored as 984.
  const double expected = std::log(1 + (kDocuments - 0.5) / 1.5) / (1 + 1.2 * (0.25 + 0.75 * 984 / kWords));
  CHECK(std::abs(result.hits[0].score / expected - 1) < 1e-6);
}

}  // namespace warpdex::testing
