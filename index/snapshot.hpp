// An index as it was at one moment.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "index/deletions.hpp"
#include "index/mapping/mapping.hpp"
#include "index/segment.hpp"

namespace warpdex {

struct LiveSegment {
  std::shared_ptr<const Segment> segment;
  std::shared_ptr<const Deletions> deletions = nullptr;
  uint32_t first_row = 0;

  [[nodiscard]] bool is_live(uint32_t document) const { return !deletions || !deletions->contains(document); }
  [[nodiscard]] uint32_t deleted_documents() const { return deletions ? deletions->count() : 0; }
  [[nodiscard]] uint32_t live_documents() const { return segment->documents() - deleted_documents(); }

  // How many live documents have a term of the segment.
  [[nodiscard]] uint32_t frequency(FieldId field, uint32_t ordinal) const {
    return segment->field(field)->entries[ordinal].count -
           (deletions ? deletions->with_term(field, ordinal) : 0);
  }
};

// Immutable and thread-safe. A row is a document's place among all, deleted ones too, in insertion order.
class Snapshot {
 public:
  // Fills in each `first_row`. Throws InputError past 2^32 - 1 rows.
  Snapshot(std::shared_ptr<const Mapping> mapping, std::vector<LiveSegment> segments);

  [[nodiscard]] const Mapping& mapping() const { return *mapping_; }
  [[nodiscard]] const std::shared_ptr<const Mapping>& shared_mapping() const { return mapping_; }
  [[nodiscard]] std::span<const LiveSegment> segments() const { return segments_; }

  // Both are of the live documents alone.
  [[nodiscard]] FieldStatistics statistics(FieldId field) const { return statistics_[field]; }
  [[nodiscard]] uint64_t documents() const { return documents_; }

  [[nodiscard]] std::string_view id(uint32_t row) const;

  // For a caller that is about to read the ids of rows(0) to rows(count - 1), each two cache misses away.
  template <class RowAt>
  void prefetch_ids(size_t count, RowAt rows) const {
    for (const auto link : {&StringTable::prefetch_offset, &StringTable::prefetch_bytes}) {
      for (size_t index = 0; index < count; ++index) {
        const auto [live, document] = locate(static_cast<uint32_t>(rows(index)));
        (live.segment->ids().*link)(document);
      }
    }
  }

  // The row of the live document that has this id.
  [[nodiscard]] std::optional<uint32_t> find(std::string_view id) const;

  // A row's segment, and its document number there.
  [[nodiscard]] std::pair<const LiveSegment&, uint32_t> locate(uint32_t row) const;

 private:
  std::shared_ptr<const Mapping> mapping_;
  std::vector<LiveSegment> segments_;
  std::vector<FieldStatistics> statistics_;
  uint64_t documents_ = 0;
};

}  // namespace warpdex
