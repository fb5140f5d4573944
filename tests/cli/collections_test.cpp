// The figures that Anserini publishes, and Lucene's scores, from real files through the program.
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "tests/support/data.hpp"
#include "tests/support/gpu.hpp"
#include "tests/support/program.hpp"
#include "tests/support/temporary_folder.hpp"

namespace warpdex::testing {
namespace {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::WithinAbs;
using Catch::Matchers::WithinRel;

constexpr double kScoreTolerance = 1e-5;

using ScoredIds = std::vector<std::pair<float, std::string>>;
using Run = std::map<std::string, ScoredIds>;
using Relevant = std::set<std::string>;

// In trec_eval's order: by falling score, then by falling id.
Run read_run(const std::string& text) {
  Run run;
  std::istringstream lines(text);
  float score = 0;
  for (std::string query, id, word; lines >> query >> word >> id >> word >> score >> word;)
    run[query].emplace_back(score, id);
  for (auto& [query, ranking] : run) std::ranges::sort(ranking, std::greater());
  return run;
}

double average_precision(const ScoredIds& ranking, const Relevant& relevant) {
  double found = 0;
  double sum = 0;
  for (size_t rank = 0; rank < ranking.size(); ++rank) {
    if (relevant.contains(ranking[rank].second)) sum += ++found / static_cast<double>(rank + 1);
  }
  return sum / static_cast<double>(relevant.size());
}

// For judgments of one grade.
double ndcg_at_10(const ScoredIds& ranking, const Relevant& relevant) {
  double gain = 0;
  double best = 0;
  for (size_t rank = 0; rank < 10; ++rank) {
    if (rank < ranking.size() && relevant.contains(ranking[rank].second)) gain += 1 / std::log2(rank + 2);
    if (rank < relevant.size()) best += 1 / std::log2(rank + 2);
  }
  return gain / best;
}

struct Collection {
  std::string name;
  uint64_t tokens;
  double (*measure)(const ScoredIds&, const Relevant&);
  double published;
};

const Collection kCacm{"cacm", 320'968, average_precision, 0.3123};
const Collection kSciFact{"scifact", 838'128, ndcg_at_10, 0.6789};

double mean_measure(const Collection& collection, Run& run) {
  std::map<std::string, Relevant> judged;
  std::istringstream lines(read_file(data_path(collection.name + "/qrels.tsv")));
  lines.ignore(100, '\n');
  int grade = 0;
  for (std::string query, id; lines >> query >> id >> grade;) {
    if (grade > 0) judged[query].insert(id);
  }
  double sum = 0;
  for (const auto& [query, relevant] : judged) sum += collection.measure(run[query], relevant);
  return sum / static_cast<double>(judged.size());
}

// Each of Lucene's ten has its score here too, and each rank has Lucene's score; only ties may swap.
void compare_with_lucene(const Collection& collection, Run& run) {
  const Run lucene = read_run(read_file(data_path(collection.name + "/lucene-top10.run")));
  REQUIRE(lucene.size() > 50);
  for (const auto& [query, wanted] : lucene) {
    const ScoredIds& ours = run[query];
    REQUIRE(ours.size() >= wanted.size());
    for (size_t rank = 0; rank < wanted.size(); ++rank) {
      const auto& [score, id] = wanted[rank];
      INFO("query " << query << ", document " << id);
      const auto same = std::ranges::find(ours, id, &ScoredIds::value_type::second);
      REQUIRE(same != ours.end());
      REQUIRE_THAT(same->first, WithinRel(double{score}, kScoreTolerance));
      REQUIRE_THAT(ours[rank].first, WithinRel(double{score}, kScoreTolerance));
    }
  }
}

// Returns the run.
std::string reproduce(const Collection& collection, const std::string& device) {
  const TemporaryFolder folder;
  const std::string index = folder / "index";
  REQUIRE(run_program(
              {"index", data_path(collection.name + "/corpus.jsonl.gz"), "-o", index, "--preset", "anserini"})
              .status == 0);
  const auto info = nlohmann::json::parse(run_program({"info", index, "--json"}).out);
  CHECK(info.at("fields").at("contents").at("tokens") == collection.tokens);

  const Outcome searched = run_program(
      {"search", index, "--queries", data_path(collection.name + "/queries.jsonl"), "--device", device});
  REQUIRE(searched.status == 0);
  CHECK_THAT(searched.err, ContainsSubstring(device == "gpu" ? "on the GPU:" : "on the CPU:"));
  Run run = read_run(searched.out);
  CHECK_THAT(mean_measure(collection, run), WithinAbs(collection.published, 0.00005));
  compare_with_lucene(collection, run);
  return searched.out;
}

}  // namespace

TEST_CASE("CACM gives Anserini's MAP and Lucene's scores", "[cli]") { reproduce(kCacm, "cpu"); }
TEST_CASE("SciFact gives Anserini's nDCG and Lucene's scores", "[cli]") { reproduce(kSciFact, "cpu"); }

TEST_CASE("CACM and SciFact give the same runs on the GPU", "[cli][gpu]") {
  require_gpu();
  for (const Collection& collection : {kCacm, kSciFact}) {
    const bool are_equal = reproduce(collection, "gpu") == reproduce(collection, "cpu");
    CHECK(are_equal);
  }
}

}  // namespace warpdex::testing
