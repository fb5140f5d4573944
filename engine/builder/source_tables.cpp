#include "engine/builder/source_tables.hpp"

#include <rocksdb/db.h>
#include <rocksdb/sst_file_writer.h>

#include <format>

namespace warpdex {
namespace {

// Small enough for a compaction to rewrite one cheaply, and large enough for few files to open.
constexpr uint64_t kTableBytes = uint64_t{128} << 20;

}  // namespace

SourceTables::SourceTables(const Database& database) : database_(&database) {}

SourceTables::~SourceTables() = default;

void SourceTables::add(const PackedSources& sources) {
  for (size_t index = 0; index < sources.keys.size(); ++index) {
    if (!writer_) {
      writer_ = std::make_unique<rocksdb::SstFileWriter>(rocksdb::EnvOptions(), Database::options(), nullptr,
                                                         false);
      paths_.push_back(database_->index_folder() / std::format("{}.sst", paths_.size()));
      database_->check(writer_->Open(paths_.back()));
    }
    database_->check(writer_->Put(sources.keys[index], sources.values[index]));
    if (writer_->FileSize() >= kTableBytes) end_table();
  }
}

void SourceTables::end_table() {
  if (!writer_) return;
  finishing_.push_back(
      std::async(std::launch::async, [database = database_, writer = std::move(writer_)]() mutable {
        database->check(std::exchange(writer, nullptr)->Finish());
      }));
}

void SourceTables::ingest() {
  end_table();
  for (std::future<void>& table : finishing_) table.get();
  if (paths_.empty()) return;
  rocksdb::IngestExternalFileOptions options;
  options.move_files = true;
  database_->check(database_->rocks().IngestExternalFile(paths_, options));
  for (const std::string& path : paths_) std::filesystem::remove(path);  // Left where files cannot be linked.
}

}  // namespace warpdex
