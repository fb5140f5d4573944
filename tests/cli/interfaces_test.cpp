// Small inputs that have broken other engines, each through every way there is to search.
#include <warpdex/warpdex.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cmath>
#include <map>
#include <sstream>

#include "tests/support/gpu.hpp"
#include "tests/support/server.hpp"
#include "tests/support/temporary_folder.hpp"

namespace warpdex::testing {
namespace {

using Catch::Matchers::ContainsSubstring;
using Json = nlohmann::json;
using Ranking = std::vector<std::pair<std::string, float>>;
using Rankings = std::vector<Ranking>;
using Texts = std::vector<std::string>;

constexpr std::string_view kThreeDocuments = R"({"_id":"a","text":"red fox"}
{"_id":"b","text":"red red dog"}
{"_id":"c","text":"blue cat"}
)";

std::string repeated(std::string_view text, size_t times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

std::string match_body(const std::string& text, int64_t k) {
  return Json{{"query", {{"match", {{"text", text}}}}}, {"size", k}}.dump();
}

Ranking ranking_of(const Json& response) {
  Ranking ranking;
  for (const Json& hit : response.at("hits").at("hits")) ranking.emplace_back(hit["_id"], hit["_score"]);
  return ranking;
}

// One index, built by the program with the `english` analyzer.
class Interfaces {
 public:
  Interfaces(std::string_view documents, Device device)
      : device_(device == Device::kGpu ? "gpu" : "cpu"),
        built_(run_program(
            {"index", folder_.write("in.jsonl", documents), "-o", path_, "--analyzer", "english"})),
        index_(Index::open(path_, {.device = {.device = device}})),
        server_(path_, {"--device", device_}) {}

  [[nodiscard]] const Outcome& built() const { return built_; }

  void expect(const Texts& queries, int64_t k, const Rankings& wanted) const {
    INFO(queries.back().substr(0, 40) << ", k = " << k);
    CHECK(by_library(queries, k) == wanted);
    CHECK(by_batch(queries, k) == wanted);
    CHECK(by_run(queries, k) == with_ties_parted(wanted));
    std::string lines;
    for (const std::string& query : queries) lines += "{}\n" + match_body(query, k) + '\n';
    const Json responses = server_.call("POST /case/_msearch", lines).at("/responses");
    for (size_t query = 0; query < queries.size(); ++query) {
      const std::string body = match_body(queries[query], k);
      CHECK(ranking_of(responses.at(query)) == wanted[query]);
      CHECK(ranking_of(server_.call("POST /case/_search", body).json()) == wanted[query]);
      CHECK(ranking_of(Json::parse(index_.search_json(body))) == wanted[query]);
    }
    CHECK(ranking_of(Json::parse(search({queries.back(), "--json", "-k", std::to_string(k)}).out)) ==
          wanted.back());
  }

  void expect_refusal(const std::string& k) const {
    INFO("k = " << k);
    const std::string body = R"({"size":)" + k + "}";
    CHECK_THROWS_AS(index_.search("red", {.k = std::stoull(k)}), InputError);
    CHECK_THROWS_AS(index_.search_json(body), InputError);
    CHECK(search({"red", "-k", k}).status == 2);
    CHECK(search({"--body", "-"}, body).status == 1);
    CHECK(server_.call("POST /case/_search", body).status == 400);
    CHECK(server_.call("POST /case/_batch", R"({"queries":["red"],"k":)" + k + "}").status == 400);
  }

  // The middle query is past the limit on terms.
  void expect_lone_failure(const Texts& queries) const {
    const Hits hits = index_.search(queries);
    CHECK_THAT(std::string(hits.failure(1)), ContainsSubstring("65"));
    CHECK((hits.count(0) == 1 && hits.count(1) == 0 && hits.count(2) == 1));
    const Reply batch = server_.call("POST /case/_batch", Json{{"queries", queries}}.dump());
    CHECK(batch.at("/ids") == Json::parse(R"([["a"],[],["c"]])"));
    CHECK(batch.at("/errors/0/query") == 1);
    const Outcome run = search({"--queries", "-"}, queries[0] + '\n' + queries[1] + '\n' + queries[2]);
    CHECK(run.status == 1);
    CHECK_THAT(run.err, ContainsSubstring("query 1:"));
    CHECK_THAT(run.out, ContainsSubstring("0 Q0 a 1 ") && ContainsSubstring("2 Q0 c 1 "));
  }

 private:
  [[nodiscard]] Outcome search(Texts arguments, std::string_view input = {}) const {
    arguments.insert(arguments.begin(), {"search", path_, "--device", device_});
    return run_program(arguments, input);
  }

  [[nodiscard]] Rankings by_library(const Texts& queries, size_t k) const {
    const Hits hits = index_.search(queries, {.k = k});
    Rankings rankings(hits.queries());
    for (size_t query = 0; query < hits.queries(); ++query) {
      for (size_t rank = 0; rank < hits.count(query); ++rank)
        rankings[query].emplace_back(hits.id(query, rank), hits.score(query, rank));
    }
    return rankings;
  }

  [[nodiscard]] Rankings by_batch(const Texts& queries, int64_t k) const {
    const Json answer = server_.call("POST /case/_batch", Json{{"queries", queries}, {"k", k}}.dump()).json();
    Rankings rankings(answer.at("ids").size());
    for (size_t query = 0; query < rankings.size(); ++query) {
      for (size_t rank = 0; rank < answer["ids"][query].size(); ++rank) {
        rankings[query].emplace_back(answer["ids"][query][rank], answer["scores"][query][rank]);
      }
    }
    return rankings;
  }

  [[nodiscard]] Rankings by_run(const Texts& queries, int64_t k) const {
    std::string file;
    for (const std::string& query : queries) file += query + '\n';
    const Outcome outcome = search({"--queries", "-", "-k", std::to_string(k)}, file);
    REQUIRE(outcome.status == 0);
    Rankings rankings(queries.size());
    std::istringstream run(outcome.out);
    size_t query = 0;
    size_t rank = 0;
    float score = 0;
    for (std::string id, word; run >> query >> word >> id >> rank >> score >> word;) {
      rankings.at(query).emplace_back(id, score);
      REQUIRE(rank == rankings[query].size());
    }
    return rankings;
  }

  static Rankings with_ties_parted(Rankings rankings) {
    for (Ranking& ranking : rankings) {
      for (size_t rank = 1; rank < ranking.size(); ++rank) {
        ranking[rank].second = std::min(ranking[rank].second, std::nextafter(ranking[rank - 1].second, 0.0F));
      }
    }
    return rankings;
  }

  TemporaryFolder folder_;
  std::string path_ = folder_ / "case";
  std::string device_;
  Outcome built_;
  Index index_;
  ServerProcess server_;
};

void check_odd_queries(Device device) {
  const Ranking fox{{"a", 0.47350377F}};
  const Ranking red{{"b", 0.27190292F}, {"a", 0.2268983F}};
  const Interfaces three(kThreeDocuments, device);
  std::string unknown_words;
  for (int word = 0; word < 1100; ++word) unknown_words += "w" + std::to_string(word) + ' ';

  three.expect({"fox", "", "the of", "zebra", unknown_words + "fox", R"(fox?! (AND "/)"}, 10,
               {fox, {}, {}, {}, fox, fox});
  three.expect({"red"}, 1000, {red});
  three.expect({"red red", "red"}, 1, {{{"b", 0.54380584F}}, {red[0]}});
  three.expect({"red"}, 0, {{}});
  three.expect_refusal("-1");
  three.expect_refusal("9223372036854775808");

  for (size_t word = 1100; word <= limits::kQueryClauses; ++word)
    unknown_words += "w" + std::to_string(word) + ' ';
  three.expect_lone_failure({"fox", unknown_words, "cat"});
}

void check_odd_documents(Device device) {
  Interfaces(std::string(kThreeDocuments) + "{\"text\":\"\"}\n{\"text\":\"the\"}\n{}\n", device)
      .expect({"fox"}, 10, {{{"a", 0.47350377F}}});
  Interfaces(repeated("{\"text\":\"x\"}\n", 2), device)
      .expect({"x"}, 10, {{{"0", 0.082873434F}, {"1", 0.082873434F}}});

  const float alone = 0.13076457F;  // ln(4/3) / 2.2
  const Interfaces twice(R"({"_id":"a","text":"old"})"
                         "\n"
                         R"({"_id":"a","text":"new"})",
                         device);
  CHECK_THAT(twice.built().err, ContainsSubstring("1 duplicate"));
  twice.expect({"old", "new"}, 10, {{}, {{"a", alone}}});
}

void check_many_ties(Device device) {
  Ranking first_ten;
  const auto weight = static_cast<float>(std::log(1 + 0.5 / 100'000.5));
  for (int row = 0; row < 10; ++row)
    first_ten.emplace_back(std::to_string(row), weight - weight / (1 + 1 / 1.2F));
  Interfaces(repeated("{\"text\":\"same\"}\n", 100'000), device)
      .expect({"same", "same"}, 10, {first_ten, first_ten});
}

void check_frequent_word(Device device) {
  const auto weight = static_cast<float>(std::log(4.0 / 3));
  const float factor = 1 / (1.2F * (0.25F + 0.75F * 65'560 / 70'000));  // The length as a norm keeps it.
  Interfaces(R"({"text":")" + repeated("x ", 70'000) + "\"}", device)
      .expect({"x"}, 10, {{{"0", weight - weight / (1 + 70'000 * factor)}}});
}

}  // namespace

TEST_CASE("Every interface gets odd queries right", "[cli]") { check_odd_queries(Device::kCpu); }
TEST_CASE("Every interface gets odd documents right", "[cli]") { check_odd_documents(Device::kCpu); }
TEST_CASE("Every interface gives ties to the earliest documents", "[cli]") { check_many_ties(Device::kCpu); }
TEST_CASE("Every interface counts a very frequent word exactly", "[cli]") {
  check_frequent_word(Device::kCpu);
}

TEST_CASE("Every interface gets those cases right on the GPU", "[cli][gpu]") {
  require_gpu();
  check_odd_queries(Device::kGpu);
  check_odd_documents(Device::kGpu);
  check_many_ties(Device::kGpu);
  check_frequent_word(Device::kGpu);
}

}  // namespace warpdex::testing
