// The turns in which the segments that do not stay on the GPU pass through it.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "query/batches/placement.hpp"

namespace warpdex {

class Waves {
 public:
  // A left-out segment that takes over half the spare bytes is cut into pieces that do not. Those are kept in
  // host memory with the segment. If no cut is fine enough, the host searches it.
  Waves(const Snapshot& snapshot, Placement placement, const GpuRoom& room);

  // With the pieces in place of their segments. Rows and statistics are unchanged.
  [[nodiscard]] const Snapshot& snapshot() const { return snapshot_; }
  [[nodiscard]] size_t size() const { return streamed_.size() + (staying_.list.empty() ? 0 : 1); }
  [[nodiscard]] bool streams() const { return !streamed_.empty(); }

  // Only if it streams(). Calls prepare(), and then search(targets) for each wave, the resident segments
  // first. Meanwhile another thread copies the next wave's lists of `fields` to the GPU. At most two streamed
  // waves are there at a time.
  void for_each(std::span<const FieldId> fields, const std::function<void()>& prepare,
                const std::function<void(const Targets&)>& search) const;

 private:
  Place place_;
  Snapshot snapshot_;
  Targets staying_;
  std::vector<std::vector<size_t>> streamed_;
};

}  // namespace warpdex
