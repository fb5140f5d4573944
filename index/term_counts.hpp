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

class TermCounts {
 public:
  TermCounts() = default;
  explicit TermCounts(std::vector<TermCount> sorted);

  // Of two lists that are sorted by key.
  static TermCounts sum(std::span<const TermCount> a, std::span<const TermCount> b);

  [[nodiscard]] const std::vector<TermCount>& sorted() const { return terms_; }

  // 0 for a term that is not here.
  [[nodiscard]] uint32_t of(FieldId field, uint32_t ordinal) const;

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
