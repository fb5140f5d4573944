#include "index/term_summary.hpp"

#include <mutex>
#include <vector>

#include "base/parallel.hpp"
#include "index/mapping/similarity.hpp"

namespace warpdex {

TermSummary TermSummary::of_vector(PostingList list) {
  // Codes are counted in bins, each from a multiple of this to just below the next.
  constexpr uint32_t kBin = 64;
  // The share of the postings, from the top, that lie above the first class and above the second.
  constexpr std::array<double, 2> kAboveClass{0.45, 0.12};
  std::vector<uint32_t> counts;
  uint32_t least = ~0U;
  uint32_t highest = 0;
  list.for_each([&](uint32_t /*document*/, uint32_t code) {
    least = std::min(least, code);
    highest = std::max(highest, code);
    if (code / kBin >= counts.size()) counts.resize(code / kBin + 1);
    ++counts[code / kBin];
  });

  TermSummary summary{.limits = {{highest, highest, highest}}};
  uint32_t above = 0;
  size_t depth = 0;
  for (uint32_t bin = highest / kBin + 1; bin-- > least / kBin;) {
    for (size_t each = 0; each < kAboveClass.size(); ++each) {
      if (above <= kAboveClass[each] * list.count)
        summary.limits[each] = std::min(highest, (bin + 1) * kBin - 1);
    }
    above += counts[bin];
    for (; depth < kDepths.size() && above >= kDepths[depth]; ++depth)
      summary.reached_codes[depth] = std::max(least, bin * kBin);
  }
  return summary;
}

TermSummary TermSummary::of(PostingList list, std::span<const uint8_t> norms, float average_length) {
  struct Cell {
    uint32_t group;
    uint8_t norm;
    float merit;
  };
  TermSummary summary;
  using Counts = std::array<std::array<uint32_t, 256>, kGroups>;
  Counts counts{};
  std::mutex mutex;
  parallel_ranges(list.blocks(), kBlocksForThreads, [&](size_t first, size_t end) {
    Counts own{};
    uint32_t highest = 0;
    list.for_each_block(first, end,
                        [&](std::span<const uint32_t> documents, std::span<const uint32_t> frequencies) {
                          // A loop of its own, so that the cache misses overlap.
                          std::array<uint8_t, kBlockLength> own_norms;  // NOLINT(*-member-init)
                          for (size_t at = 0; at < documents.size(); ++at)
                            own_norms[at] = norms.empty() ? 1 : norms[documents[at]];
                          for (size_t at = 0; at < documents.size(); ++at)
                            ++own[std::min(frequencies[at], kGroups) - 1][own_norms[at]];
                          highest = std::max(highest, std::ranges::max(frequencies));
                        });
    const std::scoped_lock lock(mutex);
    summary.limits.back() = std::max(summary.limits.back(), highest);
    for (uint32_t group = 0; group < std::min(highest, kGroups); ++group) {
      std::ranges::transform(counts[group], own[group], counts[group].begin(), std::plus());
    }
  });

  std::vector<Cell> cells;
  for (uint32_t group = 0; group < std::min(summary.limits.back(), kGroups); ++group) {
    for (uint32_t norm = 0; norm < counts[group].size(); ++norm) {
      if (counts[group][norm] == 0) continue;
      const float factor = length_factor({.k1 = 1, .b = 0.5F}, static_cast<uint8_t>(norm), average_length);
      cells.push_back({group, static_cast<uint8_t>(norm), static_cast<float>(group + 1) * factor});
    }
  }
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
