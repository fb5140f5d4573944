// A query as both devices run it against one segment: flat, and made of plain values.
//
// Clauses say what matches and what it scores. Steps and the rest only say where to look: whatever they
// propose goes through query/scoring/score.hpp, so a poor choice costs time and never changes a result.
#pragma once

#include <array>
#include <limits>

#include "index/mapping/similarity.hpp"
#include "index/term_list.hpp"
#include "index/weight_code.hpp"

namespace warpdex {

// In place of a score. Real ones are never negative.
inline constexpr float kNoMatch = -1;

// Groups can nest this deep, which leaves room for what a query at the limit expands into.
inline constexpr uint32_t kPlanDepth = 40;

inline constexpr uint8_t kNotLeading = 255;

// A field's ordinals, each stored plus one so that 0 can stand for no value.
struct Column {
  const uint32_t* values;
  const uint32_t* starts;  // Null unless some document has several values.
  uint32_t bits;

  // A document's entries are [begin, end), ascending.
  [[nodiscard]] WARPDEX_PORTABLE uint32_t begin(uint32_t document) const {
    return starts == nullptr ? document : load(starts + document);
  }
  [[nodiscard]] WARPDEX_PORTABLE uint32_t end(uint32_t document) const { return begin(document + 1); }
  WARPDEX_PORTABLE uint32_t operator[](uint32_t entry) const {
    return Packed::read(values, uint64_t{entry} * bits, bits);
  }

  // Whether the document has an ordinal in [lower, upper).
  [[nodiscard]] WARPDEX_PORTABLE bool has_in(uint32_t document, uint32_t lower, uint32_t upper) const {
    for (uint32_t entry = begin(document), last = end(document); entry < last; ++entry) {
      const uint32_t value = (*this)[entry];
      if (value > lower && value <= upper) return true;
    }
    return false;
  }
};

enum class ClauseKind : uint8_t {
  // Leaves. The last four score their weight.
  kTerm,
  kSynonyms,  // Followed by its terms.
  kPhrase,    // Followed by its terms, by position.
  kAll,
  kRange,
  kPresent,
  kSet,  // A union of lists, which the driver turns into a bitmap before it runs the plan.

  // Groups, each followed by one or more clauses.
  kBool,
  kBest,
  kConstant,
};

// A filter is a kMust whose weights are 0.
enum class Occur : uint8_t { kShould, kMust, kMustNot };

// A term's score is a function of its weight and a product. For kBm25 that is frequency x length factor, for
// kWeight what the frequency is the code of, and for kCount 1.
enum class Scoring : uint8_t { kBm25, kWeight, kCount };

// For any but kBm25.
WARPDEX_PORTABLE float vector_product(Scoring scoring, uint32_t frequency) {
  return scoring == Scoring::kWeight ? WeightCode::weight(frequency) : 1;
}

WARPDEX_PORTABLE float score_of_product(Scoring scoring, float weight, float product) {
  return scoring == Scoring::kBm25 ? bm25(weight, 1, product) : weight * product;
}

struct TermLeaf {
  TermList list;
  const uint8_t* norms;       // Null if every length is 1.
  const uint32_t* positions;  // Only in a phrase.
  uint32_t factors;           // In the pool: length_factor() of every norm.
  ClassLimits limits;
  float highest_product;
  Scoring scoring;
};

struct RangeLeaf {
  Column column;
  uint32_t lower;
  uint32_t upper;
};

// A node of the query tree, which is laid out in prefix order.
struct Clause {
  ClauseKind kind = ClauseKind::kAll;
  Occur occur = Occur::kMust;
  uint8_t lead = kNotLeading;  // A term's place among the leading steps.
  bool stacked = false;        // Whether a phrase's first slot can be filled twice at one position.
  uint32_t end = 0;            // The clause after this one's subtree.
  float weight = 0;            // For kBest, the tie breaker.

  // For kBool, the least number of kShould clauses; kPhrase, the slop; a term in it, the position;
  // kSet, the word where its bitmap starts.
  uint32_t number = 0;

  union {
    TermLeaf term{};
    RangeLeaf range;
    const uint32_t* present;
  };

  [[nodiscard]] WARPDEX_PORTABLE bool is_group() const { return kind >= ClauseKind::kBool; }
};

// A term's share of a sum that no score exceeds. The plan's leading steps come first.
struct Step {
  TermList list;
  std::array<float, kTopClass + 1>
      bounds{};       // By class. Class 0 has 0, or -infinity if the term is required.
  float later = 0;    // The sum of the later steps' top bounds.
  float ceiling = 0;  // If it leads: no document that lacks all the earlier leads scores more.
  float flat = 0;     // The part of its bounds that does not come from the clause's weight.
  uint32_t clause = 0;
};

// Documents as a union of TermLists, ListRuns and single documents, all in the pool.
struct ListUnion {
  uint32_t lists = 0;
  uint32_t list_count = 0;
  uint32_t runs = 0;
  uint32_t run_count = 0;
  uint32_t documents = 0;
  uint32_t document_count = 0;

  // Calls visit(count, list_of) for each group of lists, where list_of(index) gives one.
  template <class Visit>
  WARPDEX_PORTABLE void for_each_group(const std::byte* pool, Visit visit) const {
    for (uint32_t group = list_count == 0 ? 1 : 0; group <= run_count; ++group) {
      const ListRun run = group == 0 ? ListRun{} : reinterpret_cast<const ListRun*>(pool + runs)[group - 1];
      visit(group == 0 ? list_count : run.count, [&](uint32_t index) {
        return group == 0 ? reinterpret_cast<const TermList*>(pool + lists)[index] : run[index];
      });
    }
  }
};

// A bitmap that some plan's kSet reads.
struct SetJob {
  ListUnion sources;
  uint32_t documents = 0;
  uint32_t first_word = 0;
};

enum class Strategy : uint8_t {
  kProbe,  // Each posting of each leading step looks its document up in the later steps.
  kTiles,  // Every posting is added into a counter for its document.
  kSweep,  // kProbe, and then through a bitmap of the documents that may match without any lead.
};

enum class GoalKind : uint8_t {
  kBestScores,  // The result is k keys of ByScore, best first, padded with 0.
  kSorted,      // Likewise, of ByFields.
  kTally,       // The number of matches, then each aggregation's counters.
};

struct Goal {
  GoalKind kind = GoalKind::kBestScores;
  bool is_verified = false;  // Its scores come from a Verifier. They are at most `highest`, and at most
  float offset = 0;          // this much above those of the clauses.
  float highest = std::numeric_limits<float>::infinity();
  uint32_t size = 0;  // k, or the number of counters.
  float minimum_score = 0;
  uint32_t details = 0;  // In the pool: a Verifier, a SortPlan, or the TallyPlans.
  uint32_t detail_count = 0;
  uint32_t first_row = 0;  // `below` rules out all before it, so they need not be looked at.
  uint64_t below =
      std::numeric_limits<uint64_t>::max();  // Keys are less than this. A tally may stop above it.
};

struct Plan {
  Goal goal;
  Strategy strategy = Strategy::kProbe;
  bool flat = false;               // Nothing but a sum of terms.
  bool sweeps_everything = false;  // Or else `sweep`.
  bool adds_exactly =
      false;  // On the host, kTiles can add up every score in query order, and rescore nothing.
  uint32_t clauses = 0;
  uint32_t steps = 0;
  uint32_t leads = 0;
  float base = 0;           // What is added to the steps' bounds: the other leaves, and slack for rounding.
  float ceiling = 0;        // No document scores more.
  float sweep_ceiling = 0;  // No document that lacks every lead scores more.
  float seed = 0;           // At least k documents score this much.
  // kTiles does not add up the last steps while their bounds come to less than this share of the threshold,
  // but looks the documents that the others bring near enough up in their filters, as MaxScore does.
  float skipped_share = 0;
  ListUnion sweep;
  uint32_t first_document = 0;  // A multiple of 32. None before it is wanted.
  uint32_t documents = 0;
  uint32_t first_row = 0;
  const uint32_t* deleted = nullptr;
  uint64_t cost = 0;  // Roughly, the postings it will decode.
};

// A plan, and the memory that its offsets refer to, on the device that runs it.
struct PlanView {
  const Plan* plan;
  const Clause* clauses;
  const Step* steps;
  const std::byte* pool;
  const uint32_t* sets;

  WARPDEX_PORTABLE const Plan* operator->() const { return plan; }

  template <class T>
  [[nodiscard]] WARPDEX_PORTABLE const T* pooled(uint32_t offset) const {
    return reinterpret_cast<const T*>(pool + offset);
  }
};

}  // namespace warpdex
