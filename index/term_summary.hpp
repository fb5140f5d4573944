// What bounds a long list's scores from above and its k-th best score from below. It holds frequencies and
// norms but no score, so it outlasts any change of k1, b or the index's statistics.
#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "index/term_list.hpp"

namespace warpdex {

struct TermSummary {
  // Postings are grouped by frequency; the last group takes all from there up.
  static constexpr uint32_t kGroups = 8;
  static constexpr std::array<uint32_t, 8> kDepths{1, 10, 32, 100, 320, 1000, 3200, 10'000};
  using Norms = std::array<uint8_t, kGroups>;  // 0 for a group that is empty.

  ClassLimits limits{{1, 2, 0}};  // In text, the first two stay as they are.
  uint32_t shift = 0;
  Norms least_norms{};
  std::array<Norms, kDepths.size()> greatest_norms{};  // Among some kDepths[i] postings that score well.

  std::array<uint32_t, kDepths.size()>
      reached_codes{};  // Of a vector, in place of the norms: by kDepths[i] postings.

  static TermSummary of_vector(PostingList list);

  // `norms` is empty for a field that has none, and `average_length` only guides the choice of postings.
  static TermSummary of(PostingList list, std::span<const uint8_t> norms, float average_length);

  // For each class from 1 up, the most that frequency x factor comes to in that class or a lower one.
  [[nodiscard]] std::array<float, kTopClass> highest_products(const float* factors) const {
    std::array<float, kTopClass> highest{};
    float so_far = 0;
    for (uint32_t group = 0; group < kGroups; ++group) {
      const uint32_t frequency = group + 1 == kGroups ? limits.back() : group + 1;
      if (least_norms[group] != 0) {
        so_far = std::max(so_far, static_cast<float>(frequency) * factors[least_norms[group]]);
      }
      highest[std::min(group, kTopClass - 1)] = so_far;
    }
    return highest;
  }

  // A frequency of a vector's list that at least `k` postings reach, or 0.
  [[nodiscard]] uint32_t code_reached_by(uint64_t k) const {
    const auto* depth = std::ranges::lower_bound(kDepths, k);
    return depth == kDepths.end() ? 0 : reached_codes[depth - kDepths.begin()];
  }

  // A value of frequency x factor that at least `k` postings reach, or 0.
  [[nodiscard]] float product_reached_by(uint64_t k, const float* factors) const {
    const auto* depth = std::ranges::lower_bound(kDepths, k);
    if (depth == kDepths.end()) return 0;
    const Norms& norms = greatest_norms[depth - kDepths.begin()];
    float lowest = 0;
    for (uint32_t group = 0; group < kGroups; ++group) {
      const float product = static_cast<float>(group + 1) * factors[norms[group]];
      if (norms[group] != 0 && (lowest == 0 || product < lowest)) lowest = product;
    }
    return lowest;
  }
};

}  // namespace warpdex
