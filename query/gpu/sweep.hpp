// The sweep: a union of lists becomes a bitmap in shared memory, a tile at a time, and each set bit is a
// candidate. It serves counts, facets, sorts, and queries whose matches need hold no scoring term.
#pragma once

#include "query/gpu/list_walk.hpp"
#include "query/scoring/candidate.hpp"

namespace warpdex {

// Gives a thread its share of the live documents in [begin, end): every kThreads-th word of them.
template <class Lanes, uint32_t kThreads>
class SweptWords {
 public:
  WARPDEX_COOPERATIVE SweptWords(const PlanView& plan, const Tile& tile, uint32_t begin, uint32_t end)
      : plan_(plan), tile_(tile), begin_(begin), end_(end) {}

  // Moves to the next word that is not 0, and tells whether there was one.
  WARPDEX_COOPERATIVE bool advance() {
    for (bits = 0; bits == 0; word_ += kThreads) {
      first = begin_ + 32 * word_;
      if (first >= end_) return false;
      bits = !plan_->sweeps_everything ? tile_[word_] : end_ - first >= 32 ? ~0U : low_mask(end_ - first);
      if (bits != 0 && plan_->deleted != nullptr) bits &= ~load(plan_->deleted + first / 32);
    }
    return true;
  }

  uint32_t first = 0;  // The document of bit 0.
  uint32_t bits = 0;

 private:
  const PlanView& plan_;
  const Tile& tile_;
  uint32_t begin_;
  uint32_t end_;
  uint32_t word_ = Lanes::thread();
};

template <class Lanes, uint32_t kThreads, class Funnel>
WARPDEX_COOPERATIVE void propose_words(Funnel& funnel, SweptWords<Lanes, kThreads>& words) {
  const PlanView& plan = funnel.plan();
  for (bool more = true; more;) {
    bool full = false;
    while (!full && (words.bits != 0 || words.advance()) &&
           funnel.collector().may_admit_from(words.first, plan->sweep_ceiling)) {
      LaneValues documents{};
      uint32_t chosen = 0;
      WARPDEX_UNROLL
      for (uint32_t round = 0; round < kValuesPerLane; ++round) {
        if (words.bits == 0) continue;
        documents[round] = words.first + lowest_one(words.bits);
        words.bits &= words.bits - 1;
        chosen |= 1U << round;
      }
      full = funnel.propose(documents, chosen);
    }
    more = Lanes::sync_any(full);
    funnel.drain(plan->leads, !more);
  }
}

// The tile is clear before and after.
template <class Lanes, uint32_t kThreads, class Funnel>
WARPDEX_COOPERATIVE void sweep(Funnel& funnel, const Task& task, Tile& tile, WarpScratch& scratch) {
  const PlanView& plan = funnel.plan();
  auto& collector = funnel.collector();
  for (uint32_t begin = task.begin; begin < task.end && collector.may_admit_from(begin, plan->sweep_ceiling);
       begin += kTileBits) {
    const uint32_t end = lesser(begin + kTileBits, task.end);
    if (!plan->sweeps_everything)
      set_union_bits<Lanes, kThreads>(plan.pool, plan->sweep, begin, end, tile, scratch);
    Lanes::sync();
    SweptWords<Lanes, kThreads> words(plan, tile, begin, end);
    bool is_done = false;
    if constexpr (std::remove_reference_t<decltype(collector)>::kTallies) {
      is_done = sweep_is_exact(plan);
      if (is_done) {
        while (Lanes::ballot(words.advance()) != 0) collector.collect_word(words.first, words.bits);
        Lanes::sync();
        collector.tighten();
      }
    }
    if (!is_done) propose_words(funnel, words);
    clear_tile<Lanes, kThreads>(tile);
  }
}

// Writes the bitmaps that kSet clauses read. A virtual block is one tile of one job.
template <class Lanes>
class FillKernel : public BlockChain<FillKernel<Lanes>, Lanes> {
 public:
  static constexpr uint32_t kThreads = kMostThreads;
  static constexpr uint32_t kBlocksPerMultiprocessor = 6;
  using Arguments = FillArguments;

  struct Shared : ChainShared {
    Tile tile;
    std::array<WarpScratch, kThreads / kWarpLanes> scratch;
  };

  WARPDEX_COOPERATIVE FillKernel(const Arguments& arguments, Shared& shared)
      : arguments_(arguments), shared_(shared) {}

  [[nodiscard]] WARPDEX_COOPERATIVE bool is_partial(uint32_t block) const {
    return begin_of(block) + kTileBits > job_of(block).documents;
  }

  template <bool kBoundsCheck>
  WARPDEX_COOPERATIVE void process_block(uint32_t block) {
    const SetJob& job = job_of(block);
    const uint32_t begin = begin_of(block);
    if (kBoundsCheck && begin >= job.documents) return;
    const uint32_t size = kBoundsCheck ? job.documents - begin : kTileBits;
    clear_tile<Lanes, kThreads>(shared_.tile);
    set_union_bits<Lanes, kThreads>(arguments_.pool, job.sources, begin, begin + size, shared_.tile,
                                    shared_.scratch[Lanes::warp()]);
    Lanes::sync();
    for (uint32_t word = Lanes::thread(); word < divide_up(size, 32U); word += kThreads) {
      arguments_.sets[size_t{job.first_word} + begin / 32 + word] = shared_.tile[word];
    }
  }

 private:
  [[nodiscard]] WARPDEX_COOPERATIVE const SetJob& job_of(uint32_t block) const {
    return arguments_.jobs[block / arguments_.tiles];
  }
  [[nodiscard]] WARPDEX_COOPERATIVE uint32_t begin_of(uint32_t block) const {
    return block % arguments_.tiles * kTileBits;
  }

  const Arguments& arguments_;
  Shared& shared_;
};

}  // namespace warpdex
