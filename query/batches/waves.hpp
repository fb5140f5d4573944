// The turns in which the segments that do not stay on the GPU pass through it.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "query/batches/placement.hpp"

namespace warpdex {

class Waves {
 public:
  // A left-out segment that takes over half the spare bytes is cut into pieces, which are kept in host memory
  // with the segment. If no cut is fine enough, the host searches it.
  Waves(const Snapshot& snapshot, Placement placement, const GpuRoom& room);

  // With the pieces in place of their segments. Rows and statistics are unchanged.
  [[nodiscard]] const Snapshot& snapshot() const { return snapshot_; }
  [[nodiscard]] size_t size() const { return streamed_.size() + (staying_.list.empty() ? 0 : 1); }
  [[nodiscard]] bool streams() const { return !streamed_.empty(); }

  // Only if it streams(). Calls search(targets) for each wave, the resident segments first. A wave's lists of
  // `fields` are copied to the GPU while the wave before is searched or, if the two do not fit together,
  // while its own queries are planned.
  void for_each(std::span<const FieldId> fields, const std::function<void(const Targets&)>& search) const;

 private:
  struct Wave {
    std::vector<size_t> segments;
    size_t bytes = 0;
  };

  Place place_;
  Snapshot snapshot_;
  Targets staying_;
  size_t spare_bytes_;
  std::vector<Wave> streamed_;
};

}  // namespace warpdex
