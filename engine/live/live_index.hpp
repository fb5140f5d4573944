// An open index: the views that searches read and, if it is writable, all that changes them.
#pragma once

#include <warpdex/write.hpp>

#include <atomic>
#include <filesystem>
#include <functional>
#include <memory>
#include <shared_mutex>
#include <span>
#include <string>
#include <vector>

#include "engine/live/index_view.hpp"

namespace warpdex {

class Head;

struct ReadOnlyError : InputError {
  using InputError::InputError;
};

struct LiveOptions {
  bool writable = false;
  // Both may be empty, and are called from background threads: with a large segment before searches see it,
  // and with what went wrong there.
  std::function<void(const Snapshot&)> warm_up = {};
  std::function<void(std::string_view)> report = {};
};

// That of its folder.
std::string index_name(const std::filesystem::path& path);

// Thread-safe. The members that change it throw ReadOnlyError or ClosedError where they cannot.
class LiveIndex {
 public:
  LiveIndex(const std::filesystem::path& path, const LiveOptions& options);
  ~LiveIndex();
  LiveIndex(const LiveIndex&) = delete;
  LiveIndex& operator=(const LiveIndex&) = delete;

  [[nodiscard]] const std::string& name() const { return name_; }

  // With every write that has been acknowledged.
  [[nodiscard]] std::shared_ptr<const IndexView> view() const;

  // As Index::write.
  std::vector<WriteResult> write(std::span<const Write> writes);

  // `change` gets a copy of the mapping. If it throws, nothing changes.
  void change_mapping(const std::function<void(Mapping&)>& change);

  void merge_all();
  void back_up(const std::filesystem::path& destination);

  // What keeps writes or their upkeep from working, or the empty string.
  [[nodiscard]] std::string failure() const;

  // Waits for the changes in progress, saves, and lets go of the database. Views can still be searched.
  void close();

 private:
  struct Writer;

  // Keeps `close` waiting while the lock is held.
  [[nodiscard]] std::shared_lock<std::shared_mutex> use_writer() const;
  [[nodiscard]] std::shared_lock<std::shared_mutex> begin_change() const;

  std::string name_;
  std::unique_ptr<Head> head_;
  std::unique_ptr<Writer> writer_;
  mutable std::shared_mutex closing_;
  std::atomic<bool> closed_ = false;
};

}  // namespace warpdex
