// The three strategies on one CPU thread. They work on runs of documents, so that each stage is a tight loop
// and its memory can be fetched ahead.
#pragma once

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "query/cpu/collectors.hpp"
#include "query/cpu/loops/loops.hpp"
#include "query/cpu/union_bits.hpp"
#include "query/scoring/candidate.hpp"

namespace warpdex {

// Reused from query to query.
struct TraversalScratch {
  static constexpr uint32_t kWindow = 16'384;  // Its counters fit beside the rest in a second-level cache.

  struct Cursor {
    uint32_t next_block;
    uint32_t at;
    uint32_t count;
    std::array<uint32_t, kBlockLength + kVectorSlack> documents;
    std::array<float, kBlockLength + kVectorSlack> bounds;
  };

  std::vector<uint32_t> documents = std::vector<uint32_t>(kWindow + kVectorSlack);
  std::vector<float> bounds = std::vector<float>(kWindow + kVectorSlack);
  std::vector<float> counters = std::vector<float>(kWindow);  // All 0 between windows.
  std::vector<double> sums;                                   // All -0 between windows.
  std::vector<uint32_t> in_query_order;
  std::vector<float> highest;
  std::vector<uint32_t> likeliest;
  std::vector<Cursor> cursors;
  std::vector<uint32_t> bits;
};

template <bool kFlat, class Collector>
class Traversal {
 public:
  Traversal(const PlanView& plan, Collector& collector, TraversalScratch& scratch)
      : plan_(plan), steps_(plan.steps, plan->steps), collector_(collector), scratch_(scratch) {}

  void run() {
    if (plan_->strategy == Strategy::kTiles) {
      plan_->adds_exactly ? add_exactly() : add_windows();
      return;
    }
    for (uint32_t rank = 0; rank < plan_->leads; ++rank) probe(rank);
    if (plan_->strategy == Strategy::kSweep) sweep();
  }

 private:
  static constexpr uint32_t kBlocksAtOnce = 32;
  static constexpr uint32_t kFetchedAhead = 32;
  static constexpr uint32_t kMostFetchedSteps = 16;
  static constexpr uint32_t kFirstSweptDocuments = 32'768;
  static constexpr uint32_t kFirstDrained = 128;
  static constexpr size_t kGroupsPerHit = 16;
  static constexpr float kLeastCounter = std::numeric_limits<float>::min();  // Of a document that matches.

  [[nodiscard]] float need() const { return collector_.cut() - plan_->base; }
  [[nodiscard]] Proposals empty_proposals() const {
    return {scratch_.documents.data(), scratch_.bounds.data(), 0};
  }

  void probe(uint32_t rank) {
    const Step& lead = steps_[rank];
    const uint32_t blocks = lead.list.blocks();
    // Runs start short, so that the first hits raise the threshold for the rest.
    for (uint32_t block = lead.list.seek_quickly(plan_->first_document), run = 1; block < blocks;
         block += run, run = std::min(2 * run, kBlocksAtOnce)) {
      if (!collector_.may_admit_from(block == 0 ? 0 : lead.list.last_document(block - 1), lead.ceiling))
        return;
      Proposals proposals = empty_proposals();
      propose_blocks(lead, plan_.clauses[lead.clause].term.limits, block, std::min(block + run, blocks),
                     need() - lead.later, proposals);
      sieve(steps_.subspan(rank + 1), need(), proposals);
      if (kFlat && steps_.size() <= kMostSettledSteps && steps_.size() + 1 == plan_->clauses) {
        fetch_norms({proposals.documents, proposals.count});
        settle(plan_, rank, need(), proposals);
        collect_scored(proposals, rank);
      } else {
        consider({proposals.documents, proposals.count}, rank);
      }
    }
    collector_.tighten();
  }

  void rewind() {
    scratch_.cursors.resize(std::max(scratch_.cursors.size(), steps_.size()));
    for (uint32_t step = 0; step < steps_.size(); ++step) {
      TraversalScratch::Cursor& cursor = scratch_.cursors[step];
      cursor.next_block = cursor.at = cursor.count = 0;
    }
  }

  // The same additions in the same order as score() makes, for a window of documents at a time.
  void add_exactly() {
    constexpr uint32_t kWindow = TraversalScratch::kWindow / 4;
    rewind();
    scratch_.sums.resize(kWindow, -0.0);
    std::vector<uint32_t>& order = scratch_.in_query_order;
    order.resize(steps_.size());
    std::ranges::iota(order, 0);
    std::ranges::sort(order, {}, [&](uint32_t step) { return steps_[step].clause; });
    for (uint32_t begin = 0; begin < plan_->documents; begin += kWindow) {
      const std::span sums(scratch_.sums.data(), std::min(kWindow, plan_->documents - begin));
      for (const uint32_t step : order) {
        for_each_posting(
            step, begin + kWindow, 0,
            [sums = sums.data(), begin](uint32_t document, float score) { sums[document - begin] += score; });
      }
      // Runs grow, so that the first hits raise the threshold for the rest.
      for (uint32_t first = 0, size = 0; first < sums.size(); first += size) {
        size = std::min<size_t>(std::max(begin + first, kFirstDrained), sums.size() - first);
        Proposals matches = empty_proposals();
        drain_sums(sums.subspan(first, size), begin + first, collector_.cut(), matches);
        collect_scored(matches, 0);
      }
    }
  }

  void collect_scored(const Proposals& scored, uint32_t rank) {
    for (uint32_t index = 0; index < scored.count; ++index) {
      const uint32_t document = scored.documents[index];
      if (is_live(plan_, document) && is_hit(plan_, document, rank, scored.bounds[index], collector_))
        collector_.collect(document, scored.bounds[index]);
    }
  }

  // Only the steps that a hit cannot do without are added up. The others go through the sieve.
  void add_windows() {
    rewind();
    size_t essential = steps_.size();
    for (uint32_t begin = 0; begin < plan_->documents && collector_.may_admit_from(begin, plan_->ceiling);
         begin += TraversalScratch::kWindow) {
      while (essential > 1 && steps_[essential - 2].later < plan_->skipped_share * need()) --essential;
      Proposals proposals = add_window(begin, essential);
      sieve(steps_.subspan(essential), need(), proposals);
      consider_best_first(proposals, essential < steps_.size());
    }
  }

  Proposals add_window(uint32_t begin, size_t essential) {
    const std::span counters(scratch_.counters.data(),
                             std::min(TraversalScratch::kWindow, plan_->documents - begin));
    uint64_t postings = 0;
    for (const Step& step : steps_.first(essential)) postings += step.list.count;
    const bool is_dense = postings * 16 > plan_->documents;
    Proposals touched = empty_proposals();
    for (uint32_t step = 0; step < essential; ++step) {
      const float offset = std::max(steps_[step].flat, kLeastCounter);
      if (is_dense) {
        for_each_posting(step, begin + counters.size(), offset,
                         [sums = counters.data(), begin](uint32_t document, float bound) {
                           sums[document - begin] += bound;
                         });
      } else {
        for_each_posting(step, begin + counters.size(), offset, [&](uint32_t document, float bound) {
          touched.documents[touched.count] = document;
          touched.count += counters[document - begin] == 0 ? 1 : 0;
          counters[document - begin] += bound;
        });
      }
    }
    if (is_dense && begin == 0 && essential == steps_.size()) consider_highest(counters);
    const float least = std::max(need() - steps_[essential - 1].later, kLeastCounter);
    Proposals kept = empty_proposals();
    if (is_dense) drain_counters(counters, begin, least, Rest::kZeroed, kept);
    for (const uint32_t document : std::span(touched.documents, touched.count)) {
      kept.documents[kept.count] = document;
      kept.bounds[kept.count] = std::exchange(counters[document - begin], 0.0F);
      kept.count += kept.bounds[kept.count] >= least ? 1 : 0;
    }
    return kept;
  }

  // Takes about k out of the first window, for a threshold that keeps most of it from being proposed.
  void consider_highest(std::span<float> counters) {
    Proposals highest = empty_proposals();
    drain_counters(counters, 0,
                   std::max({bound_reached_by(plan_->goal.size, counters), need(), kLeastCounter}),
                   Rest::kKept, highest);
    consider_best_first(highest, false);
    collector_.tighten();
  }

  // Moves a step's cursor up to `end`.
  template <class Visit>
  void for_each_posting(uint32_t step, uint32_t end, float offset, Visit visit) {
    TraversalScratch::Cursor& cursor = scratch_.cursors[step];
    for (;;) {
      if (cursor.at == cursor.count) {
        if (cursor.next_block == steps_[step].list.blocks()) return;
        const Clause& clause = plan_.clauses[steps_[step].clause];
        Proposals block{cursor.documents.data(), cursor.bounds.data(), 0};
        score_block(clause, plan_.pooled<float>(clause.term.factors), cursor.next_block++, offset, block);
        cursor.documents[block.count] = ~0U;
        cursor.count = block.count;
        cursor.at = 0;
      }
      uint32_t at = cursor.at;
      for (; at + 4 <= cursor.count && cursor.documents[at + 3] < end; at += 4) {
#pragma GCC unroll 4
        for (uint32_t each = 0; each < 4; ++each)
          visit(cursor.documents[at + each], cursor.bounds[at + each]);
      }
      for (; cursor.documents[at] < end; ++at) visit(cursor.documents[at], cursor.bounds[at]);
      cursor.at = at;
      if (at < cursor.count) return;
    }
  }

  // One that `count` of the bounds reach, and few more; or 0. Of many, only each group's highest is looked
  // at.
  float bound_reached_by(size_t count, std::span<const float> bounds) {
    if (count >= bounds.size()) return 0;
    std::vector<float>& highest = scratch_.highest;
    highest.resize(std::min(bounds.size(), kGroupsPerHit * count));
    find_highest_of_groups(bounds, highest);
    select_best(std::span(highest), count);
    return highest[count - 1];
  }

  // Scoring a long query is dear, so the likeliest k raise the threshold before the others are tried.
  void consider_best_first(Proposals proposals, bool is_rough) {
    for (size_t batch = plan_->goal.size; proposals.count > 0; batch *= 2) {
      const float least = bound_reached_by(batch, {proposals.bounds, proposals.count});
      std::vector<uint32_t>& likeliest = scratch_.likeliest;
      likeliest.clear();
      for (uint32_t index = 0; index < proposals.count; ++index) {
        if (proposals.bounds[index] < least) continue;
        likeliest.push_back(proposals.documents[index]);
        proposals.bounds[index] = -std::numeric_limits<float>::infinity();
      }
      is_rough || !kFlat || plan_->deleted != nullptr ? consider(likeliest, 0) : collect(likeliest, 0);
      if (likeliest.size() == proposals.count) return;
      collector_.tighten();
      sieve(std::array{Step()}, need(), proposals);  // A step that adds nothing drops what falls short.
    }
  }

  // Stretches grow: a search that can stop early does, and one that cannot reads a list few times.
  void sweep() {
    const uint32_t documents = plan_->documents;
    for (uint32_t begin = plan_->first_document, size = kFirstSweptDocuments; begin < documents;
         begin += size, size *= 4) {
      if (!collector_.may_admit_from(begin, plan_->sweep_ceiling)) return;
      const uint32_t end = std::min(begin + size, documents);
      std::vector<uint32_t>& bits = scratch_.bits;
      bits.resize(divide_up(end - begin, 32U));
      if (plan_->sweeps_everything) {
        std::ranges::fill(bits, ~0U);
        if (end % 32 != 0) bits.back() = low_mask(end % 32);
      } else {
        fill_union_bits(plan_.pool, plan_->sweep, begin, end, bits);
      }
      for (size_t word = 0; plan_->deleted != nullptr && word < bits.size(); ++word) {
        bits[word] &= ~plan_->deleted[begin / 32 + word];
      }
      sweep_bits(bits, begin);
    }
  }

  void sweep_bits(std::span<const uint32_t> bits, uint32_t begin) {
    if constexpr (Collector::kTallies) {
      if (sweep_is_exact(plan_)) {
        collector_.collect_bits(begin, bits);
        return;
      }
    }
    // Runs grow, so that a search for the first few matches stops soon.
    constexpr size_t kMostWords = TraversalScratch::kWindow / 32;
    for (size_t size = 4; !bits.empty() && collector_.may_admit_from(begin, plan_->sweep_ceiling);
         size = std::min(2 * size, kMostWords)) {
      const auto some = bits.first(std::min(size, bits.size()));
      Proposals set = empty_proposals();
      list_set_bits(some, begin, set);
      consider({set.documents, set.count}, plan_->leads);
      bits = bits.subspan(some.size());
      begin += 32 * some.size();
    }
  }

  void fetch_norms(std::span<const uint32_t> documents) const {
    if (const uint8_t* norms = steps_.empty() ? nullptr : plan_.clauses[steps_.back().clause].term.norms) {
      for (const uint32_t document : documents) __builtin_prefetch(norms + document);
    }
  }

  // Overwrites `documents`.
  void consider(std::span<uint32_t> documents, uint32_t rank) {
    fetch_norms(documents);
    size_t kept = 0;
    for (const uint32_t document : documents) {
      documents[kept] = document;
      kept += is_promising<kFlat>(plan_, document, rank, collector_) ? 1 : 0;
    }
    collect(documents.first(kept), rank);
  }

  void collect(std::span<const uint32_t> documents, uint32_t rank) {
    while (!documents.empty()) {
      const auto some = documents.first(std::min<size_t>(documents.size(), kFetchedAhead));
      documents = documents.subspan(some.size());
      if (steps_.size() <= kMostFetchedSteps && plan_->documents > TraversalScratch::kWindow)
        fetch_lists(some, rank);
      for (const uint32_t document : some) {
        const float score = confirm<kFlat>(plan_, document, rank, collector_);
        if (score >= 0) collector_.collect(document, score);
      }
    }
  }

  void fetch_lists(std::span<const uint32_t> documents, uint32_t rank) const {
    std::array<Lookup, kFetchedAhead * kMostFetchedSteps> lookups;  // NOLINT(*-member-init)
    size_t count = 0;
    for (const Step& step : steps_.subspan(
             std::min<size_t>(plan_->strategy == Strategy::kTiles ? 0 : rank + 1, steps_.size()))) {
      if (step.list.filter == nullptr) continue;
      for (const uint32_t document : documents) {
        lookups[count].aim(step.list, document, 0);
        count += step.list.filter_class(document) != 0 ? 1 : 0;
      }
    }
    fetch_ahead(std::span(lookups).first(count));
  }

  PlanView plan_;
  std::span<const Step> steps_;
  Collector& collector_;
  TraversalScratch& scratch_;
};

}  // namespace warpdex
