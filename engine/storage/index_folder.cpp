#include "engine/storage/index_folder.hpp"

#include <rocksdb/db.h>
#include <warpdex/errors.hpp>

#include <algorithm>
#include <format>

#include "base/parallel.hpp"
#include "engine/storage/document_store.hpp"
#include "engine/storage/staged_index.hpp"
#include "index/segment_check.hpp"

namespace warpdex {
namespace {

std::filesystem::path marker_of(const std::filesystem::path& path) {
  return Database::path_in(path) / "CURRENT";
}

IndexFolder open_once(const std::filesystem::path& path, Access access) {
  auto database = std::make_shared<const Database>(path, access);
  Manifest manifest = Manifest::read(*database);
  auto snapshot = std::make_shared<const Snapshot>(manifest.mapping, open_segments(*database, manifest));
  return {.database = std::move(database),
          .manifest = std::move(manifest),
          .snapshot = std::move(snapshot),
          .log = {}};
}

IndexFolder with_log_replayed(IndexFolder index) {
  index.log = replay_log(*index.database, index.manifest, index.snapshot);
  return index;
}

// The names of the database's files and of the segments.
std::vector<std::filesystem::path> files_of(const std::filesystem::path& path) {
  std::vector<std::filesystem::path> files;
  std::error_code ignored;
  for (const std::filesystem::path& folder : {path, Database::path_in(path)}) {
    for (const auto& entry : std::filesystem::directory_iterator(folder, ignored))
      files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace

IndexFolder IndexFolder::open(const std::filesystem::path& path, Access access) {
  if (!exists(path)) {
    throw IoError(std::filesystem::exists(path) ? std::format("{} is not an index: it has no {}",
                                                              path.string(), marker_of(path).string())
                                                : std::format("there is no index at {}", path.string()));
  }
  if (access != Access::kReadOnly) return with_log_replayed(open_once(path, access));

  // A writer in another process may retire a file while this one opens. If that is a log, RocksDB would not
  // notice the writes that it missed, so only an opening during which no file went can be trusted.
  constexpr int kAttempts = 20;
  for (int attempt = 1; attempt <= kAttempts; ++attempt) {
    const std::vector<std::filesystem::path> before = files_of(path);
    try {
      IndexFolder index = open_once(path, access);
      if (std::ranges::includes(files_of(path), before)) return with_log_replayed(std::move(index));
    } catch (const Error&) {
      if (files_of(path) == before) throw;
    }
  }
  throw IoError(std::format("{} is changing too fast to be opened by a second process", path.string()));
}

void IndexFolder::create(const std::filesystem::path& path, std::shared_ptr<const Mapping> mapping) {
  StagedIndex(path, false).commit({.mapping = std::move(mapping)});
}

bool IndexFolder::exists(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::exists(marker_of(path), ignored);
}

std::string_view source_of_row(const Database& database, const Snapshot& snapshot, uint32_t row) {
  const auto [live, document] = snapshot.locate(row);
  const CheckedArray<SourceAddress>& addresses = live.segment->sources();
  return addresses.empty() ? std::string_view() : read_source(database, addresses[document]);
}

void check_index(const IndexFolder& index) {
  index.database->check(index.database->rocks().VerifyChecksum());
  const Snapshot& snapshot = *index.snapshot;
  for (const LiveSegment& live : snapshot.segments()) {
    const Segment& segment = *live.segment;
    check_segment(snapshot.mapping(), segment);
    if (segment.documents() > 0 && segment.sources().empty() == index.manifest.stores_documents) {
      segment.bytes().fail("it disagrees with the manifest on whether documents are stored");
    }
    parallel_each(segment.documents(), 4096, [&](uint32_t document) {
      if (!live.is_live(document)) return;
      const uint32_t row = live.first_row + document;
      if (snapshot.find(segment.ids()[document]) != row)
        segment.bytes().fail("it has an id that a later segment has");
      source_of_row(*index.database, snapshot, row);
    });
  }
}

}  // namespace warpdex
