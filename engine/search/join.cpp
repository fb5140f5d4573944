#include <warpdex/errors.hpp>
#include <warpdex/join.hpp>
#include <warpdex/limits.hpp>

#include <algorithm>
#include <format>

#include "base/parallel.hpp"
#include "engine/search/join_strings.hpp"
#include "query/batches/searcher.hpp"
#include "query/join/matcher.hpp"

namespace warpdex {
namespace {

constexpr size_t kDefaultPairs = 5;

// Left rows go by rounds of about this many matches, and pairs reach the sink about this many at a time.
constexpr size_t kMatchesInRound = 2'000'000;
constexpr size_t kPairsAtOnce = 65'536;
constexpr size_t kFirstRound = 2048;
constexpr size_t kLargestRound = 131'072;

// Without k, a search asks for this many, and for this many times more whenever it gets them all.
constexpr uint32_t kFirstDepth = 32;
constexpr uint32_t kDepthGrowth = 8;

// A string costs about as much as this many free-text queries.
constexpr double kJoinEffort = 20;

SparseMatrix matrix_of(const JoinStrings& strings, const JoinOptions& options) {
  const bool by_edits = options.measure == Measure::kEdit;
  SparseMatrix matrix =
      count_grams(strings.distinct.view(), by_edits ? Matcher::kEditGrams : options.gram_length);
  if (options.measure == Measure::kCosine) weigh_by_rarity(matrix, strings.copies);
  if (options.measure == Measure::kJaccard) weigh_evenly(matrix);
  return matrix;
}

class Join {
 public:
  Join(const JoinStrings& strings, bool is_self, const JoinOptions& options, Searcher& searcher,
       const JoinSink& sink)
      : strings_(strings),
        is_self_(is_self),
        options_(options),
        searcher_(searcher),
        sink_(sink),
        most_pairs_(
            options.k.value_or(options.minimum ? std::numeric_limits<uint32_t>::max() : kDefaultPairs)),
        minimum_(options.minimum.value_or(std::numeric_limits<float>::min())),
        matrix_(matrix_of(strings, options)),
        matcher_(options.measure == Measure::kCosine    ? Verifier::Kind::kDotProduct
                 : options.measure == Measure::kJaccard ? Verifier::Kind::kDice
                                                        : Verifier::Kind::kEdit,
                 matrix_, strings.distinct.view(), strings.right_count),
        slots_(strings.distinct.size(), JoinStrings::kEmpty) {}

  Device run() {
    const std::span<const uint32_t> left = strings_.of_left;
    size_t size = std::clamp<size_t>(kMatchesInRound / most_pairs_, kFirstRound, kLargestRound);
    for (size_t first = 0; first < left.size();) {
      const size_t end = std::min(first + size, left.size());
      const size_t matches = match(left.subspan(first, end - first));
      size = std::clamp<size_t>(size * kMatchesInRound / (matches + 1), 1, std::min(4 * size, kLargestRound));
      for (; first < end; ++first) add_pairs(static_cast<uint32_t>(first));
      sink_(pairs_);
      pairs_.clear();
    }
    return device_;
  }

 private:
  // Gives each of the strings a slot in `hits_`, and returns how many hits there are.
  size_t match(std::span<const uint32_t> strings) {
    for (const uint32_t string : asked_) slots_[string] = JoinStrings::kEmpty;
    asked_.clear();
    for (const uint32_t string : strings) {
      if (string == JoinStrings::kEmpty || slots_[string] != JoinStrings::kEmpty) continue;
      slots_[string] = static_cast<uint32_t>(asked_.size());
      asked_.push_back(string);
    }
    hits_.resize(asked_.size());
    const auto deepest =
        static_cast<uint32_t>(std::min<uint64_t>(most_pairs_ + (is_self_ ? 1 : 0), strings_.right_count));
    uint32_t depth = options_.minimum ? std::min(kFirstDepth, deepest) : deepest;
    search(asked_, depth, hits_);
    while (depth < deepest) {
      std::vector<uint32_t> full;
      std::ranges::copy_if(asked_, std::back_inserter(full),
                           [&](uint32_t string) { return hits_[slots_[string]].size() == depth; });
      if (full.empty()) break;
      std::vector<std::vector<ScoredRow>> more(full.size());
      search(full, depth = std::min<uint64_t>(uint64_t{depth} * kDepthGrowth, deepest), more);
      for (size_t index = 0; index < full.size(); ++index)
        hits_[slots_[full[index]]] = std::move(more[index]);
    }
    if (options_.measure == Measure::kJaccard) {
      parallel_each(asked_.size(), kFirstRound,
                    [&](size_t slot) { dice_to_jaccard(asked_[slot], hits_[slot]); });
    }
    size_t matches = 0;
    for (const std::vector<ScoredRow>& each : hits_) matches += each.size();
    return matches;
  }

  void search(std::span<const uint32_t> strings, uint32_t depth, std::span<std::vector<ScoredRow>> hits) {
    // A little under the Dice score that has that Jaccard score.
    const float minimum =
        options_.measure == Measure::kJaccard ? 1.99999F * minimum_ / (1 + minimum_) : minimum_;
    const Device device =
        searcher_.run(matcher_.snapshot(), {.queries = strings.size(), .k = depth, .effort = kJoinEffort},
                      [&](Passes& passes, size_t begin, size_t end) {
                        matcher_.match(passes, strings.subspan(begin, end - begin), depth, minimum,
                                       hits.subspan(begin, end - begin));
                      });
    if (device == Device::kGpu) device_ = device;
  }

  void dice_to_jaccard(uint32_t string, std::vector<ScoredRow>& hits) const {
    const SparseRow own = matrix_.row(string);
    for (ScoredRow& hit : hits) {
      const SparseRow other = matrix_.row(hit.row);
      const uint32_t shared = count_shared(own, other);
      hit.score = static_cast<float>(shared) / static_cast<float>(own.size + other.size - shared);
    }
    std::erase_if(hits, [&](const ScoredRow& hit) { return hit.score < minimum_; });
  }

  // The rows of strings that tie are taken together, so that the earliest come first.
  void add_pairs(uint32_t left) {
    if (strings_.of_left[left] == JoinStrings::kEmpty) return;
    const std::vector<ScoredRow>& hits = hits_[slots_[strings_.of_left[left]]];
    const size_t most = pairs_.size() + most_pairs_;
    for (auto hit = hits.begin(); hit != hits.end() && pairs_.size() < most;) {
      const size_t tied = pairs_.size();
      for (const float score = hit->score; hit != hits.end() && hit->score == score; ++hit) {
        const std::span<const uint32_t> rows = strings_.right_rows(hit->row);
        for (const uint32_t right : rows.first(std::min(rows.size(), most - tied + 1))) {
          if (!is_self_ || right != left) pairs_.push_back({left, right, score});
        }
      }
      std::ranges::sort(std::span(pairs_).subspan(tied), {}, &JoinedPair::right);
      pairs_.resize(std::min(pairs_.size(), most));
    }
    if (pairs_.size() < kPairsAtOnce) return;
    sink_(pairs_);
    pairs_.clear();
  }

  const JoinStrings& strings_;
  bool is_self_;
  const JoinOptions& options_;
  Searcher& searcher_;
  const JoinSink& sink_;
  size_t most_pairs_;
  float minimum_;
  SparseMatrix matrix_;
  Matcher matcher_;
  Device device_ = Device::kCpu;

  std::vector<uint32_t> slots_;  // For each distinct string, in the two that follow.
  std::vector<uint32_t> asked_;
  std::vector<std::vector<ScoredRow>> hits_;
  std::vector<JoinedPair> pairs_;
};

Device run_join(std::optional<std::span<const std::string_view>> left,
                std::span<const std::string_view> right, const JoinOptions& options, const JoinSink& sink) {
  limits::check_hits(options.k.value_or(0));
  const bool in_range = !options.minimum || (*options.minimum > 0 && *options.minimum <= 1);
  if (!in_range) {
    throw InputError("the least score must be above 0 and at most 1");
  }
  if (options.gram_length < 1 || options.gram_length > limits::kGramLength) {
    throw InputError(std::format("the length of n-grams must be from 1 to {}", limits::kGramLength));
  }
  Searcher searcher(options.device);
  std::optional<JoinStrings> strings;
  std::optional<Join> join;
  with_threads(options.device.threads, [&] {
    strings.emplace(left, right, options);
    if (strings->right_count > 0 && options.k != 0) join.emplace(*strings, !left, options, searcher, sink);
  });
  return join ? join->run() : Device::kCpu;
}

}  // namespace

Device join(std::span<const std::string_view> left, std::span<const std::string_view> right,
            const JoinOptions& options, const JoinSink& sink) {
  return run_join(left, right, options, sink);
}

Device self_join(std::span<const std::string_view> strings, const JoinOptions& options,
                 const JoinSink& sink) {
  return run_join(std::nullopt, strings, options, sink);
}

}  // namespace warpdex
