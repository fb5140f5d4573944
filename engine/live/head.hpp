// The newest state of an open index, which writes, merges and checkpoints take turns to change.
#pragma once

#include <atomic>
#include <filesystem>
#include <memory>
#include <mutex>
#include <vector>

#include "engine/live/index_view.hpp"
#include "engine/storage/index_folder.hpp"

namespace warpdex {

// What the saved manifest, with the log, still needs and the newest snapshot does not.
struct Leftovers {
  std::vector<SourceAddress> sources;
  std::vector<std::filesystem::path> files;

  void take(Leftovers& other) {
    sources.append_range(other.sources);
    files.append_range(other.files);
    other = {};
  }
};

class Head {
 public:
  explicit Head(const IndexFolder& folder)
      : next_record(folder.log.next_record),
        next_batch(folder.log.next_batch),
        leftovers{.sources = folder.log.superseded, .files = {}},
        is_saved(folder.log.first_record == folder.log.next_record),
        store_(std::make_shared<SharedStore>()) {
    store_->database = folder.database;
    store_->has_documents = folder.manifest.stores_documents;
    publish(*folder.snapshot);
  }

  // Never waits for a change in progress.
  [[nodiscard]] std::shared_ptr<const IndexView> view() const {
    const std::scoped_lock lock(publishing_);
    return view_;
  }

  // Until `close`.
  [[nodiscard]] const Database& database() const { return *store_->database; }

  void close() {
    const std::scoped_lock lock(store_->closing);
    store_->database.reset();
  }

  // Held from reading the view to publishing its successor. What follows needs it.
  std::mutex changing;

  void publish(Snapshot snapshot) {
    auto next = std::make_shared<const IndexView>(std::move(snapshot), store_, era);
    const std::scoped_lock lock(publishing_);
    view_.swap(next);
  }

  uint64_t next_record;
  uint64_t next_batch;
  Leftovers leftovers;
  std::shared_ptr<const void> era = std::make_shared<char>();  // A new one begins with each checkpoint.

  // These may be read without it.
  std::atomic<bool> is_saved;
  std::atomic<uint64_t> unsaved_work = 0;  // Roughly the bytes that a restart would have to index again.

 private:
  std::shared_ptr<SharedStore> store_;
  mutable std::mutex publishing_;
  std::shared_ptr<const IndexView> view_;
};

}  // namespace warpdex
