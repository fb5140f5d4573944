// Thousands of connections that search and write faster than the server can answer. WARPDEX_LOAD_SECONDS sets
// for how long.
#include <sys/resource.h>

#include <catch2/catch_test_macros.hpp>
#include <format>
#include <iostream>
#include <random>
#include <thread>

#include "tests/support/gpu.hpp"
#include "tests/support/server.hpp"
#include "tests/support/temporary_folder.hpp"

namespace warpdex::testing {
namespace {

using Clock = std::chrono::steady_clock;

constexpr size_t kConnections = 2000;
constexpr size_t kLoadedDocuments = 20'000;
constexpr size_t kTopics = 500;

// Writes change only the stamp, so every search has one right answer whenever it runs.
std::string loaded_document(size_t number, size_t stamp) {
  std::string text = std::format("common topic{}", number % kTopics);
  for (size_t filler = 0; filler < number / kTopics; ++filler) text += " filler";
  return std::format(R"({{"text":"{}","stamp":{}}})", text, stamp);
}

std::string topic_search(size_t topic) {
  return std::format(
      R"({{"query":{{"match":{{"text":"common topic{}"}}}},"size":3,"_source":false,"aggs":{{"a":{{"stats":{{"field":"stamp"}}}}}}}})",
      topic);
}

constexpr std::string_view kSearchLine = "POST /load/_search?filter_path=hits,aggregations.a.count";

struct Tally {
  std::atomic<size_t> right = 0;
  std::atomic<size_t> refused = 0;
  std::atomic<size_t> wrong = 0;
};

// One connection, which sends a request at each tick of its own clock, or at once when it is behind.
void keep_asking(int port, size_t own, const std::vector<std::string>& answers,
                 const std::atomic<double>& rate, const std::stop_token& stop, Tally& tally) {
  HttpClient client(port);
  std::mt19937 random(own);
  std::exponential_distribution<double> gap;
  for (Clock::time_point next = Clock::now(); !stop.stop_requested();) {
    std::this_thread::sleep_until(next);
    Reply reply;
    bool is_right = false;
    if (random() % 10 == 0) {
      const size_t number = own + kConnections * (random() % (kLoadedDocuments / kConnections));
      const std::string source = loaded_document(number, random() % 1000);
      reply = client.call(std::format("PUT /load/_doc/{}", number), source);
      is_right =
          reply.status == 200 && client.call(std::format("GET /load/_source/{}", number)).body == source;
    } else {
      const size_t topic = random() % kTopics;
      reply = client.call(kSearchLine, topic_search(topic));
      is_right = reply.body == answers[topic];
    }
    ++(is_right ? tally.right : reply.status == 429 ? tally.refused : tally.wrong);
    if (reply.status == 0) return;
    next += std::chrono::duration_cast<Clock::duration>(
        std::chrono::duration<double>(gap(random) * kConnections / rate));
  }
}

struct Usage {
  size_t resident_bytes = 0;
  size_t descriptors = 0;
  size_t gpu_bytes = 0;

  void raise_to(const Program& program, bool on_gpu) {
    const std::filesystem::path process = std::format("/proc/{}", program.id());
    size_t pages = 0;
    std::ifstream(process / "statm") >> pages >> pages;
    resident_bytes = std::max(resident_bytes, pages * 4096);
    descriptors =
        std::max<size_t>(descriptors, std::distance(std::filesystem::directory_iterator(process / "fd"), {}));
    if (on_gpu) {
      static const size_t at_first = free_gpu_memory(0);
      gpu_bytes = std::max(gpu_bytes, at_first - std::min(at_first, free_gpu_memory(0)));
    }
  }
};

void check_load(bool on_gpu) {
  const char* wanted = std::getenv("WARPDEX_LOAD_SECONDS");
  const std::chrono::duration<double> length(wanted != nullptr ? std::stod(wanted) : 3);
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  if (files.rlim_max < 2 * kConnections || setrlimit(RLIMIT_NOFILE, &files) != 0)
    SKIP("too few files may be open");

  const TemporaryFolder folder;
  const ServerProcess server(folder.path(), {"--device", on_gpu ? "gpu" : "cpu"});
  std::string bulk;
  for (size_t number = 0; number < kLoadedDocuments; ++number)
    bulk += std::format("{{\"index\":{{\"_id\":{}}}}}\n{}\n", number, loaded_document(number, 0));
  REQUIRE(server.call("POST /load/_bulk?filter_path=errors", bulk).at("/errors") == false);
  std::vector<std::string> answers;
  for (HttpClient client(server.port()); answers.size() < kTopics;)
    answers.push_back(client.call(kSearchLine, topic_search(answers.size())).body);
  REQUIRE(answers[7].contains(R"("_id":"507")"));

  Tally tally;
  std::atomic<double> rate = 1e9;  // At first as fast as it will go, which shows what it can sustain.
  std::array<Usage, 6> peaks;
  {
    std::vector<std::jthread> connections;
    connections.reserve(kConnections);
    for (size_t own = 0; own < kConnections; ++own) {
      connections.emplace_back([&, own](const std::stop_token& stop) {
        keep_asking(server.port(), own, answers, rate, stop, tally);
      });
    }
    for (Usage& peak : peaks) {
      const size_t right = tally.right;
      const size_t refused = tally.refused;
      const Clock::time_point start = Clock::now();
      do {
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
        CHECK(server.call("GET /_health").body == R"({"status":"green"})");
        peak.raise_to(server.program(), on_gpu);
      } while (Clock::now() - start < length / peaks.size());
      const double seconds = std::chrono::duration<double>(Clock::now() - start).count();
      const double answered = static_cast<double>(tally.right - right) / seconds;
      if (&peak == peaks.data()) rate = std::max(2 * answered, 1000.0);
      std::cout << std::format(
          "{:.0f} answered and {:.0f} refused a second; at most {} MB, {} descriptors, {} MB more on the "
          "GPU\n",
          answered, static_cast<double>(tally.refused - refused) / seconds, peak.resident_bytes >> 20,
          peak.descriptors, peak.gpu_bytes >> 20);
    }
    for (std::jthread& connection : connections) connection.request_stop();
  }
  CHECK(tally.wrong == 0);
  CHECK(tally.right + tally.refused >= kConnections);
  CHECK(peaks.back().descriptors < kConnections + 100);
  if (length > std::chrono::seconds(60)) {  // Before that, memory has yet to settle.
    CHECK(peaks.back().resident_bytes < peaks[2].resident_bytes * 21 / 20);
    CHECK(peaks.back().gpu_bytes < peaks[2].gpu_bytes + (size_t{8} << 20));
  }
}

}  // namespace

TEST_CASE("Under overload every request gets its right answer or a 429", "[faults][load]") {
  check_load(false);
}

TEST_CASE("Under overload on the GPU every request gets its right answer or a 429", "[faults][load][gpu]") {
  require_gpu();
  check_load(true);
}

}  // namespace warpdex::testing
