// A sequence number that a database is known to have synced, in a file beside it.
//
// A loss of power can garble the unsynced end of RocksDB's log, so opening must pass over a damaged end. Only
// this mark tells that from damage to acknowledged writes. It is written after each sync and never synced
// itself, so it costs no wait, and whatever number survives is true. The file is the number and its
// complement, 8 bytes each.
#pragma once

#include <cstdint>
#include <filesystem>
#include <mutex>

#include "base/file.hpp"

namespace warpdex {

class DurableMark {
 public:
  // 0 if the file is absent or garbled.
  static std::uint64_t read(const std::filesystem::path& database);

  // Makes a new file, as a copy of the index may share the old one through a hard link.
  DurableMark(const std::filesystem::path& database, std::uint64_t sequence);

  // Thread-safe. If the write fails, the older number still holds.
  void raise(std::uint64_t sequence);

 private:
  File file_;
  std::mutex mutex_;
  std::uint64_t sequence_ = 0;
};

}  // namespace warpdex
