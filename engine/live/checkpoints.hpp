// Brings the manifest up to the newest snapshot, so that the log can go, and clears away what is left over.
// Durability never depends on it: a write is safe once it is in the log.
#pragma once

#include <atomic>
#include <deque>
#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <optional>

#include "engine/live/head.hpp"

namespace warpdex {

// Thread-safe.
class Checkpoints {
 public:
  // Removes the segment files that a crash left unnamed.
  Checkpoints(Head& head, const IndexFolder& folder);

  // For a merge to write to.
  std::filesystem::path new_segment_path() { return segment_path(folder_, next_segment_++); }

  // Writes go on meanwhile.
  void save();

  // Saves the index with a changed mapping, and only then publishes that. Writes wait meanwhile, since the
  // log can be replayed only with the mapping that it began with.
  void change_mapping(const std::function<void(Mapping&)>& change);

  // Erases the sources that no saved segment and no living view has. Returns whether others must still wait.
  bool erase_unused_sources();

  void back_up(const std::filesystem::path& destination);

 private:
  struct SavedSegment {
    uint64_t number = 0;
    std::shared_ptr<const Deletions> deletions;
  };
  using SavedSegments = std::map<std::shared_ptr<const Segment>, SavedSegment>;

  // The head at one moment.
  struct Capture {
    Snapshot snapshot;
    uint64_t next_record;
    uint64_t next_batch;
  };

  // A step of erasing: wait until the views of an era have gone, or erase a list that the database holds.
  struct Erasure {
    std::optional<uint64_t> list;
    std::weak_ptr<const void> era;
  };

  Capture capture();
  void write(const Capture& captured);
  SavedSegments write_segments(const Snapshot& snapshot, Manifest& manifest, rocksdb::WriteBatch& batch);

  Head& head_;
  std::filesystem::path folder_;
  bool stores_documents_;
  std::atomic<uint64_t> next_segment_;

  std::mutex mutex_;  // Taken before the head's. What follows needs it.
  SavedSegments saved_;
  uint64_t first_record_;
  Leftovers leftovers_;  // Captured, and not yet saved.
  uint64_t next_list_ = 0;
  std::deque<Erasure> erasures_;  // Oldest first.
};

}  // namespace warpdex
