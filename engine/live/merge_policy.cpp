#include "engine/live/merge_policy.hpp"

#include <algorithm>

#include "index/writing/postings_writer.hpp"

namespace warpdex {
namespace {

constexpr size_t kCrowd = 9;  // Segments, from which on a poorer merge is better than none.

// Every search pays for each segment, and rewriting one of up to this many documents costs little.
constexpr uint64_t kCheapDocuments = 70'000;
constexpr double kCheapGrowth = 1.5;

// A merge is worth its cost when the result is `growth` times the largest of its inputs: a document is then
// rewritten only log(N) / log(growth) times. Segments under `floor` documents count as that large, since
// rewriting them costs less than searching them apart.
struct Rule {
  double growth;
  uint32_t floor;
  uint64_t most_documents = kSegmentDocumentLimit;
  uint64_t most_bytes = uint64_t{2} << 30;  // A merge holds about this much memory.
};

Rule rule_for(MergeGoal goal, size_t free_segments) {
  if (goal == MergeGoal::kComplete) return {.growth = 1, .floor = 1, .most_bytes = uint64_t{8} << 30};
  if (goal == MergeGoal::kSettle) return {.growth = 1.5, .floor = 4096};
  if (goal == MergeGoal::kSmall) return {.growth = kCheapGrowth, .floor = 64, .most_documents = 8192};
  return {.growth = free_segments >= kCrowd ? 2.0 : 4.0, .floor = 64};
}

bool wastes_too_much(const MergeCandidate& segment, MergeGoal goal) {
  if (goal == MergeGoal::kComplete) return segment.deleted > 0;
  return segment.deleted > segment.live / 2;
}

}  // namespace

std::optional<MergeRange> choose_merge(std::span<const MergeCandidate> segments, MergeGoal goal) {
  const Rule rule = rule_for(goal, std::ranges::count(segments, false, &MergeCandidate::busy));
  std::optional<MergeRange> best;
  uint64_t best_documents = 0;
  for (size_t first = 0; first < segments.size(); ++first) {
    uint64_t documents = 0;
    uint64_t bytes = 0;
    double weight = 0;
    double heaviest = 0;
    for (size_t count = 1; first + count <= segments.size(); ++count) {
      const MergeCandidate& last = segments[first + count - 1];
      documents += last.live;
      bytes += last.bytes;
      if (last.busy || documents > rule.most_documents || (count > 1 && bytes > rule.most_bytes)) break;
      const double own = std::max(last.live, rule.floor);
      weight += own;
      heaviest = std::max(heaviest, own);
      const double growth = documents <= kCheapDocuments ? std::min(rule.growth, kCheapGrowth) : rule.growth;
      if (count == 1 ? !wastes_too_much(last, goal) : weight < growth * heaviest) continue;
      if (!best || count > best->count || (count == best->count && documents < best_documents)) {
        best = {.first = first, .count = count};
        best_documents = documents;
      }
    }
  }
  return best;
}

}  // namespace warpdex
