// Each limit, at it and just past it, and input that would explode without one. Every server here must stay
// under a cap on memory, and a client gives up after two minutes.
#include <warpdex/warpdex.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <csignal>
#include <future>

#include "tests/support/server.hpp"
#include "tests/support/temporary_folder.hpp"

namespace warpdex::testing {
namespace {

using Catch::Matchers::ContainsSubstring;
using Json = nlohmann::json;

#ifdef __SANITIZE_ADDRESS__
constexpr long kMemoryCap = 3'000'000'000;  // It pads every allocation, and holds on to freed ones.
#else
constexpr long kMemoryCap = 1'500'000'000;
#endif
constexpr size_t kVocabulary = 50'000;

std::string repeated(std::string_view piece, size_t times) {
  std::string text;
  text.reserve(piece.size() * times);
  while (times-- > 0) text += piece;
  return text;
}

// `count` pieces, each with its number in place of the #, between commas.
std::string listed(std::string_view piece, size_t count) {
  std::string text;
  const size_t mark = piece.find('#');
  for (size_t number = 0; number < count; ++number)
    text.append(number > 0 ? "," : "")
        .append(piece.substr(0, mark))
        .append(std::to_string(number))
        .append(piece.substr(mark + 1));
  return text;
}

std::string any_of(std::string_view clause, size_t count) {
  return R"({"query":{"bool":{"should":[)" + listed(clause, count) + "]}}}";
}

// It has the index `i`, where each document has a word and a number of its own.
class CappedServer {
 public:
  explicit CappedServer(const std::vector<std::string>& options = {}) : server_(folder_.path(), options) {
    std::string body;
    for (size_t number = 0; number < kVocabulary; ++number) {
      const std::string digits = std::to_string(number);
      body.append("{\"index\":{}}\n{\"text\":\"w")
          .append(digits)
          .append(R"(","n":)")
          .append(digits)
          .append("}\n");
    }
    REQUIRE(server_.call("POST /i/_bulk?filter_path=errors", body).at("/errors") == false);
  }
  ~CappedServer() { CHECK(server_.end(SIGKILL).peak_memory < kMemoryCap); }
  CappedServer(const CappedServer&) = delete;
  CappedServer& operator=(const CappedServer&) = delete;

  [[nodiscard]] const ServerProcess& process() const { return server_; }

  void refuses(std::string_view line, const std::string& body, const std::string& named) const {
    const Reply reply = server_.call(line, body);
    CHECK(reply.status / 100 == 4);
    CHECK_THAT(reply.body.substr(0, 1000), ContainsSubstring(named));
  }

  // body(size) is accepted at `limit`, and refused by that number at one more.
  void check(std::string_view line, size_t limit, const std::function<std::string(size_t)>& body) const {
    const Reply reply = server_.call(line, body(limit));
    CAPTURE(line, limit, reply.body.substr(0, 300));
    CHECK(reply.status / 100 == 2);
    refuses(line, body(limit + 1), std::to_string(limit));
  }

 private:
  TemporaryFolder folder_;
  ServerProcess server_;
};

}  // namespace

TEST_CASE("A search is taken at each limit and refused past it", "[faults][limits]") {
  const CappedServer server;
  const auto search = [&](size_t limit, const std::function<std::string(size_t)>& body) {
    server.check("POST /i/_search", limit, body);
  };
  search(limits::kRequestBytes, [](size_t bytes) { return "{}" + std::string(bytes - 2, ' '); });
  search(limits::kQueryDepth, [](size_t depth) {
    return R"({"query":)" + repeated(R"({"bool":{"must":)", depth - 1) + R"({"match_all":{}})" +
           repeated("}}", depth - 1) + "}";
  });
  search(limits::kQueryClauses,
         [](size_t terms) { return R"({"query":{"match":{"text":")" + listed(" w#", terms) + "\"}}}"; });
  search(limits::kQueryBytes,
         [](size_t bytes) { return R"({"query":{"match":{"text":")" + std::string(bytes, ' ') + "\"}}}"; });
  search(limits::kHitsOverHttp, [](size_t hits) { return Json{{"from", hits - 10}}.dump(); });
  search(limits::kTermSets, [](size_t sets) { return any_of(R"({"prefix":{"text":"w#"}})", sets); });
  search(limits::kPatterns,
         [](size_t patterns) { return any_of(R"({"wildcard":{"text":"w#?"}})", patterns); });
  search(limits::kPatternBytes, [](size_t bytes) {
    return R"({"query":{"wildcard":{"text":")" + std::string(bytes, '?') + "\"}}}";
  });
  search(limits::kSortKeys,
         [](size_t keys) { return Json{{"sort", std::vector<std::string>(keys, "n")}}.dump(); });
  search(limits::kAggregations, [](size_t count) {
    return R"({"aggs":{)" + listed(R"("a#":{"stats":{"field":"n"}})", count) + "}}";
  });
  server.check("POST /i/_batch", limits::kHitsOverHttp,
               [](size_t k) { return Json{{"queries", {"w1"}}, {"k", k}}.dump(); });
  server.check("POST /i/_batch", limits::kQueriesInBatch,
               [](size_t queries) { return R"({"k":1,"queries":[)" + listed("\"#\"", queries) + "]}"; });
}

TEST_CASE("A document is taken at each limit and refused past it", "[faults][limits]") {
  const CappedServer server;
  server.check("PUT /deep/_doc/1", limits::kJsonDepth,
               [](size_t depth) { return repeated(R"({"a":)", depth) + "1" + std::string(depth, '}'); });
  server.check("PUT /wide/_doc/1", limits::kFields,
               [](size_t fields) { return "{" + listed(R"("f#":1)", fields) + "}"; });
  const std::string line = "PUT /i/_doc/" + std::string(limits::kIdBytes, 'x');
  CHECK(server.process().call(line, "{}").status == 201);
  server.refuses(line + "x", "{}", std::to_string(limits::kIdBytes));
}

TEST_CASE("The program takes a record and a k at their limits and refuses them past it", "[faults][limits]") {
  const TemporaryFolder folder;
  const auto index = [&](size_t bytes) {
    const std::string start = R"({"text":"fox)";
    const auto input = folder.write("in.jsonl", start + std::string(bytes - start.size() - 2, ' ') + "\"}\n");
    const Outcome outcome = run_program({"index", input, "-o", folder / "i", "--force"});
    CHECK(outcome.peak_memory < kMemoryCap);
    return outcome;
  };
  CHECK(index(limits::kRecordBytes).status == 0);
  CHECK_THAT(index(limits::kRecordBytes + 1).err, ContainsSubstring("limit of 100"));
  CHECK(run_program({"search", folder / "i", "fox", "-k", std::to_string(limits::kHits), "--json"}).status ==
        0);
  CHECK_THAT(run_program({"search", folder / "i", "fox", "-k", std::to_string(limits::kHits + 1)}).err,
             ContainsSubstring(std::to_string(limits::kHits)));
  CHECK(Index::open(folder / "i").search("fox", {.k = limits::kHits}).count(0) == 1);
  CHECK_THROWS_AS(Index::open(folder / "i").search("fox", {.k = limits::kHits + 1}), InputError);
}

TEST_CASE("What would explode is refused by its limit", "[faults][limits]") {
  const CappedServer server;
  const std::string wildcards =
      any_of(R"({"wildcard":{"text":{"value":"*w*","boost":#}}})", limits::kPatterns);
  server.refuses("POST /i/_search", wildcards, std::to_string(limits::kExpandedTerms));
  const Reply mixed = server.process().call(
      "POST /i/_msearch", "{}\n" + wildcards + "\n{}\n" + any_of(R"({"wildcard":{"text":"*w#"}})", 1) + "\n");
  CHECK(mixed.at("/responses/0/status") == 400);
  CHECK(mixed.at("/responses/1/hits/total/value") == 1);

  server.refuses("POST /i/_search", R"({"aggs":{"a":{"histogram":{"field":"n","interval":1e-9}}}})",
                 std::to_string(limits::kBuckets));
  server.refuses(
      "POST /i/_search",
      R"({"aggs":{)" + listed(R"("a#":{"terms":{"field":"n","size":50000}})", limits::kAggregations) + "}}",
      std::to_string(limits::kBuckets));
  server.refuses("POST /i/_search", "[" + repeated("0,", 40'000'000) + "0]",
                 std::to_string(limits::kJsonValues));
  const std::string words = repeated("a ", 40'000'000);
  server.refuses("POST /i/_search", R"({"query":{"match":{"text":")" + words + "\"}}}",
                 std::to_string(limits::kQueryBytes));
  server.refuses("POST /i/_analyze", R"({"text":")" + words + "\"}", std::to_string(limits::kQueryBytes));
  server.refuses("POST /i/_msearch",
                 repeated("{}\n"
                          R"({"query":{"match":{"text":")" +
                              words.substr(0, 100'000) + "\"}}}\n",
                          900),
                 std::to_string(limits::kTermsInRequest));
}

TEST_CASE("Expensive searches wait and are refused apart from the others", "[faults][limits]") {
  std::vector<std::future<Reply>> expensive;
  const CappedServer server({"--device", "cpu", "--max-batches", "1", "--max-waiting", "2"});
  const ServerProcess& process = server.process();
  // Each would take hours. One runs and two wait.
  const std::string body = repeated("{}\n" + any_of(R"({"fuzzy":{"text":"w1#"}})", 1000) + "\n", 1000);
  const auto metric = [&](const std::string& line) {
    return process.call("GET /_metrics").body.contains(line);
  };
  for (const char* sign : {"batches_total 1\n", "waiting_searches 1\n", "waiting_searches 2\n"}) {
    expensive.push_back(std::async(std::launch::async, [port = process.port(), body] {
      return HttpClient(port).call("POST /i/_msearch", body);
    }));
    while (!metric(sign))
      REQUIRE(expensive.back().wait_for(std::chrono::milliseconds(10)) == std::future_status::timeout);
  }
  const Reply refused = process.call("POST /i/_search", any_of(R"({"fuzzy":{"text":"w1#"}})", 1000));
  CHECK(refused.status == 429);
  CHECK_THAT(refused.head, ContainsSubstring("Retry-After"));

  for (int round = 0; round < 20; ++round) {
    CHECK(process.call("GET /i/_search?q=text:w7").at("/hits/total/value") == 1);
    CHECK(process.call("POST /i/_batch", R"({"queries":[)" + listed("\"w#\"", 40) + "]}").at("/ids").size() ==
          40);
  }
  CHECK(metric("waiting_searches 2\n"));
}

}  // namespace warpdex::testing
