// The RocksDB database of an index folder. Its keys, by their first byte:
//
//   d  a batch of stored documents (engine/storage/document_store.hpp)
//   m  the manifest, and under longer keys its segments' deletions (engine/storage/manifest.hpp)
//   v  the version of a document that has been written more than once (engine/live/index_view.hpp)
//   w  writes that no segment file holds yet (engine/storage/write_log.hpp)
//   x  addresses of sources that are waiting to be erased (engine/live/checkpoints.hpp)
//
// Documents come first, so that compacting the keys that change often does not rewrite them.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "engine/storage/durable_mark.hpp"

namespace rocksdb {
class DB;
struct Options;
class Status;
class WriteBatch;
}  // namespace rocksdb

namespace warpdex {

enum class Access : std::uint8_t {
  kReadOnly,   // As it was when opened, whether or not another process is writing.
  kReadWrite,  // For one process at a time.
  kCreate,
};

// Thread-safe. Failures are IoErrors and CorruptIndexErrors.
class Database {
 public:
  Database(std::filesystem::path index_folder, Access access);
  ~Database();
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;

  // Where it lies in an index folder.
  static std::filesystem::path path_in(const std::filesystem::path& index_folder) {
    return index_folder / "store";
  }
  static rocksdb::Options options();

  [[nodiscard]] const std::filesystem::path& index_folder() const { return index_folder_; }
  [[nodiscard]] rocksdb::DB& rocks() const { return *rocks_; }

  // From 1, and different for each Database that this process opens.
  [[nodiscard]] std::uint64_t serial() const { return serial_; }

  [[nodiscard]] std::optional<std::string> get(std::string_view key) const;

  // Visits, in order, the keys that numbered_key makes of `prefix`.
  void scan(std::string_view prefix, const std::function<void(std::uint64_t, std::string_view)>& visit) const;

  // Atomic, and on the disk when it returns.
  void write(rocksdb::WriteBatch& batch) const;

  // Moves all writes so far into tables, on the disk.
  void flush() const;

  // Makes a database for the index folder `destination`, which shares unchanged files with this one.
  void copy_to(const std::filesystem::path& destination) const;

  // Throws unless `status` is OK.
  void check(const rocksdb::Status& status) const;
  [[noreturn]] void fail(std::string_view damage) const;

 private:
  void open(Access access);

  std::filesystem::path index_folder_;
  std::unique_ptr<rocksdb::DB> rocks_;
  mutable std::optional<DurableMark> mark_;
  std::uint64_t serial_;
};

// `prefix`, then 8 bytes that sort as the number does.
std::string numbered_key(std::string_view prefix, std::uint64_t number);

}  // namespace warpdex
