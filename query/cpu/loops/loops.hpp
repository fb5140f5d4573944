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

// Replaces `out` with a block's postings, each with the term's score for it plus `offset`.
void score_block(const Clause& clause, const float* factors, uint32_t block, float offset, Proposals& out);

// Adds each step's bound by its filter, and drops the documents that can no longer reach `need`.
void sieve(std::span<const Step> steps, float need, Proposals& proposals);

inline constexpr uint32_t kMostSettledSteps = 32;

// For a flat plan in which every term is a step, and of no more than that many. It gives the documents that
// the lead `rank` has proposed their scores, and drops those that fall short of `need` on the way. It bounds
// them by their own norms, and then looks up one list at a time for all that are left.
void settle(const PlanView& plan, uint32_t rank, float need, Proposals& proposals);

struct Lookup {
  const TermList* list;
  uint32_t document;
  uint32_t tag;        // The caller's.
  PostingBlock block;  // The one that would have the document.

  void aim(const TermList& at_list, uint32_t at_document, uint32_t with_tag) {
    list = &at_list;
    document = at_document;
    tag = with_tag;
  }

  // After fetch_ahead(); 0 for a document without the term.
  [[nodiscard]] uint32_t frequency() const {
    const uint32_t index = document <= block.last ? block.find(document) : kNotFound;
    return index == kNotFound ? 0 : block.frequency(index);
  }
};

// Finds the blocks. A look-up is a chain of three cache misses, and this takes each link for all at once.
void fetch_ahead(std::span<Lookup> lookups);

enum class Rest : bool { kKept, kZeroed };

// Replaces `out` with the counters that reach `need`, which is above 0, and zeroes those. They are for the
// documents from `first` on.
void drain_counters(std::span<float> counters, uint32_t first, float need, Rest rest, Proposals& out);

// Likewise for sums, which all become -0. That stands for no match, and `need` may be 0.
void drain_sums(std::span<double> sums, uint32_t first, float need, Proposals& out);

// Deals values that are at least 0 to the groups in turn, and gives each group its highest. There are as many
// groups as values, or a multiple of kVectorSlack.
void find_highest_of_groups(std::span<const float> values, std::span<float> groups);

// Appends to `out` the document `first` + i for each bit i that is set.
void list_set_bits(std::span<const uint32_t> words, uint32_t first, Proposals& out);

// Appends to `out` the places of the signatures for which may_be_within(signature, wanted, edits) holds.
void find_close_signatures(std::span<const uint64_t> signatures, uint64_t wanted, uint32_t edits,
                           Proposals& out);

}  // namespace warpdex
