// Where a block's matches go. See query/scoring/candidate.hpp and query/scoring/ranking.hpp.
//
// One thread calls collect(), which returns whether the collector has become crowded. All threads call
// start(), tighten() and finish() together, after a barrier; each of those ends with one.
#pragma once

#include "query/gpu/launch.hpp"
#include "query/scoring/ranking.hpp"
#include "query/scoring/tally.hpp"

namespace warpdex {

// Keys pile up unsorted, and a bitonic sort keeps the best k whenever they get crowded.
template <class Lanes, uint32_t kThreads, class Order>
class BlockTop {
 public:
  using Key = Order::Key;
  static constexpr bool kTallies = false;

  struct Shared {
    Key threshold;
    uint32_t count;
    uint32_t sorted;
  };

  WARPDEX_COOPERATIVE BlockTop(const SearchArguments& arguments, Shared& shared, void* shared_keys,
                               const PlanView& plan, Output& output)
      : arguments_(arguments),
        shared_(shared),
        keys_(arguments.spilled_keys == nullptr ? static_cast<Key*>(shared_keys)
                                                : reinterpret_cast<Key*>(arguments.spilled_keys) +
                                                      size_t{Lanes::real_block()} * arguments.key_capacity),
        plan_(plan),
        output_(output) {}

  WARPDEX_COOPERATIVE void start() {
    if (Lanes::thread() == 0) {
      shared_.count = shared_.sorted = 0;
      shared_.threshold = Order::first_threshold(plan_);
      exchange_threshold();
    }
    Lanes::sync();
  }

  [[nodiscard]] WARPDEX_COOPERATIVE float cut() const { return Order::cut(plan_, shared_.threshold); }
  [[nodiscard]] WARPDEX_COOPERATIVE bool may_admit(uint32_t document, float bound) const {
    return Order::may_admit(plan_, document, bound, shared_.threshold);
  }
  [[nodiscard]] WARPDEX_COOPERATIVE bool may_admit_from(uint32_t document, float bound) const {
    return Order::may_admit_from(plan_, document, bound, shared_.threshold);
  }
  [[nodiscard]] WARPDEX_COOPERATIVE bool admits(uint32_t document, float score) const {
    const Key key = Order::key(plan_, document, score);
    return key > shared_.threshold && Order::is_wanted(plan_, key);
  }

  WARPDEX_COOPERATIVE bool collect(uint32_t document, float score) {
    return push(Order::key(plan_, document, score));
  }

  // Raises the threshold as far as the keys, and the output's other tasks, allow.
  WARPDEX_COOPERATIVE void tighten() {
    if (shared_.count >= plan_->goal.size) select();
    Lanes::sync();
    if (Lanes::thread() == 0) exchange_threshold();
    Lanes::sync();
  }

  template <class Kernel>
  WARPDEX_COOPERATIVE void finish(uint32_t part) {
    select();
    const uint32_t k = plan_->goal.size;
    if (output_.parts > 1) {
      uint64_t* partials = arguments_.partials + output_.partials;
      write(partials + size_t{part} * k * Order::kKeyWords);
      if (!Kernel::is_last_to_arrive(&output_.arrivals, output_.parts)) return;
      merge(partials, part);
    }
    write(arguments_.hits.row(output_.place));
  }

 private:
  WARPDEX_COOPERATIVE bool push(const Key& key) {
    const uint32_t slot = Lanes::atomic_add(&shared_.count, 1U);
    keys_[slot] = key;
    return slot + 1 >= crowded_size(plan_->goal.size);
  }

  WARPDEX_COOPERATIVE void exchange_threshold() {
    if constexpr (std::is_same_v<Order, ByScore>) {
      if (output_.parts == 1) return;
      shared_.threshold =
          greater(shared_.threshold, Lanes::atomic_max(&output_.threshold, shared_.threshold));
    }
  }

  // Sorts the keys, best first, and keeps k.
  WARPDEX_COOPERATIVE void select() {
    const uint32_t count = shared_.count;
    if (count == shared_.sorted) return;
    // Every comparison puts the greater key first, so the places past `count` need no padding.
    const uint32_t pairs = (1U << bit_width(count - 1)) / 2;
    for (uint32_t size = 2; size <= 2 * pairs; size *= 2) {
      for (uint32_t stride = size / 2; stride > 0; stride /= 2) {
        const uint32_t flip = stride == size / 2 ? size - 1 : stride;
        for (uint32_t pair = Lanes::thread(); pair < pairs; pair += kThreads) {
          const uint32_t first = 2 * pair - (pair & (stride - 1));
          const uint32_t second = first ^ flip;
          if (second >= count) continue;
          const Key a = keys_[first];
          const Key b = keys_[second];
          if (a < b) {
            keys_[first] = b;
            keys_[second] = a;
          }
        }
        // A warp's pairs span 64 keys, so while the strides are that short it needs no other warp.
        const bool next_is_local = stride > 1 ? stride <= kWarpLanes : size <= kWarpLanes;
        next_is_local ? Lanes::sync_warp() : Lanes::sync();
      }
    }
    Lanes::sync();
    if (Lanes::thread() == 0) {
      const uint32_t k = plan_->goal.size;
      shared_.count = shared_.sorted = lesser(count, k);
      if (count >= k) shared_.threshold = greater(shared_.threshold, keys_[k - 1]);
    }
    Lanes::sync();
  }

  WARPDEX_COOPERATIVE void write(uint64_t* to) const {
    for (uint32_t index = Lanes::thread(); index < plan_->goal.size; index += kThreads) {
      reinterpret_cast<Key*>(to)[index] = index < shared_.count ? keys_[index] : Key{};
    }
  }

  // Takes in the other parts' keys. A thread leaves a part at its first key that is too low.
  WARPDEX_COOPERATIVE void merge(const uint64_t* partials, uint32_t own_part) {
    const uint32_t k = plan_->goal.size;
    const uint32_t parts = output_.parts;
    const uint32_t stride = greater(kThreads / parts, 1U);  // The threads that share a part.
    const uint32_t first_rank = Lanes::thread() % stride;
    uint32_t part = first_rank < k ? Lanes::thread() / stride : parts;
    for (uint32_t rank = first_rank; Lanes::sync_any(part < parts);) {
      bool crowded = false;
      if (part < parts) {
        std::array<uint64_t, Order::kKeyWords> words{};
        const uint64_t* from = partials + (size_t{part} * k + rank) * Order::kKeyWords;
        for (uint32_t word = 0; word < Order::kKeyWords; ++word) words[word] = Lanes::load_fresh(from + word);
        const auto key = __builtin_bit_cast(Key, words);
        // The threshold may be one of those very keys.
        const bool is_taken = part != own_part && key > Key{} && !(key < shared_.threshold);
        crowded = is_taken && push(key);
        rank += stride;
        if (!is_taken || rank >= k) {
          part += kThreads;
          rank = first_rank;
        }
      }
      if (Lanes::sync_any(crowded)) select();
    }
    select();
  }

  const SearchArguments& arguments_;
  Shared& shared_;
  Key* keys_;
  const PlanView& plan_;
  Output& output_;
};

template <class Lanes, uint32_t kThreads>
class BlockTally {
 public:
  static constexpr bool kTallies = true;

  // The first counter to ask for a slot is kept there until the task ends. The busiest tend to be first, and
  // they are the ones whose atomics would queue up in global memory.
  static constexpr uint32_t kSlots = 1024;

  struct Shared {
    bool has_enough;
    std::array<uint32_t, kSlots> owners;  // 0 for none.
    std::array<uint32_t, kSlots> counts;
  };

  WARPDEX_COOPERATIVE BlockTally(const SearchArguments& arguments, Shared& shared, void* /*shared_keys*/,
                                 const PlanView& plan, Output& output)
      : shared_(shared), plan_(plan), counters_(arguments.counters + output.place) {}

  WARPDEX_COOPERATIVE void start() {
    for (uint32_t slot = Lanes::thread(); slot < kSlots; slot += kThreads)
      shared_.owners[slot] = shared_.counts[slot] = 0;
    look_at_total();
  }

  [[nodiscard]] WARPDEX_COOPERATIVE float cut() const { return plan_->goal.minimum_score; }
  [[nodiscard]] WARPDEX_COOPERATIVE static bool may_admit(uint32_t /*document*/, float /*bound*/) {
    return true;
  }
  [[nodiscard]] WARPDEX_COOPERATIVE bool may_admit_from(uint32_t /*document*/, float /*bound*/) const {
    return !shared_.has_enough;
  }
  [[nodiscard]] WARPDEX_COOPERATIVE static bool admits(uint32_t /*document*/, float /*score*/) {
    return true;
  }

  WARPDEX_COOPERATIVE bool collect(uint32_t document, float /*score*/) {
    add([&](auto visit) { visit(document); });
    return uint64_t{++matches_} * kThreads > plan_->goal.below;
  }

  // Takes the documents `first` + i for each bit i. A whole warp calls it, and votes to stay in step.
  WARPDEX_COOPERATIVE void collect_word(uint32_t first, uint32_t bits) {
    matches_ += count_ones(bits);
    add([&](auto visit) {
      for (uint32_t left = bits; Lanes::ballot(left != 0) != 0; left &= left - 1) {
        if (left != 0) visit(first + lowest_one(left));
      }
    });
  }

  WARPDEX_COOPERATIVE void tighten() {
    if (plan_->goal.below == Goal().below) return;
    add_matches();
    Lanes::sync();
    look_at_total();
  }

  template <class Kernel>
  WARPDEX_COOPERATIVE void finish(uint32_t /*part*/) {
    add_matches();
    for (uint32_t slot = Lanes::thread(); slot < kSlots; slot += kThreads) {
      if (shared_.owners[slot] != 0)
        Lanes::atomic_add(counters_ + shared_.owners[slot], uint64_t{shared_.counts[slot]});
    }
  }

 private:
  template <class ForEachDocument>
  WARPDEX_COOPERATIVE void add(ForEachDocument for_each_document) {
    tally(plan_, for_each_document, [&](uint32_t counter) {
      const uint32_t owner = Lanes::atomic_set_if_zero(&shared_.owners[counter % kSlots], counter);
      if (owner == 0 || owner == counter) {
        Lanes::atomic_add(&shared_.counts[counter % kSlots], 1U);
      } else {
        Lanes::atomic_add(counters_ + counter, uint64_t{1});
      }
    });
  }

  WARPDEX_COOPERATIVE void add_matches() {
    const uint32_t in_warp = sum_through_lane<Lanes>(matches_);
    if (Lanes::lane() == kWarpLanes - 1 && in_warp > 0) Lanes::atomic_add(counters_, uint64_t{in_warp});
    matches_ = 0;
  }

  WARPDEX_COOPERATIVE void look_at_total() {
    if (Lanes::thread() == 0) shared_.has_enough = Lanes::load_fresh(counters_) > plan_->goal.below;
    Lanes::sync();
  }

  Shared& shared_;
  const PlanView& plan_;
  uint64_t* counters_;
  uint32_t matches_ = 0;
};

}  // namespace warpdex
