#include "index/term_counts.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace warpdex {

TermCounts::TermCounts(std::vector<TermCount> sorted) : terms_(std::move(sorted)) {
  FieldId last_field = 0;
  for (const TermCount& term : terms_) {
    last_field = std::max(last_field, term.field);
    ordinals_ = std::max(ordinals_, uint64_t{term.ordinal} + 1);
  }
  if (terms_.empty()) return;
  const uint64_t last = last_field * ordinals_ + (ordinals_ - 1);
  shift_ = std::bit_width(last / (terms_.size() / 2 + 2));
  starts_.resize((last >> shift_) + 2);
  for (const TermCount& term : terms_) ++starts_[bucket_of(term) + 1];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
}

std::vector<TermCount> sum_counts(std::span<const TermCount> a, std::span<const TermCount> b) {
  std::vector<TermCount> terms(a.size() + b.size());
  std::ranges::merge(a, b, terms.begin(), kByTerm);
  size_t kept = 0;
  for (const TermCount& term : terms) {
    if (kept > 0 && terms[kept - 1].key() == term.key()) {
      terms[kept - 1].count += term.count;
    } else {
      terms[kept++] = term;
    }
  }
  terms.resize(kept);
  return terms;
}

uint32_t TermCounts::of(FieldId field, uint32_t ordinal) const {
  const TermCount wanted{.field = field, .ordinal = ordinal, .count = 0};
  const uint64_t bucket = bucket_of(wanted);
  if (bucket + 1 >= starts_.size()) return 0;
  const std::span near(terms_.data() + starts_[bucket], terms_.data() + starts_[bucket + 1]);
  const auto found = std::ranges::lower_bound(near, wanted, kByTerm);
  return found != near.end() && found->key() == wanted.key() ? found->count : 0;
}

}  // namespace warpdex
