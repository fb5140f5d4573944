// Kills the server in the middle of writes and merges. WARPDEX_CRASH_ROUNDS sets how often.
#include <catch2/catch_test_macros.hpp>
#include <csignal>
#include <cstdlib>
#include <future>
#include <map>
#include <random>
#include <thread>

#include "tests/support/server.hpp"
#include "tests/support/temporary_folder.hpp"

namespace warpdex::testing {
namespace {

using Json = nlohmann::json;

constexpr unsigned kIdsOfWriter = 3000;
constexpr int kBallastDocuments = 100;

// For each id, the number of its last write.
using Stamps = std::map<std::string, int>;

std::string text_for(int stamp) {
  return "word" + std::to_string(stamp % 97) + " and word" + std::to_string(stamp);
}

// Writes ids of its own, one bulk request at a time.
class Writer {
 public:
  explicit Writer(unsigned number) : prefix_(std::to_string(number) + '-'), random_(number) {}

  // Until the server is gone. Returns false if it refused anything.
  bool write(int port, std::atomic<int>& acknowledged) {
    for (HttpClient client(port);; ++acknowledged) {
      in_flight_ = certain_;
      std::string body;
      for (size_t left = 1 + random_() % (random_() % 2 == 0 ? 4 : 600); left > 0; --left)
        body += next_action();
      const Reply reply = client.call("POST /notes/_bulk", body);
      if (reply.status == 0) return true;
      if (!reply.body.contains(R"("errors":false)")) return false;
      certain_ = in_flight_;
    }
  }

  // The request that was in flight must have taken effect as a whole or not at all.
  void verify(const Stamps& stored) {
    Stamps own(stored.lower_bound(prefix_), stored.lower_bound(prefix_ + '~'));
    const bool is_right = own == certain_ || own == in_flight_;
    REQUIRE(is_right);
    certain_ = in_flight_ = std::move(own);
  }

 private:
  std::string next_action() {
    const std::string id = prefix_ + std::to_string(random_() % kIdsOfWriter);
    const auto action = [&](const char* name) {
      return R"({")" + std::string(name) + R"(":{"_id":")" + id + "\"}}\n";
    };
    const auto choice = random_() % 8;
    if (choice == 0) {
      in_flight_.erase(id);
      return action("delete");
    }
    in_flight_[id] = ++stamp_;
    const std::string document =
        R"({"stamp":)" + std::to_string(stamp_) + R"(,"text":")" + text_for(stamp_) + "\"}";
    if (choice == 1) return action("update") + R"({"doc_as_upsert":true,"doc":)" + document + "}\n";
    return action("index") + document + '\n';
  }

  std::string prefix_;
  std::mt19937 random_;
  int stamp_ = 0;
  Stamps certain_;
  Stamps in_flight_;
};

// Documents that nobody changes, with so many terms that a full merge is too large for memory and writes a
// file.
std::string ballast() {
  std::string body;
  for (int document = 0, word = 0; document < kBallastDocuments; ++document) {
    body += "{\"index\":{}}\n{\"ballast\":\"";
    for (int left = 250; left > 0; --left) body += std::to_string(word++) + std::string(200, 'x') + ' ';
    body += "\"}\n";
  }
  return body;
}

Stamps read_all(const ServerProcess& server) {
  REQUIRE(server.call("GET /notes/_count?q=_exists_:ballast").at("/count") == kBallastDocuments);
  Stamps stored;
  size_t wrong = 0;
  for (const Json& hit : server.call("GET /notes/_search?size=10000&q=_exists_:stamp").at("/hits/hits")) {
    const int stamp = hit["_source"]["stamp"];
    wrong += !stored.emplace(hit["_id"], stamp).second || hit["_source"]["text"] != text_for(stamp) ? 1 : 0;
  }
  REQUIRE(wrong == 0);
  return stored;
}

}  // namespace

TEST_CASE("No acknowledged write is lost to kill -9", "[http][crash]") {
  const char* wanted = std::getenv("WARPDEX_CRASH_ROUNDS");
  const int rounds = wanted != nullptr ? std::stoi(wanted) : 6;
  const TemporaryFolder folder;
  REQUIRE(ServerProcess(folder.path()).call("POST /notes/_bulk", ballast()).at("/errors") == false);
  std::array writers{Writer(1), Writer(2), Writer(3)};
  std::mt19937 random(4);

  for (int round = 0; round <= rounds; ++round) {
    INFO("round " << round);
    ServerProcess server(folder.path(), {"--device", "cpu"});
    const Stamps stored = read_all(server);
    for (Writer& writer : writers) writer.verify(stored);
    if (round == rounds) break;

    std::atomic<int> acknowledged = 0;
    std::vector<std::future<bool>> running;
    running.reserve(writers.size());
    for (Writer& writer : writers) {
      running.push_back(
          std::async(std::launch::async, &Writer::write, &writer, server.port(), std::ref(acknowledged)));
    }
    [[maybe_unused]] const auto merging = std::async(std::launch::async, [&] {
      while (round % 2 == 1 && server.call("POST /notes/_forcemerge").status == 200)
        std::this_thread::yield();
    });
    const int enough = 1 + static_cast<int>(random() % 40);
    while (acknowledged < enough &&
           running[0].wait_for(std::chrono::milliseconds(1)) == std::future_status::timeout) {
    }
    std::this_thread::sleep_for(std::chrono::microseconds(random() % 20'000));
    const Outcome killed = server.end(SIGKILL);
    INFO(killed.err);
    REQUIRE(killed.status == 128 + SIGKILL);
    for (auto& writer : running) REQUIRE(writer.get());

    const Outcome checked = run_program({"check", folder / "notes"});
    INFO(checked.err);
    REQUIRE(checked.status == 0);
  }
}

}  // namespace warpdex::testing
