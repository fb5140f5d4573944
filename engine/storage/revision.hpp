// Additions and deletions on their way from one snapshot to the next, for new writes and for replayed ones.
#pragma once

#include <memory_resource>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "engine/storage/database.hpp"
#include "index/snapshot.hpp"
#include "index/writing/document_batch.hpp"

namespace warpdex {

// For one thread. The ids given to it must outlive it.
class Revision {
 public:
  // Where an id's document is now. At most one of the two is set.
  struct Place {
    std::optional<uint32_t> row;       // In the base.
    std::optional<uint32_t> addition;  // Counted from 0.
  };

  // `ids` are all that the other members will be given, and may repeat.
  Revision(const Database& database, const Snapshot& base, std::span<const std::string_view> ids);

  [[nodiscard]] const Place& find(std::string_view id) const { return entries_.at(id); }

  // Replaces any document that has the id. Throws InputError for a bad one, and then nothing has changed.
  void add(std::string_view id, std::string_view source);
  void remove(std::string_view id);

  // Of every addition, those that were later replaced or removed too.
  [[nodiscard]] StringBatchView sources() const { return sources_.view(); }

  // `addresses` are where the store has, or will have, those sources. The new segment is in memory alone.
  [[nodiscard]] Snapshot apply(std::span<const SourceAddress> addresses) const;

  // Those of `addresses` that the new segment does not mention.
  [[nodiscard]] std::vector<SourceAddress> superseded(std::span<const SourceAddress> addresses) const;

 private:
  struct Entry : Place {
    std::optional<uint32_t> last_addition;  // Even if it was removed since.
  };

  void vacate(Entry& entry);
  [[nodiscard]] LiveSegment new_segment(std::span<const SourceAddress> addresses) const;

  const Database& database_;
  const Snapshot& base_;
  std::pmr::monotonic_buffer_resource entry_memory_;
  std::pmr::unordered_map<std::string_view, Entry> entries_;
  DocumentBatch batch_;
  StringBatch sources_;
  std::vector<uint32_t> deleted_rows_;
  std::vector<uint32_t> superseded_;
  std::vector<std::string_view> removed_additions_;
};

// The segment without some more documents, whose stored sources are read to correct its statistics.
LiveSegment with_deletions(const Database& database, const Mapping& mapping, const LiveSegment& live,
                           std::span<const uint32_t> documents);

}  // namespace warpdex
