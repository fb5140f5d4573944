// Two queues in shared memory between a strategy and its collector. Few of a warp's documents survive each
// test, so the survivors wait until there are enough to keep every lane busy with the next, dearer one.
#pragma once

#include "query/gpu/team_reader.hpp"
#include "query/scoring/candidate.hpp"

namespace warpdex {

// Threads push on their own. The other calls are for all threads together, after a barrier, and end with one.
template <class Lanes, uint32_t kThreads, bool kFlat, class Collector>
class Funnel {
 public:
  // Once the queue has this many, each thread may push kValuesPerLane more and must then stop.
  static constexpr uint32_t kFull = 2 * kThreads;

  struct Shared {
    uint32_t proposed_count;
    uint32_t promising_count;
    std::array<uint32_t, kFull + kValuesPerLane * kThreads> proposed;
    std::array<uint32_t, 2 * kThreads> promising;
  };

  WARPDEX_COOPERATIVE Funnel(Shared& shared, const PlanView& plan, Collector& collector)
      : shared_(shared), plan_(plan), collector_(collector) {}

  [[nodiscard]] WARPDEX_COOPERATIVE const PlanView& plan() const { return plan_; }
  [[nodiscard]] WARPDEX_COOPERATIVE Collector& collector() const { return collector_; }

  // Pushes the documents whose bits are set in `chosen`, which may be none, and tells whether the queue is
  // full.
  WARPDEX_COOPERATIVE bool propose(const LaneValues& documents, uint32_t chosen) {
    uint32_t slot = Lanes::atomic_add(&shared_.proposed_count, count_ones(chosen));
    WARPDEX_UNROLL
    for (uint32_t round = 0; round < kValuesPerLane; ++round) {
      if ((chosen >> round & 1) != 0) shared_.proposed[slot++] = documents[round];
    }
    return slot >= kFull;
  }

  // Pushes one live document past the first test. If any thread hears true, all must call score().
  WARPDEX_COOPERATIVE bool promise(uint32_t document) {
    const uint32_t slot = Lanes::atomic_add(&shared_.promising_count, 1U);
    shared_.promising[slot] = document;
    return slot + 1 >= kThreads;
  }

  // Makes room in the first queue or, with `to_the_end`, empties both. All they hold is from the lead `rank`.
  WARPDEX_COOPERATIVE void drain(uint32_t rank, bool to_the_end) {
    drain_through(rank, to_the_end, to_the_end, [&](uint32_t document) {
      return is_promising<kFlat>(plan_, document, rank, collector_) ? document : kNotFound;
    });
  }

  // The same with another first test, which makes of what was proposed a live document or kNotFound. Only
  // with `scores_all` is the second queue emptied too.
  template <class Test>
  WARPDEX_COOPERATIVE void drain_through(uint32_t rank, bool to_the_end, bool scores_all, Test test) {
    uint32_t left = shared_.proposed_count;
    for (bool more = true; more;) {
      const uint32_t taken = left >= kThreads || to_the_end ? lesser(left, kThreads) : 0;
      left -= taken;
      more = left >= (to_the_end ? 1 : kThreads);
      bool full = false;
      if (Lanes::thread() < taken) {
        const uint32_t document = test(shared_.proposed[left + Lanes::thread()]);
        full = document != kNotFound && promise(document);
      }
      const bool is_last = scores_all && !more;
      if (Lanes::sync_any(full) || is_last) score(rank, is_last);
    }
    if (Lanes::thread() == 0) shared_.proposed_count = left;
    Lanes::sync();
  }

  // The same for the second queue.
  WARPDEX_COOPERATIVE void score(uint32_t rank, bool to_the_end) {
    uint32_t left = shared_.promising_count;
    for (bool more = true; more;) {
      const uint32_t taken = lesser(left, kThreads);
      left -= taken;
      more = to_the_end && left > 0;
      const bool crowded = taken > 0 && score_some(shared_.promising.data() + left, taken, rank);
      if (Lanes::sync_any(crowded) || (to_the_end && !more)) collector_.tighten();
    }
    if (Lanes::thread() == 0) shared_.promising_count = left;
    Lanes::sync();
  }

 private:
  // Returns whether the collector is crowded.
  WARPDEX_COOPERATIVE bool score_some(const uint32_t* documents, uint32_t count, uint32_t rank) {
    if constexpr (kFlat) {
      const uint32_t shift =
          lesser(lesser(bit_width(kThreads - 1) - bit_width(count - 1), bit_width(plan_->clauses - 2)),
                 bit_width(kWarpLanes - 1));
      if (Lanes::warp() * kWarpLanes >> shift >= count) return false;
      const uint32_t team = Lanes::thread() >> shift;
      const uint32_t document = documents[lesser(team, count - 1)];
      const float exact = warpdex::score<true>(TeamReader<Lanes>{{plan_, document, rank}, 1U << shift});
      return team < count && team << shift == Lanes::thread() &&
             is_hit(plan_, document, rank, exact, collector_) && collector_.collect(document, exact);
    } else {
      if (Lanes::thread() >= count) return false;
      const uint32_t document = documents[Lanes::thread()];
      const float exact = confirm<false>(plan_, document, rank, collector_);
      return exact >= 0 && collector_.collect(document, exact);
    }
  }

  Shared& shared_;
  const PlanView& plan_;
  Collector& collector_;
};

}  // namespace warpdex
