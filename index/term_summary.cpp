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
  list.for_each([&](uint32_t document, uint32_t frequency) {
    const uint32_t group = std::min(frequency, kGroups) - 1;
    const uint8_t norm = norms.empty() ? 1 : norms[document];
    summary.highest_frequency = std::max(summary.highest_frequency, frequency);
    if (counts[group][norm]++ == 0) {
      cells.push_back(
          {group, norm, static_cast<float>(group + 1) * length_factor({1, 0.5F}, norm, average_length)});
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
