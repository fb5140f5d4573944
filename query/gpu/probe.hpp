// The probe strategy: MaxScore (Turtle and Flood 1995) with no accumulators. Each warp decodes a block of the
// leading list into registers and sieves it through the later terms' filters.
#pragma once

#include "query/gpu/launch.hpp"

namespace warpdex {

// Returns whether the funnel is full.
template <class Lanes, bool kBoundsCheck, class Funnel>
WARPDEX_COOPERATIVE bool sieve_block(Funnel& funnel, const Task& task, uint32_t rank,
                                     const PostingBlock& block, float need, WarpScratch& scratch) {
  const Step* step = funnel.plan().steps + rank;
  const Step* end = funnel.plan().steps + funnel.plan()->steps;
  LaneValues documents = DocumentCodec::decode_parallel<Lanes>(block.documents, scratch);
  const LaneValues extra = FrequencyCodec::decode_parallel<Lanes>(block.frequencies, scratch);
  const ClassLimits limits = funnel.plan().clauses[step->clause].term.limits;
  std::array<float, kValuesPerLane> bounds{};
  WARPDEX_UNROLL
  for (uint32_t round = 0; round < kValuesPerLane; ++round) {
    documents[round] += block.base;
    const bool is_inside = round * kWarpLanes + Lanes::lane() < block.count() &&
                           (!kBoundsCheck || documents[round] - task.begin < task.end - task.begin);
    bounds[round] =
        is_inside ? step->bounds[limits.class_of(extra[round] + 1)] : -std::numeric_limits<float>::infinity();
  }

  // A document that falls short once stays short, so no flags are kept.
  float least = need - step->later;
  for (++step; step < end; ++step) {
    if (Lanes::ballot(greater(greater(bounds[0], bounds[1]), greater(bounds[2], bounds[3])) >= least) == 0)
      break;
    const TermList list = step->list;
    LaneValues classes{};
    WARPDEX_UNROLL
    for (uint32_t round = 0; round < kValuesPerLane; ++round) {
      if (bounds[round] >= least) classes[round] = list.class_bound(documents[round]);
    }
    WARPDEX_UNROLL
    for (uint32_t round = 0; round < kValuesPerLane; ++round) bounds[round] += step->bounds[classes[round]];
    least = need - step->later;
  }

  uint32_t chosen = 0;
  WARPDEX_UNROLL
  for (uint32_t round = 0; round < kValuesPerLane; ++round)
    chosen |= bounds[round] >= least ? 1U << round : 0;
  // One lane always asks, so that a warp with nothing to push still hears when the others are waiting.
  return Lanes::ballot((chosen != 0 || Lanes::lane() == 0) && funnel.propose(documents, chosen)) != 0;
}

// Warps run freely until the funnel is full or the list ends; only then do they meet.
template <class Lanes, uint32_t kThreads, bool kBoundsCheck, class Funnel>
WARPDEX_COOPERATIVE void probe(Funnel& funnel, const Task& task, WarpScratch& scratch) {
  const PlanView& plan = funnel.plan();
  for (uint32_t rank = 0; rank < plan->leads; ++rank) {
    const Step& lead = plan.steps[rank];
    if (!funnel.collector().may_admit_from(task.begin, lead.ceiling)) return;
    uint32_t next = Lanes::warp() + (kBoundsCheck ? lead.list.seek_quickly(task.begin) : 0);
    const uint32_t end = kBoundsCheck ? lead.list.blocks_before(task.end) : lead.list.blocks();
    for (bool more = true; more;) {
      const float need = funnel.collector().cut() - plan->base;
      bool full = false;
      for (; next < end && !full; next += kThreads / kWarpLanes) {
        const PostingBlock block = lead.list.block(next);
        if (const uint32_t ahead = next + kThreads / kWarpLanes; ahead + 1 < end)
          prefetch(lead.list.words_of(ahead + Lanes::lane() % 2));
        if (!funnel.collector().may_admit_from(block.base, lead.ceiling)) break;
        full = sieve_block<Lanes, kBoundsCheck>(funnel, task, rank, block, need, scratch);
      }
      more = Lanes::sync_any(full);
      funnel.drain(rank, !more);
    }
  }
}

}  // namespace warpdex
