// Which segments to merge. Only neighbours are, so that documents keep their order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace warpdex {

struct MergeCandidate {
  uint32_t live = 0;
  uint32_t deleted = 0;
  uint64_t bytes = 0;
  bool busy = false;  // In a merge already.
};

struct MergeRange {
  size_t first = 0;
  size_t count = 0;
};

enum class MergeGoal : uint8_t {
  kSmall,     // Only merges that take a moment, so that they never wait for a long one.
  kKeepUp,    // About ten segments at most, and few rewrites of each document, while writes come in.
  kSettle,    // Fewer segments, once writes have paused.
  kComplete,  // As few as can be, without a deleted document.
};

std::optional<MergeRange> choose_merge(std::span<const MergeCandidate> segments, MergeGoal goal);

}  // namespace warpdex
