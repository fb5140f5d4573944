// Where the CPU driver's matches go. See query/scoring/candidate.hpp and query/scoring/ranking.hpp.
#pragma once

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <vector>

#include "query/cpu/loops/loops.hpp"
#include "query/scoring/ranking.hpp"
#include "query/scoring/tally.hpp"

namespace warpdex {

// Moves the greatest `count` to the front, with the least of them last.
template <class Key>
void select_best(std::span<Key> keys, size_t count) {
  if constexpr (std::is_arithmetic_v<Key>) {
    hwy::VQSelect(keys.data(), keys.size(), count - 1, hwy::SortDescending());
  } else {
    std::nth_element(keys.begin(), keys.begin() + (count - 1), keys.end(), std::greater());
  }
}

template <class Key>
void sort_best_first(std::span<Key> keys) {
  if constexpr (std::is_arithmetic_v<Key>) {
    hwy::VQSort(keys.data(), keys.size(), hwy::SortDescending());
  } else {
    std::sort(keys.begin(), keys.end(), std::greater());
  }
}

// Keeps up to half as many again as k, and then selects.
template <class Order>
class HostTop {
 public:
  using Key = Order::Key;
  static constexpr bool kTallies = false;

  void reset(uint32_t k) {
    k_ = k;
    keys_.clear();
    threshold_ = {};
  }

  // The keys so far stay.
  void start(const PlanView& plan) {
    plan_ = plan;
    threshold_ = std::max(threshold_, Order::first_threshold(plan));
  }

  [[nodiscard]] float cut() const { return Order::cut(plan_, threshold_); }
  [[nodiscard]] bool may_admit(uint32_t document, float bound) const {
    return Order::may_admit(plan_, document, bound, threshold_);
  }
  [[nodiscard]] bool may_admit_from(uint32_t document, float bound) const {
    return Order::may_admit_from(plan_, document, bound, threshold_);
  }
  [[nodiscard]] bool admits(uint32_t document, float score) const {
    const Key key = Order::key(plan_, document, score);
    return key > threshold_ && Order::is_wanted(plan_, key);
  }

  void collect(uint32_t document, float score) {
    keys_.push_back(Order::key(plan_, document, score));
    if (keys_.size() == k_ || keys_.size() > k_ + k_ / 2) tighten();
  }

  void tighten() {
    if (keys_.size() < k_) return;
    select_best(std::span(keys_), k_);
    keys_.resize(k_);
    threshold_ = std::max(threshold_, keys_.back());
  }

  void write(std::span<uint64_t> result) {
    tighten();
    sort_best_first(std::span(keys_));
    if (!keys_.empty()) std::memcpy(result.data(), keys_.data(), keys_.size() * sizeof(Key));
  }

 private:
  PlanView plan_{};
  uint32_t k_ = 0;
  std::vector<Key> keys_;
  Key threshold_{};
};

class HostTally {
 public:
  static constexpr bool kTallies = true;

  HostTally(const PlanView& plan, std::span<uint64_t> counters) : plan_(plan), counters_(counters) {}

  [[nodiscard]] float cut() const { return plan_->goal.minimum_score; }
  [[nodiscard]] static bool may_admit(uint32_t /*document*/, float /*bound*/) { return true; }
  [[nodiscard]] bool may_admit_from(uint32_t /*document*/, float /*bound*/) const {
    return counters_[0] <= plan_->goal.below;
  }
  [[nodiscard]] static bool admits(uint32_t /*document*/, float /*score*/) { return true; }
  static void tighten() {}

  void collect(uint32_t document, float /*score*/) {
    ++counters_[0];
    add([&](auto visit) { visit(document); });
  }

  // Takes the documents `first` + i for each bit i.
  void collect_bits(uint32_t first, std::span<const uint32_t> words) {
    uint32_t matches = 0;
    for (const uint32_t word : words) matches += count_ones(word);
    counters_[0] += matches;
    if (plan_->goal.detail_count == 0) return;
    constexpr size_t kWordsAtOnce = 64;
    std::array<uint32_t, 32 * kWordsAtOnce + kVectorSlack> documents;  // NOLINT(*-member-init)
    for (size_t word = 0; word < words.size(); word += kWordsAtOnce) {
      Proposals set{documents.data(), nullptr, 0};
      list_set_bits(words.subspan(word, std::min(kWordsAtOnce, words.size() - word)), first + 32 * word, set);
      add([&](auto visit) { std::ranges::for_each_n(set.documents, set.count, visit); });
    }
  }

 private:
  template <class ForEachDocument>
  void add(ForEachDocument for_each_document) {
    tally(plan_, for_each_document, [counters = counters_.data()](uint32_t counter) { ++counters[counter]; });
  }

  PlanView plan_;
  std::span<uint64_t> counters_;
};

}  // namespace warpdex
