#include <warpdex/errors.hpp>
#include <warpdex/join.hpp>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cmath>
#include <map>
#include <numeric>
#include <random>

#include "query/join/matcher.hpp"
#include "tests/query/drivers.hpp"
#include "tests/support/gpu.hpp"
#include "tests/support/program.hpp"
#include "tests/support/temporary_folder.hpp"
#include "text/utf8.hpp"

namespace warpdex::testing {
namespace {

using Catch::Matchers::ContainsSubstring;
using Names = std::vector<std::u32string>;
using Pairs = std::vector<JoinedPair>;

// Few letters, near copies, exact copies, and lengths from none to over two words of a Levenshtein pattern.
Names random_names(size_t count, std::mt19937& random) {
  const std::u32string letters = U"aaabcdeefgé東";
  Names names;
  while (names.size() < count) {
    const bool is_copy = !names.empty() && random() % 2 == 0;
    std::u32string name = is_copy ? names[random() % names.size()]
                                  : std::u32string(random() % (random() % 20 == 0 ? 150 : 14), U'a');
    for (char32_t& letter : name)
      letter = is_copy && random() % 8 != 0 ? letter : letters[random() % letters.size()];
    if (is_copy && !name.empty() && random() % 3 == 0) name.erase(random() % name.size(), 1);
    names.push_back(name);
  }
  return names;
}

std::vector<std::string> in_utf8(const Names& names) {
  std::vector<std::string> strings(names.size());
  for (size_t index = 0; index < names.size(); ++index) {
    for (const char32_t letter : names[index]) append_code_point(strings[index], letter);
  }
  return strings;
}

class BruteForceJoin {
 public:
  BruteForceJoin(const Names& all, const JoinOptions& options)
      : names_(all), options_(options), grams_(all.size()) {
    std::map<std::u32string, double> with_gram;
    const auto strings =
        static_cast<double>(std::ranges::count_if(all, [](const auto& name) { return !name.empty(); }));
    const std::u32string padding(options.gram_length - 1, U' ');
    for (size_t index = 0; index < all.size(); ++index) {
      const std::u32string padded =
          all[index].empty() ? U"" : std::u32string(padding).append(all[index]).append(padding);
      for (size_t at = 0; at + options.gram_length <= padded.size(); ++at) {
        if (grams_[index][padded.substr(at, options.gram_length)]++ == 0)
          ++with_gram[padded.substr(at, options.gram_length)];
      }
    }
    for (auto& own : grams_) {
      double squares = 0;
      for (auto& [gram, weight] : own)
        squares += std::pow(weight *= std::log((1 + strings) / (1 + with_gram[gram])) + 1, 2);
      for (auto& [gram, weight] : own) weight /= std::sqrt(squares);
    }
  }

  // The left rows are the first ones. The right rows follow them, unless they are the same.
  [[nodiscard]] Pairs pairs(uint32_t left_rows) const {
    const uint32_t first_right = left_rows == names_.size() ? 0 : left_rows;
    Pairs all;
    for (uint32_t left = 0; left < left_rows; ++left) {
      Pairs own;
      for (uint32_t right = first_right; right < names_.size(); ++right) {
        const float found = left == right || names_[left].empty() ? 0 : score(left, right);
        if (found > 0 && found >= options_.minimum.value_or(0))
          own.push_back({left, right - first_right, found});
      }
      std::ranges::stable_sort(own, std::greater(), &JoinedPair::score);
      own.resize(std::min(own.size(), options_.k.value_or(options_.minimum ? own.size() : 5)));
      all.append_range(own);
    }
    return all;
  }

 private:
  [[nodiscard]] float score(size_t left, size_t right) const {
    if (options_.measure == Measure::kEdit) {
      const auto longer = static_cast<double>(std::max(names_[left].size(), names_[right].size()));
      return static_cast<float>((longer - static_cast<double>(distance(names_[left], names_[right]))) /
                                longer);
    }
    double product = 0;
    double shared = 0;
    for (const auto& [gram, weight] : grams_[left]) {
      const auto other = grams_[right].find(gram);
      if (other == grams_[right].end()) continue;
      product += weight * other->second;
      ++shared;
    }
    const auto sizes = static_cast<double>(grams_[left].size() + grams_[right].size());
    return static_cast<float>(options_.measure == Measure::kCosine ? product : shared / (sizes - shared));
  }

  static size_t distance(const std::u32string& a, const std::u32string& b) {
    std::vector<size_t> row(b.size() + 1);
    std::ranges::iota(row, 0);
    for (const char32_t letter : a) {
      size_t diagonal = row[0]++;
      for (size_t at = 1; at < row.size(); ++at) {
        diagonal = std::exchange(
            row[at], std::min({row[at] + 1, row[at - 1] + 1, diagonal + (letter == b[at - 1] ? 0 : 1)}));
      }
    }
    return row.back();
  }

  const Names& names_;
  JoinOptions options_;
  std::vector<std::map<std::u32string, double>> grams_;
};

Pairs joined(const std::vector<std::string>& strings, size_t left_rows, const JoinOptions& options) {
  const std::vector<std::string_view> views(strings.begin(), strings.end());
  Pairs pairs;
  const auto keep = [&](std::span<const JoinedPair> some) { pairs.append_range(some); };
  left_rows == strings.size()
      ? self_join(views, options, keep)
      : join(std::span(views).first(left_rows), std::span(views).subspan(left_rows), options, keep);
  return pairs;
}

void check_joins(Device device, uint32_t seed) {
  std::mt19937 random(seed);
  for (const Measure measure : {Measure::kCosine, Measure::kJaccard, Measure::kEdit}) {
    for (int round = 0; round < 5; ++round) {
      const Names names = random_names(round == 0 ? 150 : 1200, random);
      const uint32_t left_rows = round == 0 ? 150 : 25;
      JoinOptions options{.measure = measure, .gram_length = 1 + random() % 4, .device = {.device = device}};
      if (round % 2 == 1) options.k = 1 + random() % 60;
      if (round > 1) options.minimum = std::array{0.2F, 0.5F, 0.75F}[round - 2];
      CAPTURE(measure, round);
      const Pairs expected = BruteForceJoin(names, options).pairs(left_rows);
      REQUIRE(!expected.empty());
      REQUIRE((joined(in_utf8(names), left_rows, options) == expected));
    }
  }
}

TEST_CASE("joins agree with brute force on the CPU", "[join]") { check_joins(Device::kCpu, 1); }

TEST_CASE("joins agree with brute force on the GPU", "[join][gpu]") {
  require_gpu();
  check_joins(Device::kGpu, 2);
}

TEST_CASE("the kernels, run on the host, find the matches that the CPU does", "[join]") {
  std::mt19937 random(3);
  StringBatch strings;
  for (const std::string& name : in_utf8(random_names(1500, random))) {
    if (!name.empty()) strings.push_back(name);
  }
  for (const auto kind : {Verifier::Kind::kDice, Verifier::Kind::kEdit}) {
    SparseMatrix matrix = count_grams(strings.view(), Matcher::kEditGrams);
    if (kind == Verifier::Kind::kDice) weigh_evenly(matrix);
    const Matcher matcher(kind, matrix, strings.view(), strings.size());
    const auto best = [&](Backend backend, Strategy strategy) {
      std::array<std::vector<ScoredRow>, 3> hits;
      with_passes(backend, strategy, matcher.snapshot(), [&](Passes& passes) {
        matcher.match(passes, std::array{1U, 500U, 900U}, 20, 0.01F, hits);
      });
      Pairs pairs;
      for (const auto& own : hits) {
        for (const ScoredRow& hit : own) pairs.push_back({0, hit.row, hit.score});
      }
      return pairs;
    };
    const Pairs expected = best(Backend::kCpu, Strategy::kProbe);
    REQUIRE(expected.size() == 60);
    CHECK((best(Backend::kCpu, Strategy::kTiles) == expected));
    CHECK((best(Backend::kKernelsOnHost, Strategy::kProbe) == expected));
    CHECK((best(Backend::kKernelsOnHost, Strategy::kTiles) == expected));
  }
}

TEST_CASE("equal strings score exactly 1, however short or many", "[join]") {
  for (const Measure measure : {Measure::kCosine, Measure::kJaccard, Measure::kEdit}) {
    CHECK(joined({"a", " Émile & Fils ", "", "", "e\u0301mile\u00A0& fils", "A"}, 3,
                 {.measure = measure, .k = 1}) == Pairs{{0, 2, 1}, {1, 1, 1}});
  }
  const Pairs pairs = joined(std::vector<std::string>(50'000, "acme"), 50'000, {.k = 20});
  REQUIRE(pairs.size() == 1'000'000);
  CHECK(pairs.front() == JoinedPair{0, 1, 1});
  CHECK(pairs.back() == JoinedPair{49'999, 19, 1});
  CHECK_THROWS_WITH(joined({"a", std::string(1025, 'b')}, 1, {.measure = Measure::kEdit}),
                    "right row 0 is past the limit of 1024 characters");
  CHECK_THROWS_WITH(joined({"a", "\xE9"}, 2, {}), "row 1 is not UTF-8");
}

TEST_CASE("warpdex join reads tables as they are saved, and writes cells that stay text", "[join][cli]") {
  const TemporaryFolder folder;
  const std::string left =
      folder.write("left.csv", "\xEF\xBB\xBFid;NAME\r\n1;=cmd()\r\n\r\n2;\r\n3;\"Acme, \"\"A\"\"\"");
  const std::string right = folder.write("right.csv", "name\nacme a\n=cmd()\n007\n");
  const Outcome outcome =
      run_program({"join", left, right, "--on", "name", "--measure", "edit", "--min", "0.6"});
  CHECK(outcome.out ==
        "left_row,right_row,score,left,right\n0,1,1,'=cmd(),'=cmd()\n2,0,0.6666667,\"Acme, \"\"A\"\"\",acme "
        "a\n");
  CHECK_THAT(outcome.err, ContainsSubstring("2 pairs for 3 rows"));
  CHECK(
      run_program({"join", right, right, "--on", "name", "--min", "1", "-o", folder / "pairs.csv"}).status ==
      0);
  CHECK_THAT(read_file(folder / "pairs.csv"), ContainsSubstring("\n2,2,1,007,007\n"));
  CHECK_THAT(run_program({"join", left, "--on", "firm"}).err,
             ContainsSubstring("has no column [firm], only [id], [name]"));
  CHECK(run_program({"join", left, "--on", "name", "-o", left}).status == 2);
}

}  // namespace
}  // namespace warpdex::testing
