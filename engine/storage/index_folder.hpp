// An index on disk: segment files, and a database that holds the rest.
#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

#include "engine/storage/database.hpp"
#include "engine/storage/manifest.hpp"
#include "engine/storage/write_log.hpp"
#include "index/snapshot.hpp"

namespace warpdex {

// An index as its manifest has it, with the writes of its log.
struct IndexFolder {
  // Throws IoError if there is no index there, CorruptIndexError or IndexTooNewError.
  static IndexFolder open(const std::filesystem::path& path, Access access);

  // Makes an index without documents, atomically. Throws InputError if anything but an empty folder is there.
  static void create(const std::filesystem::path& path, std::shared_ptr<const Mapping> mapping);

  static bool exists(const std::filesystem::path& path);

  std::shared_ptr<const Database> database;
  Manifest manifest;
  std::shared_ptr<const Snapshot> snapshot;  // It begins with the manifest's segments.
  LogExtent log;
};

// As it was indexed, or empty if the index stores no documents. It lasts until this thread's next call.
std::string_view source_of_row(const Database& database, const Snapshot& snapshot, uint32_t row);

// Reads everything, verifying checksums and structure. Throws a CorruptIndexError that names the file.
void check_index(const IndexFolder& index);

}  // namespace warpdex
