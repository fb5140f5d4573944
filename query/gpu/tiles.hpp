// The tiles strategy: every posting's bound is added into a shared-memory counter for its document, and the
// counters that reach the threshold are the candidates.
#pragma once

#include <cmath>

#include "index/writing/postings_writer.hpp"
#include "query/gpu/tile_counters.hpp"
#include "query/scoring/candidate.hpp"

namespace warpdex {

template <class Lanes, uint32_t kThreads, class Funnel>
class TileAdder {
 public:
  // The tile is clear before and after.
  WARPDEX_COOPERATIVE TileAdder(Funnel& funnel, Tile& tile)
      : funnel_(funnel), plan_(funnel.plan()), tile_(tile), counters_(plan_, tile), added_(plan_->steps) {}

  WARPDEX_COOPERATIVE void run(const Task& task, WarpScratch& scratch) {
    uint32_t tiles = 0;
    for (uint32_t begin = task.begin;; begin += counters_.size()) {
      const bool is_done = begin >= task.end || !funnel_.collector().may_admit_from(begin, plan_->ceiling);
      const uint32_t added = steps_to_add();
      const bool halves = counters_.may_halve(funnel_.collector().cut());
      const bool changes = halves || added != added_;
      // The threshold rises only when the funnel is emptied, which is worth most early on.
      const bool scores_all = is_done || (tiles > 0 && (tiles & (tiles - 1)) == 0);
      ++tiles;
      if (scores_all || changes) drain(true, scores_all);
      if (is_done) return;
      if (halves) counters_.halve();
      if (changes) unit_ = counters_.counter_for(funnel_.collector().cut()) / kTopShare + 1;
      added_ = added;
      add(begin, lesser(begin + counters_.size(), task.end), scratch);
    }
  }

 private:
  using Shares = std::array<float, kValuesPerLane>;

  enum class Formula : uint8_t { kCount, kSmallWeight, kWeight, kBm25 };

  // How a step's postings become addends.
  struct Note {
    float weight;
    float flat;
    uint32_t clause_and_formula;

    [[nodiscard]] WARPDEX_PORTABLE uint32_t clause() const { return clause_and_formula >> 2; }
    [[nodiscard]] WARPDEX_PORTABLE Formula formula() const {
      return static_cast<Formula>(clause_and_formula & 3);
    }
  };

  // What is proposed is a document under its counter, in units and rounded up. At the top it says nothing.
  static constexpr uint32_t kDocumentBits = 24;
  static constexpr uint32_t kTopShare = 255;
  static_assert(kSegmentDocumentLimit <= 1U << kDocumentBits);

  [[nodiscard]] WARPDEX_COOPERATIVE uint32_t steps_to_add() const {
    const float skipped = plan_->skipped_share * (funnel_.collector().cut() - plan_->base);
    uint32_t added = added_;
    while (added > 1 && plan_.steps[added - 2].later < skipped) --added;
    return added;
  }

  [[nodiscard]] WARPDEX_COOPERATIVE uint32_t least_counter() const {
    return counters_.counter_for(funnel_.collector().cut() - plan_.steps[added_ - 1].later);
  }

  [[nodiscard]] WARPDEX_COOPERATIVE Note note_of(const Step& step) const {
    const Clause& clause = plan_.clauses[step.clause];
    Formula formula = clause.term.scoring == Scoring::kBm25 ? Formula::kBm25 : Formula::kCount;
    if (clause.term.scoring == Scoring::kWeight)
      formula = clause.term.limits.back() <= WeightCode::kFirstIntegerCode ? Formula::kSmallWeight
                                                                           : Formula::kWeight;
    return {clause.weight * counters_.scale(), std::fma(step.flat, counters_.scale(), 1.0F),
            step.clause << 2 | static_cast<uint32_t>(formula)};
  }

  // What each posting scores for a weight of 1. The choice of a formula stays outside the loops, so that
  // their reads from memory overlap.
  [[nodiscard]] WARPDEX_COOPERATIVE Shares shares_of(const Note& note, const LanePostings& postings,
                                                     uint32_t begin, uint32_t size) const {
    const auto each = [](auto value_of) {
      return Shares{value_of(0), value_of(1), value_of(2), value_of(3)};
    };
    const LaneValues& frequencies = postings.frequencies;
    if (note.formula() == Formula::kCount) return {1, 1, 1, 1};
    if (note.formula() == Formula::kSmallWeight)
      return each([&](uint32_t round) { return WeightCode::small_weight(frequencies[round]); });
    if (note.formula() == Formula::kWeight)
      return each([&](uint32_t round) { return WeightCode::weight(frequencies[round]); });
    const TermLeaf& term = plan_.clauses[note.clause()].term;
    const Shares factors = each([&](uint32_t round) {
      return DocumentReader{plan_, begin + lesser(postings.indices[round], size - 1), 0}.factor(term);
    });
    return each(
        [&](uint32_t round) { return bm25(1, static_cast<float>(frequencies[round]), factors[round]); });
  }

  WARPDEX_COOPERATIVE void add_postings(const Note& note, const LanePostings& postings, uint32_t begin,
                                        uint32_t size) const {
    const Shares shares = shares_of(note, postings, begin, size);
    WARPDEX_UNROLL
    for (uint32_t round = 0; round < kValuesPerLane; ++round) {
      if (postings.indices[round] < size)
        counters_.add(postings.indices[round],
                      static_cast<uint32_t>(std::fma(note.weight, shares[round], note.flat)));
    }
  }

  WARPDEX_COOPERATIVE void add(uint32_t begin, uint32_t end, WarpScratch& scratch) {
    walk_lists<Lanes, kThreads, true>(
        added_, begin, end, tile_, scratch,
        [&](uint32_t step) -> const TermList& { return plan_.steps[step].list; },
        [&](uint32_t step) { return note_of(plan_.steps[step]); },
        [&](const Note& note, const LanePostings& postings) {
          add_postings(note, postings, begin, end - begin);
        });
    const uint64_t waiting = counters_.own_from(least_counter());
    added_ == plan_->steps ? promise_best_first(begin, waiting) : propose(begin, waiting);
    clear_tile<Lanes, kThreads>(tile_);
  }

  // Each thread hands over the best of its own counters in turn, so that the threshold has risen before the
  // lesser ones are looked at.
  WARPDEX_COOPERATIVE void promise_best_first(uint32_t begin, uint64_t waiting) {
    for (uint32_t least = least_counter(); Lanes::sync_any(waiting != 0);) {
      uint64_t best = 0;
      uint32_t highest = least - 1;
      for (uint64_t left = waiting; left != 0; left &= left - 1) {
        if (const uint32_t counter = counters_[counters_.first_of(left)]; counter > highest) {
          best = left & -left;
          highest = counter;
        }
      }
      waiting = best != 0 ? waiting ^ best : 0;
      const uint32_t document = best != 0 ? begin + counters_.first_of(best) : kNotFound;
      if (Lanes::sync_any(document != kNotFound && is_live(plan_, document) && funnel_.promise(document))) {
        funnel_.score(0, false);
        least = least_counter();
      }
    }
  }

  WARPDEX_COOPERATIVE void propose(uint32_t begin, uint64_t waiting) {
    for (bool more = true; more;) {
      bool full = false;
      for (; waiting != 0 && !full; waiting &= waiting - 1) {
        const uint32_t index = counters_.first_of(waiting);
        const uint32_t share = lesser(counters_[index] / unit_ + 1, kTopShare);
        full = funnel_.propose({share << kDocumentBits | (begin + index)}, 1);
      }
      more = Lanes::sync_any(full);
      if (more) drain(false, false);
    }
  }

  WARPDEX_COOPERATIVE void drain(bool to_the_end, bool scores_all) {
    funnel_.drain_through(0, to_the_end, scores_all, [&](uint32_t proposed) {
      const uint32_t document = proposed & low_mask(kDocumentBits);
      if (!is_live(plan_, document)) return kNotFound;
      if (proposed >> kDocumentBits == kTopShare) return document;
      const float need = funnel_.collector().cut() - plan_->base;
      float bound = counters_.sum_of((proposed >> kDocumentBits) * unit_);
      for (const Step* step = plan_.steps + added_; step < plan_.steps + plan_->steps; ++step) {
        bound += step->bounds[step->list.class_bound(document)];
        if (bound < need - step->later) return kNotFound;
      }
      return document;
    });
  }

  Funnel& funnel_;
  const PlanView& plan_;
  Tile& tile_;
  TileCounters<Lanes, kThreads> counters_;
  uint32_t added_;  // The steps before this one are added up.
  uint32_t unit_ = 1;
};

}  // namespace warpdex
