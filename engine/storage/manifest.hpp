// What an index is made of. It changes by one atomic write, after the files that it names are synced.
#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "engine/storage/database.hpp"
#include "index/snapshot.hpp"

namespace warpdex {

struct Manifest {
  static constexpr uint32_t kVersion = 1;

  // Throws CorruptIndexError or IndexTooNewError.
  static Manifest read(const Database& database);
  void add_to(rocksdb::WriteBatch& batch) const;

  std::shared_ptr<const Mapping> mapping;
  bool stores_documents = true;
  std::vector<uint64_t> segments = {};  // Their numbers, in the order of their documents.
  uint64_t next_segment = 1;
  uint64_t next_batch = 0;  // Of stored documents.
};

std::filesystem::path segment_path(const std::filesystem::path& index_folder, uint64_t segment);

// Where Deletions::serialize() is kept for a segment that has any.
std::string deletions_key(uint64_t segment);

// Opens the manifest's segments with their deletions.
std::vector<LiveSegment> open_segments(const Database& database, const Manifest& manifest);

}  // namespace warpdex
