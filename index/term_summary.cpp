#include "index/term_summary.hpp"

#include <vector>

#include "index/similarity.hpp"

namespace warpdex {

TermSummary TermSummary::of(PostingList list, std::span<const uint8_t> norms, float average_length) {
  struct Cell {
    uint32_t group;
    uint8_t norm;
    float merit;
  };
  TermSummary summary;
  std::array<std::array<uint32_t, 256>, kGroups> counts{};
  std::vector<Cell> cells;
  list.for_each_block([&](std::span<const uint32_t> documents, std::span<const uint32_t> frequencies) {
    // A loop of its own, so that the cache misses overlap.
    std::array<uint8_t, kBlockLength> own_norms{};
    for (size_t at = 0; at < documents.size(); ++at) own_norms[at] = norms.empty() ? 1 : norms[documents[at]];
    summary.highest_frequency = std::max(summary.highest_frequency, std::ranges::max(frequencies));
    for (size_t at = 0; at < documents.size(); ++at) {
      const uint32_t group = std::min(frequencies[at], kGroups) - 1;
      if (counts[group][own_norms[at]]++ > 0) continue;
      const float factor = length_factor({.k1 = 1, .b = 0.5F}, own_norms[at], average_length);
      cells.push_back({group, own_norms[at], static_cast<float>(group + 1) * factor});
    }
  });

  std::ranges::sort(cells, std::greater(), &Cell::merit);
  Norms greatest{};
  size_t depth = 0;
  uint32_t taken = 0;
  for (const Cell& cell : cells) {
    uint8_t& least = summary.least_norms[cell.group];
    least = least == 0 ? cell.norm : std::min(least, cell.norm);
    greatest[cell.group] = std::max(greatest[cell.group], cell.norm);
    taken += counts[cell.group][cell.norm];
    for (; depth < kDepths.size() && taken >= kDepths[depth]; ++depth)
      summary.greatest_norms[depth] = greatest;
  }
  return summary;
}

}  // namespace warpdex
