// The tiles strategy: every posting's bound is added into a shared-memory counter for its document. As in
// GENIE's count priority queue (Zhou et al. 2018), a counter that reaches the threshold announces itself.
#pragma once

#include "index/similarity.hpp"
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

 private:
  static constexpr float kTop = 0x1p30F;
  float base_;
  float scale_;
};

// Each thread hands over the best of its own counters in turn, so that the threshold has risen before the
// lesser ones are looked at.
template <class Lanes, uint32_t kThreads, class Funnel>
WARPDEX_COOPERATIVE void promise_counters(Funnel& funnel, const Tile& tile, uint32_t begin,
                                          CounterScale scale) {
  static_assert(kTileWords / kThreads <= 32);
  const auto counter = [&](uint32_t own) { return tile[own * kThreads + Lanes::thread()]; };
  uint32_t least = scale.counter_for(funnel.collector().cut());
  uint32_t waiting = 0;
  WARPDEX_UNROLL
  for (uint32_t own = 0; own < kTileWords / kThreads; ++own) waiting |= counter(own) >= least ? 1U << own : 0;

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
    if (Lanes::sync_any(found && is_live(funnel.plan(), document) && funnel.promise(document))) {
      funnel.score(0, false);
      least = scale.counter_for(funnel.collector().cut());
    }
    more = Lanes::sync_any(waiting != 0);
  }
}

// The tile is clear before and after.
template <class Lanes, uint32_t kThreads, class Funnel>
WARPDEX_COOPERATIVE void add_tiles(Funnel& funnel, const Task& task, Tile& tile, WarpScratch& scratch) {
  const PlanView& plan = funnel.plan();
  const CounterScale scale(plan);
  for (uint32_t begin = task.begin;
       begin < task.end && funnel.collector().may_admit_from(begin, plan->ceiling); begin += kTileWords) {
    const uint32_t least = scale.counter_for(funnel.collector().cut());
    bool announced = false;
    const auto adder_of = [&](uint32_t step) {
      const Clause& clause = plan.clauses[plan.steps[step].clause];
      return [&, flat = plan.steps[step].flat, weight = clause.weight, norms = clause.term.norms,
              factors = plan.pooled<float>(clause.term.factors)](uint32_t document, uint32_t frequency) {
        const float factor = load(factors + (norms == nullptr ? 1 : load(norms + document)));
        const uint32_t addend = scale.addend(flat + bm25(weight, static_cast<float>(frequency), factor));
        announced |= Lanes::atomic_add(&tile[document - begin], addend) + addend >= least;
      };
    };
    walk_lists<Lanes, kThreads, true>(
        plan->steps, begin, lesser(begin + kTileWords, task.end), scratch,
        [&](uint32_t step) -> const TermList& { return plan.steps[step].list; }, adder_of);
    if (Lanes::sync_any(announced)) promise_counters<Lanes, kThreads>(funnel, tile, begin, scale);
    clear_tile<Lanes, kThreads>(tile);
  }
  funnel.score(0, true);
}

}  // namespace warpdex
