// A count for some of a segment's terms. Every term of every query is looked up here, so a directory leads
// straight to its few neighbours.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "index/mapping/field.hpp"

namespace warpdex {

struct TermCount {
  FieldId field;
  uint32_t ordinal;
  uint32_t count;

  [[nodiscard]] uint64_t key() const { return uint64_t{field} << 32 | ordinal; }
};

// Unlike a pointer to key(), this is inlined.
inline constexpr auto kByTerm = [](const TermCount& a, const TermCount& b) { return a.key() < b.key(); };

// Of two sorted lists.
std::vector<TermCount> sum_counts(std::span<const TermCount> a, std::span<const TermCount> b);

class TermCounts {
 public:
  TermCounts() = default;
  explicit TermCounts(std::vector<TermCount> sorted);

  [[nodiscard]] const std::vector<TermCount>& sorted() const { return terms_; }

  // 0 for a term that is not here.
  [[nodiscard]] uint32_t of(FieldId field, uint32_t ordinal) const;

  // of() is a chain of two cache misses, and this asks for link 0 or 1.
  [[gnu::always_inline]] void prefetch(FieldId field, uint32_t ordinal, int link) const {
    const uint64_t bucket = bucket_of({.field = field, .ordinal = ordinal, .count = 0});
    if (bucket >= starts_.size()) return;
    link == 0 ? __builtin_prefetch(&starts_[bucket]) : __builtin_prefetch(terms_.data() + starts_[bucket]);
  }

 private:
  [[nodiscard]] uint64_t bucket_of(const TermCount& term) const {
    return (term.field * ordinals_ + term.ordinal) >> shift_;
  }

  std::vector<TermCount> terms_;
  std::vector<uint32_t> starts_;  // Of each bucket's terms.
  uint64_t ordinals_ = 0;         // More than any here.
  uint32_t shift_ = 0;
};

}  // namespace warpdex
