// The CPU driver's inner loops, in the widest vectors that the processor has.
#pragma once

#include <span>

#include "query/plan/plan.hpp"

namespace warpdex {

// These loops may read and write this many values past the end of an array.
inline constexpr uint32_t kVectorSlack = 16;

// Parallel arrays: documents, each with the sum of the bounds it has gathered so far.
struct Proposals {
  uint32_t* documents;
  float* bounds;
  uint32_t count;
};

// Both append the postings of a list's blocks [first, end) to `out`. The first keeps those whose class has a
// bound of at least `need`.
void propose_blocks(const Step& lead, const ClassLimits& limits, uint32_t first, uint32_t end, float need,
                    Proposals& out);
void decode_documents(const PostingList& list, uint32_t first, uint32_t end, Proposals& out);

// Replaces `out` with a block's postings, bounded by their own frequencies and norms, and never by 0.
void score_block(const Step& step, const Clause& clause, const float* factors, uint32_t block,
                 Proposals& out);

// Adds each step's bound by its filter, and drops the documents that can no longer reach `need`.
void sieve(std::span<const Step> steps, float need, Proposals& proposals);

// Replaces `out` with the counters that reach `need`, which is above 0, and zeroes them all. They are for
// the documents from `first` on.
void drain_counters(std::span<float> counters, uint32_t first, float need, Proposals& out);

// Appends to `out` the document `first` + i for each bit i that is set.
void list_set_bits(std::span<const uint32_t> words, uint32_t first, Proposals& out);

// Appends to `out` the places of the signatures for which may_be_within(signature, wanted, edits) holds.
void find_close_signatures(std::span<const uint64_t> signatures, uint64_t wanted, uint32_t edits,
                           Proposals& out);

}  // namespace warpdex
