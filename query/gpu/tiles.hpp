// The tiles strategy: every posting's bound is added into a shared-memory counter for its document. As in
// GENIE's count priority queue (Zhou et al. 2018), a counter that reaches the threshold announces itself.
#pragma once

#include "index/writing/postings_writer.hpp"
#include "query/gpu/list_walk.hpp"
#include "query/scoring/candidate.hpp"

namespace warpdex {

// Counters are integers, because shared memory has no fast atomic for floats. Each addend is rounded up.
class CounterScale {
 public:
  WARPDEX_PORTABLE explicit CounterScale(const PlanView& plan)
      : base_(plan->base),
        scale_(kTop / greater(plan.steps[0].bounds[kTopClass] + plan.steps[0].later + base_, 1e-20F)) {}

  [[nodiscard]] WARPDEX_PORTABLE uint32_t addend(float bound) const {
    return static_cast<uint32_t>(bound * scale_) + 1;
  }

  // The least counter of a document that scores `cut`; never 0.
  [[nodiscard]] WARPDEX_PORTABLE uint32_t counter_for(float cut) const {
    return static_cast<uint32_t>(lesser(greater((cut - base_) * scale_, 1.0F), 2 * kTop));
  }

  // A sum of bounds that is no less than the one that made this counter.
  [[nodiscard]] WARPDEX_PORTABLE float sum_of(uint32_t counter) const {
    return static_cast<float>(counter) / scale_;
  }

 private:
  static constexpr float kTop = 0x1p30F;
  float base_;
  float scale_;
};

template <class Lanes, uint32_t kThreads, class Funnel>
class TileAdder {
 public:
  // The tile is clear before and after.
  WARPDEX_COOPERATIVE TileAdder(Funnel& funnel, Tile& tile)
      : funnel_(funnel), plan_(funnel.plan()), tile_(tile), scale_(plan_), added_(plan_->steps) {}

  WARPDEX_COOPERATIVE void run(const Task& task, WarpScratch& scratch) {
    uint32_t tiles = 0;
    for (uint32_t begin = task.begin;; begin += kTileWords) {
      const bool is_done = begin >= task.end || !funnel_.collector().may_admit_from(begin, plan_->ceiling);
      const uint32_t added = steps_to_add();
      // The threshold rises only when the funnel is emptied, which is worth most early on.
      const bool scores_all =
          is_done || (tiles > 0 && (tiles & (tiles - 1)) == 0 && bit_width(tiles) % 2 == 1);
      ++tiles;
      if (scores_all || added != added_) drain(true, scores_all);
      if (is_done) return;
      if (added != added_) unit_ = scale_.counter_for(funnel_.collector().cut()) / kTopShare + 1;
      added_ = added;
      add(begin, lesser(begin + kTileWords, task.end), scratch);
    }
  }

 private:
  // What is proposed is a document under its counter, in units and rounded up. At the top it says nothing.
  static constexpr uint32_t kDocumentBits = 24;
  static constexpr uint32_t kTopShare = 255;
  static_assert(kSegmentDocumentLimit <= 1U << kDocumentBits && kTileWords / kThreads <= 32);

  [[nodiscard]] WARPDEX_COOPERATIVE uint32_t steps_to_add() const {
    const float skipped = plan_->skipped_share * (funnel_.collector().cut() - plan_->base);
    uint32_t added = added_;
    while (added > 1 && plan_.steps[added - 2].later < skipped) --added;
    return added;
  }

  [[nodiscard]] WARPDEX_COOPERATIVE uint32_t least_counter() const {
    return scale_.counter_for(funnel_.collector().cut() - plan_.steps[added_ - 1].later);
  }

  [[nodiscard]] WARPDEX_COOPERATIVE uint32_t counter(uint32_t own) const {
    return tile_[own * kThreads + Lanes::thread()];
  }

  WARPDEX_COOPERATIVE void add(uint32_t begin, uint32_t end, WarpScratch& scratch) {
    const uint32_t least = least_counter();
    bool announced = false;
    const auto adder_of = [&](uint32_t step) {
      const Clause& clause = plan_.clauses[plan_.steps[step].clause];
      return [&, flat = plan_.steps[step].flat, weight = clause.weight, scoring = clause.term.scoring,
              norms = clause.term.norms, factors = plan_.template pooled<float>(clause.term.factors)](
                 uint32_t document, uint32_t frequency) {
        const float product = scoring != Scoring::kBm25
                                  ? vector_product(scoring, frequency)
                                  : static_cast<float>(frequency) *
                                        load(factors + (norms == nullptr ? 1 : load(norms + document)));
        const uint32_t addend = scale_.addend(flat + score_of_product(scoring, weight, product));
        announced |= Lanes::atomic_add(&tile_[document - begin], addend) + addend >= least;
      };
    };
    walk_lists<Lanes, kThreads, true>(
        added_, begin, end, tile_, scratch,
        [&](uint32_t step) -> const TermList& { return plan_.steps[step].list; }, adder_of);
    if (Lanes::sync_any(announced)) {
      uint32_t waiting = 0;
      WARPDEX_UNROLL
      for (uint32_t own = 0; own < kTileWords / kThreads; ++own)
        waiting |= counter(own) >= least ? 1U << own : 0;
      added_ == plan_->steps ? promise_best_first(begin, waiting) : propose(begin, waiting);
    }
    clear_tile<Lanes, kThreads>(tile_);
  }

  // Each thread hands over the best of its own counters in turn, so that the threshold has risen before the
  // lesser ones are looked at.
  WARPDEX_COOPERATIVE void promise_best_first(uint32_t begin, uint32_t waiting) {
    uint32_t least = least_counter();
    for (bool more = true; more;) {
      uint32_t best = 0;
      uint32_t highest = least - 1;
      for (uint32_t left = waiting; left != 0; left &= left - 1) {
        if (counter(lowest_one(left)) > highest) {
          best = lowest_one(left);
          highest = counter(best);
        }
      }
      const bool found = highest >= least;
      waiting = found ? waiting & ~(1U << best) : 0;
      const uint32_t document = begin + best * kThreads + Lanes::thread();
      if (Lanes::sync_any(found && is_live(plan_, document) && funnel_.promise(document))) {
        funnel_.score(0, false);
        least = least_counter();
      }
      more = Lanes::sync_any(waiting != 0);
    }
  }

  WARPDEX_COOPERATIVE void propose(uint32_t begin, uint32_t waiting) {
    for (bool more = true; more;) {
      bool full = false;
      for (; waiting != 0 && !full; waiting &= waiting - 1) {
        const uint32_t own = lowest_one(waiting);
        const uint32_t share = lesser(counter(own) / unit_ + 1, kTopShare);
        full = funnel_.propose({share << kDocumentBits | (begin + own * kThreads + Lanes::thread())}, 1);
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
      float bound = scale_.sum_of((proposed >> kDocumentBits) * unit_);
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
  CounterScale scale_;
  uint32_t added_;  // The steps before this one are added up.
  uint32_t unit_ = 1;
};

}  // namespace warpdex
