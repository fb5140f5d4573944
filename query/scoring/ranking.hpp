// The orders that hits can come in. Each maps a hit to a distinct key, greater for a better hit and never 0.
// A threshold is a key that hits have to exceed.
#pragma once

#include <warpdex/limits.hpp>

#include "query/plan/plan.hpp"

namespace warpdex {

// Best score first, then the earlier row.
struct ByScore {
  using Key = uint64_t;
  static constexpr uint32_t kKeyWords = 1;

  WARPDEX_PORTABLE static Key key(float score, uint32_t row) {
    return uint64_t{float_bits(score)} << 32 | ~row;
  }
  WARPDEX_PORTABLE static float score_of(Key key) {
    return float_from_bits(static_cast<uint32_t>(key >> 32));
  }
  WARPDEX_PORTABLE static uint32_t row_of(Key key) { return ~static_cast<uint32_t>(key); }

  WARPDEX_PORTABLE static Key key(const PlanView& plan, uint32_t document, float score) {
    return key(score, plan->first_row + document);
  }
  WARPDEX_PORTABLE static Key first_threshold(const PlanView& plan) {
    return key(greater(plan->seed, plan->goal.minimum_score), ~0U);
  }
  WARPDEX_PORTABLE static bool is_wanted(const PlanView& plan, Key key) { return key < plan->goal.below; }

  // The least score that might get in.
  WARPDEX_PORTABLE static float cut(const PlanView& /*plan*/, Key threshold) { return score_of(threshold); }

  // Whether `document` might get in with a score of at most `bound`; and whether it or a later one might.
  WARPDEX_PORTABLE static bool may_admit(const PlanView& plan, uint32_t document, float bound,
                                         Key threshold) {
    return key(plan, document, bound) > threshold;
  }
  WARPDEX_PORTABLE static bool may_admit_from(const PlanView& plan, uint32_t document, float bound,
                                              Key threshold) {
    return may_admit(plan, document, bound, threshold);
  }
};

// A word for each sort key, then the row inverted, then the score, which only rides along.
struct WideKey {
  static constexpr uint32_t kRowWord = limits::kSortKeys;
  static constexpr uint32_t kScoreWord = kRowWord + 1;
  alignas(uint64_t) std::array<uint32_t, kScoreWord + 1> words;

  WARPDEX_PORTABLE bool operator<(const WideKey& other) const {
    WARPDEX_UNROLL
    for (uint32_t word = 0; word < kRowWord; ++word) {
      if (words[word] != other.words[word]) return words[word] < other.words[word];
    }
    return words[kRowWord] < other.words[kRowWord];
  }
  WARPDEX_PORTABLE bool operator>(const WideKey& other) const { return other < *this; }
};

struct RankedColumn {
  enum class By : uint8_t { kScore, kRow, kField };
  Column column;  // Without values where the segment lacks the field.
  By by;
  bool descending;
  bool use_greatest;
  bool missing_first;

  [[nodiscard]] WARPDEX_PORTABLE uint32_t directed(uint32_t value) const {
    return descending ? value : ~value;
  }
  [[nodiscard]] WARPDEX_PORTABLE uint32_t missing() const { return missing_first ? ~0U : 0; }

  // A stored ordinal counts double, which leaves the odd numbers for values between the segment's terms.
  [[nodiscard]] WARPDEX_PORTABLE uint32_t word(uint32_t document, uint32_t row, float score) const {
    if (by != By::kField) return directed(by == By::kRow ? row : float_bits(score));
    if (column.values == nullptr || column.begin(document) == column.end(document)) return missing();
    const uint32_t stored = column[use_greatest ? column.end(document) - 1 : column.begin(document)];
    return stored == 0 ? missing() : directed(2 * stored);
  }
};

struct SortPlan {
  std::array<RankedColumn, limits::kSortKeys> keys;
  uint32_t count;
  bool uses_score;
  bool has_below;
  WideKey below;
};

// By ordinals, so keys only compare within a segment.
struct ByFields {
  using Key = WideKey;
  static constexpr uint32_t kKeyWords = sizeof(WideKey) / sizeof(uint64_t);

  WARPDEX_PORTABLE static const SortPlan& sort(const PlanView& plan) {
    return *plan.pooled<SortPlan>(plan->goal.details);
  }

  WARPDEX_PORTABLE static Key key(const PlanView& plan, uint32_t document, float score) {
    Key key{};
    const uint32_t row = plan->first_row + document;
    WARPDEX_UNROLL
    for (uint32_t word = 0; word < limits::kSortKeys; ++word) {
      if (word < sort(plan).count) key.words[word] = sort(plan).keys[word].word(document, row, score);
    }
    key.words[WideKey::kRowWord] = ~row;
    key.words[WideKey::kScoreWord] = float_bits(score);
    return key;
  }
  WARPDEX_PORTABLE static Key first_threshold(const PlanView& /*plan*/) { return {}; }
  WARPDEX_PORTABLE static bool is_wanted(const PlanView& plan, const Key& key) {
    return !sort(plan).has_below || key < sort(plan).below;
  }
  WARPDEX_PORTABLE static float cut(const PlanView& plan, const Key& /*threshold*/) {
    return plan->goal.minimum_score;
  }

  WARPDEX_PORTABLE static bool may_admit(const PlanView& plan, uint32_t document, float bound,
                                         const Key& threshold) {
    if (!sort(plan).uses_score) return key(plan, document, bound) > threshold;
    const RankedColumn& first = sort(plan).keys[0];
    if (first.by == RankedColumn::By::kScore && !first.descending) return true;
    return first.word(document, plan->first_row + document, bound) >= threshold.words[0];
  }
  WARPDEX_PORTABLE static bool may_admit_from(const PlanView& /*plan*/, uint32_t /*document*/,
                                              float /*bound*/, const Key& /*threshold*/) {
    return true;
  }
};

}  // namespace warpdex
