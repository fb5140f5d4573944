#include "index/snapshot.hpp"

#include <warpdex/errors.hpp>

#include <algorithm>
#include <limits>
#include <ranges>

namespace warpdex {

Snapshot::Snapshot(std::shared_ptr<const Mapping> mapping, std::vector<LiveSegment> segments)
    : mapping_(std::move(mapping)), segments_(std::move(segments)), statistics_(mapping_->fields().size()) {
  uint64_t rows = 0;
  for (LiveSegment& live : segments_) {
    live.first_row = static_cast<uint32_t>(rows);
    rows += live.segment->documents();
    documents_ += live.live_documents();
    for (FieldId id = 0; id < statistics_.size(); ++id) {
      const SegmentField* field = live.segment->field(id);
      if (field == nullptr) continue;
      statistics_[id] +=
          live.deletions ? field->statistics - live.deletions->of_field(id) : field->statistics;
    }
  }
  if (rows > std::numeric_limits<uint32_t>::max()) {
    throw InputError("an index holds at most 4,294,967,295 documents");
  }
}

std::string_view Snapshot::id(uint32_t row) const {
  const auto [live, document] = locate(row);
  return live.segment->ids()[document];
}

std::optional<uint32_t> Snapshot::find(std::string_view id) const {
  const uint64_t hash = hash_string(id);
  for (const LiveSegment& live : segments_ | std::views::reverse) {
    const std::optional<uint32_t> document = live.segment->ids().find(id, hash);
    if (document && live.is_live(*document)) return live.first_row + *document;
  }
  return std::nullopt;
}

std::pair<const LiveSegment&, uint32_t> Snapshot::locate(uint32_t row) const {
  const LiveSegment& live = *std::prev(std::ranges::upper_bound(segments_, row, {}, &LiveSegment::first_row));
  return {live, row - live.first_row};
}

}  // namespace warpdex
